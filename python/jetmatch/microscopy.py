"""CZI, ND2, LIF and OME-Zarr files, through bioio: `pip install jetmatch[bioio]`."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from ._call import PathLike, as_path
from ._files import staged
from ._ome_tiff import SOFTWARE, write_scenes
from ._scenes import scenes_of
from ._stand_ins import StandIns


def from_bioio(file: PathLike, folder: PathLike) -> list[Path]:
    """Saves each scene of a file as an OME-TIFF in `folder`, to be kept or read without bioio.

    Channel names, focal planes, pixel size and values are kept, and tiles are stitched. Of a time
    series the first frame is taken. `a.czi` becomes `a.czi.ome.tif`, or `a.czi_scene1.ome.tif` and
    so on. Labels and overviews of the slide are left out.
    """
    source = as_path(file)
    written = []
    for number, scene in scenes_of(source):
        ending = f"_scene{number}" if number else ""
        written.append(as_path(folder) / f"{source.name}{ending}.ome.tif")
        with staged(written[-1]) as draft:
            write_scenes([scene], draft)
            _refuse_to_replace(written[-1], draft)
    return written


def _refuse_to_replace(path: Path, draft: Path) -> None:
    """People give their own conversions such names too."""
    import tifffile

    if not path.exists():
        return
    with suppress(tifffile.TiffFileError), tifffile.TiffFile(path) as old:
        if old.pages.first.software == SOFTWARE:
            return
        if np.array_equal(old.asarray(), tifffile.imread(draft)):
            return
    raise FileExistsError(f"{path} holds another picture. Rename it, or choose another folder.")


def scans_of(results: Path) -> list[Path]:
    """Those that were placed, given a results folder or a series file in it."""
    folder = results if results.is_dir() else results.parent
    try:
        sections = json.loads((folder / "placement.json").read_bytes())["sections"]
        files = [file for each in sections for file in (each, *each.get("channel_files", ()))]
        return [Path(file["path"]) for file in files if isinstance(file.get("path"), str)]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # The library says what is wrong with it.


def refresh_conversions(scans: list[Path]) -> None:
    """Converts changed files again, so that the library sees that they are not what was placed."""
    StandIns().refresh(scans)
