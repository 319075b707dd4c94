"""Whether an atlas's resolution matters, and whether other species' atlases work."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATA, jetmatch, print_table, require_data
from placed import import_allen
from truth import Truth

ATLASES = DATA / "atlases"
MRICRON = Path("/usr/share/mricron/templates")
CUTTING = ("--count", 16, "--tilt-ml", 2, "--tilt-dv", -4, "--rotation-range", 15, "--noise", 0.05)
# Labels, names, the template that sections are cut from, and the one that they are placed against.
SPECIES = {
    "macaque, the same template": ("inia19-NeuroMaps", None, "inia19-t1-brain", "inia19-t1-brain"),
    "macaque, labels only": ("inia19-NeuroMaps", None, "inia19-t1-brain", None),
    "human, a template with its skull": ("aal", "aal.nii.txt", "ch2better", "ch2"),
    "human, labels only": ("aal", "aal.nii.txt", "ch2better", None),
}


def resolutions(work: Path) -> Iterator[tuple[str, ...]]:
    fine = import_allen(work / "allen")
    depths = []
    for name, atlas in (("100 µm", ATLASES / "allen_mouse_100um"), ("25 µm", fine)):
        command = ("place", DATA / "sections" / "glt1a", "--atlas", atlas, "--out", work / name)
        jetmatch(*command)
        cost = jetmatch(*command)
        depths.append(pd.read_csv(work / name / "sections.csv").depth_um)
        gap = np.abs(depths[-1] - depths[0])
        yield (
            name,
            f"{gap.median():.0f}; {gap.max():.0f}",
            f"{cost.cpu_seconds:.1f}",
            f"{cost.peak_mb:.0f}",
        )


def import_mricron(folder: Path, labels: str, names: str | None, template: str | None) -> Path:
    flags: list[object] = ["--labels", MRICRON / f"{labels}.nii.gz", "--out", folder]
    flags += ["--structures", MRICRON / names] if names else []
    flags += ["--template", MRICRON / f"{template}.nii.gz"] if template else []
    jetmatch("atlas", "import", *flags)
    return folder


def species(work: Path) -> Iterator[tuple[str, ...]]:
    for name, (labels, names, cut_from, placed_against) in SPECIES.items():
        source = import_mricron(work / "source", labels, names, cut_from)
        jetmatch("atlas", "cut", source, "--out", work / "cuts", *CUTTING)
        atlas = import_mricron(work / "atlas", labels, names, placed_against)
        jetmatch("place", work / "cuts", "--atlas", atlas, "--out", work / "out")
        found = pd.read_csv(work / "out" / "sections.csv")
        error = np.abs(found.depth_um - Truth(work / "cuts").depths) / 1000
        yield (
            name,
            f"{error.median():.2f}",
            f"{error.max():.2f}",
            f"{sum(found.status == 'ok')} of {len(found)}",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        columns = ("atlas", "median depth error, mm", "largest", "status ok")
        print_table("Other species: simulated series", columns, species(Path(scratch)))
        require_data()
        columns = ("Allen labels", "depth from the 100 µm run, µm: median; largest", "CPU, s", "MB")
        print_table("glt1a at two resolutions (target: alike)", columns, resolutions(Path(scratch)))


if __name__ == "__main__":
    main()
