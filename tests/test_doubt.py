"""Whether `place` reads simulated pictures rightly, and says when it cannot be sure."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from results import depths, sections
from scipy import ndimage

LOOK = ["--reference", "nissl", "--noise", 0.05, "--pixel-size", 55]
SPAN = ["--depth-range", "4000:10000"]


@pytest.fixture(scope="module")
def series(cut):
    return cut(*LOOK, *SPAN, "--tilt-dv", -4, "--count", 9)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def place(cli, atlas, tmp_path):
    def run(*arguments, status=0, corrections=None, out="out"):
        if corrections:
            (tmp_path / "fix.csv").write_text(corrections)
            arguments += ("--corrections", tmp_path / "fix.csv")
        done = cli("place", *arguments, "--atlas", atlas, "--out", tmp_path / out, status=status)
        return sections(tmp_path / out) if status != 2 else None, done.stdout + done.stderr

    return run


def column(rows, name):
    return [row[name] for row in rows]


def numbers(rows, name):
    return np.array(column(rows, name), dtype=float)


def pictures_of(truth):
    return [Image.open(truth.folder / file).convert("L") for file in truth.files]


def save(folder, pictures):
    for number, picture in enumerate(pictures, 1):
        picture.save(folder / f"x_s{number:03}.png")


def tissue_box(picture):
    return picture.point(lambda value: 255 * (value > 40)).getbbox()


def test_repeating_what_was_found_changes_nothing(place, series):
    before, _ = place(series.folder)
    keys = ["file", "depth_um", "tilt_ml_deg", "tilt_dv_deg", "rotation_deg"]
    lines = [keys, *([before[i][key] for key in keys] for i in (0, 4))]
    after, _ = place(series.folder, corrections="\n".join(map(",".join, lines)))
    assert depths(after) == pytest.approx(depths(before), abs=0.11)
    for key in ("status", "depth_sd_um", *keys[2:]):
        assert column(after, key) == column(before, key)


def test_a_repeat_of_what_followed_from_a_correction_changes_nothing(place, series):
    moved = f"file,depth_um\n{series.files[3]},{series.depths[3] + 130}\n"
    before, _ = place(series.folder, corrections=moved)
    after, _ = place(series.folder, corrections=f"{moved}{series.files[4]},{depths(before)[4]}\n")
    assert depths(after) == pytest.approx(depths(before), abs=0.11)


@pytest.mark.parametrize("out", ["out", "elsewhere"])
def test_an_accepted_section_is_ok_and_stays_while_others_move(place, series, folder, out):
    pictures = pictures_of(series)
    pictures[2], pictures[6] = pictures[6], pictures[2]
    save(folder, pictures)
    before, _ = place(folder)
    assert before[2]["status"] == "check"
    table = "file,accept,depth_um\nx_s003.png,yes,\nx_s005.png,yes,\n"
    table += f"x_s004.png,,{series.depths[3] + 150}"
    after, _ = place(folder, corrections=table, out=out)
    assert (after[2]["status"], after[2]["note"], after[6]["status"]) == ("ok", "", "check")
    for key in ("depth_um", "tilt_dv_deg", "rotation_deg", "score"):
        assert [after[i][key] for i in (2, 4)] == [before[i][key] for i in (2, 4)]


def test_a_section_is_accepted_as_the_last_run_left_it(place, series):
    alone, _ = place(series.folder)
    moved = f"file,depth_um,accept\n{series.files[3]},{series.depths[3] + 130},\n"
    seen, _ = place(series.folder, corrections=moved)
    assert seen[4]["depth_um"] != alone[4]["depth_um"]
    after, _ = place(series.folder, corrections=f"{moved}{series.files[4]},,x\n")
    assert after[4] == seen[4]


def test_sagittal_tilts_are_held_as_given(place, cut):
    tilts = ["--tilt-ml", 4, "--tilt-dv", 5]
    truth = cut(*LOOK, *tilts, "--plane", "sagittal", "--depth-range", "6800:9000", "--count", 5)
    table = "file,tilt_ml_deg,tilt_dv_deg\n" + "".join(f"{file},4,5\n" for file in truth.files)
    rows, _ = place(truth.folder, "--plane", "sagittal", corrections=table)
    assert numbers(rows, "tilt_ml_deg") == pytest.approx(4, abs=0.06)
    assert numbers(rows, "tilt_dv_deg") == pytest.approx(5, abs=0.06)
    assert depths(rows) == pytest.approx(truth.depths, abs=80)


def test_bregma_needs_an_atlas_that_has_it(place, series):
    said = place(series.folder, corrections=f"file,bregma_mm\n{series.files[0]},-1", status=2)[1]
    assert "line 2" in said and "bregma" in said


@pytest.mark.parametrize("with_depth", [False, True])
def test_bregma_holds_a_depth(cli, data, tmp_path, with_depth):
    files = sorted((data / "sections" / "glt1a").glob("*_s08?.png"))
    command = ["place", *files, "--atlas", data / "atlases" / "allen_mouse_100um"]
    cli(*command, "--out", tmp_path / "out")
    found = sections(tmp_path / "out")[1]
    depth = found["depth_um"] if with_depth else ""
    (tmp_path / "fix.csv").write_text(f"file,depth_um,bregma_mm\n{found['file']},{depth},-1.8")
    cli(*command, "--out", tmp_path / "out", "--corrections", tmp_path / "fix.csv")
    # Bregma lies 5400 µm from the front of Allen's volume.
    assert depths(sections(tmp_path / "out"))[1] == pytest.approx(7200, abs=1)


def test_two_brains_at_two_angles_get_their_own_and_a_doubt(place, cut, series, folder):
    other = cut(*LOOK, "--depth-range", "4300:10300", "--tilt-dv", 7, "--count", 9)
    save(
        folder,
        [p for pair in zip(pictures_of(series), pictures_of(other), strict=True) for p in pair],
    )
    rows, said = place(folder)
    assert numbers(rows, "tilt_dv_deg") == pytest.approx([-4, 7] * 9, abs=1.5)
    assert set(column(rows, "status")) == {"check"} and "two brains" in said


def test_two_brains_at_one_angle_are_noticed(place, series, folder):
    save(folder, pictures_of(series) * 2)
    rows, said = place(folder)
    assert depths(rows) == pytest.approx(np.tile(series.depths, 2), abs=60)
    assert set(column(rows, "status")) == {"check"} and "two brains" in said


def test_a_block_that_was_remounted_has_two_angles(place, cut, folder):
    front = cut(*LOOK, "--depth-range", "4000:6500", "--tilt-dv", -6, "--count", 6)
    back = cut(*LOOK, "--depth-range", "7000:9500", "--tilt-dv", 6, "--count", 6)
    save(folder, pictures_of(front) + pictures_of(back))
    rows, said = place(folder)
    assert numbers(rows, "tilt_dv_deg") == pytest.approx([-6] * 6 + [6] * 6, abs=1.5)
    assert set(column(rows, "status")) == {"ok"} and "angle changes" in said


@pytest.mark.parametrize("mark", ["notch", "hole"])
def test_a_mark_sets_each_sections_face(place, series, folder, mark):
    face_down = [False, True, True, False, True, False, False, True, False]
    pictures = pictures_of(series)
    for picture in pictures[:4] + pictures[5:]:
        _, top, _, bottom = tissue_box(picture)
        y = round(0.6 * top + 0.4 * bottom)
        left = np.argmax(np.asarray(picture)[y] > 40)
        # The picture's left is the animal's right.
        x, reach = (left, 12) if mark == "notch" else (left + 18, 5)
        ImageDraw.Draw(picture).ellipse((x - reach, y - 5, x + reach, y + 5), fill=0)
    save(
        folder,
        [ImageOps.mirror(p) if down else p for p, down in zip(pictures, face_down, strict=True)],
    )
    for side, swapped in (("right", False), ("left", True)):
        rows, _ = place(folder, "--marked-side", side)
        unmarked = rows.pop(4)
        assert (unmarked["status"], unmarked["side_source"]) == ("check", "assumed")
        assert "mark" in unmarked["note"]
        expected = [str(down != swapped).lower() for down in face_down[:4] + face_down[5:]]
        assert column(rows, "mirrored") == expected
        assert {(row["status"], row["side_source"]) for row in rows} == {("ok", "marked")}


def test_no_mark_is_found_where_there_is_none(place, series):
    rows, _ = place(series.folder, "--marked-side", "left")
    assert {(row["status"], row["side_source"]) for row in rows} == {("check", "assumed")}


@pytest.mark.parametrize("other", [["--mirror"], ["--hemisphere", "left"], ["--plane", "sagittal"]])
def test_a_marked_side_excludes_other_ways_to_name_one(place, series, other):
    assert "--marked-side" in place(series.folder, "--marked-side", "left", *other, status=2)[1]


def test_sections_of_another_plane_say_which(place, cut):
    truth = cut(*LOOK, "--plane", "sagittal", "--depth-range", "2200:4800", "--count", 5)
    rows, said = place(truth.folder)
    assert "--plane sagittal" in said
    assert set(column(rows, "status")) == {"check"}


def test_crops_are_known_without_a_flag(place, series, folder):
    crops = []
    for picture in pictures_of(series):
        _, top, _, bottom = tissue_box(picture)
        crops.append(picture.crop((0, 0, picture.width, round(top + 0.6 * (bottom - top)))))
    save(folder, crops)
    rows, said = place(folder)
    assert "as crops" in said
    assert depths(rows) == pytest.approx(series.depths, abs=200)


def test_a_fragment_is_placed_by_its_outline_and_not_by_its_cut(place, series, folder):
    pictures = pictures_of(series)[2:7]
    for picture in pictures:
        _, top, _, bottom = tissue_box(picture)
        ImageDraw.Draw(picture).rectangle((0, top + 0.55 * (bottom - top), *picture.size), fill=0)
    save(folder, pictures)
    rows, _ = place(folder, "--partial", "--independent")
    assert depths(rows) == pytest.approx(series.depths[2:7], abs=250)


def test_a_slide_in_a_holder_is_split(place, series, folder):
    pictures = [np.asarray(p.crop(tissue_box(p))) for p in pictures_of(series)[2:6]]
    glass = np.zeros((700, 300))
    for index, picture in enumerate(pictures):
        x, y = 30 + 40 * (index % 2), 40 + 160 * index
        glass[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    holder = 20 + 60 * ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(760, 440)), 4)
    holder[30:-30, 70:-70] = 250 - 0.6 * glass
    Image.fromarray(holder.clip(0, 255).astype(np.uint8)).save(folder / "slide.png")
    assert depths(place(folder)[0]) == pytest.approx(series.depths[2:6], abs=80)


def test_parted_hemispheres_are_one_section(place, series, folder):
    picture = np.asarray(pictures_of(series)[4])
    left, _, right, _ = tissue_box(pictures_of(series)[4])
    save(folder, [Image.fromarray(np.insert(picture, [(left + right) // 2] * 20, 0, axis=1))])
    assert depths(place(folder)[0]) == pytest.approx([series.depths[4]], abs=120)


def test_the_atlas_chooses_between_channels(place, series, folder):
    random = np.random.default_rng(0)
    for number, picture in enumerate(pictures_of(series)[3:6], 1):
        anatomy = np.asarray(picture, float)
        blotches = ndimage.gaussian_filter(random.normal(size=anatomy.shape), 4)
        disc = np.hypot(*(np.indices(anatomy.shape).T / anatomy.shape - 0.5).T) < 0.42
        glow = (disc * (120 + 600 * blotches)).clip(0, 255)
        colours = np.dstack([glow, 0.5 * anatomy, 0 * glow]).astype(np.uint8)
        Image.fromarray(colours).save(folder / f"x_s{number}.png")
    assert set(column(place(folder)[0], "channel")) == {"green"}


def test_a_picture_that_says_nothing_keeps_the_size_of_its_series(place, series, folder, tmp_path):
    pictures = pictures_of(series)
    width, height = pictures[4].size
    blotches = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(height, width)), 2)
    spot = np.hypot(*(np.indices((height, width)).T - (height / 2, width / 2)).T) < height / 6
    pictures[4] = Image.fromarray((spot * (130 + 300 * blotches)).clip(0, 255).astype(np.uint8))
    save(folder, pictures)
    rows, _ = place(folder)
    assert [i for i, row in enumerate(rows) if row["status"] != "ok"] == [4]
    assert depths(rows) == pytest.approx(series.depths, abs=100)
    plane = json.loads((tmp_path / "out" / "placement.json").read_text())["sections"][4]["plane"]
    assert np.sqrt(np.linalg.norm(np.cross(plane["right"], plane["down"]))) < 55 * 1.7


@pytest.mark.parametrize(("name", "count"), [("2.jpg", 5), ("3.jpg", 4), ("A9686_R4_S13.jpg", 9)])
def test_real_slides_give_each_section_once(cli, data, tmp_path, name, count):
    atlas = data / "atlases" / "allen_mouse_100um"
    cli("place", data / "sections" / "slides" / name, "--atlas", atlas, "--out", tmp_path / "out")
    assert len(sections(tmp_path / "out")) == count
