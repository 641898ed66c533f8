"""The set cover prior on binary indicators."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Setting
from sparsecore.priors.binary import (
    LEAK,
    P_GROUP,
    P_WITHIN,
    WITHIN_BESIDE_LEAK,
    BinaryPrior,
    RatePrior,
    Values,
    factor_graph,
)
from sparsecore.priors.factors import FactorGraph, Gates


class CoverPrior(BinaryPrior):
    """Groups switch on independently, and let their variables on. The set cover family is built on this."""

    wiring: ClassVar[tuple[str, ...]] = ("cover",)
    generative: ClassVar[bool] = True

    def cover(self, incidence: Incidence, values: Values) -> Gates:
        needs_all = getattr(self, "combine", "max") == "min"
        groups = incidence.memberships.shifted(incidence.n_variables)
        # A group of one could not be told from its variable's leak, and would lose the credit to it.
        leak = values["leak"] * ~incidence.has_own_group if "leak" in values else 0.0
        return Gates(groups, incidence.covered, values.get("p_within", 1.0), needs_all, leak)

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        return factor_graph(incidence, self.cover(incidence, values), groups=logit(values["p_group"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        degree = incidence.memberships.sizes.mean()
        needs_all = getattr(self, "combine", "max") == "min"
        start = {"p_group": fraction_on ** (1 / degree) if needs_all else fraction_on / degree}
        return start | ({"p_within": 0.8} if hasattr(self, "p_within") else {})

    def em_step(self, graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> dict[str, float]:
        gates = graph.families[0]
        assert isinstance(gates, Gates)
        is_open, through = gates.open_and_through(incoming[0])
        if not np.any(gates.leak):
            # One imagined variable that is covered and on keeps the rate defined when no group is.
            return {"p_within": float(min((through.sum() + 1) / (is_open.sum() + 1), 1.0))}
        can_leak = np.greater(gates.leak, 0)
        leaked, tried = (marginals[gates.targets] - through)[can_leak], 1 - through[can_leak]
        return {
            # This stays short of 1, which would give a weak member the whole probability of its group.
            "p_within": WITHIN_BESIDE_LEAK.mode(through.sum(), is_open.sum()),
            "leak": RatePrior.rare(len(tried)).newton_step(float(np.max(gates.leak)), leaked, tried),
        }


@dataclass(frozen=True)
class SetCover(CoverPrior):
    """The set cover prior: groups switch on, and let their variables on.

    u_g ~ Bernoulli(p_group). Then z_i ~ Bernoulli(p_within) if a group of i is on, and z_i = 0 otherwise. This is
    the generative form of the paper's eq. 9. A leak adds to it: a variable that is left off is on all the same with
    probability ``leak``, so that a stray effect need not switch a group on. Like every prior, it is frozen and compares
    by value.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    p_group : float or sequence of float, optional
        The probability that a group is on: one for all groups, or one for each. None learns it from the data.
        In a sequence, 0 rules a group out and 1 rules it in.
    p_within : float, optional
        The probability that a variable is on once its groups allow it. It may be 1. None learns it from the data.
    leak : float, optional
        The probability that a variable is on with no help from its groups. None learns it if ``p_group`` is learned,
        and is otherwise 0, which is the paper's prior. A variable that is a group by itself has no leak.
    combine : {"max", "min"}, default "max"
        With "min", all the groups of a variable must be on.

    Examples
    --------
    >>> import sparsecore as sc
    >>> prior = sc.SetCover([[0, 1], [1, 2]], p_group=0.2)
    >>> prior.p_within is None  # so a fit will learn it
    True
    """

    groups: Groups
    p_group: Setting = None
    p_within: float | None = None
    leak: float | None = None
    combine: str = field(default="max", kw_only=True)

    parameters = (P_GROUP, P_WITHIN)
    extensions = (LEAK,)
    _combinations = ("max", "min")

    def stated(self, incidence: Incidence) -> dict[str, Setting]:
        leaks = self.p_group is None if self.leak is None else self.leak > 0
        return super().stated(incidence) | ({"leak": self.leak} if leaks and not incidence.has_own_group.all() else {})

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return super().starting_values(incidence, fraction_on) | {"leak": fraction_on / 2}
