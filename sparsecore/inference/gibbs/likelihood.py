"""Compiled steps on y ~ N(0, K), K = noise · I + Σ variance_i x_i x_iᵀ, where β is integrated out."""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import add_scaled, cholesky, clear, dot, invert, multiply
from sparsecore.inference.gibbs.evidence import Evidence, Fit


@helper
def gather(evidence: Evidence, fit: Fit) -> None:
    """Rebuild the part of K that the slab multiplies."""
    for row in range(len(fit.y)):
        clear(fit.signal[row])
    for variable in range(len(fit.draw)):
        if fit.share[variable] > 0:
            column = evidence.columns[variable]
            for row in range(len(column)):
                add_scaled(fit.signal[row], fit.share[variable] * column[row], column)


@helper
def _factor(evidence: Evidence, fit: Fit, slab: float, noise: float) -> tuple[float, float]:
    """Factor K into ``fit.root``. Returns its log determinant, and the log density of y."""
    root, whitened, trace = fit.root, fit.spare_row, 0.0
    for row in range(len(root)):
        for column in range(row + 1):
            root[row, column] = slab * fit.signal[row, column] + evidence.fixed_kernel[row, column]
        trace += root[row, row]
    for row in range(len(root)):
        # The floor keeps K invertible when the data have no noise at all.
        root[row, row] += max(noise, 1e-11 * trace)
    log_determinant = cholesky(root)
    for row in range(len(root)):
        whitened[row] = (fit.y[row] - dot(root[row][:row], whitened)) / root[row, row]
    return log_determinant, -0.5 * (log_determinant + dot(whitened, whitened))


@helper
def _adopt(fit: Fit, log_determinant: float) -> None:
    invert(fit.root, fit.spare, fit.inverse)
    multiply(fit.inverse, fit.y, fit.pull)
    fit.log_determinant[0] = log_determinant


@helper
def try_changes(evidence: Evidence, fit: Fit, changed: Indices, needed: float) -> bool:
    """Take on the variables whose share has just been switched, if the log likelihood gains more than ``needed``."""
    n_rows, slab = len(fit.y), fit.scales[0]
    if len(changed) > n_rows:
        # Past this many, starting afresh is cheaper than an update per variable.
        gather(evidence, fit)
        log_determinant, log_density = _factor(evidence, fit, slab, fit.scales[1])
        if not log_density + 0.5 * (fit.log_determinant[0] + dot(fit.y, fit.pull)) > needed:
            return False
        _adopt(fit, log_determinant)
        return True

    directions, pivots = fit.spare, fit.spare_row
    explained, growth, done = 0.0, 0.0, 0
    # Additions go first, which keeps each intermediate K well conditioned.
    for sign in (1.0, -1.0):
        for variable in changed:
            if (fit.share[variable] > 0) != (sign > 0):
                continue
            column, direction = evidence.columns[variable], directions[done]
            multiply(fit.inverse, column, direction)
            for earlier in range(done):
                add_scaled(direction, -dot(directions[earlier], column) / pivots[earlier], directions[earlier])
            signed = sign * slab * evidence.slab_share[variable]
            pivots[done] = 1 / signed + dot(direction, column)
            explained += dot(direction, fit.y) ** 2 / pivots[done]
            growth += np.log(signed * pivots[done])
            done += 1
    if not 0.5 * (explained - growth) > needed:
        return False
    for k in range(done):
        for row in range(n_rows):
            add_scaled(fit.inverse[row], -directions[k, row] / pivots[k], directions[k])
        add_scaled(fit.pull, -dot(directions[k], fit.y) / pivots[k], directions[k])
    fit.log_determinant[0] += growth
    return True


@helper
def scale_terms(evidence: Evidence, slab: float, noise: float) -> float:
    """The log priors of the two scales, and the likelihood of the rows that compression removed."""
    total = -0.5 * (evidence.left_over / noise + evidence.left_over_count * np.log(noise))
    for k in range(2):
        if evidence.log_spreads[k] > 0:
            total -= 0.5 * ((np.log(noise if k else slab) - evidence.log_centres[k]) / evidence.log_spreads[k]) ** 2
    return total


@helper
def update_scales(evidence: Evidence, fit: Fit, rng: np.random.Generator) -> None:
    """A Metropolis step on the slab and on the noise. It also rebuilds the inverse, shedding rounding error."""
    log_determinant, current = _factor(evidence, fit, fit.scales[0], fit.scales[1])
    current += scale_terms(evidence, fit.scales[0], fit.scales[1])
    is_factored = True
    for k in range(2):
        if evidence.log_spreads[k] > 0:
            step = 3.5 / np.sqrt(max(evidence.left_over_count, 0) + 16.0) if k else 1.0
            stretch = np.exp(step * rng.standard_normal())
            slab, noise = fit.scales[0] * (1.0 if k else stretch), fit.scales[1] * (stretch if k else 1.0)
            log_determinant, proposed = _factor(evidence, fit, slab, noise)
            proposed += scale_terms(evidence, slab, noise)
            is_factored = proposed - current > -rng.standard_exponential()
            if is_factored:
                current, fit.scales[0], fit.scales[1] = proposed, slab, noise
    if not is_factored:
        log_determinant, _ = _factor(evidence, fit, fit.scales[0], fit.scales[1])
    _adopt(fit, log_determinant)


