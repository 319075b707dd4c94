"""Brain sections: where they lie in an atlas, and how they fit each other."""

import html
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from ._call import PathLike, Result, as_path, call, run, warn
from ._images import Images, sources
from ._keywords import keywords_of
from ._stand_ins import StandIns
from .brainglobe import atlas_argument
from .editor import Review, ReviewOptions, start
from .options import PlaceOptions, StackOptions
from .table import Table, Tabular

# A longer series shows as its table, because its report would make the notebook hard to open.
MOST_SECTIONS_SHOWN = 150


class SectionsResult(Result, Tabular):
    """In a notebook it shows as its report."""

    @property
    def table(self) -> Table:
        return Table(*self._result.table())

    @property
    def summary(self) -> str:
        """What the program prints."""
        return str(self._result.summary())

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        if self._section_count() > MOST_SECTIONS_SHOWN:
            return f"<pre>{html.escape(self.summary)}</pre>{self.table._repr_html_()}"
        return (
            '<iframe sandbox="allow-scripts allow-downloads" width="100%" height="720" '
            f'style="border: 0" srcdoc="{html.escape(self._report())}"></iframe>'
        )

    def _section_count(self) -> int:
        return len(self.table)

    def _report(self) -> str:
        with tempfile.TemporaryDirectory(prefix="jetmatch-") as folder:
            page = Path(folder, "report.html")
            self._write(self._result.write_report, page)
            return page.read_text("utf-8")


class Placement(SectionsResult):
    """The planes of sections. In a notebook it shows as the report, with every overlay."""

    # The folder, and the placement.json that was written there.
    _saved: tuple[Path, bytes] | None = None
    _files: list[Path]
    _brain: Any
    _edits_taken: tuple[int, int] | None = None

    @property
    def _result(self) -> Any:
        """With the edits that have been made where it was saved."""
        if self._saved and (edits := self._saved[0] / "edits.json").exists():
            stamp = edits.stat().st_size, edits.stat().st_mtime_ns
            if stamp != self._edits_taken:
                self._brain = call(self._brain.with_edits, self._running, edits.parent)
                self._edits_taken = stamp
        return self._brain

    @_result.setter
    def _result(self, brain: Any) -> None:
        self._brain = brain

    @property
    def sections(self) -> Table:
        """The rows of sections.csv. An input that could not be placed has the status "failed"."""
        return self.table

    def save(self, out: PathLike) -> None:
        """Writes sections.csv, placement.json, quicknii.json and report.html in a folder."""
        super().save(out)
        self._saved = as_path(out), (as_path(out) / "placement.json").read_bytes()

    @keywords_of("review")
    def review(self, *, wait: bool = True, **options: Unpack[ReviewOptions]) -> Review:
        """Opens it in the browser, to be corrected by hand. This object follows the edits.

        They are kept in the folder where it was last saved, or else in a new temporary one. Unless
        `wait` is false, this returns when a person presses Finish.
        """
        if self._saved is None:
            self.save(folder := tempfile.mkdtemp(prefix="jetmatch-review-"))
            warn(f"It was never saved, so edits are kept in {folder} until you save it.", 2)
        assert self._saved
        return start(self._saved[0], self._result, wait, dict(options))

    def _saved_folder(self) -> Path | None:
        """Where it was last saved, if it is still there. People may have edited it since."""
        if self._saved:
            folder, written = self._saved
            with suppress(OSError):
                if (folder / "placement.json").read_bytes() == written:
                    return folder
        return None


class Stack(SectionsResult):
    """Sections aligned to each other. In a notebook it shows as the report.

    `save` reads the inputs again, at full resolution, so leave arrays unchanged until then.
    """

    @property
    def transforms(self) -> Table:
        """The rows of transforms.csv."""
        return self.table


@keywords_of("place")
def place(
    inputs: Images,
    atlas: PathLike | None = None,
    *,
    out: PathLike | None = None,
    **options: Unpack[PlaceOptions],
) -> Placement:
    """Finds where brain sections lie in an atlas.

    `inputs` are files, folders or arrays. Arrays are numbered in the order given, or by their keys
    in {name: array}. `atlas` is a folder, one of `atlas_list()` (default: "allen-mouse") or, with
    brainglobe-atlasapi, any BrainGlobe name. `out` is a folder to save the result in.
    """
    images = sources(inputs)
    if damage := options.get("damage"):
        # It may be the folder of the scans, which the library knows by their stand-ins.
        (options["damage"],) = StandIns().of([as_path(damage)])
    if out is not None:
        options.setdefault("accepted_in", out)
    placed = Placement(
        run("place", options, input=images, atlas=atlas_argument(atlas)), options, out
    )
    placed._files = [Path(path) for path, _, _ in images]
    return placed


@keywords_of("stack")
def stack(inputs: Images, *, out: PathLike | None = None, **options: Unpack[StackOptions]) -> Stack:
    """Aligns serial sections to each other, with no atlas. `out` is a folder to save them in."""
    return Stack(run("stack", options, input=sources(inputs)), options, out)
