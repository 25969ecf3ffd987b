"""From a batch of fused masses to the rows of a `Report`."""

from __future__ import annotations

from typing import Any

import numpy as np

from belieflib import Mass, Probabilities
from belieflib.cli.report import Outcome
from belieflib.core.display import heaviest
from belieflib.core.listed_totals import beliefs_and_plausibilities
from belieflib.core.mass import storage_of
from belieflib.core.table import MOST_ROWS
from belieflib.core.views import ordered_rows
from belieflib.io.cells import Floats, Indices
from belieflib.kernels import limits
from belieflib.kernels.sets.bitmasks import flags_from, masks_from
from belieflib.kernels.storage import pack, rows_in_use

# Past this many focal sets, the groups of a batch are listed one at a time, each with its own sets.
MANY_SETS = 1000


def outcomes_of(
    groups: Indices, fused: Mass, probabilities: Probabilities, k: Floats, most_sets: int | None
) -> list[Outcome]:
    """Gather m, Bel, Pl and the probability of every label, and of the other focal sets.

    A group with more than `most_sets` of those keeps only a screenful of the largest.
    """

    def by_group(values: Any) -> Floats:
        return np.asarray(values, dtype=float).reshape(len(groups), -1)

    n, (sets, values, shape) = len(fused.frame), pack(storage_of(fused), len(fused.frame))
    rows = np.flatnonzero(rows_in_use(values) & (sets.sizes != 1))
    is_many, hidden = len(rows) > MANY_SETS, np.zeros(len(groups), np.intp)
    if is_many and shape:
        alone = ((slice(i, i + 1), fused.at[i], probabilities.at[i]) for i in range(len(groups)))
        return [x for i, m, p in alone for x in outcomes_of(groups[i], m, p, k[i], most_sets)]
    if is_many and most_sets is not None and len(rows) > most_sets:
        count, rows = len(rows), heaviest(values, rows, MOST_ROWS)
        hidden += count - len(rows)
    limits.check_size(
        len(rows), limits.MAX_LISTED_SETS // 2, "rows of sets", "--format table shows the largest"
    )
    rows = ordered_rows(sets, rows)
    masks, flags = masks_from(sets.bitmasks[:, rows]), flags_from(sets.bitmasks[:, rows], n)

    singles, chances = by_group(fused.singletons()), by_group(probabilities)
    masses = np.asarray(values[rows], dtype=float).T
    bel, pl = (
        np.asarray(totals, dtype=float).reshape(len(masks), len(groups)).T
        for totals in beliefs_and_plausibilities(storage_of(fused), n, masks)
    )
    chance = np.einsum("gl,sl->gs", chances, flags)  # This makes no copy of the flags as floats.
    if most_sets is not None and len(rows) > most_sets:
        hidden += _hide_smallest(masses, most_sets)
    of_labels = np.stack([singles, singles, by_group(fused.contour()), chances], -1)
    of_others = np.minimum(np.stack([masses, bel, pl, chance], -1), 1)
    best = np.asarray(probabilities.is_best()).reshape(len(groups), -1)
    masks = [1 << i for i in range(n)] + masks
    return [Outcome(groups, masks, np.hstack([of_labels, of_others]), k, best, hidden)]


def _hide_smallest(masses: Floats, most_sets: int) -> Indices:
    """Zero all but the largest masses of each group that has too many, and count them."""
    crowded = np.flatnonzero(np.count_nonzero(masses, axis=1) > most_sets)
    smallest = np.argsort(-masses[crowded], axis=1, kind="stable")[:, MOST_ROWS:]
    hidden = np.zeros(len(masses), np.intp)
    hidden[crowded] = np.count_nonzero(masses[crowded[:, None], smallest], axis=1)
    masses[crowded[:, None], smallest] = 0
    return hidden
