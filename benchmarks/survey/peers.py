"""The other libraries: the inputs that each takes, how it holds a mass, and its operations."""

from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from benchmarks.inputs import in_frame_order, labels, to_mask
from benchmarks.survey import floors
from benchmarks.survey.cases import Case, Source
from benchmarks.survey.handling import by_labels
from benchmarks.survey.operations import ASKED

SET = frozenset(ASKED)


class Peer(NamedTuple):
    takes: Callable[[Case], bool]
    hold: Callable[[Source], object]
    read: Callable
    operations: dict[str, Callable]


def _single(case):
    return not case.batch and case.numbers in ("floats", "high conflict") and not case.is_large


def _of_one(name, *arguments):
    call = methodcaller(name, *arguments)
    return lambda a, b: call(a)


def _pybelief():
    from pybelief import MassFunction as M

    def read(x):
        if isinstance(x, M):
            return x.focal_elements()
        return in_frame_order(x) if isinstance(x, dict) else x

    operations = {
        "dempster": M.combine_dempster,
        "conjunctive": M.combine_conjunctive,
        "yager": M.combine_yager,
        "conflict": M.conflict,
        "betp": _of_one("pignistic"),
        "prnpl": _of_one("plausibility_transform"),
        "nonspecificity": _of_one("specificity"),
        "deng_entropy": _of_one("entropy_deng"),
        "discount": _of_one("discount", 0.1),
        "condition": _of_one("condition", SET),
        "bel": _of_one("belief", SET),
        "pl": _of_one("plausibility", SET),
        "commonality": _of_one("commonality", SET),
    }
    return Peer(_single, lambda s: M(labels(s.n), s.by_mask), read, operations)


def _pyds():
    from pyds import MassFunction as M

    def read(x):
        return {to_mask(subset): v for subset, v in x.items()} if isinstance(x, M) else x

    operations = {
        "disjunctive": M.combine_disjunctive,
        "weight_of_conflict": lambda a, b: a.conflict(b) / np.log(2),
        "nonspecificity": _of_one("hartley_measure"),
        "condition": _of_one("condition", SET),
        "bel": _of_one("bel", SET),
        "pl": _of_one("pl", SET),
        "commonality": _of_one("q", SET),
    }
    return Peer(_single, lambda s: M(by_labels(s)), read, operations)


def _evidencelib():
    from evidencelib import Frame
    from evidencelib import MassFunction as M

    from benchmarks.adapters.evidencelib import _read

    def read(x):
        return _read(x) if isinstance(x, M) else in_frame_order(x) if isinstance(x, dict) else x

    operations = {name: getattr(M, name) for name in ("dubois_prade", "pcr5", "pcr6")}
    operations |= {name: _of_one(name) for name in ("dsmp", "nonspecificity", "deng_entropy")}
    operations |= {"jousselme": M.jousselme_distance, "discount": _of_one("discount", 0.9)}
    frames = {n: Frame.dst(labels(n)) for n in (2, 10, 24, 64, 65)}
    return Peer(
        lambda case: _single(case) and case.n in frames,
        lambda s: frames[s.n].mass(by_labels(s)),
        read,
        operations,
    )


def _torchbelief():
    import torch
    import torchbelief as tb

    frames = {1 << n: tb.Frame(n) for n in (2, 4, 10)}

    def of_two(function, **options):
        def run(a, b):
            result = function(a, b, frames[a.shape[1]], **options)
            return result[0] if isinstance(result, tuple) else result

        return run

    def of_one(function, *arguments):
        return of_two(lambda a, b, frame: function(a, *arguments, frame))

    rules = ("dempster", "conjunctive", "disjunctive", "yager", "conflict", "dubois_prade", "pcr5")
    operations = {name: of_two(getattr(tb, name)) for name in rules} | {
        "cautious": of_two(tb.cautious, normalise=False),
        "jousselme": of_two(tb.jousselme_distance),
        "betp": of_one(tb.pignistic),
        "prnpl": of_one(tb.plausibility_transform),
        "nonspecificity": of_one(tb.nonspecificity),
        "deng_entropy": of_one(tb.deng_entropy),
        "discount": of_one(tb.discount, 0.9),
        "condition": of_one(tb.condition, to_mask(SET)),
        "Pl table": of_one(tb.plausibility),
        "Commonality table": of_one(tb.commonality),
    }
    return Peer(
        lambda case: case.n <= 4 and case.batch <= 100,
        lambda s: torch.tensor(floors.table(s).T.copy()),
        lambda x: x.numpy().T,
        operations,
    )


def _sparse_torchbelief():
    from benchmarks.adapters.torchbelief import _masses, _read

    rules = ("conjunctive", "disjunctive", "yager", "dubois_prade", "dempster")
    operations = {name: lambda a, b, name=name: getattr(a, name)(b) for name in rules}
    operations |= {"betp": _of_one("pignistic"), "contour": _of_one("contour")}

    def read(x):
        x = x[0] if isinstance(x, tuple) else x
        return _read(x) if hasattr(x, "focal") else x.numpy()

    return Peer(lambda c: _single(c) and c.n < 63, lambda s: _masses(s)[0], read, operations)


def installed() -> dict[str, Peer]:
    """Return the peers that can be imported."""
    peers = {}
    for load in (_pybelief, _pyds, _evidencelib, _torchbelief, _sparse_torchbelief):
        with suppress(ModuleNotFoundError):
            peers[load.__name__.strip("_").replace("_", " ")] = load()
    return peers
