"""Linear regression under a sparsity prior."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import validate_data

from sparsecore.arrays import Floats, Seed
from sparsecore.estimators.base import SparseEstimator, exact_mean
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression
from sparsecore.priors.base import Prior, Setting
from sparsecore.priors.binary import NOISE_VAR


class SparseRegressor(RegressorMixin, SparseEstimator):
    """y = intercept + Xβ + N(0, noise_var), where the prior says which β_i are on and those are N(0, slab_var).

    Hyperparameters left at None are learned. ``slab_var`` is for the columns as the model sees them, so
    after standardising; results are in the units of X as given. ``always_in`` lists columns that are never
    switched off.

    ``method`` is "ep" (expectation propagation, limited by ``max_iter`` and ``tol``), "amp" (its quick form,
    for X of independent entries), "gibbs" (sampling, with work in proportion to ``effort``) or "exact"
    (enumeration, for small problems). "auto" takes the quickest that the data make safe.
    """

    def __init__(
        self,
        prior: Prior | None = None,
        slab_var: Setting = None,
        noise_var: float | None = None,
        method: str = "auto",
        fit_intercept: bool = True,
        standardize: bool = True,
        random_state: Seed = None,
        *,
        always_in: Sequence[int | str] | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        effort: float = 1.0,
    ) -> None:
        self.prior = prior
        self.slab_var = slab_var
        self.noise_var = noise_var
        self.method = method
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state
        self.always_in = always_in
        self.max_iter = max_iter
        self.tol = tol
        self.effort = effort

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The posterior mean of y and, if asked, its standard deviation including the noise."""
        rows = self._standardised(X)
        mean = rows @ (self.coef_ * self._scale) + self._y_centre
        if not return_std:
            return mean
        spread = Covariance(**self._covariance).along(rows)
        return mean, np.sqrt(spread + self.noise_var_ * (1 + self._intercept_share))

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        columns, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True, order="C")
        response = response.astype(np.float64)
        self._y_centre = float(exact_mean(response)) if self.fit_intercept else 0.0
        self._intercept_share = 1 / len(response) if self.fit_intercept else 0.0
        noise_var = None if self.noise_var is None else float(np.array(NOISE_VAR.checked(self.noise_var)))
        return self._posed(columns, response - self._y_centre, noise_var)

    def _report(self, posterior: Coefficients) -> None:
        self.intercept_ = float(self._y_centre - self._centre @ self.coef_)
        self.noise_var_ = posterior.noise_var
