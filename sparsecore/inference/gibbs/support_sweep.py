"""One sweep of the sampler for a binary prior.

1. Under a leak, each group given the variables. The rates (``rate_moves`` or ``exchange``), and then the slab and
   the noise.
2. Births, deaths and swaps of variables and groups, and turning over single members or whole groups
   (``support_moves``). The two scales follow these (``scale_moves``).
3. Slots that choose among all the candidate variables (``slot_moves``).
4. β, and given it each candidate in turn, and then the noise or the probit's hidden responses.

Only the last step conditions on β. Under a probit with few rows, the moves on the rates and the groups carry the hidden
responses with them (``quantiles``).
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper, sampler_entry
from sparsecore.inference.gibbs.algebra import add_scaled, span
from sparsecore.inference.gibbs.exchange import exchange
from sparsecore.inference.gibbs.linear_model import Data
from sparsecore.inference.gibbs.marginal_likelihood import (
    draw_coefficients,
    factorise,
    find_residual,
    rebuild,
    try_switching,
)
from sparsecore.inference.gibbs.metropolis import random_index
from sparsecore.inference.gibbs.probit import (
    draw_hidden,
    hold_quantiles,
    project_hidden,
    redraw_length,
    release_quantiles,
    update_hidden,
)
from sparsecore.inference.gibbs.rate_moves import centre_singleton_rate, draw_rate, move_with_states
from sparsecore.inference.gibbs.references import by_reference
from sparsecore.inference.gibbs.sampler import Statistics
from sparsecore.inference.gibbs.scale_moves import draw_noise, hold_misfit, release_misfit, update_scales
from sparsecore.inference.gibbs.slot_moves import Candidates, redraw_singly, refill_slots
from sparsecore.inference.gibbs.support_moves import (
    Lottery,
    birth_death_or_swap,
    list_winners,
    redraw_groups,
    reshare,
    turn_over,
)
from sparsecore.inference.gibbs.support_state import FlatGraph, SupportState
from sparsecore.inference.gibbs.transaction import N_NODES, Move, finish, p_target, set_variances

_MOST_MOVES = 60  # of each kind in a sweep
# While a probit's quantiles are held, each move costs the cube of the number of rows.
_MOST_PROBIT_ROWS, _MOST_PROBIT_MOVES = 150, 16


class Ends(NamedTuple):
    """The state at the end of each record, a row each. They must start at zero."""

    draws: Floats  # β, and then whether each group is on
    sizes: Floats
    scales: Floats
    rates: Floats


@helper
def _accept_or_undo(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, log_ratio: float, rng: np.random.Generator
) -> bool:
    """Finish the move in progress. ``log_ratio`` has all but the Bayes factor."""
    switched = move.variables[: set_variances(graph, data, state, move)]
    threshold = -rng.standard_exponential() - log_ratio
    accepted = threshold < np.inf and try_switching(data, state.gaussian, switched, threshold)
    finish(graph, data, state, move, accepted)
    return accepted


@helper
def _draw_lottery(
    graph: FlatGraph, data: Data, state: SupportState, move: Move, choices: Lottery, most: int, rng: np.random.Generator
) -> None:
    n_on = list_winners(choices, state.on, 0, choices.nodes)
    # A probit's sweep is costly anyway, and its groups are the slowest to mix.
    n_moves = len(choices.nodes) + 4 if len(data.signs) else max(len(choices.nodes), 8)
    for _ in range(min(2 * len(choices.nodes), n_moves, most)):
        log_ratio = birth_death_or_swap(graph, state, move, choices, n_on, rng)
        flipped = move.nodes[: move.counters[N_NODES]]
        if _accept_or_undo(graph, data, state, move, log_ratio, rng):
            n_on = list_winners(choices, state.on, n_on, flipped)


@helper
def _list_candidates(graph: FlatGraph, state: SupportState, among: Indices, pool: Candidates) -> int:
    """The variables that may be on or off as the groups stand, and that nothing depends on. Returns how many."""
    count, last_p_on, gate_odds = 0, 0.5, 0.0
    for variable in among:
        factor = graph.source[variable]
        p_on = 0.5 if factor < 0 else p_target(graph, state, factor, state.counts[factor])
        if 0 < p_on < 1 and graph.feed_starts[variable] == graph.feed_starts[variable + 1]:
            if p_on != last_p_on:
                last_p_on, gate_odds = p_on, np.log(p_on / (1 - p_on))
            pool.variables[count], pool.log_odds[count], count = variable, state.bias[variable] + gate_odds, count + 1
    return count


@helper
def _note_end(graph: FlatGraph, state: SupportState, ends: Ends, record: int) -> None:
    gaussian = state.gaussian
    for variable in range(graph.n_variables):
        ends.draws[record, variable] = gaussian.beta[variable]
        ends.sizes[record] += gaussian.relative_var[variable] != 0
    for group in range(len(graph.group_nodes)):
        ends.draws[record, graph.n_variables + group] = state.on[graph.group_nodes[group]]
    add_scaled(ends.scales[record], 1.0, gaussian.scales)
    add_scaled(ends.rates[record], 1.0, state.rates)


@helper
def _sweep(
    graph: FlatGraph,
    data: Data,
    state: SupportState,
    move: Move,
    pool: Candidates,
    group_lottery: Lottery,
    variable_lottery: Lottery,
    on_total: Floats,
    mean_total: Floats,
    rng: np.random.Generator,
) -> None:
    gaussian = state.gaussian
    is_held = 0 < len(data.signs) <= _MOST_PROBIT_ROWS and len(data.basis) == 0
    most_moves = _MOST_PROBIT_MOVES if is_held else _MOST_MOVES
    if graph.has_leak:
        redraw_groups(graph, state, rng)
    if is_held:
        hold_quantiles(data, gaussian)
    elif len(data.signs):
        project_hidden(data, gaussian)
    if len(state.rates):
        rebuild(data, gaussian)
        log_density = factorise(data, gaussian)
        for which in range(len(state.rates)):
            if which == graph.singleton_rate:
                centre_singleton_rate(graph, state)
            if not graph.is_conjugate[which]:
                exchange(graph, data, state, move, which, rng)
                continue
            draw_rate(graph, state, which, rng)
            for _ in range((3 if is_held else 2) if graph.rate_moves_states[which] else 0):
                log_density = move_with_states(graph, data, state, move, which, log_density, rng)
    rebuild(data, gaussian)
    update_scales(data, gaussian, rng)
    hold_misfit(data, gaussian)
    _draw_lottery(graph, data, state, move, group_lottery, most_moves, rng)
    if is_held:
        release_quantiles(data, gaussian)
        rebuild(data, gaussian)
        update_scales(data, gaussian, rng)

    _draw_lottery(graph, data, state, move, variable_lottery, most_moves, rng)
    count = _list_candidates(graph, state, data.optional, pool)
    for _ in range(min(count, most_moves // 2) if graph.selects_groups else min(graph.n_groups, most_moves // 6)):
        if graph.selects_groups:
            nodes = pool.variables[random_index(count, rng) :][:1]
        else:  # strong ties within a group hold single variables in place
            nodes = graph.members[span(graph.member_starts, random_index(graph.n_groups, rng))]
        if len(nodes) <= len(gaussian.y):
            _accept_or_undo(graph, data, state, move, turn_over(graph, state, move, nodes, rng), rng)

    # A variable between a gate and a tally is neither a root nor a candidate, so only this moves it alone.
    is_between = graph.selects_groups and graph.feed_starts[graph.n_variables] > 0
    for _ in range(min(len(data.optional), 5 * most_moves) if is_between else 0):
        nodes = data.optional[random_index(len(data.optional), rng) :][:1]
        _accept_or_undo(graph, data, state, move, turn_over(graph, state, move, nodes, rng), rng)

    release_misfit(data, gaussian)
    redraw_length(data, gaussian, rng)
    if count > 2 * len(pool.shortlist) and rng.random() >= pool.share_for_all:
        refill_slots(data, gaussian, pool, _list_candidates(graph, state, pool.shortlist, pool), rng)
        for variable in pool.shortlist:
            state.on[variable] = gaussian.relative_var[variable] > 0
        _list_candidates(graph, state, data.optional, pool)
    else:
        refill_slots(data, gaussian, pool, count, rng)
    if len(data.signs) and not len(data.basis):
        update_hidden(data, gaussian, rng)
    draw_coefficients(data, gaussian, mean_total, rng)
    find_residual(data, gaussian, gaussian.work_row)
    redraw_singly(data, gaussian, pool, count, on_total, rng)
    for variable in pool.variables[:count]:
        state.on[variable] = gaussian.relative_var[variable] > 0
    if len(data.signs):
        draw_hidden(data, gaussian, rng)
    else:
        draw_noise(data, gaussian, gaussian.work_row, rng)


@sampler_entry
def advance(
    graph: FlatGraph,
    data: Data,
    state: SupportState,
    move: Move,
    pool: Candidates,
    lotteries: tuple[Lottery, Lottery],
    visits: Floats,
    n_sweeps: int,
    totals: Statistics,
    ends: Ends,
    rng: np.random.Generator,
) -> None:
    """Run this many sweeps for each row of ``totals``, adding their statistics to it.

    One call makes many records, since on a small problem a call costs more than a sweep.
    """
    graph, data, state = by_reference(graph), by_reference(data), by_reference(state)
    gaussian, move, pool = state.gaussian, by_reference(move), by_reference(pool)
    room, variable_lottery = lotteries
    for record in range(len(totals.beta)):
        group_lottery = Lottery(room.nodes, room.tickets[: reshare(room, visits)], room.log_chances, room.winners)
        for _ in range(n_sweeps):
            _sweep(
                graph,
                data,
                state,
                move,
                pool,
                group_lottery,
                variable_lottery,
                totals.watched[record],
                totals.beta[record],
                rng,
            )
            for node in range(len(state.on)):
                totals.watched[record, node] += state.on[node]
            for which in range(len(gaussian.scales)):
                totals.log_scales[record, which] += np.log(gaussian.scales[which])
            add_scaled(totals.rates[record], 1.0, state.rates)
            gaussian.work[0] += 100 * (1 + len(state.rates)) * len(state.on) + 300 * len(data.signs)
        add_scaled(visits, 1.0, totals.watched[record])
        _note_end(graph, state, ends, record)
