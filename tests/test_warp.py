"""The warp that `place` fits, on simulated sections with known bends, tears and holes."""

import numpy as np
import pandas as pd
import pytest
import tifffile
import warp
from PIL import Image
from scipy import ndimage
from synthetic_atlas import MIDLINE_UM

LOOK = ("--reference", "nissl", "--stain", "nissl", "--noise", 0.05, "--count", 6)


@pytest.fixture
def errors(cli, atlas, tmp_path):
    """Places sections, and returns the median in-plane error without and with the warp."""

    def measure(truth):
        cli("place", truth.folder, "--atlas", atlas, "--out", tmp_path)
        sections = warp.placed_sections(tmp_path)
        assert len(sections) == len(truth.files)
        assert sum(map(warp.folded_cells, sections)) == 0
        return [warp.errors(truth, tmp_path, warped)[1] for warped in (False, True)]

    return measure


@pytest.mark.parametrize("extent", [(), ("--hemisphere", "left")], ids=["whole", "half"])
def test_most_of_a_bend_is_undone(cut, errors, extent):
    flat, bent = errors(cut(*LOOK, "--bend", 200, "--rotation-range", 20, *extent))
    assert bent < 0.6 * flat


def test_the_atlas_is_not_drawn_into_a_tear(cut, errors):
    truth = cut(*LOOK)
    warp.tear(truth)
    flat, bent = errors(truth)
    assert bent < min(flat + 10, 50)


AXES = ["ap_um", "dv_um", "ml_um"]
MIDDLE = ("--depth-range", "4500:7500", "--pixel-size", 40)


def pictures_of(truth):
    """Each section in grey, with its glass's level and a mask a little inside its tissue."""
    for file in truth.files:
        picture = np.array(Image.open(truth.folder / file).convert("L"))
        glass = int(np.median(picture[0]))
        yield file, picture, glass, ndimage.binary_erosion(picture < 0.85 * glass, iterations=3)


def grid_on(mask, step=5):
    return np.argwhere(mask[::step, ::step])[:, ::-1] * step + 0.5


@pytest.fixture
def locate(cli, atlas, tmp_path):
    """Places {file: picture}, and returns points.csv for {file: (x, y) rows}."""

    def run(pictures, points, *flags, name="run"):
        folder = tmp_path / name
        (folder / "images").mkdir(parents=True)
        for file, picture in pictures.items():
            Image.fromarray(picture).save(folder / "images" / file)
        rows = [(file, x, y) for file, xy in points.items() for x, y in xy]
        pd.DataFrame(rows, columns=["file", "x", "y"]).to_csv(folder / "cells.csv", index=False)
        cli("place", folder / "images", "--atlas", atlas, "--out", folder / "out", *flags)
        cli("regions", folder / "out", "--points", folder / "cells.csv")
        return pd.read_csv(folder / "out" / "points.csv")

    return run


def test_a_hemisphere_that_has_drifted_and_turned_keeps_its_place(cut, locate, tmp_path):
    truth = cut(*LOOK, *MIDDLE)
    pictures, points, true = {}, {}, []
    cos, sin, margin = np.cos(np.radians(15)), np.sin(np.radians(15)), 60
    turn = np.array([[cos, sin], [-sin, cos]])
    for file, picture, glass, tissue in pictures_of(truth):
        xy = grid_on(tissue)
        true.append(truth.atlas_points(file, xy))
        picture, xy = np.pad(picture, margin, constant_values=glass), xy + margin
        middle = np.array(picture.shape[::-1]) // 2
        shift = np.array([35, 8])
        seen = np.indices(picture.shape)[::-1].transpose(1, 2, 0) + 0.5
        source = (seen - middle - shift) @ turn.T + middle
        moved = ndimage.map_coordinates(picture, source.T[::-1] - 0.5, order=1, cval=glass).T
        left = np.where(seen[..., 0] < middle[0], picture, glass)
        pictures[file] = np.where(source[..., 0] >= middle[0], moved, left).astype(np.uint8)
        points[file] = np.where(xy[:, :1] >= middle[0], (xy - middle) @ turn + middle + shift, xy)
    found = locate(pictures, points)
    miss = np.linalg.norm(found[AXES] - np.concatenate(true), axis=1)
    assert np.median(miss) < 70 and np.quantile(miss, 0.95) < 200
    assert np.mean(miss < 2 * found.error_um) > 0.9
    assert set(found.status) == {"ok"}
    assert sum(map(warp.folded_cells, warp.placed_sections(tmp_path / "run" / "out"))) == 0


