import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import shapely
import tifffile
from known_series import HEIGHT, PAGES, PIXEL_UM, WIDTH, ZOOM
from laboratory import cells_on
from synthetic_atlas import CORTEX, SHAPE, VOXEL_UM

FILE = "brain_s002.tif"
SVG, LABEL = "{http://www.w3.org/2000/svg}", "{http://www.inkscape.org/namespaces/inkscape}label"


def export(known, kind, *flags, status=0):
    out = known.folder / kind
    flags = (
        "--atlas",
        known.atlas,
        "--images",
        known.folder / "scans",
        "--counts",
        known.out,
        *flags,
    )
    series = known.folder / "series.json"
    done = known.cli("export", series, "--as", kind, "--out", out, *flags, status=status)
    return out if status == 0 else done.stderr


def brightness(labels):
    """Differs between regions, and between the image's halves."""
    halves = np.where(np.arange(labels.shape[1]) < labels.shape[1] / 2, 0, 100)
    return ((labels > 0) * (1000 + labels % 89 + halves)).astype(np.uint16)


def count(known, points, *flags):
    rows = "".join(",".join(map(str, point)) + "\n" for point in points)
    table = known.table(f"file,x,y,class\n{rows}") if points else ()
    known.run(*known.write_images(brightness), *table, *flags)


def groups_of(path):
    root = ElementTree.parse(path).getroot()
    return {group.get(LABEL): group for group in root.iter(f"{SVG}g")}


def area_of(path):
    rings = [ring.replace(",", " ").split() for ring in path.get("d")[1:-1].split("ZM")]
    shapes = [shapely.Polygon(np.array(ring, float).reshape(-1, 2)) for ring in rings]
    return shapely.build_area(shapely.MultiLineString([shape.exterior for shape in shapes]))


