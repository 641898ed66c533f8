"""Compiled Metropolis moves on the variances of a continuous prior: β_i ~ N(0, v_i), with v_i = slab · z_i.

A sweep updates the two scales with β integrated out, draws all of β at once, and then moves the log variances.
Drawing a variance given its coefficient would mix badly, since a tiny variance and a tiny coefficient hold each
other in place. So each move below changes both, or neither.

Given the other coefficients, the likelihood of β_i is exp(shift · β_i − ½ precision · β_i²), with
precision = ‖x_i‖² / noise. The share of the prior variance that the posterior keeps is then
k = 1 / (1 + v_i · precision), and the log marginal likelihood of v_i is ½ (shift² v_i k + log k).
"""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper, sampler_entry
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, span
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.marginal_likelihood import (
    draw_coefficients,
    find_residual,
    log_likelihood_change,
    rebuild,
)
from sparsecore.inference.gibbs.metropolis import accepts, random_step
from sparsecore.inference.gibbs.probit import draw_hidden, redraw_length, update_hidden
from sparsecore.inference.gibbs.references import by_reference
from sparsecore.inference.gibbs.sampler import Statistics
from sparsecore.inference.gibbs.scale_moves import draw_noise, update_scales
from sparsecore.inference.gibbs.variance_state import TabulatedPrior, VarianceState, interpolated
from sparsecore.priors.variances.terms import Coupling


@helper
def _log_prior_ratio(prior: TabulatedPrior, table: Floats, old: float, new: float) -> float:
    return interpolated(table, new) - interpolated(table, old) if prior.lowest <= new <= prior.highest else -np.inf


@helper
def _variance(prior: TabulatedPrior, state: VarianceState, variable: int) -> float:
    groups, log_scale = prior.memberships[span(prior.membership_starts, variable)], 0.0
    if prior.groups_have_scales and len(groups):
        log_scale = state.groups[groups[0]]
        for group in groups[1:]:
            other = state.groups[group]
            log_scale = max(log_scale, other) if prior.coupling == Coupling.LARGEST_SCALE else min(log_scale, other)
    return np.exp(state.own[variable] + log_scale)


@helper
def _log_potential(prior: TabulatedPrior, state: VarianceState, group: int) -> float:
    members, total, largest, log_product = prior.members[span(prior.member_starts, group)], 0.0, 0.0, 0.0
    for variable in members:
        total, largest = total + state.z[variable], max(largest, state.z[variable])
        log_product += state.own[variable]
    if prior.coupling == Coupling.SPRINGS:
        # The squared differences of all the pairs add up to |g| times the squares about the mean.
        squares = 0.0
        for variable in members:
            squares += (state.z[variable] - total / len(members)) ** 2
        return -prior.strength * squares * len(members) / max(len(members) - 1, 1)
    table = prior.group_tables[prior.table_of[group]]
    if prior.coupling == Coupling.POTENTIAL_OF_PRODUCT:
        return interpolated(table, log_product)
    return interpolated(table, np.log(total if prior.coupling == Coupling.POTENTIAL_OF_SUM else largest))


@helper
def _decide(
    prior: TabulatedPrior, state: VarianceState, moved: Indices, log_ratio: float, rng: np.random.Generator
) -> bool:
    """Whether to accept a move that has changed these variances. ``log_ratio`` has all but the groups' potentials."""
    if prior.groups_have_scales:
        return accepts(log_ratio, rng)
    n_touched, proposed = 0, state.proposed_potentials
    for variable in moved:
        for group in prior.memberships[span(prior.membership_starts, variable)]:
            if np.isnan(proposed[group]):
                proposed[group], state.touched[n_touched] = _log_potential(prior, state, group), group
                log_ratio, n_touched = log_ratio + proposed[group] - state.groups[group], n_touched + 1
    accepted = accepts(log_ratio, rng)
    for group in state.touched[:n_touched]:
        if accepted:
            state.groups[group] = proposed[group]
        proposed[group] = np.nan
    return accepted


@helper
def _move_variable(
    prior: TabulatedPrior, data: Data, gaussian: Gaussian, state: VarianceState, one: Indices, rng: np.random.Generator
) -> None:
    """Move the variance of the variable in ``one`` with its coefficient integrated out, then redraw the coefficient."""
    variable, noise = one[0], gaussian.scales[NOISE]
    column, slab = data.columns[variable], data.slab_factor[variable] * gaussian.scales[SLAB]
    precision = data.squares[variable] / noise
    shift = dot(column, state.residual) / noise + precision * gaussian.beta[variable]
    own, z, step = state.own[variable], state.z[variable], 3 * rng.standard_normal()
    if prior.strength > 0:
        step = random_step(rng)  # springs allow only short steps at large z
    state.own[variable], state.z[variable] = own + step, z * np.exp(step)
    kept, moved_kept = 1 / (1 + slab * z * precision), 1 / (1 + slab * state.z[variable] * precision)
    log_ratio = 0.5 * (shift**2 * slab * (state.z[variable] * moved_kept - z * kept) + np.log(moved_kept / kept))
    if _decide(prior, state, one, log_ratio + _log_prior_ratio(prior, prior.own_table, own, own + step), rng):
        kept = moved_kept
    else:
        state.own[variable], state.z[variable] = own, z
    posterior_var = slab * state.z[variable] * kept
    drawn = shift * posterior_var + np.sqrt(posterior_var) * rng.standard_normal()
    add_scaled(state.residual, gaussian.beta[variable] - drawn, column)
    gaussian.beta[variable] = drawn


