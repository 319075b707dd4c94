"""Do Kalocsai's findings depend on the kernels' scale, on blank nodes, or on the gaps' length?"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from contours import Line, read_lines
from drawings import HIS_MODELS, Model, Versions, likeness, objects, snodgrass
from findings import PAIRED_OBJECTS, Finding, on_complements, on_deletion
from PIL import Image, ImageDraw
from study import Array, Study, main, panels

import jetmatch

# Of the finest kernel, in the model's 128 px picture. The preset's is 4.
WAVELENGTHS_PX = (3, 4, 6, 8)
# The `kalocsai` preset's level; and then with two blank nodes counted as alike.
BLANKS: dict[str, Model] = {
    "blank 0.4": {"blank": 0.4},
    "blank 0.4, agree": {"blank": 0.4, "blank_nodes": "agree"},
}
DELETED = (0.3, 0.5, 0.7)
# In the 256 px stimuli.
DASHES_PX = (8, 16, 32, 64)


def deletion_findings(versions: Versions, change: Model) -> list[Finding]:
    probes = [versions["recoverable"], versions["nonrecoverable"]]
    return on_deletion(
        {n: likeness(versions["intact"], probes, {**m, **change}) for n, m in HIS_MODELS.items()}
    )


def complement_findings(versions: Versions, change: Model) -> list[Finding]:
    def pair(kind: str, model: Model) -> Array:
        first, second = (versions[f"{kind}_{member}"][:PAIRED_OBJECTS] for member in "ab")
        return likeness(first, [second], {**model, **change})

    return on_complements(
        {n: np.vstack([pair("features", m), pair("parts", m)]) for n, m in HIS_MODELS.items()}
    )


def report(study: Study, title: str, results: Mapping[str, list[Finding]]) -> None:
    study.table(
        f"{title}: paired t, in bold where the finding fails",
        ["finding", *results],
        [
            [line[0].words, *(f"{f.t:.1f}" if f.replicated else f"**{f.t:.1f}**" for f in line)]
            for line in zip(*results.values(), strict=True)
        ],
    )


def dashed(lines: list[Line], dash_px: float) -> Array:
    """Dashes and gaps of one length run on from line to line, whatever lies there."""
    fine, step_px = 4, 0.25
    image = Image.new("L", (256 * fine, 256 * fine), 255)
    done = 0.0
    for line in lines:
        along = done + np.r_[0, np.cumsum(np.abs(np.diff(line)))]
        for start in np.arange(0, along[-1], 2 * dash_px):
            at = np.arange(max(start, done), min(start + dash_px, along[-1]), step_px)
            points = [(p.real, p.imag) for p in fine * np.interp(at, along, line)]
            if points:
                ImageDraw.Draw(image).line(points, fill=0, width=2 * fine)
        done = along[-1]
    return np.array(image.reduce(fine))


def gap_length_alone(study: Study) -> None:
    with tempfile.TemporaryDirectory() as folder:
        jetmatch.stimuli(objects=3 if study.quick else 36, out=folder)
        drawings = [read_lines(file) for file in sorted(Path(folder, "svg", "intact").iterdir())]
    intact = [dashed(lines, 1e6) for lines in drawings]
    probes = [[dashed(lines, dash) for lines in drawings] for dash in DASHES_PX]
    means = {name: likeness(intact, probes, m).mean(axis=1) for name, m in HIS_MODELS.items()}
    title = "Half deleted in even dashes, against intact"
    study.table(
        title,
        ["model", *(f"{dash} px gaps" for dash in DASHES_PX)],
        [[name, *(f"{mean:.3f}" for mean in line)] for name, line in means.items()],
    )
    figure, (axis,) = panels(title, 1, 1)
    for name, line in means.items():
        axis.plot(DASHES_PX, line, ".-", label=name)
    axis.set(xlabel="gap, px", ylabel="similarity")
    axis.legend()
    study.save(figure, "kalocsai_gap_length")


def run(study: Study) -> None:
    print("Kalocsai's stimuli are not available, so this uses simulated stimuli: 36 objects.\n")
    count = 1 if study.quick else None
    versions = objects(study)
    scales: dict[str, Model] = {f"{px} px": {"k_max": 2 * np.pi / px} for px in WAVELENGTHS_PX}
    report(
        study,
        "By the finest wavelength, and the rule for blank nodes",
        {
            name: deletion_findings(versions, change) + complement_findings(versions, change)
            for name, change in list((scales | BLANKS).items())[:count]
        },
    )
    sets = {f"{share:.0%}": objects(study, deleted=share) for share in DELETED[:count]}
    sets["Snodgrass"] = snodgrass(study, 64)
    report(
        study,
        "By the share deleted, and on other drawings",
        {name: deletion_findings(drawings, {}) for name, drawings in sets.items()},
    )
    gap_length_alone(study)


if __name__ == "__main__":
    main(run)
