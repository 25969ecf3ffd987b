"""Large tables, from a CSV file to a CSV file or to arrays."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from belieflib import fuse_table
from belieflib.cli import main
from benchmarks.jobs.job import Call, Job

SETS = ["{A}", "{B}", "{C}", "{A, B}", "{A, C}", "{B, C}", "Ω"]
MASKS = np.array([1, 2, 4, 3, 5, 6, 7])
SOURCES = 4


def wide_table(rows: int) -> bytes:
    """Draw masses of four decimals on all seven sets, with four sources for each case."""
    import pandas as pd

    rows -= rows % SOURCES
    rng = np.random.default_rng(0)
    masses = rng.multinomial(10_000, rng.dirichlet(np.ones(7), rows)) / 10_000
    table = pd.DataFrame(masses, columns=SETS)
    table.insert(0, "source", np.tile([f"s{i}" for i in range(SOURCES)], rows // SOURCES))
    table.insert(0, "case", np.repeat([f"c{i}" for i in range(rows // SOURCES)], SOURCES))
    return table.to_csv(index=False).encode()


def fuse_by_hand(file):
    """Return the cases, their fused masses and their conflicts, through commonalities."""
    import pandas as pd

    table = pd.read_csv(file)
    case_of, cases = pd.factorize(table["case"])
    order = np.argsort(case_of, kind="stable")
    starts = np.searchsorted(case_of[order], np.arange(len(cases)))
    contains = (MASKS[:, None] & MASKS == MASKS).astype(float)
    commonalities = table.iloc[:, 2:].to_numpy()[order] @ contains
    masses = np.multiply.reduceat(commonalities, starts) @ np.linalg.inv(contains)
    kept = masses.sum(1)
    return cases, masses / kept[:, None], 1 - kept


def report_by_hand(file, out):
    """Write the rows that the command writes."""
    import pandas as pd

    cases, masses, conflict = fuse_by_hand(file)
    common = MASKS[:, None] & MASKS
    chances = masses @ (np.bitwise_count(common) / np.bitwise_count(MASKS)[:, None])
    is_best = chances[:, :3] == chances[:, :3].max(1, keepdims=True)
    columns = {
        "case": np.repeat(cases, 7),
        "set": np.tile(SETS, len(cases)),
        "mass": masses.ravel(),
        "bel": (masses @ (common == MASKS[:, None])).ravel(),
        "pl": (masses @ (common != 0)).ravel(),
        "BetP": chances.ravel(),
        "conflict": np.repeat(conflict, 7),
        "decision": np.repeat(np.array(list("ABC"))[is_best.argmax(1)], 7),
        "tie": np.repeat(is_best.sum(1) > 1, 7),
    }
    pd.DataFrame(columns).to_csv(out, index=False)


def to_csv(scale: float) -> tuple[Call, Call]:
    folder = TemporaryDirectory()  # removed once the two calls are gone
    Path(folder.name, "in.csv").write_bytes(wide_table(int(10**6 * scale)))

    def last_masses() -> list[float]:
        with Path(folder.name, "out.csv").open("rb") as file:
            file.seek(-2000, io.SEEK_END)
            return [float(line.split(b",")[-7]) for line in file.readlines()[-7:]]

    def ours() -> list[float]:
        arguments = ["fuse", str(Path(folder.name, "in.csv")), "--by", "case", "--format", "csv"]
        with (
            Path(folder.name, "out.csv").open("w", encoding="utf-8") as out,
            redirect_stdout(out),
            redirect_stderr(io.StringIO()),
        ):
            main(arguments, standalone_mode=False)
        return last_masses()

    def by_hand() -> list[float]:
        report_by_hand(Path(folder.name, "in.csv"), Path(folder.name, "out.csv"))
        return last_masses()

    return ours, by_hand


def to_arrays(scale: float) -> tuple[Call, Call]:
    data = wide_table(int(10**6 * scale))
    command, _ = to_csv(scale)
    return lambda: fuse_table(io.BytesIO(data), by="case").mass, command


JOBS = [
    Job("`belieflib fuse --by` on a table of 10⁶ rows and 7 sets, to CSV", to_csv, 0.5),
    Job("`fuse_table` on that table, against the command", to_arrays, 1, is_same_job=False),
]
