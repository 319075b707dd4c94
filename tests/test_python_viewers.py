"""Runs the manual's snippets for other viewers in those viewers, on brains with a marked left."""

import os
import re
import subprocess
import sys
from pathlib import Path

import lab_files
import numpy as np
import pandas as pd
import pytest
import tifffile
from brainglobe_atlas import install_atlas
from known_study import KnownStudy
from laboratory import PIXEL_UM, cells_on
from PIL import Image
from synthetic_atlas import MIDLINE_UM, NUCLEI

import jetmatch

DOCS = Path(__file__).resolve().parent.parent / "docs"
PAGE = (DOCS / "export.md").read_text()
AVERAGING, NAPARI, BRAINRENDER = re.findall(
    r"^```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE
)

NAPARI_CHECKS = """
kinds = [type(layer).__name__ for layer in viewer.layers]
assert kinds == ["Image", "Image", "Labels", "Points", "Points"], kinds
_, signal, labels, cells, track = viewer.layers
in_regions = [labels.get_value(p) for p in cells.data if viewer.dims.set_point(0, p[0]) is None]
print(sum(map(bool, in_regions)) / len(cells.data), len(cells.data))
viewer.dims.set_point(0, round(np.median(cells.data[:, 0])))
viewer.screenshot("napari.png", canvas_only=False, flash=False)
for shown in (signal, labels, cells):
    for layer in viewer.layers:
        layer.visible = layer is shown
    viewer.screenshot(f"{type(shown).__name__}.png", flash=False)
"""
BRAINRENDER_CHECKS = """
scene.inset, scene.plotter.axes = False, 0
scene.render(camera="top", zoom=1, interactive=False)
scene.screenshot("brainrender.png")
left = scene.add_brain_region("root", hemisphere="left", force=True)._mesh.bounds()
for actor in scene.get_actors(br_class="Points"):
    bounds = actor._mesh.bounds()
    within = (bounds[::2] > left[::2] - 100).all() and (bounds[1::2] < left[1::2] + 100).all()
    print("in the left half:", actor.name, within)
"""


@pytest.fixture(scope="module")
def study(atlas, cut, program, tmp_path_factory):
    """A folder in which the page's commands have run. Seen from the front, left is on the right."""
    folder = tmp_path_factory.mktemp("study")
    truth = cut("--count", 3, "--depth-range", "5000:7000", "--pixel-size", PIXEL_UM)
    (folder / "scans").mkdir()
    cells, clicks = [], []
    for nr, file in enumerate(truth.files, 1):
        picture, name = lab_files.load(truth.folder / file), f"s{nr}.ome.tif"
        height, width = picture.shape
        signal = picture * (np.arange(width) > 0.55 * width)
        metadata = {"axes": "CYX", "Channel": {"Name": ["DAPI", "cFos"]}}
        channels = [lab_files.as_12_bit(each) for each in (picture, signal)]
        tifffile.imwrite(folder / "scans" / name, np.array(channels), metadata=metadata)
        cells.append(
            cells_on(name, picture).query(f"x > {0.55 * width}").assign(**{"class": "cFos"})
        )
        clicks.append({"file": name, "x": 0.6 * width, "y": (0.25 + 0.1 * nr) * height})
    placement = jetmatch.place(folder / "scans", atlas=atlas, out=folder / "results")
    jetmatch.regions(placement, points=pd.concat(cells), out=folder / "results")
    jetmatch.tracks(placement, points=pd.DataFrame(clicks), out=folder / "results")
    for line in re.findall(r"^    jetmatch (export results .*)", PAGE, re.MULTILINE):
        words = line.replace("Isocortex,CA1,DG", "CTX,NUC").split()
        subprocess.run([program, *words], cwd=folder, check=True)
    return folder


