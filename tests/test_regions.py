import json
import shutil

import numpy as np
import pandas
import pytest
import shapely
import tifffile
from known_series import HEIGHT, PAGES, PIXEL_UM, WIDTH, read_rows, total
from shapely.geometry import shape
from synthetic_atlas import CORTEX, FIBRES, ROOT

FILE = "brain_s002.tif"


def halves(labels):
    return {"right": labels[:, : WIDTH // 2], "left": labels[:, WIDTH // 2 :]}


@pytest.mark.parametrize("scale", [1, 5])
def test_label_images_are_exact_at_the_images_size(known, scale):
    for entry in known.series["slices"]:
        entry.update(width=scale * WIDTH, height=scale * HEIGHT)
    known.run()
    for file, labels in known.labels.items():
        found = tifffile.imread(known.out / "labels" / file)
        assert found.dtype == np.uint32
        assert np.array_equal(found, labels.repeat(scale, 0).repeat(scale, 1))


def annotations_in(features):
    for feature in features:
        yield feature["properties"] | {"outline": shape(feature["geometry"])}
        yield from annotations_in(feature["properties"].get("childObjects", []))


def annotations_of(known):
    path = known.out / "outlines" / "brain_s002.geojson"
    return list(annotations_in(json.loads(path.read_text())["features"]))


def test_outlines_are_valid_and_tile_their_parents(known):
    # An oblique, bent cut has slivers, holes and pieces that meet at corners.
    entry = known.series["slices"][1]
    entry.update(anchoring=[75, 60, 50, -76, -20, 6, -4, 15, -52], markers=[[200, 150, 230, 130]])
    known.run()
    labels = tifffile.imread(known.out / "labels" / FILE)
    annotations = annotations_of(known)
    y, x = np.indices(labels.shape) + 0.5
    drawn = np.zeros_like(labels)
    for each in annotations:
        outline = each["outline"]
        assert outline.is_valid, shapely.is_valid_reason(outline)
        if "childObjects" not in each:
            drawn[shapely.contains_xy(outline, x, y)] += each["measurements"]["ID"]
            continue
        parts = [shape(child["geometry"]) for child in each["childObjects"]]
        assert shapely.coverage_is_valid(parts) and shapely.union_all(parts).equals(outline)
        parents = {c["properties"]["measurements"].get("Parent ID") for c in each["childObjects"]}
        assert parents == {each.get("measurements", {}).get("ID")}
    assert np.mean((drawn == labels)[labels > 0]) > 0.93
    assert {each["outline"].geom_type for each in annotations} == {"Polygon", "MultiPolygon"}
    assert annotations[0]["name"] == "Root"
    classes = [each["classification"]["names"] for each in annotations[1:]]
    for name in ("fibres", total(known.out, CORTEX, "left")["acronym"]):
        assert classes.count(["Left", name]) == classes.count(["Right", name]) == 1


def test_label_images_state_their_pixel_size_and_names(known):
    known.run("--pixel-size", PIXEL_UM)
    with tifffile.TiffFile(known.out / "labels" / FILE) as file:
        per_um = file.pages[0].get_resolution(tifffile.RESUNIT.MICROMETER)
    assert per_um == pytest.approx((1 / PIXEL_UM, 1 / PIXEL_UM))
    names = pandas.read_csv(known.out / "labels" / "names.csv", index_col="region_id")
    assert set(np.unique(known.labels[FILE])) - set(names.index) == {0}
    for region in json.loads((known.atlas / "structures.json").read_text()):
        found = names.loc[region["id"], ["acronym", "name", "red", "green", "blue"]]
        assert list(found) == [region["acronym"], region["name"], *region["rgb_triplet"]]


def test_totals_include_descendants_and_tell_missing_from_zero(known):
    x, y = np.random.default_rng(1).uniform(0, (WIDTH, HEIGHT), (3000, 2)).T
    rows = "".join(f"{FILE},{a},{b}\n" for a, b in zip(x, y, strict=True))
    known.run(*known.table(f"file,x,y\n{rows}brain_s003.tif,,\n"))
    ids = known.labels[FILE][y.astype(int), x.astype(int)]
    assert [int(i) for (i,) in known.points("region_id")[:-1]] == ids.tolist()

    def in_cortex(labels):
        return labels % 10_000 == CORTEX

    row = total(known.out, CORTEX, "left")
    areas = [
        in_cortex(halves(labels)["left"]).sum() * PIXEL_UM**2 / 1e6
        for labels in known.labels.values()
    ]
    count = np.sum(in_cortex(ids) & (x > WIDTH / 2))
    assert (int(row["count"]), row["own_count"], row["area_kind"]) == (count, "0", "atlas")
    assert (row["sections"], row["sections_without_points"]) == ("2", "1")
    assert float(row["area_mm2"]) == pytest.approx(sum(areas[1:]))
    assert float(row["area_without_points_mm2"]) == pytest.approx(areas[0])
    assert float(row["density_per_mm2"]) == pytest.approx(count / sum(areas[1:]), abs=1e-3)
    uncounted = [
        row["count"] for row in read_rows(known.out / "regions.csv") if row["sections"] == "0"
    ]
    assert set(uncounted) == {""}


def test_area_is_the_specimens_and_only_of_tissue_that_is_there(known):
    def torn(labels):
        return np.uint8(200) * ((labels > 0) & (np.arange(WIDTH) < 0.75 * WIDTH))

    known.run(*known.write_images(torn), "--pixel-size", 20)
    assert not (known.out / "points.csv").exists()
    for side in ("left", "right"):
        pixels = sum((halves(torn(labels))[side] > 0).sum() for labels in known.labels.values())
        row = total(known.out, ROOT, side)
        assert (row["area_kind"], row["count"]) == ("specimen", "")
        assert float(row["area_mm2"]) == pytest.approx(pixels * 20**2 / 1e6, rel=0.05)
    known.run(*known.write_images(torn), *known.table(f"file,x,y\n{FILE},345,150\n{FILE},150,100"))
    assert known.labels[FILE][150, 345] > 0
    assert known.points("region_id", "note")[0] == ("0", "outside the tissue")


def test_measure_gives_raw_means_and_saturation(known):
    def channels(labels):
        gfp = np.where(labels == FIBRES, 4095, labels % 1000)
        return np.stack([3000 * (labels > 0), gfp]).astype(np.uint16)

    metadata = {"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}}
    images = known.write_images(channels, ome=True, metadata=metadata)
    known.run(*images, "--measure", "gfp")
    left = np.concatenate([halves(labels)["left"] for labels in known.labels.values()])
    values = channels(left)[1][left > 0]
    row = total(known.out, ROOT, "left")
    assert float(row["mean_intensity"]) == pytest.approx(values.mean(), rel=1e-3)
    assert float(row["saturated_fraction"]) == pytest.approx(np.mean(values == 4095), rel=5e-3)
    assert "DAPI" in known.run(*images, "--measure", "Cy5", status=2).stderr


def test_larger_copies_set_the_pixels_and_cropped_ones_fail(known):
    images = known.write_images(
        lambda labels: np.uint8(200) * (labels > 0).repeat(2, 0).repeat(2, 1)
    )
    tifffile.imwrite(known.folder / "scans" / "brain_s001.tif", np.ones((300, 300), np.uint8))
    done = known.run(
        *images, *known.table(f"file,x,y\n{FILE},300,200\nbrain_s001.tif,9,9\n"), status=1
    )
    assert "cropped" in done.stderr
    assert known.points("dv_um", "ml_brainglobe_um", "note") == [
        ("2500", "3750", ""),
        ("", "", "section not placed"),
    ]


def test_an_unanchored_slice_is_interpolated_and_totalled_apart(known):
    for missing in (0, 1):
        entry = known.series["slices"][missing]
        anchoring, file = entry.pop("anchoring"), entry["filename"]
        known.run(*known.table(f"file,x,y\n{file},150,100\n"))
        assert known.points("ap_um", "status") == [(str(150 * PAGES[file] + 75), "check")]
        assert total(known.out, ROOT, "right", status="check")["count"] == "1"
        assert total(known.out, ROOT, "right")["count"] == ""
        entry["anchoring"] = anchoring


def test_a_series_from_another_atlas_is_refused(known):
    known.series["target"] = "WHS_Rat_v4_39um"
    assert "WHS_Rat_v4_39um" in known.run(status=2).stderr
    known.series.update(target="synthetic", **{"target-resolution": [456, 528, 320]})
    assert "456 x 528 x 320" in known.run(status=2).stderr
    assert not known.out.exists()


def test_summing_over_classes_counts_the_area_once(known):
    known.run(*known.table(f"file,x,y\n{FILE},150,100\n"))
    area = float(total(known.out, ROOT, "right")["area_mm2"])
    known.run(*known.table(f"file,x,y,class\n{FILE},150,100,a\n{FILE},151,100,b\n"))
    table = pandas.read_csv(known.out / "regions.csv").query(
        f"region_id == {ROOT} & side == 'right'"
    )
    assert table.area_mm2.sum() == area
    assert table.examined_mm2.tolist() == [area, area]
    assert table.density_per_mm2.sum() == pytest.approx(2 / area, abs=2e-3)

    on_another = known.table("file,x,y,class\nbrain_s003.tif,150,100,c\n", "more.csv")
    known.run("--points", known.folder / "cells.csv", *on_another)
    assert pandas.read_csv(known.out / "regions.csv").area_mm2.isna().all()


def test_what_is_left_of_a_parent_does_not_carry_its_name(known):
    known.atlas = shutil.copytree(known.atlas, known.folder / "atlas")
    labels = tifffile.imread(known.atlas / "annotation.tiff")
    labels[:, :20][labels[:, :20] % 10_000 == CORTEX] = CORTEX
    tifffile.imwrite(known.atlas / "annotation.tiff", labels)
    known.run()
    drawn = {
        each["measurements"]["ID"]: each["classification"]["names"][1]
        for each in annotations_of(known)
        if "childObjects" not in each
    }
    assert drawn[CORTEX] == total(known.out, CORTEX, "left")["acronym"] + "-other"
    assert drawn[FIBRES] == "fibres"


def test_a_users_own_points_table_is_never_replaced(known):
    known.out.mkdir()
    text = f"file,x,y\n{FILE},150,100\n"
    assert "points.csv" in known.run(*known.table(text, "out/points.csv"), status=2).stderr
    known.run()
    assert (known.out / "points.csv").read_text() == text
