"""What every inference method returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.support import SupportModel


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
    draws: Floats | None = None  # this and the rest are the sampler's alone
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
