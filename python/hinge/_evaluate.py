"""A function's values at points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import InputError
from ._job import scratch
from ._numbers import Array, array, exact, stack, texts
from ._source import Call
from ._tables import labelled

_PLAIN = (int, float, np.number)  # an array holds these as objects where float64 would round one


def evaluate(call: Call, inputs: list[str], outputs: int, points: Any, *, exactly: bool | None) -> Any:
    """Return the values with the shape that `Function.__call__` describes."""
    values = _in_order(points, inputs)
    elementwise = len(inputs) == 1 and values.ndim < 2
    if elementwise:
        values = values[..., np.newaxis]
    if values.shape[-1:] != (len(inputs),):
        raise InputError(
            f"the points have the shape {values.shape}, but the last axis must have one number for each input: "
            + ", ".join(inputs)
        )
    shape = values.shape[:-1]
    rows = values.reshape(int(np.prod(shape)), len(inputs))
    if exactly is None:
        exactly = rows.dtype.kind == "O" and not all(isinstance(value, _PLAIN) for value in rows.flat)
    if len(rows) == 0:
        results = np.empty((0, outputs), dtype=object if exactly else np.float64)
    elif exactly or rows.dtype.kind == "O" or not inputs:
        results = _as_text(call, rows, exactly=exactly)
    else:
        results = _as_floats(call, rows)
    return results.reshape(shape if elementwise and outputs == 1 else (*shape, outputs))[()]


def _in_order(points: Any, inputs: list[str]) -> Array:
    """Return points as an array. Columns match by name if every input has one, and otherwise by position."""
    is_row = len(inputs) > 1 and hasattr(points, "iloc") and points.ndim == 1  # of a DataFrame
    pairs = list(points.items()) if is_row else labelled(points)
    if pairs is None:
        return array(points, "points")
    by_name = {str(label): column for label, column in pairs}
    if by_name.keys() >= set(inputs):
        columns = [array(by_name[name], f"column {name!r}") for name in inputs]
    elif isinstance(points, Mapping) or not _agree([str(label) for label, _ in pairs], inputs):
        raise InputError(f"the points have the columns {list(by_name)}, but the inputs are {inputs}")
    else:
        columns = [array(column, f"column {label!r}") for label, column in pairs]
    if len({column.shape for column in columns}) != 1:
        raise InputError("the columns of the points differ in length")
    return stack([column.ravel() for column in columns]).reshape(*columns[0].shape, len(columns))


def _agree(labels: list[str], inputs: list[str]) -> bool:
    """Report whether columns can match by position: there is one for each input, and none has another's name."""
    pairs = zip(labels, inputs, strict=True)
    return len(labels) == len(inputs) and all(label == name or label not in inputs for label, name in pairs)


def _as_text(call: Call, rows: Array, *, exactly: bool) -> Array:
    points = [",".join(row) for row in texts(rows, "points")]
    reply = call.but(at=points, float=not exactly).run()
    if isinstance(reply.error, InputError):  # here, floats are the default rather than a flag
        raise InputError(str(reply.error).replace("add --float", "give exact=False"))
    values = reply.accept().document["values"]
    return np.array(exact(values), dtype=object) if exactly else np.array(values, dtype=np.float64)


def _as_floats(call: Call, rows: Array) -> Array:
    with scratch() as folder:
        np.save(folder / "points.npy", rows if rows.flags.forc else np.ascontiguousarray(rows))
        # The JSON report would repeat every value as text.
        reply = call.but(points=folder / "points.npy", output=folder / "values.npy", float=True).run(folder, json=False)
        if isinstance(reply.error, InputError):
            raise InputError(str(reply.error).replace("points.npy", "the points"))
        reply.accept()
        values: Array = np.load(folder / "values.npy")
        return values
