"""Trees of cases. z3 decides every inequality on a cell, so lemmas and blends are not read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

import z3

from circuits import SENSE, Circuit
from forms import Form, InvalidError, Json, constant, read_form, read_forms, require, total, variable
from functions import Body, Grid, Region

Part = tuple[list[Form], list[Form]]  # the rows that it appends: those that are strict, and the others


def expression(form: Form, values: Sequence[z3.ArithRef]) -> z3.ArithRef:
    return z3.Sum([z3.RealVal(form.const), *(z3.RealVal(c) * values[v] for v, c in form.terms)])


def terms_of(circuit: Circuit, form: Form) -> set[frozenset[Form]]:
    kind, args = circuit.open(form)
    if kind == "law":
        return {frozenset([form])}
    inner = [terms_of(circuit, a) for a in args]
    if kind == "max":
        return set().union(*inner)
    return {frozenset().union(*choice) for choice in product(*inner)}


@dataclass
class Tree:
    step: Json
    inputs: int
    regions: list[list[Region]]  # of the functions as they were read, by side
    bodies: list[Body]  # by side; none for the rule narrow
    solver: z3.Solver = field(default_factory=z3.SimpleSolver)
    taken: dict[tuple[int, int], int] = field(default_factory=dict)  # the argument, by side and gate
    chosen: dict[int, int] = field(default_factory=dict)  # the region, by side

    def check(self, domain: list[Form]) -> None:
        self.x = [z3.Real(f"x{k}") for k in range(self.inputs)]
        self.bounds = [constant(b) for b in self.step.get("bounds", [])]
        self.nodes = iter(self.step.get("tree", []))
        self.solver.add([expression(row, self.x) >= 0 for row in domain])
        self.visit()
        require(next(self.nodes, None) is None, "the tree goes on past its last leaf")

    def never(self, *conditions: z3.BoolRef) -> bool:
        """Says whether no point of the cell meets all the conditions."""
        return bool(self.solver.check(*conditions) == z3.unsat)

    def shows(self, *rows: Form) -> bool:
        return all(self.never(expression(row, self.x) < 0) for row in rows)

    def visit(self) -> None:
        node: Json = next(self.nodes, "")
        require(node, "the tree ends early")
        if isinstance(node, str):
            node = {"case": node}
        if node["case"] not in ("plane", "gate", "regions"):
            require(self.closes(node), "the claim is not shown on a cell")
            return
        listed = list(node.get("parts", []))
        for number, (strict, others) in enumerate(self.parts(node)):
            self.solver.push()
            self.solver.add([expression(row, self.x) > 0 for row in strict])
            self.solver.add([expression(row, self.x) >= 0 for row in others])
            if listed[:1] == [number]:
                listed.pop(0)
                self.visit()
            else:
                require(self.never(), "a part of the domain is not covered")
            self.solver.pop()
        require(not listed, "a split lists a part that it does not have")

    def parts(self, node: Json) -> Iterator[Part]:
        """Yields each part, while noting what it has decided."""
        side = node.get("side", 0)
        if node["case"] == "plane":
            u = read_form(node["plane"], self.inputs)
            yield from [([], [u]), ([-u], [])]
        elif node["case"] == "regions":
            require(self.regions[side] and side not in self.chosen, "there are no regions to split by")
            for k, region in enumerate(self.regions[side]):
                self.chosen[side] = k
                yield [], region.rows
            del self.chosen[side]
        else:
            before = self.taken
            for argument, part in self.gate_parts(side, node["gate"]):
                self.taken = {**before, (side, node["gate"]): argument}
                yield part
            self.taken = before

    def gate_parts(self, side: int, index: int) -> list[tuple[int, Part]]:
        gate = self.bodies[side].gates().gates[index]
        known: dict[int, Form] = {}
        if gate.op == "choice":
            u = self.law(side, gate.args[0], known)
            return [(1, ([], [u])), (2, ([-u], []))]
        laws = [SENSE[gate.op] * self.law(side, a, known) for a in gate.args]
        return [(k, ([a - b for b in laws[:k]], [a - b for b in laws[k + 1 :]])) for k, a in enumerate(laws)]

    def law(self, side: int, form: Form, known: dict[int, Form]) -> Form:
        inputs = self.bodies[side].gates().inputs
        for v, _ in form.terms:
            if v not in known:
                known[v] = self.input_law(v) if v < inputs else self.gate_law(side, v - inputs, known)
        return total([(c, known[v]) for v, c in form.terms], form.const)

    def input_law(self, v: int) -> Form:
        return variable(v)

    def gate_law(self, side: int, index: int, known: dict[int, Form]) -> Form:
        gate = self.bodies[side].gates().gates[index]
        if (side, index) in self.taken:
            return self.law(side, gate.args[self.taken[side, index]], known)
        require(gate.op in SENSE, "a choice needs a split")
        laws = [self.law(side, a, known) for a in gate.args]
        return laws[self.leader([SENSE[gate.op] * law for law in laws])]

    def leader(self, forms: Sequence[Form]) -> int:
        """Returns the position of a form that no other beats on the cell."""
        for k, a in enumerate(forms):
            if self.shows(*(a - b for b in forms if b != a)):
                return k
        raise InvalidError("a function has no law on a cell")

    def locate(self, u: Form, marks: Sequence[Fraction]) -> int:
        """Returns n such that u stays between marks n - 1 and n."""
        n = next((i for i, mark in enumerate(marks) if not self.shows(u - constant(mark))), len(marks))
        require(n == len(marks) or self.shows(constant(marks[n]) - u), "a function has no law on a cell")
        return n

    def grid_laws(self, grid: Grid) -> list[Form]:
        require(not grid.multilinear, "a multilinear grid has no laws")
        node = 0
        fractions: dict[int, Form] = {}
        for k, axis in enumerate(grid.axes):
            n = self.locate(grid.through[k], axis)
            node += max(n - 1, 0) * grid.stride(k)
            if 0 < n < len(axis):
                fractions[k] = (1 / (axis[n] - axis[n - 1])) * (grid.through[k] - constant(axis[n - 1]))
        laws = [constant(values[node]) for values in grid.values]
        while fractions:
            k = list(fractions)[self.leader(list(fractions.values()))]
            fraction = fractions.pop(k)
            for o, values in enumerate(grid.values):
                laws[o] += (values[node + grid.stride(k)] - values[node]) * fraction
            node += grid.stride(k)
        return laws

    def laws(self, side: int) -> list[Form]:
        body = self.bodies[side]
        if body.splines:
            return [s.laws[self.locate(variable(0), s.knots)] for s in body.splines]
        if body.grid:
            return self.grid_laws(body.grid)
        if body.regions:
            return body.regions[self.chosen[side]].laws
        known: dict[int, Form] = {}
        return [self.law(side, form, known) for form in body.gates().outputs]

    def closes(self, leaf: Json) -> bool:
        side = leaf.get("side", 0)
        if leaf["case"] == "empty":
            return self.never()
        if leaf["case"] == "hidden":
            return leaf["region"] < self.chosen[side] and self.shows(*self.regions[side][leaf["region"]].rows)
        if not self.shows(*read_forms(self.step.get("rows", []), self.inputs)):
            return False
        if leaf["case"] == "lattice":
            return self.closes_by_lattice()
        require(leaf["case"] == "laws", "there is no such leaf")
        if not self.bodies:
            return True
        laws = zip(self.laws(0), self.laws(1), self.bounds, strict=True)
        return all(self.shows(d + a - b, d + b - a) for a, b, d in laws)

    def closes_by_lattice(self) -> bool:
        side = self.step.get("side", 0)
        lattice = self.bodies[1 - side].continuous()
        for o, (law, d) in enumerate(zip(self.laws(side), self.bounds, strict=True)):
            sign = -1 if self.step["dual"][o] else 1
            f = sign * law
            terms = terms_of(lattice, sign * lattice.outputs[o])
            if not any(self.shows(*(a - f + d for a in term)) for term in terms):
                return False
            if not all(self.never(*(expression(a - f - d, self.x) > 0 for a in term)) for term in terms):
                return False
        return True
