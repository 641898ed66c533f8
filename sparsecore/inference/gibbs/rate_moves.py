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
from sparsecore.inference.gibbs.marginal_likelihood import factorise, log_scale_terms, rebuild
from sparsecore.inference.gibbs.metropolis import accepts
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState
from sparsecore.inference.gibbs.transaction import Move, finish, flip, redraw_downstream, set_variances

_LARGEST_LOG_ODDS = 27.0


@helper
def _is_trial(graph: FlatGraph, state: SupportState, which: int, node: int) -> bool:
    """Whether the rate is this node's probability of being on: by its bias, or behind an open gate."""
    factor = graph.source[node]
    if factor < 0:
        return graph.node_rate[node] == which
    return graph.gate_rate[factor] == which and state.counts[factor] >= graph.opens_at[factor]


@helper
def _prior_b(graph: FlatGraph, state: SupportState, which: int) -> float:
    """The second shape of the rate's Beta prior. The uncovered variables' is centred on the share of others on."""
    if which != graph.singleton_rate:
        return graph.rate_b[which]
    n_on = n_covered = 0
    for variable in range(graph.n_variables):
        if graph.membership_starts[variable + 1] > graph.membership_starts[variable]:
            n_on, n_covered = n_on + state.on[variable], n_covered + 1
    return (n_covered - n_on + 0.5) / (n_on + 0.5)


@helper
def _log_tail(graph: FlatGraph, which: int, rate: float) -> float:
    return -graph.rate_tail[which] * np.log(rate + graph.rate_knee[which])


@helper
def set_rate(graph: FlatGraph, state: SupportState, which: int, rate: float) -> None:
    state.rates[which], log_odds = rate, np.log(rate / (1 - rate))
    for node in range(len(state.on)):
        if graph.node_rate[node] == which:
            state.bias[node] = log_odds
    for factor in range(len(state.counts)):
        if graph.gate_rate[factor] == which:
            state.gate_probability[factor] = rate


@helper
def _from_log_odds(log_odds: float) -> float:
    return 1 / (1 + np.exp(-min(max(log_odds, -_LARGEST_LOG_ODDS), _LARGEST_LOG_ODDS)))


@helper
def draw_rate(graph: FlatGraph, state: SupportState, which: int, rng: np.random.Generator) -> None:
    """Propose from the Beta posterior, and accept by the prior's tail."""
    n_on = n_trials = 0
    for node in range(len(state.on)):
        if _is_trial(graph, state, which, node):
            n_on, n_trials = n_on + state.on[node], n_trials + 1
    odds = rng.standard_gamma(1.0 + n_on) / rng.standard_gamma(_prior_b(graph, state, which) + n_trials - n_on)
    rate = _from_log_odds(np.log(odds))
    if accepts(_log_tail(graph, which, rate) - _log_tail(graph, which, state.rates[which]), rng):
        set_rate(graph, state, which, rate)


@helper
def move_with_states(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, which: int, current: float, rng: np.random.Generator
) -> float:
    """Takes the log density of y, and returns it as it is afterwards. The factorisation is left out of date."""
    gaussian, old, slab = state.gaussian, state.rates[which], state.gaussian.scales[SLAB]
    new = _from_log_odds(np.log(old / (1 - old)) + rng.standard_normal() * np.exp(0.7 - 2.5 * rng.random()))
    # The prior of the log-odds, in which the step is symmetric.
    log_ratio = np.log(new / old) + _prior_b(graph, state, which) * np.log((1 - new) / (1 - old))
    log_ratio += _log_tail(graph, which, new) - _log_tail(graph, which, old) - log_scale_terms(data, gaussian)
    is_rising = new > old
    p_flip = (new - old) / (1 - old) if is_rising else 1 - new / old
    for node in range(len(state.on)):
        if state.on[node] != is_rising and _is_trial(graph, state, which, node) and rng.random() < p_flip:
            flip(graph, state, move, node)
    redraw_downstream(graph, state, move, rng)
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
