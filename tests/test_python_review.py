"""The editor from Python."""

import json
import threading
from urllib.error import URLError

import pandas as pd
import pytest
from laboratory import cells_on
from reviewing import Client

import jetmatch


def test_arrays_that_were_never_saved_can_be_reviewed_counted_and_saved(mounted, atlas, tmp_path):
    arrays = {f"s{i}": picture for i, picture in enumerate(mounted[0][1:4], 1)}
    placed = jetmatch.place(arrays, atlas)
    with pytest.warns(jetmatch.JetmatchWarning, match="never saved"):
        editor = placed.review(wait=False, no_browser=True)
    with editor:
        client = Client(editor.address)
        section = client.edit(client.section("s2"), "hold", depth_um=5900, tilt_ml_deg=0)
        client.edit(section, "hold", tilt_dv_deg=0)
        assert placed.sections["depth_um"][1] == 5900
    with pytest.raises(URLError):
        client.news()
    points = jetmatch.regions(placed, points=cells_on("s2", arrays["s2"])).points
    assert set(points["ap_um"]) == {5900}
    placed.save(tmp_path)
    assert jetmatch.place(arrays, atlas, out=tmp_path).sections["depth_um"][1] == 5900


def test_it_waits_for_the_person_to_finish(lab, mounted, capsys):
    lab.scans("in", mounted[0][2:4])
    lab.place("in")
    waiting = threading.Thread(target=lambda: jetmatch.review(lab.out, no_browser=True))
    waiting.start()
    while not (printed := capsys.readouterr().out):
        waiting.join(0.05)
        assert waiting.is_alive()
    client = Client(printed.splitlines()[0])
    client.edit(client.section("s1.tif"), "exclude", on=True)
    client.fetch("finish", json.dumps({}).encode())
    waiting.join()
    assert pd.read_csv(lab.out / "sections.csv").status[0] == "excluded"
