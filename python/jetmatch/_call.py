"""Calls into the compiled library."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core

PathLike: TypeAlias = str | os.PathLike[str]

PATH_FLAGS = ("corrections", "landmarks", "damage", "structures", "images", "masks")


class JetmatchWarning(UserWarning):
    """What the program would print as a warning."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str, stacklevel: int) -> None:
    if (collected := _collected.get()) is None:
        warnings.warn(message, JetmatchWarning, stacklevel=stacklevel + 1)
    else:
        collected.append(message)


@contextmanager
def warnings_into(messages: list[str]) -> Iterator[None]:
    """Unlike `warnings.catch_warnings`, this leaves other threads alone."""
    token = _collected.set(messages)
    try:
        yield
    finally:
        _collected.reset(token)


def as_path(path: PathLike) -> Path:
    """Expands a tilde as a shell would, and stays right if the working folder changes."""
    return Path(os.path.expanduser(path)).absolute()


def call(function: Callable[..., Any], running: Mapping[str, Any], *arguments: object) -> Any:
    """Calls a function of the library with the `threads` and `progress` that `running` gives."""
    interruptible = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    context = _core.Call(running.get("threads") or 0, interruptible, running.get("progress"))
    try:
        return function(context, *arguments)
    finally:
        for message in context.warnings:
            warn(message, stacklevel=4)


def run(command: str, options: Mapping[str, Any], /, *more: object, **converted: object) -> Any:
    """Runs a command with the user's `options`, some of them replaced by `converted` ones."""
    keywords = {**options, **converted}
    running = {name: keywords.pop(name, None) for name in ("threads", "progress")}
    keywords = {name: _as_flag(name, value) for name, value in keywords.items()}
    return call(getattr(_core, command), running, keywords, *more)


def _as_flag(name: str, value: object) -> object:
    """Turns what is natural in Python into what the flag takes."""
    if isinstance(value, np.generic):
        value = value.item()
    if name == "channel" and isinstance(value, int):
        return str(value)
    if name == "depth_range" and isinstance(value, tuple | list):
        return ":".join(map(str, value))
    if name in (*PATH_FLAGS, "accepted_in") and isinstance(value, str | os.PathLike):
        return as_path(value)
    return value


def paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    """For a flag that may be repeated."""
    return [as_path(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


class Result:
    """What a command returns. It saves with the threads that it was made with."""

    def __init__(self, result: Any, options: Mapping[str, Any], out: PathLike | None) -> None:
        self._result = result
        self._running = {name: options.get(name) for name in ("threads", "progress")}
        if out is not None:
            self.save(out)

    def save(self, out: PathLike) -> None:
        """Writes what the program writes when given `--out`."""
        self._write(self._result.save, out)

    def _write(self, method: Callable[..., None], out: PathLike) -> None:
        call(method, self._running, as_path(out))
