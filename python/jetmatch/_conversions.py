"""The OME-TIFFs in the cache, each with a record of what it was made from."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from _jetmatch_launcher.instrument_files import CONVERSIONS

from . import _core
from ._files import staged
from ._ome_tiff import write_scenes
from ._scenes import scenes_of

# Earlier results refer to a file for each scene.
COPY_NAME = re.compile(r"(?P<file>.*?)(_scene(?P<scene>\d+))?\.ome\.tif", re.DOTALL)


def conversions_folder() -> Path:
    return (_core.cache_folder() / CONVERSIONS).resolve()


def copy_of(file: Path) -> Path:
    folder = hashlib.sha256(os.fsencode(file.parent)).hexdigest()[:16]
    return conversions_folder() / folder / f"{file.name}.ome.tif"


def source_of(copy: Path) -> Path | None:
    source = _record(copy).get("source") if COPY_NAME.fullmatch(copy.name) else None
    return Path(source) if source else None


def mark_used(copy: Path) -> None:
    """The cache is trimmed by the age of these folders."""
    with suppress(OSError):  # It may not exist yet, or be someone else's.
        os.utime(copy.parent)


def bring_up_to_date(copy: Path, file: Path, announce: Callable[[Path], None]) -> None:
    mark_used(copy)
    stamp = _stamp(file)
    if copy.exists() and _stamps(copy).get(copy.name) == stamp:
        return
    wanted = _parts(copy)["scene"]
    scenes = [scene for number, scene in scenes_of(file) if not wanted or number == int(wanted)]
    if not scenes:
        raise ValueError(f"it no longer has a scene {wanted}.")
    announce(file)
    with staged(copy) as draft:
        write_scenes(scenes, draft)
    record = {"source": str(file), "stamps": _stamps(copy) | {copy.name: stamp}}
    with staged(_record_path(copy)) as draft:
        draft.write_text(json.dumps(record))


def _stamp(file: Path) -> str:
    parts = [each for each in file.rglob("*") if each.is_file()] if file.is_dir() else [file]
    states = [each.stat() for each in parts]
    latest = max((state.st_mtime_ns for state in states), default=0)
    return f"{_core.version} {sum(state.st_size for state in states)} {latest}"


def _stamps(copy: Path) -> dict[str, str]:
    record = _record(copy)
    earlier_form = dict.fromkeys(record.get("scenes", ()), record.get("stamp"))
    return dict(record.get("stamps", earlier_form))


def _record(copy: Path) -> dict[str, Any]:
    path = _record_path(copy)
    return dict(json.loads(path.read_text())) if path.exists() else {}


def _record_path(copy: Path) -> Path:
    return copy.with_name(f"{_parts(copy)['file']}.json")


def _parts(copy: Path) -> re.Match[str]:
    parts = COPY_NAME.fullmatch(copy.name)
    assert parts
    return parts
