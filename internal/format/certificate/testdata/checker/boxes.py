"""Trees of boxes. The linear bounds are taken in rationals, and z3 decides the leaves of the kind "cases"."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import z3

from cases import expression
from circuits import SENSE, Circuit, Gate
from forms import (
    WHOLE_LINE,
    Form,
    Interval,
    Json,
    box_of,
    combination,
    constant,
    read_form,
    require,
    variable,
    variables,
)

Atom = tuple[Form, bool]  # a value, and whether it must be above 0 rather than at least 0
Line = tuple[Fraction, Fraction]  # a slope and an offset
FLAT: Line = (Fraction(0), Fraction(0))
DIAGONAL: Line = (Fraction(1), Fraction(0))
SKEW = 1 + Fraction(1, 1024)
WIDE = 2**20


def round_up(x: Fraction | float) -> Fraction:
    """Returns the next number of 24 significant bits."""
    x = Fraction(x)
    if x == 0:
        return Fraction(1, 2**500)
    power = Fraction(2) ** (abs(x.numerator).bit_length() - x.denominator.bit_length())
    if power > abs(x) or power == -x:
        power /= 2
    step = power / 2**23
    return (x // step + 1) * step


def narrowed(span: Interval, to: Interval) -> Interval:
    return max(span[0], -round_up(-to[0])), min(span[1], round_up(to[1]))


def known_line(span: Interval) -> Line | None:
    """Returns the line that a relu is, if the range of its argument decides that."""
    if span[0] >= 0:
        return DIAGONAL
    return FLAT if span[1] <= 0 else None


def chord(lo: Fraction | float, hi: Fraction | float) -> Line:
    if line := known_line((lo, hi)):
        return line
    slope = Fraction(hi / (hi - lo))
    return slope, -slope * Fraction(lo)


def as_relus(circuit: Circuit) -> Circuit:
    if all(gate.op == "max" and len(gate.args) == 2 and gate.args[0] == Form() for gate in circuit.gates):
        return circuit
    relus = Circuit(circuit.inputs)

    def take(_: int, gate: Gate) -> Form:
        args = gate.args
        while len(args) > 1:
            relus.gates.append(Gate("max", (Form(), SENSE[gate.op] * (args[1] - args[0]))))
            args = (*args[2:], args[0] + SENSE[gate.op] * variable(relus.size - 1))
        return args[0]

    relus.outputs = circuit.results(circuit.fold(variables(circuit.inputs), take, every=False))
    return relus


class Net:
    """A circuit of relus as nodes."""

    def __init__(self, circuit: Circuit, twins: dict[int, int]) -> None:
        self.circuit = as_relus(circuit)
        self.inputs = circuit.inputs
        self.values = variables(self.circuit.size)  # of the circuit's variables, over the nodes
        self.args: dict[int, Form] = {}
        self.twins: dict[int, int] = {}
        for i, gate in enumerate(self.circuit.gates):
            v = self.inputs + i
            self.args[v] = gate.args[1].at(self.values)
            if i in twins:
                require(0 <= twins[i] < i and twins[i] not in twins, "a twin is not an earlier gate of its own")
                self.twins[v] = self.inputs + twins[i]
                self.args[v] -= self.args[self.twins[v]]
                self.values[v] += variable(self.twins[v])
        self.partners = self.twins | {twin: v for v, twin in self.twins.items()}

    def lines(self, v: int, ranges: list[Interval]) -> tuple[Line, Line]:
        """Returns the lines above and below a node."""
        lo, hi = ranges[v]
        if v not in self.twins:
            return chord(lo, hi), DIAGONAL if hi > 0 and hi > -lo * SKEW else FLAT
        slope, offset = chord(-hi, -lo)
        above = known_line(self.gate_range(v, ranges)) or chord(lo, hi)
        return above, known_line(ranges[self.twins[v]]) or (slope, -offset)

    def gate_range(self, v: int, ranges: list[Interval]) -> Interval:
        """Returns the range of the argument of a node's gate."""
        return (variable(v) + variable(self.twins[v])).range(ranges) if v in self.twins else ranges[v]

    def is_dead(self, v: int, ranges: list[Interval]) -> bool:
        return all(self.gate_range(w, ranges)[1] <= 0 for w in (v, self.twins.get(v, v)))

    def is_settled(self, v: int, ranges: list[Interval]) -> bool:
        """Says whether a node's range is left as it is."""
        pair = [self.gate_range(w, ranges) for w in (v, self.partners.get(v, v))]
        linear = all(lo >= 0 for lo, _ in pair) or all(hi <= 0 for _, hi in pair)
        return self.is_dead(v, ranges) or (linear and max(-ranges[v][0], ranges[v][1]) < WIDE)

    def is_open(self, v: int, ranges: list[Interval]) -> bool:
        return v not in self.twins and ranges[v][0] < 0 < ranges[v][1]

    def above(self, form: Form, ranges: list[Interval], slopes: Form | None = None, *, exact: bool = False) -> Form:
        """Returns a form of the inputs that is at least a form of the nodes."""
        while not form.below(self.inputs):
            v, c = form.terms[-1]
            if exact and not self.is_dead(v, ranges):
                require(v not in self.twins and (c < 0 or not self.is_open(v, ranges)), "an exact bound needs a chord")
            if slopes is not None and c < 0 and self.is_open(v, ranges):
                slope, offset = dict(slopes.terms).get(v - self.inputs, Fraction(0)), Fraction(0)
                require(0 <= slope <= 1, "a slope is not between 0 and 1")
            else:
                slope, offset = self.lines(v, ranges)[c < 0]
            form = Form(form.terms[:-1], form.const + c * offset) + c * slope * self.args[v]
        return form

    def propagate(self, ranges: list[Interval]) -> None:
        for v in [v for v in self.args if not self.is_settled(v, ranges)]:
            low = -self.above(-self.args[v], ranges).range(ranges)[1]
            ranges[v] = narrowed(ranges[v], (low, self.above(self.args[v], ranges).range(ranges)[1]))


