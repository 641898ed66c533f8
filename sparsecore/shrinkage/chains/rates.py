"""Chains for the continuous set cover prior."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.priors.continuous import gamma_log_density
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.shrinkage.chains.base import SPAN, Chains, Piece, Rungs
from sparsecore.shrinkage.grid import stretched_grid
from sparsecore.shrinkage.logspace import log_dot
from sparsecore.shrinkage.models import KINKED_STEP, SMOOTH_STEP, gamma_kernel, rate_grid


class RateChains(Chains):
    """The set cover prior with z integrated out. A state is each group's place on a grid of rates."""

    def __init__(self, prior: ContinuousSetCover, rungs: Rungs) -> None:
        super().__init__(rungs)
        incidence, y, pins = rungs.incidence, rungs.y, rungs.pins
        self.shape, self.y = prior.a, y
        self.combine = np.maximum if prior.combine == "max" else np.minimum
        self.grid = stretched_grid(SMOOTH_STEP, -SPAN, SPAN)
        self.rates, self.own = rate_grid(prior, 2 * KINKED_STEP, SPAN)
        self.kernel = gamma_kernel(self.grid, self.rates, prior.a)
        self._kappa_tables: dict[int, Floats] = {}

        pulls: dict[tuple[int, ...], Floats] = {}
        for i in np.flatnonzero(~(np.isnan(y) & np.isnan(pins)).all(axis=0)).tolist():
            pull = np.where(np.isnan(y[:, i, None]), 0, self._pull(np.nan_to_num(y[:, i])))
            pull += np.nan_to_num(gamma_log_density(pins[:, i, None] + self.rates.nodes, prior.a))
            groups = tuple(incidence.memberships[i].tolist())
            pulls[groups] = pulls.get(groups, 0) + pull
        self.pulls = [
            [([other for other in groups if other != g], pull.ravel()) for groups, pull in pulls.items() if g in groups]
            for g in range(incidence.n_groups)
        ]
        # Each group starts at a rate that suits its largest member.
        log_z = np.nan_to_num(np.fmax(np.log1p(y**2), pins))
        start = -incidence.members.reduce(np.maximum, log_z[:, incidence.members.items])
        self.state = np.minimum(self.rates.index(start), len(self.own) - 1).T[:, self.rung]
        self._quantiles = np.exp(self.own).cumsum() / np.exp(self.own).sum()

    def _pull(self, y: Floats, log_values: Floats | float = 0.0) -> Floats:
        values, which = np.unique(y, return_inverse=True)
        return self.bin_average(self.grid.log_likelihood(values) + log_values)[which]

    def _update(self, group: int) -> None:
        if not self.pulls[group]:
            self.state[group] = self._quantiles.searchsorted(self.rng.random(len(self.rung)))
            return
        offset = self.rung * len(self.own)
        rivals = [
            (self.combine.reduce(self.state[others]) if others else None, pull) for others, pull in self.pulls[group]
        ]

        def energy(place: Indices) -> Floats:
            terms = (pull[offset + (place if rival is None else self.combine(place, rival))] for rival, pull in rivals)
            return sum(terms, self.own[place])

        place, current = self.state[group], energy(self.state[group])
        for _ in range(3):
            proposal = place + np.rint(self._jumps() * (0.7 / (2 * KINKED_STEP))).astype(np.intp)
            proposal = np.where((proposal >= 0) & (proposal < len(self.own)), proposal, place)
            proposed = energy(proposal)
            accepted = self._accept(proposed - current)
            place, current = np.where(accepted, proposal, place), np.where(accepted, proposed, current)
        self.state[group] = place

    def sweep(self) -> None:
        for group in range(len(self.state)):
            self._update(group)

    def stir(self, variable: int) -> None:
        for group in self.incidence.memberships[variable].tolist():
            self._update(group)

    def bins(self, state: Floats, variable: int) -> Indices:
        return self.combine.reduce(state[self.incidence.memberships[variable]])

    def bin_average(self, log_values: Floats) -> Floats:
        return log_dot(log_values + self.grid.log_weights, self.kernel)

    def spread(self, log_mass: Floats) -> Floats:
        return log_dot(log_mass, self.kernel.T) + self.grid.log_weights

    def mean_kappa(self, variable: int) -> Floats:
        if variable not in self._kappa_tables:
            y = self.y[:, variable]
            self._kappa_tables[variable] = np.exp(self._pull(y, self.grid.log_kappa) - self._pull(y))
        return self._kappa_tables[variable][self.rung, self.bins(self.state, variable)]

    def pieces(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[Piece]:
        one, other = (
            gamma_log_density(pins[:, None] + self.rates.nodes, self.shape)[:, self.bins(state, variable)]
            for pins, variable in ((pins1, first), (pins2, second))
        )
        yield one, other, np.zeros((len(pins1), len(pins2)))

    def log_variances(self) -> Floats:
        rates = np.array([self.rates.nodes[self.bins(self.state, i)] for i in range(self.incidence.n_variables)])
        return np.log(np.maximum(self.rng.gamma(self.shape, size=rates.shape), 1e-300)) - rates
