"""Compiled Metropolis moves on the variances of a continuous prior."""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry, helper
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, span
from sparsecore.inference.gibbs.evidence import Evidence, Fit
from sparsecore.inference.gibbs.likelihood import (
    draw_coefficients,
    find_residual,
    gather,
    jump,
    tally,
    update_latent,
    update_scales,
)
from sparsecore.inference.gibbs.variance_state import (
    LARGEST,
    LOWEST,
    OF_MAX,
    OF_PRODUCT,
    OF_SUM,
    SMALLEST,
    STEP,
    Mixture,
    Variances,
)


@helper
def _looked_up(table: Floats, at: float) -> float:
    place = (at - LOWEST) / STEP
    node = min(max(int(place), 0), len(table) - 2)
    return table[node] + (place - node) * (table[node + 1] - table[node])


@helper
def _log_prior(mixture: Mixture, table: Floats, at: float) -> float:
    return _looked_up(table, at) if mixture.lowest <= at <= mixture.highest else -np.inf


@helper
def _variance(mixture: Mixture, state: Variances, variable: int) -> float:
    first, end, taken = mixture.holder_starts[variable], mixture.holder_starts[variable + 1], 0.0
    if mixture.role <= SMALLEST and end > first:
        taken = state.groups[mixture.holders[first]]
        for k in range(first + 1, end):
            scale = state.groups[mixture.holders[k]]
            taken = max(taken, scale) if mixture.role == LARGEST else min(taken, scale)
    return np.exp(state.own[variable] + taken)


@helper
def _potential(mixture: Mixture, state: Variances, group: int) -> float:
    members, total, largest, logs = mixture.members[span(mixture.member_starts, group)], 0.0, 0.0, 0.0
    for variable in members:
        total, largest, logs = total + state.z[variable], max(largest, state.z[variable]), logs + state.own[variable]
    if mixture.role in (OF_MAX, OF_SUM, OF_PRODUCT):
        combined = logs if mixture.role == OF_PRODUCT else np.log(total if mixture.role == OF_SUM else largest)
        return _looked_up(mixture.group_tables[0], combined)
    spread = 0.0
    for variable in members:
        spread += (state.z[variable] - total / len(members)) ** 2
    return -mixture.stiffness * spread * len(members) / max(len(members) - 1, 1)


@helper
def _accepts(mixture: Mixture, state: Variances, moved: Indices, gain: float, rng: np.random.Generator) -> bool:
    """Decide a move that has changed these variances, given all of its gain but the groups' potentials."""
    n_touched = 0
    for variable in moved[: len(moved) * (mixture.role > SMALLEST)]:
        for group in mixture.holders[span(mixture.holder_starts, variable)]:
            if np.isnan(state.proposed[group]):
                state.proposed[group], state.touched[n_touched] = _potential(mixture, state, group), group
                gain, n_touched = gain + state.proposed[group] - state.groups[group], n_touched + 1
    accepted = gain > -rng.standard_exponential()
    for group in state.touched[:n_touched]:
        if accepted:
            state.groups[group] = state.proposed[group]
        state.proposed[group] = np.nan
    return accepted


@helper
def _move_variable(
    mixture: Mixture, evidence: Evidence, fit: Fit, state: Variances, alone: Indices, rng: np.random.Generator
) -> None:
    """Move one variance with its coefficient integrated out, then redraw the coefficient."""
    variable = alone[0]
    column, unit = evidence.columns[variable], evidence.slab_share[variable] * fit.scales[0]
    precision = evidence.squares[variable] / fit.scales[1]
    shift = dot(column, state.residual) / fit.scales[1] + precision * fit.draw[variable]
    own, z, step = state.own[variable], state.z[variable], 3 * rng.standard_normal()
    if mixture.stiffness > 0:
        step = jump(rng)
    state.own[variable], state.z[variable] = own + step, z * np.exp(step)
    kept, moved_kept = 1 / (1 + unit * z * precision), 1 / (1 + unit * state.z[variable] * precision)
    gain = 0.5 * (shift**2 * unit * (state.z[variable] * moved_kept - z * kept) + np.log(moved_kept / kept))
    gain += _log_prior(mixture, mixture.own_table, own + step) - _log_prior(mixture, mixture.own_table, own)
    if _accepts(mixture, state, alone, gain, rng):
        kept = moved_kept
    else:
        state.own[variable], state.z[variable] = own, z
    spread = unit * state.z[variable] * kept
    drawn = shift * spread + np.sqrt(spread) * rng.standard_normal()
    add_scaled(state.residual, fit.draw[variable] - drawn, column)
    fit.draw[variable] = drawn


