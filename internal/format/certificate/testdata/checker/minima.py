"""The rule minima: a lattice as a signed sum of minima."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from circuits import Circuit
from forms import Form, require, total, variable

Monomial = tuple[int, ...]  # the numbers of laws, ascending
Polynomial = dict[Monomial, int]


def add(p: Polynomial, monomial: Monomial, coef: int) -> None:
    p[monomial] = p.get(monomial, 0) + coef
    if not p[monomial]:
        del p[monomial]


def add_by_relation(p: Polynomial, monomial: Monomial, coef: int, weights: Sequence[Fraction]) -> None:
    high = [j for j, weight in zip(monomial, weights, strict=True) if weight > 0]
    require(high and sum(weights) == 0, "that is no relation")
    for size in range(1, len(high) + 1):
        for subset in combinations(high, size):
            add(p, tuple(j for j in monomial if j not in subset), coef if size % 2 else -coef)


class Expansion:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.laws: list[Form] = []
        self.number_laws(circuit.outputs[0])
        self.sum = self.times({(): 1}, circuit.outputs[0])

    def number_laws(self, form: Form) -> None:
        kind, args = self.circuit.open(form)
        if kind == "law" and form not in self.laws:
            self.laws.append(form)
        for a in args:
            self.number_laws(a)

    def dependency(self, monomial: Monomial) -> list[Fraction] | None:
        """Finds the weights by elimination. Each vector is a gradient and a 1, followed by its weights."""
        one = self.circuit.inputs
        reduced: list[Form] = []
        for i, j in enumerate(monomial):
            vector = self.laws[j] + variable(one) + variable(one + 1 + i)
            for earlier in reduced:
                pivot, lead = earlier.terms[0]
                vector -= (dict(vector.terms).get(pivot, 0) / lead) * earlier
            if vector.terms[0][0] > one:
                sign = 1 if (vector.const or vector.terms[0][1]) > 0 else -1
                return [sign * dict(vector.terms).get(one + 1 + k, Fraction(0)) for k in range(len(monomial))]
            reduced.append(vector)
        return None

    def times(self, p: Polynomial, form: Form) -> Polynomial:
        kind, args = self.circuit.open(form)
        product: Polynomial = {}
        if kind == "min":
            for a in args:
                p = self.times(p, a)
            return p
        if kind == "max":
            p = dict(p)
            for a in args:
                for monomial, coef in self.times(p, a).items():
                    add(product, monomial, coef)
                    add(p, monomial, -coef)
            return product
        law = self.laws.index(form)
        for monomial, coef in p.items():
            longer = tuple(sorted({*monomial, law}))
            weights = self.dependency(longer) if longer != monomial else None
            if weights:
                add_by_relation(product, longer, coef, weights)
            else:
                add(product, longer, coef)
        return product

    def apply(self, monomial: Monomial, weights: Sequence[Fraction]) -> Form:
        """Replaces a monomial by a relation, and returns the weighted sum, which must not be negative."""
        add_by_relation(self.sum, monomial, self.sum.pop(monomial), weights)
        return total(zip(weights, [self.laws[j] for j in monomial], strict=True))
