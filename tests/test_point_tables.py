import pytest
from known_series import read_rows, total
from synthetic_atlas import ROOT

# Each table holds pixel (150, 100) of brain_s002.tif, whose pixels are 25 µm.
PLACE = ("brain_s002.tif", "150", "100", "6075", "2500", "7050", "3750", "right")
COLUMNS = ("file", "x", "y", "ap_um", "dv_um", "ml_um", "ml_brainglobe_um", "side")
QUPATH = "Image\tObject ID\tObject type\tClassification\tCentroid X {0}\tCentroid Y {0}\n"
FIJI = " ,Label,Area,X,Y\n1,brain_s002.tif:0001-0100,12,{},{}\n"
TABLES = {
    "ours.csv": "file,x,y\nbrain_s002.tif,150,100\n",
    "typed.csv": "Counts, May\n\nY;File;X\n100,0;C:\\scans\\BRAIN_S002.TIF;150,0\n;;\n",
    "pixels.tsv": QUPATH.format("px") + "brain_s002.tif - Image0\ta1\tCell\t\t150\t100\n",
    "microns.tsv": QUPATH.format("µm") + "brain_s002.tif\ta1\tCell\t\t3750\t2500\n",
    "millimetres.csv": "file,x (mm),y (mm)\nbrain_s002,3.75,2.5\n",
    "fiji.csv": FIJI.format(150, 100),
    "Results_brain_s002.csv": "Type,Slice,X,Y,X(micron),Y(micron)\n1,1,150,100,3750,2500\n",
    "particles.csv": " ,Label,Area,XStart,YStart\n1,brain_s002.tif,9,149.5,99.5\n",
    "heading last.csv": "Label,X,Y, \nbrain_s002.tif,150,100,1\n",
    "cellprofiler.csv": "ImageNumber,FileName_DAPI,Location_Center_X,Location_Center_Y\n"
    "7,brain_s002.tif,149.5,99.5\n",
    "napari brain_s002.csv": "index,axis-0,axis-1\n0,99.5,149.5\n",
    "skimage brain_s002.csv": "label,centroid-0,centroid-1\n1,99.5,149.5\n",
    "markers.xml": "<CellCounter_Marker_File><Image_Properties><Image_Filename>brain_s002.tif"
    "</Image_Filename></Image_Properties><Marker_Data><Marker_Type><Type>1</Type><Marker>"
    "<MarkerX>149.5</MarkerX><MarkerY>99.5</MarkerY><MarkerZ>1</MarkerZ></Marker></Marker_Type>"
    "</Marker_Data></CellCounter_Marker_File>",
    "pynutil.csv": "X,Y,image_width,image_height,section number\n300,200,864,624,2\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_each_kind_of_table_gives_the_same_point(known, name):
    known.run(*known.table(TABLES[name], name), "--pixel-size", 25)
    assert known.points(*COLUMNS) == [PLACE]


def test_microns_need_a_pixel_size(known):
    message = known.run(*known.table(TABLES["microns.tsv"]), status=2).stderr
    assert "cells.csv" in message and "--pixel-size" in message


def test_fiji_measures_in_a_calibrated_images_unit(known):
    images = known.write_images(imagej=True, resolution=(0.04, 0.04), metadata={"unit": "micron"})
    known.run(*images, *known.table(FIJI.format(3750, 2500)))
    assert known.points("x", "input_X", "ml_um") == [("150", "3750", "7050")]
    assert "X px" in known.run(*images, *known.table(FIJI.format(150, 100)), status=2).stderr


@pytest.mark.parametrize(("unit", "um"), [("inch", 25400), ("cm", 1e4), ("mm", 1e3)])
def test_fiji_measures_in_any_unit(known, unit, um):
    images = known.write_images(imagej=True, resolution=(um / 25,) * 2, metadata={"unit": unit})
    known.run(*images, *known.table(FIJI.format(3750 / um, 2500 / um)))
    assert known.points("x", "y") == [("150", "100")]


def test_only_qupaths_cells_are_counted(known):
    header = QUPATH.format("px").replace("\n", "\tNum points\n")
    row = "brain_s002.tif\tid\t{}\t\t150\t100\t{}\n".format
    kinds = [row("Cell", ""), row("Annotation", ""), row("Tile", ""), row("Annotation", 1)]
    known.run(*known.table(header + "".join(kinds)))
    assert known.points("note") == [("",), ("not a cell",), ("not a cell",), ("",)]
    assert "annotations" in known.run(*known.table(header + kinds[1]), status=2).stderr
    assert "Num points" in known.run(*known.table(header + row("Annotation", 40)), status=2).stderr


def test_fijis_summary_rows_are_not_cells(known):
    known.run(*known.table(FIJI.format(150, 100) + "2,Mean,12,150,100\n3,Max,12,150,100\n"))
    assert total(known.out, ROOT, "right")["count"] == "1"


def test_cellprofiler_names_its_images_in_another_table(known):
    objects = "ImageNumber,Location_Center_X,Location_Center_Y\n1,150,100\n2,150,100\n"
    points = known.table(objects, "Run_Nuclei.csv")
    assert "Image.csv" in known.run(*points, status=2).stderr
    known.table("FileName_DNA,ImageNumber\nbrain_s003.tif,1\nbrain_s001.tif,2\n", "Run_Image.csv")
    known.run(*points)
    assert known.points("file") == [("brain_s003.tif",), ("brain_s001.tif",)]


def test_points_that_do_not_fit_their_image_give_no_zeros(known):
    on_glass = "file,x,y\n" + "brain_s001.tif,3,3\n" * 20
    assert "none of the points" in known.run(*known.table(on_glass), status=2).stderr
    assert not known.out.exists()
    too_large = "".join(f"brain_s003.tif,{150 + 30 * i},100\n" for i in range(20))
    done = known.run(*known.table(f"file,x,y\n{too_large}brain_s002.tif,150,100\n"), status=1)
    assert "brain_s003.tif" in done.stderr
    row = total(known.out, ROOT, "right")
    assert (row["count"], row["sections"]) == ("1", "1")


def test_webalign_and_webwarp_give_what_visualign_does(known):
    points = known.table(TABLES["ours.csv"])
    known.series["slices"][1]["markers"] = [[140, 95, 150, 100]]
    known.run(*points)
    expected = known.points(*COLUMNS)
    sections = [
        {"filename": f"pyramids/{s['filename']}.dzip", "snr": s["nr"], "ouv": s["anchoring"]}
        | {"width": s["width"], "height": s["height"]}
        for s in known.series["slices"]
    ]
    sections[1]["markers"] = [{"x": 140, "y": 95, "nx": 150, "ny": 100}]
    known.series = {"atlas": "synthetic", "sections": sections}
    known.run(*points)
    assert known.points(*COLUMNS) == expected != [PLACE]


def test_what_qcalign_marks_as_damaged_has_no_cells_and_no_area(known):
    points = known.table(TABLES["ours.csv"] + "brain_s002.tif,300,100\n")
    known.run(*points)
    whole = total(known.out, ROOT, "left")
    # Marks are 12 voxels, or 72 pixels, apart: 6 by 4. The left three columns are damaged.
    known.series["gridspacing"] = 12
    known.series["slices"][1].update(gridx=36, gridy=36, grid=[4, 4, 4, 1, 0, 2] * 4)
    known.run(*points)
    assert known.points("note") == [("marked as damaged",), ("",)]
    assert total(known.out, ROOT, "left") == whole
    rows = read_rows(known.out / "regions.csv")
    assert not any(float(row["area_mm2"]) for row in rows if row["side"] == "right")


def test_a_pixel_size_that_cannot_be_true_is_not_used(known):
    images = known.write_images(imagej=True, resolution=(2, 2), metadata={"unit": "micron"})
    assert "0.5 µm" in known.run(*images, *known.table(TABLES["microns.tsv"]), status=2).stderr


def test_every_row_stays_in_order_with_its_reason(known):
    rows = [
        "brain_s002.tif,2,2,a",
        "lost.tif,5,5,=1+1",
        "brain_s001.tif,-4,1e30,c",
        "brain_s002.tif,150,100,d",
    ]
    done = known.run(*known.table("\n".join(["file,x,y,note", *rows])))
    assert known.points("file", "input_note", "note") == [
        ("brain_s002.tif", "a", "outside the atlas's regions"),
        ("lost.tif", "'=1+1", "no image of this name"),
        ("brain_s001.tif", "c", "outside the image"),
        ("brain_s002.tif", "d", ""),
    ]
    assert '"lost.tif"' in done.stderr and "75% of the points" in done.stderr


def test_a_bad_table_is_named_and_the_others_are_counted(known):
    bad = known.table("file,x,y\nbrain_s002.tif,1,ten\n", "bad.csv")
    nameless = known.table("x,y\n1,1\n", "nameless.csv")
    done = known.run(*bad, *nameless, *known.table(TABLES["ours.csv"]), status=1)
    assert "bad.csv, line 2" in done.stderr and "nameless.csv" in done.stderr
    assert known.points(*COLUMNS) == [PLACE]


def test_tables_of_different_markers_stay_apart(known):
    cfos = known.table(TABLES["ours.csv"] + "brain_s003.tif,150,100\n", "cfos.csv")
    known.run(*cfos, *known.table(TABLES["ours.csv"], "neun.csv"), *cfos)
    rows = [total(known.out, ROOT, "right", name) for name in ("cfos", "neun")]
    assert [(row["count"], row["sections"]) for row in rows] == [("2", "2"), ("1", "1")]


def test_a_class_that_one_images_table_lacks_is_zero_there(known):
    first = known.table(
        "x,y,class\n150,100,Positive\n9,9,positive\n150,99,POSITIVE\n151,100,\n", "brain_s001.csv"
    )
    second = known.table("x,y,class\n150,100,\n", "brain_s002.csv")
    known.run(*first, *second, *known.table("x,y,class\n", "brain_s003.csv"))
    rows = [total(known.out, ROOT, "right", name) for name in ("Positive", "unclassified")]
    assert [(row["count"], row["sections"]) for row in rows] == [("2", "3"), ("2", "3")]
