"""Kalocsai, Figs 4 to 12: contour-deleted drawings, with and without extension fields."""

import warnings

import numpy as np
from drawings import (
    FIELDS,
    HIS_MODELS,
    PAPER,
    Model,
    Versions,
    draw_means,
    objects,
    own,
    recognised,
    similarities,
)
from findings import PAIRED_OBJECTS, Finding, on_complements, on_deletion
from study import Array, Study, main, paired_t, panels

import jetmatch

MODELS: dict[str, Model] = {
    **FIELDS,
    "narrow, end-stopping": {"field": "narrow", "end_stopping": 1},
    "narrow, inhibition": {"field": "narrow", "inhibition": 1},
    **{f"kalocsai, {name}": {"preset": "kalocsai", **model} for name, model in HIS_MODELS.items()},
}


def row(name: str, scores: Array) -> list[object]:
    first, second = own(scores)
    return [
        name,
        f"{first.mean():.3f}, {second.mean():.3f}",
        paired_t(first, second),
        ", ".join(map(recognised, scores)),
    ]


def complements(versions: Versions, model: Model) -> Array:
    """Feature-deleted, then part-deleted: each second member against all first members."""
    members = [
        [versions[f"{kind}_{m}"][:PAIRED_OBJECTS] for m in "ab"] for kind in ("features", "parts")
    ]
    return np.vstack([similarities(first, [second], model) for first, second in members])


def on_activations(versions: Versions) -> list[Finding]:
    """Fig. 10, which he judges by eye: the correlation of two drawings' summed activations."""

    def summed(picture: Array, model: Model) -> Array:
        return np.ravel(np.sum(jetmatch.fields(picture, **PAPER, **model).activations, axis=0))

    pairs = list(zip(versions["intact"], versions["recoverable"], strict=True))
    alike = {
        name: np.array([np.corrcoef(summed(a, model), summed(b, model))[0, 1] for a, b in pairs])
        for name, model in HIS_MODELS.items()
    }
    words = "makes recoverable activations more like intact ones"
    return [
        Finding(f"{n} {words}", "higher", alike[n], alike["no field"]) for n in ("narrow", "broad")
    ]


def draw_workings(study: Study, versions: Versions) -> None:
    shown = {name: versions[name][0] for name in ("recoverable", "nonrecoverable")}
    found = jetmatch.identify(shown, {"intact": versions["intact"][0]}, **PAPER)
    found.save_lattices(study.out / "kalocsai_fig_4")
    for name, model in FIELDS.items():
        folder = study.out / "kalocsai_figs_5_to_10" / name.replace(" ", "_")
        jetmatch.fields(shown["recoverable"], out=folder, **PAPER, **model)


def run(study: Study) -> None:
    print("Kalocsai's stimuli are not available, so this uses simulated stimuli: 36 objects.\n")
    versions = objects(study)
    probes = [versions["recoverable"], versions["nonrecoverable"]]
    deleted = {name: similarities(versions["intact"], probes, m) for name, m in MODELS.items()}
    pairs = {name: complements(versions, model) for name, model in MODELS.items()}
    of_deleted = {name: own(deleted[name]) for name in HIS_MODELS}
    of_pairs = {name: own(pairs[name]) for name in HIS_MODELS}
    study.table(
        "Kalocsai's findings, with his model",
        ["finding", "difference", "t", "his t", "replicated"],
        [
            [f.words, f.interval, f"{f.t:.1f}", f.his_t or "", "yes" if f.replicated else "no"]
            for f in on_deletion(of_deleted) + on_complements(of_pairs) + on_activations(versions)
        ],
    )
    columns = ["model", "similarity", "paired test", "recognised"]
    study.table(
        "Kalocsai, Fig. 11: recoverable, then nonrecoverable, against intact",
        columns,
        [row(name, scores) for name, scores in deleted.items()],
    )
    study.table(
        "Kalocsai, Fig. 12: feature-deleted, then part-deleted, against the complement",
        columns,
        [row(name, scores) for name, scores in pairs.items()],
    )
    members = versions["features_a"][:PAIRED_OBJECTS]
    probes = [members, [np.full_like(member, 255) for member in members]]
    with warnings.catch_warnings(action="ignore"):  # They say that the pages are empty.
        checks = {name: similarities(members, probes, m) for name, m in HIS_MODELS.items()}
    study.table(
        "Feature-deleted drawings against themselves and an empty page",
        ["model", "identical image recognised", "empty page, at most"],
        [[name, recognised(same), f"{empty.max():.3f}"] for name, (same, empty) in checks.items()],
    )

    figure, (left, right) = panels("Kalocsai, Figs 11 and 12, on generated objects", 1, 2, 4.4)
    draw_means(left, of_deleted, ["recoverable", "nonrecoverable"])
    draw_means(right, of_pairs, ["feature-deleted", "part-deleted"])
    study.save(figure, "kalocsai_figs_11_12")
    draw_workings(study, versions)


if __name__ == "__main__":
    main(run)
