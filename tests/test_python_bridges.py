"""BrainGlobe and bioio, with the real libraries on local files."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import instrument_files
import numpy as np
import pytest
import tifffile
from brainglobe_atlas import install_atlas
from PIL import Image

import jetmatch

NAME = "made-up_mouse_150um"
WRITERS = {
    "czi": instrument_files.write_czi,
    "lif": instrument_files.write_lif,
    "nd2": instrument_files.write_nd2,
}


@pytest.fixture(scope="module")
def brainglobe_dir(atlas, tmp_path_factory):
    """The test atlas as version 3 of BrainGlobe's API installs one, and settings that name it."""
    home = tmp_path_factory.mktemp("brainglobe")
    install_atlas(atlas, home, NAME)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("brainglobe_atlasapi.config.CONFIG_PATH", home / "bg_config.conf")
        yield home


def test_a_brainglobe_atlas_becomes_a_folder_for_the_program(brainglobe_dir, atlas, cli, tmp_path):
    folder = jetmatch.from_brainglobe(NAME, tmp_path / "saved", brainglobe_dir=brainglobe_dir)
    for name in ("annotation.tiff", "reference.tiff", "nissl.tiff"):
        assert np.array_equal(tifffile.imread(folder / name), tifffile.imread(atlas / name))
    saved, original = (json.loads((f / "structures.json").read_text()) for f in (folder, atlas))
    assert saved == original
    cli("atlas", "cut", folder, "--out", tmp_path / "cut", "--count", 1, "--reference", "nissl")
    with pytest.raises(FileExistsError):
        jetmatch.from_brainglobe(NAME, folder, brainglobe_dir=brainglobe_dir)


def test_a_brainglobe_name_is_an_atlas(brainglobe_dir, atlas, tmp_path):
    by_name = jetmatch.atlas_cut(NAME, tmp_path / "a", count=1)
    by_folder = jetmatch.atlas_cut(atlas, tmp_path / "b", count=1)
    assert next(by_name.glob("*.png")).read_bytes() == next(by_folder.glob("*.png")).read_bytes()


def test_an_atlas_of_brainglobes_version_2_is_saved(atlas, tmp_path, monkeypatch):
    """A stand-in with that version's attributes, since only one version can be installed."""
    volumes = {path.stem: tifffile.imread(path) for path in atlas.glob("*.tiff")}
    old = SimpleNamespace(
        metadata=json.loads((atlas / "metadata.json").read_text()) | {"version": "1.2"},
        structures_list=json.loads((atlas / "structures.json").read_text()),
        orientation="asr",
        additional_references={"nissl": volumes.pop("nissl")},
        **volumes,
    )
    monkeypatch.setattr("brainglobe_atlasapi.BrainGlobeAtlas", lambda *_, **__: old)
    folder = jetmatch.from_brainglobe(NAME, tmp_path / "saved")
    for name in ("reference.tiff", "nissl.tiff"):
        assert np.array_equal(tifffile.imread(folder / name), tifffile.imread(atlas / name))


