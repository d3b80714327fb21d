"""The kinds of function, read from JSON."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from circuits import SENSE, SMOOTH, Circuit, Gate
from forms import Form, Json, constant, read_forms, read_matrix, require, total, variable, variables
from meshes import Mesh, read_mesh


def ascending(items: Json) -> list[Fraction]:
    numbers = list(map(Fraction, items))
    require(numbers and all(a < b for a, b in pairwise(numbers)), "coordinates must ascend")
    return numbers


@dataclass
class Spline:
    knots: list[Fraction]  # where it bends
    laws: list[Form]  # before each knot, and after the last

    @classmethod
    def through(cls, x: list[Fraction], y: list[Fraction], outer: list[Fraction]) -> Spline:
        inner = [(y1 - y0) / (x1 - x0) for (x0, y0), (x1, y1) in pairwise(zip(x, y, strict=True))]
        first, last = outer
        spline = cls([], [total([(first, variable(0))], y[0] - first * x[0])])
        for at, value, slope in zip(x, y, [*inner, last], strict=True):
            law = total([(slope, variable(0))], value - slope * at)
            if law != spline.laws[-1]:
                spline.knots.append(at)
                spline.laws.append(law)
        return spline

    def law(self, x: Fraction) -> Form:
        return self.laws[bisect_right(self.knots, x)]


@dataclass
class Grid:
    axes: list[list[Fraction]]
    through: list[Form]
    values: list[list[Fraction]]
    multilinear: bool = False

    def stride(self, axis: int) -> int:
        return math.prod(len(a) for a in self.axes[axis + 1 :])


@dataclass
class Region:
    rows: list[Form]
    laws: list[Form]


@dataclass
class Body:
    """A function without names or domain. A network has both its layers and their circuit."""

    splines: list[Spline] = field(default_factory=list)
    grid: Grid | None = None
    mesh: Mesh | None = None  # its simplices are also in regions
    regions: list[Region] = field(default_factory=list)
    layers: list[list[Form]] = field(default_factory=list)
    skip: list[Form] = field(default_factory=list)
    circuit: Circuit | None = None
    callees: list[Function] = field(default_factory=list)

    def gates(self, *forbidden: str) -> Circuit:
        require(self.circuit and not self.circuit.has(*forbidden), "the rule needs another kind of function")
        assert self.circuit is not None
        return self.circuit

    def continuous(self) -> Circuit:
        return self.gates("choice", "call", *SMOOTH)

    def smooth(self) -> bool:
        return bool((self.circuit and self.circuit.has(*SMOOTH)) or (self.grid and self.grid.multilinear))


@dataclass
class Function:
    inputs: int
    outputs: int
    domain: list[Form]
    body: Body


def read_rows(shape: Json, inputs: int) -> list[Form]:
    return read_matrix(shape["A"], shape["b"], inputs, -1)


def read_function(data: Json) -> Function:
    inputs = len(data["inputs"])
    outputs = len(data["outputs"])
    domain = read_rows(data["domain"], inputs) if "domain" in data else []
    return Function(inputs, outputs, domain, read_body(data, inputs, outputs))


def read_body(data: Json, inputs: int, outputs: int) -> Body:
    body = Body(callees=[read_function(callee) for callee in data.get("callees", [])])
    require(all(callee.body.regions and not callee.body.mesh for callee in body.callees), "a callee must be regions")
    if "splines" in data:
        require(inputs == 1, "a spline has one input")
        body.splines = list(map(read_spline, data["splines"]))
        counts = {len(body.splines)}
    elif "grid" in data:
        body.grid = read_grid(data["grid"], inputs)
        counts = {len(body.grid.values)}
    elif "mesh" in data:
        body.mesh = read_mesh(data["mesh"], inputs)
        body.regions = [Region(rows, laws) for rows, laws in body.mesh.pieces()]
        counts = {len(body.mesh.values)}
    elif "regions" in data:
        body.regions = [Region(read_rows(r, inputs), read_matrix(r["F"], r["g"], inputs, 1)) for r in data["regions"]]
        counts = {len(region.laws) for region in body.regions}
    else:
        body.circuit = read_network(data, inputs, body) if "layers" in data else read_circuit(data["circuit"], body)
        require(body.circuit.inputs == inputs, "a circuit has the wrong number of inputs")
        counts = {len(body.circuit.outputs)}
    require(counts == {outputs}, "a function has the wrong number of outputs")
    return body


def read_spline(data: Json) -> Spline:
    return Spline.through(ascending(data["x"]), list(map(Fraction, data["y"])), list(map(Fraction, data["slopes"])))


def read_grid(data: Json, inputs: int) -> Grid:
    values = [list(map(Fraction, v)) for v in data["values"]]
    grid = Grid([ascending(axis) for axis in data["axes"]], read_forms(data["through"], inputs), values)
    grid.multilinear = data.get("multilinear", False)
    fits = len(grid.through) == len(grid.axes) and all(len(v) == grid.stride(-1) for v in values)
    require(fits, "a grid's axes do not fit it")
    return grid


def read_layer(weights: Json, bias: Json, width: int) -> list[Form]:
    units = [[(Fraction(1), constant(b))] for b in bias]
    for unit, source, value in weights:
        require(source < width, "a weight reads a unit that does not exist")
        units[unit].append((Fraction(value), variable(source)))
    return [total(parts) for parts in units]


def read_network(data: Json, inputs: int, body: Body) -> Circuit:
    circuit = Circuit(inputs)
    units = variables(inputs)
    for depth, layer in enumerate(data["layers"]):
        if depth > 0:
            first = circuit.size
            circuit.gates += [Gate("max", (Form(), unit)) for unit in units]
            units = variables(circuit.size)[first:]
        body.layers.append(read_layer(layer["weights"], layer["bias"], len(units)))
        units = [unit.at(units) for unit in body.layers[-1]]
    body.skip = read_layer(data.get("skip", []), [0] * len(units), inputs)
    circuit.outputs = [unit + direct for unit, direct in zip(units, body.skip, strict=True)]
    return circuit


def read_circuit(data: Json, body: Body) -> Circuit:
    circuit = Circuit(data["inputs"])
    for op, *args in data.get("gates", []):
        call = tuple(args[:2]) if op == "call" else ()
        gate = Gate(op, tuple(read_forms(args[len(call) :], circuit.size)), call)
        if call:
            callee = body.callees[call[0]]
            require(call[1] < callee.outputs and len(gate.args) == callee.inputs, "a call does not fit its callee")
        elif op not in SENSE:
            require(len(args) == {"choice": 3, **SMOOTH}[op], "a gate has the wrong number of arguments")
            require(op != "power" or not gate.args[1].terms, "an exponent is not constant")
        circuit.gates.append(gate)
    circuit.outputs = read_forms(data["outputs"], circuit.size)
    return circuit
