"""Reads lines "gate exponent x lo hi lo hi lo hi", and says of each whether mpmath agrees with its three intervals.

They are for the value, the slope and the curvature at x. All but the exponent are floats, and NaN claims nothing.
"""

import math
import sys
from fractions import Fraction
from typing import Any

from mpmath import mp

mp.prec = 400


def power(x: Any, p: Fraction) -> list[Any]:
    if p.denominator > 1 and x <= 0 and p > 0:
        return [0, 0, 0] if x < 0 else [0, mp.nan, mp.nan]
    e = mp.mpf(p.numerator) / p.denominator
    factors = [1, e, e * (e - 1)]
    return [c and (mp.nan if x == 0 and e < k else c * x ** (e - k)) for k, c in enumerate(factors)]


def derivatives(gate: str, p: Fraction, x: Any) -> list[Any]:
    match gate:
        case "exp":
            return [mp.exp(x)] * 3
        case "log":
            return [mp.log(x), 1 / x, -1 / x**2] if x > 0 else [mp.nan] * 3
        case "sin":
            return [mp.sin(x), mp.cos(x), -mp.sin(x)]
        case "cos":
            return [mp.cos(x), -mp.sin(x), -mp.cos(x)]
        case "atan":
            return [mp.atan(x), 1 / (1 + x**2), -2 * x / (1 + x**2) ** 2]
        case "tanh":
            return [mp.tanh(x), mp.sech(x) ** 2, -2 * mp.sinh(x) * mp.sech(x) ** 3]
        case "erf":
            bell = 2 / mp.sqrt(mp.pi) * mp.exp(-(x**2))
            return [mp.erf(x), bell, -2 * x * bell]
    return power(x, p)


def holds(lo: float, y: Any, hi: float) -> bool:
    return math.isnan(lo) or math.isnan(hi) or (mp.im(y) == 0 and lo <= mp.re(y) <= hi)


for line in sys.stdin:
    name, exponent, *words = line.split()
    at, *ends = map(float, words)
    truth = derivatives(name, Fraction(exponent), mp.mpf(at))
    print("ok" if all(map(holds, ends[::2], truth, ends[1::2])) else mp.nstr(truth, 20))
