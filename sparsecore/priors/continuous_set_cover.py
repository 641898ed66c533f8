"""The set cover prior on variances (the paper's eq. 14)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.continuous import A, B, D, gamma_log_density
from sparsecore.priors.rates import RatePrior
from sparsecore.priors.variances.grid import Grid, stretched_grid
from sparsecore.priors.variances.logspace import exp_or_zero


@dataclass(frozen=True)
class ContinuousSetCover(RatePrior):
    """The set cover prior on variances: u_g ~ Ga(b, d), and z_i ~ Ga(a, max of u over the groups of i).

    This is the paper's eq. 14. u_g is a rate, so a large one switches its group off: the opposite of ``SetCover``.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    a : float, default 0.5
        The shape near zero. Smaller puts more weight on tiny coefficients.
    b : float, default 0.5
        The shape of the tail. Smaller makes it heavier.
    d : float, default 0.5
        The scale. Larger makes every coefficient larger.
    combine : {"max", "min"}, default "max"
        Which of its groups' rates a variable obeys. With "min", one permissive group is enough to let it grow.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> shrinkage.posterior_mean(sc.ContinuousSetCover([[0, 1], [1, 2]]), [3, 1, 1]).round(2)
    array([2.06, 0.26, 0.3 ])
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"

    parameters = (A, B, D)

    @property
    def obeys_largest_rate(self) -> bool:
        return self.combine == "max"

    def own_log_density(self, log_own: Floats) -> Floats:
        return gamma_log_density(log_own, self.a)

    def draw_own(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.gamma(self.a, size=shape)

    def rate_log_density(self, log_rate: Floats) -> Floats:
        return gamma_log_density(log_rate + np.log(self.d), self.b)

    def rate_nodes(self, step: float, span: float) -> Grid:
        highest = np.log((2 * self.b + 3 * self.a + 60) / self.d)
        return stretched_grid(step, -span, highest, centre=np.log(self.b / self.d) - 1, width=4.0)

    def variance_given_rate(self, grid: Grid, rates: Grid) -> Floats:
        # One exponential for each entry, where the general form takes two.
        kernel = np.multiply.outer(-grid.z, rates.z)
        kernel += self.a * grid.nodes[:, None]
        kernel += self.a * rates.nodes - gammaln(self.a)
        return exp_or_zero(kernel)
