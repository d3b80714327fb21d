"""Times a network's call on a million points beside the command on a .npy file. The target is a ratio of at most 2.

python python/benchmark.py [NETWORK]...
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import hinge
from hinge._binary import binary

POINTS = 1_000_000
ROUNDS = 9  # the best of them counts, as the others were disturbed
EXAMPLES = Path(__file__).parent.parent / "examples"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(name: str, net: hinge.Network, folder: Path) -> None:
    points = np.random.default_rng(0).uniform(-1, 1, size=(POINTS, len(net.inputs)))
    np.save(folder / "points.npy", points)
    net.save(folder / "network.json")
    words = [binary(), "eval", "network.json", "--points", "points.npy", "--float", "-o", "values.npy", "--quiet"]
    commands, calls = [], []
    for _ in range(ROUNDS):
        (folder / "values.npy").unlink(missing_ok=True)
        commands.append(seconds(lambda: subprocess.run(words, cwd=folder, check=True)))
        calls.append(seconds(lambda: net(points)))
    assert np.array_equal(net(points), np.load(folder / "values.npy"))
    command, call = min(commands), min(calls)
    print(f"{name:16} command {1000 * command:6.1f} ms   Python {1000 * call:6.1f} ms   ratio {call / command:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for path in map(Path, sys.argv[1:] or [EXAMPLES / "thermistor.csv", EXAMPLES / "network.json"]):
            compare(path.name, hinge.compile(path), Path(scratch))
