"""The probability distribution of maximum entropy among those that dominate Bel."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from numbers import Rational
from operator import or_
from typing import Any

import numpy as np

from belieflib.core.types import PerElement
from belieflib.kernels import limits
from belieflib.kernels.arrays.totals import per_block
from belieflib.kernels.dense.transforms import zeta
from belieflib.kernels.errors import DomainError
from belieflib.kernels.numbers.kinds import Kind, Values, kind_of
from belieflib.kernels.numbers.logs import entropy
from belieflib.kernels.sets.bits import positions_of
from belieflib.kernels.storage import Focal, Packed, as_table, set_count


def largest_entropy(focal: Focal, n: int) -> PerElement:
    """Return the maximum entropy, for a mass with nothing on ∅."""
    by_table = n <= limits.DENSE_LABELS and 1 << n <= limits.FLOW_ENTRIES * n * set_count(focal)

    def formula(m: Packed) -> Values:
        if kind_of(m.values) is Kind.SYMBOLIC and any(v.free_symbols for v in m.values.flat):
            raise DomainError("the largest entropy depends on the symbols' values; give numbers")
        m = m._replace(values=np.asarray(m.values, dtype=float))
        with np.errstate(under="ignore"):
            return entropy(_by_table(as_table(m)) if by_table else _by_flows(m))

    return per_block(formula, focal, n, 1 << n if by_table else n)


def _by_table(table: Values) -> Values:
    """Return the probabilities, as the slopes of the concave hull of max {Bel(A): |A| = s}."""
    best = zeta(table)[None]
    while best.shape[1] > 1:  # fold in one label: row s holds the best with s labels so far
        without, including = np.split(best, 2, axis=1)
        best = np.concatenate(
            [without[:1], np.maximum(without[1:], including[:-1]), including[-1:]]
        )
    curve, n = best[:, 0], len(best) - 1
    slopes = np.full((n, table.shape[1]), np.inf)
    for start in range(n):
        chords = (curve[start + 1 :] - curve[start]) / np.arange(1, n - start + 1)[:, None]
        for end in range(len(chords) - 1, 0, -1):
            np.maximum(chords[end - 1], chords[end], out=chords[end - 1])
        np.minimum(slopes[start:], chords, out=slopes[start:])
    return np.maximum(slopes, 0)


def _by_flows(focal: Packed) -> Values:
    """Return the probabilities by solving flow problems, for one batch element at a time."""
    out = np.zeros((focal.sets.n, focal.values.shape[1]))
    for column, values in enumerate(focal.values.T.tolist()):
        for labels, level in most_even_levels(focal.sets.masks, values):
            out[positions_of(labels), column] = float(level)
    return out


def most_even_levels(masks: Sequence[int], values: Sequence[Any]) -> Iterator[tuple[int, Fraction]]:
    """Yield sets of labels with the probability that each of their labels gets, highest first.

    It splits off the labels that an even share would overfill, and repeats.
    """
    # Whole numbers make every comparison exact.
    ratios = [Fraction(value if isinstance(value, Rational) else float(value)) for value in values]
    unit = math.lcm(*(ratio.denominator for ratio in ratios))
    whole = [int(ratio * unit) for ratio in ratios]
    # One label stands for all that lie in the same sets.
    atoms = _group_labels(masks)
    more = {label: atom.bit_count() - 1 for label, atom in atoms.items()}
    standing = sum(1 << label for label in atoms)
    masks = [mask & standing for mask in masks] if atoms else masks
    waiting = [[pair for pair in zip(masks, whole, strict=True) if pair[1]]]
    while waiting:
        masses, labels = waiting.pop(), 0
        for mask, _ in masses:
            labels |= mask
        if atoms:
            labels = sum(atoms[label] for label in positions_of(labels))
        total, count = sum(value for _, value in masses), labels.bit_count()
        if crowded := _find_overfilled(
            [(mask, value * count) for mask, value in masses], total, more
        ):
            waiting.append([(mask & ~crowded, value) for mask, value in masses if mask & ~crowded])
            waiting.append([(mask, value) for mask, value in masses if not mask & ~crowded])
        else:
            yield labels, Fraction(total, count * unit)


def _group_labels(masks: Sequence[int]) -> dict[int, int]:
    """Group the labels that no set separates, by their last label. Give up on many groups."""
    atoms = [reduce(or_, masks)]
    most = min(atoms[0].bit_count() // 4, limits.MAX_CLOSURE)
    for mask in masks:
        atoms = [part for atom in atoms for part in (atom & mask, atom & ~mask) if part]
        if len(atoms) > most:
            return {}
    return {atom.bit_length() - 1: atom for atom in atoms}


def _find_overfilled(masses: list[tuple[int, int]], capacity: int, more: dict[int, int]) -> int:
    """Pour each set's mass into its labels. Return the labels that mass is left waiting for.

    A label that stands for a group also has the capacity of the `more` other labels in it.
    """
    room: defaultdict[int, int] = defaultdict(lambda: capacity)
    room.update({label: capacity * (1 + count) for label, count in more.items()})
    held: defaultdict[int, dict[int, int]] = defaultdict(dict)  # by label, then by set
    full = crowded = 0
    for first in sorted(range(len(masses)), key=lambda i: masses[i][0].bit_count()):
        left = masses[first][1]
        while left:
            # Search for a chain of sets, each giving way to the one before, that ends in room.
            queue, came_from, seen = [first], {first: (first, -1)}, crowded
            for last in queue:
                if free := masses[last][0] & ~full:
                    break
                for label in positions_of(masses[last][0] & ~seen):
                    for other in held[label].keys() - came_from.keys():
                        came_from[other] = last, label
                        queue.append(other)
                seen |= masses[last][0]
            else:
                crowded = seen
                break
            target = free.bit_length() - 1
            chain = [(last, target)]
            while chain[-1][0] != first:
                chain.append(came_from[chain[-1][0]])
            yielding = [(i, label) for (i, _), (_, label) in pairwise(chain)]
            amount = min(left, room[target], *(held[label][i] for i, label in yielding))
            for i, label in chain:
                held[label][i] = held[label].get(i, 0) + amount
            for i, label in yielding:
                held[label][i] -= amount
                if not held[label][i]:
                    del held[label][i]
            left, room[target] = left - amount, room[target] - amount
            if not room[target]:
                full |= 1 << target
    return crowded
