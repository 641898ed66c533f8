"""A model of the noise, and the variance that it gives each coefficient of a transform.

The channels are rotated to planes: for a colour image, the opponent colours (R + G + B)/√3, (R − B)/√2 and
(R − 2G + B)/√6. Planes have independent noise, each with its own level, and that is how channels come to be
correlated. Within a plane the noise has a spectrum S, so a coefficient whose basis function has the unit-energy
spectrum H has the variance Σ S·H. A factor that follows the local brightness multiplies its standard deviation.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import pywt
from scipy.fft import dct
from scipy.ndimage import uniform_filter

from sparsecore.arrays import Floats
from sparsecore.imaging.counts import Counts

KINDS = ("auto", "white", "correlated", "poisson")
N_FREQUENCIES = 32  # of a spectrum along each axis: entry k is at k/64 cycles per sample


@dataclass(frozen=True, eq=False)
class Noise:
    """``mixing`` is (planes, channels), and ``sigmas`` has each plane's level, after any transform of ``counts``.

    ``spectra`` has each plane's variance by frequency, with a mean of 1. ``growth`` has a row of brightnesses in the
    first plane over a row of factors. ``margin`` is how far a denoiser should overstate the levels.
    """

    mixing: Floats
    sigmas: tuple[float, ...]
    spectra: Floats | None = None
    growth: Floats | None = None
    counts: Counts | None = None
    margin: float = 1.0

    @classmethod
    def white(cls, values: Floats, sigma: float) -> Noise:
        mixing = mixing_for(values)
        return cls(mixing, (sigma,) * len(mixing))

    @property
    def kind(self) -> str:
        return "poisson" if self.counts else "white" if self.spectra is None else "correlated"

    @property
    def channel_covariance(self) -> Floats:
        unmixing = np.linalg.pinv(self.mixing)[self.mixing.any(axis=0)]
        return unmixing * np.square(self.sigmas) @ unmixing.T

    def sigma(self, values: Floats) -> float:
        """The standard deviation in one channel of a typical sample, in the data's own units."""
        if self.counts:
            return float(np.sqrt(max(self.counts.gain * values[self.mixing.any(axis=0)].mean() + self.counts.floor, 0)))
        return float(np.sqrt(np.diag(self.channel_covariance).mean()))

    def planes(self, values: Floats) -> Floats:
        return np.tensordot(
            self.mixing.astype(values.dtype), self.counts.stabilised(values) if self.counts else values, 1
        )

    def without(self, removed: Floats, values: Floats) -> Floats:
        """The channels, less what was removed from each plane."""
        change = np.tensordot(np.linalg.pinv(self.mixing).astype(values.dtype), removed, 1)
        if not self.counts:
            return np.subtract(values, change, out=change)
        for channel, weights in enumerate(self.mixing.T):
            stabilised = self.counts.stabilised(values[channel]) - change[channel]
            change[channel] = self.counts.restored(stabilised) if weights.any() else values[channel]
        return change

    def in_channels(self, variances: Floats, estimate: Floats) -> Floats:
        """Variances in the planes, as standard deviations in the channels of this estimate."""
        sds = np.sqrt(np.tensordot(np.linalg.pinv(self.mixing) ** 2, variances, 1))
        return sds * self.counts.gain * self.counts.stabilised(estimate) / 2 if self.counts else sds

    def local_factor(self, brightness: Floats) -> Floats | None:
        """At every other row and column."""
        if self.growth is None:
            return None
        return np.interp(uniform_filter(brightness[::2, ::2], 4), *self.growth).astype(np.float32)

    def band_sds(self, plane: int, wavelet: str, level: int) -> Floats:
        """Of the three orientations at a level counted from 1, the finest, over the plane's σ."""
        if self.spectra is None:
            return np.ones((3, 1, 1), np.float32)
        (low, high), spectrum = wavelet_energies(wavelet, level), self.spectra[plane]
        return np.sqrt([high @ spectrum @ low, low @ spectrum @ high, high @ spectrum @ high], dtype="f4")[
            :, None, None
        ]

    def patch_sds(self, plane: int, functions: Floats) -> Floats:
        """Of a patch's coefficients on products of these functions, row by row, over the plane's σ."""
        if self.spectra is None:
            return np.ones(len(functions) ** 2, np.float32)
        energies = np.array([_energy(each) for each in functions])
        return np.sqrt(energies @ self.spectra[plane] @ energies.T, dtype=np.float32).ravel()


def mixing_for(values: Floats, levels: Floats | None = None) -> Floats:
    """A constant channel takes no part. ``levels`` are the channels' noise levels, where those differ widely."""
    # Grey saved as RGB repeats one noisy plane; it does not hold three independent ones.
    if (values == values[0]).all():
        return np.full((1, len(values)), 1 / len(values))
    levels = np.ones(len(values)) if levels is None else levels
    varies = (np.ptp(values, axis=(1, 2)) > 0) & (levels > 0)
    if not varies.any():
        return np.eye(len(values))
    # Orthonormal, so white noise stays white while the picture gathers in the first plane.
    opponent = dct(np.eye(varies.sum()), norm="ortho", axis=0)
    return opponent @ (np.eye(len(values))[varies] * (levels[varies].mean() / levels[varies, None]))


@cache
def wavelet_energies(wavelet: str, level: int) -> tuple[Floats, ...]:
    """The shares of the scaling function's energy, and of the wavelet's, at each frequency."""
    return tuple(_energy(pywt.upcoef(part, [1.0], wavelet, level)) for part in "ad")


def _energy(function: Floats) -> Floats:
    energy = np.abs(np.fft.rfft(function, max(4096, 2 * len(function)))) ** 2
    nearest = np.minimum(np.rint(np.linspace(0, N_FREQUENCIES, len(energy))), N_FREQUENCIES - 1).astype(int)
    return np.bincount(nearest, energy) / energy.sum()
