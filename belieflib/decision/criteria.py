"""The criteria that choose among acts, as Denœux (2019) reviews them.

An act loses only if it does so with its utilities nudged up and its rivals' down: that keeps ties.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from operator import methodcaller
from typing import Any

import numpy as np

from belieflib.core.checks import proportion
from belieflib.core.errors import DomainError, UsageError
from belieflib.core.mass import Mass
from belieflib.core.probabilities import chosen_sets
from belieflib.core.registry import name_key
from belieflib.decision.problems import Guess, Problem, posed
from belieflib.kernels import limits
from belieflib.kernels.numbers.kinds import Flags, Values, is_object
from belieflib.kernels.wide import to_floats
from belieflib.measures.maximum_entropy import most_even_levels
from belieflib.transforms.shares import betp


def decide(
    mass: Mass,
    utilities: Any = None,
    criterion: str = "pignistic",
    *,
    reject: Any = None,
    pessimism: Any = None,
) -> Any:
    """The set of the best acts; for a batch, an array of such sets. Tied acts are all in it.

    Args:
        utilities: A mapping from each act to its utility under each label (a mapping or a list),
            an array of shape (acts, labels), whose acts are 0, 1, …, or a table with the labels
            on one axis and the acts on the other. By default each label is an act, worth 1 if
            it is true and else 0.
        criterion: "pignistic", "maximin", "maximax", "hurwicz", "minimax_regret",
            "interval_dominance", "maximality" or "e_admissibility".
        reject: Adds the act "reject", which is always worth this much.
        pessimism: For "hurwicz", the weight of the lower expectation, from 0 to 1.

    >>> m = Mass({"cat": 0.5, "dog": 0.25, ...: 0.25}, ["cat", "dog"])
    >>> decide(m), decide(m, reject=0.7), decide(m, criterion="interval_dominance")
    ({'cat'}, {'reject'}, {'cat', 'dog'})
    """
    if (choose := _BY_KEY.get(name_key(str(criterion)))) is None:
        raise UsageError(f"there is no criterion {criterion!r}; use one of {', '.join(CRITERIA)}")
    if (choose is _hurwicz) != (pessimism is not None):
        raise UsageError("pessimism goes with the criterion 'hurwicz', which needs it")
    if choose is _pignistic and utilities is None and reject is None:
        return betp(mass).decide()
    weight = 0
    if pessimism is not None:
        if np.ndim(pessimism):
            raise UsageError("pessimism must be one number")
        weight = proportion(pessimism, "pessimism")
        choose = partial(choose, pessimism=weight)
    acts, problem = posed(mass, utilities, reject, weight)
    try:
        chosen = choose(problem) if choose in _WHOLE else problem.in_blocks(choose, acts.size)
    except TypeError:
        raise DomainError("which act is best depends on the symbols' values") from None
    return chosen_sets(problem.by_act(chosen), acts)


def _reach_all(own: Values, rivals: Values) -> Flags:
    top = rivals.max(0) if isinstance(rivals, np.ndarray) else reduce(np.maximum, rivals)
    return np.asarray(own >= top, dtype=bool)


def _best(score: Callable[[Problem], Values], problem: Problem) -> Flags:
    own = score(problem.nudged(1))
    return _reach_all(own, own if is_object(own) else score(problem.nudged(-1)))


_pignistic, _maximin, _maximax = (
    partial(_best, methodcaller(name)) for name in ("pignistic", "lower", "upper")
)


def _hurwicz(problem: Problem, pessimism: Any) -> Flags:
    share = pessimism if is_object(problem.utilities) else float(pessimism)
    return _best(lambda p: share * p.lower() + (1 - share) * p.upper(), problem)


def _minimax_regret(problem: Problem) -> Flags:
    """Yager's: the least expectation of the greatest regret in each focal set."""
    if isinstance(problem, Guess):  # the best utility is the same under every label
        return _maximin(problem)
    ideal = problem.utilities.max(0)
    return _best(lambda p: Problem(p.mass, p.utilities - ideal).lower(), problem)


def _interval_dominance(problem: Problem) -> Flags:
    """The acts whose upper expectation reaches every lower one."""
    return _reach_all(problem.nudged(1).upper(), problem.nudged(-1).lower())


