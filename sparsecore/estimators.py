"""scikit-learn estimators."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import match
from sparsecore.inference.enumeration import exact_posterior
from sparsecore.inference.ep import expectation_propagation, first_guess_on
from sparsecore.inference.gaussian import Covariance, LinearData
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.support import SupportModel
from sparsecore.priors.base import Prior, Setting
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR, BinaryPrior
from sparsecore.priors.spike_slab import SpikeSlab

METHODS = ("auto", "ep", "exact")


class SparseRegressor(RegressorMixin, BaseEstimator):
    """Bayesian linear regression under a sparsity prior.

    y = intercept + Xβ + N(0, noise_var), where the prior says which β_i are on and those are
    N(0, slab_var). Hyperparameters left at None are learned. ``slab_var`` is for the columns as the
    model sees them, so after standardising; results are in the units of X as given.

    ``method`` is "ep" (expectation propagation, which "auto" chooses) or "exact" (enumeration, for small
    problems, at the hyperparameters that EP learns for any left at None).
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
        max_iter: int = 1000,
        tol: float = 1e-4,
    ) -> None:
        self.prior = prior
        self.slab_var = slab_var
        self.noise_var = noise_var
        self.method = method
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for _ in self.iter_fit(X, y):
            pass
        if not self.converged_:
            warnings.warn(
                f"EP did not converge in {self.n_iter_} iterations (residual {self.residual_:.1e}, "
                f"tolerance {self.tol:g}), so do not trust this fit; strongly correlated columns are the "
                "usual cause.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def iter_fit(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Fit step by step, yielding this estimator after each iteration; stop whenever you like."""
        prior = self._checked_prior()
        data = self._prepared(X, y)
        n_variables = data.X.shape[1]
        slab = None if self.slab_var is None else np.array(SLAB_VAR.checked(self.slab_var, n_variables))[()]
        noise = None if self.noise_var is None else float(np.array(NOISE_VAR.checked(self.noise_var)))
        matching = match(prior.structure, n_variables, getattr(self, "feature_names_in_", None))
        model = SupportModel.bind(prior, matching, first_guess_on(data))

        self.groups_ = matching.groups
        for method, posterior in self._posteriors(data, model, slab, noise):
            self.method_ = method
            self.coef_ = posterior.mean / self._scale
            self.coef_std_ = np.sqrt(posterior.variance) / self._scale
            self.intercept_ = float(self._y_centre - self._centre @ self.coef_)
            self.inclusion_ = posterior.inclusion
            self.group_inclusion_ = matching.to_reported(posterior.group_inclusion, posterior.inclusion)
            self.prior_ = posterior.model.learned_prior()
            self.slab_var_, self.noise_var_ = posterior.slab_var, posterior.noise_var
            self.converged_, self.n_iter_ = posterior.converged, posterior.n_iter
            self.residual_ = posterior.residual
            # Plain arrays, so that a pickled model names no private class.
            self._covariance = vars(posterior.covariance)
            yield self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The posterior mean of y and, if asked, its standard deviation including the noise."""
        check_is_fitted(self, "coef_")
        rows = validate_data(self, X, reset=False, dtype=np.float64)
        mean = rows @ self.coef_ + self.intercept_
        if not return_std:
            return mean
        spread = Covariance(**self._covariance).along((rows - self._centre) / self._scale)
        return mean, np.sqrt(spread + self.noise_var_ * (1 + self._intercept_share))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep)
        if deep and isinstance(self.prior, Prior):
            params |= {f"prior__{each.name}": getattr(self.prior, each.name) for each in fields(self.prior)}
        return params

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. Priors are frozen, so ``prior__name=`` swaps in a changed copy."""
        changes = {key.removeprefix("prior__"): params.pop(key) for key in list(params) if key.startswith("prior__")}
        super().set_params(**params)
        if changes:
            prior = SpikeSlab() if self.prior is None else self.prior
            known = [each.name for each in fields(prior)]
            if unknown := [name for name in changes if name not in known]:
                raise ValueError(f"{type(prior).__name__} has no {unknown[0]!r}; it has {', '.join(known)}.")
            self.prior = replace(prior, **changes)
        return self

    def _checked_prior(self) -> BinaryPrior:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        if not isinstance(self.max_iter, Integral) or self.max_iter < 1 or not self.tol > 0:
            raise ValueError("max_iter must be a whole number from 1, and tol must be positive.")
        prior = SpikeSlab() if self.prior is None else self.prior
        if not isinstance(prior, BinaryPrior):
            raise ValueError(
                f"SparseRegressor fits binary priors such as SetCover(groups), not {type(prior).__name__}."
            )
        return prior

    def _prepared(self, X: ArrayLike, y: ArrayLike) -> LinearData:
        columns, response = validate_data(self, X, y, dtype=np.float64, y_numeric=True, order="C")
        response = response.astype(np.float64)
        self._centre = _centre(columns) if self.fit_intercept else np.zeros(columns.shape[1])
        self._y_centre = float(_centre(response)) if self.fit_intercept else 0.0
        self._intercept_share = 1 / len(response) if self.fit_intercept else 0.0
        columns = columns - self._centre
        size = np.sqrt(np.einsum("ij,ij->j", columns, columns) / len(columns))
        self._scale = np.where(size > 0, size, 1.0) if self.standardize else np.ones_like(size)
        columns /= self._scale
        return LinearData(columns, response - self._y_centre, len(response) - bool(self.fit_intercept))

    def _posteriors(
        self, data: LinearData, model: SupportModel, slab: float | Floats | None, noise: float | None
    ) -> Iterator[tuple[str, Posterior]]:
        if self.method == "exact" and not model.free and slab is not None and noise is not None:
            yield "exact", exact_posterior(data, model, slab, noise)
            return
        for last in expectation_propagation(data, model, slab, noise, max_iter=self.max_iter, tol=self.tol):
            yield "ep", last
        if self.method == "exact":
            exact = exact_posterior(data, last.model, last.slab_var, last.noise_var)
            yield (
                "exact",
                replace(exact, n_iter=last.n_iter, residual=last.residual, converged=last.converged),
            )


def _centre(values: Floats) -> Floats:
    """Column means, exact for a constant column so that rounding is not standardised into a signal."""
    return np.where(np.ptp(values, axis=0) == 0, values[0], values.mean(axis=0))
