import json

import numpy as np
import pandas
import pytest
import tifffile
from cell_fields import cluttered, discs, f1, field, photographed, scattered, texture
from PIL import Image
from scipy import spatial

HEMATOXYLIN, DAB = np.array([0.65, 0.70, 0.29]), np.array([0.27, 0.57, 0.78])


@pytest.fixture
def detect(cli, tmp_path):
    """Saves images under the given names, and returns the table of their cells."""

    def run(images, *flags, status=0, **options):
        for name, pixels in images.items():
            tifffile.imwrite(tmp_path / name, pixels, **options)
        out = tmp_path / "cells.csv"
        inputs = [tmp_path / name for name in images]
        run.done = cli("detect", *inputs, "--out", out, *flags, status=status)
        if status > 1:
            return None
        run.settings = json.loads((tmp_path / "cells.csv.settings.json").read_text())["detect"]
        return pandas.read_csv(out)

    return run


def positions(table):
    return table[["x", "y"]].dropna().to_numpy()


def in_microns(size, **more):
    return {"ome": True, "metadata": {"PhysicalSizeX": size, "PhysicalSizeY": size} | more}


@pytest.mark.parametrize("diameter", [6, 12, 30])
def test_size_is_found_and_centres_are_exact(detect, diameter):
    image, truth = field(1, (20 * diameter, 30 * diameter), 40, diameter)
    table = detect({"a.tif": image})
    assert list(table)[:7] == ["file", "x", "y", "class", "diameter_px", "score", "intensity_cell"]
    assert f1(positions(table), truth, diameter / 8) == 1
    assert detect.settings[0]["diameter_px"] == pytest.approx(diameter, rel=0.05, abs=1)
    assert table.diameter_px.median() == pytest.approx(diameter, rel=0.05, abs=1)


def test_recorded_settings_give_the_same_cells_and_a_threshold_filters_by_score(detect):
    images = {"a.tif": field(2, values=(10, 150))[0]}
    table = detect(images, "--pixel-size", 0.8)
    (settings,) = detect.settings
    assert settings["diameter_um"] == pytest.approx(9.6, rel=0.1)
    flags = "--pixel-size", 0.8, "--diameter", settings["diameter_um"], "--threshold"
    assert detect(images, *flags, settings["threshold"]).equals(table)
    level = round(table.score.median())
    assert detect(images, *flags, level).equals(table[table.score >= level].reset_index(drop=True))


@pytest.mark.parametrize("clipped", [False, True])
def test_a_subtracted_background_loses_no_cell(detect, clipped):
    rng = np.random.default_rng(7)
    truth = scattered(rng, (500, 600), 80, 24)
    stain = discs((500, 600), truth, 12, 120) + 12 * texture(rng, (500, 600), 25)
    values = photographed(rng, stain, background=60) - np.float32(60)
    table = detect({"a.tif": values.clip(0).astype(np.uint8) if clipped else values})
    assert f1(positions(table), truth, 3) > 0.98


@pytest.mark.parametrize("mean", [0.3, 1])
def test_noise_at_the_black_level_is_no_cell(detect, mean):
    rng = np.random.default_rng(8)
    images = {
        "photons.tif": rng.poisson(mean, (500, 500)).astype(np.uint8),
        "clipped.tif": rng.normal(mean, 2, (500, 500)).round().clip(0).astype(np.uint8),
    }
    assert len(positions(detect(images, "--pixel-size", 1.5))) == 0


def test_a_jpeg_does_not_label_cells_with_the_colours_that_it_smears(cli, tmp_path):
    green, truth = field(9)
    Image.fromarray(np.dstack([0 * green, green, field(10)[0]])).save(
        tmp_path / "a.jpg", quality=90
    )
    command = "detect", tmp_path / "a.jpg", "--out", tmp_path / "cells.csv"
    assert "--channel" in cli(*command, status=2).stderr
    cli(*command, "--channel", "green")
    assert f1(positions(pandas.read_csv(tmp_path / "cells.csv")), truth, 3) > 0.9


def test_no_cell_is_lost_or_doubled_at_a_seam(detect):
    rng = np.random.default_rng(3)
    # Rows and columns of cells that cross the edges of tiles and of stripes at every phase.
    truth = np.array(
        [(x + 1.3 * i, 964 + 31 * i + x % 29) for x in range(20, 4250, 37) for i in range(4)]
    )
    image = photographed(rng, discs((1150, 4300), truth, 11, 100))
    flags = "--diameter-px", 11, "--threshold", 10
    table = detect({"a.tif": image}, *flags, tile=(256, 256), compression="zlib")
    assert f1(positions(table), truth, 1.5) == 1
    assert detect({"a.tif": image}, *flags, "--threads", 1).equals(table)


def test_touching_cells_are_parted(detect):
    rng = np.random.default_rng(4)
    first = scattered(rng, (400, 400), 30, 50, 25)
    angle = rng.uniform(0, 7, len(first))
    truth = np.vstack([first, first + 11 * np.c_[np.cos(angle), np.sin(angle)]])
    table = detect({"a.tif": photographed(rng, discs((400, 400), truth, 12, 100))})
    assert f1(positions(table), truth, 4) == 1
    packed, truth = field(5, (300, 300), 500, apart=1)
    assert f1(positions(detect({"a.tif": packed})), truth, 4) > 0.92


def test_fibres_vessels_dust_and_the_rim_are_not_cells(detect):
    image, truth = cluttered(6)
    table = detect({"a.tif": image, "empty.tif": cluttered(7, count=0)[0]})
    assert f1(positions(table[table.file == "a.tif"]), truth, 4) > 0.97
    assert len(positions(table[table.file == "empty.tif"])) <= 2


