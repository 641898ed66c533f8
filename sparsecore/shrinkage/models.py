"""Each continuous prior laid out on a grid, for structures without loops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import networkx as nx
import numpy as np
from scipy.special import gammaln

from sparsecore.arrays import Floats
from sparsecore.groups import Incidence
from sparsecore.priors.continuous import ContinuousPrior, ScaleMixture, gamma_log_density, gb2_log_density
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.shrinkage.grid import Grid, stretched_grid
from sparsecore.shrinkage.links import Extreme, Pair, SpringKernel
from sparsecore.shrinkage.logspace import exp_or_zero, log_dot, log_matmul, log_total
from sparsecore.shrinkage.tree import Tree

# The rule converges geometrically for smooth factors, but only as step² across the kink of a max.
SMOOTH_STEP = 0.1
KINKED_STEP = 0.02
# In widths of the MRF's kernel: the least and the most that is summed directly.
_LEAST_RESOLVED, _MOST_RESOLVED = 35.0, 400.0

Terms = Mapping[int, Floats]


class GridModel:
    """A prior whose variances all take values on ``grid``."""

    grid: Grid

    def cavities(self, terms: Terms, wanted: Sequence[int]) -> list[Floats]:
        """The unnormalised log density of log z for each wanted variable, leaving out its own term.

        A term is the log mass with which a variable is summed out: the grid's weights times a
        likelihood, say, or an atom. Leading axes broadcast. Variables without one are integrated out.
        """
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _Field(GridModel):
    """The first nodes of the tree are the variances themselves."""

    grid: Grid
    tree: Tree
    own: Sequence[Floats]
    further: Sequence[Floats] = ()

    def cavities(self, terms: Terms, wanted: Sequence[int]) -> list[Floats]:
        masses = [own + terms.get(i, self.grid.log_weights) for i, own in enumerate(self.own)]
        heard = self.tree.cavities([*masses, *self.further], wanted)
        return [self.own[i] + message for i, message in zip(wanted, heard, strict=True)]


@dataclass(frozen=True, eq=False)
class _Rates(GridModel):
    """The nodes of the tree are rates, and each variance hangs from one of them."""

    grid: Grid
    tree: Tree
    masses: Sequence[Floats]
    node_of: Sequence[int]
    kernel: Floats  # density of log z (rows) given each rate (columns)

    def cavities(self, terms: Terms, wanted: Sequence[int]) -> list[Floats]:
        pulls = {i: log_dot(term, self.kernel) for i, term in terms.items()}

        def mass(node: int, without: int = -1) -> Floats:
            hanging = (pull for i, pull in pulls.items() if self.node_of[i] == node and i != without)
            return sum(hanging, self.masses[node])

        nodes = [self.node_of[i] for i in wanted]
        heard = self.tree.cavities([mass(node) for node in range(len(self.masses))], nodes)
        return [
            log_dot(mass(node, without=i) + message, self.kernel.T)
            for i, node, message in zip(wanted, nodes, heard, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class _Tied(GridModel):
    """Each group has one variance, so its members' terms multiply on one axis."""

    grid: Grid
    incidence: Incidence
    own: Sequence[Floats]

    def cavities(self, terms: Terms, wanted: Sequence[int]) -> list[Floats]:
        weights = np.nan_to_num(self.grid.log_weights, neginf=0)
        group_of = self.incidence.memberships.items

        def within(group: int, without: int = -1) -> Floats:
            return sum((terms[i] - weights for i in terms if group_of[i] == group and i != without), self.own[group])

        totals = {group: log_total(within(group) + weights)[..., None] for group in {*group_of[[*terms]]}}
        everything = sum(totals.values(), np.zeros(1))
        return [within(group_of[i], i) + (everything - totals.get(group_of[i], 0)) for i in wanted]


def needs_sampling(prior: ContinuousPrior, incidence: Incidence) -> bool:
    """Whether the factor graph has a loop, or a factor that no one-dimensional sum handles."""
    if isinstance(prior, ContinuousSetCover):
        scopes = list({tuple(groups) for groups in incidence.memberships})
    elif isinstance(prior, ContinuousMarkovField):
        scopes = list(prior.couplings(incidence))
    elif isinstance(prior, ContinuousGroupCounting):
        if prior.combine != "max" and incidence.members.sizes.max() > 2:
            return True
        scopes = [tuple(group) for group in incidence.members]
    else:
        return False
    edges = [(scope, int(node)) for scope in (tuple(map(int, each)) for each in scopes) for node in scope]
    return bool(edges) and not nx.is_forest(nx.Graph(edges))


