"""Whether a point of tissue keeps its place in the atlas when its section is distorted.

That shows that a warp follows the tissue, not that it is right: see anatomy.py for that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from distortions import DISTORTIONS, Distortion, Picture, Sources
from locating import locate, pixel_um, place, placed_sections
from numpy.typing import ArrayLike
from placed import files_of
from scipy import ndimage
from visualign import Floats

# Sections from the middle of each brain, where both hemispheres show.
CHOSEN = {
    "glt1a": slice(5, 31, 2),
    "tracer": slice(5, 18),
    "dapi": slice(2, 15),
    "unstained": slice(3, 16),
    "rat_dab": slice(4, 17),
}
POINTS_PER_SECTION = 300
# Points keep this far from the tissue's edge, where the threshold decides what is tissue.
EDGE_PX = 4


@dataclass(frozen=True)
class Mounting:
    """Pictures by file name, and where `place` wrote its results for them."""

    pictures: dict[str, Picture]
    out: Path

    @staticmethod
    def placed(pictures: dict[str, Picture], atlas: Path, work: Path) -> "Mounting":
        (work / "pictures").mkdir(parents=True)
        for file, picture in pictures.items():
            picture.save(work / "pictures" / file)
        return Mounting(pictures, place(work / "pictures", atlas, work / "out"))


@dataclass(frozen=True)
class Trial:
    """The same points of tissue, as (x, y) by file, before and after a distortion."""

    distortion: Distortion
    plain: Mounting
    plain_points: dict[str, Floats]
    distorted: Mounting
    distorted_points: dict[str, Floats]

    def located(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        before = locate(self.plain.out, self.plain_points)
        return before, locate(self.distorted.out, self.distorted_points)


def chosen_files(series: str) -> list[Path]:
    return files_of(series)[CHOSEN[series]]


def centres(indices: Sources) -> Floats:
    return np.column_stack([indices.real, indices.imag]) + 0.5


def trials(files: Sequence[Path], atlas: Path, work: Path) -> Iterator[Trial]:
    pictures = {f"{path.stem}.png": Picture.read(path) for path in files}
    plain = Mounting.placed(pictures, atlas, work / "plain")
    scales = {section["file"]: pixel_um(section) for section in placed_sections(plain.out)}
    usual_scale = float(np.median(list(scales.values())))
    random = np.random.default_rng(1)
    for distortion in DISTORTIONS:
        distorted, before, after = {}, {}, {}
        for file, picture in pictures.items():
            sources = distortion.sources(picture, scales.get(file, usual_scale), random)
            distorted[file] = picture.showing(sources)
            scored = ndimage.binary_erosion(distorted[file].tissue, iterations=EDGE_PX)
            indices = picture.indices()
            if distortion.scores_only_what_moved:
                scored &= sources != indices
            chosen = random.choice(np.flatnonzero(scored), POINTS_PER_SECTION)
            before[file], after[file] = (centres(z.ravel()[chosen]) for z in (sources, indices))
        mounting = Mounting.placed(distorted, atlas, work / distortion.name)
        yield Trial(distortion, plain, before, mounting, after)


def distances(before: Floats, after: Floats) -> Floats:
    """Infinite for a point that either run lost."""
    return np.asarray(np.nan_to_num(np.linalg.norm(before - after, axis=1), nan=np.inf))


def keeps_region(before: ArrayLike, after: ArrayLike) -> float:
    return float(np.mean(np.equal(before, after) & np.not_equal(before, 0)))
