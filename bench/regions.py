"""How well `place` and then `regions` take pixels of bent, simulated sections to the atlas."""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import PyNutil
import tifffile
from harness import DATA, jetmatch, print_table, require_data
from locating import write_points
from numpy.typing import NDArray
from truth import Truth

SOURCE = DATA / "atlases" / "allen_source"
# Allen's twelve major divisions, fibre tracts and ventricles.
DIVISIONS = (315, 698, 1089, 703, 477, 803, 549, 1097, 313, 771, 354, 512, 1009, 73)
VOXEL_UM = 25
LOOK = ("--reference", "nissl", "--stain", "nissl", "--noise", 0.05, "--tilt-ml", 2, "--tilt-dv", 4)

Floats = NDArray[np.float64]


def import_template_only(folder: Path) -> Path:
    jetmatch(
        *("atlas", "import", "--out", folder, "--labels", SOURCE / "annotation_25.nrrd"),
        *("--template", SOURCE / "average_template_100.nrrd"),
        *("--structures", SOURCE / "structure_graph.json"),
    )
    return folder


def simulate_and_place(work: Path, atlas: Path, *flags: object) -> Truth:
    nissl = DATA / "atlases" / "allen_mouse_100um"
    jetmatch("atlas", "cut", nissl, "--out", work / "cuts", *LOOK, *flags)
    jetmatch("place", work / "cuts", "--atlas", atlas, "--out", work / "out")
    return Truth(work / "cuts")


def region_ids(labels: NDArray[np.uint32], points: Floats) -> NDArray[np.uint32]:
    index = np.clip(np.floor(points / VOXEL_UM).astype(int), 0, np.array(labels.shape) - 1)
    ids: NDArray[np.uint32] = labels[tuple(index.T)]
    return ids


def mapped_points(out: Path, table: Path, *source: object) -> Floats:
    jetmatch("regions", *source, "--points", table, "--out", out)
    with (out / "points.csv").open(newline="") as rows:
        axes = ("ap_um", "dv_um", "ml_um")
        return np.array([[float(row[a] or "inf") for a in axes] for row in csv.DictReader(rows)])


def unwarped_points(out: Path, pixels: dict[str, Floats]) -> Floats:
    """Where the planes alone put the pixels."""
    points = []
    for section in json.loads((out / "placement.json").read_text())["sections"]:
        plane, in_box = section["plane"], pixels[section["file"]] - section["box"][:2]
        points.append(plane["origin"] + in_box @ np.array([plane["right"], plane["down"]]))
    return np.concatenate(points)


def median_in_plane(error: Floats, truth: Truth) -> float:
    section = truth.sections[truth.files[0]]
    normal = np.cross(section["right"], section["down"])
    return float(
        np.median(np.linalg.norm(np.cross(error, normal / np.linalg.norm(normal)), axis=1))
    )


def accuracy(work: Path, atlas: Path) -> Iterator[tuple[str, str, str]]:
    truth = simulate_and_place(work, atlas, "--count", 30, "--bend", 200, "--rotation-range", 10)
    labels = tifffile.imread(atlas / "annotation.tiff")
    pixels = {}
    for file in truth.files:
        grid = truth.pixel_centres(file, 5).reshape(-1, 2)
        pixels[file] = grid[region_ids(labels, truth.atlas_points(file, grid)) > 0]
    true = np.concatenate([truth.atlas_points(file, xy) for file, xy in pixels.items()])
    table = write_points(work / "cells.csv", pixels)
    found = mapped_points(work / "regions", table, work / "out")

    # The Nissl volume sits a little off the labels, which is no fault of the placement.
    offset = np.median(found - true, axis=0)
    error = found - true - offset
    in_plane = median_in_plane(error, truth)
    unbent = median_in_plane(unwarped_points(work / "out", pixels) - true - offset, truth)
    yield "offset of the Nissl volume, removed below", f"{np.linalg.norm(offset):.0f} µm", "120 µm"
    yield (
        "distance from the true point, median",
        f"{np.median(np.linalg.norm(error, axis=1)):.0f} µm",
        "100 µm",
    )
    yield (
        "its part within the plane",
        f"{in_plane:.0f} µm",
        f"half of {unbent:.0f} µm (no warp)",
    )

    paths = {
        s["id"]: s["structure_id_path"] for s in json.loads((atlas / "structures.json").read_text())
    }
    division = {i: next((d for d in path if d in DIVISIONS), 0) for i, path in paths.items()} | {
        0: 0
    }
    given: list[int] = []
    for file, xy in pixels.items():
        image = tifffile.imread((work / "regions" / "labels" / file).with_suffix(".tif"))
        given += [division[i] for i in image[xy[:, 1].astype(int), xy[:, 0].astype(int)].tolist()]
    for name, shift in (("", offset), (", with the offset left in", 0 * offset)):
        right = np.array([division[i] for i in region_ids(labels, true + shift).tolist()])
        share = np.mean((right == given)[right > 0])
        yield f"pixels in the right major division{name}", f"{share:.1%}", "" if name else "93%"


