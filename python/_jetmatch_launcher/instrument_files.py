"""Finds the files that need the bioio extra."""

import os
from collections.abc import Iterator
from pathlib import Path

SUFFIXES = (".czi", ".lif", ".nd2", ".zarr")
# In the cache.
CONVERSIONS = "converted"


def needs_bioio(path: Path) -> bool:
    # macOS leaves ._a.czi beside a.czi.
    if path.suffix.lower() not in SUFFIXES or path.name.startswith("._"):
        return False
    return os.path.isdir(path) if is_zarr(path) else os.path.isfile(path)


def is_zarr(path: Path) -> bool:
    return path.suffix.lower() == ".zarr"


def holds_instrument_files(path: Path) -> bool:
    return needs_bioio(path) or (os.path.isdir(path) and any(map(needs_bioio, files_below(path))))


def files_below(root: Path) -> Iterator[Path]:
    """Passes over hidden folders, follows links, and takes an OME-Zarr folder for a file."""
    entered = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            folders.clear()
            continue
        entered.add(real)
        stores = [name for name in folders if is_zarr(Path(name))]
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in stores)
        yield from (Path(folder, name) for name in sorted(files + stores))
