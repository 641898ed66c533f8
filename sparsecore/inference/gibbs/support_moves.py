"""Metropolis–Hastings proposals on which variables and groups are on, with β integrated out.

They are the births, deaths and swaps of stochastic search variable selection (Brown, Vannucci and Fearn, 1998), on
the nodes of the prior's factor graph. ``transaction`` redraws what lies downstream, which leaves the ratio

    prior odds of the flipped nodes × change in the counts × Bayes factor × reverse / forward choice.

Each proposal leaves a move in progress, and returns the log of that ratio without the Bayes factor.

Swapping a group for one that overlaps it keeps the variables that they share, so rivals can replace each other
without passing through a state in which neither explains the data.
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import span
from sparsecore.inference.gibbs.metropolis import random_index
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState
from sparsecore.inference.gibbs.transaction import N_NODES, Move, flip, p_target, redraw_downstream

_BIRTH, _DEATH, _SWAP, _OVERLAPPING_SWAP = range(4)


class Lottery(NamedTuple):
    """How a node is chosen to be switched on."""

    nodes: Indices  # in order
    tickets: Indices  # each node, once for each ticket that it holds
    log_chances: Floats  # indexed by node; −∞ for one that is not in the lottery
    winners: Indices  # room to list the nodes that are on


def even_lottery(nodes: Indices, n_nodes: int, copies: int = 1) -> Lottery:
    """Each node holds this many tickets."""
    log_chances = np.full(n_nodes, -np.inf)
    log_chances[nodes] = -np.log(max(len(nodes), 1))
    return Lottery(nodes, np.repeat(nodes, copies), log_chances, np.zeros_like(nodes))


@helper
def reshare(room: Lottery, visits: Floats) -> int:
    """Each node has a ticket, and as many again are shared out by how often each has been on.

    The shares settle as the chain runs, so its limit is still the posterior (Griffin, Łatuszyński and Steel, 2021).
    They are written over ``room``, which must have two tickets for each node. Returns the number of tickets.
    """
    total, n_tickets = 0.0, 0
    for node in room.nodes:
        total += visits[node]
    for node in room.nodes:
        held = 1 + len(room.nodes) * int(visits[node]) // max(int(total), 1)
        room.tickets[n_tickets : n_tickets + held] = node
        room.log_chances[node], n_tickets = held, n_tickets + held
    for node in room.nodes:
        room.log_chances[node] = np.log(room.log_chances[node] / n_tickets)
    return n_tickets


@helper
def list_winners(pool: Lottery, on: Mask, n_listed: int, flipped: Indices) -> int:
    """Bring the list up to date after these nodes have flipped. Returns its length."""
    n_on = 0
    for node in pool.winners[:n_listed]:
        if on[node]:
            pool.winners[n_on], n_on = node, n_on + 1
    for node in flipped:
        if on[node] and pool.log_chances[node] > -np.inf:
            pool.winners[n_on], n_on = node, n_on + 1
    return n_on


@helper
def _overlapping(graph: FlatGraph, group_node: int, rng: np.random.Generator) -> tuple[int, float]:
    """A group of a random member of this one, and the log ratio of the reverse choice's probability to this one's."""
    members = graph.members[span(graph.member_starts, group_node - graph.n_variables)]
    groups = graph.memberships[span(graph.membership_starts, members[random_index(len(members), rng)])]
    other = groups[random_index(len(groups), rng)]
    return graph.n_variables + other, np.log(len(members) / len(graph.members[span(graph.member_starts, other)]))


@helper
def birth_death_or_swap(
    graph: FlatGraph, state: SupportState, move: Move, pool: Lottery, n_on: int, rng: np.random.Generator
) -> float:
    """A node leaves at random from the ``n_on`` winners. One joins by the lottery, or by overlapping the leaver."""
    kind, nodes = random_index(4, rng), pool.nodes
    one_leaves, one_joins = kind != _BIRTH, kind != _DEATH
    if one_leaves and n_on == 0:
        return -np.inf
    leaving = pool.winners[random_index(n_on, rng)] if one_leaves else -1
    if kind == _OVERLAPPING_SWAP and nodes[0] >= graph.n_variables:
        joining, log_ratio = _overlapping(graph, leaving, rng)
    else:
        joining = pool.tickets[random_index(len(pool.tickets), rng)] if one_joins else -1
        log_ratio = pool.log_chances[leaving] if one_leaves else 0.0
        log_ratio -= pool.log_chances[joining] if one_joins else 0.0
    if one_joins and state.on[joining]:
        return -np.inf
    for node in (leaving, joining):
        if node >= 0:
            log_ratio += flip(graph, state, move, node)
    log_ratio += redraw_downstream(graph, state, move, rng)
    then_on = n_on
    for node in move.nodes[: move.counters[N_NODES]]:
        if pool.log_chances[node] > -np.inf:
            then_on += 1 if state.on[node] else -1
    return log_ratio + np.log((n_on if one_leaves else 1) / (then_on if one_joins else 1))


@helper
def turn_over(graph: FlatGraph, state: SupportState, move: Move, nodes: Indices, rng: np.random.Generator) -> float:
    """Flip each of these nodes. The move is its own reverse."""
    log_ratio = 0.0
    for node in nodes:
        log_ratio += flip(graph, state, move, node)
    return log_ratio + redraw_downstream(graph, state, move, rng)


@helper
def redraw_groups(graph: FlatGraph, state: SupportState, rng: np.random.Generator) -> None:
    """Draw each group given the variables, which a leak lets stay as they are. The data do not come into it."""
    for node in graph.group_nodes:
        factors, change = graph.feeds[span(graph.feed_starts, node)], -1 if state.on[node] else 1
        log_odds, last_ratio, log_ratio = change * state.bias[node], 1.0, 0.0
        for factor in factors:
            count = state.counts[factor]
            if (count >= graph.opens_at[factor]) != (count + change >= graph.opens_at[factor]):
                before, after = p_target(graph, state, factor, count), p_target(graph, state, factor, count + change)
                ratio = after / before if state.on[graph.target[factor]] else (1 - after) / (1 - before)
                if ratio != last_ratio:
                    last_ratio, log_ratio = ratio, np.log(ratio)
                log_odds += log_ratio
        if rng.random() * (1 + np.exp(-log_odds)) < 1:
            state.on[node] = not state.on[node]
            for factor in factors:
                state.counts[factor] += change
    state.gaussian.work[0] += 20 * len(graph.feeds)
