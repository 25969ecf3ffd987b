"""Extension, marginals, refinement and coarsening, against moving each set by hand."""

import numpy as np
import pytest

from belieflib import (
    FrameError,
    Mass,
    ProductFrame,
    UsageError,
    coarsen,
    marginal,
    refine,
    vacuous_extension,
)
from tests import oracle
from tests.helpers import assert_mass, build, every_number, random_mass, tolerance

# A few sets and many, on up to 64 labels and on more.
sizes = pytest.mark.parametrize(("n", "count"), [(3, 5), (3, 40), (12, 5), (12, 40)])
XY = ProductFrame({"x": [0, 1], "y": [0, 1]})
M = Mass.simple(0, 0.5, [0, 1])


def drawn(labels, count, density=0.3, seed=0):
    rng = np.random.default_rng(seed)
    return random_mass(rng, labels, count, density=density, allow_empty=True)


def three_variables(n):
    return ProductFrame({"x": range(n), "y": ["a", "b"], "z": range(3)})


@every_number
@sizes
def test_extension_and_back(number, n, count):
    frame, own = three_variables(n), ProductFrame({"z": [2, 0, 1], "x": range(n)})
    mass = drawn(own, count)
    extended = vacuous_extension(build(mass, own, number), frame)
    expected = oracle.image(mass, lambda s: (w for w in frame if (w[2], w[0]) in s))
    assert_mass(extended, expected, tolerance(number))
    assert_mass(marginal(extended, ("z", "x")), mass, tolerance(number))


@every_number
@sizes
def test_marginals(number, n, count):
    frame = three_variables(n)
    mass = drawn(frame, count, 3 / len(frame))
    views = {"x": lambda w: w[0], ("y",): lambda w: w[1:2], ("z", "y", "x"): lambda w: w[::-1]}
    for names, view in views.items():
        expected = oracle.image(mass, lambda s, view=view: map(view, s))
        assert_mass(marginal(build(mass, frame, number), names), expected, tolerance(number))


@every_number
@sizes
def test_refining_and_coarsening(number, n, count):
    labels = range(2 * n)
    parts = {i: [(i, j) for j in range(1 + i % 9)] for i in labels[1:]}
    mass = drawn(labels, count)
    fine = refine(build(mass, labels, number), parts)
    expected = oracle.image(mass, lambda s: (x for i in s for x in parts.get(i, [i])))
    assert_mass(fine, expected, tolerance(number))
    assert_mass(coarsen(fine, parts), mass, tolerance(number))
    ragged = drawn(fine.frame, count, 0.1)
    expected = oracle.image(ragged, lambda s: (x and x[0] for x in s))
    assert_mass(coarsen(build(ragged, fine.frame, number), parts), expected, tolerance(number))


@pytest.mark.parametrize(
    "move",
    [
        lambda m: marginal(m, "z"),
        lambda m: vacuous_extension(m, ProductFrame({"w": [0, 1], **m.frame.variables})),
        lambda m: refine(m, {(0, "a", 0): ["p", "q"]}),
        lambda m: coarsen(m, {"first": m.frame.where({"x": 0})}),
    ],
)
def test_batches_and_full_tables_move_as_their_elements_do(move):
    frame = three_variables(1)
    tables = np.random.default_rng(0).dirichlet(np.ones(64), 3)
    result = move(Mass.from_dense(tables, frame))
    for i, table in enumerate(tables):
        single = Mass({frame.from_mask(mask): x for mask, x in enumerate(table)}, frame)
        assert_mass(result.at[i], move(single))


def test_a_plain_frame_is_matched_to_its_variables():
    assert vacuous_extension(M, XY, "y")[{(0, 0), (1, 0)}] == 0.5
    frame = ProductFrame({"x": ["a"], "y": [1, 0]})
    assert vacuous_extension(M, frame)["a", 0] == 0.5
    pairs = Mass.simple((0, 1), 0.75, list(XY))
    assert vacuous_extension(pairs, XY, ("y", "x"))[1, 0] == 0.75


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: vacuous_extension(M, XY), FrameError, "say which variable"),
        (lambda: vacuous_extension(M, XY, "w"), FrameError, "no variable 'w'"),
        (lambda: vacuous_extension(M, M.frame), UsageError, "needs a ProductFrame"),
        (lambda: marginal(M, "x"), UsageError, "needs a ProductFrame"),
        (lambda: marginal(Mass({...: 1}, XY), {"x", "y"}), UsageError, "need an order"),
        (lambda: marginal(Mass({...: 1}, XY), iter("xy")), UsageError, "not as an iterator"),
        (lambda: marginal(Mass({...: 1}, XY), ("x", "x")), FrameError, "named twice"),
        (lambda: refine(M, [0]), UsageError, "give a mapping"),
        (lambda: refine(M, {0: [1, 2]}), FrameError, "twice"),
        (lambda: refine(M, {0: []}), FrameError, "at least one label"),
        (lambda: coarsen(M, [{0, 1}]), UsageError, "give a mapping"),
        (lambda: coarsen(M, {"a": 0, "b": {0, 1}}), FrameError, "in two parts"),
        (lambda: coarsen(M, {"a": ()}), FrameError, "has no labels"),
        (lambda: coarsen(M, {1: 0}), FrameError, "a label that stays"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("length", [2, 3, 4])
@pytest.mark.parametrize("merged", ["ab", "bc"])
def test_short_and_long_batches_are_coarsened_as_their_elements_are(length, merged):
    values = np.random.default_rng(length).dirichlet(np.ones(3), length)
    batch, parts = Mass.from_arrays(["a", "b", ...], values, list("abc")), {"x": set(merged)}
    for result, element in zip(coarsen(batch, parts).unstack(), batch.unstack(), strict=True):
        assert result.isclose(coarsen(element, parts))
