"""Gibbs steps that choose among all the candidate variables at once, which single flips cannot do among near-copies.

The variables that are on each fill a slot, and a Poisson(λ) number of empty slots is added. Given the other slots,
one slot is then empty with weight λ, or holds variable j with weight (prior odds of j) × (Bayes factor of j). That is
an exact conditional, like the single-effect step of SuSiE (Wang, Sarkar, Carbonetto and Stephens, 2020) but with the
other effects integrated out. A slot can therefore jump straight to any copy of its variable.

All the Bayes factors follow from c_j = x_jᵀK⁻¹x_j and g_j = x_jᵀK⁻¹y (Tipping and Faul, 2003). Adding a variable to
the active set lowers c_j by e_j² and g_j by e_j w, where e is its row of L⁻¹X_SᵀX / noise.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.active_set import append, rotate_to_end, solve_transposed
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, root
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.marginal_likelihood import factorise, rebuild
from sparsecore.inference.gibbs.metropolis import random_index

_EMPTY_SLOTS = 2.0  # λ
_MOST_SLOTS, _MOST_VISITS = 100, 12
_EMPTY = -1
_FEW_COLUMNS, _GREEDY_STEPS = 300, 10
_MOST_SINGLE_WORK = 1e5


class Candidates(NamedTuple):
    """The variables that are independent under the prior, given the groups. Other arrays follow their order."""

    variables: Indices
    log_odds: Floats
    curvature: Floats
    gradient: Floats
    weights: Floats
    spreads: Floats
    overlaps: Floats  # e, for the variable that was last added or removed
    slots: Indices  # the place among the candidates of each slot's variable
    share_for_all: float  # of the sweeps. In the others the slots choose only among the shortlist.
    shortlist: Indices


def shortlisted(data: Data) -> Indices:
    """Among many columns, those that go with y, or with what is left of it at some step of a greedy fit.

    A list that depends only on the data leaves the chain's limit as it is.
    """
    if len(optional := data.optional) <= _FEW_COLUMNS:
        return optional[:0]
    lengths, relevance = np.sqrt(data.squares + 1e-300), np.zeros(len(data.squares))
    residual, chosen = data.response, []
    for _ in range(_GREEDY_STEPS):
        cosines = np.abs(data.columns @ residual) / lengths / (np.linalg.norm(residual) or 1)
        relevance = np.maximum(relevance, cosines)
        chosen.append(cosines.argmax())
        basis = np.linalg.qr(data.columns[chosen].T).Q
        residual = data.response - basis @ (data.response @ basis)
    return np.sort(optional[np.argsort(-relevance[optional])[: 250 + len(optional) // 50]])


def room_for_candidates(data: Data, shortlist: Indices, *, are_alike: bool) -> Candidates:
    """The slots are most of a sweep's cost, so they seldom look at every column.

    Among many columns, they mostly look at the shortlist. Among a few that are not alike, cheaper moves do most of
    their work.
    """
    share = max(_FEW_COLUMNS / len(data.optional), 0.1) if len(shortlist) else 1.0 if are_alike else 0.1
    variables, slots = np.zeros(len(data.squares), np.intp), np.zeros(_MOST_SLOTS, np.intp)
    log_odds, curvature, gradient, weights, spreads, overlaps = np.zeros((6, len(data.squares)))
    return Candidates(variables, log_odds, curvature, gradient, weights, spreads, overlaps, slots, share, shortlist)


@helper
def _count_empty(rng: np.random.Generator) -> int:
    """A Poisson draw, as the arrivals before time λ. NumPy's own allocates, which these kernels may not."""
    count, time = 0, rng.standard_exponential()
    while time < _EMPTY_SLOTS:
        count, time = count + 1, time + rng.standard_exponential()
    return count


@helper
def _find_overlaps(data: Data, gaussian: Gaussian, pool: Candidates, count: int, place: int) -> None:
    """e, for adding the active variable at ``place`` to those before it."""
    active, shares, overlaps = gaussian.active, gaussian.work_row[: place + 1], pool.overlaps[:count]
    clear(shares)
    shares[place] = 1 / gaussian.scales[NOISE]
    solve_transposed(active, shares)
    if len(data.gram) and 6 * count > len(pool.weights):
        # Whole rows are added several entries at a time.
        clear(pool.weights)
        for a in range(place + 1):
            add_scaled(pool.weights, shares[a], data.gram[active.variables[a]])
        for j in range(count):
            overlaps[j] = pool.weights[pool.variables[j]]
    elif len(data.gram):
        clear(overlaps)
        for a in range(place + 1):
            row = data.gram[active.variables[a]]
            for j in range(count):
                overlaps[j] += shares[a] * row[pool.variables[j]]
    else:
        clear(gaussian.dual)
        for a in range(place + 1):
            add_scaled(gaussian.dual, shares[a], data.columns[active.variables[a]])
        for j in range(count):
            overlaps[j] = dot(data.columns[pool.variables[j]], gaussian.dual)
    gaussian.work[0] += count * (4 * place + 8 if len(data.gram) else len(gaussian.y))


@helper
def _account_for(pool: Candidates, count: int, whitened: float, sign: float) -> None:
    """Update c and g for adding the variable whose overlaps were last found. A sign of −1 removes it."""
    for j in range(count):
        pool.curvature[j] -= sign * pool.overlaps[j] ** 2
        pool.gradient[j] -= sign * pool.overlaps[j] * whitened


