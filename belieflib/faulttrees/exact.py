"""Exact evaluation: masses pass up through the modules, and importance passes back down."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from belieflib.faulttrees.chances import Chances, Conjunction, Slopes
from belieflib.faulttrees.diagrams import Diagram
from belieflib.faulttrees.events import FAILED, UNKNOWN, WORKING
from belieflib.faulttrees.modules import Module
from belieflib.kernels.numbers.kinds import Values, is_object, map_entries, nonzero, zeros
from belieflib.kernels.numbers.symbols import simplify
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Focal, Packed, compact, masks_of
from belieflib.kernels.wide import Wide, to_floats

# Only one level of a decision diagram is worked on at a time, so a block of batch elements can be
# this many times larger than the whole diagram would allow.
_ROWS_AT_ONCE = 64

_SlopesByModule = dict[int, Callable[[bool], Slopes]]

# A difference this small relative to its terms has lost too many digits, and is computed afresh.
_CANCELLED = 1e-4
_CELLS_AT_ONCE = 2**22


class Conditional(NamedTuple):
    """Bel and Pl of the top's failure if one event has failed, and if it works.

    `slope` is the first minus the second, taken so as to keep its digits.
    """

    bel_failed: Values
    bel_working: Values
    pl_failed: Values
    pl_working: Values
    slope: Values


class Exact:
    """Evaluates one literal of a circuit. Event i is node i + 1. Diagrams are cached."""

    def __init__(self, modules: Sequence[Module], root: int) -> None:
        self._modules, self._root = modules, root
        self._parts = {m.node: (Conjunction if m.is_conjunction else Diagram)(m) for m in modules}

    def top(self, events: Sequence[Focal]) -> Focal:
        """Compute the mass of the top event from those of the basic events."""

        def masses(known: dict[int, Chances]) -> Values:
            self._pass_upward(known)
            return self._masses(known)

        return as_mass(self._run(masses, events))

    def importance(self, events: Sequence[Focal]) -> tuple[Focal, Packed]:
        """Compute the top's mass, and rows of all Birnbaum importances and all widths removed."""

        def rows(known: dict[int, Chances]) -> Values:
            slopes = self._pass_upward(solved := dict(known))
            masses = self._masses(solved)
            # Only the top's mass needs wide numbers, which are many times slower. Importances are
            # read as floats, and are sums of products of probabilities: a factor that underflows
            # cannot grow back into the range of floats.
            with np.errstate(under="ignore"):
                if isinstance(masses, Wide):
                    solved = {node: Chances(*map(to_floats, x)) for node, x in known.items()}
                    slopes = self._pass_upward(solved)
                return np.stack([*masses, *importances(solved, slopes)])

        def importances(known: dict[int, Chances], slopes: _SlopesByModule) -> list[Values]:
            nodes, (one, zero, _) = range(1, len(events) + 1), known[0]
            leaves = {node: known[node] for node in (0, *nodes)}
            gains = {}
            if _uncertain_nodes(events):
                gains, slopes = self._gains(slopes, (one, one)), self._pass_upward(_middle(leaves))
            birnbaum = self._birnbaum(slopes, -one if self._root & 1 else one)
            found: list[Values] = [birnbaum.get(node, zero) for node in nodes]
            found += [leaves[x].unknown / 2 * sum(gains.get(x, ()), zero) for x in nodes]
            return [map_entries(simplify, row) for row in found] if is_object(one) else found

        sets, values, shape = self._run(rows, events)
        return as_mass(Packed(sets, values[:3], shape)), Packed(sets, values[3:], shape)

    def conditionals(
        self,
        events: Sequence[Focal],
        figures: Callable[[Chances, Chances, Conditional], list[Values]],
        *,
        at_middle: bool = False,
    ) -> Packed:
        """Compute rows of `figures` for each event in turn, from the top, it and its conditional.

        With `at_middle`, every event is first moved to the middle of its interval.
        """

        def rows(known: dict[int, Chances]) -> Values:
            if at_middle:
                known = _middle(known)
            top, given = self._condition(known, self._height(events))
            found = [row for x in given for row in figures(top, known[x], given[x])]
            stacked = np.stack(found or top)
            return map_entries(simplify, stacked) if is_object(stacked) else stacked

        return self._run(rows, events)

    def _condition(
        self, leaves: dict[int, Chances], height: int
    ) -> tuple[Chances, dict[int, Conditional]]:
        """Condition on each event. Bel and Pl are linear in its masses, so slopes suffice."""
        slopes, (one, zero, _) = self._pass_upward(known := dict(leaves)), leaves[0]
        top = known[self._root >> 1].negated(self._root & 1)
        starts = [(one, zero), (zero, one)][:: -1 if self._root & 1 else 1]
        rises, falls = (self._gains(slopes, start) for start in starts)
        found, cancelled = {}, []
        for node in range(1, len(leaves)):
            failed, working, unknown = leaves[node]
            row, is_lost = [], [False, False]
            for bound, sign, gains in (top.failed, 1, rises), (top.failed + top.unknown, -1, falls):
                up, down = gains.get(node, (zero, zero))
                for state, (mine, other, moved) in enumerate(
                    [(up, down, working), (down, up, failed)]
                ):
                    row.append(bound + sign * ((moved + unknown) * mine - moved * other))
                    if not is_object(one):
                        is_lost[state] |= bool(np.any(row[-1] < _CANCELLED * bound))
            up, down = rises.get(node, (zero, zero))
            found[node] = [*row, up - down]
            cancelled += [(node, state) for state in (0, 1) if is_lost[state]]
        step = max(1, _CELLS_AT_ONCE // ((height + 1) * len(one)))
        for start in range(0, len(cancelled), step):
            cases = cancelled[start : start + step]
            for (node, state), x in zip(cases, self._force(leaves, cases), strict=True):
                found[node][state], found[node][2 + state] = x.failed, x.failed + x.unknown
        return top, {node: Conditional(*row) for node, row in found.items()}

    def _force(self, leaves: dict[int, Chances], cases: list[tuple[int, int]]) -> list[Chances]:
        """Evaluate the top in one batch, with each case's event failed (0) or working (1)."""
        # The batch starts with the events as they are, so that the same diagrams serve.
        size = len(leaves[0].failed)
        index = np.tile(np.arange(size), 1 + len(cases))
        known = {x: Chances(*(row[index] for row in rows)) for x, rows in leaves.items()}
        places = [slice(i * size, (i + 1) * size) for i in range(1, 1 + len(cases))]
        for (node, state), place in zip(cases, places, strict=True):
            for row, value in zip(known[node], leaves[0].negated(state), strict=True):
                row[place] = value
        self._pass_upward(known)
        top = known[self._root >> 1].negated(self._root & 1)
        return [Chances(*(row[place] for row in top)) for place in places]

    def _pass_upward(self, known: dict[int, Chances]) -> _SlopesByModule:
        """Add each module's masses to `known`, and return the functions that give its slopes."""
        slopes = {}
        for node, part in self._parts.items():
            known[node], slopes[node] = part.solve(known)
        return slopes

    def _masses(self, known: dict[int, Chances]) -> Values:
        rows = np.stack(known[self._root >> 1].negated(self._root & 1))
        return map_entries(simplify, rows) if is_object(rows) else rows / rows.sum(0)

    def _birnbaum(self, slopes: _SlopesByModule, start: Values) -> dict[int, Values]:
        found = {self._root >> 1: start}
        for node in reversed(slopes):
            for variable, up, down in slopes[node](True) if node in found else ():
                found[variable] = found[node] * (up - down)
        return found

    def _gains(
        self, slopes: _SlopesByModule, weights: tuple[Values, Values]
    ) -> dict[int, tuple[Values, Values]]:
        """Find how fast a sum rises as each node's mass moves from Ω to each state.

        The sum is that of the root node's masses on failed and working, with these `weights`.
        """
        gains = {self._root >> 1: weights}
        for node in reversed(slopes):
            for gain, failing in zip(gains.get(node, ()), (True, False), strict=False):
                for variable, up, down in slopes[node](failing) if nonzero(gain).any() else ():
                    first, second = gains.get(variable, (0, 0))
                    gains[variable] = first + gain * up, second + gain * down
        return gains

    def _run(
        self, function: Callable[[dict[int, Chances]], Values], events: Sequence[Focal]
    ) -> Packed:
        def kernel(certain: Packed, *blocks: Packed) -> Packed:
            one = certain.values[0]
            zero = zeros(one.shape, one)
            known = {0: Chances(one, zero, zero)}
            for node, (sets, values, _) in enumerate(blocks, 1):
                rows = dict(zip(sets.masks, values, strict=True))
                known[node] = Chances(
                    rows.get(FAILED, zero), rows.get(WORKING, zero), rows.get(UNKNOWN, zero)
                )
            values = function(known)
            return Packed(Sets.of(range(len(values)), len(values).bit_length()), values)

        return evaluate(kernel, [{FAILED: 1}, *events], 2, self._height(events) // _ROWS_AT_ONCE)

    def _height(self, events: Sequence[Focal]) -> int:
        unknown, height = _uncertain_nodes(events), 3 * len(events)
        for module, part in zip(self._modules, self._parts.values(), strict=True):
            height += part.height(unknown)
            if not unknown.isdisjoint(module.signs):
                unknown.add(module.node)
        return height


def _middle(leaves: dict[int, Chances]) -> dict[int, Chances]:
    """Move each event to the middle of its interval."""
    zero = leaves[0].unknown
    return {x: Chances(f + u / 2, w + u / 2, zero) for x, (f, w, u) in leaves.items()}


def as_mass(rows: Packed) -> Focal:
    """Read three rows as the masses on failed, working and Ω."""
    return compact(rows._replace(sets=Sets.of((FAILED, WORKING, UNKNOWN), 2)))


def _uncertain_nodes(events: Sequence[Focal]) -> set[int]:
    return {node for node, focal in enumerate(events, 1) if UNKNOWN in masks_of(focal)}
