"""Compiled steps on the marginal likelihood, log N(y; 0, K) = −½ (log det K + yᵀK⁻¹y) + a constant.

Switching a variable adds ±v x xᵀ to K. With d = K⁻¹x and the pivot c = 1/(±v) + xᵀd, the Sherman–Morrison formula
gives the new inverse, K⁻¹ − d dᵀ/c. So yᵀK⁻¹y falls by (dᵀy)²/c, and log det K grows by log(±v c). A move therefore
costs the square of K's side for each variable that it switches. Changing a scale needs a new factorisation.

While no more variables are on than X has rows, ``active_set`` does the same sums more cheaply. Each function here
uses whichever form is in force, and ``rebuild`` chooses. While a probit's ``quantiles`` are held, their density takes
the marginal likelihood's place, and every move factors K afresh. While ``scale_moves`` holds the misfit, the density is
that of y and the scales together, as they will be once stretched.
"""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper
from sparsecore.inference.gibbs import active_set
from sparsecore.inference.gibbs.active_set import prior_var
from sparsecore.inference.gibbs.algebra import (
    add_outer,
    add_scaled,
    cholesky,
    clear,
    dot,
    invert,
    multiply,
    solve_lower,
)
from sparsecore.inference.gibbs.kernel import update_kernel
from sparsecore.inference.gibbs.linear_model import ADOPTED, LATEST, NOISE, SLAB, Data, Gaussian
from sparsecore.inference.gibbs.quantiles import follow_quantiles


@helper
def rebuild(data: Data, gaussian: Gaussian) -> None:
    """Take up a change of many variances, in the cheaper form. ``factorise`` must follow."""
    active, size = gaussian.active, 0
    active.size[0] = -1
    if gaussian.holds_quantiles[0]:
        return
    for variable in range(len(gaussian.beta)):
        if gaussian.relative_var[variable] > 0 or data.fixed_var[variable] > 0:
            if size == len(active.variables):
                return
            active.variables[size], size = variable, size + 1
    active.size[0] = size


@helper
def determinant_and_misfit(gaussian: Gaussian) -> tuple[float, float]:
    """log det K and yᵀK⁻¹y, from the form in force."""
    if gaussian.active.size[0] >= 0:
        return active_set.determinant_and_misfit(gaussian)
    return gaussian.log_determinant[0], dot(gaussian.y, gaussian.dual)


@helper
def log_scale_prior(data: Data, which: int, scale: float) -> float:
    """The density of the log of a scale that is not given."""
    return -0.5 * ((np.log(scale) - data.log_medians[which]) / data.log_sds[which]) ** 2


@helper
def whole_misfit(data: Data, gaussian: Gaussian, misfit: float) -> float:
    """With that of the rows that compression removed."""
    return misfit + data.left_over / gaussian.scales[NOISE]


@helper
def stretch_for(data: Data, gaussian: Gaussian, misfit: float) -> float:
    """The factor on both scales that would turn this misfit into the one that is held."""
    return whole_misfit(data, gaussian, misfit) / gaussian.held_misfit[0]


@helper
def _log_density(data: Data, gaussian: Gaussian, log_determinant: float, misfit: float) -> float:
    """Under the probit it is the density of the hidden responses' direction alone; see ``probit.redraw_length``."""
    if len(data.signs):
        return -0.5 * (log_determinant + len(data.signs) * np.log(misfit + gaussian.left_over[0]))
    if not gaussian.held_misfit[0] > 0:
        return -0.5 * (log_determinant + misfit)
    stretch = stretch_for(data, gaussian, misfit)
    total = -0.5 * (log_determinant + (len(gaussian.y) + data.left_over_count) * np.log(stretch))
    for which in range(len(gaussian.scales)):
        total += log_scale_prior(data, which, stretch * gaussian.scales[which])
    return total


@helper
def _present_log_density(data: Data, gaussian: Gaussian) -> float:
    if gaussian.holds_quantiles[0]:
        return gaussian.log_masses[ADOPTED]
    log_determinant, misfit = determinant_and_misfit(gaussian)
    return _log_density(data, gaussian, log_determinant, misfit)


@helper
def factorise(data: Data, gaussian: Gaussian) -> float:
    """Factor at the present scales, and return the log density of y. K⁻¹ is not changed until ``adopt_factor``."""
    active = gaussian.active
    if active.size[0] >= 0:
        size, active.size[0] = active.size[0], 0
        for a in range(size):
            active_set.append(data, gaussian, active.variables[a])
        return _present_log_density(data, gaussian)
    lower, whitened, trace = gaussian.cholesky, gaussian.work_row, 0.0
    update_kernel(data.columns, gaussian)
    for row in range(len(lower)):
        for column in range(row + 1):
            lower[row, column] = gaussian.scales[SLAB] * gaussian.kernel[row, column]
    for variable in data.always_on:
        add_outer(lower, data.fixed_var[variable], data.columns[variable])
    for row in range(len(lower)):
        trace += lower[row, row]
    for row in range(len(lower)):
        # The floor keeps K invertible when the data have no noise at all.
        lower[row, row] += max(gaussian.scales[NOISE], 1e-11 * trace)
    log_determinant = cholesky(lower)
    gaussian.work[0] += len(lower) ** 3 / 2
    if gaussian.holds_quantiles[0]:
        gaussian.log_masses[LATEST] = follow_quantiles(lower, data.signs, gaussian.y, whitened, gaussian.quantiles)
        gaussian.work[0] += 1000 * len(lower)
        return gaussian.log_masses[LATEST]
    for row in range(len(lower)):
        whitened[row] = gaussian.y[row]
    solve_lower(lower, whitened)
    return _log_density(data, gaussian, log_determinant, dot(whitened, whitened))


