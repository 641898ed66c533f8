"""The heavy-tailed density of a group's part, as a mixture v | s ~ N(0, (s / f) I) over a scale s.

The talk gives two: Student's t and the generalised Gaussian. Each class has what the variational method needs
(``penalty``, ``best_scale`` and ``scale_factor``) and what the sampler needs (``log_density`` and ``redraw``).
Arrays are (groups, tasks), and ``sizes`` are the groups' sizes.
"""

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
        """E[s]."""
        return np.full(len(sizes), 1 / (self.shape - 1))

    def best_scale(self, sizes: Indices) -> Floats:
        """The scale at which ``penalty`` is smallest."""
        return np.full(len(sizes), 1 / self.shape)

    def penalty(self, scales: Floats, sizes: Indices) -> Floats:
        """What the variational bound subtracts from the log marginal likelihood for these scales."""
        return self.shape * np.log(scales) + 1 / scales

    def scale_factor(self, scales: Floats, sizes: Indices, expected: Floats, observed: Floats) -> Floats:
        """The t that minimises ½(expected · t + observed / t) + penalty(t · scales)."""
        inverse_term = observed + 2 / scales
        return inverse_term / (self.shape + np.sqrt(self.shape**2 + expected * inverse_term))

    def log_density(self, scales: Floats, sizes: Indices) -> Floats:
        """Of log s, up to a constant per size. ``sizes`` has the shape of ``scales``."""
        return -self.penalty(scales, sizes)

    def redraw(self, scales: Floats, sizes: Indices, squares: Floats, rng: np.random.Generator) -> Floats:
        """A Gibbs draw of s given ``squares`` = f‖v‖², from InvGamma(shape + size / 2, 1 + squares / 2)."""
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

    def best_scale(self, sizes: Indices) -> Floats:
        return (sizes / self.shape) ** (1 / self._power) / self.shape

    def penalty(self, scales: Floats, sizes: Indices) -> Floats:
        return (1 - self.shape / 2) * (self.shape * scales) ** self._power - sizes[:, None] / 2 * np.log(scales)

    def scale_factor(self, scales: Floats, sizes: Indices, expected: Floats, observed: Floats) -> Floats:
        # Tangents in t^max(power, 1) lie above every term, and leave a quadratic.
        linear_term, half = expected + self.shape * (self.shape * scales) ** self._power, sizes[:, None] / 2
        return ((half + np.sqrt(half**2 + linear_term * observed)) / linear_term) ** (1 / max(self._power, 1))

    def log_density(self, scales: Floats, sizes: Indices) -> Floats:
        return _log_stable(self.shape / 2, -np.log(2 * scales)) + sizes / 2 * np.log(scales)

    def redraw(self, scales: Floats, sizes: Indices, squares: Floats, rng: np.random.Generator) -> Floats:
        """Metropolis steps. Given v, 1 / 2s is a positive stable variable, tilted by exp(−f‖v‖² / 2s)."""

        def log_density(log_scale: Floats) -> Floats:
            return _log_stable(self.shape / 2, -np.log(2) - log_scale) - squares / 2 * np.exp(-log_scale)

        point = np.log(scales)
        current, step_size = log_density(point), 2 / np.sqrt(self._power * (1 + sizes[:, None] / 2))
        for _ in range(2):
            proposal = point + step_size * rng.standard_normal(point.shape)
            proposed = log_density(proposal)
            accept = proposed - current > -rng.standard_exponential(point.shape)
            point, current = np.where(accept, proposal, point), np.where(accept, proposed, current)
        return np.exp(point)

    def draw(self, n_tasks: int, size: int, rng: np.random.Generator) -> Floats:
        direction = rng.standard_normal((n_tasks, size))
        radius = rng.standard_gamma(size / self.shape, (n_tasks, 1)) ** (1 / self.shape)
        return radius * direction / np.linalg.norm(direction, axis=1, keepdims=True)


Tails = StudentTails | GeneralisedGaussianTails
TAILS: dict[str, type[Tails]] = {"student": StudentTails, "generalised-gaussian": GeneralisedGaussianTails}


def _log_stable(index: float, log_value: Floats) -> Floats:
    """The log density of log S, up to a constant, where E[exp(−tS)] = exp(−t^index)."""
    grid, smooth, min_rate = _kanter_table(index)
    tilt = -index / (1 - index) * log_value
    # Far to the right the density is a power law, which the table is continued with.
    beyond = (1 - index) * np.minimum(tilt - grid[0], 0)
    return np.interp(tilt, grid, smooth) + beyond - min_rate * np.exp(np.minimum(tilt, 200))


@lru_cache(8)
def _kanter_table(index: float) -> tuple[Floats, Floats, float]:
    """Kanter's (1975) integral over an angle, without its leading exponential, and that exponential's rate."""
    point = np.linspace(-16, 16, 3000)
    angle, rest = np.pi / (1 + np.exp(-point)), np.pi / (1 + np.exp(point))
    log_rate = (index * np.log(np.sin(index * angle)) - np.log(np.sin(np.minimum(angle, rest)))) / (1 - index)
    log_rate += np.log(np.sin((1 - index) * angle))
    min_rate, grid = index ** (index / (1 - index)) * (1 - index), np.linspace(-10 / (1 - index), 14, 1200)
    excess = np.maximum(np.exp(log_rate) - min_rate, 0)
    terms = log_rate + np.log(angle * rest) + grid[:, None] - np.exp(grid[:, None]) * excess
    return grid, logsumexp(terms, axis=1), min_rate
