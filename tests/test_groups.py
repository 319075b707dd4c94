"""`groups`: its tables against the cells and SciPy, what it refuses, and its figures."""

import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from known_series import KnownSeries
from known_study import LESIONED, KnownStudy
from playwright.sync_api import expect
from results import contents
from scipy import optimize, stats
from synthetic_atlas import CEREBELLUM, CORTEX, FIBRES, NUCLEI, ROOT, write_synthetic_atlas

SVG = "{http://www.w3.org/2000/svg}"
LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"


@pytest.fixture(scope="module")
def study(cli, atlas, tmp_path_factory):
    return KnownStudy(cli, atlas, tmp_path_factory.mktemp("study"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "groups"


@pytest.fixture
def copied(study, tmp_path):
    """The design, with a copy of the second animal's results to change."""
    shutil.copytree(study.known["m1"].out, tmp_path / "m1")
    design = study.design.copy()
    design.loc[1, "results"] = tmp_path / "m1"
    return design, tmp_path / "m1"


def samples(animals, row, *groups, column="density_per_mm2"):
    own = animals[(animals.acronym == row.acronym) & (animals["class"] == row["class"])]
    return [own[own.group == group][column].to_numpy() for group in groups]


def test_each_animal_has_its_own_cells_and_the_tests_are_scipys(study, out):
    study.compare(out, "--level", 2)
    animals, tests = pd.read_csv(out / "animals.csv"), pd.read_csv(out / "statistics.csv")
    assert set(animals.acronym) == {"CTX", "NUC", "fibres", "VS"}
    for _, row in animals[animals.brain.isin(["m0", "m5"])].iterrows():
        count, area = study.truth(row.brain, [row.region_id], row["class"])
        assert row["count"] == count
        assert (row.area_mm2, row.density_per_mm2) == pytest.approx((area, count / area), 1e-4)

    assert len(tests) == 4 * 2 * 3 and tests.p.is_monotonic_increasing
    assert tests.q.to_numpy() == pytest.approx(stats.false_discovery_control(tests.p))
    for _, row in tests.iterrows():
        a, b = samples(animals, row, row.group_a, row.group_b)
        welch = stats.ttest_ind(b, a, equal_var=False)
        assert (row.n_a, row.n_b, row.mean_a, row.mean_b) == pytest.approx(
            (len(a), len(b), a.mean(), b.mean())
        )
        assert (row.t, row.df, row.p) == pytest.approx((welch.statistic, welch.df, welch.pvalue))
        assert (row.difference_low, row.difference_high) == pytest.approx(
            welch.confidence_interval()
        )
        assert row.effect == pytest.approx(np.log2(b.mean() / a.mean()))
    first = tests[tests.group_b == "lesion"].iloc[0]
    assert (first.region_id, first["class"], first.group_a) == (LESIONED, "cFos", "sham")
    assert (tests.q_cautious >= tests.q).all() and first.q_cautious < 0.05
    assert 2**first.effect == pytest.approx(2, 0.1)

    # The interval's ends are the ratios that are just significant.
    a, b = samples(animals, first, "sham", "lesion")
    reach = stats.t.ppf(0.975, first.df)

    def excess(effect):
        return abs(stats.ttest_ind(b, 2**effect * a, equal_var=False).statistic) - reach

    ends = [optimize.brentq(excess, first.effect, beyond) for beyond in (-3, 5)]
    assert [first.effect_low, first.effect_high] == pytest.approx(ends)


@pytest.mark.filterwarnings("ignore:Precision loss")
def test_permutation_is_scipys_and_threads_change_nothing(study, out):
    flags = "--test", "permutation", "--level", 2
    study.compare(out, *flags, "--threads", 1)
    before = contents(out)
    study.compare(out, *flags, "--threads", 2)
    assert contents(out) == before
    animals = pd.read_csv(out / "animals.csv")

    def welch(a, b, axis):
        return stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic

    for _, row in pd.read_csv(out / "statistics.csv").query("acronym != 'VS'").iterrows():
        exact = stats.permutation_test(samples(animals, row, row.group_a, row.group_b), welch)
        assert row.p == pytest.approx(exact.pvalue)


def test_sides_are_the_animals_own_and_are_paired(study, out, copied):
    design, folder = copied
    design["Injected side"] = ["L", "right"] * 2 + ["Left"] * 7
    record = json.loads((folder / "provenance.json").read_text())
    record["sections"][0]["side_source"] = "assumed"
    (folder / "provenance.json").write_text(json.dumps(record))
    said = study.compare(out, "--regions", "NUC", "--sides", "injected side", design=design).stdout
    assert "Left and right were only assumed in m1." in said
    animals = pd.read_csv(out / "animals.csv").query("`class` == 'cFos'")
    own = animals.set_index(["brain", "side"])["count"]
    for brain, left in ("m0", True), ("m1", False), ("m4", True):
        assert own[brain, "ipsilateral"] == study.truth(brain, [NUCLEI], "cFos", [left])[0]
        assert own[brain, "contralateral"] == study.truth(brain, [NUCLEI], "cFos", [not left])[0]

    first = pd.read_csv(out / "sides.csv").iloc[0]
    assert (first.group, first["class"], first.side_a) == ("lesion", "cFos", "ipsilateral")
    pairs = animals[animals.group == "lesion"].pivot(index="brain", columns="side")
    paired = stats.ttest_rel(*(pairs.density_per_mm2[side] for side in own["m0"].index))
    assert first.p == pytest.approx(paired.pvalue)

    design.loc[2, "Injected side"] = ""
    refused = study.compare(out, "--sides", "injected side", design=design, status=2)
    assert "line 4" in refused.stderr and "left or right" in refused.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nuc\n\nCTX\r\nNUC\n", {"NUC": [NUCLEI], "CTX": [CORTEX]}),
        ("CB4, 5, Deep nuclei; 315", {"NUC": [NUCLEI], "CTX": [CORTEX]}),
        ("Acronym\nfibres\n", {"fibres": [FIBRES]}),
        (
            "My regions\nName;Acronym\nboth;CTX\nBoth.;NUC\nboth;NUC3\nall;root\nall;CTX\n",
            {"both": [CORTEX, NUCLEI], "all": [ROOT]},
        ),
    ],
)
def test_own_regions_count_each_cell_once(study, out, tmp_path, text, expected):
    (tmp_path / "mine.csv").write_text(text)
    study.compare(out, "--regions", tmp_path / "mine.csv", design=study.design[:1])
    animals = pd.read_csv(out / "animals.csv").query("`class` == 'PV'")
    assert list(animals.acronym) == list(expected)
    for row, regions in zip(animals.itertuples(), expected.values(), strict=True):
        assert (row.count, row.area_mm2) == pytest.approx(study.truth("m0", regions, "PV"), 1e-4)