@helper
def _move_group(
    mixture: Mixture, evidence: Evidence, fit: Fit, state: Variances, group: int, rng: np.random.Generator
) -> None:
    """Move a group's variances together. Coefficients that the data do not hold in place stretch with them."""
    members = mixture.members[span(mixture.member_starts, group)]
    step, has_scale, gain = jump(rng), mixture.role <= SMALLEST, 0.0
    if has_scale:
        table, scale = mixture.group_tables[mixture.table_of[group]], state.groups[group]
        gain = _log_prior(mixture, table, scale + step) - _log_prior(mixture, table, scale)
        state.groups[group] = scale + step
    change = fit.spare_row
    clear(change)
    for variable in members:
        if not has_scale:
            gain -= _log_prior(mixture, mixture.own_table, state.own[variable])
            state.own[variable] += step
            gain += _log_prior(mixture, mixture.own_table, state.own[variable])
        state.moved_z[variable], state.z[variable] = state.z[variable], _variance(mixture, state, variable)
        unit, precision = evidence.slab_share[variable] * fit.scales[0], evidence.squares[variable] / fit.scales[1]
        before, after = unit * state.moved_z[variable], unit * state.z[variable]
        held = (1 + before * precision) / (1 + after * precision)
        state.moved_draw[variable] = fit.draw[variable] * np.sqrt(held * after / before)
        gain += 0.5 * (np.log(held) + fit.draw[variable] ** 2 / before * (1 - held))
        add_scaled(change, fit.draw[variable] - state.moved_draw[variable], evidence.columns[variable])
    gain -= (dot(change, state.residual) + 0.5 * dot(change, change)) / fit.scales[1]
    if _accepts(mixture, state, members, gain, rng):
        add_scaled(state.residual, 1.0, change)
        for variable in members:
            fit.draw[variable] = state.moved_draw[variable]
        return
    if has_scale:
        state.groups[group] -= step
    for variable in members:
        state.z[variable] = state.moved_z[variable]
        state.own[variable] -= 0.0 if has_scale else step


@helper
def _trade(mixture: Mixture, state: Variances, group: int, rng: np.random.Generator) -> None:
    """Move a group's scale, and its members' own parts the other way, so that no variance changes."""
    members, step = mixture.members[span(mixture.member_starts, group)], jump(rng)
    table, scale = mixture.group_tables[mixture.table_of[group]], state.groups[group]
    gain = _log_prior(mixture, table, scale + step) - _log_prior(mixture, table, scale)
    state.groups[group] = scale + step
    for variable in members:
        state.moved_z[variable] = state.own[variable] + np.log(state.z[variable] / _variance(mixture, state, variable))
        gain += _log_prior(mixture, mixture.own_table, state.moved_z[variable])
        gain -= _log_prior(mixture, mixture.own_table, state.own[variable])
    if gain > -rng.standard_exponential():
        for variable in members:
            state.own[variable] = state.moved_z[variable]
    else:
        state.groups[group] = scale


@entry
def advance(
    mixture: Mixture,
    evidence: Evidence,
    fit: Fit,
    state: Variances,
    n_sweeps: int,
    totals: Floats,
    rng: np.random.Generator,
) -> None:
    n_variables, n_groups = len(fit.draw), len(state.groups)
    for _ in range(n_sweeps):
        for variable in range(n_variables):
            state.z[variable] = _variance(mixture, state, variable)
            fit.share[variable] = evidence.slab_share[variable] * state.z[variable]
        for group in range(n_groups * (mixture.role > SMALLEST)):
            state.groups[group] = _potential(mixture, state, group)
        gather(evidence, fit)
        update_scales(evidence, fit, rng)
        if len(evidence.signs):
            if len(evidence.basis):
                draw_coefficients(evidence, fit, state.moved_draw, rng)
            update_latent(evidence, fit, rng)
        draw_coefficients(evidence, fit, totals[2 * n_variables :], rng)
        tally(evidence, fit, totals)
        find_residual(evidence, fit, state.residual)
        for k in range(len(evidence.optional) * (len(mixture.own_table) > 0)):
            _move_variable(mixture, evidence, fit, state, evidence.optional[k : k + 1], rng)
        for group in range(n_groups):
            for _ in range(2):
                _move_group(mixture, evidence, fit, state, group, rng)
            if mixture.role <= SMALLEST and len(mixture.own_table):
                _trade(mixture, state, group, rng)
