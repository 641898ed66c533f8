"""Spike and slab on disjoint groups, plain and nested."""

from dataclasses import dataclass

from sparsecore.groups import Groups
from sparsecore.priors.base import Setting
from sparsecore.priors.binary import P_GROUP, P_WITHIN
from sparsecore.priors.set_cover import CoverPrior


@dataclass(frozen=True)
class GroupSpikeSlab(CoverPrior):
    """Group spike and slab: u_g ~ Bernoulli(p_group), and all of g is on or off with it (the paper's eq. 5).

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    p_group : float or sequence of float, optional
        The probability that a group is on: one for all groups, or one for each. None learns it from the data.
    """

    groups: Groups
    p_group: Setting = None

    parameters = (P_GROUP,)
    wiring = ("tied",)
    _needs_disjoint = True


@dataclass(frozen=True)
class NestedSpikeSlab(CoverPrior):
    """Nested spike and slab: u_g ~ Bernoulli(p_group), and z_i ~ Bernoulli(p_within · u_g) (the paper's eq. 7).

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    p_group : float or sequence of float, optional
        The probability that a group is on: one for all groups, or one for each. None learns it from the data.
    p_within : float, optional
        The probability that a variable is on once its groups allow it. It may be 1. None learns it from the data.
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None

    parameters = (P_GROUP, P_WITHIN)
    _needs_disjoint = True
