"""Places simulated sections of a macaque brain, counts the cells of one, and prints the errors.

It needs only the standard library and Debian's mricron-data. An argument names the results' folder.
"""

import csv
import statistics
import sys
from collections import Counter
from pathlib import Path

from harness import PROGRAM, ROOT, jetmatch

TEMPLATES = Path("/usr/share/mricron/templates")
LABELS = TEMPLATES / "inia19-NeuroMaps.nii.gz"
TEMPLATE = TEMPLATES / "inia19-t1-brain.nii.gz"
CUTTING = ("--count", 24, "--tilt-ml", 2, "--tilt-dv", -4, "--stain", "nissl")
DISTORTION = ("--noise", 0.08, "--rotation-range", 25, "--stretch", 0.06, "--bend", 500)
WITH_CELLS = ("--count", 1, "--stain", "nissl", "--cells", "--pixel-size", 4)
MEASURES = (
    ("depth_um", "depth", "µm"),
    ("tilt_ml_deg", "cutting angle, left to right", "degrees"),
    ("tilt_dv_deg", "cutting angle, top to bottom", "degrees"),
    ("rotation_deg", "rotation", "degrees"),
)


def read_rows(path: Path) -> dict[str, dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as table:
        return {row["file"]: row for row in csv.DictReader(table)}


def count_cells(atlas: Path, scan: Path, results: Path) -> None:
    print("\nSimulating one section with cells, in 4 µm pixels (200 MB).", flush=True)
    jetmatch("atlas", "cut", atlas, "--out", scan, *WITH_CELLS)
    jetmatch("place", scan, "--atlas", atlas, "--out", results)
    print(f"\njetmatch regions {results} --detect cFos --detect PV", flush=True)
    print(jetmatch("regions", results, "--detect", "cFos", "--detect", "PV").output)
    true, found = classes_in(scan / "truth_cells.csv"), classes_in(results / "points.csv")
    for name in sorted(true):
        print(f"  {name:10} {found[name]:7} found, {true[name]:7} simulated")


def classes_in(path: Path) -> Counter[str]:
    with path.open(newline="", encoding="utf-8") as table:
        return Counter(row["class"] for row in csv.DictReader(table))


def main() -> None:
    if not LABELS.exists():
        sys.exit(f"The demo needs {LABELS}. Install it with: apt-get install mricron-data")
    work = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build" / "demo"
    atlas, sections, results = work / "macaque", work / "sections", work / "results"

    print("Importing the INIA19 macaque atlas, which has 500 µm voxels.", flush=True)
    jetmatch("atlas", "import", "--labels", LABELS, "--template", TEMPLATE, "--out", atlas)
    print("Cutting, staining, turning and bending sections of it. They are simulated.", flush=True)
    jetmatch("atlas", "cut", atlas, "--out", sections, *CUTTING, *DISTORTION)
    print(f"\njetmatch place {sections} --atlas {atlas} --out {results}", flush=True)
    print(jetmatch("place", sections, "--atlas", atlas, "--out", results).output)

    truth = read_rows(sections / "truth.csv")
    placed = [row for row in read_rows(results / "sections.csv").values() if row["depth_um"]]
    print(f"Error against the known planes, over {len(placed)} of {len(truth)} simulated sections:")
    for column, name, unit in MEASURES:
        errors = [abs(float(row[column]) - float(truth[row["file"]][column])) for row in placed]
        median = statistics.median(errors)
        print(f"  {name:30} median {median:6.1f}, largest {max(errors):6.1f} {unit}")
    print("They come from the template that they are placed against. Real ones are harder.")
    count_cells(atlas, work / "scan", work / "counts")
    print(f"\njetmatch export {results} --as figures --out {work / 'figures'}", flush=True)
    print(jetmatch("export", results, "--as", "figures", "--out", work / "figures").output)
    print(f"Open the reports in a browser: {results}/report.html and {work}/counts/report.html")
    print(f"To correct sections by hand: {PROGRAM} review {results}")


if __name__ == "__main__":
    main()
