"""One module a library. An adapter's method takes a row's plain data and returns a Job."""

from pkgutil import resolve_name
from typing import Any

SUBJECT = "belieflib"

_ADAPTERS = {
    SUBJECT: "belieflib:Belieflib",
    "evidencelib": "evidencelib:Evidencelib",
    "evtools": "evtools:Objects",
    "evtools, arrays": "evtools:Arrays",
    "numpy, uniforms alone": "numpy:Uniforms",
    "pybelief": "pybelief:Pybelief",
    "pybelief, given masks": "pybelief:GivenMasks",
    "pyds": "pyds:Pyds",
    "pyds, importance sampling": "pyds:ImportanceSampling",
    "torchbelief": "torchbelief:Dense",
    "torchbelief, compiled": "torchbelief:CompiledDense",
    "torchbelief, sparse": "torchbelief:Sparse",
    "torchbelief, sparse compiled": "torchbelief:CompiledSparse",
}


def load(name: str) -> Any:
    """Return an adapter. Raise ModuleNotFoundError if its library is not installed."""
    return resolve_name(f"{__name__}.{_ADAPTERS[name]}")()
