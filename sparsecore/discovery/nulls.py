"""The distribution of a z-score whose node is off.

In theory it is N(0, 1). But scores from the same samples are correlated, so in any one study they can all lean one
way, or spread more widely, with nothing on (Efron, 2007). No null here is narrower than the theory's: scores that look
narrow are conservative, or tied, and scaling them up would invent signal.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, softmax
from scipy.stats import median_abs_deviation

from sparsecore.arrays import Floats
from sparsecore.discovery.likelihoods import MEANS, SDS

NULLS = ("auto", "theoretical", "empirical")
ENOUGH = 200  # scores, to judge their distribution or fit a null to it
# Correlation seldom moves the centre further, or widens the scores by more than half. Far past that, the width must be
# mostly real, and the null goes back towards a width that correlation often gives.
_FURTHEST_CENTRE, _FITTED_SPREADS, _USED_SPREADS = 0.6, (1, 1.5, 2), (1, 1.5, 1.3)
_IMAGINED_OFF = 0.01  # as a share of the scores; where either would do, they favour a wider null over weak effects
_BIN = 0.05


def automatic_null(z: Floats, *, is_signed: bool) -> tuple[float, float]:
    """The mean and sd, as far from 0 and 1 as the scores call for and correlation could explain.

    They are fitted together with the mixture of the nodes that are on, so real effects do not widen the null.
    """
    bins, counts = np.unique(np.round((z if is_signed else np.r_[z, -z]) / _BIN), return_counts=True)
    at, shares, means, sds = _BIN * bins[:, None], counts / counts.sum(), np.r_[0, MEANS], np.r_[1, SDS]

    def cost(point: Floats) -> tuple[float, Floats]:
        """Minus the mean log likelihood and its gradient, at the mean, the log sd and the log-odds of the weights."""
        sd, weights = np.exp(point[1]), softmax(np.r_[0, point[2:]])
        scaled = (at - point[0]) / sd
        standard = (scaled - means) / sds
        parts = np.exp(-(standard**2) / 2) / sds * weights + 1e-300
        density = parts.sum(axis=1)
        held = parts * (shares / density)[:, None]
        pull = held * standard / sds
        gradient = np.r_[pull.sum() / sd, (pull * scaled).sum() - 1, (held.sum(0) - (1 + _IMAGINED_OFF) * weights)[1:]]
        return -(shares @ np.log(density / sd) + _IMAGINED_OFF * np.log(weights[0])), -gradient

    centre, spread = _centre_and_spread(z, is_signed)
    start = np.r_[centre, np.log(max(spread, 1)), np.full(len(MEANS), -5.0)]
    bounds = [(None, None), (0, 4), *[(-30, 10)] * len(MEANS)]
    mean, log_sd = minimize(cost, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "gtol": 1e-7}).x[:2]
    # Each moves only by what it exceeds its own standard error, which matters when the scores are few.
    error = 1 / np.sqrt(len(z))
    mean = np.sign(mean) * np.clip(abs(mean) - error, 0, _FURTHEST_CENTRE) if is_signed else 0
    return float(mean) + 0.0, float(np.interp(np.exp(log_sd - error), _FITTED_SPREADS, _USED_SPREADS))


def _centre_and_spread(z: Floats, is_signed: bool) -> tuple[float, float]:
    z = z if is_signed else np.r_[z, -z]
    return float(np.median(z)), float(median_abs_deviation(z, scale="normal"))


def central_gaussian(z: Floats, *, is_signed: bool) -> tuple[float, float]:
    """The mean and sd of a Gaussian, fitted to the central scores as a truncated sample (Efron, 2007)."""
    centre, spread = _centre_and_spread(z, is_signed)
    if not spread:
        return centre, 0.0
    z = z if is_signed else np.r_[z, -z]
    middle = ((z - centre) / spread)[np.abs(z - centre) < 1.6 * spread]

    def cost(point: Floats) -> float:
        mean, sd = point[0], np.exp(point[1])
        inside = ndtr((1.6 - mean) / sd) - ndtr((-1.6 - mean) / sd)
        return 0.5 * np.mean((middle - mean) ** 2) / sd**2 + np.log(sd * inside)

    mean, log_sd = minimize(cost, [0, 0], bounds=[(-0.5, 0.5), (-0.7, 0.3)]).x
    return centre + spread * float(mean) * is_signed, spread * float(np.exp(log_sd))
