"""Threads change no result."""

import threading

import numpy as np
import pytest

from belieflib import Bel, Mass, MassError, betp
from belieflib.kernels import limits, run
from belieflib.kernels.arrays.sums import matrix_product
from tests.kernels.cases import Case, assert_rules, random_sets


@pytest.fixture(params=[1, 3])
def cores(request, monkeypatch):
    monkeypatch.setattr(run, "thread_count", lambda: request.param)
    monkeypatch.setattr(limits, "BLOCK_NUMBERS", 2**10)


@pytest.mark.parametrize("number", ["float", "tiny"])
@pytest.mark.parametrize("blocks", [limits.MOST_THREADS - 1, limits.MOST_THREADS, 20])
def test_rules_agree_with_the_oracle(rng, cores, blocks, number):
    assert_rules([Case(rng, 3, random_sets(rng, 3, 4), number, 256 * blocks) for _ in range(2)])


def test_a_table_in_blocks_is_a_product_over_labels(rng, cores):
    chances, masses, beliefs = rng.random(15), np.ones(1), np.ones(1)
    for p in chances:
        masses, beliefs = np.kron([1 - p, p], masses), np.kron([1 - p, 1], beliefs)
    table = Bel(Mass.from_dense(masses, range(15))).to_dense()
    np.testing.assert_allclose(table[1:], (beliefs - masses[0])[1:], rtol=1e-9)


def test_an_error_in_a_late_block_names_its_member(cores):
    proba = np.full((10_000, 2), 0.5)
    proba[9_876] = 0.6
    with pytest.raises(MassError, match=r"\[9876\]"):
        Mass.from_probabilities(proba, ["a", "b"])


def test_numpy_s_settings_are_left_as_they_were(cores):
    before = np.getbufsize(), np.geterr()
    betp(Mass.from_probabilities(np.full((10_000, 2), 0.5), [0, 1]))
    Bel(Mass.vacuous(range(14))).to_dense()
    assert (np.getbufsize(), np.geterr()) == before


def test_a_process_pool_can_ask_for_one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert run.thread_count() == 1


@pytest.mark.parametrize(
    "shape", [(8, 8, 4096), (8, 8, 4097), (200, 200, 20), (1, 8192, 1), (1, 8193, 1), (0, 3, 5)]
)
def test_matrix_products_in_pieces(rng, shape):
    left, right = rng.integers(9, size=shape[:2]), rng.integers(9, size=shape[1:])
    assert np.array_equal(matrix_product(left / 1, right / 1), left @ right)


def test_a_long_product_with_one_column_keeps_every_row(rng):
    left, right = rng.integers(9, size=(3, 9000)), rng.integers(9, size=(9000, 1))
    assert np.array_equal(matrix_product(left / 1, right / 1), left @ right)


def test_the_number_of_threads_need_not_be_set(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert 1 <= run.thread_count() <= limits.MOST_THREADS


def test_an_interrupt_stops_the_other_threads(monkeypatch):
    monkeypatch.setattr(run, "thread_count", lambda: 2)
    monkeypatch.setattr(run, "Event", lambda: is_over)
    is_over, done = threading.Event(), []

    def work(item):
        if item == 0:
            raise KeyboardInterrupt
        is_over.wait(10)
        done.append(item)

    with pytest.raises(KeyboardInterrupt):
        run.for_each(work, range(4), threaded=True)
    assert done in ([], [2])
