"""Running OxiDD safely. It aborts the whole process if it runs out of stack or memory."""

from __future__ import annotations

import atexit
import mmap
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from belieflib.kernels import limits

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDManager

T = TypeVar("T")

_STACK_PER_VARIABLE = 512  # bytes; OxiDD 0.13 takes between 64 and 256
_LEAST_STACK = 2**21
_BYTES_PER_NODE = 72  # in the store, the cache and the tables of unique nodes
_MOST_SPARE_VARIABLES = 2**12  # a manager with more is slow to clear
_PATIENCE = 0.5  # seconds for which an interrupted job may finish its step before it is left to it

# Stack sizes are settings of the whole process, so only one thread at a time may change them.
_settings = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_settings.acquire,
        after_in_parent=_settings.release,
        after_in_child=_settings.release,
    )

# Each manager starts two threads that end late, and hundreds of them use up the address space.
# So a small manager is reused, but only by the process that made it: a fork lacks its threads.
_spare: dict[tuple[int, int], BCDDManager] = {}


class _Builder(threading.Thread):
    """Runs one job. Python cannot stop a thread, so the job checks between steps whether to end."""

    def __init__(self, run: Callable[[], None]) -> None:
        super().__init__(target=run, daemon=True)
        self.interrupted = threading.Event()


def stop_if_interrupted() -> None:
    """End the job of `with_manager` that calls this, if Ctrl-C has interrupted its caller."""
    thread = threading.current_thread()
    if isinstance(thread, _Builder) and thread.interrupted.is_set():
        raise KeyboardInterrupt


@atexit.register
def _end_builders() -> None:
    """Wait for steps under way: one that returned while Python shuts down would crash it."""
    try:
        for thread in threading.enumerate():
            if isinstance(thread, _Builder) and thread.is_alive():
                thread.interrupted.set()
                thread.join()
    except KeyboardInterrupt:  # a second Ctrl-C, so leave without shutting down
        try:
            sys.stdout.flush()
        finally:
            os._exit(128 + signal.SIGINT)


def with_manager(job: Callable[[BCDDManager], T], nodes: int, variables: int) -> T:
    """Run `job` on an empty manager with room for `nodes` nodes and `variables` variables."""
    from oxidd.util import DDMemoryError

    if variables > nodes:
        raise DDMemoryError
    key = os.getpid(), nodes
    if (manager := _spare.pop(key, None)) is None:
        manager = _new_manager(nodes)
    else:
        manager.gc()
    manager.add_vars(max(0, variables - manager.num_vars()))
    # OxiDD recurses once for each variable, on the thread that calls it.
    result = _on_new_stack(job, manager, _LEAST_STACK + _STACK_PER_VARIABLE * variables)
    if nodes <= limits.SMALL_DIAGRAM and variables <= _MOST_SPARE_VARIABLES:
        _spare[key] = manager
    return result


def _new_manager(nodes: int) -> BCDDManager:
    from oxidd.bcdd import BCDDManager

    _check_memory(_BYTES_PER_NODE * nodes + 2 * _LEAST_STACK)
    with _settings:
        before = os.environ.get("OXIDD_STACK_SIZE")
        os.environ["OXIDD_STACK_SIZE"] = str(_LEAST_STACK)  # or its idle worker reserves 1 GiB
        try:
            # With a smaller cache, an operation can repeat itself for minutes and not run out.
            return BCDDManager(nodes, nodes, 1)
        finally:
            if before is None:
                del os.environ["OXIDD_STACK_SIZE"]
            else:
                os.environ["OXIDD_STACK_SIZE"] = before


def _on_new_stack(job: Callable[[BCDDManager], T], manager: BCDDManager, size: int) -> T:
    """Run the job on a thread whose stack has `size` bytes, and wait for it."""
    results: list[T] = []
    errors: list[BaseException] = []
    # In Python 3.11 a thread counts as ended once `join` is interrupted, so wait for an event.
    finished = threading.Event()

    def run() -> None:
        try:
            results.append(job(manager))
        except BaseException as error:
            # If nobody reads the error, its traceback would keep the diagram alive.
            errors.append(KeyboardInterrupt() if thread.interrupted.is_set() else error)
        finally:
            finished.set()

    _check_memory(size)
    thread = _Builder(run)
    try:
        _start_with_stack(thread, size)
        while not finished.wait(_PATIENCE):  # on Windows, Ctrl-C cannot end an endless wait
            pass
    except BaseException:
        thread.interrupted.set()
        if thread.ident is not None:
            finished.wait(_PATIENCE)
        raise
    thread.join()
    if errors:
        raise errors.pop()  # left in the list, it would form a cycle that keeps the diagram alive
    return results[0]


def _start_with_stack(thread: threading.Thread, size: int) -> None:
    with _settings:
        before = threading.stack_size(size - size % mmap.ALLOCATIONGRANULARITY)
        try:
            thread.start()
        finally:
            threading.stack_size(before)


def _check_memory(size: int) -> None:
    """Raise if the system would refuse `size` bytes. The test maps them without using them."""
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except OSError:
        raise MemoryError(
            f"a decision diagram needs {size >> 20:,} MiB, which this process cannot get; "
            "allow it more memory, or use simulate"
        ) from None
