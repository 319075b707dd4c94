"""What a person says in `review` is saved at once, counted, and kept through whatever follows."""

import json
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import lab_files
import numpy as np
import pandas as pd
import pytest
from laboratory import cells_on
from PIL import Image
from reviewing import Client

POSITION = ["ap_um", "dv_um", "ml_um"]


@pytest.fixture
def cells(lab, mounted):
    table = lab.scans("in", mounted[0][1:5])
    lab.place("in")
    return table


def positions(lab, cells, file):
    return lab.count(cells).query("file == @file")[POSITION].to_numpy()


def wait_for_tables(editor):
    while not (news := editor.news())["published"]:
        assert not news["trouble"]
        time.sleep(0.1)


def test_edits_survive_a_kill_new_sections_new_names_and_a_move(lab, mounted, cells, review):
    editor = review(lab.out)
    first = editor.section("s1.tif")
    moved = editor.edit(first, "hold", depth_um=first["depth"] + 150, tilt_dv_deg=3)
    editor.edit(editor.section("s2.tif"), "accept", on=True)
    editor.edit(editor.section("s3.tif"), "exclude", on=True)
    editor.stop(signal.SIGKILL)
    assert (lab.out / "OUT-OF-DATE.txt").exists()
    seen = lab.count(cells)
    assert set(seen.dropna(subset="ap_um").file) == {"s1.tif", "s2.tif", "s4.tif"}

    project = lab.folder / "elsewhere"
    project.mkdir()
    for name in ("in", "out"):
        (lab.folder / name).rename(project / name)
    lab.out = project / "out"
    for nr in (4, 3, 2, 1):
        (project / "in" / f"s{nr}.tif").rename(project / "in" / f"s{nr + 1}.tif")
    lab.scan("elsewhere/in/s1.tif", mounted[0][0])
    rows = lab.place("elsewhere/in")
    assert rows.status[3] == "excluded" and (rows.status == "excluded").sum() == 1
    assert (rows.depth_um[1], rows.tilt_dv_deg[1]) == (moved["depth"], 3)
    assert not (lab.out / "OUT-OF-DATE.txt").exists() and "edits.json" not in lab.said
    later = lab.count(
        cells.assign(file="s" + (cells.file.str[1].astype(int) + 1).astype(str) + ".tif")
    )
    kept = cells.file.isin(["s1.tif", "s2.tif"])
    assert later[kept][POSITION].equals(seen[kept][POSITION])


def test_the_tables_follow_and_stale_counts_go(lab, cells, review):
    lab.count(cells)
    editor = review(lab.out)
    editor.edit(editor.section("s2.tif"), "hold", depth_um=5900)
    wait_for_tables(editor)
    assert lab.table("sections.csv").depth_um[1] == 5900
    assert not {"regions.csv", "OUT-OF-DATE.txt"} & {path.name for path in lab.out.iterdir()}
    editor.edit(editor.section("s2.tif"), "hold", depth_um=5950)
    said = editor.stop()
    assert lab.table("sections.csv").depth_um[1] == 5950
    assert said.count("Placed 4 of 4") == 1 and "regions runs again" in said
    assert not list(lab.out.glob("*.edited-*")) and not list(lab.out.glob("*.kept-*"))


def test_an_undone_edit_leaves_no_trace_even_if_the_tables_had_it(lab, cells, review):
    before, table = positions(lab, cells, "s2.tif"), lab.table("sections.csv")
    editor = review(lab.out)
    section = editor.edit(editor.section("s2.tif"), "hold", depth_um=5900)
    editor.edit(editor.edit(section, "flip"), "undo")
    wait_for_tables(editor)
    assert editor.edit(section, "undo")["depth"] == table.depth_um[1]
    editor.stop(signal.SIGKILL)
    assert np.array_equal(positions(lab, cells, "s2.tif"), before)
    assert lab.place("in").equals(table)


def test_two_windows_and_two_programs_lose_nothing(lab, cells, review):
    editors = review(lab.out), review(lab.out)
    windows = [*editors, Client(editors[0].address, "second")]
    marked = cells[cells.file == "s2.tif"].iloc[[3, 14, 25]]
    section = editors[0].section("s2.tif")

    def paint(window, cell):
        window.edit(section, "paint", brush="damage", points=[[cell.x, cell.y]], radius=2)

    with ThreadPoolExecutor() as pool:
        list(pool.map(paint, windows, marked.itertuples()))
    with pytest.raises(HTTPError, match="409"):
        editors[0].edit(section, "accept", on=True)
    windows[2].edit(section, "hold", depth_um=5900)
    with pytest.raises(HTTPError, match="409"):
        editors[0].edit(section, "undo")
    for editor in editors:
        editor.stop()
    points = lab.count(cells)
    assert points.index[points.note.fillna("").str.contains("damage")].equals(marked.index)


