"""The Python functions for atlases and sections."""

import html

import numpy as np
import pandas
import pytest
import tifffile
from laboratory import cells_on
from PIL import Image
from synthetic_atlas import VOXEL_UM

import jetmatch


@pytest.fixture(scope="module")
def sections(atlas, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sections")
    return jetmatch.atlas_cut(atlas, folder, count=4, depth_range=(4000, 8500), tilt_dv=2)


@pytest.fixture(scope="module")
def placed(sections, atlas):
    return jetmatch.place(sections, atlas=atlas)


def read(path):
    return pandas.read_csv(path, keep_default_na=False, na_values=[""])


def test_place_finds_the_planes_and_saves_what_the_program_saves(
    placed, sections, atlas, cli, tmp_path
):
    truth = read(sections / "truth.csv")
    assert placed.sections["depth_um"] == pytest.approx(truth.depth_um.tolist(), abs=150)
    assert placed.to_pandas().file.tolist() == truth.file.tolist()
    placed.save(tmp_path / "python")
    cli("place", sections, "--atlas", atlas, "--out", tmp_path / "program")
    for name in ("sections.csv", "quicknii.json"):
        assert (tmp_path / "python" / name).read_text() == (tmp_path / "program" / name).read_text()


def test_arrays_are_placed_and_counted_as_their_files_are(placed, sections, atlas):
    arrays = [np.asarray(Image.open(sections / row.file)) for row in placed.sections]
    stages = set()
    from_arrays = jetmatch.place(arrays, atlas, progress=lambda stage, *_: stages.add(stage))
    assert from_arrays.sections["depth_um"] == pytest.approx(placed.sections["depth_um"], abs=1)
    assert stages
    labels = jetmatch.regions(from_arrays).labels(from_arrays.sections[1].file)
    assert np.mean(labels == jetmatch.regions(placed).labels(placed.sections[1].file)) > 0.999


def test_a_notebook_shows_the_report(placed):
    shown = placed._repr_html_()
    assert shown.startswith("<iframe") and shown.count("<") == 2
    assert placed.sections[0].file in html.unescape(shown)


def test_regions_counts_a_data_frame_in_the_regions_that_the_labels_show(placed, tmp_path):
    file = placed.sections[1].file
    labels = jetmatch.regions(placed).labels(file)
    y, x = (axis[::997] for axis in np.nonzero(labels))
    cells = pandas.DataFrame({"file": file, "x": x + 0.5, "y": y + 0.5, "class": "neuron"})
    counted = jetmatch.regions(placed, points=cells, measure=1, out=tmp_path)
    assert np.mean(counted.points["region_id"] == labels[y, x]) > 0.95
    assert counted.to_pandas().own_count.sum() == read(tmp_path / "regions.csv").own_count.sum()
    assert counted.to_pandas().own_count.sum() > 0.9 * len(cells)
    assert "neuron" in counted._repr_html_()
    assert np.array_equal(tifffile.imread(tmp_path / "labels" / f"{file[:-4]}.tif"), labels)


def test_stack_undoes_a_shift_between_arrays(placed, sections, tmp_path):
    image = np.asarray(Image.open(sections / placed.sections[1].file).convert("L"), np.float64)
    result = jetmatch.stack([image, np.roll(image, (4, -9), (0, 1))], model="translation")
    first, second = result.transforms
    assert (second.tx - first.tx, second.ty - first.ty) == pytest.approx((9, -4), abs=0.3)
    assert "srcdoc" in result._repr_html_()
    result.save(tmp_path)
    assert read(tmp_path / "transforms.csv").tx.tolist() == result.transforms["tx"]


def test_atlas_import_and_list(atlas, tmp_path):
    folder = jetmatch.atlas_import(
        atlas / "annotation.tiff",
        tmp_path / "imported",
        template=atlas / "reference.tiff",
        structures=atlas / "structures.json",
        orientation="asr",
        voxel_size=VOXEL_UM,
    )
    imported, original = (tifffile.imread(each / "annotation.tiff") for each in (folder, atlas))
    assert np.array_equal(imported, original)
    assert "allen-mouse" in jetmatch.atlas_list()["name"]
    with pytest.raises((RuntimeError, ValueError), match="no-such-atlas"):
        jetmatch.atlas_fetch("no-such-atlas")


def test_a_saved_table_is_safe_to_open_in_a_spreadsheet(tmp_path):
    jetmatch.Table(["brain", "count"], [("=1+1", 3), ("a,b", None)]).save(tmp_path / "t.csv")
    table = read(tmp_path / "t.csv")
    assert table.brain.tolist() == ["'=1+1", "a,b"]


def test_a_placement_stays_itself_when_its_folder_is_used_again(mounted, atlas, tmp_path):
    pictures, depths = mounted
    first = jetmatch.place({"s1": pictures[0]}, atlas, out=tmp_path)
    jetmatch.place({"s1": pictures[5]}, atlas, out=tmp_path)
    points = jetmatch.regions(first, points=cells_on("s1", pictures[0])).points
    assert np.median(points["ap_um"]) == pytest.approx(depths[0], abs=200)


def test_a_placement_goes_to_regions_as_it_is(mounted, atlas, tmp_path):
    pictures = {
        f"s{nr}": np.uint16(500 * (p > 0.1) + 300 * p) for nr, p in enumerate(mounted[0][:3])
    }
    cells = cells_on("s1", mounted[0][1])
    placed = jetmatch.place(pictures, atlas)
    direct = jetmatch.regions(placed, points=cells, measure=1)
    assert 500 < direct.regions[0].mean_intensity < 800
    assert "data:image/jpeg" in direct._repr_html_()
    placed.save(tmp_path)
    assert jetmatch.regions(tmp_path, points=cells).points.rows == direct.points.rows
