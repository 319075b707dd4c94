import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from synthetic_atlas import MIDLINE_UM, VOXEL_UM, write_synthetic_atlas


def picture(truth, file):
    return np.asarray(Image.open(truth.folder / file), dtype=float)


def sampled(volume, points):
    """BrainGlobe's columns run from right to left."""
    voxels = np.moveaxis(points, -1, 0) / VOXEL_UM - 0.5
    return ndimage.map_coordinates(volume[:, :, ::-1].astype(float), voxels, order=1)


@pytest.mark.parametrize("plane", ["coronal", "sagittal", "horizontal"])
def test_the_truth_says_what_each_pixel_shows(cut, atlas, plane):
    flags = ("--tilt-ml", 4, "--tilt-dv", -6, "--rotation", 30, "--stretch", 0.1, "--bend", 200)
    truth = cut("--plane", plane, "--count", 4, "--mirrored", 0.5, "--reference", "nissl", *flags)
    nissl = tifffile.imread(atlas / "nissl.tiff")
    assert sorted(row["mirrored"] for row in truth.rows.values()) == ["false"] * 2 + ["true"] * 2
    for file in truth.files:
        pixels = truth.pixel_centres(file)
        points = truth.atlas_points(file, pixels)
        expected = sampled(nissl, points)
        assert np.corrcoef(expected.ravel(), picture(truth, file).ravel())[0, 1] > 0.9995
        section = truth.sections[file]
        flat = section["origin"] + pixels @ np.array([section["right"], section["down"]])
        assert np.linalg.norm(points - flat, axis=-1)[expected > 50].mean() == pytest.approx(
            200, 0.1
        )


def test_depths_tilts_and_sides_follow_the_conventions(cut):
    flags = ("--depth-range", "7000:5000", "--spacing", 1000, "--pixel-size", 50)
    truth = cut(*flags, "--tilt-ml", 3, "--tilt-dv", 5, "--hemisphere", "left")
    assert truth.depths.tolist() == [7000, 6000, 5000]
    file = "simulated_s002.png"
    points = truth.atlas_points(file, truth.pixel_centres(file))
    ap, dv, ml = points.reshape(-1, 3).T
    fit = np.linalg.lstsq(np.column_stack([np.ones_like(ap), dv - 3900, ml - MIDLINE_UM]), ap)[0]
    # The dorsal edge lies more posterior, and the animal's right more anterior.
    assert fit == pytest.approx([6000, -np.tan(np.radians(5)), -np.tan(np.radians(3))])
    lit = picture(truth, file) > 0
    assert points[lit][:, 2].max() < MIDLINE_UM
    assert np.nonzero(lit)[1].min() > 0.45 * lit.shape[1]


def test_the_seed_alone_decides_the_images(cut):
    def images(*flags):
        truth = cut("--count", 3, "--noise", 0.1, "--stain", "dab", "--pixel-size", 80, *flags)
        return [(truth.folder / file).read_bytes() for file in truth.files]

    assert images("--threads", 1) == images("--threads", 2) != images("--seed", 2)


def test_labels_alone_are_painted(cut, tmp_path):
    folder = write_synthetic_atlas(tmp_path / "labels", references=())
    truth = cut("--count", 1, "--depth-range", "5000:5000", atlas=folder)
    points = truth.atlas_points(truth.files[0], truth.pixel_centres(truth.files[0]))
    labels = tifffile.imread(folder / "annotation.tiff")
    grey, fibres, ventricles = (
        picture(truth, truth.files[0])[sampled(inside, points) > 0.99].mean()
        for inside in (labels > 10_000, labels == 1009, labels == 73)
    )
    assert 0.28 < fibres / grey < 0.55 and ventricles / grey < 0.1


def test_a_changed_atlas_is_not_taken_from_the_cache(cut, atlas, tmp_path):
    folder = shutil.copytree(atlas, tmp_path / "copy")
    before = picture(cut("--count", 1, atlas=folder), "simulated_s001.png")
    shutil.copy2(folder / "nissl.tiff", folder / "reference.tiff")
    after = picture(cut("--count", 1, atlas=folder), "simulated_s001.png")
    assert np.array_equal(
        after, picture(cut("--count", 1, "--reference", "nissl"), "simulated_s001.png")
    )
    assert not np.array_equal(after, before)


def test_an_atlas_that_brainglobe_installed_has_a_name(cli, atlas, tmp_path):
    shutil.copytree(atlas, tmp_path / "store" / "made_up_150um_v1.2")
    (tmp_path / "bg_config.conf").write_text(f"[default_dirs]\nbrainglobe_dir = {tmp_path}/store\n")
    env = {"BRAINGLOBE_CONFIG_DIR": str(tmp_path)}
    assert "made_up_150um_v1.2" in cli("atlas", "list", env=env).stdout
    for count in (3, 2):
        cli("atlas", "cut", "made_up_150um", "--count", count, "--out", tmp_path / "s", env=env)
        assert len(list((tmp_path / "s").glob("*.png"))) == count


