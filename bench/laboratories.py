"""Other laboratories' material, with no flag but the plane: slides, all planes, rats and marks."""

import functools
import json
import sys
import tempfile
from pathlib import Path

import lab_files
import numpy as np
import pandas as pd
import tifffile
from anatomy import COARSE_VOXEL_UM, POINTS_ACROSS, part_of
from harness import DATA, jetmatch, print_table, require_data
from locating import locate, place, positions
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from placed import MOUSE, SECTIONS, files_of, import_allen, percent
from placement import ALONE, GROSS_UM, WORK, Rows, crop_errors, errors_of, rat_atlas, real
from scipy import ndimage
from visualign import Floats, slice_markers, unbent

Flags = NDArray[np.bool_]

# The six regions that were drawn, as the ids of Allen's: cortex, hippocampus, thalamus, midbrain,
# cerebellum with its fibres, and hindbrain.
DRAWN = [(315,), (1080,), (549,), (313,), (512, 960), (1065,)]
POOR_DICE = 0.7
# Of each atlas as QuickNII has it: voxels along y and z, microns per voxel, and the midline.
QUICKNII = {"mouse": (528, 320, 25.0, 5700.0), "rat": (1024, 512, 39.0625, 9531.25)}


@functools.cache
def allen() -> Path:
    return import_allen(WORK / "allen")


def placed_folder(folder: Path, atlas: Path, *flags: object) -> tuple[Path, pd.DataFrame]:
    out = place(folder, atlas, Path(tempfile.mkdtemp(dir=WORK)) / "out", *flags)
    return out, pd.read_csv(out / "sections.csv")


def is_ok(rows: pd.DataFrame) -> Flags:
    return np.asarray(rows.status == "ok")


def slides() -> Rows:
    for path in sorted((SECTIONS / "slides").iterdir()):
        rows = placed_folder(path, MOUSE)[1]
        figure = f"{len(rows)}; {is_ok(rows).sum()}"
        yield f"slide {path.name}", "sections found; ok", figure, "5, 4 and 9"


@functools.cache
def sagittal_dice() -> tuple[Floats, Flags]:
    out, rows = placed_folder(SECTIONS / "sagittal", allen(), "--plane", "sagittal", ALONE)
    jetmatch("regions", out)
    scores = []
    for file in rows.file:
        labels = tifffile.imread(out / "labels" / f"{Path(file).stem}.tif")
        drawn = np.asarray(Image.open(DATA / "truth" / "sagittal" / file))
        pairs = [
            (np.any([part_of(labels, region) for region in ids], axis=0), drawn == value)
            for value, ids in enumerate(DRAWN, 1)
        ]
        scores.append(
            np.mean([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in pairs if b.any()])
        )
    return np.array(scores), is_ok(rows)


def sagittal() -> Rows:
    dice, ok = sagittal_dice()
    figure = f"{np.median(dice):.2f}; {(dice < POOR_DICE).sum()} of {len(dice)}; {percent(ok)}"
    yield "sagittal", "median Dice; under 0.7; ok", figure, "0.88; 1; 80%"


@functools.cache
def from_people(series: str, species: str, *flags: str) -> tuple[Floats, Flags]:
    """Each section's mean distance from a series that people aligned, on its better face."""
    deep, high, voxel_um, midline_um = QUICKNII[species]
    atlas = rat_atlas() if species == "rat" else allen()
    # The folders' volumes start on the animal's right.
    brain = tifffile.imread((atlas if species == "rat" else MOUSE) / "annotation.tiff")[..., ::-1]
    brain_voxel_um = voxel_um if species == "rat" else COARSE_VOXEL_UM
    steps = (np.arange(POINTS_ACROSS) + 0.5) / POINTS_ACROSS
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    pixels, truth = {}, []
    for entry in json.loads((DATA / "truth" / f"{series}.json").read_text())["slices"]:
        size = np.array([entry["width"], entry["height"]])
        origin, *edges = np.reshape(entry["anchoring"], (3, 3))
        x, y, z = (origin + unbent(slice_markers(entry), grid * size) / size @ edges).T
        points = voxel_um * np.column_stack([deep - y, high - z, x])
        inside = (
            ndimage.map_coordinates(brain, (points.T - voxel_um / 2) / brain_voxel_um, order=0) > 0
        )
        if inside.any():
            with Image.open(SECTIONS / series / entry["filename"]) as image:
                pixels[entry["filename"]] = grid[inside] * image.size
            truth.append(points[inside])
    rows = locate(placed_folder(SECTIONS / series, atlas, *flags)[0], pixels)
    ours = np.nan_to_num(positions(rows), nan=1e6)
    faces = [
        pd.Series(np.linalg.norm(face - np.concatenate(truth), axis=1)).groupby(rows.file).mean()
        for face in (ours, ours * [1, 1, -1] + [0, 0, 2 * midline_um])
    ]
    return np.asarray(min(faces, key=np.median)), is_ok(rows.groupby("file").first())


