"""jets, fields, compare and identify, against NumPy and against the peers' stored values."""

import csv
import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

METRICS = [
    "cosine",
    "euclidean",
    "canberra",
    "abs-phase",
    "disparity",
    "phase-diff",
    "phase-diff-canberra",
]


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(table, name):
    return np.array([float(row[name]) for row in table])


def matrix(path):
    return np.array([[float(value) for value in list(row.values())[1:]] for row in rows(path)])


def settings(path):
    return json.loads(path.with_name(path.name + ".settings.json").read_text())


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def texture(seed, shape=(128, 128)):
    coarse = np.random.default_rng(seed).integers(0, 256, (shape[0] // 3, shape[1] // 3), np.uint8)
    return np.array(Image.fromarray(coarse).resize(shape[::-1], Image.BICUBIC))


def drawing(seed, shift=0):
    points = np.random.default_rng(seed).uniform(25, 100, (7, 2)) + shift
    image = Image.new("L", (128, 128), 255)
    ImageDraw.Draw(image).polygon([tuple(point) for point in points], outline=0)
    return np.array(image)


def plain_responses(pixels):
    """Okada and Lyons's eq. 2 in the frequency domain, as [y, x, kernel]."""
    wy, wx = np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n) for n in pixels.shape), indexing="ij")
    spectrum, planes = np.fft.fft2(pixels), []
    for scale in range(5):
        k = np.pi / 2 * 2 ** (-scale / 2)
        for angle in np.arange(8) * np.pi / 8:
            rate = (2 * np.pi / k) ** 2 / 2
            kernel = np.exp(-rate * ((wx - k * np.cos(angle)) ** 2 + (wy - k * np.sin(angle)) ** 2))
            kernel -= np.exp(-rate * (wx**2 + wy**2 + k**2))
            planes.append(np.fft.ifft2(spectrum * 2 * np.pi * kernel))
    return np.stack(planes, axis=-1)


def complex_jets(table):
    return (column(table, "magnitude") * np.exp(1j * column(table, "phase"))).reshape(-1, 40)


def assert_same_jets(ours, theirs):
    assert np.abs(ours - theirs).max() < 1e-4 * np.abs(theirs).max()


@pytest.mark.parametrize(
    "nodes", [[], ["--stride", 7], ["--at", "0,127", "--at", "51,6"], ["--grid-first", 3]]
)
def test_jets_equal_a_plain_convolution(cli, tmp_path, nodes):
    pixels, out = texture(1), tmp_path / "jets.csv"
    image = save(tmp_path / "a.png", pixels)
    cli("jets", image, "--preset", "okada", "--size", 128, *nodes, "--out", out)
    table = rows(out)
    assert list(table[0]) == ["node", "x", "y", "scale", "orientation", "magnitude", "phase"]
    x, y = (column(table, axis)[::40].astype(int) for axis in "xy")
    assert_same_jets(complex_jets(table), plain_responses(pixels)[y, x])


def test_a_padded_lattice_equals_the_same_pixels_of_the_full_field(cli, tmp_path):
    image = save(tmp_path / "a.png", texture(2, (90, 121)))
    cli("jets", image, "--grid", 4, "--grid-first", 5, "--out", tmp_path / "some.csv")
    cli("jets", image, "--stride", 1, "--out", tmp_path / "all.npy")
    table, field = rows(tmp_path / "some.csv"), np.load(tmp_path / "all.npy")
    assert field.shape[:2] == (90, 121)
    x, y = (column(table, axis)[:: field[0, 0].size].astype(int) for axis in "xy")
    assert np.allclose(column(table, "magnitude"), field[y, x].ravel(), atol=1e-3 * field.max())


def test_nodes_of_a_resized_image_are_given_in_its_own_pixels(cli, tmp_path):
    image, out = save(tmp_path / "a.png", texture(3, (384, 768))), tmp_path / "jets.csv"
    cli("jets", image, "--size", 128, "--fit", "stretch", "--at", "603,100", "--out", out)
    first = rows(out)[0]
    assert (first["resized_x"], first["resized_y"], first["y"]) == ("100", "33", "100")
    assert abs(int(first["x"]) - 603) <= 1
    assert settings(out)["images"][0]["resized"]


