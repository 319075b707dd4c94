"""How well `stack --model elastic` undoes known bends and tears in an aligned series."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import stacks
from distortions import MARGIN, Distortion, Picture, Sources
from stacks import Array

# Tissue is brighter than this share of a section's 99th percentile.
FAINTEST_TISSUE = 0.15
# Every so many pixels of tissue are followed.
SAMPLING = 23


@dataclass(frozen=True)
class DistortedSeries:
    """Bright sections on dark glass. Those in `sources` were distorted."""

    pictures: list[Picture]
    sources: dict[int, Sources]

    @staticmethod
    def of(
        true: Sequence[Array], pixel_um: float, distortion: Distortion, every: int
    ) -> "DistortedSeries":
        random = np.random.default_rng(0)
        pictures = []
        for image in true:
            glass = float(np.median(image[0]))
            grey = np.pad(
                image.astype(float), int(MARGIN * max(image.shape)), constant_values=glass
            )
            tissue = grey - glass > FAINTEST_TISSUE * (np.percentile(image, 99) - glass)
            pictures.append(Picture(grey, glass, tissue))
        sources = {}
        for i in range(every // 2, len(true) - 1, every):
            sources[i] = distortion.sources(pictures[i], pixel_um, random)
            pictures[i] = pictures[i].showing(sources[i])
        return DistortedSeries(pictures, sources)

    def images(self) -> list[Array]:
        return [picture.grey.round().astype(np.uint16) for picture in self.pictures]

    def errors(self, out: Path, section: int, *, only_moved: bool) -> Array:
        """How far its tissue lies, in the stack, from the same tissue of its two neighbours."""
        picture, sources = self.pictures[section], self.sources[section]
        followed = picture.tissue & ((sources != picture.indices()) | (not only_moved))

        def in_stack(index: int, indices: Sources) -> Array:
            at = indices[followed][::SAMPLING]
            points = np.column_stack([at.real, at.imag]) + 0.5
            return stacks.to_stack_by_pieces(out, f"section_s{index + 1:03}", points)

        expected = (in_stack(section - 1, sources) + in_stack(section + 1, sources)) / 2
        distances = np.linalg.norm(in_stack(section, picture.indices()) - expected, axis=1)
        return np.asarray(distances[np.isfinite(distances)])
