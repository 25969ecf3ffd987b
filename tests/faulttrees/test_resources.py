"""A tree neither ends the process nor trusts a damaged file."""

import io
import os
import signal
import subprocess
import sys
import threading
from fractions import Fraction
from pathlib import Path

import pytest

from belieflib import FaultTree, Gate
from belieflib.faulttrees import compiling, export, managers
from belieflib.faulttrees.modules import Module
from tests.helpers import assert_mass, plain

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's RLIMIT_AS")
CAPPED = """
import os, resource, threading
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2_000_000 * 1024,) * 2)
from tests.faulttrees.test_resources import *
"""


def trains(count):
    def train(i):
        pairs = ("as", "bs", "ac")
        return Gate("and", *(Gate("or", f"{x}{i}", f"{y}{i}") for x, y in pairs))

    events = {f"{x}{i}": 0.01 for x in "abcs" for i in range(count)}
    return FaultTree({"top": Gate("or", *map(train, range(count)))}, events)


def neighbours(n):
    pairs = Gate("or", *(Gate("and", f"a{i}", f"a{i + 1}") for i in range(1, n)))
    top = Gate("or", Gate("and", "p", pairs), Gate("and", "p", "q", "a1", f"a{n}"))
    return FaultTree({"top": top}, {"p": 0.5, "q": 0.5} | {f"a{i + 1}": 0.01 for i in range(n)})


def printed_under_a_cap(code):
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", CAPPED + code], capture_output=True, cwd=root)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


@on_linux
def test_many_diagrams_fit_in_a_small_address_space():
    train = 0.01 * (1 - 0.99**2) + 0.99 * 0.01**2
    printed = printed_under_a_cap("print(trains(200).evaluate()['failed'])")
    assert float(printed) == pytest.approx(1 - (1 - train) ** 200)


@on_linux
def test_a_deep_diagram_on_a_thread_with_a_small_stack():
    n = 6000

    def no_pair(first_failed):
        """The chances of no failed neighbours, with the last event failed, and working."""
        failed, working = (0.01, 0) if first_failed else (0, 0.99)
        for _ in range(n - 1):
            failed, working = 0.01 * working, 0.99 * (failed + working)
        return failed, working

    expected = 0.5 * (1 - sum(no_pair(True)) - sum(no_pair(False))) + 0.25 * no_pair(True)[0]
    printed = printed_under_a_cap(
        "threading.stack_size(2**18)\n"
        f"thread = threading.Thread(target=lambda: print(neighbours({n}).evaluate()['failed']))\n"
        "thread.start(), thread.join()"
    )
    assert float(printed) == pytest.approx(expected, rel=1e-9)


@on_linux
def test_a_store_that_does_not_fit_is_an_exception():
    code = "try: managers.with_manager(print, 2**27, 1)\nexcept MemoryError as error: print(error)"
    assert "use simulate" in printed_under_a_cap(code)


@on_linux
def test_ctrl_c_stops_the_thread_that_builds_a_diagram(monkeypatch):
    conjoin, threads = compiling._conjoin, []

    def interrupted_at_the_third_step(a, b):
        threads.append(threading.current_thread())
        if len(threads) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            assert threads[0].interrupted.wait(60)
        return conjoin(a, b)

    monkeypatch.setattr(compiling, "_conjoin", interrupted_at_the_third_step)
    tree = neighbours(50)
    with pytest.raises(KeyboardInterrupt):
        tree.evaluate()
    threads[0].join()
    assert len(threads) == 3
    assert tree.evaluate() == neighbours(50).evaluate()


@on_linux
def test_python_does_not_shut_down_during_an_interrupted_step():
    code = """
import time
def long_step(manager):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.current_thread().interrupted.wait()
    time.sleep(managers._PATIENCE + 0.5)
    print("ended")
try: managers.with_manager(long_step, 64, 1)
except KeyboardInterrupt: print("interrupted")
"""
    assert sorted(printed_under_a_cap(code).split()) == ["ended", "interrupted"]


