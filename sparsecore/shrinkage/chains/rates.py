"""Chains for a prior whose groups draw rates. They move the groups' rates, with the variances integrated out."""

from collections.abc import Iterator

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Segments
from sparsecore.priors.rates import RatePrior
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, stretched_grid
from sparsecore.priors.variances.logspace import log_dot
from sparsecore.shrinkage.chains.base import SPAN, Chains, Ladder, PinnedDensity


class RateChains(Chains):
    """Metropolis on the rates. A state is each group's index on a grid of rates, and those are also the bins."""

    def __init__(self, prior: RatePrior, ladder: Ladder) -> None:
        super().__init__(ladder)
        incidence, y, pins = ladder.incidence, ladder.y, ladder.pins
        self.prior, self.y = prior, y
        self.combine = np.maximum if prior.obeys_largest_rate else np.minimum
        self.grid = stretched_grid(SMOOTH_STEP, -SPAN, SPAN)
        self.rates, self.log_prior = prior.rate_grid(2 * KINKED_STEP, SPAN)
        self.variance_given_rate = prior.variance_given_rate(self.grid, self.rates)
        self._cumulative_prior = np.exp(self.log_prior).cumsum() / np.exp(self.log_prior).sum()
        self._kappa_tables: dict[int, Floats] = {}

        # For each set of groups, the log likelihood (rungs, rates) of the rate that its variables obey.
        tables: dict[tuple[int, ...], Floats] = {}
        for i in np.flatnonzero(~(np.isnan(y) & np.isnan(pins)).all(axis=0)).tolist():
            table = np.where(np.isnan(y[:, i, None]), 0, self._rate_likelihood(np.nan_to_num(y[:, i])))
            table += np.nan_to_num(prior.own_log_density(pins[:, i, None] + self.rates.nodes))
            groups = tuple(incidence.memberships[i].tolist())
            tables[groups] = tables.get(groups, 0) + table
        sharers = Segments.of(list(tables))
        tables_of = Segments.of([sharers.owner[sharers.items == g] for g in range(incidence.n_groups)])
        stacked = np.reshape(list(tables.values()), (len(tables), len(y), len(self.log_prior)))
        self._likelihoods = stacked, tables_of.bounds, tables_of.items, sharers.bounds, sharers.items
        # Each group starts at a rate that suits its largest member.
        log_z = np.nan_to_num(np.fmax(np.log1p(y**2), pins))
        start = -incidence.members.reduce(np.maximum, log_z[:, incidence.members.items])
        self.state = np.minimum(self.rates.index(start), len(self.log_prior) - 1).T.take(self.rung, axis=1)

    def _rate_likelihood(self, y: Floats, log_values: Floats | float = 0.0) -> Floats:
        """log ∫ N(y; 0, 1 + z) · values(z) · p(z | rate) dz, for each y and each rate."""
        distinct, which = np.unique(y, return_inverse=True)
        return self.bin_average(self.grid.log_likelihood(distinct) + log_values)[which]

    def _update_groups(self, groups: Indices) -> None:
        from sparsecore.shrinkage.chains.sweeps import sweep_rates  # numba takes a second to load

        is_informed = np.diff(self._likelihoods[1])[groups] > 0
        for group in groups[~is_informed]:
            self.state[group] = self._cumulative_prior.searchsorted(self.rng.random(len(self.rung)))
        sign, stride = 1 if self.combine is np.maximum else -1, 0.7 / (2 * KINKED_STEP)
        sweep_rates(
            self.state, groups[is_informed], self.rung, self.log_prior, *self._likelihoods, sign, stride, self.rng
        )

    def sweep(self) -> None:
        self._update_groups(np.arange(len(self.state)))

    def update(self, variable: int) -> None:
        self._update_groups(self.incidence.memberships[variable])

    def bins(self, state: Floats, variable: int) -> Indices:
        return self.combine.reduce(state[self.incidence.memberships[variable]])

    def bin_average(self, log_values: Floats) -> Floats:
        return log_dot(log_values + self.grid.log_weights, self.variance_given_rate)

    def mass_on_grid(self, log_mass: Floats) -> Floats:
        return log_dot(log_mass, self.variance_given_rate.T) + self.grid.log_weights

    def mean_kappa(self, variable: int) -> Floats:
        if variable not in self._kappa_tables:
            y = self.y[:, variable]
            log_mean = self._rate_likelihood(y, self.grid.log_kappa) - self._rate_likelihood(y)
            self._kappa_tables[variable] = np.exp(log_mean)
        return self._kappa_tables[variable][self.rung, self.bins(self.state, variable)]

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        def given_rate(variable: int, pins: Floats) -> Floats:
            return self.prior.own_log_density(pins[:, None] + self.rates.nodes)[:, self.bins(state, variable)]

        yield PinnedDensity(given_rate(first, pins1), given_rate(second, pins2), np.zeros((len(pins1), len(pins2))))

    def log_variances(self) -> Floats:
        log_rates = np.array([self.rates.nodes[self.bins(self.state, i)] for i in range(self.incidence.n_variables)])
        return np.log(np.maximum(self.prior.draw_own(self.rng, log_rates.shape), 1e-300)) - log_rates
