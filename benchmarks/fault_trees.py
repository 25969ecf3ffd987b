"""Time both bounds of the Aralia fault trees against the two runs of SCRAM that give them.

Run ``python -m benchmarks.fault_trees FOLDER``, with the trees of doi:10.5281/zenodo.20160659 and
`scram` on the path. Each event gets a seeded interval of its own around its probability. belieflib
reads the tree and evaluates it once; SCRAM runs on a copy with the low ends and one with the high.
That gives Bel and Pl only if the tree has no negation, so the others are left out.
nus9601, which neither can solve, is simulated to ±10%, in processor time.
"""

import csv
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree.ElementTree import ElementTree

import click
from defusedxml.ElementTree import fromstring, parse

from belieflib import read_open_psa

SCRAM = ["scram", "--bdd", "--probability", "true", "--limit-order", "1"]
NEGATIONS = {"not", "nand", "nor", "xor", "iff", "imply", "cardinality"}
SIX_DIGITS = 5.1e-6  # SCRAM prints no more
TARGET = 0.5
UNSOLVED, UNSOLVED_TARGET = "nus9601", 10  # seconds
START_UP = "import belieflib, belieflib.io.open_psa.model, oxidd"


def with_intervals(model: ElementTree, copies: list[Path]) -> dict[str, tuple[float, float]]:
    """Draw an interval for each event, and write a copy of the model for each end."""
    rng = random.Random(0)
    cells = {event.get("name"): event.find("float") for event in model.iter("define-basic-event")}
    intervals = {}
    for name, cell in cells.items():
        p = float(cell.get("value"))
        intervals[name] = (p * rng.uniform(0.2, 1), min(1, p * rng.uniform(1, 3)))
    for end, copy in enumerate(copies):
        for name, cell in cells.items():
            cell.set("value", repr(intervals[name][end]))
        model.write(copy)
    return intervals


def by_belieflib(path: Path, intervals) -> list[float]:
    top = read_open_psa(path).evaluate(intervals)
    return [top.bel("failed"), top.pl("failed")]


def by_scram(copies: list[Path]) -> list[float]:
    reports = [subprocess.check_output([*SCRAM, copy]) for copy in copies]
    return [float(fromstring(x).find(".//sum-of-products").get("probability")) for x in reports]


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def row(name: str, ours: float, theirs: float, note: str = "") -> None:
    click.echo(f"{name:<20}{ours:>10.3f}{theirs:>12.3f}{ours / theirs:>8.2f}  {note}".rstrip())


def simulate_unsolved(folder: Path, repeat: int) -> None:
    runs = []
    for seed in range(repeat):
        start = time.process_time()
        tree = read_open_psa(folder / f"{UNSOLVED}.xml")
        estimate = tree.simulate(relative_precision=0.1, rng=seed)
        runs.append((time.process_time() - start, estimate.pl_interval("failed")))
    seconds, (low, high) = min(runs)
    note = f"target {UNSOLVED_TARGET} s; between {low:.3g} and {high:.3g}"
    click.echo(f"{UNSOLVED + ' to ±10%':<20}{seconds:>10.3f}{'':>20}  {note}")


@click.command(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("trees", nargs=-1)
@click.option("--repeat", type=click.IntRange(1), default=3, help="Keep the best of so many runs.")
def main(folder: Path, trees: tuple[str, ...], repeat: int) -> None:
    """Time the named TREES, or else those with a value in FOLDER/expected.csv."""
    if shutil.which(SCRAM[0]) is None:
        raise click.ClickException("scram is not on the path. Debian has it: apt install scram")
    with_unsolved = UNSOLVED in trees if trees else (folder / f"{UNSOLVED}.xml").exists()
    try:
        if not trees:
            with (folder / "expected.csv").open(newline="") as file:
                trees = tuple(x["tree"] for x in csv.DictReader(file) if x["top_event_probability"])
        models = {name: parse(folder / f"{name}.xml") for name in trees}
    except OSError as error:
        raise click.ClickException(str(error)) from None

    click.echo(f"{'Seconds':<20}{'belieflib':>10}{'SCRAM twice':>12}{'Ratio':>8}")
    times, differing = [], []
    if with_unsolved:
        simulate_unsolved(folder, repeat)
        models.pop(UNSOLVED, None)
    for name, model in models.items():
        if any(element.tag in NEGATIONS for element in model.iter()):
            click.echo(f"{name:<20}left out: it has negation")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            copies = [Path(scratch, f"{end}.xml") for end in ("low", "high")]
            intervals = with_intervals(model, copies)
            runs = [
                (timed(by_belieflib, folder / f"{name}.xml", intervals), timed(by_scram, copies))
                for _ in range(repeat)
            ]
        (ours, found), (theirs, wanted) = map(min, zip(*runs, strict=True))
        pairs = zip(found, wanted, strict=True)
        agree = all(math.isclose(x, y, rel_tol=SIX_DIGITS) for x, y in pairs)
        row(name, ours, theirs, "" if agree else f"DIFFERENT: {found} against {wanted}")
        times.append((ours, theirs))
        differing += [] if agree else [name]
    if differing:
        raise click.ClickException(f"the bounds differ on {', '.join(differing)}")
    if times:
        ours, theirs = map(sum, zip(*times, strict=True))
        row(f"Sum of {len(times)}", ours, theirs, f"target {TARGET}; all bounds agree")
        command = [sys.executable, "-c", START_UP]
        start_up, _ = min(timed(subprocess.check_call, command) for _ in range(repeat))
        row("Starting Python once", ours + start_up, theirs)
        row("Once for each tree", ours + start_up * len(times), theirs)


if __name__ == "__main__":
    main()
