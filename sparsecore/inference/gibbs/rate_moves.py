"""Moves on a binary prior's rates.

Given the states, a rate has a Beta posterior, apart from its prior's heavy tail. But when many variables are on and
each matters little, the states pin the rate down and the rate pins their number, so both drift slowly. A second move
therefore changes a rate and the states together. It thins or thickens the states to match, and moves the slab the
other way so that the total variance stays about the same. The prior of the states then cancels from its ratio.
"""

from __future__ import annotations

import numpy as np

from sparsecore.compiling import helper
from sparsecore.inference.gibbs.linear_model import SLAB, Data
from sparsecore.inference.gibbs.marginal_likelihood import factorise, rebuild
from sparsecore.inference.gibbs.metropolis import accepts
from sparsecore.inference.gibbs.scale_moves import log_scale_terms
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState
from sparsecore.inference.gibbs.transaction import (
    N_NODES,
    Move,
    finish,
    flip,
    follows,
    redraw_downstream,
    set_variances,
)

_LARGEST_LOG_ODDS = 27.0


@helper
def _chances(graph: FlatGraph, state: SupportState, which: int, node: int) -> tuple[bool, float]:
    """Whether the rate gives this node a chance to be on, and the chance that it has apart from that.

    A rate acts by the node's bias, behind an open gate, or as the leak.
    """
    factor = graph.source[node]
    if factor < 0:
        return graph.node_rate[node] == which, 0.0
    is_open = state.counts[factor] >= graph.opens_at[factor]
    if graph.leak_rate[factor] == which:
        return True, state.gate_probability[factor] if is_open else 0.0
    return graph.gate_rate[factor] == which and is_open, state.leak[factor]


@helper
def centre_singleton_rate(graph: FlatGraph, state: SupportState) -> None:
    """On the share of the other variables that are on. Among few that is noisy, so it is averaged over sweeps."""
    n_on = n_covered = 0
    for variable in range(graph.n_variables):
        if graph.membership_starts[variable + 1] > graph.membership_starts[variable]:
            n_on, n_covered = n_on + state.on[variable], n_covered + 1
    centre = 1 / (1 + state.rate_b[graph.singleton_rate])
    centre += min(max((n_covered / 100) ** 2, 0.02), 1.0) * ((n_on + 0.5) / (n_covered + 1) - centre)
    state.rate_b[graph.singleton_rate] = 1 / centre - 1


@helper
def _log_tail(graph: FlatGraph, which: int, rate: float) -> float:
    return -graph.rate_tail[which] * np.log(rate + graph.rate_knee[which])


@helper
def log_rate_prior(graph: FlatGraph, state: SupportState, which: int, rate: float) -> float:
    """The log density of the rate's log-odds, in which steps are symmetric."""
    beta = graph.rate_a[which] * np.log(rate) + state.rate_b[which] * np.log(1 - rate)
    return beta + _log_tail(graph, which, rate)


@helper
def set_rate(graph: FlatGraph, state: SupportState, which: int, rate: float) -> None:
    state.rates[which], log_odds = rate, 0.0 if graph.is_coupling[which] else np.log(rate / (1 - rate))
    for node in range(len(state.on)):
        if graph.node_rate[node] == which:
            state.bias[node] = log_odds
    for factor in range(len(state.counts)):
        if graph.gate_rate[factor] == which:
            state.gate_probability[factor] = rate
        if graph.leak_rate[factor] == which:
            state.leak[factor] = rate
        if graph.coupling_rate[factor] == which:
            state.coupling[factor] = rate


@helper
def from_log_odds(log_odds: float) -> float:
    return 1 / (1 + np.exp(-min(max(log_odds, -_LARGEST_LOG_ODDS), _LARGEST_LOG_ODDS)))


@helper
def draw_rate(graph: FlatGraph, state: SupportState, which: int, rng: np.random.Generator) -> None:
    """Propose from the Beta posterior, and accept by the prior's tail.

    A node with two chances to be on takes the other one first. If that is what switched it on, it is no trial.
    """
    n_on = n_trials = 0
    for node in range(len(state.on)):
        is_trial, other = _chances(graph, state, which, node)
        if is_trial and state.on[node] and other > 0:
            is_trial = rng.random() * (other + (1 - other) * state.rates[which]) >= other
        if is_trial:
            n_on, n_trials = n_on + state.on[node], n_trials + 1
    a, b = graph.rate_a[which] + n_on, state.rate_b[which] + n_trials - n_on
    odds = rng.standard_gamma(a) / rng.standard_gamma(b)
    rate = from_log_odds(np.log(odds))
    if accepts(_log_tail(graph, which, rate) - _log_tail(graph, which, state.rates[which]), rng):
        set_rate(graph, state, which, rate)


@helper
def move_with_states(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, which: int, current: float, rng: np.random.Generator
) -> float:
    """Takes the log density of y, and returns it as it is afterwards. The factorisation is left out of date."""
    gaussian, old, slab = state.gaussian, state.rates[which], state.gaussian.scales[SLAB]
    new = from_log_odds(np.log(old / (1 - old)) + rng.standard_normal() * np.exp(0.7 - 2.5 * rng.random()))
    log_ratio = log_rate_prior(graph, state, which, new) - log_rate_prior(graph, state, which, old)
    log_ratio -= log_scale_terms(data, gaussian)
    n_before = 0
    for node in range(len(state.on)):
        n_before += state.on[node]
        is_trial, other = _chances(graph, state, which, node)
        if is_trial and follows(state.on[node], other + (1 - other) * old, other + (1 - other) * new, rng):
            flip(graph, state, move, node)
    redraw_downstream(graph, state, move, rng)
    n_after = n_before
    for node in move.nodes[: move.counters[N_NODES]]:
        n_after += 1 if state.on[node] else -1
    # So great a change is hardly ever accepted, and can cost more than many sweeps. Its reverse is refused too.
    if max(n_before, n_after) > 4 * min(n_before, n_after) + 40:
        finish(graph, data, state, move, False)
        return current
    set_variances(graph, data, state, move)
    # Where a few strong variables carry the fit, the slab should stay, so it follows only half the time.
    if data.log_sds[SLAB] > 0 and rng.random() < 0.5:
        gaussian.scales[SLAB] *= old / new
    rebuild(data, gaussian)
    proposed = factorise(data, gaussian)
    accepted = accepts(log_ratio + log_scale_terms(data, gaussian) + proposed - current, rng)
    finish(graph, data, state, move, accepted)
    if accepted:
        set_rate(graph, state, which, new)
        return proposed
    gaussian.scales[SLAB] = slab
    return current
