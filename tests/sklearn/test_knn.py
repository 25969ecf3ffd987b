"""EvidentialKNN, against a search of all points and Dempster's rule on frozensets."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.neighbors import VALID_METRICS, KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from belieflib import BeliefError, Mass, combine
from belieflib.sklearn import EvidentialKNN
from belieflib.sklearn.knn_fit import PenalisedLogLoss
from belieflib.sklearn.neighbours import MOST_ROWS, Neighbours
from belieflib.sklearn.spreads import MOST_POINTS
from tests import oracle
from tests.helpers import assert_mass, assert_values

RNG = np.random.default_rng(0)
Y = np.array(list("abc") * 10)
X = RNG.normal(size=(30, 2)) * np.tile([[1], [2], [0.5]], (10, 1))
QUERIES = np.vstack([RNG.normal(size=(5, 2)), X[:1]])
Unfitted = partial(EvidentialKNN, alpha=0.95, gamma="spread")


def brute_force(query, k, alpha=0.95, beta=1, distance=math.dist):
    frame = frozenset("abc")
    fused = {frame: Fraction(1)}
    for d, label in sorted(zip((distance(query, x) for x in X), Y.tolist(), strict=True))[:k]:
        spread = fmean(distance(*pair) for pair in combinations(X[label == Y], 2))
        support = Fraction(Decimal(alpha) * Decimal(-((d / spread) ** beta)).exp())
        fused = oracle.dempster([fused, {frozenset(label): support, frame: 1 - support}])
    return fused


@pytest.mark.parametrize(("k", "alpha", "beta"), [(1, 0.95, 1), (5, 0.95, 1), (12, 0.6, 2)])
def test_against_brute_force(k, alpha, beta):
    knn = Unfitted(k, alpha=alpha, beta=beta).fit(X, Y)
    masses, proba, labels = (f(QUERIES) for f in (knn.predict_mass, knn.predict_proba, knn.predict))
    for row, query in enumerate(QUERIES):
        expected = brute_force(query, k, alpha, beta)
        assert_mass(masses.at[row], expected)
        betp = oracle.betp(expected, "abc")
        assert_values(proba[row], [betp[label] for label in "abc"])
        assert labels[row] == max(betp, key=betp.get)


@pytest.mark.parametrize("reach", [150, 700, 900, 3000])
def test_far_points_keep_their_tiny_masses_and_their_class(reach):
    knn, query = Unfitted(8).fit(X, Y), [reach, -reach / 3]
    expected = brute_force(query, 8)
    assert_mass(knn.predict_mass([query]).at[0], expected, rel=Fraction(1, 10**9))
    best = max("abc", key=lambda label: expected.get(frozenset(label), 0))
    assert knn.predict([query])[0] == best != "a"
    assert knn.predict_set([query], "interval_dominance")[0] == set("abc")


def test_a_query_past_every_range_is_ignorance():
    knn = Unfitted(beta=4).fit(X, Y)
    assert knn.predict_mass([[1e100, 0]])[...].tolist() == [1]


@pytest.mark.parametrize("each", [50, 2000])
def test_many_duplicates_do_not_underflow(each):
    labels = ["a"] * each + ["b"] * (each + 1)
    knn = Unfitted(len(labels)).fit(np.zeros((len(labels), 1)), labels)
    doubt = 1 - Fraction(0.95)
    weights = {"a": doubt**-each - 1, "b": doubt ** -(each + 1) - 1, "ab": 1}
    expected = {frozenset(s): weight / sum(weights.values()) for s, weight in weights.items()}
    assert_mass(knn.predict_mass([[0]]).at[0], expected, rel=Fraction(1, 10**9))
    assert knn.predict([[0]]).tolist() == ["b"]


def test_it_is_dempsters_rule_on_the_neighbours_votes():
    knn = Unfitted(len(X), gamma=[1, 2, 3]).fit(X, Y)
    support = 0.95 * np.exp(-np.tile([1, 2, 3], 10) * cdist(QUERIES, X))
    votes = Mass.from_votes(Y, support, list("abc"))
    assert knn.predict_mass(QUERIES).isclose(combine(votes, axis=1))


def test_other_metrics_and_inputs():
    expected = brute_force(QUERIES[0], 5, distance=lambda a, b: abs(a - b).sum())
    for knn, data, queries in [
        (Unfitted(p=1), X, QUERIES),
        (Unfitted(metric="manhattan", n_jobs=2), csr_array(X), csr_array(QUERIES)),
        (Unfitted(metric="precomputed"), *(cdist(x, X, "cityblock") for x in (X, QUERIES))),
    ]:
        assert_mass(knn.fit(data, Y).predict_mass(queries).at[0], expected)


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e7)])
def test_units_do_not_matter(scale, shift):
    moved = EvidentialKNN(beta=2).fit(X * scale + shift, Y).predict_mass(QUERIES * scale + shift)
    assert moved.isclose(EvidentialKNN(beta=2).fit(X, Y).predict_mass(QUERIES), rel_tol=1e-5)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_class_without_spread_borrows_one(form):
    points = form([[0, 0], [2, 0], [0, 1], [4, 1], [9, 9], *[[0.1, 0.7]] * 3])
    knn = Unfitted(1).fit(points, list("aabbcddd"))
    assert knn.gamma_ == pytest.approx([1 / 2, 1 / 4, 1 / 3, 1 / 3])
    assert Unfitted(1).fit([[0], [4]], ["a", "b"]).gamma_.tolist() == [0.25, 0.25]


@pytest.mark.parametrize(("count", "rel"), [(MOST_POINTS, 1e-9), (2 * MOST_POINTS, 0.05)])
def test_the_spread_of_a_large_class(count, rel):
    points = np.sort(np.random.default_rng(1).normal(size=(count, 3)), axis=0)
    knn = Unfitted().fit(points, np.zeros(count))
    assert 1 / knn.gamma_[0] == pytest.approx(pdist(points).mean(), rel=rel)


def test_a_thousand_classes_over_several_blocks():
    points, labels = np.arange(3000.0)[:, None], np.arange(3000) // 3
    knn = EvidentialKNN(4, probability="PrPl").fit(points, labels)
    queries = points[1::5]
    assert knn.predict(queries).tolist() == labels[1::5].tolist()
    assert knn.predict_proba(queries).argmax(1).tolist() == labels[1::5].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1}, "alpha must be"),
        ({"beta": 0}, "beta must be"),
        ({"gamma": -1}, "gamma must be"),
        ({"gamma": "auto"}, "spread"),
        ({"gamma": [1, 2]}, "one for each class"),
        ({"probability": "PIC"}, "not a transform"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(BeliefError, match=message):
        EvidentialKNN(**options).fit(X, Y)


@pytest.mark.parametrize("share", [1 / 4, 1])
def test_the_gradient_against_finite_differences(share):
    rng = np.random.default_rng(2)
    distances = rng.exponential(size=(40, 6))
    distances[:3, 0] = 0, np.inf, np.nan
    neighbours = Neighbours(distances, rng.integers(3, size=(40, 6)))
    loss = PenalisedLogLoss(neighbours, rng.integers(4, size=40), np.arange(1, 5) / 3, 1.5, share)
    for at in rng.normal(size=(3, 5)):
        assert loss(at)[1] == pytest.approx(approx_fprime(at, lambda x: loss(x)[0]), abs=1e-6)


@pytest.mark.parametrize("probability", ["BetP", "PrNPl", "PrPl"])
def test_held_out_chances_are_those_of_fits_without_each_row(probability):
    knn = EvidentialKNN(probability=probability).fit(X[:9], Y[:9])
    assert len(knn._held_out_chances) == 9
    knn.fit(X, Y)
    given = EvidentialKNN(alpha=knn.alpha_, gamma=knn.gamma_, probability=probability)
    expected = [
        given.fit(np.delete(X, i, 0), np.delete(Y, i)).predict_proba(X[[i]])[0, i % 3]
        for i in range(len(X))
    ]
    assert knn._held_out_chances == pytest.approx(expected)
    assert given.fit(X, Y)._held_out_chances == pytest.approx(expected)


@pytest.mark.parametrize("probability", ["BetP", "PrNPl"])
def test_the_fit_minimises_the_held_out_loss_of_its_transform(probability):
    def loss(alpha):
        knn = Unfitted(alpha=alpha, probability=probability).fit(X, Y)
        pull = math.log(alpha / (1 - alpha) / 19) ** 2 / 8
        return pull - np.log(knn._held_out_chances).sum()

    best = Unfitted(alpha=None, probability=probability).fit(X, Y).alpha_
    assert loss(best) < min(loss(best - 0.002), loss(best + 0.002))


def test_a_given_value_is_kept_and_the_other_is_fitted():
    knn = EvidentialKNN(alpha=0.9).fit(X, Y)
    assert knn.alpha_ == 0.9
    assert (knn.gamma_ > Unfitted().fit(X, Y).gamma_).any()
    knn = EvidentialKNN(gamma=[0, 2, 3]).fit(X, Y)
    assert knn.gamma_.tolist() == [0, 2, 3]
    assert knn.alpha_ < 0.9


@pytest.mark.parametrize("copies", [1, 2])
def test_the_fit_cures_overconfidence_and_keeps_ignorance(copies):
    points, labels = make_classification(1200, 6, flip_y=0.2, random_state=0)
    train = points[:600].repeat(copies, 0), labels[:600].repeat(copies)
    fitted, unfitted, plain = (
        model(25).fit(*train) for model in (EvidentialKNN, Unfitted, KNeighborsClassifier)
    )
    losses = [log_loss(labels[600:], m.predict_proba(points[600:])) for m in (fitted, unfitted)]
    assert losses[0] < 0.6 * losses[1]
    assert losses[0] < 1.1 * log_loss(labels[600:], plain.predict_proba(points[600:]))
    assert fitted.predict_mass(points[:1] + 30)[...] > 0.999


@pytest.mark.parametrize(
    ("points", "labels"),
    [([0], "a"), ([0, 1], "ab"), ([0, 1, 2], "aaa"), ([0, 1, 5], "aab"), ([0] * 900, "ab" * 450)],
)
def test_tiny_and_degenerate_data(points, labels):
    points = np.array(points)[:, None]
    knn = EvidentialKNN(len(points)).fit(points, list(labels))
    assert 0 < knn.alpha_ < 1
    assert (knn.predict_proba(points) > 0).all()
    assert len(knn._held_out_chances) == (len(points) if len(points) > 1 else 0)
    assert knn.predict_mass([[1000]])[...] == pytest.approx(1)


def test_more_neighbours_than_rows_fail_only_to_predict():
    knn = EvidentialKNN(31).fit(X, Y)
    with pytest.raises(ValueError, match="n_neighbors <= n_samples_fit"):
        knn.predict(QUERIES)


def test_large_data_is_sampled():
    points = np.random.default_rng(3).normal(size=(2 * MOST_ROWS, 2))
    assert len(EvidentialKNN().fit(points, points[:, 0] > 0)._held_out_chances) == MOST_ROWS


def chessboard(a, b):
    return abs(a - b).max()


BOOLEAN = {"dice", "jaccard", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath"}
BOOLEAN |= {"yule", "hamming"}
METRIC_PARAMS = {
    "mahalanobis": [{"VI": np.diag([1.0, 2])}, {"V": np.diag([1.0, 2])}],
    "seuclidean": [{"V": np.array([1.0, 2])}],
    "minkowski": [None, {"w": np.array([1.0, 2])}],
    "pyfunc": [{"func": chessboard}],
}


@pytest.mark.filterwarnings("ignore:Parameter p is found")
@pytest.mark.parametrize(
    ("algorithm", "metric", "params"),
    [
        (algorithm, metric, params)
        for algorithm, names in VALID_METRICS.items()
        for metric in [*sorted(set(names) - {"precomputed"}), chessboard]
        for params in METRIC_PARAMS.get(metric, [None])
        if (algorithm, metric) != ("kd_tree", chessboard)
    ],
)
def test_every_metric(algorithm, metric, params):
    points = X / 4
    if metric in BOOLEAN:
        points = np.random.default_rng(4).random((30, 12)) < 0.5
    elif metric == "nan_euclidean":
        points[0, 0] = points[3, 1] = np.nan
    options = {"algorithm": algorithm, "metric": metric, "metric_params": params}
    try:
        expected = KNeighborsClassifier(1, **options).fit(points, Y).predict(points)
    except (TypeError, ValueError):
        pytest.skip("scikit-learn refuses it too")
    knn = EvidentialKNN(1, **options).fit(points, Y)
    assert knn.predict(points).tolist() == expected.tolist()
    assert np.isfinite([*knn.gamma_, *knn._held_out_chances]).all()


@pytest.mark.parametrize("stored", [5, 6, 30])
def test_sparse_graphs(stored):
    def on_graph(**options):
        graph = KNeighborsTransformer(n_neighbors=stored - 1)  # it stores each row's self too
        return make_pipeline(graph, EvidentialKNN(metric="precomputed", **options)).fit(X, Y)

    fitted = on_graph()
    dense = EvidentialKNN(alpha=fitted[-1].alpha_, gamma=fitted[-1].gamma_).fit(X, Y)
    assert fitted.predict_proba(QUERIES) == pytest.approx(dense.predict_proba(QUERIES))
    dense.set_params(n_neighbors=min(5, stored - 1)).fit(X, Y)
    assert fitted[-1]._held_out_chances == pytest.approx(dense._held_out_chances)
    if stored == len(X):
        assert fitted[-1].gamma_ == pytest.approx(EvidentialKNN().fit(X, Y).gamma_, rel=1e-5)
