"""Section 4 for a prior that mixes uniform cubes, as the ℓ∞ group Lasso does.

Given its group's half-width r, a coefficient is uniform on (−r, r), and an observation has the density
(Φ(r − y) − Φ(−r − y)) / 2r. Groups are disjoint, so one sum over a grid of r gives the posterior.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence
from sparsecore.shrinkage.marginal import Estimate, UniformMarginal

_STEP = 0.02


@runtime_checkable
class MixesCubes(Protocol):
    """What a prior must say about the half-widths of its cubes. Their density falls like exp(−rate · r)."""

    rate: float

    def half_width_log_density(self, half_width: Floats, size: int) -> Floats: ...

    def draw_half_widths(self, sizes: Indices, n_draws: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Cubes:
    prior: MixesCubes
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
        log_mass = self.prior.half_width_log_density(widths, len(group))
        log_mass += UniformMarginal(widths, log_mass).components(others)[0].sum(axis=0)
        return UniformMarginal(widths, log_mass[None])

    def shrinkage(self, y: Floats) -> Floats:
        return np.array(
            [[self.marginal(i, row, abs(each)).shrinkage(each).value for i, each in enumerate(row)] for row in y]
        )

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        widths = self.prior.draw_half_widths(self.incidence.members.sizes, size, rng)
        return widths[:, self.incidence.memberships.items] * rng.uniform(-1, 1, (size, self.incidence.n_variables))
