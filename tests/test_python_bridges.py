"""BrainGlobe and h5py, with the real libraries on local files."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from brainglobe_atlas import install_atlas
from PIL import Image

import jetmatch

NAME = "made-up_mouse_150um"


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
