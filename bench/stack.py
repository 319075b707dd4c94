"""Accuracy and speed of `jetmatch stack`, beside pystackreg and elastix. --no-peers skips them."""

import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import stack_peers as peers
import stacks
import tifffile
from distortions import DISTORTIONS, Distortion
from harness import DATA, jetmatch, print_table, require_data
from PIL import Image
from stack_distorted import DistortedSeries
from stacks import Array

WITH_PEERS = "--no-peers" not in sys.argv
# The canvas holds a section at any angle.
SIDE = 360
TWO_PHOTON = DATA / "sections" / "two_photon"
TWO_PHOTON_UM = 40
LANDMARKS = DATA / "landmarks"
# The rest of the kidney's landmarks are in one section only.
SHARED_LANDMARKS = {"kidney": 69, "lung": None}
# Real series that were all mounted roughly upright. The last had no part in the tuning.
UPRIGHT_SERIES = ("glt1a", "md787_nissl", "tracer", "dapi", "rat_dab")
TURN_DRAWS = range(100, 105)
# Mounting and drift explain less than this, in degrees.
WRONG_TURN = 40

Row = Sequence[object]


def two_photon() -> list[Array]:
    return [tifffile.imread(file) for file in sorted(TWO_PHOTON.glob("*.tif"))]


def align(images: Sequence[Array]) -> tuple[list[dict[str, str]], Array]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        jetmatch("stack", stacks.write_series(Path(scratch, "in"), images), "--out", out)
        return stacks.read_transforms(out)


def scores(maps: Array, points: Sequence[Array]) -> list[str]:
    errors = stacks.neighbour_errors(maps, points)
    figures = np.median(errors), errors.max(), np.median(stacks.drift(maps, points))
    return [f"{figure:.2f}" for figure in figures]


def accuracy() -> Iterator[Row]:
    yield "every 2nd, turned", "target", 0.5, 3, 4
    for step, name in ((2, "every 2nd"), (4, "every 4th")):
        true = two_photon()[::step]
        points = [stacks.tissue_points(image) for image in true]
        images, matrices = stacks.scattered(true, SIDE)
        yield f"{name}, turned", "jetmatch", *scores(align(images)[1] @ matrices, points)
        if step != 2:
            continue
        yield f"{name}, unmoved", "jetmatch", *scores(align(true)[1], points)
        if not WITH_PEERS:
            continue
        for peer, chain in (("pystackreg", peers.stackreg_chain), ("elastix", peers.elastix_chain)):
            yield f"{name}, turned", peer, *scores(chain(images) @ matrices, points)
            yield f"{name}, unmoved", peer, *scores(chain(true), points)


def damage() -> Iterator[Row]:
    true = two_photon()[::2]
    images, matrices = stacks.scattered(true, SIDE)
    clean_rows, clean = align(images)
    yield (
        "clean series",
        "",
        f"{sum(row['status'] != 'ok' for row in clean_rows)} of {len(true)}",
        "",
    )
    for seed in range(3):
        random = np.random.default_rng(seed)
        chosen = random.choice(len(true), round(0.05 * len(true)), replace=False)
        spoiled = list(images)
        for count, i in enumerate(chosen):
            spoiled[i] = stacks.torn(images[i], 8) if count % 2 == 0 else np.zeros_like(images[i])
        rows, found = align(spoiled)
        others = np.setdiff1d(np.arange(len(true)), chosen)
        points = [
            stacks.apply(clean[i] @ matrices[i], stacks.tissue_points(true[i])) for i in others
        ]
        change = stacks.drift(found[others] @ np.linalg.inv(clean[others]), points)
        flagged = np.array([row["status"] != "ok" for row in rows])
        yield (
            f"5% torn or blank, draw {seed + 1}",
            f"{flagged[chosen].sum()} of {len(chosen)}",
            f"{flagged[others].sum()} of {len(others)}",
            f"{np.median(change):.2f}; {change.max():.2f}",
        )
    face_down = np.arange(len(true)) % 10 == 5
    rows, found = align(
        [i[:, ::-1] if down else i for i, down in zip(images, face_down, strict=True)]
    )
    turned = np.linalg.det(found) < 0
    yield (
        "10% face down",
        f"{turned[face_down].sum()} of {face_down.sum()} turned over",
        f"{turned[~face_down].sum()} turned over",
        "",
    )


def distorted() -> Iterator[Row]:
    true = two_photon()[::2]
    intact = Distortion("none", lambda picture, _um, _random: picture.indices())
    for distortion in (intact, *DISTORTIONS):
        series = DistortedSeries.of(true, TWO_PHOTON_UM, distortion, every=5)
        with tempfile.TemporaryDirectory() as scratch:
            folder, out = Path(scratch, "in"), Path(scratch, "out")
            stacks.write_series(folder, series.images())
            jetmatch("stack", folder, "--out", out, "--model", "elastic")
            errors = [
                series.errors(out, i, only_moved=distortion.tears).mean() for i in series.sources
            ]
            mended = np.array(["put back" in row["note"] for row in stacks.read_transforms(out)[0]])
        found = mended[list(series.sources)].sum()
        yield (
            distortion.name,
            *(f"{error:.2f}" for error in np.percentile(errors, [50, 90, 100])),
            f"{found} of {len(errors)}",
            f"{mended.sum() - found} of {len(true) - len(errors)}",
        )


