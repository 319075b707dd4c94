"""Many brains at once, on a Dask cluster: `pip install jetmatch[dask]`."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median_low
from typing import TYPE_CHECKING, Any, Unpack

from . import _core
from ._brain_task import BrainOutcome, BrainTask
from ._call import PATH_FLAGS, JetmatchWarning, PathLike, as_path, paths
from ._keywords import keywords_of
from .atlases import atlas_fetch, atlas_list
from .brainglobe import atlas_argument
from .options import PlaceOptions
from .table import Table, Tabular

if TYPE_CHECKING:
    from distributed import Client

SECTION_STATUSES = ("ok", "check", "failed", "excluded")
BRAIN_COLUMNS = ("brain", "status", *(f"sections_{each}" for each in SECTION_STATUSES), "note")
COUNT_COLUMNS = ("region_id", "acronym", "side", "class", "count")
# With how the header of each starts.
TABLE_NAMES = {
    "cohort.csv": ("brain", *COUNT_COLUMNS[:2]),
    "brains.csv": BRAIN_COLUMNS,
    "cohort_design.csv": ("results", "brain"),
}
# The brains on which detection's settings are found.
MOST_PILOTS = 3
FOUND_SETTINGS = {"diameter_um": "diameter", "diameter_px": "diameter_px", "threshold": "threshold"}


@dataclass(frozen=True)
class Brain:
    """A brain that needs more than its folder: its own tables of cells, or keywords of `place`."""

    inputs: PathLike | Iterable[PathLike]
    points: PathLike | Iterable[PathLike] = ()
    options: PlaceOptions = field(default_factory=lambda: PlaceOptions())


@dataclass(frozen=True)
class Cohort(Tabular):
    #: The regions.csv of every finished brain, after a column `brain`.
    counts: Table
    #: Each brain's status (done, skipped or failed), its sections by status, and why it failed.
    brains: Table
    #: The table that `groups` takes, if the brains came from a design table.
    design: Path | None = None

    @property
    def table(self) -> Table:
        return self.counts

    @property
    def failed(self) -> dict[str, str]:
        """The reason for each brain that failed."""
        return {row.brain: row.note for row in self.brains if row.status == "failed"}

    def _repr_html_(self) -> str:
        return self.brains._repr_html_()


@keywords_of("place")
def batch(
    brains: PathLike | Iterable[PathLike] | Mapping[str, PathLike | Brain],
    out: PathLike,
    *,
    client: "Client | None" = None,
    atlas: PathLike = "allen-mouse",
    points: str | Mapping[str, PathLike | Iterable[PathLike]] | None = None,
    detect: int | str | Sequence[int | str] | None = None,
    diameter: float | Sequence[float] | None = None,
    threshold: float | Sequence[float] | None = None,
    measure: int | str | Sequence[int | str] | None = None,
    signal_threshold: float | Sequence[float] | None = None,
    **options: Unpack[PlaceOptions],
) -> Cohort:
    """Places and counts many brains, one task a brain, and gathers one table.

    `brains` are folders of sections, {name: folder or Brain}, or a design table with the columns
    brain, group and scans. Each gets the results of `place` and `regions` in `out`/name, and
    cohort.csv and brains.csv go in `out`. `points` is a pattern for the tables of cells within
    each brain's folder, such as "*.csv", or {name: tables}.

    `detect`, `diameter`, `threshold`, `measure` and `signal_threshold` are those of `regions`. A
    diameter or threshold that is left out is found on three brains, and held for all.

    A brain whose files and options are unchanged is skipped, and one that fails is reported in
    the result. `client` defaults to Dask's current one, or else the work is done here. On a
    cluster each task takes one thread unless `threads` says otherwise.
    """
    client = client or _current_client()
    shared: dict[str, Any] = {**options, "atlas": _ready_atlas(atlas)}
    threads = shared.pop("threads", 1 if client else None)
    progress = shared.pop("progress", None)
    design = None
    if isinstance(brains, str | os.PathLike):
        design, brains = _read_design(as_path(brains))
    named = _named(brains)
    counting = {"detect": detect, "diameter": diameter, "threshold": threshold}
    counting |= {"measure": measure, "signal_threshold": signal_threshold}
    tables = points if isinstance(points, Mapping) else {}
    if strangers := set(tables) - set(named):
        raise ValueError(f"points names {', '.join(sorted(strangers))}, which is not a brain.")

    _refuse_to_replace_tables(as_path(out))

    tasks = {}
    for name, brain in named.items():
        placing = _checked(shared | dict(brain.options))
        tasks[name] = BrainTask(
            inputs=paths(brain.inputs),
            points=paths(brain.points) or paths(tables.get(name, ())),
            point_pattern=points if isinstance(points, str) else None,
            out=as_path(out) / name,
            place_options=placing,
            regions_options=counting | {"pixel_size": placing.get("pixel_size")},
            threads=threads,
        )

    if detect is not None and (diameter is None or threshold is None):
        tasks = _with_shared_settings(tasks, client)

    outcomes: dict[str, BrainOutcome] = {}
    for name, fetch in _on_cluster(tasks, client) if client else tasks.items():
        try:
            outcomes[name] = fetch()
        except Exception as error:  # Whatever befalls one brain's worker, the others are kept.
            outcomes[name] = BrainOutcome()
            outcomes[name].fail(error)
        if progress:
            progress("Brains", len(outcomes), len(tasks))

    cohort = _gather({name: outcomes[name] for name in tasks})
    cohort.counts.save(as_path(out) / "cohort.csv")
    cohort.brains.save(as_path(out) / "brains.csv")
    if design is not None:
        design.save(as_path(out) / "cohort_design.csv")
        cohort = replace(cohort, design=as_path(out) / "cohort_design.csv")
    for name in tasks:
        for message in outcomes[name].warnings:
            warnings.warn(f"{name}: {message}", JetmatchWarning, stacklevel=2)
        if reason := outcomes[name].failure:
            warnings.warn(f"{name} failed: {reason}", JetmatchWarning, stacklevel=2)
    return cohort


def _current_client() -> "Client | None":
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            client: Client = distributed.default_client()
            return client
    return None


def _ready_atlas(atlas: PathLike) -> str | None:
    """Any download happens here, once: a cluster's nodes often have no network."""
    if any(row.name == atlas and row.status == "available" for row in atlas_list()):
        atlas_fetch(str(atlas))
    return atlas_argument(atlas)


