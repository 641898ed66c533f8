"""Denoise a signal with the set cover prior on its binary tree of wavelet coefficients.

The posterior is found for several shifts of the wavelet grid and averaged (Coifman and Donoho, 1995). Jumps suit the
Haar wavelet and oscillations a smooth one, so the estimates of a few wavelets are mixed, with the weights that minimise
Stein's unbiased estimate of the risk. For a posterior mean, the divergence in that estimate is the posterior variance.

Correlated noise has its own level at each scale (Johnstone and Silverman, 1997).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pywt
from scipy.ndimage import maximum_filter1d
from scipy.optimize import nnls

from sparsecore.arrays import Floats, Mask, Progress
from sparsecore.imaging.channels import Channels
from sparsecore.imaging.counts import Growth
from sparsecore.imaging.dark_field import sparse_counts
from sparsecore.imaging.filter_bank import MODE, Wavelet
from sparsecore.imaging.noise import N_FREQUENCIES, Noise, mixing_for, wavelet_energies
from sparsecore.imaging.rules import SlabRule
from sparsecore.imaging.wavelets import squared

WAVELETS = ("haar", "db2", "sym4", "sym8")
N_SHIFTS = {"fast": 8, "best": 32}
SHORTEST = 8  # samples, to estimate the noise from
_MOST_LEVELS, _BLOCK = 10, 32


@dataclass(frozen=True, eq=False)
class BinaryTree:
    """``details`` runs from coarse to fine. Each is (1, coefficients), and twice the last in size."""

    approximation: Floats
    details: list[Floats]
    wavelet: Wavelet
    window: slice

    @classmethod
    def of(cls, signal: Floats, wavelet: str, shift: int = 0) -> BinaryTree:
        levels = int(np.clip(np.log2(len(signal)) - 3, 1, _MOST_LEVELS))
        # Mirrored margins keep the two ends from meeting.
        before = 2**levels + shift
        approximation = np.pad(signal, (before, 2**levels + -(len(signal) + before) % 2**levels), "symmetric")
        details: list[Floats] = []
        for _ in range(levels):
            approximation, detail = pywt.dwt(approximation, wavelet, MODE)
            details.insert(0, detail[None])
        return cls(approximation, details, wavelet, slice(before, before + len(signal)))

    def signal(self, details: Sequence[Floats]) -> Floats:
        return pywt.waverec([self.approximation, *(each[0] for each in details)], self.wavelet, MODE)[self.window]

    def variances(self, details: Sequence[Floats], of_approximation: float) -> Floats:
        approximation = np.full_like(self.approximation, of_approximation)
        return replace(self, approximation=approximation, wavelet=squared(self.wavelet)).signal(details)


def level_sds(spectrum: Floats | None, wavelet: str, n_levels: int) -> Floats:
    """From coarse to fine, over the noise's σ."""
    if spectrum is None:
        return np.ones(n_levels)
    return np.sqrt([wavelet_energies(wavelet, level)[1] @ spectrum for level in range(n_levels, 0, -1)])


def signal_posterior(
    signal: Floats, spectrum: Floats | None, n_shifts: int, progress: Progress
) -> tuple[Floats, Floats]:
    """The mean and the variance, for a signal in units of its noise."""
    means, variances = np.zeros((2, len(WAVELETS), len(signal)))
    for index, wavelet in enumerate(WAVELETS):
        rule = SlabRule()
        for shift in range(n_shifts):
            # An odd stride visits every phase of the fine levels, and spreads over the coarse ones.
            tree = BinaryTree.of(signal, wavelet, 13 * shift % 128)
            sds = level_sds(spectrum, wavelet, len(tree.details))
            details = [level / sd for level, sd in zip(tree.details, sds, strict=True)]
            rule = rule.fitted(details)
            mean = tree.signal([level * sd for level, sd in zip(rule.shrink(details), sds, strict=True)])
            spreads = [level * sd**2 for level, sd in zip(rule.variances(details), sds, strict=True)]
            means[index] += mean / n_shifts
            variances[index] += tree.variances(spreads, sds[0] ** 2) / n_shifts
            progress((index + (shift + 1) / n_shifts) / len(WAVELETS))
    weights = _least_risk(signal - means, variances.sum(axis=1))
    return weights @ means, weights @ variances


