"""The Section 4 quantities by deterministic quadrature."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.shrinkage.grid import stretched_grid
from sparsecore.shrinkage.models import KINKED_STEP, GridModel, grid_model, group_counting_model
from sparsecore.shrinkage.tree import log_total

_ROWS_AT_ONCE = 600


@dataclass(frozen=True, eq=False)
class Quadrature:
    prior: ContinuousPrior
    incidence: Incidence
    coarseness: float = 1.0

    def _model(self, *pins: Floats) -> GridModel:
        return grid_model(self.prior, self.incidence, pins, self.coarseness)

    def shrinkage(self, y: Floats) -> Floats:
        """y_i E[κ_i | y] for each row of y."""
        model = self._model()
        grid, everyone = model.grid, range(y.shape[1])
        mean_kappa = []
        for rows in np.array_split(y, min(len(y), 1 + y.size // _ROWS_AT_ONCE)):
            terms = {i: grid.log_weights + grid.log_likelihood(rows[:, i]) for i in everyone}
            cavities = model.cavities(terms, everyone)
            mean_kappa.append([softmax(cavities[i] + terms[i], axis=-1) @ grid.kappa for i in everyone])
        return y * np.concatenate(mean_kappa, axis=1).T

    def profile(self, variable: int, y: Floats, held: Floats) -> Floats:
        """The shrinkage of one variable over ``y``, with the others observed at ``held``."""
        model = self._model()
        grid = model.grid
        terms = {i: grid.log_weights + grid.log_likelihood(each) for i, each in enumerate(held) if i != variable}
        [cavity] = model.cavities(terms, [variable])
        return y * (softmax(cavity + grid.log_weights + grid.log_likelihood(y), axis=-1) @ grid.kappa)

    def explain_away(self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...]) -> Floats:
        first, second, third = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        grid = model.grid
        plain_and_weighted = np.array([[grid.log_weights], [grid.log_weights + grid.log_kappa]])
        [cavity] = model.cavities({first: grid.atoms(pins1), third: plain_and_weighted}, [second])
        plain, weighted = cavity[..., grid.index(pins2)]
        return np.exp(weighted - plain)

    def joint_log_density(
        self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...], window: tuple[float, float] | None
    ) -> Floats:
        first, second = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        [cavity] = model.cavities({first: model.grid.atoms(pins1)}, [second])
        joint = cavity[..., model.grid.index(pins2)] - log_jacobian(kappa1)[:, None] - log_jacobian(kappa2)

        if window is None and isinstance(self.prior, ContinuousGroupCounting):
            # A barely proper prior keeps its mass far out in the tails, where the usual grid is sparse.
            far = stretched_grid(KINKED_STEP * self.coarseness, -400, 2000, width=60.0)
            model = group_counting_model(self.prior, self.incidence, far)
        grid = model.grid
        weights = grid.log_weights if window is None else grid.log_weights_within(*-logit(window[::-1]))
        [cavity] = model.cavities({first: weights}, [second])
        return joint - log_total(cavity + weights)

    def conditional_density(self, kappa1: float, kappa2: float, kappa3: Floats, variables: tuple[int, ...]) -> Floats:
        first, second, third = variables
        given, pins = -logit([kappa1, kappa2]), -logit(kappa3)
        model = self._model(given, pins)
        grid = model.grid
        terms = {first: grid.atoms(given[0]), second: grid.atoms(given[1])}
        [cavity] = model.cavities(terms, [third])
        [margin] = model.cavities({first: terms[first]}, [second])
        return np.exp(cavity[grid.index(pins)] - margin[grid.index(given[1])] - log_jacobian(kappa3))


def log_jacobian(kappa: Floats) -> Floats:
    """log |dκ / d log z|."""
    return np.log(kappa) + np.log1p(-kappa)
