"""Sections as laboratories have them: encodings, channels, slides and names."""

import json
import os
import shutil

import lab_files
import numpy as np
import pytest
import tifffile
from PIL import Image
from results import depths, sections, series_file

SAME_UM = 50
BOX_AXES = (("x", "width"), ("y", "height"))


@pytest.fixture(scope="module")
def six(cut):
    return cut("--count", 6, "--depth-range", "4000:8000", "--pixel-size", 50, "--noise", 0.05)


@pytest.fixture(scope="module")
def pictures(six):
    return [lab_files.load(six.folder / file) for file in six.files]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def place(cli, atlas, folder, tmp_path):
    """Places `folder`, and returns the rows of sections.csv and all that was printed."""

    def run(*flags, status=0):
        out = tmp_path / "out"
        done = cli("place", folder, "--atlas", atlas, "--out", out, *flags, status=status)
        rows = sections(out) if (out / "sections.csv").exists() else []
        return rows, done.stdout + done.stderr

    return run


def save(path, picture):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(lab_files.as_8_bit(picture)).save(path)


def test_every_encoding_lands_in_the_same_place(place, folder, pictures):
    save(folder / "clean.png", pictures[2])
    for name, save_as in lab_files.ENCODINGS.items():
        save_as(folder / name, pictures[2])
    rows = {row["file"]: row for row in place("--independent")[0]}
    clean = rows.pop("clean.png")
    assert set(rows) == set(lab_files.ENCODINGS)
    for name, row in rows.items():
        assert abs(float(row["depth_um"]) - float(clean["depth_um"])) < SAME_UM, name
        assert abs(float(row["rotation_deg"]) - float(clean["rotation_deg"])) < 2, name
    assert rows["72 dpi.tif"]["pixel_size_um"] == ""
    assert int(rows["pyramid.ome.tif"]["box_width"]) == 8 * pictures[2].shape[1]


def test_artefacts_neither_split_nor_move_a_section(place, folder, pictures):
    save(folder / "clean.png", pictures[2])
    for name in lab_files.ARTEFACTS:
        lab_files.save_with_artefact(name, folder / f"{name}.tif", pictures[2])
    rows = place("--independent")[0]
    found = {(row["file"][:-4], row["part"]): float(row["depth_um"]) for row in rows}
    expected = {(name, "1"): found["clean", "1"] for name in ["clean", *lab_files.ARTEFACTS]}
    assert found == pytest.approx(expected, abs=SAME_UM)


def test_the_anatomy_channel_is_found_in_every_layout(place, folder, pictures):
    save(folder / "clean.png", pictures[2])
    for name, save_as in lab_files.LAYOUTS.items():
        save_as(folder / name, pictures[2])
    Image.fromarray(~lab_files.as_8_bit(pictures[2])).convert("RGB").save(folder / "bright.png")
    # It is colour as rgb.png is, so in one series they would share a channel.
    (folder / "other").mkdir()
    (folder / "planar.tif").rename(folder / "other" / "planar.tif")
    rows = {row["file"]: row for row in place("--independent")[0]}
    clean = rows.pop("clean.png")
    assert {name: row["channel"] for name, row in rows.items()} == {
        "named.ome.tif": "DAPI",
        "unnamed.ome.tif": "2",
        "imagej.tif": "2",
        "pages.tif": "2",
        "interleaved.tif": "2",
        "bright.png": "",
        "other/planar.tif": "green",
        "planar tiles.tif": "2",
        "rgb.png": "blue",
        "separate_ch01.tif": "ch01",
    }
    assert np.abs(depths(rows.values()) - depths([clean])).max() < SAME_UM


