"""Print what each threshold gains on the job that justifies it."""

import subprocess
import sys

import click

from belieflib.kernels import limits
from benchmarks.thresholds import features, kernels, models

TRIALS = [*kernels.TRIALS, *features.TRIALS, *models.TRIALS]


def time_with(position: int, value: int, seconds: float) -> float:
    """Time a trial in a new process, since the library remembers what a threshold led it to."""
    script = (
        f"from belieflib.kernels import limits; limits.{TRIALS[position].threshold} = {value}\n"
        "from benchmarks.thresholds.__main__ import TRIALS\n"
        f"print(TRIALS[{position}].best_time({seconds}))"
    )
    return float(subprocess.check_output([sys.executable, "-c", script]))


@click.command()
@click.option("--seconds", default=0.5, show_default=True, help="For each trial.")
@click.argument("names", nargs=-1)
def main(seconds: float, names: tuple[str, ...]) -> None:
    """Time each threshold in NAMES, or all, with its special path on and off."""
    click.echo("| Threshold | Value | Job | Gain |\n|---|---|---|---|")
    for position, trial in enumerate(TRIALS):
        if trial.threshold in names or not names:
            value = getattr(limits, trial.threshold)
            on, off = (time_with(position, x, seconds) for x in (value, trial.off))
            click.echo(f"| `{trial.threshold}` | {value:,} | {trial.job} | {off / on:.1f}× |")


if __name__ == "__main__":
    main()
