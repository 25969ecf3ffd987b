"""The inputs of the survey, as plain data."""

import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import accumulate
from operator import or_

import numpy as np
from scipy.sparse import csr_array

import belieflib as bl
from benchmarks.inputs import labels


@cache
def frame(n: int) -> bl.Frame:
    """Return the frame of n labels, which a program would make once."""
    return bl.Frame(labels(n))


@cache
def utilities(n: int) -> np.ndarray:
    """Return the worth of four acts under each label."""
    return np.random.default_rng(n).random((4, n))


class Source:
    """A mass as the floors get it. Ω is the last set, and `v` has a column for each member."""

    def __init__(self, case: "Case", masks: list[int], v: np.ndarray) -> None:
        self.case, self.n, self.masks, self.v, self.whole = case, case.n, masks, v, masks[-1]
        self.by_mask = dict(zip(masks, v if case.batch else v[:, 0].tolist(), strict=True))

    def with_arrays(self) -> "Source":
        """Add what an expert would prepare: which labels each set holds, and its size."""
        data = b"".join(mask.to_bytes(self.n // 8 + 1, "little") for mask in self.masks)
        octets = np.frombuffer(data, np.uint8).reshape(len(self.masks), -1)
        self.flags = np.unpackbits(octets, axis=1, count=self.n, bitorder="little").view(bool)
        self.sizes = self.flags.sum(1, keepdims=True).astype(self.v.dtype)
        is_thin = self.n > 64 and self.case.kind == "singletons"
        self.holds = (csr_array if is_thin else np.asarray)(self.flags.astype(self.v.dtype))
        self.rows = np.ascontiguousarray(self.v.T)
        return self

    def mass(self) -> bl.Mass:
        """Return it as belieflib holds it. Floors get a float in place of a wide number."""
        tiny = {self.masks[0]: Fraction(1, 10**400)} if self.case.numbers == "wide" else {}
        return bl.Mass.from_bitmasks(self.by_mask | tiny, frame(self.n))


@dataclass(frozen=True)
class Case:
    """A kind of input: Ω and some random sets, some nested sets, or every singleton."""

    n: int
    kind: str
    count: int = 0
    batch: int = 0
    numbers: str = "floats"

    def __str__(self) -> str:
        batch = f", batch of {self.batch:,}" if self.batch else ""
        numbers = "" if self.numbers == "floats" else f", {self.numbers}"
        return f"{self.n:,} labels, {self.count or self.n:,} {self.kind}{batch}{numbers}"

    @property
    def is_large(self) -> bool:
        """Whether the values outweigh all work on the sets, so that one draw serves every call."""
        return (self.count or self.n) * max(self.batch, 1) >= 1000

    def draw(self, seed: int) -> tuple[Source, Source]:
        """Return two masses."""
        chooser, rng = random.Random(seed), np.random.default_rng(seed)
        return tuple(self._source(self._masks(chooser), rng) for _ in range(2))

    def _masks(self, chooser: random.Random) -> list[int]:
        whole, bits = (1 << self.n) - 1, [1 << i for i in range(self.n)]
        if self.kind == "singletons":
            return [*bits, whole]
        if self.kind == "nested":
            chain = list(accumulate(chooser.sample(bits, self.n), or_))
            return [*chain[: -1 : self.n // self.count][: self.count - 1], whole]
        masks = {1: None}  # so that the sets that are asked about are plausible
        while len(masks) < self.count - 1:
            masks[chooser.randrange(1, whole)] = None
        return [*masks, whole]

    def _source(self, masks: list[int], rng: np.random.Generator) -> Source:
        v = rng.uniform(0.05, 1, (len(masks), self.batch or 1))
        if self.numbers == "Fractions":
            v = np.frompyfunc(Fraction, 1, 1)((100 * v).astype(int).astype(object))
        elif self.numbers == "high conflict":
            v[rng.integers(self.n)] = 1e12
        elif self.numbers == "wide":
            v[0] = 1e-100
        return Source(self, masks, v / v.sum(0))


CASES = [
    Case(2, "singletons"),
    Case(10, "random", 8),
    Case(10, "random", 8, numbers="Fractions"),
    Case(10, "random", 8, numbers="wide"),
    Case(10, "singletons", numbers="high conflict"),
    Case(24, "random", 40),
    Case(64, "nested", 16),
    Case(65, "nested", 16),
    Case(1000, "random", 30),
    Case(1000, "singletons"),
    Case(4, "random", 6, batch=1),
    Case(4, "random", 6, batch=100),
    Case(4, "random", 6, batch=10**5),
    Case(2, "singletons", batch=10**6),
    Case(10, "singletons", batch=10**4, numbers="high conflict"),
    Case(65, "nested", 16, batch=10**4),
    Case(1000, "singletons", batch=100),
    Case(10, "random", 8, batch=1000),
    Case(100, "singletons", batch=1000),
    Case(100, "random", 12, batch=1000),
]
