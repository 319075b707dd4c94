"""Animals whose sections and cells are known exactly, counted by `regions`."""

import json

import numpy as np
import pandas as pd
from known_series import PIXEL_UM, KnownSeries
from synthetic_atlas import NUCLEI

GROUPS = ("sham",) * 4 + ("lesion",) * 4 + ("rescue",) * 3
CLASSES = {"cFos": 0.01, "PV": 0.002}
# A lesion has three times the cFos cells here, on the left alone.
LESIONED = NUCLEI


class KnownStudy:
    def __init__(self, cli, atlas, folder):
        self.cli, self.folder = cli, folder
        self.structures = {s["id"]: s for s in json.loads((atlas / "structures.json").read_text())}
        self.known, self.cells = {}, {}
        for n, group in enumerate(GROUPS):
            (folder / f"m{n}").mkdir()
            known = self.known[f"m{n}"] = KnownSeries(cli, atlas, folder / f"m{n}")
            self.cells[f"m{n}"] = cells = self._cells(known, group, np.random.default_rng(n))
            known.run(*known.table(cells[["file", "x", "y", "class"]].to_csv(index=False)))
        self.design = pd.DataFrame({"brain": list(self.known), "group": GROUPS})
        self.design["results"] = [known.out for known in self.known.values()]

    def within(self, ids, *regions):
        own = [i for i, s in self.structures.items() if set(regions) & set(s["structure_id_path"])]
        return np.isin(ids, own)

    def _cells(self, known, group, random):
        tables = []
        for file, labels in known.labels.items():
            # The images are seen from the front.
            left = np.indices(labels.shape)[1] >= labels.shape[1] / 2
            raised = self.within(labels, LESIONED) & left & (group == "lesion")
            for name, share in CLASSES.items():
                chance = share * (labels > 0) * (1 + 2 * raised * (name == "cFos"))
                y, x = np.nonzero(random.random(labels.shape) < chance)
                cells = {"file": file, "x": x + 0.5, "y": y + 0.5, "class": name}
                tables.append(pd.DataFrame(cells | {"id": labels[y, x], "left": left[y, x]}))
        return pd.concat(tables)

    def truth(self, brain, regions, name, left=(False, True)):
        """The count and the area in mm², from the labels and the cells alone."""
        cells = self.cells[brain]
        chosen = self.within(cells.id, *regions) & (cells["class"] == name) & cells.left.isin(left)
        pixels = sum(self.within(ids, *regions).sum() for ids in self.known[brain].labels.values())
        return chosen.sum(), pixels * len(left) / 2 * (PIXEL_UM / 1000) ** 2

    def compare(self, out, *flags, design=None, status=0):
        path = out.parent / "design.csv"
        (self.design if design is None else design).to_csv(path, index=False)
        return self.cli("groups", path, "--out", out, *flags, status=status)
