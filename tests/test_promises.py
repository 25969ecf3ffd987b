"""Inputs on which belief-function code tends to go wrong without a word.

Each holds for a single mass and a batch, given as sets or as a table, fused in one call or a loop.
"""

import functools
import operator
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from belieflib import (
    Bel,
    BeliefError,
    Commonality,
    Frame,
    FrameError,
    Mass,
    MassError,
    Pl,
    SizeLimitError,
    TotalConflictError,
    betp,
    combine,
    conflict,
    conjunctive,
    dempster,
    disjunctive,
    get_transform,
    list_transforms,
)
from belieflib.io.json import from_json, to_json
from tests import oracle
from tests.helpers import (
    ABC,
    PROMISED,
    assert_mass,
    assert_value,
    assert_values,
    build,
    members,
    plain,
    random_mass,
)

A = {"a": 0.9, ...: 0.1}
B = {"b": 0.9, ...: 0.1}

FUSIONS = {
    "one call": lambda sources: dempster(*sources),
    "loop": lambda sources: functools.reduce(operator.and_, sources),
    "axis": lambda sources: combine(Mass.stack(sources), axis=0),
    "axis in turn": lambda sources: combine(Mass.stack(sources), axis=0, sequential=True),
    "normalized last": lambda sources: conjunctive(*sources).normalize(),
}


@pytest.fixture(params=FUSIONS)
def fuse(request):
    return FUSIONS[request.param]


@pytest.fixture(params=["single sparse", "single dense", "batch sparse", "batch dense"])
def make(request):
    """Builds a mass, or a batch of two copies of it, from sets or from a full table."""
    shape = (2,) if "batch" in request.param else ()

    def sparse(values, frame=ABC):
        return Mass({k: np.full(shape, v) if shape else v for k, v in values.items()}, frame)

    def dense(values, frame=ABC):
        table = np.zeros((*shape, 2 ** len(frame)))
        for subset, value in values.items():
            table[..., frame.mask(subset)] = value
        return Mass.from_dense(table, frame)

    return sparse if "sparse" in request.param else dense


def assert_all(actual, expected, rel=PROMISED):
    for value in np.ravel(actual):
        assert_value(value, expected, rel)


class TestLongRuns:
    def test_forty_sources_in_turn_stay_even(self, make, fuse):
        fused = fuse([make(A), make(B)] * 20)
        assert_all([fused["a"], fused["b"]], 0.5, rel=1e-13)
        assert_all(fused[...], Fraction(1, 2 * 10**20 - 1))

    def test_late_evidence_counts_after_ignorance_leaves_the_float_range(self, make, fuse):
        fused = fuse([make(A)] * 2500 + [make(B)] * 2500)
        assert_all([fused["a"], fused["b"]], 0.5)

    @pytest.mark.parametrize(
        "carry",
        [lambda m: pickle.loads(pickle.dumps(m)), lambda m: from_json(to_json(m))],
        ids=["pickle", "json"],
    )
    def test_the_wide_range_survives_saving(self, make, carry):
        early = dempster(*[make(A)] * 400)
        assert carry(early) == early
        fused = dempster(carry(early), *[make(B)] * 400)
        assert_all([fused["a"], fused["b"]], 0.5)

    @pytest.mark.parametrize(
        "step",
        [
            lambda m: m.normalize(),
            lambda m: m.discount(reliability=1),
            lambda m: m.condition({"a", "b"}),
            lambda m: m.transfer("c", to=...),
            lambda m: m.map_sets(lambda subset: subset),
            lambda m: m.reorder(["c", "b", "a"]),
            lambda m: Mass.stack([m, Mass.vacuous(ABC)]).at[0],
            lambda m: Mass.stack([m, m]).unstack()[1],
            lambda m: Mass(dict(m.items()), ABC),
            lambda m: Bel(m).to_mass(),
            lambda m: Pl(m).to_mass(),
            lambda m: Commonality(m).to_mass(),
            lambda m: m | Mass({(): 1}, ABC),
        ],
    )
    def test_the_wide_range_survives_every_operation(self, make, step):
        fused = step(dempster(*[make(A)] * 400)) & dempster(*[make(B)] * 400)
        assert_all([fused["a"], fused["b"]], 0.5)

    def test_a_mass_past_the_float_range_can_still_win(self, make):
        nearly_certain = dempster(*[make(A)] * 400)
        assert_all((nearly_certain & make({"b": 1.0}))["b"], 1)
        assert_all(nearly_certain.condition("b")["b"], 1)

    @pytest.mark.parametrize("name", list_transforms())
    def test_transforms_see_what_survives_a_conflict_that_rounds_to_one(self, make, name):
        unnormalized = conjunctive(*[make(A), make(B)] * 400)
        probabilities = get_transform(name)(unnormalized)
        assert_all([probabilities["a"], probabilities["b"]], 0.5)

    def test_one_row_of_a_batch_may_leave_the_range_alone(self, fuse):
        strength = np.array([0.9, 0.001, 0.0])
        sources = [Mass.simple(label, strength, ABC) for label in "ab" for _ in range(400)]
        ignorance = (1 - Fraction(0.001)) ** 400
        assert_values(fuse(sources)["a"], [0.5, (1 - ignorance) / (2 - ignorance), 0], PROMISED)


