"""What the sampler needs from a set of chains."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Incidence
from sparsecore.shrinkage.grid import Grid

SPAN = 150.0
# Exponentials and logs are several times quicker in single precision, which is ample for an accept or reject.
SINGLE = np.float32

# The log weight of sample s at the pins (a, b) is the log-sum over pieces of first[a, s] + second[b, s] + table[a, b].
Piece = tuple[Floats, Floats, Floats]


class Rungs(NamedTuple):
    """``y`` and ``pins`` (log variances) are (rungs, variables)."""

    incidence: Incidence
    y: Floats
    pins: Floats
    chains_each: int
    rng: np.random.Generator


class Chains:
    grid: Grid  # of log z
    state: Floats

    def __init__(self, rungs: Rungs) -> None:
        self.incidence, self.rng = rungs.incidence, rungs.rng
        self.rung = np.repeat(np.arange(len(rungs.y)), rungs.chains_each)

    def sweep(self) -> None:
        raise NotImplementedError

    def stir(self, variable: int) -> None:
        """Update only what decides one variable's variance."""
        raise NotImplementedError

    def bins(self, state: Floats, variable: int) -> Indices:
        """The bin of whatever decides a variable's variance: the variance itself, or its rate."""
        raise NotImplementedError

    def bin_average(self, log_values: Floats) -> Floats:
        """From a function on the grid to its mean in each bin, in logs."""
        return log_values

    def spread(self, log_mass: Floats) -> Floats:
        """From mass on the bins to mass on the grid, in logs."""
        return log_mass

    def mean_kappa(self, variable: int) -> Floats:
        """Each chain's estimate of E[κ | y]."""
        raise NotImplementedError

    def pieces(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[Piece]:
        """The part of the log density that depends on two variables' log variances."""
        raise NotImplementedError

    def log_variances(self) -> Floats:
        return self.state

    def _jumps(self, *rows: int) -> Floats:
        # Heavy tails cross the long, flat stretches that these densities have in the log.
        uniform = 2 * self.rng.random((*rows, len(self.rung)), dtype=SINGLE) - 1
        return 2.6 * uniform / (1.08 - np.abs(uniform))

    def _accept(self, gain: Floats) -> Mask:
        return gain > -self.rng.standard_exponential(gain.shape, dtype=SINGLE)
