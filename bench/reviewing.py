"""Drives `jetmatch review`: by its requests, and as a person does in the browser."""

import json
import signal
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]

IDLE = "editor.current && !editor.link.waiting && !editor.pose.wish && !editor.tiles.loading.size"


class Client:
    """One window's requests to the editor at `address`."""

    def __init__(self, address: str, window: str = "first") -> None:
        self.address, self.window = address, window
        self.origin, _, self.token = address.partition("/?token=")
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(self, name: str, body: bytes | None = None, **question: object) -> bytes:
        query = urllib.parse.urlencode({"token": self.token, "q": json.dumps(question)})
        request = urllib.request.Request(f"{self.origin}/{name}?{query}", body)
        request.add_header("Content-Type", "application/json")
        with self._opener.open(request, timeout=600) as response:
            return bytes(response.read())

    def ask(self, name: str, **question: object) -> Any:
        return json.loads(self.fetch(name, None, **question))

    def news(self) -> Any:
        return self.ask("news", window=self.window, revision=0)

    def section(self, file: str, part: int = 1) -> Any:
        return next(s for s in self.news()["sections"] if (s["file"], s["part"]) == (file, part))

    def edit(self, section: Json, do: str, **details: object) -> Any:
        """Returns the section as it then is, unless it is gone."""
        order = {"section": section["id"], "seen": section["version"], "window": self.window}
        news = json.loads(self.fetch("edit", json.dumps(order | {"do": do} | details).encode()))
        return next((s for s in news["sections"] if s["id"] == news["changed"]), None)


class Editor(Client):
    """The program, serving a results folder."""

    def __init__(self, program: Path, folder: Path, *flags: object, **popen: Any) -> None:
        command = [str(each) for each in (program, "review", folder, *(flags or ["--no-browser"]))]
        pipes: Json = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes, **popen)
        assert self.process.stdout
        address = self.process.stdout.readline().strip()
        if not address:
            raise RuntimeError(self.process.communicate()[1])
        super().__init__(address)

    def stop(self, how: int = signal.SIGINT) -> str:
        """Returns all else that it printed."""
        if self.process.poll() is None:
            self.process.send_signal(how)
        said = "".join(self.process.communicate(timeout=600))
        if self.process.returncode not in (0, -signal.SIGKILL) or "runtime error:" in said:
            raise RuntimeError(said)
        return said

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.returncode is None:
            self.stop()


def settle(page: Any) -> None:
    """Waits until the page shows the result of all that was done on it."""
    page.wait_for_function(IDLE, timeout=120_000)


def show(page: Any, name: str) -> None:
    page.locator("#list li", has_text=name).click()
    settle(page)


def press(page: Any, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def on_screen(page: Any, pixel: Any) -> Any:
    """Where a pixel of the section's file is in the window."""
    return page.evaluate(
        """([x, y]) => {
            const p = viewer.fileToCanvas().transformPoint({x, y});
            const corner = viewer.canvas.getBoundingClientRect();
            return [corner.x + p.x, corner.y + p.y];
        }""",
        [float(value) for value in pixel],
    )


def drag(page: Any, *pixels: Any) -> None:
    first, *rest = (on_screen(page, pixel) for pixel in pixels)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=4)
    page.mouse.up()
    settle(page)
