"""A continuous prior as the regression sampler takes it: densities of one argument, and how they are coupled."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from sparsecore.arrays import Floats


class Coupling(IntEnum):
    """What a group does to the variances of its members."""

    # Each group has a log scale, and log z_i is its own part plus the largest or smallest among its groups'.
    LARGEST_SCALE = 0
    SMALLEST_SCALE = 1
    # Each group weighs the density by a function of the max, sum or product of its members' variances.
    POTENTIAL_OF_MAX = 2
    POTENTIAL_OF_SUM = 3
    POTENTIAL_OF_PRODUCT = 4
    # Each group weighs the density by exp(-strength (z_i - z_j)² / (|g| - 1)) for each pair in it.
    SPRINGS = 5
    # Each group weighs the density by any function of its members, which is called from Python.
    ANY_POTENTIAL = 6
    # The coefficients of a group have the density exp(-strength ‖β_g‖∞), which has no variances.
    CUBES = 7


@dataclass(frozen=True)
class Terms:
    """The log prior is the sum of ``own`` over the variables and of ``group`` over the groups.

    Attributes
    ----------
    coupling : Coupling
        What the groups do.
    own : callable or None
        The log density of a variable's own part of log z. None if it has no part of its own.
    group : callable or None
        Takes an argument and the group's size. Gives the log density of the group's log scale or, for a
        potential, its log at the log of the combined variances.
    strength : float
        The constant of ``SPRINGS`` or ``CUBES``.
    """

    coupling: Coupling
    own: Callable[[Floats], Floats] | None = None
    group: Callable[[Floats, int], Floats] | None = None
    strength: float = 0.0