def test_edits_made_while_place_runs_are_kept_and_so_is_the_run(lab, mounted, cells, review):
    editor = review(lab.out)
    lab.scan("in/s5.tif", mounted[0][5])
    section, depth_um = editor.section("s2.tif"), 5900
    with ThreadPoolExecutor() as pool:
        placing = pool.submit(lab.place, "in")
        while True:
            depth_um += 1
            editor.edit(section, "hold", depth_um=depth_um)
            if placing.done():
                break
        placing.result()
    editor.stop()
    rows = lab.table("sections.csv")
    assert (len(rows), rows.depth_um[1]) == (5, depth_um)


def test_counting_while_the_tables_are_replaced_takes_none_for_edited(lab, cells, review):
    def review_briefly():
        for depth_um in range(5900, 5906):
            with review(lab.out) as editor:
                editor.edit(editor.section("s2.tif"), "hold", depth_um=depth_um)

    with ThreadPoolExecutor() as pool:
        reviewing = pool.submit(review_briefly)
        while not reviewing.done():
            lab.regions("--out", lab.folder / "counts")
            assert "by hand" not in lab.said
        reviewing.result()


def test_a_section_moved_in_visualign_stays_there(lab, cells, review):
    before = positions(lab, cells, "s2.tif")
    series = json.loads((lab.out / "quicknii.json").read_text())
    series["slices"][1]["anchoring"][1] += 2
    del series["slices"][2]
    (lab.out / "quicknii.json").write_text(json.dumps(series))
    moved = positions(lab, cells, "s2.tif")
    assert np.abs(moved - before)[:, 0].min() > 50
    for _ in range(2):
        assert lab.place("in").status[2] == "excluded"
        assert np.array_equal(positions(lab, cells, "s2.tif"), moved)

    rows = lab.table("sections.csv")
    rows.loc[0, "status"] = "excluded"
    rows.to_csv(lab.out / "sections.csv", index=False)
    assert review(lab.out).section("s1.tif")["status"] == "excluded"


def test_an_edit_outlasts_its_correction_but_not_a_newer_one(lab, cells, review):
    def place_with(depth_um):
        lab.path("fixes.csv").write_text(f"file,depth_um\ns2.tif,{depth_um}\n")
        return lab.place("in", "--corrections", lab.folder / "fixes.csv").depth_um[1]

    place_with(5500)
    with review(lab.out) as editor:
        editor.edit(editor.edit(editor.section("s2.tif"), "hold", depth_um=5700), "accept", on=True)
    assert place_with(5500) == 5700
    assert place_with(5800) == 5800 and "fitted anew" in lab.said


def test_marks_follow_a_channel_whose_file_is_renamed(lab, mounted, review):
    for nr in (1, 2):
        lab.scan(f"in/s{nr}_c1.tif", mounted[0][nr])
        lab.scan(f"in/s{nr}_c2.tif", mounted[0][nr] ** 2)
    lab.place("in", "--channel", 1)
    cell = cells_on("", mounted[0][1]).iloc[8]
    with review(lab.out) as editor:
        section = editor.section("s1_c1.tif")
        editor.edit(section, "tune", channel="c2", diameter_um=300, threshold=5000)
        editor.edit(section, "cell", channel="c2", at=[cell.x, cell.y], isCell=True)
    for path in list((lab.folder / "in").iterdir()):
        path.rename(path.with_name(path.name.replace("c1", "DAPI").replace("c2", "cFos")))
    lab.place("in")
    lab.regions("--detect", "cFos")
    assert lab.table("points.csv")[["x", "y"]].values.tolist() == [[cell.x, cell.y]]


def test_accepted_sections_change_sides_with_the_rest(lab, cells, review):
    with review(lab.out) as editor:
        editor.edit(editor.section("s2.tif"), "accept", on=True)
    before = lab.count(cells).query("file == 's2.tif'")
    assert lab.place("in", "--mirror").mirrored.all()
    after = lab.count(cells).query("file == 's2.tif'")
    assert after.ap_um.equals(before.ap_um) and np.ptp(after.ml_um + before.ml_um) < 0.3
    assert (after.side != before.side)[before.side.notna()].all()


