"""Figures, volumes in the atlas, and files for other programs' viewers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Unpack

from ._call import PathLike, as_path, run
from ._keywords import keywords_of
from .counting import _placed
from .options import Running
from .sections import Placement


class ExportOptions(Running, total=False):
    voxel_size: float
    fill: float
    doubtful: bool
    damage: PathLike
    pixel_size: float
    images: PathLike


def _texts(given: str | int | Iterable[str | int]) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [str(given)]
    return [str(each) for each in given]


@keywords_of("export")
def export(
    placement: Placement | PathLike,
    as_: Literal["figures", "atlas-space", "napari", "brainrender"],
    out: PathLike,
    *,
    sections: str | int | Iterable[str | int] = (),
    channel: str | int | Iterable[str | int] = (),
    regions: str | Iterable[str] = (),
    counts: PathLike | None = None,
    atlas: PathLike | None = None,
    **options: Unpack[ExportOptions],
) -> Path:
    """Writes placed sections, with their cells and tracks, into the folder `out`, and returns it.

    `placement` is a result of `place`, its folder, or a QuickNII, VisuAlign or DeepSlice series.
    `as_` is the program's --as. `sections` are images' names or sections' numbers, `channel` is
    one or several, and `regions` are the acronyms to name in figures. Cells and tracks are those
    that were saved beside the placement, or else in the folder `counts`.
    """
    given, brain = _placed(placement, atlas)
    given |= {
        "as": as_,
        "out": as_path(out),
        "sections": _texts(sections),
        "channel": _texts(channel),
        "regions": _texts(regions),
        "counts": None if counts is None else as_path(counts),
    }
    run("export_of" if brain else "export", options, *brain, **given)
    return as_path(out)
