"""Shards on executors give the whole answer, or none."""

import multiprocessing
import os
import shutil
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import distributed
import pytest
from conftest import EXAMPLES, children, eventually, has_ended

import hinge

NETWORK = EXAMPLES / "network.json"
SPAWN = multiprocessing.get_context("spawn")


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[distributed.Client]:
    folder = str(tmp_path_factory.mktemp("dask"))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder, "env": {"TMPDIR": folder}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


class Inline(Executor):
    """Runs each task at once, after a hook that may raise an error in its place."""

    def __init__(self, before: Callable[[int], object] = int) -> None:
        self.before = before
        self.tasks = 0

    def submit(self, task: Callable[[], Any]) -> Future:
        self.tasks += 1
        future = Future()
        try:
            self.before(self.tasks)
            future.set_result(task())
        except OSError as error:
            future.set_exception(error)
        return future


@pytest.fixture(params=["none", "threads", "processes", "dask"])
def executor(request: pytest.FixtureRequest) -> Iterator[Any]:
    if request.param in ("none", "dask"):
        yield request.getfixturevalue("client") if request.param == "dask" else None
        return
    with ThreadPoolExecutor(2) if request.param == "threads" else ProcessPoolExecutor(2, SPAWN) as pool:
        yield pool


def test_a_closed_executor_and_a_negative_timeout_are_refused() -> None:
    with ThreadPoolExecutor() as pool, pytest.raises(hinge.InputError, match="0 or more seconds"):
        hinge.pieces(NETWORK, executor=pool, timeout=-1)
    with pytest.raises(hinge.InputError, match="takes no task"):
        hinge.pieces(NETWORK, executor=pool)


def test_shards_give_the_whole_answer(executor: Any) -> None:
    shared = {"executor": executor, "shards": 4, "domain": (-1, 1)}
    top = hinge.inspect(NETWORK, domain=(-1, 1)).max
    holds = hinge.prove(NETWORK, claim=f"f <= {top}", **shared)
    assert (bool(holds), holds.verdict, holds.shard) == (True, "holds", None)
    assert hinge.pieces(NETWORK, **shared).cells == hinge.pieces(NETWORK, domain=(-1, 1)).cells
    other = hinge.formula("abs(x) + abs(y)")
    gap = hinge.verify(NETWORK, other, domain=(-1, 1), worst=True).gap
    assert hinge.verify(NETWORK, other, worst=True, **shared).gap == gap
    within = hinge.verify(NETWORK, other, tol=gap, **shared)
    assert (bool(within), within.verdict) == (True, "within")
    assert within.bound >= gap
    violated = hinge.prove(NETWORK, claim=f"f < {top}", **shared)
    assert (bool(violated), violated.verdict, violated.values) == (False, "violated", [top])
    with pytest.raises(hinge.InputError, match="nothing"):
        hinge.prove(NETWORK, claim="nothing <= 1", **shared)


def test_tasks_carry_their_files() -> None:
    shutil.copytree(EXAMPLES, "here")
    Path("here/f.pwl").write_text(f'use g = "{Path("here/network.json").absolute()}"; f(x, y) = g(x, y)')
    elsewhere = Inline(lambda _: shutil.rmtree("here", ignore_errors=True))
    assert hinge.prove("here/f.pwl", "here/never_above.vnnlib", domain="here/box.vnnlib", executor=elsewhere, shards=2)


def test_the_first_witness_ends_the_work() -> None:
    inline = Inline()
    assert hinge.prove(NETWORK, claim="f < -9", domain=(-1, 1), executor=inline).verdict == "violated"
    assert inline.tasks == 1


def lose_second(task: int) -> None:
    if task == 2:
        raise ConnectionError("the worker is gone")


def test_a_lost_shard_proves_nothing() -> None:
    with pytest.warns(hinge.HingeWarning, match="shard 2/3 was lost"):
        outcome = hinge.prove(NETWORK, claim="f > -9", domain=(-1, 1), executor=Inline(lose_second), shards=3)
    assert (bool(outcome), outcome.verdict) == (False, "unknown")
    with pytest.raises(hinge.Error, match="only 2 of 3 shards"):
        hinge.pieces(NETWORK, executor=Inline(lose_second), shards=3, quiet=True)


def test_workers_must_agree_on_the_shares(monkeypatch: pytest.MonkeyPatch) -> None:
    mixed = Inline(lambda task: monkeypatch.setattr("hinge._shards.version", lambda: f"1.{task}"))
    with pytest.raises(hinge.Error, match="different versions"):
        hinge.prove(NETWORK, claim="f > -9", domain=(-1, 1), executor=mixed, shards=2)


def test_the_timeout_is_for_all_shards_together(slow: hinge.Function) -> None:
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(hinge.TimeLimitError, match="0 of 1000"):
            hinge.pieces(slow, executor=pool, shards=1000, timeout="500ms")
        assert not children()


def test_running_shards_stop_when_they_are_not_needed(slow: hinge.Function, client: distributed.Client) -> None:
    workers = client.run(os.getpid).values()
    running = []

    def interrupt(_: int) -> None:
        running.extend(child for worker in workers for child in children(worker))
        if running:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hinge.pieces(slow, executor=client, timeout=100, progress=interrupt)
    eventually(lambda: all(map(has_ended, running)) and not any(map(children, workers)))


class Unlucky:
    """Passes tasks on, and has the worker of the third killed the first time that it gets there."""

    def __init__(self, executor: Any) -> None:
        self.executor = executor
        self.tasks = 0

    def submit(self, task: Callable[[], Any]) -> Any:
        self.tasks += 1
        return self.executor.submit(die_once, task, Path("died").absolute() if self.tasks == 3 else None)


def die_once(task: Callable[[], Any], note: Path | None) -> Any:
    if note and not note.exists():
        note.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return task()


def test_dask_runs_the_shard_of_a_killed_worker_again(client: distributed.Client) -> None:
    cells = hinge.pieces(NETWORK, executor=Unlucky(client), shards=6).cells
    assert cells == hinge.pieces(NETWORK).cells
    Path("died").unlink()
    client.wait_for_workers(2)
    assert hinge.prove(NETWORK, claim="f > -9", domain=(-1, 1), executor=Unlucky(client), shards=6)
    assert Path("died").exists()


def test_a_broken_pool_gives_unknown() -> None:
    with ProcessPoolExecutor(1, SPAWN) as pool, pytest.warns(hinge.HingeWarning, match="BrokenProcessPool"):
        outcome = hinge.prove(NETWORK, claim="f > -9", domain=(-1, 1), executor=Unlucky(pool), shards=6)
    assert (bool(outcome), outcome.verdict) == (False, "unknown")
