"""The `jetmatch atlas` commands."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack

from . import _core
from ._call import PathLike, as_path, paths, run
from ._keywords import keywords_of
from .brainglobe import atlas_argument
from .options import CutOptions, ImportOptions, Running
from .table import Table


def atlas_list() -> Table:
    """The atlases that can be given by name: name, status, description and folder."""
    return Table(*_core.atlas_table())


@keywords_of("atlas_fetch")
def atlas_fetch(name: str, **options: Unpack[Running]) -> str:
    """Downloads an atlas into the cache. Returns where it is, its terms and what to cite."""
    return str(run("atlas_fetch", options, name=name))


@keywords_of("atlas_clear")
def atlas_clear(*, atlases: bool = False, **options: Unpack[Running]) -> str:
    """Empties the cache of what can be made again. Returns how much was freed, as text."""
    return str(run("atlas_clear", options, atlases=atlases))


@keywords_of("atlas_import")
def atlas_import(
    labels: PathLike,
    out: PathLike,
    *,
    template: PathLike | Iterable[PathLike] = (),
    voxel_size: float | Sequence[float] | None = None,
    **options: Unpack[ImportOptions],
) -> Path:
    """Makes the atlas folder `out` from NRRD, NIfTI or TIFF volumes, and returns it.

    `labels` holds region ids, and each `template` is a picture of the same brain. `voxel_size`,
    in µm, overrides that of the labels' file.
    """
    sizes = voxel_size if isinstance(voxel_size, tuple | list) else [voxel_size]
    run(
        "atlas_import",
        options,
        labels=as_path(labels),
        out=as_path(out),
        template=paths(template),
        voxel_size=None if voxel_size is None else ",".join(map(str, sizes)),
    )
    return as_path(out)


def _with_commas(numbers: str | Iterable[float]) -> str:
    return numbers if isinstance(numbers, str) else ",".join(map(str, numbers))


@keywords_of("atlas_cut")
def atlas_cut(
    atlas: PathLike,
    out: PathLike,
    *,
    cells: bool = False,
    scale_cells: Mapping[str, float] | None = None,
    injection: str | Sequence[float] = "",
    track: str | Iterable[str | Sequence[Sequence[float]]] = (),
    **options: Unpack[CutOptions],
) -> Path:
    """Simulates sections in the folder `out`, with their planes in truth.csv, and returns it.

    `cells` adds the channels cFos and PV, and `scale_cells` gives a factor for the density in some
    regions, by acronym. `injection` is (AP, DV, ML) in µm, perhaps with a radius. `track` is a list
    in which each is "random" or two such points: one on the way in, and the tip.
    """
    tracks = [track] if isinstance(track, str) else track
    run(
        "atlas_cut",
        options,
        atlas=atlas_argument(atlas),
        out=as_path(out),
        cells=cells,
        scale_cells=[f"{region}={factor}" for region, factor in (scale_cells or {}).items()],
        injection=_with_commas(injection),
        track=[t if isinstance(t, str) else ":".join(map(_with_commas, t)) for t in tracks],
    )
    return as_path(out)
