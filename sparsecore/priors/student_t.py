"""Student's t prior."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.priors.base import Parameter
from sparsecore.priors.continuous import ScaleMixture, gamma_log_density

DF = Parameter("df", "ν", "Degrees of freedom")
SCALE = Parameter("scale", "s", "Width")


@dataclass(frozen=True)
class StudentT(ScaleMixture):
    """Student's t prior: 1/z_i ~ Ga(df/2, df·scale²/2), so that β_i/scale has a t distribution.

    Parameters
    ----------
    df : float, default 3.0
        The degrees of freedom. Fewer make the tail heavier, and 1 is Cauchy.
    scale : float, default 1.0
        The width. Larger makes every coefficient larger.
    """

    df: float = 3.0
    scale: float = 1.0

    parameters = (DF, SCALE)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gamma_log_density(np.log(self.df * self.scale**2 / 2) - log_z, self.df / 2)
