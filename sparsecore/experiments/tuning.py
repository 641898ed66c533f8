"""Three ways to set any method's hyperparameters, each applied to priors and baselines alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sklearn.model_selection import KFold

from sparsecore.arrays import Callback, Floats
from sparsecore.baselines.paths import BASELINES, Baseline, Case
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import NOISE_VAR, SLAB_VAR
from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import PRIORS, Recovery, Values, finished, implied_fit, implied_values
from sparsecore.experiments.search import minimise
from sparsecore.priors.base import Parameter

Method = Card | Baseline
_ALL: tuple[Method, ...] = (*PRIORS, *BASELINES)
METHODS = {each.short: each for each in _ALL}
# Set cover with every rate learned, and so with a leak, whatever scheme the other methods follow.
LEARNED_SET_COVER = replace(
    PRIORS[0], key="learned-set-cover", short="SCP learned", colour="#56B4E9", title="Learned set cover"
)
# Seeds that no page or study uses for a scored run.
EXTRA_SEEDS = range(1_000_000, 1_000_010)
_VARIANCE_REACH = 100
FROM_TRUTH, FROM_DATA, ON_EXTRA_RUNS = SCHEMES = ("From the truth", "Learned from the data", "Tuned on ten extra runs")


def _case(problem: Problem) -> Case:
    return Case(problem.X, problem.y, problem.blocks, problem.error)


def fit_at(method: Method, problem: Problem, values: Values, tick: Callback = lambda: None) -> Recovery:
    if isinstance(method, Card):
        return finished(problem, method, values, tick)
    return Recovery.of_point(problem, method.fit(_case(problem), dict(values), tick))


def fit_from_truth(method: Method, problem: Problem, tick: Callback = lambda: None) -> Recovery:
    """A prior at the values that the problem implies; a baseline at whichever strength comes closest to the truth."""
    if isinstance(method, Card):
        return implied_fit(method, problem, tick)
    return Recovery.of_point(problem, method.tuned([_case(problem)], tick)[1])


def fit_from_data(method: Method, problem: Problem, tick: Callback = lambda: None) -> Recovery:
    """A prior learns its values, and a baseline is cross-validated."""
    if isinstance(method, Card):
        return finished(problem, method, {}, tick)
    X, y = problem.X, problem.y
    folds = [
        Case(X[train], y[train], problem.blocks, partial(_held_out_error, X[test], y[test]))
        for train, test in KFold(min(5, len(y))).split(X)
    ]
    values = method.tuned(folds, tick)[0]
    if method.strength == "budget_per_row":
        values[method.strength] *= len(folds[0].y) / len(y)
    return fit_at(method, problem, values, tick)


def _held_out_error(X: Floats, y: Floats, coef: Floats) -> float:
    return float(np.mean((y - X @ coef) ** 2))


def tuned_values(
    method: Method, extra: Sequence[Problem], n_trials: int = 30, tick: Callback = lambda: None
) -> dict[str, float]:
    """§5.1's scheme: the values with the least mean error on some extra runs."""
    if isinstance(method, Baseline):
        return method.tuned([_case(each) for each in extra], tick)[0]
    implied = [implied_values(method, each) for each in extra]
    start = {name: float(np.median([each[name] for each in implied])) for name in implied[0]}

    def mean_error(values: Values) -> float:
        return float(np.mean([finished(each, method, values, tick).error for each in extra]))

    return minimise(mean_error, hyperparameters(method, start), n_trials, tick)


def hyperparameters(card: Card, start: Values) -> list[Parameter]:
    """The prior's own and the two variances, whose ranges lie around these values."""
    variances = (
        replace(each, low=start[each.name] / _VARIANCE_REACH, high=start[each.name] * _VARIANCE_REACH)
        for each in (SLAB_VAR, NOISE_VAR)
    )
    return [replace(each, start=start[each.name]) for each in (*card.parameters, *variances)]


@dataclass(frozen=True, eq=False)
class Tuning:
    """A method under one of the schemes. A prior's ``given`` values, by name, stand whatever the scheme."""

    method: Method
    scheme: str
    tuned: Values | None = None
    given: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, method: Method, scheme: str, draw: Callable[[int], Problem], tick: Callback) -> Tuning:
        if scheme != ON_EXTRA_RUNS:
            return cls(method, scheme)
        return cls(method, scheme, tuned_values(method, [draw(seed) for seed in EXTRA_SEEDS], tick=tick))

    def values_for(self, problem: Problem) -> Values:
        assert isinstance(self.method, Card)
        found = implied_values(self.method, problem) if self.scheme == FROM_TRUTH else self.tuned or {}
        return {**found, **dict(self.given)}

    def fit(self, problem: Problem, tick: Callback = lambda: None) -> Recovery:
        if self.given:
            return fit_at(self.method, problem, self.values_for(problem), tick)
        if self.tuned:
            return fit_at(self.method, problem, self.tuned, tick)
        return (fit_from_truth if self.scheme == FROM_TRUTH else fit_from_data)(self.method, problem, tick)
