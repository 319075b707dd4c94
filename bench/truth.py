"""The known answers that `jetmatch atlas cut` writes beside its sections."""

import csv
import json
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Truth:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with (folder / "truth.csv").open(newline="", encoding="utf-8") as table:
            self.rows = {row["file"]: row for row in csv.DictReader(table)}
        self.files = list(self.rows)
        self.depths = np.array([float(row["depth_um"]) for row in self.rows.values()])
        sections = json.loads((folder / "truth.json").read_text())["sections"]
        self.sections = {section["file"]: section for section in sections}

    def size(self, file: str) -> tuple[int, int]:
        return self.sections[file]["width"], self.sections[file]["height"]

    def pixel_centres(self, file: str, step: int = 1) -> NDArray[np.float64]:
        """(x, y) of every `step`-th pixel, with the shape rows x columns x 2."""
        x, y = (np.arange(0, side, step) + 0.5 for side in self.size(file))
        return np.stack(np.meshgrid(x, y), axis=-1)

    def atlas_points(self, file: str, pixels: ArrayLike) -> NDArray[np.float64]:
        """The (AP, DV, ML) in microns that positions (x, y) show, bend included."""
        section = self.sections[file]
        seen = np.asarray(pixels, dtype=np.float64)
        flat = seen.copy()
        for wave in section["bend"]:
            flat += np.sin(seen @ wave["frequency"] + wave["phase"])[..., None] * wave["amplitude"]
        axes: NDArray[np.float64] = np.array([section["right"], section["down"]])
        origin: NDArray[np.float64] = np.array(section["origin"])
        return origin + flat @ axes

    def tracks(self) -> NDArray[np.float64]:
        return track_ends(self.folder / "truth_tracks.csv")

    def clicks(self, entry: ArrayLike, tip: ArrayLike) -> list[tuple[str, float, float]]:
        """(file, x, y) of where a track comes within 50 µm of a section, at every 150 µm of it."""
        count = int(np.linalg.norm(np.subtract(tip, entry)) / 150) + 1
        points = np.linspace(np.asarray(tip), np.asarray(entry), count)
        found = []
        for file, section in self.sections.items():
            to_pixels = np.linalg.pinv(np.array([section["right"], section["down"]]))
            pixels = np.zeros((count, 2))
            for _ in range(30):
                pixels += (points - self.atlas_points(file, pixels)) @ to_pixels
            near = np.linalg.norm(points - self.atlas_points(file, pixels), axis=1) < 50
            found += [(file, float(x), float(y)) for x, y in pixels[near]]
        return found


def track_ends(table: Path) -> NDArray[np.float64]:
    """From tracks.csv or its truth, with the shape tracks x (entry, tip) x (AP, DV, ML)."""
    columns = [f"{end}_{axis}_um" for end in ("entry", "tip") for axis in ("ap", "dv", "ml")]
    with table.open(newline="", encoding="utf-8") as rows:
        ends = [[float(row[column]) for column in columns] for row in csv.DictReader(rows)]
    return np.array(ends).reshape(-1, 2, 3)


def track_errors(true: NDArray[np.float64], found: NDArray[np.float64]) -> tuple[float, float]:
    """The µm between two tracks' tips, and the degrees between their directions."""
    a, b = true[1] - true[0], found[1] - found[0]
    angle = np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b))
    return float(np.linalg.norm(true[1] - found[1])), float(angle)
