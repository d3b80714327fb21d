"""Writes a few operators as an ONNX file in float64.

The package onnx would do this, but NumPy is the only requirement, and scikit-learn's own exporter rounds the constants
of scalers. The operators are listed as they are, and the command joins them in exact arithmetic.
"""

from typing import Any

import numpy as np

from ._job import File

INPUT = "input"
_IR_VERSION = 7
_OPSET = 13
_INT64 = 7  # these two number the types of tensors
_DOUBLE = 11
_INT_ATTRIBUTE = 2


class Graph:
    """A graph whose input is one row of numbers. Values go by their names."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._parts: list[bytes] = []

    def apply(self, operator: str, *operands: Any, axis: int | None = None) -> str:
        """Add a node, and return its value. An operand is a value or an array of constants."""
        inputs = [operand if isinstance(operand, str) else self._constant(operand, "<f8") for operand in operands]
        output = f"{operator}_{len(self._parts)}"
        node = (
            b"".join(_field(1, name) for name in inputs) + _field(2, output) + _field(3, output) + _field(4, operator)
        )
        if axis is not None:
            node += _field(5, _field(1, "axis") + _field(3, axis) + _field(20, _INT_ATTRIBUTE))
        self._parts.append(_field(1, node))
        return output

    def gather(self, value: str, columns: Any) -> str:
        return self.apply("Gather", value, self._constant(columns, "<i8"), axis=1)

    def _constant(self, data: Any, dtype: str) -> str:
        values = np.asarray(data, dtype=dtype)
        name = f"constant_{len(self._parts)}"
        tensor = b"".join(_field(1, size) for size in values.shape)
        tensor += _field(2, _INT64 if dtype == "<i8" else _DOUBLE) + _field(8, name) + _field(9, values.tobytes())
        self._parts.append(_field(5, tensor))
        return name

    def file(self, output: str, label: str) -> File:
        shape = _field(1, _field(1, 1)) + _field(1, _field(1, self._width))
        row = _field(1, _field(1, _DOUBLE) + _field(2, shape))
        graph = b"".join(self._parts) + _field(11, _field(1, INPUT) + _field(2, row)) + _field(12, _field(1, output))
        model = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))
        return File.holding("model.onnx", model, label)


def _field(number: int, value: int | str | bytes) -> bytes:
    """Encode a field of a protocol buffer. The numbers are those of onnx.proto."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
