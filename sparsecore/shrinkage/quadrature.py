"""The Section 4 quantities by deterministic quadrature, for a prior whose factor graph is a tree.

The prior supplies a ``GridModel``, which sums out all variables but one. Each quantity is a choice of the weights
with which the others are summed:

- A posterior mean weighs each variable by N(y_i; 0, 1 + z_i), and gives y_i E[κ_i | y].
- The joint density pins the first variable at κ1, and reads the second's density at κ2.
- E[κ3 | κ1, κ2] is the ratio of two such sums, with and without the weight κ3.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit, softmax

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.variances.grid import log_jacobian
from sparsecore.priors.variances.logspace import log_sum_exp
from sparsecore.priors.variances.models import GridModel
from sparsecore.shrinkage.marginal import Estimate, GaussianMarginal

_ROWS_AT_ONCE = 600


@dataclass(frozen=True, eq=False)
class Quadrature:
    prior: ContinuousPrior
    incidence: Incidence
    coarseness: float = 1.0
    # The panels of one figure share most of their work.
    _models: dict[bytes, GridModel] = field(default_factory=dict, init=False, repr=False)
    _joints: dict[tuple[bytes, bytes, int, int], Floats] = field(default_factory=dict, init=False, repr=False)

    def estimate(self, compute: Callable[[Quadrature], Floats]) -> Estimate:
        """The error is the change on a grid half as fine, which overstates it."""
        value = compute(self)
        return Estimate(value, np.abs(value - compute(replace(self, coarseness=2 * self.coarseness))))

    def _model(self, *pins: Floats) -> GridModel:
        key = np.unique(np.concatenate([np.empty(0), *pins])).tobytes()
        if key not in self._models:
            self._models[key] = self.prior.grid_model(self.incidence, pins, self.coarseness)
        return self._models[key]

    def shrinkage(self, y: Floats) -> Floats:
        """y_i E[κ_i | y] for each row of y."""
        model = self._model()
        grid, everyone = model.grid, range(y.shape[1])
        mean_kappa = []
        for rows in np.array_split(y, min(len(y), 1 + y.size // _ROWS_AT_ONCE)):
            weights = {i: grid.log_weights + grid.log_likelihood(rows[:, i]) for i in everyone}
            cavities = model.cavities(weights, everyone)
            mean_kappa.append([softmax(cavities[i] + weights[i], axis=-1) @ grid.kappa for i in everyone])
        return y * np.concatenate(mean_kappa, axis=1).T

    def marginal(self, variable: int, held: Floats, reach: float, *, alone: bool = False) -> GaussianMarginal:
        """The prior of one variable once the others are observed at ``held``; NaN leaves one unobserved."""
        model = self._model()
        grid, observed = model.grid, np.flatnonzero(~np.isnan(held)).tolist()
        weights = {i: grid.log_weights + grid.log_likelihood(held[i]) for i in observed if i != variable}
        [cavity] = model.cavities(weights, [variable])
        return GaussianMarginal(grid.z, (cavity + grid.log_weights)[None], grid)

    def explain_away(self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...]) -> Floats:
        """E[κ3 | κ1, κ2], with a row per κ1. The log variance at which κ is pinned is −logit κ."""
        first, second, third = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        grid = model.grid
        plain_and_weighted = np.array([[grid.log_weights], [grid.log_weights + grid.log_kappa]])
        [cavity] = model.cavities({first: grid.atoms(pins1), third: plain_and_weighted}, [second])
        plain, weighted = cavity[..., grid.index(pins2)]
        self._joints[pins1.tobytes(), pins2.tobytes(), first, second] = plain
        return np.exp(weighted - plain)

    def joint_log_density(
        self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...], window: tuple[float, float] | None
    ) -> Floats:
        """The log density of (κ1, κ2), normalised on ``window`` if one is given."""
        first, second = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        joint = self._joints.get((pins1.tobytes(), pins2.tobytes(), first, second))
        if joint is None:
            [cavity] = model.cavities({first: model.grid.atoms(pins1)}, [second])
            joint = cavity[..., model.grid.index(pins2)]
        joint = joint - log_jacobian(kappa1)[:, None] - log_jacobian(kappa2)

        if window is None:
            model = self.prior.normalising_model(self.incidence, self.coarseness) or model
        grid = model.grid
        weights = grid.log_weights + (0 if window is None else grid.log_share_within(*-logit(window[::-1])))
        [cavity] = model.cavities({first: weights}, [second])
        return joint - log_sum_exp(cavity + weights)

    def conditional_density(self, kappa1: float, kappa2: float, kappa3: Floats, variables: tuple[int, ...]) -> Floats:
        """The density of κ3 given κ1 and κ2."""
        first, second, third = variables
        given, pins = -logit([kappa1, kappa2]), -logit(kappa3)
        model = self._model(given, pins)
        grid = model.grid
        weights = {first: grid.atoms(given[0]), second: grid.atoms(given[1])}
        [cavity] = model.cavities(weights, [third])
        [margin] = model.cavities({first: weights[first]}, [second])
        return np.exp(cavity[grid.index(pins)] - margin[grid.index(given[1])] - log_jacobian(kappa3))
