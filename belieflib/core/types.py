"""Names for the types of results.

A mass may hold floats, fractions or symbols, and it may be one mass function or a
batch. Its type does not say which, so a closed union would make every caller check
before adding two results. The aliases therefore end in ``| Any``, as in typeshed: the
common case is checked, and an ordinary use needs no cast. To index the result of a
batch, or to call an array's methods on it, pass it through ``np.asarray`` first.
"""

from typing import Any, TypeAlias

import numpy.typing as npt

from belieflib.core.frame import Subset

PerElement: TypeAlias = float | Any
"""A number for one mass function, or an array with one number per batch element."""

BoolPerElement: TypeAlias = bool | Any
"""A bool for one mass function, or an array with one bool per batch element."""

LabelArray: TypeAlias = npt.NDArray[Any]
"""An array whose last axis follows the frame. Any axes before it are the batch's."""

SetPerElement: TypeAlias = Subset | Any
"""A `Subset` for one mass function, or an array with one `Subset` per batch element."""
