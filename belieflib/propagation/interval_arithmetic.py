"""Interval arithmetic on many intervals at once, and the type that a user's function runs on.

Results are rounded outwards, unless they are known to be exact. NumPy's elementary functions are
trusted to 8 units in the last place. A result below 1e-308 underflows as it does on floats.
Callers silence NumPy's floating-point warnings.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

ONE_ROUNDING = 2.0**-52
LIBRARY_ROUNDING = 2.0**-48
LARGEST = float(np.finfo(float).max)


class Uncertain(NamedTuple):
    """Closed intervals, as two arrays or two numbers. Ends may be infinite."""

    low: Any
    high: Any


def constant(value: float) -> Uncertain:
    """Return the interval that holds one number."""
    end = np.float64(value)
    return Uncertain(end, end)


ZERO, HALF, ONE, TWO = constant(0), constant(0.5), constant(1), constant(2)


def _widen(low: Any, high: Any, low_by: Any, high_by: Any = None) -> Uncertain:
    """Move the ends outwards by a share of their size. An end that is NaN becomes infinite."""
    low, high = np.minimum(low, LARGEST), np.maximum(high, -LARGEST)
    high_by = low_by if high_by is None else high_by
    return Uncertain(
        np.fmax(low - abs(low) * low_by, -np.inf), np.fmin(high + abs(high) * high_by, np.inf)
    )


def _is_short(x: Uncertain) -> Any:
    """Tell where both ends have at most 24 bits, so that a product of two such ends is exact."""
    return (x.low.astype(np.float32) == x.low) & (x.high.astype(np.float32) == x.high)


def _where(condition: Any, x: Uncertain, y: Uncertain) -> Uncertain:
    return Uncertain(np.where(condition, x.low, y.low), np.where(condition, x.high, y.high))


def _hull(x: Uncertain, y: Uncertain) -> Uncertain:
    return Uncertain(np.minimum(x.low, y.low), np.maximum(x.high, y.high))


def _negate(x: Uncertain) -> Uncertain:
    return Uncertain(-x.high, -x.low)


def _add(x: Uncertain, y: Uncertain) -> Uncertain:
    low, high = x.low + y.low, x.high + y.high
    # A sum is exact if taking away either term gives back the other. Keeping exact sums matters:
    # Bel of [1, 3] would not count an interval that had been widened past 3.
    low_rounded = (low - x.low != y.low) | (low - y.low != x.low)
    high_rounded = (high - x.high != y.high) | (high - y.high != x.high)
    return _widen(low, high, low_rounded * ONE_ROUNDING, high_rounded * ONE_ROUNDING)


def _subtract(x: Uncertain, y: Uncertain) -> Uncertain:
    return _add(x, _negate(y))


def _extremes(operation: Any, x: Uncertain, y: Uncertain) -> Uncertain:
    """Return the least and greatest results on the four pairs of ends, leaving out NaN."""
    a, b, c, d = (operation(left, right) for left in x for right in y)
    return Uncertain(np.fmin(np.fmin(a, b), np.fmin(c, d)), np.fmax(np.fmax(a, b), np.fmax(c, d)))


def _multiply(x: Uncertain, y: Uncertain) -> Uncertain:
    # 0 × ∞ is left out. The other pairs cover it, unless 0 multiplies the whole line.
    low, high = _extremes(np.multiply, x, y)
    zero = np.isnan(low)
    if zero.any():
        low, high = _where(zero, ZERO, Uncertain(low, high))
    return _widen(low, high, ~(_is_short(x) & _is_short(y)) * ONE_ROUNDING)


def _divide(x: Uncertain, y: Uncertain) -> Uncertain:
    # Floats divide by 0 as by a tiny positive number, so only a low end of 0 keeps a sign.
    quotient = _extremes(np.divide, x, Uncertain(y.low + 0.0, y.high))
    # Two short numbers whose rounded quotient is short divide exactly.
    exact = _is_short(quotient) & _is_short(y) & _is_short(x)
    quotient = _widen(*quotient, ~exact * ONE_ROUNDING)
    through_zero = ((y.low < 0) & (y.high >= 0)) | (y.high == 0)
    return _where(through_zero, Uncertain(-np.inf, np.inf), quotient)


def _absolute(x: Uncertain) -> Uncertain:
    return Uncertain(np.maximum(np.maximum(x.low, -x.high), 0.0), np.maximum(-x.low, x.high))


def _square(x: Uncertain) -> Uncertain:
    size = _absolute(x)
    return _multiply(size, size)


def _clip(x: Uncertain, low: float, high: float) -> Uncertain:
    return Uncertain(*(np.minimum(np.maximum(end, low), high) for end in x))


def _rising(function: Any, x: Uncertain) -> Uncertain:
    return _widen(function(x.low), function(x.high), LIBRARY_ROUNDING)


def _root(x: Uncertain) -> Uncertain:
    root = Uncertain(np.sqrt(np.maximum(x.low, 0.0)), np.sqrt(np.maximum(x.high, 0.0)))
    exact = _is_short(root) & (root.low**2 == x.low) & (root.high**2 == x.high)
    return _widen(*root, ~exact * ONE_ROUNDING)


def _whole_power(x: Uncertain, exponent: int) -> Uncertain:
    if exponent < 0:
        return _divide(ONE, _whole_power(x, -exponent))
    if exponent < 2:
        return x if exponent else ONE
    if exponent % 2 == 0:
        return _square(_whole_power(x, exponent // 2))
    # An odd power rises, so each end is raised by itself.
    both = np.array(np.broadcast_arrays(*x))
    ends = Uncertain(both, both)
    low, high = _multiply(ends, _whole_power(ends, exponent - 1))
    return Uncertain(low[0], high[1])


def _reaches(x: Uncertain, phase: float, period: float) -> Any:
    """Tell where an interval may hold `phase` plus a whole number of periods."""
    first, last = (x.low - phase) / period, (x.high - phase) / period
    margin = LIBRARY_ROUNDING * (1 + np.maximum(abs(first), abs(last)))
    return ~(np.ceil(first - margin) > last + margin)


def _wave(function: Any, crest: float, x: Uncertain) -> Uncertain:
    left, right = function(x.low), function(x.high)
    low, high = _widen(np.minimum(left, right), np.maximum(left, right), LIBRARY_ROUNDING)
    low = np.where(_reaches(x, crest + math.pi, math.tau), -1.0, low)
    high = np.where(_reaches(x, crest, math.tau), 1.0, high)
    return _clip(Uncertain(low, high), -1, 1)


def _sine(x: Uncertain) -> Uncertain:
    return _wave(np.sin, math.pi / 2, x)


def _cosine(x: Uncertain) -> Uncertain:
    return _wave(np.cos, 0.0, x)


def _cosh(x: Uncertain) -> Uncertain:
    return _rising(np.cosh, _absolute(x))


class NotOnIntervalsError(TypeError):
    """The function did something that has no single answer on an interval."""


@dataclass
class Trace:
    """What happened during one call on intervals.

    Attributes:
        refused: Whether anything was refused, even if the function caught the exception.
        rough: For each box, whether the function may jump or be undefined somewhere in it.
            Slopes say nothing about such a box.
    """

    refused: bool = False
    rough: Any = False

    def refuse(self) -> NoReturn:
        """Record that the call proves nothing, and stop it."""
        self.refused = True
        raise NotOnIntervalsError("This operation is not defined on intervals.")

    def restrict(self, x: Uncertain, low: float, high: float) -> Uncertain:
        """Cut intervals to a function's domain, and mark the boxes that may leave it."""
        self.rough = self.rough | (x.low < low) | (x.high > high)
        return _clip(x, low, high)

    def mark_pole(self, divisor: Uncertain) -> None:
        """Mark the boxes in which a divisor may be zero."""
        self.rough = self.rough | ((divisor.low <= 0) & (divisor.high >= 0))


