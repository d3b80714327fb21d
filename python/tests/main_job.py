"""The main job, for an environment that has only NumPy and this package."""

import importlib.util
import os
import shutil
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

import hinge

assert not any(importlib.util.find_spec(name) for name in ("torch", "pandas", "sklearn", "onnx", "distributed"))
assert Path(hinge.__file__).is_relative_to(sys.prefix)
assert not Path(shutil.which("hinge") or "").read_bytes().startswith(b"#!"), "the command should start without Python"
os.environ["PATH"] = ""  # the module finds its own command

x = np.array([0.0, 1.0, 3.0, 4.0])
y = np.array([0.0, 2.0, 1.0, 1.5])
f = hinge.table(x, y)
net = hinge.compile(f, certificate="proof.json")
assert hinge.check("proof.json")
assert np.array_equal(net(x), y)
assert net(Fraction(1, 3)) == Fraction(2, 3)
net.save("table.onnx", "table.json")
assert hinge.verify(f, "table.onnx", tol=1e-6)
assert hinge.prove(net, claim="y <= 2", domain=(0, 4), shards=2)
assert not hinge.prove(net, claim="y < 2", domain=(0, 4))
np.savetxt("table.csv", np.column_stack([x, y]), delimiter=",")

for convert in (net.to_torch, net.to_onnx):
    try:
        convert()
    except hinge.MissingPackageError:
        continue
    raise AssertionError(f"{convert.__name__} should need its package")
print(f"hinge {hinge.__version__} works in {sys.prefix}")
