"""Photon counts, whose variance is gain × mean + floor, and the transform that makes their noise white.

With x in photons and s = floor / gain², 2√(x + 3/8 + s) has a variance near 1 (Anscombe, 1948). A denoiser estimates
the mean of that, so the way back inverts the mean as a function of the true rate, and not the formula (Mäkitalo and
Foi, 2011).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.fft import dctn
from scipy.stats import chi2, poisson

from sparsecore.arrays import Floats

_N_BINS, _FEWEST_BLOCKS = 8, 6
_MISFIT = 0.3  # the largest relative error in a bin's variance
_LEAST_GROWTH = 1.6  # of the variance, from the darkest bin to the brightest


@dataclass(frozen=True)
class Counts:
    gain: float = 1.0
    floor: float = 0.0

    def in_photons(self, values: Floats) -> Floats:
        """On the scale where the variance equals the mean."""
        return values / self.gain + self.floor / self.gain**2

    def from_photons(self, photons: Floats) -> Floats:
        return self.gain * photons - self.floor / self.gain

    def stabilised(self, values: Floats) -> Floats:
        return 2 * np.sqrt(np.maximum(self.in_photons(values) + 3 / 8, 0))

    def restored(self, stabilised: Floats) -> Floats:
        rates, means = _mean_by_rate()
        large = np.maximum(stabilised, 0) ** 2 / 4 - 1 / 8
        photons = np.where(stabilised > means[-1], large, np.interp(stabilised, means, rates))
        return self.from_photons(photons).astype(stabilised.dtype)


@cache
def _mean_by_rate() -> tuple[Floats, Floats]:
    rates, photons = np.linspace(0, 7, 200) ** 2, np.arange(150)
    return rates, poisson.pmf(photons, rates[:, None]) @ (2 * np.sqrt(photons + 3 / 8))


@dataclass(frozen=True, eq=False)
class Growth:
    """The variance of the finest detail, in bins of brightness. A bin is clipped if it reaches the data's limits."""

    means: Floats
    variances: Floats
    is_clipped: Floats
    errors: Floats  # of the variances, as shares of them

    @classmethod
    def of(cls, blocks: Floats) -> Growth:
        """``blocks`` is (blocks, rows, columns). Each bin uses its smoother half, as the coarse detail judges it."""
        spectra = dctn(blocks.astype(float), axes=(1, 2), norm="ortho") ** 2
        frequency = np.add.outer(*(np.arange(side) for side in blocks.shape[1:]))
        is_fine = 2 * frequency >= frequency.max()
        means, fine, coarse = blocks.mean(axis=(1, 2)), spectra[:, is_fine], spectra[:, ~is_fine & (frequency > 0)]
        at_limits = ((blocks == blocks.min()) | (blocks == blocks.max())).mean(axis=(1, 2))
        rows, n_bins = [], int(np.clip(len(blocks) // _FEWEST_BLOCKS, 1, _N_BINS))
        for members in np.array_split(np.argsort(means), n_bins):
            smooth = members[np.argsort(coarse[members].sum(axis=1))[: len(members) // 2 + 1]]
            variance = np.median(fine[smooth].sum(axis=1)) / chi2.median(is_fine.sum())
            error = np.sqrt(np.pi / fine[smooth].size)
            rows.append((means[smooth].mean(), variance, at_limits[members].mean() > 0.03, error))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def as_counts(self, sample: Floats, *, regardless: bool = False) -> Counts | None:
        """The gain and floor, if the variance rises in a straight line. ``sample`` shows the steps between values."""
        levels = np.unique(sample)
        step = float(np.diff(levels).min()) if len(levels) > 1 else 1.0
        is_lit = self.means > step
        # Values that are whole numbers of one step need no fit, and their zeros are not clipped.
        if levels[0] >= 0 and is_lit.any():
            misfit = np.abs(np.log(np.maximum(self.variances, 1e-300)[is_lit] / (step * self.means[is_lit])))
            is_telling = regardless or self.means[-1] > 1.3 * self.means[0]
            if is_telling and np.median(misfit) < _MISFIT / 2 and np.quantile(misfit, 0.8) < _MISFIT:
                return Counts(step)
        usable = ~self.is_clipped & (self.variances > 0)
        means, variances = self.means[usable], self.variances[usable]
        if len(means) > 2 and variances[-1] > max(_LEAST_GROWTH, np.exp(6 * self.errors.max())) * variances[0]:
            gain, floor = np.polyfit(means, variances, 1, w=1 / variances)
            if gain > 0 and (regardless or np.abs((gain * means + floor) / variances - 1).max() < _MISFIT):
                return Counts(float(gain), float(max(floor, -gain * means[0])))
        if not regardless:
            return None
        if levels[0] < 0 or not self.variances.any():
            raise ValueError(
                "These values cannot be photon counts, which vary and are never negative; choose another kind of noise."
            )
        return Counts(float(self.variances.sum() / self.means.sum()))
