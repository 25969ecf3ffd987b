"""Exact evaluation: masses pass up through the modules, and importance passes back down."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from belieflib.faulttrees.chances import Chances, Conjunction, Slopes
from belieflib.faulttrees.diagrams import Diagram
from belieflib.faulttrees.events import FAILED, UNKNOWN, WORKING
from belieflib.faulttrees.modules import Module
from belieflib.kernels.numbers.kinds import Values, is_object, map_entries, zeros
from belieflib.kernels.numbers.symbols import simplify
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Focal, Packed, compact, masks_of
from belieflib.kernels.wide import Wide, to_floats

# Only one level of a decision diagram is worked on at a time, so a block of batch elements can be
# this many times larger than the whole diagram would allow.
_ROWS_AT_ONCE = 64

_SlopesByModule = dict[int, Callable[[bool], Slopes]]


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

        return _as_mass(self._run(masses, events))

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
            halves = {node: chances.unknown / 2 for node, chances in leaves.items()}
            middle = {
                x: Chances(f + halves[x], w + halves[x], zero) for x, (f, w, _) in leaves.items()
            }
            gains = {}
            if _uncertain_nodes(events):
                gains, slopes = self._width_gains(slopes, one), self._pass_upward(middle)
            birnbaum = self._birnbaum(slopes, -one if self._root & 1 else one)
            found: list[Values] = [birnbaum.get(node, zero) for node in nodes]
            found += [halves[node] * sum(gains.get(node, ()), zero) for node in nodes]
            return [map_entries(simplify, row) for row in found] if is_object(one) else found

        sets, values, shape = self._run(rows, events)
        return _as_mass(Packed(sets, values[:3], shape)), Packed(sets, values[3:], shape)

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

    def _width_gains(
        self, slopes: _SlopesByModule, one: Values
    ) -> dict[int, tuple[Values, Values]]:
        """Find how fast Pl − Bel falls as each node's mass moves from Ω to each state."""
        gains = {self._root >> 1: (one, one)}
        for node in reversed(slopes):
            for gain, failing in zip(gains.get(node, ()), (True, False), strict=False):
                for variable, up, down in slopes[node](failing):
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

        unknown, height = _uncertain_nodes(events), 3 * len(events)
        for module, part in zip(self._modules, self._parts.values(), strict=True):
            height += part.height(unknown)
            if not unknown.isdisjoint(module.signs):
                unknown.add(module.node)
        return evaluate(kernel, [{FAILED: 1}, *events], 2, height // _ROWS_AT_ONCE)


def _as_mass(rows: Packed) -> Focal:
    return compact(rows._replace(sets=Sets.of((FAILED, WORKING, UNKNOWN), 2)))


def _uncertain_nodes(events: Sequence[Focal]) -> set[int]:
    return {node for node, focal in enumerate(events, 1) if UNKNOWN in masks_of(focal)}
