"""Sample a regression under a binary prior."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.inference.gibbs.evidence import Evidence, empty_fit, evidence_of
from sparsecore.inference.gibbs.sampler import Walk, run_chains
from sparsecore.inference.gibbs.support_moves import advance, scratch_for
from sparsecore.inference.gibbs.support_state import Network, empty_chain, network_of
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel


class _SupportWalk(Walk):
    def __init__(self, model: SupportModel, network: Network, evidence: Evidence, rng: np.random.Generator) -> None:
        super().__init__()
        self.network, self.evidence, self.rng = network, evidence, rng
        self.chain, self.scratch = empty_chain(model, network, empty_fit(evidence, rng)), scratch_for(network)
        self.n_watched = len(self.chain.on)

    def advance(self, n_sweeps: int) -> tuple[Floats, Floats]:
        totals = np.zeros(self.n_watched + self.network.n_variables + 2 + len(self.chain.rates))
        advance(self.network, self.evidence, self.chain, self.scratch, n_sweeps, totals, self.rng)
        self.work = float(self.scratch.used[2])
        return totals, np.concatenate([self.chain.fit.draw, self.chain.on[self.network.group_nodes]])


def sample_supports(problem: Regression, model: SupportModel, random_state: Seed, effort: float) -> Iterator[Posterior]:
    """Yield the posterior so far. Free rates are sampled where that is conjugate; the rest stay as they are."""
    sampled, graph = model.conjugate_rates, model.graph
    start = partial(_SupportWalk, model, network_of(model, sampled), evidence_of(problem, problem.slab_prior))
    for pooled in run_chains(start, random_state, effort):
        yield Posterior(
            inclusion=pooled.watched[graph.variables],
            group_inclusion=pooled.watched[graph.groups],
            model=model.with_values(dict(zip(sampled, pooled.means[graph.n_variables + 2 :].tolist(), strict=True))),
            group_draws=pooled.draws[:, graph.n_variables :].astype(bool),
            **pooled.of_coefficients(problem),
        )
