"""Moves on the hyperparameters of a prior whose normaliser is unknown, such as group counting or a Markov field.

The exchange algorithm (Murray, Ghahramani and MacKay, 2006) proposes a new value, and draws states w from the prior
at that value. With q the prior without its normaliser and z the chain's own states, it accepts by

    q(z | new) q(w | old) / (q(z | old) q(w | new)),

from which the normalisers have cancelled. An exact w is out of reach, so it comes from a few sweeps that start at z
(Liang, 2010).
"""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Indices
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import span
from sparsecore.inference.gibbs.linear_model import Data
from sparsecore.inference.gibbs.metropolis import accepts
from sparsecore.inference.gibbs.rate_moves import from_log_odds, log_rate_prior, set_rate
from sparsecore.inference.gibbs.support_moves import turn_over
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState
from sparsecore.inference.gibbs.transaction import N_NODES, Move, keep_or_undo

_SWEEPS = 2


@helper
def _log_weight_change(graph: FlatGraph, state: SupportState, which: int, old: float, new: float) -> float:
    """log q(states | new) − log q(states | old)."""
    n_biased, n_on, n_off, disagreement = 0, 0, 0, 0.0
    for node in range(len(state.on)):
        n_biased += graph.node_rate[node] == which and state.on[node]
    for factor in range(len(state.counts)):
        count, size = state.counts[factor], graph.size[factor]
        if graph.coupling_rate[factor] == which:
            disagreement += count * (size - count) / max(size - 1, 1)
        elif graph.gate_rate[factor] == which and count >= graph.opens_at[factor]:
            is_on = state.on[graph.target[factor]]
            n_on, n_off = n_on + is_on, n_off + 1 - is_on
    if graph.is_coupling[which]:
        return (old - new) * disagreement
    return (n_biased + n_on) * np.log(new / old) + (n_off - n_biased) * np.log((1 - new) / (1 - old))


@helper
def _turn_by_prior(graph: FlatGraph, state: SupportState, move: Move, nodes: Indices, rng: np.random.Generator) -> None:
    log_ratio = turn_over(graph, state, move, nodes, rng)
    keep_or_undo(state, move, rng.random() * (1 + np.exp(-log_ratio)) < 1)
    move.counters[N_NODES] = 0


@helper
def exchange(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, which: int, rng: np.random.Generator
) -> None:
    """One step on a rate's log-odds, or on a coupling's log. A coupling J has the prior of the rate J / (1 + J)."""
    old, is_coupling = state.rates[which], graph.is_coupling[which]
    before = old / (1 + old) if is_coupling else old
    after = from_log_odds(np.log(before / (1 - before)) + rng.standard_normal() * np.exp(0.7 - 2.5 * rng.random()))
    new = after / (1 - after) if is_coupling else after
    log_ratio = log_rate_prior(graph, state, which, after) - log_rate_prior(graph, state, which, before)
    log_ratio += _log_weight_change(graph, state, which, old, new)

    for node in range(len(state.on)):
        state.kept_on[node] = state.on[node]
    for factor in range(len(state.counts)):
        state.kept_counts[factor] = state.counts[factor]
    set_rate(graph, state, which, new)
    for _ in range(_SWEEPS):
        for group in range(graph.n_groups):
            whole = graph.members[span(graph.member_starts, group)]
            _turn_by_prior(graph, state, move, graph.group_nodes[group:][:1] if graph.selects_groups else whole, rng)
        for place in range(len(data.optional)):
            _turn_by_prior(graph, state, move, data.optional[place:][:1], rng)
    log_ratio -= _log_weight_change(graph, state, which, old, new)
    for node in range(len(state.on)):
        state.on[node] = state.kept_on[node]
    for factor in range(len(state.counts)):
        state.counts[factor] = state.kept_counts[factor]
    state.gaussian.work[0] += _SWEEPS * 400 * (len(graph.feeds) + len(state.on))
    if not accepts(log_ratio, rng):
        set_rate(graph, state, which, old)
