"""Regression with Student's t noise, built around any method for Gaussian noise.

The t with ν degrees of freedom and scale σ is a Gaussian whose precision has a random weight for each row. The
mean-field update of that weight (Tipping and Lawrence, 2005) is

    w_i = (ν + 1) / (ν + E[r_i²] / σ²),    with σ² = mean(w_i E[r_i²]),

where r is the residual. Fits on the weighted rows alternate with this update until the weights settle. Under the
t, even an absurd row adds (ν + 1) σ² to the sum of squares, which matters when rows are few. So past 10 σ, where the t
has under a thousandth of its mass, the weight falls faster.

A weighted fit takes the weights as known, so its intervals are too narrow. The last fit is therefore unweighted, on
Huber's (1981) pseudo-observations: fitted + ψ(r) / mean ψ′(r), with ψ(r) = w r. To first order it has the same mean,
and its spread is the sampling variance of that robust estimate. The result approximates the posterior under t noise.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import gammaln, logsumexp

from sparsecore.arrays import Floats
from sparsecore.estimators.state import FitState
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression

DEGREES_OF_FREEDOM = 4
UNSETTLED = "row weights"
_MOST_ROUNDS, _SCALE_STEPS = 20, 50
_ROUND_EFFORT = 0.1
# Limits on the mean and the largest change in a log weight. They are wide enough for a sampler's own noise.
_MEAN_CHANGE, _LARGEST_CHANGE = 0.02, 0.25
_LEAST_SLOPE = 0.3
_WILD = 10.0  # in units of the scale

# Runs a method on a problem, with a share of the usual effort.
Run = Callable[[Regression, float], Iterator[tuple[str, Coefficients]]]


def is_too_tied(problem: Regression) -> bool:
    """Whether so many responses are equal that the likelihood grows without bound as σ falls to 0."""
    ties = np.mean(problem.data.y == np.median(problem.data.y))
    return problem.noise_var is None and bool(DEGREES_OF_FREEDOM / (DEGREES_OF_FREEDOM + 1) <= ties < 1)


def fit_gaussian(run: Run, problem: Regression) -> Iterator[FitState]:
    return (FitState(problem, method, posterior) for method, posterior in run(problem, 1.0))


def fit_student(run: Run, problem: Regression, suspects: Floats | float = 0.0) -> Iterator[FitState]:
    """Yield each step of each round. Only the last fit can count as converged.

    ``suspects`` says how many standard deviations out some rows are thought to be. They start with little weight.
    """
    X, y, nu = problem.data.X, problem.data.y, DEGREES_OF_FREEDOM
    if is_too_tied(problem):
        raise ValueError(
            f"{np.mean(y == np.median(y)):.0%} of the responses are the same, so Student noise would take all the "
            "others for outliers; use Gaussian noise."
        )
    has_intercept = problem.data.n_free < len(y)
    weights = np.minimum(_first_weights(problem), 1 / (1 + 10 * np.square(suspects)))
    least = 1e-10 * float(np.mean(weights * (y - np.median(y)) ** 2)) or 1e-30
    for _ in range(_MOST_ROUNDS):
        shares = weights / weights.sum() if has_intercept else np.zeros(len(y))
        rows, level, root = X - shares @ X, float(shares @ y), np.sqrt(weights)
        rows *= root[:, None]
        weighted = replace(problem, data=replace(problem.data, X=rows, y=root * (y - level)))
        for method, posterior in run(weighted, _ROUND_EFFORT):
            step = FitState(problem, method, replace(posterior, converged=False, unsettled=(UNSETTLED,)), level)
            yield step

        residual, variance = (weighted.data.y - rows @ posterior.mean) / root, step.variance_along(rows)
        if method == "amp":
            variance = variance * posterior.noise_var / (variance + posterior.noise_var)
        # The cap is for a row that alone informs a column: less weight on it would widen that prior without end.
        squares = residual**2 + np.minimum((variance + shares * posterior.noise_var) / weights, np.ptp(y) ** 2)
        scale_var = problem.noise_var or _squared_scale(squares, least)
        before, weights = weights, _weights(squares / scale_var)
        change = np.abs(np.log(weights / before))
        if settled := bool(change.mean() < _MEAN_CHANGE and change.max() < _LARGEST_CHANGE):
            break

    slope = np.mean(weights * (1 - 2 * weights * residual**2 / ((nu + 1) * scale_var)))
    pseudo = y - residual + weights * residual / max(slope, _LEAST_SLOPE)
    level = float(pseudo.mean()) if has_intercept else 0.0
    # The inverse of the Fisher information that one row holds about its mean.
    noise_var = None if problem.noise_var is None else problem.noise_var * (nu + 3) / (nu + 1)
    last = replace(problem, data=replace(problem.data, y=pseudo - level), noise_var=noise_var)
    for method, posterior in run(last, 1.0):
        answer = posterior if settled else replace(posterior, converged=False, unsettled=(UNSETTLED,))
        yield FitState(last, method, answer, level, scale_var)


def _first_weights(problem: Regression) -> Floats:
    """Only wild values are held back at first, since a large one may yet be explained by its predictors."""
    y = problem.data.y
    distance = np.abs(y - np.median(y))
    reach = 3 * np.quantile(distance, 0.9, method="lower")
    # An effect shows in several rows, so a row is wild if it stands alone, or else if it is very far out.
    is_wild = distance > min(3 * np.sort(distance)[-2:][0], 30 * reach)
    if np.count_nonzero(is_wild) > 1:  # unless one column accounts for them, as a rare category with a huge effect does
        excess = np.where(is_wild, y - np.median(y), 0)
        is_wild &= np.max((excess @ problem.data.X) ** 2 / problem.column_power) < 0.8 * len(y) * (excess @ excess)
    return np.where(is_wild, reach / np.maximum(distance, reach), 1.0) ** 2 if reach > 0 else np.ones(len(y))


def _weights(squares: Floats) -> Floats:
    """From the expected squared residuals, in units of the scale."""
    # At most a tenth of the rows are wild, or the scale could collapse onto the few that a fit passes through.
    limit = max(_WILD**2, float(np.quantile(squares, 0.9, method="higher")))
    return (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + squares) * limit / np.maximum(squares, limit)


def _squared_scale(squares: Floats, least: float) -> float:
    scale_var = max(float(np.median(squares)), least)
    for _ in range(_SCALE_STEPS):
        scale_var = max(float(np.mean(_weights(squares / scale_var) * squares)), least)
    return scale_var


def student_log_density(error: Floats, variance: Floats, scale_var: float) -> Floats:
    """The log density of t noise plus an independent Gaussian, by quadrature over the log of the weight."""
    shape, (log_weight, step) = DEGREES_OF_FREEDOM / 2, np.linspace(-45, 4, 80, retstep=True)
    log_mass = shape * (np.log(shape) + log_weight - np.exp(log_weight)) - gammaln(shape) + np.log(step)
    total = variance[..., None] + scale_var * np.exp(-log_weight)
    return logsumexp(log_mass - 0.5 * (np.log(2 * np.pi * total) + error[..., None] ** 2 / total), axis=-1)
