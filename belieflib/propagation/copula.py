"""The Gaussian copula, which ties the draws of several inputs."""

from __future__ import annotations

import numbers
from collections.abc import Mapping

import numpy as np

from belieflib.core.errors import UsageError
from belieflib.core.text import listed
from belieflib.propagation.calls import Floats
from belieflib.propagation.inputs import Inputs

Correlation = Mapping[tuple[str, str], float]

_ROUNDING = 1e-10
_EDGE = 2.0**-53  # a level of exactly 0 or 1 would be an infinite quantile


def correlation_factor(correlation: Correlation | None, inputs: Inputs) -> Floats | None:
    """The square root of the matrix of correlations, or None for independent inputs."""
    if correlation is None:
        return None
    if not isinstance(correlation, Mapping):
        raise UsageError("correlation must map pairs of names to numbers, as in {('a', 'b'): 0.8}")
    names = list(inputs.varying)
    drawn = [n for n in names if n not in inputs.focal or len(inputs.focal[n].masses) > 1]
    matrix = np.eye(len(names))
    for pair, value in correlation.items():
        if not isinstance(pair, tuple) or len(pair) != 2 or pair[0] == pair[1]:
            raise UsageError(f"a correlation is between two different inputs, not {pair!r}")
        if not set(pair) <= set(drawn):
            raise UsageError(
                f"the correlation of {pair!r} has no draws to tie; the inputs with a distribution "
                f"or several focal elements are: {listed(drawn) or 'none'}"
            )
        if not isinstance(value, numbers.Real) or not -1 <= float(value) <= 1:
            raise UsageError(f"the correlation of {pair!r} must be from -1 to 1, not {value!r}")
        if correlation.get((pair[1], pair[0]), value) != value:
            raise UsageError(f"the correlation of {pair!r} is given twice, with different values")
        i, j = map(names.index, pair)
        matrix[i, j] = matrix[j, i] = value
    if not any(correlation.values()):
        return None
    # Cholesky's factor does not exist for a correlation of ±1, and the symmetric root does.
    values, vectors = np.linalg.eigh(matrix)
    if values[0] < -_ROUNDING:
        raise UsageError(
            "these correlations contradict each other: their matrix, with 0 for each pair that "
            "is not given, is not positive semidefinite"
        )
    root: Floats = vectors * np.sqrt(np.where(values > _ROUNDING, values, 0)) @ vectors.T
    return root


def draw_levels(shape: tuple[int, int], factor: Floats | None, rng: np.random.Generator) -> Floats:
    """Draw a level in (0, 1) for each trial and input."""
    if factor is None:
        levels = rng.random(shape)
    else:
        from scipy.special import ndtr

        levels = ndtr(rng.standard_normal(shape) @ factor)
    return np.clip(levels, _EDGE, 1 - _EDGE)
