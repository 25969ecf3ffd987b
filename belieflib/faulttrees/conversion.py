"""A fault tree as an evidential network."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from belieflib.core.mass import Mass
from belieflib.faulttrees.circuit import TRUE, Circuit
from belieflib.faulttrees.events import STATES
from belieflib.networks.network import Network


def as_network(circuit: Circuit, events: Mapping[str, Mass]) -> Network:
    """Build a network with a variable for each event and gate.

    Auxiliary variables split the larger gates, so that no function has more than two inputs.
    """
    network = Network(dict.fromkeys(circuit.literals, STATES))
    for name, mass in events.items():
        network.add_prior(name, mass)
    # Each node is represented by one variable, or by that variable's negation.
    variables = {x >> 1: (name, x & 1) for name, x in reversed(circuit.literals.items()) if x >> 1}

    def add_auxiliary() -> tuple[str, int]:
        name = f"#{len(network.variables)}"
        while name in network.variables:
            name += "#"
        network.add_variable(name, STATES)
        return name, 0

    def variable_for(literal: int) -> tuple[str, int]:
        name, negated = variables[literal >> 1]
        return name, negated ^ literal & 1

    def define(output: tuple[str, int], *inputs: tuple[str, int]) -> None:
        names, negations = zip(*inputs, strict=True)
        network.add_function(output[0], given=names, function=partial(_all, output[1], negations))

    for node, inputs in enumerate(circuit.inputs):
        if inputs:
            so_far = variable_for(inputs[0])
            for literal in inputs[1:-1]:
                define(step := add_auxiliary(), so_far, variable_for(literal))
                so_far = step
            variables[node] = variables.get(node) or add_auxiliary()
            define(variables[node], so_far, variable_for(inputs[-1]))
    for name, literal in circuit.literals.items():
        if not literal >> 1:
            network.add_prior(name, "failed" if literal == TRUE else "working")
        elif variable_for(literal)[0] != name:
            define((name, 0), variable_for(literal))
    return network


def _all(negated: int, negations: tuple[int, ...], *states: str) -> str:
    is_true = all(
        (state == "failed") != flip for state, flip in zip(states, negations, strict=True)
    )
    return "failed" if is_true != negated else "working"
