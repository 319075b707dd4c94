import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import lab_files
import pytest
from known_series import KnownSeries
from laboratory import PIXEL_UM, Laboratory
from playwright.sync_api import expect, sync_playwright
from reviewing import Editor, settle
from synthetic_atlas import write_synthetic_atlas
from truth import Truth

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("JETMATCH_PROGRAM", ROOT / "build" / "jetmatch")).resolve()


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """Keeps every test away from the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JETMATCH_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def cli(program):
    """Runs the program and checks its exit status, unless `status` is None."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [program, *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | (env or {}),
            timeout=900,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def data():
    """Other people's data, which is not part of the project."""
    folder = Path(os.environ.get("JETMATCH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"needs the real data sets in {folder}")
    return folder


@pytest.fixture(scope="session")
def atlas(tmp_path_factory):
    """The folder of a made-up brain with the references "reference" and "nissl"."""
    return write_synthetic_atlas(tmp_path_factory.mktemp("atlas") / "synthetic")


@pytest.fixture(scope="session")
def cut(cli, atlas, tmp_path_factory):
    """Simulates sections in a new folder, given flags of `atlas cut`, and returns their Truth."""

    def run(*flags, atlas=atlas):
        folder = tmp_path_factory.mktemp("sections")
        cli("atlas", "cut", atlas, "--out", folder, *flags)
        return Truth(folder)

    return run


@pytest.fixture(scope="session")
def mounted(cut):
    """Six simulated sections that each lie differently on their slides: (pictures, depths)."""
    flags = "--pixel-size", PIXEL_UM, "--rotation-range", 25, "--stretch", 0.08, "--noise", 0.05
    truth = cut("--count", 6, "--depth-range", "4000:8000", *flags)
    return [lab_files.load(truth.folder / file) for file in truth.files], truth.depths.tolist()


@pytest.fixture
def lab(cli, atlas, tmp_path):
    return Laboratory(cli, atlas, tmp_path)


@pytest.fixture(scope="module")
def browser():
    # The program may be one with sanitizers, on a busy machine.
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def review(program):
    """Starts `jetmatch review` on a folder."""
    with contextlib.ExitStack() as editors:
        yield lambda *arguments, **popen: editors.enter_context(
            Editor(program, *arguments, **popen)
        )


@pytest.fixture
def open_editor(browser, review):
    """Opens the editor on a folder. It must raise no error, and ask no other server."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    mishaps = []

    def run(folder, editor=None):
        editor = editor or review(folder)
        page = context.new_page()
        page.on("pageerror", mishaps.append)
        page.on(
            "request", lambda r: r.url.startswith((editor.origin, "file:")) or mishaps.append(r.url)
        )
        page.goto(editor.address)
        settle(page)
        return editor, page

    yield run
    context.close()
    assert not mishaps


@pytest.fixture
def known(cli, atlas, tmp_path):
    return KnownSeries(cli, atlas, tmp_path)
