"""The Markov random field prior on binary indicators."""

from dataclasses import dataclass

from scipy.special import logit

from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Card, Setting
from sparsecore.priors.binary import COUPLING, P_ON, BinaryPrior, Values, factor_graph, group_nodes
from sparsecore.priors.factors import FactorGraph, Tallies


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
        agreement = Tallies(incidence.members, group_nodes(incidence), coupling=values["coupling"])
        return factor_graph(incidence, agreement, variables=logit(values["p_on"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return {"p_on": fraction_on, "coupling": 0.2 / incidence.memberships.sizes.mean()}


CARD = Card(
    key="markov-field",
    title="Markov random field",
    short="MRF",
    prior=MarkovField,
    colour="#009E73",
    story="Every variable has its own coin, and two variables in a group pay a penalty if they disagree. "
    "Supports come out smooth, but no group is ever selected as such.",
    formula=r"P(z) \propto \prod_i p_0^{z_i}(1-p_0)^{1-z_i} \prod_g \prod_{i<j \in g}"
    r"\exp\Big(-\frac{J\,[z_i \ne z_j]}{|g|-1}\Big)",
    relatives=("spike-slab", "smooth-set-cover", "continuous-markov-field"),
)
