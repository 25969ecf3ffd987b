"""What SymPy expressions need beyond arithmetic. SymPy is imported only once one turns up."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from belieflib.kernels.limits import SUM_TOLERANCE
from belieflib.kernels.wide import Wide


def is_expression(value: Any) -> bool:
    """Whether this number is a SymPy expression."""
    return not isinstance(value, int | float | Fraction | Wide)


def as_expression(value: Any) -> Any:
    """Any number as an expression."""
    import sympy

    if isinstance(value, Wide):
        return sympy.Float(float(value.mantissa)) * sympy.Float(2) ** int(value.exponent)
    return sympy.sympify(value, strict=True) if value else sympy.S.Zero


def simplify(value: Any) -> Any:
    """A short expression in its simplest form; anything else as it is."""
    if not is_expression(value):
        return value
    import sympy

    # Multiplying out can take exponential time, so long expressions stay as they are.
    if sympy.count_ops(value) > 200 or len(value.free_symbols) > 8:
        return value
    return min(sympy.factor(value), sympy.expand(value), key=sympy.count_ops)


def is_zero(value: Any) -> bool:
    """Whether an exact number is zero, or an expression is for all values of its symbols."""
    if value == 0 or not is_expression(value):
        return bool(value == 0)
    import sympy

    numerator = sympy.expand(sympy.numer(sympy.together(value)))
    specks = {f: 0 for f in numerator.atoms(sympy.Float) if abs(f) <= SUM_TOLERANCE}
    rest = sympy.sympify(numerator.xreplace(specks))
    return bool(rest == 0 or (not rest.is_polynomial() and sympy.simplify(rest) == 0))


def may_be_nonnegative(value: Any) -> bool:
    """Whether nothing shows an expression to be negative, infinite or not a real number."""
    import sympy

    value = as_expression(value)
    if not isinstance(value, sympy.Expr) or value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo):
        return False
    return value.is_nonnegative is not False
