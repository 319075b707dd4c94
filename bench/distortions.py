"""Real sections, bent and torn by known maps as mounting bends and tears them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from placed import on_white
from scipy import ndimage
from visualign import Floats

Mask = NDArray[np.bool_]
# For each pixel of a distorted picture, the index that it shows, as column + i row.
Sources = NDArray[np.complex128]

# Tissue differs from glass by more grey levels than this, in patches that survive such an opening.
LEAST_CONTRAST, SPECK_PX = 20, 2
# Glass is added on each side, by this share of the longer one, so that loose pieces stay in view.
MARGIN = 1 / 7
# Of the scanned pixels of a deep picture, those that become black and white in 8 bits. The first
# is glass, which must not stand out from the zeros around the scan.
SHOWN_QUANTILES = (0.1, 0.999)

# A loose piece moves out this far, and swings open about the end of the tear.
GAP_UM, SWING_DEGREES = 300, 10
# That end is the farthest tissue within this distance of the tear's line.
TEAR_HALF_WIDTH_PX = 8
# A flap is this share of the tissue, and is torn off at up to this angle from upright.
FLAP_SHARE, FLAP_RADIANS = 0.2, 0.7
# An index beyond every picture, which therefore shows glass.
NOWHERE = -10 - 10j


def read_grey(path: Path) -> Floats:
    """Luminance on white, or the first channel of a deep picture."""
    with Image.open(path) as image:
        deep = image.mode.startswith("I")
        return np.asarray(image if deep else on_white(image).convert("L"), dtype=np.float64)


def glass_level(grey: Floats) -> float:
    border = np.ones(grey.shape, bool)
    border[3:-3, 3:-3] = False
    return float(np.median(grey[border]))


@dataclass(frozen=True)
class Picture:
    grey: Floats
    glass: float
    tissue: Mask

    @staticmethod
    def read(path: Path) -> "Picture":
        grey = read_grey(path)
        if grey.max() > 255:
            grey = np.interp(grey, np.quantile(grey[grey > 0], SHOWN_QUANTILES), (0, 255))
        glass = glass_level(grey)
        grey = np.pad(grey, int(MARGIN * max(grey.shape)), constant_values=glass)
        stained = np.abs(grey - glass) > LEAST_CONTRAST
        return Picture(grey, glass, ndimage.binary_opening(stained, iterations=SPECK_PX))

    def indices(self) -> Sources:
        rows, columns = np.indices(self.grey.shape)
        return np.asarray(columns + 1j * rows)

    def showing(self, sources: Sources) -> "Picture":
        at = [sources.imag, sources.real]
        grey = ndimage.map_coordinates(self.grey, at, order=1, cval=self.glass)
        return Picture(grey, self.glass, ndimage.map_coordinates(self.tissue, at, order=0))

    def save(self, path: Path) -> None:
        Image.fromarray(self.grey.astype(np.uint8)).save(path, compress_level=1)


def bent(
    picture: Picture, pixel_um: float, random: np.random.Generator, *, knots: int, sd_um: float
) -> Sources:
    """A cubic spline through random shifts, with `knots` of them along each side."""
    shifts = random.normal(0, sd_um / pixel_um, (2, knots, knots))
    down, right = (ndimage.zoom(shift, np.array(picture.grey.shape) / knots) for shift in shifts)
    return np.asarray(picture.indices() + right + 1j * down)


def torn(picture: Picture, pixel_um: float, outward: complex, loose_share: float) -> Sources:
    """A straight tear, across the direction `outward`, in which the loose piece moves."""
    indices = picture.indices()
    # Turned so that the real part runs outward, and the imaginary part along the tear.
    turned = indices / outward
    tissue = turned[picture.tissue]
    tear = np.quantile(tissue.real, 1 - loose_share)
    hinge = max(tissue[np.abs(tissue.real - tear) < TEAR_HALF_WIDTH_PX], key=lambda at: at.imag)
    put_back = hinge + (turned - hinge - GAP_UM / pixel_um) / np.exp(1j * np.radians(SWING_DEGREES))
    sources = np.where(turned.real < tear, indices, NOWHERE)
    return np.where(put_back.real >= tear, put_back * outward, sources)


def apart(picture: Picture, pixel_um: float, random: np.random.Generator) -> Sources:
    return torn(picture, pixel_um, random.choice([-1, 1]), 0.5)


def flap(picture: Picture, pixel_um: float, random: np.random.Generator) -> Sources:
    tilt = np.exp(1j * random.uniform(-FLAP_RADIANS, FLAP_RADIANS))
    return torn(picture, pixel_um, tilt * random.choice([-1, 1]), FLAP_SHARE)


@dataclass(frozen=True)
class Distortion:
    name: str
    sources: Callable[[Picture, float, np.random.Generator], Sources]
    tears: bool = False
    # A small piece would not show in a median over the whole section.
    scores_only_what_moved: bool = False


DISTORTIONS = (
    Distortion("smooth", partial(bent, knots=6, sd_um=150)),
    Distortion("local", partial(bent, knots=12, sd_um=80)),
    Distortion("apart", apart, tears=True),
    Distortion("flap", flap, tears=True, scores_only_what_moved=True),
)
