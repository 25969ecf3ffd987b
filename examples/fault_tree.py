"""The fault tree of Laskey and Cohen, exactly and by simulation.

K. B. Laskey and M. S. Cohen, "Applications of the Dempster-Shafer theory of evidence for
simulation". Run ``python -m examples.fault_tree [--out DIR]``.
"""

from collections import Counter
from fractions import Fraction
from pathlib import Path

import click
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from belieflib import Estimate, Frame, Mass, Network, Subset
from examples.output import command, out_option, save

STATES = Frame(["failed", "working"])
FAILED, WORKING, EITHER, EMPTY = map(STATES.subset, ["failed", "working", ..., ()])
OUTCOMES = (FAILED, WORKING, EITHER)
PAPER_COUNTS = (3, 5, 1, 1)  # of Figure 3: the outcomes, then ∅
RUN_LENGTHS = np.geomspace(10, 10**6, 21).round().astype(int).tolist()


def percent(failed: int, working: int) -> Mass:
    """An exact mass on one component. What is left of 100% is uncommitted."""
    shares = (failed, working, 100 - failed - working)
    return Mass({s: Fraction(x, 100) for s, x in zip(OUTCOMES, shares, strict=True)}, STATES)


def field_component() -> Mass:
    """Section 2: a failure rate of 2%, from data that apply with chance 0.95."""
    return percent(2, 98).discount(reliability=Fraction(95, 100))


def components() -> Network:
    """Figure 2's beliefs about A and B, before C depends on them."""
    net = Network(dict.fromkeys("ABC", STATES))
    net.add_prior("A", percent(10, 60))
    net.add_prior("B", percent(20, 70))
    return net


def independent_tree() -> Network:
    """Figure 2: A and B each affect C through a conditional of their own."""
    net = components()
    net.add_conditional("C", given="A", table={"failed": percent(70, 0), "working": percent(0, 80)})
    net.add_conditional(
        "C", given="B", table={"failed": percent(80, 0), "working": percent(10, 80)}
    )
    return net


def dependent_tree() -> Network:
    """Section 4: one conditional on (A, B). The paper gives no numbers, so these are made up."""
    net = components()
    table = {
        ("failed", "failed"): percent(99, 0),  # Figure 2's two rows would combine to 94%
        ("failed", "working"): percent(40, 50),
        ("working", "failed"): percent(45, 45),
        ("working", "working"): percent(2, 95),
    }
    net.add_conditional("C", given=("A", "B"), table=table)
    return net


def written(subset: Subset, name: str) -> str:
    """A set in the paper's notation, where C means that C fails."""
    return {FAILED: name, WORKING: f"¬{name}", EITHER: f"{{{name}, ¬{name}}}", EMPTY: "∅"}[subset]


def headings(name: str) -> list[str]:
    """The three outcomes of one component."""
    return [written(subset, name) for subset in OUTCOMES]


def tabulated(columns: list[str], rows: list[list]) -> Table:
    """Rows under their titles."""
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(str, row))
    return table


def decimals(mass: Mass) -> list[str]:
    """The mass of each outcome."""
    return [f"{float(mass[subset]):.4f}" for subset in OUTCOMES]


def traced_trials(net: Network, seed: int) -> list[dict]:
    """Ten trials, each a mapping from a mass's title to the set that it drew."""
    trace = net.trace("C", trials=10, rng=seed)
    return [dict(zip(trace.columns, row, strict=True)) for row in trace.rows]


def draws_table(trials: list[dict]) -> Table:
    """Each trial's draws, without those conditional on a state that the trial ruled out."""
    rows = []
    for trial in trials:
        row = [trial["trial"]]
        for parent in "AB":
            row.append(written(trial[parent], parent))
            for state in STATES:
                drawn = trial[f"C | {parent} = {state}"]
                row.append(written(drawn, "C") if state in trial[parent] else "-")
        rows.append([*row, written(trial["result"], "C")])
    return tabulated(["Trial", "A", "if A", "if ¬A", "B", "if B", "if ¬B", "Result"], rows)


def figure_3(trials: list[dict], exact: Mass) -> Table:
    """The trials' counts and shares, beside the exact masses and the paper's counts."""
    counts = Counter(trial["result"] for trial in trials)
    survivors = len(trials) - counts[EMPTY]
    shares = [f"{counts[s] / survivors:.0%}" if survivors else "-" for s in OUTCOMES]
    rows = [
        ["Trials", *(counts[s] for s in (*OUTCOMES, EMPTY))],
        ["Share of non-null trials", *shares, "-"],
        ["Prediction", *(f"{float(exact[s]):.0%}" for s in OUTCOMES), "-"],
        ["Trials in the paper's run", *PAPER_COUNTS],
    ]
    return tabulated(["", *headings("C"), "∅"], rows)


