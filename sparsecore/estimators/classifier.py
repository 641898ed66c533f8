"""Probit classification under a sparsity prior."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from sparsecore.arrays import Floats, Seed
from sparsecore.estimators.base import SparseEstimator
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression
from sparsecore.priors.base import Prior, Setting


class SparseClassifier(ClassifierMixin, SparseEstimator):
    """P(y = classes_[1]) = Φ(intercept + xᵀβ), for any two labels.

    The settings are SparseRegressor's, without a noise variance or ``method="exact"``.
    """

    def __init__(
        self,
        prior: Prior | None = None,
        slab_var: Setting = None,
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
        self.method = method
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state
        self.always_in = always_in
        self.max_iter = max_iter
        self.tol = tol
        self.effort = effort

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, averaged over the posterior."""
        rows = self._standardised(X)
        rows = np.column_stack([rows, np.ones((len(rows), len(self._mean) - rows.shape[1]))])
        if self._draws is None:
            second = ndtr(rows @ self._mean / np.sqrt(1 + Covariance(**self._covariance).along(rows)))
        else:
            parts = np.array_split(rows, 1 + len(rows) // 5000)
            second = np.concatenate([ndtr(part @ self._draws.T).mean(axis=1) for part in parts])
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> Floats:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        columns, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        self.classes_, which = np.unique(labels, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}, so there is nothing to tell apart.")
        if len(self.classes_) > 2:
            check_classification_targets(labels)
            raise ValueError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        return self._posed(columns, 2.0 * which - 1, 1.0, probit=True)

    def _report(self, posterior: Coefficients) -> None:
        self._mean = posterior.mean
        self.intercept_ = float(posterior.mean[len(self.coef_) :].sum() - self._centre @ self.coef_)
