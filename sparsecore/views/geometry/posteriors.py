"""Bayes' rule for two coefficients, and the unit balls of the group norms for three.

The likelihood is Gaussian about the least-squares point b, with the covariance C = σ² [[1, ρ], [ρ, 1]]⁻¹ that two
unit columns of correlation ρ give. Every prior here is a mixture of N(0, diag(z₁, z₂)), where a variance of 0 is a
spike. A component has the evidence N(b; 0, C + Z) and the posterior mean Z (C + Z)⁻¹ b, so the posterior's mean and
its mass on the axes are finite sums. For pictures, masses are taken over cells, which stay finite at a pole.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, softmax

from sparsecore.arrays import Floats, Mask
from sparsecore.groups import match
from sparsecore.inference.enumeration import allowed_states
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.continuous import ScaleMixture

STEP = 0.05
BETA = STEP * np.arange(-120, 121)  # the centres of the cells
_LOG_Z = np.arange(-24, 24.1, 0.5)
# The search for a mode narrows to steps of 8e-5.
_ZOOM, _N_ZOOMS, _AROUND = 5, 4, np.arange(-20, 21)


@dataclass(frozen=True, eq=False)
class Masses:
    """A distribution on the plane, in four parts: over cells, along each axis, and at the origin."""

    plane: Floats  # (β1, β2)
    first_only: Floats
    second_only: Floats
    origin: float


@dataclass(frozen=True, eq=False)
class PairPrior:
    """``weights`` has the probability of each two of the ``variances``."""

    variances: Floats
    weights: Floats

    @classmethod
    def of(cls, prior: BinaryPrior | ScaleMixture | None, scale: float) -> "PairPrior":
        """None is ridge's Gaussian. ``scale`` multiplies every standard deviation."""
        if prior is None:
            return cls(np.array([scale**2]), np.ones((1, 1)))
        if isinstance(prior, BinaryPrior):
            states, log_weights = allowed_states(SupportModel.bind(prior, match(prior.structure, 2)).graph)
            weights = np.bincount(2 * states[:, 0] + states[:, 1], softmax(log_weights), 4)
            return cls(np.array([0, scale**2]), weights.reshape(2, 2))
        is_shared = prior.structure is not None and len(prior.structure) == 1
        mass = softmax(prior.log_density(_LOG_Z, 2 if is_shared else 1))
        return cls(scale**2 * np.exp(_LOG_Z), np.diag(mass) if is_shared else np.outer(mass, mass))

    @property
    def has_spike(self) -> bool:
        return bool(self.variances[0] == 0)

    @property
    def has_pole(self) -> bool:
        """Whether the density at the origin would go on growing if smaller variances were included."""
        shares = (self.weights / np.sqrt(np.outer(self.variances, self.variances))).sum(axis=1)
        return len(shares) > 1 and bool(shares[0] > 1e-3 * shares.sum())

    @cached_property
    def density(self) -> Floats:
        """At the cells' centres."""
        return self.density_at(BETA, BETA)

    def density_at(self, first: Floats, second: Floats) -> Floats:
        """On the grid of these values of β₁ and β₂, up to a constant."""
        z = self.variances
        rows, columns = (np.exp(-0.5 * each[:, None] ** 2 / z) / np.sqrt(z) for each in (first, second))
        return rows @ self.weights @ columns.T

    @cached_property
    def masses(self) -> Masses:
        first = int(self.has_spike)
        # On the negative side, where the normal distribution function keeps its digits.
        lower, sds = -np.abs(BETA)[:, None] - STEP / 2, np.sqrt(self.variances[first:])
        cells = ndtr((lower + STEP) / sds) - ndtr(lower / sds)
        weights = self.weights if first else np.pad(self.weights, (1, 0))
        return Masses(cells @ weights[1:, 1:] @ cells.T, cells @ weights[1:, 0], cells @ weights[0, 1:], weights[0, 0])


