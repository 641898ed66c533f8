"""Flip nodes of the prior's factor graph in a way that can be undone.

A move flips some nodes. Each node downstream whose probability has changed is then redrawn from the prior: switching
a group on draws its newly covered members. Those draws appear in both the prior and the proposal, so they cancel
from the move's acceptance ratio. They change as little as they can: where the probability rises, a node that is on
stays on.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Indices, Mask
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import span
from sparsecore.inference.gibbs.linear_model import Data
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState

N_NODES, N_FACTORS = range(2)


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
    nodes, factors, variables, counters = (np.zeros(n, dtype=np.intp) for n in (n_nodes, n_factors, n_nodes, 2))
    return Move(nodes, factors, variables, np.full(n_factors, -1), np.zeros(n_nodes, dtype=bool), counters)


@helper
def p_target(graph: FlatGraph, state: SupportState, factor: int, count: int) -> float:
    """P(a factor's target is on), given how many of its inputs are."""
    if graph.opens_at[factor] == 0:
        return 1.0 if count > 0 else 0.0
    through = state.gate_probability[factor] if count >= graph.opens_at[factor] else 0.0
    return through + (1 - through) * state.leak[factor]


@helper
def follows(is_on: bool, before: float, after: float, rng: np.random.Generator) -> bool:
    """Whether a node flips as its probability of being on changes, so that it stays a draw from the prior."""
    if is_on:
        return after < before and rng.random() * before >= after
    return after > before and rng.random() * (1 - before) < after - before


@helper
def _log_tally(graph: FlatGraph, state: SupportState, factor: int, count: int) -> float:
    if count > graph.cap[factor]:
        return -np.inf
    return -state.coupling[factor] * count * (graph.size[factor] - count) / max(graph.size[factor] - 1, 1)


@helper
def _touch(state: SupportState, move: Move, factor: int) -> None:
    if move.old_count[factor] < 0:
        move.old_count[factor] = state.counts[factor]
        move.factors[move.counters[N_FACTORS]] = factor
        move.counters[N_FACTORS] += 1


@helper
def flip(graph: FlatGraph, state: SupportState, move: Move, node: int) -> float:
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
def redraw_downstream(graph: FlatGraph, state: SupportState, move: Move, rng: np.random.Generator) -> float:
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
                p_target(graph, state, factor, old),
                p_target(graph, state, factor, new),
            )
            if graph.opens_at[factor] == 0:
                log_ratio += _log_tally(graph, state, factor, new) - _log_tally(graph, state, factor, old)
            if move.is_flipped[target]:
                log_ratio += np.log(after / (1 - before) if state.on[target] else (1 - after) / before)
            elif follows(state.on[target], before, after, rng):
                log_ratio += flip(graph, state, move, target)
        level += 1
    return log_ratio


@helper
def set_variances(graph: FlatGraph, data: Data, state: SupportState, move: Move) -> int:
    """Give each flipped variable its variance, and list it in ``move.variables``. Returns how many there are."""
    count = 0
    for node in move.nodes[: move.counters[N_NODES]]:
        if node < graph.n_variables:
            move.variables[count], count = node, count + 1
            state.gaussian.relative_var[node] = data.slab_factor[node] if state.on[node] else 0.0
    return count


@helper
def keep_or_undo(state: SupportState, move: Move, accepted: bool) -> None:
    """The prior's part of ending a move. The flipped nodes stay listed."""
    for node in move.nodes[: move.counters[N_NODES]]:
        move.is_flipped[node] = False
        if not accepted:
            state.on[node] = not state.on[node]
    for factor in move.factors[: move.counters[N_FACTORS]]:
        if not accepted:
            state.counts[factor] = move.old_count[factor]
        move.old_count[factor] = -1
    move.counters[N_FACTORS] = 0


@helper
def finish(graph: FlatGraph, data: Data, state: SupportState, move: Move, accepted: bool) -> None:
    """Keep the move in progress, or undo it."""
    state.gaussian.work[0] += 2000 + 200 * move.counters[N_FACTORS]
    keep_or_undo(state, move, accepted)
    set_variances(graph, data, state, move)
    move.counters[N_NODES] = 0
