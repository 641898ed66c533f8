"""A binary prior bound to the columns of a problem, with the current values of its hyperparameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence, Matching
from sparsecore.priors.binary import BinaryPrior, Values
from sparsecore.priors.factors import FactorGraph

SINGLETON_RATE = "singleton_rate"
_SURE = 200.0  # log-odds


@dataclass(frozen=True, eq=False)
class SupportModel:
    """Variables that the prior's groups leave out are independent, at a rate that is always learned."""

    prior: BinaryPrior
    incidence: Incidence
    values: Values
    free: tuple[str, ...]
    always_on: Indices

    @classmethod
    def bind(
        cls, prior: BinaryPrior, matching: Matching, fraction_on: float = 0.2, always_on: Sequence[int] | Indices = ()
    ) -> SupportModel:
        incidence = matching.incidence
        values: dict[str, float | Floats] = dict(prior.starting_values(incidence, fraction_on))
        free = []
        for parameter in prior.parameters:
            given = getattr(prior, parameter.name)
            if given is None:
                free.append(parameter.name)
            else:
                values[parameter.name] = matching.to_fitted(np.array(given)) if np.ndim(given) else given
        if prior.structure and len(np.setdiff1d(incidence.uncovered, always_on)):
            values[SINGLETON_RATE] = fraction_on
            free.append(SINGLETON_RATE)
        return cls(prior, incidence, values, tuple(free), np.array(always_on, dtype=np.intp))

    @cached_property
    def graph(self) -> FactorGraph:
        graph = self.prior.graph(self.incidence, self.values)
        if SINGLETON_RATE in self.values:
            graph.bias[self.incidence.uncovered] = logit(self.values[SINGLETON_RATE])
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

    def with_values(self, changed: Values) -> SupportModel:
        return replace(self, values={**self.values, **changed}) if changed else self

    def learned_prior(self) -> BinaryPrior:
        """The prior with each None replaced by its current value."""
        return replace(self.prior, **{name: self.values[name] for name in self.free if name != SINGLETON_RATE})
