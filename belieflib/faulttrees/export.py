"""Copying a diagram out of OxiDD. A file is far quicker than a walk from Python."""

from __future__ import annotations

from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from belieflib.kernels.numbers.kinds import Index

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction, BCDDManager


def export_diagram(manager: BCDDManager, roots: list[BCDDFunction]) -> tuple[Index, Index]:
    """Return a table of each node's level and two children, and the numbers of the roots.

    Nodes are numbered from 1, and a negative number stands for the negation of that node.
    """
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        path = Path(folder, "diagram")
        try:
            manager.export_dddmp(path, roots, ascii=True)
            with path.open() as lines:
                return _read(lines, len(roots))
        except (OSError, ValueError, LookupError) as error:
            raise OSError(
                f"a decision diagram could not be written whole to {path.parents[1]}; "
                "free some space there, or name another folder in TMPDIR"
            ) from error


def _read(lines: TextIO, root_count: int) -> tuple[Index, Index]:
    """Read the DDDMP format, and check it: OxiDD does not report a failure of its last write."""
    header = {key: rest for key, *rest in map(str.split, iter(lines.readline, ".nodes\n"))}
    count, roots = int(header[".nnodes"][0]), np.array(header[".rootids"], np.intp)
    constant = lines.readline().replace("T", "0")
    rows = np.loadtxt(chain([constant or "0"], islice(lines, count - 1)), np.intp, ndmin=2)
    if rows.shape != (count, 4) or len(roots) != root_count or lines.read() != ".end\n":
        raise ValueError("the file is incomplete")
    table = rows[:, 1:]
    table[1:, 0] = np.array(header[".ids"], np.intp)[table[1:, 0]]
    table[0, 0] = np.iinfo(np.intp).max  # the constant lies below every variable
    if not np.array_equal(rows[:, 0], np.arange(1, count + 1)) or not _is_diagram(table, roots):
        raise ValueError("the file is damaged")
    return table, roots


def _is_diagram(table: Index, roots: Index) -> bool:
    """Whether every node is used, and lies above its two different children."""
    is_used = np.zeros(len(table) + 1, bool)
    is_used[abs(roots)] = True
    for children in abs(table[1:, 1:]).T:
        is_used[children] = True
        if (table[children - 1, 0] <= table[1:, 0]).any():
            return False
    return bool(is_used[1:].all() and not is_used[0] and (table[1:, 1] != table[1:, 2]).all())
