"""A model's elements to a `FaultTree`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any, cast

from belieflib.core.errors import BeliefError, ModelError
from belieflib.core.text import listed
from belieflib.faulttrees.gates import KINDS, Formula, Gate, GateKind
from belieflib.faulttrees.tree import FaultTree
from belieflib.io.open_psa.common_causes import GroupData, add_common_causes
from belieflib.io.open_psa.elements import REFERENCES, Element
from belieflib.io.open_psa.event_trees import EventTrees
from belieflib.io.open_psa.expressions import Expressions
from belieflib.io.open_psa.names import Definition, Names
from belieflib.io.open_psa.refusals import add_refusals

_BOUNDS = {"atleast": ("min",), "cardinality": ("min", "max")}


def fault_tree(
    roots: Sequence[Element], top: str | None, level: float | None, groups: GroupData
) -> FaultTree:
    """Join the files of one model."""
    names = Names(roots)
    expressions = Expressions(names, level)
    gates: dict[str, Formula] = {}
    events: dict[str, Any] = {}
    for definition in names.definitions:
        match definition.element.tag:
            case "define-gate":
                gates[definition.name] = _formula(definition, names)
            case "define-basic-event":
                events[definition.name] = expressions.probability(definition)
            case "define-house-event":
                events[definition.name] = _house_event(definition.element)
            case _:
                expressions.quantity(definition)  # a parameter is checked even if it is not used
    formula_of = partial(_formula, names=names)
    trees = EventTrees(names, gates, events, formula_of, expressions.exact_probability)
    sequences = trees.add_sequences()
    add_common_causes(gates, events, names, expressions, groups)
    add_refusals(gates, events, names)
    try:
        if not gates:
            raise ModelError("no gate is defined")
        return FaultTree(gates, events, top, sequences)
    except ModelError as error:
        raise error.within(listed((root.file for root in roots), str)) from None


def _house_event(element: Element) -> bool:
    if not element.children:
        return False  # the standard's default
    constant = element.only_child("constant")
    if constant.tag not in ("constant", "bool"):
        raise constant.error(f"a house event holds a <constant>, not <{constant.tag}>")
    return constant.truth()


def _formula(gate: Definition, names: Names) -> Formula:
    elements = [gate.element.only_child("formula")]
    for element in elements:  # which grows, so that every element comes before its inputs
        elements += element.children
    done: dict[Element, Formula] = {}
    for element in reversed(elements):
        if element.tag in REFERENCES:
            done[element] = names.find(element, gate.scope).name
        elif element.tag in KINDS:
            done[element] = _gate(element, [done[child] for child in element.children], gate.name)
        elif element.tag == "constant":
            done[element] = element.truth()
        else:
            raise element.error(f"<{element.tag}> cannot stand in the formula of {gate.name!r}")
    return done[elements[0]]


def _gate(element: Element, inputs: list[Formula], name: str) -> Formula:
    bounds = {bound: element.whole_number(bound) for bound in _BOUNDS.get(element.tag, ())}
    try:
        if element.tag == "iff" and inputs:  # the standard takes it as associative
            return reduce(partial(Gate, "iff"), inputs)
        return Gate(cast("GateKind", element.tag), *inputs, **bounds)
    except BeliefError as error:
        raise element.error(f"in the gate {name!r}, {error}", ModelError) from None
