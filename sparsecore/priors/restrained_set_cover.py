"""The set cover prior with a further factor on each group's variables: an MRF, or a cap."""

from dataclasses import dataclass

from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Parameter, Setting
from sparsecore.priors.binary import COUPLING, P_GROUP, P_WITHIN, Values, factor_graph, group_nodes
from sparsecore.priors.factors import CountFactors, FactorGraph
from sparsecore.priors.set_cover import CoverPrior

CAP = Parameter("cap", "m", "Most variables on per group", domain="{1, 2, …}")


class _Restrained(CoverPrior):
    generative = False

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        # The counts' targets are spare nodes after the groups' own.
        spare = group_nodes(incidence) + incidence.n_groups
        counts = CountFactors(incidence.members, spare, values.get("coupling", 0.0), getattr(self, "cap", float("inf")))
        return factor_graph(incidence, self.cover(incidence, values), counts, groups=logit(values["p_group"]))

    def em_step(self, graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> dict[str, float]:
        return {}  # the extra factor changes the normaliser, so the rates are no longer plain averages


@dataclass(frozen=True)
class SmoothSetCover(_Restrained):
    """``SetCover`` times the penalty of ``MarkovField`` on the pairs in a group that disagree.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    p_group : float or sequence of float, optional
        The probability that a group is on: one for all groups, or one for each. None learns it from the data.
    p_within : float, optional
        The probability that a variable is on once its groups allow it. It may be 1. None learns it from the data.
    coupling : float or sequence of float, optional
        The penalty on disagreement: one for all groups, or one for each. None learns it from the data.
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None
    coupling: Setting = None

    parameters = (P_GROUP, P_WITHIN, COUPLING)
    wiring = ("cover", "field")

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return super().starting_values(incidence, fraction_on) | {"coupling": 0.1}


@dataclass(frozen=True)
class CappedSetCover(_Restrained):
    """``SetCover``, given that no group has more than ``cap`` of its variables on.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    p_group : float or sequence of float, optional
        The probability that a group is on: one for all groups, or one for each. None learns it from the data.
    p_within : float, optional
        The probability that a variable is on once its groups allow it. It may be 1. None learns it from the data.
    cap : int, default 2
        The most variables that any group may have on.
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None
    cap: float = 2

    parameters = (P_GROUP, P_WITHIN, CAP)
    wiring = ("cover", "cap")