class TestConflict:
    @pytest.mark.parametrize("e", [1e-3, 1e-9, 1e-12, 1e-17, 1e-100, 1e-160, 1e-200, 5e-324])
    def test_the_only_common_label_wins_however_small(self, make, fuse, e):
        fused = fuse([make({"a": 1 - e, "b": e}), make({"c": 1 - e, "b": e})])
        assert_all(fused["b"], 1, rel=0)
        assert list(fused.focal_sets) == [{"b"}]

    def test_a_tiny_conflict_keeps_its_digits(self, make):
        assert_all(conflict(make({"a": 1e-30, ...: 1.0}), make({"b": 1e-30, ...: 1.0})), 1e-60)

    def test_total_conflict_is_an_error(self, make, fuse):
        with pytest.raises(TotalConflictError):
            fuse([make({"a": 1.0}), make({"b": 1.0})])

    def test_the_error_names_the_sources_that_clash(self, make):
        sources = [make(A), make({"a": 1.0}), make(B), make({"b": 0.5, "c": 0.5})]
        with pytest.raises(TotalConflictError) as caught:
            dempster(*sources)
        assert tuple(caught.value.sources) == (1, 3)

    @pytest.mark.parametrize("way", ["one call", "loop", "axis", "axis in turn"])
    def test_the_error_names_the_batch_index(self, way):
        support = np.full((2, 8), 0.5)
        support[1, 7] = 1
        with pytest.raises(TotalConflictError, match=r"1, 7") as caught:
            FUSIONS[way]([Mass.simple(label, support, ABC) for label in "ab"])
        assert caught.value.index == (1, 7)
        assert tuple(caught.value.sources) == (0, 1)

    @pytest.mark.parametrize("sequential", [False, True])
    def test_vacuous_on_total_conflict_applies_to_the_final_result(self, make, sequential):
        sources = [make({label: 1.0}) for label in "abb"]
        options = {"sequential": sequential, "on_total_conflict": "vacuous"}
        assert_all(combine(sources, **options)[...], 1, rel=0)
        assert_all(combine(Mass.stack(sources), axis=0, **options)[...], 1, rel=0)

    def test_vacuous_on_total_conflict_leaves_other_rows_alone(self):
        sources = [Mass.simple(label, np.array([1, 0.5]), ABC) for label in "ab"]
        fused = dempster(*sources, on_total_conflict="vacuous")
        assert_values(fused["a"], [0, Fraction(1, 3)])
        assert_values(fused[...], [1, Fraction(1, 3)])


class TestSmallMasses:
    @pytest.mark.parametrize("rule", [conjunctive, disjunctive, dempster])
    @pytest.mark.parametrize("decades", [0, 30])
    def test_a_crowded_product_has_exactly_the_true_focal_sets(self, make, rule, decades):
        frame = Frame(range(7))
        rng = np.random.default_rng(decades)
        # Labels 0 and 1 always come together, so half of all sets must get exactly nothing.
        tables = [random_mass(rng, range(1, 7), 60, decades=decades) for _ in range(2)]
        tables = [oracle.image(t, lambda s: s | {0} if 1 in s else s) for t in tables]
        sources = [make({s: float(v) for s, v in table.items()}, frame) for table in tables]
        expected = oracle.RULES[rule.__name__](tables)
        for _, member in members(rule(*sources)):
            assert_mass(member, expected, PROMISED)

    @pytest.mark.parametrize("tiny", [1e-12, 1e-30, 1e-300])
    def test_bel_and_pl_keep_their_relative_precision(self, make, tiny):
        mass = make({"a": 1 - 2 * tiny, "b": tiny, ("b", "c"): tiny})
        assert len(mass.focal_sets) == 3
        assert_all([mass["b"], mass.bel("b"), Bel(mass).to_dense()[..., 0b010]], tiny, 1e-14)
        assert_all([mass.pl("c"), Pl(mass).to_dense()[..., 0b100]], tiny, 1e-14)
        assert_all([mass.contour()[..., 1], Pl(mass).to_dense()[..., 0b110]], 2 * tiny, 1e-14)
        assert_all(betp(mass)["c"], tiny / 2, 1e-14)


def test_the_empty_set_counts_in_neither_bel_nor_pl(make):
    mass = make({(): 0.2, "a": 0.3, "b": 0.2, ("a", "b"): 0.3})
    assert_all([mass.bel("a"), Bel(mass)["a"], Bel(mass).to_dense()[..., 1]], 0.3, 1e-14)
    assert_all([mass.pl("a"), Pl(mass)["a"], Pl(mass).to_dense()[..., 1]], 0.6, 1e-14)
    assert_all([mass.bel(()), Bel(mass).to_dense()[..., 0], Pl(mass).to_dense()[..., 0]], 0)
    assert_all(betp(mass)["a"], 0.5625, 1e-14)


