"""The generalised beta mixture of Gaussians."""

from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.priors.continuous import A, B, D, ScaleMixture, gb2_log_density


@dataclass(frozen=True)
class GeneralisedBeta(ScaleMixture):
    """The generalised beta mixture: z_i ~ Ga(a, λ_i) and λ_i ~ Ga(b, d), so that z_i ~ GB2(1, d, a, b).

    These are the paper's eqs. 3 and 4. The textbook horseshoe is a = b = ½ with d = 1, Strawderman–Berger is a = 1
    and b = ½, and the normal-exponential-gamma is any setting with a = 1.

    Parameters
    ----------
    a : float, default 0.5
        The shape near zero. Smaller puts more weight on tiny coefficients.
    b : float, default 0.5
        The shape of the tail. Smaller makes it heavier.
    d : float, default 0.5
        The scale. Larger makes every coefficient larger.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> horseshoe = sc.GeneralisedBeta(a=0.5, b=0.5, d=1)
    >>> shrinkage.posterior_mean(horseshoe, [1, 10]).round(2)
    array([0.38, 9.8 ])
    """

    a: float = 0.5
    b: float = 0.5
    d: float = 0.5

    parameters = (A, B, D)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gb2_log_density(log_z, self.a, self.b, self.d)
