import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import hinge

REPOSITORY = Path(__file__).parents[2]
EXAMPLES = REPOSITORY / "examples"


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """Run each test in an empty folder, and fail it if it leaves a temporary file or a draft."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))
    yield folder
    assert not [*folder.glob("hinge-*"), *Path.cwd().glob(".hinge-*")]


@pytest.fixture(scope="session")
def slow() -> hinge.Function:
    """Return a function with far too many cells to count."""
    rng = random.Random(1)
    forms = [" ".join(f"{rng.randint(-99, 99):+} {name}" for name in [*"abcduv", ""]) for _ in range(120)]
    return hinge.formula(" ".join(f"{'+-'[k % 2]} abs({form})" for k, form in enumerate(forms)))


def command(*words: Any) -> dict[str, Any]:
    """Return the JSON report of the command itself."""
    return json.loads(
        subprocess.run([sys.executable, "-m", "hinge", *words, "--json"], capture_output=True, check=False).stdout
    )


def children(parent: int | None = None) -> list[int]:
    """Return the running hinge commands that a process has started."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            pid, name, state, ppid = status.read_text().split()[:4]
        except OSError:
            continue
        if name == "(hinge)" and state != "Z" and int(ppid) == (parent or os.getpid()):
            found.append(int(pid))
    return found


def has_ended(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


def eventually(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value
