"""Each rule and transform does on tensors what its registry entry declares."""

import numpy as np
import pytest

import belieflib as bl
from belieflib import Mass, combine, get_rule, get_transform
from belieflib.kernels.tensor import NeedsNumPyError
from belieflib.rules.registry import RULES
from belieflib.transforms.registry import TRANSFORMS
from tests.tensors.libraries import check, every_library, load

FRAME, SETS = ["a", "b", "c"], ["a", "b", ("b", "c"), ...]
X = np.array([[0.1, 0.2, 0.3], [0.45, 0.15, 0.05]])
Y = np.array([[0.35, 0.1, 0.15], [0.05, 0.6, 0.25]])
ENTRIES = [
    entry
    for entry in [*RULES.entries(), *TRANSFORMS.entries()]
    if entry.__module__.startswith("belieflib.")
]


def those(differentiable):
    chosen = [entry for entry in ENTRIES if bool(entry.differentiable) is differentiable]
    return pytest.mark.parametrize("entry", chosen, ids=lambda entry: entry.name)


def mass(x):
    columns = [x[..., i] for i in range(3)]
    return Mass(dict(zip(SETS, [*columns, 1 - sum(columns)], strict=True)), FRAME)


def applied(entry, x, y):
    options = dict.fromkeys(entry.required_options, 0.5)
    if not hasattr(entry, "kind"):
        return entry(mass(x), mass(y), **options).to_dense()
    source = bl.average(mass(x), mass(y))
    return entry(bl.betp(source)) if entry.kind == "score" else entry(source, **options).to_array()


@pytest.fixture
def own_names(monkeypatch):
    for registry in RULES, TRANSFORMS:
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))


def test_every_built_in_entry_declares():
    assert {entry.differentiable for entry in ENTRIES} == {True, False}


@every_library
@those(differentiable=True)
def test_values_and_gradients(name, entry):
    check(name, lambda x, y: applied(entry, x, y), X, Y)


@every_library
@those(differentiable=False)
def test_the_others_say_how_to_convert(name, entry):
    x = load(name).array(X)
    message = rf"^{entry.name} needs NumPy.*\.to_numpy\(\)"
    with pytest.raises(NeedsNumPyError, match=message):
        applied(entry, Y, x)
    with pytest.raises(NeedsNumPyError, match=message):
        combine([mass(x)], entry, **dict.fromkeys(entry.required_options, 0.5))


@every_library
def test_an_option_that_is_a_tensor_is_refused_too(name):
    with pytest.raises(NeedsNumPyError, match="inagaki"):
        bl.inagaki(mass(X), mass(Y), k=load(name).array(np.array(0.5)))


@every_library
@pytest.mark.usefixtures("own_names")
def test_undeclared_entries_simply_work(name):
    @bl.register_rule
    def wary(*sources):
        discounted = (source.discount(reliability=0.9) for source in sources)
        return bl.conjunctive(*discounted).transfer((), to="a")

    @bl.register_transform
    def squared(m):
        return bl.share(m, m.contour() ** 2)

    assert get_rule("wary").differentiable is get_transform("squared").differentiable is None
    check(name, lambda x, y: squared(combine([mass(x), mass(y)], "wary")).to_array(), X, Y)


@every_library
@pytest.mark.parametrize("kind", ["transform", "score"])
@pytest.mark.usefixtures("own_names")
def test_a_transform_declared_false_is_refused_before_it_runs(name, kind):
    calls = []

    @bl.register_transform("OnHost", kind=kind, differentiable=False)
    def on_host(given):
        calls.append(given)
        return bl.betp(given) if kind == "transform" else 0.0

    with pytest.raises(NeedsNumPyError, match="OnHost"):
        applied(on_host, load(name).array(X), Y)
    assert not calls
    applied(on_host, X, Y)
    assert len(calls) == 1


def test_the_declaration_is_checked():
    with pytest.raises(bl.UsageError, match="True, False or None"):
        bl.register_rule("unsure", differentiable="no")(lambda a, b: a)
