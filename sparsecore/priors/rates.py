"""The base of priors under which each group draws a rate, and a variable obeys one of its groups' rates.

A variance is a variable's own draw divided by that rate. Given the rates, the variances are independent. So quadrature
and sampling both integrate each z_i out on a grid, which turns its observation into a likelihood for its rate, and
then work on the rates alone.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import exp_or_zero, log_dot
from sparsecore.priors.variances.models import GridModel, Weights
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import MaxLink, Tree, has_loop


@dataclass(frozen=True)
class RatePrior(ContinuousPrior):
    """A subclass has the fields ``groups`` and ``combine``, and gives the first five members below."""

    wiring: ClassVar[tuple[str, ...]] = ("cover",)
    _combinations = ("max", "min")

    @property
    def obeys_largest_rate(self) -> bool:
        """Whether a variable obeys the largest of its groups' rates, or the smallest."""
        raise self._lacks("obeys_largest_rate")

    def own_log_density(self, log_own: Floats) -> Floats:
        """The log density of the log of a variable's own draw."""
        raise self._lacks("own_log_density")

    def draw_own(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        """Variables' own draws."""
        raise self._lacks("draw_own")

    def rate_log_density(self, log_rate: Floats) -> Floats:
        """The log density of the log of a group's rate."""
        raise self._lacks("rate_log_density")

    def rate_nodes(self, step: float, span: float) -> Grid:
        """A grid for the log of a group's rate."""
        raise self._lacks("rate_nodes")

    def terms(self) -> Terms:
        # A scale is the reciprocal of a rate, so the largest rate is the smallest scale.
        coupling = Coupling.SMALLEST_SCALE if self.obeys_largest_rate else Coupling.LARGEST_SCALE
        return Terms(coupling, self.own_log_density, lambda log_scale, _: self.rate_log_density(-log_scale))

    def needs_sampling(self, incidence: Incidence) -> bool:
        return has_loop(incidence.memberships)

    def grid_model(
        self, incidence: Incidence, pins: Sequence[Floats], coarseness: float, copies: Sequence[int] = ()
    ) -> GridModel:
        """With ``copies``, each group stands for so many with the same members."""
        scale, span = self._resolution(coarseness)
        grid = stretched_grid(SMOOTH_STEP * scale, -span, span).pinned(pins)
        (rates, log_mass), is_min = self.rate_grid(KINKED_STEP * scale, span), not self.obeys_largest_rate
        # Variables with the same groups share one rate, which keeps wide overlaps free of loops.
        node = {(g,): g for g in range(incidence.n_groups)}
        node_of = [node.setdefault(tuple(groups.tolist()), len(node)) for groups in incidence.memberships]
        links = [MaxLink(groups, at, is_min) for groups, at in node.items() if len(groups) > 1]
        pooled = (MaxLink(tuple(range(count)), count, is_min) for count in copies)
        masses = [each.send(dict.fromkeys(each.inputs, log_mass), [each.output])[0] for each in pooled]
        masses = (masses or [log_mass] * incidence.n_groups) + [np.zeros_like(log_mass)] * len(links)
        return _RateModel(grid, Tree(len(node), links), masses, node_of, self.variance_given_rate(grid, rates))

    def marginal_of_pair(self, incidence: Incidence, pair: Sequence[int]) -> ContinuousPrior:
        # A group that matters holds one of the two, the other or both. Those three kinds form no loop.
        kinds = Counter(tuple(k for k, variable in enumerate(pair) if variable in group) for group in incidence.members)
        del kinds[()]
        return _WithCopies(Groups(kinds.keys()), self, tuple(kinds.values()))

    def rate_grid(self, step: float, span: float) -> tuple[Grid, Floats]:
        """Nodes for the log of a group's rate, and the prior's log mass on each."""
        rates = self.rate_nodes(step, span)
        return rates, self.rate_log_density(rates.nodes) + rates.log_weights

    def variance_given_rate(self, grid: Grid, rates: Grid) -> Floats:
        """The density of log z (rows) given each rate (columns)."""
        return exp_or_zero(self.own_log_density(grid.nodes[:, None] + rates.nodes))


@dataclass(frozen=True)
class _WithCopies(ContinuousPrior):
    groups: Groups
    prior: RatePrior
    copies: tuple[int, ...]

    def needs_sampling(self, incidence: Incidence) -> bool:
        return False

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        return self.prior.grid_model(incidence, pins, coarseness, self.copies)


@dataclass(frozen=True, eq=False)
class _RateModel(GridModel):
    """The nodes of the tree are rates, and each variance hangs from one of them."""

    tree: Tree
    masses: Sequence[Floats]
    node_of: Sequence[int]
    variance_given_rate: Floats

    def cavities(self, weights: Weights, wanted: Sequence[int]) -> list[Floats]:
        rate_likelihoods = {i: log_dot(each, self.variance_given_rate) for i, each in weights.items()}

        def mass(node: int, without: int = -1) -> Floats:
            hanging = (each for i, each in rate_likelihoods.items() if self.node_of[i] == node and i != without)
            return sum(hanging, self.masses[node])

        nodes = [self.node_of[i] for i in wanted]
        messages = self.tree.cavities([mass(node) for node in range(len(self.masses))], nodes)
        return [
            log_dot(mass(node, without=i) + message, self.variance_given_rate.T)
            for i, node, message in zip(wanted, nodes, messages, strict=True)
        ]
