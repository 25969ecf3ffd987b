"""Time the sequences of a plant model, and check them against the figures that SCRAM gave.

Run ``python -m benchmarks.plant FOLDER EXPECTED``. FOLDER holds the model's Open-PSA files, and
EXPECTED is a CSV file with the columns file, sequence and probability. Reading the files is timed.
"""

import csv
import math
import time
from pathlib import Path

import click

from belieflib import read_open_psa
from benchmarks.fault_trees import SIX_DIGITS

NOISE = 1e-16  # SCRAM negates by subtracting from 1, so its smallest figures lose digits


def by_belieflib(folder: Path, rows: list[dict[str, str]]) -> list[float]:
    trees = {file: read_open_psa(folder / file) for file in {row["file"] for row in rows}}
    return [trees[row["file"]].evaluate(top=row["sequence"]).pl("failed") for row in rows]


@click.command(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("expected", type=click.File())
@click.option("--repeat", type=click.IntRange(1), default=3, help="Keep the best of so many runs.")
def main(folder: Path, expected, repeat: int) -> None:
    """Time the sequences that EXPECTED lists, and fail if one disagrees."""
    rows, best = list(csv.DictReader(expected)), math.inf
    for _ in range(repeat):
        start = time.process_time()
        chances = by_belieflib(folder, rows)
        best = min(best, time.process_time() - start)
    for row, ours in zip(rows, chances, strict=True):
        if not math.isclose(ours, float(row["probability"]), rel_tol=SIX_DIGITS, abs_tol=NOISE):
            raise click.ClickException(f"{ours:.6g} disagrees with {', '.join(row.values())}")
    click.echo(f"{len(rows)} sequences agree, and took {best:.2f} s")


if __name__ == "__main__":
    main()
