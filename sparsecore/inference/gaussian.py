"""The Gaussian half of EP: a linear model under independent Gaussian sites."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsyrk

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
        curvature, pull, left, covariance = solve(residual, site_var, noise_var)
        left = np.maximum(left, 1e-14)
        precision = np.maximum(curvature, 0) / left
        return Cavities(
            precision=precision,
            shift=precision * site_mean + pull / left,
            mean=site_mean + site_var * pull,
            n_determined=float(curvature @ site_var),
            covariance=covariance,
        )

    # With K = σ²I + X diag(site_var) Xᵀ, both forms return x_iᵀK⁻¹x_i, x_iᵀK⁻¹(residual), the share of
    # each site's variance that the posterior keeps, and the posterior covariance.

    def _by_rows(
        self, residual: Floats, site_var: Floats, noise_var: float
    ) -> tuple[Floats, Floats, Floats, Covariance]:
        kernel = dsyrk(1.0, (self.X * np.sqrt(site_var)).T, trans=1, lower=1)
        kernel[np.diag_indices_from(kernel)] += max(noise_var, 1e-13 * kernel.trace())
        root = cholesky(kernel, lower=True, overwrite_a=True, check_finite=False)
        whitened = solve_triangular(root, self.X, lower=True, check_finite=False)
        curvature = np.einsum("ij,ij->j", whitened, whitened)
        pull = solve_triangular(root, residual, lower=True, check_finite=False) @ whitened
        whitened *= site_var
        return curvature, pull, 1 - curvature * site_var, Covariance(site_var, whitened, -1.0)

    def _by_columns(
        self, residual: Floats, site_var: Floats, noise_var: float
    ) -> tuple[Floats, Floats, Floats, Covariance]:
        scale = np.sqrt(site_var)
        information = self.gram * np.outer(scale, scale) / noise_var
        # The relative ridge matters only where duplicate columns meet almost no noise.
        root = cholesky(information + np.diag(1 + 1e-13 * information.diagonal()), lower=True, check_finite=False)
        factor = solve_triangular(root, np.eye(len(scale)), lower=True, check_finite=False)
        inverse = dsyrk(1.0, factor, trans=1)
        inverse += np.triu(inverse, 1).T
        left = inverse.diagonal()
        # 1 - left would cancel where a site is far tighter than the data.
        taken = np.where(left < 0.5, 1 - left, np.einsum("ij,ij->i", inverse, information))
        pull = cho_solve((root, True), scale * (residual @ self.X) / noise_var, check_finite=False) / scale
        return taken / site_var, pull, left, Covariance(np.zeros_like(scale), factor * scale)