@helper
def _draw_slot(data: Data, gaussian: Gaussian, pool: Candidates, count: int, rng: np.random.Generator) -> int:
    """A place among the candidates that are off, or _EMPTY."""
    weights, peak = pool.weights[:count], 0.0
    for j in range(count):
        variance = gaussian.scales[SLAB] * data.slab_factor[pool.variables[j]]
        spread = 1 + variance * max(pool.curvature[j], 0.0)
        weights[j], pool.spreads[j] = pool.log_odds[j] + 0.5 * variance * pool.gradient[j] ** 2 / spread, spread
        if gaussian.relative_var[pool.variables[j]] > 0:
            weights[j] = -np.inf
        peak = max(peak, weights[j])
    total = _EMPTY_SLOTS * np.exp(-peak)
    for j in range(count):
        weights[j] = np.exp(weights[j] - peak) / root(pool.spreads[j]) if weights[j] > peak - 50 else 0.0
        total += weights[j]
    gaussian.work[0] += 100 * count
    left = total * rng.random()
    for j in range(count):
        left -= weights[j]
        if left < 0:
            return j
    return _EMPTY


@helper
def refill_slots(data: Data, gaussian: Gaussian, pool: Candidates, count: int, rng: np.random.Generator) -> None:
    """Redraw some slots among the first ``count`` candidates. This changes ``relative_var`` and the active set."""
    active, noise, n_empty, n_on = gaussian.active, gaussian.scales[NOISE], _count_empty(rng), 0
    for variable in range(len(gaussian.beta)):
        if gaussian.relative_var[variable] > 0 or data.fixed_var[variable] > 0:
            n_on += 1
    # Refilling leaves this total as it is, so skipping the move when it is large does not bias the chain.
    is_wide = len(gaussian.y) < len(gaussian.beta)
    if count == 0 or n_on + n_empty > (min(_MOST_SLOTS, len(active.variables)) if is_wide else _MOST_SLOTS):
        return
    if active.size[0] < 0:
        rebuild(data, gaussian)
        factorise(data, gaussian)
    n_slots = 0
    for j in range(count):
        variable = pool.variables[j]
        pool.curvature[j], pool.gradient[j] = data.squares[variable] / noise, gaussian.projections[variable] / noise
        if gaussian.relative_var[variable] > 0:
            pool.slots[n_slots], n_slots = j, n_slots + 1
    for _ in range(n_empty):
        pool.slots[n_slots], n_slots = _EMPTY, n_slots + 1
    for place in range(active.size[0]):
        _find_overlaps(data, gaussian, pool, count, place)
        _account_for(pool, count, active.whitened[place], 1.0)

    for visit in range(min(n_slots, _MOST_VISITS)):
        chosen = visit + random_index(n_slots - visit, rng)
        held, pool.slots[chosen] = pool.slots[chosen], pool.slots[visit]
        if held != _EMPTY:
            rotate_to_end(active, pool.variables[held])
            _find_overlaps(data, gaussian, pool, count, active.size[0] - 1)
            _account_for(pool, count, active.whitened[active.size[0] - 1], -1.0)
            gaussian.relative_var[pool.variables[held]], active.size[0] = 0.0, active.size[0] - 1
        drawn = _draw_slot(data, gaussian, pool, count, rng)
        if drawn != _EMPTY:
            gaussian.relative_var[pool.variables[drawn]] = data.slab_factor[pool.variables[drawn]]
            append(data, gaussian, pool.variables[drawn])
            if drawn != held:
                _find_overlaps(data, gaussian, pool, count, active.size[0] - 1)
            _account_for(pool, count, active.whitened[active.size[0] - 1], 1.0)


@helper
def redraw_singly(
    data: Data, gaussian: Gaussian, pool: Candidates, count: int, on_total: Floats, rng: np.random.Generator
) -> None:
    """Draw candidates' states and coefficients one by one, given the other coefficients (Geweke, 1996).

    Each costs only a pass over the rows, so this is what renews a dense model. The factorisation is left out of date.
    The residual is in ``work_row``. ``on_total`` is corrected so that it counts each chance in place of its outcome.
    """
    residual, noise, first = gaussian.work_row, gaussian.scales[NOISE], random_index(count, rng)
    for step in range(min(count, max(int(_MOST_SINGLE_WORK / len(residual)), _MOST_SLOTS))):
        j = (first + step) % count
        variable = pool.variables[j]
        column, old = data.columns[variable], gaussian.beta[variable]
        variance = gaussian.scales[SLAB] * data.slab_factor[variable]
        precision = data.squares[variable] / noise + 1 / variance
        mean = (dot(column, residual) + data.squares[variable] * old) / noise / precision
        chance = 1 / (1 + root(precision * variance) * np.exp(-pool.log_odds[j] - 0.5 * precision * mean**2))
        is_on = rng.random() < chance
        on_total[variable] += chance - is_on
        gaussian.relative_var[variable] = data.slab_factor[variable] if is_on else 0.0
        gaussian.beta[variable] = mean + rng.standard_normal() / root(precision) if is_on else 0.0
        if gaussian.beta[variable] != old:
            add_scaled(residual, old - gaussian.beta[variable], column)
        gaussian.work[0] += 2 * len(residual) + 200
