"""How quickly the editor answers, in Chromium, and three everyday corrections."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from files import write_gigapixel
from harness import PROGRAM, jetmatch, print_table, require_data
from placed import SECTIONS, files_of, import_allen
from playwright.sync_api import sync_playwright
from reviewing import Editor, drag, press, settle, show

REPEATS = 12

# Each gives the milliseconds from the act to the drawing of its result.
PREVIEW = """(key) => new Promise((resolve) => {
    const start = performance.now();
    const own = viewer.overlayWith;
    viewer.overlayWith = (overlay) => {
        own.call(viewer, overlay);
        viewer.overlayWith = own;
        resolve(performance.now() - start);
    };
    editor.pose.nudge(key, 1);
})"""
FIT = """async (order) => {
    const start = performance.now();
    await editor.editCurrent(order);
    return byId("caption").classList.contains("failed") ? null : performance.now() - start;
}"""
OUTLINE = """(share) => {
    const { corners } = viewer.overlay;
    const { x, y } = corners[Math.floor(share * corners.length)];
    return mapped(overlayToFile(viewer.section.box, viewer.overlay), [x, y]);
}"""


@contextmanager
def opened(browser: Any, results: Path) -> Iterator[tuple[Any, float]]:
    """The page, and the seconds from starting the program to the first section on it."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    start = time.perf_counter()
    with Editor(PROGRAM, results) as editor:
        page.goto(editor.address)
        page.wait_for_function("viewer.picture && viewer.overlay")
        seconds = time.perf_counter() - start
        settle(page)
        yield page, seconds
    page.close()


def place(inputs: Path, atlas: Path, out: Path) -> Path:
    jetmatch("place", inputs, "--atlas", atlas, "--out", out)
    return out


def over_sections(page: Any, measure: Callable[[int], float]) -> str:
    count = page.locator("#list li").count()
    times = []
    for i in range(REPEATS):
        page.locator("#list li").nth((2 * i + 1) * count // (2 * REPEATS)).click()
        settle(page)
        # As a person looks before acting.
        time.sleep(0.3)
        times.append(measure(i))
        settle(page)
    return f"{statistics.median(times):.0f} ms; slowest {max(times):.0f}"


def responses(page: Any, name: str) -> Iterator[list[object]]:
    def depth(_: int) -> Any:
        return page.evaluate(
            FIT, {"do": "hold", "depth_um": page.evaluate("viewer.section.depth + 80")}
        )

    def pin(i: int) -> Any:
        x, y = page.evaluate(OUTLINE, (i + 2) / (REPEATS + 4))
        step = page.evaluate("viewer.section.box[2]") / 100
        return page.evaluate(FIT, {"do": "pin", "from": [x, y], "to": [x + step, y + step]})

    for what, measure in {
        "preview of a depth": lambda _: page.evaluate(PREVIEW, "depth_um"),
        "preview of a tilt": lambda _: page.evaluate(PREVIEW, "tilt_dv_deg"),
        "fit at a new depth": depth,
        "fit to a new landmark": pin,
        "accepting": lambda _: page.evaluate(FIT, {"do": "accept", "on": True}),
    }.items():
        yield [f"{name}: {what}", over_sections(page, measure)]


def times(browser: Any, atlas: Path, work: Path) -> Iterator[list[object]]:
    for name in ("glt1a", "dapi"):
        with opened(browser, place(SECTIONS / name, atlas, work / name)) as (page, _):
            yield from responses(page, name)

    glt1a, many = files_of("glt1a"), work / "many"
    many.mkdir()
    for number in range(300):
        (many / f"x_s{number + 1:03}.png").symlink_to(glt1a[number * len(glt1a) // 300])
    with opened(browser, place(many, atlas, many / "out")) as (page, seconds):
        yield ["300 sections: from the command to the first section", f"{seconds:.2f} s"]
        yield from responses(page, "300 sections")

    write_gigapixel(work / "large.tif", glt1a[14], levels=4)
    with opened(browser, place(work / "large.tif", atlas, work / "large")) as (page, seconds):
        yield ["gigapixel pyramid: from the command to the first view", f"{seconds:.2f} s"]
    with Editor(PROGRAM, work / "large") as editor:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(editor.address)
        shown = "editor.tiles.kept.size && !editor.tiles.missing.length && performance.now()"
        milliseconds = page.wait_for_function(shown).json_value()
        yield [
            "gigapixel pyramid: from opening the page to the last tile",
            f"{milliseconds:.0f} ms",
        ]
        start = page.evaluate(
            "viewer.look(new DOMMatrix().scale(50, 50, 1, 400, 270)), performance.now()"
        )
        milliseconds = page.wait_for_function(shown).json_value() - start
        yield ["gigapixel pyramid: from there to full resolution", f"{milliseconds:.0f} ms"]


def corrections(browser: Any, atlas: Path, work: Path) -> Iterator[list[object]]:
    """A script's time is the program's part of a person's."""

    def timed(results: Path, job: Callable[[Any], object]) -> str:
        with opened(browser, results) as (page, seconds):
            start = time.perf_counter()
            job(page)
            return f"{seconds + time.perf_counter() - start:.1f} s"

    def set_right(page: Any) -> None:
        press(page, *["Shift+l"] * 3, *["Shift+ArrowDown"] * 3, "b")
        press(page, "a")

    def mask(page: Any) -> None:
        show(page, "s034")
        press(page, "d")
        width, height = page.evaluate("viewer.section.size")
        tear = (0.61, 0.17), (0.62, 0.32), (0.69, 0.42), (0.74, 0.54), (0.8, 0.56)
        drag(page, *((x * width, y * height) for x, y in tear))

    def accept_all(page: Any) -> None:
        while page.locator("#list li.check").count():
            press(page, "a")

    m457 = place(SECTIONS / "awkward" / "M457_s008.tif", atlas, work / "M457")
    yield ["tilt M457, find its depth and accept it", 8, timed(m457, set_right)]
    yield [
        "mask the tear in glt1a's s034",
        3,
        timed(place(SECTIONS / "glt1a", atlas, work / "tear"), mask),
    ]
    results = place(SECTIONS / "md787_nissl", atlas, work / "md787")
    doubtful = (results / "sections.csv").read_text().count(",check,")
    yield ["accept md787_nissl's doubtful sections", doubtful, timed(results, accept_all)]


def main() -> None:
    require_data()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        work = Path(name)
        atlas = import_allen(work / "atlas")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table("The editor", ["action", "time"], times(browser, atlas, work))
        columns = ["correction", "keys and drags", "time"]
        print_table("Corrections, by a script", columns, corrections(browser, atlas, work))


if __name__ == "__main__":
    main()
