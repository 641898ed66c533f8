"""Whether a finished fit explains far less than ridge regression does, as it can while it converges."""

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.estimators.outliers import FEWEST_ROWS, NEGLIGIBLE
from sparsecore.estimators.state import FitState
from sparsecore.inference.regression import Regression

_MOST_ROWS_LEFT_OUT_SINGLY = 250
_HELD_OUT_SHARE, _MOST_STEPS = 1 / 8, 100


def behind_ridge(state: FitState) -> str | None:
    """Compares the fit's error on rows that it has seen with ridge's on rows that it has not, which favours the fit."""
    problem, residual = state.problem, state.residual_of(state.problem)
    if (n_rows := len(residual)) < FEWEST_ROWS or not problem.data.y.any():
        return None
    if n_rows <= _MOST_ROWS_LEFT_OUT_SINGLY:
        ours, margin = float(np.mean(residual**2)), _margin(n_rows)
        ridge = _ridge_error(problem)
    else:
        # A fixed seed: the same fit must always get the same verdict.
        held_out = np.random.default_rng(0).permutation(n_rows) < _HELD_OUT_SHARE * n_rows
        ours, margin = float(np.mean(residual[held_out] ** 2)), _margin(int(held_out.sum()))
        ridge = _early_stopping_error(problem, held_out, target=ours / margin)
    if not ours > max(margin * ridge, NEGLIGIBLE * problem.power):
        return None
    return (
        f"This fit explains far less than ridge regression does: its mean squared error is {ours:.3g}, against "
        f"{ridge:.3g} for ridge on held-out rows. The truth may not be sparse, or the prior or a fixed hyperparameter "
        "may not suit the data, so do not trust what it selects."
    )


def _margin(n_rows: int) -> float:
    """A ratio of errors that matters, widened by 2.5 standard errors of the log of a mean square."""
    return float(1.25 * np.exp(2.5 * np.sqrt(2 / n_rows)))


def _ridge_error(problem: Regression) -> float:
    """Ridge's least leave-one-out error. With A = (XXᵀ + λI)⁻¹, row i's error when left out is (Ay)_i / A_ii."""
    X, y = problem.data.X, problem.data.y
    kernel = X @ X.T
    size = kernel.trace() / len(y) or 1.0
    # The constant is an intercept with a wide prior. Without it, centring would give away each row from the others.
    values, axes = np.linalg.eigh(kernel / size + 1e4)
    inverse = 1 / (np.maximum(values, 0)[:, None] + np.geomspace(1e-5, 1e2, 15))
    errors = axes @ (inverse * (y @ axes)[:, None]) / (axes**2 @ inverse)
    return float(np.mean(errors**2, axis=0).min())


def _early_stopping_error(problem: Regression, held_out: Floats, target: float) -> float:
    """The least held-out error along conjugate gradients for least squares, whose early steps shrink as ridge does.

    A step is two products with X. It gives up once its pace could not reach ``target``, which on a good fit is soon.
    """
    X, unit = problem.unit_columns, problem.power**0.5
    residual = (problem.data.y / unit).astype(np.float32)
    errors = [float(np.mean(residual[held_out] ** 2))]
    direction, last_length = np.zeros(X.shape[1], np.float32), np.inf
    for step in range(1, _MOST_STEPS):
        gradient = np.where(held_out, 0, residual) @ X
        if not (length := float(gradient @ gradient)) > 1e-10:
            break
        direction, last_length = gradient + length / last_length * direction, length
        moved = X @ direction
        residual -= length / float(moved[~held_out] @ moved[~held_out]) * moved
        errors.append(min(errors[-1], float(np.mean(residual[held_out] ** 2))))
        # Early steps make the most headway, so the pace of the latter half, kept up ten times as long, is generous.
        pace = errors[-1] / max(errors[step // 2], 1e-30)
        if step > 1 and errors[-1] * pace**10 * problem.power >= target:
            break
    return errors[-1] * problem.power
