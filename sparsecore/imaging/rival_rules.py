"""The set cover prior's rivals on the wavelet quad-tree (Table 2 of the paper), in units of the noise.

Two are Bayesian, and return P(on) · y · v / (1 + v) for a slab variance v, as in ``rules``. Three minimise
½‖y − β‖² + a penalty on β. None learns its own values. ``growth`` is the factor by which a slab's width, or a
group's weight, changes at each coarser level.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from sparsecore.arrays import Floats
from sparsecore.baselines.group_lasso import GroupNorm
from sparsecore.groups import Segments
from sparsecore.imaging.rules import Rule, log_bayes_factors
from sparsecore.imaging.wavelets import copy_to_children, sum_of_children
from sparsecore.priors.variances.logspace import softplus

_LATENT_SWEEPS, _LATENT_TOL = 40, 0.01


@dataclass(frozen=True, kw_only=True)
class _Slabs(Rule):
    slab_sd: float
    growth: float = 1.0

    def _slabs(self, details: Sequence[Floats]) -> list[float]:
        return [(self.slab_sd * self.growth**level) ** 2 for level in reversed(range(len(details)))]

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        raise NotImplementedError

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        parts = zip(self.inclusion(details), details, self._slabs(details), strict=True)
        return [on * level * (slab / (1 + slab)) for on, level, slab in parts]


@dataclass(frozen=True, kw_only=True)
class GroupCountingRule(_Slabs):
    """GCP where each coefficient and its descendants are a group. One pass up and one down are exact."""

    p_group: float
    p_on: float

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        own = [level + float(logit(self.p_on)) for level in log_bayes_factors(details, self._slabs(details))]
        # Per subtree: the log-odds that it has something on, and the probability of that were it not counted.
        subtree_log_odds: list[Floats] = []
        any_on: list[Floats] = []
        for level in reversed(own):
            total = softplus(level) + (sum_of_children(softplus(subtree_log_odds[0])) if subtree_log_odds else 0)
            any_on.insert(0, np.maximum(-np.expm1(-total), 1e-30))
            subtree_log_odds.insert(0, total + np.log(any_on[0]) + float(logit(self.p_group)))
        inclusion: list[Floats] = []
        allowed = np.ones_like(own[0])
        for level, log_odds, chance in zip(own, subtree_log_odds, any_on, strict=True):
            allowed = (copy_to_children(allowed) if inclusion else allowed) * expit(log_odds) / chance
            inclusion.append(allowed * expit(level))
        return inclusion


@dataclass(frozen=True, kw_only=True)
class SiblingRule(_Slabs):
    """Group spike and slab, where the four children of a coefficient are a group. Each root is one by itself."""

    p_group: float

    def inclusion(self, details: Sequence[Floats]) -> list[Floats]:
        roots, *levels = log_bayes_factors(details, self._slabs(details))
        together = [roots, *(copy_to_children(sum_of_children(level)) for level in levels)]
        return [expit(level + float(logit(self.p_group))) for level in together]


@dataclass(frozen=True, kw_only=True)
class TreeL2Rule(Rule):
    """The penalty is the sum of the norms of every subtree (Jenatton and others, 2011).

    Scaling each subtree by max(1 − threshold / its norm, 0), from the leaves up, solves it exactly.
    """

    threshold: float
    growth: float = 1.0

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        factors: list[Floats] = []
        kept = None
        for height, level in enumerate(reversed(details)):
            norm = np.sqrt(level**2 + (0 if kept is None else sum_of_children(kept**2)))
            kept = np.maximum(norm - self.threshold * self.growth**height, 0)
            factors.insert(0, kept / np.maximum(norm, 1e-30))
        for coarse, fine in pairwise(factors):
            fine *= copy_to_children(coarse)
        return [factor * level for factor, level in zip(factors, details, strict=True)]


@dataclass(frozen=True, kw_only=True)
class LatentPathRule(Rule):
    """The latent group Lasso, where each path from a root is a group. ``threshold`` weighs a path to a leaf."""

    threshold: float
    growth: float = 1.0

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        paths = root_paths([level.shape for level in details])
        norm = GroupNorm(paths, self.growth ** (len(details) - paths.sizes), latent=True)
        flat = np.concatenate([level.ravel() for level in details], dtype=float)
        coef, _ = norm.proximal_point(flat, self.threshold, step=1.0, sweeps=_LATENT_SWEEPS, tol=_LATENT_TOL)
        parts = np.split(coef, np.cumsum([level.size for level in details])[:-1])
        return [part.reshape(level.shape).astype(level.dtype) for part, level in zip(parts, details, strict=True)]


def root_paths(shapes: Sequence[tuple[int, ...]]) -> Segments:
    """Each coefficient with its ancestors, numbered level by level from the roots."""
    ancestors: list[Floats] = []
    paths, first = [], 0
    for shape in shapes:
        own = first + np.arange(np.prod(shape)).reshape(shape)
        ancestors, first = [*map(copy_to_children, ancestors), own], first + own.size
        paths.append(np.stack(ancestors, axis=-1).reshape(own.size, -1))
    sizes = [np.full(len(each), each.shape[1]) for each in paths]
    return Segments(np.concatenate([each.ravel() for each in paths]), np.concatenate(sizes))


@dataclass(frozen=True, kw_only=True)
class CodingRule(Rule):
    """CCR with paths from a root as its blocks. On a tree the best support can be found exactly, not just greedily.

    It minimises the squared error plus threshold² · (coefficients kept + ``path_bits`` · paths used).
    """

    threshold: float
    path_bits: float

    def shrink(self, details: Sequence[Floats]) -> list[Floats]:
        kept: list[Floats] = []  # were its parent kept
        saving = None  # the fall in cost from keeping a coefficient, with the best choices below it
        for level in reversed(details):
            onwards = np.full_like(level, -self.path_bits)
            if saving is not None:
                best = saving.reshape(3, level.shape[1], 2, level.shape[2], 2).max(axis=(2, 4))
                onwards = np.where(best > 0, sum_of_children(np.maximum(saving, 0)), np.maximum(best, onwards))
                # A path that would end here anyway may as well go on through its best child.
                kept[0] |= (saving == copy_to_children(best)) & (saving > -self.path_bits)
            saving = (level / self.threshold) ** 2 - 1 + onwards
            kept.insert(0, saving > 0)
        for coarse, fine in pairwise(kept):
            fine &= copy_to_children(coarse)
        return [np.where(on, level, 0) for on, level in zip(kept, details, strict=True)]
