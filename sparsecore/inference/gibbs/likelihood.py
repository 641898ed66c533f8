"""Compiled steps on y ~ N(0, K), K = noise · I + Σ variance_i x_i x_iᵀ over the variables that are on."""

from __future__ import annotations

import numpy as np
from numba import njit

from sparsecore.arrays import Floats, Indices
from sparsecore.inference.gibbs.state import Chain, Evidence

compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@compiled
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for k in range(len(one)):
        total += one[k] * other[k]
    return total


@compiled
def add_scaled(total: Floats, factor: float, part: Floats) -> None:
    for k in range(len(total)):
        total[k] += factor * part[k]


@compiled
def variance(evidence: Evidence, slab: float, variable: int) -> float:
    return evidence.slab_share[variable] * slab + evidence.fixed_var[variable]


@compiled
def try_changes(evidence: Evidence, chain: Chain, changed: Indices, needed: float) -> bool:
    """Take on the variables that ``chain.on`` has just flipped, if the log likelihood gains more than ``needed``."""
    n_rows, slab = len(chain.y), chain.scales[0]
    if len(changed) > n_rows:
        # Past this many, starting afresh is cheaper than an update per variable.
        before = 0.5 * (np.log(np.diag(np.linalg.cholesky(chain.inverse))).sum() * 2 - dot(chain.y, chain.pull))
        kernel = covariance(evidence, chain, slab, chain.scales[1])
        if not log_density(kernel, chain.y) - before > needed:
            return False
        adopt(chain, kernel)
        return True

    directions, pivots = np.empty((len(changed), n_rows)), np.empty(len(changed))
    gain, done = 0.0, 0
    # Additions go first, which keeps each intermediate K well conditioned.
    for adding in (True, False):
        for variable in changed:
            if chain.on[variable] != adding:
                continue
            column, direction = evidence.columns[variable], directions[done]
            for row in range(n_rows):
                direction[row] = dot(chain.inverse[row], column)
            for earlier in range(done):
                add_scaled(direction, -dot(directions[earlier], column) / pivots[earlier], directions[earlier])
            signed = variance(evidence, slab, variable) * (1.0 if adding else -1.0)
            pivots[done] = 1 / signed + dot(direction, column)
            gain += 0.5 * (dot(direction, chain.y) ** 2 / pivots[done] - np.log(signed * pivots[done]))
            done += 1
    if not gain > needed:
        return False
    for k in range(done):
        for row in range(n_rows):
            add_scaled(chain.inverse[row], -directions[k, row] / pivots[k], directions[k])
        add_scaled(chain.pull, -dot(directions[k], chain.y) / pivots[k], directions[k])
    return True


@compiled
def covariance(evidence: Evidence, chain: Chain, slab: float, noise: float) -> Floats:
    n_rows = len(chain.y)
    kernel = np.zeros((n_rows, n_rows))
    for variable in range(len(chain.draw)):
        if chain.on[variable]:
            column, spread = evidence.columns[variable], variance(evidence, slab, variable)
            for row in range(n_rows):
                add_scaled(kernel[row], spread * column[row], column)
    # The floor keeps K invertible when the data have no noise at all.
    noise = max(noise, 1e-11 * np.trace(kernel))
    for row in range(n_rows):
        kernel[row, row] += noise
    return kernel


@compiled
def log_density(kernel: Floats, y: Floats) -> float:
    root, whitened, total = np.linalg.cholesky(kernel), np.empty(len(y)), 0.0
    for row in range(len(y)):
        whitened[row] = (y[row] - dot(root[row, :row], whitened[:row])) / root[row, row]
        total -= np.log(root[row, row]) + 0.5 * whitened[row] ** 2
    return total


@compiled
def adopt(chain: Chain, kernel: Floats) -> None:
    root = np.linalg.cholesky(kernel)
    solved = np.zeros(kernel.shape)
    for column in range(len(root)):
        for row in range(column, len(root)):
            solved[column, row] = ((row == column) - dot(root[row, column:row], solved[column, column:row])) / root[
                row, row
            ]
    for row in range(len(root)):
        for column in range(row + 1):
            chain.inverse[row, column] = chain.inverse[column, row] = dot(solved[row, row:], solved[column, row:])
    refresh_pull(chain)


@compiled
def refresh_pull(chain: Chain) -> None:
    for row in range(len(chain.y)):
        chain.pull[row] = dot(chain.inverse[row], chain.y)


