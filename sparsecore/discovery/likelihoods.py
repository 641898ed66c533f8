"""What a score says of its node being on, with whatever that needs learned by EM.

A z-score is N(0, 1) when its node is off. When it is on, it comes from a mixture of fixed Gaussians whose weights are
learned, since one slab fits real scores badly (Stephens, 2017). None of them is close to the null, which the data
could not tell it from. A hit is a coin, with one rate when its node is off and another when it is on (Bauer, Gagneur
and Robinson, 2010).
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from sparsecore.arrays import Floats

LARGEST_Z = 37.0  # whose p-value is about the smallest that a double holds
_MEANS = np.array([2, 3, 4.5, 7, 12])
_WIDTHS = np.array([15])
# The mean and the standard deviation of each component, over the scores.
MEANS = np.r_[_MEANS, -_MEANS, 0 * _WIDTHS]
SDS = np.r_[[1, 1, 1.2, 1.7, 3] * 2, _WIDTHS]
_IMAGINED = 0.3  # scores in each component, which keep its weight above zero
_MOST_LOG_BAYES = 60.0


@dataclass(frozen=True, eq=False)
class ScoreMixture:
    """``relative`` has each component's density at each score, over the null's."""

    z: Floats
    relative: Floats
    weights: Floats
    is_signed: bool
    side: int = 0  # 1 or -1 if only effects of that sign count
    has_leak = True
    log_null = 0.0  # up to a constant, since this null is not learned

    @classmethod
    def of(cls, z: Floats, *, is_signed: bool, side: int = 0) -> ScoreMixture:
        # Far out on the wrong side, a wide component would still beat the null.
        z = side * np.maximum(side * z, -_MEANS[0]) if side else z
        logs = _log_ratios(z) if is_signed else np.logaddexp(_log_ratios(z), _log_ratios(-z)) - np.log(2)
        # Scaling a row down keeps the components' shares, and leaves its node as surely on.
        logs -= np.maximum(logs.max(axis=1, keepdims=True) - _MOST_LOG_BAYES, 0)
        return cls(z, np.exp(logs), np.ones(len(MEANS)), is_signed, side)._weighted(np.ones(len(MEANS)))

    @cached_property
    def bayes(self) -> Floats:
        return self.relative @ self.weights

    def learned(self, on: Floats) -> ScoreMixture:
        return self._weighted(self.weights * ((on / self.bayes) @ self.relative) + _IMAGINED)

    def _weighted(self, counts: Floats) -> ScoreMixture:
        counts = np.where(self.side * MEANS < 0, 1e-100, counts)
        return replace(self, weights=counts / counts.sum())

    def by_sign(self) -> tuple[Floats, Floats]:
        """The shares of the nodes that are on which are up and down, and each score's Bayes factors for those."""
        if not self.is_signed or self.side:
            return np.array([1, 1e-100]), np.array([self.bayes, self.bayes])
        signs = np.array([[1], [-1]])
        # The component at 0 goes with the sign of the score.
        signed, wide = self.weights * (np.sign(MEANS) == signs), self.weights[-1]
        density = signed @ self.relative.T + wide * self.relative[:, -1] * (np.sign(self.z) == signs)
        shares = signed.sum(axis=1) + wide / 2
        return shares, density / shares[:, None]

    def with_weak_effects(self) -> ScoreMixture:
        """A start for a fit with groups, which can find effects that are too weak to show without them."""
        return self._weighted(self.weights + (np.abs(MEANS) == _MEANS[0]) / 2)

    def effect_if_on(self) -> Floats:
        """The posterior mean of the score without its unit noise. An unknown sign is taken as positive."""
        readings = [self.z] if self.is_signed else [self.z, -self.z]
        shares = softmax(np.hstack([_log_ratios(z) + np.log(self.weights) for z in readings]), axis=1)
        means = [MEANS + (1 - SDS**-2.0) * (z[:, None] - MEANS) for z in readings]
        # The second reading is the mirror image, so its means are mirrored back.
        return np.vecdot(shares, np.hstack([sign * each for sign, each in zip((1, -1), means, strict=False)]))


def _log_ratios(z: Floats) -> Floats:
    return 0.5 * (z[:, None] ** 2 - ((z[:, None] - MEANS) / SDS) ** 2) - np.log(SDS)


@dataclass(frozen=True, eq=False)
class HitRates:
    """A stray hit is a false positive, so no leak is needed."""

    hits: Floats
    if_off: float
    if_on: float
    has_leak = False

    @classmethod
    def of(cls, hits: Floats) -> HitRates:
        return cls(hits, 0.8 * hits.mean(), (1 + 2 * hits.mean()) / 3)

    @property
    def weights(self) -> Floats:
        return np.array([self.if_off, self.if_on])

    @cached_property
    def bayes(self) -> Floats:
        return np.where(self.hits > 0, self.if_on / self.if_off, (1 - self.if_on) / (1 - self.if_off))

    @property
    def log_null(self) -> float:
        """The log probability of the scores if every node is off."""
        return float(np.log(np.where(self.hits > 0, self.if_off, 1 - self.if_off)).sum())

    def learned(self, on: Floats) -> HitRates:
        if_off = ((1 - on) @ self.hits + 0.5) / ((1 - on).sum() + 1)
        # A node that is on has at least three times the odds of a hit, or "on" could come to mean anything.
        least = 3 * if_off / (1 + 2 * if_off)
        return replace(self, if_off=if_off, if_on=max((on @ self.hits + 1) / (on.sum() + 2), least))

    def effect_if_on(self) -> Floats:
        return np.ones(len(self.hits))


Likelihood = ScoreMixture | HitRates


def alternative_density(z: Floats, weights: Floats) -> Floats:
    return np.exp(-0.5 * ((z[:, None] - MEANS) / SDS) ** 2) / (SDS * np.sqrt(2 * np.pi)) @ weights
