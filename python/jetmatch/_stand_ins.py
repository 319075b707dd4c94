"""Links in the cache, which the library is given in place of the user's files.

The stand-in of /data/m1/a.czi is converted/links/data/m1/a.czi, and leads to its OME-TIFF. Those of
other files lead to the files themselves. So names, series and titles are what they would be if the
library could read the originals.
"""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from _jetmatch_launcher.instrument_files import (
    files_below,
    holds_instrument_files,
    is_zarr,
    needs_bioio,
)

from . import _core
from ._call import warn
from ._conversions import bring_up_to_date, conversions_folder, copy_of, mark_used, source_of
from ._files import staged


class StandIns:
    def __init__(self, announce: Callable[[Path], None] = lambda _: None) -> None:
        """`announce` is told of each file before it is converted."""
        self._announce = announce
        self._root = conversions_folder() / "links"
        self._converted = False

    def of(self, paths: list[Path]) -> list[Path]:
        """For files and folders. Those that the library can read stay as they are."""
        if not any(map(holds_instrument_files, paths)):
            return paths
        theirs = {path: _whole(path) for path in paths}
        theirs = {path: own for path, own in theirs.items() if not own.is_relative_to(self._root)}
        # A folder is a series, so the files beside an instrument's go with it.
        shared = {whole.parent for whole in theirs.values() if needs_bioio(whole)}
        found = {}
        for path, whole in theirs.items():
            if needs_bioio(whole) or (whole.parent in shared and os.path.isfile(whole)):
                found[path] = self._of_file(whole)
            elif holds_instrument_files(whole):
                found[path] = self._of_folder(whole)
        self._trim_cache()
        return [found.get(path, path) for path in paths]

    def refresh(self, scans: Iterable[Path]) -> None:
        """Converts again where a copy is missing, or its file has changed.

        A saved result names the copies themselves, and one in memory their stand-ins.
        """
        ours = [scan for scan in scans if scan.is_relative_to(self._root.parent)]
        for copy in {each.resolve() for scan in ours for each in (scan, *files_below(scan))}:
            if copy.is_relative_to(self._root.parent) and (file := source_of(copy)):
                mark_used(copy)
                if file.exists():
                    self._convert(file, copy)
        self._trim_cache()

    def _of_folder(self, folder: Path) -> Path:
        stand_in = self._own_folder(folder)
        current = {self._of_file(file) for file in files_below(folder)}
        for below, folders, files in os.walk(stand_in):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for each in (Path(below, name) for name in files + folders):
                if each.is_symlink() and each not in current:
                    each.unlink(missing_ok=True)
        return stand_in

    def _of_file(self, file: Path) -> Path:
        link = self._own_folder(file.parent) / file.name
        converts = needs_bioio(file) and self._convert(file, copy_of(file))
        target = copy_of(file) if converts else file
        if target.is_dir():  # The library would search it, and not fail on it.
            target = target / "unconverted"
        if link.is_symlink() and link.readlink() == target:
            return link
        if link.is_dir() and not link.is_symlink():
            shutil.rmtree(link)
        with staged(link) as draft:
            draft.symlink_to(target)
        return link

    def _own_folder(self, original: Path) -> Path:
        """Where a file has become a folder, its old link would lead into the user's data."""
        folder = self._root
        for name in original.parts[1:]:
            if (folder := folder / name).is_symlink():
                folder.unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _convert(self, file: Path, copy: Path) -> bool:
        def announce(file: Path) -> None:
            self._converted = True
            self._announce(file)

        try:
            bring_up_to_date(copy, file, announce)
        except ModuleNotFoundError:
            raise
        except Exception as error:  # Each reader has its own. The file then fails like any other.
            warn(f"{file} cannot be converted: {error}", stacklevel=2)
            return False
        return True

    def _trim_cache(self) -> None:
        if self._converted:
            self._converted = False
            _core.trim_cache()


def _whole(path: Path) -> Path:
    """Without `..`, which would lead out of the cache. A link to a file keeps its own name."""
    is_folder = os.path.isdir(path) and not is_zarr(path)
    return path.resolve() if is_folder or path.name == ".." else path.parent.resolve() / path.name