@compiled
def _scale_terms(evidence: Evidence, scales: Floats) -> float:
    total = -0.5 * (evidence.left_over / scales[1] + evidence.left_over_count * np.log(scales[1]))
    for k in range(2):
        if evidence.log_spreads[k] > 0:
            total -= 0.5 * ((np.log(scales[k]) - evidence.log_centres[k]) / evidence.log_spreads[k]) ** 2
    return total


@compiled
def update_scales(evidence: Evidence, chain: Chain, rng: np.random.Generator) -> None:
    """A Metropolis step on the slab and on the noise. It also rebuilds the inverse, shedding rounding error."""
    kernel = covariance(evidence, chain, chain.scales[0], chain.scales[1])
    current = log_density(kernel, chain.y) + _scale_terms(evidence, chain.scales)
    for k in range(2):
        if evidence.log_spreads[k] > 0:
            scales = chain.scales.copy()
            step = 1.0 if k == 0 else 3.5 / np.sqrt(max(evidence.left_over_count, 0) + 16.0)
            scales[k] *= np.exp(step * rng.standard_normal())
            proposed_kernel = covariance(evidence, chain, scales[0], scales[1])
            proposed = log_density(proposed_kernel, chain.y) + _scale_terms(evidence, scales)
            if proposed - current > -rng.standard_exponential():
                kernel, current, chain.scales[k] = proposed_kernel, proposed, scales[k]
    adopt(chain, kernel)


@compiled
def draw_coefficients(evidence: Evidence, chain: Chain, mean: Floats, rng: np.random.Generator) -> None:
    """Draw β given the support by perturbing the data, and add its conditional mean to ``mean``."""
    misfit = chain.y - np.sqrt(chain.scales[1]) * rng.standard_normal(len(chain.y))
    for variable in range(len(chain.draw)):
        chain.draw[variable] = 0.0
        if chain.on[variable]:
            chain.draw[variable] = np.sqrt(variance(evidence, chain.scales[0], variable)) * rng.standard_normal()
            add_scaled(misfit, -chain.draw[variable], evidence.columns[variable])
    pull = np.empty(len(misfit))
    for row in range(len(misfit)):
        pull[row] = dot(chain.inverse[row], misfit)
    for variable in range(len(chain.draw)):
        if chain.on[variable]:
            spread = variance(evidence, chain.scales[0], variable)
            chain.draw[variable] += spread * dot(evidence.columns[variable], pull)
            mean[variable] += spread * dot(evidence.columns[variable], chain.pull)


@compiled
def _on_its_side(centre: float, spread: float, sign: float, rng: np.random.Generator) -> float:
    """A normal draw with the given sign, by Robert's exponential rejection where that side is unlikely."""
    least = -sign * centre / spread
    rate = (least + np.sqrt(least**2 + 4)) / 2
    while True:
        draw = rng.standard_normal() if least < 0 else least + rng.standard_exponential() / rate
        if draw > least and (least < 0 or rng.standard_exponential() > (draw - rate) ** 2 / 2):
            return centre + sign * spread * draw


@compiled
def update_latent(evidence: Evidence, chain: Chain, rng: np.random.Generator) -> None:
    """The probit's hidden responses. With few rows they are drawn with β integrated out, which mixes better."""
    n_observations = len(evidence.signs)
    if len(evidence.basis):
        fitted, centres = np.zeros(len(chain.y)), np.zeros(n_observations)
        for variable in range(len(chain.draw)):
            add_scaled(fitted, chain.draw[variable], evidence.columns[variable])
        for row in range(len(fitted)):
            add_scaled(centres, fitted[row], evidence.basis[row])
        for k in range(n_observations):
            chain.latent[k] = _on_its_side(centres[k], 1.0, evidence.signs[k], rng)
        for row in range(len(fitted)):
            chain.y[row] = dot(evidence.basis[row], chain.latent)
        refresh_pull(chain)
        outside = dot(chain.latent, chain.latent) - dot(chain.y, chain.y)
    else:
        for k in range(n_observations):
            precision = chain.inverse[k, k]
            drawn = _on_its_side(chain.y[k] - chain.pull[k] / precision, precision**-0.5, evidence.signs[k], rng)
            add_scaled(chain.pull, drawn - chain.y[k], chain.inverse[k])
            chain.y[k] = drawn
        outside = 0.0
    # Signs say nothing of scale, and single draws change it slowly, so it is redrawn whole.
    stretch = np.sqrt(2 * rng.standard_gamma(n_observations / 2) / (dot(chain.y, chain.pull) + outside))
    for row in range(len(chain.y)):
        chain.y[row] *= stretch
        chain.pull[row] *= stretch
