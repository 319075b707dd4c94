"""The test atlas as version 3 of BrainGlobe's API installs one."""

import json

import DracoPy
import ngff_zarr
import numpy as np
import pandas
import tifffile
from brainglobe_atlasapi.descriptors import V3_MESHES_DIRECTORY
from skimage.measure import marching_cubes
from synthetic_atlas import ROOT, VOXEL_UM


def _write_zarr(path, volume):
    image = ngff_zarr.to_ngff_image(volume, dims="zyx", scale=dict.fromkeys("zyx", VOXEL_UM / 1000))
    ngff_zarr.to_ngff_zarr(path, ngff_zarr.to_multiscales(image, scale_factors=[]), version="0.5")


def _write_mesh(path, inside):
    """In nanometres, with the axes reversed."""
    corners, faces, *_ = marching_cubes(np.pad(inside, 1), 0.5)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(DracoPy.encode((corners[:, ::-1] - 0.5) * VOXEL_UM * 1000, faces[:, ::-1]))


def install_atlas(atlas, home, name, meshes=()):
    """Puts it in `home`, with meshes of the brain and `meshes`, and a bg_config.conf to match."""
    root = home / "brainglobe-atlasapi"

    def part(kind, name):
        (root / kind / name / "3_0").mkdir(parents=True)
        return {"name": name, "version": "3.0", "location": f"/{kind}/{name}/3_0"}

    def volume(kind, name, file):
        made = part(kind, name)
        _write_zarr(root / made["location"][1:] / file, tifffile.imread(atlas / f"{name}.tiff"))
        return made

    template, nissl = (volume("templates", n, "template.ome.zarr") for n in ("reference", "nissl"))
    labels = volume("annotation-sets", "annotation", "annotations_compressed.ome.zarr")
    terms = part("terminologies", "terms")
    pandas.DataFrame(
        {
            "identifier": each["id"],
            "parent_identifier": "",  # The API reads it as 16 bits, which our ids do not fit.
            "name": each["name"],
            "abbreviation": each["acronym"],
            "color_hex_triplet": "#" + bytes(each["rgb_triplet"]).hex(),
            "root_identifier_path": str(each["structure_id_path"]),
        }
        for each in json.loads((atlas / "structures.json").read_text())
    ).to_csv(root / terms["location"][1:] / "terminology.csv", index=False)
    manifest = json.loads((atlas / "metadata.json").read_text()) | {
        "version": "3.0",
        "terminology": terms,
        "annotation_set": labels | {"template": template},
        "additional_references": [nissl],
    }
    (root / part("atlases", name)["location"][1:] / "manifest.json").write_text(
        json.dumps(manifest)
    )
    (home / "bg_config.conf").write_text(f"[default_dirs]\nbrainglobe_dir = {home}\n")
    ids = tifffile.imread(atlas / "annotation.tiff")
    structures = json.loads((atlas / "structures.json").read_text())
    for region in (ROOT, *meshes):
        own = [each["id"] for each in structures if region in each["structure_id_path"]]
        folder = root / labels["location"][1:] / V3_MESHES_DIRECTORY
        _write_mesh(folder / str(region), np.isin(ids, own))
