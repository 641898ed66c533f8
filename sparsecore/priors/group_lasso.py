"""The Bayesian group Lasso, with the ℓ2 or the ℓ∞ norm."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import RATE, ContinuousPrior, ScaleMixture, gamma_log_density


@dataclass(frozen=True)
class BayesianGroupLasso(ScaleMixture):
    """p(β) ∝ exp(-rate Σ_g ‖β_g‖₂) for disjoint groups (eq. 6): u_g ~ Ga((|g| + 1)/2, rate²/2)."""

    groups: Groups
    rate: float = 1.0

    parameters = (RATE,)
    wiring = ("tied",)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gamma_log_density(log_z + np.log(self.rate**2 / 2), (size + 1) / 2)


@dataclass(frozen=True)
class BayesianGroupLassoMax(ContinuousPrior):
    """p(β) ∝ exp(-rate Σ_g ‖β_g‖∞) for disjoint groups (eq. 6).

    β_g is uniform in a cube of half-width r_g ~ Ga(|g| + 1, rate). That is no mixture of Gaussians, so it
    has no κ.
    """

    groups: Groups
    rate: float = 1.0

    parameters = (RATE,)
    wiring = ("tied",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_disjoint()


CARD = Card(
    key="group-lasso",
    title="Bayesian group Lasso, ℓ2",
    short="GLasso ℓ2",
    prior=BayesianGroupLasso,
    colour="#C98A00",
    story="Each group pays for its Euclidean length, and the posterior mode is the group Lasso. Only the mode "
    "is sparse: the larger the group, the less weight the prior has near zero.",
    formula=r"p(\beta) \propto \exp\Big(-\lambda \sum_g \|\beta_g\|_2\Big)",
    relatives=("bayesian-lasso", "group-lasso-max", "group-horseshoe"),
)
MAX_CARD = Card(
    key="group-lasso-max",
    title="Bayesian group Lasso, ℓ∞",
    short="GLasso ℓ∞",
    prior=BayesianGroupLassoMax,
    colour="#A89A2F",
    story="Each group pays for its largest member alone, so the smaller ones are hardly shrunk. It mixes "
    "uniform cubes rather than Gaussians, and so has no κ.",
    formula=r"p(\beta) \propto \exp\Big(-\lambda \sum_g \|\beta_g\|_\infty\Big)",
    relatives=("group-lasso", "group-counting"),
)
