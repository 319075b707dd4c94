"""False discoveries, a known effect and the speed of `groups`, on simulated mice."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import DATA, PROGRAM, print_table, require_data
from regions import import_template_only

sys.path.insert(0, str(PROGRAM.parent / "python"))
import jetmatch

NISSL = DATA / "atlases" / "allen_mouse_100um"
LOOK = ("--reference", "nissl", "--tilt-dv", 3, "--bend", 100)
COHORTS = 200
CLASSES = ("cFos", "PV", "cFos+PV")
# The animals in each group, cells to a mm², and how much each group's animals differ in a region.
NULLS = {
    "6 against 6": ((6, 6), 100, (0.25, 0.25)),
    "6 against 6, few cells": ((6, 6), 2, (0.25, 0.25)),
    "3 against 3, few cells": ((3, 3), 2, (0.25, 0.25)),
    "4 against 8 that vary half as much": ((4, 8), 100, (0.4, 0.2)),
}


class Mice:
    """Animals that each have a third of one series' sections, with counts drawn at random."""

    def __init__(self, work: Path, atlas: Path) -> None:
        self.work, self.random = work, np.random.default_rng(0)
        harness.jetmatch("atlas", "cut", NISSL, *LOOK, "--count", 120, "--out", work / "cuts")
        harness.jetmatch("place", work / "cuts", "--atlas", atlas, "--out", work / "placed")
        harness.jetmatch("regions", work / "placed")
        sections = pd.read_csv(work / "placed" / "section_regions.csv")
        files = sections.file.unique()
        keys = ["region_id", "acronym", "name", "side", "status", "area_kind"]
        self.areas = []
        for first in range(12):
            kept = [file for file in files[first % 3 :: 3] if self.random.random() > 0.1]
            rows = sections[sections.file.isin(kept)]
            self.areas.append(rows.groupby(keys, as_index=False).examined_mm2.sum().round(6))
        self.ids = np.unique(sections.region_id)

    def design(
        self,
        sizes: tuple[int, int],
        density: float,
        spreads: tuple[float, float],
        classes: tuple[str, ...] = ("",),
    ) -> Path:
        """Only the regions that are compared need to be right, so parents are drawn apart."""
        usual = density * self.random.lognormal(0, 0.7, len(self.ids))
        rows = []
        for i, group in enumerate(np.repeat([0, 1], sizes)):
            table = self.areas[self.random.integers(len(self.areas))]
            table = pd.concat([table.assign(**{"class": name}) for name in classes])
            shape = spreads[group] ** -2
            own = usual * self.random.gamma(shape, 1 / shape, len(usual))
            expected = own[np.searchsorted(self.ids, table.region_id)] * table.examined_mm2
            table = table.assign(count=self.random.poisson(expected), area_without_points_mm2=0)
            (folder := self.work / f"m{i}").mkdir(exist_ok=True)
            table.to_csv(folder / "regions.csv", index=False)
            shutil.copy(self.work / "placed" / "provenance.json", folder)
            rows.append((folder.name, "ab"[group], folder.name))
        design = self.work / "design.csv"
        pd.DataFrame(rows, columns=["brain", "group", "results"]).to_csv(design, index=False)
        return design


def null_rows(mice: Mice) -> Iterator[tuple[str, ...]]:
    for name, model in NULLS.items():
        results = (jetmatch.groups(mice.design(*model)).to_pandas() for _ in range(COHORTS))
        found = [(each.q.count(), each.q.min(), each.q_cautious.min()) for each in results]
        tests, *least = np.transpose(found)
        yield name, f"{tests.mean():.0f}", *(f"{(q < 0.05).mean():.1%}" for q in least)


def speed_rows(mice: Mice) -> Iterator[tuple[str, str, str]]:
    design = mice.design((20, 20), 100, (0.25, 0.25), CLASSES)
    for flags in (), ("--sides", "apart"), ("--test", "permutation"):
        cost = harness.jetmatch("groups", design, "--out", mice.work / "groups", *flags)
        seconds = f"{cost.seconds:.1f} s ({cost.cpu_seconds:.1f} s of CPU)"
        yield " ".join(flags) or "none", seconds, f"{cost.peak_mb:.0f} MB"


def doubled_rows(work: Path, atlas: Path) -> Iterator[tuple[str, str]]:
    """From scans to statistics. The cells are drawn in the atlas that the sections are cut from."""
    rows = []
    for seed in range(12):
        group, scans = ("control", "doubled")[seed % 2], work / f"scans{seed}"
        depths = f"{4600 + 40 * seed}:{7000 + 40 * seed}"
        flags = ("--cells", "--seed", seed, "--count", 4, "--depth-range", depths)
        scale = ("--scale-cells", "CP=2") if group == "doubled" else ()
        harness.jetmatch("atlas", "cut", NISSL, *LOOK, *flags, *scale, "--out", scans)
        rows.append((f"m{seed}", group, scans))
    design = work / "scans.csv"
    pd.DataFrame(rows, columns=["brain", "group", "scans"]).to_csv(design, index=False)
    cohort = jetmatch.batch(design, work / "brains", atlas=atlas, detect="cFos")
    result = jetmatch.groups(cohort, out=work / "doubled")
    first, *others = result.statistics
    low, ratio, high = (2 ** first[key] for key in ("effect_low", "effect", "effect_high"))
    yield (
        "the region with the least p",
        f"{first.acronym}: q {first.q:.1g}, q_cautious {first.q_cautious:.1g}",
    )
    yield "its ratio of means, and the interval", f"{ratio:.2f}; {low:.2f} to {high:.2f}"
    own = result.animals.to_pandas().query("acronym == 'CP'")
    true = (pd.read_csv(row[2] / "truth_cells.csv").query("acronym == 'CP'") for row in rows)
    counts = [cells["class"].str.contains("cFos").sum() for cells in true]
    means = (counts / own.area_mm2).groupby(own.group).mean()
    yield "the ratio of the cells that were drawn there", f"{means.doubled / means.control:.2f}"
    wrong = [row.acronym for row in others if row.q is not None and row.q < 0.05]
    yield f"of {len(others)} other regions, those with q under 0.05", ", ".join(wrong) or "none"


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(sys.argv[1] if sys.argv[1:] else scratch)
        atlas = import_template_only(work / "atlas")
        print_table("CP doubled, 6 against 6", ["measure", "result"], doubled_rows(work, atlas))
        mice = Mice(work, atlas)
        print_table("40 brains, 3 classes", ["flags", "time", "memory"], speed_rows(mice))
        columns = ["cohort", "tests", "cohorts with any q under 0.05", "with any q_cautious"]
        print_table(f"No effect, {COHORTS} times each", columns, null_rows(mice))


if __name__ == "__main__":
    main()