@helper
def adopt_factor(gaussian: Gaussian) -> None:
    gaussian.log_masses[ADOPTED] = gaussian.log_masses[LATEST]
    if gaussian.active.size[0] >= 0 or gaussian.holds_quantiles[0]:
        return
    invert(gaussian.cholesky, gaussian.work_matrix, gaussian.precision)
    multiply(gaussian.precision, gaussian.y, gaussian.dual)
    gaussian.log_determinant[0] = 0.0
    for row in range(len(gaussian.y)):
        gaussian.log_determinant[0] += 2 * np.log(gaussian.cholesky[row, row])
    gaussian.work[0] += len(gaussian.y) ** 3


@helper
def try_switching(data: Data, gaussian: Gaussian, switched: Indices, threshold: float) -> bool:
    """Take up variables whose ``relative_var`` has just changed, if their log Bayes factor is large enough."""
    active, size_before, net_added = gaussian.active, gaussian.active.size[0], 0
    for variable in switched:
        net_added += 1 if gaussian.relative_var[variable] > 0 else -1
    least = _present_log_density(data, gaussian) + threshold
    if size_before >= 0 and size_before + net_added <= len(active.variables):
        return _switch_in_active_set(data, gaussian, switched, net_added < len(switched), least)
    if size_before < 0 and not gaussian.holds_quantiles[0] and len(switched) <= max(len(gaussian.y) // 2, 1):
        return _switch_by_rank_one(data, gaussian, switched, least)
    # The active set would overflow, or so many have switched that starting afresh is cheaper.
    active.size[0] = -1
    if not factorise(data, gaussian) > least:
        active.size[0] = size_before
        return False
    adopt_factor(gaussian)
    return True


@helper
def _switch_in_active_set(data: Data, gaussian: Gaussian, switched: Indices, removes: bool, least: float) -> bool:
    active, size_before = gaussian.active, gaussian.active.size[0]
    if removes:
        active_set.copy_into(active, gaussian.saved)
    for variable in switched:
        if gaussian.relative_var[variable] == 0:
            active_set.rotate_to_end(active, variable)
            active.size[0] -= 1
            gaussian.work[0] += 6 * size_before**2
    for variable in switched:
        if gaussian.relative_var[variable] > 0:
            active_set.append(data, gaussian, variable)
    if _present_log_density(data, gaussian) > least:
        return True
    if removes:
        active_set.copy_into(gaussian.saved, active)
    active.size[0] = size_before
    return False


@helper
def _switch_by_rank_one(data: Data, gaussian: Gaussian, switched: Indices, least: float) -> bool:
    n_rows, slab = len(gaussian.y), gaussian.scales[SLAB]
    gaussian.work[0] += len(switched) * n_rows**2
    # K⁻¹ is left alone until the move is accepted, so each direction is corrected for the earlier ones.
    directions, pivots = gaussian.work_matrix, gaussian.work_row
    (log_determinant, misfit), done = determinant_and_misfit(gaussian), 0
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
            misfit -= dot(direction, gaussian.y) ** 2 / pivots[done]
            log_determinant += np.log(added_var * pivots[done])
            done += 1
    if not _log_density(data, gaussian, log_determinant, misfit) > least:
        return False
    for k in range(done):
        for row in range(n_rows):
            add_scaled(gaussian.precision[row], -directions[k, row] / pivots[k], directions[k])
        add_scaled(gaussian.dual, -dot(directions[k], gaussian.y) / pivots[k], directions[k])
    gaussian.log_determinant[0] = log_determinant
    return True


@helper
def draw_coefficients(data: Data, gaussian: Gaussian, mean_total: Floats, rng: np.random.Generator) -> None:
    """Draw β given its variances V, and add its conditional mean to ``mean_total``.

    For a draw b from the prior and fresh noise e, b + V Xᵀ K⁻¹ (y − Xb − e) is a draw from the posterior
    (Bhattacharya, Chakraborty and Mallick, 2016).
    """
    if gaussian.active.size[0] >= 0:
        clear(gaussian.beta)
        active_set.draw_active(gaussian, mean_total, rng)
        return
    beta, misfit, misfit_dual = gaussian.beta, gaussian.work_row, gaussian.work_matrix[0]
    for row in range(len(misfit)):
        misfit[row] = gaussian.y[row] - np.sqrt(gaussian.scales[NOISE]) * rng.standard_normal()
    for variable in range(len(beta)):
        beta[variable], variance = 0.0, prior_var(data, gaussian, variable)
        if variance > 0:
            beta[variable] = np.sqrt(variance) * rng.standard_normal()
            add_scaled(misfit, -beta[variable], data.columns[variable])
    multiply(gaussian.precision, misfit, misfit_dual)
    for variable in range(len(beta)):
        variance = prior_var(data, gaussian, variable)
        if variance > 0:
            beta[variable] += variance * dot(data.columns[variable], misfit_dual)
            mean_total[variable] += variance * dot(data.columns[variable], gaussian.dual)


@helper
def find_residual(data: Data, gaussian: Gaussian, out: Floats) -> None:
    """out = y − Xβ."""
    for row in range(len(out)):
        out[row] = gaussian.y[row]
    for variable in range(len(gaussian.beta)):
        if gaussian.beta[variable] != 0:
            add_scaled(out, -gaussian.beta[variable], data.columns[variable])


@helper
def log_likelihood_change(residual: Floats, change: Floats, noise: float) -> float:
    """How much the log likelihood given β rises if ``change`` is added to the residual."""
    return -(dot(change, residual) + 0.5 * dot(change, change)) / noise
