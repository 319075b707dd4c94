"""CZI, ND2, LIF and OME-Zarr in Python and in pip's program. Files are simulated unless "real"."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import tifffile
from bioio import BioImage
from instrument_files import WRITERS, write_czi, write_lif, write_zarr
from jetmatch._conversions import copy_of
from PIL import Image

import jetmatch

DEPTHS_UM = [4000, 6000, 8000]
PIXEL_UM = 25


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("JETMATCH_CACHE", str(folder))
    return folder


@pytest.fixture(scope="module")
def sections(cut):
    flags = "--count", 3, "--depth-range", "4000:8000", "--pixel-size", PIXEL_UM
    files = sorted(cut(*flags).folder.glob("*.png"))
    return [10 * np.asarray(Image.open(file).convert("L"), np.uint16)[None] for file in files]


@pytest.fixture
def slide(sections, tmp_path):
    """A CZI file of three sections, alone in its folder."""
    (tmp_path / "m1").mkdir()
    write_czi(tmp_path / "m1" / "a.czi", sections, ["Nissl"], PIXEL_UM)
    return tmp_path / "m1" / "a.czi"


def python(script, *arguments, status=0, cwd=None):
    command = [sys.executable, "-c", f"import sys; sys.path = {sys.path!r}\n{script}", *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def launch(*arguments, without=(), **options):
    """Runs the program as pip installs it, where the modules in `without` cannot be imported."""
    script = f"sys.modules.update(dict.fromkeys({without!r}))\n"
    script += "from _jetmatch_launcher.program import main; main()"
    return python(script, *arguments, **options)


def names_in(results):
    return [
        each["file"] for each in json.loads((results / "placement.json").read_text())["sections"]
    ]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 4000, shape, dtype=np.uint16)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("suffix", WRITERS)
def test_pixels_channel_names_and_pixel_size_are_kept(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr("jetmatch._ome_tiff.BAND_BYTES", 0)
    scenes = noise(2, 2, 1100, 530)
    WRITERS[suffix](tmp_path / f"a.{suffix}", scenes, ["DAPI", "GFP"], 12.5)
    written = jetmatch.from_bioio(tmp_path / f"a.{suffix}", tmp_path / "out")
    for path, channels in zip(written, scenes, strict=True):
        with tifffile.TiffFile(path) as file:
            assert np.array_equal(file.asarray(), channels)
            pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        assert [channel["Name"] for channel in pixels["Channel"]] == ["DAPI", "GFP"]
        assert pixels["PhysicalSizeX"] == pytest.approx(12.5)


def test_the_tiles_of_a_lif_are_stitched(tmp_path, monkeypatch):
    monkeypatch.setattr("jetmatch._ome_tiff.BAND_BYTES", 0)
    write_lif(tmp_path / "a.lif", [noise(3, 2, 2, 300, 200)], ["DAPI", "GFP"], 1)
    (written,) = jetmatch.from_bioio(tmp_path / "a.lif", tmp_path)
    whole = BioImage(tmp_path / "a.lif").get_image_data("CYX")
    assert whole.shape == (2, 898, 399)
    assert np.array_equal(tifffile.imread(written), whole)


def test_a_colour_czi_comes_out_as_rgb(tmp_path):
    blue_first = np.full((1, 20, 20, 3), [10, 20, 200], np.uint8)
    write_czi(tmp_path / "a.czi", [blue_first], ["brightfield"], 1)
    (written,) = jetmatch.from_bioio(tmp_path / "a.czi", tmp_path)
    assert tifffile.imread(written)[0, 0].tolist() == [200, 20, 10]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_scene_is_not_held_in_memory(suffix, tmp_path):
    plane = np.ones((1, 16384, 4096), np.uint16)
    WRITERS[suffix](tmp_path / f"small.{suffix}", [plane[:, :1024]], ["DAPI"], 1)
    WRITERS[suffix](tmp_path / f"large.{suffix}", [plane], ["DAPI"], 1)
    script = """