def _maximality(problem: Problem) -> Flags:
    """The acts that no one other act beats under every probability that the mass allows."""
    chosen = _interval_dominance(problem)
    if isinstance(problem, Guess):  # one probability gives any label its Pl and another its Bel
        return chosen
    candidates = np.flatnonzero(chosen.any(1))
    work = len(candidates) ** 2 * int(problem.mass.sets.sizes.sum())
    most = limits.MAX_PRODUCTS // (1000 if is_object(problem.utilities) else 1)
    limits.check_size(work, most, "comparisons of utilities")
    own, rivals = problem.nudged(1).utilities, problem.nudged(-1).utilities[candidates]
    for act in candidates:
        leads = Problem(problem.mass, own[act] - rivals).upper()
        chosen[act] &= np.asarray(leads >= 0, dtype=bool).all(0)
    return chosen


def _e_admissibility(problem: Problem) -> Flags:
    """The acts that are best under some probability that the mass allows."""
    chosen = _maximality(problem)
    # Of two acts, a maximal one is best somewhere, and so is any that is best under BetP.
    doubtful = chosen & ~_pignistic(problem) & (chosen.sum(0) > 2)
    if not doubtful.any():
        return chosen
    if isinstance(problem, Guess):
        return _reach_flattest(problem, chosen, np.flatnonzero(doubtful.any(0)))
    size = len(chosen) * max(int(problem.mass.sets.sizes.sum()), problem.mass.sets.n)
    limits.check_size(int(doubtful.sum()) * size, limits.MAX_PAIRS, "terms in linear programs")
    own, others = (problem.nudged(direction).utilities for direction in (1, -1))
    for act, member in zip(*np.nonzero(doubtful), strict=True):
        rivals = chosen[:, member] & (np.arange(len(chosen)) != act)
        leads = (own[act] - others[rivals]).astype(float)
        chosen[act, member] = _can_lead(problem, member, leads)
    return chosen


def _reach_flattest(problem: Guess, chosen: Flags, members: Values) -> Flags:
    """A guess can be best if its Pl reaches the least that the likeliest label can have."""
    sets, values, _ = problem.mass
    best = to_floats(problem.nudged(1).upper())
    worth = problem.nudged(-1).utilities[0]
    for member in members:
        _, level = next(most_even_levels(sets.masks, to_floats(values[:, member]).tolist()))
        chosen[:, member] &= np.asarray(best[:, member] >= worth * level, dtype=bool)
    return chosen


def _can_lead(problem: Problem, member: int, leads: Values) -> bool:
    """Whether some split of each focal set's mass leaves every expected lead at 0 or more."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    rows, labels = problem.mass.sets.memberships
    masses = np.asarray(problem.mass.values[:, member], dtype=float)
    used, rows = np.unique(rows[(is_used := masses[rows] > 0)], return_inverse=True)
    # The unknowns are each label's share of each set, and last the least lead.
    gains = leads[:, labels[is_used]] * masses[used][rows]
    gains /= np.maximum(abs(gains).max(1, keepdims=True), limits.TINY)
    count = len(rows)
    solution = linprog(
        np.append(np.zeros(count), -1),
        A_ub=np.column_stack([-gains, np.ones(len(gains))]),
        b_ub=np.zeros(len(gains)),
        A_eq=csr_array((np.ones(count), (rows, np.arange(count))), shape=(len(used), count + 1)),
        b_eq=np.ones(len(used)),
        bounds=[*[(0, 1)] * count, (None, 1)],
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if not solution.success:
        raise DomainError(f"the linear program of E-admissibility failed: {solution.message}")
    return bool(solution.x[-1] >= -limits.SUM_TOLERANCE)


CRITERIA: dict[str, Callable[..., Flags]] = {
    "pignistic": _pignistic,
    "maximin": _maximin,
    "maximax": _maximax,
    "hurwicz": _hurwicz,
    "minimax_regret": _minimax_regret,
    "interval_dominance": _interval_dominance,
    "maximality": _maximality,
    "e_admissibility": _e_admissibility,
}
_BY_KEY = {name_key(name): function for name, function in CRITERIA.items()}
_WHOLE = _maximality, _e_admissibility  # these bound their work on the whole batch
