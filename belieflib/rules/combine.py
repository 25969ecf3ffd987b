"""Applying any rule to a list of sources, or along an axis of a batch."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from belieflib.core.errors import TotalConflictError, UsageError
from belieflib.core.mass import Mass, checked_axis, storage_of
from belieflib.core.registry import Entry, Law, check_options
from belieflib.core.sources import Sources, listed_sources
from belieflib.core.text import at_index
from belieflib.kernels import limits
from belieflib.kernels.storage import set_count
from belieflib.rules.per_source import (
    PER_SOURCE,
    has_value_for_each,
    in_source_order,
    options_by_step,
)
from belieflib.rules.products import conjunctive
from belieflib.rules.registry import RuleLike, get_rule, lone_batch_is_meant


def combine(
    sources: Sources,
    rule: RuleLike = "dempster",
    *,
    axis: int | None = None,
    sequential: bool = False,
    **options: Any,
) -> Mass:
    """Combine sources by a rule.

    Args:
        sources: Masses, a mapping to masses as `read_masses` returns, or one batch with `axis`.
        rule: A registered name, or any function of masses.
        axis: The axis of the batch that runs over the sources.
        sequential: Go two at a time, left to right, instead of all at once.
        options: Passed on to the rule. `weights` and `reliabilities` may be keyed by the sources'
            names. In turn, the result so far weighs as much as the sources in it.

    >>> a, b = (Mass({label: 1.0}, ["a", "b"]) for label in "ab")
    >>> combine([a, b, b], "yager")
    Mass({...: 1.0}, ['a', 'b'])
    >>> combine([a, b, b], "yager", sequential=True)
    Mass({'b': 1.0}, ['a', 'b'])
    """
    entry = get_rule(rule)
    options = in_source_order(sources, entry, options)
    check_options(entry, options)
    # All at once is the same result, and lets errors and options speak of the final one.
    in_turn = sequential and Law.ASSOCIATIVE not in entry.laws
    if isinstance(sources, Mass) and axis is not None:
        axis = checked_axis(axis, sources.shape)
        is_long = sources.shape[axis] > limits.LONG_AXIS
        may_pool = Law.THROUGH_CONJUNCTIVE in entry.laws and entry.domain is None
        if is_long and may_pool and not in_turn:
            # A failure is met again below, where its sources still have their numbers.
            with suppress(TotalConflictError):
                return _applied(entry, _pooled(sources, axis), False, options)
    return _applied(entry, listed_sources(sources, axis), in_turn, options)


def _applied(entry: Entry, sources: list[Mass], in_turn: bool, options: dict[str, Any]) -> Mass:
    if in_turn and "reliabilities" in entry.options:
        # Such a rule carries its doubt from step to step, which is what it does all at once.
        in_turn = not any(has_value_for_each(options.get(x), len(sources)) for x in PER_SOURCE)
    if len(sources) != 2 and not _takes(entry, len(sources)):
        if len(sources) == 1:
            return sources[0]
        if not in_turn and Law.ASSOCIATIVE not in entry.laws:
            raise UsageError(
                f"{entry.name} cannot take {len(sources)} sources at once; pass sequential=True"
            )
        in_turn = True
    if len(sources) > 1:
        return _in_turn(entry, sources, options) if in_turn else entry(*sources, **options)
    token = lone_batch_is_meant.set(True)
    try:
        return entry(*sources, **options)  # type: ignore[no-any-return]
    finally:
        lone_batch_is_meant.reset(token)


def _in_turn(rule: Entry, sources: list[Mass], options: dict[str, Any]) -> Mass:
    result = sources[0]
    for position, own in enumerate(options_by_step(options, len(sources)), 1):
        try:
            result = rule(result, sources[position], **own)
        except TotalConflictError as error:
            raise TotalConflictError(
                f"total conflict{at_index(error.index)}: source {position} (counting from 0) has "
                "no hypothesis in common with those before it; discount the sources",
                tuple(range(position + 1)),
                error.index,
            ) from None
    return result


def _takes(entry: Entry, count: int) -> bool:
    parameters = entry.signature.parameters.values()
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        return True
    return count == sum(p.name not in entry.options and p.kind != p.VAR_KEYWORD for p in parameters)


def _pooled(batch: Mass, axis: int) -> list[Mass]:
    """Fewer sources with the same conjunctive product: halving makes a long axis array work."""
    before, left_over = (slice(None),) * axis, []
    while (count := batch.shape[axis]) > limits.LONG_AXIS:
        if set_count(storage_of(batch)) > limits.FEW_SETS:
            break
        half = count // 2
        if count % 2:
            left_over.append(batch.at[(*before, -1)])
        batch = conjunctive(
            batch.at[(*before, slice(half))], batch.at[(*before, slice(half, 2 * half))]
        )
    return [*batch.unstack(axis), *left_over]
