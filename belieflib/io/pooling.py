"""The sources of several tables as one `Evidence`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from belieflib.core.errors import FileFormatError
from belieflib.core.frame import Frame
from belieflib.core.text import listed
from belieflib.io.cells import Floats, categories
from belieflib.io.doubts import disguised_sets, slips
from belieflib.io.evidence import Entries, Evidence
from belieflib.io.options import ReadOptions


def pool(readers: Sequence[Callable[[ReadOptions], Evidence]], options: ReadOptions) -> Evidence:
    """Read the tables on one frame, which has the labels of them all."""
    tables = [read(options) for read in readers]
    if len(tables) == 1:
        return tables[0]
    frame = _shared_frame(tables, options)
    # A second reading makes each table's Ω the whole of that frame.
    tables = [
        table if table.frame.labels == frame.labels else read(replace(options, frame=frame))
        for table, read in zip(tables, readers, strict=True)
    ]
    for column in "by", "weight":
        having = [table.file for table in tables if getattr(table, column) is not None]
        if 0 < len(having) < len(tables):
            what = "groups" if column == "by" else "a weight column"
            raise FileFormatError(f"only {listed(having)} has {what}; all the files must, or none")

    groups = list(dict.fromkeys(group for table in tables for group in table.groups))
    numbers = {group: number for number, group in enumerate(groups)}
    group_of = [np.array([numbers[g] for g in t.groups])[t.group_of] for t in tables]
    return Evidence(
        file=", ".join(table.file for table in tables),
        by=tables[0].by,
        frame=frame,
        entries=_joined_entries(tables),
        names=_distinct_names(tables),
        groups=groups,
        group_of=np.concatenate(group_of),
        reliability=_joined([table.reliability for table in tables], tables),
        weight=_joined([table.weight for table in tables], tables),
        **{
            part: list(dict.fromkeys(x for table in tables for x in getattr(table, part)))
            for part in ("ignorance", "ignored", "unused_columns", "left_out")
        },
    )


def _shared_frame(tables: Sequence[Evidence], options: ReadOptions) -> Frame:
    uses = Counter(label for table in tables for label in table.frame)
    if options.frame is None and min(uses.values()) < len(tables):
        texts = list(map(str, uses))
        advice = f"list the labels with {options.spell_frame(texts)} if each is one of its own"
        for label, why in *slips(texts, texts, options), *disguised_sets(texts):
            raise FileFormatError(f"across the files, {label!r} {why}, or {advice}")
        for table in tables:
            if len(table.frame) > 1 and all(uses[label] == 1 for label in table.frame):
                why = "shares no label with the other files"
                raise FileFormatError(f"{table.file} {why}. Spell the labels alike, or {advice}")
    return Frame(list(uses))


def _joined_entries(tables: Sequence[Evidence]) -> Entries:
    parts = [table.entries for table in tables]
    masks, codes = categories([mask for part in parts for mask in part.masks])
    first_sets = np.cumsum([0, *(len(part.masks) for part in parts[:-1])])
    first_sources = np.cumsum([0, *(len(table.names) for table in tables[:-1])])
    return Entries(
        masks,
        np.concatenate([p.source_of + n for p, n in zip(parts, first_sources, strict=True)]),
        np.concatenate([codes[p.set_of + n] for p, n in zip(parts, first_sets, strict=True)]),
        np.concatenate([part.values for part in parts]),
    )


def _distinct_names(tables: Sequence[Evidence]) -> np.ndarray:
    """Put the file before a name that two files give to a source of one group."""
    keys = [[(t.groups[g], x) for g, x in zip(t.group_of, t.names, strict=True)] for t in tables]
    uses = Counter(key for own in keys for key in own)
    names = [
        name if uses[group, name] == 1 else f"{table.file}: {name}"
        for table, own in zip(tables, keys, strict=True)
        for group, name in own
    ]
    return np.array(names, np.dtypes.StringDType())


def _joined(columns: Sequence[Floats | None], tables: Sequence[Evidence]) -> Floats | None:
    if all(column is None for column in columns):
        return None
    pairs = zip(columns, tables, strict=True)
    return np.concatenate([np.ones(len(t.names)) if x is None else x for x, t in pairs])
