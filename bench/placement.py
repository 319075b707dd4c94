"""How well sections are placed. Name groups of rows to run only those."""

import functools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from harness import DATA, jetmatch, print_table, require_data
from PIL import Image, ImageDraw
from placed import (
    MOUSE,
    SECTIONS,
    Floats,
    Placed,
    allen_points,
    altered,
    distances_from_truth,
    files_of,
    last_number,
    line_residuals,
    percent,
    tissue_fractions,
    truth_column,
)
from truth import Truth

Rows = Iterator[tuple[str, str, str, str]]

SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
OUT = WORK / "out"
ALONE = "--independent"
GROSS_UM = 500


@functools.cache
def rat_atlas() -> Path:
    source = DATA / "atlases" / "waxholm_rat_v4"
    labels = ["--labels", source / "labels.nii.gz", "--structures", source / "labels.txt"]
    jetmatch("atlas", "import", *labels, "--out", WORK / "rat")
    return WORK / "rat"


@functools.cache
def template_only() -> Path:
    folder = WORK / "template"
    shutil.copytree(MOUSE, folder, copy_function=shutil.copyfile)
    metadata = json.loads((folder / "metadata.json").read_text())
    (folder / "metadata.json").write_text(json.dumps(metadata | {"additional_references": []}))
    return folder


@functools.cache
def real(series: str, *flags: str) -> Placed:
    files = files_of(series)[:: 6 if series == "two_photon" else 1]
    return Placed(files, OUT, *flags, atlas=rat_atlas() if series == "swanson" else MOUSE)


def errors_of(series: str, *flags: str) -> Floats:
    """From people's depths where there are any, or else from a line through our own."""
    placed = real(series, *flags)
    if series == "calb1":
        people = truth_column("calb1", "human_depth_um")
        centre = np.array([[0.5, 0.5]])
        return np.array([abs(placed.points(f, centre)[0, 0] - people[f]) for f in placed.files])
    if series == "swanson":
        bregma = truth_column("swanson", "bregma_mm")
        return line_residuals(np.array([bregma[f] for f in placed.files]), placed.depths)[0]
    return line_residuals(placed.column("nr"), placed.depths)[0]


@functools.cache
def nissl_cuts(cut_flags: str, *flags: str) -> tuple[Placed, Truth]:
    folder = Path(tempfile.mkdtemp(dir=WORK))
    look = "--reference nissl --rotation-range 15 --stretch 0.05 --noise 0.1 --pixel-size 35"
    jetmatch("atlas", "cut", MOUSE, "--out", folder, *look.split(), *cut_flags.split())
    truth = Truth(folder)
    return Placed([folder / f for f in truth.files], OUT, *flags, atlas=template_only()), truth


def whole_sections() -> Rows:
    for mode, flags, target in [("in series", [], "60"), ("alone", [ALONE], "130")]:
        error = errors_of("calb1", *flags).mean()
        yield f"calb1, {mode}", "mean depth error against people", f"{error:.0f}", target
    for series, target in [("md787_nissl", "80; 10%"), ("two_photon", "80; 10%"), ("glt1a", "")]:
        errors = errors_of(series, ALONE)
        slope = line_residuals(real(series, ALONE).column("nr"), real(series, ALONE).depths)[1]
        figure = f"{np.median(errors):.0f}; {percent(errors > GROSS_UM)} (slope {slope:.1f})"
        yield f"{series}, alone", "line residual; gross", figure, target
    for series in ["md787_nissl", "two_photon"]:
        yield f"{series}, in series", "gross", percent(errors_of(series) > GROSS_UM), ""
    theirs = json.loads((DATA / "interop" / "deepslice_glt1a.json").read_text())
    distances = []
    for path in files_of("glt1a"):
        at = tissue_fractions(path)
        apart = real("glt1a").points(path.name, at) - allen_points(theirs, path.name, at)
        distances.append(np.linalg.norm(apart, axis=1).mean())
    figure = f"{np.median(distances):.0f}"
    yield "glt1a, in series", "3D distance from DeepSlice's planes", figure, ""


CUTS = {
    "coronal": ("--tilt-ml 3 --tilt-dv -5 --count 30", ()),
    "steep coronal": ("--tilt-ml -7 --tilt-dv 11 --count 20", ()),
    "sagittal": (
        "--plane sagittal --tilt-ml 3 --tilt-dv -4 --depth-range 1700:5300 --count 16",
        ("--plane", "sagittal"),
    ),
    "horizontal": (
        "--plane horizontal --tilt-ml -2 --tilt-dv 4 --count 16",
        ("--plane", "horizontal"),
    ),
}


