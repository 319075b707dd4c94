"""The Python functions for shapes, and what all the functions share."""

import csv
import inspect
import os
import signal
import threading
import time
import typing

import numpy as np
import pytest
from PIL import Image, ImageDraw

import jetmatch

COMMANDS = [name for name in jetmatch.__all__ if hasattr(jetmatch._core, f"{name}_flags")]
# Positional arguments that have other names in Python.
RENAMED = {
    "input": ("inputs", "placement", "folder"),
    "as": ("as_",),
    "probe": ("probes",),
    "drawing": ("drawings",),
}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def polygon(sides, shift=0):
    picture = Image.new("L", (128, 128), 255)
    ImageDraw.Draw(picture).regular_polygon((64 + shift, 64, 45), sides, outline=0, width=2)
    return np.asarray(picture)


def okada_responses(image):
    """(rows, columns, scales, orientations), from the kernels' spectra."""
    wy, wx = np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n) for n in image.shape), indexing="ij")
    wy, wx = wy[..., None, None], wx[..., None, None]
    k = np.pi / 2 * 2 ** (-np.arange(5)[:, None] / 2)
    angle = np.pi * np.arange(8) / 8
    rate = (2 * np.pi) ** 2 / (2 * k**2)
    kernels = np.exp(-rate * ((wx - k * np.cos(angle)) ** 2 + (wy - k * np.sin(angle)) ** 2))
    kernels -= np.exp(-rate * (wx**2 + wy**2 + k**2))
    return np.fft.ifft2(np.fft.fft2(image)[..., None, None] * 2 * np.pi * kernels, axes=(0, 1))


@pytest.mark.parametrize("command", COMMANDS)
def test_keywords_are_the_flags(command):
    function = getattr(jetmatch, command)
    keywords = inspect.signature(function).parameters
    flags = getattr(jetmatch._core, f"{command}_flags")()
    for name in flags:
        assert any(keyword in keywords for keyword in RENAMED.get(name, [name])), name
    for name, keyword in keywords.items():
        assert name in {*flags, "inputs", "probes", "out", "threads", "progress"} or (
            f"`{name}`" in function.__doc__
        )
        if typing.get_origin(keyword.annotation) is typing.Literal:
            assert list(typing.get_args(keyword.annotation)) == flags[name.rstrip("_")][1]


def test_every_command_of_the_program_has_a_function(cli):
    listed = cli("--help").stdout.split("Subcommands:")[1]
    for name in [line.split()[0] for line in listed.splitlines() if line[2:3].isalpha()]:
        assert any(function.split("_")[0] == name for function in jetmatch.__all__), name


def test_jets_agree_with_numpy():
    image = noise(128, 128)
    expected = okada_responses(image)
    magnitudes = jetmatch.jets(image, preset="okada", size=128, stride=4, threads=1)
    assert magnitudes.dtype == np.float32
    np.testing.assert_allclose(magnitudes, abs(expected[::4, ::4]), atol=2e-3)
    magnitudes, phases = jetmatch.jets(image, preset="okada", size=0, at=[(5, 90)], phases=True)
    np.testing.assert_allclose(magnitudes * np.exp(1j * phases), expected[[90], [5]], atol=2e-3)


def test_every_kind_of_array_gives_what_its_file_gives(tmp_path):
    image = noise(40, 56)
    Image.fromarray(image).save(tmp_path / "noise.png")
    expected = jetmatch.jets(tmp_path / "noise.png", stride=8)
    read_only = np.broadcast_to(image, image.shape)
    for same in [
        image.astype(np.float64),
        image.astype(np.int64),
        (image * np.uint16(257)).astype(">u2"),
        np.asfortranarray(image),
        np.repeat(image, 2, axis=1)[:, ::2],
        np.dstack([image] * 3),
        read_only,
    ]:
        before = same.copy()
        np.testing.assert_allclose(jetmatch.jets(same, stride=np.int64(8)), expected, atol=1e-2)
        assert np.array_equal(same, before)


def test_results_do_not_borrow_the_input():
    image = noise(64, 64).astype(np.float32)
    result = jetmatch.fields(image, size=64)
    before = result.image.copy()
    image[:] = 0
    assert np.array_equal(result.image, before)
    assert len(result.kernels) == len(result.activations) > 0


def test_identify_and_compare_give_what_the_program_gives(cli, tmp_path):
    gallery = {f"sides_{n}.png": polygon(n) for n in (3, 4, 5)}
    (tmp_path / "gallery").mkdir()
    for name, pixels in gallery.items():
        Image.fromarray(pixels).save(tmp_path / "gallery" / name)
    Image.fromarray(polygon(4, shift=5)).save(tmp_path / "probe.png")
    folder, out = tmp_path / "gallery", tmp_path / "out.csv"

    cli("identify", tmp_path / "probe.png", "--gallery", folder, "--out", out, "--top", 2)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    found = jetmatch.identify(polygon(4, shift=5), gallery, top=2, save_gallery=tmp_path / "saved")
    assert found.table[0].match == "sides_4.png"
    assert found.to_pandas()["score"].tolist() == [float(row["score"]) for row in rows]
    assert found.best_matches[0].shift == pytest.approx((5, 0), abs=2.5)
    again = jetmatch.identify(tmp_path / "probe.png", tmp_path / "saved", top=2)
    assert again.table["match"] == found.table["match"]

    cli("compare", folder, "--out", out, "--match", "fixed")
    compared = jetmatch.compare(np.stack(list(gallery.values())), match="fixed")
    written = np.loadtxt(out, delimiter=",", skiprows=1, usecols=(1, 2, 3))
    np.testing.assert_allclose(compared.scores, written, atol=1e-5)
    assert compared.settings["larger_is_more_alike"]
    assert compared._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("preset", ["default", "biederman"])
