"""Keyword arguments, spelled as flags. A keyword that is not named here is passed on by its type."""

import datetime
import math
import numbers
import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ._errors import InputError, warn
from ._job import Argument, File
from ._numbers import text

REPEATED = {"x", "y", "output", "assume", "input_name", "output_name", "at"}
WRITTEN = {"output", "certificate", "result"}
OF_THIS_PACKAGE = {"progress", "input_shape"}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords that have a value, as copies that can be pickled, and with the file of a domain read."""
    kept = {"output" if name == "o" else name: value for name, value in flags.items() if value is not None}
    for name, value in kept.items():
        if name in ("json", "events", "expression", "help"):
            raise InputError(f"{name}= is only for the command line")
        if name in ("domain", "fix") and hasattr(value, "items"):
            kept[name] = {key: _copy(item) for key, item in value.items()}
        elif not isinstance(value, Mapping):
            kept[name] = _copy(value)
    domain = kept.get("domain")
    if isinstance(domain, os.PathLike) or isinstance(domain, str) and is_property(domain):
        kept["domain"] = File.load(domain)
    if _may_be_corners(flags.get("domain")) and not flags.get("quiet"):
        warn(
            "domain=(a, b) is read as the range a for the first input and b for the second; if they are the lower "
            "and the upper ends, give list(zip(a, b)), and otherwise [a, b]"
        )
    return kept


def _may_be_corners(domain: Any) -> bool:
    """Report whether two ranges also make sense as SciPy's bounds do, as in (X.min(0), X.max(0))."""
    if not isinstance(domain, tuple) or any(isinstance(side, tuple) for side in domain):
        return False
    try:
        (first_low, second_low), (first_high, second_high) = domain
        return bool(first_low < first_high and second_low < second_high)
    except (TypeError, ValueError):
        return False


def _copy(value: Any) -> Any:
    return [_copy(item) for item in value] if is_list(value) else value


def is_property(path: str) -> bool:
    return path.lower().removesuffix(".gz").endswith(".vnnlib")


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes)) and getattr(value, "ndim", 1) > 0


def listed(value: Any) -> list[Any]:
    """Return the items of a list, or a lone value as a list of one."""
    if value is None:
        return []
    return list(value) if is_list(value) else [value]


def spell(flags: Mapping[str, Any], names: Collection[str], prefix: str = "--") -> list[Argument]:
    """Return the words for flags. `names` are those of the inputs and outputs, as far as they are known."""
    words: list[Argument] = []
    for name, value in flags.items():
        start = f"{prefix}{name.replace('_', '-')}="  # after "=", a value may start with a dash
        if isinstance(value, File):
            words.append((start, value))
        elif name not in OF_THIS_PACKAGE and value is not False:
            words += [start + word for word in _values(name, value, names)]
    return words


def _values(name: str, value: Any, names: Collection[str]) -> list[str]:
    if name == "select":
        return [_key(item, names) for item in listed(value)] or [""]
    if isinstance(value, str):
        return [value]
    match name:
        case "domain":
            return [_domain(value, names)]
        case "fix" if hasattr(value, "items"):
            return [f"{_key(key, names)}={text(number, f'fix[{key!r}]')}" for key, number in value.items()]
        case "along":
            return [":".join(",".join(text(x, "along") for x in listed(point)) for point in listed(value))]
        case "shard":
            return ["/".join(text(number, "shard") for number in listed(value))]
        case "timeout":
            limit = seconds(value)
            return [f"{max(limit, _SECONDS['ns']) if limit else 0:.9f}"]  # 0 would mean no limit
        case "dtype":
            return [dtype_name(value)]
    words = [_word(name, item) for item in listed(value)]
    return words if name in REPEATED or name == "fix" else [",".join(words)]


def _word(name: str, value: Any) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if name in WRITTEN:
        raise InputError(f"{value!r} is not the path of a file to write")
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    return text(value, name)


def _key(key: Any, names: Collection[str]) -> str:
    """Spell a name, which backticks keep from being read as a position or a list, or a position."""
    if isinstance(key, str) and key in names and not key.isidentifier():
        return "`" + key.replace("`", "``") + "`"
    return str(key)


def _domain(value: Any, names: Collection[str]) -> str:
    if hasattr(value, "items"):
        return ",".join(f"{_key(key, names)}={_range(side)}" for key, side in value.items())
    sides = listed(value)
    if any(is_list(side) or isinstance(side, str) and ":" in side for side in sides):
        return ",".join(_range(side) for side in sides)
    return _range(sides)


def _range(side: Any) -> str:
    if isinstance(side, str):
        return side
    ends = listed(side)
    if len(ends) != 2:
        raise InputError(
            f"domain: {side!r} is not a range (lo, hi); give one for all inputs, or a list of one for each"
        )
    return ":".join(
        "" if end is None or not is_list(end) and end == open_end else text(end, "an end of the domain")
        for end, open_end in zip(ends, (-math.inf, math.inf), strict=True)
    )


def dtype_name(dtype: Any) -> str:
    """Return a name such as float32 for that name, or for a type of Python, NumPy or PyTorch."""
    return np.dtype(dtype).name if isinstance(dtype, (type, np.dtype)) else str(dtype).removeprefix("torch.")


def seconds(timeout: Any) -> float:
    """Return the length of a timeout, which is 0 for none."""
    if isinstance(timeout, datetime.timedelta):
        timeout = timeout.total_seconds()
    if isinstance(timeout, str):
        part = rf"(\d+\.?\d*|\.\d+)({'|'.join(sorted(_SECONDS, key=len, reverse=True))}|$)"
        if re.fullmatch(f"({part})+", timeout):
            return sum(float(count) * _SECONDS[unit or "s"] for count, unit in re.findall(part, timeout))
    elif isinstance(timeout, numbers.Real) and float(timeout) >= 0:
        return 0 if timeout == math.inf else float(timeout)
    raise InputError(f"timeout is {timeout!r}, but must be 0 or more seconds, or a time such as '30s' or '5m'")
