"""Measures, expected utilities and the later constructors on tensors: values and gradients."""

from fractions import Fraction

import numpy as np
import pytest
from array_api_compat import array_namespace

import belieflib as bl
from belieflib import DomainError, Mass, MassError, NeedsNumPyError, Probabilities
from tests.tensors.libraries import check, every_library, load, with_gradients

ABC = ["a", "b", "c"]
SETS = ["a", "b", ("b", "c"), ...]
POSITIVE = np.array([[0.4, 0.1, 0.2, 0.3], [0.1, 0.3, 0.35, 0.25]])
WITH_ZEROS = np.array([[0.5, 0, 0.2, 0.3], [0, 0.3, 0, 0.7]])
ROWS = np.array([[0.5, 0.3, 0.2], [0.1, 0, 0.9]])
UTILITIES = np.array([[3.0, -1, 0], [0, 1, 2.5]])
COUNTS = np.array([[5.0, 1, 0], [2, 7, 1], [0, 2, 4]])
PLAIN = Mass({"c": 0.5, ("a", "c"): 0.25, ...: 0.25}, ABC)


def shares(x):
    return x / array_namespace(x).sum(x, axis=-1, keepdims=True)


def mass(x, sets=SETS, frame=ABC):
    return Mass.from_arrays(sets, shares(x), frame)


@every_library
@pytest.mark.parametrize(
    "measure", [bl.nonspecificity, bl.deng_entropy, bl.jirousek_shenoy_entropy, bl.discord]
)
def test_entropies(name, measure):
    check(name, lambda x: measure(mass(x)), POSITIVE)
    check(name, lambda x: measure(mass(x, [(), *SETS[1:]])), POSITIVE[0])


@with_gradients
def test_entropies_have_a_finite_gradient_at_zero(name):
    def total(x):
        m = mass(x)
        return bl.deng_entropy(m) + bl.jirousek_shenoy_entropy(m) + bl.discord(m)

    values = np.array([[1.0, 0, 0, 0], [0, 0.3, 0, 0.7]])
    assert np.isfinite(load(name).gradient(total, np.ones(2), [values])).all()
    check(name, lambda x: bl.nonspecificity(mass(x)), WITH_ZEROS)


@every_library
@pytest.mark.parametrize(
    "measure", [bl.jousselme, bl.belief_interval_distance, bl.tessem, bl.weight_of_conflict]
)
def test_measures_of_two_masses(name, measure):
    check(name, lambda x, y: measure(mass(x), mass(y)), WITH_ZEROS, POSITIVE[1])
    check(name, lambda x: measure(PLAIN, mass(x)), WITH_ZEROS)


@every_library
def test_jousselme_on_many_singletons(name):
    alpha = 1 + np.random.default_rng(0).random((2, 3, 200)) ** 9 * 50

    def distance(x, y):
        return bl.jousselme(*(Mass.from_dirichlet(z, range(200)) for z in (x, y)))

    check(name, distance, *alpha)


@with_gradients
def test_a_distance_of_zero_has_a_gradient_of_zero(name):
    gradients = load(name).gradient(
        lambda x, y: bl.jousselme(mass(x), mass(y)), np.ones(2), [POSITIVE, POSITIVE]
    )
    assert not np.any(gradients)


@every_library
def test_tiny_numbers_in_float32(name):
    library = load(name)
    tiny = library.array(np.float32(1e-30) * np.ones((), np.float32))
    distance = bl.jousselme(Mass.simple("a", tiny, ABC), Mass.vacuous(ABC))
    assert library.numpy(distance) == pytest.approx(1e-30 / 2**0.5, rel=1e-5, abs=0)
    sure = library.array(np.array([1, 1e-30], np.float32))
    sources = [Mass.from_arrays([x, ...], sure, ABC) for x in "aabb"]
    expected = bl.weight_of_conflict(*(m.to_numpy() for m in sources))
    assert library.numpy(bl.weight_of_conflict(*sources)) == pytest.approx(expected, rel=1e-5)


@every_library
@pytest.mark.parametrize("part", ["lower", "pignistic", "upper"])
def test_expected_utilities(name, part):
    def expected(m, *arguments, **options):
        return getattr(bl.expected_utilities(m, *arguments, **options), part)

    check(name, lambda x, u, r: expected(mass(x), u, reject=r), WITH_ZEROS, UTILITIES, 0.5)
    check(name, lambda x: expected(mass(x, [(), *SETS[1:]]), {"go": [1, 0, 2]}), POSITIVE[0])
    check(name, lambda x: expected(mass(x), reject=Fraction(1, 2)), WITH_ZEROS)
    check(name, lambda u: expected(PLAIN, u), UTILITIES)


