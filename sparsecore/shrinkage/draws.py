"""Draws of the coefficients from any prior, by the solver that suits it."""

from numbers import Integral

import numpy as np

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.groups import Matching
from sparsecore.groups.matching import covering
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import SLAB_VAR
from sparsecore.priors.continuous import ScaleMixture
from sparsecore.priors.propriety import with_default_bound
from sparsecore.shrinkage.cubes import Cubes
from sparsecore.shrinkage.sampling import Sampler
from sparsecore.shrinkage.solvers import solver_for
from sparsecore.shrinkage.supports import Supports

_EFFORT, _REACH = 4, 30.0


def _sample_prior(prior: Prior, n_features: int, size: int, random_state: Seed, slab_var: float) -> Floats:
    """``Prior.sample``: check the arguments, and draw."""
    for name, value in {"n_features": n_features, "size": size}.items():
        if not isinstance(value, Integral) or value < 1:
            raise ValueError(f"{name} must be a whole number from 1, not {value!r}.")
    SLAB_VAR.checked(slab_var)
    matching = covering(prior.structure, n_features, exactly=True)
    bounded = with_default_bound(prior, matching.incidence, stacklevel=3)
    return np.sqrt(slab_var) * draw_coefficients(bounded, matching, size, random_state)


def draw_coefficients(prior: Prior, matching: Matching, size: int, seed: Seed, tick: Callback = lambda: None) -> Floats:
    """A draw of β per row, with a slab variance of 1. An improper prior must have a bound."""
    incidence, rng = matching.incidence, np.random.default_rng(seed)
    solver = solver_for(prior, matching, rng)
    if isinstance(solver, Cubes):
        return solver.draw(size, rng)
    if isinstance(solver, Supports):
        return np.where(solver.draw(size), rng.standard_normal((size, incidence.n_variables)), 0.0)
    if isinstance(prior, ScaleMixture):
        sizes, unobserved = incidence.members.sizes, np.full(incidence.n_variables, np.nan)
        shared = np.empty((size, len(sizes)))
        for first in np.unique(sizes, return_index=True)[1]:  # groups of one size have the same prior
            marginal, alike = solver.marginal(incidence.members[first][0], unobserved, _REACH), sizes == sizes[first]
            shared[:, alike] = rng.choice(marginal.scales, (size, alike.sum()), p=marginal.mass)
        z = shared[:, incidence.memberships.items]
    else:
        z = np.exp(Sampler(solver.prior, incidence, rng, _EFFORT, tick).draw_log_variances(size), dtype=float)
    return np.sqrt(z) * rng.standard_normal(z.shape)
