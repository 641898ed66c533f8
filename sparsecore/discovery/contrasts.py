"""Each gene's z-score for a difference between two classes, less the noise that the genes share.

Once the covariates are taken out, the samples give one row for the contrast and one for each residual degree of
freedom. With no real difference the rows are alike, so any rotation of them could as well be the contrast (Langsrud,
2005). The residuals' principal components are factors that move many genes at once. Regressing the genes' contrasts on
their loadings finds how far the classes differ in those factors by chance (Gagnon-Bartsch, Jacob and Speed, 2013).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, polygamma
from scipy.stats import rankdata

from sparsecore.arrays import Floats
from sparsecore.discovery.likelihoods import LARGEST_Z
from sparsecore.discovery.samples import Samples
from sparsecore.inference.z_scores import z_of_t

_MOST_FACTORS, _FREEDOM_PER_FACTOR, _GENES_PER_FACTOR = 20, 3, 100
_BIWEIGHT, _REWEIGHTINGS = 4.0, 4  # a gene this many spreads from the fit has no say in it
_GENES_FOR_A_TREND, _GENES_TO_MODERATE = 500, 50
_T_GRID = np.sinh(np.linspace(0, 9, 1500))


class Contrast(NamedTuple):
    z: Floats
    spent: Floats  # orthonormal columns: the directions of the contrast and of the factors


@dataclass(frozen=True, eq=False)
class Contrasts:
    """``rows`` has the real contrast first. Each gene's column has length 1, and ``lengths`` has what it was."""

    rows: Floats
    lengths: Floats
    levels: Floats  # each gene's mean

    @classmethod
    def of(cls, samples: Samples) -> Contrasts:
        values, first = samples.values.to_numpy()[:, samples.tested], samples.covariates.shape[1]
        basis, triangle = np.linalg.qr(np.column_stack([samples.covariates, samples.in_second]), mode="complete")
        rows = basis[:, first:].T @ values * np.sign(triangle[first, first])
        lengths = np.linalg.norm(rows, axis=0)
        return cls(rows / lengths, lengths, values.mean(axis=0))

    @property
    def n_factors(self) -> int:
        """As many as the samples and the genes can spare."""
        n_rows, n_genes = self.rows.shape
        return min(_MOST_FACTORS, (n_rows - 1) // _FREEDOM_PER_FACTOR, n_genes // _GENES_PER_FACTOR)

    @cached_property
    def gram(self) -> Floats:
        return self.rows @ self.rows.T

    @cached_property
    def _components(self) -> Floats:
        """The leading principal components, with their lengths. Any rotation's factors lie close to their span."""
        variances, axes = np.linalg.eigh(self.gram)
        return (axes * np.sqrt(np.abs(variances)))[:, -3 * self.n_factors - 1 :]

    def rotations(self, count: int, rng: np.random.Generator) -> Floats:
        directions = rng.normal(size=(count, len(self.rows)))
        return directions / np.linalg.norm(directions, axis=1, keepdims=True)

    def along(self, direction: Floats, n_factors: int) -> Contrast:
        """The scores if this direction among the rows were the contrast."""
        spent = direction[:, None]
        if n_factors:
            residual = self._components - spent @ (spent.T @ self._components)
            spent = np.hstack([spent, np.linalg.svd(residual, full_matrices=False)[0][:, :n_factors]])
        taken, df = spent.T @ self.rows, len(direction) - 1 - n_factors
        variances, earned = self._moderated(np.maximum(1 - (taken**2).sum(axis=0), 1e-12) / df, df)
        t, *loadings = taken / np.sqrt(variances)
        if n_factors:
            difference = _robust_slopes(np.array(loadings), t)
            t = (t - difference @ loadings) / np.sqrt(1 + difference @ difference)
        z_grid = np.minimum(z_of_t(_T_GRID, earned, "t"), LARGEST_Z)
        return Contrast(np.sign(t) * np.interp(np.abs(t), _T_GRID, z_grid), spent)

    @cached_property
    def _trends(self) -> Floats:
        """Orthonormal cubics in the rank of each gene's level, on which the variance often depends."""
        degree = 3 if len(self.levels) >= _GENES_FOR_A_TREND and np.ptp(self.levels) > 1e-6 * self.lengths.max() else 0
        return np.linalg.qr(np.vander(rankdata(self.levels, "ordinal") / len(self.levels), degree + 1))[0]

    def _moderated(self, variances: Floats, df: float) -> tuple[Floats, float]:
        """The variances drawn towards those of like genes, and the degrees of freedom that it earns (Smyth, 2004)."""
        if len(variances) < _GENES_TO_MODERATE:
            return variances, df
        logs = np.log(variances * self.lengths**2) - digamma(df / 2) + np.log(df / 2)
        usual = self._trends @ (logs @ self._trends)
        excess = np.clip(np.var(logs - usual) - polygamma(1, df / 2), 0.02, 1e4)
        half = brentq(lambda each: polygamma(1, each) - excess, 1e-3, 100)
        prior = np.exp(usual + digamma(half) - np.log(half)) / self.lengths**2
        return (2 * half * prior + df * variances) / (2 * half + df), 2 * half + df


def _robust_slopes(loadings: Floats, t: Floats) -> Floats:
    """With Tukey's biweight, so that genes with a real difference have little say."""
    weighted = loadings / np.maximum(np.abs(t) / np.median(np.abs(t) + 1e-12) / 2, 1)
    for _ in range(_REWEIGHTINGS):
        slopes = np.linalg.lstsq(weighted @ loadings.T, weighted @ t)[0]
        left = np.abs(t - slopes @ loadings)
        weighted = loadings * np.maximum(1 - (left / (_BIWEIGHT * 1.4826 * np.median(left) + 1e-12)) ** 2, 0) ** 2
    return slopes
