"""Dempster's rule by Monte Carlo."""

from __future__ import annotations

from functools import partial, reduce
from typing import Unpack

import numpy as np

from belieflib.core.mass import align_frames
from belieflib.core.sources import Sources, listed_sources
from belieflib.kernels import limits
from belieflib.kernels.sampling import Lottery, count_sets
from belieflib.kernels.sets.bitmasks import flags_from
from belieflib.kernels.storage import Packed, pack
from belieflib.simulation.estimate import Estimate
from belieflib.simulation.runner import CHUNK_TRIALS, Options, simulated
from belieflib.simulation.weights import Tally, Urns, tally_sets


def simulate_combination(
    sources: Sources, *, axis: int | None = None, **options: Unpack[Options]
) -> Estimate:
    """Estimate Dempster's combination of sources whose exact product is too large.

    Each trial draws a focal set from each source, and intersects them. `sources` and `axis` are
    as in `combine`, and the options as in `Network.simulate`. The result holds the estimated
    `mass` and `conflict`, with their confidence intervals. If too few trials survive the
    conflict, weighted ones take their place.

    >>> from belieflib import Mass
    >>> sources = [Mass.simple(label, 0.5, ["a", "b"]) for label in "ab"]
    >>> estimate = simulate_combination(sources, precision=0.001, rng=0)
    >>> round(estimate.mass["a"], 2), round(estimate.conflict, 2)
    (0.33, 0.25)
    """
    frame, focal = align_frames(listed_sources(sources, axis))
    packed = [pack(source, frame.size) for source in focal]
    plain = _Intersection([Lottery(source) for source in packed])
    return simulated(plain, frame, partial(_WeightedIntersection, packed), **options)


class _Intersection:
    def __init__(self, lotteries: list[Lottery]) -> None:
        self._lotteries, self._n = lotteries, lotteries[0].sets.n
        self.chunk = max(64, 2 * CHUNK_TRIALS // -(-self._n // 64))

    def counts(self, trials: int, rng: np.random.Generator) -> Packed:
        draws = (x.sets.bitmasks.take(x.rows(rng.random(trials)), axis=1) for x in self._lotteries)
        common = next(draws)
        for drawn in draws:
            common &= drawn
        return count_sets(common, self._n)


class _WeightedIntersection:
    """Karp and Luby's trials: draw a label, and then from each source a set that holds it.

    The label is drawn by the product of its plausibilities. An intersection of k labels can be
    reached in k ways, so it has the weight 1/k.
    """

    def __init__(self, sources: list[Packed]) -> None:
        self._n = n = sources[0].sets.n
        numbers = n * sum(len(source.sets) for source in sources)
        limits.check_size(numbers, limits.MAX_NUMBERS, "numbers")
        self.chunk = max(1, min(2**12, limits.SLAB_NUMBERS // n))
        self._sources, logs = [], np.zeros(n)
        for sets, values, _ in sources:
            masses = np.asarray(values[:, 0], float)
            holding = flags_from(sets.bitmasks, n).T * (masses / masses.sum())
            self._sources.append((sets.bitmasks, Urns(holding)))
            with np.errstate(divide="ignore"):
                logs += np.log(holding.sum(1))
        self._log_total = float(np.logaddexp.reduce(logs))
        self.is_possible = self._log_total > -np.inf
        self._labels = Urns(np.exp(logs - (self._log_total if self.is_possible else 0))[None])

    def tally(self, trials: int, rng: np.random.Generator) -> Tally:
        labels = self._labels.draw(np.zeros(1, np.intp), rng.random(trials))
        draws = (
            bitmasks.take(urns.draw(labels, rng.random(trials)), axis=1)
            for bitmasks, urns in self._sources
        )
        common = reduce(np.bitwise_and, draws)
        logs = self._log_total - np.log(flags_from(common, self._n).sum(1))
        # The unit is the weight of a single label, so intervals allow for one that never came.
        return tally_sets(common, self._n, logs, self._log_total)
