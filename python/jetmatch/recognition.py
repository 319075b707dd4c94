"""How alike shapes are, and which of a gallery's a probe shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from ._call import PathLike, as_path, run
from ._images import Images, sources
from ._keywords import keywords_of
from .description import Floats, ShapeResult
from .options import IdentifyOptions, MatchOptions
from .table import Table, Tabular

if TYPE_CHECKING:
    import pandas
    from rsatoolbox.rdm.rdms import RDMs


class Comparison(ShapeResult):
    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        super().__init__(result, options, out)
        #: In the order given, with any repeats; a folder's images are in name order.
        self.names: list[str] = result.names()
        #: Symmetric. Larger is more alike, unless the metric is a distance.
        self.scores: Floats = result.scores()
        #: Why each image that is left out could not be read.
        self.failures: list[str] = result.failures()

    @property
    def rdm(self) -> NDArray[np.float64]:
        """Dissimilarities, with zeros on the diagonal: the distances, or 1 - the similarities."""
        scores = self.scores.astype(np.float64)
        return np.maximum(1 - scores, 0) if self.settings["larger_is_more_alike"] else scores

    def to_rsatoolbox(self) -> "RDMs":
        """`rdm`, with the names as the pattern descriptor `name`."""
        from rsatoolbox.rdm.rdms import RDMs

        model = self.settings["model"]
        metric = model["metric"]
        return RDMs(
            self.rdm[np.newaxis],
            dissimilarity_measure=metric if metric == "euclidean" else f"1 - {metric}",
            rdm_descriptors={"preset": [model["preset"]]},
            pattern_descriptors={"name": self.names},
        )

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.scores, index=self.names, columns=self.names)

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.names)} images>"

    def _repr_png_(self) -> bytes:
        return bytes(self._result.png())


class Trials(ShapeResult, Tabular):
    @property
    def table(self) -> Table:
        """The rows and columns given, as text, and `score`: None where an image failed."""
        return Table(*self._result.table())

    @property
    def summary(self) -> Table | None:
        """For each condition, if there are any: n, mean, sd, sem, min and max."""
        summary = Table(*self._result.summary())
        return summary if summary.columns else None

    @property
    def failures(self) -> list[str]:
        """Why each image or row that has no score failed."""
        return list(self._result.failures())

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


@dataclass(frozen=True)
class BestMatch:
    """How the best gallery entry fits a probe, in pixel indices after any resizing."""

    probe: str
    #: (nodes, 2): where the entry's nodes lie in the probe, as x and y.
    nodes: NDArray[np.float64]
    #: Of the rigid search: its result, and its similarity at shifts `surface_step` apart.
    shift: tuple[float, float]
    surface: Floats
    surface_step: float


class Identification(ShapeResult, Tabular):
    @property
    def table(self) -> Table:
        """Each probe's best matches: probe, rank, match, score and more."""
        return Table(*self._result.table())

    @property
    def nodes(self) -> Table:
        """For each node of each probe, the entry that it votes for and where it was matched."""
        return Table(*self._result.nodes())

    @property
    def best_matches(self) -> list[BestMatch]:
        return [BestMatch(*values) for values in self._result.best_matches()]

    @property
    def failures(self) -> list[str]:
        """Why each probe or gallery image that is left out could not be read."""
        return list(self._result.failures())

    def save_gallery(self, file: PathLike) -> None:
        """Saves the described gallery, to be given as `gallery` later."""
        self._write(self._result.save_gallery, file)

    def save_nodes(self, file: PathLike) -> None:
        self._write(self._result.save_nodes, file)

    def save_lattices(self, folder: PathLike) -> None:
        """Draws each best match's distorted lattice."""
        self._write(self._result.save_lattices, folder)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


@overload
def compare(
    inputs: Images, *, out: PathLike | None = None, **options: Unpack[MatchOptions]
) -> Comparison: ...
@overload
def compare(
    *,
    pairs: PathLike,
    by: str | None = None,
    out: PathLike | None = None,
    **options: Unpack[MatchOptions],
) -> Trials: ...
@keywords_of("compare")
def compare(
    inputs: Images | None = None,
    *,
    pairs: PathLike | None = None,
    by: str | None = None,
    out: PathLike | None = None,
    **options: Unpack[MatchOptions],
) -> Comparison | Trials:
    """Scores how alike every pair of images is. `out` names a .csv or .npy file to write as well.

    In place of `inputs`, `pairs` names a table of trials, whose columns a and b hold paths from the
    table's folder. They are summarised by the column `by`, or else by any column "condition".
    """
    images = None if inputs is None else sources(inputs)
    if pairs is None:
        return Comparison(run("compare", options, input=images, by=by), options, out)
    found = run("compare_pairs", options, input=images, pairs=as_path(pairs), by=by)
    return Trials(found, options, out)


@keywords_of("identify")
def identify(
    probes: Images,
    gallery: Images,
    *,
    out: PathLike | None = None,
    save_gallery: PathLike | None = None,
    **options: Unpack[IdentifyOptions],
) -> Identification:
    """Ranks a gallery's images, or a saved gallery's, by their likeness to each probe.

    `out` names a CSV file to write as well, and `save_gallery` a file for the described gallery.
    `probes` may be empty, to only describe the gallery.
    """
    found = run("identify", options, probe=sources(probes), gallery=sources(gallery))
    result = Identification(found, options, out)
    if save_gallery is not None:
        result.save_gallery(save_gallery)
    return result
