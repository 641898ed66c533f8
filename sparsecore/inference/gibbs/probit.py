"""The probit by data augmentation (Albert and Chib, 1993).

Each label is the sign of a hidden response, h = xᵀβ + N(0, 1). Given the hidden responses the model is a regression
with unit noise, so every other move applies as it is. Given the rest, each is a truncated normal.
"""

import numpy as np

from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import add_scaled, clear, dot, multiply
from sparsecore.inference.gibbs.linear_model import Data, Gaussian
from sparsecore.inference.gibbs.marginal_likelihood import determinant_and_misfit, factorise
from sparsecore.inference.gibbs.quantiles import find_quantiles


@helper
def _truncated_normal(mean: float, sd: float, sign: float, rng: np.random.Generator) -> float:
    """A normal draw with the given sign, by Robert's (1995) exponential rejection where that sign is unlikely."""
    cut = -sign * mean / sd
    rate = (cut + np.sqrt(cut**2 + 4)) / 2
    while True:
        draw = rng.standard_normal() if cut < 0 else cut + rng.standard_exponential() / rate
        # The first test ends a loop that an infinite or missing mean would never leave.
        if not cut < np.inf or (draw > cut and (cut < 0 or rng.standard_exponential() > (draw - rate) ** 2 / 2)):
            return mean + sign * sd * draw


@helper
def draw_hidden(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """The hidden responses given β. The factorisation is left out of date."""
    clear(gaussian.y)
    for variable in range(len(gaussian.beta)):
        if gaussian.beta[variable] != 0:
            add_scaled(gaussian.y, gaussian.beta[variable], data.columns[variable])
    hidden = gaussian.hidden if len(data.basis) else gaussian.y
    if len(data.basis):
        multiply(data.basis, gaussian.y, hidden)
    for k in range(len(hidden)):
        hidden[k] = _truncated_normal(hidden[k], 1.0, data.signs[k], rng)
    for row in range(len(data.basis)):
        gaussian.y[row] = dot(data.basis[row], hidden)
    gaussian.left_over[0] = dot(hidden, hidden) - dot(gaussian.y, gaussian.y)
    gaussian.work[0] += data.columns.size + 2 * data.basis.size


@helper
def project_hidden(data: Data, gaussian: Gaussian) -> None:
    """Bring Xᵀy up to date, which only the active set needs."""
    for variable in range(len(gaussian.beta)):
        gaussian.projections[variable] = dot(data.columns[variable], gaussian.y)
    gaussian.work[0] += data.columns.size


@helper
def hold_quantiles(data: Data, gaussian: Gaussian) -> None:
    """From now on the hidden responses follow each factorisation of K. Not for compressed rows."""
    gaussian.active.size[0] = -1
    factorise(data, gaussian)
    find_quantiles(gaussian.cholesky, data.signs, gaussian.y, gaussian.work_row, gaussian.quantiles)
    gaussian.holds_quantiles[0] = True


@helper
def release_quantiles(data: Data, gaussian: Gaussian) -> None:
    """Put the hidden responses where the last accepted move left them. The factorisation is left out of date."""
    factorise(data, gaussian)
    gaussian.holds_quantiles[0] = False
    project_hidden(data, gaussian)


@helper
def _draw_each_by_inverse(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    y, dual = gaussian.y, gaussian.dual
    for k in range(len(y)):
        precision = gaussian.precision[k, k]
        drawn = _truncated_normal(y[k] - dual[k] / precision, precision**-0.5, data.signs[k], rng)
        add_scaled(dual, drawn - y[k], gaussian.precision[k])
        y[k] = drawn


@helper
def _draw_each_by_active_set(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """With u = L⁻¹ times a row of X_S, the row's fitted value is uᵀw and its leverage is ‖u‖²."""
    y, active, u = gaussian.y, gaussian.active, gaussian.work_row[: gaussian.active.size[0]]
    for k in range(len(y)):
        for a in range(len(u)):
            u[a] = (data.columns[active.variables[a], k] - dot(u[:a], active.lower[a])) / active.lower[a, a]
        precision = max(1 - dot(u, u), 1e-12)
        drawn = _truncated_normal(
            y[k] - (y[k] - dot(u, active.whitened)) / precision, precision**-0.5, data.signs[k], rng
        )
        add_scaled(active.whitened[: len(u)], drawn - y[k], u)
        y[k] = drawn
    gaussian.work[0] += len(y) * len(u) ** 2


@helper
def update_hidden(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """Draw each response given the others, with β integrated out (Holmes and Held, 2006). Not for compressed rows."""
    if gaussian.active.size[0] >= 0:
        _draw_each_by_active_set(data, gaussian, rng)
    else:
        _draw_each_by_inverse(data, gaussian, rng)


@helper
def redraw_length(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """Stretch the hidden responses by a common factor, drawn so that hᵀK⁻¹h ~ χ²(n).

    Signs say nothing of that length, yet holding it fixed would pin down the slab and the number of variables on.
    So Metropolis moves integrate it out, and this must follow them before any step that conditions on it.
    """
    if len(data.signs):
        misfit = determinant_and_misfit(gaussian)[1] + gaussian.left_over[0]
        stretch = np.sqrt(2 * rng.standard_gamma(len(data.signs) / 2) / misfit)
        for vector in (gaussian.y, gaussian.dual, gaussian.projections, gaussian.active.whitened):
            for k in range(len(vector)):
                vector[k] *= stretch
        gaussian.left_over[0] *= stretch**2
