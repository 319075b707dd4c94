"""`jetmatch stack` on a simulated specimen whose true alignment is known."""

import itertools

import distortions
import lab_files
import numpy as np
import pytest
import stacks
import tifffile
from PIL import Image
from scipy import ndimage
from stack_distorted import DistortedSeries

SIDE = 170


def specimen(count, seed=0):
    """Sections of a lopsided, mottled body, bright on dark, changing slowly along its length."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[-55:55, -65:65]

    def mottle(width, depth):
        noise = ndimage.gaussian_filter(
            random.normal(size=(count, *x.shape)), (depth, width, width)
        )
        return noise / noise.std()

    angle = np.arctan2(y, x)
    reach = np.hypot(x / 52, y / 40) / (1 + 0.1 * np.sin(3 * angle) + 0.07 * np.cos(2 * angle + 1))
    inside = np.clip((1 - reach) * 30, 0, 1)
    density = np.clip(1 + 0.25 * mottle(5, 4) + 0.15 * mottle(1.3, 2), 0.4, None)
    values = 200 + 2000 * inside * density + random.normal(0, 15, density.shape)
    return list(values.astype(np.uint16))


@pytest.fixture(scope="module")
def true():
    return specimen(12)


@pytest.fixture(scope="module")
def points(true):
    return [np.argwhere(image[::6, ::6] > 900)[:, ::-1] * 6 + 0.5 for image in true]


@pytest.fixture
def stack(cli, tmp_path):
    """Stacks images, or a folder, and returns the rows, the matrices and the results' folder."""
    runs = itertools.count()

    def run(images, *flags, status=0):
        number = next(runs)
        if isinstance(images, list):
            images = stacks.write_series(tmp_path / f"in{number}", images)
        out = tmp_path / f"out{number}"
        cli("stack", images, "--out", out, *flags, status=status)
        return *stacks.read_transforms(out), out

    return run


def statuses(rows):
    return [row["status"] for row in rows]


def test_sections_at_any_angle_come_back(stack, true, points):
    images, matrices = stacks.scattered(true, SIDE)
    rows, found, out = stack(images)
    assert set(statuses(rows)) == {"ok"}
    errors = stacks.neighbour_errors(found @ matrices, points)
    assert errors.max() < 0.3
    assert stacks.drift(found @ matrices, points).max() < 0.6
    assert all(errors.mean() < float(row["error_px"]) < 1 for row in rows)

    # The volume holds what the table says.
    volume = tifffile.imread(out / "volume.ome.tif")
    assert volume.dtype == np.uint16
    for plane, image, matrix in zip(volume, images, found, strict=True):
        expected = stacks.moved(image, matrix, max(plane.shape))[: len(plane), : plane.shape[1]]
        assert np.abs(plane - expected.astype(float))[expected > 900].mean() < 10


def test_results_do_not_depend_on_threads(stack, true):
    images, _ = stacks.scattered(true[:6], SIDE)
    one, many = (stack(images, "--model", "elastic", "--threads", n)[2] for n in (1, 4))
    for name in ("transforms.csv", "volume.ome.tif", "fields/section_s003.csv"):
        assert (one / name).read_bytes() == (many / name).read_bytes()


@pytest.mark.parametrize("model", ["translation", "similarity", "affine"])
def test_each_model_undoes_its_own_kind_of_move(stack, true, points, model):
    random = np.random.default_rng(1)
    matrices = []
    for _ in true:
        degrees = 0 if model == "translation" else random.uniform(0, 360)
        linear = stacks.turn(degrees, [0, 0], [0, 0])
        linear[:2, :2] *= 1 if model == "translation" else random.uniform(0.85, 1.15)
        if model == "affine":
            linear[:2, :2] += random.uniform(-0.06, 0.06, (2, 2))
        to_canvas = stacks.turn(0, [0, 0], random.uniform(75, 95, 2))
        matrices.append(to_canvas @ linear @ stacks.turn(0, [65, 55], [0, 0]))
    images = [stacks.moved(image, m, SIDE) for image, m in zip(true, matrices, strict=True)]
    rows, found, _ = stack(images, "--model", model)
    assert set(statuses(rows)) == {"ok"}
    assert stacks.neighbour_errors(found @ matrices, points).max() < 0.5
    if model == "translation":
        assert (found[:, :2, :2] == np.eye(2)).all()


