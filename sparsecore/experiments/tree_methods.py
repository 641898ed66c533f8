"""Every method of §5.5 as a rule with a few values to tune, and two ways to tune them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.baselines.paths import CCR, LASSO, LATENT
from sparsecore.catalogue.ranges import P_GROUP, P_ON
from sparsecore.experiments.denoising import fixed_rule
from sparsecore.experiments.search import minimise
from sparsecore.imaging.rival_rules import CodingRule, GroupCountingRule, LatentPathRule, SiblingRule, TreeL2Rule
from sparsecore.imaging.rules import Rule, SoftThreshold, sample_of
from sparsecore.priors.base import Parameter

_TRIALS_PER_VALUE, _BLIND_TRIALS_PER_VALUE = 25, 12
_ENOUGH_COEFFICIENTS = 48_000
_EXTRA_NOISE = 0.3


@dataclass(frozen=True)
class TreeMethod:
    short: str
    title: str
    story: str
    build: Callable[..., Rule]
    parameters: tuple[Parameter, ...]

    def with_one_slab(self) -> TreeMethod:
        """As in the paper, where every level has the same slab."""
        if _SLAB_GROWTH not in self.parameters:
            return self
        kept = tuple(replace(each, start=3.0) if each is _SLAB else each for each in self.parameters[:-1])
        return replace(self, build=partial(self.build, growth=1.0), parameters=kept)

    def _minimise(
        self, loss: Callable[[Rule], float], per_value: int, tick: Callback = lambda: None
    ) -> dict[str, float]:
        n_trials = per_value * len(self.parameters)
        return minimise(lambda values: loss(self.build(**values)), self.parameters, n_trials, tick)

    def tuned_on_truth(self, clean: Sequence[Floats], draws: Sequence[Sequence[Floats]]) -> dict[str, float]:
        """The values with the least squared error over some noisy draws of known coefficients."""
        return self._minimise(
            lambda rule: float(np.mean([_misfit(rule.shrink(each), clean) for each in draws])), _TRIALS_PER_VALUE
        )

    def tuned_blind(self, details: Sequence[Floats], random_state: Seed, tick: Callback) -> dict[str, float]:
        """The same with no truth, by the coupled bootstrap of Oliveira, Lei and Tibshirani (2024).

        Adding a little noise to one copy and taking much of it from another leaves their noises independent.
        """
        rng, details = np.random.default_rng(random_state), sample_of(details, _ENOUGH_COEFFICIENTS)
        extra = [rng.standard_normal(level.shape, np.float32) for level in details]
        seen, unseen = (
            [level + share * noise for level, noise in zip(details, extra, strict=True)]
            for share in (_EXTRA_NOISE, -1 / _EXTRA_NOISE)
        )
        return self._minimise(lambda rule: _misfit(rule.shrink(seen), unseen), _BLIND_TRIALS_PER_VALUE, tick)


def _misfit(estimate: Sequence[Floats], target: Sequence[Floats]) -> float:
    total = sum(np.sum((one - other) ** 2, dtype=float) for one, other in zip(estimate, target, strict=True))
    return float(total) / sum(level.size for level in target)


_SLAB = Parameter("slab_sd", "s", "Finest slab's width, in σ", 0.3, 30, 1.5)
_SLAB_GROWTH = Parameter("growth", "g", "Slab's growth per level", 0.5, 4, 2.0)
_THRESHOLD = Parameter("threshold", "λ", "Threshold, in σ", 0.05, 10, 1.3)
_WEIGHT_GROWTH = Parameter("growth", "g", "Weight's growth per level", 0.3, 2, 0.8)
_RATE = replace(P_ON, name="rate")

_METHODS = (
    TreeMethod(
        "SCP", "Set cover", "A coefficient can be on only if its parent is.",
        partial(fixed_rule, tree=True), (replace(_RATE, start=0.3), _SLAB, _SLAB_GROWTH),
    ),
    TreeMethod(
        "GCP", "Group counting", "Each subtree with anything on pays a price, but an ancestor need not be on.",
        GroupCountingRule, (replace(P_GROUP, start=0.03), replace(P_ON, start=0.9), _SLAB, _SLAB_GROWTH),
    ),
    TreeMethod(
        "GSS", "Group spike and slab", "The four children of a coefficient are on or off together.",
        SiblingRule, (replace(P_GROUP, start=0.1), _SLAB, _SLAB_GROWTH),
    ),
    TreeMethod(
        "SS", "Spike and slab", "Each coefficient is on or off by itself.",
        partial(fixed_rule, tree=False), (replace(_RATE, start=0.05), _SLAB, _SLAB_GROWTH),
    ),
    TreeMethod(LASSO.short, "Soft threshold", LASSO.story, SoftThreshold, (_THRESHOLD,)),
    TreeMethod(
        "GLasso", "Tree-ℓ2", "The overlapping group Lasso, where each coefficient and its descendants are a group.",
        TreeL2Rule, (_THRESHOLD, _WEIGHT_GROWTH),
    ),
    TreeMethod(
        LATENT.short, LATENT.title, "The support is a union of paths from a root.",
        LatentPathRule, (replace(_THRESHOLD, start=2.0), _WEIGHT_GROWTH),
    ),
    TreeMethod(
        CCR.short, CCR.title, "Keeps whole the paths from a root that are worth the bits needed to name them.",
        CodingRule, (replace(_THRESHOLD, start=2.0), Parameter("path_bits", "b", "Bits per path", 0.05, 20, 1.0)),
    ),
)  # fmt: skip
TREE_METHODS = {each.short: each for each in _METHODS}
