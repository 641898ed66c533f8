"""EP for the probit: each label is replaced by a Gaussian observation of its own (Rasmussen and Williams, 2006).

If xᵀβ has the cavity N(m, v), a label s = ±1 has the probability Φ(s m / √(1 + v)). The first two derivatives of its
log in m give the moments of xᵀβ after seeing it, and the site is the Gaussian that would have had the same effect.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import Cavities, LinearData


def label_score(signs: Floats, mean: Floats, variance: Floats | float) -> tuple[Floats, Floats]:
    """The first derivative, and minus the second, of each label's log probability with respect to ``mean``."""
    margin = signs * mean / np.sqrt(1 + variance)
    hazard = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))
    return signs * hazard / np.sqrt(1 + variance), np.clip(hazard * (margin + hazard), 1e-300, 1) / (1 + variance)


@dataclass(frozen=True, eq=False)
class LabelSites:
    labels: LinearData  # y is ±1
    precision: Floats
    shift: Floats

    @classmethod
    def first(cls, labels: LinearData) -> LabelSites:
        return cls(labels, np.full(len(labels.y), 2 / np.pi), np.sqrt(2 / np.pi) * labels.y)

    def as_data(self) -> LinearData:
        """A regression with unit noise that has the same effect on β."""
        weight = np.sqrt(self.precision)
        return LinearData(self.labels.X * weight[:, None], self.shift / weight, len(weight))

    def refined(self, fit: Cavities, step: float) -> tuple[LabelSites, float]:
        """The sites after a damped update, and the size of the undamped one."""
        X, signs = self.labels.X, self.labels.y
        mean, variance = X @ fit.mean, fit.covariance.along(X)
        kept = np.maximum(1 - variance * self.precision, 1e-12)
        cavity_mean, cavity_var = (mean - variance * self.shift) / kept, variance / kept
        score, information = label_score(signs, cavity_mean, cavity_var)
        precision = np.maximum(information / (1 - information * cavity_var), 1e-12)
        shift = score + precision * (cavity_mean + cavity_var * score)
        change = max(np.abs(precision - self.precision).max(), np.abs(shift - self.shift).max())
        damped = (old + step * (new - old) for old, new in ((self.precision, precision), (self.shift, shift)))
        return LabelSites(self.labels, *damped), float(change)
