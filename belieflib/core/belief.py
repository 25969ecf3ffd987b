"""Belief, plausibility and commonality: the same knowledge as a mass, seen set by set."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from belieflib.core import views
from belieflib.core.checks import (
    as_columns,
    first_index,
    is_nonnegative,
    refuse_negative,
    sum_tolerance,
)
from belieflib.core.errors import MassError, UsageError
from belieflib.core.frame import Frame, FrameLike, SetLike, as_frame
from belieflib.core.labels import by_set
from belieflib.core.mass import Mass, make_mass, storage_of
from belieflib.core.queries import Each, one_set
from belieflib.core.text import at_index
from belieflib.core.types import PerElement
from belieflib.kernels import limits
from belieflib.kernels.dense import tables
from belieflib.kernels.dense.transforms import cleaned_moebius, meeting_sums, roundings, zeta
from belieflib.kernels.numbers.kinds import (
    Values,
    convert,
    is_object,
    kind_of,
    nonzero,
    zero_within_error,
)
from belieflib.kernels.ops import commonality, complement
from belieflib.kernels.sets.lists import powerset
from belieflib.kernels.storage import Packed, compact, pack_batch


class SetFunction(ABC):
    """A function of sets that determines a mass.

    Build one from a `Mass`, or from a mapping that gives the value of every set and a frame.
    """

    __slots__ = ("_mass",)

    def __init__(self, source: Mass | Mapping[Any, Any], frame: FrameLike | None = None) -> None:
        if isinstance(source, Mass):
            self._mass = source if frame is None else source.reorder(frame)
        elif isinstance(source, Mapping) and frame is not None:
            frame = as_frame(frame)
            self._mass = self._invert(
                *as_columns(self._list_values(source, frame), "values"), frame
            )
        else:
            raise UsageError(f"{self._name} takes a Mass, or a mapping from sets and a frame")

    @classmethod
    def from_dense(cls, array: Any, frame: FrameLike) -> Self:
        """Build the function from an array of shape ``(..., 2**n)``, indexed by bitmask."""
        frame, result = as_frame(frame), object.__new__(cls)
        limits.check_table(frame.size)
        rows, rounding, _ = by_set(array, None, frame, "values")
        result._mass = result._invert(rows, rounding, frame)
        return result

    @property
    def frame(self) -> Frame:
        """The hypotheses."""
        return self._mass.frame

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch."""
        return self._mass.shape

    def to_mass(self) -> Mass:
        """The mass that gives this function."""
        return self._mass

    def to_dense(self) -> NDArray[Any]:
        """The value of every subset, as an array of shape ``(..., 2**n)``."""
        mass = self._mass
        table = tables.table_of(storage_of(mass), mass.frame.size, self._sums)
        return views.as_array(table)

    @abstractmethod
    def __getitem__(self, subset: SetLike) -> PerElement: ...

    @staticmethod
    @abstractmethod
    def _sums(table: Values) -> Values:
        """This function's table, from the table of masses."""

    @staticmethod
    @abstractmethod
    def _masses(table: Values, rounding: float) -> Values:
        """The table of masses. The one on ∅ may be left wrong."""

    # The index of the set whose value is the same for every mass, and that value.
    _fixed_entry = 0, 0

    @property
    def _name(self) -> str:
        return type(self).__name__

    def _list_values(self, values: Mapping[Any, Any], frame: Frame) -> list[Any]:
        limits.check_table(frame.size)
        known = {frame.mask(subset): value for subset, value in values.items()}
        if len(known) < len(values):
            raise MassError(f"a set is given twice in the table of {self._name}")
        known.setdefault(self._fixed_entry[0] & frame.full_mask, self._fixed_entry[1])
        try:
            return [known[mask] for mask in range(frame.full_mask + 1)]
        except KeyError as error:
            missing = frame.from_mask(error.args[0])
            raise MassError(f"{self._name} needs every set's value; {missing} has none") from None

    def _invert(self, rows: Values, rounding: float, frame: Frame) -> Mass:
        given = pack_batch(powerset(frame.size), convert(rows, kind_of(rows)))
        table, name = given.values, self._name
        tolerance = sum_tolerance(rounding, 1)
        row, start = self._fixed_entry
        valid = is_nonnegative(table)
        _require(valid, given, frame, name, "it must be finite and not negative")
        valid[row] = ~nonzero(zero_within_error(table[row] - start, tolerance * start))
        _require(valid, given, frame, name, f"it must be {start}")

        masses = self._masses(table, rounding)
        if not start:
            # What the whole frame falls short of 1 is the mass of ∅.
            rest = zero_within_error(1 - table[-1], rounding + roundings(table) * limits.ROUNDING)
            masses[0] = np.where(is_nonnegative(rest), rest, zero_within_error(rest, tolerance))
        found = given._replace(values=masses)
        refuse_negative(found, frame, f"this {name} has no mass function")
        if not is_object(masses):
            found = given._replace(values=masses / masses.sum(0))
        return make_mass(compact(found), frame)

    def __iter__(self) -> NoReturn:
        raise UsageError(f"{self._name} is not a sequence: use .to_dense() or .to_mass()")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._mass == other._mass

    def __hash__(self) -> int:
        return hash(self._mass)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._mass,)

    def __repr__(self) -> str:
        return f"{self._name}({self._mass!r})"


