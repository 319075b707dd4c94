"""Runs the manual's Python and its jetmatch commands, page by page, on simulated files."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import instrument_files
import lab_files
import nrrd
import numpy as np
import pandas as pd
import pytest
import scipy
import tifffile
from distributed import LocalCluster
from laboratory import cells_on
from PIL import Image
from synthetic_atlas import ROOT

import jetmatch

PROJECT = Path(__file__).resolve().parent.parent
SNIPPET = re.compile(
    r"^```python\n(?P<python>.*?)^```|^```sh\n(?P<script>.*?)^```"
    r"|^(?:    (?:build/)?|(?=jetmatch \w+ [^\n]* --))(?P<shell>(?:T=|jetmatch )(?:\\\n|[^\n])*)",
    re.DOTALL | re.MULTILINE,
)
# A line that only shows a command's form, or that installs.
FORM = re.compile(r"\bDIR\b|\bpip install\b")
# Stands in for a person, who looks and presses Finish.
FINISH = "from reviewing import Client; Client(input()).fetch('finish', b'{}'); open(0).read()"
REVIEWER = rf'\1 --no-browser | PYTHONPATH={PROJECT}/bench {sys.executable} -c "{FINISH}"'


def snippets(page):
    """Its blocks of Python, and its lines for the shell."""
    found = list(SNIPPET.finditer((PROJECT / page).read_text()))
    lines = [each["shell"] or each["script"] or "" for each in found]
    lines = [line for line in lines if line and not FORM.search(line)]
    return lines, [each["python"] for each in found if each["python"]]


PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(PROJECT.glob("docs/*.md")))]
# Their viewers need a display, so test_python_viewers.py runs them.
PAGES = [page for page in PAGES if page not in ("docs/export.md", "docs/groups.md")]


def save_sections(folder, pictures):
    Path(folder).mkdir(parents=True)
    for nr, picture in enumerate(pictures, 11):
        Image.fromarray(lab_files.as_8_bit(picture)).save(f"{folder}/s{nr:03}.png")
    cells_on("s012.png", pictures[1]).to_csv(f"{folder}/cells.csv", index=False)


@pytest.fixture
def reader(atlas, mounted, tmp_path, monkeypatch):
    """The files and variables that the pages speak of, with stand-ins for what lies elsewhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JETMATCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("JETMATCH_MIRROR", "nowhere://")
    shutil.copytree(atlas, "cache/atlases/allen-mouse")
    pictures = mounted[0][:3]
    for folder in ("sections", "my_sections", "brains/a", "brains/b"):
        save_sections(folder, pictures)
    shutil.copy("sections/cells.csv", ".")
    Path("slides").mkdir()
    instrument_files.write_czi(Path("slides/a.czi"), np.ones((1, 20, 20), np.uint16), ["DAPI"], 1)

    volumes = {path.stem: tifffile.imread(path) for path in atlas.glob("*.tiff")}
    header = {"space": "left-posterior-superior", "space directions": 200 * np.eye(3)}
    for name, file in [
        ("annotation", "annotation_25"),
        ("reference", "average_template_50"),
        ("nissl", "ara_nissl_50"),
    ]:
        nrrd.write(f"{file}.nrrd", volumes[name][11:77, 6:46, 7:64], header)
    shutil.copy(atlas / "structures.json", "1.json")
    downloaded = SimpleNamespace(
        metadata=json.loads((atlas / "metadata.json").read_text()) | {"version": "1.0"},
        structures_list=json.loads((atlas / "structures.json").read_text()),
        orientation="asr",
        additional_references=volumes,
        **volumes,
    )
    monkeypatch.setattr("brainglobe_atlasapi.BrainGlobeAtlas", lambda *_, **__: downloaded)

    class Slurm(LocalCluster):
        def __init__(self, **_):
            super().__init__(n_workers=1, host="127.0.0.1", dashboard_address=None)

        def scale(self, n=1, jobs=None):
            super().scale(n)

    monkeypatch.setitem(sys.modules, "dask_jobqueue", SimpleNamespace(SLURMCluster=Slurm))

    for folder in ("my_stimuli", "stimuli", "probes", "known", "plates"):
        save_sections(folder, pictures)
    for name in ("face.png", "boat.png"):
        shutil.copy("sections/s011.png", name)
    Path("trials.csv").write_text("a,b\nface.png,boat.png\n")
    Path("drawings").mkdir()
    Path("drawings/box.svg").write_text('<svg><rect width="80" height="50"/></svg>')
    jetmatch.stack("sections", model="elastic", out="out")
    image = lab_files.as_8_bit(pictures[0])
    names = {"jetmatch": jetmatch, "numpy": np, "scipy": scipy, "Path": Path}
    return names | {"array": image, "image": image, "cells_xy": [[100, 80]]}


@pytest.mark.filterwarnings("ignore:--spacing is")
@pytest.mark.parametrize("page", [page for page in PAGES if any(snippets(page))])
def test_every_snippet_runs(page, reader, program):
    env = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}
    lines, blocks = snippets(page)
    lines = [re.sub(r"(jetmatch review \S+).*", REVIEWER, line) for line in lines]
    # The made-up atlas has no caudoputamen.
    lines = [re.sub(r"\bCP\b", "NUC8", line) for line in lines]
    subprocess.run(["bash", "-o", "pipefail", "-exc", "\n".join(lines)], env=env, check=True)
    for block in blocks:
        # The made-up atlas has no hippocampus.
        exec(block.replace('"CA1", "CA3", "DG"', '"root"'), reader)
    if page == "docs/walkthrough.md":
        truth = pd.read_csv("scans/truth_cells.csv")["class"].str.contains("cFos").sum()
        found = pd.read_csv("results/points.csv", usecols=["region_id"]).region_id
        assert (found > 0).sum() == pytest.approx(truth, 0.1)
        area = pd.read_csv("results/regions.csv").query(f"region_id == {ROOT}").examined_mm2.sum()
        assert reader["density"]["root"] == pytest.approx(truth / area, 0.1)
        assert len(pd.read_csv("results/tracks.csv")) == 1
        assert len(pd.read_csv("results/injections.csv")) == 1
        first = pd.read_csv("groups/statistics.csv").iloc[0]
        assert (first.acronym, first.n_a, first.n_b) == ("NUC8", 5, 5) and first.q_cautious < 0.05
        assert 2**first.effect == pytest.approx(2, 0.2)
        for figure in (
            "groups/figures/map-stress-against-control.svg",
            *Path("figures").glob("*.svg"),
        ):
            assert ">NUC8</text>" in Path(figure).read_text()
    if page == "docs/python.md":
        assert reader["jets"].shape == (128, 128, 5, 8)
        assert reader["cohort"].brains["status"] == ["done", "done"]
