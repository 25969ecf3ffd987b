"""Foreseeing that an elimination will not fit, by running it twice on samples of the focal sets.

Two independent samples of a and b sets out of s share at least ab/s of them on average, however
unevenly they are drawn. So a small overlap shows that s is large, as in capture and recapture.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from belieflib.kernels.numbers.kinds import nonzero
from belieflib.kernels.storage import Focal, Packed, pack, set_count

_SAMPLED_SETS = 2**13
_SAMPLED_PAIRS = 2**16
_SPARE_OVERLAP = 8  # added to the count, so that bad luck does not refuse a query that fits


class Product(NamedTuple):
    """Two masses on `n` labels that are about to be multiplied, in each of so many `cases`."""

    joint: Focal
    piece: Focal
    n: int
    cases: int


Run = Generator[Product, Product, None]  # It offers each product, and computes the one sent back.


def rehearse(first: Run, second: Run, check: Callable[[int, int, int], None]) -> None:
    """Call ``check(pairs, n, cases)`` for each product, with a low estimate of its true pairs."""
    for a, b in zip(_thinned(first, 0), _thinned(second, 1), strict=True):
        pairs = _estimate_sets(a.joint, b.joint, a.n) * _estimate_sets(a.piece, b.piece, a.n)
        check(pairs, a.n, a.cases)


def _thinned(run: Run, seed: int) -> Iterator[Product]:
    rng = np.random.default_rng(seed)  # fixed, so that one query always has one outcome

    def thin(focal: Focal, most: int, n: int) -> Focal:
        if set_count(focal) <= most:
            return focal
        sets, values, shape = pack(focal, n)
        # Every case keeps a set with mass, so that a product of samples cannot vanish.
        rows = np.union1d(rng.choice(len(sets), most, replace=False), nonzero(values).argmax(0))
        return Packed(sets.take(rows), values[rows], shape)

    with suppress(StopIteration):
        joint, piece, n, cases = offered = next(run)
        while True:
            yield offered
            joint = thin(joint, min(_SAMPLED_SETS, max(_SAMPLED_PAIRS // set_count(piece), 256)), n)
            piece = thin(piece, min(_SAMPLED_SETS * 2, _SAMPLED_PAIRS // set_count(joint)), n)
            joint, piece, n, cases = offered = run.send(Product(joint, piece, n, cases))


def _estimate_sets(a: Focal, b: Focal, n: int) -> int:
    counts = set_count(a), set_count(b)
    if min(counts) < _SAMPLED_SETS // 8:
        return max(counts)
    bitmasks = np.hstack([pack(focal, n).sets.bitmasks for focal in (a, b)])
    # Sets that share a key by chance only lower the estimate.
    keys = np.zeros(bitmasks.shape[1], np.uint64)
    for part in bitmasks:
        keys = (keys ^ keys >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + part
    keys.sort()
    overlap = int(np.count_nonzero(keys[1:] == keys[:-1]))
    return max(*counts, counts[0] * counts[1] // (overlap + _SPARE_OVERLAP))
