"""Fit a problem with a known answer, and score the fit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from sparsecore.arrays import Callback, Floats, Mask
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.estimators import SparseRegressor
from sparsecore.experiments.problems import Problem
from sparsecore.groups import match
from sparsecore.inference.choice import MOST_SAMPLED_SIDE
from sparsecore.inference.learning import pseudo_likelihood_step
from sparsecore.inference.posterior import spike_and_slab_quantiles
from sparsecore.inference.propagation import propagate
from sparsecore.inference.support import SupportModel
from sparsecore.priors.group_spike_slab import GroupSpikeSlab
from sparsecore.priors.set_cover import SetCover
from sparsecore.priors.spike_slab import SpikeSlab

# The prior's hyperparameters, slab_var and noise_var. Any that is missing is learned.
Values = Mapping[str, float]

# Log-odds towards the truth. Certainty about the neighbours would pick couplings too strong to fit with.
_HINT = 0.5
_SURPLUS = 0.3
PRIORS = tuple(CARDS[key] for key in ("set-cover", "group-counting", "markov-field", "group-spike-slab", "spike-slab"))


@dataclass(frozen=True, eq=False)
class Recovery:
    """An estimate beside the truth. A variable is found when its probability passes ½."""

    truth: Floats
    coef: Floats
    inclusion: Floats
    errors: tuple[float, ...]  # after each iteration
    group_inclusion: Floats | None = None
    converged: bool = True
    coef_std: Floats | None = None  # a baseline has none

    @classmethod
    def of_point(cls, problem: Problem, coef: Floats) -> Recovery:
        return cls(problem.coef, coef, (coef != 0).astype(float), (problem.error(coef),))

    @property
    def interval(self) -> Floats:
        """The lower and the upper ends of the central 95% intervals."""
        assert self.coef_std is not None
        return spike_and_slab_quantiles(self.inclusion, self.coef, self.coef_std, np.array([[0.025], [0.975]]))

    @property
    def width(self) -> float:
        """The mean width of the intervals of the variables that are truly on."""
        return float(np.ptp(self.interval, axis=0)[self.truth != 0].mean())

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
    """The hyperparameters that describe how this problem was made.

    A prior that could not have generated it gets the values that best predict each variable's true state
    from weak hints about the others.
    """
    on, groups = problem.coef != 0, problem.groups_for(card)
    if card.prior is SetCover:
        values = {"p_group": len(problem.picked) / len(problem.groups), "p_within": 1.0}
    elif card.prior is SpikeSlab:
        values = {"p_on": float(on.mean())}
    elif card.prior is GroupSpikeSlab:
        values = {"p_group": float(np.mean([on[list(group)].any() for group in groups]))}
    else:
        open_prior = card.build(groups, dict.fromkeys(each.name for each in card.parameters))
        model = SupportModel.bind(open_prior, match(groups, len(on)), min(on.mean(), 0.9))
        names, beliefs = [each.name for each in card.parameters], None
        for _ in range(20):
            beliefs = propagate(model.graph, np.where(on, _HINT, -_HINT), beliefs, sweeps=2, step=0.7)
            moved = pseudo_likelihood_step(model, names, on.astype(float), beliefs.incoming(model.graph))
            model = model.with_values({name: (moved[name] + model.values[name]) / 2 for name in names})
        values = {name: float(value) for name, value in _kept_sparse(model, on).values.items()}
    clipped = {each.name: float(np.clip(values[each.name], each.low, each.high)) for each in card.parameters}
    return clipped | {"slab_var": problem.slab_var, "noise_var": problem.noise_sd**2}


def _kept_sparse(model: SupportModel, on: Mask) -> SupportModel:
    """Lower p_on until a support that starts full cannot hold itself up, or a fit could settle there."""
    for _ in range(30):
        full = propagate(model.graph, np.full(len(on), 5.0), sweeps=2)
        left = propagate(model.graph, np.zeros(len(on)), full, sweeps=10, step=0.7).marginals[model.graph.variables]
        if left.mean() < on.mean() + _SURPLUS:
            break
        model = model.with_values({"p_on": float(expit(logit(model.values["p_on"]) - 0.25))})
    return model


def model_for(problem: Problem, card: Card, values: Values) -> SparseRegressor:
    """EP or, on a large problem, its quick form, AMP."""
    prior = card.build(problem.groups_for(card), dict.fromkeys(each.name for each in card.parameters) | dict(values))
    method = "amp" if min(problem.X.shape) > MOST_SAMPLED_SIDE else "ep"
    slab_var, noise_var = values.get("slab_var"), values.get("noise_var")
    as_drawn: dict[str, Any] = {"fit_intercept": False, "standardize": False, "noise": "gaussian"}
    return SparseRegressor(prior, slab_var, noise_var, method, max_iter=400, **as_drawn)


def fitted(model: Any, X: Any, y: Any, tick: Callback) -> Any:
    """The model, fitted in place with a tick after each iteration. Unlike ``fit``, this does not warn."""
    for _ in model.iter_fit(X, y):
        tick()
    return model


def recover(problem: Problem, card: Card, values: Values) -> Iterator[Recovery]:
    """The fit after each iteration."""
    model = model_for(problem, card, values)
    errors: tuple[float, ...] = ()
    for _ in model.iter_fit(problem.X, problem.y):
        errors = (*errors[: model.n_iter_ - 1], problem.error(model.coef_))
        same_groups = card.takes_groups and getattr(model.prior, "groups", None) is problem.groups
        groups = model.group_inclusion_[: len(problem.groups)] if same_groups else None
        yield Recovery(problem.coef, model.coef_, model.inclusion_, errors, groups, model.converged_, model.coef_std_)


def finished(problem: Problem, card: Card, values: Values, tick: Callback = lambda: None) -> Recovery:
    for fit in recover(problem, card, values):
        tick()
        last = fit
    return last


def group_chances(problem: Problem, fit: Recovery, method: object) -> Floats:
    """P(on) for each of the problem's groups. A method that has none gets the chance that any member is on."""
    if fit.group_inclusion is not None:
        return fit.group_inclusion
    # Variables that are tied together count once.
    leader = np.arange(len(fit.coef))
    for part in problem.groups_for(method) if isinstance(method, Card) and method.takes_groups else ():
        leader[list(part)] = part[0]
    return np.array([1 - np.prod(1 - fit.inclusion[np.unique(leader[list(group)])]) for group in problem.groups])


def oracle_error(problem: Problem) -> float:
    """The error of the posterior mean when the support is known: a floor for every method, on average."""
    on = problem.coef != 0
    columns, estimate = problem.X[:, on], np.zeros_like(problem.coef)
    ridge = problem.noise_sd**2 / problem.slab_var * np.eye(on.sum())
    estimate[on] = np.linalg.solve(columns.T @ columns + ridge, problem.y @ columns)
    return problem.error(estimate)


def implied_fit(card: Card, problem: Problem, tick: Callback = lambda: None) -> Recovery:
    """The finished fit, with every hyperparameter at the value that the problem implies."""
    return finished(problem, card, implied_values(card, problem), tick)
