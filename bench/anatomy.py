"""Whether labels lie on what a real section shows, and on what people marked in it."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from distortions import Mask, glass_level, read_grey
from harness import DATA, jetmatch
from locating import locate, place
from numpy.typing import NDArray
from PIL import Image
from placed import MOUSE, SECTIONS, files_of
from scipy import ndimage
from visualign import ALLEN_VOXEL_UM, Floats, slice_points

Labels = NDArray[np.uint32]

VENTRICLES, DENTATE_GYRUS, GRANULE_LAYER = 73, 726, 632
# In bright field, glass is within the first of these grey levels of the picture's border, and
# tissue is darker by more than the second. Each must survive an opening by so many pixels.
GLASS_WITHIN, GLASS_SPECK_PX = 6, 2
TISSUE_BEYOND, TISSUE_SPECK_PX = 10, 3
# A section shows the granule layer well if it is more than this share of its area.
LEAST_GRANULE_SHARE = 0.004
# In square roots of a section's area: how far beyond the dentate gyrus its cells are looked for,
# and the blur that joins them into a layer.
GRANULE_REACH, GRANULE_BLUR = 0.01, 0.002
# People's alignments are read on a grid of this many points a side.
POINTS_ACROSS = 30
COARSE_VOXEL_UM = 100

# The cell masks that people aligned have up to 140 megapixels.
Image.MAX_IMAGE_PIXELS = None


def part_of(labels: Labels, ancestor: int) -> Mask:
    structures = json.loads((MOUSE / "structures.json").read_text())
    return np.isin(labels, [s["id"] for s in structures if ancestor in s["structure_id_path"]])


def labelled(series: str, atlas: Path, work: Path) -> Iterator[tuple[Floats, Labels]]:
    """Each picture and its labels, which are all 0 if it was not placed."""
    out = place(SECTIONS / series, atlas, work / series)
    jetmatch("regions", out)
    for path in files_of(series):
        grey, labels = read_grey(path), out / "labels" / f"{path.stem}.tif"
        yield grey, tifffile.imread(labels) if labels.exists() else np.zeros(grey.shape, np.uint32)


def glass_shares(series: str, atlas: Path, work: Path) -> tuple[float, float]:
    """Of the counted area, the share that is glass; of the tissue, the share not counted."""
    areas = []
    for grey, labels in labelled(series, atlas, work):
        darkness = glass_level(grey) - grey
        glass = ndimage.binary_opening(darkness < GLASS_WITHIN, iterations=GLASS_SPECK_PX)
        tissue = ndimage.binary_opening(darkness > TISSUE_BEYOND, iterations=TISSUE_SPECK_PX)
        counted = (labels != 0) & ~part_of(labels, VENTRICLES)
        areas.append([mask.sum() for mask in (counted, counted & glass, tissue, tissue & ~counted)])
    all_counted, counted_glass, all_tissue, lost_tissue = np.sum(areas, axis=0)
    return counted_glass / all_counted, lost_tissue / all_tissue


def granule_share(series: str, atlas: Path, work: Path, *, cells_are_dark: bool) -> float:
    """The median share of the layer's label that lies on an equal area of the densest cells."""
    shares = []
    for grey, labels in labelled(series, atlas, work):
        layer, area = labels == GRANULE_LAYER, np.count_nonzero(labels)
        if layer.sum() <= LEAST_GRANULE_SHARE * area:
            continue
        cells = ndimage.gaussian_filter(-grey if cells_are_dark else grey, GRANULE_BLUR * area**0.5)
        away = ndimage.distance_transform_edt(~part_of(labels, DENTATE_GYRUS))
        densest = np.partition(cells[away < GRANULE_REACH * area**0.5], -layer.sum())[-layer.sum()]
        shares.append(np.mean(cells[layer] >= densest))
    return float(np.median(shares)) if shares else 0.0


def peoples_points_with_a_region(series: str, atlas: Path, work: Path, *flags: object) -> float:
    """Of the points that people's VisuAlign series puts in the brain, the share with a region."""
    brain = tifffile.imread(MOUSE / "annotation.tiff") != 0
    steps = (np.arange(POINTS_ACROSS) + 0.5) / POINTS_ACROSS
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    points = {}
    for entry in json.loads((DATA / "truth" / f"{series}.json").read_text())["slices"]:
        # The first coarse voxel is centred on Allen's first.
        voxels = (slice_points(entry, grid) - ALLEN_VOXEL_UM / 2) / COARSE_VOXEL_UM
        in_brain = ndimage.map_coordinates(brain, voxels.T, order=0)
        with Image.open(SECTIONS / series / entry["filename"]) as image:
            points[entry["filename"]] = grid[in_brain] * image.size
    rows = locate(place(SECTIONS / series, atlas, work / series, *flags), points)
    return float(np.mean(rows.region_id != 0))