def test_biederman_reproduces_the_labs_matlab(cli, data, tmp_path):
    folder, out = data / "reference_jets" / "biederman", tmp_path / "jets.csv"
    cli("jets", folder / "cat-gray.png", "--preset", "biederman", "--out", out)
    magnitudes, phases = (
        np.loadtxt(folder / f"cat-gray_gaborjet-{part}-matlab.txt", delimiter=",")
        for part in ("mag", "phase")
    )
    assert_same_jets(complex_jets(rows(out)), magnitudes * np.exp(1j * phases))


def test_bob_reproduces_its_test_vectors(cli, data, tmp_path):
    folder, out = data / "reference_jets" / "bob", tmp_path / "jets.csv"
    graph = rows(folder / "testgraph_jets.csv")
    nodes = [f"--at={row['x']},{row['y']}" for row in graph[::40]]
    for stored, flags in [
        (graph, [*nodes, "--normalize"]),
        (rows(folder / "testjet_y5_x5.csv"), ["--at", "5,5"]),
    ]:
        cli("jets", folder / "testimage.pgm", "--preset", "bob", *flags, "--out", out)
        theirs = column(stored, "abs") * np.exp(1j * column(stored, "phase"))
        assert_same_jets(complex_jets(rows(out)).ravel(), theirs)


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Face", "complex", [47.53, 96.14, 104.43]),
        ("Blob", "complex", [124.29, 165.92, 215.61]),
        ("Glass", "complex", [1013.30, 919.37, 1032.10]),
        ("Face", "simple", [92.31, 304.42, 337.51]),
        ("Glass", "simple", [1141.45, 1167.06, 1208.31]),
    ],
)
def test_biederman_distances_of_the_applets_examples(cli, data, tmp_path, name, cells, expected):
    images = sorted((data / "shapes" / "applet_examples").glob(f"{name}*"))
    cli("compare", *images, "--preset", "biederman", "--cells", cells, "--out", tmp_path / "d.csv")
    found = matrix(tmp_path / "d.csv")
    assert [found[0, 1], found[1, 2], found[0, 2]] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("grid", "size", "first", "last"), [(12, 256, 19, 239), (10, 128, 19, 109)]
)
def test_biederman_has_the_labs_other_grids(cli, tmp_path, grid, size, first, last):
    image, out = save(tmp_path / "a.png", texture(4, (size, size))), tmp_path / "jets.csv"
    cli("jets", image, "--preset", "biederman", "--grid", grid, "--size", size, "--out", out)
    assert np.unique(column(rows(out), "x")).tolist() == np.linspace(first, last, grid).tolist()


