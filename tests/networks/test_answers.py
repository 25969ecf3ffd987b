"""All marginals, both conditionings and the two kinds of conflict, against brute force."""

import itertools
import pickle
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

from belieflib import DomainError, Mass, Network, TotalConflictError, UsageError
from tests.helpers import assert_mass, assert_value, float_and_fraction, tolerance
from tests.networks.brute_force import Model, random_mass, random_model, random_set


def check_marginals(model, number):
    names = [name for name in model.variables if not {name, (name,)} & model.evidence.keys()]
    if names and model.answer(names[0])[1] == 1:
        with pytest.raises(TotalConflictError, match="the network rules out"):
            model.net.marginals(model.evidence)
        return
    found = model.net.marginals(model.evidence)
    assert list(found) == names
    for name in names:
        assert_mass(found[name], model.answer(name)[0], tolerance(number))


@float_and_fraction
def test_marginals_agree_with_brute_force(number):
    for seed in range(120):
        check_marginals(random_model(random.Random(seed), number)[0], number)


def diamond(rng, number, precise):
    model = Model({name: [0, 1] for name in "ABCD"}, number)
    model.joint("A", random_mass(rng, [0, 1], precise))
    for child, given in [("B", "A"), ("C", "A"), ("D", ("B", "C"))]:
        rows = {key: random_mass(rng, [0, 1], precise, 2) for key in model.labels(given)}
        model.conditional(child, given, rows)
    return model


def test_marginals_of_bayesian_networks_with_a_loop_and_uncertain_evidence():
    for seed in range(40):
        model = diamond(rng := random.Random(seed), float, True)
        model.observe(rng.choice("BD"), random_mass(rng, [0, 1], most=rng.randint(1, 3)))
        check_marginals(model, float)


def star(count, chance):
    net = Network({name: [0, 1] for name in ["cause", *range(count)]})
    net.add_prior("cause", {0: 0.5, 1: 0.5})
    for i in range(count):
        net.add_conditional(i, given="cause", table={0: {0: 1 - chance, 1: chance}, 1: 1})
    return net


def test_a_cause_too_unlikely_for_floats_is_found_when_the_other_is_ruled_out():
    evidence = dict.fromkeys(range(59), 1) | {59: 0}
    assert star(60, 1e-9).marginals(evidence)["cause"].bel(0) == 1


def test_marginals_of_a_batch():
    net = star(2, 0.25)
    seen = {0: Mass.from_votes([0, 1], 0.5, [0, 1])}
    for name, mass in net.marginals(seen).items():
        assert np.allclose(mass.bel(1), net.query(name, seen).mass.bel(1))


def test_the_plausibility_of_unlikely_evidence_keeps_its_digits():
    net = star(10, 1e-5)
    net.add_prior("cause", 0)
    answer = pickle.loads(pickle.dumps(net.query("cause", dict.fromkeys(range(10), 1))))
    assert answer.evidence_plausibility == pytest.approx(1e-50, rel=1e-12, abs=0)
    assert answer.model_conflict == pytest.approx(0.5)


def test_the_plausibility_of_evidence_in_a_model_whose_conflict_rounds_to_1():
    net = star(60, 1e-9)
    for name, value in [("cause", 0), *((i, 1) for i in range(50))]:
        net.add_prior(name, value)
    assert net.query("cause", {55: 1}).evidence_plausibility == pytest.approx(1e-9, abs=0)


def without_findings(seed, number):
    rng = random.Random(seed)
    model, target = random_model(rng, number) if seed % 2 else (diamond(rng, number, False), "A")
    del model.masses[len(model.masses) - len(model.evidence) :]
    model.evidence = {}
    return rng, model, target


def observe_sets(model, rng):
    names = list(model.variables)
    for on in rng.sample([*names, tuple(names[:2])], 2):
        labels = model.labels(on)
        model.observe(on, {random_set(rng, labels) or frozenset(labels): 1})


@float_and_fraction
def test_conflict_splits_between_the_model_and_the_evidence(number):
    for seed in range(60):
        rng, model, target = without_findings(seed, number)
        inside = model.answer(target)[1]
        observe_sets(model, rng)
        if (conflict := model.answer(target)[1]) < 1:
            answer = model.net.query(target, model.evidence)
            assert_value(answer.model_conflict, inside, tolerance(number))
            expected = (1 - conflict) / (1 - inside)
            assert_value(answer.evidence_plausibility, expected, tolerance(number))


@float_and_fraction
def test_fagin_halpern_agrees_with_brute_force(number):
    outcomes = defaultdict(int)
    for seed in range(120):
        rng, model, _ = without_findings(seed, number)
        names = tuple(model.variables)
        joint, _ = model.answer(names)
        observe_sets(model, rng)
        rows = [tuple(world.values()) for world in model.worlds]
        given = {rows[i] for i in model.masses[-1][0][0] & model.masses[-2][0][0]}
        if not any(worlds <= given for worlds in joint):
            error = DomainError if any(worlds & given for worlds in joint) else TotalConflictError
            with pytest.raises(error):
                model.net.query("A", model.evidence, conditioning="fagin_halpern")
            outcomes[error] += 1
            continue
        answer = model.net.query("A", model.evidence, conditioning="fagin_halpern")
        assert_value(answer.conflict, model.answer("A")[1], tolerance(number))
        for subset in itertools.chain(
            *(itertools.combinations(model.labels("A"), k) for k in (1, 2))
        ):
            inside = {world for world in given if world[0] in subset}
            bel = sum(value for worlds, value in joint.items() if worlds <= inside)
            pl = sum(value for worlds, value in joint.items() if worlds & (given - inside))
            assert_value(
                answer.mass.bel(set(subset)), Fraction(bel) / (bel + pl), tolerance(number)
            )
        every = model.net.marginals(model.evidence, conditioning="fagin_halpern")
        assert every.get("A", answer.mass).isclose(answer.mass)
        outcomes["answered"] += 1
    assert len(outcomes) == 3


def test_fagin_halpern_refuses_a_mass_as_evidence_and_other_names_are_refused():
    net = star(2, 0.5)
    with pytest.raises(UsageError, match="needs a label or a set"):
        net.query("cause", {0: {1: 0.5, ...: 0.5}}, conditioning="fagin_halpern")
    with pytest.raises(UsageError, match="'dempster' or 'fagin_halpern'"):
        net.marginals(conditioning="bayes")
