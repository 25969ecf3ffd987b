"""Bayesian networks in BIF, the Bayesian Interchange Format."""

from __future__ import annotations

import graphlib
import itertools
import math
import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from belieflib.core.errors import BeliefError, FileFormatError
from belieflib.core.frame import Frame
from belieflib.core.product_frame import known_names
from belieflib.core.text import listed
from belieflib.io.bayesian_networks import add_probabilities
from belieflib.io.cells import ROUNDING
from belieflib.io.text import errors_at
from belieflib.kernels import limits
from belieflib.networks.network import Network

_QUOTED = r'"[^"\n]*"'
_IGNORED = re.compile(
    rf"({_QUOTED})|//[^\n]*|/\*.*?(?:\*/|\Z)|\bproperty\s(?:{_QUOTED}|[^;{{}}\n])*+;",
    re.DOTALL,
)
_TEXT = rf'(?:{_QUOTED}|[^{{}}"])'
_BLOCK = re.compile(
    rf"(network|variable|probability)\b({_TEXT}*+)\{{((?:{_TEXT}|\{{{_TEXT}*+\}})*+)\}}[\s;]*"
)
_TYPE = re.compile(r"\s*type\s+discrete\s*\[\s*([0-9]{1,9})\s*\]\s*\{(.*)\}[\s;]*", re.DOTALL)
_ENTRY = re.compile(rf"(?:(table|default)\b|\(((?:{_QUOTED}|[^;])*)\))([^;()]*);\s*")
_START = re.compile(r"\s*(?:network\b[^={}]*\{|variable\s[^={}]*\{|probability\s*\(|//|/\*)")


def is_bif(text: str) -> bool:
    """Whether text starts as BIF does, and as no TOML or JSON can."""
    return bool(_START.match(text))


def read_bif(text: str) -> Network:
    """Read a network from the text of a BIF file."""
    text = _IGNORED.sub(_blank, text.replace("\r\n", "\n").replace("\r", "\n"))
    expected = "a whole block, such as variable x { … } or probability ( x ) { … }"
    blocks = list(_matches(_BLOCK, text, 1, expected))
    frames: dict[str, Frame] = {}
    for line, block in blocks:
        if block[1] == "variable":
            with errors_at(f"line {line}"):
                if (name := block[2].strip().strip('"')) in frames:
                    raise FileFormatError(f"the variable {name!r} is declared twice")
                frames[name] = _frame(name, block[3])
    if not frames:
        raise FileFormatError("it declares no variable")
    net, parents = Network(frames), {}
    for line, block in blocks:
        if block[1] == "probability":
            with errors_at(f"line {line}"):
                child, *given = _family(block[2], net)
                if child in parents:
                    raise FileFormatError(f"{child!r} has a second probability block")
            parents[child] = given
            first = line + block[2].count("\n")
            table = _table(block[3], first, child, [frames[name] for name in given], frames[child])
            add_probabilities(net, child, given, table)
    _check_graph(frames, parents)
    return net


def _blank(match: re.Match[str]) -> str:
    """Keep quoted text, and of a comment or a property only its line breaks."""
    return match[1] or " " + "\n" * match[0].count("\n")


