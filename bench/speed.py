"""How long `place` takes, beside one pass of a neural network and beside decoding alone."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import timm
import torch
from harness import ROOT, Cost, jetmatch, print_table, require_data
from PIL import Image
from placed import MOUSE, files_of
from stages import PLANE, WARP, stage_seconds

sys.path.insert(0, str(ROOT / "build" / "python"))
import jetmatch as package

Rows = Iterator[tuple[str, str, str]]


def least_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def xception_seconds() -> float:
    torch.set_num_threads(1)
    network = timm.create_model("legacy_xception", pretrained=False).eval()
    with torch.inference_mode():
        return least_seconds(lambda: network(torch.rand(1, 3, 299, 299)))


def shrunk(path: Path) -> Image.Image:
    with Image.open(path) as image:
        image.thumbnail((384, 384))
        return image.copy()


def one_section_rows() -> Rows:
    arrays = [np.asarray(shrunk(path)) for path in files_of("glt1a")]
    network = xception_seconds()
    yield "one pass of an untrained Xception, one thread", f"{1000 * network:.0f} ms", ""
    for mode, independent in [("in series", False), ("alone", True)]:

        def place(independent: bool = independent) -> object:
            return package.place(arrays, atlas=MOUSE, independent=independent, threads=1)

        each = least_seconds(place) / len(arrays)
        figure = f"{1000 * each:.0f} ms ({network / each:.1f}x faster)"
        yield f"placing and warping a decoded section {mode}, one thread", figure, "5x"
    seconds = stage_seconds(arrays, atlas=MOUSE)
    for work, stages, target in ("finding its plane", PLANE, "12 ms"), ("warping it", WARP, ""):
        parts = " + ".join(f"{1000 * seconds[stage]:.1f}" for stage in stages)
        yield f"of that in series, {work}: {', '.join(stages)}", f"{parts} ms", target


def command_rows(work: Path) -> Rows:
    def place(*arguments: object, runs: int = 3) -> Cost:
        flags = ["--atlas", MOUSE, "--out", work / "out"]
        costs = [jetmatch("place", *arguments, *flags) for _ in range(runs)]
        return min(costs, key=lambda cost: cost.seconds)

    files = files_of("glt1a")
    yield "first run, which builds the album", f"{place(files[17], runs=1).seconds:.1f} s", "5 s"
    yield "start to finish for one section", f"{place(files[17]).seconds:.2f} s", "0.3 s"
    whole = place(*files)
    figure = f"{1000 * whole.seconds / len(files):.0f} ms a section; {whole.peak_mb:.0f} MB"
    yield "the whole command on glt1a", figure, "100 ms; 500 MB"
    single = place(*files, "--threads", 1)
    decoding = least_seconds(lambda: [shrunk(path) for path in files])
    figure = f"{whole.seconds / decoding:.1f}x; {single.seconds / decoding:.1f}x"
    yield "that over Pillow's time to decode and shrink: two threads; one", figure, "4x"

    series = files_of("two_photon")
    small = place(*series)
    gain = place(*series, "--threads", 1, runs=1).seconds / small.seconds
    yield "two threads against one, 270 sections", f"{gain:.2f}x", "1.8x"
    (work / "many").mkdir()
    for number in range(10 * len(series)):
        (work / "many" / f"copy_s{number}.tif").symlink_to(series[number // 10])
    large = place(work / "many", runs=1)
    figure = f"{large.seconds / small.seconds:.1f}x; {small.peak_mb:.0f} to {large.peak_mb:.0f} MB"
    yield "2,700 sections against 270: time; memory", figure, "11x; flat"


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["JETMATCH_CACHE"] = str(Path(scratch) / "cache")
        rows = (row for part in (command_rows(Path(scratch)), one_section_rows()) for row in part)
        print_table("Speed of placement", ["work", "result", "target"], rows)