def test_h5py_works_after_an_image_is_read(tmp_path):
    Image.new("L", (64, 64)).save(tmp_path / "a.png")
    script = (
        f"import sys; sys.path = {sys.path!r}; import jetmatch; jetmatch.jets('a.png');"
        "import h5py; h5py.File('a.h5', 'w')['x'] = [1, 2]"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("suffix", WRITERS)
def test_pixels_channel_names_and_pixel_size_are_kept(suffix, tmp_path):
    channels = np.random.default_rng(0).integers(0, 4000, (2, 30, 40), dtype=np.uint16)
    WRITERS[suffix](tmp_path / f"a.{suffix}", channels, ["DAPI", "GFP"], 12.5)
    (written,) = jetmatch.from_bioio(tmp_path / f"a.{suffix}", tmp_path / "out")
    with tifffile.TiffFile(written) as file:
        assert np.array_equal(file.asarray(), channels)
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [channel["Name"] for channel in pixels["Channel"]] == ["DAPI", "GFP"]
    assert pixels["PhysicalSizeX"] == pytest.approx(12.5)


def test_a_colour_czi_comes_out_as_rgb(tmp_path):
    blue_first = np.full((1, 20, 20, 3), [10, 20, 200], np.uint8)
    instrument_files.write_czi(tmp_path / "a.czi", blue_first, ["brightfield"], 1)
    (written,) = jetmatch.from_bioio(tmp_path / "a.czi", tmp_path)
    assert tifffile.imread(written)[0, 0].tolist() == [200, 20, 10]


def test_a_changed_file_is_converted_again(tmp_path):
    for seed in (1, 2):
        pixels = np.random.default_rng(seed).integers(0, 60000, (1, 30 + seed, 40), dtype=np.uint16)
        instrument_files.write_lif(tmp_path / "a.lif", pixels, ["DAPI"], 1)
        through_file = jetmatch.jets(tmp_path / "a.lif", stride=8)
        assert np.array_equal(through_file, jetmatch.jets(pixels[0], stride=8))


def test_a_conversion_replaces_only_our_own(tmp_path):
    for value in (1, 2):
        instrument_files.write_lif(tmp_path / "a.lif", np.full((1, 9, 9), value, np.uint16), "A", 1)
        (written,) = jetmatch.from_bioio(tmp_path / "a.lif", tmp_path)
    assert tifffile.imread(written).max() == 2
    tifffile.imwrite(written, np.zeros((4, 4), np.uint8))
    with pytest.raises(FileExistsError, match=written.name):
        jetmatch.from_bioio(tmp_path / "a.lif", tmp_path)
    assert tifffile.imread(written).shape == (4, 4)


def test_an_instrument_file_that_changed_after_place_is_refused(mounted, atlas, tmp_path):
    def scan(picture):
        instrument_files.write_lif(tmp_path / "a.lif", np.uint16(900 * picture[None]), "A", 50)

    scan(mounted[0][1])
    jetmatch.place(tmp_path / "a.lif", atlas, out=tmp_path / "out")
    scan(mounted[0][4])
    with pytest.raises(RuntimeError, match=r"a\.lif has changed"):
        jetmatch.regions(tmp_path / "out")


def test_a_folder_of_instrument_files_is_placed(cut, atlas, tmp_path):
    folder = cut("--count", 3, "--depth-range", "4000:8000").folder
    expected = jetmatch.place(folder, atlas=atlas).sections
    for row, (suffix, write) in zip(expected, WRITERS.items(), strict=True):
        section = np.asarray(Image.open(folder / row.file).convert("L"), np.uint16)
        channels = np.stack([section * 0, section * 10])
        write(tmp_path / f"brain_s{row.nr}.{suffix}", channels, ["GFP", "Anatomy"], 25)
    (tmp_path / "brain_s9.czi").write_text("cut short")
    with pytest.warns(jetmatch.JetmatchWarning, match="brain_s9.czi"):
        *placed, broken = jetmatch.place(tmp_path, atlas=atlas, channel="Anatomy").sections
    assert [row.file[-3:] for row in placed] == list(WRITERS)
    assert [row.depth_um for row in placed] == pytest.approx(expected["depth_um"], abs=100)
    assert (broken.file, broken.status) == ("brain_s9.czi", "failed")


@pytest.mark.filterwarnings("ignore:.*first of its 3 time points")
def test_real_czi_scenes_tiles_and_focal_planes(data, tmp_path):
    shutil.copy(data / "formats" / "S3_1Pos_2Mosaic_T1_Z1_CH1.czi", tmp_path / "a.czi")
    assert jetmatch.compare(tmp_path).names == ["a.czi_scene1", "a.czi_scene2", "a.czi_scene3"]
    for name, shape in [
        ("1_tileregion.czi", (570, 1480)),
        ("CellDivision_T3_Z6_CH1_X300_Y200_DCV_ZSTD.czi", (200, 300)),
        ("Fluorescence_RGB.czi", (272, 275)),
    ]:
        assert jetmatch.jets(data / "formats" / name, stride=1, scales=1).shape[:2] == shape
