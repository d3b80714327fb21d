"""Where the command is."""

import functools
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from ._errors import Error

PROGRAM = "hinge.exe" if os.name == "nt" else "hinge"


@functools.cache
def binary() -> str:
    """Return the command that was installed with this package, or else the one on the path."""
    for path in _candidates():
        if path.is_file():
            return os.path.abspath(path)
    raise Error("the command hinge is not installed; install the package hinge-relu with pip")


def _candidates() -> Iterator[Path]:
    site = Path(__file__).parent.parent
    if records := list(site.glob("hinge_relu-*.dist-info/RECORD")):
        yield site / "bin" / PROGRAM  # pip install --target moves it here after it has written the record
        # The wheel holds the command as a script, so that it starts without Python. The record says where that went.
        for line in records[0].read_text(encoding="utf-8").splitlines():
            path = site / line.rsplit(",", 2)[0].strip('"')
            if path.name == PROGRAM:
                yield path
    yield Path(sysconfig.get_path("scripts"), PROGRAM)  # for an editable installation
    if found := shutil.which(PROGRAM):
        yield Path(found)


@functools.cache
def version() -> str:
    """Return the version of the command, such as 1.0.0."""
    printed = subprocess.run([binary(), "--version"], capture_output=True, text=True, check=True).stdout
    return printed.split()[-1].removeprefix("v")
