"""An exact compiler between piecewise-linear functions and ReLU networks.

>>> import hinge
>>> f = hinge.table([0, 1, 3], [0, 2, 1])
>>> net = hinge.compile(f)
>>> assert hinge.verify(f, net)
>>> net([0.5, 2.0])
array([1. , 1.5])

Each function here runs the command `hinge`, and its keyword arguments are the flags, with `_` for `-`. A float means
its binary value exactly, and exact results are `fractions.Fraction`.
"""

from ._commands import check, compile, eval, inspect, pieces, plot, prove, verify
from ._errors import (
    Error,
    HingeWarning,
    ImpossibleError,
    InputError,
    InternalError,
    MissingPackageError,
    TimeLimitError,
    TooLargeError,
)
from ._function import Function, formula, grid, read, regions, scattered, table
from ._network import Network
from ._results import Comparison, Inspection, Judgement, Outcome, Picture, Pieces, Profile, Result, Verdict

__all__ = [
    "Comparison",
    "Error",
    "Function",
    "HingeWarning",
    "ImpossibleError",
    "InputError",
    "Inspection",
    "InternalError",
    "Judgement",
    "MissingPackageError",
    "Network",
    "Outcome",
    "Picture",
    "Pieces",
    "Profile",
    "Result",
    "TimeLimitError",
    "TooLargeError",
    "Verdict",
    "check",
    "compile",
    "eval",
    "formula",
    "grid",
    "inspect",
    "pieces",
    "plot",
    "prove",
    "read",
    "regions",
    "scattered",
    "table",
    "verify",
]

# Tracebacks and pickles then use the public names, which stay when the private modules change.
for _name in __all__:
    globals()[_name].__module__ = __name__


def __getattr__(name: str) -> str:
    """Look up `__version__` only on demand, since that takes longer than the import itself."""
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import metadata

    from ._binary import version

    try:
        return metadata.version("hinge-relu")
    except metadata.PackageNotFoundError:  # as in a clone
        return version()
