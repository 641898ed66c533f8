"""Each row's log predictive density had it been left out, log p(y_i | the other rows), from one fit.

From draws it is importance sampling with the weights 1 / p(y_i | draw) (Vehtari, Gelman and Gabry, 2017). Those have
a heavy tail when a row has much leverage, as when p ≫ n. So where it can be, β is integrated out: given its support
a draw is a ridge regression, in which a row with the residual r and the leverage h has the left-out error
N(r / (1 − h); 0, σ² / (1 − h)).

Without draws the same formula is applied to the Gaussian that has the posterior's moments, which is EP's cavity for
a row. Either way, the rows for which the estimate cannot be trusted are marked, so that they can be refitted.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import log_ndtr, logsumexp

from sparsecore.arrays import Floats, Mask
from sparsecore.estimators.importance import smoothed
from sparsecore.estimators.state import FitState
from sparsecore.estimators.student import student_log_density
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.probit import label_score
from sparsecore.pickling import PickledByPublicName

_MOST_WEIGHTED_ROWS = 2000  # past this the moments do as well, in far less memory
_MOST_OPERATIONS = 2e10
_MOST_LEVERAGE, _MOST_INFLUENCE = 0.5, 0.5
_LEAST_KEPT = 1e-9
_CAVITY_STEPS = 60
_SMOOTHING = 0.1  # the share of the draws' variance that is spread around each of them


@dataclass(frozen=True, eq=False)
class LeaveOneOut(PickledByPublicName):
    """How well a model predicts rows that it has not seen. Higher is better.

    Attributes
    ----------
    elpd : float
        The expected log predictive density: the sum of ``pointwise``.
    se : float
        Its standard error. To compare two models, take the standard error of their differences in ``pointwise``.
    pointwise : ndarray of shape (n_samples,)
        The natural log of each row's density, or of its label's probability, given the other rows.
    pareto_k : ndarray of shape (n_samples,)
        The shape of the tail of each row's importance weights. NaN where none were used.
    refitted : ndarray of bool, of shape (n_samples,)
        The rows that were scored by fitting again without them.
    unreliable : ndarray of bool, of shape (n_samples,)
        The rows whose values should not be trusted.
    """

    elpd: float
    se: float
    pointwise: Floats
    pareto_k: Floats
    refitted: Mask
    unreliable: Mask


class Pointwise(NamedTuple):
    log_density: Floats
    pareto_k: Floats
    unreliable: Mask


def from_one_fit(state: FitState, y: Floats) -> Pointwise:
    """``y`` is the observed response, centred as the fit's was, or the labels as ±1."""
    if state.posterior.draws is None or state.student_var is not None or len(y) > _MOST_WEIGHTED_ROWS:
        return _from_moments(state, y)
    by_row = _log_density_by_draw(state).T
    weights = [smoothed(-row) for row in by_row]
    return Pointwise(
        logsumexp(by_row, b=[each.weights for each in weights], axis=1),
        np.array([each.pareto_k for each in weights]),
        np.array([not each.is_reliable for each in weights]),
    )


def held_out_log_density(state: FitState, rows: Floats, y: Floats) -> Floats:
    """The log predictive density of new rows, which are standardised and centred as the fit's were."""
    posterior = state.posterior
    mean, variance, noise = rows @ posterior.mean, state.variance_along(rows), _scale_draws(state, "noise_var")
    if posterior.draws is not None:
        # A few hundred narrow Gaussians leave gaps, so each is widened, with the mean and variance kept as they are.
        mean = mean + np.sqrt(1 - _SMOOTHING) * (posterior.draws @ rows.T - mean)
        variance = _SMOOTHING * variance
    by_draw = _log_density(state, y, mean, variance + state.intercept_leverage * noise, noise)
    return logsumexp(by_draw, axis=0) - np.log(len(by_draw))


def _scale_draws(state: FitState, name: str) -> Floats:
    """A column with a variance's value in each draw, or with its one value."""
    posterior = state.posterior
    if getattr(state.problem, name) is None and name in (traces := posterior.traces or {}):
        return np.reshape(traces[name], (-1, 1)).astype(float)
    return np.reshape(getattr(posterior, name), (1, -1))


