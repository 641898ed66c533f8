"""The panels of Figures 7 to 9, and a number for each of the paper's three properties."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.shrinkage.analysis import WINDOW, solver_for
from sparsecore.shrinkage.propriety import is_proper

EXAMPLE = Groups([[0, 1], [1, 2]], 3)
# Steps of 1/80 put a node on every value that the page reads off or lets the user pick.
KAPPA = np.concatenate([[WINDOW[0]], np.arange(2, 79) / 80, [WINDOW[1]]])


def nearest(kappa: float) -> int:
    return int(np.abs(KAPPA - kappa).argmin())


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Both are indexed [κ1, κ2] over ``KAPPA``."""

    explain_away: Floats
    log_density: Floats
    windowed: bool  # the prior is improper, so its density is normalised on WINDOW

    @property
    def difference(self) -> Floats:
        """E[κ3 | κ1, κ2] less its value at κ1 = ½."""
        return self.explain_away - self.explain_away[nearest(0.5)]

    def at(self, kappa1: float, kappa2: float) -> float:
        return float(self.explain_away[nearest(kappa1), nearest(kappa2)])

    def fall(self, kappa2: float = 0.8) -> float:
        """How far E[κ3] falls as κ1 goes from 0.1 to 0.9."""
        return self.at(0.1, kappa2) - self.at(0.9, kappa2)

    @property
    def mode(self) -> tuple[float, float]:
        first, second = np.unravel_index(self.log_density.argmax(), self.log_density.shape)
        return float(KAPPA[first]), float(KAPPA[second])


@dataclass(frozen=True, eq=False)
class Profiles:
    """y - E[β | y] for the first and for the second variable, each with the other observations held."""

    y: Floats
    shrinkage: Floats  # (2, len(y))

    def at(self, y: float) -> Floats:
        return self.shrinkage[:, np.abs(self.y - y).argmin()]


def surfaces(prior: ContinuousPrior) -> Surfaces:
    solver = solver_for(prior, 3)
    windowed = not is_proper(prior, solver.incidence)
    return Surfaces(
        solver.explain_away(KAPPA, KAPPA, (0, 1, 2)),
        solver.joint_log_density(KAPPA, KAPPA, (0, 1), WINDOW if windowed else None),
        windowed,
    )


def profiles(prior: ContinuousPrior, held: tuple[float, ...], y_max: float) -> Profiles:
    y = np.union1d(y_max * np.linspace(0, 1, 120) ** 1.5, [1.0])
    solver = solver_for(prior, 3)
    return Profiles(y, np.array([solver.profile(variable, y, np.array(held)) for variable in (0, 1)]))


def conditional_density(prior: ContinuousPrior, kappa1: float, kappa2: float) -> Floats:
    """The density of κ3 over ``KAPPA``."""
    return solver_for(prior, 3).conditional_density(kappa1, kappa2, KAPPA, (0, 1, 2))
