"""The report of `place`, in a real browser."""

import csv
import json
import shutil

import lab_files
import numpy as np
import pandas
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect
from results import depths, sections
from synthetic_atlas import VOXEL_UM

MARKUP = "<img src=x onerror=alert(1)>&amp;<!--<script>\"',_s2.png"
FORMULA = "=cmd_s3.png"


@pytest.fixture
def visit(browser):
    """Opens a folder's report. It must raise no error or dialog, and fetch nothing."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    mishaps = []
    page.on("pageerror", mishaps.append)
    page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))

    def run(folder):
        url = (folder / "report.html").as_uri()
        page.on("request", lambda request: request.url == url or mishaps.append(request.url))
        page.goto(url)
        return page

    yield run
    page.close()
    assert not mishaps


@pytest.fixture(scope="module")
def truth(cut):
    return cut("--count", 5, "--depth-range", "4500:7500", "--pixel-size", 40)


@pytest.fixture(scope="module")
def placed(cli, atlas, truth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<b>brain"
    folder.mkdir()
    names = ["a_s1.png", MARKUP, FORMULA, "a_s4.png", "a_s5.png"]
    for file, name in zip(truth.files, names, strict=True):
        shutil.copy(truth.folder / file, folder / name)
    (folder / "broken_s6.png").touch()
    (folder / "fixes.csv").write_text("file,rotation_deg\na_s1.png,0\n")
    flags = "--atlas", atlas, "--corrections", folder / "fixes.csv"
    cli("place", folder, "--out", folder / "out", *flags, status=1)
    return folder / "out"


def show(page, name):
    page.locator("#list li", has_text=name).click()
    expect(page.locator("#name")).to_have_text(name)
    page.wait_for_function("viewer.picture")


def test_doubtful_sections_come_first_and_arrows_step_through(visit, placed):
    page = visit(placed)
    rows = sorted(sections(placed), key=lambda row: ["check", "failed", "ok"].index(row["status"]))
    expect(page.locator("#title")).to_have_text("<b>brain")
    for row in rows:
        expect(page.locator("#name")).to_have_text(row["file"].removeprefix("'"))
        expect(page.locator("#status")).to_have_text(row["status"])
        expect(page.locator("#note")).to_have_text(row["note"])
        page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("5 of 6")


def test_charts_show_every_section_and_lead_to_it(visit, placed):
    page = visit(placed)
    expect(page.locator("#side line")).to_have_count(5)
    page.locator("#series .dot").nth(3).click()
    expect(page.locator("#name")).to_have_text("a_s4.png")
    for chart in ("#profile polyline", "#votes svg"):
        expect(page.locator(chart)).to_be_visible()
    expect(page.locator("#counts-card")).to_be_hidden()
    page.locator("#sheet figure", has_text="a_s5.png").click()
    expect(page.locator("#name")).to_have_text("a_s5.png")


def test_unmatched_and_damaged_tissue_is_shaded_but_not_in_its_holes(
    cli, visit, atlas, truth, tmp_path
):
    cli("place", truth.folder / truth.files[2], "--atlas", atlas, "--out", tmp_path)
    file = json.loads((tmp_path / "placement.json").read_text())
    (section,) = file["sections"]
    corner, square = np.array(section["box"][:2]), np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    middles = {"unmatched": [90, 100], "damage": [180, 100]}

    def shown():
        """The colours of patches on each frame, and in its hole."""
        (tmp_path / "placement.json").write_text(json.dumps(file))
        cli("regions", tmp_path)
        page = visit(tmp_path)
        page.wait_for_function("viewer.picture")
        read = """([x, y]) => {
            const p = viewer.fileToCanvas().transformPoint({x, y});
            return [...viewer.canvas.getContext("2d").getImageData(p.x, p.y, 12, 12).data];
        }"""
        patches = [page.evaluate(read, [x + dx, y]) for x, y in middles.values() for dx in (20, 0)]
        return patches, page.locator("#shadings").inner_text()

    before, legend = shown()
    assert legend == ""
    for key, middle in middles.items():
        section[key] = [(middle - corner + half * square).ravel().tolist() for half in (30, 12)]
    after, legend = shown()
    assert [a != b for a, b in zip(before, after, strict=True)] == [True, False, True, False]
    assert "unlike the atlas" in legend and "marked as damaged" in legend


def test_the_slider_fades_the_outlines(visit, placed):
    page = visit(placed)
    show(page, "a_s4.png")
    # The section is grey, so any colour is the outlines'.
    colour = """() => view.getContext("2d").getImageData(0, 0, view.width, view.height).data
        .reduce((sum, value, i, all) => sum + (i % 4 ? 0 : value - all[i + 2]), 0)"""
    amounts = []
    for value in ("100", "40", "0"):
        page.locator("#fade").fill(value)
        amounts.append(page.evaluate(colour))
    assert amounts[0] > 1.5 * amounts[1] > 0 == amounts[2]


def test_hovering_names_the_region_that_is_truly_there(visit, placed, truth, atlas):
    page = visit(placed)
    show(page, "a_s4.png")
    labels = tifffile.imread(atlas / "annotation.tiff")
    names = {
        region["id"]: region["name"]
        for region in json.loads((atlas / "structures.json").read_text())
    }
    size = np.array(truth.size(truth.files[3]))
    view = page.locator("#view").bounding_box()
    scale = min(view["width"] / size[0], view["height"] / size[1])
    middle = np.array([view["x"] + view["width"] / 2, view["y"] + view["height"] / 2])
    seen = set()
    for pixel in truth.pixel_centres(truth.files[3], 9).reshape(-1, 2):
        ap, dv, ml = (truth.atlas_points(truth.files[3], pixel) // VOXEL_UM).astype(int)
        around = np.unique(
            labels[ap - 1 : ap + 2, max(dv - 1, 0) : dv + 2, max(ml - 1, 0) : ml + 2]
        )
        if len(around) == 1 and around[0] not in seen | {0}:
            seen.add(around[0])
            page.mouse.move(*(middle + scale * (pixel - size / 2)))
            expect(page.locator("#hover")).to_contain_text(names[around[0]])
    assert len(seen) >= 3


def test_downloaded_corrections_change_the_next_run(visit, placed, cli, atlas, tmp_path):
    page = visit(placed)
    show(page, MARKUP)
    candidate = page.locator("#candidates button").first
    candidate.click()
    picked = float(candidate.inner_text().split()[0])
    show(page, FORMULA)
    page.locator("#depth").fill("6100")
    show(page, "a_s4.png")
    page.locator("#flip").check()
    show(page, "a_s5.png")
    page.locator("#exclude").check()
    show(page, "a_s1.png")
    page.locator("#exclude").check()
    page.locator("#undo").click()
    page.locator("#accept").check()
    with page.expect_download() as download:
        page.locator("#download").click()
    fixes = tmp_path / "corrections.csv"
    download.value.save_as(fixes)
    with fixes.open(newline="", encoding="utf-8") as table:
        written = list(csv.DictReader(table))
    assert (written[0]["rotation_deg"], written[2]["file"]) == ("0", "'" + FORMULA)
    assert [row["accept"] for row in written] == ["true", "", "", "", ""]

    cli(
        "place",
        placed.parent,
        "--atlas",
        atlas,
        "--out",
        tmp_path,
        "--corrections",
        fixes,
        status=1,
    )
    rows = sections(tmp_path)
    assert depths(rows[1:3]) == pytest.approx([picked, 6100], abs=1)
    assert [row["mirrored"] for row in rows[:4]] == ["false", "false", "false", "true"]
    assert [row["status"] == "excluded" for row in rows[:5]] == [False] * 4 + [True]


def test_a_slide_shows_its_numbered_boxes(visit, cli, atlas, truth, tmp_path):
    pictures = [np.asarray(Image.open(truth.folder / file)) for file in truth.files[:4]]
    Image.fromarray(lab_files.compose_slide(pictures, 2, glass=0)[0]).save(tmp_path / "slide.png")
    cli("place", tmp_path / "slide.png", "--atlas", atlas, "--out", tmp_path / "out")
    page = visit(tmp_path / "out")
    expect(page.locator("#slide text")).to_have_text(list("1234"))
    page.locator("#slide rect").nth(2).click()
    expect(page.locator("#name")).to_have_text("slide.png, part 3")


def test_stack_report_draws_side_views_and_pairs(cli, cut, visit, tmp_path):
    folder = cut("--count", 5, "--spacing", 150, "--depth-range", "5000:5600").folder
    (folder / "simulated_s002.png").rename(folder / MARKUP)
    cli("stack", folder, "--out", tmp_path)
    page = visit(tmp_path)
    expect(page.locator("#name")).to_have_text("simulated_s003.png")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#name")).to_have_text(MARKUP)
    expect(page.locator("#partner option")).to_have_count(4)
    expect(page.locator("#surface image")).to_be_visible()
    lit = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
        .data.filter((value, i) => i % 4 === 2 && value > 80).length
        / canvas.width / canvas.height"""
    for view in ("given-x", "aligned-x", "given-y", "aligned-y", "overlay"):
        assert 0.2 < page.locator(f"#{view}").evaluate(lit) < 0.98


