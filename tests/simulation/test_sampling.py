"""Drawing focal sets, and Monte Carlo combination, against the masses that they follow."""

import itertools
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from belieflib import Mass, Network, SizeLimitError, UsageError, dempster, simulate_combination
from belieflib.kernels import sampling
from belieflib.kernels.sets.bitmasks import bitmasks_from, masks_from
from belieflib.kernels.sets.lists import Sets
from belieflib.kernels.storage import Packed
from tests.helpers import build, every_number, random_mass

SURE = 1 - 1e-7


def assert_follows(draws, mass):
    counts = Counter(map(frozenset, draws))
    assert counts.keys() <= mass.keys()
    for subset, value in mass.items():
        expected = len(draws) * float(value)
        assert abs(counts[subset] - expected) < 5 * expected**0.5 + 2


@every_number
@pytest.mark.parametrize(("n", "count"), [(2, 1), (4, 12), (4, 13), (70, 40)])
def test_samples_follow_the_mass(number, n, count):
    mass = random_mass(np.random.default_rng(n), range(n), count, allow_empty=True)
    assert_follows(build(mass, range(n), number).sample(5000, rng=0), mass)


@pytest.mark.parametrize("count", [2, 20])
def test_each_member_of_a_batch_draws_its_own_sets(count):
    masses = [random_mass(np.random.default_rng(seed), range(8), count) for seed in range(2)]
    batch = Mass.stack([build(mass, range(8)) for mass in masses])
    for draws, mass in zip(batch.sample(3000, rng=0).T, masses, strict=True):
        assert_follows(draws, mass)


def test_the_size_and_the_seed_of_a_sample():
    mass = Mass.simple("a", 0.5, ["a", "b"])
    assert mass.sample(0).shape == (0,)
    assert list(mass.sample(50, rng=1)) == list(mass.sample(50, rng=np.random.default_rng(1)))
    assert list(mass.sample(50, rng=1)) != list(mass.sample(50, rng=2))
    with pytest.raises(UsageError, match="whole number"):
        mass.sample(-1)
    with pytest.raises(SizeLimitError):
        mass.sample(10**12)


@pytest.mark.parametrize("count", [1, 12, 13, 100])
def test_a_draw_on_a_boundary_goes_to_the_next_set_that_has_mass(count):
    weights = [(i + 1) % 3 for i in range(count)]
    ends = [end / sum(weights) for end in itertools.accumulate(weights)]
    uniform = np.array([u for end in [0, *ends] for u in (np.nextafter(end, 0), end) if u < 1])
    expected = [sum(u >= end for end in ends) for u in uniform]
    values = np.array(weights, float)[:, None]
    lottery = sampling.Lottery(Packed(Sets.of(range(count), 7), values))
    assert lottery.rows(uniform).tolist() == expected
    assert masks_from(sampling.sets_by_trial(lottery.members(uniform), len(uniform))) == expected


@pytest.mark.parametrize("n", [1, 6, 7, 32, 33, 64, 65])
@pytest.mark.parametrize("trials", [1, 64, 1000])
def test_counting(n, trials):
    rng = np.random.default_rng(n)
    flags = (rng.random((n, 50)) < 0.5).take(rng.integers(50, size=trials), axis=1)
    masks = [sum(1 << i for i in range(n) if column[i]) for column in flags.T]
    for sets, counts, _ in (
        sampling.count_sets(bitmasks_from(masks, n), n),
        sampling.count_trials(sampling.as_trials(flags), trials),
    ):
        assert +Counter(dict(zip(sets.masks, counts[:, 0], strict=True))) == Counter(masks)


@pytest.mark.parametrize(("n", "count"), [(3, 4), (6, 13), (40, 5), (70, 5)])
def test_combination_and_a_network_of_priors_agree_with_brute_force(n, count):
    rng = np.random.default_rng(n)
    masses = [random_mass(rng, range(n), count, density=0.6) for _ in range(3)]
    expected = Counter()
    for (a, u), (b, v), (c, w) in itertools.product(*(mass.items() for mass in masses)):
        expected[a & b & c] += u * v * w
    conflict = expected.pop(frozenset(), 0)
    sources = [build(mass, rng.permutation(n), Fraction) for mass in masses]
    net = Network({"x": range(n)})
    for source in sources:
        net.add_prior("x", source)
    options = {"rng": 0, "confidence": SURE}
    for found in (
        simulate_combination(sources, **options),
        simulate_combination(Mass.stack(sources), axis=0, **options),
        net.simulate("x", **options),
    ):
        assert set(found.mass.focal_sets) <= expected.keys()
        assert found.conflict_interval[0] <= conflict <= found.conflict_interval[1]
        for subset, value in expected.items():
            low, high = found.mass_interval(subset)
            assert low <= value / (1 - conflict) <= high


def test_combination_reaches_where_the_exact_product_is_refused():
    rng = np.random.default_rng(0)
    sets = [(rng.random((9000, 60)) < 0.9) @ (1 << np.arange(60)) for _ in range(2)]
    sources = [
        Mass.from_bitmasks(dict.fromkeys(masks, 1 / len(masks)), range(60))
        for masks in (set(masks.tolist()) for masks in sets)
    ]
    with pytest.raises(SizeLimitError, match="simulation"):
        dempster(*sources)
    low, high = simulate_combination(sources, rng=0, confidence=SURE).pl_interval(7)
    assert low < sources[0].pl(7) * sources[1].pl(7) < high < low + 0.02
