"""The editor in a real browser, by drags and keys."""

import lab_files
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from playwright.sync_api import expect
from reviewing import drag, on_screen, press, settle, show
from scipy import ndimage

POSITION = ["ap_um", "dv_um", "ml_um"]

# The acronym that the page shows at each pixel, and whether its neighbours have the same.
SHOWN = """(pixels) => pixels.map(([x, y]) => {
    const { overlay, section } = viewer;
    const p = overlayToFile(section.box, overlay).inverse().transformPoint({ x, y });
    const { labels, width } = overlay;
    const at = (dx, dy) => labels[Math.floor(p.y + dy) * width + Math.floor(p.x + dx)];
    const isInside = [-1, 0, 1].every((dx) => [-1, 0, 1].every((dy) => at(dx, dy) === at(0, 0)));
    return isInside ? regions[at(0, 0)].acronym : null;
})"""
NEAREST_OUTLINE = """([x, y]) => {
    const toFile = overlayToFile(viewer.section.box, viewer.overlay);
    const points = viewer.overlay.corners.map((corner) => mapped(toFile, [corner.x, corner.y]));
    return points.sort((a, b) => distance(a, [x, y]) - distance(b, [x, y]))[0];
}"""
COLOUR = """([x, y]) => {
    const p = viewer.fileToCanvas().transformPoint({ x, y });
    return [...viewer.canvas.getContext("2d").getImageData(p.x, p.y, 1, 1).data.slice(0, 3)];
}"""


@pytest.fixture
def cells(lab, mounted):
    table = lab.scans("in", mounted[0][1:5])
    lab.place("in")
    return table.query("file == 's2.tif'")


def test_what_is_shown_after_each_key_is_what_is_counted(lab, cells, open_editor):
    before = lab.table("sections.csv").iloc[1]
    editor, page = open_editor(lab.out)
    show(page, "s2.tif")
    press(page, "Shift+ArrowDown", "ArrowUp", "l", "l", "k", "q", "f")
    page.mouse.move(*on_screen(page, cells.iloc[9, 1:]))
    depth_um = page.evaluate("viewer.section.depth")
    page.keyboard.down("Shift")
    page.mouse.wheel(0, 100)
    page.wait_for_function(f"viewer.section.depth > {depth_um}", timeout=120_000)
    page.keyboard.up("Shift")
    settle(page)
    shown = pd.Series(page.evaluate(SHOWN, cells[["x", "y"]].values.tolist()))
    page.locator("#finish").click()
    assert editor.process.wait(300) == 0

    after = lab.table("sections.csv").iloc[1]
    step_um = page.evaluate("DEPTH_STEP")
    assert after.depth_um == pytest.approx(before.depth_um + 5 * step_um, abs=0.2)
    assert after.tilt_ml_deg == pytest.approx(-before.tilt_ml_deg - 1, abs=0.02)
    assert after.tilt_dv_deg == pytest.approx(before.tilt_dv_deg - 0.5, abs=0.02)
    assert after.rotation_deg == pytest.approx(before.rotation_deg + 1, abs=0.1)
    assert after.mirrored and not before.mirrored
    counted = lab.count(cells).acronym
    assert shown.notna().sum() > 10 and shown.dropna().equals(
        counted[shown.notna()].astype(shown.dtype)
    )


def test_a_dragged_outline_stays_where_it_is_dropped_until_that_is_undone(lab, cells, open_editor):
    def atlas_point(pixel):
        point = pd.DataFrame({"file": ["s2.tif"], "x": pixel[0], "y": pixel[1]})
        return lab.count(point)[POSITION].to_numpy()[0]

    _, page = open_editor(lab.out)
    show(page, "s2.tif")
    start = np.array(page.evaluate(NEAREST_OUTLINE, cells[["x", "y"]].mean().add(25).tolist()))
    end = start + np.array([6, -5])
    wanted, untouched = atlas_point(start), atlas_point(end)
    assert np.linalg.norm(wanted - untouched) > 250
    drag(page, start, end)
    assert np.linalg.norm(atlas_point(end) - wanted) < 40
    expect(page.locator("#facts")).to_contain_text("assumed")
    press(page, "Control+z")
    assert np.array_equal(atlas_point(end), untouched)
    press(page, "Control+Shift+z")
    assert np.linalg.norm(atlas_point(end) - wanted) < 40
    page.mouse.click(*on_screen(page, end), button="right")
    settle(page)
    assert np.linalg.norm(atlas_point(end) - untouched) < 60


def test_painted_damage_takes_its_cells_out_and_the_eraser_gives_them_back(lab, cells, open_editor):
    _, page = open_editor(lab.out)
    show(page, "s2.tif")
    first, second = cells.iloc[[10, 11], 1:].to_numpy()
    press(page, "d", *"[[[[")
    drag(page, first, second)
    expect(page.locator("#shadings")).to_contain_text("damaged")
    is_lost = lab.count(cells).note.fillna("").str.contains("damage")
    assert is_lost[[10, 11]].all() and is_lost.sum() < 6
    press(page, "w", *"]]")
    drag(page, first)
    assert lab.count(cells).note.notna()[[10, 11]].tolist() == [False, True]


