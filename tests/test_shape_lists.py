"""Lists of trials and of images, SVG files, poses, and the fast paths against plain ones."""

import base64

import numpy as np
import pytest
from PIL import Image, ImageDraw
from test_shapes import column, drawing, matrix, rows, save, settings, texture


@pytest.fixture
def images(tmp_path):
    return [save(tmp_path / "in" / f"{seed}.png", drawing(seed)) for seed in range(4)]


@pytest.mark.parametrize("model", [[], ["--preset", "biederman"], ["--preset", "okada"]])
def test_trials_keep_their_rows_and_get_the_matrixs_scores(cli, tmp_path, model):
    """There are more images than are read at once, and a few are partners of distant ones."""
    for seed in range(36):
        save(tmp_path / "in" / f"{seed}.png", drawing(seed)[:, seed % 3 * 12 :])
    pairs = [(i + 1, i) for i in range(35)] + [(0, 35), (7, 7), (1, 0), (34, 2)]
    lines = [f'{i:03},in/{a}.png,"x, {i % 2}",./in/{b}.png' for i, (a, b) in enumerate(pairs)]
    (tmp_path / "t.csv").write_text("\n".join(["id,a,condition,b", *lines]))
    out = tmp_path / "out" / "scored.csv"
    cli("compare", "--pairs", tmp_path / "t.csv", *model, "--out", out)
    assert [line.rpartition(",")[0] for line in out.read_text().splitlines()[1:]] == lines
    assert len(settings(out)["images"]) == 36

    some = [0, 1, 2, 7, 31, 32, 33, 34, 35]
    cli(
        "compare",
        *(tmp_path / "in" / f"{i}.png" for i in some),
        *model,
        "--out",
        tmp_path / "m.csv",
    )
    scores, whole = column(rows(out), "score"), matrix(tmp_path / "m.csv")
    for (a, b), score in zip(pairs, scores, strict=True):
        if a in some and b in some:
            assert score == pytest.approx(whole[some.index(a), some.index(b)], rel=1e-5)
    for i, row in enumerate(rows(out.with_name("scored.summary.csv"))):
        group = scores[i::2]
        assert (row["condition"], int(row["n"])) == (f"x, {i}", len(group))
        found = [float(row[name]) for name in ("mean", "sd", "min", "max")]
        assert found == pytest.approx(
            [group.mean(), group.std(ddof=1), min(group), max(group)], abs=1e-5
        )


def test_a_bad_image_fails_only_its_trials(cli, tmp_path, images):
    table, out = tmp_path / "t.csv", tmp_path / "out.csv"
    table.write_text(
        "A;B;kind\nin/0.png;gone.png;x\nin\\1.png;in/2.png;x\n;in/1.png;y\nin;in/0.png;y\n"
    )
    done = cli("compare", "--pairs", table, "--by", "kind", "--out", out, status=1)
    assert [bool(row["score"]) for row in rows(out)] == [False, True, False, False]
    assert all(words in done.stderr for words in ("gone.png", "line 4", "folder"))
    assert [row["n"] for row in rows(tmp_path / "out.summary.csv")] == ["1", "0"]

    before = table.read_bytes()
    cli("compare", "--pairs", table, "--out", table, status=2)
    assert table.read_bytes() == before
    for flags, words in [([table, "--by", "age"], 'no column "age"'), ([out], "score already")]:
        assert (
            words in cli("compare", "--pairs", *flags, "--out", tmp_path / "2.csv", status=2).stderr
        )


