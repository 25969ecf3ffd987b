"""A made-up cooling loop with doubtful failure data: how bad can it be, and what to measure next?

Run ``python -m examples.cooling_system [--out DIR]``.
"""

from pathlib import Path

import click
import numpy as np

from belieflib import Exponential, FaultTree, read_open_psa
from examples.output import command, out_option, save

MODEL = Path(__file__).with_suffix(".xml")
MISSION = 720  # hours
TIMES = np.geomspace(1, 8760, 1000)

# The file has one number for each event. These are the ranges that we would stand by.
DOUBTS = {
    "diesel": (0.01, 0.08),
    "steam-valve": (0.001, 0.02),
    "intake-blocked": (0.001, 0.03),
    "air-cooler": (0.01, 0.04),
    "turbine-pump": Exponential((2e-5, 2e-4)),
}


def bounds(tree: FaultTree, events, time=MISSION):
    """Bel and Pl of the loss of cooling."""
    top = tree.evaluate(events, mission_time=time)
    return top.bel("failed"), top.pl("failed")


def figure_of(tree: FaultTree):
    """The bounds against mission time, beside what each measurement would remove of their gap."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    over_time, by_event = figure.subplots(1, 2, width_ratios=[3, 2])
    bel, pl = bounds(tree, DOUBTS, TIMES)
    over_time.fill_between(TIMES, bel, pl, alpha=0.2)
    over_time.loglog(TIMES, pl, "C0", label="Pl")
    over_time.loglog(TIMES, bounds(tree, {}, TIMES)[0], "k--", label="The file's numbers alone")
    over_time.loglog(TIMES, bel, "C2", label="Bel")
    over_time.axvline(MISSION, color="grey", linewidth=0.8)
    over_time.set(title="Loss of cooling", xlabel="Mission time (hours)", ylabel="Chance")
    over_time.margins(x=0)
    over_time.legend()

    importance = tree.importance(DOUBTS, mission_time=MISSION)
    shares = {name: importance[name].width_removed / importance.mass[...] for name in DOUBTS}
    names = sorted(shares, key=shares.get)
    bars = by_event.barh(names, [100 * shares[name] for name in names])
    by_event.bar_label(bars, fmt="%.0f%%", padding=3)
    by_event.set(title=f"What to measure, at {MISSION} hours", xlabel="Pl − Bel removed (%)")
    by_event.margins(x=0.15)
    return figure


@command
@out_option
def main(out: Path | None) -> None:
    """Bound the chance that a cooling loop fails, and rank the doubts."""
    tree = read_open_psa(MODEL)
    cases = {
        "The file's numbers alone": {},
        "With the doubts": DOUBTS,
        "And the turbine pump out for service": DOUBTS | {"turbine-in-service-bay": True},
    }
    click.echo(f"Loss of cooling within {MISSION} hours")
    for case, events in cases.items():
        click.echo("{:<37} Bel {:.2e}, Pl {:.2e}".format(case, *bounds(tree, events)))
    click.echo(f"\n{tree.importance(DOUBTS, mission_time=MISSION).table()}\n")
    click.echo("The chance that each event has failed, given that cooling is lost")
    causes = tree.diagnose({"cooling-lost": "failed"}, DOUBTS, mission_time=MISSION)
    for name, mass in sorted(causes.items(), key=lambda item: -item[1].pl("failed")):
        click.echo(f"{name:<23} {mass.bel('failed'):.3f} to {mass.pl('failed'):.3f}")
    save(lambda: figure_of(tree), out, "cooling_system.png")


if __name__ == "__main__":
    main()
