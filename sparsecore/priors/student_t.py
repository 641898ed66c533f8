"""Student's t prior."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.priors.base import Card, Parameter
from sparsecore.priors.continuous import ScaleMixture, gamma_log_density

DF = Parameter("df", "ν", "Degrees of freedom", 0.2, 10.0, 3.0, meaning="Fewer make the tail heavier; 1 is Cauchy.")
SCALE = Parameter("scale", "s", "Width", 0.1, 5.0, 1.0, meaning="Larger makes every coefficient larger.")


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


CARD = Card(
    key="student-t",
    title="Student's t",
    short="t",
    prior=StudentT,
    colour="#E7298A",
    story="An inverse gamma variance gives a heavy tail, so large signals survive. It has almost no weight "
    "on tiny variances, so noise is never shrunk all the way.",
    formula=r"1/z_i \sim \mathrm{Ga}\big(\tfrac\nu2,\ \tfrac{\nu s^2}2\big)",
    relatives=("ard", "horseshoe"),
)
