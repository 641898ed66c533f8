"""A likelihood with the variances that go with it: everything a method needs besides the prior on supports."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import wrightomega

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.inference.gaussian import LinearData

# A covariate that is always in has this many times the variance that would explain all of y alone.
_WIDE = 100.0
_DIVERGED = 1e8
_LEAST_NOISE = 1e-9  # of y's mean square


class LogNormal(NamedTuple):
    """The prior of a scale. A ``log_sd`` of 0 fixes it at the median."""

    median: float
    log_sd: float

    def log_density(self, log_value: Floats) -> Floats:
        """Of the log, up to a constant."""
        return -0.5 * ((log_value - np.log(self.median)) / self.log_sd) ** 2


@dataclass(frozen=True, eq=False)
class Regression:
    """Under the probit, y is ±1 and the noise variance is 1. None means learn it."""

    data: LinearData
    slab_var: float | Floats | None
    noise_var: float | None
    always_on: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    probit: bool = False

    @cached_property
    def power(self) -> float:
        """The mean square of y, which sets the scale of every default."""
        return float(self.data.y @ self.data.y) / max(self.data.n_free, 1) or 1e-30

    @cached_property
    def column_power(self) -> Floats:
        squares = np.einsum("ij,ij->j", self.data.X, self.data.X) / len(self.data.y)
        return np.where(squares > 0, squares, squares.max() or 1.0)

    @cached_property
    def unit_columns(self) -> Floats:
        """X in single precision, with each column's mean square at 1."""
        X = self.data.X
        return np.divide(X, np.sqrt(self.column_power), out=np.empty(X.shape, np.float32))

    @property
    def first_guess_on(self) -> float:
        """The fraction of variables presumed on at the start: a number that the rows could identify."""
        return min(0.25, 0.4 * max(self.data.n_free, 1) / self.data.X.shape[1])

    @cached_property
    def optional(self) -> Mask:
        """Which variables may be off."""
        return np.isin(np.arange(self.data.X.shape[1]), self.always_on, invert=True)

    @property
    def slab_factor(self) -> Floats:
        """Each variable's multiple of the slab that is sampled. A given slab is all in this factor."""
        return np.where(self.optional, 1.0 if self.slab_var is None else self.slab_var, 0.0)

    @cached_property
    def fixed_var(self) -> Floats:
        """The prior variance of each variable that is always on, and 0 for the others."""
        return np.where(self.optional, 0.0, _WIDE * self.power / self.column_power)

    def variances(self, slab_var: float | Floats) -> Floats:
        """Each coefficient's prior variance if it is on."""
        return np.where(self.optional, slab_var, self.fixed_var)

    @property
    def slab_prior(self) -> LogNormal:
        """At the median, one variable explains a tenth of y's mean square."""
        if self.slab_var is not None:
            return LogNormal(1.0, 0.0)
        # Classes that can be separated put no upper limit on the slab, so the probit's prior is firmer.
        return LogNormal(0.1 * self.power / self.column_power[self.optional].mean(), 1.0 if self.probit else 1.5)

    @property
    def scale_prior(self) -> LogNormal:
        """The same for a continuous prior, where all the variables share that tenth and the z can be of any size."""
        slab = self.slab_prior
        return LogNormal(slab.median / self.optional.sum(), 3.0) if slab.log_sd else slab

    @property
    def noise_prior(self) -> LogNormal:
        return LogNormal(0.1 * self.power, 3.0) if self.noise_var is None else LogNormal(self.noise_var, 0.0)

    @property
    def least_misfit(self) -> float:
        """Added to every sum of squared residuals, so that a learned noise variance stays above rounding error."""
        return _LEAST_NOISE * self.power * max(self.data.n_free, 1)

    def has_diverged(self, mean: Floats) -> bool:
        """Whether these coefficients are absurdly larger than y could call for."""
        return not self.column_power @ mean**2 < _DIVERGED * self.power

    def likeliest_noise(self, expected_misfit: float) -> float:
        """The EM update of the noise variance, from E‖y − Xβ‖²."""
        return (expected_misfit + self.least_misfit) / max(self.data.n_free, 1)

    def likeliest_slab(self, n_on: float, sum_of_squares: float) -> float:
        """The mode of log slab, given how many coefficients are on and how large they are."""
        median, log_sd = self.slab_prior
        # With t = log(slab / median) + offset, the mode has t + log t = log(log_sd² · squares / 2 median) + offset.
        offset = log_sd**2 * n_on / 2
        log_ratio = np.log(max(log_sd**2 * sum_of_squares / (2 * median), 1e-300))
        return median * float(np.exp(wrightomega(log_ratio + offset) - offset))
