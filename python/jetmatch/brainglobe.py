"""Any BrainGlobe atlas, through brainglobe-atlasapi: `pip install jetmatch[brainglobe]`."""

import importlib.util
import json
import re
from pathlib import Path
from typing import Any

from . import _core
from ._call import PathLike, as_path
from ._files import staged

# Such as "kim_mouse_25um", "azba_zfish_4.5um" or "kim_dev_mouse_e11-5_mri-adc_31.5um".
NAME = re.compile(r"[\w.-]+_[\d.]+um")
METADATA_KEYS = ("name", "citation", "atlas_link", "species", "symmetric", "resolution", "shape")
STRUCTURE_KEYS = ("id", "acronym", "name", "structure_id_path", "rgb_triplet")


def from_brainglobe(
    name: str, folder: PathLike | None = None, *, brainglobe_dir: PathLike | None = None
) -> Path:
    """Saves a BrainGlobe atlas as a folder that `atlas=` and the program's `--atlas` take.

    BrainGlobe downloads the atlas if it lacks it. `folder` must be new or empty. Without one the
    atlas is saved once, in jetmatch's cache. `brainglobe_dir` overrides BrainGlobe's own setting.
    """
    try:
        from brainglobe_atlasapi import BrainGlobeAtlas
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{name} needs `pip install jetmatch[brainglobe]`.") from error

    open_atlas: Any = BrainGlobeAtlas  # Its annotation admits only the names it was released with.
    atlas = open_atlas(name, brainglobe_dir=brainglobe_dir, check_latest=False)
    version = str(atlas.metadata["version"])
    if folder is None:
        target = _core.cache_folder() / "brainglobe" / f"{name}_v{version}"
        if target.exists():
            return target
    else:
        target = as_path(folder)
        if target.exists() and any(target.iterdir()):
            raise FileExistsError(f"{target} is not empty. Choose a new folder for the atlas.")
    try:
        with staged(target) as draft:
            _write(atlas, version, draft)
    except OSError:
        # Of two processes that fill the cache at once, the second finds its work done.
        if folder is not None or not target.exists():
            raise
    return target


def _write(atlas: Any, version: str, folder: Path) -> None:
    import tifffile

    folder.mkdir()
    # Version 2 of the package lists references by name alone, and calls the template `reference`.
    listed = atlas.metadata.get("additional_references", [])
    references = [each["name"] if isinstance(each, dict) else each for each in listed]
    template = atlas.template if hasattr(type(atlas), "template") else atlas.reference
    volumes = {"annotation": atlas.annotation, "reference": template}
    volumes |= {name: atlas.additional_references[name] for name in references}
    if not atlas.metadata["symmetric"]:
        volumes["hemispheres"] = atlas.hemispheres
    for name, volume in volumes.items():
        tifffile.imwrite(folder / f"{name}.tiff", volume, photometric="minisblack")

    metadata = {key: atlas.metadata[key] for key in METADATA_KEYS if key in atlas.metadata}
    metadata |= {
        "orientation": atlas.orientation,
        "version": version,
        "additional_references": references,
    }
    structures = [{key: each[key] for key in STRUCTURE_KEYS} for each in atlas.structures_list]
    (folder / "metadata.json").write_text(json.dumps(metadata, indent=1))
    (folder / "structures.json").write_text(json.dumps(structures))


def atlas_argument(atlas: PathLike | None) -> str | None:
    """What the library takes for `atlas=`. It knows its own names, and folders."""
    if atlas is None:
        return None
    path = as_path(atlas)
    if path.exists() or not isinstance(atlas, str):
        return str(path)
    if NAME.fullmatch(atlas) and importlib.util.find_spec("brainglobe_atlasapi"):
        return str(from_brainglobe(atlas))
    return atlas
