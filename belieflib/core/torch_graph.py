"""A call of belieflib as one step of the graph that `torch.compile` builds.

Only tensors and numbers may enter or leave such a step. So arguments and results are split into
those leaves and a template, which names everything else. The step runs the ordinary code on
tensors without values, and PyTorch compiles the operations that it sees.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np
import torch
from torch._C._dynamo.eval_frame import _FrameAction, _FrameExecStrategy, set_code_exec_strategy
from torch._dynamo import nonstrict_trace
from torch._subclasses.fake_tensor import fake_tensor_tls

from belieflib.core.compilable import MARKED
from belieflib.core.frame import Frame, Subset
from belieflib.core.mass import Mass, make_mass, storage_of
from belieflib.core.probabilities import Probabilities, labelled
from belieflib.core.queries import Each
from belieflib.kernels.storage import Packed
from belieflib.kernels.tensor import Tensor

# PyTorch reads a module's attributes as they are now, but a dict as it was when first seen.
_CONSTANTS = ModuleType("constants")
_COUNTER = itertools.count()
_OUTCOMES: dict[str, tuple[Any, str]] = {}
_SKIP_WITH_CALLEES = _FrameExecStrategy(_FrameAction.SKIP, _FrameAction.SKIP)

F = TypeVar("F")

_BUILDERS: dict[str, Any] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "range": lambda parts: range(*parts),
    "slice": lambda parts: slice(*parts),
    "marked": lambda parts: parts[0].original,
    "Frame": lambda parts: Frame(*parts),
    "Subset": lambda parts: Subset(*parts),
    "Each": lambda parts: Each(*parts),
    "Mass": lambda parts: make_mass(*parts),
    "Probabilities": lambda parts: labelled(*parts),
    "Tensor": lambda parts: Tensor(*parts),
    "Packed": lambda parts: Packed(parts[0], parts[1], parts[1].library.shape(parts[2])[:-1]),
}


def _run_while_compiling(function: F) -> F:
    """Have PyTorch call a function once, as it compiles, and treat the result as a constant."""
    torch.compiler.assume_constant_result(function)  # type: ignore[no-untyped-call]
    return function


def record_call(position: int, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Put a call of a marked function in the graph. PyTorch reads this, and never runs it."""
    _leave_unread()
    leaves: list[Any] = []
    call = _remember((position, _split((arguments, options), leaves)))
    results = _run(f"{call}", leaves)  # PyTorch cannot ask the type of a name it was handed
    template, failure = _outcome(call)
    if failure:  # Without `fullgraph`, PyTorch then makes the call in the ordinary way.
        torch._dynamo.graph_break(msg=failure)
    return _join(template, iter(results))


@_run_while_compiling
def _leave_unread() -> None:
    """Keep PyTorch out of the marked functions when it calls them between two graphs."""
    for target in MARKED:
        function = vars(target)["__init__"] if isinstance(target, type) else target
        set_code_exec_strategy(function.__code__, _SKIP_WITH_CALLEES)


@_run_while_compiling
def _remember(constant: Any) -> str:
    """Keep an object for as long as compiled code may need it, and return its name."""
    setattr(_CONSTANTS, name := f"constant{next(_COUNTER)}", constant)
    return name


@_run_while_compiling
def _outcome(call: str) -> tuple[Any, str]:
    """The template of a call's result, or the message of its error."""
    return _OUTCOMES[call]


@nonstrict_trace
def _run(call: str, leaves: list[Any]) -> list[Any]:
    position, template = getattr(_CONSTANTS, call)
    arguments, options = _join(template, map(_fixed, leaves))
    # A tensor that a user's rule holds would become a constant, and silently lose its gradient.
    fake_tensor_tls.allow_non_fake_inputs_override = False
    results: list[Any] = []
    try:
        _OUTCOMES[call] = _split(MARKED[position](*arguments, **options), results), ""
    except Exception as error:  # PyTorch would replace its message with one about types
        _OUTCOMES[call] = None, f"{type(error).__name__}: {error}"
    return results


def _fixed(leaf: Any) -> Any:
    """A number that PyTorch keeps as a symbol, as its value. Another value compiles again."""
    if isinstance(leaf, torch.SymInt):
        return int(leaf)
    return float(leaf) if isinstance(leaf, torch.SymFloat) else leaf


def _split(value: Any, leaves: list[Any]) -> Any:
    """Add a value's leaves to the list, and return its template: None, a name or a tuple."""
    kind, is_argument = type(value), torch.compiler.is_dynamo_compiling()
    parts: Any
    if isinstance(value, torch.Tensor) or (is_argument and kind in (int, float)):
        leaves.append(value)
        return None
    if is_argument and kind is np.ndarray:  # PyTorch has already taken its values away
        return _split(_like_earlier(torch.as_tensor(value), leaves), leaves)
    if is_argument and kind is Frame:  # it may have been built in the compiled function
        return "Frame", _remember(value.labels)
    if is_argument and kind is FunctionType:  # such as a rule for `combine`
        try:
            return "marked", _remember(value._torchdynamo_inline)
        except AttributeError:
            return _remember(value)
    if kind in (tuple, list, set, frozenset):
        parts = value
    elif kind is dict:
        parts = value.items()
    elif kind in (range, slice):
        parts = value.start, value.stop, value.step
    elif kind is Subset:
        parts = value.frame, value.mask
    elif kind is Each:
        parts = (value.labels,)
    elif kind is Mass:
        parts = storage_of(value), value.frame
    elif kind is Probabilities:
        parts = value._values, value.frame
    elif kind is Tensor:
        parts = value.array, value.library, value.scaled
    elif kind is Packed and type(value.values) is Tensor:
        # An empty tensor carries the batch's shape, whose sides may then vary between calls.
        parts = value.sets, value.values, value.values.array.new_empty((*value.shape, 0))
    else:
        return _remember(value)
    return kind.__name__, *[_split(part, leaves) for part in parts]


def _like_earlier(array: torch.Tensor, leaves: list[Any]) -> torch.Tensor:
    """Give NumPy's floats the dtype and device of the call's tensors, as an ordinary call does."""
    for leaf in leaves:
        if isinstance(leaf, torch.Tensor) and leaf.is_floating_point():
            return array.to(leaf if array.is_floating_point() else leaf.device)
    return array


def _join(template: Any, leaves: Iterator[Any]) -> Any:
    """Build the value that `_split` took apart."""
    if template is None:
        return next(leaves)
    if isinstance(template, str):
        return getattr(_CONSTANTS, template)
    return _BUILDERS[template[0]]([_join(part, leaves) for part in template[1:]])
