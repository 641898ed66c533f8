"""§5.5: shrinkage rules side by side on one noisy image."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from skimage.metrics import structural_similarity

from sparsecore.arrays import Floats, Seed
from sparsecore.imaging.denoising import apply_rule, is_noiseless
from sparsecore.imaging.planes import Planes
from sparsecore.imaging.rules import Rule, SlabRule
from sparsecore.imaging.wavelets import LEVELS, QuadTree


@dataclass(frozen=True, eq=False)
class Attempt:
    """One rule's result. ``rule`` and ``inclusion`` are for the brightness plane, finest level first."""

    image: Floats
    rule: Rule
    inclusion: list[Floats]


def add_noise(clean: Floats, sigma: float, random_state: Seed) -> Floats:
    """As in the paper, the result is not clipped."""
    return clean + sigma * np.random.default_rng(random_state).standard_normal(clean.shape)


def psnr(clean: Floats, estimate: Floats) -> float:
    """10 log10(255² / MSE); the paper's formula omits the 10."""
    return float(10 * np.log10(255**2 / np.mean((clean.astype(float) - estimate) ** 2)))


def ssim(clean: Floats, estimate: Floats) -> float:
    channel_axis = 2 if clean.ndim == 3 else None
    return float(structural_similarity(clean.astype(float), estimate, data_range=255, channel_axis=channel_axis))


def fixed_rule(*, tree: bool, rate: float, slab_sd: float, growth: float) -> SlabRule:
    """One rate for all levels, and a slab that is ``growth`` times wider at each coarser one."""
    return SlabRule(tree, (rate,) * LEVELS, tuple((slab_sd * growth**level) ** 2 for level in range(LEVELS)))


def attempt(noisy: Floats, sigmas: Sequence[float], rule: Rule, wavelet: str) -> Attempt:
    planes = Planes.of(noisy, colour=len(sigmas) == 3)
    brightness = planes.planes[0]
    if is_noiseless(brightness, sigmas[0]):
        raise ValueError("No noise was found in this image; set its level by hand to denoise it anyway.")
    details = QuadTree.of(brightness / sigmas[0], wavelet).details
    fitted = rule.fitted(details)
    image = apply_rule(planes, sigmas, fitted if len(planes.planes) == 1 else rule, [wavelet])
    maps = []
    for level, on in enumerate(reversed(fitted.inclusion(details)), 1):
        rows, columns = (-(-side // 2**level) for side in brightness.shape)
        maps.append(on[:, :rows, :columns].mean(axis=0))
    return Attempt(image, fitted, maps)
