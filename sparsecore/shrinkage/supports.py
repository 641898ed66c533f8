"""Section 4 for a binary prior on a structure, observed directly: y ~ N(β, I).

Each observation gives its variable the Bayes factor N(y; 0, 1 + slab) / N(y; 0, 1) for being on. The posterior over
supports is the prior's factor graph with those factors added, and E[β_i | y] = P(on) · y_i · slab / (1 + slab).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from sparsecore.arrays import Callback, Floats, Mask
from sparsecore.groups import Matching
from sparsecore.inference.elimination import Eliminated
from sparsecore.inference.particles import Particles, condition
from sparsecore.inference.posterior import log_bayes_factor
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import CERTAIN, BinaryPrior, rate_parameter
from sparsecore.priors.factors import FactorGraph
from sparsecore.shrinkage.marginal import Estimate, GaussianMarginal

_REPLICATES = 4
_LOG_ODDS_RANGE = (-500.0, 14.0)  # of a rate


@dataclass(frozen=True, eq=False)
class Supports:
    """Exact by elimination, or by particles if the structure is too densely looped."""

    prior: BinaryPrior
    matching: Matching
    slab_var: float
    rng: np.random.Generator
    tick: Callback = lambda: None

    @cached_property
    def graph(self) -> FactorGraph:
        prior = self.prior
        if open_names := [each.name for each in prior.parameters if getattr(prior, each.name) is None]:
            raise ValueError(f"There are no data to learn from here, so give the prior a value for {open_names[0]}.")
        # Groups of one that were added for uncovered variables take the mean of per-group values.
        per_group = [each.name for each in prior.parameters if np.ndim(getattr(prior, each.name))]
        padded = {
            name: np.pad(given := getattr(prior, name), (0, len(self.matching.groups) - len(given)), "mean")
            for name in per_group
        }
        complete = replace(prior, groups=self.matching.groups, **padded) if padded else prior  # type: ignore[call-arg]
        return SupportModel.bind(complete, self.matching).graph

    @cached_property
    def before_data(self) -> Eliminated | Particles:
        return self.given(np.full(self.graph.n_variables, np.nan))

    def given(self, y: Floats) -> Eliminated | Particles:
        """NaN leaves a variable unobserved."""
        return condition(self.graph, np.nan_to_num(log_bayes_factor(1.0, y, self.slab_var)), self.rng, self.tick)

    def estimate(self, compute: Callable[[Supports], Floats]) -> Estimate:
        return Estimate.of(np.array([compute(self) for _ in range(1 if self.before_data.exact else _REPLICATES)]))

    def shrinkage(self, y: Floats) -> Floats:
        on = np.array([self.given(row).marginals[self.graph.variables] for row in y])
        return y * (1 - on * self.slab_var / (1 + self.slab_var))

    def marginal(self, variable: int, held: Floats, reach: float, *, alone: bool = False) -> GaussianMarginal:
        others = np.where(np.arange(len(held)) == variable, np.nan, held)
        on = np.array(
            [self.given(others).marginals[variable] for _ in range(1 if self.before_data.exact else _REPLICATES)]
        )
        return GaussianMarginal(np.array([0, self.slab_var]), np.log(np.maximum(np.column_stack([1 - on, on]), 1e-300)))

    def draw(self, size: int) -> Mask:
        return self.before_data.draw(size, self.rng)[:, self.graph.variables]

    @cached_property
    def expected_size(self) -> float:
        return float(self.before_data.marginals[self.graph.variables].sum())

    def cost_in_bits(self, support: Mask) -> float:
        """-log2 of the prior probability of exactly this support; infinite if the prior rules it out."""
        clamped = condition(self.graph, np.where(support, CERTAIN, -CERTAIN), self.rng, self.tick).log_normaliser
        cost = self.before_data.log_normaliser - (clamped - CERTAIN * support.sum())
        return float(max(cost, 0) / np.log(2)) if cost < CERTAIN / 2 else np.inf

    def expecting(self, size: float) -> Supports:
        """The same prior, with its rate moved as near as it can to an expected support of this size."""
        seed = self.rng.integers(2**32)
        tried: dict[float, Supports] = {}

        def excess(log_odds: float) -> float:
            if log_odds not in tried:
                self.tick()
                prior = replace(self.prior, **{rate_parameter(type(self.prior)).name: float(expit(log_odds))})
                tried[log_odds] = replace(self, prior=prior, rng=np.random.default_rng(seed))
            return (
                float(logit(np.clip(tried[log_odds].expected_size / self.graph.n_variables, 1e-9, 1 - 1e-9))) - wanted
            )

        wanted = float(logit(np.clip(size / self.graph.n_variables, 1e-6, 1 - 1e-6)))
        # The log-odds of the share that is on roughly follow those of the rate, and do so exactly with no groups.
        near = wanted
        if abs(excess(wanted)) < 1e-6:
            return tried[wanted]
        for reach in (1, 4, 16, 64, np.inf):
            far = float(np.clip(wanted - reach * excess(wanted), *_LOG_ODDS_RANGE))
            if excess(near) * excess(far) <= 0:
                far = brentq(excess, near, far, xtol=1e-4 if tried[near].before_data.exact else 0.05)
                break
            near = far
        excess(far)
        return tried[far]
