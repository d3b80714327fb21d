"""A line on standard error that shows that long work goes on."""

import contextlib
import sys
import time
from collections.abc import Iterator, Mapping
from typing import Any

from ._job import Watch

SECONDS_UNSHOWN = 1  # shorter work needs no sign of life
SECONDS_BETWEEN_LINES = 0.15  # a little less than between the command's events, so that each is shown


@contextlib.contextmanager
def progress(command: str, flags: Mapping[str, Any], unit: str = "cells") -> Iterator[Watch]:
    """Lend the watch that the keyword `progress` asks for. By default it draws only where a person looks on."""
    wanted = flags.get("progress")
    if callable(wanted):
        yield wanted
        return
    if wanted is None:
        wanted = not flags.get("quiet") and _watched()
    start = time.monotonic()
    due = start + SECONDS_UNSHOWN
    width = 0

    def show(count: int) -> None:
        nonlocal due, width
        now = time.monotonic()
        if wanted and now >= due:
            line = f"hinge {command}: {now - start:.0f} s" + (f", {count:,} {unit}" if count else "")
            width = max(width, len(line))
            print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)
            due = now + SECONDS_BETWEEN_LINES

    try:
        yield show
    finally:
        if width:
            print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)


def _watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or sys.stderr is not None and sys.stderr.isatty()
