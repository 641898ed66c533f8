"""§5.2: choose each next measurement from a pool, where the posterior is least sure or at random."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from sparsecore.arrays import Seed, Tick
from sparsecore.experiments.problems import Problem, chain_problem
from sparsecore.experiments.recovery import Recovery, Values, model_for
from sparsecore.priors.base import Card

POOL, FIRST, LAST = 10_000, 50, 100


@dataclass(frozen=True, eq=False)
class Stage:
    """The fit to the rows measured so far, and what the design would measure next."""

    rows: tuple[int, ...]
    fit: Recovery
    next_row: int
    next_doubt: float  # xᵀVx of that row
    typical_doubt: float  # and its mean over the pool


@dataclass(frozen=True, eq=False)
class Design:
    pool: Problem
    card: Card
    values: Values
    sequential: bool

    def stage(self, rows: tuple[int, ...], tick: Tick = lambda: None) -> Stage:
        seen = replace(self.pool, X=self.pool.X[list(rows)], y=self.pool.y[list(rows)])
        model = model_for(seen, self.card, self.values)
        for _ in model.iter_fit(seen.X, seen.y):
            tick()
        doubt = model.predict(self.pool.X, return_std=True)[1] ** 2 - model.noise_var_
        unseen = np.delete(np.arange(len(doubt)), rows)
        # The pool is in random order already.
        chosen = int(unseen[doubt[unseen].argmax() if self.sequential else 0])
        errors = (seen.error(model.coef_),)
        fit = Recovery(seen.coef, model.coef_, model.inclusion_, errors, None, model.converged_, model.coef_std_)
        return Stage(rows, fit, chosen, float(doubt[chosen]), float(doubt[unseen].mean()))

    def extend(self, stages: list[Stage], n_rows: int, tick: Tick = lambda: None) -> list[Stage]:
        """The stages from FIRST to ``n_rows``. Those that ``stages`` lacks are added to it, so a stop loses none."""
        while len(stages) <= n_rows - FIRST:
            stages.append(self.stage((*stages[-1].rows, stages[-1].next_row) if stages else tuple(range(FIRST)), tick))
        return stages[: n_rows - FIRST + 1]


def pool_problem(random_state: Seed) -> Problem:
    return chain_problem(random_state, POOL)
