"""Choose how to compute with a prior on a structure."""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Seed, Tick
from sparsecore.groups import Incidence, Matching
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.group_lasso import BayesianGroupLassoMax
from sparsecore.shrinkage.cubes import Cubes
from sparsecore.shrinkage.models import needs_sampling
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.sampling import FULL, Sampler
from sparsecore.shrinkage.supports import Supports


def solver_for(
    prior: Prior,
    matching: Matching,
    random_state: Seed,
    *,
    slab_var: float = 1.0,
    effort: int = FULL,
    tick: Tick = lambda: None,
) -> Quadrature | Sampler | Cubes | Supports:
    if isinstance(prior, BinaryPrior):
        return Supports(prior, matching, slab_var, np.random.default_rng(random_state))
    if isinstance(prior, BayesianGroupLassoMax):
        return Cubes(prior, matching.incidence)
    return kappa_solver(prior, matching.incidence, random_state, effort=effort, tick=tick)


def kappa_solver(
    prior: Prior, incidence: Incidence, random_state: Seed, *, effort: int = FULL, tick: Tick = lambda: None
) -> Quadrature | Sampler:
    """For priors under which κ has a density."""
    if not isinstance(prior, ContinuousPrior) or isinstance(prior, BayesianGroupLassoMax):
        raise ValueError(
            f"κ has no density under {type(prior).__name__}; use a continuous prior such as ContinuousSetCover."
        )
    if needs_sampling(prior, incidence):
        return Sampler(prior, incidence, np.random.default_rng(random_state), effort, tick)
    return Quadrature(prior, incidence)
