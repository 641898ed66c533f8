"""A family of groups over some tasks: what both ways of learning its weights start from, and yield."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Segments
from sparsecore.structure.tails import Tails
from sparsecore.structure.tasks import Tasks

# A group whose variance falls below this share of the noise is dropped: its weight is infinite.
NEGLIGIBLE = 1e-6
_LEAST_NOISE = 1e-10  # of the responses' mean square


@dataclass(frozen=True, eq=False)
class Estimate:
    """``spreads`` are 1/f, so that a dropped group has 0. ``coef`` is in batches of (variables, tasks)."""

    spreads: Floats
    noise: float
    coef: list[Floats]
    bound: float | None = None
    converged: bool = False


@dataclass(frozen=True, eq=False)
class Family:
    tasks: Tasks
    members: Segments
    tails: Tails
    noise: float | None  # None is learned
    beta: float = 0.0
    beta_by_size: bool = False
    tied: bool = False

    @property
    def sizes(self) -> Indices:
        return self.members.sizes

    @cached_property
    def overlaps(self) -> bool:
        return bool(np.bincount(self.members.items).max() > 1)

    @cached_property
    def matrix(self) -> csr_array:
        """(groups, variables), with a one for each member."""
        shape = len(self.members), self.tasks.n_variables
        return csr_array((np.ones(len(self.members.items)), (self.members.owner, self.members.items)), shape)

    @cached_property
    def across(self) -> csr_array:
        """The transpose, which sums over each variable's groups."""
        return self.matrix.T.tocsr()

    @cached_property
    def pressure(self) -> Floats:
        """The exponent of each f in the hyperprior."""
        return len(self.tasks) * self.beta * (self.sizes if self.beta_by_size else np.ones(len(self.sizes)))

    @cached_property
    def mean_scale(self) -> Floats:
        return self.tails.mean_scale(self.sizes)

    def first_noise(self) -> float:
        return self.noise or self.tasks.power / 2

    def next_noise(self, noise: float, factor: float) -> float:
        return self.noise or max(noise * factor, _LEAST_NOISE * self.tasks.power)

    def first_spreads(self) -> Floats:
        """Each group starts as if it alone explained the data, since a regulariser never revives a group."""
        shares = self.tasks.ample_variances()
        offered = np.where(shares > 0, shares, np.inf)[self.members.items]
        spreads = np.nan_to_num(self.members.reduce(np.minimum, offered), posinf=0) / self.mean_scale
        return self.pooled(spreads)

    def pooled(self, per_group: Floats) -> Floats:
        return np.full_like(per_group, per_group.mean()) if self.tied else per_group

    def unit_spreads(self, noise: float) -> Floats:
        """The spread at which each group shows in the data about as strongly as the noise does."""
        information = self.pooled(self.matrix @ self.tasks.information / self.sizes * self.mean_scale)
        return noise / np.where(information > 0, information, 1)

    def signal_var(self, spreads: Floats) -> Floats:
        return self.sizes * self.mean_scale * spreads