def inclusion_along(signal: Floats, spectrum: Floats | None, wavelet: str) -> list[Floats]:
    """For one tree and each of its levels, from the coarsest: P(on) of the coefficient that lies over each sample."""
    tree = BinaryTree.of(signal, wavelet)
    details = [
        each / sd for each, sd in zip(tree.details, level_sds(spectrum, wavelet, len(tree.details)), strict=True)
    ]
    inclusion = SlabRule().fitted(details).inclusion(details)
    return [on[0].repeat(2 * details[-1].size // on.size)[tree.window] for on in inclusion]


def _least_risk(residuals: Floats, divergences: Floats) -> Floats:
    """The weights w ≥ 0 with a sum of 1 that minimise ‖wᵀ·residuals‖² + 2 wᵀ·divergences."""
    # As the weights sum to 1, both terms make one quadratic form, which a constant keeps positive.
    form = residuals @ residuals.T + np.add.outer(divergences, divergences)
    scales, axes = np.linalg.eigh(form + np.abs(form).max())
    root = np.sqrt(np.maximum(scales / scales.max(), 0))[:, None] * axes.T
    weights = nnls(np.vstack([root, np.ones(len(form))]), np.append(np.zeros(len(form)), 1))[0]
    return weights / weights.sum()


def estimate_signal_noise(channels: Channels, kind: str = "auto") -> Noise:
    """Gaps are closed up first, since what fills them has no noise."""
    mixing, values = mixing_for(channels.values), channels.values.reshape(len(channels.values), -1)
    values = values if channels.missing is None else values[:, ~channels.missing.ravel()]
    if values.shape[1] < SHORTEST:
        raise ValueError(f"It takes {SHORTEST} samples to estimate the noise of a signal, and this has fewer.")
    if kind in ("auto", "poisson") and (counts := sparse_counts(values[mixing.any(axis=0), None])):
        return Noise(mixing, (1.0,) * len(mixing), counts=counts)
    planes = mixing @ values.astype(float)
    levels = np.array([_levels_by_scale(plane) for plane in planes])
    n_samples, first = values.shape[1], levels[0]
    # Noise that is correlated doubles its variance from scale to scale at most, and a smooth signal grows much faster.
    grows = len(first) > 2 and first[1] > (1.1 + 8 / np.sqrt(n_samples)) * first[0] and first[2] < 2.5 * first[1]
    if first[0] > 0 and (kind == "correlated" or (kind == "auto" and grows)):
        spectra = np.array([_spectrum(each) for each in np.maximum(levels, 1e-9 * first[0])])
        variances = spectra.mean(axis=1)
        return Noise(mixing, tuple(np.sqrt(variances).tolist()), spectra / variances[:, None])
    if kind == "poisson" or (kind == "auto" and n_samples >= 12 * _BLOCK):
        side, sample = min(_BLOCK, n_samples), values[mixing.any(axis=0)]
        blocks = sample[:, : n_samples // side * side].reshape(-1, 1, side)
        if counts := Growth.of(blocks).as_counts(sample, regardless=kind == "poisson"):
            return Noise(mixing, (1.0,) * len(mixing), counts=counts)
    return Noise(mixing, tuple(_white_level(plane, rough) for plane, rough in zip(planes, levels[:, 0], strict=True)))


def _levels_by_scale(signal: Floats) -> list[float]:
    """The median size of the undecimated details, finest first, at up to four scales that have enough of them."""
    n_levels = int(np.clip(np.log2(len(signal) / 32), 1, 4))
    padded = np.pad(signal, (0, -len(signal) % 2**n_levels), "symmetric")
    details = [np.abs(each[: len(signal)]) for _, each in pywt.swt(padded, "sym4", n_levels)[::-1]]
    is_noisy: Mask = details[0] > 1e-9 * np.abs(signal).max()
    # A signal that is mostly free of noise has none, though a gap of zeros must not hide the noise of the rest.
    return [float(np.median(each[is_noisy]) / 0.6745) if is_noisy.mean() > 0.5 else 0.0 for each in details]


def _white_level(signal: Floats, rough: float) -> float:
    """In a short signal, spikes reach much of the finest scale. So leave out the details near any that is large."""
    details = np.abs(pywt.swt(np.pad(signal, (0, len(signal) % 2), "symmetric"), "db2", 1)[0][1])
    level = float(rough)
    for _ in range(3 if level else 0):
        is_quiet = (maximum_filter1d(details, 3) < 3 * level) & (details > 1e-9 * np.abs(signal).max())
        level = min(level, float(np.median(details[is_quiet]) / 0.665)) if is_quiet.sum() >= SHORTEST else level
    return level


def _spectrum(levels: Floats) -> Floats:
    """Through each scale's level at the middle of its band, and flat beyond the coarsest."""
    middles = 0.75 * N_FREQUENCIES / 2.0 ** np.arange(len(levels))
    capped = levels[0] * np.cumprod(
        np.append(1, np.minimum(levels[1:] / levels[:-1], 2.5 / (1 + np.arange(len(levels) - 1) / 2)))
    )
    return np.exp(np.interp(np.log(np.arange(N_FREQUENCIES) + 0.5), np.log(middles[::-1]), 2 * np.log(capped[::-1])))
