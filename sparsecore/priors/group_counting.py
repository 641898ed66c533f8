"""The group counting prior on binary indicators."""

from dataclasses import dataclass

from scipy.special import logit

from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Setting
from sparsecore.priors.binary import P_GROUP, P_ON, BinaryPrior, Values, factor_graph, group_nodes
from sparsecore.priors.factors import FactorGraph, Gates


@dataclass(frozen=True)
class GroupCounting(BinaryPrior):
    """The group counting prior: each group with any variable on pays a price (the paper's eq. 8).

    P(z) ∝ ∏_i Bernoulli(z_i; p_on) · ∏_g Bernoulli(u_g; p_group), where u_g is the max of z over g. Both rates are
    weights, not marginal probabilities. A group's posterior probability is that of any member being on.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    p_group : float or sequence of float, optional
        The weight on a group having something on: one for all groups, or one for each. At ½ the groups have no effect.
        None learns it from the data.
    p_on : float, optional
        The probability that a variable is on, before its groups have any say. None learns it from the data.
    """

    groups: Groups
    p_group: Setting = None
    p_on: float | None = None

    parameters = (P_GROUP, P_ON)
    wiring = ("count",)

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        touched = Gates(incidence.members, group_nodes(incidence))
        return factor_graph(incidence, touched, variables=logit(values["p_on"]), groups=logit(values["p_group"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return {"p_group": 0.5, "p_on": fraction_on}
