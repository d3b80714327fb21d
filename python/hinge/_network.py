"""A compiled network, and the forms that it can take."""

import functools
import json
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, need
from ._flags import dtype_name, given, listed
from ._function import Function
from ._job import File, scratch
from ._numbers import Array, fraction, nearest
from ._options import Compiling, Path, Reading, Saving
from ._source import RUNNING, Call, Source

if TYPE_CHECKING:
    import onnx
    import torch


class Network(Function):
    """A ReLU network with exact weights, proved against its source. It is a source like any other function.

    Attributes:
        widths: The sizes of the hidden layers.
        neurons: Their sum.
        deviation: The proved bound on the distance from the source, which is 0 if the two are equal.
        files: What is known of each file that `output=` named, as in the JSON report.
        explanation: The derivation, with `explain=True`.
        json: The command's JSON report.
    """

    def __init__(self, call: Call) -> None:
        if "max_error" in call.flags:
            # The command leaves room for rounding only in the files that it writes, but these may be saved later.
            call = call.but(room_for=dtype_name(call.flags.get("room_for", call.flags.get("dtype", "float32"))))
        with scratch() as folder:
            path = folder / "network.json"
            reply = call.but(output=[*listed(call.flags.get("output")), path]).run(folder).accept()
            self._exact = path.read_bytes()
        file = File.holding("network.json", self._exact, "the network")
        super().__init__(Source(file), reply.document, reply.report)
        self.widths: list[int] = reply.document["widths"] or []
        self.neurons: int = reply.document["neurons"]
        self.deviation: Fraction = fraction(reply.document["deviation"])
        self.files: list[dict[str, Any]] = reply.document["files"]
        self.explanation: str | None = reply.document.get("explanation")
        self.json = reply.document
        self._call = call.but(output=None, certificate=None, explain=None, progress=None, timeout=None)
        if self._plot:
            self._plot = Call("plot", (call.sources[0].under(reading(call.flags)), self._source))

    @functools.cached_property
    def layers(self) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """For each layer, W of shape (units, inputs) and b, as the nearest float64. ReLU follows all but the last."""
        return self._layers(nearest, np.float64)

    @functools.cached_property
    def exact_layers(self) -> list[tuple[Array, Array]]:
        """The same as arrays of Fractions."""
        return self._layers(fraction, object)

    @functools.cached_property
    def skip(self) -> NDArray[np.float64] | None:
        """With a skip connection, the matrix of shape (outputs, inputs) whose product with the inputs is added."""
        triples = json.loads(self._exact).get("skip")
        return _matrix(triples, (len(self.outputs), len(self.inputs)), nearest, np.float64) if triples else None

    def _layers(self, number: Callable[[str], Any], dtype: Any) -> list[tuple[Array, Array]]:
        layers = []
        width = len(self.inputs)
        for layer in json.loads(self._exact)["layers"]:
            bias = np.array([number(value) for value in layer["bias"]], dtype=dtype)
            layers.append((_matrix(layer["weights"], (len(bias), width), number, dtype), bias))
            width = len(bias)
        return layers

    def save(self, *paths: Path, **flags: Unpack[Saving]) -> list[dict[str, Any]]:
        """Write files in the formats of their extensions, and return what is known of each, such as `float_error`.

        This compiles the source again, to the same network, since the bounds and some formats need the source.
        """
        if not paths and "certificate" not in flags:
            raise InputError("name a file to write, as in save('network.onnx')")
        for name in flags.keys() & Compiling.__optional_keys__ - Saving.__optional_keys__:
            raise InputError(f"{name}= is for compile, not for saving its network")
        return list(self._call.but(output=paths, **given(flags)).run().accept().document["files"])

    def to_onnx(self, **flags: Unpack[Saving]) -> "onnx.ModelProto":
        """Return the network as an ONNX model, in float32 unless `dtype` says otherwise."""
        load = need("onnx", "to_onnx").load_model_from_string
        with scratch() as folder:
            self.save(folder / "network.onnx", **flags)
            model: onnx.ModelProto = load((folder / "network.onnx").read_bytes())
            return model

    def to_torch(self, dtype: Any = None) -> "torch.nn.Module":
        """Return the network as a Sequential of Linear and ReLU, in float32 unless `dtype` says otherwise."""
        need("torch", "to_torch")
        from ._torch import to_module

        return to_module(self.layers, self.skip, dtype_name(dtype or self._call.flags.get("dtype", "float32")))


def reading(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return those flags that say what a source means."""
    return {name: value for name, value in flags.items() if name in Reading.__optional_keys__ - RUNNING}


def _matrix(triples: list[Any], shape: tuple[int, int], number: Callable[[str], Any], dtype: Any) -> Array:
    matrix = np.full(shape, number("0"), dtype=dtype)
    for unit, column, value in triples:
        matrix[unit, column] = number(value)
    return matrix