class Bel(SetFunction):
    """Belief: how far the evidence implies each set. Mass on ∅ counts for none.

    Build it from a `Mass`, or from a mapping that gives every set's value and a frame. Indexing it
    by a set gives a number, or an array for a batch.

    >>> Bel({"a": 0.25, "b": 0.5, ...: 1}, ["a", "b"]).to_mass()
    Mass({'a': 0.25, 'b': 0.5, ...: 0.25}, ['a', 'b'])
    """

    __slots__ = ()
    _sums = staticmethod(tables.belief_sums)

    def __getitem__(self, subset: SetLike) -> PerElement:
        return self._mass.bel(subset)

    @staticmethod
    def _masses(table: Values, rounding: float) -> Values:
        return cleaned_moebius(table, supersets=False, rounding=rounding)


class Pl(SetFunction):
    """Plausibility: how far the evidence allows each set.

    Build it from a `Mass`, or from a mapping that gives every set's value and a frame. Indexing it
    by a set gives a number, or an array for a batch.

    >>> Pl(Mass.simple("a", 0.75, ["a", "b"])).to_dense()
    array([0.  , 1.  , 0.25, 1.  ])
    """

    __slots__ = ()
    _sums = staticmethod(meeting_sums)

    def __getitem__(self, subset: SetLike) -> PerElement:
        return self._mass.pl(subset)

    @staticmethod
    def _masses(table: Values, rounding: float) -> Values:
        # Bel(A) = Pl(Ω) − Pl(not A), and the constant changes nothing but the mass of ∅.
        return cleaned_moebius(-table[::-1], supersets=False, rounding=rounding)


class Commonality(SetFunction):
    """Commonality: the total mass of the supersets of each set.

    Build it from a `Mass`, or from a mapping that gives every set's value and a frame. Indexing it
    by a set gives a number, or an array for a batch.

    >>> Commonality(Mass.simple("a", 0.75, ["a", "b"])).to_dense()
    array([1.  , 1.  , 0.25, 0.25])
    """

    __slots__ = ()
    _sums = staticmethod(tables.commonality_sums)
    _fixed_entry = 0, 1

    def __getitem__(self, subset: SetLike) -> PerElement:
        return self._mass.commonality(subset)

    @staticmethod
    def _masses(table: Values, rounding: float) -> Values:
        return cleaned_moebius(table, supersets=True, rounding=rounding)


class Implicability(SetFunction):
    """Implicability: belief plus the mass on ∅. The disjunctive rule multiplies it.

    Build it from a `Mass`, or from a mapping that gives every set's value and a frame. Indexing it
    by a set gives a number, or an array for a batch.

    >>> Implicability(Mass.simple("a", 0.75, ["a", "b"])).to_dense()
    array([0.  , 0.75, 0.  , 1.  ])
    """

    __slots__ = ()
    _sums = staticmethod(zeta)
    _masses = staticmethod(Bel._masses)
    _fixed_entry = -1, 1

    def __getitem__(self, subset: SetLike) -> PerElement:
        frame = self.frame
        if type(subset) is Each:
            return self._mass.bel(subset) + self._mass[()]
        outside = one_set(subset, frame, self.shape) ^ frame.full_mask
        return commonality(complement(storage_of(self._mass), frame.size), outside)


def _require(valid: Any, table: Packed, frame: Frame, name: str, rule: str) -> None:
    if not valid.all():
        mask, *index = first_index(~valid.reshape(len(valid), *table.shape))
        value = table.in_batch_shape()[(mask, *index)]
        raise MassError(
            f"{name}({frame.from_mask(mask)}) is {value}{at_index(tuple(index))}; {rule}"
        )
