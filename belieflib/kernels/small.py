"""One mass with few focal sets, as a dict from bitmask to value. Plain loops are quickest here."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from operator import add
from typing import Any

import numpy as np

from belieflib.kernels import limits
from belieflib.kernels.limits import DRIFT, MODERATE, TINY
from belieflib.kernels.numbers.kinds import Number, is_plain
from belieflib.kernels.numbers.logs import entropy, logs_by_size
from belieflib.kernels.numbers.symbols import simplify
from belieflib.kernels.sets.bits import positions_of
from belieflib.kernels.storage import Focal, Small
from belieflib.kernels.tensor import Tensor
from belieflib.kernels.wide import Wide


def multiply(a: Small, b: Small, union: bool, normalize: bool) -> Small | None:
    """The product of two masses, or None if nothing is left or a float may have underflowed."""
    out: Small = {}
    right, has_lost_mass = b.items(), False
    for x, u in a.items():
        for y, v in right:
            z = x | y if union else x & y
            if z in out:
                out[z] += u * v
            elif z or not normalize:
                out[z] = u * v
            else:
                has_lost_mass = True
    return rescale(out, has_lost_mass)


def rescale(masses: Small, has_lost_mass: bool) -> Small | None:
    """Restore a new dict's total of 1, in place. It fails as `multiply` does."""
    total = sum(masses.values())
    if type(total) is not float:
        if has_lost_mass:
            total = simplify(total)
            masses.update({mask: value / total for mask, value in masses.items()})
        return masses or None
    if -DRIFT <= total - 1.0 <= DRIFT:
        total = 1.0
    for mask, value in masses.items():
        if value < TINY:
            return None
        masses[mask] = value / total
    return masses


def image(masses: Small, targets: Sequence[int]) -> Small:
    """Move each set's mass to its target."""
    out: Small = {}
    for target, value in zip(targets, masses.values(), strict=True):
        out[target] = out[target] + value if target in out else value
    return out


def mix(parts: Sequence[Focal], weights: Sequence[Number]) -> Small | None:
    """A weighted sum, or None unless it is one of dicts and numbers that stay in range."""
    out: Small = {}
    for part, weight in zip(parts, weights, strict=True):
        if type(part) is not dict:
            return None
        if type(weight) is not float:
            if isinstance(weight, np.ndarray | Wide | Tensor):
                return None
            if type(next(iter(part.values()))) is float and is_plain(weight):
                weight = weight.numerator / weight.denominator  # Fractions are slow to multiply
        if weight == 0:
            continue
        for mask, value in part.items():
            out[mask] = out[mask] + weight * value if mask in out else weight * value
    kinds = set(map(type, out.values()))
    if len(kinds) != 1 or (float in kinds and min(out.values()) < TINY):
        return None
    return out if len(out) <= limits.FEW_PAIRS else None


def belief(masses: Small, mask: int) -> Number:
    """The total of the non-empty subsets of a set."""
    total = 0
    for other in masses:
        if other and other & mask == other:
            total += masses[other]
    return total if type(total) is float and total <= 1.0 else _as_total(total, masses)


def plausibility(masses: Small, mask: int) -> Number:
    """The total of the sets that meet a set."""
    total = 0
    for other in masses:
        if other & mask:
            total += masses[other]
    return total if type(total) is float and total <= 1.0 else _as_total(total, masses)


def commonality(masses: Small, mask: int) -> Number:
    """The total of the supersets of a set."""
    return _as_total(sum([masses[other] for other in masses if other & mask == mask]), masses)


def total_disjoint(a: Small, b: Small) -> Number:
    """Sum a(A)·b(B) over the pairs of sets that do not meet."""
    total, items = 0 * next(iter(a.values())) * next(iter(b.values())), b.items()
    for x, u in a.items():
        for y, v in items:
            if not x & y:
                total += u * v
    return total if total <= 1 else 1.0


def _as_total(total: Number, masses: Small) -> Number:
    """Give a total the number type of the masses, and keep rounding from taking it past 1."""
    return min(total, 1.0) if type(total) is float else total + 0 * next(iter(masses.values()))


