"""Chains for priors that are a density on the variances: group counting and the MRF."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components

from sparsecore.arrays import Floats, Indices
from sparsecore.priors.continuous import ContinuousPrior, gb2_log_density, softplus
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.shrinkage.chains.base import SINGLE, SPAN, Chains, Piece, Rungs
from sparsecore.shrinkage.grid import stretched_grid
from sparsecore.shrinkage.models import KINKED_STEP


class _FieldChains(Chains):
    """A state is log z itself. Every other chain starts high, so that poor mixing shows in the error."""

    def __init__(self, prior: ContinuousPrior, rungs: Rungs) -> None:
        super().__init__(rungs)
        y, pins = rungs.y, rungs.pins
        self.grid = stretched_grid(KINKED_STEP, -SPAN - 5, SPAN + 5)
        self.limit = min(SPAN, prior.log_bound)
        self.observed, self.squares = ~np.isnan(y.T[:, self.rung]), np.nan_to_num(y.T[:, self.rung]) ** 2
        self.free = np.isnan(pins.T[:, self.rung])
        own = np.log1p(self.squares) / 3
        highest = np.fmax(np.log1p(self.squares.mean(axis=0) / 4), np.fmax.reduce(pins, axis=1)[self.rung])
        start = np.where(np.arange(len(self.rung)) % 2, highest, own)
        self.state = np.where(self.free, np.minimum(start, self.limit), pins.T[:, self.rung])

    def _log_likelihood(self, variable: int | Indices, log_z: Floats) -> Floats | float:
        if not self.observed[variable].any():
            return 0.0
        log_total = softplus(log_z.astype(SINGLE))
        return -0.5 * (self.observed[variable] * log_total + self.squares[variable] * np.exp(-log_total))

    def _walk(self, variable: int | Indices, energy: Callable[[Floats], Floats], steps: int) -> None:
        log_z = self.state[variable]
        current = energy(log_z) + self._log_likelihood(variable, log_z)
        for _ in range(steps):
            proposal = log_z + self._jumps(*np.shape(variable))
            proposal = np.where(self.free[variable] & (np.abs(proposal) < self.limit), proposal, log_z)
            proposed = energy(proposal) + self._log_likelihood(variable, proposal)
            accepted = self._accept(proposed - current)
            log_z, current = np.where(accepted, proposal, log_z), np.where(accepted, proposed, current)
        self.state[variable] = log_z

    def bins(self, state: Floats, variable: int) -> Indices:
        return self.grid.upper.searchsorted(state[variable])

    def mean_kappa(self, variable: int) -> Floats:
        return 1 / (1 + np.exp(self.state[variable]))


class CountingChains(_FieldChains):
    def __init__(self, prior: ContinuousGroupCounting, rungs: Rungs) -> None:
        super().__init__(prior, rungs)
        self.prior = prior
        self.groups_of = [[rungs.incidence.members[g] for g in groups] for groups in rungs.incidence.memberships]

    def _rest(self, state: Floats, groups: list[Indices], *without: int) -> Floats:
        """What the other members of each group combine to."""
        rows = np.full((len(groups), state.shape[1]), 0.0 if self.prior.combine == "product" else -np.inf)
        for row, group in zip(rows, groups, strict=True):
            if others := [member for member in group.tolist() if member not in without]:
                if self.prior.combine == "sum":
                    row[:] = np.log(np.exp(state[others]).sum(axis=0))
                else:
                    self.prior.combiner.reduce(state[others], out=row)
        return rows

    def _potential(self, rest: Floats, log_z: Floats) -> Floats:
        """Summed over the groups, which are ``rest``'s first axis; the others broadcast against ``log_z``."""
        return self.prior.log_potential(self.prior.combiner(rest, log_z, dtype=SINGLE)).sum(axis=0)

    def sweep(self) -> None:
        for variable in np.flatnonzero(self.free.any(axis=1)).tolist():
            self.stir(variable)

    def stir(self, variable: int) -> None:
        rest = self._rest(self.state, self.groups_of[variable], variable)
        self._walk(variable, lambda log_z: log_z + self._potential(rest, log_z), 2)

    def pieces(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[Piece]:
        def alone(variable: int, other: int, pins: Floats) -> Floats:
            rest = self._rest(state, [group for group in self.groups_of[variable] if other not in group], variable)
            return pins[:, None] + self._potential(rest[:, None], pins[:, None])

        one, other = alone(first, second, pins1), alone(second, first, pins2)
        shared = self._rest(state, [group for group in self.groups_of[first] if second in group], first, second)
        if np.ptp(np.nan_to_num(shared, neginf=0), axis=1).sum() == 0:
            yield (
                one,
                other,
                self._potential(shared[:, :1, None], self.prior.combiner.outer(pins1, pins2)),
            )
        elif self.prior.combine == "max":
            first_larger = pins1[:, None] >= pins2
            yield one + self._potential(shared[:, None], pins1[:, None]), other, np.where(first_larger, 0, -np.inf)
            yield one, other + self._potential(shared[:, None], pins2[:, None]), np.where(first_larger, -np.inf, 0)
        else:
            for column, pin in enumerate(pins2):
                only = np.where(np.arange(len(pins2)) == column, 0, -np.inf) + np.zeros((len(pins1), 1))
                yield one + self._potential(shared[:, None], self.prior.combiner(pins1[:, None], pin)), other, only


class SpringChains(_FieldChains):
    def __init__(self, prior: ContinuousMarkovField, rungs: Rungs) -> None:
        super().__init__(prior, rungs)
        self.prior, self.z = prior, np.exp(self.state)
        self.springs = np.zeros((rungs.incidence.n_variables,) * 2)
        for (one, other), strength in prior.couplings(rungs.incidence).items():
            self.springs[one, other] = self.springs[other, one] = strength
        part = connected_components(self.springs > 0)[1]
        self.parts = [np.flatnonzero(part == each) for each in np.flatnonzero(np.bincount(part) > 1)]
        # Variables with no spring between them can move at once, which makes long chains affordable.
        colour = nx.greedy_color(nx.from_numpy_array(self.springs))
        self.blocks = [np.array([i for i in colour if colour[i] == each]) for each in set(colour.values())]

    def _own(self, log_z: Floats) -> Floats:
        return gb2_log_density(log_z.astype(SINGLE), self.prior.a, self.prior.b, self.prior.d)

    def _try(self, variables: Indices, z: Floats, log_ratio: Floats | None = None) -> None:
        """Moves in z. With a ``log_ratio``, which must hold any change in the springs, they stand or fall together."""
        valid = (self.free[variables] | (z == self.z[variables])) & (z > 0) & (z < np.exp(self.limit))
        new, old = np.log(np.where(valid, z, 1.0)), self.state[variables]
        before, after = (self._own(each) - each + self._log_likelihood(variables, each) for each in (old, new))
        gain = np.where(valid, after - before, -np.inf)
        accepted = self._accept(gain if log_ratio is None else gain.sum(axis=0) + log_ratio)
        self.state[variables] = np.where(accepted, new, old)
        self.z[variables] = np.exp(self.state[variables])

    def _update(self, block: Indices) -> None:
        strength = self.springs[block].sum(axis=1, keepdims=True)
        # A variable with no springs is given a centre of 0 and a width of 0, so its draws are refused.
        inverse = np.divide(1, strength, out=np.zeros_like(strength), where=strength > 0)
        centre = self.springs[block] @ self.z * inverse
        self._walk(block, lambda log_z: self._own(log_z) - strength * (np.exp(log_z) - centre) ** 2, 1)
        self.z[block] = np.exp(self.state[block])
        # Steps in log z are far too long once z is many spring widths, so draw from the springs as well.
        # Overshooting the centre carries a change along the groups much faster than diffusion does.
        overshoot = 0.9 * (self.rng.random() < 0.7) * (strength > 0)
        noise = np.sqrt((1 - overshoot**2) * inverse / 2) * self.rng.standard_normal(centre.shape, dtype=SINGLE)
        self._try(block, centre + overshoot * (centre - self.z[block]) + noise)

    def stir(self, variable: int) -> None:
        self._update(np.array([variable]))

    def sweep(self) -> None:
        for block in self.blocks:
            self._update(block)
        for part in self.parts:
            # Springs do not resist a common shift, which one variable at a time would take for ever to make.
            stretch = 0.3 * self._jumps()
            self._try(part, self.z[part] + self.z[part].min(axis=0) * np.expm1(stretch), stretch)
            # Nor can single steps quickly raise or flatten a hill; stretch all that is free together.
            stretch = 0.05 * self._jumps() * self.free[part]
            z, springs = self.z[part] * np.exp(stretch), self.springs[np.ix_(part, part)]
            self._try(part, z, stretch.sum(axis=0) + _tension(springs, self.z[part]) - _tension(springs, z))

    def pieces(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[Piece]:
        def alone(variable: int, other: int, pins: Floats) -> Floats:
            near = [each for each in np.flatnonzero(self.springs[variable]).tolist() if each != other]
            stretched = (
                self.springs[variable, each] * (np.exp(pins)[:, None] - np.exp(state[each])) ** 2 for each in near
            )
            return self._own(pins)[:, None] - sum(stretched, np.zeros(state.shape[1]))

        between = -self.springs[first, second] * np.subtract.outer(np.exp(pins1), np.exp(pins2)) ** 2
        yield alone(first, second, pins1), alone(second, first, pins2), between


def _tension(springs: Floats, z: Floats) -> Floats:
    z = z - z[0]
    return springs.sum(axis=0) @ z**2 - (z * (springs @ z)).sum(axis=0)
