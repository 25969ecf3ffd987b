"""How decisive a probability distribution is."""

from __future__ import annotations

from typing import Any

from belieflib.core.checks import as_numbers
from belieflib.core.errors import MassError
from belieflib.core.probabilities import Probabilities
from belieflib.core.types import PerElement
from belieflib.kernels.arrays.totals import per_distribution
from belieflib.kernels.numbers.logs import entropy
from belieflib.transforms.registry import register_transform


@register_transform("PIC", kind="score", reference="Sudano 2002")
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
    return per_distribution(lambda p, log_n: 1 - entropy(p) / log_n, probabilities._values)
