"""The array libraries under test, and the checks that every differentiable operation gets."""

from typing import Any, NamedTuple

import numpy as np
import pytest

NAMES = ["array_api_strict", "torch", "jax"]
every_library = pytest.mark.parametrize("name", NAMES)
with_gradients = pytest.mark.parametrize("name", NAMES[1:])


class Library(NamedTuple):
    module: Any
    array: Any  # makes one of the library's arrays from NumPy's, of the same dtype
    numpy: Any
    gradient: Any  # of a function that gives an array, weighted and summed, at NumPy arrays


def load(name):
    """The library, or a skip. The strict one uses its second device, which refuses host copies."""
    module = pytest.importorskip(name)
    if name == "torch":

        def gradient(function, weights, arrays):
            given = [module.tensor(x, requires_grad=True) for x in arrays]
            total = (function(*given) * module.tensor(weights)).sum()
            parts = module.autograd.grad(total, given, materialize_grads=True)
            return [part.numpy() for part in parts]

        return Library(module, module.tensor, lambda x: x.detach().numpy(), gradient)
    if name == "jax":
        module.config.update("jax_enable_x64", True)

        def gradient(function, weights, arrays):
            # One compilation is quicker than one for each operation, and tests tracing too.
            return module.jit(module.grad(lambda given: (function(*given) * weights).sum()))(arrays)

        return Library(module, module.numpy.asarray, np.asarray, gradient)
    return Library(
        module,
        lambda x: module.asarray(x, device=module.Device("device1")),
        lambda x: np.asarray(x.to_device(module.Device("CPU_DEVICE"))),
        None,
    )


def check(name, function, *arrays, step=1e-7):
    """Check a function of float64 arrays: its value against NumPy's, and its gradient against
    finite differences on NumPy. Inputs are only ever increased, so they may be exactly 0."""
    library, arrays = load(name), [np.asarray(x, float) for x in arrays]
    expected, given = np.asarray(function(*arrays)), list(map(library.array, arrays))
    result = (library.module.jit(function) if name == "jax" else function)(*given)
    assert type(result) is type(given[0])
    assert (result.dtype, result.device) == (given[0].dtype, given[0].device)
    assert tuple(result.shape) == expected.shape
    np.testing.assert_allclose(library.numpy(result), expected, rtol=1e-9, atol=1e-12)
    if library.gradient is None:
        return
    rng = np.random.default_rng(0)
    weights, directions = rng.normal(size=expected.shape), 3
    gradients = library.gradient(function, weights, arrays)
    assert all(np.isfinite(gradient).all() for gradient in gradients)
    for _ in range(directions):
        moves = [rng.random(x.shape) for x in arrays]
        moved = function(*(x + step * move for x, move in zip(arrays, moves, strict=True)))
        slope = sum((g * move).sum() for g, move in zip(gradients, moves, strict=True))
        difference = ((np.asarray(moved) - expected) * weights).sum() / step
        assert float(slope) == pytest.approx(difference, rel=1e-3, abs=1e-4)
