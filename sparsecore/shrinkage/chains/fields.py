"""Chains on the log variances themselves, for the priors whose groups tie those together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse.csgraph import connected_components

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Segments
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.variances.grid import KINKED_STEP, stretched_grid
from sparsecore.priors.variances.logspace import softplus
from sparsecore.shrinkage.chains.base import SINGLE, SPAN, Chains, Ladder, PinnedDensity, long_step

if TYPE_CHECKING:
    from sparsecore.shrinkage.chains.sweeps import Field


class FieldChains(Chains):
    """Random-walk Metropolis on one log z at a time, for any ``CoupledPrior``. A subclass may be quicker.

    Every other chain starts high, so that poor mixing shows in the error.
    """

    def __init__(self, prior: CoupledPrior, ladder: Ladder) -> None:
        super().__init__(ladder)
        self.prior, self.limit = prior, min(SPAN, prior.log_bound)
        self.grid = stretched_grid(KINKED_STEP, -SPAN - 5, SPAN + 5)
        self.groups_of = [[self.incidence.members[g] for g in groups] for groups in self.incidence.memberships]
        y, pins = ladder.y.T[:, self.rung], ladder.pins.T[:, self.rung]
        self.observed, self.squares, self.free = ~np.isnan(y), np.nan_to_num(y) ** 2, np.isnan(pins)
        high = np.fmax(np.log1p(self.squares.mean(axis=0) / 4), np.fmax.reduce(pins, axis=0))
        start = np.where(np.arange(len(self.rung)) % 2, high, np.log1p(self.squares) / 3)
        self.state = np.where(self.free, np.minimum(start, self.limit), pins)

    def field(self, shapes: tuple[float, float, float]) -> Field:
        """The chains as compiled moves take them. Those change ``state`` in place."""
        from sparsecore.shrinkage.chains.sweeps import Field  # numba takes a second to load

        self.state = np.ascontiguousarray(self.state)
        squares = np.ascontiguousarray(np.where(self.observed, self.squares, -1.0))
        return Field(self.state, squares, np.ascontiguousarray(self.free), float(self.limit), shapes)

    def conditional(self, state: Floats, groups: list[Indices], *variables: int) -> Callable[..., Floats]:
        """The sum of these groups' log potentials, as a function of the log z of ``variables``.

        The function's arguments broadcast against each other and against a row of ``state``.
        """

        def total(*log_z: Floats) -> Floats:
            moved = dict(zip(variables, log_z, strict=True))
            members = (np.broadcast_arrays(*(moved.get(i, state[i]) for i in group.tolist())) for group in groups)
            return sum((self.prior.log_group_potential(np.array(each)) for each in members), np.zeros(1))

        return total

    def sweep(self) -> None:
        for variable in np.flatnonzero(self.free.any(axis=1)).tolist():
            self.update(variable)

    def update(self, variable: int) -> None:
        potentials = self.conditional(self.state, self.groups_of[variable], variable)
        self._metropolis(variable, lambda log_z: self.prior.log_density(log_z) + potentials(log_z), n_steps=2)

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        def apart(variable: int, other: int, pins: Floats) -> Floats:
            groups = [group for group in self.groups_of[variable] if other not in group]
            log_prior = self.prior.log_density(pins) + self.conditional(state, groups, variable)(pins)
            return np.broadcast_to(log_prior, (len(pins), state.shape[1]))

        one, other = apart(first, second, pins1[:, None]), apart(second, first, pins2[:, None])
        shared = [group for group in self.groups_of[first] if second in group]
        potentials = self.conditional(state, shared, first, second)
        if all(len(group) == 2 for group in shared):
            both = potentials(pins1[:, None, None], pins2[:, None])[..., 0]
            yield PinnedDensity(one, other, np.broadcast_to(both, (len(pins1), len(pins2))))
        else:
            yield from self._pinned_together(potentials, one, other, pins1, pins2)

    def _pinned_together(
        self, potentials: Callable[..., Floats], one: Floats, other: Floats, pins1: Floats, pins2: Floats
    ) -> Iterator[PinnedDensity]:
        """The shared groups depend on both pins and on the sample, so each second pin is taken by itself."""
        for column, pin in enumerate(pins2):
            only_here = np.full((len(pins1), len(pins2)), -np.inf)
            only_here[:, column] = 0
            yield PinnedDensity(one + potentials(pins1[:, None], pin), other, only_here)

    def _log_likelihood(self, variable: int, log_z: Floats) -> Floats | float:
        """log N(y; 0, 1 + z), up to a constant."""
        if not self.observed[variable].any():
            return 0.0
        log_variance = softplus(log_z.astype(SINGLE))
        misfit = self.squares[variable] * np.exp(-log_variance)
        return -0.5 * np.where(self.observed[variable], log_variance + misfit, 0)

    def _metropolis(self, variable: int, log_prior: Callable[[Floats], Floats], n_steps: int) -> None:
        """Move one variable under its conditional log prior."""
        log_z = self.state[variable]
        current = log_prior(log_z) + self._log_likelihood(variable, log_z)
        for _ in range(n_steps):
            proposal = log_z + long_step(self.rng.random(len(log_z), dtype=SINGLE))
            proposal = np.where(self.free[variable] & (np.abs(proposal) < self.limit), proposal, log_z)
            proposed = log_prior(proposal) + self._log_likelihood(variable, proposal)
            accepted = proposed - current > -self.rng.standard_exponential(len(log_z), dtype=SINGLE)
            log_z, current = np.where(accepted, proposal, log_z), np.where(accepted, proposed, current)
        self.state[variable] = log_z


class CountingChains(FieldChains):
    """Compiled. The other members of a group need combining only once for all the values tried."""

    prior: ContinuousGroupCounting

    def __init__(self, prior: ContinuousGroupCounting, ladder: Ladder) -> None:
        super().__init__(prior, ladder)
        self._field = self.field((prior.a, prior.b, prior.d))

    def _update(self, variables: Indices) -> None:
        from sparsecore.shrinkage.chains.sweeps import sweep_counting

        groups, members = self.incidence.memberships, self.incidence.members
        how = ("max", "sum", "product").index(self.prior.combine)
        sweep_counting(
            self._field, variables, groups.bounds, groups.items, members.bounds, members.items, how, self.rng
        )

    def sweep(self) -> None:
        self._update(np.arange(len(self.state)))

    def update(self, variable: int) -> None:
        self._update(np.array([variable]))

    def conditional(self, state: Floats, groups: list[Indices], *variables: int) -> Callable[..., Floats]:
        combiner = self.prior.combiner
        rest = np.full((len(groups), state.shape[1]), 0.0 if combiner is np.add else -np.inf)
        for row, group in zip(rest, groups, strict=True):
            if others := [member for member in group.tolist() if member not in variables]:
                is_sum = combiner is np.logaddexp
                row[:] = np.log(np.exp(state[others]).sum(axis=0)) if is_sum else combiner.reduce(state[others])
        if all(len(group) == len(variables) for group in groups):
            rest = rest[:, :1]  # the same in every chain

        def total(*log_z: Floats) -> Floats:
            moved = reduce(combiner, log_z)
            by_group = np.expand_dims(rest, tuple(range(1, moved.ndim)))
            return self.prior.log_potential(combiner(by_group, moved, dtype=SINGLE)).sum(axis=0)

        return total

    def _pinned_together(
        self, potentials: Callable[..., Floats], one: Floats, other: Floats, pins1: Floats, pins2: Floats
    ) -> Iterator[PinnedDensity]:
        if self.prior.combine != "max":
            yield from super()._pinned_together(potentials, one, other, pins1, pins2)
            return
        # A max sees only the larger of the two pins.
        first_larger = pins1[:, None] >= pins2
        yield PinnedDensity(one + potentials(pins1[:, None]), other, np.where(first_larger, 0, -np.inf))
        yield PinnedDensity(one, other + potentials(pins2[:, None]), np.where(first_larger, -np.inf, 0))


class SpringChains(FieldChains):
    """Compiled. Successive states are much alike, so a sweep here is several passes."""

    mixes_slowly = True
    passes_per_sweep = 5

    def __init__(self, prior: ContinuousMarkovField, ladder: Ladder) -> None:
        super().__init__(prior, ladder)
        self._field, self.springs = self.field((prior.a, prior.b, prior.d)), np.zeros((len(self.state),) * 2)
        for (one, other), strength in prior.couplings(ladder.incidence).items():
            self.springs[one, other] = self.springs[other, one] = strength
        component = connected_components(self.springs > 0)[1]
        joined = Segments.of(
            [np.flatnonzero(component == each).tolist() for each in np.flatnonzero(np.bincount(component) > 1)]
        )
        self._components = joined.bounds, joined.items

    def update(self, variable: int) -> None:
        from sparsecore.shrinkage.chains.sweeps import sweep_springs

        no_components = (each[:1] for each in self._components)
        sweep_springs(self._field, np.array([variable]), self.springs, *no_components, 2, self.rng)

    def sweep(self) -> None:
        from sparsecore.shrinkage.chains.sweeps import sweep_springs

        variables = np.arange(len(self.state))
        sweep_springs(self._field, variables, self.springs, *self._components, self.passes_per_sweep, self.rng)

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        def apart(variable: int, other: int, pins: Floats) -> Floats:
            near = [j for j in np.flatnonzero(self.springs[variable]).tolist() if j != other]
            energies = (self.springs[variable, j] * (np.exp(pins) - np.exp(state[j])) ** 2 for j in near)
            return self.prior.log_density(pins) - sum(energies, np.zeros(state.shape[1]))

        between = -self.springs[first, second] * np.subtract.outer(np.exp(pins1), np.exp(pins2)) ** 2
        yield PinnedDensity(apart(first, second, pins1[:, None]), apart(second, first, pins2[:, None]), between)
