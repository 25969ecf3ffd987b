"""A full disk or a lack of memory is one line, and Ctrl-C ends a command at once."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.running import TABLE, refusal

FULL = Path("/dev/full")
needs_full_device = pytest.mark.skipif(not FULL.exists(), reason="there is no /dev/full")


@needs_full_device
@pytest.mark.parametrize(
    "arguments",
    [["fuse", TABLE], ["compare", TABLE, "--format", "json"], ["list"], ["--help"]],
    ids=lambda arguments: arguments[0],
)
def test_output_to_a_full_disk(arguments):
    with FULL.open("w") as full:
        command = [sys.executable, "-m", "belieflib", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    *_, last = done.stderr.splitlines()
    assert (done.returncode, last) == (
        1,
        "Error: could not write the output: No space left on device",
    )
    assert "Traceback" not in done.stderr


@needs_full_device
def test_a_plot_on_a_full_disk(tmp_path):
    (path := tmp_path / "plot.svg").symlink_to(FULL)
    message = refusal("fuse", TABLE, "--plot", path)
    assert message == f"Error: could not write {path}: No space left on device\n"


def test_a_lack_of_memory(monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    monkeypatch.setattr("belieflib.cli.report.Report.of", fail)
    assert refusal("fuse", TABLE) == "Error: out of memory\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it sends a signal to a thread")
def test_ctrl_c_does_not_wait_for_a_diagram():
    code = """
import runpy, signal, threading
from belieflib.cli import main
from belieflib.faulttrees import managers
def endless_step(manager):
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.Event().wait()
@main.result_callback()
def compile_a_diagram(_):
    print("unflushed", end="")
    managers.with_manager(endless_step, 64, 1)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
runpy.run_module("belieflib", run_name="__main__")
"""
    command = [sys.executable, "-c", code, "list"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.strip()) == (130, "Aborted!")
    assert done.stdout.endswith("unflushed")
