"""Cells and intensities are counted on the image that they belong to, or not at all."""

import shutil

import lab_files
import numpy as np
import pandas as pd
import pytest
import tifffile
from laboratory import cells_on
from scipy import ndimage


@pytest.fixture
def pictures(mounted):
    return mounted[0]


@pytest.fixture
def cells(lab, pictures):
    """Of the brain rat3, which is placed. The brain rat4 has files of the same names."""
    lab.scans("rat4", pictures[3:])
    table = lab.scans("rat3", pictures[:3])
    lab.place("rat3")
    return table


@pytest.mark.parametrize("prefix", ["{}/", "E:\\study\\{}\\tiff\\", "/gone/{}/"])
def test_rows_of_another_animal_are_not_counted(lab, cells, prefix):
    own, other = (cells.assign(file=prefix.format(name) + cells.file) for name in ("rat3", "rat4"))
    points = lab.count(pd.concat([other, own]))
    assert points.region_id.notna().tolist() == [False] * len(cells) + [True] * len(cells)
    lab.count(other, status=2)
    assert "rat4" in lab.said


def test_a_column_of_animals_tells_them_apart(lab, cells):
    points = lab.count(pd.concat([cells.assign(Animal="rat4"), cells.assign(Animal="rat3")]))
    assert set(points.Animal[points.region_id.notna()]) == {"rat3"}


@pytest.mark.parametrize("change", ["another section", "flipped", "cropped", "enlarged"])
def test_a_scan_that_changed_is_refused_by_name(lab, cells, pictures, change):
    changed = {
        "another section": pictures[4],
        "flipped": pictures[1][:, ::-1],
        "cropped": pictures[1][5:],
        "enlarged": np.kron(pictures[1], np.ones((2, 2))),
    }
    lab.scan("rat3/s2.tif", changed[change])
    points = lab.count(cells, status=1)
    assert "s2.tif has changed" in lab.said
    assert set(points.file[points.region_id.notna()]) == {"s1.tif", "s3.tif"}


def test_a_scan_may_be_saved_again_and_the_project_moved(lab, cells, pictures, tmp_path):
    before = lab.count(cells)
    lab.scan("rat3/s2.tif", pictures[1], compression="zlib")
    for name in ("rat3", "out"):
        shutil.move(tmp_path / name, lab.path(f"archive/{name}"))
    shutil.move(tmp_path / "rat4", tmp_path / "rat3")
    lab.out = tmp_path / "archive" / "out"
    lab.scan("archive/rat3/s2.tif", pictures[1])
    assert lab.count(cells).equals(before)


def test_images_must_be_copies_of_those_placed(lab, cells, pictures):
    lab.regions("--images", lab.folder / "rat4", "--measure", 1, status=2)
    assert "rat4" in lab.said
    before = lab.count(cells)
    lab.scans(
        "large", [ndimage.zoom(p, 3, order=1, grid_mode=True, mode="nearest") for p in pictures[:3]]
    )
    after = lab.count(cells.assign(x=3 * cells.x, y=3 * cells.y), "--images", lab.folder / "large")
    assert after.ml_um.tolist() == pytest.approx(before.ml_um.tolist(), abs=0.1)


@pytest.mark.parametrize("folders", [("all/a", "all/b"), ("all", "all")])
def test_two_brains_are_totalled_apart(lab, pictures, folders):
    first = lab.scans(folders[0], pictures[:4], "m1_s{}.tif")
    second = lab.scans(folders[1], pictures[4:], "m2_s{}.tif")
    assert lab.place("all").series.tolist() == [1, 1, 1, 1, 2, 2]
    lab.count(pd.concat([first, second]))
    totals = lab.whole_brain().groupby("series")["count"].sum()
    assert totals.tolist() == [len(first), len(second)]


@pytest.mark.parametrize("wells", ["B1 B2 B3 C1 C2 C3", "C1 C2 C3 C4 C5 C6"])
def test_wells_of_row_c_are_sections(lab, mounted, wells):
    for well, picture in zip(wells.split(), mounted[0], strict=True):
        lab.scan(f"plate/rat_{well}.tif", picture)
    rows = lab.place("plate")
    assert rows.nr.tolist() == [1, 2, 3, 4, 5, 6]
    assert rows.depth_um.tolist() == pytest.approx(mounted[1], abs=200)


def test_wells_of_a_sparse_stain_are_sections_too(lab, pictures):
    rng = np.random.default_rng(0)
    for well, picture in enumerate(pictures[:4], 1):
        cells = (rng.random(picture.shape) < 0.2 * picture) + 0.1 * picture
        lab.scan(f"plate/C{well}.tif", np.pad(cells, [(0, 400 - n) for n in cells.shape]))
    assert lab.place("plate", status=None).file.nunique() == 4


@pytest.mark.parametrize("layout", ["separate.tif", "pages.tif"])
def test_an_injection_site_is_a_channel_of_a_faint_section(lab, pictures, layout):
    rng = np.random.default_rng(0)
    for nr, picture in enumerate(pictures[:3], 1):
        faint = np.abs(picture + rng.normal(0, 0.35, picture.shape))
        lab_files.LAYOUTS[layout](lab.path(f"in/s{nr}.tif"), faint)
    assert lab.place("in", "--channel", 2).nr.tolist() == [1, 2, 3]
    assert len(lab.place("in", status=None)) == 3


def test_any_marker_is_a_channel_if_it_shows_the_same_section(lab, pictures):
    for nr, picture in enumerate(pictures[:3], 1):
        lab.scan(f"one/s{nr}_Calb.tif", picture)
        lab.scan(f"one/s{nr}_Sst.tif", picture**2)
        lab.scan(f"two/s{nr}_Calb.tif", picture)
        lab.scan(f"two/s{nr}_Sst.tif", pictures[nr + 2])
    assert len(lab.place("two")) == 6
    assert len(lab.place("one")) == 3
    assert "6 files are separate channels: Calb, Sst" in lab.said
    points = lab.count(cells_on("s2_Sst.tif", pictures[1]))
    assert (points.region_id > 0).all()


def test_a_missing_channel_file_does_not_shift_the_others(lab, pictures):
    for nr, picture in enumerate(pictures[:3], 1):
        lab.scan(f"in/s{nr}_c1.tif", picture)
        for channel in (2, 3) if nr > 1 else (3,):
            flat = np.full_like(lab_files.as_12_bit(picture), 7 * channel)
            tifffile.imwrite(lab.path(f"in/s{nr}_c{channel}.tif"), flat)
    lab.place("in")
    assert lab.intensity(3) == pytest.approx(21)
    lab.regions("--measure", 2, status=1)
    assert "s1_c1.tif" in lab.said
    assert set(lab.whole_brain().mean_intensity.dropna()) == {14}
