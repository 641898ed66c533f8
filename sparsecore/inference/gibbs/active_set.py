"""The marginal likelihood in terms of the k variables that are on, so that its cost does not depend on n or p.

With S those variables and V their prior variances, β_S has the posterior precision A = X_SᵀX_S / noise + V⁻¹. Let
A = L Lᵀ and w = L⁻¹X_Sᵀy / noise. Then

    log det K = n log noise + Σ_a log (L_aa² v_a),    yᵀK⁻¹y = yᵀy / noise − Σ_a w_a².

A variable is added by appending a row to L, and removed by rotating its row to the end. Either costs k².
"""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import dot, root, solve_lower
from sparsecore.inference.gibbs.linear_model import NOISE, SLAB, ActiveSet, Data, Gaussian


@helper
def prior_var(data: Data, gaussian: Gaussian, variable: int) -> float:
    return gaussian.relative_var[variable] * gaussian.scales[SLAB] + data.fixed_var[variable]


@helper
def append(data: Data, gaussian: Gaussian, variable: int) -> None:
    """Add a variable at its present prior variance."""
    active, precision, variance = gaussian.active, 1 / gaussian.scales[NOISE], prior_var(data, gaussian, variable)
    size = active.size[0]
    row = active.lower[size]
    for a in range(size):
        other = active.variables[a]
        product = data.gram[variable, other] if len(data.gram) else dot(data.columns[variable], data.columns[other])
        row[a] = product * precision
    solve_lower(active.lower, row[:size])
    curvature, gradient = data.squares[variable] * precision, gaussian.projections[variable] * precision
    for a in range(size):
        curvature, gradient = curvature - row[a] ** 2, gradient - row[a] * active.whitened[a]
    # The data's part of the precision cannot be negative, though rounding makes it so for a repeated column.
    row[size] = root(max(curvature, 0.0) + 1 / variance)
    active.whitened[size] = gradient / row[size]
    active.variables[size], active.sds[size], active.size[0] = variable, root(variance), size + 1
    gaussian.work[0] += size * (size + (0 if len(data.gram) else len(gaussian.y))) + 300


@helper
def rotate_to_end(active: ActiveSet, variable: int) -> None:
    """Swap a variable with each one after it. A Givens rotation after each swap makes L triangular again."""
    lower, size, has_passed = active.lower, active.size[0], False
    for a in range(size - 1):
        has_passed = has_passed or active.variables[a] == variable
        if not has_passed:
            continue
        b, lower[a, a + 1] = a + 1, 0.0
        active.variables[a], active.variables[b] = active.variables[b], active.variables[a]
        active.sds[a], active.sds[b] = active.sds[b], active.sds[a]
        for column in range(b + 1):
            lower[a, column], lower[b, column] = lower[b, column], lower[a, column]
        length = root(lower[a, a] ** 2 + lower[a, b] ** 2)
        cos, sin = lower[a, a] / length, lower[a, b] / length
        for row in range(a, size):
            _reflect(lower[row], a, cos, sin)
        _reflect(active.whitened, a, cos, sin)


@helper
def _reflect(vector: Floats, a: int, cos: float, sin: float) -> None:
    """The rotation, with the sign that keeps L's diagonal positive."""
    vector[a], vector[a + 1] = cos * vector[a] + sin * vector[a + 1], sin * vector[a] - cos * vector[a + 1]


@helper
def copy_into(source: ActiveSet, target: ActiveSet) -> None:
    target.size[0] = source.size[0]
    for a in range(source.size[0]):
        target.variables[a], target.sds[a] = source.variables[a], source.sds[a]
        target.whitened[a] = source.whitened[a]
        for column in range(a + 1):
            target.lower[a, column] = source.lower[a, column]


@helper
def determinant_and_misfit(gaussian: Gaussian) -> tuple[float, float]:
    """log det K and yᵀK⁻¹y."""
    active, noise = gaussian.active, gaussian.scales[NOISE]
    log_determinant, misfit = len(gaussian.y) * np.log(noise), dot(gaussian.y, gaussian.y) / noise
    product = 1.0  # a log for each variable would be much of the cost of a move
    for a in range(active.size[0]):
        product *= active.lower[a, a] * active.sds[a]
        misfit -= active.whitened[a] ** 2
        if product > 1e150 or a == active.size[0] - 1:
            log_determinant, product = log_determinant + 2 * np.log(product), 1.0
    return log_determinant, misfit


@helper
def solve_transposed(active: ActiveSet, vector: Floats) -> None:
    """Overwrite a vector by L⁻ᵀ times it. A shorter vector uses the leading rows of L."""
    for a in range(len(vector) - 1, -1, -1):
        vector[a] /= active.lower[a, a]
        for b in range(a):
            vector[b] -= active.lower[a, b] * vector[a]


@helper
def draw_active(gaussian: Gaussian, mean_total: Floats, rng: np.random.Generator) -> None:
    """β_S has the posterior mean L⁻ᵀw, and L⁻ᵀ times standard normals has its covariance."""
    active, size = gaussian.active, gaussian.active.size[0]
    mean, deviation = gaussian.work_row[:size], gaussian.dual[:size]
    for a in range(size):
        mean[a], deviation[a] = active.whitened[a], rng.standard_normal()
    solve_transposed(active, mean)
    solve_transposed(active, deviation)
    for a in range(size):
        gaussian.beta[active.variables[a]] = mean[a] + deviation[a]
        mean_total[active.variables[a]] += mean[a]
