"""Enclosures of a circuit and of its first two derivatives, in mpmath's interval arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from mpmath import iv, libmp

from circuits import SENSE, Circuit, Gate
from forms import Form, Scalar, require

Ends = Any  # an interval of mpmath, which has no types

iv.prec = 128  # the series of erf cancels up to 52 bits, and the rest must still beat floats


@dataclass(frozen=True)
class Span:
    """An interval, or None for a number that may not exist."""

    ends: Ends = None

    @classmethod
    def of(cls, x: Scalar) -> Span:
        return cls(iv.mpf(x.numerator) / x.denominator)

    def __bool__(self) -> bool:
        return self.ends is not None

    def __add__(self, other: Span) -> Span:
        return Span(self.ends + other.ends) if self and other else Span()

    def __neg__(self) -> Span:
        return self * Span.of(-1)

    def __sub__(self, other: Span) -> Span:
        return self + -other

    def __mul__(self, other: Span) -> Span:
        if any(factor and factor.ends == 0 for factor in (self, other)):
            return ZERO
        return Span(self.ends * other.ends) if self and other else Span()

    def __pow__(self, p: Scalar) -> Span:
        if not self:
            return self
        if p < 0:
            divisor = self**-p
            return Span() if 0 in divisor.ends else Span(1 / divisor.ends)
        if p.denominator == 1:
            return Span(self.ends**p.numerator)
        return self.rising(lambda x: exp(Span.of(p).ends * iv.log(x)) if x > 0 else ZERO.ends)

    def rising(self, f: Callable[[Ends], Ends]) -> Span:
        return Span(iv.mpf([f(self.ends.a).a, f(self.ends.b).b])) if self else self

    def join(self, other: Span, low: Callable[..., Ends], high: Callable[..., Ends]) -> Span:
        if not (self and other):
            return Span()
        return Span(iv.mpf([low(self.ends.a, other.ends.a), high(self.ends.b, other.ends.b)]))

    def hull(self, other: Span) -> Span:
        return self.join(other, min, max)

    def meet(self, other: Span) -> Span:
        """Returns what two spans for one number have in common. An undefined second one says nothing."""
        return self.join(other, max, min) if other else self

    def finite(self) -> bool:
        return bool(self) and -iv.inf < self.ends.a and self.ends.b < iv.inf

    def fractions(self) -> tuple[Fraction, Fraction]:
        require(self.finite(), "a value may not exist, or has no bound")
        lo, hi = (Fraction(*map(int, libmp.to_rational(end))) for end in self.ends._mpi_)
        return lo, hi


ZERO, ONE, TWO = map(Span.of, range(3))


def exp(x: Ends) -> Ends:
    far = 1000  # beyond floats; a tower of exponentials would take all memory
    lo = iv.exp(min(x.a, far)).a if x.a > -far else 0
    hi = iv.exp(max(x.b, -far)).b if x.b < far else iv.inf
    return iv.mpf([lo, hi])


def erf(x: Ends) -> Ends:
    """Sums the Taylor series at a point. It alternates, so once its terms fall, the last one bounds the rest."""
    if x < 0:
        return -erf(-x)
    if x > 6:
        return iv.mpf([erf(iv.mpf(6)).a, 1])
    result, term, k = x, x, 0
    while k <= (x * x).b or abs(term).b > 2.0**-80:
        k += 1
        term *= -x * x / k
        result += term / (2 * k + 1)
    return (result + term * iv.mpf([-1, 1])) * 2 / iv.sqrt(iv.pi)


@dataclass(frozen=True)
class Jet:
    value: Span = Span()
    slope: Span = Span()
    curvature: Span = Span()

    def scaled(self, factor: Scalar) -> Jet:
        c = Span.of(factor)
        return Jet(c * self.value, c * self.slope, c * self.curvature)


def elementary(gate: Gate, u: Span) -> Jet:
    """Returns a gate's function and its two derivatives on a span that is defined."""
    match gate.op:
        case "exp":
            y = Span(exp(u.ends))
            return Jet(y, y, y)
        case "log":
            return Jet(u.rising(iv.log), u**-1, -(u**-2)) if u.ends.a > 0 else Jet()
        case "sin" | "cos":
            sin, cos = Span(iv.sin(u.ends)), Span(iv.cos(u.ends))
            return Jet(sin, cos, -sin) if gate.op == "sin" else Jet(cos, -sin, -cos)
        case "atan":
            slope = (ONE + u**2) ** -1
            return Jet(Span(iv.make_mpf(libmp.libmpi.mpi_atan(u.ends._mpi_, iv.prec))), slope, -TWO * u * slope**2)
        case "tanh":
            y = u.rising(lambda x: 1 - 2 / (exp(2 * x) + 1))
            return Jet(y, ONE - y**2, -TWO * y * (ONE - y**2))
        case "erf":
            slope = Span(exp(-(u.ends**2)) * 2 / iv.sqrt(iv.pi))
            return Jet(u.rising(erf), slope, -TWO * u * slope)
        case "power":
            p = gate.args[1].const
            if p.denominator > 1 and u.ends.a <= 0:
                return Jet(u**p)
            return Jet(u**p, Span.of(p) * u ** (p - 1), Span.of(p * (p - 1)) * u ** (p - 2))
    return Jet()


def larger(a: Jet, b: Jet) -> Jet:
    if a.value.ends.a >= b.value.ends.b:
        return a
    if b.value.ends.a >= a.value.ends.b:
        return b
    return Jet(a.value.join(b.value, max, max), a.slope.hull(b.slope))


def form_jet(form: Form, jets: Sequence[Jet]) -> Jet:
    jet = Jet(Span.of(form.const), ZERO, ZERO)
    for v, c in form.terms:
        term = jets[v].scaled(c)
        jet = Jet(jet.value + term.value, jet.slope + term.slope, jet.curvature + term.curvature)
    return jet


def gate_jet(gate: Gate, args: Sequence[Jet]) -> Jet:
    if gate.op == "choice" and args[0].value:
        condition, then, otherwise = args
        if condition.value.ends.a >= 0:
            return then
        return otherwise if condition.value.ends.b < 0 else Jet(then.value.hull(otherwise.value))
    if gate.op == "call" or not all(a.value for a in args):
        return Jet()
    if gate.op in SENSE:
        return reduce(larger, (a.scaled(SENSE[gate.op]) for a in args)).scaled(SENSE[gate.op])
    u, v = args[0], args[-1]
    if gate.op == "product":
        curvature = u.curvature * v.value + TWO * u.slope * v.slope + u.value * v.curvature
        return Jet(u.value * v.value, u.slope * v.value + u.value * v.slope, curvature)
    f = elementary(gate, u.value)
    return Jet(f.value, f.slope * u.slope, f.curvature * u.slope**2 + f.slope * u.curvature) if f.value else Jet()


def curve_jet(curve: Circuit, x: Span) -> Jet:
    """Encloses a circuit of one input and one output."""
    jets = [Jet(x, ONE, ZERO)]
    for gate in curve.gates:
        jets.append(gate_jet(gate, [form_jet(a, jets) for a in gate.args]))
    return form_jet(curve.outputs[0], jets)