import jetmatch, re, pathlib
jetmatch._ome_tiff.BAND_BYTES = 0
for file in sys.argv[1:]:
    jetmatch.from_bioio(file, ".")
    print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""
    peaks_kb = python(script, f"small.{suffix}", f"large.{suffix}", cwd=tmp_path).stdout.split()
    assert 1024 * (int(peaks_kb[1]) - int(peaks_kb[0])) < plane.nbytes / 2
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize(
    ("suffix", "second"),
    [
        ("czi", "a.czi - Scene #2"),
        ("lif", "a.lif - Series002"),
        ("nd2", "a.nd2 - a.nd2 (series 2)"),
        ("ome.zarr", "a.ome.zarr - Region 2"),
    ],
)
def test_the_program_places_scenes_as_python_does(suffix, second, sections, atlas, tmp_path):
    (tmp_path / "m1").mkdir()
    WRITERS[suffix](tmp_path / "m1" / f"a.{suffix}", sections, ["Nissl"], PIXEL_UM)
    before = contents(tmp_path / "m1")
    launch("place", "--atlas", atlas, "m1", "--out", "program", cwd=tmp_path)
    placed = jetmatch.place(tmp_path / "m1" / f"a.{suffix}", atlas, out=tmp_path / "python")
    assert placed.sections[1].file == second
    assert placed.sections["nr"] == [1, 2, 3]
    assert placed.sections["depth_um"] == pytest.approx(DEPTHS_UM, abs=150)
    tables = [(tmp_path / name / "sections.csv").read_text() for name in ("program", "python")]
    assert tables[0] == tables[1]
    assert contents(tmp_path / "m1") == before


def test_every_command_that_takes_images_converts_them(slide, sections, tmp_path):
    write_czi(tmp_path / "one.czi", sections[:1], ["Nissl"], PIXEL_UM)
    for command in [
        ("stack", slide),
        ("detect", slide, "--diameter", 75),
        ("compare", slide.parent),
        ("identify", "one.czi", f"--gallery={slide.parent}"),
        ("jets", "one.czi"),
        ("fields", "one.czi"),
    ]:
        suffix = "" if command[0] in ("stack", "fields") else ".csv"
        launch(*command, "--out", command[0] + suffix, cwd=tmp_path)
    assert "a.czi - Scene #1" in (tmp_path / "identify.csv").read_text()


def test_only_inputs_are_replaced(slide, atlas, tmp_path):
    """The folder of scans is named as a channel is, and also takes the results."""
    folder = slide.parent.rename(tmp_path / "Nissl")
    flags = "--atlas", atlas, "--channel", "Nissl", "--out", "Nissl", "--independent"
    for _ in range(2):
        launch("place", *flags, "Nissl", cwd=tmp_path)
        assert len(names_in(folder)) == 3
    launch("regions", "Nissl", cwd=tmp_path)
    assert (folder / "regions.csv").exists()