def test_edits_of_a_scan_that_was_replaced_are_kept_but_not_used(lab, mounted, cells, review):
    editor = review(lab.out)
    editor.edit(editor.section("s2.tif"), "exclude", on=True)
    shutil.copy(lab.folder / "in/s2.tif", lab.folder / "s2.tif")
    for nr in (2, 3):
        lab.scan(f"in/s{nr}.tif", mounted[0][nr][::-1])
    with pytest.raises(HTTPError) as refusal:
        editor.edit(editor.section("s3.tif"), "flip")
    assert b"s3.tif has changed" in refusal.value.read()
    editor.stop()
    assert lab.place("in").status[1] != "excluded" and "edits.json" in lab.said
    shutil.copy(lab.folder / "s2.tif", lab.folder / "in/s2.tif")
    assert lab.place("in").status[1] == "excluded"


@pytest.mark.parametrize("text", ['{"mine": 1}', '{"format": "jetmatch edits", "version": 2}', "{"])
def test_edits_that_cannot_be_read_stop_every_command(lab, cells, text):
    (lab.out / "edits.json").write_text(text)
    lab.place("in", status=2)
    assert "edits.json" in lab.said
    for command in (["regions"], ["review", "--no-browser"]):
        lab.run(*command, lab.out, status=2)
        assert "edits.json" in lab.said
    assert (lab.out / "edits.json").read_text() == text


def test_tissue_that_is_painted_in_is_counted(lab, mounted, review):
    picture = mounted[0][2].copy()
    cells = cells_on("s1.tif", picture)
    x, y = int(cells.x[8]), int(cells.y[8])
    picture[y - 6 : y + 7, x - 6 : x + 7] = 0
    lab.scan("in/s1.tif", picture)
    lab.place("in")
    regions = [lab.count(cells).note.isna()[8]]
    for brush in ("tissue", "eraser"):
        with review(lab.out) as editor:
            editor.edit(editor.section("s1.tif"), "paint", brush=brush, points=[[x, y]], radius=12)
        lab.place("in")
        regions.append(lab.count(cells).note.isna()[8])
    assert regions == [False, True, False]


def test_a_slide_stays_as_it_was_divided_and_numbered(lab, mounted, review):
    pictures = [lab_files.as_8_bit(picture) for picture in mounted[0]]
    slide, boxes = lab_files.compose_slide(pictures[:3], 3, glass=0)
    Image.fromarray(slide).save(lab.path("in/slide1.png"))
    Image.fromarray(lab_files.compose_slide(pictures[3:], 3, 0)[0]).save(lab.path("in/slide2.png"))
    lab.place("in")
    editor = review(lab.out)
    right, bottom = boxes[2][0] - 10, slide.shape[0]
    loop = [[0, 0], [right, 0], [right, bottom], [0, bottom]]
    editor.edit(editor.section("slide1.png"), "divide", loop=loop, onlyThis=False)
    assert editor.section("slide2.png")["nr"] == 3
    assert lab.place("in").nr.tolist() == [1, 2, 3, 4, 5]

    editor.edit(editor.section("slide1.png", 2), "exclude", on=False)
    loop = [[0, 0], [boxes[1][0] - 10, 0], [boxes[1][0] - 10, bottom], [0, bottom]]
    editor.edit(editor.section("slide1.png"), "divide", loop=loop, onlyThis=True)
    editor.edit(editor.section("slide2.png"), "renumber", numbers=[4, 5, 9])
    editor.stop()
    for rows in (lab.table("sections.csv"), lab.place("in")):
        assert rows.nr.tolist() == [1, 2, 3, 4, 5, 9]
        assert rows.depth_um[:5].tolist() == pytest.approx(mounted[1][:5], abs=150)


def test_results_of_the_first_release_can_be_reviewed(cli, data, review, tmp_path):
    release = data.parent / "released" / "43fccac"
    placement = json.loads((release / "results" / "placement.json").read_text())
    for entry in (placement["atlas"], *placement["sections"]):
        entry["path"] = str((release / "results" / entry["relative_path"]).resolve())
    out = shutil.copytree(release / "results", tmp_path / "out", copy_function=shutil.copyfile)
    out.chmod(0o755)
    (out / "placement.json").write_text(json.dumps(placement))
    with review(out) as editor:
        for section in editor.news()["sections"]:
            editor.edit(section, "accept", on=True)
    cli("regions", out, "--points", release / "cells.csv")
    expected = pd.read_csv(release / "expected_points.csv")[POSITION]
    pd.testing.assert_frame_equal(pd.read_csv(out / "points.csv")[POSITION], expected, atol=1)
