"""The prior of each hyperparameter that is learned, on a line: a rate's log-odds, and the log of anything else."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from sparsecore.arrays import Floats
from sparsecore.inference.regression import LogNormal, Regression
from sparsecore.inference.support import SupportModel
from sparsecore.priors.binary import COUPLING, NOISE_VAR, SLAB_VAR

_LINE = np.linspace(-150, 150, 6001)


class Hyperprior(NamedTuple):
    """``log_density`` takes places on the line, and lacks its constant."""

    log_density: Callable[[Floats], Floats]
    is_rate: bool = False

    def place(self, value: ArrayLike) -> Floats:
        return logit(np.clip(value, 1e-300, 1 - 1e-16)) if self.is_rate else np.log(np.maximum(value, 1e-300))

    def value(self, place: Floats) -> Floats:
        return expit(place) if self.is_rate else np.exp(place)

    def quantiles(self, levels: Sequence[float] | Floats) -> Floats:
        """As places."""
        mass = np.cumsum(np.exp(self.log_density(_LINE)))
        return np.interp(levels, mass / mass[-1], _LINE)


def of_rate(model: SupportModel, name: str) -> Hyperprior:
    """The log of a coupling J is the log-odds of J / (1 + J), which has a rate's prior."""
    return Hyperprior(model.rate_prior(name).log_density, name != COUPLING.name)


def of_scales(slab: LogNormal, problem: Regression) -> dict[str, Hyperprior]:
    """Those of the two variances that are learned."""
    priors = {SLAB_VAR.name: slab, NOISE_VAR.name: problem.noise_prior}
    return {name: Hyperprior(each.log_density) for name, each in priors.items() if each.log_sd}
