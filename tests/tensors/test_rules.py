"""The rules on tensors: their values against NumPy's, and their gradients."""

import numpy as np
import pytest

import belieflib as bl
from belieflib import Mass, combine, combine_contours
from belieflib.kernels import limits
from tests.tensors.libraries import check, every_library, load, with_gradients

FRAME = ["a", "b", "c"]
SIMPLE = ["a", "b", "c", ...]
GENERAL = ["a", ("a", "b"), ("b", "c"), ...]
ON_HOST = Mass({"b": 0.25, ("a", "c"): 0.35, ...: 0.4}, FRAME)
eagerly = pytest.mark.parametrize("name", ["array_api_strict", "torch"])


def drawn(*shape, seed=0):
    return np.random.default_rng(seed).random(shape) + 0.1


def mass(x, sets=SIMPLE, frame=FRAME):
    """Divide by the sum, so that a finite difference is still a mass."""
    total = x.sum(-1) if hasattr(x, "sum") else x.__array_namespace__().sum(x, axis=-1)
    return Mass.from_arrays(sets, x / total[..., None], frame)


@every_library
@pytest.mark.parametrize("rule", ["dubois_prade", "pcr6", "murphy", "cautious"])
def test_three_sources_with_one_on_the_host_and_masses_of_zero(name, rule):
    x, y = drawn(2, 4), drawn(2, 4, seed=1)
    x[0, 1] = y[1, 0] = 0
    check(
        name, lambda x, y: Mass.to_dense(combine([ON_HOST, mass(x), mass(y, GENERAL)], rule)), x, y
    )


@eagerly
@pytest.mark.parametrize("rule", ["dubois_prade", "pcr6"])
@pytest.mark.parametrize("sets", [SIMPLE, [(), "a", "b", ...]])
def test_conflict_between_masses_that_are_both_zero(name, rule, sets):
    x, y = drawn(2, 4), drawn(2, 4, seed=1)
    x[0, 1] = y[0, 2] = 0
    check(name, lambda x, y: Mass.to_dense(combine([mass(x, sets), mass(y, sets)], rule)), x, y)
    source = mass(load(name).array(x), sets)
    assert any(not s for s in combine([source, source], rule).focal_sets) == (sets is not SIMPLE)


@every_library
def test_pcr6_by_integrating(name, monkeypatch):
    monkeypatch.setattr(limits, "FEW_TUPLES", 0)
    x = drawn(3, 2, 4)
    x[:, 0, 0] = 0
    x[:, 1, :2] = 1e-6
    check(name, lambda x: Mass.to_dense(combine(mass(x), "pcr6", axis=0)), x)


@with_gradients
def test_pcr6_has_a_gradient_at_tiny_masses_in_float32(name):
    x = np.array([[1e-25, 1e-25, 0.5, 0.5]] * 2, np.float32)
    function = lambda x: combine(mass(x), "pcr6", axis=0).singletons()  # noqa: E731
    assert np.isfinite(load(name).gradient(function, np.arange(3, dtype="f"), [x])[0]).all()


@every_library
@pytest.mark.parametrize(
    ("rule", "sequential"), [("average", False), ("average", True), ("murphy", False)]
)
def test_weights_may_be_tensors(name, rule, sequential):
    def fused(x, w):
        return Mass.to_dense(combine(mass(x), rule, axis=0, weights=w, sequential=sequential))

    check(name, fused, drawn(3, 2, 4), [0.5, 0, 2])


@every_library
def test_evidential_reasoning_in_weights_and_reliabilities(name):
    def fused(x, w, r):
        sources = [mass(x), ON_HOST]
        return Mass.to_dense(bl.evidential_reasoning(*sources, weights=[w, 0.5], reliabilities=r))

    check(name, fused, drawn(2, 4), [0, 0.7], [0.9, 0])


@eagerly
def test_only_the_weights_are_tensors(name):
    sources = [ON_HOST, Mass.simple("a", 0.5, FRAME)]
    check(name, lambda w: Mass.to_dense(bl.average(*sources, weights=w)), [1, 3])
    check(name, lambda w: Mass.to_dense(bl.evidential_reasoning(*sources, weights=w)), [0.25, 0.75])


@eagerly
def test_bad_weights_are_refused(name):
    array, sources = load(name).array, [ON_HOST, ON_HOST]
    with pytest.raises(bl.MassError, match="all 0"):
        bl.average(*sources, weights=array(np.zeros(2)))
    with pytest.raises(bl.MassError, match=r"sum to 1\.4"):
        bl.evidential_reasoning(*sources, weights=array(np.full(2, 0.7)))
    with pytest.raises(bl.DomainError, match="weight 0 and reliability 1"):
        bl.evidential_reasoning(*sources, weights=array(np.arange(2.0)), reliabilities=1)


