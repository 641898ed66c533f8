"""Image denoising with the set cover prior on the wavelet quad-tree."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Floats
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import QuadTree, noise_level

Progress = Callable[[float], object]

# The wavelets, and the number of shifts of each, that a quality averages over.
QUALITIES = {"fast": (("sym8",), 1), "best": (("haar", "sym4", "sym8"), 8)}


@dataclass(frozen=True, eq=False)
class Denoised:
    """The denoised image, and the noise's standard deviation in the image's own units."""

    image: Floats
    sigma: float


def denoise(
    image: ArrayLike, sigma: float | None = None, quality: str = "fast", *, progress: Progress | None = None
) -> Denoised:
    """Remove white Gaussian noise from a grey or colour image, keeping its shape, type and alpha channel.

    ``sigma`` is estimated if it is None. "best" averages over several wavelets and shifts. ``progress`` is
    called with the fraction done; raise from it to stop.
    """
    if quality not in QUALITIES:
        raise ValueError(f"quality must be 'fast' or 'best', not {quality!r}.")
    planes = Planes.of(image)
    sigmas = noise_levels(planes, sigma)
    result = apply_rule(planes, sigmas, SlabRule(), *QUALITIES[quality], progress=progress)
    return Denoised(result, overall(sigmas) if sigma is None else float(sigma))


def noise_levels(planes: Planes, sigma: float | None = None) -> tuple[float, ...]:
    """σ for each plane. Estimates are separate, as cameras and JPEG leave less noise in colour than in brightness."""
    if sigma is None:
        return tuple(noise_level(plane) for plane in planes.planes)
    if not isinstance(sigma, Real) or not 0 <= float(sigma) < np.inf:
        raise ValueError(f"sigma must be a number from 0 up, in the image's own units, not {sigma!r}.")
    return (float(sigma),) * len(planes.planes)


def overall(sigmas: Sequence[float]) -> float:
    """The noise in one channel of one pixel."""
    return float(np.sqrt(np.mean(np.square(sigmas))))


def apply_rule(
    planes: Planes,
    sigmas: Sequence[float],
    rule: Rule,
    wavelets: Sequence[str],
    n_shifts: int = 1,
    *,
    progress: Progress | None = None,
) -> Floats:
    """The mean of a rule's estimates over wavelets and shifts."""
    n_passes = len(wavelets) * n_shifts
    results, done = [], 0
    for plane, sigma in zip(planes.planes, sigmas, strict=True):
        if is_noiseless(plane, sigma):
            results.append(plane)
            continue
        total = np.zeros_like(plane)
        for wavelet in wavelets:
            fitted = rule
            for shift in range(n_shifts):
                tree = QuadTree.of(plane / sigma, wavelet, (shift, (3 * shift + shift // 2) % 8))
                fitted = fitted.fitted(tree.details)
                total += tree.plane(fitted.shrink(tree.details))
                done += 1
                if progress:
                    progress(done / (n_passes * len(sigmas)))
        results.append(total * (sigma / n_passes))
    if progress:
        progress(1.0)
    return planes.image(results)


def is_noiseless(plane: Floats, sigma: float) -> bool:
    return bool(sigma <= 1e-9 * np.abs(plane).max())