def _matches(
    pattern: re.Pattern[str], text: str, line: int, expected: str
) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield the matches that make up all of `text`, each with the number of its first line."""
    start = len(text) - len(text.lstrip())
    line += text.count("\n", 0, start)
    while start < len(text):
        if not (match := pattern.match(text, start)):
            found = text[start : start + 40].partition("\n")[0]
            raise FileFormatError(f"line {line}: expected {expected}, at {found!r}")
        yield line, match
        line, start = line + match[0].count("\n"), match.end()


def _names(text: str, count: int | None = None) -> list[str]:
    """Split a list at its commas, or at its spaces if it has none and is not of one name."""
    has_commas = "," in re.sub(_QUOTED, "", text) or count == 1
    bare = r"[^,\s][^,]*" if has_commas else r"\S+"
    return [name.strip().strip('"') for name in re.findall(f"{_QUOTED}|{bare}", text)]


def _frame(name: str, body: str) -> Frame:
    if not (match := _TYPE.fullmatch(body)):
        raise FileFormatError(f"{name!r} needs a type such as: type discrete [ 2 ] {{ yes, no }};")
    labels = _names(match[2], count := int(match[1]))
    if len(labels) != count:
        raise FileFormatError(f"{name!r} should have {count} values, and has {listed(labels)}")
    return Frame(labels)


def _family(head: str, net: Network) -> list[str]:
    """The child and then its parents. The oldest files have no bar between them."""
    sides = [side.strip() for side in head.strip().removeprefix("(").removesuffix(")").split("|")]
    names = [x for side in sides for x in ([side] if side in net.variables else _names(side))]
    known_names(names, net.variables)
    limits.check_joint(math.prod(net.variables[name].size for name in names))
    return names


def _table(
    body: str, first: int, child: str, given: list[Frame], frame: Frame
) -> list[list[float]]:
    """The rows of a probability block, with the last parent varying fastest."""
    keys = list(itertools.product(*given))
    rows: dict[tuple[str, ...] | None, list[float]] = {}  # the default row is under None
    for line, entry in _matches(_ENTRY, body, first, "table, default or a row, ending in ;"):
        try:
            numbers = entry[3].replace(",", " ").split()
            count = len(keys) if entry[1] == "table" else 1
            if len(numbers) != count * frame.size:
                raise FileFormatError(
                    f"expected {count * frame.size} numbers, not {len(numbers)} "
                    "(decimals take a point)"
                )
            covered = keys if entry[1] == "table" else [None if entry[1] else _key(entry[2], given)]
            for position, key in enumerate(covered):
                if key in rows:
                    raise FileFormatError(f"the row ({listed(key or (), str)}) is given twice")
                # In a table the child varies slowest.
                rows[key] = _probabilities(numbers[position::count])
        except BeliefError as error:
            raise FileFormatError(f"line {line}: {child}: {error}") from None
    if None not in rows and (missing := [key for key in keys if key not in rows]):
        lacks = f"row ({listed(missing[0], str)})" if given else "table"
        raise FileFormatError(f"line {first}: {child} has no {lacks}")
    return [rows.get(key) or rows[None] for key in keys]


def _key(text: str, given: list[Frame]) -> tuple[str, ...]:
    values = _names(text, len(given))
    if len(values) != len(given):
        raise FileFormatError(f"the row ({text}) needs one value for each of {len(given)} parents")
    for value, frame in zip(values, given, strict=True):
        frame.index(value)
    return tuple(values)


def _probabilities(texts: list[str]) -> list[float]:
    """Read a row, and rescale it if its printed digits explain why it does not sum to 1."""
    try:
        row = list(map(float, texts))
    except ValueError:
        row = [math.nan]
    if not all(0 <= value <= 1 + ROUNDING for value in row):
        raise FileFormatError(f"expected probabilities, not {listed(texts, str)}")
    total = math.fsum(row)
    if (miss := abs(total - 1)) > ROUNDING:
        # Each number is off by under half of its last digit, as in 0.33, 0.33, 0.33. With a
        # single decimal that would excuse a slip such as 0.3, 0.3, 0.3, so two are assumed.
        decimals = max(2, *(-int(Decimal(text).as_tuple().exponent) for text in texts))
        if miss + 1e-12 >= np.count_nonzero(row) * 10**-decimals / 2:
            raise FileFormatError(
                f"the probabilities {listed(texts, str)} sum to {total:.6g}, not 1"
            )
    return [value / total for value in row]


def _check_graph(frames: dict[str, Frame], parents: dict[str, list[str]]) -> None:
    if missing := [name for name in frames if name not in parents]:
        raise FileFormatError(f"there is no probability block for {listed(missing)}")
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError as error:
        raise FileFormatError(f"the parents form a cycle: {listed(error.args[1])}") from None