def grid_model(
    prior: ContinuousPrior,
    incidence: Incidence,
    pins: Sequence[Floats] = (),
    coarseness: float = 1.0,
    copies: Sequence[int] = (),
) -> GridModel:
    """Lay a prior out on a grid that includes the given values of log z."""
    shapes = [getattr(prior, name, 1.0) for name in "ab"]
    span = min(max(200.0, 20 / min(shapes)), prior.log_bound + 1)
    # Large shapes sharpen every density.
    scale = coarseness / max(1.0, sum(shapes) / 2.5) ** 0.5
    if isinstance(prior, ContinuousMarkovField):
        return _markov_field(prior, incidence, pins, SMOOTH_STEP * scale, span)
    if isinstance(prior, ContinuousSetCover):
        grid = stretched_grid(SMOOTH_STEP * scale, -span, span).pinned(pins)
        return _set_cover(prior, incidence, grid, KINKED_STEP * scale, span, copies)
    if isinstance(prior, ContinuousGroupCounting) and prior.combine != "max":
        grid = stretched_grid((0.5 if prior.bound else 1) * SMOOTH_STEP * scale, -span, span, width=10.0)
        return group_counting_model(prior, incidence, grid.pinned(pins))
    grid = stretched_grid(KINKED_STEP * scale, -span, span).pinned(pins)
    if isinstance(prior, ContinuousGroupCounting):
        return group_counting_model(prior, incidence, grid)
    assert isinstance(prior, ScaleMixture)
    allowed = grid.log_share_within(-prior.log_bound, prior.log_bound)
    own = {size: prior.log_density(grid.nodes, size) + allowed for size in {*incidence.members.sizes.tolist()}}
    return _Tied(grid, incidence, [own[size] for size in incidence.members.sizes.tolist()])


def group_counting_model(prior: ContinuousGroupCounting, incidence: Incidence, grid: Grid) -> GridModel:
    n_variables, potential = incidence.n_variables, prior.log_potential(grid.nodes)
    # The potentials are per unit z, so each variable carries the Jacobian to log z.
    own = [grid.nodes + grid.log_share_within(-prior.log_bound, prior.log_bound)] * n_variables
    groups = [tuple(group.tolist()) for group in incidence.members]
    if prior.combine == "max":
        links = [Extreme(group, n_variables + g) for g, group in enumerate(groups)]
        return _Field(grid, Tree(n_variables + len(links), links), own, [potential] * len(links))
    own = [each + potential if (i,) in groups else each for i, each in enumerate(own)]
    kernel = partial(log_matmul, log_matrix=prior.log_potential(prior.combiner.outer(grid.nodes, grid.nodes)))
    return _Field(grid, Tree(n_variables, [Pair(group, kernel) for group in groups if len(group) == 2]), own)


def rate_grid(prior: ContinuousSetCover, step: float, span: float) -> tuple[Grid, Floats]:
    """Nodes for the log of a group's rate, and the prior's log mass on each."""
    highest = np.log((2 * prior.b + 3 * prior.a + 60) / prior.d)
    rates = stretched_grid(step, -span, highest, centre=np.log(prior.b / prior.d) - 1, width=4.0)
    return rates, gamma_log_density(rates.nodes + np.log(prior.d), prior.b) + rates.log_weights


def _set_cover(
    prior: ContinuousSetCover, incidence: Incidence, grid: Grid, step: float, span: float, copies: Sequence[int]
) -> GridModel:
    rates, own = rate_grid(prior, step, span)
    # Variables with the same groups share one rate, which keeps wide overlaps free of loops.
    node = {(g,): g for g in range(incidence.n_groups)}
    node_of = [node.setdefault(tuple(groups.tolist()), len(node)) for groups in incidence.memberships]
    links = [Extreme(groups, at, prior.combine == "min") for groups, at in node.items() if len(groups) > 1]
    masses = [own] * incidence.n_groups + [np.zeros_like(own)] * len(links)
    for group, count in enumerate(copies):
        extreme = Extreme(tuple(range(count)), count, prior.combine == "min")
        [masses[group]] = extreme.send(dict.fromkeys(range(count), own), [count])
    return _Rates(grid, Tree(len(node), links), masses, node_of, gamma_kernel(grid, rates, prior.a))


def gamma_kernel(grid: Grid, rates: Grid, shape: float) -> Floats:
    """The density of log z (rows) given each rate (columns), at one exponential per entry."""
    kernel = np.multiply.outer(-grid.z, rates.z)
    kernel += shape * grid.nodes[:, None]
    kernel += shape * rates.nodes - gammaln(shape)
    return exp_or_zero(kernel)


def smallest_resolved_kappa(prior: ContinuousMarkovField) -> float:
    """A pinned variance squeezes its free neighbours into a narrow peak, which the grid resolves only this far."""
    root = (2 * prior.alpha) ** 0.5
    return root / (root + _MOST_RESOLVED - 15)


def _markov_field(
    prior: ContinuousMarkovField, incidence: Incidence, pins: Sequence[Floats], step: float, span: float
) -> GridModel:
    width = (2 * prior.alpha) ** -0.5 if prior.alpha else 1.0
    furthest = max((np.exp(points.max()) for points in pins), default=0.0)
    resolved = float(np.clip(furthest / width + 15, _LEAST_RESOLVED, _MOST_RESOLVED))
    span = max(span, np.log(width) + 60)
    grid = stretched_grid(step, -span, span, kernel=width, reach=1.7 * resolved).pinned(pins)
    kernel = SpringKernel(grid, prior.alpha, resolved * width)
    tree = Tree(incidence.n_variables, [Pair(pair, kernel.apply) for pair in prior.couplings(incidence)])
    return _Field(grid, tree, [gb2_log_density(grid.nodes, prior.a, prior.b, prior.d)] * incidence.n_variables)
