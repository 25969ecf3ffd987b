"""Tensors with a separate exponent, for masses too small for their dtype.

Exponents are constants to the graph, so gradients flow through the mantissas alone.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from belieflib.kernels.numbers.kinds import Index
from belieflib.kernels.tensor import Tensor
from belieflib.kernels.tensor_libraries import Library

_NO_GRADIENT = -(2.0**40)


class Scaled(NamedTuple):
    """A 2-D array of ``mantissa * 2**exponent``. `dtype` is what its masses are rounded to."""

    mantissa: Any
    exponent: Any
    library: Library
    dtype: Any

    @staticmethod
    def of(values: Tensor) -> Scaled:
        """Split a tensor, or take up the exponents that an earlier product left on it."""
        xp = values.library.xp
        mantissa, exponent = values.scaled or (values.array, xp.zeros_like(values.array))
        if values.precision.bits < 32:  # half floats cannot count the exponents
            mantissa, exponent = (xp.astype(x, xp.float32) for x in (mantissa, exponent))
        return Scaled(mantissa, exponent, values.library, values.array.dtype)._settled()

    def to_tensor(self) -> Tensor:
        """The nearest floats, which carry the exponents along for later products."""
        floats = self.mantissa * self._power(self.exponent)
        rounded = self.library.xp.astype(floats, self.dtype, copy=False)
        return Tensor(rounded, self.library, (self.mantissa, self.exponent))

    def take(self, rows: Index) -> Scaled:
        """Some of the rows."""
        return self._with(*(self.library.take(x, rows) for x in (self.mantissa, self.exponent)))

    def followed_by(self, other: Scaled) -> Scaled:
        """These rows, and then the other's."""
        concat = self.library.xp.concat
        return self._with(
            concat([self.mantissa, other.mantissa]), concat([self.exponent, other.exponent])
        )

    def __mul__(self, other: Scaled) -> Scaled:  # type: ignore[override]
        # A zero's exponent scales its gradient, and the product of two zeros has none.
        is_void, exponent = (
            (self.mantissa == 0) & (other.mantissa == 0),
            self.exponent + other.exponent,
        )
        exponent = self.library.xp.where(is_void, _NO_GRADIENT, exponent)
        product = self._with(self.mantissa * other.mantissa, exponent)
        return product._replace(dtype=self.library.xp.result_type(self.dtype, other.dtype))

    def group_sum(self, index: Index, size: int) -> Scaled:
        """Add row i into row ``index[i]`` of `size` rows."""
        library, xp = self.library, self.library.xp
        # A zero's exponent only scales its gradient, so it counts only among other zeros.
        counted = xp.where(self.mantissa != 0, self.exponent, -math.inf)
        top, top_of_all = (library.group_max(x, index, size) for x in (counted, self.exponent))
        top = xp.where(top > -math.inf, top, xp.where(top_of_all > -math.inf, top_of_all, 0.0))
        terms = self.mantissa * self._power(self.exponent - library.take(top, index))
        return self._with(library.group_sum(terms, index, size), top)._settled()

    def normalized(self) -> Scaled:
        """Each column divided by its total, or NaN where that is zero."""
        total = self.group_sum(np.zeros(self.mantissa.shape[0], np.intp), 1)
        divisor = self.library.xp.where(total.mantissa > 0, total.mantissa, math.nan)
        return self._with(self.mantissa / divisor, self.exponent - total.exponent)

    def _settled(self) -> Scaled:
        """The same numbers, with mantissas near 1."""
        xp, size = self.library.xp, self.library.detach(self.mantissa)
        shift = xp.clip(xp.floor(xp.log2(xp.where(size > 0, size, 1.0))), min=-self._reach())
        return self._with(self.mantissa * self._power(-shift), self.exponent + shift)

    def _power(self, exponent: Any) -> Any:
        """Two to this power, kept finite because a zero may be multiplied by it."""
        return 2.0 ** self.library.xp.clip(exponent, max=self._reach())

    def _reach(self) -> float:
        """The exponent of the largest factor that is applied at once."""
        return -0.75 * math.log2(self.library.precision(self.mantissa.dtype).smallest_normal) // 1

    def _with(self, mantissa: Any, exponent: Any) -> Scaled:
        return Scaled(mantissa, exponent, self.library, self.dtype)
