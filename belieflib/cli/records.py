"""A `Table` on standard output, never cut short: aligned for people, or as CSV or JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from typing import Any

import click

from belieflib.cli import terminal
from belieflib.core.frame import Subset
from belieflib.core.markup import aligned
from belieflib.core.table import Table
from belieflib.io.sets import set_speller
from belieflib.io.text import csv_cell

format_option = click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="CSV and JSON keep every digit.",
)


def show_tables(*tables: Table) -> None:
    """Write tables for a person to read, with a blank line between."""
    for position, table in enumerate(tables):
        if position:
            terminal.show([""])
        if table.title:
            terminal.show([terminal.printable(table.title), ""], "bold")
        if table.rows:
            head, *body = aligned([table.columns, *table.rows])
            terminal.show([head], "bold")
            terminal.show(body)
        if table.notes:
            terminal.show([""] * bool(table.rows) + [*map(terminal.printable, table.notes)])


def write_records(table: Table, format_: str) -> None:
    """Write a line of CSV, or an object of a JSON list, for each row."""
    if format_ == "json":
        records = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
        lines = (json.dumps(record, ensure_ascii=False, default=list) for record in records)
        sys.stdout.write("[\n" + ",\n".join(lines) + "\n]\n")
        return
    spellers: dict[int, Callable[[int], str]] = {}  # by identity: equal frames may differ in order

    def field(value: Any) -> str:
        if value is None or isinstance(value, float):
            return "" if value is None else repr(float(value))
        if not isinstance(value, Subset):
            return csv_cell(str(value))
        if id(value.frame) not in spellers:
            spellers[id(value.frame)] = set_speller(value.frame)
        return csv_cell(spellers[id(value.frame)](value.mask))

    sys.stdout.writelines(",".join(map(field, r)) + "\n" for r in (table.columns, *table.rows))
