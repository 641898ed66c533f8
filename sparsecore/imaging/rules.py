"""Rules that shrink a quad-tree of wavelet coefficients, measured in units of the noise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.imaging.wavelets import copy_to_children, sum_of_children

_EM_STEPS, _GRADED_EM_STEPS = 40, 5
_ENOUGH_COEFFICIENTS = 400_000
_NEIGHBOURHOOD = 1.7  # coefficients
_EM_TOLERANCE = 5e-3
# A slab much narrower than the noise cannot be told from the spike.
_NARROWEST_SLAB, _NARROWEST_GRADED_SLAB = 0.5, 0.3
_LARGEST_RATE = 0.9999
_SURE = 60.0  # log odds whose exponential single precision still holds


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
    the set cover prior on the quad-tree. One pass up and one down give the exact posterior. With ``graded``,
    each coefficient's slab is as wide as its spatial neighbours suggest, and ``slab_vars`` is unused.
    """

    tree: bool = True
    rates: tuple[float, ...] = ()
    slab_vars: tuple[float, ...] = ()
    graded: bool = False

    def _slabs(self, details: Sequence[Floats]) -> Sequence[Floats | float]:
        if not self.graded:
            return self.slab_vars[: len(details)][::-1]
        local = (gaussian_filter(level**2, _NEIGHBOURHOOD, mode="wrap", radius=4, axes=(1, 2)) for level in details)
        return [np.maximum(power - 1, _NARROWEST_GRADED_SLAB) for power in local]

    def _inclusion(self, evidence: Sequence[Floats]) -> list[Floats]:
        given_parent: list[Floats] = []
        from_children: Floats | float = 0.0
        for level, rate in zip(reversed(evidence), self.rates, strict=False):
            against = -(from_children + float(logit(rate))) - level
            # One exponential serves both the probability and its normaliser, log(1 + odds).
            on = 1 / (1 + np.exp(np.clip(against, -_SURE, _SURE)))
            given_parent.insert(0, on)
            if self.tree and len(given_parent) < len(evidence):
                from_children = 4 * float(np.log1p(-rate)) - sum_of_children(np.log(on) + against.clip(-np.inf, _SURE))
        for depth in range(1, len(evidence)) if self.tree else ():
            given_parent[depth] *= copy_to_children(given_parent[depth - 1])
        return given_parent

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        return self._inclusion(level_evidence(details, self._slabs(details)))

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        slabs = self._slabs(details)
        inclusion = self._inclusion(level_evidence(details, slabs))
        return [on * level * (slab / (1 + slab)) for on, level, slab in zip(inclusion, details, slabs, strict=True)]

    def fitted(self, details: Sequence[Floats]) -> SlabRule:
        if self.rates:
            return self
        details = sample_of(details, _ENOUGH_COEFFICIENTS)
        squares = [level**2 for level in details]
        first_slabs = () if self.graded else tuple(max(3 * (float(each.mean()) - 1), 2.0) for each in squares[::-1])
        rule = replace(self, rates=(0.5,) * len(details), slab_vars=first_slabs)
        evidence = _evidence_of_squares(squares, rule._slabs(details))
        for _ in range(_GRADED_EM_STEPS if self.graded else _EM_STEPS):
            on, before = rule._inclusion(evidence), rule.rates + rule.slab_vars
            n_on = np.array([level.sum() for level in on], dtype=float)
            n_allowed = np.array([level.size for level in on], dtype=float)
            if self.tree:
                n_allowed[1:] = 4 * n_on[:-1]
            rule = replace(rule, rates=tuple(np.minimum((n_on + 0.5) / (n_allowed + 1), _LARGEST_RATE)[::-1].tolist()))
            if not self.graded:
                power = np.array([np.vdot(*pair) for pair in zip(on, squares, strict=True)]) / np.maximum(n_on, 1e-12)
                rule = replace(rule, slab_vars=tuple(np.maximum(power - 1, _NARROWEST_SLAB)[::-1].tolist()))
                evidence = _evidence_of_squares(squares, rule._slabs(details))
            if np.abs(np.log(np.divide(rule.rates + rule.slab_vars, before))).max() < _EM_TOLERANCE:
                break
        return rule


def level_evidence(details: Sequence[Floats], slabs: Sequence[Floats | float]) -> list[Floats]:
    """``slab_evidence`` at unit noise, in the coefficients' own precision."""
    return _evidence_of_squares([level**2 for level in details], slabs)


def _evidence_of_squares(squares: Sequence[Floats], slabs: Sequence[Floats | float]) -> list[Floats]:
    return [
        level * (0.5 * slab / (1 + slab)) - 0.5 * np.log(1 + slab, dtype=level.dtype)
        for level, slab in zip(squares, slabs, strict=True)
    ]


def sample_of(details: Sequence[Floats], enough: int) -> Sequence[Floats]:
    """Whole trees from evenly spaced rows of a large image, which are plenty to learn a few numbers from."""
    stride, n_roots = details[-1].size // enough, details[0].shape[1]
    if stride < 2:
        return details
    return [each.reshape(3, n_roots, -1)[:, ::stride].reshape(3, -1, each.shape[2]) for each in details]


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
