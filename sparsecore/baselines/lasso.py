"""The Lasso: minimise ‖y − Xβ‖² / 2n + penalty · ‖β‖₁, by scikit-learn's coordinate descent.

It is solved for one penalty at a time, so that ``tick`` can show progress or raise to stop.
"""

from collections.abc import Iterator

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, lasso_path
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import StandardScaler

from sparsecore.arrays import Callback, Floats

N_PENALTIES = 30
SMALLEST_PENALTY = 2e-3
_MOST_SWEEPS = 100_000  # the smallest penalties nearly interpolate, and converge slowly


def lasso_along(X: Floats, y: Floats, penalties: Floats, tick: Callback) -> Iterator[Floats]:
    columns, y = np.asfortranarray(X, dtype=float), np.ascontiguousarray(y, dtype=float)
    coef, largest = np.zeros(X.shape[1]), np.abs(y @ X).max() or 1.0
    for penalty in penalties:
        # The gap is relative to ‖y‖², so a small penalty needs a small tolerance to have any effect.
        tol = float(np.clip(10 * (penalty * len(y) / largest) ** 2, 1e-9, 1e-4))
        options = {"coef_init": coef.copy(), "precompute": False, "tol": tol, "max_iter": _MOST_SWEEPS}
        # Checking the same arrays for every penalty takes longer than solving a small problem.
        with config_context(skip_parameter_validation=True):
            coef = lasso_path(columns, y, alphas=np.array([penalty]), check_input=False, **options)[1][:, 0]
        tick()
        yield coef


def cross_validated_lasso(X: Floats, y: Floats, tick: Callback = lambda: None) -> Floats:
    """What ``LassoCV`` gives."""
    if not (y @ X).any():
        return np.zeros(X.shape[1])
    penalties = np.abs(y @ X).max() / len(y) * np.geomspace(1, SMALLEST_PENALTY, N_PENALTIES)

    def path(columns: Floats, response: Floats, along: Floats) -> Floats:
        return np.array(list(lasso_along(columns, response, along, tick)))

    errors = [
        np.mean((path(X[train], y[train], penalties) @ X[test].T - y[test]) ** 2, axis=1)
        for train, test in KFold(min(5, len(y))).split(X)
    ]
    return path(X, y, penalties[: np.mean(errors, axis=0).argmin() + 1])[-1]


def lasso_scores(X: Floats, y: Floats, new: Floats, tick: Callback) -> Floats:
    """Predictions for new rows, after standardising: by ℓ1 logistic regression if y is boolean."""
    scaler = StandardScaler().fit(X)
    X, new = scaler.transform(X), scaler.transform(new)
    if y.dtype != bool:
        return y.mean() + new @ cross_validated_lasso(X, y - y.mean(), tick)

    def logistic(strength: float) -> LogisticRegression:
        tick()
        return LogisticRegression(C=strength, l1_ratio=1.0, solver="liblinear", max_iter=1000, random_state=0)

    best = max(
        np.geomspace(0.01, 100, 9),
        key=lambda each: cross_val_score(logistic(each), X, y, scoring="neg_log_loss").mean(),
    )
    return logistic(best).fit(X, y).predict_proba(new)[:, 1]
