"""`place` and `regions` together, and with other programs between them."""

import json
import shutil
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import PyNutil
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from synthetic_atlas import VOXEL_UM, write_synthetic_atlas

AXES = ["ap_um", "dv_um", "ml_um"]


@pytest.fixture(scope="module")
def truth(cut):
    flags = ("--tilt-dv", 3, "--rotation-range", 20, "--stretch", 0.08, "--bend", 150)
    return cut("--count", 4, "--depth-range", "4000:8000", "--reference", "nissl", *flags)


@pytest.fixture(scope="module")
def placed(cli, atlas, truth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("placed")
    cli("place", truth.folder, "--atlas", atlas, "--out", folder)
    return folder


@pytest.fixture
def out(placed, tmp_path):
    return shutil.copytree(placed, tmp_path / "out")


@pytest.fixture(scope="module")
def cells(truth):
    tables = []
    for file in truth.files:
        y, x = np.nonzero(np.asarray(Image.open(truth.folder / file)) > 50)
        tables.append(pd.DataFrame({"file": file, "x": x[::40] + 0.5, "y": y[::40] + 0.5}))
    return pd.concat(tables, ignore_index=True)


def locate(cli, cells, source, out, *flags):
    cells.to_csv(out.parent / "cells.csv", index=False)
    cli("regions", source, "--points", out.parent / "cells.csv", "--out", out, *flags)
    return pd.read_csv(out / "points.csv")


def test_points_land_near_the_truth_and_agree_with_the_label_images(cli, cells, truth, out):
    points = locate(cli, cells, out, out)
    for file, rows in points.groupby("file"):
        error = np.linalg.norm(rows[AXES] - truth.atlas_points(file, rows[["x", "y"]]), axis=1)
        assert np.median(error) < VOXEL_UM
        labels = tifffile.imread((out / "labels" / file).with_suffix(".tif"))
        assert np.array_equal(labels[rows.y.astype(int), rows.x.astype(int)], rows.region_id)


def test_threads_change_nothing(cli, cells, placed, tmp_path):
    def outputs(threads):
        folder = tmp_path / str(threads)
        locate(cli, cells, placed, folder, "--measure", 1, "--threads", threads)
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    assert outputs(1) == outputs(2)


def pynutil_points(series_path, cells, sizes, annotation):
    """QuickNII voxels and region ids. `annotation` is in QuickNII's order too."""
    frames = pd.DataFrame(sizes, index=["image_width", "image_height", "section number"]).T
    table = cells.rename(columns={"x": "X", "y": "Y"}).join(frames, on="file")
    names = pd.DataFrame(
        {"idx": np.unique(annotation[::2, ::2, ::2]), "name": "", "r": 0, "g": 0, "b": 0}
    )
    atlas = PyNutil.AtlasData(annotation=annotation, hemispheres=None, labels=names)
    found = PyNutil.xy_to_coords(
        table, PyNutil.read_alignment(str(series_path)), atlas, "lpi"
    ).points
    return found.points, found.labels


def assert_agreement(points, theirs, their_ids, shape, voxel_um):
    ours = points[["ml_um", "ap_um", "dv_um"]].to_numpy() / voxel_um * [1, -1, -1] + [0, *shape[1:]]
    assert np.linalg.norm(ours - theirs, axis=1).max() * voxel_um < 25
    on_tissue = points.note != "outside the tissue"
    assert np.mean((points.region_id == their_ids)[on_tissue]) > 0.99


def test_pynutil_reads_our_export_alike(cli, atlas, cells, truth, out):
    points = locate(cli, cells, out, out)
    assert all(
        entry["markers"] for entry in json.loads((out / "quicknii.json").read_text())["slices"]
    )
    annotation = tifffile.imread(atlas / "annotation.tiff")[::-1, ::-1, ::-1].transpose(2, 0, 1)
    sizes = {file: (*truth.size(file), nr) for nr, file in enumerate(truth.files, 1)}
    theirs, their_ids = pynutil_points(out / "quicknii.json", cells, sizes, annotation)
    voxels = tuple(np.clip(theirs.astype(int), 0, np.array(annotation.shape) - 1).T)
    assert_agreement(points, theirs, annotation[voxels], annotation.shape, VOXEL_UM)
    # PyNutil takes its own labels from a slice at the atlas's resolution, and they stray from its
    # coordinates by a voxel or two, so they are compared away from borders.
    inner = (ndimage.minimum_filter(annotation, 5) == ndimage.maximum_filter(annotation, 5))[voxels]
    assert inner.sum() > 50 and np.mean((points.region_id == their_ids)[inner]) > 0.95


def test_we_read_visualigns_own_file_as_pynutil_does(cli, data, tmp_path):
    path = data / "interop" / "visualign_mouse.json"
    atlas = data / "atlases" / "allen_mouse_100um"
    sizes = {
        s["filename"]: (s["width"], s["height"], s["nr"])
        for s in json.loads(path.read_text())["slices"]
    }
    x, y = np.random.default_rng(1).uniform(0, (1500, 1000), (500, 2)).T
    cells = pd.concat(
        [pd.DataFrame({"file": file, "x": x, "y": y}) for file in sizes], ignore_index=True
    )
    points = locate(cli, cells, path, tmp_path / "out", "--atlas", atlas)
    # Each 100 µm voxel is centred on every fourth of Allen's 25 µm ones.
    theirs, _ = pynutil_points(path, cells, sizes, np.zeros((456, 528, 320), np.uint8))
    index = np.rint(([0, 528, 320] + theirs * [1, -1, -1] - 0.5) / 4).astype(int)[:, [1, 2, 0]]
    labels = tifffile.imread(atlas / "annotation.tiff")
    ids = labels[tuple(np.clip(index, 0, np.array(labels.shape) - 1).T)]
    assert_agreement(points, theirs, ids, (456, 528, 320), 25)


@pytest.mark.parametrize("name", ["quicknii.json", "saved_by_visualign.json"])
def test_corrections_by_hand_come_back(cli, cells, out, name):
    before = locate(cli, cells, out, out)
    series = json.loads((out / "quicknii.json").read_text())
    series["slices"][1]["anchoring"][1] -= 2
    del series["slices"][3]
    (out / name).write_text(json.dumps(series))
    after = locate(cli, cells, out if name == "quicknii.json" else out / name, out)
    moved = (after.ap_um - before.ap_um).groupby(after.file).median()
    assert moved.tolist()[:3] == pytest.approx([0, 2 * VOXEL_UM, 0], abs=0.5)
    assert set(after.status[after.file == moved.index[3]]) == {"excluded"}


def test_saving_as_quickniis_xml_keeps_the_warp_of_what_was_not_moved(cli, cells, out):
    before = locate(cli, cells, out, out)
    slices = json.loads((out / "quicknii.json").read_text())["slices"]
    slices[0]["anchoring"][1] -= 2
    series = ElementTree.Element("series")
    for entry in slices:
        keys = (vector + axis for vector in "ouv" for axis in "xyz")
        anchoring = urlencode(dict(zip(keys, entry["anchoring"], strict=True)))
        facts = {key: str(entry[key]) for key in ("filename", "nr", "width", "height")}
        ElementTree.SubElement(series, "slice", facts, anchoring=anchoring)
    ElementTree.ElementTree(series).write(out / "saved.xml")
    after = locate(cli, cells, out / "saved.xml", out)
    moved = before.file == before.file[0]
    pd.testing.assert_frame_equal(after[~moved], before[~moved], check_dtype=False)
    assert after.error_um[moved].isna().all()
    assert (after.ap_um - before.ap_um)[moved].median() == pytest.approx(2 * VOXEL_UM, abs=20)


def test_slides_and_their_exported_pictures(cli, atlas, cut, tmp_path):
    truth = cut("--count", 2, "--depth-range", "5000:7000")
    width = truth.size(truth.files[0])[0]
    (tmp_path / "scans").mkdir()
    slide = np.hstack([Image.open(truth.folder / file) for file in truth.files])
    Image.fromarray(np.pad(slide, 100)).save(tmp_path / "scans" / "slide1.png")
    cli("place", tmp_path / "scans", "--atlas", atlas, "--out", tmp_path / "out")
    entry = json.loads((tmp_path / "out" / "quicknii.json").read_text())["slices"][1]
    rows = [("slide1.png", 300, 250), ("slide1.png", 300 + width, 250)]
    rows.append((entry["filename"], entry["width"] / 2, entry["height"] / 2))
    points = locate(cli, pd.DataFrame(rows, columns=["file", "x", "y"]), *[tmp_path / "out"] * 2)
    assert points.part.tolist() == [1, 2, 2]
    assert points.ap_um.tolist() == pytest.approx([5000, 7000, 7000], abs=2 * VOXEL_UM)
    labels = tifffile.imread(tmp_path / "out" / "labels" / "slide1.tif")
    assert labels[points.y.astype(int), points.x.astype(int)].tolist() == points.region_id.tolist()


def test_another_atlas_is_refused(cli, out, tmp_path):
    other = write_synthetic_atlas(tmp_path / "other")
    metadata = json.loads((other / "metadata.json").read_text())
    (other / "metadata.json").write_text(json.dumps(metadata | {"name": "vole"}))
    assert "vole" in cli("regions", out, "--atlas", other, status=2).stderr
