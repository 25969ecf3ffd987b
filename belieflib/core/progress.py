"""The progress bar of simulations and of the command line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    text: str, total: float | None, *, wanted: bool, delay: float | None = None
) -> Iterator[Callable[[float], object]]:
    """Show a bar on standard error, and yield a function that is told how much is done so far.

    Args:
        text: What stands before the bar.
        total: The amount of work, or None if that is unknown.
        wanted: If false, nothing is shown.
        delay: If given, the bar appears only after so many seconds, and is erased at the end.
    """
    if not wanted:
        yield lambda done: None
        return
    from threading import Timer

    from rich import progress
    from rich.console import Console

    clock = progress.TimeElapsedColumn() if total is None else progress.TimeRemainingColumn()
    bar = progress.Progress(
        text,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        clock,
        console=Console(stderr=True),
        transient=delay is not None,
        redirect_stdout=False,
    )
    task, timer = bar.add_task(text, total=total), Timer(delay or 0, bar.start)
    timer.start()
    try:
        if delay is None:
            timer.join()
        yield lambda done: bar.update(task, completed=done)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
