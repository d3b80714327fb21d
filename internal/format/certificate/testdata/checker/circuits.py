"""Circuits: building, opening, and the normal form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from forms import WHOLE_LINE, Form, Interval, constant, ratio, require, variable, variables

SENSE = {"max": 1, "min": -1}
SMOOTH = {"product": 2, "power": 2, "exp": 1, "log": 1, "sin": 1, "cos": 1, "atan": 1, "tanh": 1, "erf": 1}  # arguments


@dataclass(frozen=True)
class Gate:
    op: str
    args: tuple[Form, ...]
    call: tuple[int, ...] = ()  # the callee and its output


@dataclass
class Circuit:
    inputs: int
    gates: list[Gate] = field(default_factory=list)
    outputs: list[Form] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.inputs + len(self.gates)

    def has(self, *ops: str) -> bool:
        return any(gate.op in ops for gate in self.gates)

    def used(self) -> set[int]:
        """Returns the variables that the outputs depend on."""
        used = {v for form in self.outputs for v, _ in form.terms}
        for i in reversed(range(len(self.gates))):
            if self.inputs + i in used:
                used.update(v for form in self.gates[i].args for v, _ in form.terms)
        return used

    def fold(self, start: Sequence[Form], take: Callable[[int, Gate], Form], *, every: bool) -> list[Form]:
        """Returns a form for each variable. take gets each gate, or each used one, over the earlier forms."""
        values = list(start)
        used = self.used()
        for i, gate in enumerate(self.gates):
            if every or self.inputs + i in used:
                values.append(take(i, Gate(gate.op, tuple(a.at(values) for a in gate.args), gate.call)))
            else:
                values.append(Form())
        return values

    def results(self, values: Sequence[Form]) -> list[Form]:
        return [form.at(values) for form in self.outputs]

    def ranges(self, box: Sequence[Interval]) -> list[Interval]:
        ranges = list(box)
        for gate in self.gates:
            los = [a.range(ranges)[0] for a in gate.args]
            his = [a.range(ranges)[1] for a in gate.args]
            if gate.op == "call":
                ranges.append(WHOLE_LINE)
            elif gate.op == "choice":
                ranges.append((min(los[1:]), max(his[1:])))
            else:
                pick = max if gate.op == "max" else min
                ranges.append((pick(los), pick(his)))
        return ranges

    def open(self, form: Form) -> tuple[str, list[Form]]:
        """Returns "max" or "min" and the forms that it is taken of, or "law" and none."""
        if form.below(self.inputs):
            return "law", []
        v, c = form.terms[-1]
        gate = self.gates[v - self.inputs]
        require(gate.op in SENSE, "only a maximum or minimum opens")
        rest = Form(form.terms[:-1], form.const)
        return "max" if SENSE[gate.op] * c > 0 else "min", [rest + c * a for a in gate.args]


def winners(op: str, args: Iterable[Form]) -> list[Form]:
    """Keeps the winner among arguments that differ only in their constants, and orders the rest."""
    return sorted({a.terms: a for a in sorted(args, reverse=op == "min")}.values())


class Builder(Circuit):
    def __init__(self, inputs: int) -> None:
        super().__init__(inputs)
        self.known: dict[Gate, Form] = {}

    def add(self, gate: Gate) -> Form:
        if gate.op in SENSE:
            gate = Gate(gate.op, tuple(winners(gate.op, gate.args)))
            if len(gate.args) == 1:
                return gate.args[0]
        elif gate.op == "choice":
            condition, then, otherwise = gate.args
            if not condition.terms or then == otherwise:
                return then if condition.const >= 0 else otherwise
        elif gate.op == "product":
            for factor, other in (gate.args, gate.args[::-1]):
                if not factor.terms:
                    return factor.const * other
        if gate not in self.known:
            self.known[gate] = variable(self.size)
            self.gates.append(gate)
        return self.known[gate]

    def copy(self, other: Circuit, inputs: Sequence[Form] | None = None) -> list[Form]:
        """Adds all gates of another circuit, and returns a form for each of its variables."""
        start = variables(self.inputs) if inputs is None else inputs
        return other.fold(start, lambda _, gate: self.add(gate), every=True)

    def require_built(self, other: Circuit, forms: list[Form]) -> None:
        require(other.results(self.copy(other)) == forms, "the result is not built as the rule says")


class Normal:
    """The table of atoms."""

    def __init__(self, inputs: int) -> None:
        self.atoms = Builder(inputs)
        self.relus: dict[Form, tuple[Form, Form]] = {}  # the argument and the atom, by the argument scaled to lead 1

    def relu(self, u: Form) -> Form:
        if not u.terms:
            return constant(max(u.const, Fraction(0)))
        scaled = (1 / u.terms[0][1]) * u
        if scaled not in self.relus:
            self.relus[scaled] = u, variable(self.atoms.size)
            self.atoms.gates.append(Gate("max", (Form(), u)))
        w, atom = self.relus[scaled]
        c = ratio(u, w)
        assert c is not None
        return c * atom if c > 0 else u - c * atom

    def extremum(self, op: str, args: Sequence[Form]) -> Form:
        sense = SENSE[op]
        if len(args) == 2:
            return args[0] + sense * self.relu(sense * (args[1] - args[0]))
        kept = winners("max", [sense * a for a in args])
        if len(kept) == 2:
            return sense * self.extremum("max", kept)
        return sense * (kept[0] + self.atoms.add(Gate("max", tuple(a - kept[0] for a in kept))))

    def values(self, circuit: Circuit) -> list[Form]:
        return circuit.fold(variables(circuit.inputs), lambda _, g: self.extremum(g.op, g.args), every=False)

    def read(self, circuit: Circuit) -> list[Form]:
        return circuit.results(self.values(circuit))

    def laws(self, op: str, form: Form) -> set[Form] | None:
        """Returns the laws of which a normal form is the maximum, or the minimum, if it is."""
        seen = {form}
        pending = [form]
        while pending:
            kind, args = self.atoms.open(pending.pop())
            if kind not in ("law", op):
                return None
            pending.extend(set(args) - seen)
            seen.update(args)
        return {f for f in seen if f.below(self.atoms.inputs)}

    def same(self, f: Form, g: Form) -> bool:
        return f == g or any(self.laws(op, f) and self.laws(op, f) == self.laws(op, g) for op in SENSE)
