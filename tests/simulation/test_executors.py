"""One seed gives one result, whoever runs the trials."""

import multiprocessing
import os
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

from belieflib import Mass, Network, simulate_combination


def jobs():
    """Simulations of several tasks each."""
    net = Network({"x": [0, 1, 2], "odd": [False, True]})
    net.add_prior("x", {0: 0.3, (1, 2): 0.3, 1: 0.2, ...: 0.2})
    net.add_function("odd", given="x", function=lambda x: x == 1)  # cannot be pickled
    sources = [Mass.simple(label, 0.5, ["a", "b"]) for label in "ab"]
    rare = [Mass.simple(label, 1 - 1e-7, ["a", "b"]) for label in "ab"]
    unlikely = {"odd": {True: 1e-7, ...: 1e-7, (): 1 - 2e-7}}
    return [
        partial(net.simulate, "x", unlikely, precision=0.005, rng=4),
        partial(simulate_combination, rare, trials=150_000, rng=5),
        partial(net.simulate, "odd", trials=3_500_000, rng=1),
        partial(net.simulate, "x", {"odd": False}, precision=0.005, trials=10**7, rng=2),
        partial(simulate_combination, sources, trials=2_200_000, rng=3),
    ]


def outcomes(executor):
    found = [job(executor=executor) for job in jobs()]
    return [(x.counts, x.mass, x.effective_sample_size) for x in found]


@pytest.fixture(scope="module")
def expected():
    return outcomes(None)


@pytest.mark.parametrize("workers", [1, 3])
def test_threads(workers, expected):
    with ThreadPoolExecutor(workers) as pool:
        assert outcomes(pool) == expected


def test_more_tasks_than_are_submitted_at_once(monkeypatch, expected):
    monkeypatch.setattr("belieflib.simulation.runner._TASKS_AHEAD", 2)
    with ThreadPoolExecutor(2) as pool:
        assert outcomes(pool) == expected


def test_a_precision_soon_reached_submits_few_tasks():
    sizes = []

    class Noting(ThreadPoolExecutor):
        def submit(self, function, experiment, trials, *args):
            sizes.append(trials)
            return super().submit(function, experiment, trials, *args)

    with Noting(2) as pool:
        found = simulate_combination([Mass.simple(0, 0.5, [0, 1])], precision=0.01, executor=pool)
    assert found.trials <= sum(sizes) < 10 * found.trials


def test_a_task_that_finishes_as_it_is_cancelled_raises_nothing():
    late = []

    class LikeDask(Executor):
        """Only the first task is done in time, and none is ever marked as running."""

        def submit(self, function, *args):
            late.append(Future())
            if len(late) == 1:
                late[0].set_result(function(*args))
            return late[-1]

    simulate_combination([Mass.simple(0, 0.5, [0, 1])], precision=0.1, executor=LikeDask())
    late[1].set_result(None)
    late[1].set_exception(ValueError())
    assert late[1].cancelled()


def test_a_process_pool(expected):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert outcomes(pool) == expected


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def test_dask(client, expected):
    assert outcomes(client.get_executor()) == expected


def test_equal_simulations_share_no_dask_task_that_one_could_cancel(client, expected):
    keys = []

    class Noting(Executor):
        def submit(self, function, *args):
            future = client.submit(function, *args)
            keys.append(future.key)
            return future

    assert outcomes(Noting()) == outcomes(Noting()) == expected
    assert len(set(keys)) == len(keys) > 0


class Fatal(Executor):
    """The first worker to finish a task dies before it can report."""

    def __init__(self, executor, marker):
        self.executor, self.marker = executor, marker

    def submit(self, function, *args):
        marker = self.marker

        def run_and_die_once(*args):
            result = function(*args)
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return result
            os._exit(1)

        return self.executor.submit(run_and_die_once, *args)


def test_dask_retries_the_task_of_a_worker_that_dies(client, expected, tmp_path):
    before = set(client.nthreads())
    assert outcomes(Fatal(client.get_executor(), tmp_path / "died")) == expected
    assert len(before - set(client.nthreads())) == 1
