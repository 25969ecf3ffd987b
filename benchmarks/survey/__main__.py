"""Time every operation beside its floor, check that they agree, and list the worst ratios first.

The floor is the fastest peer that agrees. Where there is none, and on large inputs, a few lines of
NumPy compete too. The ratio is belieflib's time over the floor's, so less is better.
"""

import argparse
import re
import signal
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from time import perf_counter

import numpy as np

import belieflib as bl
from benchmarks.__main__ import Table, duration, figure, machine
from benchmarks.harness import Job, disagreement
from benchmarks.survey import commands, handling, operations, peers, reasoning
from benchmarks.survey.cases import CASES, Case, Source

OPERATIONS = operations.OPERATIONS | handling.OPERATIONS | reasoning.OPERATIONS
OURS, NUMPY = "belieflib", "NumPy"
CALLS = 5  # in one sample, each on sets of its own
ROW_SECONDS = 10
SEEDS = count(1)
COLUMNS = {"Operation": 26, "Input": 56, OURS: 9, "Floor": 9, "Set by": 18, "Ratio": 7}


def plain(result):
    """Return one of belieflib's results in the floors' form."""
    if isinstance(result, bl.Mass):
        return {subset.mask: value for subset, value in result.items()}
    if isinstance(result, tuple):
        return [plain(part) for part in result]
    first = result.flat[0] if isinstance(result, np.ndarray) else result
    if isinstance(first, bl.Subset):
        masks = np.array([s.mask for s in np.ravel(result)] if first is not result else first.mask)
        return [masks >> i & 1 for i in range(first.frame.size)]
    return result if isinstance(result, dict) else np.asarray(result).T


def fault(result, reference) -> str | None:
    """Say how a result differs from belieflib's. A table may stand for a mass."""
    if isinstance(reference, dict):
        result = result if isinstance(result, dict) else dict(enumerate(result))
        pairs = ((result.get(mask, 0), reference.get(mask, 0)) for mask in result | reference)
    else:
        pairs = [(result, reference)]
    for pair in pairs:
        # Adding 1 allows for the floors' subtractions, which lose the digits of small values.
        both = np.broadcast_arrays(*(1 + np.squeeze(np.asarray(x, float)) for x in pair))
        if difference := disagreement(*both):
            return difference
    return None


def suppliers(case: Case, libraries: dict[str, peers.Peer]) -> dict[str, Callable]:
    """Return, for each library, a function from a seed to its arguments."""
    holders = {name: lambda a, b, p=p: (p.hold(a), p.hold(b)) for name, p in libraries.items()}
    holders[OURS] = lambda a, b: (a.mass(), b.mass(), a.with_arrays())
    holders[NUMPY] = lambda *pair: tuple(map(Source.with_arrays, pair))
    if case.is_large:
        held = cache(lambda name: holders[name](*case.draw(0)))
        return {name: lambda seed, name=name: held(name) for name in holders}
    return {name: lambda seed, h=h: h(*case.draw(seed)) for name, h in holders.items()}


def best_time(job: Job, seconds: float) -> float:
    """Sample for about so many seconds, the making of inputs included."""
    deadline, best = perf_counter() + seconds, job.sample(1)
    while perf_counter() < deadline:
        best = min(best, job.sample(CALLS if best < 1e-3 else 1))
    return best


def race(name: str, supply: dict[str, Callable], libraries: dict) -> dict[str, Job]:
    """Return belieflib's job for an operation, and those of the floors that agree with it."""
    ours, floor, _, ours_given, floor_given = OPERATIONS[name]
    case, usual = supply[NUMPY](0)[0].case, supply
    supply = usual | {
        OURS: lambda seed: ours_given(*usual[OURS](seed)),
        NUMPY: lambda seed: floor_given(*usual[NUMPY](seed)),
    }
    reference, runs = plain(ours(*supply[OURS](0))), {OURS: ours}
    for library, peer in libraries.items():
        run = peer.operations.get(name)
        if run and not fault(peer.read(run(*supply[library](0))), reference):
            runs[library] = run
    if difference := fault(floor(*supply[NUMPY](0)), reference):
        print(f"{name}; {case}: NumPy {difference}", file=sys.stderr)
    elif len(runs) == 1 or case.is_large:
        runs[NUMPY] = floor
    return {k: Job(run, lambda k=k: supply[k](next(SEEDS))) for k, run in runs.items()}


def selected(pattern: str) -> Iterator[tuple[str, str, Callable[[], dict[str, Job]]]]:
    """Yield the operation, the input and the maker of the jobs of each row that matches."""
    matches, installed = re.compile(pattern, re.IGNORECASE).search, peers.installed()
    for case in CASES:
        libraries = {name: peer for name, peer in installed.items() if peer.takes(case)}
        supply = suppliers(case, libraries)
        for name, operation in OPERATIONS.items():
            if operation.suits(case) and matches(f"{name}; {case}"):
                yield name, str(case), partial(race, name, supply, libraries)
    for command in commands.COMMANDS:
        if matches(f"command; {command}"):
            yield "command", command, partial(commands.jobs, command)


def measure(jobs: Callable[[], dict[str, Job]], seconds: float) -> tuple[float, str, str, str]:
    """Return a row's ratio, its two times and who set the floor. A failed row's ratio is ∞."""
    signal.alarm(ROW_SECONDS + int(10 * seconds))
    try:
        times = {library: best_time(job, seconds) for library, job in jobs().items()}
    except TimeoutError:
        return np.inf, "-", "-", "out of time"
    except bl.BeliefError as error:
        return np.inf, "-", "-", type(error).__name__
    finally:
        signal.alarm(0)
    ours, floor = times.pop(OURS), min(times, key=times.get, default="none agrees")
    return (
        ours / times[floor] if times else np.inf,
        duration(ours),
        duration(times.get(floor)),
        floor,
    )


def out_of_time(*_) -> None:
    raise TimeoutError


def main() -> int:
    """Print the table. Fail if a row has no floor that agrees, is refused, or runs out of time."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.survey", description=__doc__)
    parser.add_argument("-k", default="", help="a regular expression for 'operation; input'")
    parser.add_argument("--seconds", type=float, default=0.03, help="to spend on each job")
    parser.add_argument("--markdown", action="store_true", help="print a Markdown table")
    parser.add_argument("-v", "--verbose", action="store_true", help="also print rows as they come")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, out_of_time)
    rows = []
    for name, given, jobs in selected(options.k):
        ratio, *cells = measure(jobs, options.seconds)
        rows.append((ratio, name, given, *cells, figure(ratio)))
        if options.verbose:
            print(*rows[-1][1:], sep="; ", file=sys.stderr)
    print(machine())
    table = Table(COLUMNS, options.markdown)
    for _, *cells in sorted(rows, reverse=True):
        table.add(*cells)
    return int(any(row[0] == np.inf for row in rows))


if __name__ == "__main__":
    sys.exit(main())