def run_on_a_display(script, folder):
    home = folder / "home"
    home.mkdir(exist_ok=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"HOME": str(home), "BRAINGLOBE_CONFIG_DIR": str(home), "QT_QPA_PLATFORM": "xcb"}
    command = ["xvfb-run", "-a", "-s", "-screen 0 1280x900x24", sys.executable, "-c", script]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def columns_of(screenshot, wanted):
    """Of the pixels for which wanted(red, green, blue) holds."""
    colours = np.array(Image.open(screenshot).convert("RGB"), int).transpose(2, 0, 1)
    columns = np.nonzero(wanted(*colours))[1]
    assert len(columns) > 100
    return columns


def is_red(red, green, blue):
    return red > np.maximum(green, blue) + 80


def test_napari_shows_the_left_side_on_the_left(study):
    said = run_on_a_display(NAPARI.replace("napari.run()", NAPARI_CHECKS), study)
    in_regions, count = map(float, said.split()[-2:])
    assert in_regions > 0.95
    assert count == (pd.read_csv(study / "results/points.csv").region_id > 0).sum()
    brain = columns_of(study / "Labels.png", lambda *rgb: sum(rgb) > 30)
    midline = (brain.min() + brain.max()) / 2
    assert columns_of(study / "Points.png", is_red).max() < midline
    assert columns_of(study / "Image.png", lambda *rgb: sum(rgb) > 60).max() < midline


def test_brainrender_shows_the_left_side_on_the_left(study, atlas):
    install_atlas(atlas, study / "home", "allen_mouse_25um")
    script = BRAINRENDER.replace('scene.render(camera="top", zoom=1)', BRAINRENDER_CHECKS)
    found = dict(re.findall(r"in the left half: (\S+) (\w+)", run_on_a_display(script, study)))
    assert found == {"sections.npy": "False", "cells_cFos.npy": "True", "probe_1.npy": "True"}
    # From above, with the nose at the top.
    brain = columns_of(study / "brainrender.png", lambda *rgb: sum(rgb) < 740)
    assert columns_of(study / "brainrender.png", is_red).max() < (brain.min() + brain.max()) / 2


def test_volumes_average(study, monkeypatch):
    monkeypatch.chdir(study)
    names = {}
    exec(AVERAGING, names)
    mean, seen = names["mean"], names["animals_seen"]
    assert np.array_equal(np.isnan(mean), seen == 0)
    left, right = np.split(mean, 2, axis=2)
    assert np.nanmean(left) > 0 and np.nanmax(right) == 0


def test_a_placement_that_was_never_saved_is_exported(study, atlas, tmp_path):
    placement = jetmatch.place(study / "scans", atlas=atlas)
    out = jetmatch.export(
        placement, "figures", tmp_path / "a", sections=2, regions="CTX", channel=2
    )
    assert [path.name for path in out.glob("*.svg")] == ["s2.svg"]
    jetmatch.export(placement, "brainrender", out, counts=study / "results")
    assert (np.load(out / "cells_cFos.npy")[:, 2] > MIDLINE_UM).all()
    with pytest.raises(ValueError, match="one of figures"):
        jetmatch.export(placement, "pictures", out)


def test_brainglobe_heatmap_shows_the_left_side_on_the_left(cli, atlas, tmp_path):
    study = KnownStudy(cli, atlas, tmp_path)
    flags = "--regions", "NUC", "--sides", "apart"
    study.compare(tmp_path / "groups", *flags, design=study.design[:8])
    install_atlas(atlas, tmp_path / "home", "allen_mouse_25um", meshes=[NUCLEI])
    page = (DOCS / "groups.md").read_text()
    (snippet,) = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    bare = snippet.replace("*plt.subplots()", "*plt.subplots(), show_cbar=False, hide_axes=True")
    run_on_a_display(bare, tmp_path)
    brain = columns_of(tmp_path / "heatmap.png", lambda *rgb: sum(rgb) < 720)
    midline = (brain.min() + brain.max()) / 2
    assert columns_of(tmp_path / "heatmap.png", is_red).max() < midline + 3
