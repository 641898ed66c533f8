"""What every inference method returns, and its quantiles and draws where the method keeps only moments."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.support import SupportModel

N_CHAINS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Coefficients:
    """A posterior over coefficients, and the scales it was computed at."""

    mean: Floats
    variance: Floats
    covariance: Covariance
    slab_var: float | Floats
    noise_var: float
    n_iter: int = 1
    residual: float = 0.0  # EP's distance from a fixed point, or the sampler's largest standard error
    converged: bool = True
    unsettled: tuple[str, ...] = ()  # hyperparameters that were held at a value that EP had not settled on
    doubt: str | None = None  # a reason not to trust it even if it converged
    draws: Floats | None = None  # EP and AMP have neither this nor the rest
    traces: Mapping[str, Floats] | None = None  # by name, each as (chains, draws) and aligned with ``draws``
    r_hat: float | None = None
    ess: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior(Coefficients):
    """Under a binary prior there is a posterior over supports too."""

    inclusion: Floats
    group_inclusion: Floats  # of the distinct groups
    model: SupportModel
    group_draws: Floats | None = None


def log_bayes_factor(precision: Floats | float, shift: Floats, slab_var: float | Floats) -> Floats:
    """log P(data | on) − log P(data | off), when the likelihood of β is ∝ exp(shift · β − ½ precision · β²)."""
    return 0.5 * (shift**2 * slab_var / (1 + slab_var * precision) - np.log1p(slab_var * precision))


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
