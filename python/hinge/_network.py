"""A compiled network, and the forms that it can take."""

import dataclasses
import functools
import json
import math
import os
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, need
from ._flags import dtype_name, given, listed
from ._function import Function
from ._job import File, Reply, scratch
from ._numbers import Array, fraction, nearest
from ._options import Path, Reading, Saving
from ._source import RUNNING, Call, Source

if TYPE_CHECKING:
    import onnx
    import torch

_IN_FLOATS = {".onnx", ".nnet", ".safetensors", ".c", ".h"}
_EXACT = {".json", ".pwl", ".smt2"}
_OF_FILES = {"dtype", "layout", "name", "prefix"}
_ROOM = "room-for-rounding.onnx"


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
        reply, self._exact = _compile(call)
        file = File("network.json", {"network.json": self._exact}, "the network")
        super().__init__(Source(file), reply.document, reply.report)
        self.widths: list[int] = reply.document["widths"] or []
        self.neurons: int = reply.document["neurons"]
        self.deviation: Fraction = fraction(reply.document["deviation"])
        self.files: list[dict[str, Any]] = reply.document["files"]
        self.explanation: str | None = reply.document.get("explanation")
        self.json = reply.document
        self._call = call.but(output=None, certificate=None, explain=None, progress=None, timeout=None)
        self._original = call.sources[0].under(reading(call.flags))
        if self._plot:
            self._plot = Call("plot", (self._original, self._source))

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
        """Write files in the formats of their extensions, and return what is known of each, such as `float_error`."""
        options = given(flags)
        if not paths and "certificate" not in options:
            raise InputError("name a file to write, as in save('network.onnx')")
        if not self._call.flags.keys() & {"max_error", "max_knots"}:
            return self._recompile(paths, options)
        # An approximation may take long to find and depends on the files, so it is converted rather than found again.
        in_floats = [path for path in paths if _extension(path) in _IN_FLOATS]
        in_fractions = [path for path in paths if _extension(path) in _EXACT]
        of_source = [path for path in paths if _extension(path) not in _IN_FLOATS | _EXACT]
        files = []
        if of_source or "certificate" in options:
            files += self._recompile(of_source, {name: options[name] for name in options.keys() - {"dtype"}})
        if in_floats:
            files += self._convert(in_floats, options | {"domain": self._box()})
        if in_fractions:
            files += self._convert(in_fractions, options)
        order = [os.fsdecode(path) for path in paths]
        return sorted(files, key=lambda file: order.index(file["path"]))

    def _recompile(self, paths: Any, options: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Write the very files that the command writes for the source, which it compiles to the same network again."""
        reply, _ = _compile(self._call.but(output=paths, **options), repeated=True)
        return list(reply.document["files"])

    def _convert(self, paths: list[Path], options: Mapping[str, Any]) -> list[dict[str, Any]]:
        kept = {name: self._call.flags[name] for name in (_OF_FILES | RUNNING) & self._call.flags.keys()}
        self._call.but(output=paths).arguments()  # refuses to write over the source
        call = Call("compile", (self._source,), kept | dict(options)).but(output=paths, certificate=None)
        files: list[dict[str, Any]] = call.but(max_neurons=max(self.neurons, 1)).run().accept().document["files"]
        # The command measured from the exact network, and the caller asks about the source.
        for file in files:
            if self.deviation and file["float_error"] is not None:
                file["float_error"] = math.nextafter(float(Fraction(file["float_error"]) + self.deviation), math.inf)
                file["observed_error"] = None
        return files

    def _box(self) -> list[list[str | None]] | None:
        """Return the box of a table, on which errors are bounded although its network goes on beyond it."""
        if "domain" in json.loads(self._exact):
            return None
        return Call("describe", (self._original,), {"quiet": True}).run().accept().document["box"] or None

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


def _compile(call: Call, *, repeated: bool = False) -> tuple[Reply, bytes]:
    """Run compile, and also return the exact network as JSON."""
    paths = listed(call.flags.get("output"))
    call.arguments()  # refuses what is not a path
    with scratch() as folder:
        extra = [] if repeated and paths else [folder / "network.json"]
        # The command leaves room for rounding only in the files that it writes, and a network here is saved later.
        if "max_error" in call.flags and not any(_extension(path) in _IN_FLOATS for path in paths):
            extra.append(folder / _ROOM)
            call = call.but(layout="sparse")
        reply = call.but(output=paths + extra).run(folder)
        reply = dataclasses.replace(reply, warnings=[text for text in reply.warnings if _ROOM not in text]).accept()
        return reply, b"" if repeated else (folder / "network.json").read_bytes()


def _matrix(triples: list[Any], shape: tuple[int, int], number: Callable[[str], Any], dtype: Any) -> Array:
    matrix = np.full(shape, number("0"), dtype=dtype)
    for unit, column, value in triples:
        matrix[unit, column] = number(value)
    return matrix


def _extension(path: Path) -> str:
    return os.path.splitext(path)[1].lower()
