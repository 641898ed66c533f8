"""What a prior does to y ~ N(β, I): the quantities of the paper's Section 4, with their input checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats, Seed
from sparsecore.groups.matching import covering
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.shrinkage.models import has_loops
from sparsecore.shrinkage.propriety import is_proper
from sparsecore.shrinkage.quadrature import Quadrature

WINDOW = (0.01, 0.99)
LARGEST_Y = 1e6

Result = Floats | tuple[Floats, Floats]


def posterior_mean(
    prior: ContinuousPrior, y: ArrayLike, *, random_state: Seed = None, return_error: bool = False
) -> Result:
    """E[β | y] at unit noise. ``y`` is (..., P); with ``return_error``, also the size of the numerical error."""
    observed = _observations(y)
    rows = observed.reshape(-1, observed.shape[-1])
    solver = solver_for(prior, rows.shape[1], exactly=True)
    return _answer(solver, lambda each: (rows - each.shrinkage(rows)).reshape(observed.shape), return_error)


def explain_away(
    prior: ContinuousPrior,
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
    solver = solver_for(prior, max(chosen) + 1)
    return _answer(solver, lambda each: each.explain_away(first, second, chosen), return_error)


def joint_log_density(
    prior: ContinuousPrior,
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
    solver = solver_for(prior, max(chosen) + 1)
    needed = None if is_proper(prior, solver.incidence) else window
    return _answer(solver, lambda each: each.joint_log_density(first, second, chosen, needed), return_error)


def solver_for(prior: ContinuousPrior, n_variables: int, *, exactly: bool = False) -> Quadrature:
    if not isinstance(prior, ContinuousPrior):
        raise ValueError(f"This needs a continuous prior such as ContinuousSetCover, not {type(prior).__name__}.")
    incidence = covering(prior.structure, n_variables, exactly=exactly).incidence
    if has_loops(prior, incidence):
        raise ValueError("Quadrature needs groups that overlap without forming a loop.")
    return Quadrature(prior, incidence)


def _answer(solver: Quadrature, compute: Callable[[Quadrature], Floats], return_error: bool) -> Result:
    value = compute(solver)
    if not return_error:
        return value
    return value, np.abs(value - compute(replace(solver, coarseness=2.0)))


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
