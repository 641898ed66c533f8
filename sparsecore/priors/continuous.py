"""The base of priors on a variance per variable: β_i ~ N(0, z_i) with z_i > 0 (the paper's §2).

The shrinkage factor of a variable is κ_i = 1 / (1 + z_i). All densities here are of log z, and include the Jacobian.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import betaln, gammaln

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.base import Parameter, Prior
from sparsecore.priors.variances.grid import KINKED_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import softplus
from sparsecore.priors.variances.models import GridModel, SharedVarianceModel
from sparsecore.priors.variances.terms import Coupling, Terms

A = Parameter("a", "a", "Shape near zero")
B = Parameter("b", "b", "Shape of the tail")
D = Parameter("d", "d", "Scale")
ALPHA = Parameter("alpha", "α", "Markov field's coupling", domain="[0, ∞)")
RATE = Parameter("rate", "λ", "Rate")
SCALE = Parameter("slab_var", "τ²", "Overall scale")
BOUND = Parameter("bound", "B", "Bound on the variances", domain="[100, ∞)", optional=True)


@dataclass(frozen=True)
class ContinuousPrior(Prior):
    """A prior under which no coefficient is exactly zero, so that there are no inclusion probabilities.

    These methods are all that the engines know of such a prior. A new one derives from ``ScaleMixture`` or from
    ``CoupledPrior``, which build them from its density.
    """

    has_kappa: ClassVar[bool] = True

    def terms(self) -> Terms:
        """The prior as the regression sampler takes it."""
        raise self._lacks("terms")

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        """The prior on a grid that includes the log variances in ``pins``. ``coarseness`` multiplies its step."""
        raise self._lacks("grid_model")

    def needs_sampling(self, incidence: Incidence) -> bool:
        """Whether there is no ``grid_model`` on this structure."""
        return True

    def normalising_model(self, incidence: Incidence, coarseness: float) -> GridModel | None:
        """A model that reaches further into the tails, if the usual one would miss part of the total mass."""
        return None

    def marginal_of_pair(self, incidence: Incidence, pair: Sequence[int]) -> ContinuousPrior | None:
        """The prior of two variables alone, if it is known and needs no sampling."""
        return None

    def check_pins(self, incidence: Incidence, variables: Sequence[int], kappa: Floats) -> None:
        """Raise ValueError if the first two of ``variables`` cannot be held at these values of κ."""

    @property
    def stiffness(self) -> float:
        """The weight on (z_i − z_j)² for two variances that are tied together. Samplers shorten their steps by it."""
        return 0.0

    @property
    def log_bound(self) -> float:
        """The limit on |log z|; infinite for a prior with no bound."""
        return float(np.log(getattr(self, "bound", None) or np.inf))

    def _resolution(self, coarseness: float) -> tuple[float, float]:
        """The factor on a grid's step, and how far it must reach in log z.

        The density of log z falls like z^a towards zero and like z^−b towards infinity. Small exponents need a long
        grid, and large ones sharpen the density.
        """
        exponents = [getattr(self, name, 1.0) for name in "ab"]
        span = min(max(200.0, 20 / min(exponents)), self.log_bound + 1)
        return coarseness / max(1.0, sum(exponents) / 2.5) ** 0.5, span

    def _log_within_bound(self, grid: Grid) -> Floats:
        return grid.log_share_within(-self.log_bound, self.log_bound)


@dataclass(frozen=True)
class ScaleMixture(ContinuousPrior):
    """Each variance is drawn on its own; with groups, each group draws one for all its variables.

    A subclass gives ``log_density``.
    """

    _needs_disjoint = True

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        """The log density of log z, for a variance that ``size`` variables share."""
        raise self._lacks("log_density")

    def terms(self) -> Terms:
        if self.structure:
            return Terms(Coupling.LARGEST_SCALE, group=self.log_density)
        return Terms(Coupling.LARGEST_SCALE, own=self.log_density)

    def needs_sampling(self, incidence: Incidence) -> bool:
        return False

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        scale, span = self._resolution(coarseness)
        grid, sizes = stretched_grid(KINKED_STEP * scale, -span, span).pinned(pins), incidence.members.sizes.tolist()
        own = {size: self.log_density(grid.nodes, size) + self._log_within_bound(grid) for size in set(sizes)}
        return SharedVarianceModel(grid, incidence, [own[size] for size in sizes])

    def check_pins(self, incidence: Incidence, variables: Sequence[int], kappa: Floats) -> None:
        if len({*incidence.memberships.items[[*variables]]}) < len(variables):
            raise ValueError(
                "Under this prior the variables of a group share one κ; pick variables from different groups."
            )


def gb2_log_density(log_z: Floats, a: float, b: float, d: float) -> Floats:
    """The log density of log z for z ~ GB2(1, d, a, b), whose density is ∝ z^(a − 1) (1 + z/d)^(−a − b) (eq. 4)."""
    scaled = log_z - float(np.log(d))
    return a * scaled - (a + b) * softplus(scaled) - float(betaln(a, b))


def gamma_log_density(log_x: Floats, shape: float) -> Floats:
    """The log density of log x for x ~ Ga(shape, 1)."""
    return shape * log_x - np.exp(np.minimum(log_x, 300)) - gammaln(shape)
