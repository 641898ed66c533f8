"""Run several chains until the probabilities that they watch are precise, or the work allowed is spent.

A chain keeps a record for each stretch of sweeps: the means over the stretch, and the draw at its end. When there
are too many, neighbouring records are merged and the stretch doubles, so memory does not grow with the run.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from sparsecore.arrays import Floats, Seed
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.gibbs.diagnostics import Mixing, bulk_ess, mixing, n_burnt, rank_r_hat
from sparsecore.inference.posterior import N_CHAINS
from sparsecore.inference.regression import Regression

TARGET_ERROR = 0.015
TRUSTED_ERROR, TRUSTED_R_HAT, TRUSTED_ESS = 0.04, 1.05, 100
# Work is counted in operations rather than seconds, so that a seed gives the same answer on any machine.
WORK = 2.3e11
_SHARE_FOR_PRECISION = 0.15  # of that work; the rest is spent only on chains that cannot yet be trusted
_FEWEST_RECORDS, _MOST_RECORDS, _RECORDS_AT_ONCE = 160, 320, 16
_QUICK_SWEEP = 5e6  # operations
# Copying every draw of a wide table takes as long as a round does, so only the last round pools more than this.
_MOST_NUMBERS_SO_FAR = 2e5
_libraries = cache(ThreadpoolController)


class Statistics(NamedTuple):
    """What a chain adds up over its sweeps, or the means of that."""

    watched: Floats  # on/off states, by which convergence is judged
    beta: Floats
    log_scales: Floats
    rates: Floats


class Chain:
    """One chain. A subclass moves it, and counts the ``work`` done."""

    def __init__(self, n_watched: int, n_variables: int, n_rates: int = 0) -> None:
        self._sizes = [n_watched, n_variables, 2, n_rates]
        self.work = 0.0

    def advance(self, n_sweeps: int, totals: Statistics) -> tuple[Floats, dict[str, Floats]]:
        """Make a record of this many sweeps for each row of ``totals``, adding each sweep's statistics to the row.

        Returns what stood at the end of each: the draw of β, with any groups after it, and the further quantities by
        which convergence is judged.
        """
        raise NotImplementedError

    def named(self, record: Floats) -> Statistics:
        """Views of the parts of a record."""
        return Statistics(*np.split(record, np.cumsum(self._sizes)[:-1], axis=-1))

    def no_totals(self, n_records: int) -> Statistics:
        return Statistics(*(np.zeros((n_records, size)) for size in self._sizes))

    def extended(self, n_records: int, stretch: int) -> tuple[Floats, Floats, dict[str, Floats]]:
        """The means, the draws and the traces of some more records."""
        totals = self.no_totals(n_records)
        draws, traces = self.advance(stretch, totals)
        means = np.hstack(totals, dtype=np.float32)
        means /= stretch
        return means, draws, traces


class _Records:
    """Each array is (chains, records, …), with room for the most that there can be."""

    def __init__(self, means: Floats, draws: Floats, traces: dict[str, Floats]) -> None:
        room, self.count = (N_CHAINS, _MOST_RECORDS), 0
        self.means, self.draws = (np.empty((*room, each.shape[1]), np.float32) for each in (means, draws))
        self.traces = {name: np.empty(room) for name in traces}

    def add(self, of_chains: list[tuple[Floats, Floats, dict[str, Floats]]]) -> None:
        new = slice(self.count, self.count + len(of_chains[0][0]))
        for chain, (means, draws, traces) in enumerate(of_chains):
            self.means[chain, new], self.draws[chain, new] = means, draws
            for name, values in traces.items():
                self.traces[name][chain, new] = values
        self.count = new.stop

    def merge(self) -> None:
        self.count //= 2
        for kept in range(self.count):
            self.means[:, kept] = (self.means[:, 2 * kept] + self.means[:, 2 * kept + 1]) / 2
            self.draws[:, kept] = self.draws[:, 2 * kept + 1]
        for each in self.traces.values():
            each[:, : self.count] = each[:, 1::2]


@dataclass(frozen=True, eq=False)
class Pooled:
    """All the chains' records after burn-in."""

    means: Statistics
    draws: Floats  # chain after chain
    traces: dict[str, Floats]  # (chains, draws)
    agreement: Mixing
    n_sweeps: int
    converged: bool

    def of_coefficients(self, problem: Regression) -> dict[str, Any]:
        """The fields that every sampled posterior has."""
        mean = self.means.beta
        draws = self.draws[:, : len(mean)]
        deviations = draws - mean.astype(np.float32)
        deviations /= len(draws) ** 0.5
        covariance = Covariance(np.zeros(len(mean)), deviations)
        slab, noise = np.exp(self.means.log_scales).tolist()
        return {
            "mean": mean,
            "variance": covariance.variances,
            "covariance": covariance,
            "slab_var": slab if problem.slab_var is None else problem.slab_var,
            "noise_var": noise if problem.noise_var is None else problem.noise_var,
            "n_iter": self.n_sweeps,
            "residual": self.agreement.error,
            "converged": self.converged,
            "draws": draws,
            "traces": self.traces,
            "r_hat": self.agreement.r_hat,
            "ess": self.agreement.ess,
        }


