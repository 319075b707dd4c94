"""VisuAlign's markers and anchorings, read with SciPy and none of our own code."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import interpolate, spatial

Floats = NDArray[np.float64]

# Allen's atlas as QuickNII has it: voxels along x, y and z, and microns per voxel.
ALLEN_SIZE = (456, 528, 320)
ALLEN_VOXEL_UM = 25.0


def with_corners(markers: ArrayLike, size: ArrayLike) -> Floats:
    """Rows of (plane x, plane y, image x, image y), with the four fixed corners."""
    corners = np.array([[-0.1, -0.1], [1.1, -0.1], [-0.1, 1.1], [1.1, 1.1]]) * np.asarray(size)
    return np.vstack([np.hstack([corners, corners]), np.reshape(markers, (-1, 4))])


def count_folds(markers: Floats) -> int:
    cells = markers[spatial.Delaunay(markers[:, 2:]).simplices]
    sides = cells[:, 1:] - cells[:, :1]
    return int((np.linalg.det(sides[..., :2]) * np.linalg.det(sides[..., 2:]) <= 0).sum())


def unbent(markers: Floats, pixels: Floats) -> Floats:
    return np.asarray(interpolate.griddata(markers[:, 2:], markers[:, :2], pixels))


def slice_markers(entry: dict[str, Any]) -> Floats:
    return with_corners(entry.get("markers") or [], (entry["width"], entry["height"]))


def slice_points(entry: dict[str, Any], fractions: Floats) -> Floats:
    """(AP, DV, ML) in microns in Allen's atlas, of fractions of a slice's width and height."""
    size = np.array([entry["width"], entry["height"]])
    return anchored(entry["anchoring"], unbent(slice_markers(entry), fractions * size) / size)


def anchored(anchoring: ArrayLike, fractions: Floats) -> Floats:
    """The same, for fractions of the unbent plane."""
    origin, *edges = np.reshape(anchoring, (3, 3))
    x, y, z = (origin + fractions @ edges).T
    voxels: Floats = np.column_stack([ALLEN_SIZE[1] - y, ALLEN_SIZE[2] - z, x])
    return ALLEN_VOXEL_UM * voxels
