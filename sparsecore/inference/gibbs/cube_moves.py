"""Compiled moves for p(β) ∝ exp(−rate Σ_g ‖β_g‖∞), with β in units of the slab's standard deviation.

This prior mixes cubes rather than Gaussians, so β cannot be integrated out. Given β_g, the half-width of its cube is
‖β_g‖∞ plus an exponential draw. Given the half-width, each coefficient follows the likelihood cut off at the cube's
faces, and is redrawn by slice sampling (Neal, 2003).
"""

import numpy as np

from sparsecore.arrays import Indices
from sparsecore.compiling import helper, sampler_entry
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, span
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.marginal_likelihood import (
    find_residual,
    log_likelihood_change,
)
from sparsecore.inference.gibbs.metropolis import accepts, random_step
from sparsecore.inference.gibbs.probit import draw_hidden
from sparsecore.inference.gibbs.references import by_reference
from sparsecore.inference.gibbs.sampler import Statistics
from sparsecore.inference.gibbs.scale_moves import draw_noise, log_scale_terms
from sparsecore.inference.gibbs.variance_moves import record
from sparsecore.inference.gibbs.variance_state import TabulatedPrior

# K is never formed here, so ``work_row`` holds the residual throughout, and ``dual`` is room to work in.


@helper
def _max_norm(data: Data, gaussian: Gaussian, members: Indices) -> float:
    largest = 0.0
    for i in members:
        largest = max(largest, abs(gaussian.beta[i]) / np.sqrt(data.slab_factor[i] * gaussian.scales[SLAB]))
    return largest


@helper
def _slice_within(data: Data, gaussian: Gaussian, variable: int, limit: float, rng: np.random.Generator) -> None:
    """Redraw a coefficient from the likelihood cut off at ±limit, uniformly on a slice under its density."""
    column, square, residual, beta = data.columns[variable], data.squares[variable], gaussian.work_row, gaussian.beta
    low, high = -limit, limit
    if square > 0:
        to_peak = dot(column, residual) / square
        half = np.sqrt(to_peak**2 + 2 * rng.standard_exponential() * gaussian.scales[NOISE] / square)
        low, high = max(low, beta[variable] + to_peak - half), min(high, beta[variable] + to_peak + half)
    drawn = low + (high - low) * rng.random()
    add_scaled(residual, beta[variable] - drawn, column)
    beta[variable] = drawn


@helper
def _try_stretch(
    data: Data, gaussian: Gaussian, members: Indices, factor: float, log_ratio: float, rng: np.random.Generator
) -> bool:
    """Propose to multiply these coefficients by a factor. ``log_ratio`` has all but the likelihood."""
    residual, change = gaussian.work_row, gaussian.dual
    clear(change)
    for variable in members:
        add_scaled(change, (1 - factor) * gaussian.beta[variable], data.columns[variable])
    if not accepts(log_ratio + log_likelihood_change(residual, change, gaussian.scales[NOISE]), rng):
        return False
    add_scaled(residual, 1.0, change)
    for variable in members:
        gaussian.beta[variable] *= factor
    return True


@helper
def _update_slab(data: Data, gaussian: Gaussian, penalty: float, rng: np.random.Generator) -> None:
    """``penalty`` is rate Σ_g ‖β_g‖∞, at the present slab."""
    for moves_beta in (False, True):
        slab, step, log_ratio = gaussian.scales[SLAB], random_step(rng), -log_scale_terms(data, gaussian)
        gaussian.scales[SLAB] *= np.exp(step)
        log_ratio += log_scale_terms(data, gaussian)
        # If β is stretched with the slab, only the likelihood changes. If it is held, only its prior does.
        if moves_beta:
            accepted = _try_stretch(data, gaussian, data.optional, np.exp(step / 2), log_ratio, rng)
        else:
            accepted = accepts(log_ratio + penalty * (1 - np.exp(-step / 2)) - len(data.optional) * step / 2, rng)
        if not accepted:
            gaussian.scales[SLAB] = slab


@sampler_entry
def advance(
    prior: TabulatedPrior, data: Data, gaussian: Gaussian, n_sweeps: int, totals: Statistics, rng: np.random.Generator
) -> None:
    """Run sweeps, adding each one's statistics to ``totals``."""
    data, gaussian = by_reference(data), by_reference(gaussian)
    rate = prior.strength
    for _ in range(n_sweeps):
        if len(data.signs):
            draw_hidden(data, gaussian, rng)
        find_residual(data, gaussian, gaussian.work_row)
        penalty = 0.0
        for group in range(len(prior.table_of)):
            members = prior.members[span(prior.member_starts, group)]
            half_width = _max_norm(data, gaussian, members) + rng.standard_exponential() / rate
            for i in members:
                gaussian.relative_var[i] = data.slab_factor[i] * half_width**2 / 3  # a uniform's variance
                _slice_within(data, gaussian, i, np.sqrt(3 * gaussian.relative_var[i] * gaussian.scales[SLAB]), rng)
            # The cube shrinks and grows slowly that way, so the group is also stretched as a whole.
            step = random_step(rng) / 2
            log_ratio = len(members) * step - rate * _max_norm(data, gaussian, members) * (np.exp(step) - 1)
            _try_stretch(data, gaussian, members, np.exp(step), log_ratio, rng)
            penalty += rate * _max_norm(data, gaussian, members)
        for i in range(len(gaussian.beta)):
            if data.fixed_var[i] > 0:
                # A variable that is always in has a Gaussian prior, which is a mixture of uniforms too.
                limit = np.sqrt(gaussian.beta[i] ** 2 + 2 * rng.standard_exponential() * data.fixed_var[i])
                _slice_within(data, gaussian, i, limit, rng)
        if data.log_sds[SLAB] > 0:
            _update_slab(data, gaussian, penalty, rng)
        draw_noise(data, gaussian, gaussian.work_row, rng)
        add_scaled(totals.beta, 1.0, gaussian.beta)
        record(data, gaussian, totals)
