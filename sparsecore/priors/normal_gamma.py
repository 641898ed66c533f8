"""The normal-gamma prior, and the Bayesian Lasso."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import RATE, A, ScaleMixture, gamma_log_density


@dataclass(frozen=True)
class NormalGamma(ScaleMixture):
    """The normal-gamma prior: z_i ~ Ga(a, rate).

    It is the limit of ``GeneralisedBeta`` as b and d grow with b/d = rate. At a = 1 it is the Bayesian Lasso, whose
    density is ∝ exp(−√(2·rate) |β_i|).

    Parameters
    ----------
    a : float, default 0.5
        The shape near zero. Smaller puts more weight on tiny coefficients.
    rate : float, default 1.0
        The gamma distribution's rate. Larger shrinks every coefficient more.
    """

    a: float = 0.5
    rate: float = 1.0

    parameters = (A, RATE)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gamma_log_density(log_z + np.log(self.rate), self.a)


CARD = Card(
    key="normal-gamma",
    title="Normal-gamma",
    short="NG",
    prior=NormalGamma,
    colour="#66A61E",
    story="A gamma variance can put any amount of weight near zero. Its tail is only exponential, so even a "
    "huge signal loses a fixed amount.",
    formula=r"z_i \sim \mathrm{Ga}(a, \lambda)",
    relatives=("generalised-beta", "bayesian-lasso"),
)
BAYESIAN_LASSO = Card(
    key="bayesian-lasso",
    title="Bayesian Lasso",
    short="Lasso",
    prior=NormalGamma,
    colour="#E69F00",
    story="An exponential variance gives the Laplace density, whose posterior mode is the Lasso. One number "
    "sets both how hard noise is shrunk and how much a large signal loses.",
    formula=r"z_i \sim \mathrm{Exp}(\lambda), "
    r"\quad\text{so}\quad p(\beta_i) \propto \exp\big(-\sqrt{2\lambda}\,|\beta_i|\big)",
    relatives=("normal-gamma", "neg", "group-lasso"),
    fixed={"a": 1.0},
    starts={"rate": 0.5},
)
