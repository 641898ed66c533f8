"""Compiled Metropolis moves on the support."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.compiling import entry, helper
from sparsecore.inference.gibbs.evidence import Evidence
from sparsecore.inference.gibbs.likelihood import draw_coefficients, gather, try_changes, update_latent, update_scales
from sparsecore.inference.gibbs.support_state import Chain, Network

_MOST_MOVES = 60


class Scratch(NamedTuple):
    """What a move has touched, so that it can be scored and undone."""

    nodes: Indices
    factors: Indices
    variables: Indices
    old_count: Indices  # -1 for a factor that is untouched
    moved: Mask
    used: Indices  # nodes touched, factors touched, and work done so far


def scratch_for(network: Network) -> Scratch:
    n_nodes, n_factors = len(network.source), len(network.target)
    nodes, factors, variables, used = (np.zeros(n, dtype=np.intp) for n in (n_nodes, n_factors, n_nodes, 3))
    return Scratch(nodes, factors, variables, np.full(n_factors, -1), np.zeros(n_nodes, dtype=bool), used)


@helper
def _chance(network: Network, chain: Chain, factor: int, count: int) -> float:
    if network.opens_at[factor] == 0:
        return 1.0 if count > 0 else 0.0
    return chain.chance[factor] if count >= network.opens_at[factor] else 0.0


@helper
def _log_tally(network: Network, factor: int, count: int) -> float:
    size = network.size[factor]
    return (
        -np.inf
        if count > network.cap[factor]
        else -network.coupling[factor] * count * (size - count) / max(size - 1, 1)
    )


@helper
def _touch(chain: Chain, scratch: Scratch, factor: int) -> None:
    if scratch.old_count[factor] < 0:
        scratch.old_count[factor] = chain.counts[factor]
        scratch.factors[scratch.used[1]] = factor
        scratch.used[1] += 1


@helper
def _flip(network: Network, chain: Chain, scratch: Scratch, node: int) -> float:
    chain.on[node] = not chain.on[node]
    scratch.nodes[scratch.used[0]], scratch.moved[node] = node, True
    scratch.used[0] += 1
    change = 1 if chain.on[node] else -1
    if network.source[node] >= 0:
        _touch(chain, scratch, network.source[node])
    for k in range(network.feed_starts[node], network.feed_starts[node + 1]):
        _touch(chain, scratch, network.feeds[k])
        chain.counts[network.feeds[k]] += change
    return change * chain.bias[node]


@helper
def _follow_through(network: Network, chain: Chain, scratch: Scratch, rng: np.random.Generator) -> float:
    """Redraw from the prior each target whose chance has changed; those draws cancel in the acceptance ratio."""
    gain, level, deeper = 0.0, 0, True
    while deeper:
        deeper, k = False, 0
        while k < scratch.used[1]:
            factor = scratch.factors[k]
            k += 1
            deeper = deeper or network.level[factor] > level
            if network.level[factor] != level:
                continue
            old, new, target = scratch.old_count[factor], chain.counts[factor], network.target[factor]
            before, after = _chance(network, chain, factor, old), _chance(network, chain, factor, new)
            if network.opens_at[factor] == 0:
                gain += _log_tally(network, factor, new) - _log_tally(network, factor, old)
            if scratch.moved[target]:
                gain += np.log(after / (1 - before) if chain.on[target] else (1 - after) / before)
            elif before != after and (rng.random() < after) != chain.on[target]:
                gain += _flip(network, chain, scratch, target)
        level += 1
    return gain


@helper
def _settle(
    network: Network, evidence: Evidence, chain: Chain, scratch: Scratch, gain: float, rng: np.random.Generator
) -> None:
    """Accept the move, given everything but the likelihood in ``gain``, or undo it."""
    n_changed = 0
    for k in range(scratch.used[0]):
        node = scratch.nodes[k]
        if node < network.n_variables:
            scratch.variables[n_changed], chain.fit.share[node] = node, chain.on[node] * evidence.slab_share[node]
            n_changed += 1
    accepted = False
    if gain > -np.inf:
        accepted = try_changes(evidence, chain.fit, scratch.variables[:n_changed], -rng.standard_exponential() - gain)
        scratch.used[2] += n_changed * len(chain.fit.y) ** 2
    scratch.used[2] += 5000 + 200 * scratch.used[1]
    for k in range(scratch.used[0]):
        node = scratch.nodes[k]
        scratch.moved[node], chain.on[node] = False, chain.on[node] == accepted
        if node < network.n_variables:
            chain.fit.share[node] = chain.on[node] * evidence.slab_share[node]
    for k in range(scratch.used[1]):
        factor = scratch.factors[k]
        if not accepted:
            chain.counts[factor] = scratch.old_count[factor]
        scratch.old_count[factor] = -1
    scratch.used[0] = scratch.used[1] = 0


@helper
def _count_on(on: Mask, pool: Indices) -> int:
    total = 0
    for node in pool:
        total += on[node]
    return total


@helper
def _below(limit: int, rng: np.random.Generator) -> int:
    return int(rng.random() * limit)


@helper
def _pick(on: Mask, pool: Indices, wanted: bool, rng: np.random.Generator) -> int:
    while True:
        node = pool[_below(len(pool), rng)]
        if on[node] == wanted:
            return node


@helper
def _overlapping(network: Network, group_node: int, rng: np.random.Generator) -> tuple[int, float]:
    """A group of a random member of this one, and the log ratio of the chances of that choice and its reverse."""
    starts, group = network.member_starts, group_node - network.n_variables
    variable = network.members[starts[group] + _below(starts[group + 1] - starts[group], rng)]
    other = network.holders[
        network.holder_starts[variable]
        + _below(network.holder_starts[variable + 1] - network.holder_starts[variable], rng)
    ]
    return network.n_variables + other, np.log(
        (starts[group + 1] - starts[group]) / (starts[other + 1] - starts[other])
    )


@helper
def _births_deaths_and_swaps(
    network: Network, evidence: Evidence, chain: Chain, scratch: Scratch, pool: Indices, rng: np.random.Generator
) -> None:
    """Few are on, so choosing among those that are is far more useful than choosing among all."""
    n_on = _count_on(chain.on, pool)
    for _ in range(min(2 * len(pool), _MOST_MOVES)):
        # A birth, a death, a swap at random, or, half the time, a swap with an overlapping group.
        kind = min(_below(6, rng), 3)
        dies, born, n_off = kind != 0, kind != 1, len(pool) - n_on
        if (dies and n_on == 0) or (born and n_off == 0):
            continue
        leaving = _pick(chain.on, pool, True, rng) if dies else -1
        nearby = kind == 3 and pool[0] >= network.n_variables
        joining, gain = (
            _overlapping(network, leaving, rng) if nearby else (_pick(chain.on, pool, False, rng) if born else -1, 0.0)
        )
        if nearby and chain.on[joining]:
            continue
        for node in (leaving, joining):
            if node >= 0:
                gain += _flip(network, chain, scratch, node)
        gain += _follow_through(network, chain, scratch, rng)
        then_on = n_on
        for k in range(scratch.used[0]):
            if pool[0] <= scratch.nodes[k] <= pool[-1]:
                then_on += 1 if chain.on[scratch.nodes[k]] else -1
        forward = (n_on if dies else 1) * (n_off if born and not nearby else 1)
        backward = (then_on if born else 1) * (len(pool) - then_on if dies and not nearby else 1)
        _settle(network, evidence, chain, scratch, gain + np.log(forward / backward), rng)
        if chain.on[joining] if born else not chain.on[leaving]:
            n_on = then_on


@helper
def _update_support(
    network: Network, evidence: Evidence, chain: Chain, scratch: Scratch, rng: np.random.Generator
) -> None:
    _births_deaths_and_swaps(network, evidence, chain, scratch, network.roots, rng)
    if network.selects_groups:
        _births_deaths_and_swaps(network, evidence, chain, scratch, network.group_nodes, rng)
        for variable in range(network.n_variables):
            factor = network.source[variable]
            # Skipping some at random stops a variable with no evidence from merely alternating.
            if factor >= 0 and 0 < _chance(network, chain, factor, chain.counts[factor]) < 1 and rng.random() < 0.7:
                gain = _flip(network, chain, scratch, variable) + _follow_through(network, chain, scratch, rng)
                _settle(network, evidence, chain, scratch, gain, rng)
        return
    # Strong ties within a group hold single variables in place, so whole groups are turned over too.
    for _ in range(min(network.n_groups, _MOST_MOVES // 6)):
        group, gain = _below(network.n_groups, rng), 0.0
        members = network.members[network.member_starts[group] : network.member_starts[group + 1]]
        if len(members) <= len(chain.fit.y):
            for variable in members:
                gain += _flip(network, chain, scratch, variable)
            _settle(network, evidence, chain, scratch, gain + _follow_through(network, chain, scratch, rng), rng)


@helper
def _update_rate(network: Network, chain: Chain, which: int, rng: np.random.Generator) -> None:
    n_on = n_tried = 0
    for node in range(len(chain.on)):
        if network.node_rate[node] == which:
            n_on, n_tried = n_on + chain.on[node], n_tried + 1
    for factor in range(len(chain.counts)):
        if network.gate_rate[factor] == which and chain.counts[factor] >= network.opens_at[factor]:
            n_on, n_tried = n_on + chain.on[network.target[factor]], n_tried + 1
    odds = rng.standard_gamma(1.0 + n_on) / rng.standard_gamma(network.rate_prior[which] + n_tried - n_on)
    log_odds = min(max(np.log(odds), -27.0), 27.0)
    chain.rates[which] = 1 / (1 + np.exp(-log_odds))
    for node in range(len(chain.on)):
        if network.node_rate[node] == which:
            chain.bias[node] = log_odds
    for factor in range(len(chain.counts)):
        if network.gate_rate[factor] == which:
            chain.chance[factor] = chain.rates[which]


@entry
def advance(
    network: Network,
    evidence: Evidence,
    chain: Chain,
    scratch: Scratch,
    n_sweeps: int,
    totals: Floats,
    rng: np.random.Generator,
) -> None:
    """Run sweeps, adding to ``totals`` each one's states, coefficient means, log scales and rates, in that order."""
    n_nodes, fit = len(chain.on), chain.fit
    after_means = n_nodes + network.n_variables
    for _ in range(n_sweeps):
        for which in range(len(chain.rates)):
            _update_rate(network, chain, which, rng)
        gather(evidence, fit)
        update_scales(evidence, fit, rng)
        _update_support(network, evidence, chain, scratch, rng)
        draw_coefficients(evidence, fit, totals[n_nodes:after_means], rng)
        if len(evidence.signs):
            update_latent(evidence, fit, rng)
        n_on = 0
        for node in range(n_nodes):
            totals[node] += chain.on[node]
            n_on += chain.on[node]
        for k in range(2):
            totals[after_means + k] += np.log(fit.scales[k])
        for k in range(len(chain.rates)):
            totals[after_means + 2 + k] += chain.rates[k]
        scratch.used[2] += (3 * len(fit.y) + n_on) * len(fit.y) ** 2 + 100 * n_nodes + 300 * len(evidence.signs)
