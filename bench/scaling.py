"""Every command on a small input and on ten times as much, through the program and Python."""

import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import PROGRAM, print_table, require_data
from harness import jetmatch as program
from placed import MOUSE

sys.path.insert(0, str(PROGRAM.parent / "python"))
import jetmatch

# A command, what it is given by position, and its flags as keywords.
Job = tuple[str, list[Any], dict[str, Any]]

SECTIONS, ANIMALS, OBJECTS, SIDE_PX = 4, 4, 10, 256


def jobs(work: Path, times: int) -> Iterator[Job]:
    """Each may use what the earlier ones wrote. All inputs are simulated."""
    scans, results, drawings = work / "scans", work / "results", work / "drawings"
    cut = {"count": SECTIONS * times, "depth_range": f"5000:{5000 + 100 * SECTIONS * times}"}
    dyes = {"cells": True, "pixel_size": 4, "track": "5000,0,7400:5400,4000,7000"}
    looks = {"reference": "nissl", "bend": 100, "rotation_range": 20, "seed": 31}
    yield "atlas cut", [MOUSE], cut | dyes | looks | {"out": scans}
    yield "place", [scans], {"atlas": MOUSE, "out": results}
    yield "detect", [scans], {"channel": "cFos", "out": work / "cells.csv"}
    yield "regions", [results], {"points": work / "cells.csv", "out": results}
    yield "tracks", [results], {"channel": "DiI", "out": results}
    for kind in ("figures", "atlas-space"):
        yield "export", [results], {"as": kind, "out": work / kind}
    yield "stack", [scans], {"out": work / "stack"}

    design = ["brain,group,results"]
    for n in range(ANIMALS * times):
        (work / f"m{n}").mkdir()
        for name in ("regions.csv", "provenance.json"):
            (work / f"m{n}" / name).symlink_to(work.parent / "1" / "results" / name)
        design.append(f"m{n},{'ab'[n % 2]},m{n}")
    (work / "design.csv").write_text("\n".join(design))
    yield "groups", [work / "design.csv"], {"out": work / "groups"}

    yield "stimuli", [], {"objects": OBJECTS * times, "out": drawings}
    intact, gallery = drawings / "intact", work.parent / "1" / "drawings" / "intact"
    yield "jets", [intact], {"out": work / "jets.npy"}
    yield "identify", [intact], {"gallery": gallery, "out": work / "ranks.csv"}
    yield "compare", [intact], {"out": work / "matrix.csv"}
    size = {"size": round(SIDE_PX * times**0.5), "field": "narrow"}
    yield "fields", [min(intact.iterdir())], size | {"out": work / "fields"}


def costs(job: Job) -> tuple[float, float, float]:
    """CPU seconds of the program and of Python, and the program's peak megabytes."""
    command, inputs, options = job
    flags: list[object] = []
    for name, value in options.items():
        flags += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    cost = program(*command.split(), *inputs, *flags, "--threads", 1)
    keywords = {"as_" if name == "as" else name: value for name, value in options.items()}
    function = getattr(jetmatch, {"jets": "describe"}.get(command, command.replace(" ", "_")))
    start = time.process_time()
    function(*inputs, **keywords, threads=1)
    return cost.cpu_seconds, time.process_time() - start, cost.peak_mb


def rows(work: Path) -> Iterator[list[str]]:
    for times in (1, 10):
        (work / str(times)).mkdir()
    for small, large in zip(jobs(work / "1", 1), jobs(work / "10", 10), strict=True):
        pairs = zip(costs(small), costs(large), (2, 2, 0), strict=True)
        name = " ".join([small[0], small[2].get("as", "")]).strip()
        yield [name, *(f"{a:.{digits}f}; {b:.{digits}f}" for a, b, digits in pairs)]


if __name__ == "__main__":
    require_data()
    warnings.simplefilter("ignore", jetmatch.JetmatchWarning)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "Each command, on one thread: a small input; ten times as much",
            ["command", "program, s", "Python, s", "peak MB"],
            rows(Path(scratch)),
        )
