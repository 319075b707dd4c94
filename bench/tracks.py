"""How well `place` and then `tracks` recover simulated tracks, and whether they invent any.

No real series with a track is in hand, so all errors here are of simulated dye.
"""

import csv
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import jetmatch, print_table, require_data
from placed import MOUSE, SECTIONS
from regions import import_template_only
from truth import Truth, track_ends, track_errors

LOOK = ("--reference", "nissl", "--stain", "nissl", "--noise", 0.05, "--pixel-size", 20)
HANDLING = ("--tilt-ml", 2, "--tilt-dv", 4, "--bend", 150, "--rotation-range", 10)
FOUR_RANDOM = ("--track", "random") * 4
# A found track is a true one's if their middles and directions are this close.
SAME_UM, SAME_DEG = 500, 10
CLICK_SD_UM = 30


def shanks(ap_step: int, ml_step: int) -> Iterator[str]:
    for i in range(4):
        ap, ml = 6600 + i * ap_step, 3400 + i * ml_step
        yield from ("--track", f"{ap},0,{ml}:{ap + 500},4600,{ml + 400}")


def series(depths: str, spacing: int, *flags: object) -> tuple[object, ...]:
    return "--depth-range", depths, "--spacing", spacing, *flags


# With the seeds of each. Those from 100 up took no part in choosing the method's constants.
BRAINS = {
    "coronal, 100 µm apart": (series("5000:8000", 100, *FOUR_RANDOM), (1, 2, 3)),
    "the same, held out": (series("4000:7000", 100, *FOUR_RANDOM), (101, 102, 103, 104)),
    "coronal, 200 µm apart": (series("4000:9000", 200, *FOUR_RANDOM), (4, 5)),
    "four shanks, side by side": (series("6000:8000", 100, *shanks(0, 250)), (6,)),
    "four shanks, front to back": (series("6000:8400", 100, *shanks(250, 0)), (7, 41, 42, 43)),
    "sagittal, held out": (series("2200:4800", 100, "--plane", "sagittal", *FOUR_RANDOM), (105,)),
    "horizontal": (series("400:6000", 150, "--plane", "horizontal", *FOUR_RANDOM), (8,)),
}
# Real series and their channels. The last two were held out.
WITHOUT_TRACKS = {"tracer": 3, "dapi": 2, "sagittal": 1, "md787_nissl": 1}


def write_clicks(truth: Truth, table: Path) -> None:
    random = np.random.default_rng(1)
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["track", "file", "x", "y"])
        for track, (entry, tip) in enumerate(truth.tracks()):
            for name, *pixel in truth.clicks(entry, tip):
                sd = CLICK_SD_UM / float(truth.rows[name]["pixel_size_um"])
                writer.writerow([track, name, *random.normal(np.array(pixel), sd)])


def figures(brains: list[Path], placed: str, clicked: bool) -> tuple[str, ...]:
    errors, true_count, found_count = [], 0, 0
    for work in brains:
        truth = Truth(work / "cuts")
        write_clicks(truth, work / "clicks.csv")
        source = ("--points", work / "clicks.csv") if clicked else ("--channel", "DiI")
        jetmatch("tracks", work / placed, *source)
        found = list(track_ends(work / placed / "tracks.csv"))
        found_count += len(found)
        for true in truth.tracks():
            true_count += 1
            apart = [np.linalg.norm((true - other).mean(axis=0)) for other in found]
            if apart and min(apart) < SAME_UM:
                nearest = int(np.argmin(apart))
                if track_errors(true, found[nearest])[1] < SAME_DEG:
                    errors.append(track_errors(true, found.pop(nearest)))
    (tip, angle), (worst_tip, worst_angle) = np.quantile(
        errors or [(np.nan,) * 2], [0.5, 1], axis=0
    )
    return (
        f"{len(errors)} of {true_count}",
        str(found_count - len(errors)),
        f"{tip:.0f} ({worst_tip:.0f})",
        f"{angle:.1f} ({worst_angle:.1f})",
    )


def simulated(work: Path) -> Iterator[tuple[str, ...]]:
    atlases = {"template": import_template_only(work / "atlas"), "Nissl": MOUSE}
    for name, (flags, seeds) in BRAINS.items():
        plane = flags[flags.index("--plane") + 1] if "--plane" in flags else "coronal"
        brains = [work / str(seed) for seed in seeds]
        for brain in brains:
            cutting = *LOOK, *HANDLING, *flags, "--seed", brain.name
            jetmatch("atlas", "cut", MOUSE, "--out", brain / "cuts", *cutting)
        for reference, atlas in atlases.items():
            for brain in brains:
                placing = "--atlas", atlas, "--plane", plane, "--out", brain / reference
                jetmatch("place", brain / "cuts", *placing)
            for source in ("dye", "clicks"):
                yield name, reference, source, *figures(brains, reference, source == "clicks")


def real(work: Path) -> Iterator[tuple[object, ...]]:
    for name, channels in WITHOUT_TRACKS.items():
        flags = ("--plane", "sagittal", "--independent") if name == "sagittal" else ()
        jetmatch("place", SECTIONS / name, "--atlas", MOUSE, "--out", work / name, *flags)
        for channel in range(1, channels + 1):
            cost = jetmatch("tracks", work / name, "--channel", channel)
            found = len(track_ends(work / name / "tracks.csv"))
            yield name, channel, found, f"{cost.cpu_seconds:.1f}"


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Simulated tracks in bent, tilted Nissl cuts: median (largest) error",
            ["sections", "placed in", "from", "found", "false", "tip, µm", "direction, °"],
            simulated(Path(folder)),
        )
        print_table(
            "Real series that have no track",
            ["series", "channel", "tracks found", "CPU s"],
            real(Path(folder)),
        )


if __name__ == "__main__":
    main()
