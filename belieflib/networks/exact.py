"""Exact inference, by variable elimination on masses.

A *Bayesian* variable is one that probabilities alone determine, as in a Bayesian network. It has a
single value in any draw of focal sets, so its values can be summed over and need no place in the
sets. A combination of values of the Bayesian variables is called a *case*, and the other variables
are *free*. A message is a batch of masses on the free variables. Its first axis runs over the
cases, and each mass is scaled by the weight of its case.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from belieflib.core.mass import storage_of
from belieflib.kernels import limits
from belieflib.kernels.arrays import moves
from belieflib.kernels.arrays.batches import select, stack
from belieflib.kernels.arrays.totals import singleton_masses
from belieflib.kernels.numbers.kinds import Flags, Index, Kind, convert
from belieflib.kernels.ops import multiply, product, project
from belieflib.kernels.run import evaluate
from belieflib.kernels.sets.bitmasks import bitmasks_from_flags, flags_from
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.sets.projections import coarsening, refinement
from belieflib.kernels.storage import Focal, Packed, compact, kind_in, pack, pack_batch, set_count
from belieflib.networks.conditionals import balloon_rows
from belieflib.networks.frames import Scope, cell_count, projection
from belieflib.networks.model import Factor, find_bayesian_variables
from belieflib.networks.planning import Plan, Step
from belieflib.networks.rehearsal import Product, Run, rehearse

_MAX_STEP_NUMBERS = 2**25  # 64-bit numbers in one product; computing it takes a few times more
_REHEARSED_PAIRS = 2**18  # from here, it pays to find out first whether the rest will fit


class Elimination:
    """Eliminates variables in the order of a plan, in the number type of the network's masses."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._factors, self._steps, self._sizes, self._shape = plan
        rows = (row for factor in self._factors for row in factor.part.rows)
        kind = max((kind_in(storage_of(row)) for row in rows), default=Kind.INTEGER)
        self._kind = Kind.FLOAT if kind is Kind.WIDE else kind
        self._one = convert(1, self._kind).item() if kind else 1
        self._bayesian = find_bayesian_variables(self._factors) if kind else {}
        self._messages: dict[int, tuple[Scope, Focal]] = {}

    def results(self, numbers: Sequence[int]) -> list[Focal]:
        """Run the plan, and return the results with these numbers, as masses that keep m(∅)."""
        run, may_rehearse = self._run(numbers), self._kind is Kind.FLOAT and not self._shape
        offered = next(run, None)
        while offered is not None:
            pairs = set_count(offered.joint) * set_count(offered.piece)
            self._check(pairs, offered.n, offered.cases)
            if may_rehearse and pairs > _REHEARSED_PAIRS:
                may_rehearse = False
                first, second = (Elimination(self._plan)._run(()) for _ in range(2))
                rehearse(first, second, self._check)
            try:
                offered = run.send(offered)
            except StopIteration:
                break
        return [self._as_mass(*self._messages[number]) for number in numbers]

    def _run(self, numbers: Sequence[int]) -> Run:
        """Compute the messages, and keep those with these numbers."""
        uses = Counter(chain(numbers, *(step.inputs for step in self._steps)))
        for number, step in enumerate(self._steps, len(self._factors)):
            joint = yield from self._combine(step)
            self._messages[number] = step.kept, self._marginalize(joint, step)
            del joint  # It may be large, and the next step needs the room.
            for source in step.inputs:
                uses[source] -= 1
                if not uses[source]:
                    self._messages.pop(source, None)

    def _as_mass(self, targets: Scope, focal: Focal) -> Focal:
        cases, free = self._split(targets)
        n = self._count(targets)
        focal = project(focal, refinement(self._count(free), self._onto(targets, free)))
        if cases:
            focal = self._with_cases_in_sets(pack(focal, n), cases, targets)
        return product([self._vacuous(n), focal], n)

    def _combine(self, step: Step) -> Generator[Product, Product, Focal]:
        cases, free = self._split(step.scope)
        n = self._count(free)
        joint: Focal = {(1 << n) - 1: self._one}
        # A conditional's row splits only the sets that allow its parent values, so it goes last.
        sources = sorted(step.inputs, key=self._is_conditional)
        kept, last = self._split(step.kept)[1], None
        for source in sources:
            for number, (own_cases, piece) in enumerate(self._pieces(source, free)):
                # Without this, the sets would multiply with each value of an unknown parent.
                if number and source == sources[-1] and set_count(joint) >= limits.MERGED_SETS:
                    last = self._last_exclusions(source, free) if last is None else last
                    joint = _merge_early(joint, last < number, self._onto(free, kept))
                joint, piece, _, _ = yield Product(joint, piece, n, self._count(cases))
                if own_cases:
                    piece = select(pack(piece, n), self._onto(cases, own_cases))
                joint = _multiply_weighted(joint, piece, n) if cases else product([joint, piece], n)
        return joint

    def _last_exclusions(self, source: int, free: Scope) -> Index:
        """For each combination of values, find the last piece that can rule it out, or −1."""
        n = self._count(free)
        last = np.full(n, -1)
        for number, (_, piece) in enumerate(self._pieces(source, free)):
            in_all = np.bitwise_and.reduce(pack(piece, n).sets.bitmasks, axis=1, keepdims=True)
            last[flags_from(in_all, n)[0] == 0] = number
        return last

    def _marginalize(self, joint: Focal, step: Step) -> Focal:
        (cases, free), (kept_cases, kept_free) = self._split(step.scope), self._split(step.kept)
        n = self._count(free)
        if cases:
            sets, values, _ = pack(joint, n)
            kept, gone = self._count(kept_cases), self._count(cases[len(kept_cases) :])
            values = values.reshape(len(sets), kept, gone, *self._shape).sum(2)
            joint = compact(pack_batch(sets, values if kept_cases else values[:, 0]))
        return (
            joint
            if free == kept_free
            else project(joint, coarsening(n, self._onto(free, kept_free)))
        )

    def _pieces(self, source: int, free: Scope) -> Iterator[tuple[Scope, Focal]]:
        """Split a factor or a message into pieces: masses on `free` whose product it is.

        Each piece comes with the Bayesian variables that it depends on.
        """
        if source in self._messages:
            scope, focal = self._messages[source]
            cases, own = self._split(scope)
            yield cases, project(focal, refinement(self._count(own), self._onto(free, own)))
            return
        factor, n = self._factors[source], self._count(free)
        cases, own = self._split(factor.scope)
        if self._bayesian.get(factor.part.variables[0]) == source:
            rows = self._stack([storage_of(row) for row in factor.part.rows], factor.width)
            chances = singleton_masses(rows).reshape(factor.width, *rows.shape)
            weights = chances[factor.cells % factor.width, factor.cells // factor.width]
            yield cases, pack_batch(Sets.of([(1 << n) - 1], n), weights[None])
            return
        grid = factor.cells[self._onto((*cases, *own), factor.scope)].reshape(-1, self._count(own))
        origins = self._onto(free, own)
        by_case = [_balloon_factor(factor._replace(cells=cells), origins) for cells in grid]
        for pieces in zip_longest(*by_case, fillvalue={(1 << n) - 1: 1}):
            yield cases, self._stack(list(pieces), n) if cases else pieces[0]

    def _with_cases_in_sets(self, focal: Packed, cases: Scope, scope: Scope) -> Focal:
        """Turn a batch over the cases into one mass on `scope`, with each set inside one case."""
        n, count = focal.sets.n, self._count(cases)
        self._check(len(focal.sets) * count, n, 1)
        cells = self._onto(scope, cases)
        within = np.hstack([bitmasks_from_flags(cells[None] == case) for case in range(count)])
        bitmasks = (focal.sets.bitmasks[:, :, None] & within[:, None]).reshape(len(within), -1)
        values = focal.values.reshape(bitmasks.shape[1], math.prod(self._shape))
        return compact(moves.image(Packed(focal.sets, values, self._shape), bitmasks, n))

    def _stack(self, parts: list[Focal], n: int) -> Packed:
        """Stack masses. An extra vacuous one imposes the network's number type and shape."""
        return stack([*parts, self._vacuous(n)], n)

    def _vacuous(self, n: int) -> Focal:
        whole = (1 << n) - 1
        if not self._shape:
            return {whole: self._one}
        return pack_batch(Sets.of([whole], n), np.full((1, *self._shape), self._one))

    def _check(self, pairs: int, n: int, cases: int) -> None:
        """Refuse a product whose result may not fit in memory."""
        sets = min(pairs, 1 << min(n, 64))
        cost_per_value = 1 if self._kind is Kind.FLOAT else 16
        numbers = sets * (-(-n // 64) + cost_per_value * cases)
        limits.check_size(numbers, _MAX_STEP_NUMBERS, "numbers in memory for one step")

    def _is_conditional(self, source: int) -> bool:
        return source < len(self._factors) and bool(self._factors[source].part.given)

    def _split(self, scope: Scope) -> tuple[Scope, Scope]:
        """Split a scope into its Bayesian variables and its free ones."""
        cases = tuple(name for name in scope if name in self._bayesian)
        return cases, tuple(name for name in scope if name not in cases)

    def _count(self, scope: Scope) -> int:
        return cell_count(scope, self._sizes)

    def _onto(self, scope: Scope, own: Scope) -> Index:
        return projection(scope, own, self._sizes)


def _balloon_factor(factor: Factor, origins: Index) -> Iterator[Focal]:
    """Yield masses whose product is the factor. Their label i is its cell ``origins[i]``."""
    used, cells = factor.rows_in_use()
    rows = {new: storage_of(factor.part.rows[old]) for new, old in enumerate(used)}
    for focal in balloon_rows(rows, len(rows), factor.width) if len(rows) > 1 else [rows[0]]:
        yield project(focal, refinement(len(rows) * factor.width, cells[origins]))


def _merge_early(joint: Focal, final: Flags, targets: Index) -> Focal:
    """Merge the sets that differ only in which of the `final` cells reach each target."""
    n = len(targets)
    kinds, classes = np.unique(np.where(final, targets, n + np.arange(n)), return_inverse=True)
    if len(kinds) == n:
        return joint
    return project(project(joint, coarsening(n, classes)), refinement(len(kinds), classes))


def _multiply_weighted(a: Focal, b: Focal, n: int) -> Focal:
    """Multiply masses whose totals are weights, and so must not be rescaled to 1."""
    return compact(evaluate(lambda a, b: multiply(a, b, False, False), (a, b), n))
