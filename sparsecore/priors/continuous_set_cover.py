"""The set cover prior on variances (the paper's eq. 14), with its quadrature and its Markov chains.

Each group draws a rate u_g ~ Ga(b, d), and each variable a variance z_i ~ Ga(a, max of u_g over its groups). Given
the rates, the variances are independent. So both methods integrate each z_i out on a grid, which turns its
observation into a likelihood for its rate, and then work on the rates alone.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import gammaln

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Groups, Incidence, Segments
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import A, B, ContinuousPrior, D, gamma_log_density
from sparsecore.priors.variances.chains import SPAN, Chains, Ladder, PinnedDensity
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.links import MaxLink
from sparsecore.priors.variances.logspace import exp_or_zero, log_dot
from sparsecore.priors.variances.models import GridModel, Weights
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import Tree, has_loop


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

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "min"))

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
        rates, log_mass = self._rate_grid(KINKED_STEP * scale, span)
        # Variables with the same groups share one rate, which keeps wide overlaps free of loops.
        node = {(g,): g for g in range(incidence.n_groups)}
        node_of = [node.setdefault(tuple(groups.tolist()), len(node)) for groups in incidence.memberships]
        links = [MaxLink(groups, at, self.combine == "min") for groups, at in node.items() if len(groups) > 1]
        masses = self._group_masses(log_mass, incidence) + [np.zeros_like(log_mass)] * len(links)
        return _RateModel(grid, Tree(len(node), links), masses, node_of, self._variance_given_rate(grid, rates))

    def chains(self, ladder: Ladder) -> Chains:
        return _RateChains(self, ladder)

    def marginal_of_pair(self, incidence: Incidence, pair: Sequence[int]) -> ContinuousPrior:
        # A group that matters holds one of the two, the other or both. Those three kinds form no loop.
        kinds = Counter(tuple(k for k, variable in enumerate(pair) if variable in group) for group in incidence.members)
        del kinds[()]
        return _WithCopies(Groups(kinds.keys()), self.a, self.b, self.d, self.combine, tuple(kinds.values()))

    def _group_masses(self, log_mass: Floats, incidence: Incidence) -> list[Floats]:
        return [log_mass] * incidence.n_groups

    def _rate_grid(self, step: float, span: float) -> tuple[Grid, Floats]:
        """Nodes for the log of a group's rate, and the prior's log mass on each."""
        highest = np.log((2 * self.b + 3 * self.a + 60) / self.d)
        rates = stretched_grid(step, -span, highest, centre=np.log(self.b / self.d) - 1, width=4.0)
        return rates, gamma_log_density(rates.nodes + np.log(self.d), self.b) + rates.log_weights

    def _variance_given_rate(self, grid: Grid, rates: Grid) -> Floats:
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


class _RateChains(Chains):
    """Metropolis on the rates. A state is each group's index on a grid of rates, and those are also the bins."""

    def __init__(self, prior: ContinuousSetCover, ladder: Ladder) -> None:
        super().__init__(ladder)
        incidence, y, pins = ladder.incidence, ladder.y, ladder.pins
        self.shape, self.y = prior.a, y
        self.combine = np.maximum if prior.combine == "max" else np.minimum
        self.grid = stretched_grid(SMOOTH_STEP, -SPAN, SPAN)
        self.rates, self.log_prior = prior._rate_grid(2 * KINKED_STEP, SPAN)
        self.variance_given_rate = prior._variance_given_rate(self.grid, self.rates)
        self._cumulative_prior = np.exp(self.log_prior).cumsum() / np.exp(self.log_prior).sum()
        self._kappa_tables: dict[int, Floats] = {}

        # For each set of groups, the log likelihood (rungs, rates) of the rate that its variables obey.
        tables: dict[tuple[int, ...], Floats] = {}
        for i in np.flatnonzero(~(np.isnan(y) & np.isnan(pins)).all(axis=0)).tolist():
            table = np.where(np.isnan(y[:, i, None]), 0, self._rate_likelihood(np.nan_to_num(y[:, i])))
            table += np.nan_to_num(gamma_log_density(pins[:, i, None] + self.rates.nodes, prior.a))
            groups = tuple(incidence.memberships[i].tolist())
            tables[groups] = tables.get(groups, 0) + table
        sharers = Segments.of(list(tables))
        tables_of = Segments.of([sharers.owner[sharers.items == g] for g in range(incidence.n_groups)])
        stacked = np.reshape(list(tables.values()), (len(tables), len(y), len(self.log_prior)))
        self._likelihoods = stacked, tables_of.bounds, tables_of.items, sharers.bounds, sharers.items
        # Each group starts at a rate that suits its largest member.
        log_z = np.nan_to_num(np.fmax(np.log1p(y**2), pins))
        start = -incidence.members.reduce(np.maximum, log_z[:, incidence.members.items])
        self.state = np.minimum(self.rates.index(start), len(self.log_prior) - 1).T.take(self.rung, axis=1)

    def _rate_likelihood(self, y: Floats, log_values: Floats | float = 0.0) -> Floats:
        """log ∫ N(y; 0, 1 + z) · values(z) · Ga(z; a, rate) dz, for each y and each rate."""
        distinct, which = np.unique(y, return_inverse=True)
        return self.bin_average(self.grid.log_likelihood(distinct) + log_values)[which]

    def _update_groups(self, groups: Indices) -> None:
        from sparsecore.priors.variances.sweeps import sweep_rates  # numba takes a second to load

        is_informed = np.diff(self._likelihoods[1])[groups] > 0
        for group in groups[~is_informed]:
            self.state[group] = self._cumulative_prior.searchsorted(self.rng.random(len(self.rung)))
        sign, stride = 1 if self.combine is np.maximum else -1, 0.7 / (2 * KINKED_STEP)
        sweep_rates(
            self.state, groups[is_informed], self.rung, self.log_prior, *self._likelihoods, sign, stride, self.rng
        )

    def sweep(self) -> None:
        self._update_groups(np.arange(len(self.state)))

    def update(self, variable: int) -> None:
        self._update_groups(self.incidence.memberships[variable])

    def bins(self, state: Floats, variable: int) -> Indices:
        return self.combine.reduce(state[self.incidence.memberships[variable]])

    def bin_average(self, log_values: Floats) -> Floats:
        return log_dot(log_values + self.grid.log_weights, self.variance_given_rate)

    def mass_on_grid(self, log_mass: Floats) -> Floats:
        return log_dot(log_mass, self.variance_given_rate.T) + self.grid.log_weights

    def mean_kappa(self, variable: int) -> Floats:
        if variable not in self._kappa_tables:
            y = self.y[:, variable]
            log_mean = self._rate_likelihood(y, self.grid.log_kappa) - self._rate_likelihood(y)
            self._kappa_tables[variable] = np.exp(log_mean)
        return self._kappa_tables[variable][self.rung, self.bins(self.state, variable)]

    def pinned(self, state: Floats, first: int, second: int, pins1: Floats, pins2: Floats) -> Iterator[PinnedDensity]:
        def given_rate(variable: int, pins: Floats) -> Floats:
            return gamma_log_density(pins[:, None] + self.rates.nodes, self.shape)[:, self.bins(state, variable)]

        yield PinnedDensity(given_rate(first, pins1), given_rate(second, pins2), np.zeros((len(pins1), len(pins2))))

    def log_variances(self) -> Floats:
        log_rates = np.array([self.rates.nodes[self.bins(self.state, i)] for i in range(self.incidence.n_variables)])
        return np.log(np.maximum(self.rng.gamma(self.shape, size=log_rates.shape), 1e-300)) - log_rates


CARD = Card(
    key="continuous-set-cover",
    title="Continuous set cover",
    short="SCP",
    prior=ContinuousSetCover,
    colour="#1F7FCB",
    story="Each group draws a rate, where a large rate shrinks its variables, and a variable obeys the "
    "largest rate among its groups. A shrunken shared variable needs only one group to blame.",
    formula=r"u_g \sim \mathrm{Ga}(b, d), \qquad z_i \sim \mathrm{Ga}\big(a,\ \max_{g \ni i} u_g\big)",
    relatives=("set-cover", "continuous-set-cover-min", "generalised-beta"),
)
MIN_CARD = Card(
    key="continuous-set-cover-min",
    title="Continuous set cover with min",
    short="SCP min",
    prior=ContinuousSetCover,
    colour="#56B4E9",
    story="A variable obeys the smallest rate among its groups, which is the least sparse. One permissive "
    "group is enough to let it grow, as one group that is on suffices in the binary set cover prior.",
    formula=r"u_g \sim \mathrm{Ga}(b, d), \qquad z_i \sim \mathrm{Ga}\big(a,\ \min_{g \ni i} u_g\big)",
    relatives=("continuous-set-cover", "set-cover"),
    fixed={"combine": "min"},
)
