"""Regions of placed sections, and the cells in them."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, Unpack

import numpy as np
from numpy.typing import NDArray

from ._call import PathLike, as_path, call, run
from ._keywords import keywords_of
from .brainglobe import atlas_argument
from .microscopy import refresh_conversions
from .options import RegionsOptions
from .sections import Placement, SectionsResult
from .table import Table

if TYPE_CHECKING:
    import pandas

PointTable: TypeAlias = Union[PathLike, "pandas.DataFrame"]


class Regions(SectionsResult):
    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: How many tables and images could not be used. Each gave a warning.
        self.failed_inputs: int = result.failed_inputs

    @property
    def regions(self) -> Table:
        """The rows of regions.csv: totals by region, side and class."""
        return self.table

    @property
    def points(self) -> Table:
        """The rows of points.csv: each point with its place in the atlas."""
        return Table(*self._result.points())

    def labels(self, file: str) -> NDArray[np.uint32]:
        """The region id of every pixel of an image, named as in the `file` column."""
        files = self._result.files()
        if file not in files:
            raise KeyError(f"{file} is not among the placed images, such as {files[0]}.")
        ids = call(self._result.labels, self._running, files.index(file))
        return np.asarray(ids).view(np.uint32)

    def _section_count(self) -> int:
        return len(self._result.files())


@keywords_of("regions")
def regions(
    placement: Placement | PathLike,
    *,
    points: PointTable | Iterable[PointTable] = (),
    atlas: PathLike | None = None,
    out: PathLike | None = None,
    **options: Unpack[RegionsOptions],
) -> Regions:
    """Labels the regions of placed sections, and counts cells in them.

    `placement` is a result of `place`, its folder, or a QuickNII, VisuAlign or DeepSlice series.
    `points` are files or data frames with the columns file, x and y. `atlas` defaults to the one
    that `place` used. Nothing is written unless `out` names a folder.
    """
    given: dict[str, object] = {"atlas": atlas_argument(atlas)}
    brain = []
    series = placement._saved_folder() if isinstance(placement, Placement) else as_path(placement)
    if series:
        given["input"] = series
        refresh_conversions(_scans_of(series if series.is_dir() else series.parent))
    elif isinstance(placement, Placement):
        brain = [placement._result]
        refresh_conversions(placement._files)
    is_one = isinstance(points, str | os.PathLike) or hasattr(points, "to_csv")
    tables: Any = [points] if is_one else points
    with tempfile.TemporaryDirectory(prefix="jetmatch-") as scratch:
        files = [_as_file(table, Path(scratch, str(i))) for i, table in enumerate(tables)]
        result = run("regions_of" if brain else "regions", options, *brain, points=files, **given)
    return Regions(result, options, out)


def _scans_of(results: Path) -> list[Path]:
    try:
        sections = json.loads((results / "placement.json").read_bytes())["sections"]
        return [Path(each["path"]) for each in sections if isinstance(each.get("path"), str)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # The library says what is wrong with it.


def _as_file(table: PointTable, folder: Path) -> Path:
    if isinstance(table, str | os.PathLike):
        return as_path(table)
    folder.mkdir()
    table.to_csv(folder / "points.csv", index=False)
    return folder / "points.csv"