def test_one_key_for_each_doubtful_section_and_another_window_follows(lab, mounted, open_editor):
    lab.scans("in", [mounted[0][i] for i in (4, 1, 2, 3, 0, 5)], "<i>s{}.tif")
    doubtful = lab.place("in").query("status == 'check'").file.tolist()
    assert len(doubtful) >= 2
    editor, page = open_editor(lab.out)
    _, other = open_editor(lab.out, editor)
    page.bring_to_front()
    expect(page.locator("#keys")).to_contain_text("accept")
    press(page, "x", *"a" * (len(doubtful) - 1))
    expect(page.locator("#caption")).to_have_text("No section is left to check.")
    expect(other.locator("#tally span")).to_have_text(["5 ok", "1 excluded"])
    expect(other.locator("#undo")).to_be_disabled()
    editor.stop()
    assert lab.table("sections.csv").query("status != 'ok'").file.tolist() == doubtful[:1]
    press(page, "f")
    expect(page.locator("#caption")).to_contain_text("not running")


def test_a_candidate_is_fitted_and_a_rough_depth_finds_the_right_one(
    lab, mounted, cells, open_editor
):
    editor, page = open_editor(lab.out)
    show(page, "s2.tif")
    candidate = float(page.locator("#candidates button").first.inner_text().split()[0])
    press(page, "1")
    assert editor.section("s2.tif")["depth"] == candidate
    page.locator("#depth").fill(str(round(mounted[1][2] + 300)))
    press(page, "Enter", "b")
    assert editor.section("s2.tif")["depth"] == pytest.approx(mounted[1][2], abs=100)
    press(page, "r")
    expect(page.locator("#status")).to_have_text("check")


def test_a_slide_is_joined_by_a_loop_split_by_a_line_and_numbered_by_clicks(
    lab, mounted, open_editor
):
    slide, boxes = lab_files.compose_slide(list(map(lab_files.as_8_bit, mounted[0][1:4])), 3, 0)
    Image.fromarray(slide).save(lab.path("in/slide.png"))
    lab.place("in")
    editor, page = open_editor(lab.out)
    press(page, "s")
    right, bottom = boxes[2][0] - 10, slide.shape[0] - 5
    drag(page, (5, 5), (right, 5), (right, bottom), (5, bottom), (5, 20))
    expect(page.locator("#list li")).to_have_count(2)
    show(page, "part 1")
    drag(page, (boxes[1][0] - 10, 30), (boxes[1][0] - 10, bottom - 30))
    expect(page.locator("#list li")).to_have_count(3)
    page.locator("#number-all").click()
    for index in (2, 1, 0):
        page.locator("#slide rect").nth(index).click()
    settle(page)
    editor.stop()
    rows = lab.place("in")
    assert rows.part.tolist() == [3, 2, 1]
    assert rows.depth_um.tolist() == pytest.approx(mounted[1][3:0:-1], abs=150)


def test_zooming_shows_single_pixels_of_each_channel_in_its_colour(lab, mounted, open_editor):
    anatomy = lab_files.as_12_bit(ndimage.zoom(mounted[0][2], 10, order=1))
    signal = np.zeros_like(anatomy)
    y, x = anatomy.shape[0] // 2, anatomy.shape[1] // 2 + 200
    signal[y - 1 : y + 2, x - 1 : x + 2] = 4000
    names = {"Channel": {"Name": ["DAPI", "cFos"]}, "axes": "CYX"}
    tifffile.imwrite(lab.path("in/s1.ome.tif"), np.stack([anatomy, signal]), metadata=names)
    lab.place("in")
    _, page = open_editor(lab.out)
    press(page, "o")
    page.get_by_label("DAPI", exact=True).uncheck()
    page.get_by_label("cFos", exact=True).check()
    page.get_by_label("Colour of cFos").fill("#ff0000")
    for _ in range(18):
        page.mouse.move(*on_screen(page, (x, y)))
        page.mouse.wheel(0, -100)
    page.mouse.move(0, 0)
    page.wait_for_function("viewer.zoom.a > 12", timeout=120_000)
    settle(page)
    red, green, _ = page.evaluate(COLOUR, [x + 0.5, y + 0.5])
    assert red > 200 and green < 60 and max(page.evaluate(COLOUR, [x + 5.5, y + 0.5])) < 30

    page.locator("#atlas-mode").select_option("through")
    page.wait_for_function("editor.atlas.image", timeout=120_000)
    assert min(page.evaluate(COLOUR, [x + 5.5, y + 0.5])) > 30
