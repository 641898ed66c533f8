"""The group counting prior on variances (the paper's eq. 12): its quadrature, its chains, and when it is proper.

p(z) ∝ ∏_g f(u_g), where u_g is the max, sum or product of the variances in g, and f = GB2(1, d, a, b).

The integral is often infinite. Far from the origin, log f(u) is linear in log u, with slope a − 1 towards zero
and −1 − b towards infinity. So the log density is piecewise linear in log z there, and the integral is finite
exactly if it falls along every ray. A linear programme decides that.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial, reduce

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.groups import Groups, Incidence, Segments
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import BOUND, A, B, D, gb2_log_density
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.variances.chains import SINGLE, Chains, FieldChains, Ladder, PinnedDensity
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.links import MaxLink, PairLink
from sparsecore.priors.variances.logspace import log_matmul
from sparsecore.priors.variances.models import FieldModel, GridModel
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import Tree, has_loop


@dataclass(frozen=True)
class ContinuousGroupCounting(CoupledPrior):
    """The group counting prior on variances: p(z) ∝ ∏_g f(max of z over g), with f = GB2(1, d, a, b).

    This is the paper's eq. 12. On many structures it has no normaliser, and on some no posterior either.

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
    combine : {"max", "sum", "product"}, default "max"
        How the variances of a group combine into the argument of f.
    bound : float, optional
        Keeps each variance between 1/bound and bound; at least 100. Without one, a result that does not exist is
        computed with a bound of 10,000, and a warning says so.
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"
    bound: float | None = field(default=None, kw_only=True)

    parameters = (A, B, D, BOUND)
    wiring = ("count",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "sum", "product"))

    @property
    def combiner(self) -> np.ufunc:
        """How two log variances combine."""
        return {"max": np.maximum, "sum": np.logaddexp, "product": np.add}[self.combine]

    def log_potential(self, log_u: Floats) -> Floats:
        """log f(u) for a group whose variances combine to u."""
        return gb2_log_density(log_u, self.a, self.b, self.d) - log_u

    def log_density(self, log_z: Floats) -> Floats:
        return log_z  # the potentials are per unit of z, so this is just the Jacobian

    def log_group_potential(self, log_z: Floats) -> Floats:
        return self.log_potential(self.combiner.reduce(log_z))

    def terms(self) -> Terms:
        coupling = Coupling[f"POTENTIAL_OF_{self.combine.upper()}"]
        return Terms(coupling, self.log_density, lambda log_u, _: self.log_potential(log_u))

    def needs_sampling(self, incidence: Incidence) -> bool:
        # A max is cheap for any number of members, but a sum or a product only for two.
        return (self.combine != "max" and incidence.members.sizes.max() > 2) or has_loop(incidence.members)

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        scale, span = self._resolution(coarseness)
        if self.combine == "max":
            return self._on_grid(incidence, stretched_grid(KINKED_STEP * scale, -span, span).pinned(pins))
        step = SMOOTH_STEP / 2 if self.bound else SMOOTH_STEP  # a bound cuts the density off sharply
        return self._on_grid(incidence, stretched_grid(step * scale, -span, span, width=10.0).pinned(pins))

    def normalising_model(self, incidence: Incidence, coarseness: float) -> GridModel | None:
        if self.combine != "max":
            return None
        # A barely proper prior keeps its mass far out in the tails, where the usual grid is sparse.
        return self._on_grid(incidence, stretched_grid(KINKED_STEP * coarseness, -400, 2000, width=60.0))

    def _on_grid(self, incidence: Incidence, grid: Grid) -> GridModel:
        n_variables, potential = incidence.n_variables, self.log_potential(grid.nodes)
        own = [self.log_density(grid.nodes) + self._log_within_bound(grid)] * n_variables
        groups = [tuple(group.tolist()) for group in incidence.members]
        if self.combine == "max":
            links = [MaxLink(group, n_variables + g) for g, group in enumerate(groups)]
            return FieldModel(grid, Tree(n_variables + len(links), links), own, [potential] * len(links))
        own = [each + potential if (i,) in groups else each for i, each in enumerate(own)]
        kernel = partial(log_matmul, log_matrix=self.log_potential(self.combiner.outer(grid.nodes, grid.nodes)))
        return FieldModel(grid, Tree(n_variables, [PairLink(each, kernel) for each in groups if len(each) == 2]), own)

    def chains(self, ladder: Ladder) -> Chains:
        return _CountingChains(self, ladder)

    def is_proper(self, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()) -> bool:
        free = ~np.isin(np.arange(incidence.n_variables), held)
        # Per unit of log z the Jacobian adds 1, and an observation takes ½ of that back at large z.
        growth = np.where(np.broadcast_to(observed, free.shape), 0.5, 1.0)
        if not free.any():
            return True
        if self.combine == "product":
            return self._product_is_proper(incidence, growth, free)

        # Upwards a group follows its fastest member; downwards, its slowest. A sum behaves as a max does.
        groups = tuple(tuple(group.tolist()) for group in incidence.members)
        upwards, downwards = _extreme_group_speeds(groups, tuple(growth.tolist()), tuple(free.tolist()))
        return (1 + self.b) * upwards > 1 + 1e-9 and (1 - self.a) * downwards < 1 - 1e-9

    def _product_is_proper(self, incidence: Incidence, growth: Floats, free: Mask) -> bool:
        """The log density is concave, so it falls every way if slopes strictly inside its terms' ranges can cancel."""
        if free.sum() > incidence.n_groups + (growth < 1).sum():
            return False
        # A column per term, which is a group or an observation, with a 1 for each variable in it.
        holds = np.zeros((incidence.n_variables, incidence.n_groups))
        holds[incidence.members.items, incidence.members.owner] = 1
        terms = np.hstack([holds, np.eye(len(free))[:, growth < 1]])[free]
        if np.linalg.matrix_rank(terms) < len(terms):
            return False
        is_group = np.arange(terms.shape[1]) < incidence.n_groups
        low, high = np.where(is_group, -1 - self.b, -0.5), np.where(is_group, self.a - 1, 0.0)
        # The unknowns are each term's slope, and the margin by which they all lie inside their ranges.
        unit, margin = np.eye(len(low)), np.ones((len(low), 1))
        result = linprog(
            c=np.append(np.zeros(len(low)), -1),
            A_ub=np.block([[unit, margin], [-unit, margin]]),
            b_ub=np.concatenate([high, -low]),
            A_eq=np.column_stack([terms, np.zeros(len(terms))]),
            b_eq=-np.ones(len(terms)),
            bounds=(None, None),
        )
        return bool(result.success and -result.fun > 1e-9)


