"""Regions of placed sections, and the cells in them."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, Unpack

import numpy as np
from numpy.typing import NDArray

from ._call import PathLike, Result, as_path, call, run
from ._images import Images, sources
from ._keywords import keywords_of
from .brainglobe import atlas_argument
from .microscopy import refresh_conversions, scans_of
from .options import DetectOptions, RegionsOptions
from .sections import Placement, SectionsResult
from .table import Table, Tabular

if TYPE_CHECKING:
    import pandas

PointTable: TypeAlias = Union[PathLike, "pandas.DataFrame", "Cells"]
RegionChoice: TypeAlias = PathLike | Iterable[str] | Mapping[str, str | Iterable[str]]


REPEATED_FLAGS = (
    "channel",
    "detect",
    "measure",
    "diameter",
    "diameter_px",
    "threshold",
    "signal_threshold",
    "plate",
)


class Cells(Result, Tabular):
    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: How many images could not be used. Each gave a warning.
        self.failed_inputs: int = result.failed_inputs()
        #: For each channel: its class, background, diameter and threshold.
        self.settings: list[dict[str, Any]] = json.loads(result.settings())["detect"]

    @property
    def table(self) -> Table:
        """A row for each cell, and one with no position for each image that has none."""
        return Table(*self._result.table())

    def __repr__(self) -> str:
        return str(self._result.summary())


class Regions(SectionsResult):
    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: How many tables and images could not be used. Each gave a warning.
        self.failed_inputs: int = result.failed_inputs
        #: What counting.json holds.
        self.settings: dict[str, Any] = json.loads(result.settings())

    @property
    def regions(self) -> Table:
        """The rows of regions.csv: totals by region, side and class."""
        return self.table

    @property
    def section_regions(self) -> Table:
        """The rows of section_regions.csv: the same totals for each section."""
        return Table(*self._result.section_regions())

    @property
    def points(self) -> Table:
        """The rows of points.csv: each point with its place in the atlas."""
        return Table(*self._result.points())

    @property
    def injections(self) -> Table:
        """The rows of injections.csv: each site's centre and volume."""
        return Table(*self._result.injections())

    @property
    def injection_regions(self) -> Table:
        """The rows of injection_regions.csv: each site's share by region."""
        return Table(*self._result.injection_regions())

    def labels(self, file: str) -> NDArray[np.uint32]:
        """The region id of every pixel of an image, named as in the `file` column."""
        files = self._result.files()
        if file not in files:
            raise KeyError(f"{file} is not among the placed images, such as {files[0]}.")
        ids = call(self._result.labels, self._running, files.index(file))
        return np.asarray(ids).view(np.uint32)

    def _section_count(self) -> int:
        return len(self._result.files())


@keywords_of("detect")
def detect(
    inputs: Images, *, out: PathLike | None = None, **options: Unpack[DetectOptions]
) -> Cells:
    """Finds nuclei or cell bodies in images. `out` names a CSV file to write as well."""
    return Cells(run("detect", options, input=sources(inputs), **_repeated(options)), options, out)


@keywords_of("regions")
def regions(
    placement: Placement | PathLike,
    *,
    points: PointTable | Iterable[PointTable] = (),
    regions: RegionChoice | None = None,
    atlas: PathLike | None = None,
    out: PathLike | None = None,
    **options: Unpack[RegionsOptions],
) -> Regions:
    """Labels the regions of placed sections, and counts cells in them.

    `placement` is a result of `place`, its folder, or a QuickNII, VisuAlign or DeepSlice series.
    `points` are results of `detect`, or files or data frames with the columns file, x and y.
    `regions` is a file, a list of acronyms or {name: acronyms}, to total only those.
    `atlas` defaults to the one that `place` used. Nothing is written unless `out` names a folder.
    """
    given, brain = _placed(placement, atlas)
    given |= _repeated(options)
    is_one = isinstance(points, str | os.PathLike | Cells) or hasattr(points, "to_csv")
    tables: Any = [points] if is_one else points
    with tempfile.TemporaryDirectory(prefix="jetmatch-") as scratch:
        files = [_as_file(table, Path(scratch, str(i))) for i, table in enumerate(tables)]
        given["regions"] = _choice_file(regions, Path(scratch))
        result = run("regions_of" if brain else "regions", options, *brain, points=files, **given)
    return Regions(result, options, out)


def _placed(
    placement: Placement | PathLike, atlas: PathLike | None
) -> tuple[dict[str, object], list[Any]]:
    """The keywords that name placed sections, and the brain itself if no folder holds it."""
    given: dict[str, object] = {"atlas": atlas_argument(atlas)}
    series = placement._saved_folder() if isinstance(placement, Placement) else as_path(placement)
    if series:
        refresh_conversions(scans_of(series))
        return given | {"input": series}, []
    assert isinstance(placement, Placement)
    refresh_conversions(placement._files)
    return given, [placement._result]


def _repeated(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """The flags that take one value or several, as the program gets them."""
    return {
        name: [str(each) for each in np.atleast_1d(np.asarray(value, object))]
        for name, value in options.items()
        if name in REPEATED_FLAGS and value is not None
    }


def _choice_file(regions: RegionChoice | None, scratch: Path) -> Path | None:
    """What --regions takes: a file, or else a string of acronyms."""
    if regions is None:
        return None
    if isinstance(regions, str | os.PathLike):
        return as_path(regions) if as_path(regions).exists() else Path(regions)
    if isinstance(regions, Mapping):
        lists = {name: [own] if isinstance(own, str) else own for name, own in regions.items()}
        rows = [(name, each) for name, own in lists.items() for each in own]
        table = Table(["name", "acronym"], rows)
    else:
        table = Table(["acronym"], [(each,) for each in regions])
    table.save(scratch / "regions")
    return scratch / "regions"


def _as_file(table: PointTable, folder: Path) -> Path:
    if isinstance(table, str | os.PathLike):
        return as_path(table)
    folder.mkdir()
    if isinstance(table, Cells):
        table.save(folder / "points.csv")
    else:
        table.to_csv(folder / "points.csv", index=False)
    return folder / "points.csv"
