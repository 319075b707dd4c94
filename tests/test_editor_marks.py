"""Cells and tracks in the editor and in the report, on simulated sections."""

import json

import numpy as np
import pandas as pd
import pytest
import tifffile
from cell_fields import discs, photographed, scattered
from playwright.sync_api import expect
from reviewing import on_screen, press, settle, show
from scipy import ndimage, spatial
from truth import track_ends, track_errors

PIXEL_UM = 10
# Giants, so that a whole section is a small image.
DIAMETER_PX = 8


def click(page, pixel):
    page.mouse.click(*on_screen(page, pixel))
    settle(page)


def rings(page):
    page.wait_for_function(
        "editor.cells.settings && !editor.cells.isLearning && !editor.cells.missing.length",
        timeout=120_000,
    )
    return np.array(page.evaluate("editor.cells.shown"))


def test_the_rings_that_a_person_leaves_are_the_cells_that_are_counted(lab, mounted, open_editor):
    rng = np.random.default_rng(0)
    anatomy = ndimage.zoom(mounted[0][2], 5, order=1)
    centres = scattered(rng, anatomy.shape, 150, 4 * DIAMETER_PX)
    depth = ndimage.distance_transform_edt(anatomy > 0.1)
    gap, *centres = centres[depth[tuple(centres[:, ::-1].astype(int).T)] > 6 * DIAMETER_PX]
    bright, faint = np.array(centres[::2]), np.array(centres[1::2])
    signal = discs(anatomy.shape, bright, DIAMETER_PX, 150) + discs(
        anatomy.shape, faint, DIAMETER_PX, 40
    )
    channels = np.stack([np.uint8(200 * anatomy.clip(0, 1)), photographed(rng, signal)])
    about = {"Channel": {"Name": ["DAPI", "cFos"]}, "axes": "CYX"}
    about |= {"PhysicalSizeX": PIXEL_UM, "PhysicalSizeY": PIXEL_UM}
    tifffile.imwrite(lab.path("in/s1.ome.tif"), channels, metadata=about)
    lab.place("in")

    editor, page = open_editor(lab.out)
    press(page, "c")
    expect(page.locator("#cell-count")).to_contain_text("too coarse", timeout=120_000)
    page.locator("#diameter").fill(str(DIAMETER_PX * PIXEL_UM))
    press(page, "Enter")
    scores = rings(page)[:, 3]
    assert len(scores) >= len(bright)
    page.locator("#threshold").fill(str(round(0.6 * scores.max())))
    settle(page)
    assert len(rings(page)) == len(bright)
    for pixel in (bright[0], gap, bright[1], bright[1]):
        click(page, pixel)
        shown = rings(page)
    assert spatial.KDTree(shown[:, :2]).query([gap, *bright[1:]])[0].max() < 2
    assert len(shown) == len(bright)
    editor.stop()

    lab.place("in")
    lab.regions("--detect", 2)
    counted = lab.table("points.csv")[["x", "y"]].to_numpy()
    assert len(counted) == len(shown) and spatial.KDTree(counted).query(shown[:, :2])[0].max() < 0.1
    assert json.loads((lab.out / "counting.json").read_text())["detect"][0]["diameter_um"] == 80

    page.goto((lab.out / "report.html").as_uri())
    page.wait_for_function("signals.signals[0].image")
    page.locator("#points").uncheck()
    colour = """([x, y]) => {
        const p = viewer.fileToCanvas().transformPoint({ x, y });
        const [red, green] = viewer.canvas.getContext("2d").getImageData(p.x, p.y, 1, 1).data;
        return green - red;
    }"""
    assert page.evaluate(colour, list(bright[2])) > 150 > 3 * page.evaluate(colour, list(gap))


@pytest.fixture(scope="module")
def probed(cut):
    flags = "--depth-range", "5400:6200", "--spacing", 200, "--pixel-size", 40
    return cut(*flags, "--reference", "nissl", "--track", "5500,0,3400:6100,4600,3900")


def test_a_clicked_track_is_shown_fitted_and_reported_beside_the_counts(lab, probed, open_editor):
    lab.place(probed.folder)
    (true,) = probed.tracks()
    clicks = probed.clicks(*true)
    lab.count(pd.DataFrame(clicks, columns=["file", "x", "y"]))
    editor, page = open_editor(lab.out)
    press(page, "g")
    page.locator("#track-name").fill("<b>probe")
    for file, x, y in clicks:
        show(page, file)
        click(page, (x, y))
    for _ in range(2):
        click(page, (x + 60, y))
    expect(page.locator("#tracks figcaption")).to_contain_text("<b>probe")
    editor.stop()
    assert (lab.out / "regions.csv").exists()

    lab.run("tracks", lab.out, status=0)
    (found,) = track_ends(lab.out / "tracks.csv")
    assert track_errors(true, found)[1] < 3
    flags = "--points", lab.folder / "cells.csv", "--out", lab.folder / "typed"
    lab.run("tracks", lab.out, *flags, status=0)
    assert found == pytest.approx(track_ends(lab.folder / "typed" / "tracks.csv")[0], abs=30)
    runs = lab.table("track_regions.csv")
    for _ in range(2):
        page.goto((lab.out / "report.html").as_uri())
        expect(page.locator("#tracks rect")).to_have_count(len(runs))
        expect(page.locator("#tracks title").last).to_contain_text(runs.acronym.iloc[-1])
        expect(page.locator("#counts-card")).to_be_visible()
        lab.count(pd.DataFrame(clicks, columns=["file", "x", "y"]))
    lab.place(probed.folder, "--mirror")
    assert not (lab.out / "tracks.csv").exists() and "until tracks runs again" in lab.said
