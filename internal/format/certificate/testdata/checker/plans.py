"""Plans and identities, the evidence of the rule normal."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from circuits import SENSE, Gate, Normal
from forms import Form, Json, require, total


def pairs_of(n: int) -> list[tuple[int, int]]:
    """Lists the pairs by their numbers."""
    return [(i, j) for j in range(n) for i in range(j)]


def classes(terms: Sequence[tuple[Fraction, Sequence[int]]]) -> dict[tuple[Fraction, ...], Fraction]:
    """Adds up multiples of |v| by the direction of v."""
    sums: dict[tuple[Fraction, ...], Fraction] = {}
    for c, v in terms:
        lead = next((x for x in v if x), 0)
        if lead:
            direction = tuple(Fraction(x, lead) for x in v)
            sums[direction] = sums.get(direction, 0) + c * abs(lead)
    return {direction: c for direction, c in sums.items() if c}


@dataclass
class Identity:
    n: int
    linear: list[Fraction]
    terms: list[tuple[Fraction, list[int]]]

    def right_in_order(self, rank: Sequence[int]) -> bool:
        """Checks the cone where x[i] has rank[i] values above it."""
        points = [[int(min(rank[i], rank[j]) < k) for i, j in pairs_of(self.n)] for k in range(1, self.n + 1)]
        profiles = [(c, [sum(a * b for a, b in zip(t, m, strict=True)) for m in points]) for c, t in self.terms]
        if any(profile[-1] for _, profile in profiles) or any(min(d) < 0 for d in classes(profiles)):
            return False
        return all(
            sum(c * x for c, x in zip(self.linear, m, strict=True)) + sum(c * abs(p[k]) for c, p in profiles) == 1
            for k, m in enumerate(points)
        )

    def unchanged_by(self, image: Sequence[int]) -> bool:
        pairs = pairs_of(self.n)
        moved = [pairs.index((min(image[i], image[j]), max(image[i], image[j]))) for i, j in pairs]
        terms = [(c, [t[p] for p in moved]) for c, t in self.terms]
        return [self.linear[p] for p in moved] == self.linear and classes(terms) == classes(self.terms)

    def holds(self) -> bool:
        order = list(range(self.n))
        if self.unchanged_by([1, 0, *order[2:]]) and self.unchanged_by([*order[1:], 0]):
            return self.right_in_order(order)
        return all(map(self.right_in_order, permutations(order)))


def read_identity(data: Json) -> Identity:
    count = len(pairs_of(data["n"]))
    terms = [(Fraction(c), t + [0] * (count - len(t))) for c, *t in data.get("terms", [])]
    identity = Identity(data["n"], list(map(Fraction, data["linear"])), terms)
    require(identity.holds(), "an identity does not hold")
    return identity


def follow_plan(normal: Normal, gate: Gate, joins: Json, identities: Sequence[Identity]) -> Form:
    values = list(gate.args)
    sets = [{i} for i in range(len(values))]
    for join in joins:
        if isinstance(join, list):
            values.append(normal.extremum(gate.op, [values[p] for p in join]))
            sets.append(sets[join[0]] | sets[join[1]])
            continue
        blocks = [set(block) for block in join["blocks"]]
        identity = {s.n: s for s in reversed(identities)}[len(blocks)]
        maxima = []
        for p, (i, j) in enumerate(pairs_of(identity.n)):
            if identity.linear[p] or any(t[p] for _, t in identity.terms):
                operand = join["operands"][p]
                fits = operand >= 0 and blocks[i] and blocks[j] and sets[operand] == blocks[i] | blocks[j]
                require(fits, "an operand does not fit its blocks")
                maxima.append(values[operand])
            else:
                maxima.append(Form())
        parts = list(zip(identity.linear, maxima, strict=True))
        for c, t in identity.terms:
            u = total(zip(t, maxima, strict=True))
            parts.append((SENSE[gate.op] * c, 2 * normal.relu(u) - u))
        values.append(total(parts))
        sets.append(set().union(*blocks))
    require(sets[-1] == set(range(len(gate.args))), "a plan leaves out an argument")
    return values[-1]
