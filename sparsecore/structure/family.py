"""A family of groups over some tasks: what both ways of learning its weights start from, and yield."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Segments
from sparsecore.structure.tails import Tails
from sparsecore.structure.tasks import Tasks

# A group whose variance falls below this share of the noise is dropped: its weight is infinite.
_NEGLIGIBLE = 1e-6
_SMALLEST_NOISE = 1e-10  # of the responses' mean square


@dataclass(frozen=True, eq=False)
class Estimate:
    """``group_vars`` are 1/f, so that a dropped group has 0. ``coef`` is in batches of (variables, tasks)."""

    group_vars: Floats
    noise: float
    coef: list[Floats]
    bound: float | None = None
    converged: bool = False


@dataclass(frozen=True, eq=False)
class Family:
    """The tasks, the groups' members, the density of their scales, and the settings of `learn_structure`."""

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
    def to_groups(self) -> csr_array:
        """The (groups, variables) incidence matrix, which sums over each group's members."""
        shape = len(self.members), self.tasks.n_variables
        return csr_array((np.ones(len(self.members.items)), (self.members.owner, self.members.items)), shape)

    @cached_property
    def to_variables(self) -> csr_array:
        """The transpose, which sums over each variable's groups."""
        return self.to_groups.T.tocsr()

    @cached_property
    def regulariser(self) -> Floats:
        """The exponent of each f in the hyperprior p(f) ∝ f^(tasks · β)."""
        return len(self.tasks) * self.beta * (self.sizes if self.beta_by_size else np.ones(len(self.sizes)))

    @cached_property
    def mean_scale(self) -> Floats:
        return self.tails.mean_scale(self.sizes)

    def first_noise(self) -> float:
        if self.noise or self.tasks.designs is not None:
            return self.noise or self.tasks.mean_square / 2
        # No variable is quieter than the noise.
        variances = (np.quantile(np.abs(self.tasks.responses), 0.8, axis=0) / 1.282) ** 2
        return float(variances[variances > 0].min(initial=self.tasks.mean_square))

    def next_noise(self, noise: float, factor: float) -> float:
        return self.noise or max(noise * factor, _SMALLEST_NOISE * self.tasks.mean_square)

    def first_group_vars(self) -> Floats:
        """Each group starts as if it alone explained the data, since a regulariser never revives a group."""
        shares = self.tasks.noiseless_variances()
        offered = np.where(shares > 0, shares, np.inf)[self.members.items]
        group_vars = np.nan_to_num(self.members.reduce(np.minimum, offered), posinf=0) / self.mean_scale
        return self.pooled(group_vars)

    def pooled(self, per_group: Floats) -> Floats:
        """Tied groups share one weight, so they share the mean of their statistics."""
        return np.full_like(per_group, per_group.mean()) if self.tied else per_group

    def noise_sized_vars(self, noise: float) -> Floats:
        """The 1 / f at which each group shows in the data about as strongly as the noise does."""
        return noise / self._information

    @cached_property
    def _information(self) -> Floats:
        information = self.pooled(self.to_groups @ self.tasks.information / self.sizes * self.mean_scale)
        return np.where(information > 0, information, 1)

    @cached_property
    def least_penalty(self) -> float:
        """The variational bound's penalty, were every task's scales at their best."""
        return len(self.tasks) * self.tails.penalty(self.tails.best_scale(self.sizes)[:, None], self.sizes).sum()

    @cached_property
    def floor(self) -> Floats:
        """The smallest 1 / f. An irrelevant group's would otherwise fall without end."""
        return _NEGLIGIBLE * self.noise_sized_vars(self.noise or _NEGLIGIBLE**0.5 * self.tasks.mean_square)

    def quietest_member_var(self, group_vars: Floats) -> Floats:
        """For each group, the smallest prior variance of any of its members, summed over that member's groups."""
        totals = self.to_variables @ (self.mean_scale * group_vars)
        return self.members.reduce(np.minimum, totals[self.members.items])

    def signal_var(self, group_vars: Floats) -> Floats:
        """E‖v_A‖² for each group."""
        return self.sizes * self.mean_scale * group_vars
