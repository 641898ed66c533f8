"""Recognise counts in bright spots or peaks on a dark field, which are too few for the bins of ``counts.Growth``."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import convolve1d

from sparsecore.arrays import Floats, Mask
from sparsecore.imaging.counts import Counts

_FEWEST_SAMPLES = 100
_DARK = 30  # photons
_STANDS_OUT = 12  # how many times further the brightest samples lie from the median than the upper quartile does


def sparse_counts(planes: Floats, missing: Mask | None = None) -> Counts | None:
    """The gain and floor, if the noise is that of counts. ``planes`` is (channels, rows, columns)."""
    with_gaps = planes if missing is None else np.where(missing, np.nan, planes)
    squares, level = _detail(with_gaps, 8)
    if np.count_nonzero(is_seen := np.isfinite(level)) < _FEWEST_SAMPLES:
        return None
    values = with_gaps[np.isfinite(with_gaps)]
    steps, squares, level = np.unique(values[:: 1 + len(values) // 200_000]), squares[is_seen], level[is_seen]
    if len(steps) > 2 and steps[0] >= 0 and (counts := _whole_photons(squares, level, np.diff(steps).min())):
        return counts
    if not (counts := _rising_line(squares, level)):
        return None
    # White noise gives the same detail at any order. A camera's grain falls with it in the dark, and what is left of
    # a very sharp peak falls with it in the bright.
    lower, higher = (_detail(with_gaps, order)[0][is_seen] for order in (2, 14))
    is_dark, is_bright = level <= np.median(level), counts.in_photons(level) > 2 * counts.in_photons(np.median(level))
    is_white = lower[is_dark].sum() < 1.5 * squares[is_dark].sum()
    return counts if is_white and np.nansum(higher[is_bright]) > 0.75 * squares[is_bright].sum() else None


def _detail(planes: Floats, order: int) -> tuple[Floats, Floats]:
    """Squared differences of a high order, which a smooth peak hardly enters, and the brightness that each sees.

    Under counts, the mean of the first is that of the second.
    """
    axes = [axis for axis in (1, 2) if planes.shape[axis] > 1]
    taps = np.diff(np.pad([1.0], order // len(axes)), order // len(axes))
    taps /= np.linalg.norm(taps)
    detail = level = planes
    for axis in axes:
        detail, level = convolve1d(detail, taps, axis), convolve1d(level, taps**2, axis)
    return detail.astype(float) ** 2, level.astype(float)


def _whole_photons(squares: Floats, level: Floats, step: float) -> Counts | None:
    """Few counts of one step, if the variance is the mean in the dark and the bright alike."""
    is_bright = level > 2 * level.mean() + step
    is_flat = np.count_nonzero(is_bright) < 3 and level.mean() > 2 * step  # white noise then does as well
    if is_flat or np.median(level) > _DARK * step or not level[~is_bright].any():
        return None
    ratio = squares[~is_bright].sum() / (step * level[~is_bright].sum())
    slack = 0.1 + 5 / np.sqrt(min(level[~is_bright].sum() / step, len(level)))
    # A narrow peak adds to the detail, so in the bright only too little variance tells against counts.
    is_noisy = np.count_nonzero(is_bright) < 20 or squares[is_bright].sum() > 0.35 * step * level[is_bright].sum()
    return Counts(float(step)) if abs(np.log(ratio or 1e-9)) < slack and is_noisy else None


def _rising_line(squares: Floats, level: Floats) -> Counts | None:
    """Counts with a gain, an offset and read noise: the variance rises in a line from that of the dark field."""
    # The bins are even in log brightness, however few samples that leaves at the top.
    dark, upper, top = np.quantile(level, [0.5, 0.75, 1 - 10 / len(level)])
    if not top - dark > _STANDS_OUT * (upper - dark) > 0:
        return None
    edges = np.r_[-np.inf, dark + np.geomspace(4 * (upper - dark), top - dark, 5)[:-1], np.inf]
    bins = [each for low, high in pairwise(edges) if (each := (level >= low) & (level < high)).sum() >= 15]
    if len(bins) < 3:
        return None
    means, variances, sizes = np.array([(level[each].mean(), squares[each].mean(), each.sum()) for each in bins]).T
    errors = np.hypot(0.05, np.sqrt(8 / sizes))  # of the log variances; neighbouring details are much alike
    rises = means[1:] - means[0]
    weights = (rises / (variances * errors)[1:]) ** 2
    gain = weights @ ((variances[1:] - variances[0]) / rises) / weights.sum()
    if not (variances[0] > 0 and gain * rises[-1] > variances[0]):
        return None
    misfit = np.log(variances / (variances[0] + gain * (means - means[0]))) / errors
    evidence = np.sum((np.log(variances / variances[0]) / errors) ** 2) - np.sum(misfit**2)
    is_counts = np.abs(misfit).max() < 3 and evidence > 16
    return Counts(float(gain), float(variances[0] - gain * means[0])) if is_counts else None
