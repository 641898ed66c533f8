"""What the samples say of chance: how much a set's members move together, and how often noise looks like this."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import logsumexp
from scipy.stats import median_abs_deviation

from sparsecore.arrays import Floats, Progress
from sparsecore.discovery.contrasts import Contrast, Contrasts
from sparsecore.discovery.nulls import ENOUGH
from sparsecore.discovery.samples import Samples
from sparsecore.discovery.signed_sets import evidence_alone

N_ROTATIONS = 100
_BROAD, _DIRECTIONS = 0.01, 5000
_SHARES_ON = np.array([1e-4, 1e-3, 1e-2, 1e-1])


@dataclass(frozen=True, eq=False)
class Comparison:
    """The real contrast among its rotations. Wherever a method takes ``holds``, it has a column for each gene."""

    contrasts: Contrasts
    real: Contrast
    scores: pd.Series
    notes: tuple[str, ...]
    rng: np.random.Generator

    @classmethod
    def of(cls, samples: Samples, rng: np.random.Generator) -> Comparison:
        contrasts, notes = Contrasts.of(samples), list(samples.notes)
        directions, n_factors = contrasts.rotations(_DIRECTIONS, rng), contrasts.n_factors
        as_large = np.mean(np.vecdot(directions @ contrasts.gram, directions) >= contrasts.gram[0, 0])
        if n_factors and as_large < _BROAD:
            # A difference this broad moves the factors too, so removing them would remove much of it.
            n_factors = 0
            notes.append("The classes differ more broadly than chance allows, so no shared noise was removed.")
        elif n_factors:
            notes.append(f"Factors of noise that many genes share, which were removed: {n_factors}.")
        real, z = contrasts.along(np.eye(len(contrasts.rows))[0], n_factors), np.full(len(samples.tested), np.nan)
        z[samples.tested] = real.z
        return cls(
            contrasts, real, pd.Series(z, samples.values.columns if samples.is_named else None), tuple(notes), rng
        )

    def _tested(self, holds: csr_array) -> csr_array:
        return holds[:, np.flatnonzero(self.scores.notna())]

    def inflation(self, holds: csr_array) -> Floats:
        """The variance of each set's mean score, over what it would be for independent genes (Wu and Smyth, 2012)."""
        return _Inflation(self.contrasts, self.real, self._tested(holds)).of(self.real)

    def by_chance(self, holds: csr_array, progress: Progress) -> tuple[float, float]:
        """The adjusted p-values, among the rotations, of the evidence for single genes and of that for groups."""
        holds, exceeded = self._tested(holds), np.zeros(2)
        inflation = _Inflation(self.contrasts, self.real, holds)
        own = _evidence(self.real.z, holds, inflation.of(self.real))
        for number, direction in enumerate(self.contrasts.rotations(N_ROTATIONS, self.rng)):
            progress(number / N_ROTATIONS)
            rotated = self.contrasts.along(direction, self.real.spent.shape[1] - 1)
            exceeded += np.greater_equal(_evidence(rotated.z, holds, inflation.of(rotated)), own)
        # The two tests share one error rate, of which the groups get two thirds.
        for_genes, for_groups = np.minimum(exceeded / N_ROTATIONS * ([3, 1.5] if holds.shape[0] else 1), 1)
        return for_genes, for_groups


class _Inflation:
    def __init__(self, contrasts: Contrasts, real: Contrast, holds: csr_array) -> None:
        left = 1 - ((real.spent.T @ contrasts.rows) ** 2).sum(axis=0)
        rows = contrasts.rows / np.sqrt(left + np.median(left) / len(contrasts.rows) + 1e-12)
        self._gram, self._sizes = rows @ rows.T / rows.shape[1], holds.sum(axis=1)
        # What moves every gene alike goes into the centre of the null, where there are enough genes to fit one.
        self._sums = holds @ (rows - rows.mean(axis=1, keepdims=True) * (rows.shape[1] >= ENOUGH)).T

    def of(self, contrast: Contrast) -> Floats:
        of_sums = (self._sums**2).sum(axis=1) - ((self._sums @ contrast.spent) ** 2).sum(axis=1)
        of_one = np.trace(self._gram) - np.trace(contrast.spent.T @ self._gram @ contrast.spent)
        return np.maximum(of_sums / (self._sizes * of_one + 1e-12), 1)


def _evidence(z: Floats, holds: csr_array, inflation: Floats) -> tuple[float, float]:
    """Quick log Bayes factors for any gene being on, and for any group."""
    if len(z) >= ENOUGH:
        z = (z - np.clip(np.median(z), -0.6, 0.6)) / np.clip(median_abs_deviation(z, scale="normal"), 1, 1.5)
    bayes = np.exp(0.45 * np.minimum(z**2, 1000)) / np.sqrt(10)  # for an effect with a variance of 9
    of_genes = logsumexp(np.log1p(_SHARES_ON[:, None] * (bayes - 1)).sum(axis=1))
    return of_genes, logsumexp(np.append(evidence_alone(z, holds) / inflation, 0))
