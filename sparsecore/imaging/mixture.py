"""The likeliest rate π and slab variance v for coefficients that are on or off independently.

In units of the noise each is (1 − π) N(0, 1) + π N(0, 1 + v). Where the noise hides most of the signal, a larger π
makes up for a smaller v. EM would crawl along that ridge for hundreds of steps, so a quasi-Newton method climbs it.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from sparsecore.arrays import Floats

# A slab much narrower than the noise cannot be told from the spike.
NARROWEST_SLAB, LARGEST_RATE = 0.5, 0.9999
_BIN_WIDTH, _SURELY_ON = 1 / 64, 16


def likeliest_mixture(squares: Floats) -> tuple[float, float]:
    """π and v, from the squared coefficients. Half a coefficient is added on each side, to keep π from 0 and 1."""
    squares, counts = _binned(squares)
    n_coefficients = counts.sum()

    def loss(point: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood and its gradient, at π's log-odds and log v."""
        log_odds, slab = point[0], np.exp(point[1])
        # The spike's own density is left in, or it would cancel against the slab's for a huge coefficient.
        if_on = log_odds - (squares / (1 + slab) + np.log1p(slab)) / 2
        log_density = np.logaddexp(-squares / 2, if_on)
        on = counts * np.exp(if_on - log_density)
        value = counts @ log_density + log_odds / 2 - (n_coefficients + 1) * np.logaddexp(0, log_odds)
        by_rate = on.sum() + 0.5 - (n_coefficients + 1) * expit(log_odds)
        by_slab = slab / (1 + slab) / 2 * (on @ squares / (1 + slab) - on.sum())
        return -value, -np.array([by_rate, by_slab])

    first_slab = max(3 * (counts @ squares / n_coefficients - 1), 2.0)
    bounds = [(None, logit(LARGEST_RATE)), (np.log(NARROWEST_SLAB), np.log1p(squares.max()))]
    # The ridge bends, so a long memory of its curvature would stall the search.
    options = {"ftol": 1e-12, "maxcor": 3}
    best = minimize(loss, [0, np.log(first_slab)], method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    return float(expit(best.x[0])), float(np.exp(best.x[1]))


def _binned(squares: Floats) -> tuple[Floats, Floats]:
    """The mean and the count in each narrow bin that is not empty, as only a coefficient's size matters."""
    bins = (np.minimum(np.sqrt(squares), _SURELY_ON) / _BIN_WIDTH).astype(np.intp).ravel()
    counts = np.bincount(bins)
    return np.bincount(bins, squares.ravel())[counts > 0] / counts[counts > 0], counts[counts > 0].astype(float)