# A rule gives an operation's result, then its derivative by each operand. The derivatives are
# functions, so that those by constants are never worked out.
Derived = tuple[Any, ...]
Rule = Callable[..., Derived]


def _smooth(
    value: Callable[[Uncertain], Uncertain],
    slope: Callable[[Uncertain, Uncertain], Uncertain],
    domain: tuple[float, float] | None = None,
) -> Rule:
    """Make the rule of a continuous function. `slope` gets the operand and the result."""

    def rule(trace: Trace, x: Uncertain) -> Derived:
        x = trace.restrict(x, *domain) if domain else x
        y = value(x)
        return y, lambda: slope(x, y)

    return rule


def _increasing(
    function: Any,
    slope: Callable[[Uncertain, Uncertain], Uncertain],
    domain: tuple[float, float] | None = None,
) -> Rule:
    return _smooth(lambda x: _rising(function, x), slope, domain)


def _steps(function: Any) -> Rule:
    def rule(trace: Trace, x: Uncertain) -> Derived:
        y = Uncertain(function(x.low), function(x.high))
        trace.rough = trace.rough | (y.low != y.high)
        return y, lambda: ZERO

    return rule


def _scaling(factor: float) -> Rule:
    return _smooth(lambda x: _multiply(x, _near(factor)), lambda x, y: _near(factor))