def simulated_cuts() -> Rows:
    for name, (cut_flags, flags) in CUTS.items():
        distances, offset = distances_from_truth(*nissl_cuts(cut_flags, *flags))
        figure = f"{np.median(distances):.0f} (offset {np.linalg.norm(offset):.0f})"
        yield f"simulated {name} cuts, in series", "3D distance", figure, "120" if flags else "80"


def erase(picture: Image.Image, corners: list[tuple[float, float]]) -> Image.Image:
    slide = np.median(np.asarray(picture)[:, :4].reshape(-1, 3), axis=0)
    ImageDraw.Draw(picture).polygon(corners, fill=tuple(int(value) for value in slide))
    return picture


def cut_away(series: str, name: str, inside: Callable[[Floats, int], Floats]) -> list[Path]:
    """Erases a polygon that is given in microns right of and below the brain's middle."""
    whole = real(series)

    def alter(picture: Image.Image, index: int) -> Image.Image:
        if np.isnan(whole.depths[index]):
            return picture
        origin, right, down = whole.points(whole.files[index], np.array([[0, 0], [1, 0], [0, 1]]))
        axes = np.stack([right - origin, down - origin])[:, [2, 1]]
        middle = np.array([5700.0, 4000.0])
        corners = (inside(middle, index) - origin[[2, 1]]) @ np.linalg.inv(axes) * picture.size
        return erase(picture, [(x, y) for x, y in corners])

    return altered(files_of(series), WORK / f"{series}_{name}", alter)


def damaged_sections() -> Rows:
    def side(middle: Floats, index: int) -> Floats:
        corners: Floats = 20000.0 * np.array([[0, -1], [1, -1], [1, 1], [0, 1]])
        return middle + corners

    def wedge(middle: Floats, index: int) -> Floats:
        angles = 2.4 * index + np.array([0, 0.6, 1.2])
        rim = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        corners: Floats = np.vstack([9000 * rim, 800 * rim[1]]) * (index % 3 == 1)
        return middle + corners

    for series in ["md787_nissl", "glt1a"]:
        halves = Placed(cut_away(series, "halves", side), OUT)
        moved = np.nanmedian(np.abs(halves.depths - real(series).depths))
        known = halves.has("hemisphere", "left") | halves.has("hemisphere", "right")
        measure = "depth against the whole section's; known as halves"
        yield f"{series}, one side erased", measure, f"{moved:.0f}; {percent(known)}", "100; 95%"
        torn = cut_away(series, "torn", wedge)
        in_series = Placed(torn, OUT).depths[1::3]
        for mode, found in [
            ("in series", in_series),
            ("alone", Placed(torn[1::3], OUT, ALONE).depths),
        ]:
            change = np.abs(found - real(series).depths[1::3])
            figure = f"{np.nanmedian(change):.0f}; {percent(change > GROSS_UM)}"
            measure = "depth against the intact series'; gross"
            yield f"{series}, a 70° wedge gone from every third, {mode}", measure, figure, ""


def ends() -> Rows:
    parts = [("olfactory bulb", 0, 2300), ("cerebellum and medulla", 11000, 14000)]
    for series in ["md787_nissl", "two_photon"]:
        whole = real(series)
        for name, first, last in parts:
            chosen = (whole.depths > first) & (whole.depths < last)
            files = [SECTIONS / series / file for file in np.array(whole.files)[chosen]]
            moved = np.median(np.abs(Placed(files, OUT).depths - whole.depths[chosen]))
            yield f"{series}, only {name}", "depth against the whole series'", f"{moved:.0f}", ""


def rat() -> Rows:
    for mode, flags, target in [("alone", [ALONE], "300; 12%"), ("in series", [], "200; 3%")]:
        errors = errors_of("swanson", *flags)
        figure = f"{np.median(errors):.0f}; {percent(errors > 1000)}"
        yield f"swanson, {mode}", "line residual against bregma; over 1 mm", figure, target


@functools.cache
def crop_errors() -> tuple[Placed, Floats]:
    plates = truth_column("cropped", "allen_plate")
    placed = Placed([SECTIONS / "cropped" / file for file in plates], OUT, ALONE, "--partial")
    return placed, np.abs(placed.depths - 100 * np.array(list(plates.values())))


def crops() -> Rows:
    errors = crop_errors()[1]
    figure = f"{np.median(errors):.0f}; {percent(errors > GROSS_UM)}"
    yield "cropped, alone", "median depth error; gross", figure, "120"
    plates = np.array(list(truth_column("cropped", "allen_plate").values()))
    signed = crop_errors()[0].depths - 100 * plates
    figure = f"{np.median(signed):.0f}; {np.median(abs(signed - np.median(signed))):.0f}"
    yield "cropped, alone", "median signed error; median error without it", figure, ""


