"""Groups of animals, compared region by region."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

from ._call import PathLike, as_path, run
from ._keywords import keywords_of
from .brainglobe import atlas_argument
from .cohort import Cohort
from .counting import RegionChoice, _choice_file, _repeated
from .options import Running
from .sections import SectionsResult
from .table import Table


class GroupsOptions(Running, total=False):
    level: int | Literal["finest"]
    sides: str
    quantity: Literal["density", "mean_intensity", "corrected_mean", "area_fraction"]
    test: Literal["welch", "permutation"]
    doubtful: bool
    min_area: float
    plate: float | Sequence[float]


class Groups(SectionsResult):
    """In a notebook it shows as the page, with its figures."""

    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: Why each animal that could not be read was left out. Each gave a warning.
        self.failures: list[str] = result.failures()

    @property
    def statistics(self) -> Table:
        """The rows of statistics.csv: each pair of groups in each region, the least p first."""
        return self.table

    @property
    def animals(self) -> Table:
        """The rows of animals.csv: each animal's value in each region that it shows."""
        return Table(*self._result.animals())

    @property
    def sides(self) -> Table:
        """The rows of sides.csv: one side against the other. Empty if sides are pooled."""
        return Table(*self._result.sides())

    @property
    def quality(self) -> Table:
        """The rows of quality.csv: each animal's sections and missing values."""
        return Table(*self._result.quality())

    def _section_count(self) -> int:
        return 0


@keywords_of("groups")
def groups(
    design: PathLike | Cohort,
    *,
    regions: RegionChoice | None = None,
    atlas: PathLike | None = None,
    out: PathLike | None = None,
    **options: Unpack[GroupsOptions],
) -> Groups:
    """Compares groups of animals in each region, with the animal as the unit.

    `design` is a table with the columns brain, group and results, or what `batch` returned for a
    design table. `regions` is a file, a list of acronyms or {name: acronyms}. `atlas` is for one
    that has moved. Nothing is written unless `out` names a folder.
    """
    table = design.design if isinstance(design, Cohort) else design
    if table is None:
        raise ValueError("This cohort has no groups. Give `batch` a design table.")
    given: dict[str, object] = {"design": as_path(table), "atlas": atlas_argument(atlas)}
    if (level := options.get("level")) is not None:
        given["level"] = str(level)
    with tempfile.TemporaryDirectory(prefix="jetmatch-") as scratch:
        given["regions"] = _choice_file(regions, Path(scratch))
        return Groups(run("groups", options, **given, **_repeated(options)), options, out)