def upright_series(name: str) -> list[Array]:
    """Grey, 8-bit and at most 400 pixels long, with the slide's shade in the first pixel."""
    files = sorted(
        (DATA / "sections" / name).iterdir(), key=lambda f: int(re.findall(r"\d+", f.stem)[-1])
    )
    greys = [
        np.asarray(tifffile.imread(f)[0] if f.suffix == ".tif" else Image.open(f).convert("L"))
        for f in files
    ]
    longest = max(max(grey.shape) for grey in greys)
    brightest = max(np.percentile(grey, 99.9) for grey in greys)
    images = []
    for grey in greys:
        height, width = (round(400 * side / longest) for side in grey.shape)
        small = Image.fromarray(grey.astype(np.float32)).resize(
            (width, height), Image.Resampling.BOX
        )
        image = (255 * np.asarray(small) / brightest).clip(0, 255).astype(np.uint8)
        if name == "md787_nissl":  # Its white padding would give the turn away.
            image = np.minimum(image, int(np.median(image)) + 3)
        image[0, 0] = np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]))
        images.append(image)
    return images


def turned() -> Iterator[Row]:
    for name in UPRIGHT_SERIES:
        true = upright_series(name)
        counts = np.zeros(3, int)
        for seed in TURN_DRAWS:
            images, matrices = stacks.scattered(true, 560, seed)
            rows, found = align(images)
            # Where each section's own "down" points in the stack, whichever face is up.
            down = (found @ matrices)[:, :2, 1] @ [1, 1j]
            apart = np.abs(np.angle(down[:, None] * down.conj(), deg=True))
            wrong = apart[np.argmax((apart < 15).sum(axis=1))] > WRONG_TURN
            ok = np.array([row["status"] == "ok" for row in rows])
            counts += ok.sum(), wrong.sum(), (wrong & ok).sum()
        yield name, len(true) * len(TURN_DRAWS), *counts


def landmark_row(name: str, first: int, model: str, out: Path) -> Row:
    files = sorted((LANDMARKS / name).glob("*.jpg"))[first : first + 2]
    fixed, moving = (
        np.loadtxt(f.with_suffix(".csv"), delimiter=",", skiprows=1)[: SHARED_LANDMARKS[name], -2:]
        for f in files
    )

    def error(found: Array) -> str:
        return f"{np.median(np.linalg.norm(found - moving, axis=1)):.2f}"

    maps = stacks.read_transforms(out)[1]
    found = stacks.apply(np.linalg.inv(maps[first + 1]) @ maps[first], fixed)
    if model == "elastic":
        fields = [out / "fields" / f"{file.stem}.csv" for file in files]
        found = stacks.to_image(fields[1], stacks.to_stack(fields[0], fixed))
    theirs = ["", ""]
    if WITH_PEERS and model in ("affine", "elastic"):
        images = [255 - np.asarray(Image.open(file).convert("L"), np.float32) for file in files]
        if model == "affine":
            theirs[0] = error(peers.stackreg_points(images[0], images[1], fixed))
        theirs[1] = error(peers.elastix_points(images[0], images[1], model, fixed))
    return f"{name} {first + 1} to {first + 2}", model, error(found), *theirs


def landmarks() -> Iterator[Row]:
    for name in SHARED_LANDMARKS:
        files = sorted((LANDMARKS / name).glob("*.jpg"))
        for model in ("rigid", "similarity", "affine", "elastic"):
            with tempfile.TemporaryDirectory() as out:
                jetmatch("stack", *files, "--out", out, "--model", model)
                for first in range(len(files) - 1):
                    yield landmark_row(name, first, model, Path(out))


def speed() -> Iterator[Row]:
    files = sorted(TWO_PHOTON.glob("*.tif"))
    with tempfile.TemporaryDirectory() as out:
        for name, inputs, flags in (
            ("jetmatch, 270 sections", files, []),
            ("jetmatch, one thread", files, ["--threads", 1]),
            ("jetmatch, 90 of them", files[90:180], []),
            ("jetmatch, elastic", files, ["--model", "elastic"]),
        ):
            cost = jetmatch("stack", *inputs, "--out", out, *flags)
            yield name, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.peak_mb:.0f}"
        if WITH_PEERS:
            start, cpu_start = time.perf_counter(), time.process_time()
            peers.stackreg_volume(two_photon(), Path(out, "peer.tif"))
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
            yield "pystackreg, 270 sections", f"{seconds:.2f}", f"{cpu:.2f}", ""


def main() -> None:
    require_data()
    print_table(
        "Stack: two_photon against its true alignment, rigid, in pixels",
        ["sections", "by", "between neighbours, median", "worst", "drift"],
        accuracy(),
    )
    print_table(
        "Stack: damage (target: all flagged, and the others move under 0.5 px)",
        ["series", "damaged ones flagged", "others flagged", "change in others, px: median; worst"],
        damage(),
    )
    print_table(
        "Stack: two_photon with every 5th section distorted, elastic, error in pixels",
        ["distortion", "median", "90th percentile", "worst", "given pieces", "others given pieces"],
        distorted(),
    )
    print_table(
        "Stack: real series with each section turned at random, rigid, summed over five draws",
        ["series", "sections", "ok", "turned wrongly", "turned wrongly and ok"],
        turned(),
    )
    print_table(
        "Stack: median landmark error in pixels",
        ["sections", "model", "jetmatch", "pystackreg", "elastix"],
        landmarks(),
    )
    print_table(
        "Stack: two_photon from files to volume, rigid (target: 5x faster than pystackreg)",
        ["by", "seconds", "CPU seconds", "peak MB"],
        speed(),
    )


if __name__ == "__main__":
    main()
