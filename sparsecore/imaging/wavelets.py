"""An orthonormal wavelet transform of one image plane of any size, as a quad-tree.

The coefficient at (row, column) of one level has four children at the next finer level, in rows 2·row and
2·row + 1 and the matching columns. They describe the same part of the image, so an edge makes them large together.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pywt

from sparsecore.arrays import Floats, Mask
from sparsecore.imaging.filter_bank import Wavelet, join, split

LEVELS = 6


@dataclass(frozen=True, eq=False)
class QuadTree:
    """``details`` runs from coarse to fine. Each is (3 orientations, rows, columns), and twice the last in size."""

    approximation: Floats
    details: list[Floats]
    wavelet: Wavelet
    window: tuple[slice, slice]

    @classmethod
    def of(cls, plane: Floats, wavelet: str, shift: tuple[int, int] = (0, 0)) -> QuadTree:
        levels = int(np.clip(np.log2(min(plane.shape)) - 1, 1, LEVELS))
        # Mirroring up to a multiple of 2^levels gives every coefficient exactly four children.
        padding = [(before, -(side + before) % 2**levels) for side, before in zip(plane.shape, shift, strict=True)]
        approximation, details = np.pad(plane, padding, mode="symmetric"), []
        for _ in range(levels):
            approximation, bands = split(approximation, wavelet)
            details.append(bands)
        window = np.s_[shift[0] : shift[0] + plane.shape[0], shift[1] : shift[1] + plane.shape[1]]
        return cls(approximation, details[::-1], wavelet, window)

    def plane(self, details: Sequence[Floats]) -> Floats:
        """The image with these details in place of its own."""
        image = self.approximation
        for bands in details:
            image = join(image, bands, self.wavelet)
        return image[self.window]

    def variances(self, details: Sequence[Floats], of_approximation: float) -> Floats:
        """Each pixel's variance, if the coefficients are independent with these variances."""
        approximation = np.full_like(self.approximation, of_approximation)
        return replace(self, approximation=approximation, wavelet=squared(self.wavelet)).plane(details)


def sum_of_children(level: Floats) -> Floats:
    """A signal's levels are (1, coefficients), and there a coefficient has two children."""
    rows = level[:, ::2] + level[:, 1::2] if level.ndim == 3 else level
    return rows[..., ::2] + rows[..., 1::2]


def copy_to_children(level: Floats) -> Floats:
    # Along the last axis, stacking is five times quicker than repeating.
    columns = np.stack([level, level], axis=-1).reshape(*level.shape[:-1], -1)
    return columns.repeat(2, axis=1) if level.ndim == 3 else columns


def n_children(level: Floats) -> int:
    return 2 ** (level.ndim - 1)


@cache
def squared(wavelet: str) -> pywt.Wavelet:
    """Filters that spread a coefficient's variance over the samples that it describes."""
    return pywt.Wavelet("squared", [np.square(each) for each in pywt.Wavelet(wavelet).filter_bank])


def noise_level(plane: Floats, missing: Mask | None = None) -> float:
    """Donoho and Johnstone's estimate, σ = median |d| / 0.6745, as the finest diagonal band d is nearly all noise."""
    diagonal = np.abs(pywt.dwt2(plane, "sym4", "symmetric")[1][2])
    if missing is not None:
        share_missing = pywt.dwt2(missing.astype(float), squared("sym4"), "symmetric")[1][2]
        diagonal = (diagonal / np.sqrt(np.maximum(1 - share_missing, 0.1)))[
            share_missing <= np.median(share_missing) + 1e-9
        ]
    # Borders and saturated regions are exactly flat, and would drag the median to zero.
    noisy = diagonal[diagonal > 1e-6 * np.abs(plane).max()]
    return float(np.median(noisy) / 0.6745) if noisy.size > 0.2 * diagonal.size else 0.0