@helper
def _step_scale(prior: TabulatedPrior, state: VarianceState, group: int, step: float) -> float:
    """Move a group's log scale, and return the log prior ratio."""
    before = state.groups[group]
    state.groups[group] += step
    return _log_prior_ratio(prior, prior.group_tables[prior.table_of[group]], before, before + step)


@helper
def _move_group(
    prior: TabulatedPrior, data: Data, gaussian: Gaussian, state: VarianceState, group: int, rng: np.random.Generator
) -> None:
    """Move a group's scale or, if it has none, all its members' variances together.

    Each coefficient is stretched as its conditional standard deviation is. One that the data hold in place hardly
    moves, and one that they do not follows its prior.
    """
    members, beta, noise = prior.members[span(prior.member_starts, group)], gaussian.beta, gaussian.scales[NOISE]
    old_z, new_beta, change, step = state.work_z, state.work_beta, gaussian.work_row, random_step(rng)
    log_ratio = _step_scale(prior, state, group, step) if prior.groups_have_scales else 0.0
    clear(change)
    for variable in members:
        if not prior.groups_have_scales:
            log_ratio += _log_prior_ratio(prior, prior.own_table, state.own[variable], state.own[variable] + step)
            state.own[variable] += step
        old_z[variable], state.z[variable] = state.z[variable], _variance(prior, state, variable)
        slab, precision = data.slab_factor[variable] * gaussian.scales[SLAB], data.squares[variable] / noise
        before, after = slab * old_z[variable], slab * state.z[variable]
        kept_ratio = (1 + before * precision) / (1 + after * precision)
        new_beta[variable] = beta[variable] * np.sqrt(kept_ratio * after / before)
        # The change in log N(β; 0, v), plus the log Jacobian of the stretch.
        log_ratio += 0.5 * (np.log(kept_ratio) + beta[variable] ** 2 / before * (1 - kept_ratio))
        add_scaled(change, beta[variable] - new_beta[variable], data.columns[variable])
    if _decide(prior, state, members, log_ratio + log_likelihood_change(state.residual, change, noise), rng):
        add_scaled(state.residual, 1.0, change)
        for variable in members:
            beta[variable] = new_beta[variable]
        return
    if prior.groups_have_scales:
        state.groups[group] -= step
    for variable in members:
        state.z[variable] = old_z[variable]
        state.own[variable] -= 0.0 if prior.groups_have_scales else step


@helper
def _move_along_ridge(prior: TabulatedPrior, state: VarianceState, group: int, rng: np.random.Generator) -> None:
    """Move a group's scale, and its members' own parts the other way. No variance changes, so only the prior counts."""
    members, new_own, before = prior.members[span(prior.member_starts, group)], state.work_z, state.groups[group]
    log_ratio = _step_scale(prior, state, group, random_step(rng))
    for variable in members:
        new_own[variable] = state.own[variable] + np.log(state.z[variable] / _variance(prior, state, variable))
        log_ratio += _log_prior_ratio(prior, prior.own_table, state.own[variable], new_own[variable])
    if accepts(log_ratio, rng):
        for variable in members:
            state.own[variable] = new_own[variable]
    else:
        state.groups[group] = before


@helper
def record(data: Data, gaussian: Gaussian, totals: Statistics) -> None:
    """Count each coefficient's sign, then whether its prior variance outweighs the noise; and add the log scales."""
    n_variables, slab, noise = len(gaussian.beta), gaussian.scales[SLAB], gaussian.scales[NOISE]
    for variable in range(n_variables):
        if gaussian.beta[variable] > 0:
            totals.watched[variable] += 1
        if gaussian.relative_var[variable] * slab * data.squares[variable] > noise:
            totals.watched[n_variables + variable] += 1
    totals.log_scales[SLAB] += np.log(slab)
    totals.log_scales[NOISE] += np.log(noise)


@sampler_entry
def advance(
    prior: TabulatedPrior,
    data: Data,
    gaussian: Gaussian,
    state: VarianceState,
    n_sweeps: int,
    totals: Statistics,
    rng: np.random.Generator,
) -> None:
    """Run sweeps, adding each one's statistics to ``totals``."""
    prior, data, gaussian, state = by_reference(prior), by_reference(data), by_reference(gaussian), by_reference(state)
    has_own_parts = len(prior.own_table) > 0
    for _ in range(n_sweeps):
        for variable in range(len(state.z)):
            state.z[variable] = _variance(prior, state, variable)
            gaussian.relative_var[variable] = data.slab_factor[variable] * state.z[variable]
        if not prior.groups_have_scales:
            for group in range(len(state.groups)):
                state.groups[group] = _log_potential(prior, state, group)
        rebuild(data, gaussian)
        update_scales(data, gaussian, rng)
        redraw_length(data, gaussian, rng)
        if len(data.signs) and not len(data.basis):
            update_hidden(data, gaussian, rng)
        draw_coefficients(data, gaussian, totals.beta, rng)
        record(data, gaussian, totals)
        if len(data.basis):
            draw_hidden(data, gaussian, rng)
        find_residual(data, gaussian, state.residual)
        draw_noise(data, gaussian, state.residual, rng)
        if has_own_parts:
            for k in range(len(data.optional)):
                _move_variable(prior, data, gaussian, state, data.optional[k : k + 1], rng)
        for group in range(len(state.groups)):
            for _ in range(2):
                _move_group(prior, data, gaussian, state, group, rng)
            if prior.groups_have_scales and has_own_parts:
                _move_along_ridge(prior, state, group, rng)
