"""Kalocsai, Figs 1 and 2: the generated stimuli, and what their deletions do. No model runs."""

import tempfile
from pathlib import Path

import numpy as np
from contours import measure
from drawings import versions_of
from study import Study, main, panels

import jetmatch

LEVELS = (0.3, 0.5, 0.7)


def draw(study: Study, stimuli: jetmatch.Stimuli) -> None:
    versions = versions_of(stimuli)
    figure, axes = panels("Generated stimuli (Kalocsai, Figs 1 and 2)", 3, len(versions), 1.5)
    for i, line in enumerate(axes.reshape(3, -1)):
        for axis, (name, pictures) in zip(line, versions.items(), strict=True):
            axis.imshow(pictures[i * len(pictures) // 4], cmap="gray")
            axis.set(xticks=[], yticks=[], title=name if i == 0 else "")
    study.save(figure, "kalocsai_figs_1_2")


def run(study: Study) -> None:
    print("Kalocsai's stimuli are not available, so this uses simulated stimuli: 36 objects.\n")
    rows = []
    for deleted in [0.5] if study.quick else LEVELS:
        with tempfile.TemporaryDirectory() as folder:
            stimuli = jetmatch.stimuli(
                objects=3 if study.quick else 36, deleted=deleted, out=folder
            )
            gaps = []
            for version in ("recoverable", "nonrecoverable"):
                made = [row for row in stimuli.table if row.version == version]
                gap, true, false = np.array(
                    [measure(Path(folder), version, r.name) for r in made]
                ).T
                gaps.append(gap)
                kept = [row.kept for row in made]
                rows.append(
                    [
                        f"{deleted:.0%}",
                        version,
                        f"{min(kept):.3f} to {max(kept):.3f}",
                        f"{gap.mean():.1f}",
                        f"{np.min(gap / gaps[0]):.2f} to {np.max(gap / gaps[0]):.2f}",
                        f"{true.mean():.0%}",
                        f"{false.mean():.0%}",
                    ]
                )
        if deleted == 0.5:
            draw(study, stimuli)
    study.table(
        "Gaps, and the ends that line up",
        ["deleted", "version", "kept", "gap, px", "of recoverable", "true ends", "false ends"],
        rows,
    )


if __name__ == "__main__":
    main(run)
