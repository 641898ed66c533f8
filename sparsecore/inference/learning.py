"""One step of learning a binary prior's hyperparameters from the current beliefs.

A rate that is a plain probability gets the EM update: the expected number on, over the expected number of trials.
The others would need the prior's normaliser. They get one Fisher scoring step on the pseudo-likelihood (Besag, 1975),
Σ_i log P(z_i | the rest), with the beliefs standing in for the unknown z.
"""

import numpy as np
from scipy.special import expit, logit

from sparsecore.arrays import Floats
from sparsecore.inference.propagation import Beliefs
from sparsecore.inference.support import SINGLETON_RATE, SupportModel

# A weak Gaussian prior on the unconstrained scale keeps separable cases finite.
_PRIOR_PRECISION = 0.25
_NUDGE = 1e-4


def learn(model: SupportModel, beliefs: Beliefs, step: float) -> SupportModel:
    """Move each free hyperparameter by ``step`` of the way to its update."""
    if not model.free:
        return model
    incoming = beliefs.incoming(model.graph)
    updates = model.prior.em_step(model.graph, beliefs.marginals, incoming)
    if model.learns_plain_rate:
        rate, trials = model.sparsity_rate, beliefs.marginals[model.sparsity_trials]
        updates[rate] = model.rate_prior(rate).mode(trials.sum(), len(trials))
    if SINGLETON_RATE in model.free:
        others, trials = beliefs.marginals[model.incidence.covered], beliefs.marginals[model.independent]
        updates[SINGLETON_RATE] = model.singleton_prior(others.sum()).mode(trials.sum(), len(trials))
    if remaining := [name for name in model.free if name not in updates]:
        updates |= pseudo_likelihood_step(model, remaining, beliefs.marginals, incoming)
    return model.with_values({name: (1 - step) * model.values[name] + step * updates[name] for name in model.free})


def pseudo_likelihood_step(
    model: SupportModel, names: list[str], on: Floats, incoming: list[Floats]
) -> dict[str, float]:
    """A scoring step on how well each variable, on with probability ``on``, is predicted from the others.

    EM would need the prior's normalising constant, which these priors do not have in closed form.
    """
    rates = {each.name for each in model.prior.parameters if each.is_rate}
    is_rate = np.array([name in rates for name in names])
    current = np.array([model.values[name] for name in names])
    position = np.where(is_rate, logit(np.where(is_rate, current, 0.5)), np.log(current))
    covered = model.incidence.covered

    def values_at(point: Floats) -> dict[str, float]:
        return dict(zip(names, np.where(is_rate, expit(point), np.exp(point)).tolist(), strict=True))

    def prior_log_odds(point: Floats) -> Floats:
        graph = model.with_values(values_at(point)).graph
        moved = graph.bias - model.graph.bias
        # What other variables say is held fixed; only the groups' own weights move with the parameters.
        moved[graph.variables] = 0
        total = graph.bias.copy()
        for family, messages in zip(graph.families, incoming, strict=True):
            total += np.bincount(family.nodes, family.send(messages + moved[family.nodes]), len(total))
        return total[covered]

    centre = prior_log_odds(position)
    slopes = np.array([prior_log_odds(position + _NUDGE * unit) - centre for unit in np.eye(len(names))]) / _NUDGE
    predicted = expit(centre)
    gradient = slopes @ (on[covered] - predicted) - _PRIOR_PRECISION * position
    curvature = (slopes * predicted * (1 - predicted)) @ slopes.T + _PRIOR_PRECISION * np.eye(len(names))
    move = np.linalg.solve(curvature, gradient)
    return values_at(position + move / max(1.0, np.abs(move).max()))