@pytest.mark.parametrize("kinds", [("or", "and"), ("or", "or"), ("and", "and")])
@pytest.mark.parametrize("depth", [5, 130])
def test_importance_on_a_chain_whose_products_underflow(kinds, depth):
    gates = {f"g{i}": Gate(kinds[i % 2], f"e{i}", f"g{i + 1}") for i in range(depth)}
    gates[f"g{depth}"] = Gate("atleast", "x", "y", "z", min=2)
    low = Fraction(1, 2**20) if "and" in kinds else 1 - Fraction(1, 2**19)
    interval = (low, low + Fraction(1, 2**20))
    tree = FaultTree(gates, dict.fromkeys([*(f"e{i}" for i in range(depth)), *"xyz"], interval))
    exact = tree.importance()
    found = tree.importance(dict.fromkeys(tree.events, tuple(map(float, interval))))
    assert_mass(found.mass, plain(exact.mass))
    for name, figures in exact.items():
        assert found[name] == pytest.approx(tuple(map(float, figures)), rel=1e-9, abs=1e-305)


def test_small_modules_share_one_manager(spy):
    made = spy(managers, "_new_manager")
    trains(20).evaluate()
    assert len(made) <= 1


@pytest.mark.parametrize("own", [None, "12345678"])
def test_the_settings_of_the_process_are_put_back(monkeypatch, own):
    monkeypatch.setattr(managers, "_spare", {})
    monkeypatch.setattr(os, "environ", {"OXIDD_STACK_SIZE": own} if own else {})
    neighbours(200).evaluate()
    assert (os.environ.get("OXIDD_STACK_SIZE"), threading.stack_size()) == (own, 0)


def test_variables_are_counted_a_block_at_a_time(monkeypatch):
    monkeypatch.setattr(compiling, "_VARIABLES_AT_ONCE", 2)
    module = Module({4: [2, 4], 5: [5, 6], 6: [9, 11]}, dict.fromkeys([1, 2, 3], 1))
    assert compiling._variable_counts(module) == {1: 1, 2: 1, 3: 1, 4: 2, 5: 2, 6: 3}


@pytest.fixture
def damaged(monkeypatch):
    """Evaluates a tree whose diagram's file is changed by a function before it is read."""
    read = export._read

    def evaluate(change):
        def changed(lines, count):
            return read(io.StringIO(change(lines.read())), count)

        monkeypatch.setattr(export, "_read", changed)
        return neighbours(7).evaluate()

    return evaluate


def test_a_file_cut_short_anywhere_is_refused(damaged):
    texts = []
    damaged(lambda text: texts.append(text) or text)
    for end in range(len(texts[0])):
        with pytest.raises(OSError, match="TMPDIR"):
            damaged(lambda text, end=end: texts[0][:end])


@pytest.mark.parametrize("row", range(-8, -1))
@pytest.mark.parametrize("fault", ["lost", "doubled", "zeroed", "looped"])
def test_a_damaged_row_is_refused(damaged, row, fault):
    def change(text):
        lines = text.splitlines(keepends=True)
        line, (node, level, *_) = lines[row], lines[row].split()
        faults = {"lost": "", "doubled": 2 * line, "zeroed": "\0" * len(line)}
        lines[row] = faults.get(fault, f"{node} {level} {node} 1\n")
        return "".join(lines)

    with pytest.raises(OSError, match="TMPDIR"):
        damaged(change)


def test_earlier_trees_do_not_change_a_digit():
    def importance():
        names = [f"e{i}" for i in range(14)]
        events = {name: (1 / (i + 3), 1 / (i + 2)) for i, name in enumerate(names)}
        return FaultTree({"top": Gate("atleast", *names, min=6)}, events).importance().table().rows

    first = importance()
    for n in range(5, 50, 9):
        neighbours(n).evaluate()
        assert importance() == first