def test_regions_totals_the_chosen_regions_and_each_section(study, known, out):
    cells = known.table(study.cells["m0"].to_csv(index=False))
    mine = known.folder / "mine.csv"
    mine.write_text("name,acronym\nboth,CTX\nboth,NUC\n")
    known.run(*cells, "--regions", mine)
    totals = pd.read_csv(known.out / "regions.csv").query("`class` == 'PV'")
    assert set(totals.acronym) == {"both"} and set(totals.sections) == {3}
    assert totals["count"].sum() == study.truth("m0", [CORTEX, NUCLEI], "PV")[0]
    own = study.cells["m0"][study.within(study.cells["m0"].id, CORTEX, NUCLEI)]
    by_section = own.groupby("file").size().to_dict()

    def sections():
        return pd.read_csv(known.out / "section_regions.csv")

    assert sections().groupby("file")["count"].sum().to_dict() == by_section
    scans = known.write_images()
    known.run(*cells, *scans, "--regions", mine, "--pixel-size", 25)
    counted = sections()["count"]
    assert "other --regions" in known.run(*scans, "--measure", 1, status=2).stderr
    known.run(*scans, "--measure", 1, "--regions", mine)
    assert list(sections()["count"]) == list(counted) and sections().mean_intensity.min() > 199

    design = pd.DataFrame({"brain": ["m"], "group": "a", "results": known.out})
    study.compare(out, "--regions", "fibres", design=design)
    counts = pd.read_csv(out / "animals.csv").set_index("class")["count"]
    assert counts["cFos"] == study.truth("m0", [FIBRES], "cFos")[0]

    mine.write_text("CTX\nCTZ\n")
    assert '"CTZ"' in known.run(*cells, "--regions", mine, status=2).stderr
    mine.write_text("name,acronym\nboth,CTX\n,NUC\n")
    assert "mine.csv, line 3" in known.run(*cells, "--regions", mine, status=2).stderr


