"""Rules that shrink a quad-tree of wavelet coefficients, measured in units of the noise.

Under spike and slab, a coefficient y is N(0, 1) if it is off and N(0, 1 + v) if it is on, for a slab variance v. So

    log Bayes factor for "on" = y² v / (2 (1 + v)) − ½ log(1 + v),
    posterior mean = P(on | all the coefficients) · y · v / (1 + v).

The set cover prior on the tree (section 5.5 of the paper) lets a coefficient be on only if its parent is. Belief
propagation from the leaves up and back down then gives P(on) exactly, and EM learns each level's rate and slab.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import logit

from sparsecore.arrays import Floats
from sparsecore.imaging.mixture import LARGEST_RATE, NARROWEST_SLAB, likeliest_mixture
from sparsecore.imaging.wavelets import copy_to_children, n_children, sum_of_children

# A graded slab is taken from the data that it then explains, so further steps overfit.
_EM_STEPS, _GRADED_EM_STEPS = 40, 5
_ENOUGH_COEFFICIENTS = 400_000
_NEIGHBOURHOOD = 1.7  # coefficients
_EM_TOLERANCE = 5e-3
_NARROWEST_GRADED_SLAB = 0.3
_LARGEST_LOG_ODDS = 60.0  # whose exponential single precision still holds


class Rule:
    """A way to shrink. ``details`` are the levels of a `QuadTree`, from coarse to fine."""

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        """The estimate of each coefficient without its noise."""
        raise NotImplementedError

    def fitted(self, details: Sequence[Floats]) -> Rule:
        """The rule with whatever was left open learned from these coefficients."""
        return self

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        """The probability that each coefficient is kept. Unless a rule is Bayesian, it is 0 or 1."""
        return [(level != 0).astype(float) for level in self.shrink(details)]


@dataclass(frozen=True)
class SlabRule(Rule):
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
        local = (
            gaussian_filter(level**2, _NEIGHBOURHOOD, mode="wrap", radius=4, axes=range(1, level.ndim))
            for level in details
        )
        return [np.maximum(power - 1, _NARROWEST_GRADED_SLAB) for power in local]

    def _inclusion(self, log_factors: Sequence[Floats]) -> list[Floats]:
        """P(on) at each level, from each coefficient's log Bayes factor."""
        # Upwards: P(on | the parent is on), given the data in the coefficient's own subtree.
        inclusion: list[Floats] = []
        from_children: Floats | float = 0.0
        for level, rate in zip(reversed(log_factors), self.rates, strict=False):
            # In place, as EM makes this pass many times over every coefficient.
            log_odds_off = np.subtract(-float(logit(rate)) - from_children, level)
            log_odds_off.clip(-np.inf, _LARGEST_LOG_ODDS, out=log_odds_off)
            on = log_odds_off.clip(-_LARGEST_LOG_ODDS, np.inf)
            np.exp(on, out=on)
            on += 1
            inclusion.insert(0, np.divide(1, on, out=on))
            if self.tree and len(inclusion) < len(log_factors):
                # A child multiplies its parent's odds by (1 − rate) / P(off). This reuses the exponential above.
                log_odds_off += np.log(on)
                from_children = n_children(level) * float(np.log1p(-rate)) - sum_of_children(log_odds_off)
        if self.tree:
            # Downwards: multiply by the probability that the parent is on.
            for parents, children in pairwise(inclusion):
                children *= copy_to_children(parents)
        return inclusion

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        return self._inclusion(log_bayes_factors(details, self._slabs(details)))

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        slabs = self._slabs(details)
        inclusion = self._inclusion(log_bayes_factors(details, slabs))
        for on, level, slab in zip(inclusion, details, slabs, strict=True):
            on *= level  # in place, as a large image's levels fill much of the memory
            on *= slab / (1 + slab)
        return inclusion

    def variances(self, details: Sequence[Floats]) -> list[Floats]:
        """Each coefficient's posterior variance."""
        parts = zip(self.inclusion(details), details, (slab / (1 + slab) for slab in self._slabs(details)), strict=True)
        return [on * kept + on * (1 - on) * (kept * level) ** 2 for on, level, kept in parts]

    def fitted(self, details: Sequence[Floats]) -> SlabRule:
        """The rule with its rates and slabs learned from the coefficients, unless they were given.

        In a step of EM, a rate is the expected number of coefficients that are on, over the number whose parent is. A
        slab's variance is the mean square of those that are on, less the noise.
        """
        if self.rates:
            return self
        details = sample_of(details, _ENOUGH_COEFFICIENTS)
        squares = [level**2 for level in details]
        if not (self.tree or self.graded):
            rates, slab_vars = zip(*map(likeliest_mixture, reversed(squares)), strict=True)
            return replace(self, rates=rates, slab_vars=slab_vars)
        first_slabs = () if self.graded else tuple(max(3 * (float(each.mean()) - 1), 2.0) for each in squares[::-1])
        rule = replace(self, rates=(0.5,) * len(details), slab_vars=first_slabs)
        log_factors = _log_bayes_factors_of_squares(squares, rule._slabs(details))
        for _ in range(_GRADED_EM_STEPS if self.graded else _EM_STEPS):
            on, before = rule._inclusion(log_factors), rule.rates + rule.slab_vars
            n_on = np.array([level.sum() for level in on], dtype=float)
            n_allowed = np.array([level.size for level in on], dtype=float)
            if self.tree:
                n_allowed[1:] = n_children(on[0]) * n_on[:-1]
            rule = replace(rule, rates=tuple(np.minimum((n_on + 0.5) / (n_allowed + 1), LARGEST_RATE)[::-1].tolist()))
            if not self.graded:
                power = np.array([np.vdot(*pair) for pair in zip(on, squares, strict=True)]) / np.maximum(n_on, 1e-12)
                rule = replace(rule, slab_vars=tuple(np.maximum(power - 1, NARROWEST_SLAB)[::-1].tolist()))
                log_factors = _log_bayes_factors_of_squares(squares, rule._slabs(details))
            if np.abs(np.log(np.divide(rule.rates + rule.slab_vars, before))).max() < _EM_TOLERANCE:
                break
        return rule


