"""Time simulations of weakened Bayesian networks with much evidence.

Run ``python -m benchmarks.network_simulation FOLDER [NAME ...]``, on a folder of BIF files. Every
row has reliability 0.95, and the findings come from one case drawn from the network itself.
"""

import signal
import sys
import time
from pathlib import Path

import numpy as np

from belieflib import read_network

MOST_SECONDS = 60  # of processor time


def draw_case(net, rng):
    """Draw a value of every variable, parents first."""
    case, waiting = {}, list(net.parts)
    while waiting:
        (name,), given, rows = part = waiting.pop(0)
        if not all(parent in case for parent in given):
            waiting.append(part)
            continue
        row = 0
        for parent in given:
            row = row * net.variables[parent].size + net.variables[parent].index(case[parent])
        (case[name],) = rows[row].sample(1, rng=rng)[0]
    return case


def give_up(*_):
    raise TimeoutError


def measure(path, precision, findings=None):
    """Print the time to a precision for the first root, given all leaves or the first few."""
    net = read_network(path)
    parents = {name for part in net.parts for name in part.given}
    case = draw_case(net, np.random.default_rng(0))
    evidence = {name: case[name] for name in [x for x in case if x not in parents][:findings]}
    root = next(x for (x,), given, _ in net.parts if not given and x in parents)
    weakened, label = net.discount(reliability=0.95), case[root]
    print(f"{path.stem}, {len(evidence)} findings, {root} = {label}, ±{precision}: ", end="")
    start = time.process_time()
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        found = weakened.simulate(root, evidence, precision=precision, rng=0)
    except TimeoutError:
        print(f"not within {MOST_SECONDS} s", flush=True)
        return
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    print(
        f"{time.process_time() - start:.2f} s, {found.trials:,} "
        f"{'weighted' if found.weighted else 'plain'} trials worth "
        f"{found.effective_sample_size:,.0f}, Pl(evidence) {found.evidence_plausibility:.2g}, "
        f"Bel in {np.round(found.bel_interval(label), 4)}, "
        f"Pl in {np.round(found.pl_interval(label), 4)}",
        flush=True,
    )


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for path in sorted(Path(folder).glob("*.bif")):
        if path.stem in names or not names:
            measure(path, 0.01)
            if path.stem == "hepar2":
                measure(path, 0.005, findings=30)
