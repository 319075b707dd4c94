"""The stimulus generator, on drawings whose vertices and parts are known."""

import csv
import importlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

VERSIONS = ["recoverable", "nonrecoverable", "features_a", "features_b", "parts_a", "parts_b"]
# Framed, a drawing 100 units wide covers pixels 25.6 to 230.4.
PIXELS_PER_UNIT = 2.048
ELL = '<polygon points="0,0 50,0 50,50 100,50 100,100 0,100"/>'


def svg(path, body):
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 300">{body}</svg>')
    return path


def table(folder):
    with (folder / "stimuli.csv").open(newline="") as file:
        return {(row["name"], row["version"]): row for row in csv.DictReader(file)}


def ink(folder, version, name):
    return 1 - np.array(Image.open(folder / version / f"{name}.png")) / 255


def inked_at(picture, x, y):
    column, row = (round(25.6 + PIXELS_PER_UNIT * value) for value in (x, y))
    return picture[row - 2 : row + 2, column - 2 : column + 2].max() > 0.5


def test_recoverable_keeps_every_vertex_and_nonrecoverable_none(cli, tmp_path):
    cli("stimuli", svg(tmp_path / "ell.svg", ELL), "--deleted", 0.3, "--out", tmp_path)
    row = table(tmp_path)["ell", "intact"]
    assert (row["vertices"], row["concavities"]) == ("6", "1")
    whole, kept, lost = (ink(tmp_path, v, "ell") for v in ("intact", *VERSIONS[:2]))
    for corner in [(0, 0), (50, 0), (50, 50), (100, 50), (100, 100), (0, 100)]:
        assert inked_at(kept, *corner) and not inked_at(lost, *corner)
    assert [kept.sum(), lost.sum()] == pytest.approx([0.7 * whole.sum()] * 2, rel=0.03)


@pytest.fixture
def measure(monkeypatch):
    """Reads the SVG files that were written, and knows nothing of how they were cut."""
    monkeypatch.syspath_prepend(Path(__file__).resolve().parent.parent / "experiments")
    return importlib.import_module("contours").measure


def test_the_measures_are_right_for_a_square_with_a_gap_in_each_side(cli, measure, tmp_path):
    square = svg(tmp_path / "a.svg", '<path d="M0 0H60V60H0ZM99 100h1" stroke="#000" fill="none"/>')
    cli("stimuli", square, "--out", tmp_path)
    found = measure(tmp_path, "recoverable", "a")
    assert found.gap_px == pytest.approx(30 * PIXELS_PER_UNIT, rel=0.03)
    assert found.true_ends > 0.5 and found.false_ends == 0


@pytest.mark.parametrize("deleted", [0.3, 0.5, 0.7])
def test_both_versions_lose_as_much_contour_in_gaps_as_long(cli, measure, tmp_path, deleted):
    cli("stimuli", "--objects", 6, "--seed", 3, "--deleted", deleted, "--out", tmp_path)
    holes = []
    for name in {name for name, _ in table(tmp_path)}:
        whole, *both = (ink(tmp_path, v, name) for v in ("intact", *VERSIONS[:2]))
        assert [p.sum() / whole.sum() for p in both] == pytest.approx([1 - deleted] * 2, abs=0.04)
        kept, lost = (measure(tmp_path, version, name) for version in VERSIONS[:2])
        assert lost.gap_px == pytest.approx(kept.gap_px, rel=0.15)
        to_ink = [ndimage.distance_transform_edt(p < 0.5)[whole > 0.5].mean() for p in both]
        holes.append(to_ink[1] / to_ink[0])
    assert np.mean(holes) == pytest.approx(1, abs=0.2), "and so they are across the page"


def test_nonrecoverable_ends_line_up_with_the_wrong_partners(cli, measure, tmp_path):
    cli("stimuli", "--objects", 12, "--seed", 3, "--out", tmp_path)
    names = {name for name, _ in table(tmp_path)}
    (_, true, false), (_, true_left, misled) = (
        np.mean([measure(tmp_path, version, name) for name in names], axis=0)
        for version in VERSIONS[:2]
    )
    # An even cut round every vertex leaves over half of the ends true, and makes 15% false.
    assert true > 0.7 and true_left < 0.35
    assert false < 0.12 and misled > 0.2


def test_the_cut_ends_bridge_both_concavities_of_a_waist(cli, measure, tmp_path):
    lobes = '<path d="M50 10A30 30 0 1 0 50 54.7A30 30 0 1 0 50 10Z"/>'
    cli("stimuli", svg(tmp_path / "a.svg", lobes), "--out", tmp_path)
    kept, lost = (ink(tmp_path, version, "a") for version in VERSIONS[:2])
    for concavity in [(50, 27.65), (50, 72.35)]:
        assert inked_at(kept, *concavity) and not inked_at(lost, *concavity)
    assert measure(tmp_path, "recoverable", "a").false_ends == 0
    ends = 2 * (tmp_path / "svg" / "nonrecoverable" / "a.svg").read_text().count("<polyline")
    assert round(ends * measure(tmp_path, "nonrecoverable", "a").false_ends) >= 4


