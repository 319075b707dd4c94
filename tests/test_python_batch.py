"""Cohorts, on a local Dask cluster of separate processes."""

import json
import os
import shutil
import signal

import pandas
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from PIL import Image
from synthetic_atlas import ROOT

import jetmatch

CELLS = {"a": 3, "b": 5, "c": 7}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def brains(atlas, tmp_path):
    """Folders of two simulated sections, each with its own number of cells in one of them."""
    for seed, (name, count) in enumerate(CELLS.items()):
        folder = jetmatch.atlas_cut(
            atlas, tmp_path / name, count=2, depth_range=(6000, 7000), seed=seed
        )
        image = min(folder.glob("*.png"))
        width, height = Image.open(image).size
        cells = {"file": image.name, "x": width * 0.4, "y": [height / 2] * count, "class": "neuron"}
        pandas.DataFrame(cells).to_csv(folder / "cells.csv", index=False)
    return [tmp_path / name for name in CELLS]


def totals(cohort):
    table = cohort.to_pandas()
    return table[table.region_id == ROOT].groupby("brain")["count"].sum().to_dict()


@pytest.mark.filterwarnings("ignore:.*of an earlier placement")
def test_a_cohort_is_gathered_and_only_what_changed_is_done_again(brains, atlas, client, tmp_path):
    def run(**options):
        out = tmp_path / "out"
        return jetmatch.batch(brains, out, client=client, atlas=atlas, points="cells.*", **options)

    first = run()
    assert first.brains["status"] == ["done"] * 3
    assert totals(first) == CELLS
    saved = pandas.read_csv(tmp_path / "out" / "cohort.csv")
    assert {"brain", "region_id", "side", "class", "count"} <= set(saved.columns)
    assert len(saved) == len(first.counts)

    placed_at = (tmp_path / "out" / "b" / "placement.json").stat().st_mtime_ns
    pandas.read_csv(brains[1] / "cells.csv")[:2].to_csv(brains[1] / "cells.csv", index=False)
    second = run()
    assert second.brains["status"] == ["skipped", "done", "skipped"]
    assert totals(second) == CELLS | {"b": 2}
    assert (tmp_path / "out" / "b" / "placement.json").stat().st_mtime_ns == placed_at

    max(brains[2].glob("*.png")).unlink()
    assert run().brains["status"] == ["skipped", "skipped", "done"]
    assert run(independent=True).brains["status"] == ["done"] * 3


def test_a_failed_brain_is_reported_and_tried_again(brains, atlas, client, tmp_path):
    def run():
        return jetmatch.batch(
            brains, tmp_path / "out", client=client, atlas=atlas, points="cells.*"
        )

    shutil.move(brains[0], tmp_path / "away")
    (brains[1] / "cells.csv").write_text("no,table\nof,cells\n")
    with pytest.warns(jetmatch.JetmatchWarning, match="failed"):
        cohort = run()
    assert totals(cohort) == {"c": 7}
    assert "cells.csv" in cohort.failed["b"]
    assert str(brains[0]) in cohort.failed["a"]

    shutil.move(tmp_path / "away", brains[0])
    with pytest.warns(jetmatch.JetmatchWarning, match="b failed"):
        assert run().brains["status"] == ["done", "failed", "skipped"]


def test_warnings_name_their_brain_and_lost_points_fail_it(brains, atlas, client, tmp_path):
    with (brains[0] / "cells.csv").open("a") as table:
        table.write("stray.png,5,5,neuron\n")
    pandas.read_csv(brains[1] / "cells.csv").assign(x=1).to_csv(brains[1] / "cells.csv")
    for expected in ("done", "skipped"):
        with pytest.warns(jetmatch.JetmatchWarning) as caught:
            cohort = jetmatch.batch(
                brains, tmp_path / "out", client=client, atlas=atlas, points="cells.*"
            )
        messages = [str(warning.message) for warning in caught]
        assert all(message.startswith(("a: ", "b failed: ")) for message in messages)
        assert any("stray.png" in message for message in messages)
        assert cohort.brains["status"] == [expected, "failed", expected]
        assert "none of the points" in cohort.failed["b"]


def test_a_record_of_version_1_is_counted_again_but_not_placed(brains, atlas, tmp_path):
    jetmatch.batch(brains[:1], tmp_path / "out", atlas=atlas, points="cells.*")
    path = tmp_path / "out" / "a" / "batch.json"
    placed_at = path.with_name("placement.json").stat().st_mtime_ns
    record = json.loads(path.read_text())
    old = {key: record[key] for key in ("placed", "counted", "sections")}
    path.write_text(json.dumps(old | {"version": 1, "columns": [], "rows": []}))
    assert totals(jetmatch.batch(brains[:1], tmp_path / "out", atlas=atlas, points="cells.*")) == {
        "a": 3
    }
    assert path.with_name("placement.json").stat().st_mtime_ns == placed_at

    path.write_text('{"litter": 4}')
    with pytest.warns(jetmatch.JetmatchWarning, match="not a record of ours"):
        jetmatch.batch(brains[:1], tmp_path / "out", atlas=atlas)
    assert "litter" in path.read_text()