class TestBadInput:
    @pytest.mark.parametrize("value", [-0.25, -1e-300, float("nan"), float("inf"), -float("inf")])
    def test_a_bad_value_is_named_with_its_set(self, make, value):
        with pytest.raises(MassError) as caught:
            make({"a": 1.25 if value == -0.25 else 1.0, ("b", "c"): value})
        assert "{b, c}" in str(caught.value)
        assert str(value) in str(caught.value).lower()

    @pytest.mark.parametrize("total", [0.99, 1.8, 0.0, 1.0011])
    def test_a_bad_sum_is_named(self, make, total):
        with pytest.raises(MassError, match=f"{total:.9g}"):
            make({"a": total / 2, "b": total / 2})

    def test_a_bad_row_is_named(self):
        values = np.full((9, 2), 0.5)
        values[7, 0] = 0.4
        with pytest.raises(MassError, match="7"):
            Mass.from_arrays(["a", "b"], values, ABC)

    def test_an_unknown_label_is_named(self):
        with pytest.raises(FrameError, match="zebra"):
            Mass({("a", "zebra"): 1.0}, ABC)

    @pytest.mark.parametrize("reliability", [1.5, -0.5, float("nan")])
    def test_a_reliability_outside_the_unit_interval_is_named(self, make, reliability):
        with pytest.raises(BeliefError, match=str(reliability)):
            make(A).discount(reliability=reliability)

    def test_a_sum_within_a_billionth_is_rescaled(self, make):
        assert_all(make({"a": 0.5 + 2e-10, "b": 0.5 + 2e-10})["a"], 0.5, 1e-15)

    def test_exact_numbers_get_no_tolerance(self):
        with pytest.raises(MassError):
            Mass({"a": Fraction(1, 2), "b": Fraction(1, 2) + Fraction(1, 10**30)}, ABC)

    @pytest.mark.parametrize("dtype", [np.float32, np.float16])
    @pytest.mark.parametrize("shape", [(), (200,)])
    def test_short_floats_are_accepted_as_float64(self, dtype, shape):
        rows = np.random.default_rng(0).dirichlet(np.ones(8), shape).astype(dtype)
        for mass in [
            Mass.from_probabilities(rows, range(8)),
            Mass.from_arrays(range(8), rows, range(8)),
            Mass.from_dense(rows, ABC),
            Mass({label: rows[..., label][()] for label in range(8)}, range(8)),
        ]:
            assert mass.to_dense().dtype == np.float64
            assert_all(mass.to_dense().sum(axis=-1), 1, 1e-15)

    def test_short_floats_that_miss_by_more_than_rounding_are_refused(self):
        with pytest.raises(MassError):
            Mass.from_probabilities(np.float32([0.5, 0.25, 0.248]), ABC)


def peak_bytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


class TestSize:
    @pytest.mark.parametrize("view", [lambda m: m, Bel, Pl, Commonality])
    def test_a_table_of_forty_labels_is_refused(self, view):
        with pytest.raises(SizeLimitError):
            view(Mass.vacuous(range(40))).to_dense()

    def test_ten_billion_products_are_refused_with_the_way_out(self):
        masks = np.unique(np.random.default_rng(0).integers(1, 2**60, 110_000)).tolist()
        mass = Mass.from_bitmasks(dict.fromkeys(masks, 1 / len(masks)), range(60))
        with pytest.raises(SizeLimitError, match=r"(?i)approximat|simulat"):
            mass & mass

    def test_fusing_classifiers_peaks_under_three_times_the_input(self):
        outputs = np.random.default_rng(0).dirichlet(np.ones(10), (100_000, 3))

        def job():
            batch = Mass.from_probabilities(outputs, range(10), reliability=0.9)
            return np.asarray(betp(combine(batch, axis=1)))

        assert peak_bytes(job) < 3 * outputs.nbytes

    def test_an_occupancy_grid_is_one_batch(self):
        cells = ["free", "occupied"]
        scans = np.random.default_rng(0).dirichlet(np.ones(3), (2, 300, 400))
        first, second = (Mass.from_arrays([*cells, ...], scan, cells) for scan in scans)
        fused = first & second
        assert fused.shape == (300, 400)
        for index in [(0, 0), (123, 321), (299, 399)]:
            expected = oracle.dempster([plain(first.at[index]), plain(second.at[index])])
            assert_mass(fused.at[index], build(expected, cells))


def test_an_error_can_cross_a_process_boundary():
    with pytest.raises(TotalConflictError) as caught:
        Mass({"a": 1}, ABC) & Mass({"b": 1}, ABC)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.sources, copy.index) == (str(caught.value), caught.value.sources, ())
