import pandas as pd
import pytest
from jetmatch.probes import tracks
from truth import Truth, track_ends, track_errors

import jetmatch


def test_a_placement_gives_tracks_without_a_folder(atlas, tmp_path):
    ends = (5900, 0, 3400), (6100, 4600, 3900)
    scans = jetmatch.atlas_cut(
        atlas, tmp_path / "scans", depth_range=(5800, 6300), spacing=100, track=[ends]
    )
    truth, placement = Truth(scans), jetmatch.place(scans, atlas=atlas)
    dyed = tracks(placement, channel=2, sites="neuropixels-2", out=tmp_path / "dye")
    assert track_errors(truth.tracks()[0], track_ends(tmp_path / "dye" / "tracks.csv")[0])[1] < 2
    assert dyed.sites["from_tip_um"][:3] == [206, 206, 221]

    clicks = pd.DataFrame(truth.clicks(*truth.tracks()[0]), columns=["file", "x", "y"])
    sites = pd.DataFrame({"from_tip_um": [0, 500]})
    clicked = tracks(placement, points=clicks.assign(track="A"), depth={"A": 3500}, sites=sites)
    (track,) = clicked.tracks
    assert (track.tip_ap_um, track.tip_dv_um, track.tip_ml_um) == pytest.approx(ends[1], abs=100)
    assert clicked.sites[0].dv_um == track.tip_dv_um
    assert clicked.regions[-1].to_depth_um == 3500
    assert len(clicked.points) == len(clicks)
