"""The Gaussian Markov random field on variances (the paper's §4), with its quadrature.

p(z) ∝ ∏_i f(z_i) · ∏_g ∏_{i<j in g} exp(−α (z_i − z_j)² / (|g| − 1)), with f = GB2(1, d, a, b).

Each pair is joined as if by a spring. The springs act on z itself, so on the scale of log z they grow ever stiffer as
z grows. Quadrature and sampling therefore treat large variances in z, not in log z.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.interpolate import CubicSpline

from sparsecore.arrays import Floats
from sparsecore.groups import Groups, Incidence
from sparsecore.priors.continuous import ALPHA, A, B, D, gb2_log_density
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.variances.grid import SMOOTH_STEP, Grid, stretched_grid
from sparsecore.priors.variances.logspace import log_matmul, log_sum_exp
from sparsecore.priors.variances.models import FieldModel, GridModel
from sparsecore.priors.variances.terms import Coupling, Terms
from sparsecore.priors.variances.tree import PairLink, Tree, has_loop

# In widths of a spring's Gaussian kernel: the range of z that is summed directly, and its margin past a pin.
_LEAST_RESOLVED, _MOST_RESOLVED, _PAST_A_PIN = 35.0, 400.0, 15
_HERMITE_NODES, _HERMITE_WEIGHTS = hermegauss(20)


@dataclass(frozen=True)
class ContinuousMarkovField(CoupledPrior):
    """A Gaussian Markov random field on the variances, which pulls those in a group together.

    p(z) ∝ ∏_i f(z_i) · ∏_g ∏_{i<j in g} exp(−alpha (z_i − z_j)² / (|g| − 1)), with f = GB2(1, d, a, b).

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
    alpha : float, default 0.01
        How strongly the variances in a group are pulled together. At 0 they are independent.
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    alpha: float = 0.01

    parameters = (A, B, D, ALPHA)

    @property
    def stiffness(self) -> float:
        return self.alpha

    def couplings(self, incidence: Incidence) -> dict[tuple[int, int], float]:
        """The total weight on (z_i - z_j)² for each coupled pair."""
        total: Counter[tuple[int, int]] = Counter()
        for group in incidence.members if self.alpha else ():
            total.update({pair: self.alpha / (len(group) - 1) for pair in combinations(group.tolist(), 2)})
        return dict(total)

    def log_density(self, log_z: Floats) -> Floats:
        return gb2_log_density(log_z, self.a, self.b, self.d)

    def log_group_potential(self, log_z: Floats) -> Floats:
        # The squared differences of all the pairs add up to |g|² times the variance.
        return -self.alpha * np.exp(log_z).var(axis=0) * len(log_z) ** 2 / max(len(log_z) - 1, 1)

    def terms(self) -> Terms:
        return Terms(Coupling.SPRINGS, self.log_density, strength=self.alpha)

    def needs_sampling(self, incidence: Incidence) -> bool:
        return has_loop(self.couplings(incidence))

    def grid_model(self, incidence: Incidence, pins: Sequence[Floats], coarseness: float) -> GridModel:
        scale, span = self._resolution(coarseness)
        width = (2 * self.alpha) ** -0.5 if self.alpha else 1.0
        furthest = max((np.exp(points.max()) for points in pins), default=0.0)
        resolved = float(np.clip(furthest / width + _PAST_A_PIN, _LEAST_RESOLVED, _MOST_RESOLVED))
        span = max(span, np.log(width) + 60)
        grid = stretched_grid(SMOOTH_STEP * scale, -span, span, kernel=width, reach=1.7 * resolved).pinned(pins)
        kernel = _SpringKernel(grid, self.alpha, resolved * width)
        tree = Tree(incidence.n_variables, [PairLink(pair, kernel.apply) for pair in self.couplings(incidence)])
        return FieldModel(grid, tree, [self.log_density(grid.nodes)] * incidence.n_variables)

    def check_pins(self, incidence: Incidence, variables: Sequence[int], kappa: Floats) -> None:
        # A pinned variance squeezes its free neighbours into a narrow peak, which the grid resolves only so far.
        per_width = (2 * self.alpha) ** 0.5
        smallest = per_width / (per_width + _MOST_RESOLVED - _PAST_A_PIN)
        if tuple(sorted(variables[:2])) not in self.couplings(incidence) and kappa.min() < smallest:
            raise ValueError(f"At this alpha, two variables that share no group need κ of at least {smallest:.2g}.")


@dataclass(frozen=True, eq=False)
class _SpringKernel:
    """Sums exp(−strength (z − z')²) against a mass on z', on a grid that resolves it up to z = ``resolved``."""

    grid: Grid
    strength: float
    resolved: float

    def _log_rows(self, sources: Floats, receivers: Floats) -> Floats:
        return -self.strength * (sources[..., None] - receivers) ** 2

    @cached_property
    def _log_matrix(self) -> Floats:
        return self._log_rows(self.grid.z, self.grid.z[self.grid.z <= self.resolved])

    def apply(self, log_mass: Floats) -> Floats:
        is_pinned = not np.isfinite(log_mass[..., np.isfinite(self.grid.log_weights)]).all()
        if is_pinned:
            pin = self.grid.z[log_mass.argmax(axis=-1)]
            return log_mass.max(axis=-1, keepdims=True) + self._log_rows(pin, self.grid.z)
        return np.concatenate([log_matmul(log_mass, self._log_matrix), self._by_gauss_hermite(log_mass)], axis=-1)

    def _by_gauss_hermite(self, log_mass: Floats) -> Floats:
        """Past ``resolved`` the kernel is narrower than the grid, but the density is smooth across it."""
        grid, width = self.grid, (2 * self.strength) ** -0.5
        known = np.isfinite(grid.log_weights) & (grid.z > self.resolved / 3)
        per_z = log_mass[..., known] - grid.log_weights[known] - grid.nodes[known]
        far = grid.z > self.resolved
        points = grid.nodes[far, None] + np.log1p(width * _HERMITE_NODES / grid.z[far, None])
        return log_sum_exp(CubicSpline(grid.nodes[known], per_z, axis=-1)(points) + np.log(width * _HERMITE_WEIGHTS))
