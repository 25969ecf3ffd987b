"""Which groups of a table are fused together as one batch."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from belieflib.io.cells import Indices, categories
from belieflib.io.evidence import Evidence

# Every batch element pays for every set in the batch. So if a table has more sets of several labels
# than this, only groups that use the same sets share a batch.
SHARED_SETS = 16
# A frame of at most this many labels has so few sets that groups may share a batch regardless.
# They do so if fewer than RARE_GROUPS use the same sets.
SMALL_FRAME = 8
RARE_GROUPS = 16
# Groups times sets in one batch, which bounds the memory that a rule works in.
BATCH_CELLS = 200_000


def split_into_batches(evidence: Evidence) -> Iterator[Indices]:
    """Yield the numbers of the groups in each batch. They all have equally many sources.

    No group is padded to fit a batch, because a vacuous source changes some rules' results.
    """
    sizes, masks, n = np.bincount(evidence.group_of), evidence.entries.masks, evidence.frame.size
    kinds = sizes
    if len(sizes) > 1 and sum(mask.bit_count() > 1 for mask in masks) > SHARED_SETS:
        kinds = _number_by_sets(evidence, sizes)
        if n <= SMALL_FRAME:
            kinds = np.where(np.bincount(kinds)[kinds] < RARE_GROUPS, -sizes, kinds)
    by_kind = np.argsort(kinds, kind="stable")
    step = max(1, BATCH_CELLS // max(n, min(len(masks), 256)))
    for alike in np.split(by_kind, np.flatnonzero(np.diff(kinds[by_kind])) + 1):
        for start in range(0, len(alike), step):
            yield alike[start : start + step]


def _number_by_sets(evidence: Evidence, sizes: Indices) -> Indices:
    """Number the groups so that those of one size that use the same sets share a number."""
    entries, count = evidence.entries, len(evidence.entries.masks)
    pairs = np.sort(evidence.group_of[entries.source_of] * count + entries.set_of)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    edges = np.searchsorted(pairs // count, np.arange(len(sizes) + 1)) * pairs.itemsize
    joined = (pairs % count).tobytes()
    used = (joined[low:high] for low, high in pairwise(edges.tolist()))
    return categories(list(zip(sizes.tolist(), used, strict=True)))[1]
