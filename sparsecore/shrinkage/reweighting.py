"""Pool samples from several related distributions: multistate Bennett reweighting (Shirts and Chodera, 2008).

Rung r samples p(s) t_r(s) / Z_r, where the tilt t_r is known and the normaliser Z_r is not. Together the rungs
sample the mixture p(s) Σ_r t_r(s) / Z_r, so the weight w(s) = 1 / Σ_r (t_r(s) / Z_r) turns them into a sample of p.
The normalisers solve Z_r ∝ Σ_s w(s) t_r(s), which Newton's method does here.
"""

import numpy as np

from sparsecore.arrays import Floats


def pooled_log_weights(log_tilts: Floats, counts: Floats) -> Floats:
    """Weights, up to a constant, that turn the pooled samples into a sample of the untilted distribution.

    Rung r drew ``counts[r, s]`` copies of state s from the untilted distribution times
    exp(``log_tilts[r, s]``), and every rung drew the same number.
    """
    totals, per_rung = counts.sum(axis=0), counts[0].sum()
    # Start from mean differences between rungs, trusting the closest pairs most. Where rungs do not
    # overlap the iteration has no pull, and this is the answer.
    means = log_tilts @ counts.T / per_rung
    rise = means - means.diagonal()
    confidence = 1 / (1 + np.abs(rise + rise.T)) ** 4
    laplacian = np.diag(confidence.sum(axis=1)) - confidence
    log_normalisers = np.linalg.lstsq(laplacian, (confidence * (rise - rise.T) / 2).sum(axis=1), rcond=1e-15)[0]
    shifted = log_tilts - log_normalisers[:, None]
    peak = shifted.max(axis=0)
    # Newton's steps only rescale the rows, by e^24 at most, so the exponentials are taken once. The floor keeps
    # their products from underflowing, which is slow.
    tilts, corrections = np.exp(np.maximum(shifted - peak, -200)), np.ones(len(log_normalisers))
    for _ in range(12):
        # The normalisers are right when each rung is attributed as many samples as it drew.
        mixture = corrections @ tilts
        attributed = corrections * (tilts @ (totals / mixture))
        root = tilts * (np.sqrt(totals) / mixture)
        curvature = np.diag(attributed + 1.0) - np.outer(corrections, corrections) * (root @ root.T)
        move = np.linalg.solve(curvature, attributed - per_rung)
        corrections *= np.exp(-move / max(1.0, np.abs(move).max() / 2))
        if np.ptp(move) < 1e-3:
            break
    return np.log(totals) - peak - np.log(corrections @ tilts)
