"""The tracks of probes and fibres through placed sections."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from ._call import PathLike, Result, as_path, run
from ._keywords import keywords_of
from .counting import PointTable, _as_file, _placed
from .options import Running
from .sections import Placement
from .table import Table, Tabular


class TracksOptions(Running, total=False):
    channel: int | str
    pixel_size: float
    images: PathLike


class Tracks(Result, Tabular):
    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: How many images and clicked tracks could not be used. Each gave a warning.
        self.failed_inputs: int = result.failed_inputs

    @property
    def table(self) -> Table:
        return Table(*self._result.table())

    @property
    def tracks(self) -> Table:
        """The rows of tracks.csv: each track's entry, tip, angles and error."""
        return self.table

    @property
    def regions(self) -> Table:
        """The rows of track_regions.csv: the regions along each track, from its entry."""
        return Table(*self._result.regions())

    @property
    def sites(self) -> Table:
        """The rows of track_sites.csv: each recording site with its region."""
        return Table(*self._result.sites())

    @property
    def points(self) -> Table:
        """The rows of track_points.csv: the dye or clicks that each track rests on."""
        return Table(*self._result.points())

    @property
    def summary(self) -> str:
        """What the program prints."""
        return str(self._result.summary())

    def __repr__(self) -> str:
        return self.summary


@keywords_of("tracks")
def tracks(
    placement: Placement | PathLike,
    *,
    points: PointTable | None = None,
    depth: float | Mapping[str, float] | Mapping[int, float] | None = None,
    sites: PointTable | None = None,
    atlas: PathLike | None = None,
    out: PathLike | None = None,
    **options: Unpack[TracksOptions],
) -> Tracks:
    """Fits straight tracks to the dye in a channel or to clicked points, and lists their regions.

    `placement` is a result of `place`, its folder, or a QuickNII, VisuAlign or DeepSlice series.
    `points` is a file or data frame with the columns file, x, y and perhaps track. `depth` is how
    many µm the probes went in: one number, or one for each track's name. `sites` is
    "neuropixels-1", "neuropixels-2", or a file or data frame with the column from_tip_um.
    Nothing is written unless `out` names a folder.
    """
    given, brain = _placed(placement, atlas)
    if isinstance(depth, Mapping):
        given["depth"] = [f"{name}={um}" for name, um in depth.items()]
    elif depth is not None:
        given["depth"] = [str(depth)]
    with tempfile.TemporaryDirectory(prefix="jetmatch-") as scratch:
        if points is not None:
            given["points"] = _as_file(points, Path(scratch, "points"))
        if isinstance(sites, str) and not os.path.isfile(as_path(sites)):
            given["sites"] = sites
        elif sites is not None:
            given["sites"] = str(_as_file(sites, Path(scratch, "sites")))
        result = run("tracks_of" if brain else "tracks", options, *brain, **given)
    return Tracks(result, options, out)
