"""A whole job, beside what a user would write by hand."""

from collections.abc import Callable
from typing import Any, NamedTuple

Call = Callable[[], Any]


class Job(NamedTuple):
    """`prepare(scale)` draws the inputs, and returns belieflib's call and the baseline's.

    `scale` multiplies the number of rows. Both calls go from arrays to arrays, and their results
    must agree unless `is_same_job` is false.
    """

    name: str
    prepare: Callable[[float], tuple[Call, Call]]
    target: float  # the most that our time may be, over the baseline's
    is_same_job: bool = True
    measures_memory: bool = False