def pynutil_agreement(work: Path, atlas: Path) -> Iterator[tuple[str, str, str]]:
    """Has PyNutil map the points of `accuracy` through the exported series."""
    truth = Truth(work / "cuts")
    ours = pd.read_csv(work / "regions" / "points.csv")
    table = pd.DataFrame({"X": ours.x, "Y": ours.y})
    table[["image_width", "image_height"]] = [truth.size(file) for file in ours.file]
    table["section number"] = [int(truth.rows[file]["nr"]) for file in ours.file]
    labels = tifffile.imread(atlas / "annotation.tiff")
    ids = [0] + [s["id"] for s in json.loads((atlas / "structures.json").read_text())]
    names = pd.DataFrame({"idx": ids, "name": "", "r": 0, "g": 0, "b": 0})
    volume = PyNutil.AtlasData(labels[::-1, ::-1].transpose(2, 0, 1), None, names)
    series = PyNutil.read_alignment(str(work / "out" / "quicknii.json"))
    theirs = PyNutil.xy_to_coords(table, series, volume, "lpi").points
    x, y, z = theirs.points.T
    points = VOXEL_UM * np.column_stack([labels.shape[0] - y, labels.shape[1] - z, x])
    gap = np.linalg.norm(points - ours[["ap_um", "dv_um", "ml_um"]].to_numpy(), axis=1)
    kept = (ours.note != "outside the tissue").to_numpy()
    at_points = region_ids(labels, points)
    yield "largest distance from our point", f"{gap.max():.2f} µm", "25 µm"
    for name, a, b, target in (
        ("our region is the one at its coordinates", ours.region_id, at_points, "99%"),
        ("our region is the label that it reports", ours.region_id, theirs.labels, "99%"),
        ("its label is the region at its own coordinates", at_points, theirs.labels, ""),
    ):
        yield name, f"{np.mean((a == b)[kept]):.2%}", target


def speed(work: Path, atlas: Path) -> Iterator[tuple[str, str, str]]:
    truth = simulate_and_place(work, atlas, "--count", 100, "--bend", 100, "--pixel-size", 12)
    random = np.random.default_rng(1)
    points = {
        file: random.uniform(0.25, 0.75, (10_000, 2)) * truth.size(file) for file in truth.files
    }
    cost = jetmatch("regions", work / "out", "--points", write_points(work / "cells.csv", points))
    size = "{} x {}".format(*truth.size(truth.files[0]))
    figures = f"{cost.seconds:.1f} s ({cost.cpu_seconds:.1f} s of CPU, {cost.peak_mb:.0f} MB)"
    yield f"1,000,000 points on 100 sections of {size}, with every output", figures, "5 s"


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        atlas = import_template_only(work / "atlas")
        columns = ("measure", "result", "target")
        title = "Regions: simulated Nissl sections, bent by 200 µm, against the template only"
        print_table(title, columns, accuracy(work / "bent", atlas))
        print_table(
            "Regions: PyNutil reads our export", columns, pynutil_agreement(work / "bent", atlas)
        )
        print_table("Regions: speed", columns, speed(work / "many", atlas))


if __name__ == "__main__":
    main()