def log_bayes_factors(details: Sequence[Floats], slabs: Sequence[Floats | float]) -> list[Floats]:
    """For each coefficient, log p(y | on) − log p(y | off), in the coefficients' own precision."""
    return _log_bayes_factors_of_squares([level**2 for level in details], slabs)


def _log_bayes_factors_of_squares(squares: Sequence[Floats], slabs: Sequence[Floats | float]) -> list[Floats]:
    return [
        level * (0.5 * slab / (1 + slab)) - 0.5 * np.log(1 + slab, dtype=level.dtype)
        for level, slab in zip(squares, slabs, strict=True)
    ]


def sample_of(details: Sequence[Floats], enough: int) -> Sequence[Floats]:
    """Whole trees from evenly spaced rows of a large image, which are plenty to learn a few numbers from."""
    stride, n_roots = details[-1].size // enough, details[0].shape[1]
    if stride < 2 or details[0].ndim < 3:
        return details
    return [each.reshape(3, n_roots, -1)[:, ::stride].reshape(3, -1, each.shape[2]) for each in details]


@dataclass(frozen=True)
class SoftThreshold(Rule):
    """The Lasso on an orthonormal basis. With no threshold given, each band gets BayesShrink's, 1 / signal sd."""

    threshold: float | None = None

    def _threshold(self, level: Floats) -> Floats | float:
        if self.threshold is not None:
            return self.threshold
        return np.maximum((level**2).mean(axis=(1, 2), keepdims=True) - 1, 1e-12) ** -0.5

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        return [np.sign(level) * np.maximum(np.abs(level) - self._threshold(level), 0) for level in details]
