"""§5.2 of the set cover paper: choose each next measurement from a pool, by the posterior or at random.

The sequential design takes the row x with the largest xᵀVx, where V is EP's posterior covariance of β. That is the
measurement whose result the posterior can least predict.
"""

from dataclasses import dataclass, replace

import numpy as np

from sparsecore.arrays import Callback, Seed
from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem, signal_problem
from sparsecore.experiments.recovery import Recovery, Values, fitted, model_for

POOL, FIRST, LAST = 10_000, 50, 100


@dataclass(frozen=True, eq=False)
class Stage:
    """The fit to the rows measured so far, and what the design would measure next."""

    rows: tuple[int, ...]
    fit: Recovery
    next_row: int
    next_variance: float  # xᵀVx of that row
    mean_variance: float  # and its mean over the pool


@dataclass(frozen=True, eq=False)
class Design:
    pool: Problem
    card: Card
    values: Values
    sequential: bool

    def stage(self, rows: tuple[int, ...], tick: Callback = lambda: None) -> Stage:
        seen = replace(self.pool, X=self.pool.X[list(rows)], y=self.pool.y[list(rows)])
        model = fitted(model_for(seen, self.card, self.values), seen.X, seen.y, tick)
        variance = model.predict(self.pool.X, return_std=True)[1] ** 2 - model.noise_var_
        unseen = np.delete(np.arange(len(variance)), rows)
        # The pool is in random order already.
        chosen = int(unseen[variance[unseen].argmax() if self.sequential else 0])
        errors = (seen.error(model.coef_),)
        fit = Recovery(seen.coef, model.coef_, model.inclusion_, errors, None, model.converged_, model.coef_std_)
        return Stage(rows, fit, chosen, float(variance[chosen]), float(variance[unseen].mean()))

    def extend(self, stages: list[Stage], n_rows: int, tick: Callback = lambda: None) -> list[Stage]:
        """The stages from FIRST to ``n_rows``. Those that ``stages`` lacks are added to it, so a stop loses none."""
        while len(stages) <= n_rows - FIRST:
            stages.append(self.stage((*stages[-1].rows, stages[-1].next_row) if stages else tuple(range(FIRST)), tick))
        return stages[: n_rows - FIRST + 1]


def pool_problem(random_state: Seed) -> Problem:
    return signal_problem(random_state=random_state, n_rows=POOL)
