"""The number types, and how they mix."""

from __future__ import annotations

from enum import IntEnum
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.numbers.symbols import as_expression, is_zero, simplify
from belieflib.kernels.tensor import Tensor, first_tensor
from belieflib.kernels.wide import PartlyWide, Wide

Number: TypeAlias = Any
"""An int, a Fraction, a float or a SymPy expression."""

Values: TypeAlias = Any
"""A float64 array, a `Wide`, a `Tensor`, or an object array of Fractions or of expressions."""

Index: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]


class Kind(IntEnum):
    """A number type. Mixing two gives the later one."""

    INTEGER = 0
    FRACTION = 1
    FLOAT = 2
    WIDE = 3
    SYMBOLIC = 4
    TENSOR = 5


_KINDS = {int: Kind.INTEGER, Fraction: Kind.FRACTION, float: Kind.FLOAT, Wide: Kind.WIDE}
_KINDS |= {PartlyWide: Kind.WIDE, Tensor: Kind.TENSOR}


def kind_of(values: Values | Number) -> Kind:
    """The number type of a number or an array."""
    if type(values) is np.ndarray:
        if values.dtype != object:
            return Kind.FLOAT
        return max(map(kind_of, _one_of_each_type(values)), default=Kind.FRACTION)
    return _KINDS.get(type(values), Kind.FLOAT if isinstance(values, float) else Kind.SYMBOLIC)


def _one_of_each_type(values: NDArray[Any]) -> list[Number]:
    return list({type(value): value for value in values.flat}.values())


def convert(values: Values | Number, kind: Kind) -> Values:
    """An array of the given number type. Integers alone become floats, as division makes them."""
    if kind is Kind.WIDE:
        return Wide.of(values)
    if kind is Kind.TENSOR and type(values) is Tensor:
        return values
    if kind is Kind.FRACTION:
        return map_entries(Fraction, values)
    if kind is Kind.SYMBOLIC:
        return map_entries(
            as_expression, values if not isinstance(values, Wide) else _listed(values)
        )
    array = np.asarray(values)
    if array.dtype == object:
        return Wide.of(array).narrowed()
    return array.astype(float, copy=False)


def convert_alike(*operands: Values | Number) -> list[Values]:
    """The operands as arrays of one number type."""
    kind = max(map(kind_of, operands))
    if kind is Kind.TENSOR:
        return list(map(first_tensor(operands).lift, operands))
    arrays = [convert(operand, kind) for operand in operands]
    # A Fraction that is too small for a float has become wide, and the floats must follow it.
    if kind is Kind.FLOAT and not all(map(is_float, arrays)):
        return list(map(Wide.of, arrays))
    return arrays


def map_entries(function: Any, values: Values | Number) -> NDArray[Any]:
    """An object array of `function` applied to each entry."""
    return np.asarray(np.frompyfunc(function, 1, 1)(np.asarray(values, dtype=object)), dtype=object)


def _listed(values: Wide) -> NDArray[Any]:
    flat = values.reshape(-1)
    return np.fromiter((flat[i] for i in range(flat.size)), object).reshape(values.shape)


def is_float(values: Values) -> bool:
    """Whether this is a plain float array."""
    return type(values) is np.ndarray and values.dtype != object


def is_plain(number: Number) -> bool:
    """Whether this is a whole number or a Fraction that a float can stand for."""
    if type(number) is not int and type(number) is not Fraction:
        return False
    return max(abs(number.numerator), number.denominator).bit_length() < 900


def is_object(values: Values) -> bool:
    """Whether this is an array of Fractions or of expressions."""
    return type(values) is np.ndarray and values.dtype == object


def zeros(shape: tuple[int, ...], like: Values) -> Values:
    """Zeros of the same number type as `like`."""
    if is_object(like):
        return np.full(shape, 0 * like.flat[0] if like.size else Fraction(0), dtype=object)
    if type(like) is Tensor:
        return like.filled(shape, 0)
    return Wide(np.zeros(shape)) if isinstance(like, Wide) else np.zeros(shape)


def blank(shape: tuple[int, ...], like: Values) -> Values:
    """An array of the same number type as `like`, all of which the caller will fill."""
    return np.empty(shape) if is_float(like) else zeros(shape, like)


def nonzero(values: Values) -> Flags:
    """Which entries are not zero. The flags of a tensor stay on its device."""
    if type(values) is Tensor:
        return values != 0  # type: ignore[no-any-return]
    return np.asarray(values.are_nonzero() if isinstance(values, Wide) else values != 0, dtype=bool)


def surely_all(flags: Any) -> bool:
    """Whether a shortcut for all flags being true may be taken. On tensors none is."""
    return type(flags) is not Tensor and bool(np.count_nonzero(flags) == flags.size)


def surely_any(flags: Flags) -> bool:
    """Whether a check has found a fault. A compiler's trace has no values, and so finds none."""
    return bool(flags.any().known() if isinstance(flags, Tensor) else flags.any())


def on_host(values: Values) -> Values:
    """A NumPy copy of a tensor, to word an error with. Other values stay as they are."""
    return values.to_numpy() if type(values) is Tensor else values


def zero_within_error(values: Values, error: Values | float) -> Values:
    """Differences, with those that are within their rounding `error` made zero."""
    if is_object(values):
        return map_entries(lambda value: 0 * value if is_zero(value) else simplify(value), values)
    return np.where(abs(values) <= error, 0, values)


def divide_where_nonzero(numerator: Values, denominator: Values) -> Values:
    """The quotient, or the numerator itself where the denominator is zero."""
    usable = nonzero(denominator)
    if not surely_all(usable):
        denominator = np.where(usable, denominator, 1)
    return numerator / denominator


def not_below(values: Values, bar: Values) -> Flags:
    """Which values reach the bar, or tie with it. Only floats get a tolerance."""
    if is_object(values):
        return np.asarray(values >= bar, dtype=bool)
    if type(values) is Tensor:
        tolerance = max(limits.TIE_TOLERANCE, 2 * float(values.precision.eps))
        return values >= bar - tolerance * abs(bar)  # type: ignore[no-any-return]
    return np.asarray(values >= bar - limits.TIE_TOLERANCE * abs(bar))


def at_most_one(masses: Values | Number) -> Values | Number:
    """Masses as users read them, since rounding can leave one just above 1."""
    if type(masses) is float:
        return min(masses, 1.0)
    if isinstance(masses, Wide) and (masses.to_floats() > 1).any():
        return np.where(masses > 1, 1.0, masses)
    if is_float(masses) and np.maximum.reduce(masses, None, initial=0) > 1:
        masses = np.minimum(masses, 1)
        masses.flags.writeable = False
    return masses
