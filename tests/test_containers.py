"""Scenes, planes, bounds and pixel sizes within a file."""

import lab_files
import numpy as np
import pandas as pd
import pytest
import tifffile
from laboratory import PIXEL_UM, cells_on, in_microns
from PIL import Image
from scipy import ndimage

AXES = ["ap_um", "dv_um", "ml_um"]
SIZES = {"PhysicalSizeX": PIXEL_UM, "PhysicalSizeY": PIXEL_UM}


def distance(points, others):
    return np.median(np.linalg.norm(points[AXES].to_numpy() - others[AXES].to_numpy(), axis=1))


def piled(pictures):
    size = np.max([picture.shape for picture in pictures], axis=0)
    return np.array([np.pad(p, [(0, lack) for lack in size - p.shape]) for p in pictures])


def test_each_scene_is_a_section_and_takes_its_own_points(lab, mounted):
    pictures, depths = mounted
    label = np.random.default_rng(0).integers(0, 255, (80, 90, 3), np.uint8)
    for slide in (0, 1):
        with tifffile.TiffWriter(lab.path(f"in/slide{slide + 1}.ome.tif")) as tiff:
            tiff.write(label, metadata={"Name": "Label"})
            for scene in range(3):
                values = lab_files.as_12_bit(pictures[3 * slide + scene])
                tiff.write(values, metadata={"Name": f"Region {scene + 1}"} | SIZES)
                tiff.write(values[::2, ::2], metadata={"PhysicalSizeX": 2 * PIXEL_UM})
    rows = lab.place("in")
    assert rows.nr.tolist() == [1, 2, 3, 4, 5, 6]
    assert rows.depth_um.tolist() == pytest.approx(depths, abs=200)
    assert "slide1.ome.tif - Label" in lab.said
    points = lab.count(in_microns(cells_on("slide2.ome.tif - Region 2", pictures[4])))
    assert points.ap_um.median() == pytest.approx(depths[4], abs=200)
    lab.count(cells_on("slide2.ome.tif", pictures[4]), status=2)
    assert "could be" in lab.said


def test_a_label_in_a_file_of_its_own_is_no_section(lab, mounted):
    lab.scan("in/slide4_scan.tif", mounted[0][0])
    lab.scan("in/slide4_label.tif", mounted[0][1])
    assert lab.place("in").file.tolist() == ["slide4_scan.tif"]


@pytest.mark.parametrize("bright_field", [False, True])
@pytest.mark.parametrize("form", [{"ome": True}, {"imagej": True}, {}])
def test_focal_planes_are_merged_alike_in_every_format(lab, mounted, form, bright_field):
    picture = mounted[0][2]
    planes = [(1 - 0.1 * z) * ndimage.gaussian_filter(picture, 0.4 * z) for z in (0, 1, 2, 3, 4)]
    values = lab_files.as_12_bit(1 - np.array(planes) if bright_field else np.array(planes))
    tifffile.imwrite(lab.path("in/s1.tif"), values, metadata={"axes": "ZYX"}, **form)
    tifffile.imwrite(lab.path("merged/s1.tif"), values.min(0) if bright_field else values.max(0))
    expected = lab.place("merged").depth_um.tolist(), lab.intensity(1)
    assert (lab.place("in").depth_um.tolist(), lab.intensity(1)) == expected


def test_the_slices_of_a_stack_of_sections_are_placed_one_by_one(lab, mounted):
    pictures, depths = mounted
    lab.scan("brain.tif", piled(pictures), imagej=True, metadata={"axes": "ZYX"})
    assert lab.place("brain.tif").depth_um.tolist() == pytest.approx(depths, abs=200)
    points = lab.count(cells_on("brain.tif", pictures[3]).assign(Slice=4))
    assert points.ap_um.median() == pytest.approx(depths[3], abs=200)
    lab.run("stack", lab.folder / "brain.tif", "--out", lab.folder / "stack", status=0)
    assert pd.read_csv(lab.folder / "stack" / "transforms.csv").plane.tolist() == [1, 2, 3, 4, 5, 6]


