"""Sample a regression under a binary prior. ``support_sweep`` describes the sweep."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Mask, Seed
from sparsecore.inference.choice import strongly_correlated
from sparsecore.inference.gibbs.linear_model import SLAB, Data, compressed, first_gaussian, learned_scales
from sparsecore.inference.gibbs.sampler import Chain, Statistics, run_chains
from sparsecore.inference.gibbs.slot_moves import Candidates, room_for_candidates, shortlisted
from sparsecore.inference.gibbs.support_moves import even_lottery, turn_over
from sparsecore.inference.gibbs.support_state import FlatGraph, empty_support, flattened
from sparsecore.inference.gibbs.support_sweep import Ends, advance
from sparsecore.inference.gibbs.transaction import empty_move, finish, set_variances
from sparsecore.inference.posterior import N_CHAINS, Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

# A dense start has as many variables on as this many operations can factor. Past a few for each row, the data cannot
# tell the difference, and a chain only takes longer to come back.
_DENSE_START_WORK, _DENSE_START_PER_ROW, _LEAST_DENSE_START = 2e7, 3, 40


class _SupportChain(Chain):
    """Watches every node of the prior's factor graph.

    Every other chain starts dense. Chains that all start sparse can agree with each other, and yet miss a mode in
    which many variables each do a little.
    """

    def __init__(
        self,
        model: SupportModel,
        graph: FlatGraph,
        data: Data,
        candidates: Callable[[], Candidates],
        number: int,
        rng: np.random.Generator,
    ) -> None:
        self.graph, self.data, self.rng, self.model = graph, data, rng, model
        self.state = empty_support(model, graph, first_gaussian(data, rng, is_sparse=True))
        self.move, self.candidates = empty_move(graph), candidates()
        self.visits = np.zeros(len(self.state.on))
        self.chosen_groups = graph.group_nodes[: graph.n_groups if graph.selects_groups else 0]
        # Variables share their tickets equally, since ``slot_moves`` already finds the likely ones.
        n_nodes = len(self.visits)
        self.lotteries = even_lottery(self.chosen_groups, n_nodes, copies=2), even_lottery(graph.roots, n_nodes)
        super().__init__(len(self.state.on), graph.n_variables, len(self.state.rates))
        if number % 2:
            self._start_dense()

    def _start_dense(self) -> None:
        """Switch on three quarters of the nodes, as far as the prior and the cost allow."""
        graph, state, gaussian = self.graph, self.state, self.state.gaussian
        nodes = self.rng.permutation(np.append(graph.roots, self.chosen_groups))
        n_rows = len(gaussian.y)
        room = max(min(_DENSE_START_WORK / n_rows**2, _DENSE_START_PER_ROW * n_rows), _LEAST_DENSE_START)
        for node in nodes[: math.ceil(0.75 * len(nodes)), None]:
            if room > 0 and not state.on[node]:
                with np.errstate(divide="ignore"):  # the log of a zero chance, as for a child whose parent is off
                    is_allowed = turn_over(graph, state, self.move, node, self.rng) > -np.inf
                room -= set_variances(graph, self.data, state, self.move) if is_allowed else 0
                finish(graph, self.data, state, self.move, is_allowed)
        if self.data.log_sds[SLAB]:
            # At its prior's median, ten variables explain all of y.
            gaussian.scales[SLAB] *= 10 / max(int(np.count_nonzero(gaussian.relative_var)), 10)

    def advance(self, n_sweeps: int, totals: Statistics) -> tuple[Floats, dict[str, Floats]]:
        graph, n_records = self.graph, len(totals.beta)
        draws = np.zeros((n_records, graph.n_variables + len(graph.group_nodes)))
        ends = Ends(draws, np.zeros(n_records), np.zeros_like(totals.log_scales), np.zeros_like(totals.rates))
        moving = graph, self.data, self.state, self.move, self.candidates, self.lotteries, self.visits
        advance(*moving, n_sweeps, totals, ends, self.rng)
        self.work = self.state.gaussian.work[0]
        rates = dict(zip(self.model.sampled, ends.rates.T, strict=True))
        return draws, {"size": ends.sizes, **learned_scales(self.data, ends.scales), **rates}


def sample_supports(problem: Regression, model: SupportModel, random_state: Seed, effort: float) -> Iterator[Posterior]:
    """Yield the posterior so far. A free hyperparameter that the chains cannot draw stays as it is."""
    sampled, graph = model.sampled, model.graph
    data = compressed(problem, problem.slab_prior, with_gram=True)
    shortlist = shortlisted(data)
    candidates = partial(
        room_for_candidates, data, shortlist, are_alike=len(shortlist) > 0 or strongly_correlated(problem)
    )
    start = partial(_SupportChain, model, flattened(model), data, candidates)
    for pooled in run_chains(start, random_state, effort):
        yield Posterior(
            inclusion=pooled.means.watched[graph.variables],
            group_inclusion=pooled.means.watched[graph.groups],
            model=model.with_values(dict(zip(sampled, pooled.means.rates.tolist(), strict=True))),
            group_draws=pooled.draws[:, graph.n_variables :].astype(bool),
            **pooled.of_coefficients(problem),
        )


def sweep_by_sweep(problem: Regression, model: SupportModel, n_sweeps: int, random_state: Seed) -> Mask:
    """Which variables are on after every sweep from the first, as (chain, sweep, variable)."""
    data, graph = compressed(problem, problem.slab_prior, with_gram=True), flattened(model)
    candidates = partial(room_for_candidates, data, shortlisted(data), are_alike=True)
    chains = [
        _SupportChain(model, graph, data, candidates, *each)
        for each in enumerate(np.random.default_rng(random_state).spawn(N_CHAINS))
    ]
    return np.array([each.advance(1, each.no_totals(n_sweeps))[0][:, : graph.n_variables] != 0 for each in chains])
