"""What people mark on sections, and what the warp says of itself: from files to tables."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from known_series import HEIGHT, PIXEL_UM, WIDTH, ZOOM, total
from PIL import Image
from scipy import ndimage
from synthetic_atlas import ROOT, VOXEL_UM

import jetmatch

HEADER = "file,x,y,ap_um,dv_um,ml_um\n"
FIRST = "brain_s001.tif"


def ring(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]


def polygon(*boxes):
    return {"type": "Polygon", "coordinates": [ring(*box) for box in boxes]}


def feature(geometry):
    return {"type": "Feature", "geometry": geometry, "properties": {"objectType": "annotation"}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def stored(folder):
    return json.loads((folder / "placement.json").read_text())["sections"]


def labels_of(folder, file):
    return tifffile.imread((folder / "labels" / file).with_suffix(".tif"))


# A frame with a hole, and a square that overlaps both.
FRAME, SQUARE = polygon((120, 90, 240, 210), (150, 120, 210, 180)), polygon((192, 162, 282, 228))
MARKED = np.zeros((HEIGHT, WIDTH), bool)
MARKED[90:210, 120:240], MARKED[120:180, 150:210], MARKED[162:228, 192:282] = True, False, True
FORMS = {
    "collection": {"type": "FeatureCollection", "features": [feature(FRAME), feature(SQUARE)]},
    "array": [feature(FRAME), feature(None), SQUARE],
    "multi": feature(
        {"type": "MultiPolygon", "coordinates": [FRAME["coordinates"], SQUARE["coordinates"]]}
    ),
    "mask": MARKED.astype(np.uint8),
    "small mask": MARKED[::ZOOM, ::ZOOM].astype(np.uint16) * 300,
}


@pytest.mark.parametrize("form", FORMS)
def test_damage_has_no_label_area_intensity_or_count(known, form):
    folder = known.folder / "damage"
    folder.mkdir()
    if "mask" in form:
        Image.fromarray(FORMS[form]).save(folder / "brain_s001.png")
    else:
        write(folder / "brain_s001.tif.geojson", FORMS[form])
    known.series["slices"] = known.series["slices"][:1]
    images = known.write_images(lambda labels: np.uint8(np.where(MARKED, 250, 200) * (labels > 0)))
    points = known.table(f"file,x,y\n{FIRST},130,150\n{FIRST},170,150\n{FIRST},225,190\n")
    known.run(*images)
    expected = np.where(MARKED, 0, labels_of(known.out, FIRST))
    known.run("--damage", folder, "--measure", 1, *images, *points)

    assert known.points("note") == [("marked as damaged",), ("",), ("marked as damaged",)]
    wrong = labels_of(known.out, FIRST) != expected
    if form == "small mask":
        wrong &= ndimage.binary_dilation(MARKED) == ndimage.binary_erosion(MARKED)
    assert not wrong.any()
    sides = [total(known.out, ROOT, side) for side in ("left", "right")]
    area = sum(float(side["area_mm2"]) for side in sides)
    assert area == pytest.approx(np.count_nonzero(expected) * PIXEL_UM**2 / 1e6, rel=0.005)
    assert [float(side["mean_intensity"]) for side in sides] == [200, 200]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("other.geojson", SQUARE, "name of no image"),
        ("brain_s001.geojson", {"type": "Point", "coordinates": [1, 2]}, "Point"),
        ("brain_s001.geojson", {"type": "Polygon", "coordinates": [[1, 2]]}, "not a GeoJSON"),
        ("brain_s001.geojson", polygon((5000, 5000, 6000, 6000)), "nothing within its image"),
        ("brain_s001.png", MARKED[:, :300], "the whole image"),
        ("brain_s001.png", MARKED | True, "nowhere zero"),
        ("brain_s001.png", None, "no such file"),
    ],
)
def test_damage_that_cannot_be_used_is_refused_by_name(known, name, content, message):
    if isinstance(content, dict):
        write(known.folder / name, content)
    elif content is not None:
        Image.fromarray(content).save(known.folder / name)
    said = known.run("--damage", known.folder / name, status=2).stderr
    assert name in said and message in said


def test_border_is_the_distance_to_the_nearest_other_voxel(known, atlas):
    y, x = np.nonzero(known.labels[FIRST])
    rows = "".join(
        f"{FIRST},{a + 0.3},{b + 0.8}\n" for a, b in zip(x[::499], y[::499], strict=True)
    )
    known.run(*known.table(f"file,x,y\n{rows}{FIRST},1,1\n"))
    points = pd.read_csv(known.out / "points.csv")
    assert list(points.columns[-5:-3]) == ["error_um", "border_um"] and points.error_um.isna().all()
    assert np.isnan(points.border_um.iloc[-1])
    annotation = tifffile.imread(atlas / "annotation.tiff")
    for row in points[:-1].itertuples():
        centres = (np.argwhere(annotation != row.region_id) + 0.5) * VOXEL_UM
        gaps = np.abs(centres - [row.ap_um, row.dv_um, row.ml_um]) - VOXEL_UM / 2
        nearest = np.linalg.norm(gaps.clip(0), axis=1).min()
        assert row.border_um == pytest.approx(nearest, abs=0.1)


@pytest.fixture
def picture(mounted):
    return mounted[0][2]


def middle_of(picture, dx=0):
    """A box of 20 pixels, as left, top, right and bottom."""
    y, x = (int(each) for each in ndimage.center_of_mass(picture > 0.15))
    return x + dx - 10, y - 10, x + dx + 10, y + 10


@pytest.mark.parametrize(
    "mask, damage",
    [
        ("scans/torn/s1.png", "scans/torn"),
        ("scans/s1_mask.png", "scans"),
        ("scans/s1 fold.png", "scans/s1 fold.png"),
    ],
)
def test_damage_is_no_section_and_regions_adds_its_own(lab, picture, mask, damage):
    lab.scan("scans/s1.tif", picture)
    left, top, right, bottom = middle_of(picture)
    marked = np.zeros(picture.shape, bool)
    marked[top:bottom, left:right] = True
    Image.fromarray(marked).save(lab.path(mask))
    assert list(lab.place("scans", "--damage", lab.folder / damage).file) == ["s1.tif"]

    lab.path(mask).unlink()
    cells = pd.DataFrame({"file": "s1.tif", "x": left + np.array([5, 15, 25, 35]), "y": top + 9})
    assert list(lab.count(cells).note == "marked as damaged") == [True, True, False, False]
    write(lab.path("more/s1.json"), polygon(middle_of(picture, dx=10)))
    write(lab.path("more/s9.json"), SQUARE)
    points = lab.count(cells, "--damage", lab.folder / "more")
    assert list(points.note == "marked as damaged") == [True, True, True, False]
    assert "s9.json holds the name of no image" in lab.said


def test_no_result_replaces_a_damage_file(lab, picture):
    lab.scan("scans/s1.tif", picture)
    lab.place("scans")
    damage = write(lab.out / "outlines/s1.geojson", polygon(middle_of(picture)))
    before = damage.read_bytes()
    lab.regions("--damage", damage, status=2)
    assert "is an input" in lab.said and damage.read_bytes() == before


def test_markings_on_a_slide_go_to_the_part_that_holds_them(lab, picture):
    width = picture.shape[1]
    lab.scan("scans/slide.tif", np.pad(np.hstack([picture, picture]), 30))
    left, top, right, bottom = np.add(middle_of(picture, dx=width), 30).tolist()
    table = lab.path("marks.csv")
    table.write_text(f"{HEADER}SLIDE,{left},{top}.5,5600,3800,5400\n")
    damage = write(lab.path("slide.geojson"), polygon((left, top, right, bottom)))
    lab.place("scans", "--landmarks", table, "--damage", damage)
    first, second = stored(lab.out)
    assert not {"landmarks", "damage"} & first.keys()
    x, y = second["box"][:2]
    assert second["landmarks"] == [[left - x, top + 0.5 - y, 5600, 3800, 5400]]
    corners = np.array(ring(left, top, right, bottom)[:4]) - [x, y]
    assert second["damage"] == [corners.ravel().tolist()]

    for row, message in ((f"1,slide,{left},{top}", "not on part 1"), (",slide,1,1", "no section")):
        table.write_text(f"part,{HEADER}{row},5600,3800,5400\n")
        lab.place("scans", "--landmarks", table, status=2)
        assert "marks.csv, line 2" in lab.said and message in lab.said


@pytest.mark.parametrize(
    "text, message",
    [
        (HEADER + "s1.tif,5000,20,5600,3800,5400", "line 2: (5000, 20) is outside s1.tif"),
        (HEADER + "s7.tif,50,20,5600,3800,5400", 'line 2: "s7.tif" is the name of no image'),
        (HEADER + "s1.tif,50,20,5600,,5400", "line 2: dv_um has no value"),
        (HEADER + "s1,90,80,5600,3800,5400\ns1,90,80,5600,3800,5000", "line 3: this pixel"),
        ("file,x,y,ap_mm,dv_mm,ml_mm\ns1.tif,50,20,5.6,3.8,5.4", "has no column ap_um"),
    ],
)
def test_a_bad_landmark_is_refused_by_its_line(cli, lab, picture, text, message):
    lab.scan("s1.tif", picture)
    lab.path("marks.csv").write_text(text)
    flags = "--atlas", lab.atlas, "--out", lab.out, "--landmarks", lab.path("marks.csv")
    said = cli("place", lab.path("s1.tif"), *flags, status=2).stderr
    assert "marks.csv" in said and message in said


def test_errors_are_interpolated_in_the_pixels_of_larger_copies(lab, picture):
    lab.scan("scans/s1.tif", picture)
    lab.scan("large/s1.tif", picture.repeat(2, 0).repeat(2, 1))
    lab.place("scans")
    file = json.loads((lab.out / "placement.json").read_text())
    (section,) = file["sections"]
    left, top, *_ = middle_of(picture)
    area = [left - section["box"][0], top - section["box"][1], 20, 20]
    section["error"] = {"area": area, "columns": 2, "um": [20, 60, 100, 140]}
    write(lab.out / "placement.json", file)
    x, y = left + np.array([5, 10, 10, 30]), top + np.array([5, 5, 10, 15])
    cells = pd.DataFrame({"file": "s1.tif", "x": 2 * x, "y": 2 * y})
    assert list(lab.count(cells, "--images", lab.folder / "large").error_um) == [20, 40, 80, 140]


def test_python_takes_both_and_a_cohort_notices_new_damage(lab, picture, monkeypatch):
    monkeypatch.chdir(lab.folder)
    lab.scan("scans/s1.tif", picture)
    left, top, *_ = middle_of(picture)
    lab.path("marks.csv").write_text(f"{HEADER}s1,{left},{top},5600,3800,5400")
    write(lab.path("torn/s1.geojson"), polygon(middle_of(picture)))
    write(lab.path("more/s1.geojson"), polygon(middle_of(picture, dx=20)))
    placed = jetmatch.place("scans", atlas=lab.atlas, landmarks="marks.csv", damage="torn")
    cells = pd.DataFrame({"file": "s1.tif", "x": left + np.array([5, 25, 45]), "y": top + 9})
    notes = jetmatch.regions(placed, points=cells, damage="more").points["note"]
    assert list(notes) == ["marked as damaged", "marked as damaged", ""]
    placed.save(lab.out)
    assert stored(lab.out)[0]["landmarks"][0][2:] == [5600, 3800, 5400]

    def status():
        cohort = jetmatch.batch(["scans"], out="cohort", atlas=lab.atlas, damage="torn")
        return cohort.brains[0].status

    assert [status(), status()] == ["done", "skipped"]
    shutil.copy("more/s1.geojson", "torn/s1_fold.geojson")
    with pytest.warns(jetmatch.JetmatchWarning, match="earlier placement"):
        assert status() == "done"
