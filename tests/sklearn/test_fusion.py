"""EvidentialFusionClassifier, against the oracle and as people use it."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from belieflib import BeliefError, Mass, MassError, TotalConflictError, betp, conflict, is_vacuous
from belieflib.sklearn import EvidentialFusionClassifier as Fusion
from belieflib.sklearn import EvidentialKNN
from tests import oracle
from tests.helpers import assert_mass, assert_values

X, Y = load_iris(return_X_y=True)
NAN = float("nan")
BAYES, TREE = ("bayes", GaussianNB()), ("tree", DecisionTreeClassifier(random_state=0))


class Recorded(ClassifierMixin, BaseEstimator):
    """Gives row i of its table to the input [i]."""

    def __init__(self, classes, table):
        self.classes, self.table = classes, table

    def fit(self, X, y):
        self.classes_ = np.array(list(self.classes))
        return self

    def predict_proba(self, X):
        return np.asarray(self.table)[np.asarray(X, int)[:, 0]]


def fusion_of(*tables, **options):
    """A fitted fusion of (classes, table) pairs, and the inputs for all their rows."""
    members = [(f"m{i}", Recorded(*table)) for i, table in enumerate(tables)]
    fusion = Fusion(members, **{"reliability": 0.95, **options}).fit([[0]], list(tables[0][0])[:1])
    return fusion, np.arange(len(tables[0][1]))[:, None]


@pytest.mark.parametrize(
    ("rule", "probability"),
    [("dempster", "betp"), ("yager", "prpl"), ("pcr6", "dsmp"), ("dubois_prade", "prbel")],
)
def test_against_the_oracle(rule, probability):
    tables = np.random.default_rng(0).multinomial(16, [0.5, 0.3, 0.2], (3, 6)) / 16
    orders, trust = ["abc", "cab", "abc"], [0.75, 0.5, 0.875]
    pairs = zip(orders, tables, strict=True)
    fusion, rows = fusion_of(*pairs, rule=rule, probability=probability, reliability=trust)
    masses, proba, sets = (
        f(rows) for f in (fusion.predict_mass, fusion.predict_proba, fusion.predict_set)
    )
    for row in range(len(rows)):
        sources = []
        for order, table, r in zip(orders, tables, trust, strict=True):
            given = {frozenset(c): Fraction(p) for c, p in zip(order, table[row], strict=True) if p}
            sources.append(oracle.discount(given, Fraction(r), "abc"))
        expected = getattr(oracle, rule)(sources, "abc")
        assert_mass(masses.at[row], expected)
        chances = getattr(oracle, probability)(expected, "abc")
        assert_values(proba[row], [chances[label] for label in "abc"])
        assert chances[fusion.predict(rows)[row]] == max(chances.values())
        surest = max(oracle.bel(expected, frozenset(c)) for c in "abc")
        assert sets[row] == {c for c in "abc" if oracle.pl(expected, frozenset(c)) >= surest}


@pytest.mark.parametrize("number", [Fraction, float])
def test_two_dirichlet_views(number):
    views = [Mass.from_dirichlet(list(map(number, a)), ["a", "b"]) for a in [(5, 2), (2, 4)]]
    expected = {frozenset(s): Fraction(n, 29) for s, n in [("a", 14), ("b", 11), ("ab", 4)]}
    rel = 0 if number is Fraction else 1e-12
    assert_mass(views[0] & views[1], expected, rel)
    assert_values([conflict(*views)], [Fraction(13, 42)], rel)


@pytest.mark.parametrize("options", [{"reliability": 0.95}, {}])
def test_contradicting_trees_give_an_answer(options):
    trees = [(name, DecisionTreeClassifier()) for name in "ab"]
    fusion = Fusion(trees, columns={"a": [0], "b": [1]}, **options)
    fusion.fit([[0, 0], [1, 1]] * 2, ["no", "yes"] * 2)
    assert fusion.predict_proba([[0, 1]])[0] == pytest.approx([0.5, 0.5])
    assert fusion.predict_set([[0, 1], [1, 1]], "interval_dominance").tolist() == [
        {"no", "yes"},
        {"yes"},
    ]
    assert fusion.predict_set([[0, 1]], "pignistic", reject=0.8)[0] == {"reject"}


def test_total_conflict_names_the_members_and_the_row():
    agreeing = np.tile([1.0, 0.0], (70_000, 1))
    tables = ("ab", agreeing), ("ab", np.vstack([agreeing[1:], [0, 1]]))
    fusion, rows = fusion_of(*tables, reliability=1)
    with pytest.raises(TotalConflictError, match="row 69999: the members 'm0', 'm1'"):
        fusion.predict(rows)
    fusion.set_params(rule_options={"on_total_conflict": "vacuous"})
    assert fusion.predict_proba(rows)[-2:].tolist() == [[1, 0], [0.5, 0.5]]


def test_an_unseen_class_gets_its_share_by_chance():
    fusion, rows = fusion_of(("abc", [[1, 0, 0]]), ("ba", [[0.25, 0.75]]), reliability=[0, 1])
    assert fusion.predict_proba(rows)[0] == pytest.approx([1 / 2, 1 / 6, 1 / 3])


def test_an_unseen_class_is_neither_vetoed_nor_favoured():
    general = [[0.05, 0.05, 0.9], [0.5, 0.1, 0.4]]
    fusion, rows = fusion_of(("abc", general), ("ab", [[1, 0], [0.5, 0.5]]), reliability=1)
    assert fusion.predict(rows).tolist() == ["c", "a"]
    assert fusion.predict_proba(rows)[1] == pytest.approx(general[1])


def test_frozen_members_with_other_classes_are_not_fitted_again():
    experts = [GaussianNB().fit(X[left_out != Y], Y[left_out != Y]) for left_out in range(3)]
    members = [(f"without {i}", FrozenEstimator(expert)) for i, expert in enumerate(experts)]
    fusion = clone(Fusion(members)).fit(X[:2], Y[:2])
    assert fusion.classes_.tolist() == [0, 1, 2]
    assert fusion.score(X, Y) > 0.95
    assert all(expert.class_count_.tolist() == [50, 50] for expert in experts)
    assert Fusion(members).fit(X, Y).score(X, Y) > 0.95
    assert Fusion(members).fit(X[:100], Y[:100]).score(X, Y) > 0.9
    with pytest.raises(ValueError, match="Mix of label"):
        Fusion(members).fit(X, Y.astype(str))


@pytest.mark.parametrize("nothing", [[NAN, NAN], [NAN, 1], [0, 0]])
def test_no_answer_is_ignorance(nothing):
    fusion, rows = fusion_of(
        ("ab", [[0.5, 0.5], nothing, nothing]), ("ab", [[1, 0]] * 2 + [nothing])
    )
    masses = fusion.predict_mass(rows)
    assert masses.at[1].isclose(Mass.simple("a", 0.95, ["a", "b"]))
    assert is_vacuous(masses).tolist() == [False, False, True]


def test_probabilities_are_rescaled_but_never_negative():
    fusion, rows = fusion_of(("ab", [[0.25, 0.7500001], [-0.5, 1.5]]), reliability=1)
    assert fusion.predict_proba(rows[:1])[0] == pytest.approx([0.25, 0.75])
    with pytest.raises(MassError, match=r"(?s)-0\.5.*member 'm0'"):
        fusion.predict(rows)


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        csr_array,
        lambda x: pd.DataFrame(x, index=range(len(x), 0, -1)).astype("Float64"),
        lambda x: np.where(np.isnan(x), None, x).tolist(),
    ],
    ids=["array", "sparse", "nullable", "lists"],
)
def test_a_member_skips_the_rows_that_lack_its_columns(form):
    holed = X.copy()
    holed[::3, :2] = holed[1::3, 2:] = NAN
    members = [("sepal", MultinomialNB()), ("petal", MultinomialNB())]
    fusion = Fusion(members, columns={"sepal": [0, 1], "petal": [2, 3]}, reliability=0.95).fit(
        form(holed), Y
    )
    kept = np.arange(150) % 3 != 1
    alone = MultinomialNB().fit(X[kept, 2:], Y[kept]).predict_proba(X[::3, 2:])
    expected = Mass.from_probabilities(alone, range(3), 0.95)
    assert fusion.predict_mass(form(holed)).at[::3].isclose(expected)
    assert fusion.predict_mass(form(holed[::3])).isclose(expected)


def test_partly_missing_rows_go_to_the_member_unless_skipped():
    row = [[5, NAN, 1.4, 0.2]]
    imputing = Fusion([("filled", make_pipeline(SimpleImputer(), GaussianNB()))]).fit(X, Y)
    assert imputing.predict_set(row)[0] == {0}
    with pytest.raises(ValueError, match="member 'bayes'; skip_missing='any'"):
        Fusion([BAYES]).fit(X, Y).predict(row)
    assert is_vacuous(Fusion([BAYES], skip_missing="any").fit(X, Y).predict_mass(row)).all()


def test_columns_by_name_and_text():
    table = pd.DataFrame({"note": ["hot dry", "wet", "hot", None], "rain": [0, 9, 1, 8]})
    labels = ["sun", "storm", "sun", "storm"]
    words = "words", make_pipeline(CountVectorizer(), MultinomialNB())
    fusion = Fusion([words, TREE], columns={"words": "note", "tree": ["rain"]}).fit(table, labels)
    assert fusion.predict(table).tolist() == labels
    alone = Fusion([words]).fit(["hot dry", "wet"], labels[:2])
    assert alone.predict(["wet day"]).tolist() == ["storm"]


def test_a_member_without_probabilities_votes():
    fusion = Fusion([("ridge", RidgeClassifier())], reliability=0.7).fit(X, Y)
    votes = RidgeClassifier().fit(X, Y).predict(X)
    assert fusion.predict_mass(X).isclose(Mass.from_votes(votes, 0.7, range(3)))


def test_an_evidential_member_keeps_its_ignorance():
    pipeline = make_pipeline(StandardScaler(), EvidentialKNN()).fit(X, Y)
    queries = np.array([[NAN] * 4, X[70], X[70] * 3])
    own = pipeline[-1].predict_mass(pipeline[0].transform(queries[1:]))
    for member in (pipeline, FrozenEstimator(pipeline)):
        masses = Fusion([("knn", member)], reliability=0.5).fit(X, Y).predict_mass(queries)
        assert is_vacuous(masses.at[0])
        assert masses.at[1:].isclose(own.discount(reliability=0.5))


def test_reliability_is_learned_with_a_class_of_one_sample():
    fusion = Fusion([TREE], reliability="cv").fit(X[:101], Y[:101])
    assert fusion.reliabilities_[0] > 0.95
    assert fusion.predict(X[100:101]).tolist() == [2]


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_end_of_a_pipeline(routing):
    with config_context(enable_metadata_routing=routing):
        prior = DummyClassifier()
        if routing:
            prior.set_fit_request(sample_weight=True)
        fusion = Fusion([("prior", make_pipeline(SimpleImputer(), prior))], reliability=1)
        fusion.fit(X, Y, sample_weight=Y + 1)
        assert fusion.predict_proba(X[:1])[0] == pytest.approx([1 / 6, 2 / 6, 3 / 6])


def test_a_thousand_classes_over_several_blocks():
    first, second = np.random.default_rng(0).dirichlet(np.ones(1000), (2, 300))
    fusion, rows = fusion_of((range(1000), first), (range(1000), second), reliability=1)
    product = first * second / (first * second).sum(1, keepdims=True)
    np.testing.assert_allclose(fusion.predict_proba(rows), product, rtol=1e-9)
    np.testing.assert_allclose(betp(fusion.predict_mass(rows)), product, rtol=1e-9)
    assert fusion.predict(rows).tolist() == product.argmax(1).tolist()


@pytest.mark.parametrize("rule", ["dempster", "yager"])
@pytest.mark.parametrize(("count", "used"), [(15, 3), (40, 3), (40, 20), (40, 21)])
def test_members_that_name_few_of_many_classes(rule, count, used):
    votes = [np.arange(used), np.arange(used) // 2]
    tables = [(range(count), np.eye(count)[each]) for each in votes]
    fusion, rows = fusion_of(*tables, rule=rule, reliability=0.75)
    masses, whole = fusion.predict_mass(rows), frozenset(range(count))
    for row, said in enumerate(zip(*votes, strict=True)):
        sources = [{frozenset([int(x)]): Fraction(3, 4), whole: Fraction(1, 4)} for x in said]
        assert_mass(masses.at[row], getattr(oracle, rule)(sources, whole))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": [GaussianNB()]}, "pairs"),
        ({"estimators": [("a", "drop")]}, "at least one member"),
        ({"estimators": [("line", LinearRegression())]}, "must be classifiers"),
        ({"rule": "demster"}, "no rule 'demster'"),
        ({"rule": "inagaki"}, "needs the option 'k'"),
        ({"probability": "PIC"}, "not a transform"),
        ({"reliability": 1.5}, "from 0 to 1"),
        ({"reliability": "auto"}, "or 'cv'"),
        ({"reliability": [0.5]}, "one for each member"),
        ({"reliability": {"tree": 0.5}}, "needs a value for 'bayes'"),
        ({"columns": {"tre": [0]}}, "columns names 'tre'"),
        ({"columns": [[0], [1]]}, "must be a mapping"),
        ({"skip_missing": True}, "'all' or 'any'"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(BeliefError, match=message):
        Fusion(**{"estimators": [BAYES, TREE], **options}).fit(X, Y)
