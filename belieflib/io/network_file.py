"""Network files: telling their formats apart, and the TOML that docs/cli.md defines."""

from __future__ import annotations

import itertools
import math
import operator
import os
import tomllib
from collections.abc import Callable, Mapping
from typing import IO, Any

from belieflib.core.errors import FileFormatError
from belieflib.core.frame import Frame, Subset
from belieflib.core.mass import Mass
from belieflib.core.product_frame import ProductFrame, frame_of, known_names
from belieflib.core.text import listed
from belieflib.io.bayesian_networks import PYAGRUM_SUFFIXES, read_with_pyagrum
from belieflib.io.bif import is_bif, read_bif
from belieflib.io.cells import ROUNDING, number
from belieflib.io.json import from_json
from belieflib.io.sets import parse_set, tidy
from belieflib.io.text import decoded, errors_at, named_data
from belieflib.kernels import limits
from belieflib.networks.network import Network

_SECTIONS = ("variables", "priors", "conditionals", "joints")


def read_network(path: str | os.PathLike[str] | IO[str] | IO[bytes]) -> Network:
    """Read a network from TOML, from BIF, or from what `to_json` wrote. `path` may be an open file.

    With the `pyagrum` extra it also reads files named .xdsl, .net, .dsl, .bifxml, .xmlbif or .uai.
    A mistake raises `FileFormatError`, which names the file and the place.

    >>> from io import StringIO
    >>> net = read_network(StringIO('''
    ... variables.pump = ["failed", "ok"]
    ... priors.pump = { failed = 0.25, omega = 0.75 }'''))
    >>> net.query("pump").mass
    Mass({'failed': 0.25, ...: 0.75}, ['failed', 'ok'])
    """
    name, data = named_data(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix in PYAGRUM_SUFFIXES and not _is_own_format(data):
        with errors_at(name):
            return read_with_pyagrum(data, suffix)
    text = decoded(data, name)
    with errors_at(name):
        if is_bif(text) or (suffix == ".bif" and not _is_own_format(text)):
            return read_bif(text)
        return _from_json(text) if text.lstrip().startswith("{") else _network(parsed_toml(text))


def parsed_toml(text: str) -> dict[str, Any]:
    """The tables of a TOML document."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileFormatError(
            f"this is not TOML: {error}. Text needs quotes, and so does a key such as "
            '"Ω" or "a|b"; decimals take a point'
        ) from None


def _set_reader(frame: Frame) -> Callable[[Any], Subset]:
    """Reads a set from text in any spelling of a table's, from one label or from a list of them."""
    labels = {_spelling(label): label for label in frame}
    if len(labels) < frame.size:
        raise FileFormatError(f"text cannot tell the values {listed(frame)} apart")

    # Python and spreadsheets spell TOML's true and false with capitals.
    truths = {text: value for text, value in labels.items() if isinstance(value, bool)}
    aliases = {case(text): x for text, x in truths.items() for case in (str.title, str.upper)}
    accepted = aliases | labels

    def read(spelled: Any) -> Subset:
        texts: Any = list(map(_text, spelled)) if isinstance(spelled, list) else _text(spelled)
        if not texts:
            raise FileFormatError("a set is blank; write Ω if nothing is known")
        if isinstance(texts, str):
            texts = parse_set(texts, labels)
        if texts is ...:
            return frame.subset(...)
        if strangers := [text for text in texts if text not in accepted]:
            raise FileFormatError(f"there is no value {strangers[0]!r}; use {listed(labels)}")
        return frame.subset([accepted[text] for text in texts])

    return read


def read_mass(entry: Any, frame: Frame) -> Mass:
    """A mass, as a table from sets to numbers, or as one set that is certain."""
    read_set = _set_reader(frame)
    if not isinstance(entry, dict):
        # On the values 0 and 1, the probabilities [1, 0] would pass for the whole frame.
        if isinstance(entry, list) and not all(isinstance(item, str) for item in entry):
            raise FileFormatError('give masses by set, as in { a = 0.75, "Ω" = 0.25 }, not a list')
        return Mass({read_set(entry): 1}, frame)
    return _mass([(read_set(key), value) for key, value in entry.items()], frame)


def _is_own_format(data: bytes | str) -> bool:
    """Whether this is TOML or JSON, which are read under any file name."""
    try:
        text = decoded(data, "")
        return text.lstrip().startswith("{") or "variables" in parsed_toml(text)
    except FileFormatError:
        return False


def _from_json(text: str) -> Network:
    if not isinstance(net := from_json(text), Network):
        raise FileFormatError("this JSON holds masses, not a network")
    return net


def _network(document: dict[str, Any]) -> Network:
    _check_keys(document, _SECTIONS[:1], _SECTIONS[1:])
    with errors_at("[variables]"):
        frames = {}
        for name, values in _table(document["variables"]).items():
            with errors_at(name):
                frames[name] = _frame(values)
        net = Network(frames)
    with errors_at("[priors]"):
        for name, prior in _table(document.get("priors", {})).items():
            frame = frame_of(name, net.variables)
            with errors_at(name):
                for entry in prior if _is_tables(prior) else [prior]:
                    net.add_prior(name, read_mass(entry, frame))
    for section, add in ("conditionals", _add_conditional), ("joints", _add_joint):
        entries = document.get(section, [])
        for position, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
            with errors_at(f"[[{section}]] number {position}"):
                add(net, _table(entry))
    return net


def _frame(values: Any) -> Frame:
    if not isinstance(values, list):
        raise FileFormatError(f'give a list of values, such as ["on", "off"], not {values!r:.60}')
    texts = list(map(_text, values))
    if not all(texts) or len(set(texts)) < len(texts):
        raise FileFormatError(f"a value is blank or comes twice in {listed(values)}")
    return Frame([t if isinstance(v, str) else v for v, t in zip(values, texts, strict=True)])


def _add_conditional(net: Network, entry: dict[str, Any]) -> None:
    _check_keys(entry, ("variable", "given", "table"))
    if not isinstance(child := entry["variable"], str):
        raise FileFormatError(f"variable must be one name, not {child!r:.60}")
    frame, given = frame_of(child, net.variables), _names(entry["given"], net)
    parents = {name: net.variables[name] for name in given}
    count = frame.size * math.prod(map(len, parents.values()))
    limits.check_joint(count)
    rows: dict[tuple[Any, ...], Mass] = {}
    readers = list(map(_set_reader, parents.values()))

    def spelled(values: tuple[Any, ...]) -> str:
        return ", ".join(f"{n} = {_text(v)}" for n, v in zip(given, values, strict=True))

    with errors_at(f"{child} given {', '.join(given)}"):
        for keys, row in _rows(entry["table"], given):
            with errors_at(f"row {'.'.join(keys)}"):
                mass = read_mass(row, frame)
                for values in itertools.product(*map(operator.call, readers, keys)):
                    if rows.setdefault(values, mass) is not mass:
                        raise FileFormatError(f"an earlier row covers {spelled(values)} too")
        for values in itertools.product(*parents.values()):
            if values not in rows:
                raise FileFormatError(
                    f'no row covers {spelled(values)}; the row "Ω" says that nothing is known'
                )
    if given[1:]:
        net.add_conditional(child, given=given, table=rows)
    else:
        net.add_conditional(child, given=given[0], table={k[0]: row for k, row in rows.items()})


def _rows(table: Any, given: tuple[str, ...]) -> list[tuple[tuple[str, ...], Any]]:
    """Each row with its keys, which nest as deep as there are parents."""
    rows: list[tuple[tuple[str, ...], Any]] = [((), table)]
    for name in given:
        for keys, inner in rows:
            if not isinstance(inner, dict):
                path = ".".join(["table", *keys])
                raise FileFormatError(f"{path} needs a further key, for the value of {name}")
        rows = [((*keys, key), row) for keys, inner in rows for key, row in inner.items()]
    return rows


def _add_joint(net: Network, entry: dict[str, Any]) -> None:
    _check_keys(entry, ("variables", "masses"))
    names = _names(entry["variables"], net)
    frame = ProductFrame({name: net.variables[name] for name in names})
    if not _is_tables(entry["masses"]):
        raise FileFormatError("masses must be a list of tables, each { set = …, mass = … }")
    pairs = []
    for position, item in enumerate(entry["masses"], 1):
        with errors_at(f"set number {position}"):
            _check_keys(item, ("set", "mass"))
            pairs.append((_joint_set(item["set"], frame), item["mass"]))
    net.add_joint(names, _mass(pairs, frame))


def _joint_set(spelled: Any, frame: ProductFrame) -> Subset:
    if isinstance(spelled, str) and parse_set(spelled) is ...:
        return frame.subset(...)
    subset, readers = frame.subset(), list(map(_set_reader, frame.variables.values()))
    for values in spelled if isinstance(spelled, list) and spelled else [None]:
        if not isinstance(values, list) or len(values) != len(frame.variables):
            shape = listed(frame.variables, str)
            raise FileFormatError(f'a set is "Ω", or a list of combinations [[{shape}], …]')
        sets = map(operator.call, readers, values)
        subset |= frame.where(dict(zip(frame.variables, sets, strict=True)))
    return subset


def _mass(pairs: list[tuple[Subset, Any]], frame: Frame) -> Mass:
    masses: dict[int, float] = {}
    for subset, given in pairs:
        value = number(str(given).strip()) if isinstance(given, str | int | float) else math.nan
        if not 0 <= value <= 1 + ROUNDING:
            raise FileFormatError(
                f"the mass of {subset} is {given!r:.60}; give 0.25, '25%' or '1/4'"
            )
        if subset.mask in masses:
            raise FileFormatError(f"the set {subset} is given twice")
        masses[subset.mask] = value
    if abs((total := math.fsum(masses.values())) - 1) > ROUNDING:
        remedy = '; give the rest to "Ω"' if total < 1 else ""
        raise FileFormatError(f"the masses sum to {total:.6g}, not 1{remedy}")
    return Mass.from_bitmasks({mask: value / total for mask, value in masses.items()}, frame)


def _text(value: Any) -> str:
    if not isinstance(value, str | int):
        raise FileFormatError(f"expected a value's name, not {value!r:.60}; text needs quotes")
    return _spelling(value)


def _spelling(label: Any) -> str:
    """A label as a key spells it."""
    return str(label).lower() if isinstance(label, bool) else tidy(str(label))


def _names(names: Any, net: Network) -> tuple[Any, ...]:
    return known_names(names if isinstance(names, list) else [names], net.variables)


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FileFormatError(f"expected a table of keys and values, not {value!r:.60}")
    return value


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def _check_keys(
    table: Mapping[str, Any], needed: tuple[str, ...], optional: tuple[str, ...] = ()
) -> None:
    if unknown := [key for key in table if key not in needed + optional]:
        raise FileFormatError(f"the key {unknown[0]!r} is unknown; use {listed(needed + optional)}")
    if missing := [key for key in needed if key not in table]:
        raise FileFormatError(f"the key {missing[0]!r} is missing")
