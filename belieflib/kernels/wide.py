"""Floats with a separate exponent, for masses past the end of the float range."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from belieflib.kernels.limits import TINY

# Zero's exponent loses every comparison, and the sum of two exponents cannot overflow.
_ZERO = -(2**62)
_FLOOR = -(2**60)
_TINY_EXPONENT = math.frexp(TINY)[1]


class Wide(NDArrayOperatorsMixin):
    """A number or an array, ``mantissa * 2**exponent``, that NumPy's arithmetic accepts.

    It keeps a float's 53 bits at any magnitude, which logarithms do not.
    """

    __slots__ = ("exponent", "mantissa")

    def __init__(self, mantissa: Any, exponent: Any = 0) -> None:
        fraction, shift = np.frexp(mantissa)
        total = np.maximum(np.add(shift, exponent, dtype=np.int64), _FLOOR)
        self.mantissa: Any = fraction
        self.exponent: Any = np.where(fraction == 0, _ZERO, total)

    @classmethod
    def of(cls, values: Any) -> Wide:
        """Convert floats or Fractions, however small the Fractions are."""
        if isinstance(values, Wide):
            return values
        values = np.asarray(values)
        if values.dtype != object:
            return cls(values.astype(float, copy=False))
        parts = [_split(value) for value in values.flat]
        mantissas = np.array([mantissa for mantissa, _ in parts], dtype=float)
        exponents = np.array([exponent for _, exponent in parts], dtype=np.int64)
        return cls(mantissas.reshape(values.shape), exponents.reshape(values.shape))

    def to_floats(self) -> Any:
        """The nearest floats, which may be zero."""
        with np.errstate(under="ignore", over="ignore"):
            return _shifted(self.mantissa, self.exponent)

    def narrowed(self) -> Any:
        """Plain floats if they lose nothing, else this."""
        fits = (abs(self.exponent) < -_TINY_EXPONENT) | (self.mantissa == 0)
        return self.to_floats() if fits.all() else self

    def rearranged(self, function: Callable[[Any], Any]) -> Wide:
        """Apply a function that moves or selects entries but changes none."""
        return _assembled(function(self.mantissa), function(self.exponent))

    def sum(self, axis: Any = None, keepdims: bool = False) -> Wide:
        """Add up along an axis."""
        top = self.exponent.max(axis, keepdims=True, initial=_ZERO)
        total = _shifted(self.mantissa, self.exponent - top).sum(axis, keepdims=keepdims)
        return Wide(total, top.reshape(np.shape(total)))

    def group_sum(self, index: NDArray[Any], size: int) -> Wide:
        """Add up the entries of a flat array that share an index."""
        top = np.full(size, _ZERO)
        np.maximum.at(top, index, self.exponent)
        scaled = _shifted(self.mantissa, self.exponent - top[index])
        return Wide(np.bincount(index, scaled, size), top)

    def max(self, axis: Any = None, keepdims: bool = False) -> Wide:
        """The greatest along an axis, of numbers that are not negative."""
        top = self.exponent.max(axis, keepdims=True)
        best = _shifted(self.mantissa, self.exponent - top).max(axis, keepdims=keepdims)
        return Wide(best, top.reshape(np.shape(best)))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.mantissa.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Wide:
        return self.rearranged(np.transpose)

    def reshape(self, *shape: Any) -> Wide:
        return self.rearranged(lambda part: part.reshape(*shape))

    def take(self, index: Any, axis: int) -> Wide:
        return self.rearranged(lambda part: part.take(index, axis))

    def copy(self) -> Wide:
        return self.rearranged(np.array)

    def __len__(self) -> int:
        return len(self.mantissa)

    def __getitem__(self, index: Any) -> Wide:
        return _assembled(self.mantissa[index], self.exponent[index])

    def __setitem__(self, index: Any, values: Any) -> None:
        values = Wide.of(values)
        self.mantissa[index] = values.mantissa
        self.exponent[index] = values.exponent

    def __bool__(self) -> bool:
        return bool(self.mantissa)

    def __float__(self) -> float:
        return float(self.to_floats())

    def __hash__(self) -> int:
        # As Python hashes every rational number, without forming the power of two.
        scale = pow(2, int(self.exponent), sys.hash_info.modulus)
        return hash(Fraction(float(self.mantissa)) * scale)

    def __format__(self, spec: str) -> str:
        if self.ndim:
            return repr(self)
        context = Context(prec=17, Emin=MIN_EMIN, Emax=MAX_EMAX)
        scale = context.power(2, int(self.exponent)) if self else 0
        mantissa = context.create_decimal_from_float(float(self.mantissa))
        return format(context.multiply(mantissa, scale), spec or ".15g")

    def __repr__(self) -> str:
        return f"Wide({self.mantissa!r}, {self.exponent!r})" if self.ndim else format(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Wide, (self.mantissa, self.exponent)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_floats(), dtype=dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(operand is None or isinstance(operand, str) for operand in inputs):
            return ufunc is np.not_equal if ufunc in (np.equal, np.not_equal) else NotImplemented
        (out,) = options.pop("out", (None,))
        if method == "__call__" and ufunc in _UFUNCS and not options:
            with np.errstate(under="ignore"):
                result = _UFUNCS[ufunc](*map(Wide.of, inputs))
        else:
            result = _in_floats(ufunc.__name__, getattr(ufunc, method), inputs, options)
        if out is not None and out.ndim:
            out[...] = result
        # Returning the result, not `out`, lets `floats += wide` keep its range.
        return result

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function in (np.moveaxis, np.broadcast_to, np.reshape, np.take_along_axis):
            return self.rearranged(lambda part: function(part, *args[1:], **options))
        if function in (np.concatenate, np.stack):
            return _joined(lambda parts: function(parts, *args[1:], **options), args[0])
        if function is np.where:
            return _joined(lambda parts: np.where(args[0], *parts), args[1:])
        if function in (np.sum, np.max):
            return getattr(self, function.__name__)(*args[1:], **options)
        if function in _OF_SHAPE:
            return function(*to_floats(args), **options)
        if function in _OF_SIGNS and args and args[0] is self:
            return function(self.mantissa, *args[1:], **options)
        return _in_floats(function.__name__, function, args, options)


def to_floats(values: Any) -> Any:
    """Round wide numbers to floats, and leave all others alone."""
    if isinstance(values, list | tuple):
        return type(values)(map(to_floats, values))
    return values.to_floats() if isinstance(values, Wide) else values


def _in_floats(name: str, function: Any, args: Any, options: dict[str, Any]) -> Any:
    """Call a NumPy function that knows only floats, unless that would lose a small number."""
    try:
        options = {key: _exact_floats(value) for key, value in options.items()}
        with np.errstate(under="raise"):
            return function(*_exact_floats(args), **options)
    except FloatingPointError:
        raise TypeError(
            f"np.{name} works in floats, which cannot hold these numbers; take np.log of them "
            "first, or round them with np.asarray"
        ) from None


def _exact_floats(values: Any) -> Any:
    if isinstance(values, list | tuple):
        return type(values)(map(_exact_floats, values))
    floats = to_floats(values)
    if floats is not values and not np.array_equal(np.frexp(floats)[0], values.mantissa, True):
        raise FloatingPointError
    return floats


def _assembled(mantissa: Any, exponent: Any) -> Wide:
    result = object.__new__(Wide)
    result.mantissa, result.exponent = mantissa, exponent
    return result


def _joined(function: Callable[[list[Any]], Any], operands: Any) -> Wide:
    parts = [Wide.of(operand) for operand in operands]
    return _assembled(function([p.mantissa for p in parts]), function([p.exponent for p in parts]))


def _split(value: Any) -> tuple[float, int]:
    if isinstance(value, Wide):
        return float(value.mantissa), int(value.exponent)
    if not isinstance(value, Fraction | int):
        return float(value), 0
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return float(value / Fraction(2) ** exponent), exponent


def _shifted(mantissa: Any, exponent: Any) -> Any:
    # NumPy vectorises ldexp for 32-bit exponents only.
    return np.ldexp(mantissa, np.minimum(np.maximum(exponent, -2000), 2000).astype(np.int32))


def _add(a: Wide, b: Wide) -> Wide:
    top = np.maximum(a.exponent, b.exponent)
    return Wide(
        _shifted(a.mantissa, a.exponent - top) + _shifted(b.mantissa, b.exponent - top), top
    )


def _subtract(a: Wide, b: Wide) -> Wide:
    return _add(a, -b)


def _power(base: Wide, power: Any) -> Wide:
    scale = np.where(base.mantissa == 0, 0, base.exponent) * power
    # A high power of the mantissa would itself underflow, so it goes into the exponent.
    is_high = (abs(power) > 512) & (base.mantissa > 0)
    scale = scale + np.log2(np.where(is_high, base.mantissa, 1)) * power
    whole = np.floor(scale)
    mantissa = np.where(is_high, 1, base.mantissa) ** power
    return Wide(mantissa * 2 ** (scale - whole), whole.astype(np.int64))


def _log2(a: Wide) -> Any:
    # Near 1, adding the exponent to the mantissa's logarithm would cancel.
    near = np.clip(a.exponent, -1, 1)
    return np.log2(_shifted(a.mantissa, near)) + (a.exponent - near)


def _of_mantissa(ufunc: np.ufunc, a: Wide) -> Any:
    return ufunc(a.mantissa)


def _comparison(ufunc: np.ufunc) -> Callable[[Wide, Wide], Any]:
    return lambda a, b: ufunc(_subtract(a, b).mantissa, 0)


# These NumPy functions need only the shape, or only which numbers are zero.
_OF_SHAPE = (np.shape, np.ndim, np.size, np.zeros_like, np.ones_like, np.empty_like)
_OF_SIGNS = (np.any, np.all, np.count_nonzero, np.nonzero, np.flatnonzero)
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: _add,
    np.subtract: _subtract,
    np.multiply: lambda a, b: Wide(a.mantissa * b.mantissa, a.exponent + b.exponent),
    np.divide: lambda a, b: Wide(a.mantissa / b.mantissa, a.exponent - b.exponent),
    np.negative: lambda a: _assembled(-a.mantissa, a.exponent),
    np.absolute: lambda a: _assembled(abs(a.mantissa), a.exponent),
    np.minimum: lambda a, b: np.where(a < b, a, b),
    np.maximum: lambda a, b: np.where(a > b, a, b),
    np.power: lambda a, b: _power(a, b.to_floats()),
    np.sqrt: lambda a: _power(a, 0.5),
    **{f: partial(_of_mantissa, f) for f in (np.sign, np.isfinite, np.isinf, np.isnan)},
    np.log2: _log2,
    np.log: lambda a: _log2(a) * math.log(2),
    np.log10: lambda a: _log2(a) * math.log10(2),
    **{ufunc: _comparison(ufunc) for ufunc in _COMPARISONS},
}