def test_a_hole_has_no_region_and_leaves_the_rest_alone(cut, locate, tmp_path):
    truth = cut(*LOOK, *MIDDLE)
    pictures, points, holes = {}, {}, {}
    for file, picture, glass, tissue in pictures_of(truth):
        y, x = np.indices(picture.shape) - np.argwhere(tissue).mean(axis=0)[:, None, None]
        holes[file] = np.hypot(x - 45, y - 15)
        pictures[file] = np.where(holes[file] < 15, glass, picture).astype(np.uint8)
        points[file] = grid_on(tissue & (holes[file] > 17))
    found = locate(pictures, points)
    true = np.concatenate([truth.atlas_points(file, xy) for file, xy in points.items()])
    assert np.median(np.linalg.norm(found[AXES] - true, axis=1)) < 60
    assert np.mean(found.region_id > 0) > 0.99
    for file, distance in holes.items():
        labels = tifffile.imread((tmp_path / "run" / "out" / "labels" / file).with_suffix(".tif"))
        assert not labels[distance < 13].any()


def test_tissue_with_no_cells_has_its_region(cut, locate):
    truth = cut(*LOOK, *MIDDLE)
    random = np.random.default_rng(0)
    pictures, points = {}, {}
    for file, picture, glass, tissue in pictures_of(truth):
        density = np.clip(1 - picture / glass, 0, 1)
        y, x = np.indices(picture.shape) - np.argwhere(tissue).mean(axis=0)[:, None, None]
        bare = (y > 0) & (abs(x) < 30)
        cells = (random.random(picture.shape) < 0.5 * density**2) & (density > 0.15) & ~bare
        pictures[file], points[file] = 255 * cells.astype(np.uint8), grid_on(tissue)
    assert np.mean(locate(pictures, points).region_id > 0) > 0.95


def test_landmarks_set_the_depth_the_face_and_the_warp(cut, locate, tmp_path):
    truth = cut(*LOOK, *MIDDLE)
    pictures = {file: picture for file, picture, _, _ in pictures_of(truth)}
    deeper, flipped, contradicted = truth.files[1], truth.files[3], truth.files[5]
    points = {file: np.array(truth.size(file)) / 2 + [[-50, 0], [40, 20]] for file in pictures}
    said = {file: truth.atlas_points(file, points[file]) for file in pictures}
    said[deeper] += [[100, 120, 0], [100, 0, -80]]
    said[flipped][:, 2] = 2 * MIDLINE_UM - said[flipped][:, 2]
    said[contradicted] = said[contradicted] + [[2500, 0, 0], [-2500, 0, 0]]
    rows = [
        (file, *xy, *point)
        for file in (deeper, flipped, contradicted)
        for xy, point in zip(points[file], said[file], strict=True)
    ]
    table = tmp_path / "landmarks.csv"
    pd.DataFrame(rows, columns=["file", "x", "y", *AXES]).to_csv(table, index=False)
    found = locate(pictures, points, "--landmarks", table).set_index("file")
    for file in (deeper, flipped):
        assert np.linalg.norm(found.loc[file, AXES] - said[file], axis=1).max() < 40
    sections = pd.read_csv(tmp_path / "run" / "out" / "sections.csv").set_index("file")
    assert sections.mirrored[flipped] and not sections.mirrored[deeper]
    assert sections.status[contradicted] == "check"
    assert "misses a landmark" in sections.note[contradicted]


def test_a_section_that_is_half_foreign_is_to_be_checked(cut, locate, tmp_path):
    truth = cut(*LOOK, *MIDDLE)
    pictures, points = {}, {}
    for file, picture, _, tissue in pictures_of(truth):
        pictures[file], points[file] = picture, grid_on(tissue, 20)
        if file == truth.files[2]:
            inner = ndimage.binary_erosion(ndimage.binary_fill_holes(tissue), iterations=4)
            inner[:, : picture.shape[1] // 2] = False
            noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=inner.shape), 4)
            picture[inner] = np.clip(picture[tissue].mean() + 300 * noise[inner], 0, 190)
    locate(pictures, points)
    notes = pd.read_csv(tmp_path / "run" / "out" / "sections.csv").note.fillna("")
    assert notes.str.contains("unmatched").tolist() == [False, False, True, False, False, False]
