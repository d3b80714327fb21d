"""Numbers on their way to the command and back. Nothing here rounds, except `nearest`."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Array = NDArray[Any]

EXACT_INTEGERS = 2**53  # float64 holds every integer up to this
_NUMBER = re.compile(r"[+-]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)", re.ASCII)
_FLOATS = (float, np.float64, np.float32, np.float16)


def text(value: Any, what: str) -> str:
    """Write a number exactly. `what` names it in an error."""
    if getattr(value, "ndim", None) == 0 and not isinstance(value, np.generic):
        value = value.item()  # an array or a tensor without axes
    if isinstance(value, (float, np.floating)) and np.isfinite(value):
        return _ratio(*value.as_integer_ratio())
    if isinstance(value, numbers.Rational) and not isinstance(value, np.timedelta64):
        return _ratio(int(value.numerator), int(value.denominator))
    if isinstance(value, np.bool_):
        return str(int(value))
    if isinstance(value, (Decimal, str)) and _NUMBER.fullmatch(str(value).strip()):
        return str(value).strip()
    shown = repr(value) if isinstance(value, str) else str(value)
    raise InputError(f"{what} is {shown[:60]}, but must be a finite real number")


def _ratio(numerator: int, denominator: int) -> str:
    # Decimal is exact here, and converts integers that are too long for str and int.
    return str(Decimal(numerator)) if denominator == 1 else f"{Decimal(numerator)}/{Decimal(denominator)}"


def _integers(written: str) -> tuple[int, int]:
    numerator, _, denominator = written.partition("/")
    top, bottom = Decimal(numerator).as_integer_ratio()
    return top, bottom * int(Decimal(denominator or 1))


def fraction(written: str) -> Fraction:
    """Read a finite number that the command wrote."""
    return Fraction(*_integers(written))


def nearest(written: str) -> float:
    """Read a number that the command wrote as the nearest float64."""
    numerator, denominator = _integers(written)
    try:
        return numerator / denominator
    except OverflowError:
        raise InputError(f"the number {written[:20]}... is too large for float64") from None


def exact(written: Any) -> Any:
    """Read exact JSON: a number as a Fraction or an infinite float, a list as a list of such, and null as None."""
    if isinstance(written, list):
        return [exact(item) for item in written]
    if written is None:
        return None
    return {"inf": math.inf, "-inf": -math.inf}.get(written) or fraction(written)


def array(data: Any, what: str) -> Array:
    """Return the same numbers as an array: of floats or integers where those hold them, and otherwise of objects."""
    if hasattr(data, "__next__"):
        data = list(data)
    if hasattr(data, "detach"):  # a tensor, whose type NumPy may not have
        data = data.detach().cpu()
        data = (data.double() if data.is_floating_point() else data).numpy()
    if np.ma.isMaskedArray(data):
        data = np.where(np.ma.getmaskarray(data), np.nan, data.data.astype(object))
    if hasattr(data, "columns") and hasattr(data, "iloc") and len(set(data.dtypes)) > 1:
        return stack([array(data.iloc[:, k], what) for k in range(data.shape[1])])
    try:
        # Left to choose a type for a list, NumPy would round large integers that stand beside floats.
        values = np.asarray(data) if hasattr(data, "__array__") else np.array(data, dtype=object)
    except ValueError as error:
        raise InputError(f"{what} has rows of different shapes") from error
    if values.dtype.kind in "iu" or values.dtype.kind == "f" and values.itemsize <= 8:
        return values
    if values.dtype.kind == "b":
        return values.astype(np.uint8)
    if values.dtype.kind not in "OUTf":
        raise InputError(f"{what} has the type {values.dtype}, but must hold real numbers; convert it first")
    values = values.astype(object, copy=False)
    return values.astype(np.float64) if all(map(_is_float, values.flat)) else values


def _is_float(value: Any) -> bool:
    if type(value) in _FLOATS:
        return True
    is_integer = isinstance(value, (int, np.integer, np.bool_)) and not isinstance(value, np.timedelta64)
    return is_integer and abs(int(value)) <= EXACT_INTEGERS


def stack(columns: list[Array]) -> Array:
    """Join columns from `array` as float64 if that rounds nothing, and otherwise as objects."""
    in_floats = all(
        column.dtype.kind == "f"
        or column.dtype.kind in "iu"
        and max(int(column.max(initial=0)), -int(column.min(initial=0))) <= EXACT_INTEGERS
        for column in columns
    )
    return np.stack([column.astype(np.float64 if in_floats else object, copy=False) for column in columns], axis=1)


def texts(values: Array, what: str) -> Any:
    """Write every number of an array exactly, in nested lists of its shape."""
    written = np.empty(values.shape, dtype=object)
    for index, value in np.ndenumerate(values):
        written[index] = text(value, f"{what}{list(index) or ''}")
    return written.tolist()


def refuse_gaps(values: Array, what: str) -> None:
    """Refuse an array with anything but finite numbers, and name the first such place."""
    if values.dtype.kind == "O":
        texts(values, what)
    elif not np.isfinite(values).all():
        index = np.argwhere(~np.isfinite(values))[0].tolist()
        raise InputError(f"{what}{index} is {values[tuple(index)]}, but must be a finite real number")