def share_equally(masses: Small, n: int) -> list[Number]:
    """Each label's total when every set's mass is split equally among its labels."""
    shares = [0 * next(iter(masses.values())) / 1] * n
    for mask, value in masses.items():
        labels = positions_of(mask)
        part = value / len(labels)
        for label in labels:
            shares[label] += part
    return shares


def as_constant(operand: Focal, masses: Small) -> Number | None:
    """The one number in an operand, if plain arithmetic with these masses is safe for it."""
    if type(operand) is not dict:
        return None
    number = operand[0]
    if type(next(iter(masses.values()))) is not float:
        return number if is_plain(number) and number <= 1 else None
    number = float(number) if is_plain(number) else number
    return number if type(number) is float and (not number or MODERATE <= number <= 1) else None


class Row(list[Number]):
    """A number for each label, with as much of an array's arithmetic as the formulas use."""

    __slots__ = ()

    def __add__(self, other: Any) -> Row:
        return Row(map(add, self, other) if type(other) is Row else [x + other for x in self])

    def __mul__(self, other: Any) -> Row:
        return Row([x * other for x in self])

    def __truediv__(self, other: Any) -> Row:
        return Row([x / other for x in self])

    def sum(self, axis: int) -> Number:
        return sum(self)


class SmallView:
    """What a transform or a measure may ask of a mass. `ArrayView` has the same methods.

    Shares and logarithms need the mass to have nothing on ∅.
    """

    __slots__ = ("masses", "n")

    def __init__(self, masses: Small, n: int) -> None:
        self.masses, self.n = masses, n

    def singletons(self) -> Any:
        """The mass of each label alone."""
        row = self._zeros()
        for mask, value in self.masses.items():
            if mask.bit_count() == 1:
                row[mask.bit_length() - 1] = value
        return row

    def contour(self, undecided: bool = False) -> Any:
        """The plausibility of each label, or only its part on sets of several labels."""
        row = self._zeros()
        for mask, value in self.masses.items():
            if not undecided or mask & (mask - 1):
                for label in positions_of(mask):
                    row[label] += value
        return row

    def undecided(self) -> Any:
        """The total of the sets of several labels."""
        return sum([value for mask, value in self.masses.items() if mask & (mask - 1)])

    def empty_and_rest(self) -> tuple[Any, Any]:
        """m(∅), and the total of all the other sets."""
        return self.masses.get(0, 0), sum([value for mask, value in self.masses.items() if mask])

    def equal_shares(self) -> Any:
        """Each label's total when every set's mass is split equally among its labels."""
        return share_equally(self.masses, self.n)

    def shares(self, weights: Any) -> Any:
        """Split each set's mass by its labels' weights, or equally if these are all 0."""
        row, weight_of = self._zeros(), weights.__getitem__
        for mask, value in self.masses.items():
            labels = positions_of(mask)
            if len(labels) > 1 and (total := sum(map(weight_of, labels))):
                unit = value / total
                for label in labels:
                    row[label] += unit * weights[label]
            else:
                for label in labels:
                    row[label] += value / len(labels)
        return row

    def spread(self, total: Any, weights: Any) -> Any:
        """A total shared among all labels by weight. It must be 0 if they all weigh nothing."""
        return weights * (total / sum(weights)) if total else self._zeros()

    def entropy(self) -> Any:
        """−Σ m(A) log m(A)."""
        return entropy(list(self.masses.values()))

    def expected_log(self, of_size: Callable[[int], int]) -> Any:
        """Σ m(A) log f(|A|), for a function f to whole numbers."""
        total, logs = 0.0, logs_by_size(of_size)
        for mask, value in self.masses.items():
            total += value * logs[mask.bit_count()]
        return total

    def expected_log_total(self, row: Any) -> Any:
        """Σ m(A) log Σ row(x), where x runs over A."""
        entry = row.__getitem__
        return sum(
            [v * math.log2(sum(map(entry, positions_of(a)))) for a, v in self.masses.items()]
        )

    def _zeros(self) -> Row:
        return Row([0 * next(iter(self.masses.values()))] * self.n)