@eagerly
@pytest.mark.parametrize("sets", [[...], ["a", ...], SIMPLE, [(), "a", "b", ...]])
def test_cautious_on_few_sets(name, sets):
    check(
        name,
        lambda x: Mass.to_dense(combine(mass(x, sets), "cautious", axis=0)),
        drawn(2, len(sets)),
    )


@eagerly
def test_cautious_again_on_its_own_result(name):
    def fused(x, y):
        return Mass.to_dense(bl.cautious(bl.cautious(mass(x), mass(y, GENERAL)), ON_HOST))

    check(name, fused, drawn(4), drawn(4, seed=1))


@eagerly
def test_cautious_needs_mass_on_the_frame(name):
    with pytest.raises(bl.DomainError, match="is 0"):
        bl.cautious(mass(load(name).array(np.array([1.0, 1, 1, 0]))), ON_HOST)


@eagerly
def test_cautious_on_many_classes_can_be_normalised_in_float32(name):
    library, labels, x = load(name), list(range(300)), drawn(2, 301) ** 4
    x[:, -1] = 1e-3

    def fused(x):
        joint = combine(mass(x, [*labels, ...], labels), "cautious", axis=0)
        return joint.normalize().singletons()

    odds = (x[:, :-1] / x[:, -1:]).max(0)
    result = library.numpy(fused(library.array(x.astype(np.float32))))
    np.testing.assert_allclose(result, odds / (1 + odds.sum()), rtol=1e-4)


@every_library
def test_contours_with_a_plausibility_of_zero(name):
    x = drawn(2, 4)
    x[0, 0] = x[0, 3] = 0
    check(name, lambda x: combine_contours([ON_HOST, mass(x), mass(x, GENERAL)]).to_array(), x)


@eagerly
def test_contours_in_total_conflict(name):
    library = load(name)
    batch = mass(library.array(np.eye(4)[[[0, 0], [0, 1]]]))
    with pytest.raises(bl.TotalConflictError) as caught:
        combine_contours(batch, axis=0)
    assert (caught.value.index, caught.value.sources) == ((1,), (0, 1))
    result = combine_contours(batch, axis=0, on_total_conflict="vacuous").to_array()
    np.testing.assert_allclose(library.numpy(result), [[1, 0, 0], [1 / 3] * 3])


LONG = {
    "contours": lambda m: combine_contours(m, axis=0).to_array(),
    "dempster": lambda m: combine(m, axis=0).singletons(),
}


@eagerly
@pytest.mark.parametrize("way", LONG)
@pytest.mark.parametrize("count", [limits.LONG_AXIS, limits.LONG_AXIS + 1])
def test_on_both_sides_of_a_long_axis(name, way, count):
    check(name, lambda x: LONG[way](mass(x)), drawn(count, 4))


@eagerly
@pytest.mark.parametrize("way", LONG)
def test_thousands_of_sources_in_float32(name, way):
    # Each half all but rules out the label that the other half supports.
    library = load(name)
    x = np.repeat([[0.9, 0, 0, 0.1], [0, 0.9, 0, 0.1], [0.5, 0, 0, 0.5]], [1500, 1500, 1], 0)
    short = x.astype(np.float32)
    result = library.numpy(LONG[way](mass(library.array(short))))
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, [2 / 3, 1 / 3, 0], atol=1e-3)
    if library.gradient:
        arguments = lambda x: LONG[way](mass(x)), np.arange(3.0)
        (rough,), (fine,) = (library.gradient(*arguments, [y]) for y in (short, x))
        np.testing.assert_allclose(rough, fine, rtol=1e-2, atol=1e-3)


@eagerly
@pytest.mark.parametrize("rule", ["yager", "pcr6", "dubois_prade", "murphy", "cautious"])
def test_in_turn_along_an_axis(name, rule):
    check(
        name,
        lambda x: Mass.to_dense(combine(mass(x), rule, axis=1, sequential=True)),
        drawn(2, 3, 4),
    )


@eagerly
def test_the_cautious_rule_on_full_tables(name):
    def job(tables):
        return combine(Mass.from_dense(tables, range(2)), "cautious", axis=0).to_dense()

    check(name, job, np.random.default_rng(0).dirichlet(np.ones(4), (2, 3)))
