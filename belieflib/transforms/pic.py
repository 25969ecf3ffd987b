"""How decisive a probability distribution is."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from belieflib.core.checks import as_numbers
from belieflib.core.errors import MassError
from belieflib.core.probabilities import Probabilities
from belieflib.core.types import PerElement
from belieflib.kernels.arrays.totals import per_block, per_element
from belieflib.kernels.numbers.kinds import Kind, kind_of
from belieflib.kernels.numbers.logs import entropy, log2
from belieflib.kernels.numbers.symbols import as_expression
from belieflib.kernels.sets.lists import singletons
from belieflib.kernels.storage import pack_batch
from belieflib.transforms.registry import register_transform


@register_transform("PIC", kind="score", reference="Sudano 2002", differentiable=True)
def pic(probabilities: Any) -> PerElement:
    """Probabilistic information content, 1 + Σ P log P / log n: 0 if uniform, 1 if certain.

    It takes `Probabilities`, or an array whose last axis sums to 1. It returns a number, or for
    a batch an array of numbers.

    >>> pic([0.5, 0.5, 0, 0])
    0.5
    """
    if not isinstance(probabilities, Probabilities):
        values = as_numbers(probabilities, "probabilities")
        if not values.shape or not values.shape[-1]:
            raise MassError("probabilities must be an array with one entry for each label")
        probabilities = Probabilities(values, range(values.shape[-1]))
    rows = probabilities._values
    n = max(len(rows), 2)  # a single label is certain, and log 1 would divide by 0
    if isinstance(rows, list) and type(rows[0]) is float:
        return min(max(_information(rows, math.log2(n)), 0.0), 1.0)
    given = pack_batch(singletons(len(rows)), np.array(rows) if isinstance(rows, list) else rows)
    if kind_of(given.values) is Kind.SYMBOLIC:
        return per_element(_information(given.values, log2(as_expression(n))), given.shape)
    return per_block(lambda p: np.minimum(_information(p.values, math.log2(n)), 1), given, n, n)


def _information(probabilities: Any, log_n: Any) -> Any:
    return 1 - entropy(probabilities) / log_n