def test_imagej_may_give_all_its_channels_one_directory(lab, mounted):
    channels = np.array([0 * mounted[0][2], mounted[0][2]])
    lab.scan("s1.tif", channels, imagej=True, truncate=True, metadata={"axes": "CYX"})
    assert lab.place("s1.tif").channel.tolist() == [2]
    assert lab.intensity(1) == 100


def test_qptiff_names_its_channels_page_by_page(lab, mounted):
    with tifffile.TiffWriter(lab.path("s1.qptiff")) as tiff:
        for name, gain in (("Opal 570", 0), ("DAPI", 1)):
            fields = f"<ImageType>FullResolution</ImageType><Name>{name}</Name>"
            text = f"<PerkinElmer-QPI-ImageDescription>{fields}</PerkinElmer-QPI-ImageDescription>"
            tiff.write(lab_files.as_12_bit(gain * mounted[0][2]), description=text, metadata=None)
    assert lab.place("s1.qptiff").channel.tolist() == ["DAPI"]
    assert lab.intensity("opal 570") == 100


def test_oblong_pixels_give_the_same_points_and_areas(lab, mounted):
    picture = mounted[0][2]
    cells = in_microns(cells_on("s1.ome.tif", picture))
    found = []
    for zoom in (1, 1.5):
        tall = ndimage.zoom(picture, (zoom, 1), order=1, grid_mode=True, mode="nearest")
        height_um = PIXEL_UM * len(picture) / len(tall)
        lab.scan("s1.ome.tif", tall, metadata=SIZES | {"PhysicalSizeY": height_um})
        lab.place("s1.ome.tif")
        found.append((lab.count(cells), lab.whole_brain().area_mm2.sum()))
    assert distance(found[0][0], found[1][0]) < PIXEL_UM
    assert found[1][1] == pytest.approx(found[0][1], rel=0.02)


def save_leica_slide(path, picture, corner, objective="<objective>20</objective>"):
    rgb = np.asarray(Image.fromarray(~lab_files.as_8_bit(picture)).convert("RGB"))
    size = np.array(picture.shape[::-1])

    def pair(name, pixels, unit=1000 * PIXEL_UM):
        return f'{name}X="{pixels[0] * unit}" {name}Y="{pixels[1] * unit}"'

    light = "<illuminationSource>brightfield</illuminationSource>"
    description = (
        '<scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">'
        f"<collection {pair('size', size + 2 * np.array(corner))}><image>"
        f'<pixels><dimension {pair("size", size, 1)} r="0" ifd="0"/></pixels>'
        f"<view {pair('size', size)} {pair('offset', corner)}/><scanSettings>"
        f"<objectiveSettings>{objective}</objectiveSettings>"
        f"<illuminationSettings>{light}</illuminationSettings>"
        "</scanSettings></image></collection></scn>"
    )
    resolution = {"resolution": (1e4 / PIXEL_UM,) * 2, "resolutionunit": "CENTIMETER"}
    tifffile.imwrite(path, rgb, description=description, metadata=None, tile=(64, 64), **resolution)


def test_points_on_a_slide_with_bounds_fit_from_either_corner(lab, mounted):
    picture, corner = mounted[0][2], (300, 200)
    lab.scan("plain/s1.tif", picture)
    lab.place("plain")
    cells = cells_on("s1", picture)
    expected = lab.count(cells)
    save_leica_slide(lab.path("in/s1.scn"), picture, corner)
    lab.place("in")
    assert distance(lab.count(in_microns(cells)), expected) < PIXEL_UM
    from_slide = cells.assign(x=cells.x + corner[0], y=cells.y + corner[1])
    assert distance(lab.count(from_slide), expected) < PIXEL_UM
    assert "corner of the whole slide" in lab.said


def test_files_that_would_stop_a_library_fail_alone(lab, mounted):
    lab.scan("in/s1.tif", mounted[0][2])
    save_leica_slide(lab.path("in/s2.scn"), mounted[0][3], (30, 20), objective="")
    for nr, shape in enumerate([(1, 40_000), (40_000, 2)], 3):
        lab.scan(f"in/s{nr}.tif", np.random.default_rng(0).random(shape))
    rows = lab.place("in", "--independent", status=1)
    assert (rows.status == "failed").tolist() == [False, True, True, True]
    assert "objective" in rows.note[1]
