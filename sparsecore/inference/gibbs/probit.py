"""The probit by data augmentation (Albert and Chib, 1993).

Each label is the sign of a hidden response, h = xᵀβ + N(0, 1). Given the hidden responses the model is a regression
with unit noise, so every other move applies as it is. Given the rest, each is a truncated normal.
"""

import numpy as np

from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import add_scaled, dot, multiply
from sparsecore.inference.gibbs.linear_model import Data, Gaussian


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
def draw_hidden(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> float:
    """The hidden responses given β. Returns the sum of squares that compression removes from them."""
    multiply(data.columns, gaussian.beta, gaussian.y)
    hidden = gaussian.hidden if len(data.basis) else gaussian.y
    if len(data.basis):
        multiply(data.basis, gaussian.y, hidden)
    for k in range(len(hidden)):
        hidden[k] = _truncated_normal(hidden[k], 1.0, data.signs[k], rng)
    for row in range(len(data.basis)):
        gaussian.y[row] = dot(data.basis[row], hidden)
    return dot(hidden, hidden) - dot(gaussian.y, gaussian.y)


@helper
def update_hidden(data: Data, gaussian: Gaussian, rng: np.random.Generator) -> None:
    """With few rows, each response is drawn given the others with β integrated out (Holmes and Held, 2006)."""
    y, dual, left_over = gaussian.y, gaussian.dual, 0.0
    if len(data.basis):
        left_over = draw_hidden(data, gaussian, rng)
        multiply(gaussian.precision, y, dual)
    else:
        for k in range(len(y)):
            precision = gaussian.precision[k, k]
            drawn = _truncated_normal(y[k] - dual[k] / precision, precision**-0.5, data.signs[k], rng)
            add_scaled(dual, drawn - y[k], gaussian.precision[k])
            y[k] = drawn
    # Signs say nothing of the responses' common scale, and single draws change it slowly. So it is redrawn whole,
    # from hᵀK⁻¹h ~ χ²(n).
    stretch = np.sqrt(2 * rng.standard_gamma(len(data.signs) / 2) / (dot(y, dual) + left_over))
    for row in range(len(y)):
        y[row] *= stretch
        dual[row] *= stretch
