"""The Bayesian group Lasso, with the ℓ2 or the ℓ∞ norm."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Groups
from sparsecore.priors.continuous import RATE, ContinuousPrior, ScaleMixture, gamma_log_density
from sparsecore.priors.variances.terms import Coupling, Terms


@dataclass(frozen=True)
class BayesianGroupLasso(ScaleMixture):
    """The Bayesian group Lasso: p(β) ∝ exp(−rate Σ_g ‖β_g‖₂) (the paper's eq. 6).

    It is the mixture β_g ~ N(0, u_g I) with u_g ~ Ga((|g| + 1)/2, rate²/2).

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    rate : float, default 1.0
        The weight of the penalty. Larger shrinks every coefficient more.
    """

    groups: Groups
    rate: float = 1.0

    parameters = (RATE,)
    wiring = ("tied",)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gamma_log_density(log_z + np.log(self.rate**2 / 2), (size + 1) / 2)


@dataclass(frozen=True)
class BayesianGroupLassoMax(ContinuousPrior):
    """The Bayesian group Lasso with the ℓ∞ norm: p(β) ∝ exp(−rate Σ_g ‖β_g‖∞) (the paper's eq. 6).

    β_g is uniform in a cube of half-width r_g ~ Ga(|g| + 1, rate). That is no mixture of Gaussians, so it has no κ.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    rate : float, default 1.0
        The weight of the penalty. Larger shrinks every coefficient more.
    """

    groups: Groups
    rate: float = 1.0

    parameters = (RATE,)
    wiring = ("tied",)
    has_kappa = False
    _needs_disjoint = True

    def terms(self) -> Terms:
        return Terms(Coupling.CUBES, strength=self.rate)

    def half_width_log_density(self, half_width: Floats, size: int) -> Floats:
        """The log density of the half-width of a group's cube."""
        return gamma_log_density(np.log(self.rate * half_width), size + 1) - np.log(half_width)

    def draw_half_widths(self, sizes: Indices, n_draws: int, rng: np.random.Generator) -> Floats:
        """A row per draw, and a column per group."""
        return rng.gamma(sizes + 1, 1 / self.rate, (n_draws, len(sizes)))
