"""Compiled steps on the marginal likelihood, log N(y; 0, K) = −½ (log det K + yᵀK⁻¹y) + a constant.

Switching a variable adds ±v x xᵀ to K. With d = K⁻¹x and the pivot c = 1/(±v) + xᵀd, the Sherman–Morrison formula
gives the new inverse, K⁻¹ − d dᵀ/c. So yᵀK⁻¹y falls by (dᵀy)²/c, and log det K grows by log(±v c). A move therefore
costs the square of K's side for each variable that it switches. Changing a scale needs a new factorisation.
"""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import add_scaled, cholesky, clear, dot, invert, multiply
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.metropolis import accepts


@helper
def rebuild_kernel(data: Data, gaussian: Gaussian) -> None:
    for row in range(len(gaussian.y)):
        clear(gaussian.kernel[row])
    for variable in range(len(gaussian.beta)):
        if gaussian.relative_var[variable] > 0:
            column = data.columns[variable]
            for row in range(len(column)):
                add_scaled(gaussian.kernel[row], gaussian.relative_var[variable] * column[row], column)


@helper
def _factorise(data: Data, gaussian: Gaussian, slab: float, noise: float) -> tuple[float, float]:
    """Put the factor of K at these scales in ``gaussian.cholesky``. Returns log det K, and the log density of y."""
    lower, whitened, trace = gaussian.cholesky, gaussian.work_row, 0.0
    for row in range(len(lower)):
        for column in range(row + 1):
            lower[row, column] = slab * gaussian.kernel[row, column] + data.fixed_kernel[row, column]
        trace += lower[row, row]
    for row in range(len(lower)):
        # The floor keeps K invertible when the data have no noise at all.
        lower[row, row] += max(noise, 1e-11 * trace)
    log_determinant = cholesky(lower)
    for row in range(len(lower)):
        whitened[row] = (gaussian.y[row] - dot(lower[row][:row], whitened)) / lower[row, row]
    return log_determinant, -0.5 * (log_determinant + dot(whitened, whitened))


@helper
def _adopt_factor(gaussian: Gaussian, log_determinant: float) -> None:
    invert(gaussian.cholesky, gaussian.work_matrix, gaussian.precision)
    multiply(gaussian.precision, gaussian.y, gaussian.dual)
    gaussian.log_determinant[0] = log_determinant


@helper
def try_switching(data: Data, gaussian: Gaussian, switched: Indices, threshold: float) -> bool:
    """Update K⁻¹ for variables whose ``relative_var`` has just changed, if their log Bayes factor is large enough."""
    n_rows, slab = len(gaussian.y), gaussian.scales[SLAB]
    if len(switched) > n_rows:
        # Past this many, starting afresh is cheaper than an update per variable.
        rebuild_kernel(data, gaussian)
        log_determinant, log_density = _factorise(data, gaussian, slab, gaussian.scales[NOISE])
        if not log_density + 0.5 * (gaussian.log_determinant[0] + dot(gaussian.y, gaussian.dual)) > threshold:
            return False
        _adopt_factor(gaussian, log_determinant)
        return True

    # K⁻¹ is left alone until the move is accepted, so each direction is corrected for the earlier ones.
    directions, pivots = gaussian.work_matrix, gaussian.work_row
    misfit_fall, determinant_rise, done = 0.0, 0.0, 0
    # Additions go first, which keeps each intermediate K well conditioned.
    for sign in (1.0, -1.0):
        for variable in switched:
            if (gaussian.relative_var[variable] > 0) != (sign > 0):
                continue
            column, direction = data.columns[variable], directions[done]
            multiply(gaussian.precision, column, direction)
            for earlier in range(done):
                add_scaled(direction, -dot(directions[earlier], column) / pivots[earlier], directions[earlier])
            added_var = sign * slab * data.slab_factor[variable]
            pivots[done] = 1 / added_var + dot(direction, column)
            misfit_fall += dot(direction, gaussian.y) ** 2 / pivots[done]
            determinant_rise += np.log(added_var * pivots[done])
            done += 1
    if not 0.5 * (misfit_fall - determinant_rise) > threshold:
        return False
    for k in range(done):
        for row in range(n_rows):
            add_scaled(gaussian.precision[row], -directions[k, row] / pivots[k], directions[k])
        add_scaled(gaussian.dual, -dot(directions[k], gaussian.y) / pivots[k], directions[k])
    gaussian.log_determinant[0] += determinant_rise
    return True


