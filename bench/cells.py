"""Cells: agreement with experts, and speed against decoding and against scikit-image."""

import csv
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from harness import DATA, Cost, jetmatch, print_table, require_data
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, optimize, spatial
from skimage.feature import blob_dog

Points = NDArray[np.float64]

# Smaller marks in a mask are slips of the pen.
LEAST_AREA = 10
TILE = 512
GIGAPIXEL_SIDE = 32768
CROP_SIDE = 4096
REPEATS = 3


def marked(masks: Path) -> tuple[dict[str, Points], float]:
    """The centres of the marked cells by image, and their median radius."""
    centres, areas = {}, []
    for path in sorted(masks.iterdir()):
        mask = np.array(Image.open(path).convert("L")) > 0
        blobs, count = ndimage.label(mask)
        area = np.bincount(blobs.ravel())[1:]
        middles = np.reshape(ndimage.center_of_mass(mask, blobs, range(1, count + 1)), (-1, 2))
        centres[path.stem.split("_")[0] + ".png"] = middles[area >= LEAST_AREA, ::-1] + 0.5
        areas += list(area[area >= LEAST_AREA])
    return centres, float(np.sqrt(np.median(areas) / np.pi))


def f1(found: dict[str, Points], truth: dict[str, Points], radius: float) -> float:
    hits = total = 0
    for name, cells in truth.items():
        far = spatial.distance.cdist(found[name], cells) >= radius
        hits += np.sum(~far[optimize.linear_sum_assignment(far)])
        total += len(found[name]) + len(cells)
    return 2 * hits / total


def accuracy(out: Path) -> Iterator[list[object]]:
    for lab in sorted((DATA / "cells").iterdir()):
        jetmatch("detect", lab / "images", "--out", out)
        with out.open() as table:
            rows = [row for row in csv.DictReader(table) if row["x"]]
        truth, radius = marked(lab / "consensus")
        found = {
            name: np.array([(r["x"], r["y"]) for r in rows if r["file"] == name], float).reshape(
                -1, 2
            )
            for name in truth
        }
        experts = [f1(marked(each)[0], truth, radius) for each in lab.glob("expert_*")]
        settings = settings_of(out)
        yield [
            lab.name,
            f"{len(rows)} / {sum(map(len, truth.values()))}",
            f"{settings['diameter_px']} / {2 * radius:.1f}",
            settings["threshold"],
            f"{f1(found, truth, radius):.3f}",
            f"{min(experts):.2f} to {max(experts):.2f}" if experts else "",
        ]


def settings_of(out: Path) -> Any:
    return json.loads(Path(f"{out}.settings.json").read_text())["detect"][0]


def write_mosaic(path: Path, side: int, dtype: type, compression: str | None) -> None:
    """Real c-Fos fields, mirrored so that they join. 16 bits get four more bits of noise."""
    field: NDArray[Any] = np.array(Image.open(DATA / "cells/lab-wue1/images/0001.png")).astype(
        dtype
    )
    if dtype == np.uint16:
        field = 16 * field + np.random.default_rng(0).integers(0, 16, field.shape, np.uint16)
    unit = np.pad(field, [(0, len(field))] * 2, "symmetric")
    starts = np.arange(0, side, TILE) % len(unit)
    tiles = (unit[y : y + TILE, x : x + TILE] for y in starts for x in starts)
    tifffile.imwrite(
        path,
        tiles,
        shape=(side, side),
        dtype=field.dtype,
        tile=(TILE, TILE),
        compression=compression,
        compressionargs={"level": 1} if compression else None,
        bigtiff=True,
    )


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """The best wall and processor time."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return min(t[0] for t in times), min(t[1] for t in times)


def best_of(*arguments: object) -> Cost:
    return min((jetmatch(*arguments) for _ in range(REPEATS)), key=lambda cost: cost.seconds)


def decode(path: Path) -> None:
    with tifffile.TiffFile(path) as tiff:
        for _ in tiff.pages.first.segments(maxworkers=2, buffersize=1 << 24):
            pass


def gigapixel(folder: Path) -> Iterator[list[object]]:
    path, out = folder / "slide.tif", folder / "cells.csv"
    for dtype, compression in (np.uint8, "zlib"), (np.uint16, "zlib"), (np.uint8, None):
        write_mosaic(path, GIGAPIXEL_SIDE, dtype, compression)
        os.sync()
        seconds, cpu_seconds = timed(lambda: decode(path))
        cost = best_of("detect", path, "--out", out, "--threads", 2)
        yield [
            f"{np.dtype(dtype).name}, {compression or 'uncompressed'}",
            len(out.read_bytes().splitlines()) - 1,
            f"{seconds:.1f} ({cpu_seconds:.1f})",
            f"{cost.seconds:.1f} ({cost.cpu_seconds:.1f})",
            f"{cost.seconds / seconds:.1f} ({cost.cpu_seconds / cpu_seconds:.1f})",
            f"{cost.peak_mb:.0f}",
        ]


def crop(folder: Path) -> Iterator[list[object]]:
    path, out = folder / "crop.tif", folder / "cells.csv"
    write_mosaic(path, CROP_SIDE, np.uint8, None)
    run = "detect", path, "--out", out, "--threads", 1
    unaided = best_of(*run)
    diameter, threshold = (settings_of(out)[key] for key in ("diameter_px", "threshold"))
    given = best_of(*run, "--diameter-px", diameter, "--threshold", threshold)
    # The least that it can be asked for: two scales around the cells' own, in single precision.
    sigma = diameter / 2 / np.sqrt(2)
    pixels = tifffile.imread(path).astype(np.float32) / 255
    peer = timed(lambda: blob_dog(pixels, sigma / 1.3, sigma * 1.3, threshold=0.02))[1]
    yield ["blob_dog, given the size and the pixels", f"{peer:.2f}", 1]
    for name, cost in ("given size and threshold", given), ("with no flag", unaided):
        yield [f"detect, {name}", f"{cost.cpu_seconds:.2f}", f"{peer / cost.cpu_seconds:.0f}"]


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_table(
            "With no flag, against the experts' consensus",
            ["set", "cells: ours / theirs", "diameter", "threshold", "F1", "single experts"],
            accuracy(folder / "cells.csv"),
        )
        print_table(
            f"{CROP_SIDE} x {CROP_SIDE} pixels on one core",
            ["method", "CPU s", "times as fast"],
            crop(folder),
        )
        print_table(
            "A gigapixel tiled TIFF on two cores, with no flag; CPU time in brackets",
            ["file", "cells", "tifffile decodes it, s", "detect, s", "ratio", "peak MB"],
            gigapixel(folder),
        )


if __name__ == "__main__":
    main()
