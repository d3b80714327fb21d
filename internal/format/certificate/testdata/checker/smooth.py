"""The rules smooth and shift."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

from circuits import SENSE, Builder, Circuit, Gate
from enclosures import ZERO, Jet, Span, curve_jet, form_jet, gate_jet
from forms import Form, Interval, Json, constant, move, require, total, variable, variables
from functions import Body, Function, Spline, read_circuit, read_spline

SQUARE = Circuit(1, [Gate("power", (variable(0), constant(2)))], [variable(1)])
HALVINGS = 8  # of a stretch that fails: ranges here are narrower than hinge's, so the outer stretches differ


def bounded(interval: Interval) -> tuple[Fraction, Fraction]:
    lo, hi = interval
    require(isinstance(lo, Fraction) and isinstance(hi, Fraction), "the box is not bounded")
    return Fraction(lo), Fraction(hi)


def between(lo: Fraction, hi: Fraction) -> Span:
    return Span.of(lo).hull(Span.of(hi))


@dataclass
class Curve:
    function: Circuit
    spline: Spline
    evidence: Json

    def bound_on(self, lo: Fraction, hi: Fraction) -> Fraction:
        """Returns the curve's bound, once it is shown to hold on an interval."""
        bound = Fraction(self.evidence["bound"])

        @cache
        def at(x: Fraction) -> tuple[Span, Span]:
            s = Span.of(self.spline.law(x).at([constant(x)]).const)
            return s, curve_jet(self.function, Span.of(x)).value - s

        def holds(a: Fraction, b: Fraction, halvings: int) -> bool:
            jet, width = curve_jet(self.function, between(a, b)), Span.of(b - a)
            sag = (jet.slope - jet.slope) * Span.of((b - a) / 4)
            sag = sag.meet(-jet.curvature * width**2 * between(Fraction(0), Fraction(1, 8)))
            gap = (jet.value - at(a)[0].hull(at(b)[0])).meet(at(a)[1].hull(at(b)[1]) + sag)
            if gap.finite() and max(map(abs, gap.fractions())) <= bound:
                return True
            middle = (a + b) / 2
            return halvings > 0 and holds(a, middle, halvings - 1) and holds(middle, b, halvings - 1)

        inner = {x for x in [*map(Fraction, self.evidence.get("points", [])), *self.spline.knots] if lo < x < hi}
        stretches = pairwise([lo, *sorted(inner), hi])
        require(all(holds(a, b, HALVINGS) for a, b in stretches), "a spline may be further from its curve")
        return bound

    def slopes(self) -> list[Fraction]:
        return [dict(law.terms).get(0, Fraction(0)) for law in self.spline.laws]

    def hinges(self, built: Builder, u: Form) -> Form:
        changes = [after - before for before, after in pairwise(self.slopes())]
        relus = [built.add(Gate("max", (Form(), u - constant(knot)))) for knot in self.spline.knots]
        return self.spline.laws[0].at([u]) + total(zip(changes, relus, strict=True))


def to_splines(step: Json, a: Circuit, b: Body, box: list[Interval]) -> list[Fraction]:
    require(b.splines, "the step does not lead to splines")
    bounds = []
    for output, spline, evidence in zip(a.outputs, b.splines, step.get("curves", []), strict=True):
        built = Builder(1)
        built.outputs = [output.at(built.copy(a))]
        bounds.append(Curve(built, spline, evidence).bound_on(*bounded(box[0])))
    return bounds


def argument_ranges(
    outer: Circuit, curves: list[Curve], divisions: list[int], box: list[Interval], domain: list[Form]
) -> dict[tuple[int, int], Span]:
    """Returns the range of each argument, by gate and position."""
    sides = []
    for (lo, hi), n in zip(map(bounded, box), divisions[: len(box)], strict=True):
        require(n > 0, "an input has no parts")
        sides.append(list(pairwise(lo + (hi - lo) * i / n for i in range(n + 1))))
    ranges: dict[tuple[int, int], Span] = {}
    for part in product(*sides):
        if any(row.range(part)[1] < 0 for row in domain):
            continue
        jets = [Jet(between(*side), ZERO, ZERO) for side in part]
        for i, gate in enumerate(outer.gates):
            args = [form_jet(a, jets) for a in gate.args]
            for k, arg in enumerate(args):
                ranges[i, k] = ranges.get((i, k), arg.value).hull(arg.value)
            jet = curve_jet(curves[gate.call[0]].function, args[0].value) if gate.call else gate_jet(gate, args)
            jets.append(Jet(jet.value, ZERO, ZERO))
    return ranges


