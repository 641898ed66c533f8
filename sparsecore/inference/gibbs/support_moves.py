"""Compiled Metropolis–Hastings moves on which variables and groups are on, with β integrated out.

The moves are the births, deaths and swaps of stochastic search variable selection (Brown, Vannucci and Fearn, 1998),
on the nodes of the prior's factor graph. A move flips a node or two. Each node downstream whose probability has
changed is then redrawn from the prior: switching a group on draws its newly covered members. Those draws appear in
both the prior and the proposal, and cancel. That leaves the acceptance ratio

    prior odds of the flipped nodes × change in the tallies × Bayes factor × reverse / forward choice.

Swapping a group for one that overlaps it keeps the variables that they share, so rivals can replace each other
without passing through a state in which neither explains the data.
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Indices, Mask
from sparsecore.compiling import entry, helper
from sparsecore.inference.gibbs.algebra import add_scaled, span
from sparsecore.inference.gibbs.linear_model import Data
from sparsecore.inference.gibbs.marginal_likelihood import (
    draw_coefficients,
    rebuild_kernel,
    try_switching,
    update_scales,
)
from sparsecore.inference.gibbs.probit import update_hidden
from sparsecore.inference.gibbs.sampler import Statistics
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState

_MOST_MOVES = 60  # of each kind in a sweep
_BIRTH, _DEATH, _SWAP, _OVERLAPPING_SWAP = range(4)
N_NODES, N_FACTORS, WORK_DONE = range(3)


class Move(NamedTuple):
    """What the move in progress has changed, so that it can be scored and undone."""

    nodes: Indices  # the first counters[N_NODES] have been flipped
    factors: Indices  # the first counters[N_FACTORS] have had an input or their target flipped
    variables: Indices  # room for the flipped nodes that are variables
    old_count: Indices  # -1 for a factor that is untouched
    is_flipped: Mask
    counters: Indices


def empty_move(graph: FlatGraph) -> Move:
    n_nodes, n_factors = len(graph.source), len(graph.target)
    nodes, factors, variables, counters = (np.zeros(n, dtype=np.intp) for n in (n_nodes, n_factors, n_nodes, 3))
    return Move(nodes, factors, variables, np.full(n_factors, -1), np.zeros(n_nodes, dtype=bool), counters)


@helper
def _p_target(graph: FlatGraph, state: SupportState, factor: int, count: int) -> float:
    """P(a factor's target is on), given how many of its inputs are."""
    if graph.opens_at[factor] == 0:
        return 1.0 if count > 0 else 0.0
    return state.gate_probability[factor] if count >= graph.opens_at[factor] else 0.0


@helper
def _log_tally(graph: FlatGraph, factor: int, count: int) -> float:
    if count > graph.cap[factor]:
        return -np.inf
    return -graph.coupling[factor] * count * (graph.size[factor] - count) / max(graph.size[factor] - 1, 1)


@helper
def _touch(state: SupportState, move: Move, factor: int) -> None:
    if move.old_count[factor] < 0:
        move.old_count[factor] = state.counts[factor]
        move.factors[move.counters[N_FACTORS]] = factor
        move.counters[N_FACTORS] += 1


@helper
def _flip(graph: FlatGraph, state: SupportState, move: Move, node: int) -> float:
    """Flip a node, and return the change in its own log prior odds."""
    state.on[node] = not state.on[node]
    move.nodes[move.counters[N_NODES]], move.is_flipped[node] = node, True
    move.counters[N_NODES] += 1
    change = 1 if state.on[node] else -1
    if graph.source[node] >= 0:
        _touch(state, move, graph.source[node])
    for factor in graph.feeds[span(graph.feed_starts, node)]:
        _touch(state, move, factor)
        state.counts[factor] += change
    return change * state.bias[node]


@helper
def _redraw_downstream(graph: FlatGraph, state: SupportState, move: Move, rng: np.random.Generator) -> float:
    """Redraw each target whose probability has changed, level by level. Returns the log ratio that does not cancel."""
    log_ratio, level, deeper = 0.0, 0, True
    while deeper:
        deeper, k = False, 0
        while k < move.counters[N_FACTORS]:  # which grows as targets flip
            factor = move.factors[k]
            k += 1
            deeper = deeper or graph.level[factor] > level
            if graph.level[factor] != level:
                continue
            old, new, target = move.old_count[factor], state.counts[factor], graph.target[factor]
            before, after = (
                _p_target(graph, state, factor, old),
                _p_target(graph, state, factor, new),
            )
            if graph.opens_at[factor] == 0:
                log_ratio += _log_tally(graph, factor, new) - _log_tally(graph, factor, old)
            if move.is_flipped[target]:
                log_ratio += np.log(after / (1 - before) if state.on[target] else (1 - after) / before)
            elif before != after and (rng.random() < after) != state.on[target]:
                log_ratio += _flip(graph, state, move, target)
        level += 1
    return log_ratio


@helper
def _set_variance(data: Data, state: SupportState, variable: int) -> None:
    state.gaussian.relative_var[variable] = data.slab_factor[variable] if state.on[variable] else 0.0


@helper
def _accept_or_undo(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, log_ratio: float, rng: np.random.Generator
) -> bool:
    """Finish the move in progress. ``log_ratio`` has all but the Bayes factor."""
    nodes, factors = move.nodes[: move.counters[N_NODES]], move.factors[: move.counters[N_FACTORS]]
    n_switched, accepted = 0, False
    for node in nodes:
        if node < graph.n_variables:
            move.variables[n_switched] = node
            n_switched += 1
            _set_variance(data, state, node)
    if log_ratio > -np.inf:
        threshold = -rng.standard_exponential() - log_ratio
        accepted = try_switching(data, state.gaussian, move.variables[:n_switched], threshold)
        move.counters[WORK_DONE] += n_switched * len(state.gaussian.y) ** 2
    move.counters[WORK_DONE] += 5000 + 200 * len(factors)
    for node in nodes:
        move.is_flipped[node] = False
        if not accepted:
            state.on[node] = not state.on[node]
    for variable in move.variables[:n_switched]:
        _set_variance(data, state, variable)
    for factor in factors:
        if not accepted:
            state.counts[factor] = move.old_count[factor]
        move.old_count[factor] = -1
    move.counters[N_NODES] = move.counters[N_FACTORS] = 0
    return accepted


@helper
def _random_index(size: int, rng: np.random.Generator) -> int:
    return int(rng.random() * size)


@helper
def _pick(on: Mask, pool: Indices, wanted: bool, rng: np.random.Generator) -> int:
    """A random node of the pool that is on, or off, as wanted."""
    while True:
        node = pool[_random_index(len(pool), rng)]
        if on[node] == wanted:
            return node


@helper
def _overlapping(graph: FlatGraph, group_node: int, rng: np.random.Generator) -> tuple[int, float]:
    """A group of a random member of this one, and the log ratio of the reverse choice's probability to this one's."""
    members = graph.members[span(graph.member_starts, group_node - graph.n_variables)]
    groups = graph.memberships[span(graph.membership_starts, members[_random_index(len(members), rng)])]
    other = groups[_random_index(len(groups), rng)]
    return graph.n_variables + other, np.log(len(members) / len(graph.members[span(graph.member_starts, other)]))


@helper
def _births_deaths_and_swaps(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, pool: Indices, rng: np.random.Generator
) -> None:
    """Few of the pool are on, so choosing among those that are is far more useful than choosing among all."""
    n_on = 0
    for node in pool:
        n_on += state.on[node]
    for _ in range(min(2 * len(pool), _MOST_MOVES)):
        kind = min(_random_index(6, rng), _OVERLAPPING_SWAP)  # which therefore gets half of the moves
        one_leaves, one_joins, n_off = kind != _BIRTH, kind != _DEATH, len(pool) - n_on
        if (one_leaves and n_on == 0) or (one_joins and n_off == 0):
            continue
        leaving = _pick(state.on, pool, True, rng) if one_leaves else -1
        joining, log_ratio = -1, 0.0
        overlaps = kind == _OVERLAPPING_SWAP and pool[0] >= graph.n_variables
        if overlaps:
            joining, log_ratio = _overlapping(graph, leaving, rng)
            if state.on[joining]:
                continue
        elif one_joins:
            joining = _pick(state.on, pool, False, rng)
        for node in (leaving, joining):
            if node >= 0:
                log_ratio += _flip(graph, state, move, node)
        log_ratio += _redraw_downstream(graph, state, move, rng)
        then_on = n_on
        for node in move.nodes[: move.counters[N_NODES]]:
            if pool[0] <= node <= pool[-1]:
                then_on += 1 if state.on[node] else -1
        # The numbers of equally likely choices that this move and its reverse are each one of.
        forward = (n_on if one_leaves else 1) * (n_off if one_joins and not overlaps else 1)
        reverse = (then_on if one_joins else 1) * (len(pool) - then_on if one_leaves and not overlaps else 1)
        if _accept_or_undo(graph, data, state, move, log_ratio + np.log(forward / reverse), rng):
            n_on = then_on


@helper
def _update_support(graph: FlatGraph, data: Data, state: SupportState, move: Move, rng: np.random.Generator) -> None:
    _births_deaths_and_swaps(graph, data, state, move, graph.roots, rng)
    if graph.selects_groups:
        _births_deaths_and_swaps(graph, data, state, move, graph.group_nodes, rng)
        for variable in range(graph.n_variables):
            factor = graph.source[variable]
            is_free = factor >= 0 and 0 < _p_target(graph, state, factor, state.counts[factor]) < 1
            # Skipping some at random stops a variable with no evidence from merely alternating.
            if is_free and rng.random() < 0.7:
                log_ratio = _flip(graph, state, move, variable) + _redraw_downstream(graph, state, move, rng)
                _accept_or_undo(graph, data, state, move, log_ratio, rng)
        return
    # Strong ties within a group hold single variables in place, so whole groups are turned over too.
    for _ in range(min(graph.n_groups, _MOST_MOVES // 6)):
        members, log_ratio = graph.members[span(graph.member_starts, _random_index(graph.n_groups, rng))], 0.0
        if len(members) <= len(state.gaussian.y):
            for variable in members:
                log_ratio += _flip(graph, state, move, variable)
            _accept_or_undo(graph, data, state, move, log_ratio + _redraw_downstream(graph, state, move, rng), rng)


@helper
def _update_rate(graph: FlatGraph, state: SupportState, which: int, rng: np.random.Generator) -> None:
    """Draw a rate from its Beta posterior. Its trials are the nodes that it biases, and the open gates that it sets."""
    n_on = n_trials = 0
    for node in range(len(state.on)):
        if graph.node_rate[node] == which:
            n_on, n_trials = n_on + state.on[node], n_trials + 1
    for factor in range(len(state.counts)):
        if graph.gate_rate[factor] == which and state.counts[factor] >= graph.opens_at[factor]:
            n_on, n_trials = n_on + state.on[graph.target[factor]], n_trials + 1
    odds = rng.standard_gamma(1.0 + n_on) / rng.standard_gamma(graph.rate_prior[which] + n_trials - n_on)
    log_odds = min(max(np.log(odds), -27.0), 27.0)
    state.rates[which] = 1 / (1 + np.exp(-log_odds))
    for node in range(len(state.on)):
        if graph.node_rate[node] == which:
            state.bias[node] = log_odds
    for factor in range(len(state.counts)):
        if graph.gate_rate[factor] == which:
            state.gate_probability[factor] = state.rates[which]


@entry
def advance(
    graph: FlatGraph,
    data: Data,
    state: SupportState,
    move: Move,
    n_sweeps: int,
    totals: Statistics,
    rng: np.random.Generator,
) -> None:
    """Run sweeps, adding each one's statistics to ``totals``."""
    gaussian, n_rows = state.gaussian, len(state.gaussian.y)
    for _ in range(n_sweeps):
        for which in range(len(state.rates)):
            _update_rate(graph, state, which, rng)
        rebuild_kernel(data, gaussian)
        update_scales(data, gaussian, rng)
        _update_support(graph, data, state, move, rng)
        draw_coefficients(data, gaussian, totals.beta, rng)
        if len(data.signs):
            update_hidden(data, gaussian, rng)
        n_on = 0
        for node in range(len(state.on)):
            totals.watched[node] += state.on[node]
            n_on += state.on[node]
        for which in range(len(gaussian.scales)):
            totals.log_scales[which] += np.log(gaussian.scales[which])
        add_scaled(totals.rates, 1.0, state.rates)
        move.counters[WORK_DONE] += (3 * n_rows + n_on) * n_rows**2 + 100 * len(state.on) + 300 * len(data.signs)
