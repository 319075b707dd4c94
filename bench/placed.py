"""Runs `jetmatch place` and measures its results against known answers."""

import csv
import json
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, jetmatch
from numpy.typing import NDArray
from PIL import Image
from truth import Truth
from visualign import Floats as Floats
from visualign import anchored

MOUSE = DATA / "atlases" / "allen_mouse_100um"
SECTIONS = DATA / "sections"


def import_allen(folder: Path) -> Path:
    """The mouse with its labels at 25 µm, and both templates."""
    source = DATA / "atlases" / "allen_source"
    jetmatch(
        *("atlas", "import", "--out", folder, "--labels", source / "annotation_25.nrrd"),
        *("--template", source / "average_template_100.nrrd"),
        *("--template", source / "ara_nissl_100.nrrd"),
        *("--structures", source / "structure_graph.json"),
    )
    return folder


def last_number(name: str) -> int:
    return int(re.findall(r"\d+", Path(name).stem)[-1])


def files_of(series: str) -> list[Path]:
    return sorted(
        (SECTIONS / series).iterdir(), key=lambda path: (last_number(path.name), path.name)
    )


def truth_column(table: str, column: str) -> dict[str, float]:
    with (DATA / "truth" / f"{table}.csv").open(newline="") as text:
        return {row["file"]: float(row[column]) for row in csv.DictReader(text)}


class Placed:
    """One run's sections, in the order of `files`."""

    def __init__(self, files: Iterable[Path], out: Path, *flags: object, atlas: Path = MOUSE):
        paths = list(files)
        self.files = [path.name for path in paths]
        self.output = jetmatch("place", *paths, "--atlas", atlas, "--out", out, *flags).output
        with (out / "sections.csv").open(newline="", encoding="utf-8") as table:
            rows = {row["file"]: row for row in csv.DictReader(table)}
        self.rows = [rows[file] for file in self.files]
        self.series = json.loads((out / "quicknii.json").read_text())
        shutil.rmtree(out)
        self.depths = self.column("depth_um")
        self.ok = self.has("status", "ok")

    def column(self, name: str) -> Floats:
        return np.array([float(row[name] or "nan") for row in self.rows])

    def has(self, name: str, value: str) -> NDArray[np.bool_]:
        return np.array([row[name] == value for row in self.rows])

    def points(self, file: str, fractions: Floats) -> Floats:
        return allen_points(self.series, file, fractions)


def allen_points(series: dict[str, list[dict[str, Any]]], file: str, at: Floats) -> Floats:
    """(AP, DV, ML) in microns of positions given as fractions of an image's width and height."""
    for entry in series["slices"]:
        if entry["nr"] == last_number(file):
            return anchored(entry["anchoring"], at)
    return np.full((len(at), 3), np.inf)


def tissue_fractions(path: Path) -> Floats:
    """Some positions on the tissue of a clean picture, as fractions of its width and height."""
    with Image.open(path) as image:
        grey = np.asarray(image.convert("F").resize((40, 40), Image.Resampling.BOX))
    stain = np.abs(grey - grey[0, 0])
    return (np.argwhere(stain > 0.2 * stain.max())[:, ::-1] + 0.5) / 40


def distances_from_truth(placed: Placed, truth: Truth) -> tuple[Floats, Floats]:
    """Each section's mean 3D distance after one median offset is removed, and that offset."""
    errors = []
    for file in placed.files:
        at = tissue_fractions(truth.folder / file)
        errors.append(placed.points(file, at) - truth.atlas_points(file, at * truth.size(file)))
    offset = np.median(np.concatenate(errors), axis=0)
    return np.array([np.linalg.norm(e - offset, axis=1).mean() for e in errors]), offset


def line_residuals(x: Floats, depths: Floats) -> tuple[Floats, float]:
    """Distances from Siegel's repeated-median line, infinite for failures, and its slope."""
    found = ~np.isnan(depths)
    with np.errstate(invalid="ignore"):
        slopes = (depths[found, None] - depths[found]) / (x[found, None] - x[found])
    slope = float(np.median(np.nanmedian(slopes, axis=1)))
    offsets = depths - slope * x
    return np.nan_to_num(np.abs(offsets - np.nanmedian(offsets)), nan=np.inf), slope


def on_white(image: Image.Image) -> Image.Image:
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def altered(
    files: Iterable[Path], folder: Path, alter: Callable[[Image.Image, int], Image.Image]
) -> list[Path]:
    """Copies of pictures, on white, after alter(picture, index)."""
    folder.mkdir()
    for index, path in enumerate(paths := list(files)):
        with Image.open(path) as image:
            picture = on_white(image)
        alter(picture, index).save(folder / path.name, compress_level=1)
    return [folder / path.name for path in paths]


def percent(flags: NDArray[np.bool_]) -> str:
    return f"{100 * flags.mean():.0f}%"