def test_rsatoolbox_takes_the_rdm(preset):
    import rsatoolbox

    shapes = {"square": polygon(4), "triangle": polygon(3), "moved": polygon(4, shift=1)}
    compared = jetmatch.compare(shapes, preset=preset)
    rdms = compared.to_rsatoolbox()
    assert list(rdms.pattern_descriptors["name"]) == list(shapes)
    assert np.array_equal(rdms.get_matrices()[0], compared.rdm)
    expected = rsatoolbox.rdm.RDMs(np.array([[1.0, 0.0, 1.0]]))
    assert rsatoolbox.rdm.compare(rdms, expected, method="corr")[0, 0] > 0.9


def test_trials_and_many_jets_are_what_single_calls_give(tmp_path):
    shapes = [polygon(3), polygon(5)]
    for name, pixels in zip("xy", shapes, strict=True):
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    (tmp_path / "trials.csv").write_text("a,b,condition\nx.png,y.png,far\nx.png,x.png,same\n")
    trials = jetmatch.compare(pairs=tmp_path / "trials.csv")
    expected = pytest.approx([jetmatch.compare(shapes).scores[0, 1], 1], abs=1e-6)
    assert trials.table["score"] == expected and trials.summary["mean"] == expected
    each = np.stack([jetmatch.jets(shape) for shape in shapes])
    assert np.array_equal(jetmatch.jets(shapes), each)
    assert np.array_equal(jetmatch.jets(shapes[:1]), each[:1])


def test_stimuli_are_the_pictures_that_are_saved(tmp_path):
    made = jetmatch.stimuli(objects=2, size=96, out=tmp_path)
    assert len(made.images["intact"]) == 2
    for row in made.table:
        saved = np.asarray(Image.open(tmp_path / row.file))
        assert np.array_equal(made.images[row.version][row.name], saved)


@pytest.mark.parametrize(
    ("image", "keywords", "error", "words"),
    [
        ("missing.png", {}, FileNotFoundError, "missing.png"),
        (__file__, {}, RuntimeError, "test_python_shapes.py"),
        (np.zeros((0, 5)), {}, ValueError, "shape"),
        (np.zeros(9), {}, ValueError, "shape"),
        (np.zeros((9, 9), complex), {}, TypeError, "real numbers"),
        ([[1, 2], [3, 4]], {}, TypeError, "NumPy array"),
        (noise(9, 9), {"strde": 4}, TypeError, "strde"),
        (noise(9, 9), {"stride": 2.5}, TypeError, "stride is 2.5"),
        (noise(9, 9), {"stride": 0}, ValueError, "stride is 0"),
        (noise(9, 9), {"preset": "gabor"}, ValueError, "one of .*okada"),
        (noise(9, 9), {"threads": -1}, ValueError, "threads is -1"),
    ],
)
def test_mistakes_raise_ordinary_exceptions(image, keywords, error, words):
    with pytest.raises(error, match=words):
        jetmatch.jets(image, **keywords)


def test_a_bad_input_warns_and_the_rest_finish(tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")
    with pytest.warns(jetmatch.JetmatchWarning, match="broken.png"):
        compared = jetmatch.compare([polygon(3), tmp_path / "broken.png", polygon(4)])
    assert compared.scores.shape == (2, 2)
    assert "broken.png" in compared.failures[0]


def test_ctrl_c_stops_the_work():
    """The signal comes from another Python thread, which can run only if the GIL is free."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    started = threading.Event()

    fractions = []

    def note(_stage, done, total):
        fractions.append(done / total)
        started.set()

    def interrupt():
        started.wait()
        time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        jetmatch.compare(noise(400, 128, 128), match="elastic", threads=1, progress=note)
    signal.signal(signal.SIGINT, handler)
    assert fractions[-1] < 1
    assert jetmatch.jets(noise(9, 9), stride=1).shape[:2] == (9, 9)


def test_other_threads_run_meanwhile():
    images, beats = noise(30, 128, 128), 0
    worker = threading.Thread(target=jetmatch.compare, args=[images], kwargs={"threads": 1})
    worker.start()
    while worker.is_alive():
        beats += 1
        time.sleep(0.001)
    assert beats > 10


def test_an_error_in_the_progress_function_is_raised():
    def fail(*_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        jetmatch.compare(noise(3, 32, 32), progress=fail)


def test_a_table_shows_text_as_text():
    table = jetmatch.Table(["file", "score"], [("<b>.png", None)])
    assert "<b>" not in table._repr_html_()
    assert list(table) == [{"file": "<b>.png", "score": None}]
