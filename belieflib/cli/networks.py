"""`belieflib query` and `belieflib simulate`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import click

from belieflib import BeliefError, Estimate, Mass, Network, betp
from belieflib.cli import figures, terminal
from belieflib.cli.parameters import INPUT, seed_option, stacked
from belieflib.cli.records import format_option, show_tables, write_records
from belieflib.core.checks import count_of
from belieflib.core.markup import as_text
from belieflib.core.table import Table
from belieflib.core.text import listed
from belieflib.io.network_file import parsed_toml, read_mass, read_network
from belieflib.networks.network import Answer

_Result = Answer | Estimate

_TITLES = ("set", "m", "Bel", "Pl", "BetP")
_FIELDS = ("variable", "conflict", "set", "mass", "bel", "pl", "probability")
_ENDS = tuple(f"{name}_{end}" for name in ("mass", "bel", "pl") for end in ("low", "high"))

_question = stacked(
    click.argument("file", type=INPUT),
    click.argument("variables", metavar="[VARIABLE]...", nargs=-1),
    click.option(
        "--evidence",
        "-e",
        metavar="VARIABLE=SET",
        multiple=True,
        help="What is known, such as alarm=on or 'alarm={on=0.8, omega=0.2}'; repeatable.",
    ),
    click.option("--joint", is_flag=True, help="One mass on all the variables, not one on each."),
    format_option,
    figures.plot_option,
)


@click.command()
@_question
def query(**question: Any) -> None:
    """Compute the exact mass on variables of a network; by default on each.

    FILE is TOML, or JSON from to_json; - reads standard input.
    """
    _answer(_exactly, **question)


def _exactly(net: Network, target: Any, evidence: dict[Any, Mass]) -> Answer:
    with terminal.progress("Solving"):
        return net.query(target, evidence)


@click.command()
@_question
@click.option(
    "--trials", metavar="N", type=float, help="With --precision, the most to run.  [default: 1e5]"
)
@click.option("--precision", metavar="E", type=float, help="Run until each interval is within ±E.")
@click.option(
    "--confidence", metavar="C", default=0.95, show_default=True, help="The intervals' level."
)
@seed_option
def simulate(
    trials: float | None,
    precision: float | None,
    confidence: float,
    seed: int | None,
    **question: Any,
) -> None:
    """Estimate what query computes, for a network too large to solve."""
    most = None if trials is None else count_of(trials, "--trials")

    def run(net: Network, target: Any, evidence: dict[Any, Mass]) -> Estimate:
        return net.simulate(
            target,
            evidence,
            trials=most,
            precision=precision,
            confidence=confidence,
            rng=seed,
            progress=sys.stderr.isatty(),
        )

    _answer(run, **question)


def _answer(
    run: Callable[[Network, Any, dict[Any, Mass]], _Result],
    file: IO[bytes],
    variables: tuple[str, ...],
    evidence: tuple[str, ...],
    joint: bool,
    format_: str,
    plot: Path | None,
) -> None:
    net = read_network(file)
    if net.shape:
        raise click.ClickException("this network holds a batch; query it from Python")
    known = _evidence(net, evidence)
    names = [_variable(net, text) for text in dict.fromkeys(variables)]
    names = names or [name for name in net.variables if name not in known] or [*net.variables]
    targets = {listed(names, str): names} if joint else {str(name): name for name in names}
    if plot:
        figures.check_panels(len(targets), "variables", "name those that matter")
    results = {title: run(net, target, known) for title, target in targets.items()}
    if plot:
        figures.save(plot, [figures.interval_panel(t, found.mass) for t, found in results.items()])
    if format_ == "table":
        given = f", given {', '.join(evidence)}" if evidence else ""
        show_tables(*(_table(title + given, found) for title, found in results.items()))
        return
    rows = [(t, float(x.conflict), *row) for t, x in results.items() for row in _rows(x)]
    write_records(Table((_FIELDS + _ENDS)[: len(rows[0])], rows), format_)


def _variable(net: Network, text: str) -> Any:
    names = {str(name): name for name in net.variables}
    if text not in names:
        raise click.UsageError(f"there is no variable {text!r}; use {listed(names)}")
    return text if text in net.variables else names[text]


def _evidence(net: Network, pairs: Sequence[str]) -> dict[Any, Mass]:
    known = {}
    for pair in pairs:
        text, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"{pair!r} is not VARIABLE=SET", param_hint="--evidence")
        if (name := _variable(net, text)) in known:
            raise click.BadParameter(f"{text!r} is given twice", param_hint="--evidence")
        try:
            entry = parsed_toml(f"m = {value}")["m"] if re.fullmatch(r"\{.*=.*\}", value) else value
            known[name] = read_mass(entry, net.variables[name])
        except BeliefError as error:
            raise click.BadParameter(f"{pair}: {error}", param_hint="--evidence") from None
    return known


def _rows(result: _Result) -> Iterator[list[Any]]:
    """Every value of the variable, and every other set that has mass."""
    mass, p = result.mass, betp(result.mass)
    singles = (mass.frame.from_mask(1 << i) for i in range(mass.frame.size))
    alone = mass.singletons().tolist()
    rows = [*zip(singles, alone, alone, mass.contour().tolist(), strict=True)]
    for subset, *values in [*rows, *(row for row in mass.table().rows if len(row[0]) > 1)]:
        row = [subset, *map(float, [*values, p[subset]])]
        if isinstance(result, Estimate):
            for interval in result.mass_interval, result.bel_interval, result.pl_interval:
                row += interval(subset)
        yield row


def _table(title: str, result: _Result) -> Table:
    rows, conflict = list(_rows(result)), f"Conflict K: {as_text(float(result.conflict))}"
    if not isinstance(result, Estimate):
        return Table(_TITLES, rows, title, [conflict])
    level = f"{100 * result.confidence:g}%"
    return Table(
        [*_TITLES, f"Bel, {level} interval", f"Pl, {level} interval"],
        ([*row[:5], _span(*row[-4:-2]), _span(*row[-2:])] for row in rows),
        f"{title}: {result.trials:,} trials",
        [f"{conflict} ({_span(*result.conflict_interval)})"],
    )


def _span(low: float, high: float) -> str:
    return f"{as_text(low)} to {as_text(high)}"
