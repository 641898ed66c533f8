"""What a prior does to y ~ N(β, I): the quantities of the paper's Section 4, with their input checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Matching
from sparsecore.groups.matching import covering
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import SLAB_VAR
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.propriety import is_proper, with_default_bound
from sparsecore.shrinkage.grid import WINDOW
from sparsecore.shrinkage.models import smallest_resolved_kappa
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.sampling import Sampler
from sparsecore.shrinkage.solvers import kappa_solver, solver_for

LARGEST_Y = 1e6
_MOST_ROUNDS = 8

Result = Floats | tuple[Floats, Floats]


def posterior_mean(
    prior: Prior, y: ArrayLike, *, slab_var: float = 1.0, random_state: Seed = None, return_error: bool = False
) -> Result:
    """E[β | y] at unit noise, for any prior on any structure. ``y`` is (..., P).

    ``slab_var`` is for the binary priors. ``return_error`` adds the numerical error: a standard error where
    the structure's loops call for sampling.
    """
    observed = _observations(y)
    rows = observed.reshape(-1, observed.shape[-1])
    matching = _structure(prior, rows.shape[1], exactly=True)
    SLAB_VAR.checked(slab_var)
    prior = with_default_bound(prior, matching.incidence, observed=True, stacklevel=2)
    solver = solver_for(prior, matching, random_state, slab_var=slab_var)
    lost, error = _answer(solver, lambda each: each.shrinkage(rows), return_error)
    mean = observed - lost.reshape(observed.shape)
    return (mean, error.reshape(observed.shape)) if return_error else mean


def explain_away(
    prior: Prior,
    kappa1: ArrayLike,
    kappa2: ArrayLike,
    variables: Sequence[int] = (0, 1, 2),
    *,
    random_state: Seed = None,
    return_error: bool = False,
) -> Result:
    """E[κ3 | κ1, κ2] under the prior, with shape (len(kappa1), len(kappa2))."""
    chosen = _variables(variables, 3)
    first, second = _kappas(kappa1), _kappas(kappa2)
    solver = _pinned_solver(prior, chosen, np.concatenate([first, second]), random_state)
    value, error = _answer(solver, lambda each: each.explain_away(first, second, chosen), return_error)
    return (value, error) if return_error else value


def joint_log_density(
    prior: Prior,
    kappa1: ArrayLike,
    kappa2: ArrayLike,
    variables: Sequence[int] = (0, 1),
    *,
    window: tuple[float, float] = WINDOW,
    random_state: Seed = None,
    return_error: bool = False,
) -> Result:
    """The natural log of the prior density of (κ1, κ2), with shape (len(kappa1), len(kappa2)).

    An improper prior has no density, so it is scaled to integrate to 1 with both κ inside ``window``.
    """
    chosen = _variables(variables, 2)
    first, second = _kappas(kappa1), _kappas(kappa2)
    if np.shape(window) != (2,) or not 0 < window[0] < window[1] < 1:
        raise ValueError(f"window must be (low, high) with 0 < low < high < 1, not {window!r}.")
    solver = _pinned_solver(prior, chosen, np.concatenate([first, second, window]), random_state)
    needed = None if is_proper(prior, solver.incidence) else window
    value, error = _answer(solver, lambda each: each.joint_log_density(first, second, chosen, needed), return_error)
    return (value, error) if return_error else value


def _structure(prior: Prior, n_variables: int, *, exactly: bool = False) -> Matching:
    if not isinstance(prior, Prior):
        raise ValueError(f"Give a prior such as ContinuousSetCover(groups), not {type(prior).__name__}.")
    return covering(prior.structure, n_variables, exactly=exactly)


def _pinned_solver(prior: Prior, variables: tuple[int, ...], kappa: Floats, random_state: Seed) -> Quadrature | Sampler:
    incidence = _structure(prior, max(variables) + 1).incidence
    solver = kappa_solver(
        with_default_bound(prior, incidence, held=variables[:2], stacklevel=3), incidence, random_state
    )
    if "tied" in prior.wiring and len({*incidence.memberships.items[[*variables]]}) < len(variables):
        raise ValueError("Under this prior the variables of a group share one κ; pick variables from different groups.")
    if np.abs(logit(kappa)).max() > solver.prior.log_bound:
        raise ValueError("Some κ lie outside the prior's bound on the variances; widen the bound.")
    if (
        isinstance(prior, ContinuousMarkovField)
        and tuple(sorted(variables[:2])) not in prior.couplings(incidence)
        and kappa.min() < (least := smallest_resolved_kappa(prior))
    ):
        raise ValueError(f"At this alpha, two variables that share no group need κ of at least {least:.2g}.")
    few = np.unique(kappa)
    return replace(solver, also_at=tuple(few)) if isinstance(solver, Sampler) and len(few) <= 5 else solver


def _answer(solver: Any, compute: Callable[[Any], Floats], with_error: bool) -> tuple[Floats, Floats]:
    if isinstance(solver, Sampler):
        solver = replace(solver, rounds=_MOST_ROUNDS)
    if isinstance(solver, Quadrature) and not with_error:
        value = compute(solver)
        return value, np.zeros_like(value)
    return solver.estimate(compute)


def _observations(y: ArrayLike) -> Floats:
    observed = np.asarray(y, dtype=float)
    if observed.ndim == 0 or observed.size == 0:
        raise ValueError("y must have one value per variable along its last axis.")
    if not (np.abs(observed) <= LARGEST_Y).all():
        raise ValueError(f"y must be finite and at most {LARGEST_Y:,.0f} in size; it is in units of the noise.")
    return observed


def _kappas(kappa: ArrayLike) -> Floats:
    values = np.atleast_1d(np.asarray(kappa, dtype=float))
    if values.ndim != 1 or values.size == 0 or not ((values > 0) & (values < 1)).all():
        raise ValueError("Give κ as a list of values strictly between 0 and 1.")
    return values


def _variables(variables: Sequence[int], count: int) -> tuple[int, ...]:
    well_formed = np.shape(variables) == (count,) and all(isinstance(i, Integral) and i >= 0 for i in variables)
    if not well_formed or len(set(variables)) < count:
        raise ValueError(f"variables must be {count} different positions from 0, not {variables!r}.")
    return tuple(map(int, variables))
