"""The set cover prior on binary indicators."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Card, Setting
from sparsecore.priors.binary import P_GROUP, P_WITHIN, BinaryPrior, Values, factor_graph, sparse_rate
from sparsecore.priors.factors import FactorGraph, Gates


@dataclass(frozen=True)
class SetCover(BinaryPrior):
    """u_g ~ Bernoulli(p_group); z_i ~ Bernoulli(p_within) if a group of i is on, else z_i = 0.

    This is the generative form of eq. 9. With ``combine="min"`` all the groups of i must be on.
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None
    combine: str = field(default="max", kw_only=True)

    parameters = (P_GROUP, P_WITHIN)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "min"))

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        cover = cover_gates(incidence, values["p_within"], needs_all=self.combine == "min")
        return factor_graph(incidence, cover, groups=logit(values["p_group"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        degree = incidence.memberships.sizes.mean()
        p_group = fraction_on ** (1 / degree) if self.combine == "min" else fraction_on / degree
        return {"p_group": p_group, "p_within": 0.8}

    def em_step(self, graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> dict[str, float]:
        return {
            "p_group": sparse_rate(marginals[graph.groups]),
            "p_within": gate_rate(graph, marginals, incoming),
        }


def cover_gates(incidence: Incidence, p_within: float | Floats, *, needs_all: bool = False) -> Gates:
    """The factors that let a variable be on only when its groups are."""
    return Gates(incidence.memberships.shifted(incidence.n_variables), incidence.covered, p_within, needs_all)


def gate_rate(graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> float:
    """The expected share of covered variables that are on. The graph's first family is the cover."""
    gates = graph.families[0]
    assert isinstance(gates, Gates)
    n_open = gates.open_probability(incoming[0]).sum()
    # One imagined variable that is covered and on keeps the rate defined when no group is.
    return float(np.minimum((marginals[gates.targets].sum() + 1) / (n_open + 1), 1.0))


CARD = Card(
    key="set-cover",
    title="Set cover",
    short="SCP",
    prior=SetCover,
    colour="#1F7FCB",
    story="Groups switch on first, and a variable can be on only if some group that holds it is. "
    "The support is therefore a union of groups, and one group can explain another away.",
    formula=r"u_g \sim \mathrm{Bernoulli}(\pi), \qquad z_i \sim \mathrm{Bernoulli}\big(\rho \max_{g \ni i} u_g\big)",
    relatives=("group-counting", "spike-slab"),
)