def test_a_cone_does_not_become_a_cylinder(stack):
    section = specimen(1)[0]
    images = []
    for size in np.linspace(0.6, 1.2, 16):
        to_canvas = stacks.turn(0, [0, 0], [85, 85]) @ np.diag([size, size, 1])
        images.append(stacks.moved(section, to_canvas @ stacks.turn(0, [65, 55], [0, 0]), SIDE))
    _, found, _ = stack(images, "--model", "affine")
    assert np.sqrt(np.linalg.det(found)) == pytest.approx(1, abs=0.02)


def test_neighbours_in_other_stains(stack, true, points):
    def restained(image):
        """Dark on bright, and what was densest inside is now palest."""
        inside = np.clip((image - 300.0) / 500, 0, 1)
        return (230 - inside * np.clip(220 - image / 20, 40, None)).astype(np.uint8)

    images = [restained(image) if i % 2 else image for i, image in enumerate(true)]
    images, matrices = stacks.scattered(images, SIDE)
    rows, found, out = stack(images)
    assert set(statuses(rows)) == {"ok"}
    assert stacks.neighbour_errors(found @ matrices, points).max() < 1
    assert tifffile.imread(out / "aligned" / "section_s002.ome.tif").dtype == np.uint8
    assert tifffile.imread(out / "volume.ome.tif").dtype == np.uint16


@pytest.mark.parametrize("grain", [2, 6])
def test_fields_of_view_with_no_outline(stack, grain):
    random = np.random.default_rng(grain)
    noise = ndimage.gaussian_filter(random.normal(size=(6, 300, 300)), (2, grain, grain))
    true = list(np.clip(128 + 35 * noise / noise.std(), 0, 255).astype(np.uint8))
    images, matrices = stacks.scattered(true, SIDE)
    _, found, _ = stack(images)
    middle = [np.mgrid[100:200:20, 100:200:20].reshape(2, -1).T] * len(true)
    assert stacks.neighbour_errors(found @ matrices, middle).max() < 1


def fields(count, seed, shared=1.0):
    """Turned views of one coarse pattern, each under fine grain of its own that is stronger."""
    random = np.random.default_rng(seed)

    def mottle(width):
        noise = ndimage.gaussian_filter(random.normal(size=(600, 600)), width)
        return noise / noise.std()

    pattern = shared * mottle(12)
    true = [(128 + 12 * (pattern + 2 * mottle(1.3))).astype(np.uint8) for _ in range(count)]
    return stacks.scattered(true, 360, seed)


@pytest.mark.parametrize("seed", range(3))
def test_fields_that_share_only_coarse_scales(stack, seed):
    images, matrices = fields(4, seed)
    middle = np.mgrid[200:401:25, 200:401:25].reshape(2, -1).T
    errors = {}
    for model in ("rigid", "similarity", "affine", "elastic"):
        rows, found, out = stack(images, "--model", model)
        assert set(statuses(rows)) == {"ok"}
        laid = [stacks.apply(matrix, middle) for matrix in found @ matrices]
        if model == "elastic":
            files = zip(sorted(out.glob("fields/*")), matrices, strict=True)
            laid = [stacks.to_stack(file, stacks.apply(matrix, middle)) for file, matrix in files]
        errors[model] = np.mean([stacks.distance(a, b) for a, b in itertools.pairwise(laid)])
    assert errors["rigid"] < 2.5
    # Nothing was stretched, so freedom can only follow the grain.
    assert max(errors.values()) < errors["rigid"] + 0.5


def test_unrelated_fields_are_flagged(stack):
    rows, _, _ = stack(fields(3, 0, shared=0)[0])
    assert set(statuses(rows)) == {"check"}


