"""Hundreds of Metropolis chains on a continuous prior, run side by side as the columns of one array.

The target is p(log z) ∏ N(y_i; 0, 1 + z_i) over the observed y_i, with some variances possibly held fixed. Each
such choice of observations and pinned variances is one rung of a ladder, and every rung gets the same number of
chains. ``sparsecore.shrinkage.sampling`` builds the ladders and pools their samples.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence
from sparsecore.priors.variances.grid import Grid

SPAN = 150.0  # the limit on |log z|
# Exponentials and logs are several times quicker in single precision, which is ample for an accept or reject.
SINGLE = np.float32


class Ladder(NamedTuple):
    """``y`` and ``pins`` (log variances) are (rungs, variables). NaN means unobserved, or free."""

    incidence: Incidence
    y: Floats
    pins: Floats
    chains_each: int
    rng: np.random.Generator


class PinnedDensity(NamedTuple):
    """The log prior of sample s with two variances at their a-th and b-th pins, as far as it depends on them.

    It is ``first[a, s] + second[b, s] + both[a, b]``, so that a sum over the samples is a matrix product. A prior
    that does not factor like this everywhere gives several, with ``both`` at −∞ where each does not apply.
    """

    first: Floats
    second: Floats
    both: Floats


class Chains:
    """What the sampler needs of a prior. ``state`` has a column per chain, and those of a rung are adjacent.

    Samples of a variable are counted in bins. These are the cells of ``grid`` if the state holds log z. If z is
    integrated out, they are values of whatever z depends on, which gives a smoother (Rao-Blackwellised) estimate.
    """

    grid: Grid  # of log z
    state: Floats
    mixes_slowly = False  # then a few long chains do better than many short ones
    passes_per_sweep = 1

    def __init__(self, ladder: Ladder) -> None:
        self.incidence, self.rng = ladder.incidence, ladder.rng
        self.rung = np.repeat(np.arange(len(ladder.y)), ladder.chains_each)

    def sweep(self) -> None:
        """Update the whole state once."""
        raise NotImplementedError

    def update(self, variable: int) -> None:
        """Update only what decides one variable's variance."""
        raise NotImplementedError

    def bins(self, state: Floats, variable: int) -> Indices:
        """The bin that each sample of a variable is in."""
        return self.grid.upper.searchsorted(state[variable])

    def bin_average(self, log_values: Floats) -> Floats:
        """From a function on the grid to its mean in each bin, in logs."""
        return log_values

    def mass_on_grid(self, log_mass: Floats) -> Floats:
        """From mass on the bins to mass on the grid, in logs."""
        return log_mass

    def mean_kappa(self, variable: int) -> Floats:
        """Each chain's estimate of E[κ | y]."""
        return 1 / (1 + np.exp(self.state[variable]))

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        """The log prior of these samples, were two variables' log variances moved to each pair of pins."""
        raise NotImplementedError

    def log_variances(self) -> Floats:
        """A draw of log z from each chain, as (variables, chains)."""
        return self.state


def long_step(uniform: Any) -> Any:
    """A symmetric proposal, whose heavy tails cross the long, flat stretches that densities of log z have."""
    centred = 2 * uniform - 1
    return 2.6 * centred / (1.08 - abs(centred))
