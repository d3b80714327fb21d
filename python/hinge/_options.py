"""The types of the keyword arguments. The reference of the command says what each flag means."""

import datetime
import os
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

Path = str | os.PathLike[str]
Number = int | float | Fraction | Decimal | str | np.integer[Any] | np.floating[Any]
Key = str | int
"""A name, or a position that counts from 1."""
Range = Sequence[Number | None]


class Executor(Protocol):
    """A `concurrent.futures.Executor`, or a Dask client."""

    def submit(self, task: Callable[[], Any], /) -> Any: ...


class Running(TypedDict, total=False):
    threads: int | None
    timeout: float | str | datetime.timedelta | None
    quiet: bool
    progress: bool | Callable[[int], object] | None


class Meaning(Running, total=False):
    """How a source is understood."""

    slopes: bool
    scattered: bool
    between: Literal["triangles", "multilinear"]
    outside: Literal["extend", "hold", "repeat"]
    duplicates: Literal["refuse", "first", "last", "mean"]
    data_tol: Number
    input_name: str | Sequence[str]
    output_name: str | Sequence[str]
    select: Key | Sequence[Key]
    fix: str | Mapping[Any, Number]
    along: str | Sequence[Sequence[Number]]
    domain: Path | Range | Sequence[Range] | Mapping[Any, Range] | NDArray[Any] | None
    assume: str | Sequence[str]


class Reading(Meaning, total=False):
    """How a source is found in a file, a DataFrame or a module, and how it is understood."""

    delimiter: str
    decimal: str
    header_row: int
    sheet: Key
    x: Key | Sequence[Key]
    y: Key | Sequence[Key]
    grid: bool
    scaling: Literal["apply", "ignore"]
    input_shape: int | Sequence[int]


class Writing(TypedDict, total=False):
    dtype: Any
    name: str
    prefix: str


class NetworkFiles(Writing, total=False):
    layout: Literal["dense", "sparse"]
    certificate: Path


class Saving(Running, NetworkFiles):
    pass


class Approximating(TypedDict, total=False):
    max_error: Number | None
    max_knots: int | None
    keep: str | Sequence[Literal["ends", "range"]]
    side: Literal["above", "below"]


class Compiling(Reading, NetworkFiles, Approximating, total=False):
    output: Path | Sequence[Path]
    depth: int | Literal["min"]
    prune: bool
    skip_connection: bool
    prefer: Literal["size", "accuracy"]
    max_neurons: int
    room_for: Any
    explain: bool


class PiecesFiles(Writing, total=False):
    in_step: Number | Sequence[Number]
    out_step: Number | Sequence[Number]


class Exporting(Running, PiecesFiles):
    pass


class Sharing(TypedDict, total=False):
    shard: str | tuple[int, int]


class Dividing(Reading, PiecesFiles, Approximating, Sharing, total=False):
    output: Path | Sequence[Path]
    count: bool


class Pairing(Reading, total=False):
    left: Reading
    right: Reading


class Verifying(Pairing, Sharing, total=False):
    tol: Number | None
    worst: bool
    certificate: Path


class Proving(Reading, Sharing, total=False):
    claim: str
    result: Path
    certificate: Path


class Checking(Pairing, total=False):
    claim: str


class Plotting(Pairing, Approximating, total=False):
    output: Path
    log: str | Sequence[Literal["x", "y", "z"]]
    contours: bool
    levels: Sequence[Number] | NDArray[Any]
