"""Functions, and the ways to make one from what Python holds."""

import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from . import _tables
from ._display import Shown
from ._errors import InputError
from ._evaluate import evaluate
from ._flags import given, is_list, listed
from ._job import File
from ._options import Meaning, Reading, Running
from ._results import Pieces
from ._sklearn import from_estimator
from ._source import RUNNING, Call, Source, from_formula, from_path

_OF_DATA = ("x", "y", "grid")


class Function(Shown):
    """A function with named inputs and outputs, and a domain. It holds a copy of what it was made from.

    Attributes:
        inputs: The names of the inputs.
        outputs: The names of the outputs.
        domain: The domain in words.
        report: What was read, for a person.
    """

    def __init__(self, source: Source, document: Mapping[str, Any], report: str) -> None:
        self.inputs: list[str] = document["inputs"]
        self.outputs: list[str] = document["outputs"]
        self.domain: str = document["domain"]
        self.report = report
        box = dict(zip(self.inputs, document.get("box", []), strict=False))
        self._source = dataclasses.replace(source, names=(*source.names, *self.inputs, *self.outputs), box=box)
        self._plot = Call("plot", (self._source,)) if len(self.inputs) <= 2 else None

    def __call__(self, points: Any, *, exact: bool | None = None, **flags: Unpack[Running]) -> Any:
        """Return the values at points, as an array.

        Points of shape (..., inputs) give values of shape (..., outputs). With one input, the points may be a number
        or a flat list, and one output then comes in the same shape. The columns of a DataFrame match by name.

        The arithmetic is float64, unless the points hold Fractions or Decimals, or `exact` is true. Then it is exact,
        and the values are Fractions.
        """
        call = Call("eval", (self._source,), given(flags))
        return evaluate(call, self.inputs, len(self.outputs), points, exactly=exact)


def table(x: Any, y: Any = None, **flags: Unpack[Meaning]) -> Function:
    """Return the function that joins points by straight lines.

    `y` has a number for each x, or a row for several outputs. Without `y`, `x` is a Series or a table of two columns.
    """
    if y is None:
        return _open(_tables.from_frame(x, None, None), flags)
    return _open(_tables.from_columns(_tables.columns(x, "x"), _tables.columns(y, "y")), flags)


def grid(axes: Any, values: Any, **flags: Unpack[Meaning]) -> Function:
    """Return the function that has `values[i, j, ...]` at `(axes[0][i], axes[1][j], ...)`.

    One more axis of `values` holds several outputs. To give names, let either argument be a dict.
    """
    return _open(_tables.from_grid(axes, values, gaps=bool(flags.get("scattered"))), flags)


def scattered(points: Any, values: Any, **flags: Unpack[Meaning]) -> Function:
    """Return the function that is linear on the Delaunay triangulation of points, with a row for each."""
    source = _tables.from_columns(_tables.columns(points, "points"), _tables.columns(values, "values"))
    return _open(source, {**flags, "scattered": True})


def formula(text: str, **flags: Unpack[Meaning]) -> Function:
    """Return the function of a formula, such as "max(x, 2y - 1)". Its decimals are exact: 0.1 is 1/10."""
    if not isinstance(text, str):
        raise InputError(f"a formula is a string, not a {type(text).__name__}")
    return _open(from_formula(text), flags)


def regions(regions: Any, **flags: Unpack[Meaning]) -> Function:
    """Return the function that is F x + g where A x <= b. Each region is a dict of those four, or (A, b, F, g)."""
    return _open(_tables.from_regions(regions), flags)


def read(path: Any, **flags: Unpack[Reading]) -> Function:
    """Return the function of a file, a DataFrame, a torch module, a scikit-learn MLP or an ONNX model, as it is now."""
    call = prepare("describe", [path], flags)
    return _open(call.sources[0], call.flags)


def _open(source: Source, flags: Mapping[str, Any]) -> Function:
    flags = given(flags)
    source = source.under({name: value for name, value in flags.items() if name not in RUNNING})
    reply = Call("describe", (source,), {name: flags[name] for name in RUNNING & flags.keys()}).run().accept()
    return Function(source, reply.document, reply.report)


def prepare(command: str, objects: Sequence[Any], flags: Mapping[str, Any]) -> Call:
    """Return the call of a command on any kinds of source."""
    common = given(flags)
    sides = [common.pop(side, {}) for side in ("left", "right")] if len(objects) == 2 else [{}] * len(objects)
    if not all(isinstance(side, Mapping) for side in sides):
        raise InputError("left= and right= are dicts of keywords, as in left={'fix': {'x': 0}}")
    sources = []
    for data, side in zip(objects, map(given, sides), strict=True):
        source = _convert(data, common | side)
        spent = _OF_DATA if _is_data(data) else ()
        sources.append(source.under({name: value for name, value in side.items() if name not in spent}))
    if any(map(_is_data, objects)) and not any(isinstance(data, (str, os.PathLike)) for data in objects):
        common = {name: value for name, value in common.items() if name not in _OF_DATA}
    return Call(command, tuple(sources), common)


def _is_a(data: Any, module: str, name: str) -> bool:
    """Test for a class without importing its package: whoever has such an object has done so already."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _is_data(data: Any) -> bool:
    is_model = _is_a(data, "torch.nn", "Module") or _is_a(data, "sklearn.base", "BaseEstimator")
    return not is_model and (is_list(data) or hasattr(data, "columns"))


def _convert(data: Any, flags: Mapping[str, Any]) -> Source:
    quiet = bool(flags.get("quiet"))
    if isinstance(data, Function):
        return data._source
    if isinstance(data, Pieces):
        return Source(File.holding("pieces.json", data._exact, "the pieces"), names=(*data.inputs, *data.outputs))
    if isinstance(data, (str, os.PathLike)):
        return from_path(data)
    if _is_a(data, "torch.nn", "Module"):
        from ._torch import from_module

        sides = listed(flags.get("domain"))
        ranges = len(sides) if sides and all(map(is_list, sides)) else None
        return Source(from_module(data, flags.get("input_shape"), ranges, quiet=quiet))
    if _is_a(data, "sklearn.base", "BaseEstimator"):
        return from_estimator(data, quiet=quiet)
    if _is_a(data, "onnx", "ModelProto"):
        return Source(File.holding("model.onnx", data.SerializeToString(), "the ONNX model"))
    if _is_data(data) and flags.get("grid"):
        return _tables.from_matrix(data, gaps=bool(flags.get("scattered")))
    if _is_data(data):
        return _tables.from_frame(data, flags.get("x"), flags.get("y"))
    raise InputError(
        f"a {type(data).__name__} is not a source; give a hinge.Function, a path, a DataFrame, an array, "
        "a torch module, a scikit-learn MLP or an onnx.ModelProto"
    )
