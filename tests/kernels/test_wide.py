"""Wide numbers round as floats do, at any magnitude."""

import math
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from belieflib.kernels.wide import Wide
from tests.helpers import assert_value, assert_values, exact

ONE_ROUNDING = Fraction(1, 2**53)
ZERO, SMALL = Fraction(0), Fraction(1, 2**5000)

exponents = st.integers(-60, 60) | st.integers(-1140, -1000) | st.integers(-5000, 5000)
numbers = st.builds(lambda m, e: m * Fraction(2) ** e, st.integers(-(2**53), 2**53), exponents)
rows = st.lists(numbers.map(abs), min_size=6, max_size=6)


def wide(values):
    return Wide.of(np.array(values, dtype=object))


def entries(values):
    flat = values.reshape(-1)
    return [exact(flat[i]) for i in range(flat.size)]


@given(numbers, numbers)
@example(ZERO, SMALL)
@example(SMALL, ZERO)
@example(SMALL, SMALL)
@example(ZERO, ZERO)
@example(SMALL, 1 / SMALL)
def test_arithmetic_rounds_once_and_comparisons_are_exact(a, b):
    x, y = wide(a), wide(b)
    assert exact(x) == a
    for operation in [operator.add, operator.sub, operator.mul] + [operator.truediv] * bool(b):
        assert_value(operation(x, y), operation(a, b), ONE_ROUNDING)
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        assert getattr(operator, name)(x, y) == getattr(operator, name)(a, b)
    assert (exact(np.minimum(x, y)), exact(np.maximum(x, y))) == (min(a, b), max(a, b))
    assert (exact(-x), exact(abs(x)), bool(x)) == (-a, abs(a), bool(a))


@pytest.mark.parametrize("other", [3, 0.75, np.float64(0.75), Fraction(3, 4), 3 * SMALL])
def test_other_numbers_mix_in_on_either_side(other):
    for operation in (operator.add, operator.mul, operator.truediv):
        assert_value(operation(wide(SMALL), other), operation(SMALL, exact(other)))
        assert_value(operation(other, wide(SMALL)), operation(exact(other), SMALL))


@given(rows)
@example([ZERO] * 6)
@example([SMALL, 1, SMALL, ZERO, 3 * SMALL, ZERO])
def test_sums_keep_small_groups_beside_large_ones(values):
    table = wide(values).reshape(3, 2)
    assert_value(table.sum(), sum(values))
    assert_values(entries(table.sum(0)), [sum(values[::2]), sum(values[1::2])])
    grouped = wide(values).group_sum(np.array([2, 0] * 3), 3)
    assert_values(entries(grouped), [sum(values[1::2]), 0, sum(values[::2])])


def test_the_sum_of_nothing_is_zero():
    assert entries(Wide(np.zeros((0, 2))).sum(0)) == [0, 0]


@given(rows)
def test_moving_entries_changes_none(values):
    table, plain = wide(values).reshape(2, 3), np.array(values).reshape(2, 3)
    for move in (
        lambda a: a.T,
        lambda a: a[::-1, [2, 0]],
        lambda a: np.concatenate([a, a], axis=1),
        lambda a: np.stack([a, a]),
        lambda a: np.moveaxis(a, 0, 1),
        lambda a: np.broadcast_to(a, (2, 2, 3)),
        lambda a: np.where([True, False, True], a, 0),
        lambda a: pickle.loads(pickle.dumps(a)),
    ):
        assert entries(move(table)) == list(move(plain).flat)


def test_adding_in_place_keeps_the_range_and_spares_a_copy():
    original = wide([SMALL, ZERO])
    copy = original.copy()
    copy[1:] += original[:1]
    floats = np.zeros(2)
    floats += copy
    assert entries(floats) == [SMALL, SMALL]
    assert entries(original) == [SMALL, 0]


@pytest.mark.parametrize("power", [0, -990, -1000, -1022, -1060, -1074, -1080, -5000])
def test_narrowing_loses_nothing_and_rounding_gives_the_nearest_float(power):
    value = Fraction(2**53 - 1, 2**53) * Fraction(2) ** power
    assert exact(wide(value).narrowed()) == value
    assert isinstance(wide(value).narrowed(), Wide) == (power <= -1000)
    assert float(wide(value)) == float(value)


