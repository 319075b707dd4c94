"""Joins a room's sources into a few files: `join_sources.py SOURCE_ROOT FOLDER SOURCE...`.

The compiler then makes the templates that they share once. Sources are joined only where none can
see a name that is private to another, which is told from clang-format's layout. Prints what to
compile, as a list for CMake.
"""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# More would leave cores idle.
MOST_JOINED = 24

INCLUDE = re.compile(r'^#include (<.*>|"jetmatch/.*")', re.MULTILINE)
COMMENT_OR_TEXT = re.compile(r'//[^\n]*|"(?:\\.|[^"\\\n])*"')
ANONYMOUS = re.compile(r"^namespace \{$(.*?)^\}\s*// namespace$", re.MULTILINE | re.DOTALL)
DECLARED = re.compile(
    r"^(?!namespace |template )(?=[\w\[])(?:[^\n(={;<]|<[^\n=;]*>)*?"
    r"(\w+)(?: final)?(?:[({;]|\[\w*\]| [={:])",
    re.MULTILINE,
)
# Ours, a C library's, or the build's.
MACROS = re.compile(
    r"^#(?!include|pragma once)|^#include <(?!tbb/|fmt/).*\.h>|JETMATCH_", re.MULTILINE
)
# These bring in names that the line does not declare.
UNNAMED = re.compile(r"^(using namespace|static |enum (?!class)|\S.* operator\W)", re.MULTILINE)


@dataclass
class Source:
    path: Path
    includes: list[str]
    private: set[str]
    # Every name that it uses, and those that its headers declare.
    seen: set[str]
    alone: bool

    def suits(self, other: "Source") -> bool:
        clash = self.private & other.seen or other.private & self.seen
        return not (clash or self.alone or other.alone)


@cache
def read(path: Path, root: Path) -> Source:
    text = path.read_text(encoding="utf-8")
    includes = INCLUDE.findall(text)
    headers = [read(root / name.strip('"'), root) for name in includes if name.startswith('"')]
    code = COMMENT_OR_TEXT.sub("", text)
    seen = set[str]().union(*(header.seen for header in headers))
    alone = bool(MACROS.search(code)) or any(header.alone for header in headers)
    if path.suffix == ".h":
        return Source(path, includes, set(), seen | set(DECLARED.findall(code)), alone)
    private = DECLARED.findall(COMMENT_OR_TEXT.sub("", "".join(ANONYMOUS.findall(text))))
    private += re.findall(r"^using [\w:]+::(\w+);", code, re.MULTILINE)
    seen |= set(re.findall(r"(?<![\w.])\w+", code))
    return Source(path, includes, set(private), seen, alone or bool(UNNAMED.search(code)))


def grouped(sources: list[Source]) -> list[list[Source]]:
    groups: list[list[Source]] = []
    for source in sources:
        suitable = (g for g in groups if len(g) < MOST_JOINED and all(map(source.suits, g)))
        if group := next(suitable, None):
            group.append(source)
        else:
            groups.append([source])
    return groups


def join(group: list[Source], path: Path) -> Path:
    if len(group) == 1:
        return group[0].path
    # Headers come first, so that they see no source's private names.
    names = [*dict.fromkeys(name for source in group for name in source.includes)]
    text = "".join(f"#include {name}\n" for name in names + [f'"{each.path}"' for each in group])
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return path


if __name__ == "__main__":
    root, folder, *paths = map(Path, sys.argv[1:])
    groups = grouped([read(path, root) for path in paths])
    print(*(join(group, folder / f"{i}.cc") for i, group in enumerate(groups)), sep=";", end="")
