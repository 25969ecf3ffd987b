"""What `belieflib faulttree` lists beside the bounds, for people or as records."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import click

from belieflib import Estimate, FaultTree, Mass
from belieflib.cli.parameters import stacked
from belieflib.core.table import Table

question_options = stacked(
    click.option("--cut-sets", metavar="N", type=click.IntRange(1), help="List the N likeliest."),
    click.option(
        "--risk", is_flag=True, help="List Fussell-Vesely, risk achievement and risk reduction."
    ),
    click.option(
        "--given",
        metavar="NAME=STATE",
        multiple=True,
        help="Diagnose from a gate or event found failed or working; repeatable.",
    ),
)


def tree_tables(
    tree: FaultTree,
    question: Mapping[str, Any],
    show: int | None,
    cut_sets: int | None,
    risk: bool,
    given: Sequence[str],
) -> tuple[Mass, dict[str, Table]]:
    """Compute the top's mass, and each kind of table that was asked for, with `show` events."""
    tables = {}
    if show == 0 or risk:
        mass = tree.evaluate(**question)
    else:
        importance = tree.importance(**question)
        mass, tables["importance"] = importance.mass, importance.table()
    if risk:
        tables["risk"] = tree.risk_importance(**question)
    if given:
        masses = tree.diagnose(_findings(given), **question)
        rows = [(name, x.bel("failed"), x.pl("failed")) for name, x in masses.items()]
        rows.sort(key=lambda row: (-row[2], -row[1]))
        tables["diagnosis"] = Table([f"failed, given {', '.join(given)}", "Bel", "Pl"], rows)
    for table in tables.values():
        if show is not None and len(table.rows) > show:
            table.notes.append(f"… and {len(table.rows) - show:,} more")
            del table.rows[show:]
    if cut_sets:
        cuts = tree.cut_sets(cut_sets, **question)
        rows = [(f"{{{', '.join(x.events)}}}", x.bel, x.pl) for x in cuts]
        tables["cut set"] = Table(["cut set", "Bel", "Pl"], rows)
    return mass, tables


def as_records(top: str | None, result: Mass | Estimate, tables: Mapping[str, Table]) -> Table:
    """Join the top's bounds and the tables into one, whose first column is each row's kind."""
    mass = result.mass if isinstance(result, Estimate) else result
    first: dict[str, Any] = {"kind": "top", "name": top}
    first |= {"bel": float(mass.bel("failed")), "pl": float(mass.pl("failed"))}
    if isinstance(result, Estimate):
        first["bel_low"], first["bel_high"] = map(float, result.bel_interval("failed"))
        first["pl_low"], first["pl_high"] = map(float, result.pl_interval("failed"))
    records = [first]
    for kind, table in tables.items():
        fields = [x.lower().replace(" ", "_").replace("-", "_") for x in table.columns[1:]]
        for name, *values in table.rows:
            numbers = (None if math.isinf(x) else float(x) for x in values)  # JSON has no infinity
            records.append({"kind": kind, "name": name} | dict(zip(fields, numbers, strict=True)))
    columns = dict.fromkeys(field for record in records for field in record)
    return Table(list(columns), ([record.get(x) for x in columns] for record in records))


def _findings(given: Sequence[str]) -> dict[str, str]:
    findings: dict[str, str] = {}
    for text in given:
        name, equals, state = (part.strip() for part in text.rpartition("="))
        if not equals:
            raise click.UsageError(f"write --given {text}=failed or --given {text}=working")
        if findings.setdefault(name, state) != state:
            raise click.UsageError(f"--given has two states for {name!r}")
    return findings
