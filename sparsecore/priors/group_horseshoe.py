"""The group horseshoe."""

from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.continuous import D, ScaleMixture, gb2_log_density


@dataclass(frozen=True)
class GroupHorseshoe(ScaleMixture):
    """The group horseshoe: β_g ~ N(0, u_g I), with u_g ~ GB2(1, d, ½, ½) (the paper's eq. 5).

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    d : float, default 1.0
        The scale. Larger makes every coefficient larger.
    """

    groups: Groups
    d: float = 1.0

    parameters = (D,)
    wiring = ("tied",)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return gb2_log_density(log_z, 0.5, 0.5, self.d)
