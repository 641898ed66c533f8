"""Recovery error over a grid: of two hyperparameters, or of measurements against sparsity."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from sparsecore.arrays import Floats, Tick
from sparsecore.experiments.problems import Problem, Signal
from sparsecore.experiments.recovery import finished, implied_values, model_for
from sparsecore.priors.base import Card, Parameter

_CELLS = 9
_MOST_ROWS = 200


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """``errors`` has a row per value of the second parameter. The other hyperparameters stay as learned."""

    parameters: tuple[Parameter, Parameter]
    values: tuple[Floats, Floats]
    errors: Floats
    learned: tuple[float, float]
    learned_error: float
    implied: tuple[float, float]


def _values(parameter: Parameter, marked: tuple[float, float]) -> Floats:
    """Even in the log, or in the log-odds, and wide enough to hold the marks."""
    if parameter.domain == "(0, 1]":
        return np.linspace(min(0.2, *marked), 1, _CELLS)
    if parameter.is_rate:
        return expit(np.linspace(logit(min(0.002, *marked)), logit(max(0.98, *marked)), _CELLS))
    return np.geomspace(min(marked) / 30, max(marked) * 30, _CELLS)


def error_map(problem: Problem, card: Card, across: Parameter, up: Parameter, tick: Tick) -> ErrorMap:
    model = model_for(problem, card, {})
    for _ in model.iter_fit(problem.X, problem.y):
        tick()
    learned = {each.name: float(getattr(model.prior_, each.name)) for each in card.parameters}
    learned |= {"slab_var": float(model.slab_var_), "noise_var": float(model.noise_var_)}
    implied = implied_values(card, problem)
    xs, ys = (_values(each, (learned[each.name], implied[each.name])) for each in (across, up))
    errors = [[finished(problem, card, learned | {across.name: x, up.name: y}, tick).error for x in xs] for y in ys]
    as_learned, as_implied = ((each[across.name], each[up.name]) for each in (learned, implied))
    return ErrorMap((across, up), (xs, ys), np.array(errors), as_learned, problem.error(model.coef_), as_implied)


def phase_grid(signal: Signal) -> list[list[Signal]]:
    """A row per number of active groups, and a column per number of measurements."""
    size = signal.groups.n_features or 1
    rows = np.unique(np.clip(np.round(np.linspace(0.15, 1.2, 8) * size), 2, _MOST_ROWS).astype(int)).tolist()
    active = np.unique(np.round(np.linspace(1, max(0.6 * len(signal.groups), 1), 6)).astype(int)).tolist()
    return [[replace(signal, n_rows=n_rows, n_active=n_active) for n_rows in rows] for n_active in active]