def run_chains(
    start: Callable[[int, np.random.Generator], Chain], random_state: Seed, effort: float
) -> Iterator[Pooled]:
    """Yield the pooled records after each round. ``start`` makes a chain from its number and its generator."""
    chains = [start(*each) for each in enumerate(np.random.default_rng(random_state).spawn(N_CHAINS))]
    stretch, named, finished = 2, chains[0].named, False
    at_once, records = _RECORDS_AT_ONCE, None
    while not finished:
        with _libraries().limit(limits=1), ThreadPoolExecutor(N_CHAINS) as pool:
            made = list(pool.map(Chain.extended, chains, [at_once] * N_CHAINS, [stretch] * N_CHAINS))
        records = records or _Records(*made[0])
        records.add(made)
        n_records = records.count
        burn_in = n_burnt([each[:, :n_records] for each in records.traces.values()], n_records)
        means, draws = records.means[:, burn_in:n_records], records.draws[:, burn_in:n_records]
        traces = {name: each[:, burn_in:n_records] for name, each in records.traces.items()}
        agreement, enough = mixing(named(means).watched, stretch * (n_records - burn_in)), n_records >= _FEWEST_RECORDS
        # Chains may overspend to reach the fewest records that can be judged.
        spent = sum(each.work for each in chains) / (WORK * effort)
        is_spent = spent > (1 if enough else 3)
        wanted_error = TRUSTED_ERROR if spent > _SHARE_FOR_PRECISION else TARGET_ERROR / effort**0.5
        finished = is_spent or (enough and agreement.error < wanted_error)
        trusted = False
        if finished:  # ranking the traces is too slow to do in every round
            r_hat = max([agreement.r_hat, *map(rank_r_hat, traces.values())])
            ess = min(map(bulk_ess, traces.values()), default=np.inf)
            trusted = enough and agreement.error < TRUSTED_ERROR and r_hat < TRUSTED_R_HAT and ess > TRUSTED_ESS
            agreement, finished = Mixing(r_hat, min(ess, agreement.ess), agreement.error), trusted or is_spent
        pooled_means = named(means.mean(axis=(0, 1), dtype=float))
        step = 1 if finished else min(math.ceil(draws.size / _MOST_NUMBERS_SO_FAR), draws.shape[1] // 8)
        traces = {name: each[:, ::step].copy() for name, each in traces.items()}
        yield Pooled(
            pooled_means, np.concatenate(draws[:, ::step]), traces, agreement, stretch * n_records, converged=trusted
        )
        # Pooling takes longer than a few records of a small problem do, so those come in larger rounds.
        is_quick = chains[0].work < _QUICK_SWEEP * stretch * n_records
        at_once = max(_FEWEST_RECORDS - n_records, 2 * _RECORDS_AT_ONCE) if is_quick else _RECORDS_AT_ONCE
        at_once = min(at_once, _MOST_RECORDS - n_records or at_once)
        if n_records == _MOST_RECORDS:
            stretch *= 2
            records.merge()
