"""The command is a child that shows its progress, and does not outlive its call."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import children, eventually, has_ended

import hinge


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_command_ends_with_its_caller(slow: hinge.Function, temporary: Path, ending: signal.Signals) -> None:
    Path("slow.pickle").write_bytes(pickle.dumps(slow))
    script = """
import hinge, pickle, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
slow = pickle.load(open("slow.pickle", "rb"))
hinge.pieces(slow, output="old.json", threads=1, timeout=100, progress=lambda cells: print(flush=True))
"""
    Path("old.json").write_text("old")
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as caller:
        caller.stdout.readline()
        (child,) = children(caller.pid)
        caller.send_signal(ending)
        _, complaint = caller.communicate()
    if ending == signal.SIGINT:
        assert b"KeyboardInterrupt" in complaint
        assert has_ended(child)
    else:
        eventually(lambda: has_ended(child))
        shutil.rmtree(next(temporary.glob("hinge-*")))  # a process that is killed outright cannot tidy up
    assert Path("old.json").read_text() == "old"


def test_a_killed_command_is_an_error(slow: hinge.Function) -> None:
    with pytest.raises(hinge.Error, match="code -9"):
        hinge.pieces(slow, count=True, threads=1, progress=lambda _: os.kill(children()[0], signal.SIGKILL))


def test_long_work_shows_progress(
    slow: hinge.Function, capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(hinge.TimeLimitError):
        hinge.pieces(slow, count=True, threads=1, timeout=2)
    shown = capsys.readouterr().err
    assert "\rhinge pieces: " in shown
    assert " cells" in shown
    assert shown.endswith(" \r")


def test_threads_do_not_disturb_each_other() -> None:
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda k: hinge.compile(hinge.table([0, 1], [0, k]))(2), range(16))) == [*range(0, 32, 2)]


def test_only_numpy_is_imported() -> None:
    script = "import hinge, sys; hinge.compile(hinge.table([0, 1], [0, 1]))([0]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "pandas", "sklearn", "onnx", "distributed"} & set(modules)
