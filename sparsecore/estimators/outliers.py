"""Find the responses that no Gaussian noise would give, and turn to Student noise for them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from sparsecore.arrays import Floats
from sparsecore.estimators.state import FitState
from sparsecore.estimators.student import Run, fit_gaussian, fit_student, is_too_tied
from sparsecore.inference.regression import Regression

FEWEST_ROWS, _MOST_NAMED = 10, 5
_WILD = 6.0  # robust standard deviations
_FALSE_ALARMS = 0.005  # the share of Gaussian samples that get a second look
_LEVERAGE_DOUBT = 1.1  # a few hundred draws can put a leverage this much too low, which near 1 would hide its row
NEGLIGIBLE = 1e-3  # of the spread of y, or of its mean square


def fit_either_noise(run: Run, problem: Regression) -> Iterator[FitState]:
    """Gaussian noise, unless some response is wild.

    A wild response hides the effects, which then count as noise and make it look tamer. So a row that is merely
    suspect gets a fit under Student noise, and that fit judges it.
    """
    for gaussian in fit_gaussian(run, problem):
        yield gaussian
    if not (suspects := _suspects(problem, gaussian)).any() or is_too_tied(problem):
        return
    yield replace(gaussian, posterior=replace(gaussian.posterior, converged=False))
    for student in fit_student(run, problem, suspects):
        yield student
    if not _far_rows(problem, student, _WILD).any():
        yield gaussian


def _suspects(problem: Regression, fit: FitState) -> Floats:
    """As ``_far_rows``, but allowing for a row that has pulled the fit towards itself, and with a nearer limit."""
    X, y = problem.data.X, problem.data.y
    limit = min(-stdtrit(len(y) / 2, _FALSE_ALARMS / 2 / len(y)), _WILD)
    # No row has much leverage on AMP's designs, and a slab that was given cannot widen to reach one.
    if fit.method == "amp" or problem.slab_var is not None:
        return _far_rows(problem, fit, limit)
    # Leverages cost too much to find for every row, so rough ones pick the rows.
    likely = np.argsort(-fit.posterior.variance * problem.column_power)[:50]
    rough = X[:, likely] ** 2 @ fit.posterior.variance[likely]
    extreme = np.union1d(np.argsort(-rough)[:5], np.argsort(-np.abs(y - np.median(y)))[:5])
    usual = slice(None, None, 1 + len(y) // 20)
    left, usually_left = (
        np.maximum(1 - doubt * fit.variance_along(X[rows]) / fit.posterior.noise_var, 0.1)
        for rows, doubt in ((extreme, _LEVERAGE_DOUBT), (usual, 1))
    )
    stretch = np.ones(len(y))
    stretch[extreme] = np.sqrt(np.maximum(np.median(usually_left) / left, 1))
    return _far_rows(problem, fit, limit, stretch)


def robust_spread(values: Floats) -> float:
    """The standard deviation of a Gaussian, nine tenths of which lie within 1.645 of them."""
    return float(np.quantile(np.abs(values - np.median(values)), 0.9, method="lower") / 1.645)


def _far_rows(problem: Regression, fit: FitState, limit: float, stretch: Floats | float = 1.0) -> Floats:
    """How many robust standard deviations out each row is, or 0 within the limit.

    All are 0 unless the far rows together add a quarter to the noise variance. A flexible fit can bend to a wild row
    and so hide it. The other rows then fit worse than a constant would, and the row is looked for in y itself.
    """
    y, residual = problem.data.y, fit.residual_of(problem)
    if len(y) < FEWEST_ROWS or not y.any():
        return np.zeros(len(y))
    distance, of_residual, of_y = np.abs(residual - np.median(residual)), robust_spread(residual), robust_spread(y)
    least = max(NEGLIGIBLE * (of_y or y.std()), (problem.noise_var or 0) ** 0.5)
    is_bent = of_y > 0 and of_residual > max(1.5 * of_y, least)
    sizes = np.abs(y - np.median(y)) / of_y if is_bent else stretch * distance / max(of_residual, least)
    sizes = np.where((sizes > limit) & (distance > NEGLIGIBLE * y.std()), sizes, 0)
    return sizes if sizes @ sizes > len(y) / 4 else np.zeros(len(y))


def outlier_note(problem: Regression, fit: FitState, row_labels: Sequence[object] | None) -> str | None:
    """Names the wild rows, and says what was done about them."""
    sizes = _far_rows(problem, fit, _WILD)
    if not len(wild := np.argsort(-sizes)[: np.count_nonzero(sizes)]):
        return None
    names = ", ".join(str(row if row_labels is None else row_labels[row]) for row in wild[:_MOST_NAMED])
    names += f" and {len(wild) - _MOST_NAMED} more" if len(wild) > _MOST_NAMED else ""
    names += " (counting from 0)" if row_labels is None else ""
    subject = (
        f"response in row {names} is an outlier,"
        if len(wild) == 1
        else f"responses in rows {names} are outliers, up to"
    )
    if fit.student_var:
        outcome = "The fit therefore uses Student noise, which withstands that; check the data all the same."
    elif is_too_tied(problem):
        outcome = "Nearly all the responses are the same, so do not trust this fit; try predicting which are not."
    else:
        outcome = "Under Gaussian noise that can hide every effect; check the data, or use Student noise."
    return f"The {subject} {sizes.max():,.0f} times as far out as is typical. {outcome}"
