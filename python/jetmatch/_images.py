"""Paths and arrays, in the form that the library takes."""

import errno
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._call import PathLike, as_path
from ._stand_ins import StandIns

# A file, or pixels as (rows, columns) or (rows, columns, channels).
Image: TypeAlias = PathLike | NDArray[Any]
# Also a folder, an array whose first axis counts images, several of these, or {name: image}.
Images: TypeAlias = Image | Iterable[Image] | Mapping[str, Image]

Source: TypeAlias = tuple[Path | str, str, NDArray[Any] | None]

# Grey or RGB, with or without alpha. A longer last axis is the width of a pile of images.
MOST_CHANNELS = 4


def sources(images: Images) -> list[Source]:
    """(path, name, pixels) for each. The library names those whose name is empty."""
    named: Iterable[tuple[object, object]]
    if isinstance(images, Mapping):
        named = images.items()
    elif isinstance(images, str | os.PathLike) or not isinstance(images, Iterable):
        named = [("", images)]
    elif hasattr(images, "__array__"):
        array = np.asarray(images)
        is_pile = array.ndim == 4 or (array.ndim == 3 and array.shape[2] > MOST_CHANNELS)
        is_names = array.dtype.kind in "OU"
        named = [("", each) for each in (array if is_pile or is_names else [array])]
    else:
        named = [("", each) for each in images]

    found: list[Source] = [
        (as_path(image), str(name), None)
        if isinstance(image, str | os.PathLike)
        else ("", str(name), _pixels(image))
        for name, image in named
    ]
    if found and not any(pixels is not None or os.path.lexists(path) for path, _, pixels in found):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(found[0][0]))
    readable = iter(StandIns().of([path for path, _, _ in found if isinstance(path, Path)]))
    return [(path and next(readable), name, pixels) for path, name, pixels in found]


def _pixels(image: object) -> NDArray[Any]:
    # A Pillow image is no array until its owner has said what its palette or mode means.
    if not hasattr(image, "__array__"):
        raise TypeError(f"An image must be a path or a NumPy array, not {type(image).__name__}.")
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise TypeError(f"An image must hold real numbers, not {pixels.dtype}.")
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or pixels.size == 0 or channels > MOST_CHANNELS:
        raise ValueError(
            f"An image has the shape {pixels.shape}; it must be (rows, columns), or "
            f"(rows, columns, channels) with at most {MOST_CHANNELS} channels, and not empty."
        )
    if pixels.dtype.kind == "b":
        pixels = pixels * np.uint8(255)
    kept = pixels.dtype.kind == "u" and pixels.itemsize <= 2
    dtype = pixels.dtype.newbyteorder("=") if kept else np.dtype(np.float32)
    return np.atleast_3d(np.require(pixels, dtype, ["C_CONTIGUOUS", "ALIGNED"]))
