"""A results folder of `place`, and what `regions` makes of points in it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import jetmatch
from visualign import Floats


def place(pictures: Path, atlas: Path, out: Path, *flags: object) -> Path:
    jetmatch("place", pictures, "--atlas", atlas, "--out", out, *flags)
    return out


def placed_sections(out: Path) -> list[dict[str, Any]]:
    sections = json.loads((out / "placement.json").read_text())["sections"]
    return [section for section in sections if "plane" in section]


def on_plane(section: dict[str, Any], pixels: Floats) -> Floats:
    """(AP, DV, ML) in microns of positions on a section's unbent plane."""
    plane = section["plane"]
    return np.asarray(plane["origin"] + pixels @ np.array([plane["right"], plane["down"]]))


def pixel_um(section: dict[str, Any]) -> float:
    plane = section["plane"]
    return float(np.sqrt(np.linalg.norm(np.cross(plane["right"], plane["down"]))))


def write_points(path: Path, points: Mapping[str, Floats]) -> Path:
    lines = (f"{file},{x:.2f},{y:.2f}\n" for file, rows in points.items() for x, y in rows.tolist())
    path.write_text("file,x,y\n" + "".join(lines))
    return path


def locate(out: Path, points: Mapping[str, Floats]) -> pd.DataFrame:
    """The rows of points.csv for each file's (x, y), in order. No region is region 0."""
    jetmatch("regions", out, "--points", write_points(out.with_suffix(".csv"), points))
    return pd.read_csv(out / "points.csv").fillna({"region_id": 0})


def positions(rows: pd.DataFrame) -> Floats:
    """(AP, DV, ML) in microns; not a number where a section was not placed."""
    return np.asarray(rows[["ap_um", "dv_um", "ml_um"]], dtype=np.float64)
