"""How the preference for recoverable drawings depends on constants that Kalocsai does not give.

They are swept on one set of drawings, and the best of each family is then tested on another.
"""

from itertools import product

import numpy as np
from drawings import Model, Versions, likeness, objects, snodgrass
from scipy import stats
from study import Array, Study, main, paired_t, panels

FIELDS = ("narrow", "broad", "bipole")
REACHES_PX = (10, 20, 40)
GAINS = (1, 4, 16)
WEIGHTS = (0.5, 2)


def both_versions(versions: Versions, model: Model) -> Array:
    return likeness(
        versions["intact"], [versions["recoverable"], versions["nonrecoverable"]], model
    )


def run(study: Study) -> None:
    reaches, gains = (REACHES_PX[:1], GAINS[:1]) if study.quick else (REACHES_PX, GAINS)
    families: dict[str, list[Model]] = {
        field: [
            {"field": field, "field_reach": r, "field_gain": g} for r, g in product(reaches, gains)
        ]
        for field in FIELDS
    }
    for option in ("end_stopping", "inhibition"):
        families[option] = [{"field": "bipole", option: weight} for weight in WEIGHTS[: len(gains)]]
    tuning, held_out = snodgrass(study, 12), objects(study)
    swept = {
        name: np.array(
            [stats.ttest_rel(*both_versions(tuning, model)).statistic for model in models]
        )
        for name, models in families.items()
    }
    grids = {field: swept[field].reshape(len(reaches), len(gains)) for field in FIELDS}
    study.table(
        f"Paired t for recoverable over nonrecoverable, on {len(tuning['intact'])} tuning drawings",
        ["field", "reach, px", *(f"gain {gain}" for gain in gains)],
        [
            [field, reach, *(f"{t:.1f}" for t in line)]
            for field, grid in grids.items()
            for reach, line in zip(reaches, grid, strict=True)
        ],
    )
    rows = []
    for name, models in families.items():
        best = models[swept[name].argmax()]
        described = ", ".join(
            f"{key.removeprefix('field_')} {value}" for key, value in best.items()
        )
        rows.append(
            [described, f"{swept[name].max():.1f}", paired_t(*both_versions(held_out, best))]
        )
    study.table(
        "The best of each family, on other objects", ["model", "t when tuned", "held out"], rows
    )

    figure, axes = panels("Preference for recoverable drawings, by reach and gain", 1, len(FIELDS))
    for axis, (field, grid) in zip(axes, grids.items(), strict=True):
        for gain, values in zip(gains, grid.T, strict=True):
            axis.plot(reaches, values, ".-", label=f"gain {gain}")
        axis.axhline(0, color="k", linewidth=0.5)
        axis.set(title=field, xlabel="reach, px", ylabel="paired t")
    axes[0].legend()
    study.save(figure, "kalocsai_reach_and_gain")


if __name__ == "__main__":
    main(run)