def _near(value: float) -> Uncertain:
    """Enclose an irrational constant, given its float."""
    return _widen(value, value, LIBRARY_ROUNDING)


def _quotient_rule(trace: Trace, x: Uncertain, y: Uncertain) -> Derived:
    trace.mark_pole(y)
    z = _divide(x, y)
    return z, lambda: _divide(ONE, y), lambda: _negate(_divide(z, y))


def _real_power(x: Uncertain, y: Uncertain) -> Uncertain:
    # For x ≥ 0 the power is monotone in each operand, so its extremes are at corners.
    return _widen(*_extremes(np.power, Uncertain(x.low + 0.0, x.high + 0.0), y), LIBRARY_ROUNDING)


def _power_rule(trace: Trace, x: Uncertain, y: Uncertain) -> Derived:
    if np.ndim(y.low) == 0 and y.low == y.high and float(y.low).is_integer():
        n = int(y.low)
        if n < 0:
            trace.mark_pole(x)
        return _whole_power(x, n), lambda: _multiply(y, _whole_power(x, n - 1)), lambda: ZERO
    base = trace.restrict(x, 0, np.inf)
    trace.rough = trace.rough | ((base.low == 0) & (y.low <= 0))
    z = _real_power(base, y)
    # A negative number does have a power, of either sign, where the exponent is whole.
    signed = (x.low < 0) & (np.ceil(y.low) <= y.high)
    if signed.any():
        size = _real_power(_absolute(x), y)
        even = (y.low == y.high) & (y.low % 2 == 0)
        odd = (y.low == y.high) & (y.low % 2 == 1) & ((y.low > 0) | (x.high < 0))
        rest = _where(
            odd, _widen(*_extremes(np.power, x, y), LIBRARY_ROUNDING), _hull(size, _negate(size))
        )
        z = _where(signed, _where(even, size, rest), z)
    return (
        z,
        lambda: _multiply(y, _real_power(base, _subtract(y, ONE))),
        lambda: _multiply(z, _rising(np.log, base)),
    )


def _tangent_rule(trace: Trace, x: Uncertain) -> Derived:
    pole = _reaches(x, math.pi / 2, math.pi)
    trace.rough = trace.rough | pole
    y = _where(pole, Uncertain(-np.inf, np.inf), _rising(np.tan, x))
    return y, lambda: _add(ONE, _square(y))


def _is_below(x: Uncertain, y: Uncertain) -> Uncertain:
    """Enclose the indicator of x < y, counting a tie both ways."""
    return Uncertain((x.high < y.low) * np.float64(1), (x.low <= y.high) * np.float64(1))