def to_circuit(step: Json, a: Circuit, b: Circuit, box: list[Interval], domain: list[Form]) -> list[Fraction]:
    curves = [Curve(read_circuit(c["function"], Body()), read_spline(c["spline"]), c) for c in step.get("curves", [])]
    require(all(c.function.inputs == len(c.function.outputs) == 1 for c in curves), "a curve has several values")
    outer = read_circuit(step["outer"], Body(callees=[Function(1, 1, [], Body())] * len(curves)))
    require(outer.inputs == a.inputs, "the outer circuit has the wrong number of inputs")
    unfolded, built = Builder(a.inputs), Builder(a.inputs)

    def unfold(_: int, gate: Gate) -> Form:
        if not gate.call:
            return unfolded.add(gate)
        function = curves[gate.call[0]].function
        return function.results(unfolded.copy(function, gate.args))[0]

    unfolded.require_built(a, outer.results(outer.fold(variables(a.inputs), unfold, every=False)))
    ranges = argument_ranges(outer, curves, step.get("divisions", []), box, domain)
    products = {p["gate"]: p for p in step.get("products", [])}
    moves = [Fraction(0)] * outer.size

    def reach(i: int, k: int, centre: Fraction = Fraction(0)) -> Fraction:
        return max(abs(end - centre) for end in ranges[i, k].fractions())

    def multiply(i: int, u: Form, v: Form, m: Fraction, n: Fraction) -> tuple[Form, Fraction]:
        square, s = curves[products[i]["curve"]], Fraction(products[i]["scale"])
        c, d = map(Fraction, products[i]["centres"])
        require(s > 0 and square.function == SQUARE, "a product needs a positive scale and the curve of a square")
        radius = s * (reach(i, 0, c) + m) + reach(i, 1, d) + n
        p, q = s * (u - constant(c)), v - constant(d)
        squares = square.hinges(built, p + q) - square.hinges(built, p - q)
        value = total([(1 / (4 * s), squares), (d, u), (c, v)], -c * d)
        return value, square.bound_on(-radius, radius) / (2 * s) + reach(i, 0) * n + (reach(i, 1) + n) * m

    def take(i: int, gate: Gate) -> Form:
        moved = [move(arg, moves) for arg in outer.gates[i].args]
        if gate.op == "product":
            value, moves[a.inputs + i] = multiply(i, gate.args[0], gate.args[1], moved[0], moved[1])
            return value
        if gate.call:
            curve = curves[gate.call[0]]
            u, (lo, hi) = gate.args[0], ranges[i, 0].fractions()
            moves[a.inputs + i] = max(map(abs, curve.slopes())) * moved[0] + curve.bound_on(lo, hi)
            if "floor" in curve.evidence:
                floor = constant(curve.evidence["floor"])
                require(floor.const <= lo, "an argument may be below its floor")
                u = floor + built.add(Gate("max", (Form(), u - floor)))
            return curve.hinges(built, u)
        require(gate.op in SENSE or (gate.op == "choice" and not any(moved)), "a gate cannot be replaced")
        moves[a.inputs + i] = max(moved)
        return built.add(gate)

    built.require_built(b, outer.results(outer.fold(variables(a.inputs), take, every=False)))
    return [move(form, moves) for form in outer.outputs]


def shifted(a: Body, by: list[Fraction]) -> Body:
    if a.splines:
        pairs = zip(a.splines, by, strict=True)
        return Body(splines=[Spline(s.knots, [law + constant(c) for law in s.laws]) for s, c in pairs])
    if a.grid:
        values = [[y + c for y in output] for output, c in zip(a.grid.values, by, strict=True)]
        return Body(grid=replace(a.grid, values=values))
    require(not a.layers, "a network cannot be shifted")
    circuit = a.gates()
    outputs = [form + constant(c) for form, c in zip(circuit.outputs, by, strict=True)]
    return replace(a, circuit=replace(circuit, outputs=outputs))
