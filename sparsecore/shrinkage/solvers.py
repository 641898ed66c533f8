"""Choose how to compute with a prior on a structure."""

from typing import Any

import numpy as np

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.groups import Incidence, Matching
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.shrinkage.cubes import Cubes, MixesCubes
from sparsecore.shrinkage.marginal import Marginal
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
    tick: Callback = lambda: None,
    coarseness: float = 1.0,
) -> Quadrature | Sampler | Cubes | Supports:
    """Every solver gives the shrinkage of a whole y, one variable's marginal prior, and an estimate's error."""
    if isinstance(prior, BinaryPrior):
        return Supports(prior, matching, slab_var, np.random.default_rng(random_state), tick)
    if isinstance(prior, MixesCubes):
        return Cubes(prior, matching.incidence)
    return kappa_solver(prior, matching.incidence, random_state, effort=effort, tick=tick, coarseness=coarseness)


def marginal_given_others(
    prior: Prior, matching: Matching, variable: int, others: Floats | float, reach: float, seed: Seed, **options: Any
) -> tuple[Marginal, float | None]:
    """One variable's prior, and the bound that it needed. An observation of the others that is NaN is left out."""
    held = np.full(matching.incidence.n_variables, others, dtype=float)
    held[variable] = np.nan
    prior = bounded_if_needed(prior, matching.incidence, observed=~np.isnan(held))
    solver = solver_for(prior, matching, seed, **options)
    return solver.marginal(variable, held, reach, alone=True), getattr(prior, "bound", None)


def kappa_solver(
    prior: Prior,
    incidence: Incidence,
    random_state: Seed,
    *,
    effort: int = FULL,
    tick: Callback = lambda: None,
    coarseness: float = 1.0,
) -> Quadrature | Sampler:
    """For priors under which κ has a density."""
    if not (isinstance(prior, ContinuousPrior) and prior.has_kappa):
        raise ValueError(
            f"κ has no density under {type(prior).__name__}; use a continuous prior such as ContinuousSetCover."
        )
    if prior.needs_sampling(incidence):
        return Sampler(prior, incidence, np.random.default_rng(random_state), effort, tick)
    return Quadrature(prior, incidence, coarseness)
