"""Errors and warnings."""

import importlib
import os
import sys
import warnings
from typing import Any


class Error(Exception):
    """Any failure of hinge."""


class InputError(Error, ValueError):
    """Bad input or usage, or a file that cannot be read or written."""


class ImpossibleError(Error):
    """No network of that depth equals the function."""


class TooLargeError(Error):
    """The result exists, but is too large to build."""


class TimeLimitError(Error, TimeoutError):
    """The time ran out before there was a result."""


class InternalError(Error):
    """A fault in hinge, such as a result that failed its own check."""


class MissingPackageError(Error, ImportError):
    """An optional package is not installed."""


class HingeWarning(UserWarning):
    """Something that hinge had to round or assume."""


BY_KIND: dict[str, type[Error]] = {
    "input": InputError,
    "impossible": ImpossibleError,
    "too-large": TooLargeError,
    "timeout": TimeLimitError,
    "internal": InternalError,
}


def need(package: str, purpose: str) -> Any:
    """Import an optional package."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise MissingPackageError(f"{purpose} needs the package {package}; install it") from error


def warn(message: str) -> None:
    """Warn in the name of the first caller outside this package."""
    package = os.path.dirname(__file__)
    frame = sys._getframe()
    level = 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        frame = frame.f_back
        level += 1
    warnings.warn(message, HingeWarning, stacklevel=level)
