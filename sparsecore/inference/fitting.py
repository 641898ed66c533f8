"""Choose a method for a regression, and run it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Incidence
from sparsecore.inference.amp import message_passing
from sparsecore.inference.designs import independent_entries, strongly_correlated
from sparsecore.inference.enumeration import exact_posterior
from sparsecore.inference.ep import expectation_propagation
from sparsecore.inference.posterior import Coefficients, Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.priors.continuous import ContinuousPrior

METHODS = ("auto", "ep", "amp", "gibbs", "exact")
# A sweep of the sampler costs the cube of the smaller side of X.
MOST_SAMPLED_SIDE = 250
# So few rows leave the hyperparameters uncertain, and EP, which takes one value of each, is then overconfident.
FEW_ROWS = 100
_SETTLED_WITHIN = 0.1
_AMP_STEPS_BEFORE_EP = 600
_STILL = 1e-3
_WIDEST_FOR_AMP = 15  # columns per row
_EP_STEPS_BEFORE_SAMPLING = 300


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
    n_rows, n_columns = problem.data.X.shape
    can_sample = method == "gibbs" or (method == "auto" and min(n_rows, n_columns) <= MOST_SAMPLED_SIDE)
    large = method == "auto" and not can_sample and n_columns <= _WIDEST_FOR_AMP * n_rows
    if method == "amp" or (large and independent_entries(problem)):
        steps = min(max_iter, _AMP_STEPS_BEFORE_EP) if large else max_iter
        means: deque[Floats] = deque(maxlen=2)
        for last in message_passing(problem, model, max_iter=steps, tol=tol):
            means.append(last.mean)
            yield "amp", last
        # If only the prior's messages still swing, they would swing under EP too, at far greater cost.
        if method == "amp" or last.converged or np.ptp(means, axis=0).max() < _STILL * np.abs(last.mean).max():
            return
    held = [name for name in model.free if name not in model.conjugate_rates]
    learns = bool(model.free) or problem.slab_var is None or problem.noise_var is None
    worth_averaging = learns and not held and n_rows <= FEW_ROWS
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
