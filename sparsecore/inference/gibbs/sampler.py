"""Run several chains until their inclusion probabilities are precise, or the work allowed is spent."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from sparsecore.arrays import Floats, Seed
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.gibbs.diagnostics import Mixing, mixing
from sparsecore.inference.gibbs.moves import advance, scratch_for
from sparsecore.inference.gibbs.state import Evidence, Network, empty_chain, evidence_of, network_of
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

N_CHAINS = 4
TARGET_ERROR = 0.01
TRUSTED_ERROR, TRUSTED_R_HAT = 0.04, 1.1
# Work is counted in operations rather than seconds, so that a seed gives the same answer on any machine.
WORK = 1.2e11
_FEWEST_RECORDS, _MOST_RECORDS, _RECORDS_AT_ONCE = 160, 320, 16
_BURN_IN_SHARE = 0.2


class _Runner:
    """One chain and its records: the mean over each stretch of sweeps, and the coefficients and groups at its end."""

    def __init__(
        self, model: SupportModel, network: Network, evidence: Evidence, y: Floats, rng: np.random.Generator
    ) -> None:
        self.network, self.evidence, self.rng = network, evidence, rng
        self.chain, self.scratch = empty_chain(model, network, evidence, y, rng), scratch_for(network)
        self.groups = model.graph.groups
        self.means: list[Floats] = []
        self.draws: list[Floats] = []

    def extend(self, stretch: int) -> None:
        for _ in range(_RECORDS_AT_ONCE):
            totals = np.zeros(len(self.chain.on) + len(self.chain.draw) + 2 + len(self.chain.rates))
            advance(self.network, self.evidence, self.chain, self.scratch, stretch, totals, self.rng)
            self.means.append((totals / stretch).astype(np.float32))
            self.draws.append(np.concatenate([self.chain.draw, self.chain.on[self.groups]], dtype=np.float32))

    def halve(self) -> None:
        self.means = [(one + other) / 2 for one, other in zip(self.means[::2], self.means[1::2], strict=True)]
        self.draws = self.draws[1::2]


def gibbs(problem: Regression, model: SupportModel, random_state: Seed, *, effort: float = 1.0) -> Iterator[Posterior]:
    """Yield the posterior so far. Free rates are sampled where that is conjugate; the rest stay as they are."""
    sampled = model.conjugate_rates
    network, (evidence, y) = network_of(model, sampled), evidence_of(problem)
    runners = [_Runner(model, network, evidence, y, rng) for rng in np.random.default_rng(random_state).spawn(N_CHAINS)]
    stretch = 2
    while True:
        with threadpool_limits(1), ThreadPoolExecutor(N_CHAINS) as pool:
            list(pool.map(_Runner.extend, runners, [stretch] * N_CHAINS))
        n_records = len(runners[0].means)
        first = int(_BURN_IN_SHARE * n_records)
        means, draws = (np.array([getattr(each, name)[first:] for each in runners]) for name in ("means", "draws"))
        agreement = mixing(means[..., : len(network.source)], stretch * (n_records - first))
        enough = n_records >= _FEWEST_RECORDS
        spent = sum(int(each.scratch.used[2]) for each in runners) / (WORK * effort)
        finished = (enough and agreement.error < TARGET_ERROR / effort**0.5) or spent > (1 if enough else 3)
        trusted = enough and agreement.error < TRUSTED_ERROR and agreement.r_hat < TRUSTED_R_HAT
        yield _summary(problem, model, means, draws, agreement, stretch * n_records, finished and trusted)
        if finished:
            return
        if n_records == _MOST_RECORDS:
            stretch *= 2
            for each in runners:
                each.halve()


def _summary(
    problem: Regression,
    model: SupportModel,
    means: Floats,
    draws: Floats,
    agreement: Mixing,
    n_sweeps: int,
    converged: bool,
) -> Posterior:
    graph = model.graph
    states, mean, log_scales, rates = np.split(
        means.mean(axis=(0, 1), dtype=float), np.cumsum([len(graph.bias), graph.n_variables, 2])
    )
    draws, group_draws = np.split(draws.reshape(-1, draws.shape[-1]), [graph.n_variables], axis=1)
    covariance = Covariance(np.zeros(len(mean)), (draws - mean.astype(np.float32)) / len(draws) ** 0.5)
    slab, noise = np.exp(log_scales).tolist()
    return Posterior(
        mean=mean,
        variance=covariance.variances,
        covariance=covariance,
        inclusion=states[graph.variables],
        group_inclusion=states[graph.groups],
        model=model.with_values(dict(zip(model.conjugate_rates, rates.tolist(), strict=True))),
        slab_var=slab if problem.slab_var is None else problem.slab_var,
        noise_var=noise if problem.noise_var is None else problem.noise_var,
        n_iter=n_sweeps,
        residual=agreement.error,
        converged=converged,
        draws=draws,
        group_draws=group_draws.astype(bool),
        r_hat=agreement.r_hat,
        ess=agreement.ess,
    )