@pytest.mark.parametrize(
    ("body", "vertices"),
    [
        ('<path d="M0 0H100M50 0V80"/>', 1),
        ('<path d="M0 0L100 100M0 100L100 0"/>', 1),
        ('<path d="M0 0L50 20M50 20L100 40"/>', 0),
        ('<circle cx="50" cy="50" r="50"/>', 0),
    ],
)
def test_junctions_and_crossings_are_vertices_but_smooth_joins_are_not(
    cli, tmp_path, body, vertices
):
    done = cli("stimuli", svg(tmp_path / "a.svg", body), "--out", tmp_path)
    assert int(table(tmp_path)["a", "intact"]["vertices"]) == vertices
    assert ("no vertex" in done.stderr) == (vertices == 0)


def test_objects_are_seeded_and_their_pairs_are_complementary(cli, tmp_path):
    for name, flags in {"a": [], "b": ["--threads", 1], "c": ["--seed", 2]}.items():
        cli("stimuli", "--objects", 4, *flags, "--out", tmp_path / name)
    a, b, c = (ink(tmp_path / name, "intact", "lamp") for name in "abc")
    assert (a == b).all() and (a != c).any()
    assert np.array_equal(*(ink(tmp_path / name, "nonrecoverable", "lamp") for name in "ab"))
    rows = table(tmp_path / "a")
    for name, parts in {"lamp": 3, "table": 5, "chair": 6, "mug": 3}.items():
        assert int(rows[name, "intact"]["parts"]) == parts
        whole = ink(tmp_path / "a", "intact", name)
        for kind in ("features", "parts"):
            first, second = (ink(tmp_path / "a", f"{kind}_{member}", name) for member in "ab")
            assert np.abs(first + second - whole).sum() < 0.08 * whole.sum()
        for version in VERSIONS:
            tolerance = 0.15 if version.startswith("parts") else 0.05
            assert float(rows[name, version]["kept"]) == pytest.approx(0.5, abs=tolerance)


@pytest.mark.parametrize(
    ("body", "length"),
    [
        ('<rect x="5" y="5" width="100" height="50" rx="10"/>', 220 + 20 * np.pi),
        ('<ellipse cx="0" cy="0" rx="50" ry="25"/>', 242.21),
        ('<path d="M0 50a50 50 0 1 1 50 50"/>', 75 * np.pi),
        ('<path d="M0 0a1 1 0 01100 0z"/>', 100 + 50 * np.pi),
        ('<path d="m0,0 50,0 .5e2-0v20h-100Z"/>', 240),
        ('<path d="M0 0Q25 50 50 0T100 0"/>', 147.89),
        ('<path d="M0 0C0 40 50 40 50 0s50-40 50 0"/>', 174.45),
        ('<g transform="rotate(90 5 5) scale(2,1)"><polyline points="0,0 50,0 50,30"/></g>', 130),
        ('<rect width="300" height="300" fill="#fff"/><line x2="100"/>', 100),
        ('<line x2="100"/><line y2="9" style="display: none"/><defs><line y2="9"/></defs>', 100),
    ],
)
def test_svg_shapes_have_their_true_length(cli, tmp_path, body, length):
    cli("stimuli", svg(tmp_path / "a.svg", body), "--out", tmp_path)
    found = float(table(tmp_path)["a", "intact"]["contour_px"]) / PIXELS_PER_UNIT
    assert found == pytest.approx(length, rel=3e-3)


def test_an_arc_bulges_to_the_side_that_its_flags_say(cli, tmp_path):
    cli(
        "stimuli",
        svg(tmp_path / "a.svg", '<path d="M0 50A50 50 0 1 1 50 100"/>'),
        "--out",
        tmp_path,
    )
    picture = ink(tmp_path, "intact", "a")
    assert inked_at(picture, 50, 0) and inked_at(picture, 100, 50)
    assert not inked_at(picture, 14.6, 85.4)


def test_groups_are_parts_and_survive_a_round_trip(cli, tmp_path):
    body = f'<g id="layer"><g>{ELL}</g><g><circle cx="80" cy="20" r="15"/></g></g>'
    cli("stimuli", svg(tmp_path / "a.svg", body), "--out", tmp_path / "first")
    cli("stimuli", tmp_path / "first" / "svg" / "intact", "--out", tmp_path / "second")
    for folder in (tmp_path / "first", tmp_path / "second"):
        members = [ink(folder, version, "a") for version in VERSIONS[4:]]
        seen = {(inked_at(member, 0, 50), inked_at(member, 80, 5)) for member in members}
        assert seen == {(True, False), (False, True)}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<text>a</text>", "no paths"),
        ('<path d="M0 0 L10"/>', "ends too early"),
        ('<path d="M0 0 X 5"/>', "unknown command"),
        ('<path d="M0 0 L1 1 Z 5"/>', "cannot read"),
        ('<use href="#a"/>', "clones"),
        ('<path d="M0 0H9" style="transform: scale(2)"/>', "a style moves"),
        ("<g", "not an SVG"),
        ('<path d="M0 0' + " h100 h-100" * 100 + '"/>', "Simplify"),
    ],
)
def test_a_bad_drawing_is_named_and_the_rest_finish(cli, tmp_path, body, cause):
    svg(tmp_path / "bad.svg", body)
    svg(tmp_path / "good.svg", ELL)
    done = cli("stimuli", tmp_path, "--out", tmp_path / "out", status=1)
    assert "bad.svg" in done.stderr and cause in done.stderr
    assert {name for name, _ in table(tmp_path / "out")} == {"good"}
