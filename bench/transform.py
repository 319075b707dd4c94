"""The Gabor transform against FFTW, OpenCV and scikit-image: one thread, checked outputs."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from harness import PROGRAM, print_table
from skimage.filters import gabor

sys.path.insert(0, str(PROGRAM.parent / "python"))
import jetmatch

# The least time of each is kept, since other work on the machine can only add to it.
ROUNDS = 3
# Of the largest magnitude.
LARGEST_ERROR = 1e-3
# Spatial kernels end three deviations out, which costs the peers this much at most.
LARGEST_PEER_ERROR = 2e-2

Timings = dict[str, dict[str, Any]]

WORK = {
    "strided": ("512 x 512, 40 kernels, stride 4", "45x"),
    "full": ("512 x 512, 40 kernels, every pixel", "8x"),
    "biederman": ("256 x 256, 40 kernels, stride 20", ""),
    "placement": ("96 x 96, 32 kernels of sigma 2.6, stride 4", ""),
}


def native_timings() -> Timings:
    least: Timings = {}
    for _ in range(ROUNDS):
        command = [str(PROGRAM.parent / "bench" / "transform"), "--benchmark_format=json"]
        done = subprocess.run(command, capture_output=True, check=True)
        for timing in json.loads(done.stdout)["benchmarks"]:
            name = timing["name"].split("/iterations")[0]
            timing["ms"] = timing["cpu_time"] / 1e6
            least[name] = min(least.get(name, timing), timing, key=lambda each: each["ms"])
    return least


def scikit_image_timing() -> dict[str, Any]:
    """Only orientation 1 of each scale is run, and its time counted eight times."""
    image = np.random.default_rng(1).uniform(-127.5, 127.5, (512, 512)).astype(np.float32)
    expected = jetmatch.jets(image, preset="okada", size=512, stride=1)[..., 1]
    start = time.process_time()
    parts = [
        gabor(image, 1 / period, np.pi / 8, sigma_x=period, sigma_y=period, mode="wrap")
        for period in 4 * np.sqrt(2) ** np.arange(5)
    ]
    seconds = time.process_time() - start
    found = 2 * np.pi * np.stack([np.hypot(*pair) for pair in parts], axis=-1)
    return {"ms": 8e3 * seconds, "error": abs(found - expected).max() / expected.max()}


def checked(timing: dict[str, Any], limit: float) -> str:
    if not timing["error"] < limit:
        raise RuntimeError(f"The outputs differ by {timing['error']}: {timing}")
    return f"{timing['error']:.0e}"


def fftw_rows(timings: Timings) -> Iterator[tuple[str, ...]]:
    for name, (title, target) in WORK.items():
        ours, fftw, inverses = (timings[f"{by}/{name}"] for by in ("ours", "fftw", "inverses"))
        peers = (f"{peer['ms']:.3g} ({peer['ms'] / ours['ms']:.1f}x)" for peer in (fftw, inverses))
        yield title, f"{ours['ms']:.3g}", *peers, target, checked(ours, LARGEST_ERROR)
    for name in ("strided", "full"):
        ours, fftw = timings[f"avx2/{name}"], timings[f"fftw/{name}"]
        title, peer = f"{WORK[name][0]}, {ours['label']}", f"{fftw['ms'] / ours['ms']:.1f}x"
        yield title, f"{ours['ms']:.3g}", peer, "", "", checked(ours, LARGEST_ERROR)


def other_rows(timings: Timings) -> Iterator[tuple[str, ...]]:
    def row(title: str, timing: dict[str, Any], ours: str, target: str = "") -> tuple[str, ...]:
        ratio = timing["ms"] / timings[ours]["ms"]
        error = checked(timing, LARGEST_PEER_ERROR) if "error" in timing else ""
        return title, f"{timing['ms']:,.1f}", f"{ratio:,.{2 if ratio < 10 else 0}f}x", target, error

    yield row("OpenCV `filter2D`, every pixel", timings["opencv"], "ours/full", "80x")
    yield row("scikit-image `gabor`, every pixel", scikit_image_timing(), "ours/full")
    yield row("only writing the output, every pixel", timings["writing"], "ours/full")
    yield row("our portable code, stride 4", timings["portable"], "ours/strided")


def main() -> None:
    timings = native_timings()
    print_table(
        f"The transform (Highway target {timings['ours/full']['label']}) against FFTW",
        ["work", "jetmatch, ms", "FFTW, ms", "its inverse FFTs alone, ms", "target", "error"],
        fftw_rows(timings),
    )
    print_table(
        "Others, at 512 x 512 with 40 kernels",
        ["work", "ms", "times jetmatch's", "target", "error"],
        other_rows(timings),
    )


if __name__ == "__main__":
    main()
