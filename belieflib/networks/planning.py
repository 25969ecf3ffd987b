"""Choosing the order in which variables are eliminated. Both engines follow the same plan."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from belieflib.core.errors import SizeLimitError
from belieflib.core.text import listed
from belieflib.kernels import limits
from belieflib.networks.frames import Scope, Sizes, cell_count
from belieflib.networks.model import Factor


class Step(NamedTuple):
    """Combine some factors on `scope`, and keep what they say about `kept`, its first variables.

    Factors are numbered as given, and each step's result takes the next number.
    """

    inputs: list[int]
    scope: Scope
    kept: Scope


class Plan(NamedTuple):
    """The factors of one query, and the steps that eliminate their variables."""

    factors: list[Factor]
    steps: list[Step]
    sizes: Sizes
    shape: tuple[int, ...]  # of the batch


def steps_for(scopes: Sequence[Scope], targets: Scope, sizes: Sizes) -> list[Step]:
    """Plan the steps that eliminate all variables but the targets, and leave one factor."""
    scopes = list(scopes)
    mentions: defaultdict[Hashable, set[int]] = defaultdict(set)
    degrees = Counter(name for scope in scopes for name in scope)
    # Each factor is filed under its rarest variable, so that finding it does not mean searching
    # all the factors of a variable with many neighbours.
    filed: defaultdict[Hashable, set[int]] = defaultdict(set)
    live: set[int] = set()

    def toggle(number: int) -> None:
        """Add a factor to every index, or remove it if it is there."""
        scope = scopes[number]
        filed_under = [filed[min(scope, key=degrees.__getitem__)]] if scope else []
        for index in (live, *filed_under, *(mentions[name] for name in scope)):
            index ^= {number}

    for number in range(len(scopes)):
        toggle(number)
    steps = []
    for name in _elimination_order(scopes[:], targets, sizes):
        joined = dict.fromkeys(other for i in sorted(mentions[name]) for other in scopes[i])
        if not joined:
            continue
        _check(tuple(joined), sizes)
        # Any factor within the joined variables is combined too, since it rules sets out early.
        inputs = sorted(
            i for other in joined for i in filed[other] if joined.keys() >= {*scopes[i]}
        )
        for number in inputs:
            toggle(number)
        kept = tuple(other for other in joined if mentions[other] or other in targets)
        steps.append(Step(inputs, (*kept, *(other for other in joined if other not in kept)), kept))
        scopes.append(kept)
        toggle(len(scopes) - 1)
    return [*steps, Step(sorted(live), targets, targets)]


def steps_for_each(
    scopes: Sequence[Scope], names: Scope, sizes: Sizes
) -> tuple[list[Step], list[int]]:
    """Plan the marginal of each named variable, and give the numbers of those results.

    The steps that eliminate every variable form a join tree. Shenoy and Shafer's second pass sends
    each step a message back, with all that lies outside its own branch.
    """
    inward = steps_for(scopes, (), sizes)
    steps, first = list(inward), len(scopes)
    known = [*scopes, *(step.kept for step in inward)]
    total = len(known) - 1

    def add(inputs: list[int], wanted: Scope) -> int:
        joined = dict.fromkeys(name for number in inputs for name in known[number])
        kept = tuple(name for name in wanted if name in joined)
        steps.append(Step(inputs, (*kept, *(name for name in joined if name not in kept)), kept))
        known.append(kept)
        return len(known) - 1

    def send_back(outside: list[int], branches: list[int]) -> None:
        if len(branches) == 1:
            back[branches[0]] = [add(outside, known[branches[0]])] if outside else []
        elif branches:
            # Halving keeps the work near linear at a variable with many children.
            halves = branches[: len(branches) // 2], branches[len(branches) // 2 :]
            for half, rest in (halves, halves[::-1]):
                wanted = tuple(dict.fromkeys(name for number in half for name in known[number]))
                send_back([add(outside + rest, wanted)] if half[1:] else outside + rest, half)

    back: dict[int, list[int]] = {total: []}
    results: dict[Hashable, int] = {}
    asked = set(names)
    for number in range(total, first - 1, -1):
        inputs, scope, kept = inward[number - first]
        outside = back.pop(number)
        for name in scope[len(kept) :]:
            if name in asked:
                results[name] = add(inputs + outside, (name,))
        send_back([i for i in inputs if i < first] + outside, [i for i in inputs if i >= first])
    for name in names:
        if name not in results:  # no factor mentions it
            steps.append(Step([total], (name,), (name,)))
            results[name] = first + len(steps) - 1
    return steps, [results[name] for name in names]


def _elimination_order(scopes: Sequence[Scope], targets: Scope, sizes: Sizes) -> Iterator[Hashable]:
    """Yield a greedy elimination order of all variables but the targets.

    The next variable is the one that has, with its neighbours, the fewest combinations of values.
    """
    neighbours: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for scope in scopes:
        for name in scope:
            neighbours[name].update(scope)
    rank = {name: position for position, name in enumerate(sizes)}
    # Costs are logarithms, which stay small, and integers, which add up without rounding.
    bits = {name: round(math.log2(size) * 2**20) for name, size in sizes.items()}
    cost = {
        name: sum(bits[x] for x in neighbours[name]) for name in neighbours if name not in targets
    }
    names = list(sizes)
    heap = sorted((value, rank[name]) for name, value in cost.items())
    while heap:
        value, position = heapq.heappop(heap)
        if cost.get(name := names[position]) != value:
            continue
        yield name
        del cost[name]
        others = neighbours.pop(name) - {name}
        for other in others:
            if other in cost:
                gained = others - neighbours[other]
                neighbours[other] |= gained
                neighbours[other].remove(name)
                cost[other] += sum(bits[x] for x in gained) - bits[name]
                heapq.heappush(heap, (cost[other], rank[other]))


def _check(scope: Scope, sizes: Sizes) -> None:
    if (count := cell_count(scope, sizes)) > limits.MAX_JOINT_LABELS:
        raise SizeLimitError(
            f"the network is too densely connected for query and for simulate: the variables "
            f"{listed(scope)} must be joined, which makes {count:,} combinations, and the limit is "
            f"{limits.MAX_JOINT_LABELS:,}; coarsen them, or observe some"
        )
