"""The set cover prior on variances (the paper's eq. 14), with its quadrature.

Each group draws a rate u_g ~ Ga(b, d), and each variable a variance z_i ~ Ga(a, max of u_g over its groups). Given
the rates, the variances are independent. So quadrature and sampling both integrate each z_i out on a grid, which
turns its observation into a likelihood for its rate, and then work on the rates alone.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import gammaln

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.continuous import A, B, ContinuousPrior, D, gamma_log_density
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import exp_or_zero, log_dot
from sparsecore.priors.variances.models import GridModel, Weights
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import MaxLink, Tree, has_loop


@dataclass(frozen=True)
class ContinuousSetCover(ContinuousPrior):
    """The set cover prior on variances: u_g ~ Ga(b, d), and z_i ~ Ga(a, max of u over the groups of i).

    This is the paper's eq. 14. u_g is a rate, so a large one switches its group off: the opposite of ``SetCover``.

    Parameters
    ----------
    groups : Groups, list of lists or dict
        The groups, which may overlap.
    a : float, default 0.5
        The shape near zero. Smaller puts more weight on tiny coefficients.
    b : float, default 0.5
        The shape of the tail. Smaller makes it heavier.
    d : float, default 0.5
        The scale. Larger makes every coefficient larger.
    combine : {"max", "min"}, default "max"
        Which of its groups' rates a variable obeys. With "min", one permissive group is enough to let it grow.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> shrinkage.posterior_mean(sc.ContinuousSetCover([[0, 1], [1, 2]]), [3, 1, 1]).round(2)
    array([2.06, 0.26, 0.3 ])
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"

    parameters = (A, B, D)
    wiring = ("cover",)
    _combinations = ("max", "min")

    def terms(self) -> Terms:
        # A scale is the reciprocal of a rate, so the largest rate is the smallest scale.
        return Terms(
            Coupling.SMALLEST_SCALE if self.combine == "max" else Coupling.LARGEST_SCALE,
            own=partial(gamma_log_density, shape=self.a),
            group=lambda log_scale, _: gamma_log_density(np.log(self.d) - log_scale, self.b),
        )

    def needs_sampling(self, incidence: Incidence) -> bool:
        return has_loop(incidence.memberships)

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        scale, span = self._resolution(coarseness)
        grid = stretched_grid(SMOOTH_STEP * scale, -span, span).pinned(pins)
        rates, log_mass = self.rate_grid(KINKED_STEP * scale, span)
        # Variables with the same groups share one rate, which keeps wide overlaps free of loops.
        node = {(g,): g for g in range(incidence.n_groups)}
        node_of = [node.setdefault(tuple(groups.tolist()), len(node)) for groups in incidence.memberships]
        links = [MaxLink(groups, at, self.combine == "min") for groups, at in node.items() if len(groups) > 1]
        masses = self._group_masses(log_mass, incidence) + [np.zeros_like(log_mass)] * len(links)
        return _RateModel(grid, Tree(len(node), links), masses, node_of, self.variance_given_rate(grid, rates))

    def marginal_of_pair(self, incidence: Incidence, pair: Sequence[int]) -> ContinuousPrior:
        # A group that matters holds one of the two, the other or both. Those three kinds form no loop.
        kinds = Counter(tuple(k for k, variable in enumerate(pair) if variable in group) for group in incidence.members)
        del kinds[()]
        return _WithCopies(Groups(kinds.keys()), self.a, self.b, self.d, self.combine, tuple(kinds.values()))

    def _group_masses(self, log_mass: Floats, incidence: Incidence) -> list[Floats]:
        return [log_mass] * incidence.n_groups

    def rate_grid(self, step: float, span: float) -> tuple[Grid, Floats]:
        """Nodes for the log of a group's rate, and the prior's log mass on each."""
        highest = np.log((2 * self.b + 3 * self.a + 60) / self.d)
        rates = stretched_grid(step, -span, highest, centre=np.log(self.b / self.d) - 1, width=4.0)
        return rates, gamma_log_density(rates.nodes + np.log(self.d), self.b) + rates.log_weights

    def variance_given_rate(self, grid: Grid, rates: Grid) -> Floats:
        """The density of log z (rows) given each rate (columns), at one exponential per entry."""
        kernel = np.multiply.outer(-grid.z, rates.z)
        kernel += self.a * grid.nodes[:, None]
        kernel += self.a * rates.nodes - gammaln(self.a)
        return exp_or_zero(kernel)


@dataclass(frozen=True)
class _WithCopies(ContinuousSetCover):
    """Each group stands for several with the same members, and has the largest (or smallest) of their rates."""

    copies: tuple[int, ...] = ()

    def _group_masses(self, log_mass: Floats, incidence: Incidence) -> list[Floats]:
        links = (MaxLink(tuple(range(count)), count, self.combine == "min") for count in self.copies)
        return [link.send(dict.fromkeys(link.inputs, log_mass), [link.output])[0] for link in links]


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