def _minimum_rule(trace: Trace, x: Uncertain, y: Uncertain) -> Derived:
    z = Uncertain(np.minimum(x.low, y.low), np.minimum(x.high, y.high))
    return z, lambda: _is_below(x, y), lambda: _is_below(y, x)


def _maximum_rule(trace: Trace, x: Uncertain, y: Uncertain) -> Derived:
    z = Uncertain(np.maximum(x.low, y.low), np.maximum(x.high, y.high))
    return z, lambda: _is_below(y, x), lambda: _is_below(x, y)


def _hypot_rule(trace: Trace, x: Uncertain, y: Uncertain) -> Derived:
    ends = (np.hypot(a, b) for a, b in zip(_absolute(x), _absolute(y), strict=True))
    z = _widen(next(ends), next(ends), LIBRARY_ROUNDING)
    return z, lambda: _clip(_divide(x, z), -1, 1), lambda: _clip(_divide(y, z), -1, 1)


def _absolute_slope(x: Uncertain, y: Uncertain) -> Uncertain:
    return Uncertain(np.where(x.low >= 0, 1.0, -1.0), np.where(x.high < 0, -1.0, 1.0))


def _arcsine_slope(x: Uncertain, y: Uncertain) -> Uncertain:
    return _divide(ONE, _root(_subtract(ONE, _square(x))))


_POSITIVE = (0.0, np.inf)
_RULES: dict[Any, Rule] = {
    np.add: lambda trace, x, y: (_add(x, y), lambda: ONE, lambda: ONE),
    np.subtract: lambda trace, x, y: (_subtract(x, y), lambda: ONE, lambda: _negate(ONE)),
    np.multiply: lambda trace, x, y: (_multiply(x, y), lambda: y, lambda: x),
    np.divide: _quotient_rule,
    np.power: _power_rule,
    np.float_power: _power_rule,
    np.minimum: _minimum_rule,
    np.maximum: _maximum_rule,
    np.hypot: _hypot_rule,
    np.tan: _tangent_rule,
    np.reciprocal: lambda trace, x: _power_rule(trace, x, _negate(ONE))[:2],
    np.positive: _smooth(lambda x: x, lambda x, y: ONE),
    np.negative: _smooth(_negate, lambda x, y: _negate(ONE)),
    np.absolute: _smooth(_absolute, _absolute_slope),
    np.fabs: _smooth(_absolute, _absolute_slope),
    np.square: _smooth(_square, lambda x, y: _multiply(TWO, x)),
    np.sqrt: _smooth(_root, lambda x, y: _divide(HALF, y), _POSITIVE),
    np.sin: _smooth(_sine, lambda x, y: _cosine(x)),
    np.cos: _smooth(_cosine, lambda x, y: _negate(_sine(x))),
    np.cosh: _smooth(_cosh, lambda x, y: _rising(np.sinh, x)),
    np.arccos: _smooth(
        lambda x: _widen(np.arccos(x.high), np.arccos(x.low), LIBRARY_ROUNDING),
        lambda x, y: _negate(_arcsine_slope(x, y)),
        (-1, 1),
    ),
    np.cbrt: _increasing(np.cbrt, lambda x, y: _divide(_near(1 / 3), _square(y))),
    np.exp: _increasing(np.exp, lambda x, y: y),
    np.exp2: _increasing(np.exp2, lambda x, y: _multiply(y, _near(math.log(2)))),
    np.expm1: _increasing(np.expm1, lambda x, y: _rising(np.exp, x)),
    np.log: _increasing(np.log, lambda x, y: _divide(ONE, x), _POSITIVE),
    np.log2: _increasing(np.log2, lambda x, y: _divide(_near(1 / math.log(2)), x), _POSITIVE),
    np.log10: _increasing(np.log10, lambda x, y: _divide(_near(1 / math.log(10)), x), _POSITIVE),
    np.log1p: _increasing(np.log1p, lambda x, y: _divide(ONE, _add(ONE, x)), (-1, np.inf)),
    np.arcsin: _increasing(np.arcsin, _arcsine_slope, (-1, 1)),
    np.arctan: _increasing(np.arctan, lambda x, y: _divide(ONE, _add(ONE, _square(x)))),
    np.sinh: _increasing(np.sinh, lambda x, y: _cosh(x)),
    np.tanh: _increasing(np.tanh, lambda x, y: _divide(ONE, _square(_cosh(x)))),
    np.arcsinh: _increasing(np.arcsinh, lambda x, y: _divide(ONE, _cosh(y))),
    np.arccosh: _increasing(
        np.arccosh, lambda x, y: _divide(ONE, _rising(np.sinh, y)), (1, np.inf)
    ),
    np.arctanh: _increasing(np.arctanh, lambda x, y: _square(_cosh(y)), (-1, 1)),
    **dict.fromkeys([np.radians, np.deg2rad], _scaling(math.pi / 180)),
    **dict.fromkeys([np.degrees, np.rad2deg], _scaling(180 / math.pi)),
    **{function: _steps(function) for function in (np.floor, np.ceil, np.trunc, np.rint, np.sign)},
}


