"""Makes series with known transforms, and scores what `jetmatch stack` finds in them."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import tifffile
from scipy import interpolate, ndimage

Array = npt.NDArray[Any]


def turn(degrees: float, about: Sequence[float], to: Sequence[float]) -> Array:
    """The 3 x 3 matrix that turns clockwise about one point and moves it to another."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(3)
    matrix[:2, :2] = [[cos, -sin], [sin, cos]]
    matrix[:2, 2] = to - matrix[:2, :2] @ about
    return matrix


def apply(matrix: Array, points: Array) -> Array:
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2])


def moved(image: Array, matrix: Array, side: int) -> Array:
    """The image on a square canvas, filled out with the value of its corner."""
    back = np.linalg.inv(matrix)
    offset = apply(back, np.array([0.5, 0.5])) - 0.5
    result = ndimage.affine_transform(
        image, back[1::-1, 1::-1], offset[::-1], (side, side), order=1, cval=image[0, 0]
    )
    return np.asarray(result)


def scattered(images: Sequence[Array], side: int, seed: int = 0) -> tuple[list[Array], Array]:
    """Each image turned by any angle and shifted by up to 4% of the canvas, and its matrix."""
    random = np.random.default_rng(seed)
    middle = [images[0].shape[1] / 2, images[0].shape[0] / 2]
    matrices = np.array(
        [
            turn(random.uniform(0, 360), middle, list(side * random.uniform(0.46, 0.54, 2)))
            for _ in images
        ]
    )
    return [moved(image, m, side) for image, m in zip(images, matrices, strict=True)], matrices


def torn(image: Array, gap: int) -> Array:
    """The image with its right part pulled away and down by `gap` pixels."""
    tear = int(ndimage.center_of_mass(np.abs(image - float(image[0, 0])))[1]) + 2 * gap
    result = np.full_like(image, image[0, 0])
    result[:, :tear] = image[:, :tear]
    result[gap:, tear + gap :] = image[:-gap, tear:-gap]
    return result


def write_series(folder: Path, images: Sequence[Array]) -> Path:
    folder.mkdir()
    for number, image in enumerate(images, 1):
        tifffile.imwrite(folder / f"section_s{number:03}.tif", image)
    return folder


def read_transforms(out: Path) -> tuple[list[dict[str, str]], Array]:
    """The rows of transforms.csv and their matrices, which are NaN where there is none."""
    with (out / "transforms.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    names = ("a11", "a12", "tx", "a21", "a22", "ty")
    values = [[*(float(row[name] or "nan") for name in names), 0, 0, 1] for row in rows]
    return rows, np.reshape(values, (-1, 3, 3))


def to_image(field_file: Path, points: Array) -> Array:
    """Where points of the stack lie in a bent section's own image."""
    table = np.loadtxt(field_file, delimiter=",", skiprows=1)
    xs, ys = np.unique(table[:, 0]), np.unique(table[:, 1])
    sources = table[:, 2:].reshape(len(ys), len(xs), 2)
    field = interpolate.RegularGridInterpolator(
        (ys, xs), sources, bounds_error=False, fill_value=None
    )
    return np.asarray(field(points[:, ::-1]))


def to_stack(field_file: Path, points: Array) -> Array:
    """The inverse of to_image."""
    table = np.loadtxt(field_file, delimiter=",", skiprows=1)
    return np.asarray(interpolate.griddata(table[:, 2:], table[:, :2], points))


def in_outline(corners: Array, points: Array) -> Array:
    a, b = corners[:, None], np.roll(corners, 1, axis=0)[:, None]
    spans = (a[..., 1] > points[:, 1]) != (b[..., 1] > points[:, 1])
    edge, way = b - a, points - a
    left = (edge[..., 0] * way[..., 1] > edge[..., 1] * way[..., 0]) == (edge[..., 1] > 0)
    return np.asarray((spans & left).sum(axis=0) % 2 == 1)


def to_stack_by_pieces(out: Path, stem: str, points: Array) -> Array:
    """Like to_stack, but exact beside a tear too."""
    outlines_file = out / "pieces" / f"{stem}.outlines.csv"
    if not outlines_file.exists():
        return to_stack(out / "fields" / f"{stem}.csv", points)
    corners = np.loadtxt(outlines_file, delimiter=",", skiprows=1)
    result = to_stack(out / "pieces" / f"{stem}.0.csv", points)
    for piece in np.unique(corners[:, 0]).astype(int):
        own = corners[corners[:, 0] == piece]
        inside = np.logical_xor.reduce(
            [in_outline(own[own[:, 1] == k, 2:], points) for k in np.unique(own[:, 1])]
        )
        result[inside] = to_stack(out / "pieces" / f"{stem}.{piece}.csv", points[inside])
    return result


def tissue_points(image: Array) -> Array:
    """A sample of the bright pixels' centres, as (x, y)."""
    bright = image[::5, ::5] > 0.15 * np.percentile(image, 99)
    return np.argwhere(bright)[:, ::-1] * 5 + 0.5


def distance(a: Array, b: Array) -> float:
    return float(np.linalg.norm(a - b, axis=1).mean())


def neighbour_errors(maps: Array, points: Sequence[Array]) -> Array:
    """How far apart each two neighbours put the tissue; `maps` start from the true stack."""
    pairs = zip(maps[:-1], maps[1:], points[:-1], strict=True)
    return np.array([distance(apply(a, own), apply(b, own)) for a, b, own in pairs])


def drift(maps: Array, points: Sequence[Array]) -> Array:
    """Each section's distance from the true stack, after one turn and shift of the whole."""
    true = [own @ [1, 1j] for own in points]
    found = [apply(m, own) @ [1, 1j] for m, own in zip(maps, points, strict=True)]
    all_true, all_found = np.concatenate(true), np.concatenate(found)
    spin = np.vdot(all_found - all_found.mean(), all_true - all_true.mean())
    fitted = [(own - all_found.mean()) * spin / abs(spin) + all_true.mean() for own in found]
    return np.array([np.abs(a - b).mean() for a, b in zip(fitted, true, strict=True)])
