"""The set cover horseshoe, which the end of the paper's §3.2 proposes and leaves open."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.continuous import gb2_log_density
from sparsecore.priors.rates import RatePrior
from sparsecore.priors.student_t import SCALE
from sparsecore.priors.variances.grid import Grid, stretched_grid


@dataclass(frozen=True)
class SetCoverHorseshoe(RatePrior):
    """A horseshoe for each variable, whose scale comes from its groups: z_i = λ_i² · max of u over the groups of i.

    Here λ_i ~ Cauchy⁺(0, 1) and √u_g ~ Cauchy⁺(0, ``scale``), so a large u_g switches its group on. Each member keeps a
    scale of its own, which lets a group that is on be sparse inside.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    scale : float, default 1.0
        Larger makes every coefficient larger.
    combine : {"max", "min"}, default "max"
        Which of its groups' u a variable takes. With "max", one group that is on is enough to let it grow.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> prior = sc.SetCoverHorseshoe([[0, 1], [1, 2]])
    >>> shrinkage.posterior_mean(prior, [[2, 0, 0], [2, 8, 0]])[:, 0].round(1)  # a large neighbour spares it
    array([0.9, 1.2])
    """

    groups: Groups
    scale: float = 1.0
    combine: str = "max"

    parameters = (SCALE,)

    @property
    def obeys_largest_rate(self) -> bool:
        return self.combine == "min"  # a group's rate is 1 / u

    def own_log_density(self, log_own: Floats) -> Floats:
        return gb2_log_density(log_own, 0.5, 0.5, 1)

    def draw_own(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.standard_cauchy(shape) ** 2

    def rate_log_density(self, log_rate: Floats) -> Floats:
        return gb2_log_density(-log_rate, 0.5, 0.5, self.scale**2)

    def rate_nodes(self, step: float, span: float) -> Grid:
        return stretched_grid(step, -span, span, centre=-2 * np.log(self.scale), width=4.0)