class Enclosure(NDArrayOperatorsMixin):
    """What a user's function gets in place of a number: its bounds in each of many boxes.

    Arithmetic, `np.clip` and the ufuncs with a rule work on it. Anything else is refused, and the
    refusal stays in the trace, so that a function cannot hide it by catching the exception.

    Attributes:
        bounds: An interval for each box.
        slopes: Bounds on the derivatives, of shape (inputs, boxes), or None if none are followed.
    """

    def __init__(self, bounds: Uncertain, slopes: Uncertain | None, trace: Trace) -> None:
        self.bounds = bounds
        self.slopes = slopes
        self._trace = trace

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> "Enclosure":
        if ufunc not in _RULES or method != "__call__" or options:
            self._refuse()
        operands = [self.enclose(operand) for operand in inputs]
        bounds, *derivatives = _RULES[ufunc](self._trace, *(x.bounds for x in operands))
        slopes = None
        for operand, derivative in zip(operands, derivatives, strict=False):
            if operand.slopes is not None:
                factor = derivative()
                term = operand.slopes if factor is ONE else _multiply(factor, operand.slopes)
                slopes = term if slopes is None else _add(slopes, term)
        return Enclosure(bounds, slopes, self._trace)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        names = {"a_min": "low", "min": "low", "a_max": "high", "max": "high"}
        if function is not np.clip or not 0 < len(args) <= 3 or not kwargs.keys() <= names.keys():
            self._refuse()
        limits = dict(zip(("low", "high"), args[1:], strict=False))
        limits |= {names[name]: limit for name, limit in kwargs.items()}
        result = args[0]
        for name, ufunc in (("low", np.maximum), ("high", np.minimum)):
            if limits.get(name) is not None:
                result = ufunc(result, limits[name])
        return result

    def enclose(self, operand: Any) -> "Enclosure":
        """Return a number or an enclosure of the same call as an enclosure, and refuse the rest."""
        if isinstance(operand, Enclosure) and operand._trace is self._trace:
            return operand
        if isinstance(operand, np.ndarray) and operand.ndim == 0:
            operand = operand.item()
        if not isinstance(operand, Real) or operand != operand:
            self._refuse()
        return Enclosure(constant(float(operand)), None, self._trace)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        self._trace.refuse()

    def __getattr__(self, name: str) -> NoReturn:
        # NumPy and `copy` look for optional special methods, which decides nothing about values.
        if not name.startswith("_"):
            self._trace.refused = True
        raise AttributeError(name)

    def __deepcopy__(self, memo: Any) -> "Enclosure":
        return self

    def _decline_in_place(self, other: Any) -> Any:
        """Make `x += y` give a new object, as it does for a number."""
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _decline_in_place
    __bool__ = __float__ = __int__ = __index__ = __complex__ = __hash__ = __array__ = _refuse
    __round__ = __trunc__ = __floor__ = __ceil__ = __len__ = __iter__ = __getitem__ = _refuse
    __format__ = __reduce_ex__ = _refuse