@pytest.mark.parametrize(("model", "diagonal"), [([], 1), (["--preset", "biederman"], 0)])
def test_a_matrix_keeps_the_order_and_repeats_of_a_list(cli, tmp_path, images, model, diagonal):
    order = [3, 0, 3, 1]
    cli("compare", tmp_path / "in", *model, "--out", tmp_path / "all.csv")
    given = [images[i] for i in order]
    cli("compare", *given, *model, "--out", tmp_path / "m.csv")
    assert [row["file"] for row in rows(tmp_path / "m.csv")] == [path.name for path in given]

    cli("compare", *given, tmp_path / "gone.png", *model, "--out", tmp_path / "m.npy", status=1)
    found = np.load(tmp_path / "m.npy")
    assert found[:4, :4] == pytest.approx(
        matrix(tmp_path / "all.csv")[np.ix_(order, order)], rel=1e-5
    )
    assert [*np.diag(found)[:4], found[0, 2]] == [diagonal] * 5
    assert np.isnan(found[4]).all() and rows(tmp_path / "m.names.csv")[4]["file"] == "gone.png"


def test_a_matrix_of_distances_is_numpys(cli, tmp_path):
    for seed in range(37):
        save(tmp_path / "in" / f"{seed}.png", texture(seed, (64, 64)))
    flags = ["--preset", "biederman", "--size", 64, "--grid", 3]
    cli("jets", tmp_path / "in", *flags, "--out", tmp_path / "j.npy")
    cli("compare", tmp_path / "in", *flags, "--out", tmp_path / "m.npy")
    jets = np.load(tmp_path / "j.npy").reshape(37, -1).astype(float)
    expected = np.linalg.norm(jets[:, None] - jets, axis=2)
    assert np.load(tmp_path / "m.npy") == pytest.approx(expected, rel=1e-4)


def test_jets_of_many_images_are_each_ones(cli, tmp_path, images):
    given = [images[2], tmp_path / "gone.png", images[0]]
    for suffix in ("npy", "csv"):
        cli("jets", *given, "--grid", 3, "--out", tmp_path / f"many.{suffix}", status=1)
        cli("jets", images[0], "--grid", 3, "--out", tmp_path / f"one.{suffix}")
    many = np.load(tmp_path / "many.npy")
    assert np.array_equal(many[2], np.load(tmp_path / "one.npy")) and np.isnan(many[1]).all()
    last = [row for row in rows(tmp_path / "many.csv") if row.pop("file") == "0.png"]
    assert last == rows(tmp_path / "one.csv")
    small = save(tmp_path / "small.png", texture(1, (30, 30)))
    done = cli("jets", images[0], small, "--stride", 4, "--out", tmp_path / "j.npy", status=2)
    assert "differ in size" in done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--preset", "kalocsai", "--field", "narrow"],
        ["--preset", "kalocsai", "--field", "bipole", "--inhibition", 0.5],
        ["--preset", "default", "--field", "broad", "--turn", "anticlockwise", "--sampling", 1],
    ],
)
def test_a_field_at_a_few_nodes_is_the_whole_field_there(cli, tmp_path, flags):
    image, nodes = save(tmp_path / "a.png", texture(1, (90, 121))), [(0, 0), (120, 89), (57, 40)]
    flags = [image, *flags, "--size", 0, "--phases"]
    cli("jets", *flags, "--stride", 1, "--out", tmp_path / "all.npy")
    cli("jets", *flags, *(f"--at={x},{y}" for x, y in nodes), "--out", tmp_path / "few.npy")
    x, y = np.transpose(nodes)
    for ending in ("npy", "raw.npy", "phase.npy"):
        whole, few = (np.load(tmp_path / f"{name}.{ending}") for name in ("all", "few"))
        assert few == pytest.approx(whole[y, x], abs=1e-3 * float(whole.max()))


def test_a_large_image_gives_the_field_of_its_part(cli, tmp_path):
    """It is described one scale at a time."""
    pixels, found = texture(2, (640, 640)), []
    for side in (640, 256):
        image = save(tmp_path / "a.png", pixels[:side, :side])
        flags = ["--preset", "kalocsai", "--size", 0, "--border", "pad", "--field", "broad"]
        cli("jets", image, *flags, "--at", "100,90", "--out", tmp_path / "j.npy")
        found.append(np.load(tmp_path / "j.npy"))
    assert found[0] == pytest.approx(found[1], rel=1e-3)