@pytest.mark.parametrize("kind", ["noise", "grain", "flat", "dust", "tiny"])
def test_an_image_without_cells_has_one_row_without_a_position(detect, kind):
    rng, shape = np.random.default_rng(8), (500, 500)
    image = {
        "noise": photographed(rng, np.zeros(shape)),
        "grain": photographed(rng, 5 * texture(rng, shape, 4)),
        "flat": np.full(shape, 700, np.uint16),
        "dust": photographed(rng, discs(shape, scattered(rng, shape, 99, 20), 2, 220)),
        "tiny": np.ones((1, 3), np.uint8),
    }[kind]
    table = detect({"a.tif": image})
    assert table.file.tolist() == ["a.tif"] and table.x.isna().all()


def test_any_depth_or_tint_gives_the_same_cells(detect):
    image, truth = field(9)
    tinted = np.dstack([0 * image, image, image // 3])
    holed = np.where(np.indices(image.shape).sum(0) == 0, np.nan, image / 255).astype(np.float32)
    for pixels in image * np.uint16(16), holed, tinted, np.dstack([image] * 3), 255 - image:
        assert f1(positions(detect({"a.tif": pixels})), truth, 2) == 1


def test_dab_is_taken_apart_from_its_counterstain(detect):
    rng, shape = np.random.default_rng(10), (400, 400)
    centres = scattered(rng, shape, 120, 22)
    brown, blue = centres[:40], centres[40:]
    density = discs(shape, brown, 12, 0.7)[..., None] * DAB
    density += (0.1 + discs(shape, blue, 12, 0.6))[..., None] * HEMATOXYLIN
    image = np.dstack([photographed(rng, 240 * 10**-plane, 0) for plane in density.T]).swapaxes(
        0, 1
    )
    table = detect({"a.tif": image})
    assert f1(positions(table), brown, 2) == 1 and set(table["class"]) == {"DAB"}
    assert table.intensity_DAB.median() == pytest.approx(0.7, abs=0.07)
    assert f1(positions(detect({"a.tif": image}, "--channel", "hematoxylin")), blue, 2) == 1


@pytest.mark.parametrize("in_files", [False, True])
def test_channels_give_classes_and_intensities(detect, in_files):
    rng, shape = np.random.default_rng(11), (400, 400)
    centres = scattered(rng, shape, 60, 30, 20)
    tissue = 15 + 2 * texture(rng, shape, 30)
    fos = photographed(rng, tissue + discs(shape, centres[:40], 10, 100))
    pv = photographed(rng, tissue + discs(shape, centres[25:] + 1.5, 18, 60))
    flags = "--channel", "cFos", "--channel", "PV"
    if in_files:
        table = detect({"s01_cFos.tif": fos, "s01_PV.tif": pv}, *flags)
    else:
        names = in_microns(0.8, axes="CYX", Channel={"Name": ["DAPI", "cFos", "PV"]})
        images = {"a.ome.tif": np.stack([fos, fos, pv])}
        table = detect(images, *flags, **names)
        assert detect(images, **names).equals(table)
        sizes = [each["diameter_um"] for each in detect.settings]
        assert sizes == pytest.approx([8, 14.4], rel=0.1)
    nearest = spatial.KDTree(centres).query(positions(table))[1]
    assert sorted(nearest) == list(range(60))
    assert table["class"].tolist() == [
        "cFos" if i < 25 else "cFos+PV" if i < 40 else "PV" for i in nearest
    ]
    assert table.intensity_cFos.to_numpy() == pytest.approx(45 + 100 * (nearest < 40), abs=9)
    assert table.intensity_PV.to_numpy() == pytest.approx(45 + 60 * (nearest >= 25), abs=9)


def test_coarse_and_unreadable_images_fail_by_name_and_the_rest_finish(cli, tmp_path):
    image, truth = field(12)
    (scans := tmp_path / "scans").mkdir()
    tifffile.imwrite(scans / "s1.ome.tif", image, **in_microns(0.8))
    tifffile.imwrite(scans / "s2.ome.tif", field(13)[0], **in_microns(10))
    Image.fromarray(image).save(scans / "s3.png")
    (scans / "s3.png").write_bytes((scans / "s3.png").read_bytes()[:20])
    done = cli("detect", scans, "--out", tmp_path / "cells.csv", status=1)
    assert "s2.ome.tif: its pixel size of 10 µm is too coarse" in done.stderr
    assert "s3.png" in done.stderr
    table = pandas.read_csv(tmp_path / "cells.csv")
    assert set(table.file) == {"s1.ome.tif"} and f1(positions(table), truth, 2) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--pixel-size", 20), "a.tif: its pixel size of 20 µm is too coarse"),
        (("--pixel-size", 4, "--diameter", 8), "too coarse for cells of 8 µm"),
        (("--diameter", 10), "a.tif does not state its pixel size"),
        (("--diameter-px", 1), "--diameter-px is 1"),
        (("--diameter-px", 1e9), "the limit is"),
        (("--threshold", "nan"), "--threshold is nan"),
        (("--threshold", 5, "--threshold", 6), "--threshold is given 2 times, for 1 channel"),
        (("--channel", "GFP"), 'no channel "GFP"'),
        (("--channel", 1, "--channel", 1), "given twice"),
    ],
)
def test_what_cannot_work_is_refused(detect, tmp_path, flags, message):
    detect({"a.tif": np.zeros((50, 50), np.uint8)}, *flags, status=2)
    assert message in detect.done.stderr
    assert not (tmp_path / "cells.csv").exists()