class DiesWhileCounting(WorkerPlugin):
    """Kills the first worker that has placed a brain, before it has counted it."""

    def __init__(self, mark):
        self.mark = mark

    def setup(self, worker):
        def die_once(*arguments, **keywords):
            try:
                self.mark.mkdir()
            except FileExistsError:
                return jetmatch.regions(*arguments, **keywords)
            os.kill(os.getpid(), signal.SIGKILL)

        jetmatch._brain_task.regions = die_once


def test_a_killed_worker_loses_nothing(brains, atlas, client, tmp_path):
    client.register_plugin(DiesWhileCounting(tmp_path / "killed"), name="dies")
    cohort = jetmatch.batch(brains, tmp_path / "out", client=client, atlas=atlas, points="cells.*")
    assert (tmp_path / "killed").exists()
    assert totals(cohort) == CELLS


def test_brains_can_differ_and_need_no_cluster(brains, atlas, tmp_path):
    mirrored = jetmatch.Brain(brains[0], brains[0] / "cells.csv", {"mirror": True})
    cohort = jetmatch.batch(
        {"plain": brains[0], "mirrored": mirrored},
        tmp_path / "out",
        atlas=atlas,
        points={"plain": brains[0] / "cells.csv"},
    )
    sides = {row.brain: row.side for row in cohort.counts if row.region_id == ROOT and row["count"]}
    assert sides == {"plain": "right", "mirrored": "left"}


@pytest.mark.parametrize(
    ("given", "keywords", "error", "words"),
    [
        (["x/brain", "y/brain"], {}, ValueError, "Two brains"),
        ({"../up": "x"}, {}, ValueError, "cannot be"),
        ("x", {}, TypeError, "one path"),
        (["x"], {"spaceing": 3}, TypeError, "spaceing"),
        (["x"], {"points": {"y": "cells.csv"}}, ValueError, "not a brain"),
    ],
)
def test_mistakes_are_refused_before_any_work(given, keywords, error, words, atlas, tmp_path):
    with pytest.raises(error, match=words):
        jetmatch.batch(given, tmp_path / "out", atlas=atlas, **keywords)
    assert not (tmp_path / "out").exists()


def test_a_users_own_table_is_never_replaced(atlas, tmp_path):
    (tmp_path / "brains.csv").write_text("brain,genotype\na,wild\n")
    with pytest.raises(FileExistsError, match=r"brains\.csv"):
        jetmatch.batch([tmp_path / "a"], tmp_path, atlas=atlas)
    assert "genotype" in (tmp_path / "brains.csv").read_text()


def test_a_design_is_counted_with_one_detection_and_compared(cut, atlas, tmp_path):
    flags = "--cells", "--count", 1, "--depth-range", "1700:1700", "--pixel-size", 4
    lines = ["Our mice", "Animal;Group;Scans;sex"]
    for seed, group in enumerate(["sham", "Sham", "drug", "drug"]):
        scale = ("--scale-cells", "OB=3") if group == "drug" else ()
        lines.append(f"m{seed};{group};{cut(*flags, '--seed', seed, *scale).folder};f")
    (tmp_path / "design.csv").write_text("\n".join([*lines, "lost;drug;nowhere;m"]))

    def run():
        with pytest.warns(jetmatch.JetmatchWarning, match="lost failed"):
            return jetmatch.batch(tmp_path / "design.csv", tmp_path, atlas=atlas, detect="cFos")

    cohort = run()
    assert len({(tmp_path / f"m{seed}" / "counting.json").read_text() for seed in range(4)}) == 1
    assert pandas.read_csv(cohort.design).sex.tolist() == [*"ffffm"]
    with pytest.warns(jetmatch.JetmatchWarning, match="lost is left out"):
        result = jetmatch.groups(cohort, regions={"all": ["root", "OB"]}, doubtful=True)
    (row,) = result.statistics
    assert (row.acronym, row.group_a, row.n_a, row.n_b) == ("all", "sham", 2, 2)
    assert 2**row.effect == pytest.approx(3, 0.2) and len(result.failures) == 1
    assert "Save SVG" in result._repr_html_()
    assert run().brains["status"] == ["skipped"] * 4 + ["failed"]
