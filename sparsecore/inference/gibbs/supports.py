"""Sample a regression under a binary prior. ``support_moves`` describes the sweep."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.inference.gibbs.linear_model import Data, compressed, first_gaussian
from sparsecore.inference.gibbs.sampler import Chain, Statistics, run_chains
from sparsecore.inference.gibbs.support_moves import WORK_DONE, advance, empty_move
from sparsecore.inference.gibbs.support_state import FlatGraph, empty_support, flattened
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel


class _SupportChain(Chain):
    """Watches every node of the prior's factor graph."""

    def __init__(self, model: SupportModel, graph: FlatGraph, data: Data, rng: np.random.Generator) -> None:
        self.graph, self.data, self.rng = graph, data, rng
        self.state, self.move = empty_support(model, graph, first_gaussian(data, rng)), empty_move(graph)
        super().__init__(len(self.state.on), graph.n_variables, len(self.state.rates))

    def advance(self, n_sweeps: int, totals: Statistics) -> Floats:
        advance(self.graph, self.data, self.state, self.move, n_sweeps, totals, self.rng)
        self.work = float(self.move.counters[WORK_DONE])
        return np.concatenate([self.state.gaussian.beta, self.state.on[self.graph.group_nodes]])


def sample_supports(problem: Regression, model: SupportModel, random_state: Seed, effort: float) -> Iterator[Posterior]:
    """Yield the posterior so far. Free rates are sampled where that is conjugate; the rest stay as they are."""
    sampled, graph = model.conjugate_rates, model.graph
    start = partial(_SupportChain, model, flattened(model, sampled), compressed(problem, problem.slab_prior))
    for pooled in run_chains(start, random_state, effort):
        yield Posterior(
            inclusion=pooled.means.watched[graph.variables],
            group_inclusion=pooled.means.watched[graph.groups],
            model=model.with_values(dict(zip(sampled, pooled.means.rates.tolist(), strict=True))),
            group_draws=pooled.draws[:, graph.n_variables :].astype(bool),
            **pooled.of_coefficients(problem),
        )
