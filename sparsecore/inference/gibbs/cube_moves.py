"""Compiled moves for the ℓ∞ group Lasso. It mixes cubes rather than Gaussians, so β cannot be integrated out."""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry, helper
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, span
from sparsecore.inference.gibbs.evidence import Evidence, Fit
from sparsecore.inference.gibbs.likelihood import draw_latent, find_residual, jump, scale_terms, tally
from sparsecore.inference.gibbs.variance_state import Mixture


@helper
def _norm(evidence: Evidence, fit: Fit, members: Indices) -> float:
    largest = 0.0
    for variable in members:
        largest = max(largest, abs(fit.draw[variable]) / np.sqrt(evidence.slab_share[variable] * fit.scales[0]))
    return largest


@helper
def _slice_within(evidence: Evidence, fit: Fit, variable: int, reach: float, rng: np.random.Generator) -> None:
    """Redraw a coefficient from the likelihood cut off at ±reach, uniformly on a slice under its density."""
    column, residual, low, high = evidence.columns[variable], fit.spare_row, -reach, reach
    if evidence.squares[variable] > 0:
        offset = dot(column, residual) / evidence.squares[variable]
        half = np.sqrt(offset**2 + 2 * rng.standard_exponential() * fit.scales[1] / evidence.squares[variable])
        low, high = max(low, fit.draw[variable] + offset - half), min(high, fit.draw[variable] + offset + half)
    drawn = low + (high - low) * rng.random()
    add_scaled(residual, fit.draw[variable] - drawn, column)
    fit.draw[variable] = drawn


@helper
def _stretched(
    evidence: Evidence, fit: Fit, members: Indices, factor: float, gain: float, rng: np.random.Generator
) -> bool:
    """Multiply these coefficients by a factor, if the likelihood and ``gain`` allow."""
    residual, change = fit.spare_row, fit.pull
    clear(change)
    for variable in members:
        add_scaled(change, (1 - factor) * fit.draw[variable], evidence.columns[variable])
    if not gain - (dot(change, residual) + 0.5 * dot(change, change)) / fit.scales[1] > -rng.standard_exponential():
        return False
    add_scaled(residual, 1.0, change)
    for variable in members:
        fit.draw[variable] *= factor
    return True


@helper
def _update_scales(evidence: Evidence, fit: Fit, penalty: float, rng: np.random.Generator) -> None:
    """The slab with β held, the slab with β in tow, and the noise."""
    for kind in range(3):
        if evidence.log_spreads[kind // 2] == 0:
            continue
        step, slab, noise = jump(rng), fit.scales[0], fit.scales[1]
        gain = -scale_terms(evidence, slab, noise)
        slab, noise = (slab, noise * np.exp(step)) if kind == 2 else (slab * np.exp(step), noise)
        gain += scale_terms(evidence, slab, noise)
        if kind == 0:
            gain += penalty * (1 - np.exp(-step / 2)) - len(evidence.optional) * step / 2
        if kind == 2:
            gain += 0.5 * (dot(fit.spare_row, fit.spare_row) * (1 / fit.scales[1] - 1 / noise) - len(fit.y) * step)
        if _stretched(evidence, fit, evidence.optional[: len(fit.draw) * (kind == 1)], np.exp(step / 2), gain, rng):
            fit.scales[0], fit.scales[1] = slab, noise


@entry
def advance(
    mixture: Mixture, evidence: Evidence, fit: Fit, rate: float, n_sweeps: int, totals: Floats, rng: np.random.Generator
) -> None:
    n_variables, residual = len(fit.draw), fit.spare_row
    for _ in range(n_sweeps):
        if len(evidence.signs):
            draw_latent(evidence, fit, rng)
        find_residual(evidence, fit, residual)
        penalty = 0.0
        for group in range(len(mixture.table_of)):
            members = mixture.members[span(mixture.member_starts, group)]
            radius = _norm(evidence, fit, members) + rng.standard_exponential() / rate
            for variable in members:
                fit.share[variable] = evidence.slab_share[variable] * radius**2 / 3
                _slice_within(evidence, fit, variable, np.sqrt(3 * fit.share[variable] * fit.scales[0]), rng)
            step = jump(rng) / 2
            gain = len(members) * step - rate * _norm(evidence, fit, members) * (np.exp(step) - 1)
            _stretched(evidence, fit, members, np.exp(step), gain, rng)
            penalty += rate * _norm(evidence, fit, members)
        for variable in range(n_variables):
            if evidence.fixed_var[variable] > 0:
                # A Gaussian is a mixture of uniforms too.
                reach = np.sqrt(fit.draw[variable] ** 2 + 2 * rng.standard_exponential() * evidence.fixed_var[variable])
                _slice_within(evidence, fit, variable, reach, rng)
        _update_scales(evidence, fit, penalty, rng)
        add_scaled(totals[2 * n_variables : 3 * n_variables], 1.0, fit.draw)
        tally(evidence, fit, totals)