@dataclass
class Box:
    ranges: list[Interval]
    live: list[int]
    splits: list[Form]  # over the circuit's variables


def shrunk(lines: list[Form], box: list[Interval]) -> list[Interval] | None:
    """Returns the part of a box where no line is seen to be negative, if there is one."""
    part = list(box)
    for line in lines * 3:
        room = line.range(part)[1]
        if room < 0:
            return None
        for k, slope in line.terms:
            lo, hi = part[k]
            part[k] = narrowed(part[k], (hi - room / slope, hi) if slope > 0 else (lo, lo - room / slope))
    return part


class Boxes:
    """The terms of one group, on their domain."""

    def __init__(self, net: Net, terms: list[list[Atom]], domain: list[Form]) -> None:
        self.net = net
        self.domain = domain
        self.terms = [[(value, strict) for value, strict in term if strict or value not in domain] for term in terms]

    def rows(self, term: int, box: Box) -> list[Form]:
        """Returns what is at least 0 where a term holds, over the nodes."""
        slanted = [row for row in self.domain if len(row.terms) != 1]
        atoms = [value for value, _ in self.terms[term]]
        return [form.at(self.net.values) for form in atoms + slanted + box.splits]

    def tighten(self, box: Box) -> None:
        inputs = box.ranges[: self.net.inputs]
        if all(hi - lo < math.inf for lo, hi in inputs) and all(lo <= hi for lo, hi in box.ranges):
            self.net.propagate(box.ranges)
        if any(lo > hi for lo, hi in box.ranges):
            box.live = []
        if not box.live or any(hi - lo == math.inf for lo, hi in inputs):
            return
        parts = {i: shrunk([self.net.above(row, box.ranges) for row in self.rows(i, box)], inputs) for i in box.live}
        left = {i: part for i, part in parts.items() if part is not None}
        box.live = list(left)
        for k, sides in enumerate(zip(*left.values(), strict=True)):
            box.ranges[k] = min(lo for lo, _ in sides), max(hi for _, hi in sides)

    def refute(self, box: Box, before: list[Interval], refutation: Json) -> None:
        multipliers = refutation.get("multipliers", [])
        exact = refutation.get("exact", False)
        slopes = read_form(refutation.get("slopes", []), len(self.net.args))
        weighted = combination(multipliers, self.rows(refutation["term"], box))
        require(exact or all(hi - lo < math.inf for lo, hi in before), "the box is not bounded")
        top = self.net.above(weighted, box.ranges, slopes, exact=exact).range(box.ranges if exact else before)[1]
        strict = any(strict and i in multipliers[::2] for i, (_, strict) in enumerate(self.terms[refutation["term"]]))
        require(top < 0 or (top == 0 and exact and strict), "a term is not refuted by its multipliers")
        box.live.remove(refutation["term"])

    def none_holds(self, box: Box) -> bool:
        values = [z3.Real(f"x{k}") for k in range(self.net.inputs)]
        rows = self.domain + box.splits
        for k, (lo, hi) in enumerate(box.ranges[: self.net.inputs]):
            rows += [variable(k) - constant(lo)] if isinstance(lo, Fraction) else []
            rows += [constant(hi) - variable(k)] if isinstance(hi, Fraction) else []
        for gate in self.net.circuit.gates:
            argument = expression(gate.args[1], values)
            values.append(z3.If(argument > 0, argument, 0))

        def holds(value: Form, strict: bool) -> z3.BoolRef:
            return expression(value, values) > 0 if strict else expression(value, values) >= 0

        solver = z3.SimpleSolver()
        solver.add([holds(row, False) for row in rows])
        solver.add(z3.Or([z3.And([holds(*atom) for atom in self.terms[i]]) for i in box.live]))
        return bool(solver.check() == z3.unsat)

    def parts(self, box: Box, branch: Json) -> list[Box]:
        """Returns the lower and the upper part of a split."""
        if branch["branch"] == "input":
            require(branch["input"] < self.net.inputs, "there is no such input")
            v, at, rows = branch["input"], Fraction(branch["at"]), []
        else:
            v, at = self.net.inputs + branch["gate"], Fraction(0)
            rows = [self.net.circuit.gates[branch["gate"]].args[1]]
            require(v not in self.net.twins, "a gate with a twin cannot be split")
        lo, hi = box.ranges[v]
        lower = Box(list(box.ranges), list(box.live), box.splits + [-row for row in rows])
        upper = replace(box, splits=box.splits + rows)
        lower.ranges[v] = lo, min(hi, at)
        upper.ranges[v] = max(lo, at), hi
        return [lower, upper]

    def check(self, branches: Json) -> None:
        ranges = box_of(self.net.inputs, self.domain) + [WHOLE_LINE] * len(self.net.args)
        stack = [Box(ranges, list(range(len(self.terms))), [])]
        for branch in map(spelled_out, branches):
            require(stack, "the tree of boxes goes on past its last leaf")
            box = stack.pop()
            before = box.ranges[: self.net.inputs]
            self.tighten(box)
            for refutation in branch.get("refutations", []):
                if refutation["term"] in box.live:
                    self.refute(box, before, refutation)
            if branch["branch"] in ("input", "neuron"):
                stack += self.parts(box, branch)
            else:
                require(not box.live or (branch["branch"] == "cases" and self.none_holds(box)), "a term is not refuted")
        require(not stack, "a part of the domain is not covered")


def spelled_out(branch: Json) -> Json:
    if isinstance(branch, list):
        return {"branch": "input", "input": branch[0], "at": branch[1]}
    return {"branch": branch} if isinstance(branch, str) else branch
