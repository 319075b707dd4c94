"""Gabor jets and activation fields."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from ._call import PathLike, Result, as_path, run
from ._images import Image, Images, sources
from ._keywords import keywords_of
from .options import DescriptionOptions, JetsOptions
from .table import Table, Tabular

Floats: TypeAlias = NDArray[np.float32]
Points: TypeAlias = Iterable[Sequence[float]] | NDArray[Any]


class ShapeResult(Result):
    @property
    def settings(self) -> dict[str, Any]:
        """The version, every parameter and any resizing, as in the settings file."""
        return dict(json.loads(self._result.settings()))


class Jets(ShapeResult, Tabular):
    """Arrays are (rows, columns, scales, orientations); for `at`, nodes replace the first two.

    Several images add a first axis, along which one that failed has NaN.
    """

    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        self.names: list[str] = result.names()
        #: Why each image that failed could not be read.
        self.failures: list[str] = result.failures()
        self.magnitudes: Floats = result.magnitudes()
        self.phases: Floats | None = result.phases()
        #: For simple cells: the real parts, then the imaginary parts.
        self.parts: Floats | None = result.parts()
        #: With an extension field or other grouping: the magnitudes before it.
        self.raw: Floats | None = result.raw()

    @property
    def nodes(self) -> NDArray[np.int64]:
        """(nodes, 2): x and y as pixel indices after any resizing, image by image, row by row."""
        return np.asarray(self._result.nodes(), np.int64)

    @property
    def table(self) -> Table:
        return Table(*self._result.table())


class Fields(ShapeResult):
    """Lists hold one array for each kernel, finest scale first."""

    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        image, kernels, raw, activations, strength, direction = result.arrays()
        #: The image as described, after any resizing.
        self.image: Floats = image
        self.kernels: list[Floats] = kernels
        #: Activation fields before and after any grouping.
        self.raw: list[Floats] = raw
        self.activations: list[Floats] = activations
        #: The extension field of a horizontal edge; directions are degrees clockwise.
        self.strength: Floats = strength
        self.direction: Floats = direction


@keywords_of("jets")
def describe(
    image: Images,
    *,
    at: Points | None = None,
    phases: bool = True,
    out: PathLike | None = None,
    **options: Unpack[JetsOptions],
) -> Jets:
    """Like `jets`, but returns the nodes, phases, table and settings too."""
    nodes = None if at is None else [f"{x},{y}" for x, y in at]
    if nodes == []:
        raise ValueError("at is empty; give at least one (x, y), or None for the lattice.")
    phases = phases or (out is not None and as_path(out).suffix.lower() == ".csv")
    return Jets(run("jets", options, image=sources(image), at=nodes, phases=phases), options, out)


@overload
def jets(
    image: Images,
    *,
    at: Points | None = None,
    phases: Literal[False] = False,
    out: PathLike | None = None,
    **options: Unpack[JetsOptions],
) -> Floats: ...
@overload
def jets(
    image: Images,
    *,
    at: Points | None = None,
    phases: Literal[True],
    out: PathLike | None = None,
    **options: Unpack[JetsOptions],
) -> tuple[Floats, Floats]: ...
@keywords_of("jets")
def jets(
    image: Images,
    *,
    at: Points | None = None,
    phases: bool = False,
    out: PathLike | None = None,
    **options: Unpack[JetsOptions],
) -> Floats | tuple[Floats, Floats]:
    """The magnitudes of an image's Gabor jets, as (rows, columns, scales, orientations).

    The nodes are the model's lattice, or every `stride`-th pixel, or the (x, y) pixels in `at`,
    which gives (nodes, scales, orientations). With `phases`, returns (magnitudes, phases).
    A list, folder or pile of images gives a first axis of images, in their order.
    `out` names a .csv or .npy file to write as well.
    """
    result = describe(image, at=at, phases=phases, out=out, **options)
    is_list_of_one = isinstance(image, list | tuple) and len(result.names) == 1
    axis = np.newaxis if is_list_of_one else ...
    if phases and result.phases is not None:
        return result.magnitudes[axis], result.phases[axis]
    return result.magnitudes[axis]


@keywords_of("fields")
def fields(
    image: Image, *, out: PathLike | None = None, **options: Unpack[DescriptionOptions]
) -> Fields:
    """The kernels, an image's activation fields and the extension field. `out` gets pictures."""
    return Fields(run("fields", options, image=sources(image)), options, out)