def test_points_and_counts_appear_once_regions_has_run(visit, placed, cli, truth, tmp_path):
    out = shutil.copytree(placed, tmp_path / "out")
    width, height = truth.size(truth.files[3])
    cell = f"a_s4.png,{0.3 * width},{0.5 * height}"
    rows = [f"{cell},<i>fos"] * 3 + [f"{cell},pv"] * 2 + ["a_s4.png,1,1,pv"]
    (tmp_path / "cells.csv").write_text("\n".join(["file,x,y,class", *rows]))
    cli("regions", out, "--points", tmp_path / "cells.csv", status=None)
    page = visit(out)
    show(page, "a_s4.png")
    expect(page.locator("#points-text")).to_have_text("Points (6)")
    expect(page.locator("#legend")).to_contain_text("<i>fos")
    # The image's left is the animal's right.
    counts = page.locator("#counts tr").nth(1).locator("td")
    doubtful = sections(out)[3]["status"] == "check"
    expect(counts.nth(5 if doubtful else 4)).to_have_text("5")
    page.locator("#class").select_option(label="pv")
    expect(counts.nth(5 if doubtful else 4)).to_have_text("2")


def test_the_chart_shows_one_series_at_a_time(visit, lab, mounted):
    tables = [lab.scans("in", mounted[0][2:4], f"m{n}_s{{}}.tif") for n in (1, 2)]
    lab.place("in")
    lab.count(pandas.concat([tables[0][:7], tables[1][:3]]))
    page = visit(lab.out)
    for series, count in (("Series 1", 7), ("Series 2", 3)):
        page.get_by_label("Series", exact=True).select_option(label=series)
        cells = page.locator("#counts td").all_inner_texts()
        assert sum(int(text) for text in cells if text.isdigit()) == count
