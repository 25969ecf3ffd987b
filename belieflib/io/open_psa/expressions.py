"""The probabilities of basic events, from constants, parameters and the mission time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from belieflib.core.errors import FileFormatError, MassError, ModelError
from belieflib.core.text import listed
from belieflib.faulttrees.events import Exponential, Unsupported
from belieflib.io.open_psa.arithmetic import (
    OPERATIONS,
    TIME,
    Ends,
    Later,
    Operand,
    Step,
    TimeFormula,
    applied,
    cut_to_probability,
    ends_of,
    takes_interval,
)
from belieflib.io.open_psa.deviates import DEVIATES, deviate
from belieflib.io.open_psa.elements import Element
from belieflib.io.open_psa.names import Definition, Names, Scope

_YEAR = 8760.0
_HOURS_IN = {"hours": 1.0, "years": _YEAR}
_HOURS_PER = {"hours-1": 1.0, "years-1": _YEAR, "fit": 1e9}
_UNITS = ("bool", "int", "float", "demands", *_HOURS_IN, *_HOURS_PER)
_CONVERTED = ("years", "years-1", "fit")
_CONSTANTS: dict[str, Callable[[Element], float]] = {
    "float": Element.number,
    "int": Element.whole_number,
    "bool": Element.truth,
    "pi": lambda _: math.pi,
}
_VALUES = (*_CONSTANTS, "parameter", "system-mission-time", "extern-function", *DEVIATES)
_PAIRS = {"switch": "case", "histogram": "bin"}
_ROLES = {
    ("exponential", 2): "rate time",
    ("GLM", 4): "chance rate rate time",
    ("Weibull", 4): "time shape time time",
    ("periodic-test", 4): "rate time time time",
    ("periodic-test", 5): "rate rate time time time",
    ("periodic-test", 11): "rate rate rate time time chance time flag chance chance time",
}


class _Quantity(NamedTuple):
    value: Operand
    unit: str | None = None


class Expressions:
    """Works out each expression once, as far as it can without the mission time."""

    def __init__(self, names: Names, level: float | None = None) -> None:
        self._names, self._level = names, level
        self._done: dict[Element, _Quantity] = {}
        self._steps: list[Step] = []
        self._later_intervals: set[Later] = set()

    def probability(self, event: Definition) -> Any:
        """Return a basic event's data, if it has any."""
        if not event.element.children:
            return None
        return self.event_data(self.chance(event))

    def exact_probability(self, definition: Definition) -> Any:
        """Return a number or a function of time, for a place that cannot take an interval."""
        if isinstance(value := self.chance(definition), Unsupported):
            raise FileFormatError(value.why)
        if self._is_interval(value):
            why = f"{definition.name} cannot take an interval. Read its deviates as their means"
            raise definition.element.error(why)
        return self.event_data(value)

    def chance(self, definition: Definition) -> Operand:
        """Work out a definition that must lie between 0 and 1."""
        inner, name = definition.element.only_child("expression"), definition.name
        value, unit = (inner.number(), None) if inner.tag == "float" else self.quantity(definition)
        if unit in _HOURS_IN or unit in _HOURS_PER:
            why = f"{name!r} needs a probability, not a value in {unit}. Use <exponential>"
            raise inner.error(why)
        if self._is_interval(value):
            value = self.step(inner, cut_to_probability, [value])
        if isinstance(value, float | Ends) and not all(0 <= x <= 1 for x in ends_of(value)):
            why = f"the probability of {name!r} must lie between 0 and 1, not {value}"
            raise inner.error(why, MassError)
        return value

    def event_data(self, value: Operand) -> Any:
        """Put a probability in a form that a `FaultTree` takes."""
        if not isinstance(value, Later):
            return tuple(value) if isinstance(value, Ends) else value
        match self._steps[value.step] if value != TIME else None:
            case function, [float(rate), Later(TIME.step)]:
                if function is OPERATIONS["exponential"][2]:
                    return Exponential(rate)
        return TimeFormula(self._steps, value)

    def quantity(self, definition: Definition) -> _Quantity:
        """Work out a definition, after the parameters that it uses."""
        waiting = [(definition.element, definition.scope)]
        begun: dict[Element, list[Element]] = {}
        while waiting:
            element, scope = waiting[-1]
            if element in self._done:
                waiting.pop()
            elif element in begun:
                operands = [self._done[part] for part in begun.pop(element)]
                self._done[element] = self._worked_out(element, operands)
            else:
                parts = self._parts(element, scope)
                begun[element] = [part for part, _ in parts]
                if parts and parts[0][0] in begun:
                    path = list(begun)[list(begun).index(parts[0][0]) :]
                    cycle = listed(e.text("name") for e in path if e.tag == "define-parameter")
                    raise element.error(f"these parameters form a cycle: {cycle}", ModelError)
                waiting += parts
        return self._done[definition.element]

    def _parts(self, element: Element, scope: Scope) -> list[tuple[Element, Scope]]:
        if element.tag == "parameter":
            found = self._names.find(element, scope)
            return [(found.element, found.scope)]
        if element.tag.startswith("define-"):
            element.only_child("expression")
        children = _unpaired(element) if element.tag in _PAIRS else element.children
        for child in children:
            if child.tag not in OPERATIONS and child.tag not in _VALUES:
                raise child.error(f"<{child.tag}> is not supported in an expression")
        return [(child, scope) for child in children]

    def _worked_out(self, element: Element, operands: list[_Quantity]) -> _Quantity:
        if element.tag in OPERATIONS:
            return _Quantity(self._operation(element, operands))
        if element.tag in DEVIATES:
            return _Quantity(self._deviate(element, operands))
        if element.tag == "extern-function":
            why = f"<{element.tag}> is not supported (external functions)"
            return _Quantity(Unsupported(f"{element.place}: {why}"))
        if element.tag in _CONSTANTS:
            return _Quantity(float(_CONSTANTS[element.tag](element)))
        unit = element.text("unit") if "unit" in element.attributes else None
        if unit and unit not in _UNITS:
            raise element.error(f"the unit {unit[:80]!r} is not one of {listed(_UNITS, str)}")
        if element.tag == "system-mission-time":
            if unit == "years":
                return _Quantity(self.step(element, np.divide, [TIME, _YEAR]), unit)
            operands = [_Quantity(TIME, "hours")]
        value, own = operands[0]
        if unit and own and unit != own:
            raise element.error(f"the unit is given as {unit}, but the value is in {own}")
        return _Quantity(value, unit or own)

    def _operation(self, element: Element, operands: list[_Quantity]) -> Operand:
        functions = OPERATIONS[element.tag]
        _check_count(element, len(operands), [count for count in functions if count])
        function = functions.get(len(operands)) or functions[None]
        if roles := _ROLES.get((element.tag, len(operands))):
            return self.step(element, function, self._in_hours(element, operands, roles.split()))
        values = _plain(element, operands)
        if element.tag == "sub" and values[0] == 1 and _tags_in(element)[1:] == ["exp"]:
            # Subtracting would leave a small probability with few digits.
            power = self._done[element.children[1].children[0]].value
            return self.step(element, np.negative, [self.step(element, np.expm1, [power])])
        if len(values) == 1 and None in functions:
            return values[0]
        return self.step(element, function, values)

    def _deviate(self, element: Element, operands: list[_Quantity]) -> Operand:
        _check_count(element, len(operands), DEVIATES[element.tag])
        values = _plain(element, operands)
        if any(isinstance(value, Later) for value in values):
            return Unsupported(f"{element.place}: <{element.tag}> cannot depend on the time")
        return self.step(element, partial(deviate, element.tag, self._level), values)

    def _in_hours(self, law: Element, operands: list[_Quantity], roles: list[str]) -> list[Operand]:
        values = []
        is_converted = any(unit in _CONVERTED for _, unit in operands)
        for (value, unit), what in zip(operands, roles, strict=True):
            scales = {"rate": _HOURS_PER, "time": _HOURS_IN}.get(what, {})
            needs_unit = is_converted and scales and value != 0
            if unit not in scales and (unit in _HOURS_IN | _HOURS_PER or needs_unit):
                units = listed(scales or _UNITS[:4], str)
                why = f"this {what} needs a parameter with one of the units {units}"
                raise law.error(f"{why}. <{law.tag}> takes a {' and then a '.join(roles)}")
            if isinstance(value, float) and value < 0:
                raise law.error(f"the {what} of <{law.tag}> is negative: {value}")
            scale, convert = scales.get(unit or "", 1), np.divide if what == "rate" else np.multiply
            values.append(value if scale == 1 else self.step(law, convert, [value, scale]))
        return values

    def step(self, element: Element, function: Any, operands: list[Operand]) -> Operand:
        """Apply a function now, or when the mission time is known."""
        for position, operand in enumerate(operands):
            if isinstance(operand, Unsupported):
                return operand
            if self._is_interval(operand) and not takes_interval(function, position, len(operands)):
                return Unsupported(
                    f"{element.place}: <{element.tag}> cannot take an interval as its operand "
                    f"{position + 1}. Read deviates as their means, or give this event's interval"
                )
        if any(isinstance(operand, Later) for operand in operands):
            self._steps.append((function, operands))
            later = Later(len(self._steps) - 1)
            if any(map(self._is_interval, operands)):
                self._later_intervals.add(later)
            return later
        value = applied(function, operands)
        if not all(map(math.isfinite, ends_of(value))):
            raise element.error(f"<{element.tag}> of {listed(operands)} is not a finite number")
        return Ends(*map(float, value)) if isinstance(value, Ends) else float(value)

    def _is_interval(self, value: Operand) -> bool:
        return isinstance(value, Ends) or value in self._later_intervals


