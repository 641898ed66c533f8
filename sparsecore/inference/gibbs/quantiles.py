"""Move a probit's hidden responses along with their covariance, so that they do not hold it in place.

With more variables on than there are rows, the hidden responses h say far more about K than their signs do. So a move
that keeps h can change the model only a little. These moves keep h's quantiles instead, as in the simulator of Geweke,
Hajivassiliou and Keane (Hajivassiliou, McFadden and Ruud, 1996).

Let K = L Lᵀ and h = L e. Given the earlier rows, e_i is a standard normal cut off where h_i would change sign, and
u_i is its quantile. The u_i are uniform whatever K is. In those terms the density of the labels is the product of the
masses that the cuts leave, and that product stands in for the marginal likelihood.
"""

import math

from sparsecore.arrays import Floats
from sparsecore.compiling import helper
from sparsecore.inference.gibbs.algebra import dot

_LEAST, _MOST = 1e-300, 1 - 1e-15


@helper
def _normal_cdf(x: float) -> float:
    return max(0.5 * math.erfc(-x / math.sqrt(2)), _LEAST)


@helper
def normal_quantile(probability: float) -> float:
    """Hastings's approximation (Abramowitz and Stegun, 26.2.23), refined to nine digits by one step of Halley's."""
    tail = max(min(probability, 1 - probability), _LEAST)
    t = math.sqrt(-2 * math.log(tail))
    x = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t
    step = (_normal_cdf(x) - tail) * math.sqrt(2 * math.pi) * math.exp(x * x / 2)
    x -= step / (1 + x * step / 2)
    return x if probability < 0.5 else -x


@helper
def find_quantiles(lower: Floats, signs: Floats, hidden: Floats, whitened: Floats, quantiles: Floats) -> None:
    """Fill ``whitened`` with e, and ``quantiles`` with u."""
    for row in range(len(signs)):
        mean, sd = dot(lower[row][:row], whitened), lower[row, row]
        whitened[row] = (hidden[row] - mean) / sd
        quantiles[row] = min(_normal_cdf(-signs[row] * whitened[row]) / _normal_cdf(signs[row] * mean / sd), _MOST)


@helper
def follow_quantiles(lower: Floats, signs: Floats, hidden: Floats, whitened: Floats, quantiles: Floats) -> float:
    """The inverse: fill ``whitened`` and ``hidden``. Returns the log of the product of the masses."""
    log_mass = 0.0
    for row in range(len(signs)):
        mean, sd = dot(lower[row][:row], whitened), lower[row, row]
        mass = _normal_cdf(signs[row] * mean / sd)
        whitened[row] = -signs[row] * normal_quantile(quantiles[row] * mass)
        hidden[row], log_mass = mean + sd * whitened[row], log_mass + math.log(mass)
    return log_mass