def estimated(estimate: Estimate, subset: Subset) -> tuple[float, float, float]:
    """A set's estimated mass and the ends of its interval. For ∅, those of the conflict."""
    if subset == EMPTY:
        return estimate.conflict, *estimate.conflict_interval
    return estimate.mass[subset], *estimate.mass_interval(subset)


def convergence_figure(net: Network, seed: int):
    """Independent runs of growing length, with their intervals, against the exact values."""
    from matplotlib.figure import Figure

    from belieflib import plot

    exact, rng = net.query("C"), np.random.default_rng(seed)
    estimates = [net.simulate("C", trials=trials, rng=rng) for trials in RUN_LENGTHS]
    figure = Figure(figsize=(9, 6), layout="constrained")
    for axes, subset in zip(figure.subplots(2, 2).flat, (*OUTCOMES, EMPTY), strict=True):
        plot.convergence(estimates, subset, exact=exact, ax=axes)
        truth = exact.conflict if subset == EMPTY else exact.mass[subset]
        name = "Conflict K" if subset == EMPTY else f"m({written(subset, 'C')})"
        axes.set(title=f"{name} = {truth}", ylabel="")
    figure.suptitle("Simulation of Figure 2's tree: each point is a separate run")
    return figure


def sections(seed: int):
    """Each heading of the report, with its table."""
    field = field_component()
    views = {"m": field.__getitem__, "Bel": field.bel, "Pl": field.pl}
    rows = [[name, *(f"{float(view(s)):.3f}" for s in OUTCOMES)] for name, view in views.items()]
    yield "Section 2: 2% failure, at reliability 0.95", tabulated(["", *headings("F")], rows)

    net = independent_tree()
    exact, conflict = net.query("C")
    estimate = net.simulate("C", trials=10**6, rng=seed)
    value, low, high = zip(*(estimated(estimate, s) for s in (*OUTCOMES, EMPTY)), strict=True)
    rows = [
        ["Exact", *(exact[s] for s in OUTCOMES), conflict],
        ["As decimals", *decimals(exact), f"{float(conflict):.4f}"],
        [f"{estimate.trials:,} trials", *(f"{x:.4f}" for x in value)],
        ["95% interval, from", *(f"{x:.4f}" for x in low)],
        ["95% interval, to", *(f"{x:.4f}" for x in high)],
    ]
    yield "Figure 2: the mass on C", tabulated(["", *headings("C"), "K"], rows)

    trials = traced_trials(net, seed)
    yield "Ten trials: unite each parent's draws, then intersect", draws_table(trials)
    yield "Figure 3: those ten trials", figure_3(trials, exact)

    rows = []
    for case, evidence in [("no evidence", {}), ("A and B", {"A": "failed", "B": "failed"})]:
        for name, tree in [("Independent", net), ("Dependent", dependent_tree())]:
            mass, conflict = tree.query("C", evidence)
            rows.append([f"{name}, given {case}", *decimals(mass), f"{float(conflict):.4f}"])
    title = "Section 4: a conditional on (A, B), with made-up numbers"
    yield title, tabulated(["", *headings("C"), "K"], rows)

    rows = []
    for case, seen in [("no evidence", EITHER), ("C", FAILED), ("¬C", WORKING)]:
        mass = net.query("A", evidence={"C": seen}).mass
        rows.append([f"Given {case}", *decimals(mass), f"{float(mass.pl(FAILED)):.4f}"])
    yield "Diagnosis of A in Figure 2's tree", tabulated(["", *headings("A"), "Pl(A)"], rows)


@command
@out_option
@click.option("--seed", type=click.IntRange(0), default=0)
def main(out: Path | None, seed: int) -> None:
    """Work through Laskey and Cohen's fault tree, exactly and by simulation."""
    console = Console(markup=False, highlight=False)
    console.print("C means that component C fails, and ¬C that it works. K is the conflict.\n")
    for title, table in sections(seed):
        console.print(title, style="bold")
        console.print(table)
    save(lambda: convergence_figure(independent_tree(), seed), out, "convergence.png")


if __name__ == "__main__":
    main()
