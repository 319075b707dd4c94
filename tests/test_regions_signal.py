"""What `regions` finds in the images themselves: cells, the objects of masks, and signal."""

import json
from collections import Counter

import numpy as np
import pandas
import pytest
import tifffile
from cell_fields import discs, photographed, scattered
from known_series import HEIGHT, PAGES, PIXEL_UM, WIDTH
from PIL import Image
from scipy import ndimage
from synthetic_atlas import ROOT, VOXEL_UM

FILES = list(PAGES)
SHAPE = HEIGHT, WIDTH
# The images' pixels are coarse, so these cells are giants.
CELLS = "--diameter-px", 8


def write(known, images, folder="scans"):
    (known.folder / folder).mkdir(exist_ok=True)
    for name, pixels in images.items():
        options = {"imagej": True, "metadata": {"axes": "CYX"}} if pixels.ndim == 3 else {}
        tifffile.imwrite(known.folder / folder / name, pixels, **options)
    return known.folder / folder


def inside(known, file, count, seed=0):
    centres = scattered(np.random.default_rng(seed), SHAPE, 200, 20)
    depth = ndimage.distance_transform_edt(known.labels[file] > 0)
    return centres[depth[tuple(centres[:, ::-1].astype(int).T)] > 36][:count]


def stained(known, file, centres):
    stain = 30.0 * (known.labels[file] > 0) + discs(SHAPE, centres, 8, 120)
    return photographed(np.random.default_rng(PAGES[file]), stain, 3, 2)


def whole(known):
    table = pandas.read_csv(known.out / "regions.csv")
    return table[table.region_id == ROOT]


def counts(known):
    return whole(known).groupby("class")["count"].sum().to_dict()


def settings(known):
    return json.loads((known.out / "counting.json").read_text())


def test_detect_in_one_step_equals_two_and_an_empty_image_is_examined(known, cli):
    centres = {file: inside(known, file, n) for file, n in zip(FILES, (15, 20, 0), strict=True)}
    scans = write(known, {file: stained(known, file, centres[file]) for file in FILES})
    known.run("--images", scans, "--detect", 1, *CELLS)
    assert counts(known) == {"cell": 35} and set(whole(known).sections) == {3}
    assert settings(known)["detect"][0]["diameter_px"] == 8
    in_one = [(known.out / name).read_bytes() for name in ("regions.csv", "points.csv")]
    known.run("--images", scans, "--measure", 1)
    assert counts(known) == {"cell": 35} and settings(known)["detect"]

    cli("detect", scans, "--out", known.folder / "cells.csv", *CELLS)
    known.run("--images", scans, "--points", known.folder / "cells.csv")
    assert (known.out / "regions.csv").read_bytes() == in_one[0]
    assert (known.out / "points.csv").read_bytes().startswith(in_one[1])
    assert settings(known)["detect"][0]["diameter_px"] == 8


def test_a_class_without_cells_is_zero(known):
    images = {}
    for file in FILES:
        centres = inside(known, file, 12)
        images[file] = np.stack([stained(known, file, centres), stained(known, file, centres[:5])])
    known.run("--images", write(known, images), "--detect", 1, "--detect", 2, *CELLS)
    assert counts(known) == {"channel 1": 21, "channel 1+channel 2": 15, "channel 2": 0}


def test_the_atlas_shows_that_pixels_are_too_coarse(known):
    done = known.run(*known.write_images(), "--detect", 1, status=2)
    assert f"brain_s001.tif: its pixel size of {PIXEL_UM:.3g} µm is too coarse" in done.stderr


@pytest.mark.parametrize("kind", ["labels", "binary", "inverted", "ilastik", "colour", "larger"])
def test_masks_give_their_objects(known, kind):
    centres = inside(known, FILES[0], 15)
    labels, _ = ndimage.label(discs(SHAPE, centres, 9, 1) > 0.5)
    if kind == "labels":
        # Objects that touch.
        x, y = centres[0].astype(int)
        labels[y - 6 : y + 7, x : x + 7] *= 70_000
    mask = {
        "labels": labels.astype(np.uint32),
        "binary": np.uint8(255) * (labels > 0),
        "inverted": np.uint8(255) * (labels == 0),
        "ilastik": np.uint8(1) + (labels == 0),
        "colour": np.where(labels[..., None] > 0, [255, 0, 0], 255).astype(np.uint8),
        "larger": labels.astype(np.uint16).repeat(2, 0).repeat(2, 1),
    }[kind]
    (folder := known.folder / "masks").mkdir()
    tifffile.imwrite(folder / "brain_s001_cp_masks.tif", mask)
    Image.new("L", SHAPE[::-1]).save(folder / "brain_s002_cp_masks.png")
    known.run("--masks", folder)
    expected = ndimage.center_of_mass(labels > 0, labels, np.unique(labels)[1:])
    found = np.array(known.points("y", "x"), float) - 0.5
    assert np.sort(found, axis=0) == pytest.approx(np.sort(expected, axis=0), abs=0.01)
    assert sum(float(area) for (area,) in known.points("area_px")) == np.sum(labels > 0)
    assert counts(known) == {"object": len(expected)}
    assert set(zip(whole(known).sections, whole(known).sections_without_points, strict=True)) == {
        (2, 1)
    }


