"""A folder in which scans are saved, placed and counted as a laboratory would."""

import lab_files
import numpy as np
import pandas as pd
import tifffile
from scipy import ndimage
from synthetic_atlas import ROOT

PIXEL_UM = 50


def cells_on(file, picture):
    """Every 200th pixel that is well inside the tissue."""
    y, x = np.nonzero(ndimage.binary_erosion(picture > 0.15, iterations=4))
    return pd.DataFrame({"file": file, "x": x[::200] + 0.5, "y": y[::200] + 0.5})


def in_microns(cells):
    positions = {"Centroid X µm": cells.x * PIXEL_UM, "Centroid Y µm": cells.y * PIXEL_UM}
    return pd.DataFrame({"Image": cells.file, **positions})


class Laboratory:
    def __init__(self, cli, atlas, folder):
        self.cli, self.atlas, self.folder, self.out = cli, atlas, folder, folder / "out"

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def scan(self, name, picture, **options):
        tifffile.imwrite(self.path(name), lab_files.as_12_bit(picture), **options)

    def scans(self, folder, pictures, name="s{}.tif"):
        """Saves a numbered series, and returns cells on it."""
        tables = []
        for nr, picture in enumerate(pictures, 1):
            self.scan(f"{folder}/{name.format(nr)}", picture)
            tables.append(cells_on(name.format(nr), picture))
        return pd.concat(tables, ignore_index=True)

    def run(self, *arguments, status):
        done = self.cli(*arguments, status=status)
        self.said = done.stdout + done.stderr

    def place(self, inputs, *flags, status=0):
        flags = "--atlas", self.atlas, "--out", self.out, *flags
        self.run("place", self.folder / inputs, *flags, status=status)
        return self.table("sections.csv")

    def regions(self, *flags, status=0):
        self.run("regions", self.out, *flags, status=status)

    def count(self, cells, *flags, status=0):
        """Returns the rows of points.csv."""
        cells.to_csv(self.folder / "cells.csv", index=False)
        self.regions("--points", self.folder / "cells.csv", *flags, status=status)
        return self.table("points.csv") if status < 2 else None

    def table(self, name):
        return pd.read_csv(self.out / name)

    def whole_brain(self):
        return self.table("regions.csv").query(f"region_id == {ROOT}")

    def intensity(self, channel):
        self.regions("--measure", channel)
        rows = self.whole_brain()
        return np.average(rows.mean_intensity, weights=rows.pixels)