@lru_cache(maxsize=64)
def _extreme_group_speeds(
    groups: tuple[tuple[int, ...], ...], growth: tuple[float, ...], free: tuple[bool, ...]
) -> tuple[float, float]:
    """The groups' total speed along a ray: its least per unit of growth upwards, and its most per unit speed downwards.

    Neither depends on a or b, so one pair of programmes serves every move of their sliders.
    """
    members, n_variables = Segments.of(groups), len(free)
    # The unknowns are the speeds of each variable and each group.
    unit = sparse.eye_array(n_variables + len(groups), format="csr")
    member_less_group = unit[members.items] - unit[n_variables + members.owner]
    bounds = [(0, None if each else 0) for each in free] + [(0, None)] * len(groups)

    def extreme(sign: int, per_variable: Sequence[float]) -> float:
        total, scale = np.append(np.zeros(n_variables), np.ones(len(groups))), [*per_variable] + [0] * len(groups)
        zeros = np.zeros(len(members.items))
        return sign * linprog(sign * total, sign * member_less_group, zeros, [scale], [1], bounds).fun

    return extreme(1, growth), extreme(-1, [1] * n_variables)


class _CountingChains(FieldChains):
    """Compiled. The other members of a group need combining only once for all the values tried."""

    prior: ContinuousGroupCounting

    def __init__(self, prior: ContinuousGroupCounting, ladder: Ladder) -> None:
        super().__init__(prior, ladder)
        self._field = self.field((prior.a, prior.b, prior.d))

    def _update(self, variables: Indices) -> None:
        from sparsecore.priors.variances.sweeps import sweep_counting

        groups, members = self.incidence.memberships, self.incidence.members
        how = ("max", "sum", "product").index(self.prior.combine)
        sweep_counting(
            self._field, variables, groups.bounds, groups.items, members.bounds, members.items, how, self.rng
        )

    def sweep(self) -> None:
        self._update(np.arange(len(self.state)))

    def update(self, variable: int) -> None:
        self._update(np.array([variable]))

    def conditional(self, state: Floats, groups: list[Indices], *variables: int) -> Callable[..., Floats]:
        combiner = self.prior.combiner
        rest = np.full((len(groups), state.shape[1]), 0.0 if combiner is np.add else -np.inf)
        for row, group in zip(rest, groups, strict=True):
            if others := [member for member in group.tolist() if member not in variables]:
                is_sum = combiner is np.logaddexp
                row[:] = np.log(np.exp(state[others]).sum(axis=0)) if is_sum else combiner.reduce(state[others])
        if all(len(group) == len(variables) for group in groups):
            rest = rest[:, :1]  # the same in every chain

        def total(*log_z: Floats) -> Floats:
            moved = reduce(combiner, log_z)
            by_group = np.expand_dims(rest, tuple(range(1, moved.ndim)))
            return self.prior.log_potential(combiner(by_group, moved, dtype=SINGLE)).sum(axis=0)

        return total

    def _pinned_together(
        self, potentials: Callable[..., Floats], one: Floats, other: Floats, pins1: Floats, pins2: Floats
    ) -> Iterator[PinnedDensity]:
        if self.prior.combine != "max":
            yield from super()._pinned_together(potentials, one, other, pins1, pins2)
            return
        # A max sees only the larger of the two pins.
        first_larger = pins1[:, None] >= pins2
        yield PinnedDensity(one + potentials(pins1[:, None]), other, np.where(first_larger, 0, -np.inf))
        yield PinnedDensity(one, other + potentials(pins2[:, None]), np.where(first_larger, -np.inf, 0))