PEOPLES = [
    ("nop_horizontal", "mouse", ("--plane", "horizontal"), "180; 1"),
    ("pv_rat_horizontal", "rat", ("--plane", "horizontal"), "400"),
    ("neun_halves", "mouse", (), "kept out of tuning"),
]


def people() -> Rows:
    for series, species, flags, target in PEOPLES:
        um, ok = from_people(series, species, *flags)
        figure = f"{np.median(um):.0f}; {(um > GROSS_UM).sum()} of {len(um)}; {percent(ok)}"
        yield series, "distance from people's series; over 500; ok", figure, target


def species() -> Rows:
    for series in ["rat_dab", "swanson"]:
        ok = [is_ok(placed_folder(SECTIONS / series, atlas)[1]) for atlas in (rat_atlas(), MOUSE)]
        figure = f"{percent(ok[0])}; {percent(ok[1])}"
        yield series, "ok in the rat atlas; in the mouse", figure, "85%; none"
        alone = [is_ok(placed_folder(p, MOUSE)[1]).any() for p in files_of(series)[::2]]
        yield f"{series}, each in a run of its own", "ok in the mouse", percent(np.array(alone)), ""


def statuses() -> Rows:
    """Wrong is over 500 µm off (rat: 1 mm), or a Dice under 0.7."""
    judged = [(sagittal_dice()[0] < POOR_DICE, sagittal_dice()[1])]
    judged.append((crop_errors()[1] > GROSS_UM, crop_errors()[0].ok))
    for series, kind, flags, _ in PEOPLES:
        um, ok = from_people(series, kind, *flags)
        judged.append((um > GROSS_UM * (2 if kind == "rat" else 1), ok))
    for series in ["calb1", "glt1a", "md787_nissl", "two_photon", "tracer", "dapi", "swanson"]:
        gross_um = GROSS_UM * (2 if series == "swanson" else 1)
        judged.append((errors_of(series) > gross_um, real(series).ok))
    wrong, ok = (np.concatenate(flags) for flags in zip(*judged, strict=True))
    figure = f"{(wrong & ok).sum()} of {len(ok)}; {percent(ok[~wrong])}"
    yield "every real set with an answer", "wrong yet ok; sound ones ok", figure, "0.3%; 90%"
    ok = is_ok(placed_folder(SECTIONS / "unstained", MOUSE)[1])
    yield "unstained", "ok", percent(ok), "kept out of tuning"


def with_mark(path: Path, kind: str) -> Image.Image:
    """A simulated notch in the cortex, or a pinhole, on the picture's left."""
    section = lab_files.load(path)
    stained = ndimage.binary_opening(section > 0.12 * np.percentile(section, 95), iterations=3)
    tissue = ndimage.binary_fill_holes(stained)
    middle, width = np.mean(np.argwhere(tissue), axis=0)[::-1], np.sqrt(tissue.sum())
    picture = Image.fromarray(lab_files.as_8_bit(section))
    glass = int(np.median(np.asarray(picture)[~tissue]))
    if kind == "notch":
        out, along = np.array([-0.88, -0.48]), np.array([0.48, -0.88])
        ray = middle + np.arange(width)[:, None] * out
        edge = ray[np.flatnonzero(ndimage.map_coordinates(tissue, ray.T[::-1], order=0))[-1]]
        corners = edge + width * np.array(
            [0.02 * out + 0.04 * along, 0.02 * out - 0.04 * along, -0.1 * out]
        )
        ImageDraw.Draw(picture).polygon([tuple(corner) for corner in corners], fill=glass)
    elif kind == "pinhole":
        centre = middle + width * np.array([-0.3, 0.1])
        ImageDraw.Draw(picture).circle(tuple(centre), 0.022 * width, fill=glass)
    return picture


def marks() -> Rows:
    parts = {"glt1a": slice(4, 31), "md787_nissl": slice(14, 58, 2), "tracer": slice(3, None)}
    parts["two_photon"] = slice(30, 220, 8)
    for kind in ["notch", "pinhole", "no mark"]:
        seen, wrong = [], []
        for series, part in parts.items():
            folder, files = Path(tempfile.mkdtemp(dir=WORK)), files_of(series)[part]
            face_down = np.random.default_rng(2).random(len(files)) < 0.5
            for number, (path, down) in enumerate(zip(files, face_down, strict=True), 1):
                picture = np.asarray(with_mark(path, kind))
                Image.fromarray(picture[:, ::-1] if down else picture).save(
                    folder / f"s{number}.png"
                )
            rows = placed_folder(folder, MOUSE, "--marked-side", "right")[1]
            seen += list(marked := rows.side_source == "marked")
            wrong += list(marked & (rows.mirrored != face_down))
        figure = f"{percent(np.array(seen))}; {sum(wrong)} of {len(seen)}"
        yield f"real sections, simulated {kind}, either face", "mark seen; wrong face", figure, ""


GROUPS = [slides, sagittal, people, species, statuses, marks]

if __name__ == "__main__":
    require_data()
    chosen = [group for group in GROUPS if not sys.argv[1:] or group.__name__ in sys.argv]
    rows = (row for group in chosen for row in group())
    print_table("Other laboratories (µm)", ["input", "measure", "result", "target"], rows)
