"""Automatic relevance determination, for single variables and for groups."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Mask
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.continuous import BOUND, ScaleMixture


class _FlatInLog(ScaleMixture):
    parameters = (BOUND,)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return np.zeros_like(log_z)

    def is_proper(self, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()) -> bool:
        return False  # the likelihood tends to a constant as z goes to 0, so data do not help


@dataclass(frozen=True)
class ARD(_FlatInLog):
    """Automatic relevance determination: p(z_i) ∝ 1/z_i.

    Both the prior and its posterior are improper, so every result depends on the bound.

    Parameters
    ----------
    bound : float, optional
        Keeps each variance between 1/bound and bound; at least 100. Without one, 10,000 is used, and a warning says so.
    """

    bound: float | None = None


@dataclass(frozen=True)
class GroupARD(_FlatInLog):
    """Automatic relevance determination on one variance per group. Like ``ARD``, it is improper.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which must not overlap.
    bound : float, optional
        Keeps each variance between 1/bound and bound; at least 100. Without one, 10,000 is used, and a warning says so.
    """

    groups: Groups
    bound: float | None = None

    wiring = ("tied",)
