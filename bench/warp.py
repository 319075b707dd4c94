"""How well the warp of `place` follows bends, tears and anatomy, and whether it ever folds."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anatomy import glass_shares, granule_share, peoples_points_with_a_region
from harness import DATA, jetmatch, print_table, require_data
from locating import locate, on_plane, place, placed_sections, positions
from PIL import Image
from placed import MOUSE, SECTIONS, files_of, import_allen
from same_tissue import Mounting, Trial, centres, chosen_files, distances, keeps_region, trials
from truth import Truth
from visualign import (
    ALLEN_VOXEL_UM,
    Floats,
    count_folds,
    slice_markers,
    slice_points,
    unbent,
    with_corners,
)

Row = Sequence[object]

LOOK = ("--stain", "nissl", "--noise", 0.05, "--tilt-ml", 2, "--tilt-dv", 4)
REAL_SETS = ("calb1", "glt1a", "md787_nissl", "two_photon", "awkward", "cropped")
# The export is compared at one in so many pixels of tissue; a prime, so that they form no columns.
EXPORT_STRIDE = 199


def template_only(folder: Path) -> Path:
    shutil.copytree(MOUSE, folder, ignore=shutil.ignore_patterns("nissl.*"))
    metadata = json.loads((folder / "metadata.json").read_text())
    (folder / "metadata.json").write_text(json.dumps(metadata | {"additional_references": []}))
    return folder


def markers_of(section: dict[str, Any]) -> Floats:
    return with_corners(section["markers"], section["box"][2:])


def folded_cells(section: dict[str, Any]) -> int:
    return count_folds(markers_of(section))


def errors(truth: Truth, out: Path, warped: bool) -> tuple[float, float]:
    """Median distance of tissue pixels from their true positions: in all, and within the plane."""
    misses = []
    for section in placed_sections(out):
        file = section["file"]
        picture = np.asarray(Image.open(truth.folder / file).convert("L"))[::5, ::5]
        pixels = truth.pixel_centres(file, 5)[picture < 0.85 * picture[0].mean()]
        found = on_plane(section, unbent(markers_of(section), pixels) if warped else pixels)
        misses.append(found - truth.atlas_points(file, pixels))
    # The Nissl volume sits a little off the template, which is no fault of the placement.
    miss = np.concatenate(misses)
    miss -= np.median(miss, axis=0)
    normal = np.cross(*(truth.sections[truth.files[0]][axis] for axis in ("right", "down")))
    in_plane = np.cross(miss, normal / np.linalg.norm(normal))
    whole, within = (float(np.median(np.linalg.norm(m, axis=1))) for m in (miss, in_plane))
    return whole, within


def tear(truth: Truth) -> None:
    """Takes a wedge out of each section, from its rim halfway to its middle."""
    random = np.random.default_rng(0)
    for file in truth.files:
        picture = np.array(Image.open(truth.folder / file))
        centres = truth.pixel_centres(file) @ [1, 1j]
        tissue = centres[picture.reshape(*centres.shape, -1)[..., 0] < 0.85 * picture[0].mean()]
        along = (centres - tissue.mean()) * np.exp(2j * np.pi * random.random())
        wedge = np.abs(np.angle(along - 0.6 * tissue.std())) < np.radians(35)
        picture[wedge] = np.median(picture[0], axis=0)
        Image.fromarray(picture).save(truth.folder / file)


def accuracy(work: Path) -> Iterator[Row]:
    atlas = template_only(work / "template")
    for name, reference, bend_um in (
        ("Nissl, bent by 200 µm", "nissl", 200),
        ("Nissl, bent and torn", "nissl", 200),
        ("Nissl, not bent", "nissl", 0),
        ("template, bent by 200 µm", "reference", 200),
    ):
        cuts, out = work / name, work / "out"
        flags = ("--reference", reference, "--count", 24, "--bend", bend_um, "--rotation-range", 10)
        jetmatch("atlas", "cut", MOUSE, "--out", cuts, *LOOK, *flags)
        truth = Truth(cuts)
        if "torn" in name:
            tear(truth)
        jetmatch("place", cuts, "--atlas", atlas, "--out", out)
        figures = [errors(truth, out, warped) for warped in (False, True)]
        yield name, *(f"{whole:.0f}; {within:.0f}" for whole, within in figures)


def folds(work: Path) -> Iterator[Row]:
    for name in REAL_SETS:
        flags = {"awkward": ["--independent"], "cropped": ["--independent", "--partial"]}
        sections = placed_sections(place(SECTIONS / name, MOUSE, work / name, *flags.get(name, [])))
        most = max(len(section["markers"]) for section in sections)
        yield name, len(sections), most, sum(map(folded_cells, sections))


def import_waxholm(folder: Path) -> Path:
    source = DATA / "atlases" / "waxholm_rat_v4"
    files = ("--labels", source / "labels.nii.gz", "--structures", source / "labels.txt")
    jetmatch("atlas", "import", "--out", folder, *files)
    return folder


def share_within_estimate(misses: Floats, rows: pd.DataFrame) -> str:
    return f"{np.mean((misses <= 2 * rows.error_um)[np.isfinite(misses)]):.0%}"


def same_tissue_figures(trial: Trial) -> Row:
    before, after = trial.located()
    misses = distances(positions(before), positions(after))
    return (
        f"{np.median(misses):.0f}",
        f"{np.median(distances(positions(before)[:, 1:], positions(after)[:, 1:])):.0f}",
        f"{keeps_region(before.region_id, after.region_id):.0%}",
        f"{np.mean(after.status == 'ok'):.0%}",
        share_within_estimate(misses, after),
    )


def export_figures(mounting: Mounting) -> Row:
    """How far quicknii.json puts tissue from where we do, right up to its torn edges."""
    series = json.loads((mounting.out / "quicknii.json").read_text())
    slices = {entry["filename"]: entry for entry in series["slices"]}
    points, theirs = {}, []
    for section in placed_sections(mounting.out):
        # A picture that was taken for a slide has no one slice to compare with.
        if section["parts"] > 1:
            continue
        picture = mounting.pictures[section["file"]]
        pixels = centres(picture.indices()[picture.tissue][::EXPORT_STRIDE])
        points[section["file"]] = pixels
        theirs.append(slice_points(slices[section["picture"]], pixels / section["size"]))
    misses = distances(positions(locate(mounting.out, points)), np.concatenate(theirs))
    return (
        f"{np.mean(misses < ALLEN_VOXEL_UM):.1%}",
        f"{misses.max():.1f}",
        max(len(entry["markers"]) for entry in slices.values()),
        sum(count_folds(slice_markers(entry)) for entry in slices.values()),
    )


def print_distorted(allen: Path, work: Path) -> None:
    atlases = dict.fromkeys(("glt1a", "tracer", "dapi", "unstained"), allen)
    atlases["rat_dab"] = import_waxholm(work / "waxholm")
    exports: list[Row] = []

    def rows() -> Iterator[Row]:
        for series, atlas in atlases.items():
            for trial in trials(chosen_files(series), atlas, work / series):
                name = f"{series}, {trial.distortion.name}"
                yield name, *same_tissue_figures(trial)
                if trial.distortion.tears and atlas == allen:
                    exports.append((name, *export_figures(trial.distorted)))

    print_table(
        "Warp: the same tissue, distorted (unstained and rat_dab are kept out of tuning)",
        [
            "sections",
            "median µm",
            "DV and ML alone",
            "keeps its region",
            "ok",
            "within twice `error_um`",
        ],
        rows(),
    )
    print_table(
        "Warp: the VisuAlign export of torn sections, read by SciPy",
        ["sections", "within 25 µm of ours", "largest µm", "most markers", "folded cells"],
        exports,
    )


def anatomy(allen: Path, work: Path) -> Iterator[Row]:
    glass, lost = glass_shares("glt1a", allen, work)
    yield "glt1a: labelled area that is glass", f"{glass:.1%}"
    yield "glt1a: tissue with no region, or called ventricle", f"{lost:.1%}"
    for series, cells_are_dark in (("dapi", False), ("md787_nissl", True)):
        share = granule_share(series, allen, work, cells_are_dark=cells_are_dark)
        yield f"{series}: the granule layer's label that lies on its cells", f"{share:.0%}"
    share = peoples_points_with_a_region("nop_horizontal", allen, work, "--plane", "horizontal")
    yield "nop_horizontal: people's points in the brain that get a region", f"{share:.0%}"


def speed(allen: Path, work: Path) -> Iterator[Row]:
    """The atlas's album must be cached already."""
    for series in ("glt1a", "md787_nissl"):
        flags = ("--atlas", allen, "--out", work / series, "--threads", 1)
        seconds = jetmatch("place", SECTIONS / series, *flags).cpu_seconds
        yield series, f"{1000 * seconds / len(files_of(series)):.0f}"


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        print_table(
            "Warp: simulated cuts on the template, median error in µm (all; in plane)",
            ["sections", "no warp", "warp"],
            accuracy(work),
        )
        allen = import_allen(work / "allen")
        print_distorted(allen, work)
        print_table("Warp: anatomy", ["measure", "result"], anatomy(allen, work / "anatomy"))
        print_table(
            "Warp: folds in real sections",
            ["set", "sections", "most markers", "folded cells"],
            folds(work / "folds"),
        )
        print_table(
            "Warp: `place` on one thread, with reading and writing",
            ["set", "ms of CPU a section"],
            speed(allen, work / "speed"),
        )


if __name__ == "__main__":
    main()
