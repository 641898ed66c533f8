"""Give bright spots and spectral peaks their height back, after counts have been denoised.

A narrow peak spreads over many fine wavelets, each too small to tell from noise, so shrinking them one by one flattens
it. Peaks that are beyond doubt are found as maxima of differences of Gaussians, over place and width (Lindeberg, 1998).
At each, two bumps of about its width are fitted to what the denoiser removed, and put back.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter, maximum_filter

from sparsecore.arrays import Floats, Indices
from sparsecore.imaging.counts import Counts

_WIDTHS = 0.35 * 1.6 ** np.arange(7)  # of the blurs, in samples
_SURE = 4.5  # standard deviations
_LEAST_CONTRAST = 2.0  # the ratio of a peak to its surroundings
_BUMPS = np.array([0.9, 1.7])  # their widths, over that of the blur which shows the peak best
_WIDE_BLUR, _PEAKS_AT_ONCE = 24.0, 2000


def _blurred(plane: Floats, width: float) -> Floats:
    return gaussian_filter(plane, width, truncate=3.5)


def _peaks(photons: Floats) -> Iterator[tuple[float, Indices, Floats]]:
    """For each width from the widest: the samples where peaks lie, a row each, and their offsets within those."""
    blurs = [_blurred(photons, each) for each in (*_WIDTHS, 1.6 * _WIDTHS[-1])]
    impulse, bands = np.pad(np.ones((1,) * photons.ndim), 25), []
    for k, (finer, coarser) in enumerate(pairwise(_WIDTHS)):
        kernel, band = _blurred(impulse, finer) - _blurred(impulse, coarser), blurs[k] - blurs[k + 1]
        noise_share = np.sum(kernel**2)
        # A few photons have a far heavier tail than a Gaussian, which Cornish and Fisher's term allows for.
        skew = np.sum(kernel**3) / noise_share * (_SURE**2 - 1) / 6
        is_sure = band > _SURE * np.sqrt(noise_share * np.maximum(blurs[k + 2], 0)) + skew
        bands.append((band, is_sure & (blurs[k] > _LEAST_CONTRAST * blurs[-1])))
    tops = [maximum_filter(band * is_sure, 3) for band, is_sure in bands]
    for k, (band, is_sure) in reversed(list(enumerate(bands))):
        is_peak = is_sure & (band >= np.max(tops[max(k - 1, 0) : k + 2], axis=0))
        places, offsets = np.argwhere(is_peak), []
        for step in np.eye(photons.ndim, dtype=int):  # the top of a parabola through three samples
            before, at, after = (band[*np.clip(places + n * step, 0, np.array(band.shape) - 1).T] for n in (-1, 0, 1))
            offsets.append(np.clip((after - before) / 2 / np.maximum(2 * at - before - after, 1e-9), -0.5, 0.5))
        yield _WIDTHS[k], places, np.transpose(offsets)


def _refit(photons: Floats, rate: Floats) -> tuple[Floats, Floats]:
    """The rate with the bumps added, and the variance that they bring."""
    rate, variance, last = rate.copy(), np.zeros_like(rate), np.array(rate.shape) - 1
    for width, every_place, every_offset in _peaks(photons):
        reach = int(np.ceil(2.5 * width * _BUMPS[-1]))
        window = np.indices((2 * reach + 1,) * rate.ndim).reshape(rate.ndim, -1).T - reach
        for first in range(0, len(every_place), _PEAKS_AT_ONCE):
            places, offsets = (each[first : first + _PEAKS_AT_ONCE, None] for each in (every_place, every_offset))
            inside = np.clip(places + window, 0, last)
            samples, distances = tuple(np.moveaxis(inside, 2, 0)), np.sum((window - offsets) ** 2, axis=2)
            bumps = np.exp(-distances[..., None] / 2 / (width * _BUMPS) ** 2)
            bumps *= (inside == places + window).all(axis=2, keepdims=True)
            noise = np.maximum((rate[samples] + photons[samples]) / 2, 0).mean(axis=1, where=distances <= 1 + width**2)
            covariance = np.linalg.pinv(bumps.mT @ bumps, rtol=1e-3)
            heights = np.matvec(covariance, np.vecmat(photons[samples] - rate[samples], bumps))
            np.add.at(rate, samples, np.matvec(bumps, heights))
            np.add.at(variance, samples, noise[:, None] * np.vecdot(bumps @ covariance, bumps))
    return np.maximum(rate, 0), variance


def with_peaks(values: Floats, estimate: Floats, counts: Counts) -> Floats:
    """For one channel. The total count is kept too, which the transform's inverse does only roughly in the dark."""
    photons = counts.in_photons(values).squeeze()
    rate, _ = _refit(photons, counts.in_photons(estimate).squeeze())
    rate = np.maximum(rate + _blurred(photons - rate, _WIDE_BLUR), 0)
    return counts.from_photons(rate).reshape(values.shape)


def variance_at_peaks(values: Floats, estimate: Floats, counts: Counts) -> Floats:
    """The noise that comes back with the bumps, in the data's units."""
    _, variance = _refit(counts.in_photons(values).squeeze(), counts.in_photons(estimate).squeeze())
    return counts.gain**2 * variance.reshape(values.shape)
