"""Where `place` spends its time, told by its own reports of progress."""

import sys
import time
from collections import defaultdict
from typing import Any

from harness import PROGRAM

sys.path.insert(0, str(PROGRAM.parent / "python"))
import jetmatch

# A section's plane once the series' angle is known; then the rough warp and the fine one.
PLANE, WARP = ("placing", "checking faces", "fitting the order"), ("learning the stain", "warping")


def stage_seconds(inputs: Any, **options: Any) -> dict[str, float]:
    """CPU time for a section in each stage, on one thread, as the least of three runs."""

    def once() -> dict[str, float]:
        spent: dict[str, float] = defaultdict(float)
        last = time.process_time()

        def note(stage: str, done: int, _total: int) -> None:
            nonlocal last
            now = time.process_time()
            spent[stage] += (now - last) * (done > 0)
            last = now

        count = len(jetmatch.place(inputs, threads=1, progress=note, **options).sections)
        return {stage: seconds / count for stage, seconds in spent.items()}

    runs = [once() for _ in range(3)]
    return defaultdict(float, {stage: min(run[stage] for run in runs) for stage in runs[0]})
