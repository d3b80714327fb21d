"""Meshes, and the rule stars. The simplices are tested more slowly than the manual says, against all points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from forms import Form, Interval, Json, constant, read_forms, require, total, variables

Point = list[Fraction]


def value(form: Form, point: Point) -> Fraction:
    return form.at([constant(x) for x in point]).const


@dataclass
class Mesh:
    points: list[Point]
    simplices: list[list[int]]
    through: list[Form]
    values: list[list[Fraction]]

    def barycentric(self, corners: list[int]) -> list[Form]:
        """Returns the form of each corner, by Gauss-Jordan elimination."""
        forms = [constant(1), *variables(len(self.through))]
        for i, corner in enumerate(corners):
            point = self.points[corner]
            pivots = [j for j in range(i, len(forms)) if value(forms[j], point)]
            require(pivots, "a simplex is flat")
            pivot = forms.pop(pivots[0])
            pivot = (1 / value(pivot, point)) * pivot
            forms = [form - value(form, point) * pivot for form in forms]
            forms.insert(i, pivot)
        return forms

    def pieces(self) -> list[tuple[list[Form], list[Form]]]:
        """Returns the rows and the laws of each simplex."""
        pieces = []
        for corners in self.simplices:
            rows = [form.at(self.through) for form in self.barycentric(corners)]
            pieces.append(
                (rows, [total((y[v], row) for v, row in zip(corners, rows, strict=True)) for y in self.values])
            )
        return pieces

    def require_triangulation(self) -> None:
        first = [self.points[v] for v in self.simplices[0]]
        centre = [sum(axis, Fraction(0)) / len(first) for axis in zip(*first, strict=True)]
        facets = defaultdict(list)
        for s, corners in enumerate(self.simplices):
            forms = self.barycentric(corners)
            require(s == 0 or any(value(form, centre) < 0 for form in forms), "the simplices overlap")
            for v, form in zip(corners, forms, strict=True):
                facets[frozenset(corners) - {v}].append((v, form))
        used = {v for corners in self.simplices for v in corners}
        for (_, form), *others in facets.values():
            if others:
                require(len(others) == 1 and value(form, self.points[others[0][0]]) < 0, "the simplices overlap")
            else:
                require(all(value(form, self.points[v]) >= 0 for v in used), "the simplices fill no convex set")

    def sums(self, levels: list[Fraction], box: Sequence[Interval], relu: Callable[[Form], Form]) -> list[Form]:
        """Returns, by output, the level plus the sum of hats."""

        def star(face: frozenset[int]) -> list[list[int]]:
            return [corners for corners in self.simplices if face <= set(corners)]

        def link(face: frozenset[int]) -> set[int]:
            return {u for corners in star(face) for u in corners} - face

        @cache
        def share(face: frozenset[int], w: int) -> Form:
            first = star(face)[0]
            law = self.barycentric(first)[first.index(w)] if len(face) > 1 else constant(1)
            rest = total((value(law, self.points[u]), share(face | {u}, u)) for u in link(face))
            return relu(law.at(self.through) - rest)

        def counts(v: int) -> bool:
            around = link(frozenset([v]))
            for k, x in enumerate(self.through):
                lo, hi = x.range(box)
                if self.points[v][k] < lo and all(self.points[u][k] <= lo for u in around):
                    return False
                if self.points[v][k] > hi and all(self.points[u][k] >= hi for u in around):
                    return False
            return bool(around)

        hats = {v: share(frozenset([v]), v) for v in range(len(self.points)) if counts(v)}
        return [
            total(((y[v] - level, hat) for v, hat in hats.items()), level)
            for y, level in zip(self.values, levels, strict=True)
        ]


def read_mesh(data: Json, inputs: int) -> Mesh:
    points, values = ([list(map(Fraction, row)) for row in data[key]] for key in ("points", "values"))
    mesh = Mesh(points, data["simplices"], read_forms(data["through"], inputs), values)
    n = len(mesh.through)
    fits = all(len(p) == n for p in points) and all(len(y) == len(points) for y in values)
    joined = all(len(corners) == n + 1 and max(corners) < len(points) for corners in mesh.simplices)
    require(n in (2, 3) and mesh.simplices and fits and joined, "a mesh's parts do not fit together")
    return mesh
