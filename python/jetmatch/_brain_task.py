"""The work on one brain of a cohort. It may run twice, or be killed, on any machine."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from _jetmatch_launcher.instrument_files import holds_instrument_files

from . import _core
from ._call import PATH_FLAGS, warnings_into
from ._files import staged
from .counting import regions
from .sections import place

RECORD_NAME = "batch.json"
RECORD_VERSION = 2
RESULT_TABLES = "sections.csv", "regions.csv", "section_regions.csv", "points.csv"
EDITED = "quicknii", "edits.json"


@dataclass
class BrainOutcome:
    record: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    skipped: bool = False
    failure: str | None = None

    def fail(self, error: Exception) -> None:
        self.failure = str(error) or type(error).__name__


@dataclass(frozen=True)
class BrainTask:
    inputs: list[Path]
    # Files, and patterns below the input folders.
    points: list[Path]
    point_pattern: str | None
    out: Path
    place_options: dict[str, Any]
    regions_options: dict[str, Any]
    threads: int | None

    def __call__(self) -> BrainOutcome:
        """Does what is not yet done. Work that is skipped gives its warnings again."""
        outcome = BrainOutcome()
        try:
            with warnings_into(outcome.warnings):
                self._count(self._place(outcome), outcome)
        except Exception as error:  # The warnings so far often say why.
            outcome.fail(error)
        return outcome

    def find_settings(self) -> list[dict[str, Any]]:
        """What detection chooses for each channel on this brain alone. Nothing if it fails."""
        with suppress(Exception), warnings_into([]):  # Counting the brain will say what is wrong.
            record = self._place(BrainOutcome())
            finding = self._counting_fingerprint([])
            if record.get("found") != finding:
                found = regions(self.out, threads=self.threads, **self.regions_options)
                record |= {"found": finding, "settings": found.settings["detect"]}
                self._write_record(record)
            return list(record["settings"])
        return []

    def _place(self, outcome: BrainOutcome) -> dict[str, Any]:
        record = self._read_record()
        placing = self._placing_fingerprint()
        if record.get("placed") == placing and self._has("placement.json", "sections.csv"):
            outcome.warnings += record["placing_warnings"]
            return record
        # Until the new record is written, nothing in the folder counts as finished.
        (self.out / RECORD_NAME).unlink(missing_ok=True)
        options: dict[str, Any] = {"accepted_in": self.out, **self.place_options}
        placed = place(self.inputs, threads=self.threads, **options)
        said = list(outcome.warnings)
        placed.save(self.out)
        statuses = Counter(placed.sections["status"])
        if not statuses["ok"] + statuses["check"]:
            raise RuntimeError(f"No section could be placed: {placed.sections[0].note}")
        record = {"version": RECORD_VERSION, "placed": placing, "sections": statuses}
        record["placing_warnings"] = said
        self._write_record(record)
        return record

    def _count(self, record: dict[str, Any], outcome: BrainOutcome) -> None:
        points = self._point_files()
        counting = self._counting_fingerprint(points)
        if record.get("counted") == counting and self._has("regions.csv"):
            outcome.warnings += record["counting_warnings"]
            outcome.record, outcome.skipped = record, True
            return
        self._write_record(record | {"counted": None})
        earlier = len(outcome.warnings)
        counted = regions(
            self.out, points=points, out=self.out, threads=self.threads, **self.regions_options
        )
        said = outcome.warnings[earlier:]
        if counted.failed_inputs:
            raise RuntimeError(" ".join(["Its counts would be incomplete.", *said]))
        table = counted.regions
        placed = json.loads((self.out / "placement.json").read_bytes())["sections"]
        record["sections"] = Counter(section["status"] for section in placed)
        record |= {"counted": counting, "columns": table.columns, "rows": table.rows}
        outcome.record = record | {"counting_warnings": said}
        self._write_record(outcome.record)

    def _counting_fingerprint(self, points: list[Path]) -> str:
        # People may have reviewed the brain since, refined its exports or changed a status.
        series = [path for path in self.out.glob("*.json") if path.name.startswith(EDITED)]
        return _fingerprint(self.regions_options, [*points, *series, self.out / "sections.csv"])

    def _has(self, *names: str) -> bool:
        return all((self.out / name).exists() for name in names)

    def _placing_fingerprint(self) -> str:
        if any(map(holds_instrument_files, self.inputs)):
            files = [file for path in self.inputs for file in self._files_in(path)]
        else:
            files = [path for path, _ in _core.list_files(self.inputs)]
        for given in filter(None, map(self.place_options.get, PATH_FLAGS)):
            files += self._files_in(Path(given))
        if os.path.isdir(atlas := self.place_options["atlas"]):
            files += [path for path in Path(atlas).iterdir() if path.is_file()]
        return _fingerprint(self.place_options, files)

    def _files_in(self, path: Path) -> list[Path]:
        if not path.is_dir():
            return [path]
        return [each for each in path.rglob("*") if each.is_file() and self.out not in each.parents]

    def _point_files(self) -> list[Path]:
        if self.points or self.point_pattern is None:
            return self.points
        found = {path for folder in self.inputs for path in folder.glob(self.point_pattern)}
        ours = {self.out / name for name in RESULT_TABLES}
        if not found - ours:
            raise FileNotFoundError(f"No table in {self.inputs[0]} matches {self.point_pattern}.")
        return sorted(found - ours)

    def _read_record(self) -> dict[str, Any]:
        path = self.out / RECORD_NAME
        try:
            record = dict(json.loads(path.read_text()))
        except FileNotFoundError:
            return {}
        except (TypeError, ValueError):
            record = {}
        if not isinstance(record.get("version"), int) or (
            record["version"] <= RECORD_VERSION and "placed" not in record
        ):
            raise FileExistsError(f"{path} is not a record of ours. Rename it, or delete it.")
        if record["version"] > RECORD_VERSION:
            raise RuntimeError(
                f"{path} is of version {record['version']}, and this jetmatch "
                f"reads version {RECORD_VERSION}. Update it, or choose another folder."
            )
        if record["version"] == 1:
            # Its rows lack the newer columns, so the brain is counted again.
            record |= {"version": RECORD_VERSION, "placing_warnings": [], "counted": None}
        return record

    def _write_record(self, record: dict[str, Any]) -> None:
        with staged(self.out / RECORD_NAME) as draft:
            draft.write_text(json.dumps(record))


def _fingerprint(options: dict[str, Any], files: Iterable[Path]) -> str:
    def stamp(path: Path) -> tuple[int, int] | None:
        return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None

    facts = [_core.version, options, {str(path): stamp(path) for path in files}]
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()
