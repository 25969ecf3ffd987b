"""The masses of a module on failed, working and unknown, and the simplest way to get them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from itertools import accumulate
from operator import mul
from typing import NamedTuple, TypeAlias

from belieflib.faulttrees.modules import Module
from belieflib.kernels.numbers.kinds import Values


class Chances(NamedTuple):
    """The masses on {failed}, {working} and Ω. Each is an array over the batch."""

    failed: Values
    working: Values
    unknown: Values

    def negated(self, wanted: object = True) -> Chances:
        """Swap failed and working if `wanted` is true."""
        return Chances(self.working, self.failed, self.unknown) if wanted else self


Known: TypeAlias = Mapping[int, Chances]

Slopes: TypeAlias = Iterable[tuple[int, Values, Values]]
"""Each variable, with the derivatives of a probability as its mass moves from Ω to each state."""

Solution: TypeAlias = tuple[Chances, Callable[[bool], Slopes]]
"""A module's masses, and a function for the slopes of its failing (True) or working (False)."""


class Conjunction:
    """A module that is one "and" of independent inputs."""

    def __init__(self, module: Module) -> None:
        self._literals = module.gates[module.node]

    def height(self, unknown: set[int]) -> int:
        """Count the numbers that `solve` holds for each batch element."""
        return 3

    def solve(self, known: Known) -> Solution:
        """Compute the module's masses from those of its variables."""
        inputs = [known[literal >> 1].negated(literal & 1) for literal in self._literals]
        return reduce(_conjoin, inputs), partial(self._slopes, inputs)

    def _slopes(self, inputs: list[Chances], failing: bool) -> Slopes:
        factors = [x.failed if failing else x.failed + x.unknown for x in inputs]
        zero = 0 * factors[0]
        before = accumulate(factors[:-1], mul, initial=zero + 1)
        after = list(accumulate(factors[:0:-1], mul, initial=zero + 1))[::-1]
        for literal, others in zip(self._literals, map(mul, before, after), strict=True):
            yield literal >> 1, *((others, zero) if failing != literal & 1 else (zero, others))


def _conjoin(a: Chances, b: Chances) -> Chances:
    return Chances(
        a.failed * b.failed,
        a.working + (a.failed + a.unknown) * b.working,
        a.unknown * (b.failed + b.unknown) + a.failed * b.unknown,
    )
