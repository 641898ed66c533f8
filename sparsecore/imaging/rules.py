"""Rules that shrink a quad-tree of wavelet coefficients, measured in units of the noise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.special import expit, logit

from sparsecore.arrays import Floats
from sparsecore.imaging.wavelets import copy_to_children, sum_of_children
from sparsecore.inference.posterior import slab_evidence

_EM_STEPS = 40
_EM_TOLERANCE = 5e-3
# A slab much narrower than the noise cannot be told from the spike.
_NARROWEST_SLAB = 0.5
_LARGEST_RATE = 0.9999


class Rule(Protocol):
    def fitted(self, details: Sequence[Floats]) -> Rule:
        """The rule with whatever was left open learned from these coefficients."""

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        """The probability that each coefficient is kept."""

    def shrink(self, details: Sequence[Floats]) -> list[Floats]: ...


@dataclass(frozen=True)
class SlabRule:
    """Spike and slab on each coefficient, with a rate and a slab variance per level, finest first.

    With ``tree``, a coefficient can be on only if its parent is, and the rate is conditional on that:
    the set cover prior on the quad-tree. One pass up and one down give the exact posterior.
    """

    tree: bool = True
    rates: tuple[float, ...] = ()
    slab_vars: tuple[float, ...] = ()

    @property
    def per_level(self) -> list[tuple[float, float]]:
        return list(zip(self.rates, self.slab_vars, strict=True))

    def _levels(self, details: Sequence[Floats]) -> list[tuple[Floats, float, float]]:
        return [(level, *each) for level, each in zip(reversed(details), self.per_level, strict=False)]

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        given_parent: list[Floats] = []
        from_children: Floats | float = 0.0
        for level, rate, slab in self._levels(details):
            log_odds = slab_evidence(1.0, level, slab) + from_children + float(logit(rate))
            given_parent.insert(0, expit(log_odds))
            if self.tree and len(given_parent) < len(details):
                from_children = sum_of_children(np.logaddexp(0, log_odds) + float(np.log1p(-rate)))
        for depth in range(1, len(details)) if self.tree else ():
            given_parent[depth] *= copy_to_children(given_parent[depth - 1])
        return given_parent

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        slab_means = [level * (slab / (1 + slab)) for level, _, slab in self._levels(details)][::-1]
        return [on * mean for on, mean in zip(self.inclusion(details), slab_means, strict=True)]

    def fitted(self, details: Sequence[Floats]) -> SlabRule:
        if self.rates and self.slab_vars:
            return self
        squares = [level**2 for level in details]
        rule = replace(
            self,
            rates=(0.5,) * len(details),
            slab_vars=tuple(max(3 * (float(level.mean()) - 1), 2.0) for level in reversed(squares)),
        )
        for _ in range(_EM_STEPS):
            on = rule.inclusion(details)
            n_on = np.array([level.sum() for level in on])
            n_allowed = np.array([level.size for level in on], dtype=float)
            if self.tree:
                n_allowed[1:] = 4 * n_on[:-1]
            power = np.array([np.vdot(*pair) for pair in zip(on, squares, strict=True)]) / np.maximum(n_on, 1e-12)
            rates = np.minimum((n_on + 0.5) / (n_allowed + 1), _LARGEST_RATE)[::-1]
            slab_vars = np.maximum(power - 1, _NARROWEST_SLAB)[::-1]
            moved = np.abs(np.log([rates / rule.rates, slab_vars / rule.slab_vars])).max()
            rule = replace(self, rates=tuple(rates.tolist()), slab_vars=tuple(slab_vars.tolist()))
            if moved < _EM_TOLERANCE:
                break
        return rule


@dataclass(frozen=True)
class SoftThreshold:
    """The Lasso on an orthonormal basis. With no threshold given, each band gets BayesShrink's."""

    threshold: float | None = None

    def _cut(self, level: Floats) -> Floats | float:
        if self.threshold is not None:
            return self.threshold
        return np.maximum((level**2).mean(axis=(1, 2), keepdims=True) - 1, 1e-12) ** -0.5

    def fitted(self, details: Sequence[Floats]) -> SoftThreshold:
        return self

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        return [(np.abs(level) > self._cut(level)).astype(float) for level in details]

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        return [np.sign(level) * np.maximum(np.abs(level) - self._cut(level), 0) for level in details]
