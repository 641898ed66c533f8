"""The set cover prior with the hierarchy of eq. 11."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence, Segments
from sparsecore.groups.incidence import nest
from sparsecore.priors.base import Setting
from sparsecore.priors.binary import P_GROUP, P_WITHIN, Values, factor_graph, group_nodes
from sparsecore.priors.factors import FactorGraph, Gates
from sparsecore.priors.set_cover import CoverPrior


@dataclass(frozen=True)
class TreeSetCover(CoverPrior):
    """The set cover prior on nested groups: one can be on only if the group around it is (the paper's eq. 11).

    A variable follows its smallest group. Under the max of eq. 9 it would follow the root, which is on whenever
    anything is, and the hierarchy would have no effect.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups. Any two must be disjoint, or one must lie inside the other.
    p_group : float or sequence of float, optional
        The probability that a group is on if its parent is: one for all groups, or one for each. None learns it.
    p_within : float, optional
        The probability that a variable is on once its groups allow it. It may be 1. None learns it from the data.
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None

    parameters = (P_GROUP, P_WITHIN)
    wiring = ("cover", "tree")

    def __post_init__(self) -> None:
        super().__post_init__()
        nest(self.groups.members, self.groups.names)

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        parents, smallest = incidence.hierarchy
        nodes, children = group_nodes(incidence), np.flatnonzero(parents >= 0)
        p_group = np.broadcast_to(values["p_group"], len(nodes))
        families = [Gates(Segments.singles(nodes[smallest]), incidence.covered, values["p_within"])]
        if len(children):
            rates = np.maximum(p_group[children], 1e-300)  # a gate takes the log
            families.append(Gates(Segments.singles(nodes[parents[children]]), nodes[children], rates))
        return factor_graph(incidence, *families, groups=np.where(parents < 0, logit(p_group), 0))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return {"p_group": fraction_on ** (1 / incidence.memberships.sizes.mean()), "p_within": 0.8}

    def em_step(self, graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> dict[str, float]:
        parents = graph.families[1].inputs.items if len(graph.families) > 1 else np.empty(0, np.intp)
        n_chances = graph.n_groups - len(parents) + marginals[parents].sum()
        p_group = float((marginals[graph.groups].sum() + 1) / (n_chances + 2))
        return super().em_step(graph, marginals, incoming) | {"p_group": p_group}
