"""The group counting prior on variances (the paper's eq. 12): its quadrature, and when it is proper.

p(z) ∝ ∏_g f(u_g), where u_g is the max, sum or product of the variances in g, and f = GB2(1, d, a, b).

The integral is often infinite. Far from the origin, log f(u) is linear in log u, with slope a − 1 towards zero
and −1 − b towards infinity. So the log density is piecewise linear in log z there, and the integral is finite
exactly if it falls along every ray. A linear programme decides that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sparsecore.arrays import Floats, Mask
from sparsecore.groups import Groups, Incidence, Segments
from sparsecore.priors.continuous import BOUND, A, B, D, gb2_log_density
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.variances.grid import KINKED_STEP, SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import log_matmul
from sparsecore.priors.variances.models import FieldModel, GridModel
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import MaxLink, PairLink, Tree, has_loop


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
    _combinations = ("max", "sum", "product")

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
