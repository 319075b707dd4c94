"""The models under test, and how alike they find drawings."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from study import Array, Study

import jetmatch

Model: TypeAlias = Mapping[str, Any]
#: {version: one picture of each object}
Versions: TypeAlias = dict[str, list[Array]]

PAPER: Model = {"preset": "kalocsai-paper"}
HIS_MODELS: dict[str, Model] = {
    "no field": {},
    "narrow": {"field": "narrow"},
    "broad": {"field": "broad"},
}
FIELDS: dict[str, Model] = {**HIS_MODELS, "bipole": {"field": "bipole"}}


def versions_of(stimuli: jetmatch.Stimuli) -> Versions:
    return {version: list(pictures.values()) for version, pictures in stimuli.images.items()}


def objects(study: Study, turn: float = 0, deleted: float = 0.5) -> Versions:
    """The objects that results are reported on. No constant was chosen on them."""
    return versions_of(
        jetmatch.stimuli(objects=3 if study.quick else 36, turn=turn, deleted=deleted)
    )


def snodgrass(study: Study, count: int) -> Versions:
    """Evenly spaced among the 260 drawings on which the presets' constants were chosen."""
    count = 3 if study.quick else count
    folder = study.find("shapes/snodgrass/svg", "the objects in other proportions and views")
    if folder is None:
        return versions_of(jetmatch.stimuli(objects=count, seed=2))
    files = sorted(folder.glob("*.svg"))
    with warnings.catch_warnings(action="ignore"):  # These drawings have no parts.
        return versions_of(jetmatch.stimuli(files[:: max(1, len(files) // (count + 1))][:count]))


def similarities(stored: Sequence[Array], probes: Sequence[Sequence[Array]], model: Model) -> Array:
    """(sets of probes, probes, stored drawings), under the paper's model changed by `model`."""
    pictures = [picture for group in probes for picture in group]
    ranks = jetmatch.identify(
        {str(i): picture for i, picture in enumerate(pictures)},
        {str(i): picture for i, picture in enumerate(stored)},
        top=0,
        **{**PAPER, **model},
    ).table
    scores = np.empty((len(pictures), len(stored)))
    scores[np.array(ranks["probe"], int), np.array(ranks["match"], int)] = ranks["score"]
    return scores.reshape(len(probes), -1, len(stored))


def own(scores: Array) -> Array:
    """Each probe against the stored drawing of the same object."""
    return np.diagonal(scores, axis1=-2, axis2=-1)


def recognised(scores: Array) -> str:
    return f"{np.mean(scores.argmax(axis=1) == np.arange(len(scores))):.0%}"


def likeness(stored: Sequence[Array], probes: Sequence[Sequence[Array]], model: Model) -> Array:
    """own(similarities(...)), a few objects at a time, which spares most of the other matches."""
    batches = [slice(first, first + 2) for first in range(0, len(stored), 2)]
    return np.hstack([own(similarities(stored[b], [p[b] for p in probes], model)) for b in batches])


def draw_means(axis: Any, results: Mapping[str, Array], labels: Sequence[str]) -> None:
    """Bars with standard errors. Each model's result is (labels, objects)."""
    for i, label in enumerate(labels):
        values = np.array([result[i] for result in results.values()])
        error = values.std(axis=1, ddof=1) / np.sqrt(values.shape[1])
        axis.bar(
            np.arange(len(results)) + 0.4 * i - 0.2,
            values.mean(axis=1),
            0.4,
            yerr=error,
            label=label,
        )
    axis.set_xticks(range(len(results)), list(results), rotation=25, ha="right")
    axis.set(
        ylabel="similarity", ylim=(min(r.mean(axis=1).min() for r in results.values()) - 0.05, 1.03)
    )
    axis.legend(ncols=2, loc="upper left")