def test_elastic_undoes_bends(stack, true, points):
    y, x = np.mgrid[:110, :130] + 0.5

    def source(i, x, y):
        return x + 2.5 * np.sin(y / 18 + 2.4 * i), y + 2.5 * np.cos(x / 20 + 4 * i)

    images = [
        ndimage.map_coordinates(image, np.array(source(i, x, y))[::-1] - 0.5, mode="nearest")
        for i, image in enumerate(true)
    ]
    _, found, out = stack(images, "--model", "elastic")
    probes = stacks.apply(found[0], points[0])

    def disagreement(in_images):
        shown = [np.column_stack(source(i, *own.T)) for i, own in enumerate(in_images)]
        return np.median([stacks.distance(a, b) for a, b in itertools.pairwise(shown)])

    affine = disagreement([stacks.apply(np.linalg.inv(matrix), probes) for matrix in found])
    elastic = disagreement([stacks.to_image(f, probes) for f in sorted(out.glob("fields/*"))])
    assert affine > 2
    assert elastic < 0.7

    # The pixels follow the field.
    aligned = tifffile.imread(out / "aligned" / "section_s004.ome.tif")
    columns, rows = probes.astype(int).T
    at = stacks.to_image(out / "fields" / "section_s004.csv", probes.astype(int) + 0.5)
    expected = ndimage.map_coordinates(images[3].astype(float), at.T[::-1] - 0.5, order=1)
    assert np.abs(aligned[rows, columns] - expected).mean() < 10


@pytest.fixture(scope="module")
def atlas_series(cut):
    truth = cut("--count", 9, "--depth-range", "5400:5800", "--pixel-size", 50, "--noise", 0.02)
    return [4000 * lab_files.load(truth.folder / file) for file in truth.files]


@pytest.mark.parametrize("tear", [distortions.apart, distortions.flap])
def test_elastic_puts_loose_pieces_back(stack, atlas_series, tear):
    series = DistortedSeries.of(atlas_series, 50, distortions.Distortion("", tear), every=4)
    rows, _, out = stack(series.images(), "--model", "elastic")
    flagged = {i: row["note"] for i, row in enumerate(rows) if row["status"] != "ok"}
    assert flagged == dict.fromkeys(series.sources, "1 loose piece was put back")
    volume = tifffile.imread(out / "volume.ome.tif").astype(float)
    tissue = volume > np.median(volume[0, 0]) + 0.15 * np.percentile(volume, 99)
    for i, sources in series.sources.items():
        assert series.errors(out, i, only_moved=True).mean() < 0.5
        assert (tissue[i] != tissue[i - 1]).sum() < 0.04 * tissue[i].sum()

        # The one field of the whole section follows the piece too.
        moved = series.pictures[i].tissue & (sources != series.pictures[i].indices())
        on_piece = np.argwhere(moved)[::20, ::-1] + 0.5
        stem = f"section_s{i + 1:03}"
        exact = stacks.to_stack_by_pieces(out, stem, on_piece)
        rough = stacks.to_stack(out / "fields" / f"{stem}.csv", on_piece)
        assert np.nanmedian(np.linalg.norm(rough - exact, axis=1)) < 0.1

    again = stack(series.images(), "--model", "elastic", "--threads", 1)[2]
    assert (again / "volume.ome.tif").read_bytes() == (out / "volume.ome.tif").read_bytes()
    assert not (stack(series.images(), "--model", "affine")[2] / "pieces").exists()


def test_parts_that_every_section_has_stay_apart(stack, true):
    parted = [np.insert(image, [80] * 6, 200, axis=1) for image in true]
    rows, _, out = stack(parted, "--model", "elastic")
    assert set(statuses(rows)) == {"ok"}
    assert not (out / "pieces").exists()


