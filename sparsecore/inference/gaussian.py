"""The Gaussian half of EP: a linear model whose coefficients have independent Gaussian sites N(m̃_i, ṽ_i).

With K = σ²I + X diag(ṽ) Xᵀ, let c_i = x_iᵀK⁻¹x_i be the curvature and g_i = x_iᵀK⁻¹(y − Xm̃) the gradient of the log
marginal likelihood in m̃_i. The posterior mean is m̃_i + ṽ_i g_i, and the posterior keeps the share 1 − c_i ṽ_i of a
site's variance. The cavity has the mean m̃_i + g_i / c_i and the variance 1 / c_i − ṽ_i. One factorisation of side
min(n, p) gives them all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk, dtrsm, dtrsv
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from sparsecore.arrays import Floats


@dataclass(frozen=True, eq=False)
class Covariance:
    """diag(diagonal) + sign · factorᵀ factor, where the factor has min(n, p) rows."""

    diagonal: Floats
    factor: Floats
    sign: float = 1.0

    @property
    def variances(self) -> Floats:
        return self.diagonal + self.sign * np.einsum("ij,ij->j", self.factor, self.factor)

    def along(self, rows: Floats) -> Floats:
        """xᵀVx for each row x."""
        return np.maximum(rows**2 @ self.diagonal + self.sign * ((rows @ self.factor.T) ** 2).sum(axis=1), 0)


@dataclass(frozen=True, eq=False)
class Cavities:
    """What the data and all the other sites say about each coefficient, and the fit they give together."""

    precision: Floats
    shift: Floats  # precision × mean, which stays finite for a column of zeros
    mean: Floats
    n_determined: float  # the effective number of coefficients that the data determine
    covariance: Covariance


class _Solution(NamedTuple):
    curvature: Floats
    gradient: Floats
    kept: Floats  # the share of each site's variance
    covariance: Covariance


@dataclass(frozen=True, eq=False)
class LinearData:
    """y = Xβ + noise. ``n_free`` is the number of rows, less one if they were centred."""

    X: Floats
    y: Floats
    n_free: int

    @cached_property
    def gram(self) -> Floats:
        return self.X.T @ self.X

    def cavities(self, site_mean: Floats, site_var: Floats, noise_var: float) -> Cavities:
        residual = self.y - self.X @ site_mean
        solve = self._by_rows if len(self.y) < len(site_mean) else self._by_columns
        curvature, gradient, kept, covariance = solve(residual, site_var, noise_var)
        kept = np.maximum(kept, 1e-14)
        precision = np.maximum(curvature, 0) / kept
        return Cavities(
            precision=precision,
            shift=precision * site_mean + gradient / kept,
            mean=site_mean + site_var * gradient,
            n_determined=float(curvature @ site_var),
            covariance=covariance,
        )

    def _by_rows(self, residual: Floats, site_var: Floats, noise_var: float) -> _Solution:
        kernel = dsyrk(1.0, (self.X * np.sqrt(site_var)).T, trans=1, lower=1)
        kernel.flat[:: len(kernel) + 1] += max(noise_var, 1e-13 * kernel.trace())
        root = _cholesky(kernel)
        # Solving from the right spares a copy of X, and takes less than half the time.
        whitened = dtrsm(1.0, root, self.X.T, side=1, lower=1, trans_a=1).T
        curvature = np.einsum("ij,ij->j", whitened, whitened)
        gradient = dtrsv(root, residual, lower=1) @ whitened
        whitened *= site_var
        return _Solution(curvature, gradient, 1 - curvature * site_var, Covariance(site_var, whitened, -1.0))

    def _by_columns(self, residual: Floats, site_var: Floats, noise_var: float) -> _Solution:
        scale = np.sqrt(site_var)
        information = self.gram * np.outer(scale, scale) / noise_var
        # The relative ridge matters only where duplicate columns meet almost no noise.
        root = _cholesky(information + np.diag(1 + 1e-13 * information.diagonal()))
        factor = dtrtri(root, lower=1)[0]
        inverse = factor.T @ factor
        kept = inverse.diagonal()
        # 1 - kept would cancel where a site is far tighter than the data.
        taken = np.where(kept < 0.5, 1 - kept, np.einsum("ij,ij->i", inverse, information))
        gradient = dpotrs(root, scale * (residual @ self.X) / noise_var, lower=1)[0] / scale
        return _Solution(taken / site_var, gradient, kept, Covariance(np.zeros_like(scale), factor * scale))


def _cholesky(matrix: Floats) -> Floats:
    """The lower factor. On a small problem, SciPy's own checks take longer than the factorisation."""
    root, failed_at = dpotrf(matrix, lower=1, overwrite_a=1)
    if failed_at:
        raise np.linalg.LinAlgError(f"The leading minor of order {failed_at} is not positive definite.")
    return root
