"""From simulated gigapixel slides to counts, beside only decoding them."""

import csv
import itertools
import tempfile
import time
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from harness import DATA, jetmatch, print_table, require_data
from numpy.typing import NDArray
from PIL import Image
from placed import MOUSE, files_of, on_white

TILE = 256
ROWS, COLUMNS = 108, 144
PIXEL_UM = 0.33
# Tiles have so many brightnesses, so that few need to be compressed.
SHADES = 32
SECTIONS = (14, 17, 20)


@cache
def texture() -> NDArray[Any]:
    """A real c-Fos field, mirrored so that it joins itself."""
    field = np.array(Image.open(DATA / "cells/lab-wue1/images/0001.png"))
    return np.pad(field, [(0, len(field))] * 2, "symmetric")


@cache
def tile(shade: int, top: int, left: int) -> bytes:
    noise = np.random.default_rng([top, left]).integers(0, 4, (TILE, TILE))
    pixels = texture()[top : top + TILE, left : left + TILE] * (0.98 * shade / SHADES) + noise
    return zlib.compress(pixels.astype(np.uint8).tobytes(), 1)


def write_slide(path: Path, section: Path, shrinks: tuple[int, ...]) -> None:
    """The first channel has a real section's brightness; the second has cells on its tissue."""
    picture = on_white(Image.open(section)).convert("F")
    stain = np.asarray(picture.resize((COLUMNS, ROWS), Image.Resampling.BOX))
    stain = np.abs(stain - stain[0, 0])
    shades = np.rint(SHADES * np.stack([stain / stain.max(), stain > 0.15 * stain.max()]))
    starts = np.arange(COLUMNS) * TILE % len(texture())
    places = itertools.product(range(2), range(ROWS), range(COLUMNS))
    layout: dict[str, Any] = {"tile": (TILE, TILE), "compression": "zlib"}
    with tifffile.TiffWriter(path, bigtiff=True, ome=True) as tiff:
        tiff.write(
            (tile(int(shades[c, y, x]), starts[y], starts[x]) for c, y, x in places),
            shape=(2, ROWS * TILE, COLUMNS * TILE),
            dtype=np.uint8,
            subifds=len(shrinks),
            metadata={
                "axes": "CYX",
                "Channel": {"Name": ["DAPI", "cFos"]},
                "PhysicalSizeX": PIXEL_UM,
                "PhysicalSizeY": PIXEL_UM,
            },
            **layout,
        )
        means = (shades / SHADES * texture().mean() + 1.5).astype(np.uint8)
        for shrink in shrinks:
            level = means.repeat(TILE // shrink, 1).repeat(TILE // shrink, 2)
            tiff.write(level, subfiletype=1, **layout)


def write_brain(folder: Path, shrinks: tuple[int, ...]) -> None:
    folder.mkdir()
    for number in SECTIONS:
        write_slide(folder / f"brain_s{number:03}.ome.tif", files_of("glt1a")[number], shrinks)


def decoding_seconds(folder: Path) -> float:
    start = time.process_time()
    for path in folder.iterdir():
        with tifffile.TiffFile(path) as tiff:
            for page in tiff.pages:
                for _ in page.aspage().segments(maxworkers=1, buffersize=1 << 24):
                    pass
    return time.process_time() - start


def rows(work: Path) -> Iterator[list[object]]:
    for name, shrinks in ("with a pyramid", (4, 16, 64)), ("with none", ()):
        folder, out = work / name, work / f"{name}, placed"
        write_brain(folder, shrinks)
        decoding = decoding_seconds(folder)
        place = jetmatch("place", folder, "--atlas", MOUSE, "--out", out)
        count = jetmatch("regions", out, "--detect", "cFos")
        with (out / "points.csv").open(newline="", encoding="utf-8") as table:
            cells = sum(1 for _ in csv.DictReader(table))
        yield [
            name,
            cells,
            *(f"{seconds:.1f}" for seconds in (decoding, place.cpu_seconds, count.cpu_seconds)),
            f"{(place.cpu_seconds + count.cpu_seconds) / decoding:.1f}x",
            f"{max(place.peak_mb, count.peak_mb):.0f}",
            "2.5x; 1000 MB",
        ]


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            f"{len(SECTIONS)} simulated slides of two channels and a gigapixel; seconds of CPU",
            ["files", "cells", "tifffile", "place", "regions", "ratio", "peak MB", "target"],
            rows(Path(scratch)),
        )