def _log_density(state: FitState, y: Floats, mean: Floats, variance: Floats, noise: Floats | float) -> Floats:
    """The log density of y when its linear predictor is N(mean, variance)."""
    if state.problem.probit:
        return log_ndtr(y * mean / np.sqrt(1 + variance))
    if state.student_var is not None:
        return student_log_density(y - mean, variance, state.student_var)
    return _normal_log_density(y - mean, variance + noise)


def _normal_log_density(error: Floats, variance: Floats) -> Floats:
    return -0.5 * (np.log(2 * np.pi * variance) + error**2 / variance)


def _log_density_by_draw(state: FitState) -> Floats:
    """log p(y_i | draw, the other rows) as (draws, rows), with the intercept and if possible β integrated out."""
    problem, draws = state.problem, state.posterior.draws
    assert draws is not None
    X, y = problem.data.X, problem.data.y
    fitted = draws @ X.T
    if problem.probit:
        return log_ndtr(y * fitted)

    leverage = np.full(fitted.shape, state.intercept_leverage)
    noise = np.broadcast_to(_scale_draws(state, "noise_var"), (len(draws), 1))
    sizes = np.count_nonzero(draws, axis=1).astype(float)
    if isinstance(state.posterior, Posterior) and (sizes**2 * (len(y) + sizes)).sum() < _MOST_OPERATIONS:
        slab = np.broadcast_to(_scale_draws(state, "slab_var"), draws.shape)
        for index in np.flatnonzero(sizes):
            on = draws[index] != 0
            columns = X[:, on] * np.sqrt(problem.variances(slab[index])[on] / noise[index])
            precision = columns.T @ columns
            # The relative ridge matters only where duplicate columns meet almost no noise.
            precision += np.diag(1 + 1e-12 * precision.diagonal())
            whitened = solve_triangular(cholesky(precision, lower=True), columns.T, lower=True, check_finite=False)
            fitted[index] = whitened @ y @ whitened
            leverage[index] += np.einsum("ij,ij->j", whitened, whitened)
    kept = np.maximum(1 - leverage, _LEAST_KEPT)
    return _normal_log_density((y - fitted) / kept, noise / kept)


def _from_moments(state: FitState, y: Floats) -> Pointwise:
    problem, noise = state.problem, state.posterior.noise_var
    fitted, variance = problem.data.X @ state.posterior.mean, state.variance_along(problem.data.X)
    is_amp = state.method == "amp"  # its variance already leaves the row out
    if problem.probit:
        mean, left_out_var = fitted, variance
        for _ in range(_CAVITY_STEPS):
            score, information = label_score(y, mean, left_out_var)
            if not is_amp:
                left_out_var = variance / np.maximum(1 - information * left_out_var, 0.1)
            mean = mean + (fitted - left_out_var * score - mean) / (1 + left_out_var)
        leverage, surprise = information * left_out_var, score**2 / information
    else:
        leverage = variance / (variance + noise if is_amp else noise) + state.intercept_leverage
        kept = np.maximum(1 - leverage, _LEAST_KEPT)
        error = (problem.data.y - fitted) / kept
        mean, left_out_var, surprise = problem.data.y - error, noise * (1 / kept - 1), error**2 * kept / noise
        if problem.noise_var is None and state.student_var is None:
            # The row had its share in the learned noise too, which comes out as it does in least squares.
            n_free = max(kept.sum(), 2)
            without_row = np.maximum((n_free - surprise) / (n_free - 1), 0.1)
            left_out_var = without_row * (left_out_var + noise) - noise

    # The approximation holds while leaving a row out moves neither the coefficients nor a learned noise variance far.
    influence = np.zeros(len(y)) if is_amp else np.where(leverage > _MOST_LEVERAGE, np.inf, leverage * surprise)
    if problem.noise_var is None:
        influence += surprise**2 / (2 * len(y))
    log_density = _log_density(state, y, mean, left_out_var, noise)
    return Pointwise(log_density, np.full(len(y), np.nan), influence > _MOST_INFLUENCE)