@dataclass(frozen=True, eq=False)
class PairPosterior:
    prior: PairPrior
    point: tuple[float, float]
    correlation: float
    noise_sd: float

    @cached_property
    def covariance(self) -> Floats:
        """Of the least-squares point."""
        return self.noise_sd**2 * np.linalg.inv([[1, self.correlation], [self.correlation, 1]])

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        """Each one's posterior probability, and its mean."""
        (own, cross), (b1, b2), z = self.covariance[0], self.point, self.prior.variances
        one, two = own + z[:, None], own + z
        determinant = one * two - cross**2
        solved = np.array([two * b1 - cross * b2 + 0 * one, one * b2 - cross * b1 + 0 * two]) / determinant
        log_evidence = -0.5 * (b1 * solved[0] + b2 * solved[1] + np.log(determinant))
        weights = softmax(log_evidence + np.log(np.maximum(self.prior.weights, 1e-300)))
        return weights, solved * np.array(np.meshgrid(z, z, indexing="ij"))

    @property
    def mean(self) -> Floats:
        weights, means = self._components
        return (weights * means).sum(axis=(1, 2))

    @property
    def p_zero(self) -> Floats:
        """The probability that each coefficient is exactly 0."""
        weights = self._components[0]
        return np.array([weights[0].sum(), weights[:, 0].sum()]) if self.prior.has_spike else np.zeros(2)

    @property
    def on_axes(self) -> float:
        return 1 - float(self._components[0][1, 1]) if self.prior.has_spike else 0.0

    @property
    def makes_zero(self) -> Mask:
        """Which of the mode's zeros the prior made. One that least squares has already is no credit to it."""
        return (self.mode == 0) & (np.array(self.point) != 0)

    @cached_property
    def _likelihood(self) -> Floats:
        return self._likelihood_at(BETA, BETA)

    def _likelihood_at(self, first: Floats, second: Floats) -> Floats:
        first, second = first[:, None] - self.point[0], second - self.point[1]
        misfit = (first**2 + 2 * self.correlation * first * second + second**2) / self.noise_sd**2
        return np.exp(-0.5 * np.minimum(misfit, 1200))

    @cached_property
    def masses(self) -> Masses:
        likelihood, prior, zero = self._likelihood, self.prior.masses, len(BETA) // 2
        plane = prior.plane * likelihood
        axes = prior.first_only * likelihood[:, zero], prior.second_only * likelihood[zero]
        origin = prior.origin * likelihood[zero, zero]
        total = plane.sum() + np.sum(axes) + origin
        return Masses(plane / total, axes[0] / total, axes[1] / total, origin / total)

    @cached_property
    def mode(self) -> Floats:
        """Under a spike, the peak within the likeliest support. Among poles, the peak by the likeliest cell."""
        if self.prior.has_spike or self.prior.weights.size == 1:
            weights, means = self._components
            return means.reshape(2, -1)[:, weights.argmax()]
        heights = self._likelihood * (self.prior.masses.plane if self.prior.has_pole else self.prior.density)
        # Counting in whole steps keeps an exact zero on every grid.
        best, step = np.array(np.unravel_index(heights.argmax(), heights.shape)) - len(BETA) // 2, STEP
        for _ in range(_N_ZOOMS):
            best, step = _ZOOM * best, step / _ZOOM
            around = step * (best[:, None] + _AROUND)
            heights = self._likelihood_at(*around) * self.prior.density_at(*around)
            best += _AROUND[list(np.unravel_index(heights.argmax(), heights.shape))]
        # The mixture's smallest variance rounds a corner off, which can move a peak at zero by a step.
        return step * np.where(abs(best) > 1, best, 0)


# For three variables along the first axis. The last has a closed form on these groups: split β₂ between them.
NORMS: dict[str, Callable[[Floats], Floats]] = {
    "Lasso": lambda beta: np.abs(beta).sum(axis=0),
    "Groups {1, 2}, {3}": lambda beta: np.hypot(beta[0], beta[1]) + np.abs(beta[2]),
    "Overlapping {1, 2}, {2, 3}": lambda beta: np.hypot(beta[0], beta[1]) + np.hypot(beta[1], beta[2]),
    "Latent {1, 2}, {2, 3}": lambda beta: np.hypot(np.abs(beta[0]) + np.abs(beta[2]), beta[1]),
}
