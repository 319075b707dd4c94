"""Becomes the native program, after converting any files that it cannot read."""

import os
import signal
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from .instrument_files import CONVERSIONS, holds_instrument_files

PROGRAM = Path(__file__).parent.parent / "jetmatch" / "bin" / "jetmatch"

READS_SCANS = ("place", "stack", "detect", "jets", "fields", "compare", "identify")
READS_RESULTS = ("review", "regions", "tracks", "export")
INTERRUPTED = 130


def main() -> None:
    arguments = sys.argv[1:]
    try:
        if _may_need_bioio(arguments):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            from jetmatch._program import prepared

            arguments = prepared(arguments)
    except KeyboardInterrupt:
        print("cancelled", file=sys.stderr)
        sys.exit(INTERRUPTED)
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *arguments])


def _may_need_bioio(arguments: list[str]) -> bool:
    """Takes every word for a path, so it may say yes in vain."""
    if not arguments or arguments[0] not in READS_SCANS + READS_RESULTS:
        return False
    if "--help" in arguments or "-h" in arguments:
        return False
    words = [
        part for word in arguments for part in word.split("=", 1 if word.startswith("--") else 0)
    ]
    paths = [Path(word) for before, word in pairwise(words) if word and before != "--out"]
    if arguments[0] in READS_RESULTS and any(map(_was_placed_from_conversions, paths)):
        return True
    return any(map(holds_instrument_files, paths))


def _was_placed_from_conversions(path: Path) -> bool:
    with suppress(OSError):
        folder = path.parent if path.is_file() else path
        return f"/{CONVERSIONS}/".encode() in (folder / "placement.json").read_bytes()
    return False
