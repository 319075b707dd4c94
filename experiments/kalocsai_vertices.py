"""Kalocsai's next step: do explicit vertices and curvature bring a model closer to people?"""

from pathlib import Path

import numpy as np
from drawings import Model, likeness, objects, own, recognised, similarities
from PIL import Image, ImageDraw
from plates import grey
from study import Array, Study, main, paired_t, panels

# The weights are not tuned. They run from a slight addition to one that dominates the jet.
MODELS: dict[str, Model] = {
    "his model": {},
    "end-stopping 1": {"end_stopping": 1},
    "vertices 1": {"vertices": 1},
    "vertices 4": {"vertices": 4},
    "vertices 16": {"vertices": 16},
}
TURNS_DEG = (15, 45)


def barrel(bulge: float, taper: float, height: float) -> Array:
    along = np.linspace(-1, 1, 30)
    half_width = 35 + bulge * (1 - along**2) + taper * along
    x, y = 128 + np.r_[half_width, -half_width[::-1]], 128 + height * np.r_[along, along[::-1]]
    image = Image.new("L", (256, 256), 255)
    ImageDraw.Draw(image).polygon(list(zip(x, y, strict=True)), outline=0, width=2)
    return np.array(image)


def simulated_triples(count: int) -> list[list[Array]]:
    """Sides that bulge or taper; then twice as much, a metric change; then not at all."""
    shapes = [(10.0 * (i % 2), 10.0 * (1 - i % 2), 50.0 + 2 * i) for i in range(count)]
    return [[barrel(k * b, k * t, height) for b, t, height in shapes] for k in (1, 2, 0)]


def their_triples(folder: Path) -> list[list[Array]]:
    references = sorted(folder.glob("*/reference/*.png"))
    return [
        [grey(Image.open(file.parent.parent / kind / file.name)) for file in references]
        for kind in ("reference", "MP", "NAP")
    ]


def nonaccidental_changes(study: Study) -> dict[str, Array]:
    folder = study.find("shapes/geons", "outlines that bulge or taper")
    reference, *changed = (
        their_triples(folder) if folder else simulated_triples(3 if study.quick else 20)
    )
    distances = {name: 1 - likeness(reference, changed, model) for name, model in MODELS.items()}
    study.table(
        f"Distance from {len(reference)} shapes after a metric and a nonaccidental change",
        ["model", "metric, nonaccidental", "nonaccidental is larger", "paired test"],
        [
            [
                name,
                f"{mp.mean():.4f}, {nap.mean():.4f}",
                f"{np.mean(nap > mp):.0%}",
                paired_t(nap, mp),
            ]
            for name, (mp, nap) in distances.items()
        ],
    )
    return distances


def rotation_in_depth(study: Study) -> dict[str, Array]:
    """Returns how far each object stands out from the others, in their standard deviations."""
    stored = objects(study)["intact"]
    turned = [objects(study, turn)["intact"] for turn in TURNS_DEG]
    rows, leads = [], {}
    for name, model in MODELS.items():
        scores = similarities(stored, turned, model)
        others = np.where(np.eye(len(stored)), np.nan, scores)
        leads[name] = (own(scores) - np.nanmean(others, axis=2)) / np.nanstd(others, axis=2)
        change = "" if not model else paired_t(leads[name].mean(0), leads["his model"].mean(0))
        rows.append([name, *map(recognised, scores), f"{leads[name].mean():.2f}", change])
    study.table(
        "Generated objects turned in depth",
        [
            "model",
            *(f"recognised at {turn}°" for turn in TURNS_DEG),
            "lead, SD",
            "against his model",
        ],
        rows,
    )
    return leads


def run(study: Study) -> None:
    figure, (changes, turns) = panels("Explicit vertices and curvature", 1, 2, 4.4)
    distances = nonaccidental_changes(study)
    changes.boxplot(
        [(nap - mp) / (nap + mp) for mp, nap in distances.values()], tick_labels=list(distances)
    )
    changes.axhline(0, color="k", linewidth=0.5)
    changes.set(ylabel="(nonaccidental - metric) / their sum")
    for name, lead in rotation_in_depth(study).items():
        turns.plot(TURNS_DEG, lead.mean(axis=1), ".-", label=name)
    turns.set(xlabel="turn in depth, degrees", ylabel="lead over the other objects, SD")
    turns.legend()
    study.save(figure, "kalocsai_vertices")


if __name__ == "__main__":
    main(run)
