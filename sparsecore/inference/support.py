"""A binary prior bound to the columns of a problem, with the current values of its hyperparameters."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence, Matching
from sparsecore.priors.binary import BinaryPrior, Values
from sparsecore.priors.factors import FactorGraph

SINGLETON_RATE = "singleton_rate"


@dataclass(frozen=True, eq=False)
class SupportModel:
    """Variables that the prior's groups leave out are independent, at a rate that is always learned."""

    prior: BinaryPrior
    incidence: Incidence
    values: Values
    free: tuple[str, ...]

    @classmethod
    def bind(cls, prior: BinaryPrior, matching: Matching, fraction_on: float = 0.2) -> SupportModel:
        incidence = matching.incidence
        values: dict[str, float | Floats] = dict(prior.starting_values(incidence, fraction_on))
        free = []
        for parameter in prior.parameters:
            given = getattr(prior, parameter.name)
            if given is None:
                free.append(parameter.name)
            else:
                values[parameter.name] = matching.to_fitted(np.array(given)) if np.ndim(given) else given
        if prior.structure and len(incidence.uncovered):
            values[SINGLETON_RATE] = fraction_on
            free.append(SINGLETON_RATE)
        return cls(prior, incidence, values, tuple(free))

    @cached_property
    def graph(self) -> FactorGraph:
        graph = self.prior.graph(self.incidence, self.values)
        if SINGLETON_RATE in self.values:
            graph.bias[self.incidence.uncovered] = logit(self.values[SINGLETON_RATE])
        return graph

    def with_values(self, changed: Values) -> SupportModel:
        return replace(self, values={**self.values, **changed}) if changed else self

    def learned_prior(self) -> BinaryPrior:
        """The prior with each None replaced by its current value."""
        return replace(self.prior, **{name: self.values[name] for name in self.free if name != SINGLETON_RATE})
