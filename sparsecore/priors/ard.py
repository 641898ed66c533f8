"""Automatic relevance determination, for single variables and for groups."""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import BOUND, ScaleMixture


class _FlatInLog(ScaleMixture):
    parameters = (BOUND,)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
        return np.zeros_like(log_z)


@dataclass(frozen=True)
class ARD(_FlatInLog):
    """p(z_i) ∝ 1/z_i. Prior and posterior are both improper, so z is kept between 1/bound and bound."""

    bound: float | None = None


@dataclass(frozen=True)
class GroupARD(_FlatInLog):
    """ARD on one variance per disjoint group. It is improper in the same way."""

    groups: Groups
    bound: float | None = None

    wiring = ("tied",)


CARD = Card(
    key="ard",
    title="Automatic relevance determination",
    short="ARD",
    prior=ARD,
    colour="#8C564B",
    story="Every order of magnitude of the variance is equally likely, so there is no scale to choose. It is "
    "improper, and so is its posterior: every picture of it depends on the bound.",
    formula=r"p(z_i) \propto 1/z_i, \qquad 1/B \le z_i \le B",
    relatives=("student-t", "generalised-beta", "group-ard"),
)
GROUP_CARD = Card(
    key="group-ard",
    title="Group ARD",
    short="Group ARD",
    prior=GroupARD,
    colour="#B5835A",
    story="The variables of a group share one variance, with every order of magnitude equally likely. Like "
    "ARD it is improper, so every picture of it depends on the bound.",
    formula=r"\beta_g \sim \mathcal N(0, u_g I), \qquad p(u_g) \propto 1/u_g, \qquad 1/B \le u_g \le B",
    relatives=("ard", "group-horseshoe"),
)
