"""Converts what a command line names, for the `jetmatch` command that pip installs."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from _jetmatch_launcher.program import PROGRAM, READS_RESULTS

from ._call import as_path, warnings_into
from ._stand_ins import StandIns
from .microscopy import scans_of

# The flags whose values may be scans, or lie among them.
SCAN_FLAGS = ("--images", "--gallery", "--damage")


def prepared(arguments: list[str]) -> list[str]:
    """The same arguments, with stand-ins for the paths that the program cannot read."""
    stand_ins = StandIns(lambda file: print(f"converting {file}", file=sys.stderr))
    reopens = arguments[0] in READS_RESULTS
    scans: dict[int, tuple[str, Path]] = {}
    results = []
    for index, flag, value in _values(arguments):
        if flag is None and reopens:
            results += scans_of(as_path(value))
        elif value and (flag is None or flag in SCAN_FLAGS):
            scans[index] = arguments[index].removesuffix(value), Path(value)

    arguments, said = list(arguments), list[str]()
    try:
        with warnings_into(said):
            stand_ins.refresh(results)
            found = stand_ins.of([path for _, path in scans.values()])
        for (index, (before, path)), stand_in in zip(scans.items(), found, strict=True):
            if stand_in != path:
                arguments[index] = before + str(stand_in)
    except ModuleNotFoundError as error:  # The program can still read the other inputs.
        said.append(str(error))
    except OSError as error:
        said.append(f"nothing can be converted: {error}. Set JETMATCH_CACHE to another folder.")
    for message in said:
        print(f"warning: {message}", file=sys.stderr)
    return arguments


def _values(arguments: list[str]) -> Iterator[tuple[int, str | None, str]]:
    """(index, its flag if any, value). The program's help says which flags take a value."""
    manual = subprocess.run([PROGRAM, arguments[0], "--help"], capture_output=True, text=True)
    with_value = re.findall(r"^  (--\S+) \S", manual.stdout, re.MULTILINE)
    flag, flags_ended = None, False
    for index, word in enumerate(arguments[1:], 1):
        if flag or flags_ended or not word.startswith("--"):
            yield index, flag, word
            flag = None
        elif "=" in word:
            name, value = word.split("=", 1)
            yield index, name, value
        else:
            flag = word if word in with_value else None
            flags_ended = word == "--"
