"""Which groups of a table are fused together as one batch."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from belieflib.io.cells import Indices, categories
from belieflib.io.evidence import Evidence

# These rules cost what each batch element holds. Any other, such as PCR6 or a user's rule, may pay
# in each element for every set in the batch.
_TAKE_OWN_SETS = {"dempster", "conjunctive", "disjunctive", "yager", "dubois_prade"}
_TAKE_OWN_SETS |= {"average", "murphy", "evidential_reasoning"}
# For those others, if a table has more sets of several labels than this, only groups that use the
# same sets share a batch.
SHARED_SETS = 16
# A frame of at most this many labels has so few sets that groups may share a batch regardless.
# They do so if fewer than RARE_GROUPS use the same sets.
SMALL_FRAME = 8
RARE_GROUPS = 16
# Groups times sets in one batch, which bounds the memory that a rule works in.
BATCH_CELLS = 200_000


def split_into_batches(evidence: Evidence, rule: str) -> Iterator[Indices]:
    """Yield the numbers of the groups in each batch. They all have equally many sources.

    No group is padded to fit a batch, because a vacuous source changes some rules' results.
    """
    sizes, masks, n = np.bincount(evidence.group_of), evidence.entries.masks, evidence.frame.size
    kinds = sizes
    if len(sizes) > 1 and sum(mask.bit_count() > 1 for mask in masks) > SHARED_SETS:
        if rule in _TAKE_OWN_SETS:
            kinds = _number_by_bulk(evidence, sizes)
        else:
            kinds = _number_by_sets(evidence, sizes)
            if n <= SMALL_FRAME:
                kinds = np.where(np.bincount(kinds)[kinds] < RARE_GROUPS, -sizes, kinds)
    by_kind = np.argsort(kinds, kind="stable")
    step = max(1, BATCH_CELLS // max(n, min(len(masks), 256)))
    for alike in np.split(by_kind, np.flatnonzero(np.diff(kinds[by_kind])) + 1):
        for start in range(0, len(alike), step):
            yield alike[start : start + step]


def _number_by_bulk(evidence: Evidence, sizes: Indices) -> Indices:
    """Number the groups by size, and by how many masses they hold, to within a factor of two.

    A batch has as many rows as its largest element, so one large group would slow the rest.
    """
    masses = np.bincount(evidence.group_of[evidence.entries.source_of])
    return 64 * sizes + np.frexp(masses)[1]


def _number_by_sets(evidence: Evidence, sizes: Indices) -> Indices:
    """Number the groups so that those of one size that use the same sets share a number."""
    entries, count = evidence.entries, len(evidence.entries.masks)
    pairs = np.sort(evidence.group_of[entries.source_of] * count + entries.set_of)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    edges = np.searchsorted(pairs // count, np.arange(len(sizes) + 1)) * pairs.itemsize
    joined = (pairs % count).tobytes()
    used = (joined[low:high] for low, high in pairwise(edges.tolist()))
    return categories(list(zip(sizes.tolist(), used, strict=True)))[1]
