"""Measures of a contour-deleted drawing, taken from its SVG file and the intact one's."""

from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, spatial

#: Points as x + iy, in pixels.
Line: TypeAlias = NDArray[Any]

STEP_PX = 0.5
# Lines this close touch.
TOUCHING_PX = 1.0
# Two ends line up if a nearly circular arc of under a quarter turn and this length joins them.
LONGEST_BRIDGE_PX = 70
MOST_ANGLE = np.radians(45)
MOST_MISS = np.radians(20)
# A bridge that strays this far from the intact drawing is false.
STRAY_PX = 2.0


class Deletion(NamedTuple):
    #: The length of the gap in which a deleted point lies, on average: four times its distance
    #: along the contour to the nearest ink.
    gap_px: float
    #: Shares of the ends whose nearest partner in line restores the contour, or departs from it.
    true_ends: float
    false_ends: float


def read_lines(file: Path) -> list[Line]:
    lines = []
    for shape in ElementTree.parse(file).iterfind(".//*[@points]"):
        line = np.array(shape.attrib["points"].replace(",", " ").split(), float).view(complex)
        lines.append(np.r_[line, line[0]] if shape.tag.endswith("polygon") else line)
    return [line for line in lines if np.abs(np.diff(line)).sum() > 0]


def plane(points: Line) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def sampled(lines: list[Line]) -> spatial.KDTree:
    points = []
    for line in lines:
        along = np.r_[0, np.cumsum(np.abs(np.diff(line)))]
        points.append(np.interp(np.arange(0, along[-1], STEP_PX), along, line))
    return spatial.KDTree(plane(np.concatenate(points)))


def gap_length(whole: spatial.KDTree, lines: list[Line]) -> float:
    kept = sampled(lines).query(whole.data)[0] < STEP_PX
    steps = whole.sparse_distance_matrix(whole, TOUCHING_PX).tocsr()
    to_ink = sparse.csgraph.dijkstra(steps, indices=np.flatnonzero(kept), min_only=True)
    return float(4 * to_ink[~kept & np.isfinite(to_ink)].mean())


def bridges(lines: list[Line]) -> tuple[Line, int]:
    """Points along the curve from each end that has a partner; and the number of ends."""
    tails = [tail for line in lines if line[0] != line[-1] for tail in (line, line[::-1])]
    at = np.array([tail[0] for tail in tails])
    onwards = np.exp(1j * np.angle([tail[0] - tail[1] for tail in tails]))
    chords = at - at[:, None]
    leaving = np.angle(chords * onwards[:, None].conj())
    arriving = np.angle(-onwards * chords.conj())
    in_line = (np.maximum(abs(leaving), abs(arriving)) < MOST_ANGLE) & (
        abs(leaving - arriving) < MOST_MISS
    )
    lengths = np.where(in_line & (abs(chords) > TOUCHING_PX), abs(chords), np.inf)
    a = np.flatnonzero(lengths.min(axis=1) < LONGEST_BRIDGE_PX)
    b = lengths[a].argmin(axis=1)
    handle = lengths[a, b] / 3
    controls = [at[a], at[a] + handle * onwards[a], at[b] + handle * onwards[b], at[b]]
    t = np.linspace(0, 1, 15)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return (weights @ controls).T, len(at)


def measure(folder: Path, version: str, name: str) -> Deletion:
    """`folder` is one that `jetmatch stimuli` has written."""
    whole = sampled(read_lines(folder / "svg" / "intact" / f"{name}.svg"))
    lines = read_lines(folder / "svg" / version / f"{name}.svg")
    curves, ends = bridges(lines)
    strays = whole.query(plane(curves))[0].max(axis=1, initial=0) > STRAY_PX
    return Deletion(gap_length(whole, lines), np.sum(~strays) / ends, np.sum(strays) / ends)