def _check_count(element: Element, count: int, allowed: Sequence[int]) -> None:
    if not count or (allowed and count not in allowed):
        wanted = " or ".join(map(str, allowed)) or "one or more"
        raise element.error(f"the operands of <{element.tag}> must number {wanted}, not {count}")


def _plain(element: Element, operands: list[_Quantity]) -> list[Operand]:
    for _, unit in operands:
        if unit in _CONVERTED:
            raise element.error(
                f"<{element.tag}> of a value in {unit} is ambiguous, since it may do its own "
                "conversion. Work in hours, or drop the unit to take the number as written"
            )
    return [value for value, _ in operands]


def _unpaired(element: Element) -> list[Element]:
    """List the expressions of a switch's cases and default, or a histogram's low end and bins."""
    tag, children = _PAIRS[element.tag], element.children
    pairs = children[:-1] if tag == "case" else children[1:]
    if any(x.tag != tag or len(x.children) != 2 for x in pairs) or (tag == "bin" and not pairs):
        raise element.error(f"<{element.tag}> needs one expression, and two in each <{tag}>")
    inner = [x for pair in pairs for x in pair.children]
    return inner + children[-1:] if tag == "case" else children[:1] + inner


def _tags_in(element: Element) -> list[str]:
    return [child.tag for child in element.children]
