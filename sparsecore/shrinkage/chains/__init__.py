"""Many Metropolis chains at once for the continuous priors, on structures with loops.

Chains run under several conditions ("rungs"), each with its own observations and pinned variances; NaN
means unobserved, or free. States are (nodes, chains), with the chains of a rung side by side.
"""

from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.shrinkage.chains.base import Chains, Rungs
from sparsecore.shrinkage.chains.fields import CountingChains, SpringChains
from sparsecore.shrinkage.chains.rates import RateChains

__all__ = ["Chains", "Rungs", "start_chains"]


def start_chains(prior: ContinuousPrior, rungs: Rungs) -> Chains:
    if isinstance(prior, ContinuousSetCover):
        return RateChains(prior, rungs)
    if isinstance(prior, ContinuousGroupCounting):
        return CountingChains(prior, rungs)
    assert isinstance(prior, ContinuousMarkovField)
    return SpringChains(prior, rungs)
