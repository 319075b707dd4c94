"""Many brains at once, on a Dask cluster: `pip install jetmatch[dask]`."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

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
TABLE_NAMES = ("cohort.csv", "brains.csv")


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
    brains: Iterable[PathLike] | Mapping[str, PathLike | Brain],
    out: PathLike,
    *,
    client: "Client | None" = None,
    atlas: PathLike = "allen-mouse",
    points: str | Mapping[str, PathLike | Iterable[PathLike]] | None = None,
    measure: int | str | None = None,
    **options: Unpack[PlaceOptions],
) -> Cohort:
    """Places and counts many brains, one task a brain, and gathers one table.

    `brains` are folders of sections, or {name: folder or Brain}. Each gets the results of `place`
    and `regions` in `out`/name, and cohort.csv and brains.csv go in `out`. `points` is a pattern
    for the tables of cells within each brain's folder, such as "*.csv", or {name: tables}.

    A brain whose files and options are unchanged is skipped, and one that fails is reported in
    the result. `client` defaults to Dask's current one, or else the work is done here. On a
    cluster each task takes one thread unless `threads` says otherwise.
    """
    client = client or _current_client()
    shared: dict[str, Any] = {**options, "atlas": _ready_atlas(atlas)}
    threads = shared.pop("threads", 1 if client else None)
    progress = shared.pop("progress", None)
    named = _named(brains)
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
            regions_options={"measure": measure, "pixel_size": placing.get("pixel_size")},
            threads=threads,
        )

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
    for table, file in zip((cohort.counts, cohort.brains), TABLE_NAMES, strict=True):
        table.save(as_path(out) / file)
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


def _named(brains: Iterable[PathLike] | Mapping[str, PathLike | Brain]) -> dict[str, Brain]:
    pairs: Iterable[tuple[object, PathLike | Brain]]
    if isinstance(brains, Mapping):
        pairs = brains.items()
    elif isinstance(brains, str | os.PathLike):
        raise TypeError(f"brains is the one path {brains}; give a list with a folder for each.")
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
    headers = (("brain", *COUNT_COLUMNS[:2]), BRAIN_COLUMNS)
    for name, header in zip(TABLE_NAMES, headers, strict=True):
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
    tasks: Mapping[str, BrainTask], client: "Client"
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