def _read_design(path: Path) -> tuple[Table, dict[str, Brain]]:
    """The design as `groups` will take it, from the folder of results, and its brains."""
    if not path.is_file():
        raise TypeError(
            f"brains is the one path {path}, which is no design table; give a list of folders."
        )
    table, brains = _core.read_design(path)
    return Table(*table), {name: Brain(folder, points) for name, folder, points in brains}


def _with_shared_settings(
    tasks: dict[str, BrainTask], client: "Client | None"
) -> dict[str, BrainTask]:
    """Brains can be compared only if cells were sought in the same way in all of them."""
    listed = list(tasks.values())
    count = min(MOST_PILOTS, len(listed))
    pilots = [listed[(2 * i + 1) * len(listed) // (2 * count)] for i in range(count)]
    found: list[list[dict[str, Any]]] = []
    # The others stand in, one by one, if every pilot fails.
    for turn in [pilots, *([task] for task in listed if task not in pilots)]:
        jobs = {str(task.out): task.find_settings for task in turn}
        for _, fetch in _on_cluster(jobs, client) if client else jobs.items():
            with suppress(Exception):  # A worker that dies will do so again, and be reported.
                found += filter(None, [fetch()])
        if found:
            break
    else:
        return tasks
    channels = list(zip(*found, strict=True))
    shared = {
        flag: [median_low(each[key] for each in channel) for channel in channels]
        for key, flag in FOUND_SETTINGS.items()
        if all(key in each for channel in channels for each in channel)
    }
    return {
        name: replace(task, regions_options=task.regions_options | shared)
        for name, task in tasks.items()
    }


def _named(brains: Iterable[PathLike] | Mapping[str, PathLike | Brain]) -> dict[str, Brain]:
    pairs: Iterable[tuple[object, PathLike | Brain]]
    if isinstance(brains, Mapping):
        pairs = brains.items()
    else:
        pairs = [(Path(os.path.normpath(folder)).name, folder) for folder in paths(brains)]
    named: dict[str, Brain] = {}
    for key, brain in pairs:
        name = str(key)
        if name in ("", "..", *TABLE_NAMES) or Path(name).name != name:
            raise ValueError(f"A brain's name is also its folder's, so it cannot be {name!r}.")
        if name in named:
            raise ValueError(f"Two brains are called {name}. Name them, as {{name: folder}}.")
        named[name] = brain if isinstance(brain, Brain) else Brain(brain)
    if not named:
        raise ValueError("brains is empty; give a folder for each.")
    return named


def _refuse_to_replace_tables(out: Path) -> None:
    """These are names that people give to tables of their own."""
    for name, header in TABLE_NAMES.items():
        path = out / name
        if path.exists() and not path.read_bytes().startswith(",".join(header).encode()):
            raise FileExistsError(
                f"{path} is not a result of ours, and would be replaced by one. "
                "Rename it, or give another `out`."
            )


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    """Refuses a mistyped keyword once, and not on every worker."""
    if unknown := set(options) - {*PlaceOptions.__annotations__, "atlas"}:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")
    return options | {name: as_path(options[name]) for name in PATH_FLAGS if options.get(name)}


def _on_cluster(
    tasks: Mapping[str, Callable[[], Any]], client: "Client"
) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Dask runs a task again if its worker dies, and gives up on one that kills several."""
    from distributed import as_completed

    names = {client.submit(task, pure=False): name for name, task in tasks.items()}
    try:
        for future in as_completed(names, loop=client.loop):
            yield names[future], future.result
    finally:
        client.cancel(list(names))


def _gather(outcomes: Mapping[str, BrainOutcome]) -> Cohort:
    columns, counts, brains = list(COUNT_COLUMNS), [], []
    for name, outcome in outcomes.items():
        if outcome.failure:
            brains.append((name, "failed", *(None for _ in SECTION_STATUSES), outcome.failure))
            continue
        columns = outcome.record["columns"]
        counts += [(name, *row) for row in outcome.record["rows"]]
        sections = (outcome.record["sections"].get(status, 0) for status in SECTION_STATUSES)
        brains.append((name, "skipped" if outcome.skipped else "done", *sections, ""))
    return Cohort(Table(["brain", *columns], counts), Table(BRAIN_COLUMNS, brains))