def test_logarithms_text_and_hashes():
    assert np.log2(wide(3 * SMALL)) == pytest.approx(math.log2(3) - 5000, rel=1e-15)
    assert f"{wide(Fraction(125, 10**2502)):.3g}" == "1.25e-2500"
    assert hash(wide(Fraction(1, 4))) == hash(0.25)
    assert hash(wide(SMALL)) == hash(wide(2 * SMALL) / 2)


@pytest.mark.parametrize("axis", [0, 1])
def test_sums_and_maxima_along_either_axis(axis):
    rows = np.array(
        [[Fraction(i + j + 1, 2 ** (3000 * i + j)) for j in range(3)] for i in range(2)]
    )
    for method in "sum", "max":
        actual, expected = (getattr(x, method)(axis) for x in (Wide.of(rows), rows))
        assert_values([actual[i] for i in range(len(actual))], expected)


def test_a_number_prints_at_any_exponent():
    assert format(Wide(1.0, -(10**7)), ".3g") == "1.10e-3010300"
    assert format(Wide(1.0, 10**7), ".3g") == "9.05e+3010299"


@pytest.mark.parametrize("other", [None, "a"])
def test_what_is_not_a_number_is_unequal_and_has_no_order(other):
    number = Wide(1.0, -5000)
    assert (number == other, number != other) == (False, True)
    with pytest.raises(TypeError):
        min(number, other)


def test_numpy_s_sum_and_max_keep_the_range():
    values = np.array([Fraction(3, 2**5000), Fraction(1, 2**9000), Fraction(0)])
    assert_values([np.sum(Wide.of(values)), np.max(Wide.of(values))], [sum(values), max(values)])


def test_a_high_power_does_not_underflow():
    assert_value(np.sqrt(Wide(1.0, -5001)) ** 2, Fraction(1, 2**5001))
    assert_value(Wide(0.75, -10) ** 5000, Fraction(3, 4096) ** 5000, Fraction(1, 10**9))


def test_arithmetic_reports_no_underflow():
    with np.errstate(under="raise"):
        assert Wide(1.0) + Wide(1.0, -5000) == 1


def test_rounding_to_floats_reports_no_underflow():
    with np.errstate(under="raise"):
        assert float(Wide(1.0, -5000)) == 0


def test_zero_prints_as_zero():
    assert float(format(Wide(0.0))) == 0
    assert "e" not in format(Wide(0.0))


def test_an_axis_may_be_given_by_position_or_by_name():
    rows = np.arange(6.0).reshape(2, 3)
    assert np.array_equal(np.concatenate([Wide(rows)] * 2, 1), np.hstack([rows] * 2))
    assert np.array_equal(np.moveaxis(Wide(rows), source=0, destination=1), rows.T)


def test_a_ufunc_s_options_are_not_ignored():
    assert np.add(Wide(np.ones(2)), 1, dtype=np.float32).dtype == np.float32


@pytest.mark.parametrize(
    "function",
    [np.cumsum, np.mean, np.sort, np.argmax, np.log1p, np.add.reduce, lambda x: np.hstack([x, x])],
)
def test_a_function_that_knows_only_floats_raises_where_it_would_round(function):
    for tiny in SMALL, Fraction(2**53 - 1, 2**1100):  # the second would lose only some digits
        with pytest.raises(TypeError, match="works in floats"):
            function(wide([tiny, 2 * tiny]))
    floats = np.array([0.5, 0.0, 0.25])
    assert np.array_equal(function(Wide(floats)), function(floats))


def test_such_a_function_raises_if_its_result_underflows_or_an_option_is_small():
    with pytest.raises(TypeError, match=r"np\.prod"):
        np.prod(Wide(np.full(2, 1e-200)))
    with pytest.raises(TypeError, match=r"np\.diff"):
        np.diff(Wide(np.zeros(2)), append=wide([SMALL]))


def test_shapes_and_signs_need_no_rounding():
    values = wide([SMALL, ZERO])
    assert (np.shape(values), np.count_nonzero(values), np.any(values)) == ((2,), 1, True)
    assert (np.sign(values).tolist(), np.isfinite(values).all()) == ([1, 0], True)
    assert np.asarray(values).tolist() == [0, 0]