def test_slivers_and_doubtful_sections_are_missing_and_not_zero(study, out, copied):
    design, folder = copied
    totals = pd.read_csv(folder / "regions.csv")
    totals.loc[totals.region_id == CORTEX, ["count", "examined_mm2"]] = 0, 0.5
    totals.loc[totals.region_id == NUCLEI, "status"] = "check"
    totals.loc[totals.region_id == FIBRES, "count"] = 0
    totals.to_csv(folder / "regions.csv", index=False)

    def shown(*flags):
        study.compare(out, "--regions", "CTX NUC fibres", *flags, design=design[:6])
        rows = pd.read_csv(out / "animals.csv").query("brain == 'm1' and `class` == 'PV'")
        return dict(zip(rows.acronym, rows.density_per_mm2 > 0, strict=True))

    assert shown() == {"fibres": False}
    tests = pd.read_csv(out / "statistics.csv")
    assert tests.groupby("acronym").n_a.max().to_dict() == {"CTX": 3, "NUC": 3, "fibres": 4}
    assert list(pd.read_csv(out / "quality.csv").values_missing) == [0, 4, 0, 0, 0, 0]
    assert shown("--doubtful", "--min-area", 0.9) == {"CTX": False, "NUC": True, "fibres": False}
    refused = study.compare(out, "--regions", CEREBELLUM, status=2)
    assert "no brain's sections show" in refused.stderr


