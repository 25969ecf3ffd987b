"""Dempster's rule by Monte Carlo."""

from __future__ import annotations

from typing import Unpack

import numpy as np

from belieflib.core.mass import align_frames
from belieflib.core.sources import Sources, listed_sources
from belieflib.kernels.sampling import Lottery, count_sets
from belieflib.kernels.storage import Packed, pack
from belieflib.simulation.estimate import Estimate
from belieflib.simulation.runner import CHUNK_TRIALS, Options, simulated


def simulate_combination(
    sources: Sources, *, axis: int | None = None, **options: Unpack[Options]
) -> Estimate:
    """Estimate Dempster's combination of sources whose exact product is too large.

    Each trial draws a focal set from each source, and intersects them. `sources` and `axis` are
    as in `combine`, and the options as in `Network.simulate`. The result holds the estimated
    `mass` and `conflict`, with their confidence intervals.

    >>> from belieflib import Mass
    >>> sources = [Mass.simple(label, 0.5, ["a", "b"]) for label in "ab"]
    >>> estimate = simulate_combination(sources, precision=0.001, rng=0)
    >>> round(estimate.mass["a"], 2), round(estimate.conflict, 2)
    (0.33, 0.25)
    """
    frame, focal = align_frames(listed_sources(sources, axis))
    lotteries = [Lottery(pack(source, frame.size)) for source in focal]
    return simulated(_Intersection(lotteries), frame, **options)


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
