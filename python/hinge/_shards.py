"""Runs the shards of a call on an executor, and puts their answers together.

The executor does the scheduling. A task holds its files, and needs only this package on the worker.
"""

import concurrent.futures
import contextlib
import functools
import numbers
import os
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ._binary import version
from ._errors import BY_KIND, Error, InputError, TimeLimitError
from ._flags import WRITTEN, listed, seconds
from ._job import SECONDS_TO_STOP, Argument, Reply, run, scratch
from ._numbers import exact, fraction
from ._options import Executor
from ._progress import progress
from ._source import Call

DEFAULT_SHARDS = 16  # enough to even out unequal shares on a few workers, at little extra work
SECONDS_BETWEEN_POLLS = 0.01  # futures of Dask and of the standard library have no common way to wait
LONGEST_FRACTION = 16  # characters; a longer one is harder to read than its decimal
_OF_SOURCE = ("Read ", "Function ", "Domain ")
_REFUTED = ("violated", "different")
_ON_THIS_MACHINE = (concurrent.futures.ThreadPoolExecutor, concurrent.futures.ProcessPoolExecutor)


def run_shared(call: Call, executor: Executor | None, shards: int | None) -> Reply:
    """Run a call as a whole, or in shards if an executor or their number is given."""
    if executor is None and shards is None:
        return call.run()
    count = DEFAULT_SHARDS if shards is None else shards
    if not isinstance(count, numbers.Integral) or count < 1:
        raise InputError(f"shards is {shards!r}, but must be a whole number, at least 1")
    for name in call.flags.keys() & {"shard", *WRITTEN}:
        raise InputError(f"{name}= cannot be combined with executor= or shards=")
    if executor is None:
        with concurrent.futures.ThreadPoolExecutor(1) as in_turn:
            return _Shards(call, int(count)).run(in_turn)
    if not hasattr(executor, "submit"):
        raise InputError(f"executor is {executor!r}, but must be a concurrent.futures.Executor or a Dask client")
    # An executor counts each task as one core.
    return _Shards(call.but(threads=call.flags.get("threads", 1)), int(count)).run(executor)


class _Shards:
    def __init__(self, call: Call, count: int) -> None:
        self.call = call
        self.count = count
        self.pending: dict[int, Any] = {}  # futures by shard
        self.replies: dict[int, Reply] = {}
        self.lost: list[str] = []
        self.versions: set[str] = set()
        self.refuted = False

    def run(self, executor: Executor) -> Reply:
        limit = seconds(self.call.flags.get("timeout", 0))
        deadline = time.monotonic() + limit if limit else float("inf")
        local = isinstance(executor, _ON_THIS_MACHINE)
        arguments = self.call.but(json=True, quiet=None).arguments()
        try:
            with scratch() as wanted, progress(self.call.command, self.call.flags, f"of {self.count} shards") as watch:
                for shard in range(1, self.count + 1):
                    words = [*arguments, f"--shard={shard}/{self.count}"]
                    self._submit(executor, shard, functools.partial(run_shard, words, str(wanted), local))
                    if self.refuted:
                        break
                while self.pending and not self.refuted and time.monotonic() < deadline:
                    time.sleep(SECONDS_BETWEEN_POLLS)
                    for shard in list(self.pending):
                        self._collect(shard)
                    watch(len(self.replies))
        finally:
            self._cancel(local=local)
        return self._merge()

    def _submit(self, executor: Executor, shard: int, task: Callable[[], Any]) -> None:
        try:
            self.pending[shard] = executor.submit(task)
        except concurrent.futures.BrokenExecutor as error:
            self._lose(shard, error)
        except Exception as error:  # each executor has its own error for having been shut down
            raise InputError(f"the executor takes no task: {error}") from error
        else:
            self._collect(shard)

    def _collect(self, shard: int) -> None:
        """Take the answer of a shard if it has one."""
        if not self.pending[shard].done():
            return
        try:
            release, reply = self.pending.pop(shard).result()
        except Exception as error:  # noqa: BLE001, since each executor has its own errors for a lost worker
            self._lose(shard, error)
            return
        if type(reply.error) in BY_KIND.values() and not isinstance(reply.error, TimeLimitError):
            raise reply.error
        self.versions.add(release)
        self.replies[shard] = reply
        if reply.document.get("verdict") in _REFUTED and not self.call.flags.get("worst"):
            self.refuted = True

    def _lose(self, shard: int, error: Exception) -> None:
        self.lost.append(f"shard {shard}/{self.count} was lost: {type(error).__name__}: {error}")

    def _cancel(self, *, local: bool) -> None:
        for future in self.pending.values():
            with contextlib.suppress(Exception):  # the executor may be gone
                future.cancel()
        if local:
            running = [future for future in self.pending.values() if not future.cancelled()]
            concurrent.futures.wait(running, SECONDS_TO_STOP)

    def _merge(self) -> Reply:
        replies = [self.replies[shard] for shard in sorted(self.replies)]
        finished = [reply for reply in replies if reply.error is None]
        refuting = [reply for reply in replies if reply.document.get("verdict") in _REFUTED]
        if len(self.versions) > 1 and not refuting:
            raise Error(f"the workers run different versions of hinge ({sorted(self.versions)}), whose shares differ")
        whole = len(finished) == self.count
        error: Error | None = None
        if not whole and not self.refuted:
            message = f"only {len(finished)} of {self.count} shards were finished"
            error = Error(f"{message}; {self.lost[0]}") if self.lost else TimeLimitError(f"{message} in time")
        if self.call.command == "pieces":
            document, report = _sum(finished) if whole else ({}, "")
        else:
            document, report = _decide(replies, refuting, whole=whole)
            # A verdict without all its shards is partial, as after a timeout, and is no failure.
            error = error and TimeLimitError(str(error))
        document.pop("shard", None)
        document.pop("error", None)
        report += f"\nShards     {len(finished)} of {self.count} finished"
        if replies:
            report += "".join(f"\n{line}" for line in replies[0].report.splitlines() if line.startswith(_OF_SOURCE))
        warnings = dict.fromkeys([text for reply in replies for text in reply.warnings] + self.lost[:1])
        return Reply(document, report, [] if self.call.flags.get("quiet") else list(warnings), error)


