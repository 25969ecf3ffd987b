"""Ranges over boxes, against dense grids and known answers."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from belieflib.core.errors import ModelError, UsageError
from belieflib.propagation.calls import Model
from belieflib.propagation.ranges import find_ranges

A = [(0.8, 1), (0.5, 0.7), (0.1, 0.4)]
SANDIA = list(itertools.product(A, [*A, (0, 0.2)]))
UNARY = [
    *(np.sin, np.cos, np.tanh, np.arctan, abs, np.negative, np.square, np.floor),
    lambda x: np.exp(-(x**2)),
    lambda x: np.sqrt(abs(x)),
    lambda x: np.log1p(x * x),
    lambda x: np.clip(x, -0.5, 1),
    lambda x: x**3 / 4,
]
BINARY = [np.add, np.subtract, np.multiply, np.minimum, np.maximum, np.hypot]
BINARY += [lambda x, y: x / (1 + y**2), lambda x, y: (1 + abs(x)) ** np.sin(y)]


def ranges(function, boxes, names="ab", **options):
    boxes = np.array(boxes, dtype=float)
    model = Model(function, names[: boxes.shape[1]])
    return find_ranges(model, boxes[..., 0], boxes[..., 1], rng=0, **options), model


def random_function(rng, depth):
    if depth == 0:
        name, factor = rng.choice(["a", "b"]), rng.normal()
        return lambda **inputs: factor * inputs[name]
    operations = UNARY if rng.random() < 0.4 else BINARY
    operation = operations[rng.integers(len(operations))]
    parts = [random_function(rng, depth - 1) for _ in range(1 if operations is UNARY else 2)]
    return lambda **inputs: operation(*(part(**inputs) for part in parts))


@pytest.mark.parametrize("seed", range(40))
def test_proved_ranges_contain_dense_grids(seed):
    rng = np.random.default_rng(seed)
    function = random_function(rng, 3)
    boxes = np.sort(rng.uniform(-3, 3, (4, 2, 2)))
    found, _ = ranges(function, boxes, budget=20_000)
    assert (found.method, found.guaranteed) == ("proved", True)
    for box, low, high in zip(boxes, found.lows, found.highs, strict=True):
        a, b = np.meshgrid(*(np.linspace(*side, 150) for side in box))
        values = function(a=a, b=b)
        assert low <= values.min() <= values.max() <= high


@pytest.mark.parametrize(("power", "method"), [(np.power, "proved"), (math.pow, "searched")])
def test_the_sandia_case(power, method):
    found, _ = ranges(lambda a, b: power(a + b, a), SANDIA)
    assert (found.method, found.guaranteed, found.converged) == (method, method == "proved", True)
    spread = [found.lows.min(), found.highs.max(), found.lows.mean(), found.highs.mean()]
    assert spread == pytest.approx([math.exp(-1 / math.e), 2, 0.95296, 1.25132], abs=1.31e-4)
    assert ((found.lows > 1.05).sum(), (found.highs > 1.05).sum()) == (3, 8)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-9])
def test_the_tolerance_is_met(tolerance):
    found, _ = ranges(lambda a, b: a * (1 - a) + b * (1 - b), [[(0, 0.9)] * 2], tolerance=tolerance)
    assert found.lows[0] == 0
    assert 0.5 <= found.highs[0] <= 0.5 + 0.5 * tolerance


def test_a_needle_is_proved():
    found, _ = ranges(lambda a: np.exp(-1e12 * (a - 0.3217) ** 2), [[(0, 1)]])
    assert found.highs[0] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("function", "side", "expected"),
    [
        (lambda a: 1 / a, (-1, 2), (-np.inf, np.inf)),
        (lambda a: np.tan(a), (1, 2), (-np.inf, np.inf)),
        (lambda a: a - np.floor(a), (0.5, 1.7), (0, 1)),
        (lambda a: np.sqrt(1 - a**2), (-1, 1), (0, 1)),
        (lambda a: a * np.exp(-a), (0.5, 50), (0, 1 / math.e)),
        (lambda a: np.exp(-a), (0, np.inf), (0, 1)),
        (lambda a: (a - 3) ** 2, (-np.inf, np.inf), (0, np.inf)),
        (lambda a: 7, (0, 1), (7, 7)),
    ],
)
def test_poles_jumps_and_infinite_ends(function, side, expected):
    found, _ = ranges(function, [[side]])
    assert found.guaranteed
    assert (found.lows[0], found.highs[0]) == pytest.approx(expected, abs=2e-4)


def test_no_search_covers_an_unbounded_box():
    found, _ = ranges(lambda a: math.fabs(a), [[(0, np.inf)], [(-1, 2)]])
    assert (found.lows.tolist(), found.highs.tolist()) == (
        [-np.inf, pytest.approx(0, abs=1e-3)],
        [np.inf, 2],
    )


@pytest.mark.parametrize("budget", [2, 3, 5, 9, 10, 17, 60, 400])
@pytest.mark.parametrize("sine", [np.sin, math.sin])
def test_the_budget_is_kept(sine, budget):
    found, model = ranges(lambda a, b: a * sine(9 * a * b), [[(0, 1)] * 2] * 3, budget=3 * budget)
    assert model.calls <= 3 * budget
    assert found.guaranteed == (sine is np.sin and budget >= 10)
    if found.guaranteed:
        assert (found.lows <= -1).all()
        assert (found.highs >= 1).all()


def test_running_out_of_work_is_reported():
    found, _ = ranges(lambda a: np.sin(a) ** 2 + np.cos(a) ** 2, [[(0, 9)]], budget=200)
    assert (found.guaranteed, found.converged) == (True, False)
    assert found.lows[0] < 1 < found.highs[0]


@pytest.mark.parametrize(
    "function",
    [
        lambda a: a if a > 0 else -a,
        lambda a: max(a, -a),
        lambda a: np.where(a > 0, a, -a),
        lambda a: abs(a) if isinstance(a, float | np.ndarray) else a,
        lambda a: np.array([abs(entry) for entry in a]),
    ],
)
def test_branches_lead_to_the_search(function):
    found, _ = ranges(function, [[(-1, 2)]])
    assert (found.method, found.guaranteed) == ("searched", False)
    assert (found.lows[0], found.highs[0]) == pytest.approx((0, 2), abs=3e-4)


@pytest.mark.parametrize("size", [abs, np.fabs, math.fabs])
def test_twenty_inputs(size):
    def function(**inputs):
        x = list(inputs.values())
        return sum((-1) ** i * x[i] for i in range(18)) + size(x[18] - 0.3) - (x[19] - 0.6) ** 2

    found, _ = ranges(function, [[(0, 1)] * 20], [f"x{i}" for i in range(20)])
    assert (found.lows[0], found.highs[0]) == pytest.approx((-9.36, 9.7), abs=2e-3)


def test_points_cost_nothing():
    assert ranges(lambda a, b: math.exp(a * b), [[(1, 1), (2, 2)]] * 9)[1].calls == 9
    for sine in (np.sin, math.sin):
        _, alone = ranges(lambda a, sine=sine: sine(3 * a), [[(0, 1)]])
        _, beside = ranges(lambda a, b, sine=sine: sine(b * a), [[(0, 1), (3, 3)]])
        assert beside.calls == alone.calls


def test_declared_directions():
    directions = {"a": "increasing", "b": -1}
    found, model = ranges(lambda a, b: a - b, [[(0, 1), (2, 4)]], monotone=directions)
    assert (found.lows[0], found.highs[0], found.method, model.calls) == (-4, -1, "monotone", 2)
    assert not found.guaranteed
    for sine, method in [(np.sin, "monotone"), (math.sin, "searched")]:
        found, _ = ranges(lambda a, b, s=sine: s(b) - a, [[(0, 1), (0, 3)]], monotone={"a": -1})
        assert found.method == method
        assert (found.lows[0], found.highs[0]) == pytest.approx((-1, 1), abs=2e-4)
    with pytest.raises(ModelError, match="not monotone as declared"):
        ranges(lambda a: -a, [[(0, 1)]], monotone={"a": 1})


@pytest.mark.parametrize(
    "options", [{"monotone": {"z": 1}}, {"monotone": {"a": "up"}}, {"tolerance": 0}, {"budget": 1}]
)
def test_bad_options(options):
    with pytest.raises(UsageError):
        ranges(lambda a: a, [[(0, 1)]], **options)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda a: np.sqrt(a), r"NaN at a=-1\.0"),
        (lambda a: np.sqrt(a**2 - 0.01), "NaN at a="),
        (lambda a: math.sqrt(a), r"ValueError at a=-1\.0"),
        (lambda a: (a, a), "one real number"),
        (lambda a: None, "one real number"),
        (lambda a: a * 1j, "one real number"),
    ],
)
def test_faults_name_their_point(function, message):
    with pytest.raises(ModelError, match=message):
        ranges(function, [[(-1, 2)]])


def decay(a):
    return solve_ivp(lambda t, y: -a * y, (0, 1), np.ones(np.size(a))).y[:, -1]


@pytest.mark.parametrize(
    ("function", "takes_arrays"),
    [
        (lambda a: np.where(a > 2, a, 0), True),
        (lambda a: np.max([a, 2 * a]), False),
        (lambda a: a / np.max(a), False),
        (lambda a: a + np.sum(a), False),
        (lambda a: np.cumsum(a), False),
        (lambda a: a if np.any(a > 4) else -a, False),
        (decay, False),
    ],
)
def test_mixing_entries_is_noticed(function, takes_arrays):
    points = np.linspace(1, 5, 12)
    model = Model(function, ["a"])
    assert model(points[:, None]).tolist() == [np.asarray(function(x)).item() for x in points]
    assert (model.takes_arrays, model.calls) == (takes_arrays, 12)


def test_a_model_can_be_pickled():
    model = pickle.loads(pickle.dumps(Model(decay, ["a"])))
    assert model(np.ones((1, 1))) == pytest.approx(1 / math.e, rel=1e-2)
