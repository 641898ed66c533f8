"""Whether chains agree: R-hat, the effective sample size (ESS) and the Monte Carlo error.

R-hat compares the variance of a quantity over all the chains with its variance within half chains. For the model's
size and the hyperparameters it is computed on the normal scores of their ranks, as is the ESS, and again on their
distances from the median (Vehtari, Gelman, Simpson, Carpenter and Bürkner, 2021).

An on/off state has only two ranks, so ranking changes nothing. One that is on with probability p has the variance
p (1 − p), so its R-hat follows from its means over stretches of sweeps. Its Monte Carlo error comes from the means of
long blocks, and its ESS is p (1 − p) over the square of that.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sparsecore.arrays import Floats

_BLOCKS = 6
_BURN_IN_SHARES = 0.2, 0.5  # the least and the most
# R-hat and the effective sample size are meaningless for a state that hardly ever changes.
_SETTLED = 0.05


@dataclass(frozen=True)
class Mixing:
    """The worst figures over all the nodes."""

    r_hat: float
    ess: float
    error: float  # the Monte Carlo standard error of a probability


def mixing(means: Floats, n_sweeps: int) -> Mixing:
    """``means`` is (chains, stretches, nodes), covering ``n_sweeps`` sweeps of each chain."""
    blocks = np.stack([part.mean(axis=1, dtype=float) for part in np.array_split(means, _BLOCKS, axis=1)], axis=1)
    halves = blocks.reshape(2 * len(means), _BLOCKS // 2, -1).mean(axis=1)
    overall = halves.mean(axis=0)
    # Whole chains can disagree while the blocks within each agree, so the larger estimate counts.
    by_block = blocks.var(axis=(0, 1), ddof=1) / (_BLOCKS * len(means))
    squared_error = np.maximum(by_block, halves.var(axis=0) / len(halves))
    unsettled = np.abs(overall - 0.5) < 0.5 - _SETTLED
    total, within = (overall * (1 - overall))[unsettled], (halves * (1 - halves)).mean(axis=0)[unsettled]
    return Mixing(
        r_hat=float(np.sqrt(total / np.maximum(within, 1e-12)).max(initial=1.0)),
        ess=float((total / np.maximum(squared_error[unsettled], 1e-300)).min(initial=n_sweeps * len(means))),
        error=float(np.sqrt(squared_error.max())),
    )


def n_burnt(traces: list[Floats], length: int) -> int:
    """How many of the first records to drop. Each trace is (chains, records).

    A chain that starts dense among many columns can take long to find the others, and until then it only waters down
    their probabilities. So a chain has arrived once each of its traces has reached the median of their later halves.
    """
    least, most = (int(share * length) for share in _BURN_IN_SHARES)
    if not traces:
        return least
    values = np.array(traces)
    sides = np.sign(values - np.median(values[..., most:], axis=(1, 2), keepdims=True))
    is_on_its_way = np.logical_and.accumulate(sides * sides[..., :1] > 0, axis=2)
    return int(np.clip(is_on_its_way.sum(axis=2).max(), least, most))


def _normal_scores(draws: Floats) -> Floats:
    """Of each chain's two halves, as chains of their own."""
    half = draws.shape[1] // 2
    halves = np.vstack([draws[:, :half], draws[:, -half:]])
    # scipy's rankdata takes several times as long, which a small fit would notice.
    _, places, ties = np.unique(halves, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    return ndtri((ranks - 3 / 8) / (halves.size + 1 / 4))[places].reshape(halves.shape)


def rank_r_hat(draws: Floats) -> float:
    """``draws`` is (chains, draws). Chains that never move get 1 if they agree, and a huge value if they do not."""
    values = []
    for scores in _normal_scores(draws), _normal_scores(np.abs(draws - np.median(draws))):
        length, within = scores.shape[1], scores.var(axis=1, ddof=1).mean()
        between = scores.mean(axis=1).var(ddof=1) / max(within, 1e-12)
        values.append(np.sqrt((length - 1) / length + between) if np.ptp(scores) else 1.0)
    return float(max(values))


def bulk_ess(draws: Floats) -> float:
    """Autocorrelations are summed in pairs for as long as those are positive and falling (Geyer, 1992)."""
    scores = _normal_scores(draws)
    if not np.ptp(scores):
        return float(scores.size)
    length, means = scores.shape[1], scores.mean(axis=1)
    spectrum = np.abs(np.fft.rfft(scores - means[:, None], 2 * length)) ** 2
    covariances = np.fft.irfft(spectrum)[:, :length].mean(axis=0) / length
    correlations = 1 - (covariances[0] * length / (length - 1) - covariances) / (covariances[0] + means.var(ddof=1))
    correlations[0] = 1
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    time = 2 * np.minimum.accumulate(np.maximum(pairs, 0)).sum() - 1
    return float(scores.size / max(time, 1 / np.log10(scores.size)))