def test_other_files_start_the_program_without_the_package(sections, atlas, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", sections[0])
    heavy = "jetmatch", "numpy"
    launch("place", tmp_path, "--atlas", atlas, "--out", tmp_path / "out", without=heavy)
    launch("regions", tmp_path / "out", without=heavy)
    assert "is required" in launch("place", status=2, without=heavy).stderr


def test_without_the_extra_the_other_files_finish(slide, sections, atlas, tmp_path):
    tifffile.imwrite(slide.with_name("b.tif"), sections[0])
    arguments = "place", slide.parent, "--atlas", atlas, "--out", tmp_path / "out"
    said = launch(*arguments, without=("bioio", "pylibCZIrw"), status=1).stderr
    assert f'{slide} needs the bioio extra: pip install "jetmatch[bioio]".' in said
    assert "Traceback" not in said
    assert names_in(tmp_path / "out") == ["a.czi", "b.tif"]


def test_a_folder_of_several_formats_is_one_series(sections, atlas, tmp_path):
    write_czi(tmp_path / "brain_s1.czi", sections[:1], ["Nissl"], PIXEL_UM)
    tifffile.imwrite(tmp_path / "brain_s2.tif", sections[1])
    write_zarr(tmp_path / "brain_s3.zarr", sections[2:], ["Nissl"], PIXEL_UM)
    (tmp_path / "brain_s8.czi").write_text("cut short")
    (tmp_path / "brain_s9.zarr").mkdir()
    for inputs in (tmp_path, sorted(tmp_path.iterdir())):
        with pytest.warns(jetmatch.JetmatchWarning, match="cannot be converted") as warned:
            placed = jetmatch.place(inputs, atlas, pixel_size=PIXEL_UM)
        assert all(any(n in str(w.message) for w in warned) for n in ("s8.czi", "s9.zarr"))
        assert placed.sections["depth_um"][:3] == pytest.approx(DEPTHS_UM, abs=150)
        assert placed.sections["status"][3:] == ["failed", "failed"]
        assert placed.summary.count("Section numbers come from") == 1


def test_masks_among_the_scans_are_not_taken_for_them(slide, sections, atlas, tmp_path):
    write_czi(slide.with_name("b.czi"), sections[:1], ["Nissl"], PIXEL_UM)
    mask = np.zeros(sections[0].shape[1:], np.uint8)
    mask[100:130, 150:180] = 255
    tifffile.imwrite(slide.with_name("b_mask.tif"), mask)
    launch("place", "m1", "--damage", "m1", "--atlas", atlas, "--out", "out", cwd=tmp_path)
    assert names_in(tmp_path / "out")[3:] == ["b.czi"]


def test_edits_follow_a_scene_that_was_a_file_of_its_own(slide, atlas, tmp_path):
    copies = jetmatch.from_bioio(slide, tmp_path / "copies")
    out = tmp_path / "out"
    jetmatch.place({f"a.czi_scene{n}": copy for n, copy in enumerate(copies, 1)}, atlas, out=out)
    rows = (out / "sections.csv").read_text().splitlines()
    rows[2] = re.sub(",(ok|check),", ",excluded,", rows[2])
    (out / "sections.csv").write_text("\n".join(rows))
    statuses = jetmatch.place(slide, atlas, out=out).sections["status"]
    assert [status == "excluded" for status in statuses] == [False, True, False]


def test_a_cohort_may_have_only_ome_zarr(sections, atlas, tmp_path):
    write_zarr(tmp_path / "m1" / "a.ome.zarr", sections, ["Nissl"], PIXEL_UM)
    for status in ("done", "skipped"):
        cohort = jetmatch.batch([tmp_path / "m1"], tmp_path / "out", atlas=atlas)
        assert cohort.brains["status"] == [status]


def test_a_folder_is_read_as_it_is_now(tmp_path):
    for name in "abc":
        write_lif(tmp_path / f"{name}.lif", noise(1, 1, 64, 64), ["DAPI"], 1)
    (tmp_path / "more").write_text("a file that becomes a folder")
    assert jetmatch.compare(tmp_path).names == ["a.lif", "b.lif", "c.lif"]
    (tmp_path / "a.lif").unlink()
    (tmp_path / "more").unlink()
    (tmp_path / "more").mkdir()
    (tmp_path / "c.lif").rename(tmp_path / "more" / "c.lif")
    before = contents(tmp_path)
    assert jetmatch.compare(tmp_path).names == ["b.lif", "more/c.lif"]
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", ["lif", "ome.zarr"])
def test_a_changed_file_is_converted_again(suffix, tmp_path):
    for seed in (1, 2):
        pixels = noise(1, 30 + seed, 40, seed=seed)
        WRITERS[suffix](tmp_path / f"a.{suffix}", [pixels], ["DAPI"], 1)
        through_file = jetmatch.jets(tmp_path / f"a.{suffix}", stride=8)
        assert np.array_equal(through_file, jetmatch.jets(pixels[0], stride=8))


def test_a_conversion_replaces_only_our_own(tmp_path):
    for value in (1, 2):
        write_lif(tmp_path / "a.lif", np.full((1, 1, 9, 9), value, np.uint16), "A", 1)
        (written,) = jetmatch.from_bioio(tmp_path / "a.lif", tmp_path)
    assert tifffile.imread(written).max() == 2
    tifffile.imwrite(written, np.zeros((4, 4), np.uint8))
    with pytest.raises(FileExistsError, match=written.name):
        jetmatch.from_bioio(tmp_path / "a.lif", tmp_path)
    assert tifffile.imread(written).shape == (4, 4)


def test_a_file_that_changed_after_place_is_refused(slide, sections, atlas, tmp_path):
    jetmatch.place(slide, atlas, out=tmp_path / "out")
    slide.unlink()
    write_czi(slide, [sections[2], sections[0], sections[1]], ["Nissl"], PIXEL_UM)
    assert "has changed since" in launch("regions", tmp_path / "out", status=2).stderr
    copy_of(slide).unlink()
    with pytest.raises(RuntimeError, match=r"a\.czi - Scene #\d has changed"):
        jetmatch.regions(tmp_path / "out")


def test_results_open_after_their_copies_are_trimmed(slide, atlas, tmp_path):
    unsaved = jetmatch.place(slide.parent, atlas)
    first = copy_of(slide).read_bytes()
    copy_of(slide).unlink()
    assert len(jetmatch.regions(unsaved, measure="Nissl").regions) > 0
    unsaved.save(tmp_path / "out")
    copy_of(slide).unlink()
    points = tmp_path / "points.csv"
    points.write_text("file,x,y\na.czi - Scene #2,150,120\n")
    said = launch("regions", tmp_path / "out", "--points", points).stderr
    assert f"converting {slide}" in said
    assert copy_of(slide).read_bytes() == first
    assert "a.czi - Scene #2" in (tmp_path / "out" / "points.csv").read_text()


def test_scans_that_have_moved_are_found_with_images(slide, atlas, cache, tmp_path):
    jetmatch.place(slide, atlas, out=tmp_path / "out")
    shutil.rmtree(cache / "converted")
    moved = slide.parent.rename(tmp_path / "moved")
    launch("regions", tmp_path / "out", "--images", moved, "--measure", "Nissl")


def test_converting_trims_the_cache_of_what_is_not_in_use(tmp_path, monkeypatch):
    files = [tmp_path / name / "a.lif" for name in ("idle", "used", "new")]
    for file in files:
        file.parent.mkdir()
        write_lif(file, noise(1, 1, 64, 64), ["DAPI"], 1)
    jetmatch.compare(files[:2])
    for file in files[:2]:
        os.utime(copy_of(file).parent, (0, time.time() - 3 * 86400))
    monkeypatch.setenv("JETMATCH_CACHE_GB", "0")
    jetmatch.jets(files[1])
    jetmatch.jets(files[2])
    assert [copy_of(file).exists() for file in files] == [False, True, True]


def test_results_that_name_a_file_for_each_scene_still_open(slide, sections, atlas, tmp_path):
    folder = copy_of(slide).parent
    scenes = jetmatch.from_bioio(slide, folder)
    stamp = f"{jetmatch.__version__} {slide.stat().st_size} {slide.stat().st_mtime_ns}"
    record = {"source": str(slide), "stamp": stamp, "scenes": [each.name for each in scenes]}
    (folder / "a.czi.json").write_text(json.dumps(record))
    named = {each.name.removesuffix(".ome.tif"): each for each in scenes}
    jetmatch.place(named, atlas, out=tmp_path / "out")
    assert names_in(tmp_path / "out")[1] == "a.czi_scene2"

    scenes[1].unlink()
    assert launch("regions", tmp_path / "out").stderr.count("converting") == 1
    assert np.array_equal(tifffile.imread(scenes[1]), sections[1][0])
    slide.unlink()
    write_czi(slide, [sections[2], sections[0], sections[1]], ["Nissl"], PIXEL_UM)
    jetmatch.compare(slide)
    with pytest.raises(RuntimeError, match=r"a\.czi_scene\d has changed"):
        jetmatch.regions(tmp_path / "out")


@pytest.mark.filterwarnings("ignore:.*first of its 3 time points")
def test_real_czi_scenes_tiles_and_focal_planes(data, tmp_path):
    shutil.copy(data / "formats" / "S3_1Pos_2Mosaic_T1_Z1_CH1.czi", tmp_path / "a.czi")
    assert jetmatch.compare(tmp_path).names == ["a.czi - TR1", "a.czi - P1", "a.czi - TR2"]
    for name, shape in [
        ("1_tileregion.czi", (570, 1480)),
        ("CellDivision_T3_Z6_CH1_X300_Y200_DCV_ZSTD.czi", (200, 300)),
        ("Fluorescence_RGB.czi", (272, 275)),
    ]:
        assert jetmatch.jets(data / "formats" / name, stride=1, scales=1).shape[:2] == shape