CARD = Card(
    key="continuous-group-counting",
    title="Continuous group counting",
    short="GCP",
    prior=ContinuousGroupCounting,
    colour="#D55E00",
    story="Each group is charged for its largest variance alone. The others ride free below it, so small "
    "observations are shrunk little and the prior often cannot be normalised.",
    formula=r"p(z) \propto \prod_g f\big(\max_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("group-counting", "continuous-group-counting-sum", "continuous-group-counting-product"),
)
SUM_CARD = Card(
    key="continuous-group-counting-sum",
    title="Continuous group counting with sum",
    short="GCP sum",
    prior=ContinuousGroupCounting,
    colour="#F08A4B",
    story="Each group is charged for the total of its variances. It is a smooth version of the max, and is "
    "improper on exactly the same structures.",
    formula=r"p(z) \propto \prod_g f\big(\textstyle\sum_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("continuous-group-counting", "continuous-group-counting-product"),
    fixed={"combine": "sum"},
)
PRODUCT_CARD = Card(
    key="continuous-group-counting-product",
    title="Continuous group counting with product",
    short="GCP product",
    prior=ContinuousGroupCounting,
    colour="#C0392B",
    story="Each group is charged for the product of its variances, so one tiny variance pays for a huge one. "
    "The members of a group compete, and the prior is almost always improper.",
    formula=r"p(z) \propto \prod_g f\big(\textstyle\prod_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("continuous-group-counting", "continuous-group-counting-sum"),
    fixed={"combine": "product"},
)