def test_pieces_follow_a_turned_section_with_finer_pixels(stack, true, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    images = [np.pad(image, 15, mode="edge") for image in true[:5]]
    images[2] = np.rot90(stacks.torn(images[2], 7)).repeat(2, 0).repeat(2, 1)
    for i, image in enumerate(images):
        size = dict.fromkeys(("PhysicalSizeX", "PhysicalSizeY"), 2 if i == 2 else 4)
        tifffile.imwrite(folder / f"a_s{i}.ome.tif", image, metadata=size)
    rows, _, out = stack(folder, "--model", "elastic")
    assert rows[2]["note"] == "1 loose piece was put back"
    tissue = tifffile.imread(out / "volume.ome.tif") > 700
    assert (tissue[2] != tissue[1]).sum() < 0.03 * tissue[1].sum()


def test_damage_is_flagged_and_moves_no_other_section(stack, true, points):
    images, matrices = stacks.scattered(true, SIDE)
    images[2] = stacks.torn(images[2], 6)
    images[5] = np.random.default_rng(0).normal(200, 15, (SIDE, SIDE)).astype(np.uint16)
    images[7] = stacks.scattered([specimen(1, seed=5)[0].T[::-1]], SIDE)[0][0]
    images[9][75:90] += (images[9][75:90] - 200.0).clip(0).astype(np.uint16) * 2  # A fold.
    rows, found, out = stack(images, status=1)
    flagged = {i: status for i, status in enumerate(statuses(rows)) if status != "ok"}
    assert flagged == {2: "check", 5: "failed", 7: "check", 9: "check"}
    sound = [i for i in range(len(true)) if i not in flagged]
    assert stacks.drift((found @ matrices)[sound], [points[i] for i in sound]).max() < 0.6
    assert np.ptp(tifffile.imread(out / "volume.ome.tif")[5]) == 0


def test_a_break_between_two_specimens_is_flagged(stack, true):
    other = [image.T[::-1].copy() for image in specimen(5, seed=5)]
    rows, _, _ = stack(true[:3] + other)
    assert statuses(rows) == ["check"] * 3 + ["ok"] * 5


def test_all_beyond_an_undecidable_turn_is_flagged_until_it_is_stated(stack, true, tmp_path):
    # Three sections in a row look the same after half a turn, so nothing ties the two ends.
    even = true[7] // 2 + true[7][::-1, ::-1] // 2
    fading = [true[7] // 2 + even // 2]
    series = [*true[1:8], *fading, even, even, even, *fading, *true[7:9]]
    images, matrices = stacks.scattered(series, SIDE)
    rows, _, _ = stack(images)
    assert statuses(rows) == ["ok"] * 8 + ["check"] * 6
    assert "doubtful joint" in rows[-1]["note"]

    def turn_of(matrix):
        return np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0]))

    for extra in (0, 180):
        corrections = tmp_path / "corrections.csv"
        first, last = -turn_of(matrices[0]), extra - turn_of(matrices[-1])
        corrections.write_text(f"file,rotation_deg\nsection_s001,{first}\nsection_s014,{last}\n")
        rows, found, _ = stack(images, "--corrections", corrections)
        assert statuses(rows)[-3:] == ["ok"] * 3
        for matrix in (found @ matrices)[-3:]:
            assert abs(turn_of(matrix)) == pytest.approx(extra, abs=3)


def test_face_down_sections_are_found_or_can_be_named(stack, true, points, tmp_path):
    images, matrices = stacks.scattered(true, SIDE)
    for i in (0, 5, 6, 7):
        images[i] = images[i][:, ::-1]
        matrices[i] = [[-1, 0, SIDE], [0, 1, 0], [0, 0, 1]] @ matrices[i]
    rows, found, _ = stack(images)
    assert [i for i, row in enumerate(rows) if row["mirrored"] == "true"] == [0, 5, 6, 7]
    assert stacks.neighbour_errors(found @ matrices, points).max() < 0.3

    corrections = tmp_path / "corrections.csv"
    corrections.write_text(
        "file;mirrored;exclude\nsection_s001;no;\nsection_s006;yes;\nsection_s003;;yes\n"
    )
    rows, _, _ = stack(images, "--corrections", corrections)
    assert [i for i, row in enumerate(rows) if row["mirrored"] == "true"] == [5, 6, 7]
    assert (rows[2]["status"], rows[5]["status"]) == ("excluded", "ok")


def test_one_stated_turn_sets_the_whole_stack_upright(stack, true, tmp_path):
    images, matrices = stacks.scattered(true[:6], SIDE)
    degrees = -np.degrees(np.arctan2(matrices[1, 1, 0], matrices[1, 0, 0]))
    corrections = tmp_path / "corrections.csv"
    corrections.write_text(f"file,rotation_deg\nsection_s002.tif,{degrees}\n")
    _, found, _ = stack(images, "--corrections", corrections)
    assert np.abs((found @ matrices)[:, :2, :2] - np.eye(2)).max() < 0.02


