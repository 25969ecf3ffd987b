"""Substitutions and alignments, which are refused at the gates that they could change."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from typing import Any

from belieflib.faulttrees.events import Unsupported
from belieflib.faulttrees.gates import Formula, Gate, names_in
from belieflib.io.open_psa.elements import REFERENCES
from belieflib.io.open_psa.names import Definition, Names

_KINDS = {"define-substitution": "substitutions", "define-alignment": "mission phases"}


def add_refusals(gates: dict[str, Formula], events: dict[str, Any], names: Names) -> None:
    """Put an event that cannot be evaluated under each gate that such a construct could change.

    Any gate may be asked for after the model is read, so the refusal must travel with the tree.
    """
    if not (constructs := [x for x in names.model_wide if x.element.tag in _KINDS]):
        return
    inputs = {name: list(names_in(formula)) for name, formula in gates.items()}
    try:
        order = list(TopologicalSorter(inputs).static_order())
    except CycleError:
        return  # the tree itself names the cycle
    for construct in constructs:
        element = construct.element
        if element.tag == "define-alignment":
            watched, least = _phased(construct, events, names), 1
        else:
            watched, least = _hypothesis(construct, names)
        marker = f"<{element.tag.removeprefix('define-')} {construct.name}>"
        below: dict[str, set[str]] = {}
        for name in order:
            below[name] = (watched & {name}).union(*(below[x] for x in inputs.get(name, ())))
            if name in gates and len(below[name]) >= least:
                gates[name] = Gate("and", gates[name], marker)
                events[marker] = Unsupported(
                    f"{element.place}: <{element.tag}> is not supported "
                    f"({_KINDS[element.tag]}), and {construct.name!r} could change this result"
                )


def _phased(alignment: Definition, events: dict[str, Any], names: Names) -> set[str]:
    """Return the house events that phases set, and the events whose time they divide."""
    phases = alignment.element.children
    watched = {name for name, value in events.items() if callable(value) and len(phases) > 1}
    for instruction in (x for phase in phases for x in phase.children):
        if instruction.tag != "set-house-event":
            return set(events)
        reference = instruction.retagged("house-event")
        watched.add(names.find(reference, alignment.scope).name)
    return watched


def _hypothesis(substitution: Definition, names: Names) -> tuple[set[str], int]:
    """Return the hypothesis's events, and how many a cut set needs at least to meet it."""
    parts = [
        x
        for part in substitution.element.children
        if part.tag == "hypothesis"
        for x in part.children
    ]
    if len(parts) != 1:
        raise substitution.element.error("<define-substitution> needs one <hypothesis>")
    for part in parts:  # which grows
        parts += part.children
    watched = {names.find(x, substitution.scope).name for x in parts if x.tag in REFERENCES}
    operators = {x.tag for x in parts if x.tag not in REFERENCES}
    if operators <= {"and"}:
        return watched, len(watched)
    return watched, int(operators <= {"and", "or", "atleast"})