@helper
def log_scale_terms(data: Data, slab: float, noise: float) -> float:
    """The log priors of the two log scales, and the log likelihood of the rows that compression removed."""
    total = -0.5 * (data.left_over / noise + data.left_over_count * np.log(noise))
    for which, scale in ((SLAB, slab), (NOISE, noise)):
        if data.log_sds[which] > 0:
            total -= 0.5 * ((np.log(scale) - data.log_medians[which]) / data.log_sds[which]) ** 2
    return total


@helper
def update_scales(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """A Metropolis step on the log of each scale that is not given. It also rebuilds K⁻¹, shedding rounding error."""
    scales = gaussian.scales
    log_determinant, current = _factorise(data, gaussian, scales[SLAB], scales[NOISE])
    current += log_scale_terms(data, scales[SLAB], scales[NOISE])
    # The more rows are left over, the more precisely they fix the noise.
    noise_step, accepted = 3.5 / np.sqrt(max(data.left_over_count, 0) + 16.0), True
    for which, step in ((SLAB, 1.0), (NOISE, noise_step)):
        if data.log_sds[which] > 0:
            before = scales[which]
            scales[which] *= np.exp(step * rng.standard_normal())
            log_determinant, proposed = _factorise(data, gaussian, scales[SLAB], scales[NOISE])
            proposed += log_scale_terms(data, scales[SLAB], scales[NOISE])
            accepted = accepts(proposed - current, rng)
            if accepted:
                current = proposed
            else:
                scales[which] = before
    if not accepted:
        log_determinant, _ = _factorise(data, gaussian, scales[SLAB], scales[NOISE])
    _adopt_factor(gaussian, log_determinant)


@helper
def draw_coefficients(data: Data, gaussian: Gaussian, mean_total: Floats, rng: np.random.Generator) -> None:
    """Draw β given its variances V, and add its conditional mean to ``mean_total``.

    For a draw b from the prior and fresh noise e, b + V Xᵀ K⁻¹ (y − Xb − e) is a draw from the posterior
    (Bhattacharya, Chakraborty and Mallick, 2016).
    """
    beta, misfit, misfit_dual = gaussian.beta, gaussian.work_row, gaussian.work_matrix[0]
    for row in range(len(misfit)):
        misfit[row] = gaussian.y[row] - np.sqrt(gaussian.scales[NOISE]) * rng.standard_normal()
    for variable in range(len(beta)):
        beta[variable], variance = 0.0, _prior_var(data, gaussian, variable)
        if variance > 0:
            beta[variable] = np.sqrt(variance) * rng.standard_normal()
            add_scaled(misfit, -beta[variable], data.columns[variable])
    multiply(gaussian.precision, misfit, misfit_dual)
    for variable in range(len(beta)):
        variance = _prior_var(data, gaussian, variable)
        if variance > 0:
            beta[variable] += variance * dot(data.columns[variable], misfit_dual)
            mean_total[variable] += variance * dot(data.columns[variable], gaussian.dual)


@helper
def _prior_var(data: Data, gaussian: Gaussian, variable: int) -> float:
    return gaussian.relative_var[variable] * gaussian.scales[SLAB] + data.fixed_var[variable]


@helper
def find_residual(data: Data, gaussian: Gaussian, out: Floats) -> None:
    """out = y − Xβ."""
    multiply(data.columns, gaussian.beta, out)
    for row in range(len(out)):
        out[row] = gaussian.y[row] - out[row]


@helper
def log_likelihood_change(residual: Floats, change: Floats, noise: float) -> float:
    """How much the log likelihood given β rises if ``change`` is added to the residual."""
    return -(dot(change, residual) + 0.5 * dot(change, change)) / noise
