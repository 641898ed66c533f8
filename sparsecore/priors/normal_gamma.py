"""The normal-gamma prior, and the Bayesian Lasso."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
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
