"""What a prior does to y ~ N(β, I): the quantities of the paper's Section 4, with their input checks."""

import warnings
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
from sparsecore.priors.propriety import with_default_bound
from sparsecore.priors.variances.grid import WINDOW
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.sampling import Sampler
from sparsecore.shrinkage.solvers import kappa_solver, solver_for

LARGEST_Y = 1e6
_MOST_ROUNDS = 8
_MOST_ERROR = 0.01  # a standard error; past it, a slow chain's bias can be several times as large

Result = Floats | tuple[Floats, Floats]


def posterior_mean(
    prior: Prior, y: ArrayLike, *, slab_var: float = 1.0, random_state: Seed = None, return_error: bool = False
) -> Result:
    """The posterior mean E[β | y] when y ~ N(β, I), for any prior on any structure.

    Parameters
    ----------
    prior : prior
        Any prior. A binary one needs values for all its hyperparameters, since there are no data to learn them from.
        A variable in none of its groups is treated as a group of one.
    y : array_like of shape (..., n_variables)
        The observations, in units of the noise and at most 10⁶ in size. Each row is a separate problem.
    slab_var : float, default 1.0
        The variance of a coefficient that is on, under a binary prior.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
        The seed, for structures whose loops call for sampling.
    return_error : bool, default False
        Whether to return the numerical error too.

    Returns
    -------
    mean : ndarray
        The posterior means, in the shape of ``y``.
    error : ndarray
        Only if ``return_error``. It is a standard error where the value was sampled. Under quadrature it is the
        change on a grid half as fine.

    Warns
    -----
    UserWarning
        If the prior is improper, has no bound, and the result does not exist without one. A bound of 10,000 is used.
        Also if sampling leaves a value with a standard error over 0.01. That value is NaN.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> shrinkage.posterior_mean(sc.SpikeSlab(0.2), [1.0, 5.0], slab_var=4).round(2)
    array([0.11, 4.  ])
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
    """E[κ3 | κ1, κ2] under the prior: what the shrinkage of two variables says about a third.

    Parameters
    ----------
    prior : prior
        A continuous prior. A variable in none of its groups is treated as a group of one.
    kappa1, kappa2 : array_like
        Values of κ for the first and the second variable, strictly between 0 and 1.
    variables : sequence of three int, default (0, 1, 2)
        The positions of the three variables.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
        The seed, for structures whose loops call for sampling.
    return_error : bool, default False
        Whether to return the numerical error too.

    Returns
    -------
    mean : ndarray of shape (len(kappa1), len(kappa2))
        The conditional mean of the third variable's κ.
    error : ndarray
        Only if ``return_error``. It is a standard error where the value was sampled. Under quadrature it is the
        change on a grid half as fine.

    Warns
    -----
    UserWarning
        If the prior is improper, has no bound, and the result does not exist without one. A bound of 10,000 is used.
        Also if sampling leaves a value with a standard error over 0.01. That value is NaN.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> prior = sc.ContinuousSetCover([[0, 1], [1, 2]])
    >>> shrinkage.explain_away(prior, [0.1, 0.9], [0.8]).round(2)  # κ3 falls as κ1 rises
    array([[0.67],
           [0.6 ]])
    """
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
    """The natural log of the prior density of (κ1, κ2).

    Parameters
    ----------
    prior : prior
        A continuous prior. A variable in none of its groups is treated as a group of one.
    kappa1, kappa2 : array_like
        Values of κ for the first and the second variable, strictly between 0 and 1.
    variables : sequence of two int, default (0, 1)
        The positions of the two variables.
    window : (float, float), default (0.01, 0.99)
        An improper prior has no density, so it is scaled to integrate to 1 with both κ in this range.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
        The seed, for structures whose loops call for sampling.
    return_error : bool, default False
        Whether to return the numerical error too.

    Returns
    -------
    log_density : ndarray of shape (len(kappa1), len(kappa2))
        The log density at each pair of values.
    error : ndarray
        Only if ``return_error``. It is a standard error where the value was sampled. Under quadrature it is the
        change on a grid half as fine.

    Warns
    -----
    UserWarning
        If the prior is improper, has no bound, and the result does not exist without one. A bound of 10,000 is used.
        Also if sampling leaves a value with a standard error over 0.01. That value is NaN.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> shrinkage.joint_log_density(sc.ContinuousSetCover([[0, 1], [1, 2]]), [0.9], [0.1, 0.9]).round(2)
    array([[-1.63,  1.04]])
    """
    chosen = _variables(variables, 2)
    first, second = _kappas(kappa1), _kappas(kappa2)
    if np.shape(window) != (2,) or not 0 < window[0] < window[1] < 1:
        raise ValueError(f"window must be (low, high) with 0 < low < high < 1, not {window!r}.")
    solver = _pinned_solver(prior, chosen, np.concatenate([first, second, window]), random_state)
    needed = None if prior.is_proper(solver.incidence) else window
    value, error = _answer(solver, lambda each: each.joint_log_density(first, second, chosen, needed), return_error)
    return (value, error) if return_error else value


def _structure(prior: Prior, n_variables: int, *, exactly: bool = False) -> Matching:
    if not isinstance(prior, Prior):
        raise ValueError(f"Give a prior such as ContinuousSetCover(groups), not {type(prior).__name__}.")
    return covering(prior.structure, n_variables, exactly=exactly)


def _pinned_solver(prior: Prior, variables: tuple[int, ...], kappa: Floats, random_state: Seed) -> Quadrature | Sampler:
    incidence = _structure(prior, max(variables) + 1).incidence
    bounded = with_default_bound(prior, incidence, held=variables[:2], stacklevel=3)
    solver = kappa_solver(bounded, incidence, random_state)
    solver.prior.check_pins(incidence, variables, kappa)
    if np.abs(logit(kappa)).max() > solver.prior.log_bound:
        raise ValueError("Some κ lie outside the prior's bound on the variances; widen the bound.")
    few = np.unique(kappa)
    return replace(solver, also_at=tuple(few)) if isinstance(solver, Sampler) and len(few) <= 5 else solver


def _answer(solver: Any, compute: Callable[[Any], Floats], with_error: bool) -> tuple[Floats, Floats]:
    if isinstance(solver, Sampler):
        solver = replace(solver, rounds=_MOST_ROUNDS)
    if isinstance(solver, Quadrature) and not with_error:
        value = compute(solver)
        return value, np.zeros_like(value)
    value, error = solver.estimate(compute)
    if not isinstance(solver, Quadrature) and (is_unsure := ~(error <= _MOST_ERROR)).any():
        warnings.warn(
            f"Sampling could not settle {is_unsure.sum():,} of {is_unsure.size:,} values to within {_MOST_ERROR:g}, "
            "so those are NaN. That happens far out in the tails of a tightly coupled prior on groups with loops.",
            stacklevel=3,
        )
        value = np.where(is_unsure, np.nan, value)
    return value, error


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