def test_masks_have_classes_by_name_or_value_and_shades_are_refused(known):
    centres = inside(known, FILES[0], 10)
    assert len(centres) == 10
    first, second = ((discs(SHAPE, c, 9, 1) > 0.5).astype(np.uint8) for c in np.split(centres, [6]))
    shaded = stained(known, FILES[1], centres)
    masks = {"brain_s001_fos.tif": first, "brain_s001_pv.tif": second, "brain_s002_pv.tif": shaded}
    done = known.run("--masks", write(known, masks, "by_name"), status=1)
    assert "brain_s002_pv.tif has shades" in done.stderr
    assert counts(known) == {"fos": 6, "pv": 4}
    known.run("--masks", write(known, {"brain_s001.tif": first + 2 * second}, "by_value"))
    assert counts(known) == {"object 1": 6, "object 2": 4}


@pytest.mark.parametrize("bright", [False, True])
def test_signal_is_measured_beyond_each_sections_background(known, bright):
    rng, images, lit = np.random.default_rng(0), {}, Counter()
    for i, file in enumerate(FILES):
        tissue = known.labels[file] > 0
        fibres = tissue & (np.arange(WIDTH) % 25 == 0)
        lit.update(fibres=fibres.sum(), tissue=tissue.sum())
        noise = rng.normal(0, 2, (2, *SHAPE))
        planes = (
            10 + tissue * (20 + 10 * i) + np.stack([100 * fibres, 0 * fibres]) + noise
        ).round()
        images[file] = (250 - planes if bright else planes).astype(np.uint8)
    flags = ("--background", "bright") * bright
    known.run("--images", write(known, images), "--measure", 1, "--measure", 2, *flags)
    rows, share = whole(known), lit["fibres"] / lit["tissue"]
    means = rows.filter(regex="^(area_fr|corr)").mul(rows.pixels_1, axis=0).sum() / lit["tissue"]
    assert means.area_fraction_1 == pytest.approx(share, abs=1e-3)
    assert means.corrected_mean_1 == pytest.approx(100 * share, abs=0.3)
    assert means.area_fraction_2 < 1e-3 and abs(means.corrected_mean_2) < 0.3
    assert not (known.out / "injections.csv").exists()


def test_an_injection_has_its_centre_volume_and_shares(known):
    x, y = max(inside(known, FILES[1], 30), key=lambda p: -np.hypot(*(p - (150, 120))))
    radii = dict(zip(FILES, (15, 25, 15), strict=True))
    sites = {file: discs(SHAPE, [(x, y)], 2 * radius, 1) for file, radius in radii.items()}
    images = {
        file: photographed(np.random.default_rng(0), 20 * (known.labels[file] > 0) + 180 * site, 5)
        for file, site in sites.items()
    }
    known.run("--images", write(known, images), "--measure", 1)
    (site,) = pandas.read_csv(known.out / "injections.csv").itertuples()
    centre = 40.5 * VOXEL_UM, y * PIXEL_UM, (WIDTH - x) * PIXEL_UM
    assert (site.ap_um, site.dv_um, site.ml_um) == pytest.approx(centre, abs=20)
    area = sum(np.pi * (radius * PIXEL_UM) ** 2 for radius in radii.values())
    assert site.volume_mm3 == pytest.approx(area * 10 * VOXEL_UM / 1e9, rel=0.05)
    ids = np.concatenate([known.labels[file][sites[file] > 0.5] for file in FILES])
    shares = pandas.read_csv(known.out / "injection_regions.csv").groupby("region_id").share.sum()
    assert len(shares) > 1
    for region, share in shares.items():
        assert share == pytest.approx(np.mean(ids == region), abs=0.03)


def test_pixels_without_a_value_are_not_measured(known):
    holed = np.where(np.arange(WIDTH) % 7 == 0, np.nan, 0.25).astype(np.float32)
    known.run(*known.write_images(lambda labels: holed * (labels > 0)), "--measure", 1)
    assert set(whole(known).mean_intensity) == {0.25} and set(whole(known).corrected_mean) == {0}
