"""The Section 4 quantities by deterministic quadrature."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit, softmax

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence, Segments
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.shrinkage.grid import log_jacobian, stretched_grid
from sparsecore.shrinkage.logspace import log_total
from sparsecore.shrinkage.marginal import Estimate, GaussianMarginal
from sparsecore.shrinkage.models import KINKED_STEP, GridModel, grid_model, group_counting_model

_ROWS_AT_ONCE = 600


@dataclass(frozen=True, eq=False)
class Quadrature:
    prior: ContinuousPrior
    incidence: Incidence
    coarseness: float = 1.0
    copies: tuple[int, ...] = ()  # for the set cover prior: how many like groups each group stands for
    # The panels of one figure share most of their work.
    _models: dict[bytes, GridModel] = field(default_factory=dict, init=False, repr=False)
    _pairs: dict[tuple[bytes, bytes, int, int], Floats] = field(default_factory=dict, init=False, repr=False)

    def estimate(self, compute: Callable[[Quadrature], Floats]) -> Estimate:
        """The error is the change on a grid half as fine, which overstates it."""
        value = compute(self)
        return Estimate(value, np.abs(value - compute(replace(self, coarseness=2 * self.coarseness))))

    def _model(self, *pins: Floats) -> GridModel:
        key = np.unique(np.concatenate([np.empty(0), *pins])).tobytes()
        if key not in self._models:
            self._models[key] = grid_model(self.prior, self.incidence, pins, self.coarseness, self.copies)
        return self._models[key]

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

    def marginal(self, variable: int, held: Floats, reach: float, *, alone: bool = False) -> GaussianMarginal:
        """The prior of one variable once the others are observed at ``held``; NaN leaves one unobserved."""
        model = self._model()
        grid, observed = model.grid, np.flatnonzero(~np.isnan(held)).tolist()
        terms = {i: grid.log_weights + grid.log_likelihood(held[i]) for i in observed if i != variable}
        [cavity] = model.cavities(terms, [variable])
        return GaussianMarginal(grid.z, (cavity + grid.log_weights)[None], grid)

    def explain_away(self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...]) -> Floats:
        first, second, third = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        grid = model.grid
        plain_and_weighted = np.array([[grid.log_weights], [grid.log_weights + grid.log_kappa]])
        [cavity] = model.cavities({first: grid.atoms(pins1), third: plain_and_weighted}, [second])
        plain, weighted = cavity[..., grid.index(pins2)]
        self._pairs[pins1.tobytes(), pins2.tobytes(), first, second] = plain
        return np.exp(weighted - plain)

    def joint_log_density(
        self, kappa1: Floats, kappa2: Floats, variables: tuple[int, ...], window: tuple[float, float] | None
    ) -> Floats:
        first, second = variables
        pins1, pins2 = -logit(kappa1), -logit(kappa2)
        model = self._model(pins1, pins2)
        joint = self._pairs.get((pins1.tobytes(), pins2.tobytes(), first, second))
        if joint is None:
            [cavity] = model.cavities({first: model.grid.atoms(pins1)}, [second])
            joint = cavity[..., model.grid.index(pins2)]
        joint = joint - log_jacobian(kappa1)[:, None] - log_jacobian(kappa2)

        if window is None and isinstance(self.prior, ContinuousGroupCounting) and self.prior.combine == "max":
            # A barely proper prior keeps its mass far out in the tails, where the usual grid is sparse.
            far = stretched_grid(KINKED_STEP * self.coarseness, -400, 2000, width=60.0)
            model = group_counting_model(self.prior, self.incidence, far)
        grid = model.grid
        weights = grid.log_weights + (0 if window is None else grid.log_share_within(*-logit(window[::-1])))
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


def set_cover_pair(prior: ContinuousSetCover, incidence: Incidence, pair: tuple[int, ...]) -> Quadrature:
    """The prior of two variables alone. A group holds one, the other or both, and that leaves no loop."""
    kinds = Counter(tuple(k for k, variable in enumerate(pair) if variable in group) for group in incidence.members)
    del kinds[()]
    return Quadrature(prior, Incidence(Segments.of(list(kinds)), 2), copies=tuple(kinds.values()))