@every_library
def test_transforms_with_tensor_options(name):
    check(name, lambda x, w: bl.share(mass(x), w).to_array(), WITH_ZEROS, ROWS)
    check(name, lambda x, e: bl.dsmp(mass(x), e).to_array(), WITH_ZEROS, [0.1, 0.2])
    check(name, lambda e: bl.dsmp(PLAIN, e).to_array(), 0.1)


@every_library
def test_probabilities(name):
    check(name, lambda x: Probabilities(shares(x), ABC)["a", "b"], ROWS)
    check(name, lambda x: bl.pic(shares(x)), POSITIVE)
    library = load(name)
    flags = Probabilities(library.array(np.array([0.4, 0.2, 0.4])), ABC).is_best()
    assert library.numpy(flags).tolist() == [True, False, True]


@every_library
def test_dirichlet_parameters(name):
    check(name, lambda x: Mass.to_dirichlet(Mass.from_dirichlet(x, ABC)), 1 + ROWS)
    check(name, lambda x: Mass.to_dirichlet(mass(x, ["a", "c", ...])), ROWS)
    with pytest.raises(DomainError, match="other than Ω"):
        Mass.to_dirichlet(mass(load(name).array(POSITIVE)))


def test_dirichlet_parameters_undo_from_dirichlet():
    np.testing.assert_allclose(Mass.to_dirichlet(Mass.from_dirichlet(1 + ROWS, ABC)), 1 + ROWS)
    exact = [Fraction(5, 2), 1, 3]
    assert Mass.to_dirichlet(Mass.from_dirichlet(exact, ABC)).tolist() == exact
    assert Mass.to_dirichlet(Mass.vacuous(ABC)).tolist() == [1, 1, 1]
    with pytest.raises(DomainError, match=r"m\(Ω\) is 0"):
        Mass.to_dirichlet(Mass.simple("a", [0.5, 1], ABC))
    with pytest.raises(DomainError, match="one label"):
        Mass.to_dirichlet(Mass.vacuous(["a"]))


@every_library
@pytest.mark.parametrize("predicted", [1, [2, -1], [0, 1, -1, 2, 1]])
def test_from_confusion(name, predicted):
    def build(counts, prior, labels=predicted):
        return Mass.from_confusion(counts, labels, range(3), prior, nodata=-1).to_dense()

    def on_device(counts, prior):
        is_numpy = isinstance(counts, np.ndarray)
        return build(counts, prior, predicted if is_numpy else labels)

    labels = load(name).array(np.array(predicted))
    check(name, build, COUNTS, 2)
    check(name, on_device, COUNTS, 2)


@every_library
def test_consonant_masses(name):
    check(name, lambda x: Mass.from_likelihoods(x, ABC).to_dense(), ROWS)
    check(
        name,
        lambda x: Mass.from_possibility({"a": x[0, ...], "b": 1, "c": x[1, ...]}, ABC).to_dense(),
        ROWS,
    )
    check(
        name,
        lambda x: Mass.from_likelihoods(x * 0, ABC, on_total_conflict="vacuous")[...],
        ROWS,
    )
    check(name, lambda x: bl.inverse_pignistic(shares(x), ABC).to_dense(), ROWS)


@every_library
def test_tied_likelihoods_keep_the_gradient_of_the_contour(name):
    tied = [[1, 0.5, 0.5, 0.5], [0, 0, 2, 0]]
    check(name, lambda x: Mass.from_likelihoods(x, range(4)).contour(), tied)


@every_library
def test_bad_numbers_are_refused(name):
    array = load(name).array
    with pytest.raises(MassError, match="no label has possibility 1"):
        Mass.from_possibility(array(ROWS), ABC)
    with pytest.raises(MassError, match="every likelihood is 0"):
        Mass.from_likelihoods(array(0 * ROWS), ABC)
    with pytest.raises(NeedsNumPyError, match="more than 12 labels"):
        Mass.from_likelihoods(array(np.ones(13)), range(13))
    with pytest.raises(MassError, match="finite"):
        bl.expected_utilities(PLAIN, array(UTILITIES + np.inf))
