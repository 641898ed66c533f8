"""Fit a problem with a known answer, and score the fit."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Mask, Tick
from sparsecore.baselines.lasso import cross_validated_lasso
from sparsecore.estimators import SparseRegressor
from sparsecore.experiments.problems import Problem
from sparsecore.groups import match
from sparsecore.inference.fitting import MOST_SAMPLED_SIDE
from sparsecore.inference.learning import pseudo_likelihood_step
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel
from sparsecore.priors.base import Card
from sparsecore.priors.set_cover import SetCover
from sparsecore.priors.spike_slab import SpikeSlab

# Log-odds towards the truth. Certainty about the neighbours would pick couplings too strong to fit with.
_HINT = 0.5


@dataclass(frozen=True, eq=False)
class Recovery:
    """An estimate beside the truth. A variable is found when its probability passes ½."""

    truth: Floats
    coef: Floats
    inclusion: Floats
    errors: tuple[float, ...]  # after each iteration
    group_inclusion: Floats | None = None
    converged: bool = True

    @property
    def error(self) -> float:
        return self.errors[-1]

    @property
    def found(self) -> Mask:
        return self.inclusion > 0.5

    @property
    def missed(self) -> Mask:
        return (self.truth != 0) & ~self.found

    @property
    def false_alarms(self) -> Mask:
        return (self.truth == 0) & self.found


def implied_values(card: Card, problem: Problem) -> dict[str, float]:
    """The prior's hyperparameters that describe how this problem was made.

    A prior that could not have generated it gets the values that best predict each variable's true state
    from weak hints about the others.
    """
    on = problem.coef != 0
    if card.prior is SetCover:
        values = {"p_group": len(problem.picked) / len(problem.groups), "p_within": 1.0}
    elif card.prior is SpikeSlab:
        values = {"p_on": float(on.mean())}
    else:
        open_prior = card.build(problem.groups, dict.fromkeys(each.name for each in card.parameters))
        model = SupportModel.bind(open_prior, match(problem.groups, len(on)), min(on.mean(), 0.9))
        names, beliefs = [each.name for each in card.parameters], None
        for _ in range(20):
            beliefs = propagate(model.graph, np.where(on, _HINT, -_HINT), beliefs, sweeps=2, step=0.7)
            moved = pseudo_likelihood_step(model, names, on.astype(float), beliefs.incoming(model.graph))
            model = model.with_values({name: (moved[name] + model.values[name]) / 2 for name in names})
        values = {name: float(value) for name, value in model.values.items()}
    return {each.name: float(np.clip(values[each.name], each.low, each.high)) for each in card.parameters}


def recover(
    problem: Problem, card: Card, values: Mapping[str, float], slab_var: float, noise_var: float
) -> Iterator[Recovery]:
    """The fit after each iteration: of EP or, on a large problem, of its quick form, AMP."""
    prior, method = card.build(problem.groups, values), "auto" if min(problem.X.shape) > MOST_SAMPLED_SIDE else "ep"
    model = SparseRegressor(prior, slab_var, noise_var, method, fit_intercept=False, standardize=False, max_iter=400)
    errors: tuple[float, ...] = ()
    for _ in model.iter_fit(problem.X, problem.y):
        errors = (*errors[: model.n_iter_ - 1], problem.error(model.coef_))
        groups = model.group_inclusion_[: len(problem.groups)] if card.takes_groups else None
        yield Recovery(problem.coef, model.coef_, model.inclusion_, errors, groups, model.converged_)


def recover_by_lasso(problem: Problem, tick: Tick = lambda: None) -> Recovery:
    coef = cross_validated_lasso(problem.X, problem.y, tick)
    return Recovery(problem.coef, coef, (coef != 0).astype(float), (problem.error(coef),))


def oracle_error(problem: Problem) -> float:
    """The error of the posterior mean when the support is known: a floor for every method, on average."""
    on = problem.coef != 0
    columns, estimate = problem.X[:, on], np.zeros_like(problem.coef)
    estimate[on] = np.linalg.solve(columns.T @ columns + problem.noise_sd**2 * np.eye(on.sum()), problem.y @ columns)
    return problem.error(estimate)


def implied_fit(card: Card, problem: Problem) -> Recovery:
    """The finished fit, with every hyperparameter at the value that the problem implies."""
    return deque(recover(problem, card, implied_values(card, problem), 1.0, problem.noise_sd**2), maxlen=1)[0]