def doubt() -> Rows:
    runs = [(real(s, ALONE), errors_of(s, ALONE) > (1000 if s == "swanson" else GROSS_UM))
            for s in ["calb1", "glt1a", "md787_nissl", "two_photon", "swanson"]]  # fmt: skip
    runs.append((crop_errors()[0], crop_errors()[1] > GROSS_UM))
    ok = np.concatenate([placed.ok for placed, _ in runs])
    gross = np.concatenate([wrong for _, wrong in runs])
    figure = f"{100 * (ok & gross).mean():.1f}%; {percent(ok)}"
    yield "all real sets, alone", "gross yet ok; ok", figure, "1%; 80%"
    for mode, flags in [("alone", (ALONE,)), ("in series", ())]:
        held = errors_of("calb1", *flags) < 2 * real("calb1", *flags).column("depth_sd_um")
        yield f"calb1, {mode}", "truth within two depth_sd_um", percent(held), "90-99%"
        cuts = [nissl_cuts(cut, *own, *flags) for cut, own in CUTS.values()]
        held = np.concatenate(
            [abs(p.depths - t.depths) < 2 * p.column("depth_sd_um") for p, t in cuts]
        )
        yield f"simulated cuts, {mode}", "truth within two depth_sd_um", percent(held), "90-99%"


def shuffled(series: str, seed: int) -> tuple[Floats, Floats]:
    """Swaps a tenth of the sections in pairs, every second pair being neighbours."""
    files = files_of(series)
    random = np.random.default_rng(seed)
    order = np.arange(len(files))
    while (swapped := order != np.arange(len(files))).sum() < len(files) / 10:
        a, b = random.choice(len(files) - 1, 2, replace=False)
        b = a + 1 if swapped.sum() % 4 == 0 else b
        if not swapped[a] and not swapped[b]:
            order[[a, b]] = order[[b, a]]
    folder = Path(tempfile.mkdtemp(dir=WORK))
    renamed = [folder / f"section_s{last_number(files[i].name):04}.png" for i in order]
    for source, target in zip(files, renamed, strict=True):
        target.symlink_to(source)
    placed = Placed(renamed, OUT)
    moved = np.abs(placed.depths - real(series).depths)
    return ((moved < 150) & ~placed.ok)[swapped], (moved > 100)[~swapped]


def mounting() -> Rows:
    for series in ["md787_nissl", "glt1a"]:
        caught, moved = (
            np.concatenate(r) for r in zip(*(shuffled(series, s) for s in range(3)), strict=True)
        )
        measure = "swapped ones back within 150 µm and flagged; others moved over 100 µm"
        yield f"{series}, 10% swapped", measure, f"{percent(caught)}; {percent(moved)}", "90%; 2%"
        yield f"{series}, as mounted", "ok", percent(real(series).ok), ""
    placed, truth = nissl_cuts("--tilt-ml 4 --mirrored 0.15 --count 60")
    mirrored = np.array([row["mirrored"] == "true" for row in truth.rows.values()])
    figure = f"{percent(~placed.ok[mirrored])}; {percent(~placed.ok[~mirrored])}"
    measure = "mirrored ones flagged; others flagged"
    yield "simulated cuts at 4° ML, 15% mirrored", measure, figure, "90%; 5%"


def impostors() -> Rows:
    shapes = DATA / "shapes"
    sets = {
        "faces": sorted(shapes.glob("orl_faces/*/1.*")),
        "drawings": sorted(shapes.glob("snodgrass/**/*.png"))[::3],
        "rendered objects": sorted(shapes.glob("geons/**/*.png"))[::6],
        "kidney": sorted((DATA / "landmarks" / "kidney").glob("*.jpg")),
    }
    for name, files in sets.items():
        (WORK / name).mkdir()
        copies = [WORK / name / f"picture_{i}{path.suffix}" for i, path in enumerate(files)]
        for source, target in zip(files, copies, strict=True):
            target.symlink_to(source)
        ok = [Placed(copies, OUT, *flags).ok.sum() for flags in ([ALONE], [])]
        yield name, "called ok: alone; as a series", f"{ok[0]}; {ok[1]} of {len(files)}", "0"


GROUPS = [
    whole_sections,
    simulated_cuts,
    damaged_sections,
    ends,
    rat,
    crops,
    doubt,
    mounting,
    impostors,
]

if __name__ == "__main__":
    require_data()
    chosen = [group for group in GROUPS if not sys.argv[1:] or group.__name__ in sys.argv]
    rows = (row for group in chosen for row in group())
    print_table("Placement (µm)", ["input", "measure", "result", "target"], rows)