def test_volumes_hold_the_sections_where_they_lie_and_nan_elsewhere(known):
    count(known, [(FILE, 200, 150, "a"), (FILE, 201, 151, "a"), ("brain_s003.tif", "", "", "")])
    out = export(known, "atlas-space")
    with tifffile.TiffFile(out / "channel_1.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        volume = file.asarray()
    assert [pixels[f"PhysicalSize{axis}"] for axis in "XYZ"] == [VOXEL_UM] * 3
    annotation = tifffile.imread(known.atlas / "annotation.tiff")
    assert np.array_equal(tifffile.imread(out / "atlas.ome.tif"), annotation)
    assert list(np.nonzero(np.isfinite(volume).any(axis=(1, 2)))[0]) == list(PAGES.values())
    for page in PAGES.values():
        # The images are seen from the front.
        expected = brightness(annotation[page])[:, ::-1]
        seen = np.isfinite(volume[page])
        assert np.mean(seen == (expected > 0)) > 0.99
        np.testing.assert_allclose(volume[page][seen], expected[seen], atol=0.1)

    density = tifffile.imread(out / "density_a.ome.tif")
    assert np.isnan(density[30]).all() and np.nanmax(density[50]) == 0
    cell = density[40, 150 // ZOOM, SHAPE[2] - 1 - 200 // ZOOM]
    assert cell == np.nansum(density) == pytest.approx(2 / (VOXEL_UM / 1000) ** 2)

    filled = tifffile.imread(export(known, "atlas-space", "--fill", 1000) / "channel_1.ome.tif")
    middle = np.s_[22:28, 30:42]
    assert np.array_equal(filled[34][middle], volume[30][middle])
    assert np.array_equal(filled[36][middle], volume[40][middle])
    assert np.isfinite(filled[24]).any() and np.isnan(filled[23]).all()


@pytest.mark.parametrize(
    "anchoring",
    [
        [72, 55, 52, -72, -9, 0, 0, 6, -52],
        [20, 88, 52, 7, -88, 0, 4, 0, -52],
        [0, 88, 30, 72, 0, 5, 0, -88, -6],
    ],
    ids=["coronal", "sagittal", "horizontal"],
)
def test_a_tilted_and_bent_section_lands_where_its_points_do(known, anchoring):
    known.series["slices"] = known.series["slices"][1:2]
    known.series["slices"][0].update(anchoring=anchoring, markers=[[200, 150, 220, 140]])
    x, y = np.random.default_rng(1).uniform((150, 110), (280, 200), (300, 2)).T
    count(known, [(FILE, a, b, "a") for a, b in zip(x, y, strict=True)])
    rows, columns = np.indices((HEIGHT, WIDTH))
    image = (known.labels[FILE] > 0) * (1000 + columns + 2 * rows)
    tifffile.imwrite(known.folder / "scans" / FILE, image.astype(np.uint16))
    out = export(known, "atlas-space", "--voxel-size", 100, "--fill", 100)
    points = pd.read_csv(known.out / "points.csv")
    voxels = tuple((points[["ap_um", "dv_um", "ml_um"]].to_numpy() // 100).astype(int).T)
    errors = tifffile.imread(out / "channel_1.ome.tif")[voxels] - (998.5 + x + 2 * y)
    assert np.isfinite(errors).mean() > 0.95
    assert abs(np.nanmedian(errors)) < 0.5 and np.nanmedian(abs(errors)) < 3
    assert np.mean(tifffile.imread(out / "density_a.ome.tif")[voxels] > 0) > 0.95


def test_a_figure_names_its_regions_and_measures_true(known):
    # Turned by a quarter, so that the figure has to set it upright.
    known.labels[FILE] = np.rot90(known.labels[FILE])
    known.series["slices"][1].update(
        width=HEIGHT, height=WIDTH, anchoring=[0, 47.5, 52, 0, 0, -52, 72, 0, 0]
    )
    in_cortex = np.argwhere(known.labels[FILE][: WIDTH // 2] % 10_000 == CORTEX)[250::500]
    count(known, [(FILE, x + 0.5, y + 0.5, "<b>&") for y, x in in_cortex])
    flags = "--sections", 2, "--regions", "ctx,CB4, 5,NUC", "--pixel-size", 1.2 * PIXEL_UM
    (path,) = export(known, "figures", *flags).glob("*.svg")
    groups = groups_of(path)
    areas = {each.get(LABEL): area_of(each) for each in groups["chosen regions"]}
    assert set(areas) == {"left CTX", "right CTX", "left NUC", "right NUC"}
    texts = [
        (each.text, shapely.Point(float(each.get("x")), float(each.get("y")) - 0.9))
        for each in groups["names"].iter(f"{SVG}text")
    ]
    for name, area in areas.items():
        assert [text for text, at in texts if area.contains(at)] == [name.split()[1]]
    cells = [(float(each.get("cx")), float(each.get("cy"))) for each in groups["<b>&"]]
    assert len(cells) == len(in_cortex)
    assert areas["left CTX"].buffer(1.5).contains(shapely.MultiPoint(cells))
    left, right = areas["left CTX"].centroid, areas["right CTX"].centroid
    assert left.x > right.x and left.y == pytest.approx(right.y, abs=0.2)
    assert left.y < areas["left NUC"].centroid.y
    assert dict(texts)["left"].x > dict(texts)["right"].x

    bar, label = groups["scale bar"]
    assert label.text == "1 mm"
    drawn_mm2 = areas["left CTX"].area / (float(bar.get("x2")) - float(bar.get("x1"))) ** 2
    true_mm2 = np.sum(known.labels[FILE] % 10_000 == CORTEX) / 2 * (1.2 * PIXEL_UM / 1000) ** 2
    assert drawn_mm2 == pytest.approx(true_mm2, rel=0.02)


def test_damage_is_missing_and_must_be_given_again(known):
    square = shapely.geometry.mapping(shapely.box(180, 120, 240, 180))
    damage = known.folder / "brain_s002.geojson"
    damage.write_text(json.dumps(square))
    count(known, [(FILE, 200, 150, "a"), (FILE, 260, 150, "a")], "--damage", damage)
    assert "Give the same --damage" in export(known, "atlas-space", status=2)
    out = export(known, "atlas-space", "--damage", damage)
    for name in ("channel_1", "density_a"):
        page = tifffile.imread(out / f"{name}.ome.tif")[40, :, ::-1]
        assert np.isnan(page[20:30, 30:40]).all() and page[25, 43] > 0


def test_cells_follow_a_section_that_was_moved(known):
    count(known, [(FILE, 200, 150, "a")])
    before = np.load(export(known, "brainrender") / "cells_a.npy")
    known.series["slices"][1]["anchoring"][1] -= 2
    (known.folder / "series.json").write_text(json.dumps(known.series))
    after = np.load(export(known, "brainrender") / "cells_a.npy")
    assert (after - before).tolist() == [[2 * VOXEL_UM, 0, 0]]


def test_classes_that_were_counted_on_different_sections_stay_missing_on_the_others(known):
    count(known, [])
    first = known.table(f"file,x,y,class\n{FILE},200,150,a\n", "a.csv")
    second = known.table("file,x,y,class\nbrain_s003.tif,200,150,b\n", "b.csv")
    known.run(*first, *second)
    out = export(known, "atlas-space")
    for name, page in (("a", 40), ("b", 50)):
        density = tifffile.imread(out / f"density_{name}.ome.tif")
        assert list(np.nonzero(np.isfinite(density).any(axis=(1, 2)))[0]) == [page]


@pytest.mark.parametrize(
    ("kind", "flags", "words"),
    [
        ("figures", ["--regions", "CTX,CA1"], 'no region "CA1"'),
        ("figures", ["--sections", "9"], '"9" is not'),
        ("figures", ["--channel", "GFP"], "GFP"),
        ("napari", ["--channel", "1", "--channel", "GFP"], "GFP"),
        ("napari", ["--regions", "CTX"], "no meaning"),
        ("atlas-space", ["--voxel-size", "0.05"], "--voxel-size is 0.05"),
    ],
)
def test_mistakes_are_named_and_write_nothing(known, kind, flags, words):
    count(known, [])
    assert words in export(known, kind, *flags, status=2)
    assert not list((known.folder / kind).glob("*.*"))


def test_series_slides_edits_and_copies(lab, mounted):
    pictures = mounted[0]
    cells = lab.scans("scans/a", pictures[:3])
    slide = np.hstack([np.pad(each, ((0, 300 - len(each)), (20, 20))) for each in pictures[3:5]])
    lab.scan("scans/b/slide1.tif", slide)
    lab.place("scans", "--independent")
    points = lab.count(pd.concat([cells, cells_on("slide1.tif", slide)])).query("region_id > 0")

    def exported(series, *flags):
        lab.run(
            "export", lab.out, "--as", "brainrender", "--out", lab.folder / "b", *flags, status=0
        )
        return np.load(lab.folder / "b" / f"series{series}" / "cells.npy")

    def assert_same(found, rows):
        expected = rows[["ap_um", "dv_um", "ml_brainglobe_um"]].to_numpy()
        np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), atol=0.1)

    for series in (1, 2):
        assert_same(exported(series), points[points.series == series])
    lab.run("export", lab.out, "--as", "figures", "--out", lab.folder / "f", status=0)
    for part in (1, 2):
        (path,) = (lab.folder / "f" / "series2").glob(f"*slide1_part{part}.svg")
        assert len(groups_of(path)["cells"]) == sum((points.series == 2) & (points.part == part))

    # Cells that were counted on larger copies are found in the pixels of the scans.
    for nr, picture in enumerate(pictures[:3], 1):
        lab.scan(f"large/a/s{nr}.tif", picture.repeat(2, 0).repeat(2, 1))
    lab.scan("large/b/slide1.tif", slide)
    lab.count(cells.assign(x=2 * cells.x, y=2 * cells.y), "--images", lab.folder / "large")
    assert_same(exported(1), points[points.series == 1])

    sections = lab.table("sections.csv")
    sections.loc[sections.file == "a/s1.tif", "status"] = "excluded"
    sections.loc[sections.file == "a/s2.tif", "status"] = "check"
    sections.loc[sections.file == "a/s3.tif", "status"] = "ok"
    sections.to_csv(lab.out / "sections.csv", index=False)
    assert_same(exported(1), points[points.file.isin(["a/s2.tif", "a/s3.tif"])])
    voxels = []
    for flags in ([], ["--doubtful"]):
        lab.run(
            "export", lab.out, "--as", "atlas-space", "--out", lab.folder / "v", *flags, status=0
        )
        voxels.append(
            np.isfinite(tifffile.imread(lab.folder / "v/series1/channel_1.ome.tif")).sum()
        )
    assert 0.3 < voxels[0] / voxels[1] < 0.7

    shutil.rmtree(lab.out / "labels")
    lab.run("export", lab.out, "--as", "brainrender", "--out", lab.folder / "b", status=2)
    assert "Give the same --images" in lab.said
