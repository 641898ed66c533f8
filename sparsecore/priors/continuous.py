"""The base of priors on a variance per variable: β_i ~ N(0, z_i) with z_i > 0."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln

from sparsecore.arrays import Floats
from sparsecore.priors.base import Parameter, Prior

A = Parameter("a", "a", "Shape near zero", 0.1, 5.0, 0.5, meaning="Smaller puts more weight on tiny coefficients.")
B = Parameter("b", "b", "Shape of the tail", 0.1, 5.0, 0.5, meaning="Smaller makes the tail heavier.")
D = Parameter("d", "d", "Scale", 0.1, 5.0, 0.5, meaning="Larger makes every coefficient larger.")
ALPHA = Parameter(
    "alpha", "α", "MRF coupling", 0.001, 1.0, 0.01, "[0, ∞)",
    "How strongly the MRF pulls the variances in a group together.",
)  # fmt: skip
RATE = Parameter("rate", "λ", "Rate", 0.1, 5.0, 1.0, meaning="Larger shrinks every coefficient more.")
SCALE = Parameter(
    "slab_var", "τ²", "Overall scale", 1e-6, 100.0, 1.0,
    meaning="In a regression it multiplies every variance, so that β is N(0, τ²z).",
)  # fmt: skip
BOUND = Parameter(
    "bound", "B", "Bound on the variances", 100.0, 1e8, 1e4, "[100, ∞)",
    "An improper prior is cut off to 1/B ≤ z ≤ B, and the result depends on where.", optional=True,
)  # fmt: skip


@dataclass(frozen=True)
class ContinuousPrior(Prior):
    """No coefficient is exactly zero under these, so they have no inclusion probabilities."""

    @property
    def log_bound(self) -> float:
        """The limit on |log z|; infinite for a prior with no bound."""
        return float(np.log(getattr(self, "bound", None) or np.inf))


@dataclass(frozen=True)
class ScaleMixture(ContinuousPrior):
    """Each variance is drawn on its own; with groups, each group draws one for all its variables."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.structure:
            self._require_disjoint()

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        """The log density of log z, for a variance that ``size`` variables share."""
        raise NotImplementedError


def softplus(x: Floats) -> Floats:
    """log(1 + e^x) from operations that NumPy vectorises, in the precision it is given."""
    return np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))


def gb2_log_density(log_z: Floats, a: float, b: float, d: float) -> Floats:
    """The log density of log z for z ~ GB2(1, d, a, b), eq. 4."""
    scaled = log_z - float(np.log(d))
    return a * scaled - (a + b) * softplus(scaled) - float(betaln(a, b))


def gamma_log_density(log_x: Floats, shape: float) -> Floats:
    """The log density of log x for x ~ Ga(shape, 1)."""
    return shape * log_x - np.exp(np.minimum(log_x, 300)) - gammaln(shape)