def test_fixed_metrics_equal_their_formulas(cli, tmp_path):
    pair = [texture(5), np.roll(texture(5), 1, axis=1) // 2 + texture(6) // 2]
    for i, pixels in enumerate(pair):
        save(tmp_path / "in" / f"{i}.png", pixels)
    a, b = (plain_responses(pixels)[16::24, 16::24].reshape(-1, 40) for pixels in pair)
    unit_a, unit_b = (jets / np.linalg.norm(jets, axis=1, keepdims=True) for jets in (a, b))
    x, y = np.abs(unit_a), np.abs(unit_b)
    for metric, expected in {
        "cosine": (x * y).sum(axis=1).mean(),
        "euclidean": np.linalg.norm(np.abs(a) - np.abs(b)),
        "canberra": 1 - (np.abs(x - y) / (x + y)).mean(),
        "abs-phase": (unit_a * unit_b.conj()).real.sum(axis=1).mean(),
    }.items():
        flags = ["--preset", "okada", "--size", 128, "--metric", metric]
        cli("compare", tmp_path / "in", *flags, "--out", tmp_path / "m.csv")
        assert matrix(tmp_path / "m.csv")[0, 1] == pytest.approx(expected, rel=1e-4), metric


@pytest.mark.parametrize("metric", METRICS)
def test_awkward_images_get_finite_scores(cli, tmp_path, metric):
    folder, out = tmp_path / "in", tmp_path / "m.csv"
    save(folder / "a_black.png", np.zeros((40, 90), np.uint8))
    save(folder / "b_white.png", np.full((1, 1), 255, np.uint8))
    save(folder / "c_lines.png", drawing(1))
    done = cli("compare", folder, "--metric", metric, "--out", out)
    scores, alike = matrix(out), float(metric != "euclidean")
    assert np.isfinite(scores).all() and (scores == scores.T).all()
    assert [*np.diag(scores), scores[0, 1]] == pytest.approx([alike] * 4, abs=2e-3)
    assert abs(scores[0, 2] - alike) > 0.3
    assert settings(out)["larger_is_more_alike"] == bool(alike)
    assert "a_black.png is blank" in done.stderr


@pytest.mark.parametrize("model", [[], ["--preset", "kalocsai", "--field", "broad"]])
def test_the_same_drawing_saved_in_other_ways_is_the_same(cli, tmp_path, model):
    folder, pixels = tmp_path / "in", drawing(2)
    save(folder / "a.png", pixels)
    save(folder / "inverted.png", 255 - pixels)
    save(folder / "deep.png", pixels.astype(np.uint16) * 257)
    save(folder / "clear.png", np.dstack([np.zeros((128, 128, 3), np.uint8), 255 - pixels]))
    cli("compare", folder, *model, "--out", tmp_path / "m.csv")
    assert matrix(tmp_path / "m.csv") == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("preset", ["default", "okada", "kalocsai", "kalocsai-paper", "bob"])
def test_an_empty_page_has_nothing_in_common_with_a_drawing(cli, tmp_path, preset):
    page = np.full((256, 256), 255, np.uint8)
    save(tmp_path / "in" / "empty.png", page)
    page[:128, :128] = drawing(1)
    save(tmp_path / "in" / "lines.png", page)
    cli("compare", tmp_path / "in", "--preset", preset, "--out", tmp_path / "m.csv")
    assert matrix(tmp_path / "m.csv")[0, 1] < 0.05


def test_the_papers_preset_is_its_equation_3(cli, tmp_path):
    flags, jets = ["--preset", "kalocsai-paper"], []
    for seed in (1, 2):
        image = save(
            tmp_path / "in" / f"{seed}.png",
            texture(seed) // (1 + np.arange(128, dtype=np.uint8) // 8),
        )
        cli("jets", image, *flags, "--out", tmp_path / "j.npy")
        jets.append(np.load(tmp_path / "j.npy").reshape(100, 24))
    cosines = (jets[0] * jets[1]).sum(axis=1) / np.prod(np.linalg.norm(jets, axis=2), axis=0)
    cli("compare", tmp_path / "in", *flags, "--match", "fixed", "--out", tmp_path / "m.csv")
    assert matrix(tmp_path / "m.csv")[0, 1] == pytest.approx(cosines.mean(), abs=1e-4)


def test_pictures_keep_their_proportions(cli, tmp_path):
    for width in (128, 384):
        image = Image.new("L", (width, 128), 255)
        ImageDraw.Draw(image).ellipse([0.1 * width, 13, 0.9 * width, 115], fill=0)
        save(tmp_path / "in" / f"{width}.png", np.array(image))
    for flags, alike in [([], False), (["--fit", "stretch"], True)]:
        cli("compare", tmp_path / "in", *flags, "--out", tmp_path / "m.csv")
        assert (matrix(tmp_path / "m.csv")[0, 1] > 0.9) == alike


@pytest.mark.parametrize("flags", [[], ["--preset", "default"]])
def test_a_gallery_of_the_first_version_gives_what_it_gave(cli, data, tmp_path, flags):
    folder, out = data.parent / "released" / "43fccac", tmp_path / "out.csv"
    if not folder.is_dir():
        pytest.skip("needs the files that earlier releases stored")
    probe = data / "shapes" / "orl_faces" / "s3" / "2.pgm"
    cli("identify", probe, "--gallery", folder / "faces.gallery", *flags, "--out", out)
    found, expected = rows(out), rows(folder / "expected_ranks.csv")
    assert [row["match"] for row in found] == [row["match"] for row in expected]
    assert column(found, "score") == pytest.approx(column(expected, "score"), abs=2e-6)


def test_distance_does_not_depend_on_bit_depth(cli, tmp_path):
    save(tmp_path / "in" / "a.png", texture(7))
    save(tmp_path / "in" / "b.png", texture(7).astype(np.uint16) * 257)
    cli("compare", tmp_path / "in", "--preset", "biederman", "--out", tmp_path / "m.csv")
    assert matrix(tmp_path / "m.csv").max() < 0.05


def test_compare_goes_on_past_a_bad_file_and_ignores_its_own_heat_map(cli, tmp_path):
    for number in (10, 2, 1):
        save(tmp_path / f"s{number}.png", drawing(number))
    (tmp_path / "s3.png").write_text("not a picture")
    results = []
    for threads in (1, 2):
        done = cli("compare", tmp_path, "--threads", threads, "--out", tmp_path / "m.csv", status=1)
        results.append((tmp_path / "m.csv").read_text())
    assert "s3.png" in done.stderr
    assert results[0] == results[1]
    assert results[0].splitlines()[0] == "file,s1.png,s2.png,s10.png"
    assert Image.open(tmp_path / "m.heatmap.png").width > 600


@pytest.fixture
def gallery(tmp_path):
    for seed in range(5):
        save(tmp_path / "gallery" / f"{'abcde'[seed]}.png", drawing(seed))
    return tmp_path / "gallery"


@pytest.mark.parametrize("model", [[], ["--preset", "kalocsai"], ["--metric", "disparity"]])
def test_identify_follows_a_shift_from_a_folder_or_a_saved_gallery(cli, tmp_path, gallery, model):
    probe, saved = save(tmp_path / "probe.png", drawing(3, shift=6)), tmp_path / "saved"
    first, second, nodes = (tmp_path / name for name in ("1.csv", "2.csv", "nodes.csv"))
    outputs = ["--save-gallery", saved, "--nodes", nodes, "--lattices", tmp_path / "pictures"]
    cli("identify", probe, "--gallery", gallery, *model, *outputs, "--out", first)
    cli("identify", probe, "--gallery", saved, "--out", second)
    assert first.read_text() == second.read_text()
    assert [row["rank"] for row in rows(first)] == list("12345")
    assert rows(first)[0]["match"] == "d.png" and "position" not in rows(first)[0]
    table = rows(nodes)
    assert np.median(column(table, "match_x") - column(table, "x")) == pytest.approx(6, abs=0.6)
    assert len(list((tmp_path / "pictures").glob("*.png"))) == 1


def test_a_saved_gallery_refuses_other_settings_and_damage(cli, tmp_path, gallery):
    saved, out = tmp_path / "saved", tmp_path / "out.csv"
    cli("identify", "--gallery", gallery, "--preset", "okada", "--save-gallery", saved)

    def refusal(*flags):
        return cli("identify", gallery, "--gallery", saved, *flags, "--out", out, status=2).stderr

    assert "--scales 5" in refusal("--scales", 4)
    assert "--size 256" in refusal("--preset", "kalocsai")
    assert "no phases" in refusal("--metric", "disparity")
    whole = saved.read_bytes()
    for content, message in [
        (whole[:-4], "damaged"),
        (whole[:-4] + b"oops", "damaged"),
        (whole[:40], "damaged"),
        (whole.replace(b'"version":2', b'"version":3'), "version 3"),
    ]:
        saved.write_bytes(content)
        assert message in refusal()
    assert not out.exists()


@pytest.fixture
def album(tmp_path):
    """Plates 10, 20, .. 70, each sharing most of its texture with the next."""
    for plate in range(1, 8):
        mix = np.mean([texture(seed) for seed in range(plate, plate + 4)], axis=0)
        save(tmp_path / "album" / f"plate_{10 * plate}.png", mix.astype(np.uint8))
    return tmp_path / "album"


@pytest.mark.parametrize("rule", ["sum", "vote", "average"])
def test_a_plate_left_out_is_decided_by_the_rule(cli, tmp_path, album, rule):
    out, nodes = tmp_path / "out.csv", tmp_path / "nodes.csv"
    flags = ["--preset", "okada", "--size", 128, "--leave-one-out", "--decide", rule]
    done = cli("identify", album, "--gallery", album, *flags, "--nodes", nodes, "--out", out)
    assert all(row["probe"] != row["match"] for row in rows(out))
    for best in (row for row in rows(out) if row["rank"] == "1"):
        winners = column([n for n in rows(nodes) if n["probe"] == best["probe"]], "winner_position")
        if rule == "average":
            assert float(best["position"]) == pytest.approx(winners.mean())
        else:
            assert abs(int(best["position"]) - int(best["probe"][6:8])) == 10
            assert "adjacent plate for 7 of 7" in done.stdout
        if rule == "vote":
            assert float(best["score"]) == np.unique(winners, return_counts=True)[1].max() / 25


def test_averaging_needs_numbered_names(cli, tmp_path, gallery):
    flags = ["--decide", "average", "--out", tmp_path / "out.csv"]
    assert "number" in cli("identify", gallery, "--gallery", gallery, *flags, status=2).stderr


@pytest.mark.parametrize("field", ["narrow", "broad", "bipole"])
def test_a_field_fills_a_gap_and_only_the_bipole_stops_at_the_end(cli, tmp_path, field):
    pixels = np.full((128, 128), 255, np.uint8)
    pixels[64, 10:40] = pixels[64, 56:86] = 0
    flags = ["--preset", "kalocsai", "--field", field, "--out", tmp_path / "out"]
    cli("fields", save(tmp_path / "a.png", pixels), *flags)
    after, raw = (
        np.load(tmp_path / "out" / f"{name}activations.npy")[0, 4, 64] for name in ("", "raw_")
    )
    line, gap, beyond = 25, 48, 95
    assert raw[gap] < 0.02 * raw[line] and after[gap] > 0.2 * raw[line]
    assert (after[beyond] < 0.05 * after[gap]) == (field == "bipole")
    for name in ("kernels", "activations", "raw_activations", "cumulative", "field"):
        assert np.array(Image.open(tmp_path / "out" / f"{name}.png")).std() > 10


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--sigma", 0], "sigma"),
        (["--sigma", "nan"], "sigma"),
        (["--scales", -1], "scales"),
        (["--k-max", 9], "k_max"),
        (["--k-step", 0.01], "k-step"),
        (["--size", 10**6], "size"),
        (["--size", 4], "size"),
        (["--grid", 0], "grid"),
        (["--grid-spacing", 500], "grid-spacing"),
        (["--field-reach", -3], "field-reach"),
        (["--cells", "simple", "--field", "broad"], "cells"),
        (["--stride", 0], "stride"),
        (["--at", "5"], "--at"),
        (["--at", "128,0"], "outside"),
        (["--size", 4096, "--stride", 1], "stride"),
    ],
)
def test_an_impossible_parameter_is_refused_by_name(cli, tmp_path, flags, named):
    image = save(tmp_path / "a.png", drawing(1))
    assert named in cli("jets", image, *flags, "--out", tmp_path / "j.csv", status=2).stderr
    assert not (tmp_path / "j.csv").exists()


def test_no_output_replaces_an_input(cli, tmp_path, gallery):
    image = gallery / "a.png"
    before = image.read_bytes()
    cli("compare", gallery, "--out", image, status=2)
    for flag in ("--out", "--save-gallery", "--nodes"):
        other = [] if flag == "--out" else ["--out", tmp_path / "out.csv"]
        cli("identify", gallery, "--gallery", gallery, flag, image, *other, status=2)
    assert image.read_bytes() == before
