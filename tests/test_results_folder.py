"""A results folder shows one whole run, beside all that a person put there."""

import json
import os
import subprocess

import pandas as pd
import pytest
from results import contents

# Ends the process at its n-th rename.
KILLER = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>
int rename(const char* from, const char* to) {
  static int count;
  if (++count == atoi(getenv("LAST_RENAME"))) _exit(9);
  return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(from, to);
}
"""


@pytest.fixture
def cells(lab, mounted):
    table = lab.scans("in", mounted[0][1:4])
    lab.place("in")
    return table


def visible(folder):
    named = ((path.relative_to(folder), data) for path, data in contents(folder).items())
    return {name: data for name, data in named if not str(name).startswith(".")}


def test_a_persons_files_survive_every_command(lab, mounted):
    names = ["report.html", "labels/s1.tif", "outlines/s1.geojson", "placement.json"]
    names += ["transforms.csv", "volume.ome.tif", "aligned/s2.ome.tif", "quicknii.json"]
    for name in names:
        lab.path(f"out/{name}").write_text(f"my own {name}")
    cells = lab.scans("in", mounted[0][1:4])
    for _ in range(2):
        lab.place("in")
        lab.count(cells)
        lab.run("stack", lab.folder / "in", "--out", lab.out, status=0)
    assert {f"my own {name}".encode() for name in names} <= set(contents(lab.out).values())


def test_a_measure_is_added_to_the_counts(lab, cells):
    lab.count(cells, "--measure", 1)
    together = lab.table("regions.csv")
    points = lab.count(cells)
    lab.regions("--measure", 1)
    assert lab.table("regions.csv").equals(together)
    assert lab.table("points.csv").equals(points)


def test_counts_go_when_the_placement_changes_and_only_then(lab, cells):
    lab.count(cells)
    lab.place("in")
    assert (lab.out / "regions.csv").exists()
    lab.place("in", "--mirror")
    assert not {"regions.csv", "points.csv", "labels", "outlines"} & set(os.listdir(lab.out))


def test_a_typed_status_holds_and_a_typed_depth_is_refused(lab, cells):
    rows = lab.table("sections.csv")
    rows.loc[0, "status"] = "Excluded"
    rows.to_csv(lab.out / "sections.csv", index=False, sep=";", decimal=",")
    lab.count(cells)
    assert lab.whole_brain()["count"].sum() == (cells.file != "s1.tif").sum()
    rows.loc[1, "depth_um"] += 300
    rows.to_csv(lab.out / "sections.csv", index=False)
    lab.count(cells, status=2)
    assert "depth_um" in lab.said and "--corrections" in lab.said


def test_a_kill_at_any_rename_leaves_one_run(lab, cells, program):
    library = lab.folder / "killer.so"
    compile_it = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compile_it, input=KILLER, text=True, check=True)
    mirrored = [program, "place", lab.folder / "in", "--atlas", lab.atlas, "--out", lab.out]
    mirrored.append("--mirror")
    runs, sides = [visible(lab.out)], [lab.count(cells).side.tolist()]
    runs.append(visible(lab.out))
    lab.place("in", "--mirror")
    runs.append(visible(lab.out))
    sides.append(lab.count(cells).side.tolist())
    killed = []
    while not killed or killed[-1]:
        lab.place("in")
        env = {"LD_PRELOAD": str(library), "LAST_RENAME": str(len(killed) + 1)}
        env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
        killed.append(
            subprocess.run(mirrored, env=os.environ | env, capture_output=True).returncode
        )
        assert any(visible(lab.out).items() <= run.items() for run in runs)
        assert lab.count(cells).side.tolist() in sides
        assert "by hand" not in lab.said and "kept as" not in lab.said
    assert killed.count(9) > 5


def test_results_of_version_1_are_read_and_replaced_as_our_own(lab, cells):
    expected = lab.count(cells)
    placement = json.loads((lab.out / "placement.json").read_text()) | {"version": 1}
    for section in placement["sections"]:
        del section["scan"], section["digest"], section["selection"]
    (lab.out / "placement.json").write_text(json.dumps(placement))
    lines = ["jetmatch results, version 1", *map(str, visible(lab.out)), ""]
    (lab.out / ".jetmatch-results").write_text("\n".join(lines))
    assert lab.count(cells).equals(expected)
    lab.place("in")
    assert "kept as" not in lab.said


def test_the_released_samples_give_their_results(cli, data, tmp_path):
    release = data.parent / "released" / "43fccac"
    cli("regions", release / "results", "--points", release / "cells.csv", "--out", tmp_path)
    expected = pd.read_csv(release / "expected_points.csv")
    found = pd.read_csv(tmp_path / "points.csv")[expected.columns]
    pd.testing.assert_frame_equal(found, expected, atol=1, rtol=0)
    probe, ranks = data / "shapes" / "orl_faces" / "s3" / "2.pgm", tmp_path / "ranks.csv"
    cli("identify", probe, "--gallery", release / "faces.gallery", "--out", ranks)
    pd.testing.assert_frame_equal(pd.read_csv(ranks), pd.read_csv(release / "expected_ranks.csv"))


def test_fewer_stimuli_leave_none_of_the_earlier_ones(cli, tmp_path):
    cli("stimuli", "--objects", 3, "--out", tmp_path / "again")
    for name in ("again", "fresh"):
        cli("stimuli", "--objects", 1, "--out", tmp_path / name)
    assert visible(tmp_path / "again") == visible(tmp_path / "fresh")
