"""Random deviates, each as its mean or as its central interval."""

from __future__ import annotations

from typing import Any

import numpy as np

from belieflib.io.open_psa.arithmetic import Ends

DEVIATES: dict[str, tuple[int, ...]] = {
    "uniform-deviate": (2,),
    "normal-deviate": (2,),
    "lognormal-deviate": (2, 3),
    "gamma-deviate": (2,),
    "beta-deviate": (2,),
    "histogram": (),
}
"""The numbers of operands that each takes. A histogram has a low end, and two for each bin."""


def deviate(tag: str, level: float | None, *operands: float) -> float | Ends:
    """Return the mean, or the central interval at a level. Faulty operands give NaN."""
    mean, quantile = _distribution(tag, np.array(operands))
    if level is None or not np.isfinite(mean):
        return float(mean)
    return Ends(float(quantile((1 - level) / 2)), float(quantile((1 + level) / 2)))


def _distribution(tag: str, operands: Any) -> tuple[Any, Any]:
    """Return the mean and the quantile function."""
    from scipy import special  # which takes long to import, and most models do without

    a, b = operands[:2]
    match tag:
        case "uniform-deviate" if a <= b:
            return (a + b) / 2, lambda p: a + p * (b - a)
        case "normal-deviate" if b >= 0:
            return a, lambda p: a + b * special.ndtri(p)
        case "lognormal-deviate" if len(operands) == 2 and b >= 0:
            return np.exp(a + b * b / 2), lambda p: np.exp(a + b * special.ndtri(p))
        case "lognormal-deviate" if len(operands) == 3 and a >= 0 and b >= 1 > operands[2] > 0.5:
            sigma = np.log(b) / special.ndtri(operands[2])  # b is the error factor
            return a, lambda p: a * np.exp(sigma * (special.ndtri(p) - sigma / 2))
        case "gamma-deviate" if a > 0 and b > 0:
            return a * b, lambda p: b * special.gammaincinv(a, p)
        case "beta-deviate" if a > 0 and b > 0:
            return a / (a + b), lambda p: special.betaincinv(a, b, p)
        case "histogram":
            ends, weights = np.append(a, operands[1::2]), operands[2::2]
            if (np.diff(ends) > 0).all() and (weights >= 0).all():
                below = np.append(0, weights.cumsum()) / weights.sum()
                mean = (ends[:-1] + ends[1:]) @ weights / (2 * weights.sum())
                return mean, lambda p: np.interp(p, below, ends)
    return np.nan, None
