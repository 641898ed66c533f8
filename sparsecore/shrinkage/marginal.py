"""The prior of one coefficient as a finite mixture, and what it does to one observation at unit noise.

With masses w_k on components under which y has the density p_k(y), the posterior weights are ∝ w_k p_k(y). The
shrinkage y − E[β | y] is the mean, under those weights, of each component's own: y / (1 + z_k) for a Gaussian.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.ndimage import gaussian_filter1d
from scipy.special import log_ndtr, logit, softmax
from scipy.stats import norm

from sparsecore.arrays import Floats
from sparsecore.priors.variances.grid import Grid, log_jacobian
from sparsecore.priors.variances.logspace import exp_or_zero, weighted_mean

_HERMITE_NODES, _HERMITE_WEIGHTS = hermegauss(40)


class Estimate(NamedTuple):
    value: Floats
    error: Floats

    @classmethod
    def of(cls, replicates: Floats) -> Estimate:
        """The mean along the first axis and its standard error. A single replicate is exact."""
        count = len(replicates)
        return cls(replicates.mean(axis=0), replicates.std(axis=0) / np.sqrt(max(count - 1, 1)))


@dataclass(frozen=True, eq=False)
class Marginal:
    """Components of growing ``scales``. ``log_mass`` has a row per independent replicate, or one if exact."""

    scales: Floats
    log_mass: Floats

    def components(self, y: Floats) -> tuple[Floats, Floats]:
        """The log density of y, and y - E[β | y], under each component on a new last axis."""
        raise NotImplementedError

    def _component_density(self, beta: Floats) -> Floats:
        raise NotImplementedError

    def share_beyond(self, threshold: float) -> float:
        """P(|β| > threshold)."""
        raise NotImplementedError

    def kappa_density(self, kappa: Floats) -> Floats | None:
        """None where κ has no density."""
        return None

    @property
    def sampled(self) -> bool:
        return len(self.log_mass) > 1

    @cached_property
    def mass(self) -> Floats:
        return softmax(self.log_mass, axis=-1).mean(axis=0)

    @property
    def p_zero(self) -> float:
        return float(self.mass[self.scales == 0].sum())

    def density(self, beta: Floats) -> Floats:
        """The density of β, apart from any spike at zero."""
        return self._component_density(beta) @ self.mass[self.scales > 0]

    def marginal_likelihood(self, y: float) -> float:
        return float(np.exp(self.components(np.array(y))[0]) @ self.mass)

    def shrinkage(self, y: Floats) -> Estimate:
        """y - E[β | y]."""
        log_density, lost = self.components(y)
        return Estimate.of(np.array([weighted_mean(row + log_density, lost) for row in self.log_mass]))

    def risk(self, beta: Floats) -> Floats:
        """The mean squared error of the posterior mean when the truth is β. Using y itself scores 1."""
        table = np.linspace(0, beta.max() + 7, 150)
        y = beta[:, None] + _HERMITE_NODES
        estimate = y - np.sign(y) * np.interp(np.abs(y), table, self.shrinkage(table).value)
        return (estimate - beta[:, None]) ** 2 @ _HERMITE_WEIGHTS / _HERMITE_WEIGHTS.sum()


@dataclass(frozen=True, eq=False)
class GaussianMarginal(Marginal):
    """The scales are variances: the nodes of ``grid``, or a spike and a slab if there is none."""

    grid: Grid | None = None
    histogram: bool = False

    def components(self, y: Floats) -> tuple[Floats, Floats]:
        kappa = 1 / (1 + self.scales)
        return 0.5 * (np.log(kappa / (2 * np.pi)) - y[..., None] ** 2 * kappa), y[..., None] * kappa

    def _component_density(self, beta: Floats) -> Floats:
        z = self.scales[self.scales > 0]
        return exp_or_zero(-0.5 * beta[:, None] ** 2 / z) / np.sqrt(2 * np.pi * z)

    def share_beyond(self, threshold: float) -> float:
        is_on = self.scales > 0
        return float(2 * norm.sf(threshold / np.sqrt(self.scales[is_on])) @ self.mass[is_on])

    def kappa_density(self, kappa: Floats) -> Floats | None:
        if self.grid is None:
            return None
        per_log_z = self.mass * np.exp(-self.grid.log_weights)
        if self.histogram:
            per_log_z = gaussian_filter1d(per_log_z, 4.0)
        return np.interp(-logit(kappa), self.grid.nodes, per_log_z) * np.exp(-log_jacobian(kappa))


@dataclass(frozen=True, eq=False)
class UniformMarginal(Marginal):
    """Each component is uniform between minus and plus its scale."""

    def components(self, y: Floats) -> tuple[Floats, Floats]:
        upper, lower = self.scales - np.abs(y)[..., None], -self.scales - np.abs(y)[..., None]
        log_inside = log_ndtr(upper) + np.log(-np.expm1(log_ndtr(lower) - log_ndtr(upper)))
        lost = np.exp(norm.logpdf(upper) - log_inside) - np.exp(norm.logpdf(lower) - log_inside)
        return log_inside - np.log(2 * self.scales), np.sign(y)[..., None] * lost

    def _component_density(self, beta: Floats) -> Floats:
        return (np.abs(beta)[:, None] < self.scales) / (2 * self.scales)

    def share_beyond(self, threshold: float) -> float:
        return float(np.maximum(1 - threshold / self.scales, 0) @ self.mass)
