"""Markov chains on a continuous prior, for structures on which there is no quadrature."""

from typing import Any

from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.rates import RatePrior
from sparsecore.shrinkage.chains.fields import CountingChains, FieldChains, SpringChains
from sparsecore.shrinkage.chains.rates import RateChains

_COMPILED = {
    RatePrior: RateChains,
    ContinuousGroupCounting: CountingChains,
    ContinuousMarkovField: SpringChains,
}


def chains_for(prior: ContinuousPrior) -> Any:
    """The class of chains that suits this prior. ``FieldChains`` takes any that couples its variances."""
    if not isinstance(prior, (CoupledPrior, *_COMPILED)):
        raise prior._lacks("grid_model")
    return next((chains for kind, chains in _COMPILED.items() if isinstance(prior, kind)), FieldChains)
