"""Weighted trials: drawing them, adding them up, and the intervals that they allow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from belieflib.kernels import limits
from belieflib.kernels.arrays.in_place import add_masses
from belieflib.kernels.numbers.kinds import Index
from belieflib.kernels.sets.bitmasks import Bitmasks
from belieflib.kernels.sets.distinct import find_distinct
from belieflib.kernels.storage import Packed

Floats = NDArray[np.float64]


class Tally(NamedTuple):
    """What some weighted trials gave. The mean of their weights estimates 1 − K.

    `sums` has three columns: each set's trials, their weights, and their squared weights. Weights
    are in units of the heaviest, whose logarithm is `log_unit`, since they can be below any float.
    """

    sums: Packed
    log_unit: float


class WeightedExperiment(Protocol):
    """Trials that never give ∅, and have weights that make up for it. It must be picklable."""

    chunk: int  # how many trials to do together
    is_possible: bool  # False if the conflict is total

    def tally(self, trials: int, rng: np.random.Generator) -> Tally:
        """Run some trials."""


class Urns:
    """Many discrete distributions, one in each row of `shares`, which need not add up to 1."""

    def __init__(self, shares: Floats) -> None:
        ends = shares.cumsum(1)
        totals = ends[:, -1:]
        self._ends = np.divide(ends, totals, out=np.ones_like(ends), where=totals > 0)

    def draw(self, urns: Index, uniform: Floats) -> Index:
        """Draw a column for each uniform number, from the urn that `urns` broadcasts to it."""
        width, drawn = self._ends.shape[1], np.zeros(uniform.shape, np.intp)
        if width <= limits.FEW_OUTCOMES:
            for ends in self._ends.T[:-1]:
                drawn += uniform >= ends[urns]
            return drawn
        for bit in reversed(range(width.bit_length())):  # a binary search in every urn at once
            last = np.minimum(drawn + (1 << bit), width) - 1
            drawn += (uniform >= self._ends[urns, last]) * (1 << bit)
        return drawn


def tally_sets(bitmasks: Bitmasks, n: int, log_weights: Floats, log_unit: float) -> Tally:
    """Add up the trials that gave each set. No weight may be above the unit."""
    sets, index = find_distinct(bitmasks, n)
    weights = np.exp(log_weights - log_unit)
    columns = [np.bincount(index, weights**power, len(sets)) for power in range(3)]
    return Tally(Packed(sets, np.stack(columns, axis=1), (3,)), log_unit)


def add_tallies(tallies: Sequence[Tally]) -> Tally:
    """Add tallies, in the largest of their units."""
    unit = max(tally.log_unit for tally in tallies)
    parts = [
        sums._replace(values=sums.values * np.exp((own - unit) * np.arange(3)))
        for sums, own in tallies
    ]
    return Tally(add_masses(parts) if parts[1:] else parts[0], unit)


def effective_size(sums: Floats) -> float:
    """Return Kish's effective sample size of these rows of a tally."""
    _, weight, square = sums.sum(0)
    return float(weight**2 / square) if square else 0.0


def share_interval(hits: Any, misses: Any, confidence: float) -> tuple[Any, Any]:
    """Return the interval of a share, from the (weights, squared weights) for it and against it.

    Each end is a quantile of the beta distribution with the share's mean and variance, after one
    more trial of the heaviest weight is added on that side, as Fay and Feuer (1997) do for rates.
    With equal weights this is Clopper and Pearson's interval.
    """
    from scipy.special import betaincinv

    def lower_end(weight: Any, square: Any, other_weight: Any, other_square: Any) -> Any:
        total = weight + other_weight + 1
        share, rest = weight / total, (other_weight + 1) / total
        spread = square * rest**2 + (other_square + 1) * share**2
        with np.errstate(all="ignore"):
            size = np.divide(share * rest * total**2, spread)
            end = betaincinv(share * size, rest * size, (1 - confidence) / 2)
        return np.where(spread > 0, end, 0.0)

    return lower_end(*hits, *misses), 1 - lower_end(*misses, *hits)


def widest_interval(sums: Floats, confidence: float) -> float:
    """Bound the width of the interval of any share of these rows of a tally."""
    _, weights, squares = sums[sums[:, 1] > 0].T
    # Of all the shares of one size, that of the heaviest trials varies most.
    order = np.argsort(-squares / weights)
    weights, squares = (np.append(0, x[order].cumsum()) for x in (weights, squares))
    weight = np.linspace(0, weights[-1], 65)
    square = np.interp(weight, weights, squares)
    rest = weights[-1] - weight, np.maximum(squares[-1] - square, 0)
    low, high = share_interval((weight, square), rest, confidence)
    return float((high - low).max())


def mean_interval(tally: Tally, confidence: float) -> tuple[float, float]:
    """Return the normal interval of the mean weight, widened for heavy trials that never came."""
    from scipy.special import ndtri

    trials, weight, square = tally.sums.values.sum(0)
    tail = (1 - confidence) / 2
    margin = -ndtri(tail) * math.sqrt(max(square - weight**2 / trials, 0)) - math.log(tail)
    with np.errstate(divide="ignore"):
        ends = np.log(np.maximum([weight - margin, weight + margin], 0) / trials) + tally.log_unit
    low, high = np.exp(np.minimum(ends, 0)).tolist()
    return low, high
