"""The heavy-tailed density of a group's part, v | s ~ N(0, (s / f) I). Arrays are (groups, tasks)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np
from scipy.special import gammaln, logsumexp

from sparsecore.arrays import Floats, Indices


@dataclass(frozen=True)
class StudentTails:
    """s ~ InvGamma(shape, 1), which makes v a Student's t with 2 · shape degrees of freedom."""

    shape: float = 1.5
    LIMITS: ClassVar = (1.01, 100.0)

    def mean_scale(self, sizes: Indices) -> Floats:
        return np.full(len(sizes), 1 / (self.shape - 1))

    def resting_scale(self, sizes: Indices) -> Floats:
        """Where ``cost`` is least."""
        return np.full(len(sizes), 1 / self.shape)

    def cost(self, scales: Floats, sizes: Indices) -> Floats:
        """What the variational bound charges for these scales."""
        return self.shape * np.log(scales) + 1 / scales

    def stretch(self, scales: Floats, sizes: Indices, expected: Floats, observed: Floats) -> Floats:
        """The t that minimises ½(expected · t + observed / t) + cost(t · scales)."""
        falling = observed + 2 / scales
        return falling / (self.shape + np.sqrt(self.shape**2 + expected * falling))

    def log_density(self, scales: Floats, sizes: Indices) -> Floats:
        """Of log s, up to a constant per size. ``sizes`` has the shape of ``scales``."""
        return -self.cost(scales, sizes)

    def redraw(self, scales: Floats, sizes: Indices, squares: Floats, rng: np.random.Generator) -> Floats:
        """A step of a chain on s, given f‖v‖²."""
        return (1 + squares / 2) / rng.standard_gamma((self.shape + sizes / 2)[:, None], scales.shape)

    def draw(self, n_tasks: int, size: int, rng: np.random.Generator) -> Floats:
        """One group's parts at f = 1, as (tasks, size)."""
        return rng.standard_normal((n_tasks, size)) / np.sqrt(rng.standard_gamma(self.shape, (n_tasks, 1)))


@dataclass(frozen=True)
class GeneralisedGaussianTails:
    """q(v) ∝ exp(−(f‖v‖²)^(shape / 2)). At shape 1 its negative log is the latent group Lasso's norm."""

    shape: float = 1.0
    LIMITS: ClassVar = (0.3, 1.9)

    @property
    def _power(self) -> float:
        return self.shape / (2 - self.shape)

    def mean_scale(self, sizes: Indices) -> Floats:
        return np.exp(gammaln((sizes + 2) / self.shape) - gammaln(sizes / self.shape)) / sizes

    def resting_scale(self, sizes: Indices) -> Floats:
        return (sizes / self.shape) ** (1 / self._power) / self.shape

    def cost(self, scales: Floats, sizes: Indices) -> Floats:
        return (1 - self.shape / 2) * (self.shape * scales) ** self._power - sizes[:, None] / 2 * np.log(scales)

    def stretch(self, scales: Floats, sizes: Indices, expected: Floats, observed: Floats) -> Floats:
        # Tangents in t^max(power, 1) lie above every term, and leave a quadratic.
        rising, half = expected + self.shape * (self.shape * scales) ** self._power, sizes[:, None] / 2
        return ((half + np.sqrt(half**2 + rising * observed)) / rising) ** (1 / max(self._power, 1))

    def log_density(self, scales: Floats, sizes: Indices) -> Floats:
        return _log_stable(self.shape / 2, -np.log(2 * scales)) + sizes / 2 * np.log(scales)

    def redraw(self, scales: Floats, sizes: Indices, squares: Floats, rng: np.random.Generator) -> Floats:
        """Metropolis steps. Given v, 1 / 2s is a positive stable variable, tilted by exp(−f‖v‖² / 2s)."""

        def log_density(log_scale: Floats) -> Floats:
            return _log_stable(self.shape / 2, -np.log(2) - log_scale) - squares / 2 * np.exp(-log_scale)

        position = np.log(scales)
        height, reach = log_density(position), 2 / np.sqrt(self._power * (1 + sizes[:, None] / 2))
        for _ in range(2):
            offer = position + reach * rng.standard_normal(position.shape)
            offered = log_density(offer)
            accept = offered - height > -rng.standard_exponential(position.shape)
            position, height = np.where(accept, offer, position), np.where(accept, offered, height)
        return np.exp(position)

    def draw(self, n_tasks: int, size: int, rng: np.random.Generator) -> Floats:
        direction = rng.standard_normal((n_tasks, size))
        radius = rng.standard_gamma(size / self.shape, (n_tasks, 1)) ** (1 / self.shape)
        return radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)


Tails = StudentTails | GeneralisedGaussianTails
TAILS: dict[str, type[Tails]] = {"student": StudentTails, "generalised-gaussian": GeneralisedGaussianTails}


def _log_stable(index: float, log_value: Floats) -> Floats:
    """The log density of log S, up to a constant, where E[exp(−tS)] = exp(−t^index)."""
    grid, smooth, least = _kanter_table(index)
    tilt = -index / (1 - index) * log_value
    # Far to the right the density is a power law, which the table is continued with.
    beyond = (1 - index) * np.minimum(tilt - grid[0], 0)
    return np.interp(tilt, grid, smooth) + beyond - least * np.exp(np.minimum(tilt, 200))


@lru_cache(8)
def _kanter_table(index: float) -> tuple[Floats, Floats, float]:
    """Kanter's (1975) integral over an angle, without its leading exponential, and that exponential's rate."""
    position = np.linspace(-16, 16, 3000)
    angle, rest = np.pi / (1 + np.exp(-position)), np.pi / (1 + np.exp(position))
    log_rate = (index * np.log(np.sin(index * angle)) - np.log(np.sin(np.minimum(angle, rest)))) / (1 - index)
    log_rate += np.log(np.sin((1 - index) * angle))
    least, grid = index ** (index / (1 - index)) * (1 - index), np.linspace(-10 / (1 - index), 14, 1200)
    excess = np.maximum(np.exp(log_rate) - least, 0)
    terms = log_rate + np.log(angle * rest) + grid[:, None] - np.exp(grid[:, None]) * excess
    return grid, logsumexp(terms, axis=1), least
