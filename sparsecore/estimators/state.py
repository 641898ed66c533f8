"""A fit together with the rows that it was made on. An estimator holds this in memory, and never pickles it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import erf

from sparsecore.arrays import Floats
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class FitState:
    """``problem`` has the columns and the response as the method saw them, so standardised and centred."""

    problem: Regression
    method: str
    posterior: Coefficients
    shift: float = 0.0  # what was taken off the response beyond its mean
    student_var: float | None = None  # the squared scale of the noise, if that is Student's t

    @property
    def intercept_leverage(self) -> float:
        """1/n where centring stands in for an intercept, and otherwise 0."""
        data = self.problem.data
        return 1 - data.n_free / len(data.y)

    def residual_of(self, problem: Regression) -> Floats:
        """What this fit leaves of that problem's response, up to a constant."""
        fitted = problem.data.X @ self.posterior.mean
        # Under the probit, the mean of a label of ±1 is 2Φ(xᵀβ) − 1.
        return problem.data.y - (erf(fitted / np.sqrt(2)) if problem.probit else fitted)

    def variance_along(self, rows: Floats) -> Floats:
        """The posterior variance of xᵀβ for each row x.

        AMP ignores the covariances, so for a row of the fit it gives the variance as if that row were left out.
        """
        blocks = np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
        return np.concatenate([self.posterior.covariance.along(block) for block in blocks])

    def without_caches(self) -> FitState:
        """The same, less the products and copies of X that the methods made."""
        return replace(self, problem=replace(self.problem, data=replace(self.problem.data)))
