"""What the binary priors expect of a support on a structure, and how their groups compete given y."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Mask, Seed, Tick
from sparsecore.experiments.structures import Structure
from sparsecore.priors.binary import BinaryPrior, rate_parameter
from sparsecore.shrinkage.supports import Supports

N_SIZE_DRAWS = 20_000


@dataclass(frozen=True, eq=False)
class Expectation:
    """A prior with its rate set for an expected support size, or as near to it as the prior can go."""

    supports: Supports
    size_distribution: Floats
    unions: float  # of the supports that are neither empty nor full, the share that are a union of groups
    complements: float  # the share that are the complement of one

    @property
    def rate(self) -> float:
        return float(getattr(self.supports.prior, rate_parameter(type(self.supports.prior)).name))


@dataclass(frozen=True, eq=False)
class Beliefs:
    variables: Floats
    groups: Floats  # empty for an independent prior
    exact: bool


def supports_on(prior: BinaryPrior, structure: Structure, slab_var: float = 1.0, seed: Seed = 0) -> Supports:
    return Supports(prior, structure.matching_for(prior), slab_var, np.random.default_rng(seed))


def expectation(
    prior: BinaryPrior, structure: Structure, size: float, seed: Seed, tick: Tick = lambda: None
) -> Expectation:
    supports = supports_on(prior, structure, seed=seed).expecting(size, tick)
    drawn = supports.draw(N_SIZE_DRAWS)
    n_on = drawn.sum(axis=1)
    sizes = np.bincount(n_on, minlength=structure.size + 1) / N_SIZE_DRAWS
    # The empty and the full support are both of these things, so they would say nothing.
    partial = drawn.T.compress((n_on > 0) & (n_on < structure.size), axis=1)
    return Expectation(supports, sizes, _share_of_unions(partial, structure), _share_of_unions(~partial, structure))


def _share_of_unions(supports: Mask, structure: Structure) -> float:
    """``supports`` has a column per draw."""
    filled = np.zeros_like(supports)
    for group in structure.matching.incidence.members:
        filled[group] |= supports[group].all(axis=0)
    return float((filled == supports).all(axis=0).mean()) if supports.size else np.nan


def beliefs(supports: Supports, y: Floats) -> Beliefs:
    posterior, graph = supports.given(y), supports.graph
    marginals = posterior.marginals
    groups = marginals[graph.groups] if supports.prior.structure else np.empty(0)
    return Beliefs(marginals[graph.variables], groups, posterior.exact)


def rival_groups(structure: Structure, variable: int, y: Floats) -> tuple[int, int | None]:
    """A group of this variable, and the group without it that shares the most evidence with that one."""
    groups = [set(group) for group in structure.matching.groups]
    own = [g for g, group in enumerate(groups) if variable in group]
    pairs = [(g, h) for g in own for h, other in enumerate(groups) if variable not in other and other & groups[g]]
    return max(
        pairs, key=lambda pair: sum(y[i] ** 2 for i in groups[pair[0]] & groups[pair[1]]), default=(own[0], None)
    )
