"""The Markov random field prior on binary indicators."""

from dataclasses import dataclass

from scipy.special import logit

from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Setting
from sparsecore.priors.binary import COUPLING, P_ON, BinaryPrior, Values, factor_graph, group_nodes
from sparsecore.priors.factors import CountFactors, FactorGraph


@dataclass(frozen=True)
class MarkovField(BinaryPrior):
    """A Markov random field, in which the variables of a group are pushed to agree.

    P(z) ∝ ∏_i Bernoulli(z_i; p_on) · ∏_g ∏_{i<j in g} exp(−coupling · [z_i ≠ z_j] / (|g| − 1)). The model has no
    group indicators, so a group's posterior probability is that of any member being on.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    p_on : float, optional
        The probability that a variable is on, before its groups have any say. None learns it from the data.
    coupling : float or sequence of float, optional
        The penalty on disagreement: one for all groups, or one for each. None learns it from the data.
    """

    groups: Groups
    p_on: float | None = None
    coupling: Setting = None

    parameters = (P_ON, COUPLING)
    wiring = ("field",)

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        agreement = CountFactors(incidence.members, group_nodes(incidence), coupling=values["coupling"])
        return factor_graph(incidence, agreement, variables=logit(values["p_on"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return {"p_on": fraction_on, "coupling": 0.2 / incidence.memberships.sizes.mean()}
