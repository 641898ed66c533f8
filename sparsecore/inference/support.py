"""A binary prior bound to the columns of a problem, with the current values of its hyperparameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence, Matching
from sparsecore.priors.binary import (
    COUPLING,
    LEAK,
    P_GROUP,
    P_ON,
    P_WITHIN,
    WITHIN_BESIDE_LEAK,
    BinaryPrior,
    RatePrior,
    Values,
    group_nodes,
    rate_parameter,
)
from sparsecore.priors.factors import FactorGraph

SINGLETON_RATE = "singleton_rate"
_SURE = 200.0  # log-odds


@dataclass(frozen=True, eq=False)
class SupportModel:
    """Variables that the prior's groups leave out are independent, at a rate that is always learned.

    That rate's prior is centred on the share of the other variables that are on. So a lone variable has odds like any
    other's, while thousands of them can have a rate of their own.
    """

    prior: BinaryPrior
    incidence: Incidence
    values: Values
    free: tuple[str, ...]
    always_on: Indices
    expected_rate: float | None = None  # the prior mean of the rate that sets the sparsity, if one was given
    handicaps: Floats | None = None  # taken off each group's prior log-odds

    @classmethod
    def bind(
        cls, prior: BinaryPrior, matching: Matching, fraction_on: float = 0.2, always_on: Sequence[int] | Indices = ()
    ) -> SupportModel:
        incidence = matching.incidence
        start, stated = prior.starting_values(incidence, fraction_on), prior.stated(incidence)
        free = [name for name, given in stated.items() if given is None]
        values: dict[str, float | Floats] = {name: start[name] for name in free}
        for name, given in stated.items():
            if given is not None:
                values[name] = matching.to_fitted(np.array(given)) if isinstance(given, tuple) else given
        if prior.structure and len(np.setdiff1d(incidence.uncovered, always_on)):
            values[SINGLETON_RATE] = fraction_on
            free.append(SINGLETON_RATE)
        return cls(prior, incidence, values, tuple(free), np.array(always_on, dtype=np.intp))

    @cached_property
    def graph(self) -> FactorGraph:
        graph = self.prior.graph(self.incidence, self.values)
        if SINGLETON_RATE in self.values:
            graph.bias[self.incidence.uncovered] = logit(self.values[SINGLETON_RATE])
        if self.handicaps is not None:
            graph.bias[graph.groups] -= self.handicaps
        graph.bias[self.always_on] = _SURE
        return graph

    @cached_property
    def independent(self) -> Indices:
        """The variables that are in no group and may be off."""
        return np.setdiff1d(self.incidence.uncovered, self.always_on)

    @cached_property
    def conjugate_rates(self) -> tuple[str, ...]:
        """The free parameters that are plain chances, with a Beta posterior given the states."""
        return tuple(name for name in self.free if name == SINGLETON_RATE or self.prior.generative)

    @cached_property
    def sampled(self) -> tuple[str, ...]:
        """The free parameters that the sampler can draw. It does not know how a prior's own inventions act."""
        known = {each.name for each in (P_ON, P_GROUP, P_WITHIN, COUPLING)}
        return tuple(name for name in self.free if name in known or name in self.conjugate_rates)

    @property
    def sparsity_rate(self) -> str:
        """The name of the rate that sets how sparse the prior is."""
        return rate_parameter(type(self.prior)).name

    @property
    def sparsity_trials(self) -> Indices:
        """The nodes that are on with that rate."""
        return group_nodes(self.incidence) if self.prior.structure else self.independent

    @property
    def learns_plain_rate(self) -> bool:
        """Whether that rate is learned, and its trials are independent. In a tree they are not."""
        return self.sparsity_rate in self.conjugate_rates and "tree" not in self.prior.wiring

    def rate_prior(self, name: str) -> RatePrior:
        """The rate behind an open gate is uniform, as is the rate of a tree, where most groups are behind one."""
        incidence = self.incidence
        if name == LEAK.name:
            return RatePrior.rare(int(np.sum(~incidence.has_own_group)))
        if name == P_WITHIN.name and LEAK.name in self.free:
            return WITHIN_BESIDE_LEAK
        if name == COUPLING.name:
            return RatePrior(b=2.0)  # of J / (1 + J)
        if name == P_ON.name and self.prior.structure:
            return RatePrior.sparse(len(incidence.covered))
        if name != self.sparsity_rate or "tree" in self.prior.wiring:
            return RatePrior()
        if "count" in self.prior.wiring:
            # A group's price must outweigh all its members' odds, so its log may be as large as the group.
            return RatePrior(a=1 / incidence.members.sizes.mean())
        if self.expected_rate:
            return RatePrior.around(self.expected_rate)
        return RatePrior.sparse(len(self.sparsity_trials))

    def singleton_prior(self, n_others_on: float) -> RatePrior:
        """The prior of the uncovered variables' rate, when this many of the others are expected to be on."""
        return RatePrior.around((n_others_on + 0.5) / (len(self.incidence.covered) + 1))

    def expecting(self, size: float) -> SupportModel:
        """The model with a prior on its rate under which about ``size`` variables are on."""
        name, n_variables = self.sparsity_rate, len(self.incidence.covered) + len(self.independent)
        if not (isinstance(size, Real) and 0 < size < n_variables):
            raise ValueError(f"expected_size must be above 0 and below the {n_variables} variables, not {size!r}.")
        if not self.learns_plain_rate:
            raise ValueError(
                f"expected_size sets the prior of a rate that is learned as a plain probability, and this "
                f"{type(self.prior).__name__} has none; leave it out, or use SpikeSlab() or SetCover(groups)."
            )
        within = 0.5 if "p_within" in self.free else self.values.get("p_within", 1.0)
        rate = self.prior.starting_values(self.incidence, min(size / n_variables / within, 0.99))[name]
        return replace(self.with_values({name: rate}), expected_rate=rate)

    def with_values(self, changed: Values) -> SupportModel:
        return replace(self, values={**self.values, **changed}) if changed else self

    def learned_prior(self) -> BinaryPrior:
        """The prior with each None replaced by its current value."""
        learned = {name: self.values[name] for name in self.free if name != SINGLETON_RATE}
        return replace(self.prior, **learned) if learned else self.prior