def test_channel_overrides_the_name_and_a_wrong_one_lists_the_choices(place, folder, pictures):
    channels = lab_files.as_12_bit(np.stack([pictures[0], pictures[5]]))
    metadata = {"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}, "PhysicalSizeX": 50}
    tifffile.imwrite(folder / "a.ome.tif", channels, metadata=metadata)
    by_name = place()[0]
    assert by_name[0]["pixel_size_um"] == "50"
    assert depths(place("--channel", "gfp")[0]) - depths(by_name) == pytest.approx(4000, abs=300)
    assert place("--channel", 2)[0][0]["channel"] == "GFP"
    said = place("--channel", "Cy5", status=2)[1]
    assert all(word in said for word in ("a.ome.tif", "Cy5", "DAPI", "GFP"))


def test_channels_are_followed_by_name_when_their_order_changes(place, folder, pictures, six):
    for number, order in enumerate(([0, 1, 2], [1, 2, 0], [2, 0, 1])):
        names = [["GFP", "DAPI", "Cy3"][index] for index in order]
        tifffile.imwrite(
            folder / f"a_s{number + 1}.ome.tif",
            lab_files.three_channels(pictures[number])[order],
            metadata={"axes": "CYX", "Channel": {"Name": names}},
        )
    assert depths(place()[0]) == pytest.approx(six.depths[:3], abs=150)


@pytest.mark.parametrize("name", ["a_s{nr}_{dye}.tif", "C{index}-sec{nr}.tif", "{nr} c{index}.tif"])
def test_channels_in_separate_files_are_one_section(place, folder, pictures, name, tmp_path):
    for nr in (1, 2, 3):
        for index, dye in enumerate(["GFP", "DAPI", "Cy3"]):
            path = folder / name.format(nr=nr, dye=dye, index=index + 1)
            tifffile.imwrite(path, lab_files.three_channels(pictures[nr])[index])
    fixes = tmp_path / "fixes.csv"
    fixes.write_text(f"file,exclude\n{name.format(nr=3, dye='GFP', index=1)},yes\n")
    rows, said = place("--corrections", fixes)
    anatomy = [name.format(nr=nr, dye="DAPI", index=2) for nr in (1, 2, 3)]
    assert [(row["file"], row["nr"]) for row in rows] == list(zip(anatomy, "123", strict=True))
    assert rows[2]["status"] == "excluded"
    assert "9 files are separate channels" in said


def test_each_bad_file_fails_with_its_reason_and_the_rest_finish(place, folder, pictures):
    save(folder / "good.png", pictures[2])
    for suffix in ("png", "jpg", "tif"):
        path = folder / f"cut.{suffix}"
        save(path, pictures[2])
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    save(folder / "blank.png", 0 * pictures[2])
    save(folder / "dot.png", np.ones((1, 1)))
    (folder / "empty.tif").touch()
    (folder / "table.png").write_text("1,2,3\n4,5,6\n")
    (folder / "zeiss.czi").write_bytes(b"ZISRAWFILE" + bytes(500))
    (folder / "renamed.tif").write_bytes(b"ZISRAWFILE" + bytes(500))
    (folder / "gone.png").symlink_to(folder / "nowhere")
    os.mkfifo(folder / "pipe.png")
    tifffile.imwrite(folder / "stack.tif", np.zeros((20, 32, 32), np.uint8))
    tifffile.imwrite(folder / "wide.tif", shape=(2, 1_000_001), dtype=np.uint8)
    (folder / "._good.png").write_bytes(b"what a Mac leaves beside each file")
    (folder / "notes.txt").write_text("not an image")
    reasons = {
        "cut.png": "cut short",
        "cut.jpg": "cut short",
        "cut.tif": "cut short",
        "blank.png": "blank",
        "dot.png": "blank",
        "empty.tif": "empty",
        "table.png": "not an image",
        "zeiss.czi": "CZI",
        "renamed.tif": "OME-TIFF",
        "gone.png": "no such file",
        "pipe.png": "not a regular file",
        "stack.tif": "blank",
        "wide.tif": "limit",
    }
    rows, said = place("--independent", status=1)
    failed = {row["file"]: row["note"] for row in rows if row["status"] == "failed"}
    assert set(failed) == set(reasons) == {row["file"] for row in rows} - {"good.png"}
    for name, reason in reasons.items():
        assert reason in failed[name] and name in said


def test_awkward_names_keep_numeric_order_and_export_safely(place, folder, pictures, tmp_path):
    names = ["my brain_s2.png", "x_stain_s003.png", "a&b_s4.PNG", "hjärna_s5.png", "b_s5.png"]
    names += ["=1+1_s10.png"]
    for name, picture in zip(names, pictures, strict=True):
        save(folder / name, picture)
    rows, said = place()
    assert [row["nr"] for row in rows] == ["2", "3", "4", "5", "5", "10"]
    assert rows[-1]["file"] == "'=1+1_s10.png"
    assert "duplicate section number 5" in said
    slices = series_file(tmp_path / "out")["slices"]
    assert [entry["nr"] for entry in slices] == [2, 3, 4, 5, 10, 11]
    for entry in slices:
        stem, number = entry["filename"].removesuffix(".jpg").split("_s")
        assert int(number) == entry["nr"]
        assert stem.isascii() and stem.replace("-", "").replace("_", "").isalnum()


def test_a_name_that_is_not_utf8_is_placed_and_can_be_found_again(place, folder, six, tmp_path):
    name = os.fsdecode(b"caf\xe9_s1.png")
    shutil.copy(six.folder / six.files[2], folder / name)
    assert place()[0][0]["file"] == "caf\ufffd_s1.png"
    record = json.loads((tmp_path / "out" / "placement.json").read_text())
    assert bytes(record["sections"][0]["path"]) == os.fsencode(folder / name)


def test_slide_and_channel_numbers_give_no_order(place, folder, pictures, six):
    for slide, index in enumerate([3, 0, 5, 1], 1):
        save(folder / f"slide{slide}_ch01.png", pictures[index])
    rows, said = place()
    assert [row["nr"] for row in rows] == [""] * 4
    assert depths(rows) == pytest.approx(six.depths[[3, 0, 5, 1]], abs=150)
    assert "give no order" in said
    assert [row["nr"] for row in place("--number-pattern", r"slide(\d+)")[0]] == list("1234")


def test_subfolders_are_separate_series(place, folder, pictures, six, tmp_path):
    for brain, indices in (("a", [0, 1, 2]), ("b", [5, 4, 3])):
        for nr, index in enumerate(indices, 1):
            save(folder / brain / f"x_s{nr}.png", pictures[index])
    rows = place()[0]
    assert [row["file"] for row in rows] == [f"{b}/x_s{nr}.png" for b in "ab" for nr in "123"]
    assert [row["series"] for row in rows] == list("111222")
    assert depths(rows) == pytest.approx(six.depths[[0, 1, 2, 5, 4, 3]], abs=150)
    numbers = [entry["nr"] for entry in series_file(tmp_path / "out")["slices"]]
    assert numbers == [1, 2, 3, 1001, 1002, 1003]


def tight(picture):
    rows, columns = np.nonzero(picture > 0.1)
    return lab_files.as_8_bit(
        picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    )


@pytest.mark.parametrize(
    ("order", "reading"),
    [("rows", [0, 1, 2, 3, 4, 5]), ("snake", [0, 1, 2, 5, 4, 3]), ("columns", [0, 3, 1, 4, 2, 5])],
)
def test_a_slide_gives_each_section_once_in_order(place, folder, pictures, six, order, reading):
    mounted = [tight(pictures[reading.index(position)]) for position in range(6)]
    slide, boxes = lab_files.compose_slide(mounted, 3, glass=0, gap=3)
    slide.flat[np.random.default_rng(0).integers(0, slide.size, 200)] = 255
    Image.fromarray(~slide).save(folder / "slide2.png")
    rows = place("--slide-order", order)[0]
    assert [(row["part"], row["nr"]) for row in rows] == [(f"{i}", f"{i + 6}") for i in range(1, 7)]
    assert depths(rows) == pytest.approx(six.depths, abs=150)
    for row, position in zip(rows, reading, strict=True):
        x, y, width, height = boxes[position]
        middle = [int(row[f"box_{a}"]) + int(row[f"box_{b}"]) / 2 for a, b in BOX_AXES]
        assert middle == pytest.approx([x + width / 2, y + height / 2], abs=12)


def test_numbers_run_on_across_slides_and_past_one_that_is_unreadable(place, folder, pictures):
    for number, own in ((1, pictures[:2]), (3, pictures[4:])):
        slide = lab_files.compose_slide([tight(picture) for picture in own], 2, glass=0)[0]
        # Large enough that the parts are read a second time, closer.
        Image.fromarray(np.kron(slide, np.ones((5, 5), np.uint8))).save(
            folder / f"slide{number}.png"
        )
    (folder / "slide2.png").touch()
    rows = place(status=1)[0]
    assert [(row["file"][5], row["nr"]) for row in rows] == list(
        zip("11332", [*"1256", ""], strict=True)
    )


def test_a_correction_for_a_part_that_is_not_there_is_refused(place, folder, pictures, tmp_path):
    save(folder / "a.png", pictures[2])
    (tmp_path / "fixes.csv").write_text("file,part,exclude\na.png,3,yes\n")
    assert (
        "line 2: a.png has no part 3" in place("--corrections", tmp_path / "fixes.csv", status=2)[1]
    )


def test_pieces_of_one_section_stay_together(place, folder, pictures):
    left, right = np.array_split(pictures[3], 2, axis=1)
    save(folder / "parted.png", np.hstack([left, np.zeros((len(left), 10)), right]))
    top, bottom = np.split(pictures[3], [len(left) // 3])
    save(folder / "torn.png", np.vstack([top, np.zeros((6, top.shape[1])), bottom]))
    assert [row["file"] for row in place("--independent")[0]] == ["parted.png", "torn.png"]


def test_a_small_section_on_a_large_labelled_slide_is_read_closely(place, folder, pictures):
    save(folder / "clean.png", pictures[2])
    height, width = pictures[2].shape
    slide = np.random.default_rng(0).random((5 * height, 12 * width)) * 0.01
    slide[:, : 2 * width] = 0.9
    slide[2 * height : 3 * height, 7 * width : 8 * width] += pictures[2]
    save(folder / "slide.png", slide)
    clean, small = place("--independent")[0]
    assert depths([small]) == pytest.approx(depths([clean]), abs=SAME_UM)
    assert 6 * width < int(small["box_x"]) < 7.3 * width


def test_files_from_instruments_are_read_or_refused_by_name(cli, atlas, data, tmp_path):
    inputs = data / "formats", data / "sections" / "awkward"
    cli("place", *inputs, "--atlas", atlas, "--out", tmp_path, "--independent", status=1)
    rows = sections(tmp_path)
    files = {row["file"].split(".ome.tif - ")[0].removesuffix(".ome.tif") for row in rows}
    assert files == {p.name.removesuffix(".ome.tif") for top in inputs for p in top.iterdir()}
    for row in rows:
        assert ("CZI" in row["note"]) == row["file"].endswith(".czi")
        assert row["box_width"] or row["file"].endswith(".czi")
    assert {row["pixel_size_um"] for row in rows if row["file"].startswith("cmu")} == {"0.499"}
