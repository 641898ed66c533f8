"""Sequential Monte Carlo on a binary prior's factor graph, for graphs too dense to eliminate.

Factors are added one at a time (Naesseth, Lindsten and Schön, 2014). Each particle draws the nodes that a factor
brings in, and is weighted by that factor. Belief propagation's messages stand in for the factors still to come, and
each is divided out when its factor arrives. The particles are resampled when their effective number halves.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp, softmax

from sparsecore.arrays import Callback, Floats, Mask
from sparsecore.inference.elimination import Eliminated, eliminate
from sparsecore.inference.propagation import propagate
from sparsecore.priors.factors import FactorGraph

N_PARTICLES = 8000


@dataclass(frozen=True, eq=False)
class Particles:
    states: Mask
    weights: Floats
    log_normaliser: float
    exact = False

    @property
    def marginals(self) -> Floats:
        return np.minimum(self.weights @ self.states, 1.0)

    def draw(self, size: int, rng: np.random.Generator) -> Mask:
        return self.states[rng.choice(len(self.states), size, p=self.weights)]


def condition(
    graph: FactorGraph, log_bayes: Floats, rng: np.random.Generator, tick: Callback = lambda: None
) -> Eliminated | Particles:
    """The distribution given each variable's log Bayes factor: exact where that is affordable."""
    return eliminate(graph, log_bayes) or sample(graph, log_bayes, rng, tick)


def sample(graph: FactorGraph, log_bayes: Floats, rng: np.random.Generator, tick: Callback = lambda: None) -> Particles:
    """Weighted draws of all the nodes."""
    beliefs = propagate(graph, log_bayes, sweeps=25, step=0.5)
    log_odds = beliefs.log_odds.copy()
    states = np.zeros((len(log_odds), N_PARTICLES), dtype=bool)
    log_weights, placed = np.full(N_PARTICLES, -np.log(N_PARTICLES)), np.zeros(len(log_odds), dtype=bool)

    def place(node: int, if_off: Floats | float = 0.0, if_on: Floats | float = 0.0) -> Floats:
        total = np.logaddexp(if_off, if_on + log_odds[node])
        with np.errstate(invalid="ignore"):
            states[node] = rng.random(N_PARTICLES) < expit(if_on + log_odds[node] - if_off)
        placed[node] = True
        return total

    for family, messages in zip(graph.families, beliefs.messages, strict=True):
        for index, (inputs, target) in enumerate(zip(family.inputs, family.targets, strict=True)):
            tick()
            start = family.inputs.starts[index]
            stand_ins = np.append(messages[start : start + len(inputs)], messages[len(family.inputs.items) + index])
            for node, stand_in in zip([*inputs, target], stand_ins, strict=True):
                if placed[node]:
                    log_weights -= np.where(states[node], stand_in, 0)
                elif node == target:
                    log_odds[node] -= stand_in
                else:
                    log_weights += place(node) - np.where(states[node], stand_in, 0)
            n_on = states[inputs].sum(axis=0)
            if placed[target]:
                log_weights += family.log_potential(index, n_on, states[target])
            else:
                log_weights += place(target, *(family.log_potential(index, n_on, np.array(on)) for on in (False, True)))
            if not np.isfinite(log_weights).any():
                raise ValueError("No sampled state satisfies this prior's constraints; loosen its cap or its rates.")
            weights = softmax(log_weights)
            if weights @ weights > 2 / N_PARTICLES:
                picks = weights.cumsum().searchsorted((np.arange(N_PARTICLES) + rng.random()) / N_PARTICLES)
                states = states[:, np.minimum(picks, N_PARTICLES - 1)]
                log_weights[:] = logsumexp(log_weights) - np.log(N_PARTICLES)
    for node in np.flatnonzero(~placed).tolist():
        log_weights += place(node)
    return Particles(states.T, softmax(log_weights), float(logsumexp(log_weights)))
