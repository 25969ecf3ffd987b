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

from belieflib.kernels.limits import LARGE_BATCH, TINY

# Zero's exponent loses every comparison, and three exponents add up without overflow,
# if at most two are zero's.
_ZERO = -3 * 2**60
FLOOR = -(2**60)
_PAST_FLOATS, _GAPS = np.array([[-2000, 2000], [-1023, 0]], np.int64)
TINY_EXPONENT = math.frexp(TINY)[1]
# Past this share of a batch, picking out the elements that need exponents no longer pays.
_MOST_WIDE = 1 / 4


class Wide(NDArrayOperatorsMixin):
    """A number or an array, ``mantissa * 2**exponent``, that NumPy's arithmetic accepts.

    It keeps a float's 53 bits at any magnitude, which logarithms do not.
    """

    __slots__ = ("exponent", "mantissa")

    def __init__(self, mantissa: Any, exponent: Any = 0) -> None:
        fraction, shift = np.frexp(mantissa)
        total = np.array(shift, np.int64)
        if has_exponent := type(exponent) is not int or exponent:
            total += exponent
        # Rows are settled one by one, because most have no zeros and need nothing.
        is_long = total.ndim == 2 and total.shape[1] >= 16 * LARGE_BATCH
        for row, numbers in zip(total, fraction, strict=True) if is_long else [(total, fraction)]:
            if has_exponent and row.min(initial=0) < FLOOR:
                np.maximum(row, FLOOR, out=row)
            if zeros := np.count_nonzero(is_zero := numbers == 0):
                if zeros == row.size:
                    row[...] = _ZERO
                else:  # np.where is slow on scattered zeros
                    row += is_zero * (_ZERO - row if has_exponent else _ZERO)
        self.mantissa: Any = fraction
        self.exponent: Any = total

    @classmethod
    def of(cls, values: Any) -> Wide:
        """Convert floats or Fractions, however small the Fractions are."""
        if isinstance(values, Wide):
            return values
        values = np.asarray(values)
        if values.ndim == 2 and values.shape[1] > 1 and not values.strides[1]:
            return cls.of(values[:, :1]).rearranged(lambda x: np.broadcast_to(x, values.shape))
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
        """Plain floats if they lose nothing, else wide numbers with as few exponents as pays."""
        if self.ndim != 2 or (width := self.shape[1]) < LARGE_BATCH:
            return self if self.needs_exponent().any() else self.to_floats()
        # A sample spares a pass over an array that is wide throughout.
        if _are_many(self[:, :: width // LARGE_BATCH | 1].needs_exponent().any(0)):
            return self
        if _are_many(flags := self.needs_exponent().any(0)):
            return self
        columns = np.flatnonzero(flags)
        return PartlyWide(self.to_floats(), columns, self.take(columns, 1)).narrowed()

    def needs_exponent(self) -> Any:
        """Which entries are too small or too large for a float."""
        return (abs(self.exponent) >= -TINY_EXPONENT) & self.are_nonzero()

    def are_nonzero(self) -> Any:
        """Which entries are not zero."""
        return self.mantissa != 0

    def rearranged(self, function: Callable[[Any], Any]) -> Wide:
        """Apply a function that moves or selects entries but changes none."""
        return assembled(function(self.mantissa), function(self.exponent))

    def sum(self, axis: Any = None, keepdims: bool = False) -> Wide:
        """Add up along an axis."""
        top = self.exponent.max(axis, keepdims=True, initial=_ZERO)
        total = scaled_down(self.mantissa, self.exponent, top).sum(axis, keepdims=keepdims)
        return Wide(total, top.reshape(np.shape(total)))

    def group_sum(self, index: NDArray[Any], size: int) -> Wide:
        """Add up the entries of a flat array that share an index."""
        top = np.full(size, _ZERO)
        np.maximum.at(top, index, self.exponent)
        scaled = scaled_down(self.mantissa, self.exponent, top.take(index))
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
        return assembled(self.mantissa[index], self.exponent[index])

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


class PartlyWide(Wide):
    """A large batch of which few elements need exponents, at about the cost of floats.

    `floats` has the nearest float to every entry. When it is laid out in as many rows as `wide`
    has, `wide` holds its `columns`, which are in order, in full. Any method that is not given
    here works on `mantissa` and `exponent`, which are computed when they are first read.
    """

    __slots__ = ("_whole", "columns", "floats", "wide")

    def __init__(self, floats: NDArray[Any], columns: NDArray[np.intp], wide: Wide) -> None:
        self.floats, self.columns, self.wide = floats, columns, wide
        self._whole: Wide | None = None

    @property
    def mantissa(self) -> Any:
        return self.whole().mantissa

    @property
    def exponent(self) -> Any:
        return self.whole().exponent

    def whole(self) -> Wide:
        """The same numbers, each with an exponent."""
        if self._whole is None:
            whole = Wide(self.floats.reshape(len(self.wide), -1))
            whole[:, self.columns] = self.wide
            self._whole = whole.reshape(self.shape)
        return self._whole

    def to_floats(self) -> Any:
        return self.floats.copy()

    def narrowed(self) -> Any:
        kept = np.flatnonzero(self.wide.needs_exponent().any(0))
        if not len(kept):
            return self.floats
        if len(kept) * len(self.wide) > _MOST_WIDE * self.size:
            return self.whole()
        if len(kept) == len(self.columns):
            return self
        return PartlyWide(self.floats, self.columns[kept], self.wide.take(kept, 1))

    def are_nonzero(self) -> Any:
        flags = self.floats.reshape(len(self.wide), -1) != 0
        flags[:, self.columns] = self.wide.are_nonzero()
        return flags.reshape(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.floats.shape

    def reshape(self, *shape: Any) -> Wide:
        return PartlyWide(self.floats.reshape(*shape), self.columns, self.wide)

    def copy(self) -> Wide:
        if self.wide.size == self.size:  # it may be the whole, which `__setitem__` writes to
            return self.whole().copy()
        return PartlyWide(self.floats.copy(), self.columns, self.wide)

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, index: Any) -> Wide:
        if (chosen := self._columns_in(index)) is not None:
            places = np.searchsorted(self.columns, chosen)
            found = np.flatnonzero(self.columns.take(places, mode="clip") == chosen)
            part = PartlyWide(self.floats.take(chosen, 1), found, self.wide.take(places[found], 1))
            return part if len(found) else Wide(part.floats)
        if self.ndim == 2 and type(index) is tuple and list(map(type, index)) == [slice, int]:
            return self[:, np.array([range(self.shape[1])[index[1]]])].reshape(-1)[index[0]]
        if self._has_own_rows() and not isinstance(index, tuple | None) and np.ndim(index) < 2:
            wide = self.wide[index].reshape(-1, len(self.columns))
            if len(wide):
                return PartlyWide(self.floats[index], self.columns, wide)
        return self.whole()[index]

    def __setitem__(self, index: Any, values: Any) -> None:
        if (chosen := self._columns_in(index)) is None:
            whole = self.whole()
            whole[index] = values
            self.floats[index] = whole[index].to_floats()
            self.wide = whole.reshape(len(self.wide), -1)
            self.columns = np.arange(self.wide.shape[1])
            return
        new: Any = np.broadcast_to(Wide.of(values), (len(self), len(chosen)))
        self.floats[:, chosen] = new.to_floats()
        # Each column's place among the old wide columns and the new, counted from 1.
        places, count = np.zeros(self.shape[1], np.int32), len(self.columns)
        places[self.columns] = np.arange(1, count + 1)
        places[chosen] = np.arange(count + 1, count + len(chosen) + 1) * new.needs_exponent().any(0)
        self.columns, self._whole = np.flatnonzero(places != 0), None
        both = _joined(partial(np.concatenate, axis=1), [self.wide, new])
        self.wide = both.take(places[self.columns] - 1, 1)

    def _has_own_rows(self) -> bool:
        return self.ndim > 1 and len(self) == len(self.wide) and len(self.columns) > 0

    def _columns_in(self, index: Any) -> NDArray[np.intp] | None:
        """The columns that an index picks, if it picks whole columns of a 2-D array."""
        if self.ndim != 2 or not self._has_own_rows() or type(index) is not tuple:
            return None
        match index:
            case (slice(start=None, stop=None, step=None), slice() as run):
                return np.arange(*run.indices(self.shape[1]))
            case (slice(start=None, stop=None, step=None), np.ndarray(ndim=1) as chosen):
                if chosen.dtype.kind == "i" and chosen.min(initial=0) >= 0:
                    return chosen
        return None


def _are_many(flags: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(flags) > _MOST_WIDE * len(flags))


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


def assembled(mantissa: Any, exponent: Any) -> Wide:
    """Wide numbers from parts that are already as `Wide` would make them."""
    result = object.__new__(Wide)
    result.mantissa, result.exponent = mantissa, exponent
    return result


def _joined(function: Callable[[list[Any]], Any], operands: Any) -> Wide:
    parts = [Wide.of(operand) for operand in operands]
    return assembled(function([p.mantissa for p in parts]), function([p.exponent for p in parts]))


def _split(value: Any) -> tuple[float, int]:
    if isinstance(value, Wide):
        return float(value.mantissa), int(value.exponent)
    if not isinstance(value, Fraction | int):
        return float(value), 0
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return float(value / Fraction(2) ** exponent), exponent


def _shifted(mantissa: Any, exponent: Any) -> Any:
    # NumPy vectorises ldexp for 32-bit exponents only.
    return np.ldexp(mantissa, exponent.clip(*_PAST_FLOATS).astype(np.int32))


def scaled_down(mantissa: Any, exponent: Any, top: Any) -> Any:
    """The terms of a sum in units of ``2**top``. Those far below its rounding become zero."""
    gap = np.asarray(exponent - top)
    gap.clip(*_GAPS, out=gap)
    gap += 1023
    gap <<= 52  # these are now the bits of the float 2**gap, or of zero
    return mantissa * gap.view(float)


def _add(a: Wide, b: Wide) -> Wide:
    top = np.maximum(a.exponent, b.exponent)
    return Wide(
        scaled_down(a.mantissa, a.exponent, top) + scaled_down(b.mantissa, b.exponent, top), top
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
    np.negative: lambda a: assembled(-a.mantissa, a.exponent),
    np.absolute: lambda a: assembled(abs(a.mantissa), a.exponent),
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
