"""How well a model agrees with people, and people with each other, with bootstrap samples.

Each function's first sample is the data as they are. Equal seeds draw equal samples, so two
results may be subtracted.
"""

import numpy as np
from scipy import stats
from study import Array

SAMPLES = 2000


def draws(count: int, seed: int) -> Array:
    return np.vstack(
        [np.arange(count), np.random.default_rng(seed).integers(count, size=(SAMPLES, count))]
    )


def correlation(a: Array, b: Array) -> Array:
    """Pearson's, along the last axis; NaN where either is constant."""
    a, b = (values - values.mean(axis=-1, keepdims=True) for values in (a, b))
    with np.errstate(invalid="ignore"):
        return np.asarray((a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1)))


def with_accuracy(scores: Array, accuracy: Array) -> Array:
    """Items are resampled."""
    items = draws(len(scores), 1)
    return correlation(scores[items], accuracy[items])


def accuracy_ceiling(accuracy: Array, trials: Array) -> Array:
    """What the items' true accuracies would reach: the root of the share of variance that is not
    binomial noise."""
    items = draws(len(accuracy), 1)
    noise = (accuracy * (1 - accuracy) / (trials - 1))[items].mean(axis=1)
    variance = np.maximum(accuracy[items].var(axis=1, ddof=1), 1e-12)
    return np.asarray(np.sqrt(np.maximum(0, 1 - noise / variance)))


def with_matrices(predicted: Array, people: Array) -> Array:
    """The mean over people of Spearman's correlation with their dissimilarities. `predicted` is one
    matrix, or one for each person. Both people and shapes are resampled."""
    predicted = np.broadcast_to(predicted, people.shape)
    first, second = np.triu_indices(people.shape[1], 1)
    samples = []
    for shapes, chosen in zip(draws(people.shape[1], 1), draws(len(people), 2), strict=True):
        distinct = shapes[first] != shapes[second]
        a, b = shapes[first][distinct], shapes[second][distinct]
        if not distinct.any():
            samples.append(np.nan)
            continue
        ranks = (stats.rankdata(matrices[:, a, b], axis=1) for matrices in (predicted, people))
        samples.append(correlation(*ranks)[chosen].mean())
    return np.array(samples)


def matrix_ceiling(people: Array) -> Array:
    """Each person against the mean of the others."""
    return with_matrices(people.sum(axis=0) - people, people)


def interval(samples: Array) -> str:
    low, high = np.nanpercentile(samples[1:], [2.5, 97.5])
    return f"{samples[0]:.2f} ({low:.2f} to {high:.2f})"
