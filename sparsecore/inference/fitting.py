"""Choose a method for a regression, and run it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecore.arrays import Seed
from sparsecore.groups import Incidence
from sparsecore.inference.enumeration import exact_posterior
from sparsecore.inference.ep import expectation_propagation
from sparsecore.inference.posterior import Coefficients, Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.priors.continuous import ContinuousPrior

METHODS = ("auto", "ep", "gibbs", "exact")
# A sweep of the sampler costs the cube of the smaller side of X.
MOST_SAMPLED_SIDE = 250
# So few rows leave the hyperparameters uncertain, and EP, which takes one value of each, is then overconfident.
FEW_ROWS = 100
_SETTLED_WITHIN = 0.1
_SCREENED_COLUMNS = 2000
_EP_STEPS_BEFORE_SAMPLING = 300


def strongly_correlated(problem: Regression) -> bool:
    """Whether the columns share far more than independent ones would by chance.

    EP can then settle on one of several explanations and look converged.
    """
    chosen = np.flatnonzero(problem.optional)
    chosen = chosen[:: -(-len(chosen) // _SCREENED_COLUMNS)]
    unit = problem.data.X[:, chosen] / np.sqrt(problem.column_power[chosen] * len(problem.data.y))
    n_rows, n_columns = unit.shape
    if n_columns < 2:
        return False
    correlations = unit.T @ unit
    largest = np.linalg.eigvalsh(correlations if n_columns <= n_rows else unit @ unit.T)[-1]
    np.fill_diagonal(correlations, 0)
    by_chance = np.tanh(np.sqrt((4 * np.log(n_columns) + 12) / n_rows))
    return bool(
        largest > 2 * (1 + np.sqrt(n_columns / n_rows)) ** 2 or np.abs(correlations).max() > max(0.8, by_chance)
    )


def fit_posterior(
    problem: Regression,
    model: SupportModel,
    method: str,
    random_state: Seed,
    *,
    max_iter: int,
    tol: float,
    effort: float,
) -> Iterator[tuple[str, Posterior]]:
    """Yield the name of the method at work and its posterior so far. The last is the answer."""
    can_sample = method == "gibbs" or (method == "auto" and min(problem.data.X.shape) <= MOST_SAMPLED_SIDE)
    held = [name for name in model.free if name not in model.conjugate_rates]
    learns = bool(model.free) or problem.slab_var is None or problem.noise_var is None
    worth_averaging = learns and not held and len(problem.data.y) <= FEW_ROWS
    must_sample = method == "gibbs" or (can_sample and (worth_averaging or strongly_correlated(problem)))
    if method == "exact":
        yield "exact", _exact(problem, model, max_iter, tol)
        return
    unsettled: tuple[str, ...] = ()
    if not must_sample or held:
        history = []
        steps = min(max_iter, _EP_STEPS_BEFORE_SAMPLING) if can_sample else max_iter
        for last in expectation_propagation(problem, model, max_iter=steps, tol=tol):
            history.append([last.model.values[name] for name in held])
            yield "ep", replace(last, converged=last.converged and not must_sample)
        if not can_sample or (last.converged and not must_sample):
            return
        model = last.model
        if not last.converged:
            swings = np.ptp(np.log(np.array(history[len(history) // 2 - 1 :])), axis=0)
            unsettled = tuple(name for name, swing in zip(held, swings, strict=True) if swing > _SETTLED_WITHIN)

    from sparsecore.inference.gibbs.supports import sample_supports  # numba takes a second to load

    for each in sample_supports(problem, model, random_state, effort):
        yield "gibbs", replace(each, converged=each.converged and not unsettled, unsettled=unsettled)


def fit_continuous(
    problem: Regression, prior: ContinuousPrior, incidence: Incidence, random_state: Seed, *, effort: float
) -> Iterator[tuple[str, Coefficients]]:
    """As ``fit_posterior``, for a prior that only the sampler can fit."""
    from sparsecore.inference.gibbs.variances import sample_variances

    for each in sample_variances(problem, prior, incidence, random_state, effort):
        yield "gibbs", each


def _exact(problem: Regression, model: SupportModel, max_iter: int, tol: float) -> Posterior:
    if problem.probit:
        raise ValueError("The probit has no closed form to enumerate; use method='gibbs'.")
    slab, noise, learned = problem.slab_var, problem.noise_var, None
    if model.free or slab is None or noise is None:
        [learned] = deque(expectation_propagation(problem, model, max_iter=max_iter, tol=tol), maxlen=1)
        model, slab, noise = learned.model, learned.slab_var, learned.noise_var
    exact = replace(exact_posterior(problem.data, model, problem.variances(slab), noise), slab_var=slab)
    return (
        replace(exact, n_iter=learned.n_iter, residual=learned.residual, converged=learned.converged)
        if learned
        else exact
    )
