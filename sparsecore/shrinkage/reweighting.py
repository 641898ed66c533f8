"""Pool samples from several related distributions: multistate Bennett reweighting (Shirts and Chodera, 2008)."""

from __future__ import annotations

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
    trust = 1 / (1 + np.abs(rise + rise.T)) ** 4
    laplacian = np.diag(trust.sum(axis=1)) - trust
    level = np.linalg.lstsq(laplacian, (trust * (rise - rise.T) / 2).sum(axis=1), rcond=1e-15)[0]
    shifted = log_tilts - level[:, None]
    peak = shifted.max(axis=0)
    # Newton's steps only rescale the rows, by e^24 at most, so the exponentials are taken once. The floor keeps
    # their products from underflowing, which is slow.
    tilts, scale = np.exp(np.maximum(shifted - peak, -200)), np.ones(len(level))
    for _ in range(12):
        mixture = scale @ tilts
        claimed = scale * (tilts @ (totals / mixture))
        root = tilts * (np.sqrt(totals) / mixture)
        curvature = np.diag(claimed + 1.0) - np.outer(scale, scale) * (root @ root.T)
        move = np.linalg.solve(curvature, claimed - per_rung)
        scale *= np.exp(-move / max(1.0, np.abs(move).max() / 2))
        if np.ptp(move) < 1e-3:
            break
    return np.log(totals) - peak - np.log(scale @ tilts)