@helper
def draw_coefficients(evidence: Evidence, fit: Fit, mean: Floats, rng: np.random.Generator) -> None:
    """Draw β given its variances by perturbing the data, and add its conditional mean to ``mean``."""
    misfit, pull = fit.spare_row, fit.spare[0]
    for row in range(len(misfit)):
        misfit[row] = fit.y[row] - np.sqrt(fit.scales[1]) * rng.standard_normal()
    for variable in range(len(fit.draw)):
        fit.draw[variable], spread = 0.0, fit.share[variable] * fit.scales[0] + evidence.fixed_var[variable]
        if spread > 0:
            fit.draw[variable] = np.sqrt(spread) * rng.standard_normal()
            add_scaled(misfit, -fit.draw[variable], evidence.columns[variable])
    multiply(fit.inverse, misfit, pull)
    for variable in range(len(fit.draw)):
        spread = fit.share[variable] * fit.scales[0] + evidence.fixed_var[variable]
        if spread > 0:
            fit.draw[variable] += spread * dot(evidence.columns[variable], pull)
            mean[variable] += spread * dot(evidence.columns[variable], fit.pull)


@helper
def _on_its_side(centre: float, spread: float, sign: float, rng: np.random.Generator) -> float:
    """A normal draw with the given sign, by Robert's exponential rejection where that side is unlikely."""
    least = -sign * centre / spread
    rate = (least + np.sqrt(least**2 + 4)) / 2
    while True:
        draw = rng.standard_normal() if least < 0 else least + rng.standard_exponential() / rate
        if not least < np.inf or (draw > least and (least < 0 or rng.standard_exponential() > (draw - rate) ** 2 / 2)):
            return centre + sign * spread * draw


@helper
def draw_latent(evidence: Evidence, fit: Fit, rng: np.random.Generator) -> float:
    """The probit's hidden responses given β. Returns the sum of squares that compression removes from them."""
    multiply(evidence.columns, fit.draw, fit.y)
    hidden = fit.latent if len(evidence.basis) else fit.y
    if len(evidence.basis):
        multiply(evidence.basis, fit.y, hidden)
    for k in range(len(hidden)):
        hidden[k] = _on_its_side(hidden[k], 1.0, evidence.signs[k], rng)
    for row in range(len(evidence.basis)):
        fit.y[row] = dot(evidence.basis[row], hidden)
    return dot(hidden, hidden) - dot(fit.y, fit.y)


@helper
def update_latent(evidence: Evidence, fit: Fit, rng: np.random.Generator) -> None:
    """With few rows the hidden responses are drawn with β integrated out, which mixes better."""
    outside = 0.0
    if len(evidence.basis):
        outside = draw_latent(evidence, fit, rng)
        multiply(fit.inverse, fit.y, fit.pull)
    else:
        for k in range(len(fit.y)):
            precision = fit.inverse[k, k]
            drawn = _on_its_side(fit.y[k] - fit.pull[k] / precision, precision**-0.5, evidence.signs[k], rng)
            add_scaled(fit.pull, drawn - fit.y[k], fit.inverse[k])
            fit.y[k] = drawn
    # Signs say nothing of scale, and single draws change it slowly, so it is redrawn whole.
    stretch = np.sqrt(2 * rng.standard_gamma(len(evidence.signs) / 2) / (dot(fit.y, fit.pull) + outside))
    for row in range(len(fit.y)):
        fit.y[row] *= stretch
        fit.pull[row] *= stretch


@helper
def find_residual(evidence: Evidence, fit: Fit, out: Floats) -> None:
    multiply(evidence.columns, fit.draw, out)
    for row in range(len(out)):
        out[row] = fit.y[row] - out[row]


@helper
def jump(rng: np.random.Generator) -> float:
    """A symmetric step whose size spans two orders of magnitude, so that no move needs tuning."""
    return rng.standard_normal() * np.exp(1.7 - 4 * rng.random())


@helper
def tally(evidence: Evidence, fit: Fit, totals: Floats) -> None:
    """Count each coefficient's sign and whether its variance outweighs the noise, and add the log scales last."""
    n_variables = len(fit.draw)
    for variable in range(n_variables):
        totals[variable] += fit.draw[variable] > 0
        totals[n_variables + variable] += (
            fit.share[variable] * fit.scales[0] * evidence.squares[variable] > fit.scales[1]
        )
    for k in range(2):
        totals[3 * n_variables + k] += np.log(fit.scales[k])
