"""A batch keeps exponents only for the elements that need them, and loses nothing by it."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from belieflib import Mass, TotalConflictError, betp, conjunctive
from belieflib.core.mass import storage_of
from belieflib.kernels import limits
from belieflib.kernels.errors import BeliefError
from belieflib.kernels.numbers.kinds import nonzero
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Packed
from belieflib.kernels.wide import PartlyWide, Wide
from tests.helpers import exact

FRAME = ["a", "b"]


def assert_same(actual, expected):
    actual, expected = Wide.of(actual), Wide.of(expected)
    assert actual.shape == expected.shape
    assert np.array_equal(actual.mantissa, expected.mantissa)
    assert np.array_equal(actual.exponent, expected.exponent)
    assert np.array_equal(actual.to_floats(), expected.to_floats())
    assert np.array_equal(actual.are_nonzero(), expected.are_nonzero())


def drawn(rng, width, share):
    mantissas = rng.random((3, width)) * (rng.random((3, width)) < 0.8)
    return Wide(mantissas, -5000 * (rng.random((3, width)) < share / 3))


@pytest.mark.parametrize(("share", "kind"), [(0, np.ndarray), (0.1, PartlyWide), (0.9, Wide)])
@pytest.mark.parametrize("width", [limits.LARGE_BATCH, 5000])
def test_narrowing_keeps_every_number(rng, width, share, kind):
    values = drawn(rng, width, share)
    assert type(values.narrowed()) is kind
    assert_same(values.narrowed(), values)


@pytest.mark.parametrize(
    "move",
    [
        lambda a: a[1],
        lambda a: a[1][5:50],
        lambda a: a[1:],
        lambda a: a[:0],
        lambda a: a[np.array([True, False, True])],
        lambda a: a[:, -1],
        lambda a: a[1:, 7],
        lambda a: a[:, 500:3:-2],
        lambda a: a[:, :0],
        lambda a: a[:, np.arange(900) % 70],
        lambda a: a[:, -np.arange(90)],
        lambda a: a[:, np.arange(600) % 2 == 0],
        lambda a: a[...],
        lambda a: a.reshape(3, 20, 30)[2],
        lambda a: a.reshape(6, 300)[:, :100],
        lambda a: a.reshape(-1)[100:],
        lambda a: a.T * a.T,
        lambda a: pickle.loads(pickle.dumps(a)),
    ],
)
def test_it_is_read_as_any_wide_array(rng, move):
    values = drawn(rng, 600, 0.1)
    assert_same(move(values.narrowed()), move(values))


def test_writing_to_a_copy_spares_the_original(rng):
    values = drawn(rng, 600, 0.1)
    original = values.narrowed()
    actual, expected = original.copy(), values.copy()
    for index in rng.integers(600, size=50), slice(100, 150), 3, rng.integers(600, size=50):
        new = drawn(rng, 50, 0.5)[:, 0 if type(index) is int else slice(None)]
        actual[:, index] = expected[:, index] = new
        assert_same(actual, expected)
        assert_same(actual.narrowed(), expected)
    assert_same(original, values)


@pytest.mark.parametrize("block", [2**9, 2**17])
@pytest.mark.parametrize("share", [0.02, 0.4, 1])
@pytest.mark.parametrize("scan_shape", [(), (40,), (30, 40)])
def test_a_loop_agrees_with_fractions_as_cells_pass_the_float_range(
    rng, monkeypatch, block, share, scan_shape
):
    monkeypatch.setattr(limits, "BLOCK_NUMBERS", block)
    start = np.where(rng.random((30, 40)) < share, 10.0 ** -rng.integers(270, 300, (30, 40)), 0.25)
    doubt = 2.0 ** -rng.integers(20, 40, scan_shape)
    grid = Mass({"a": 0.5, "b": start, ...: 0.5 - start}, FRAME)
    scan = Mass({"a": 1 - doubt, ...: doubt}, FRAME)
    for _ in range(6):
        grid = grid.discount(reliability=0.5) & scan
    assert type(storage_of(grid).values) is (PartlyWide if share < 0.25 else Wide)

    actual = [value for _, value in grid.items()]
    for cell in map(tuple, [*np.argwhere(start < 0.25)[:10], *np.argwhere(start)[::100]]):
        d = Fraction(np.broadcast_to(doubt, start.shape)[cell])
        a, b = Fraction(1, 2), Fraction(start[cell])
        for _ in range(6):
            a, b, rest = a / 2, b / 2, 1 - (a + b) / 2
            a, b = (x / (1 - b * (1 - d)) for x in (a + rest * (1 - d), b * d))
        for values, expected in zip(actual, (a, b, 1 - a - b), strict=True):
            assert abs(exact(values[cell]) / expected - 1) < 1e-13
        assert betp(grid)["b"][cell] == pytest.approx(float((1 - a + b) / 2), rel=1e-13)


def test_tiny_masses_return_to_floats_and_total_conflict_is_found():
    doubt = np.where(np.arange(1000) % 50 == 7, 1e-200, 0.5)
    source = Mass({"a": 1 - doubt, "b": doubt}, FRAME)
    grid = source & source
    certain = grid.condition("b")
    assert type(storage_of(certain).values) is np.ndarray
    assert (certain["b"] == 1).all()
    with pytest.raises(TotalConflictError, match=r"\[0\]"):
        grid & Mass({(): 1.0}, FRAME)


@pytest.mark.parametrize("rule", [Mass.__and__, Mass.__or__, conjunctive])
def test_a_loop_on_single_masses_agrees_with_fractions(rule):
    tiny = Fraction(1, 2**400)
    given = [{x: 1 - 2 * tiny, y: tiny, ...: tiny} for x, y in ("ab", "ba")]
    exact_sources = [Mass(masses, FRAME) for masses in given]
    sources = [Mass({key: float(x) for key, x in masses.items()}, FRAME) for masses in given]
    actual, expected = sources[0], exact_sources[0]
    for i in [0] * 5 + [1] * 6:
        actual, expected = rule(actual, sources[i]), rule(expected, exact_sources[i])
        assert actual.focal_sets == expected.focal_sets
        for (_, value), (_, fraction) in zip(actual.items(), expected.items(), strict=True):
            assert abs(exact(value) / fraction - 1) < 1e-14


@pytest.mark.parametrize("has_zero", [False, True])
def test_a_kernel_refuses_a_true_zero_but_not_a_rounded_one(has_zero):
    def kernel(m):
        if not nonzero(m.values).all():
            raise BeliefError("zero")
        return m

    values = Wide(np.full((1, 1000), 0.5), -5000 * (np.arange(1000) % 50 == 0))
    values[0, 7] = 0 if has_zero else 0.5
    operand = Packed(Sets.of((1,), 1), values.narrowed(), (1000,))
    if has_zero:
        with pytest.raises(BeliefError):
            evaluate(kernel, [operand], 1)
    else:
        assert_same(evaluate(kernel, [operand], 1).values, values)
