"""Groups whose sets are the same but for the names of their labels.

A batch pays for every set in any of its members, so groups that each name their own sets cannot
share one. But {a}, {a, b} in one group and {x}, {x, y} in another become the same sets once each
group lists the labels in an order of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from belieflib.io.cells import Indices, categories
from belieflib.io.evidence import Entries, Evidence
from belieflib.kernels.sets.bitmasks import bitmasks_from, flags_from
from belieflib.kernels.sets.bits import reading_order

_BLOCK_CELLS = 2**20


def in_common_order(evidence: Evidence) -> tuple[Evidence, Indices]:
    """Reorder each group's labels by the sets that they are in.

    Position j of group g in the result stands for position ``orders[g, j]`` of the frame.
    """
    entries, n, count = evidence.entries, evidence.frame.size, len(evidence.groups)
    words = bitmasks_from(entries.masks, n)
    group_of = evidence.group_of[entries.source_of]
    sizes = np.array([mask.bit_count() for mask in entries.masks])
    ranked = np.lexsort((sizes[entries.set_of], entries.source_of, group_of))
    starts = np.searchsorted(group_of[ranked], np.arange(count + 1))
    # A bit for each of a group's sets. Past 63 sets they overlap, which only makes batches smaller.
    places = np.arange(len(ranked)) - starts[group_of[ranked]]
    weights = 1 << (62 - places % 63)
    orders = np.empty((count, n), np.min_scalar_type(n))
    step = max(1, _BLOCK_CELLS // (n * int(np.diff(starts).max())))
    for first in range(0, count, step):
        edges = starts[first : first + step + 1]
        span = slice(edges[0], edges[-1])
        signed = flags_from(words[:, entries.set_of[ranked[span]]], n) * weights[span, None]
        signatures = np.bitwise_xor.reduceat(signed, edges[:-1] - edges[0])
        orders[first : first + step] = np.argsort(-signatures, axis=1, kind="stable")
    masks, set_of = reordered(entries.masks, entries.set_of, group_of, orders)
    renamed = Entries(masks, entries.source_of, set_of, entries.values)
    return replace(evidence, entries=renamed), orders


def reordered(
    masks: Sequence[int], set_of: Indices, group_of: Indices, orders: Indices
) -> tuple[list[int], Indices]:
    """Rewrite sets so that bit j is the old bit ``orders[group, j]``.

    Returns the distinct sets, by size and then in the frame's order, and each item's among them.
    """
    n = orders.shape[1]
    words, width, step = bitmasks_from(masks, n), -(-n // 8), max(1, _BLOCK_CELLS // n)
    packed = np.empty((len(set_of), width), np.uint8)
    for first in range(0, len(set_of), step):
        span = slice(first, first + step)
        moved = np.take_along_axis(flags_from(words[:, set_of[span]], n), orders[group_of[span]], 1)
        packed[span] = np.packbits(moved, axis=1, bitorder="little")
    distinct, codes = categories(packed.view(f"V{width}").ravel())
    found = [int.from_bytes(bits, "little") for bits in distinct]
    order = sorted(range(len(found)), key=lambda i: reading_order(found[i]))
    return [found[i] for i in order], np.argsort(order)[codes]
