"""The models against people: recognising degraded outlines, and judging how alike shapes are.

Every model is a preset as it stands, and every test that is made is printed. The main test of
recognition is that of children on deleted outlines; adults are nearly always right.
"""

import csv
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from agreement import accuracy_ceiling, interval, matrix_ceiling, with_accuracy, with_matrices
from drawings import HIS_MODELS, Model, likeness, objects, similarities
from PIL import Image
from plates import grey, resized
from scipy import fft
from study import Array, Study, main, panels

MODELS: dict[str, Model] = {
    **HIS_MODELS,
    **{f"kalocsai, {name}": {"preset": "kalocsai", **model} for name, model in HIS_MODELS.items()},
    "default": {"preset": "default"},
    "biederman": {"preset": "biederman"},
}
# The baselines' pictures are as large as the paper's model's, and slide as far as its lattice.
PIXELS_SIDE = 128
BASELINES = {"pixels": 0, "pixels, best shift": 10}
CEILING = "people"


class Recognition(NamedTuple):
    intact: list[Array]
    #: By version.
    degraded: dict[str, list[Array]]
    #: By group and version: (accuracy and trials, items).
    answers: dict[tuple[str, str], Array]


def pixel_likeness(a: Array, b: Array, reach_px: int) -> float:
    """The largest correlation of the two pictures, over shifts of up to `reach_px`."""
    a, b = (resized(picture, PIXELS_SIDE).astype(float) for picture in (a, b))
    a, b = ((picture - picture.mean()) / picture.std() for picture in (a, b))
    by_shift = fft.irfft2(fft.rfft2(a) * fft.rfft2(b).conj()) / a.size
    shifts = np.arange(-reach_px, reach_px + 1)
    return float(by_shift[np.ix_(shifts, shifts)].max())


def sign_of(model: Model) -> int:
    """The Biederman lab's model gives a distance."""
    return -1 if model.get("preset") == "biederman" else 1


def their_recognition(folder: Path) -> Recognition:
    with (folder / "item_accuracy.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: float(row["objNum"]))
    items = sorted({int(float(row["objNum"])) for row in rows})
    pictures = {
        version: [grey(Image.open(folder / version / f"{item:02}.png")) for item in items]
        for version in ("complete", "deleted", "perturbed")
    }
    intact = pictures.pop("complete")
    answers = {
        (group, version): np.array(
            [
                (r["accuracy"], r["trials"])
                for r in rows
                if (r["group"], r["version"]) == (group, version)
            ],
            float,
        ).T
        for group in ("child", "adult")
        for version in pictures
    }
    return Recognition(intact, pictures, answers)


def simulated_recognition(study: Study) -> Recognition:
    versions = objects(study)
    count = len(versions["intact"])
    answers = np.array([np.random.default_rng(1).uniform(0.4, 1, count), np.full(count, 40)])
    return Recognition(
        versions["intact"], {"deleted": versions["recoverable"]}, {("random", "deleted"): answers}
    )


def recognition(study: Study) -> dict[str, dict[str, Array]]:
    """Does an outline's likeness to its intact version say how often people recognise it?"""
    folder = study.find("shapes/kornet", "generated objects, with random answers")
    intact, degraded, answers = (
        their_recognition(folder) if folder else simulated_recognition(study)
    )
    probes = list(degraded.values())
    scores = {name: sign_of(m) * likeness(intact, probes, m) for name, m in MODELS.items()}
    for name, reach in BASELINES.items():
        alike: Callable[[Array, Array], float] = partial(pixel_likeness, reach_px=reach)
        scores[name] = np.array([list(map(alike, intact, pictures)) for pictures in probes])
    results = {}
    for (group, version), (accuracy, trials) in answers.items():
        index = list(degraded).index(version)
        found = {name: with_accuracy(values[index], accuracy) for name, values in scores.items()}
        results[f"Recognition, {group}, {version}"] = found | {
            CEILING: accuracy_ceiling(accuracy, trials)
        }
    return results


def judging(study: Study) -> dict[str, dict[str, Array]]:
    folder = study.find("shapes/op_de_beeck", "generated objects, with random judgements")
    shapes: Sequence[Array]
    if folder is None:
        shapes = objects(study)["intact"][:9]
        people = np.random.default_rng(1).random((8, len(shapes), len(shapes)))
        people = people + people.transpose(0, 2, 1)
    else:
        shapes = [grey(Image.open(file)) for file in sorted(folder.glob("images/*.tif"))]
        people = np.load(folder / "human_dissimilarity.npy")
    alike = {name: sign_of(m) * similarities(shapes, [shapes], m)[0] for name, m in MODELS.items()}
    for name, reach in BASELINES.items():
        alike[name] = np.array([[pixel_likeness(a, b, reach) for a in shapes] for b in shapes])
    found = {name: with_matrices(-(matrix + matrix.T), people) for name, matrix in alike.items()}
    return {"Judged dissimilarity": found | {CEILING: matrix_ceiling(people)}}


def report(study: Study, title: str, found: Mapping[str, Array]) -> None:
    against = [*BASELINES, "no field"]
    study.table(
        f"{title}: correlation, with its 95% interval",
        ["model", "correlation", *(f"less that of {other}" for other in against)],
        [
            [
                name,
                interval(samples),
                *("" if o == name else interval(samples - found[o]) for o in against),
            ]
            for name, samples in found.items()
        ],
    )


def run(study: Study) -> None:
    results = recognition(study) | judging(study)
    figure, axes = panels("Agreement with people", 1, len(results))
    for axis, (title, found) in zip(axes, results.items(), strict=True):
        report(study, title, found)
        spans = np.array([np.nanpercentile(samples[1:], [2.5, 97.5]) for samples in found.values()])
        axis.hlines(list(found), *spans.T)
        axis.plot([samples[0] for samples in found.values()], list(found), "o")
        axis.axvline(0, color="k", linewidth=0.5)
        axis.set(title=title, xlabel="correlation", xlim=(-1, 1))
        axis.invert_yaxis()
    study.save(figure, "kalocsai_people")


if __name__ == "__main__":
    main(run)
