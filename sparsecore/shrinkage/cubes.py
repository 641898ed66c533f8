"""The ℓ∞ group Lasso: given its group's half-width, a coefficient is uniform."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import gamma

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.group_lasso import BayesianGroupLassoMax
from sparsecore.shrinkage.marginal import Estimate, UniformMarginal

_STEP = 0.02


@dataclass(frozen=True, eq=False)
class Cubes:
    prior: BayesianGroupLassoMax
    incidence: Incidence

    def estimate(self, compute: Callable[[Cubes], Floats]) -> Estimate:
        return Estimate.of(compute(self)[None])

    def marginal(self, variable: int, held: Floats, reach: float, *, alone: bool = False) -> UniformMarginal:
        group = self.incidence.members[self.incidence.memberships[variable][0]]
        others = held[group[group != variable]]
        others = others[~np.isnan(others)]
        largest = max(reach, np.abs(others).max(initial=0))
        beyond = 12 + (2 * len(group) + 20) / self.prior.rate
        # The half-width cannot lie far below the largest observation, so a huge one needs no nodes there.
        lowest = 0.0 if largest <= 200 else max(0.0, largest - 12 - 2 * self.prior.rate)
        widths = np.arange(lowest + _STEP / 2, largest + beyond, _STEP)
        log_mass = gamma.logpdf(widths, len(group) + 1, scale=1 / self.prior.rate)
        log_mass += UniformMarginal(widths, log_mass).components(others)[0].sum(axis=0)
        return UniformMarginal(widths, log_mass[None])

    def shrinkage(self, y: Floats) -> Floats:
        return np.array(
            [[self.marginal(i, row, abs(each)).shrinkage(each).value for i, each in enumerate(row)] for row in y]
        )

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        widths = rng.gamma(self.incidence.members.sizes + 1, 1 / self.prior.rate, (size, self.incidence.n_groups))
        return widths[:, self.incidence.memberships.items] * rng.uniform(-1, 1, (size, self.incidence.n_variables))
