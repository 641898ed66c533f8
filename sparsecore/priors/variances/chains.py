"""Hundreds of Metropolis chains on a continuous prior, run side by side as the columns of one array.

The target is p(log z) ∏ N(y_i; 0, 1 + z_i) over the observed y_i, with some variances possibly held fixed. Each
such choice of observations and pinned variances is one rung of a ladder, and every rung gets the same number of
chains. ``sparsecore.shrinkage.sampling`` builds the ladders and pools their samples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Incidence
from sparsecore.priors.variances.grid import KINKED_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import softplus

if TYPE_CHECKING:
    from sparsecore.priors.coupled import CoupledPrior
    from sparsecore.priors.variances.sweeps import Field

SPAN = 150.0  # the limit on |log z|
# Exponentials and logs are several times quicker in single precision, which is ample for an accept or reject.
SINGLE = np.float32


class Ladder(NamedTuple):
    """``y`` and ``pins`` (log variances) are (rungs, variables). NaN means unobserved, or free."""

    incidence: Incidence
    y: Floats
    pins: Floats
    chains_each: int
    rng: np.random.Generator


class PinnedDensity(NamedTuple):
    """The log prior of sample s with two variances at their a-th and b-th pins, as far as it depends on them.

    It is ``first[a, s] + second[b, s] + both[a, b]``, so that a sum over the samples is a matrix product. A prior
    that does not factor like this everywhere gives several, with ``both`` at −∞ where each does not apply.
    """

    first: Floats
    second: Floats
    both: Floats


class Chains:
    """What the sampler needs of a prior. ``state`` has a column per chain, and those of a rung are adjacent.

    Samples of a variable are counted in bins. These are the cells of ``grid`` if the state holds log z. If z is
    integrated out, they are values of whatever z depends on, which gives a smoother (Rao-Blackwellised) estimate.
    """

    grid: Grid  # of log z
    state: Floats

    def __init__(self, ladder: Ladder) -> None:
        self.incidence, self.rng = ladder.incidence, ladder.rng
        self.rung = np.repeat(np.arange(len(ladder.y)), ladder.chains_each)

    def sweep(self) -> None:
        """Update the whole state once."""
        raise NotImplementedError

    def update(self, variable: int) -> None:
        """Update only what decides one variable's variance."""
        raise NotImplementedError

    def bins(self, state: Floats, variable: int) -> Indices:
        """The bin that each sample of a variable is in."""
        return self.grid.upper.searchsorted(state[variable])

    def bin_average(self, log_values: Floats) -> Floats:
        """From a function on the grid to its mean in each bin, in logs."""
        return log_values

    def mass_on_grid(self, log_mass: Floats) -> Floats:
        """From mass on the bins to mass on the grid, in logs."""
        return log_mass

    def mean_kappa(self, variable: int) -> Floats:
        """Each chain's estimate of E[κ | y]."""
        return 1 / (1 + np.exp(self.state[variable]))

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        """The log prior of these samples, were two variables' log variances moved to each pair of pins."""
        raise NotImplementedError

    def log_variances(self) -> Floats:
        """A draw of log z from each chain, as (variables, chains)."""
        return self.state

    def _random_steps(self) -> Floats:
        """Symmetric proposals, whose heavy tails cross the long, flat stretches that these densities have."""
        uniform = 2 * self.rng.random(len(self.rung), dtype=SINGLE) - 1
        return 2.6 * uniform / (1.08 - np.abs(uniform))

    def _accept(self, log_ratio: Floats) -> Mask:
        """Metropolis's rule. The log of a uniform draw is minus an exponential one."""
        return log_ratio > -self.rng.standard_exponential(log_ratio.shape, dtype=SINGLE)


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
        from sparsecore.priors.variances.sweeps import Field  # numba takes a second to load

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
            proposal = log_z + self._random_steps()
            proposal = np.where(self.free[variable] & (np.abs(proposal) < self.limit), proposal, log_z)
            proposed = log_prior(proposal) + self._log_likelihood(variable, proposal)
            accepted = self._accept(proposed - current)
            log_z, current = np.where(accepted, proposal, log_z), np.where(accepted, proposed, current)
        self.state[variable] = log_z