def test_signal_is_the_mean_over_pixels(study, cli, atlas, tmp_path, out):
    rows = []
    for n in range(4):
        (tmp_path / str(n)).mkdir()
        known = KnownSeries(cli, atlas, tmp_path / str(n))
        scans = known.write_images(
            lambda ids, n=n: np.uint8(50 * (ids > 0) + (30 + n) * study.within(ids, NUCLEI))
        )
        known.run(*scans, "--measure", 1, "--signal-threshold", 10 + (n == 3))
        rows.append((f"s{n}", "ab"[n // 2], known.out))
    design = pd.DataFrame(rows, columns=study.design.columns)
    (tmp_path / "mine.csv").write_text("name,acronym\nboth,CTX\nboth,NUC\n")
    study.compare(out, "--regions", tmp_path / "mine.csv", design=design)
    share = study.truth("m0", [NUCLEI], "PV")[1] / study.truth("m0", [NUCLEI, CORTEX], "PV")[1]
    means = pd.read_csv(out / "animals.csv").mean_intensity.to_numpy()
    assert means == pytest.approx(50 + share * (30 + np.arange(4)), abs=0.1)
    refused = study.compare(out, "--quantity", "area_fraction", design=design, status=2)
    assert re.search(r"s3: .*--signal-threshold 11", refused.stderr)


def test_brains_that_were_counted_otherwise_are_refused_by_name(study, known, out, tmp_path):
    design = study.design[:4].copy()
    design.loc[3] = "odd", "sham", known.out
    cells = known.table(study.cells["m3"].to_csv(index=False))

    def refusal(*flags):
        known.run(*cells, *flags)
        said = study.compare(out, design=design, status=2).stderr
        assert "m0, m1, m2: " in said and "odd: " in said and not out.exists()
        return said

    assert "kind of area" in refusal("--pixel-size", 25)
    channel = {"channel": "1", "class": "cFos", "background": "dark", "diameter_um": 9}
    record = {"format": "jetmatch counting", "version": 1, "measure": []}
    settings = tmp_path / "cells.csv.settings.json"
    settings.write_text(json.dumps(record | {"detect": [channel | {"threshold": 7}]}))
    assert "--threshold 7" in refusal()
    settings.unlink()

    # Another copy of the same labels is the same atlas.
    known.atlas = write_synthetic_atlas(tmp_path / "copy", ("reference",))
    known.run(*cells)
    study.compare(tmp_path / "fine", design=design)
    structures = json.loads((known.atlas / "structures.json").read_text())
    structures[-1]["structure_id_path"][-2] = CORTEX
    (known.atlas / "structures.json").write_text(json.dumps(structures))
    assert "atlas's labels" in refusal()


def test_a_bad_brain_is_named_and_the_others_finish(study, out, copied, tmp_path):
    design, folder = copied
    design.loc[2, "results"] = "nowhere"
    (folder / "OUT-OF-DATE.txt").touch()
    said = study.compare(out, "--level", 1, design=design, status=1).stderr
    assert re.search(r"m1 is left out.*review", said) and re.search(r"m2 is left.*nowhere", said)
    assert set(pd.read_csv(out / "animals.csv").brain) == set(design.brain) - {"m1", "m2"}

    (folder / "OUT-OF-DATE.txt").unlink()
    totals = pd.read_csv(folder / "regions.csv")
    second = totals.assign(series=2, count=totals["count"] * 5)
    pd.concat([totals, second]).to_csv(folder / "regions.csv", index=False)
    assert "2 series" in study.compare(out, design=design[:2], status=1).stderr
    both = design.iloc[[1, 1]].assign(brain=["first", "second"], series=[1, 2])
    study.compare(out, "--level", 0, design=both)
    counts = pd.read_csv(out / "animals.csv").groupby("brain")["count"].sum()
    assert list(counts) == [len(study.cells["m1"]), 5 * len(study.cells["m1"])]

    assert "count twice" in study.compare(out, design=both.assign(series=1), status=2).stderr
    assert "listed twice" in study.compare(out, design=both.assign(brain="x"), status=2).stderr
    (tmp_path / "animals.csv").write_text("animal,weight\n")
    (tmp_path / "d.csv").write_text(design[:1].to_csv())
    study.cli("groups", tmp_path / "d.csv", "--out", tmp_path, status=2)
    assert (tmp_path / "animals.csv").read_text() == "animal,weight\n"


def test_totals_of_the_first_release_are_read(study, out, copied):
    design, folder = copied
    (folder / "provenance.json").unlink()
    totals = pd.read_csv(folder / "regions.csv")
    totals = totals.assign(area_mm2=totals.examined_mm2).drop(columns=["series", "examined_mm2"])
    totals.to_csv(folder / "regions.csv", index=False)
    study.compare(out, design=design[:2])
    changed = (out / "animals.csv").read_text()
    study.compare(out, design=study.design[:2])
    assert (out / "animals.csv").read_text() == changed


def test_a_heat_map_has_the_left_on_the_left_and_a_true_scale(study, out):
    study.compare(out, "--level", 2, "--sides", "apart", "--plate", 6075, design=study.design[:8])
    figure = ElementTree.parse(out / "figures" / "map-lesion-against-sham-cFos.svg").getroot()

    def across(path):
        return np.array([float(x) for x in re.findall(r"([\d.]+),", path.get("d"))])

    paths = list(figure.iter(f"{SVG}path"))
    nuclei = [path for path in paths if path.get(LABEL).startswith("NUC: ")]
    left, right = sorted(nuclei, key=lambda path: across(path).mean())
    effects = [float(path.get(LABEL).split()[1]) for path in (left, right)]
    assert effects == pytest.approx([np.log2(3), 0], abs=0.2)
    red, _, blue = bytes.fromhex(left.get("fill")[1:])
    assert red > blue + 80
    texts = {text.text for text in figure.iter(f"{SVG}text")}
    assert {"left", "right", "NUC", "AP 6.08 mm"} <= texts

    bar = figure.find(f"{SVG}g[@{LABEL}='scale bar']")
    length = float(bar[0].get("x2")) - float(bar[0].get("x1"))
    labels = study.known["m0"].labels["brain_s002.tif"]
    drawn = np.ptp(np.concatenate([across(path) for path in paths]))
    true_mm = np.count_nonzero(labels.any(axis=0)) * 0.025
    assert drawn / length * float(bar[1].text.removesuffix(" mm")) == pytest.approx(true_mm, 0.02)


def test_the_page_shows_names_as_text_and_saves_its_figures(study, out, browser):
    hostile = '</script><img src=x onerror="alert(1)">&\x01'
    design = study.design[:8].replace({"lesion": hostile, "m0": "=1+1"})
    study.compare(out, "--level", 2, design=design)
    assert "'=1+1," in (out / "animals.csv").read_text()
    for file in (out / "figures").iterdir():
        ElementTree.parse(file)
    page = browser.new_page()
    errors = []
    page.on("pageerror", errors.append)
    page.goto((out / "groups.html").as_uri())
    expect(page.locator("#dots h2")).to_have_text("Deep nuclei")
    expect(page.locator("#dots circle")).to_have_count(8)
    expect(page.locator("#quality tr")).to_have_count(8)
    assert hostile[:-1] in page.text_content("#figure svg") and not page.locator("img").count()
    page.fill("#search", "fiber")
    expect(page.locator("#tests tr")).to_have_count(2)
    for card in ("dots", "figure", "coverage"):
        with page.expect_download() as saving:
            page.click(f"#{card} button")
        saved = saving.value.path().read_bytes()
        if card == "dots":
            assert b"fibres" in saved
        else:
            assert saved == (out / "figures" / saving.value.suggested_filename).read_bytes()
    assert not errors
