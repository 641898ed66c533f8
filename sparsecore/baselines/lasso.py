"""The Lasso, with its penalty chosen by cross-validation."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV

from sparsecore.arrays import Floats


def cross_validated_lasso(X: Floats, y: Floats) -> Floats:
    with warnings.catch_warnings():
        # The smallest penalties on the path nearly interpolate, and need no more precision to be rejected.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return LassoCV(cv=min(5, len(y)), alphas=30, eps=2e-3, fit_intercept=False).fit(X, y).coef_
