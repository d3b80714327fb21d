"""The rule regrid: a range for the difference of two grids."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise, product

from forms import Interval, require
from functions import Grid

Side = tuple[Fraction, Fraction]


class Cell:
    """One output of a grid on the cell that holds a box, and the box as fractions of that cell."""

    def __init__(self, grid: Grid, output: int, box: list[Side]) -> None:
        self.multilinear = grid.multilinear
        self.sides: list[Side] = []
        lowest, strides = 0, []
        for k, (axis, (lo, hi)) in enumerate(zip(grid.axes, box, strict=True)):
            require(not any(lo < line < hi for line in axis) or len(axis) == 1, "the cuts leave out a line")
            if len(axis) == 1:
                self.sides.append((Fraction(0), Fraction(0)))
                strides.append(0)
                continue
            i = min(max(bisect_right(axis, lo) - 1, 0), len(axis) - 2)
            a, b = axis[i : i + 2]
            self.sides.append(((min(max(lo, a), b) - a) / (b - a), (min(max(hi, a), b) - a) / (b - a)))
            lowest += i * grid.stride(k)
            strides.append(grid.stride(k))
        self.differences = {
            axes: sum(
                (-1) ** (len(axes) - len(some)) * grid.values[output][lowest + sum(strides[k] for k in some)]
                for some in subsets(axes)
            )
            for axes in subsets(tuple(range(len(box))))
        }

    def corners(self) -> Iterator[Fraction]:
        weight = math.prod if self.multilinear else min
        for t in product(*self.sides):
            yield sum(d * weight([Fraction(1), *(t[k] for k in axes)]) for axes, d in self.differences.items())

    def creases(self, multilinear: bool) -> Side:
        terms = [
            d * max(sum(pair_gap(self.sides[i], self.sides[j], multilinear) for j in axes if j != i) for i in axes)
            for axes, d in self.differences.items()
            if len(axes) > 1
        ]
        return Fraction(sum(min(term, 0) for term in terms)), Fraction(sum(max(term, 0) for term in terms))


def subsets(items: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for size in range(len(items) + 1):
        yield from combinations(items, size)


def chord(p: Fraction, q: Fraction) -> Fraction:
    return abs(p * q / (p - q)) if p * q < 0 else Fraction(0)


def pair_gap(s: Side, t: Side, multilinear: bool) -> Fraction:
    low, high = s[0] - t[0], s[1] - t[1]
    enters, leaves = (chord(end, s[1] - t[0]) + chord(end, s[0] - t[1]) for end in (low, high))
    length = min(s[1], t[1]) - max(s[0], t[0])
    if not multilinear or length <= 0:
        return max(enters, leaves, chord(low, high))
    bulge = length**3 / ((s[1] - s[0]) * (t[1] - t[0]))
    return max(enters, leaves) + max(Fraction(0), bulge - abs(enters - leaves)) ** 2 / (4 * bulge)


def with_axes_of(source: Grid, result: Grid) -> Grid:
    """Returns the result with an axis of one number for each axis of the source that it lacks."""
    left = list(zip(result.through, result.axes, strict=True))
    axes = [
        left.pop()[1] if left and left[-1][0] == form else axis[:1]
        for form, axis in reversed(list(zip(source.through, source.axes, strict=True)))
    ]
    require(not left and not result.multilinear, "the result is not a grid of triangles on the source's axes")
    return Grid(axes[::-1], source.through, result.values)


def gaps(source: Grid, result: Grid, output: int, cuts: list[list[Fraction]], box: list[Interval]) -> Iterator[Side]:
    """Yields a range of the result minus the source for each box between the cuts."""
    result = with_axes_of(source, result)
    for form, a, b, lines in zip(source.through, source.axes, result.axes, cuts, strict=True):
        lo, hi = (min(max(end, min(a[0], b[0])), max(a[-1], b[-1])) for end in form.range(box))
        require(lines[0] <= lo and hi <= lines[-1], "the domain reaches beyond the cuts")
    for sides in product(*(list(pairwise(lines)) or [(lines[0], lines[0])] for lines in cuts)):
        before, after = Cell(source, output, list(sides)), Cell(result, output, list(sides))
        corners = [y - x for x, y in zip(before.corners(), after.corners(), strict=True)]
        below, above = after.creases(source.multilinear)
        if not source.multilinear:
            least, most = before.creases(False)
            below, above = below - most, above - least
        yield min(corners) + below, max(corners) + above
