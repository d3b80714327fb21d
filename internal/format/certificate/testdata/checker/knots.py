"""The rule knots: the largest gap between two functions of one input."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, pairwise

from circuits import Circuit
from forms import Form, Interval, constant, require
from functions import Body

Values = Callable[[Fraction], list[Fraction]]


def value(form: Form, at: list[Fraction]) -> Fraction:
    return form.at([constant(x) for x in at]).const


def evaluate(circuit: Circuit, x: Fraction, gates: int) -> list[Fraction]:
    """Returns the input and the first so many gates."""
    values = [x]
    for gate in circuit.gates[:gates]:
        pick = max if gate.op == "max" else min
        values.append(pick(a.const + sum(c * values[v] for v, c in a.terms) for a in gate.args))
    return values


def bends(circuit: Circuit) -> set[Fraction]:
    """Returns at least the points where a gate bends: those where two of its arguments cross."""
    points = {Fraction(0)}
    for i, gate in enumerate(circuit.gates):
        marks = sorted({*points, min(points) - 1, max(points) + 1})
        values = [evaluate(circuit, x, i) for x in marks]
        for a, b in combinations(gate.args, 2):
            gaps = [value(a - b, v) for v in values]
            for (x0, y0), (x1, y1) in pairwise(zip(marks, gaps, strict=True)):
                if y0 != y1:
                    root = x0 - y0 * (x1 - x0) / (y1 - y0)
                    if (x0 <= root or x0 == marks[0]) and (root <= x1 or x1 == marks[-1]):
                        points.add(root)
    return points


def curve(body: Body) -> tuple[set[Fraction], Values]:
    if body.splines:
        knots = {x for spline in body.splines for x in spline.knots}
        return knots, lambda x: [value(spline.law(x), [x]) for spline in body.splines]
    circuit = body.continuous()
    return bends(circuit), lambda x: [value(f, evaluate(circuit, x, len(circuit.gates))) for f in circuit.outputs]


def largest_gaps(first: Body, second: Body, interval: Interval) -> list[Fraction]:
    first_knots, f = curve(first)
    second_knots, g = curve(second)

    def gaps(x: Fraction) -> list[Fraction]:
        return [a - b for a, b in zip(f(x), g(x), strict=True)]

    lo, hi = interval
    candidates = {Fraction(0), *first_knots, *second_knots, *(end for end in interval if isinstance(end, Fraction))}
    points = sorted(x for x in candidates if lo <= x <= hi)
    require(isinstance(lo, Fraction) or gaps(points[0] - 1) == gaps(points[0]), "the gap has no bound")
    require(isinstance(hi, Fraction) or gaps(points[-1] + 1) == gaps(points[-1]), "the gap has no bound")
    return [max(map(abs, column)) for column in zip(*map(gaps, points), strict=True)]