def test_damaged_folders_are_refused_by_name(cli, atlas, tmp_path):
    metadata = json.loads((atlas / "metadata.json").read_text())
    faults = [
        ("annotation.tiff", (atlas / "annotation.tiff").read_bytes()[:500_000]),
        ("nissl.tiff", b"II*\0"),
        ("structures.json", b'[{"name": "no id"}]'),
        ("metadata.json", json.dumps(metadata | {"shape": [1, 2, 3]}).encode()),
        ("metadata.json", json.dumps(metadata | {"resolution": [0, 1, 1]}).encode()),
    ]
    for i, (name, content) in enumerate(faults):
        folder = shutil.copytree(atlas, tmp_path / str(i))
        (folder / name).write_bytes(content)
        assert name in cli("atlas", "cut", folder, "--out", tmp_path / "s", status=2).stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--reference", "gfp"),
        ("--depth-range", "1:2"),
        ("--spacing", 0.02),
        ("--pixel-size", 0.1),
        ("--noise", "nan"),
    ],
)
def test_impossible_options_name_a_flag(cli, atlas, tmp_path, flags):
    assert flags[0] in cli("atlas", "cut", atlas, "--out", tmp_path, *flags, status=2).stderr


def test_cells_and_tracer_are_where_their_truth_says(cut, atlas):
    flags = "--count", 1, "--depth-range", "6000:6000", "--pixel-size", 4, "--bend", 150, "--cells"
    truth = cut(*flags, "--injection", "6000,3000,4000,500", "--scale-cells", "ctx=0.25")
    (file,) = truth.files
    with tifffile.TiffFile(truth.folder / file) as tiff:
        described = tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"]["Pixels"]
        channels = dict(zip([c["Name"] for c in described["Channel"]], tiff.asarray(), strict=True))
    assert list(channels) == ["DAPI", "cFos", "PV", "GFP"] and described["PhysicalSizeX"] == 4

    cells = pd.read_csv(truth.folder / "truth_cells.csv")
    points = cells[["ap_um", "dv_um", "ml_um"]].to_numpy()
    assert np.abs(truth.atlas_points(file, cells[["x", "y"]]) - points).max() < 0.2
    assert set(cells["class"]) == {"cFos", "PV", "cFos+PV"}
    for marker in ("cFos", "PV"):
        lit = channels[marker][cells.y.astype(int), cells.x.astype(int)] > 50
        assert (lit == cells["class"].str.contains(marker)).mean() > 0.995

    seen = truth.atlas_points(file, truth.pixel_centres(file, 8))
    anatomy = sampled(tifffile.imread(atlas / "reference.tiff"), seen)
    assert np.corrcoef(anatomy.ravel(), channels["DAPI"][::8, ::8].ravel())[0, 1] > 0.999
    tracer = seen[channels["GFP"][::8, ::8] > 110]
    assert tracer.mean(axis=0) == pytest.approx([6000, 3000, 4000], abs=15)
    assert len(tracer) * 32**2 == pytest.approx(np.pi * 500**2, rel=0.15)

    usual = pd.read_csv(cut(*flags).folder / "truth_cells.csv")
    in_cortex = [table.acronym.str.startswith("CTX").sum() for table in (cells, usual)]
    assert in_cortex[0] / in_cortex[1] == pytest.approx(0.25, rel=0.15)
    assert (len(cells) - in_cortex[0]) / (len(usual) - in_cortex[1]) == pytest.approx(1, rel=0.1)


def test_random_tracks_lie_within_the_sections(cut):
    truth = cut("--depth-range", "5000:6500", "--count", 2, *["--track", "random"] * 3)
    ends = truth.tracks()
    assert len(ends) == 3 and ends[..., 0].min() >= 5000 and ends[..., 0].max() <= 6500
    assert (ends[:, 1, 1] - ends[:, 0, 1] > 1500).all()


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        (("--cells", "--pixel-size", 10), "--pixel-size"),
        (("--scale-cells", "CTX=2"), "--cells"),
        (("--cells", "--scale-cells", "nowhere=2"), "nowhere"),
        (("--injection", "6,3,4"), "outside the brain"),
        (("--track", "6000,3000,4000"), "--track"),
    ],
)
def test_senseless_labelling_is_refused_by_name(cli, atlas, tmp_path, flags, word):
    assert word in cli("atlas", "cut", atlas, "--out", tmp_path, *flags, status=2).stderr
