"""A prior laid out on a grid of log variances, so that every integral over it is a finite sum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.variances.grid import Grid
from sparsecore.priors.variances.logspace import log_sum_exp
from sparsecore.priors.variances.tree import Tree

# For some variables, the log mass on the grid with which each is summed out. The grid's weights times a likelihood
# observe a variable, and an atom pins it. A variable with no entry is integrated out.
Weights = Mapping[int, Floats]


@dataclass(frozen=True, eq=False)
class GridModel:
    """A prior whose variances all take values on ``grid``."""

    grid: Grid

    def cavities(self, weights: Weights, wanted: Sequence[int]) -> list[Floats]:
        """For each wanted variable, the unnormalised log density of its log z with all the others summed out.

        Its own entry in ``weights`` is left out, as in a cavity distribution. Leading axes broadcast.
        """
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class FieldModel(GridModel):
    """Links act on the variances directly, which are the first nodes of the tree."""

    tree: Tree
    own: Sequence[Floats]  # each variable's own log density
    further: Sequence[Floats] = ()  # the log mass of each further node

    def cavities(self, weights: Weights, wanted: Sequence[int]) -> list[Floats]:
        masses = [own + weights.get(i, self.grid.log_weights) for i, own in enumerate(self.own)]
        messages = self.tree.cavities([*masses, *self.further], wanted)
        return [self.own[i] + message for i, message in zip(wanted, messages, strict=True)]


@dataclass(frozen=True, eq=False)
class SharedVarianceModel(GridModel):
    """Groups are disjoint and each has one variance, so its members' likelihoods multiply on one axis."""

    incidence: Incidence
    own: Sequence[Floats]  # each group's log density

    def cavities(self, weights: Weights, wanted: Sequence[int]) -> list[Floats]:
        # Every member's entry includes the cell widths, which their one variance must count only once.
        cells = np.nan_to_num(self.grid.log_weights, neginf=0)
        group_of = self.incidence.memberships.items

        def within(group: int, without: int = -1) -> Floats:
            members = (i for i in weights if group_of[i] == group and i != without)
            return sum((weights[i] - cells for i in members), self.own[group])

        totals = {group: log_sum_exp(within(group) + cells)[..., None] for group in {*group_of[[*weights]]}}
        everything = sum(totals.values(), np.zeros(1))
        return [within(group_of[i], i) + (everything - totals.get(group_of[i], 0)) for i in wanted]