def _sum(replies: list[Reply]) -> tuple[dict[str, Any], str]:
    document = dict(replies[0].document)
    for key in ("cells", "knots"):
        if document.get(key) is not None:
            document[key] = sum(reply.document[key] for reply in replies)
    return document, f"Pieces     {document['cells']}"


def _decide(replies: list[Reply], refuting: list[Reply], *, whole: bool) -> tuple[dict[str, Any], str]:
    """Return the JSON report and the verdict in words. Nothing is proved unless every shard proved its share."""
    verdicts = {reply.document.get("verdict") for reply in replies}
    proved = whole and verdicts <= {"holds", "equal", "within"}
    if not refuting and not proved:
        known = replies[0].document if replies else {}
        kept = {key: known[key] for key in ("inputs", "outputs", "domain", "matched") if key in known}
        return kept | {"verdict": "unknown"}, "Verdict    unknown"
    witnessed = [reply for reply in refuting or replies if "witness" in reply.document]
    leading = max(witnessed or replies, key=lambda reply: exact(reply.document.get("gap", "0")))
    document = dict(leading.document)
    if proved and "within" in verdicts:
        document["verdict"] = "within"
    if "bound" in document:
        bounds = [reply.document.get("bound") for reply in replies]
        document["bound"] = max(filter(None, bounds), default=0) if whole and None not in bounds else None
    report = f"Verdict    {document['verdict']}" + (", proved in every shard" if proved else "")
    for key in ("witness", "values", "left", "right", "gap"):
        if key in document:
            report += f"\n{key.capitalize():10} {', '.join(map(_brief, listed(document[key])))}"
    return document, report


def _brief(written: str) -> str:
    """Show a number as it is if that is short, and otherwise rounded, with the mark that the command uses."""
    if len(written) <= LONGEST_FRACTION:
        return written
    value = fraction(written)
    return f"~{Decimal(value.numerator) / value.denominator:.9g}"


class _AbandonedError(Error):
    """Nobody waits for the answer of a shard any more."""


def run_shard(arguments: list[Argument], wanted: str, local: bool) -> tuple[str, Reply]:
    """Run one shard on a worker, and return the worker's version of hinge and the reply.

    Executors cannot stop a task that has started, so it looks for signs that it is no longer needed: on the caller's
    machine the folder `wanted` disappears, and a worker of Dask marks its task as cancelled.
    """
    local = local or os.path.exists(wanted)

    def watch(_: int) -> None:
        if local and not os.path.exists(wanted) or _cancelled_by_dask():
            raise _AbandonedError

    with contextlib.suppress(_AbandonedError), scratch() as folder:
        watch(0)
        return version(), run(arguments, folder, watch)
    # An exception would fill the log of the worker.
    return version(), Reply({}, "", [], TimeLimitError("the shard was abandoned"))


def _cancelled_by_dask() -> bool:
    try:
        worker = sys.modules["distributed"].get_worker()
        return bool(worker.state.tasks[worker.get_current_task()].state == "cancelled")
    except (KeyError, ValueError, AttributeError):  # this is no task of Dask
        return False