def test_volume_is_calibrated_with_gaps_and_all_channels(stack, true, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    for image, number in zip(true, (10, 14, 18, 26), strict=False):
        channels = np.array([np.full_like(image, 1000 + number), image])
        names = {
            "Channel": {"Name": ["GFP & <µ>", "DAPI"]},
            "axes": "CYX",
            "PhysicalSizeX": 2.5,
            "PhysicalSizeY": 2.5,
        }
        tifffile.imwrite(folder / f"a_s{number}.ome.tif", channels, metadata=names)
    rows, _, out = stack(folder, "--spacing", 10)
    assert [row["plane"] for row in rows] == ["1", "2", "3", "5"]
    with tifffile.TiffFile(out / "volume.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        assert file.series[0].axes == "ZCYX"
        volume = file.asarray()
    assert [pixels[f"PhysicalSize{axis}"] for axis in "XYZ"] == [2.5, 2.5, 40]
    assert [channel["Name"] for channel in pixels["Channel"]] == ["GFP & <µ>", "DAPI"]
    assert list(volume[[0, 1, 2, 4], 0, 50, 50]) == [1010, 1014, 1018, 1026]
    assert np.ptp(volume[3, 1]) == 0


def test_files_of_different_pixel_sizes_share_one_scale(stack, true, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    for i, zoom in enumerate((1, 2, 1)):
        size = {"PhysicalSizeX": 4 / zoom, "PhysicalSizeY": 4 / zoom}
        image = true[i].repeat(zoom, 0).repeat(zoom, 1)
        tifffile.imwrite(folder / f"a_s{i}.ome.tif", image, metadata=size)
    _, found, _ = stack(folder)
    assert stacks.apply(found[1], np.array([130, 110])) == pytest.approx(
        stacks.apply(found[0], np.array([65, 55])), abs=0.3
    )


def test_large_colour_sections_keep_every_pixel(stack, true, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    grey = Image.fromarray((255 - true[0] // 16).astype(np.uint8)).resize((2340, 1980), 2)
    first = (np.asarray(grey)[..., None] * [1, 0.8, 0.9]).astype(np.uint8)
    tifffile.imwrite(folder / "a_s1.tif", first, tile=(256, 256))
    Image.fromarray(first[::-1, ::-1]).save(folder / "a_s2.png", compress_level=0)
    _, found, out = stack(folder)
    volume = tifffile.imread(out / "volume.ome.tif")
    left, top = found[0, :2, 2].round().astype(int)
    assert np.array_equal(volume[0, top : top + 1980, left : left + 2340], first)
    assert np.abs(volume[1].astype(np.int16) - volume[0]).mean() < 0.5


def test_sections_on_slides(stack, true, points):
    slides = [np.hstack(true[first : first + 3]) for first in (0, 3)]
    rows, found, _ = stack(slides)
    assert [row["part"] for row in rows] == list("123123")
    to_slide = np.array([stacks.turn(0, [0, 0], [130 * (i % 3), 0]) for i in range(6)])
    assert stacks.neighbour_errors(found @ to_slide, points[:6]).max() < 0.5


def test_one_section_and_an_unreadable_file(cli, true, tmp_path):
    folder = stacks.write_series(tmp_path / "in", true[:1])
    (folder / "section_s002.tif").write_bytes(b"II*\0 not an image")
    for _ in range(2):  # The second run must not take the first one's results for sections.
        assert "section_s002.tif" in cli("stack", folder, "--out", folder, status=1).stderr
        rows, found = stacks.read_transforms(folder)
        assert statuses(rows) == ["ok", "failed"]
        assert np.array_equal(found[0], np.eye(3))
        assert np.array_equal(tifffile.imread(folder / "volume.ome.tif")[0], true[0])


def test_refusals(cli, true, tmp_path):
    blank = stacks.write_series(tmp_path / "blank", [np.zeros((50, 50), np.uint8)] * 2)
    (tmp_path / "two").mkdir()
    for name in "ab":
        stacks.write_series(tmp_path / "two" / name, true[:2])
    out = tmp_path / "out"
    assert "no tissue" in cli("stack", blank, "--out", out, status=2).stderr
    assert "one folder at a time" in cli("stack", tmp_path / "two", "--out", out, status=2).stderr
    assert "--spacing" in cli("stack", blank, "--out", out, "--spacing", 0, status=2).stderr
    assert not out.exists()


def test_real_sections_stay_in_line(stack, data):
    rows, found, _ = stack(data / "sections" / "md787_nissl", status=1)
    assert statuses(rows).count("failed") == 1  # An empty slide.
    found = found[np.isfinite(found[:, 0, 0])]
    assert (np.linalg.det(found) > 0).all()
    # All were mounted roughly upright.
    assert np.degrees(np.abs(np.arctan2(found[:, 1, 0], found[:, 0, 0]))).max() < 30