def svg(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 32 16">{body}</svg>'
    )
    return path


def test_an_svg_is_the_picture_that_it_shows(cli, tmp_path):
    picture = Image.new("L", (512, 256), 255)
    ImageDraw.Draw(picture).polygon([(64, 32), (448, 96), (160, 224)], fill=0)
    png = save(tmp_path / "in" / "a.png", np.array(picture))
    svg(tmp_path / "in" / "a.svg", "")
    svg(tmp_path / "in" / "b.svg", '<path d="M4 2L28 6L10 14z"/><circle r="9" display="none"/>')
    embedded = f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"
    svg(tmp_path / "in" / "c.svg", f'<image width="32" height="16" xlink:href="{embedded}"/>')
    svg(tmp_path / "in" / "d.svg", '<circle cx="16" cy="8" r="6"/>')
    cli("compare", tmp_path / "in", "--preset", "biederman", "--out", tmp_path / "m.csv")
    assert list(rows(tmp_path / "m.csv")[0])[1:] == ["a.png", "b.svg", "c.svg", "d.svg"]
    distances = matrix(tmp_path / "m.csv")[0]
    assert max(distances[1:3]) < 0.2 * distances[3]


def test_an_svg_reads_no_other_file(cli, tmp_path, images):
    folder, out = tmp_path / "in", tmp_path / "j.npy"
    linked = svg(folder / "linked.svg", '<image width="32" height="16" xlink:href="0.png"/>')
    assert "links to another file" in cli("jets", linked, "--out", out, status=2).stderr
    (folder / "hide.css").write_text("circle {display: none}")
    found = []
    for style in (
        "",
        f'<style>@import "hide.css"; @import "{(folder / "hide.css").as_uri()}";</style>',
    ):
        cli("jets", svg(folder / "a.svg", style + '<circle cx="16" cy="8" r="6"/>'), "--out", out)
        found.append(np.load(out))
    assert found[0].max() > 1 and np.array_equal(*found)
    linked.write_text("<svg")
    assert "linked.svg" in cli("jets", linked, "--out", out, status=2).stderr


def posed_drawing(seed, degrees, scale):
    points = np.random.default_rng(seed).uniform(-70, 70, (6, 2)) @ [1, 1j]
    points = 128 + 128j + points * scale * np.exp(1j * np.radians(degrees))
    image = Image.new("L", (256, 256), 255)
    ImageDraw.Draw(image).line([(p.real, p.imag) for p in [*points, points[0]]], 0, 3)
    return np.array(image)


@pytest.mark.parametrize(
    "model", [[], ["--preset", "kalocsai"], ["--preset", "okada", "--grid", 12]]
)
def test_identify_and_compare_find_a_turn_and_a_size(cli, tmp_path, model):
    known = [save(tmp_path / "known" / f"{i}.png", posed_drawing(i, 0, 1)) for i in range(4)]
    probe, out = save(tmp_path / "probe.png", posed_drawing(2, 50, 1.2)), tmp_path / "out.csv"
    ranges = ["--rotation-range", 60, "--scale-range", 0.3]
    cli("identify", probe, "--gallery", tmp_path / "known", *model, *ranges, "--out", out)
    best = rows(out)[0]
    assert best["match"] == "2.png"
    assert float(best["rotation"]) == pytest.approx(50, abs=5)
    assert float(best["scale"]) == pytest.approx(1.2, abs=0.11)
    scores = []
    for flags in ([], ranges):
        cli("compare", probe, known[2], *model, *flags, "--out", out)
        scores.append(matrix(out)[0, 1])
    assert 1 - scores[1] < 0.6 * (1 - scores[0])


def test_phases_cannot_be_turned(cli, tmp_path, images):
    flags = ["--metric", "disparity", "--rotation-range", 10, "--out", tmp_path / "m.csv"]
    assert "phase" in cli("compare", *images, *flags, status=2).stderr
