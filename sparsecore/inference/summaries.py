"""Quantiles and draws from moments, for methods that keep no samples."""

import numpy as np
from scipy.special import ndtr, ndtri

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import Covariance


def spike_and_slab_quantiles(inclusion: Floats, mean: Floats, sd: Floats, levels: Floats) -> Floats:
    """Quantiles of a spike at zero plus the Gaussian that gives these moments. ``levels`` broadcasts."""
    on = np.maximum(inclusion, 1e-100)
    centre = mean / on
    spread = np.sqrt(np.maximum((sd**2 + mean**2) / on - centre**2, 1e-300))
    below_zero = on * ndtr(-centre / spread)
    within_slab = np.where(levels < below_zero, levels, levels - (1 - on)) / on
    in_spike = (levels >= below_zero) & (levels <= below_zero + 1 - on)
    return np.where(in_spike, 0.0, centre + spread * ndtri(np.clip(within_slab, 1e-16, 1 - 1e-16)))


def approximate_draws(
    inclusion: Floats, mean: Floats, sd: Floats, covariance: Covariance, size: int, rng: np.random.Generator
) -> Floats:
    """Draws with the right marginals, tied together by the covariance's correlations (a Gaussian copula)."""
    root, factor = np.sqrt(covariance.diagonal), covariance.factor
    normal = rng.standard_normal((size, len(root)))
    if covariance.sign > 0:
        normal = normal * root + rng.standard_normal((size, len(factor))) @ factor
    else:
        # The square root of I - UᵀU, from the singular values of U.
        _, singular, axes = np.linalg.svd(factor / root, full_matrices=False)
        normal = (normal + (normal @ axes.T * (np.sqrt(np.maximum(1 - singular**2, 0)) - 1)) @ axes) * root
    levels = ndtr(normal / np.sqrt(np.maximum(covariance.variances, 1e-300)))
    return spike_and_slab_quantiles(inclusion, mean, sd, levels[:, : len(mean)])
