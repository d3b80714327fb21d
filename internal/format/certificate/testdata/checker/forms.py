"""Affine forms, intervals, and the tests that the rules share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

Json = Any
Scalar = Fraction | int
Interval = tuple[Fraction | float, Fraction | float]  # a float is an infinity
WHOLE_LINE: Interval = (-math.inf, math.inf)


class InvalidError(Exception):
    """The certificate does not prove its claim."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise InvalidError(reason)


@dataclass(frozen=True, order=True)
class Form:
    """Pairs of variable and coefficient, and a constant. They compare in the manual's order."""

    terms: tuple[tuple[int, Fraction], ...] = ()
    const: Fraction = Fraction(0)

    def __add__(self, other: Form) -> Form:
        return total([(1, self), (1, other)])

    def __sub__(self, other: Form) -> Form:
        return total([(1, self), (-1, other)])

    def __rmul__(self, factor: Scalar) -> Form:
        return total([(factor, self)])

    def __neg__(self) -> Form:
        return -1 * self

    def at(self, values: Sequence[Form]) -> Form:
        """Returns the form with a value in place of each variable."""
        return total([(c, values[v]) for v, c in self.terms], self.const)

    def below(self, count: int) -> bool:
        """Says whether the form reads only the first so many variables."""
        return not self.terms or self.terms[-1][0] < count

    def range(self, box: Sequence[Interval]) -> Interval:
        lo: Fraction | float = self.const
        hi: Fraction | float = self.const
        for v, c in self.terms:
            ends = sorted(c * end for end in box[v])
            lo += ends[0]
            hi += ends[1]
        return lo, hi


def total(parts: Iterable[tuple[Scalar, Form]], const: Scalar = 0) -> Form:
    coefs: dict[int, Fraction] = {}
    for factor, form in parts:
        const += factor * form.const
        for v, c in form.terms:
            coefs[v] = coefs.get(v, 0) + factor * c
    return Form(tuple(sorted((v, c) for v, c in coefs.items() if c)), Fraction(const))


def constant(c: Scalar | str) -> Form:
    return Form((), Fraction(c))


def variable(v: int) -> Form:
    return Form(((v, Fraction(1)),))


def variables(count: int) -> list[Form]:
    return [variable(v) for v in range(count)]


def read_form(items: Json, count: int) -> Form:
    """Reads a form of so many variables."""
    const = items[-1] if len(items) % 2 else 0
    pairs = [(items[i], Fraction(items[i + 1])) for i in range(0, len(items) - 1, 2)]
    require(all(0 <= v < count for v, _ in pairs), "a form reads a variable that does not exist")
    return total([(c, variable(v)) for v, c in pairs], Fraction(const))


def read_forms(items: Json, count: int) -> list[Form]:
    return [read_form(item, count) for item in items]


def read_matrix(rows: Json, constants: Json, inputs: int, sign: int) -> list[Form]:
    return [
        total([(sign * Fraction(a), x) for a, x in zip(row, variables(inputs), strict=True)], Fraction(c))
        for row, c in zip(rows, constants, strict=True)
    ]


def box_of(inputs: int, rows: Iterable[Form]) -> list[Interval]:
    box = [WHOLE_LINE] * inputs
    for row in rows:
        if len(row.terms) == 1:
            v, c = row.terms[0]
            lo, hi = box[v]
            end = -row.const / c
            box[v] = (max(lo, end), hi) if c > 0 else (lo, min(hi, end))
    return box


def combination(multipliers: Json, forms: Sequence[Form]) -> Form:
    weights = read_form(multipliers, len(forms))
    require(weights.const == 0 and all(c > 0 for _, c in weights.terms), "multipliers must be positive")
    return weights.at(forms)


def average(weights: Json, forms: Sequence[Form]) -> Form:
    require(sum(map(Fraction, weights[1::2])) == 1, "an average must add up to 1")
    return combination(weights, forms)


def follows(u: Form, multipliers: Json, rows: Sequence[Form], box: Sequence[Interval]) -> bool:
    return (u - combination(multipliers, rows)).range(box)[0] >= 0


def move(form: Form, moves: list[Fraction]) -> Fraction:
    return sum((abs(c) * moves[v] for v, c in form.terms), Fraction(0))


def ratio(u: Form, w: Form) -> Fraction | None:
    """Returns c where u = c w, if neither is constant and there is one."""
    if not u.terms or not w.terms:
        return None
    c = u.terms[0][1] / w.terms[0][1]
    return c if c * w == u else None
