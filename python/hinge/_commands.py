"""The commands. A source is a `Function`, or anything that `read` takes."""

import dataclasses
import os
from typing import Any, Unpack

from ._display import draw
from ._errors import InputError, warn
from ._flags import is_property
from ._function import prepare, read
from ._job import File, Reply
from ._network import Network, reading
from ._options import Checking, Compiling, Dividing, Executor, Path, Plotting, Proving, Reading, Verifying
from ._results import Comparison, Inspection, Judgement, Outcome, Picture, Pieces
from ._shards import run_shared
from ._source import RUNNING, Call


def compile(source: Any, **flags: Unpack[Compiling]) -> Network:
    """Return a ReLU network that is proved equal to the source, or within `max_error` of it."""
    return Network(prepare("compile", [source], flags))


def verify(
    a: Any, b: Any, *, executor: Executor | None = None, shards: int | None = None, **flags: Unpack[Verifying]
) -> Comparison:
    """Prove two functions equal or within `tol` on their common domain, or find a point where they are not.

    The result is true only with a proof, so `assert hinge.verify(a, b)` is a sound test.
    With `executor`, the work is done there, in `shards` parts (default 16).
    """
    call = prepare("verify", [a, b], flags)
    return Comparison(_partial(run_shared(call, executor, shards), call), _plot_of(call))


def prove(
    source: Any,
    property: Path | None = None,
    *,
    executor: Executor | None = None,
    shards: int | None = None,
    **flags: Unpack[Proving],
) -> Outcome:
    """Prove `claim`, or the property in a VNN-LIB file, on the whole domain, or find a point that violates it.

    The result is true only with a proof. With `executor`, the work is done there, in `shards` parts (default 16).
    """
    if isinstance(property, str) and set(property) & set("<>=") and not os.path.exists(property):
        raise InputError(f"there is no file {property!r}; give a condition as claim={property!r}")
    call = prepare("prove", [source], flags)
    if property is not None:
        call = dataclasses.replace(call, after=(File.load(property),))
    return Outcome(_partial(run_shared(call, executor, shards), call), _plot_of(call))


def pieces(
    source: Any, *, executor: Executor | None = None, shards: int | None = None, **flags: Unpack[Dividing]
) -> Pieces:
    """Find the convex cells on which a function is affine. `count=True` only counts them, which is much quicker.

    With `executor`, they are counted there, in `shards` parts (default 16).
    """
    call = prepare("pieces", [source], flags)
    if executor is not None or shards is not None:
        call = call.but(count=True)
    return Pieces(run_shared(call, executor, shards).accept(), _plot_of(call), call)


def inspect(source: Any, **flags: Unpack[Reading]) -> Inspection:
    """Return each output's exact range, Lipschitz constant, monotonicity, convexity and least depth."""
    call = prepare("inspect", [source], flags)
    reply = call.run()
    if "outputs" not in reply.document:
        reply.accept()
    return Inspection(_partial(reply, call), _plot_of(call))


def check(certificate: Path, *sources: Any, **flags: Unpack[Checking]) -> Judgement:
    """Replay a certificate. Given sources, a VNN-LIB file or `claim` too, it is valid only if it is about those."""
    properties = [path for path in sources if isinstance(path, (str, os.PathLike)) and is_property(os.fsdecode(path))]
    functions = [source for source in sources if not any(source is path for path in properties)]
    call = dataclasses.replace(
        prepare("check", functions, flags), before=(File.load(certificate),), after=tuple(map(File.load, properties))
    )
    return Judgement(call.run().accept())


def eval(source: Any, points: Any, *, exact: bool | None = None, **flags: Unpack[Reading]) -> Any:
    """Return the values of a source at points, as calling a `Function` does."""
    running: dict[str, Any] = {name: value for name, value in flags.items() if name in RUNNING}
    return read(source, **flags)(points, exact=exact, **running)


def plot(*sources: Any, **flags: Unpack[Plotting]) -> Picture:
    """Draw a function of one or two inputs, or two and their difference, for a notebook or to the file `output`."""
    call = prepare("plot", sources, flags)
    if "output" in call.flags:
        return Picture(call.run().accept(), call.but(progress=None), None)
    reply, svg = draw(call)
    return Picture(reply, call.but(progress=None), svg)


def _partial(reply: Reply, call: Call) -> Reply:
    """Accept a reply that may be cut short, and warn of that unless its verdict already says so."""
    reply.accept(partial=True)
    if reply.error and reply.document.get("verdict") != "unknown" and not call.flags.get("quiet"):
        warn(str(reply.error))
    return reply


def _plot_of(call: Call) -> Call:
    return Call("plot", call.sources, reading(call.flags))
