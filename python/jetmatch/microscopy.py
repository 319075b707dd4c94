"""CZI, ND2 and LIF files, through bioio: `pip install jetmatch[bioio]`."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import PathLike, as_path, warn
from ._files import staged

if TYPE_CHECKING:
    from ._images import Source

SUFFIXES = (".czi", ".lif", ".nd2")
TILE_PX = 512
SOFTWARE = "jetmatch"


def from_bioio(file: PathLike, folder: PathLike) -> list[Path]:
    """Saves each scene of a file as an OME-TIFF in `folder`, which the program can read.

    Channel names, focal planes, pixel size and values are kept, and tiles are stitched. Of a time
    series the first frame is taken. `a.czi` becomes `a.czi.ome.tif`, or `a.czi_scene1.ome.tif` and
    so on. Labels and overviews of the slide are left out.
    """
    try:
        from bioio import BioImage
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{file} needs `pip install jetmatch[bioio]`.") from error

    source = as_path(file)
    image = BioImage(source)
    written = []
    for index, name in enumerate(image.scenes):
        if len(image.scenes) > 1 and _core.names_slide_picture(name):
            continue
        image.set_scene(index)
        if image.dims.T > 1:
            warn(f"{source}: only the first of its {image.dims.T} time points is read.", 2)
        scene = f"_scene{index + 1}" if len(image.scenes) > 1 else ""
        written.append(as_path(folder) / f"{source.name}{scene}.ome.tif")
        with staged(written[-1]) as draft:
            _write_scene(image, draft, blue_first=source.suffix.lower() == ".czi")
            _refuse_to_replace(written[-1], draft)
    if not written:
        raise ValueError(f"{source} holds only pictures of the slide, such as its label.")
    return written


def _write_scene(image: Any, path: Path, blue_first: bool) -> None:
    import tifffile

    dims, size_um = image.dims, image.physical_pixel_sizes
    colour = "S" in dims.order and dims.S > 1
    metadata: dict[str, object] = {"Name": image.current_scene, "axes": "ZYXS"}
    if not colour:
        metadata |= {"axes": "ZCYX", "Channel": {"Name": [str(n) for n in image.channel_names]}}
    for axis in "XYZ":
        if um := getattr(size_um, axis):
            metadata[f"PhysicalSize{axis}"] = abs(float(um))

    def tiles() -> Iterator[NDArray[Any]]:
        for z in range(dims.Z):
            # Not bioio's lazy arrays: for a colour CZI they repeat the blue channel three times.
            plane = image.get_image_data("CYXS", T=0, Z=z)
            pages = plane[:1, ..., [2, 1, 0] if blue_first else [0, 1, 2]] if colour else plane
            for page in pages:
                for y in range(0, dims.Y, TILE_PX):
                    for x in range(0, dims.X, TILE_PX):
                        yield page[y : y + TILE_PX, x : x + TILE_PX]

    tifffile.imwrite(
        path,
        tiles(),
        shape=(dims.Z, dims.Y, dims.X, 3) if colour else (dims.Z, dims.C, dims.Y, dims.X),
        dtype=image.dtype,
        bigtiff=True,
        ome=True,
        photometric="rgb" if colour else "minisblack",
        tile=(TILE_PX, TILE_PX),
        software=SOFTWARE,
        metadata=metadata,
    )


def _refuse_to_replace(path: Path, draft: Path) -> None:
    """People give their own conversions such names too."""
    import tifffile

    if not path.exists() or path.is_relative_to(_conversions()):
        return
    with suppress(tifffile.TiffFileError), tifffile.TiffFile(path) as old:
        if old.pages.first.software == SOFTWARE:
            return
        if np.array_equal(old.asarray(), tifffile.imread(draft)):
            return
    raise FileExistsError(f"{path} holds another picture. Rename it, or choose another folder.")


def with_converted(sources: "list[Source]") -> "list[Source]":
    """Replaces files that need bioio, also those in folders, by their scenes in the cache."""
    listed = [each for source in sources for each in _contents(source)]
    if not any(_needs_bioio(path) for path, _, _ in listed):
        return sources
    return [each for source in listed for each in _scenes(source)]


def _needs_bioio(path: Path | str) -> bool:
    return os.path.splitext(path)[1].lower() in SUFFIXES


def _contents(source: "Source") -> "list[Source]":
    path = source[0]
    if not os.path.isdir(path):
        return [source]
    if not any(_needs_bioio(name) for _, _, names in os.walk(path) for name in names):
        return [source]
    return [(file, name, None) for file, name in _core.list_files([Path(path)])]


def _scenes(source: "Source") -> "list[Source]":
    path, name, _ = source
    if not _needs_bioio(path):
        return [source]
    file = Path(path)
    try:
        scenes = _cached_scenes(file)
    except ModuleNotFoundError:
        raise
    except Exception as error:  # Each reader has its own. The file then fails like any other.
        warn(f"bioio cannot read {file}: {error}", stacklevel=2)
        return [source]
    endings = (scene.name.removeprefix(file.name).removesuffix(".ome.tif") for scene in scenes)
    return [(s, (name or file.name) + end, None) for s, end in zip(scenes, endings, strict=True)]


def refresh_conversions(scans: list[Path]) -> None:
    """Converts changed files again, so that the library sees that they are not what was placed."""
    for folder in {scan.parent for scan in scans}:
        for record in folder.glob("*.json") if folder.is_relative_to(_conversions()) else ():
            if (file := Path(json.loads(record.read_text())["source"])).exists():
                _cached_scenes(file)


def _conversions() -> Path:
    return _core.cache_folder() / "converted"


def _cached_scenes(file: Path) -> list[Path]:
    # Files of one folder stay in one folder, because a folder is a series.
    folder = _conversions() / hashlib.sha256(os.fsencode(file.parent)).hexdigest()[:16]
    path = folder / f"{file.name}.json"
    stamp = f"{_core.version} {file.stat().st_size} {file.stat().st_mtime_ns}"
    record = json.loads(path.read_text()) if path.exists() else {"stamp": None, "scenes": []}
    scenes = [folder / name for name in record["scenes"]]
    if record["stamp"] != stamp or not all(scene.exists() for scene in scenes):
        scenes = from_bioio(file, folder)
        record = {"source": str(file), "stamp": stamp, "scenes": [each.name for each in scenes]}
        with staged(path) as draft:
            draft.write_text(json.dumps(record))
    return scenes
