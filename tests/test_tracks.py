"""`tracks` on simulated dye and clicks, whose true lines are known."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from synthetic_atlas import VOXEL_UM
from truth import track_ends, track_errors

AXES = ["ap_um", "dv_um", "ml_um"]
TRACKS = "5500,0,3400:6100,4600,3900", "6300,0,7900:5700,4000,7300"


@pytest.fixture(scope="module")
def truth(cut):
    flags = ["--depth-range", "5300:6400", "--spacing", 100, "--pixel-size", 30, "--bend", 100]
    flags += ["--tilt-dv", 2, "--injection", "5800,4200,5400", "--reference", "nissl"]
    return cut(*flags, "--track", TRACKS[0], "--track", TRACKS[1])


@pytest.fixture(scope="module")
def placed(cli, atlas, truth, tmp_path_factory):
    folder = tmp_path_factory.mktemp("placed")
    cli("place", truth.folder, "--atlas", atlas, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def clicks(truth):
    rows = [
        (name, *click)
        for name, ends in zip(("left", "right"), truth.tracks(), strict=True)
        for click in truth.clicks(*ends)
    ]
    return pd.DataFrame(rows, columns=["track", "file", "x", "y"])


@pytest.fixture
def fit(cli, placed, tmp_path):
    def run(table, *flags, status=0):
        table.to_csv(tmp_path / "clicks.csv", index=False)
        flags = "--points", tmp_path / "clicks.csv", "--out", tmp_path, *flags
        return cli("tracks", placed, *flags, status=status)

    return run


def assert_near(truth, folder, tip_um=150):
    for true, found in zip(truth.tracks(), track_ends(folder / "tracks.csv"), strict=True):
        tip, angle = track_errors(true, found)
        assert tip < tip_um and angle < 2
        assert np.linalg.norm(true[0] - found[0]) < 1.5 * VOXEL_UM


def test_dye_gives_both_tracks_on_any_number_of_threads(cli, truth, placed, tmp_path):
    for threads in "12":
        cli("tracks", placed, "--channel", "dii", "--threads", threads, "--out", tmp_path / threads)
    assert_near(truth, tmp_path / "1", tip_um=300)
    for name in ("tracks.csv", "track_regions.csv", "track_points.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


@pytest.mark.parametrize("channel", ["GFP", "DAPI"])
def test_an_injection_or_the_anatomy_is_no_track(cli, placed, tmp_path, channel):
    assert "no track" in cli("tracks", placed, "--channel", channel, "--out", tmp_path).stdout
    table = pd.read_csv(tmp_path / "tracks.csv")
    assert table.empty and "tip_ap_um" in table


def test_dye_on_a_section_that_lies_face_down_is_brought_back(cli, atlas, truth, tmp_path):
    scans = shutil.copytree(truth.folder, tmp_path / "scans")
    file = truth.files[5]
    axes = {"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP", "DiI"]}}
    tifffile.imwrite(scans / file, tifffile.imread(scans / file)[..., ::-1], metadata=axes)
    cli("place", scans, "--atlas", atlas, "--out", tmp_path / "out")
    done = cli("tracks", tmp_path / "out", "--channel", 3)
    assert f"other hemisphere on {file}," in done.stderr
    assert_near(truth, tmp_path / "out", tip_um=300)


def test_clicks_give_angles_and_the_regions_on_the_way(fit, clicks, truth, atlas, tmp_path):
    stray = clicks.iloc[[3]].assign(x=clicks.x[3] + 40)
    fit(pd.concat([clicks, stray]))
    assert_near(truth, tmp_path)
    tracks = pd.read_csv(tmp_path / "tracks.csv")
    assert tracks.points_left_out.tolist() == [1, 0]
    assert tracks.track.tolist() == tracks.hemisphere.tolist() == ["left", "right"]
    angles = np.degrees(np.arctan([[-600 / 4600, 500 / 4600], [600 / 4000, -600 / 4000]]))
    assert tracks[["angle_ap_deg", "angle_ml_deg"]].to_numpy() == pytest.approx(angles, abs=2)

    labels = tifffile.imread(atlas / "annotation.tiff")
    runs = pd.read_csv(tmp_path / "track_regions.csv")
    for name, (entry, tip) in zip(tracks.track, track_ends(tmp_path / "tracks.csv"), strict=True):
        own, length = runs[runs.track == name], np.linalg.norm(tip - entry)
        assert [0, *own.to_um] == pytest.approx([*own.from_um, length], abs=0.3)
        own = own[own.to_um - own.from_um > 10]
        middles = entry + np.outer((own.from_um + own.to_um) / 2 / length, tip - entry)
        assert labels[tuple((middles // VOXEL_UM).astype(int).T)].tolist() == own.region_id.tolist()
    assert not (tmp_path / "ibl").exists() and tracks.tip_bregma_ap_mm.isna().all()


def test_clicks_with_no_names_are_parted_by_their_lines(fit, clicks, truth, tmp_path):
    fit(clicks.drop(columns="track").sample(frac=1, random_state=1))
    assert_near(truth, tmp_path)


def test_a_track_of_one_point_fails_alone(fit, clicks, tmp_path):
    table = pd.concat([clicks, clicks[:1].assign(track="lone")]).rename(columns={"track": "Shank"})
    assert "track lone has 1 point" in fit(table, status=1).stderr
    assert len(track_ends(tmp_path / "tracks.csv")) == 2


def test_depth_scales_the_sites_of_a_probe(fit, clicks, tmp_path):
    fit(clicks, "--depth", "LEFT=4000", "--sites", "Neuropixels 1.0")
    tracks, ends = pd.read_csv(tmp_path / "tracks.csv"), track_ends(tmp_path / "tracks.csv")
    sites = pd.read_csv(tmp_path / "track_sites.csv")
    for name, (entry, tip), depth in zip(
        tracks.track, ends, (4000, tracks.length_um[1]), strict=True
    ):
        own = sites[sites.track == name]
        from_tip = 209 + 20 * (np.arange(960) // 2)
        expected = tip + np.outer(from_tip / depth, entry - tip)
        assert own[AXES].to_numpy() == pytest.approx(expected, abs=1)
        assert ((own.region_id == 0) == (from_tip > depth)).mean() > 0.995

    (tmp_path / "sites.csv").write_text("Site;From entry (µm);Track\nA;1000,5;left\n")
    fit(clicks, "--depth", 4000, "--sites", tmp_path / "sites.csv")
    (site,) = pd.read_csv(tmp_path / "track_sites.csv").itertuples()
    assert (site.track, site.site, site.from_tip_um) == ("left", "A", 2999.5)
    fit(clicks)
    assert not (tmp_path / "track_sites.csv").exists()


def test_what_makes_no_sense_is_refused_by_name(cli, fit, clicks, placed, tmp_path):
    (tmp_path / "sites.csv").write_text("site,depth_um\n1,200\n")
    for flags, word in [
        (("--depth", 3.84), "--depth"),
        (("--depth", "third=4000"), "third"),
        (("--sites", "neuropixels-9"), "--sites"),
        (("--sites", tmp_path / "sites.csv"), "from_tip_um"),
        (("--channel", 3), "not both"),
    ]:
        assert word in fit(clicks, *flags, status=2).stderr
    assert "--points" in cli("tracks", placed, status=2).stderr
    assert "DiI" in cli("tracks", placed, "--channel", "DiO", status=2).stderr
    assert not (tmp_path / "tracks.csv").exists()


def test_clicks_are_never_replaced(cli, clicks, placed, tmp_path):
    clicks.to_csv(tmp_path / "tracks.csv", index=False)
    before = (tmp_path / "tracks.csv").read_bytes()
    cli("tracks", placed, "--points", tmp_path / "tracks.csv", "--out", tmp_path, status=2)
    assert (tmp_path / "tracks.csv").read_bytes() == before


def test_the_allen_mouse_has_bregma_and_ibl_picks(cli, cut, data, tmp_path):
    mouse = data / "atlases" / "allen_mouse_100um"
    flags = "--depth-range", "6900:7200", "--count", 4, "--track", "7000,0,7800:7100,4332,7739"
    truth = cut(*flags, atlas=mouse)
    cli("place", truth.folder, "--atlas", mouse, "--out", tmp_path)
    clicks = pd.DataFrame(truth.clicks(*truth.tracks()[0]), columns=["file", "x", "y"])
    clicks.assign(probe="../a", shank=1).to_csv(tmp_path / "clicks.csv", index=False)
    cli("tracks", tmp_path, "--points", tmp_path / "clicks.csv")
    tip = pd.read_csv(tmp_path / "tracks.csv").filter(like="tip_bregma").iloc[0]
    assert tip.tolist() == pytest.approx([-1.7, 4.0, 2.0], abs=0.1)
    (file,) = (tmp_path / "ibl").glob("*xyz_picks.json")
    picks = np.array(json.loads(file.read_text())["xyz_picks"])
    assert picks[picks[:, 2].argmin()] == pytest.approx([2000, -1700, -4000], abs=100)
