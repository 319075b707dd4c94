"""The editor, in which a person corrects placed sections."""

import atexit
import html
from typing import Any, Self, TypedDict, Unpack

from ._call import PathLike, as_path, call, run
from ._keywords import keywords_of
from .brainglobe import atlas_argument
from .microscopy import refresh_conversions, scans_of


class ReviewOptions(TypedDict, total=False):
    port: int
    no_browser: bool
    threads: int


class Review:
    """An editor that is serving. It ends with `close`, a `with` block or Python itself."""

    def __init__(self, server: Any) -> None:
        self._server = server
        #: Where to point a browser. Whoever has it can see and change the brain.
        self.address: str = server.address
        atexit.register(self.close)

    def wait(self) -> None:
        """Returns when a person presses Finish. An interrupt ends the review too."""
        try:
            call(self._server.wait, {})
        finally:
            self.close()

    def close(self) -> None:
        """Stops serving, and brings the folder's tables and exports up to date."""
        atexit.unregister(self.close)
        call(self._server.close, {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return str(self._server.summary())

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.address)}" target="_blank">Open the editor</a>'


def start(folder: PathLike, brain: Any, wait: bool, options: dict[str, Any]) -> Review:
    """`brain` holds the pixels of any arrays that were placed."""
    refresh_conversions(scans_of(as_path(folder)))
    editor = Review(run("review", options, brain, input=as_path(folder)))
    if wait:
        print(editor.address, "To end, press Finish there or interrupt.", sep="\n", flush=True)
        editor.wait()
    return editor


@keywords_of("review")
def review(
    folder: PathLike,
    *,
    atlas: PathLike | None = None,
    wait: bool = True,
    **options: Unpack[ReviewOptions],
) -> Review:
    """Opens the results of `place` in the browser, to be corrected by hand.

    Each edit is saved in `folder` at once. Unless `wait` is false, this returns when a person
    presses Finish. `atlas` is the one that `place` used, if that has moved.
    """
    return start(folder, None, wait, {**options, "atlas": atlas_argument(atlas)})
