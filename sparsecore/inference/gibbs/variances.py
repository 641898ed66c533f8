"""Sample a regression under a continuous prior: β_i ~ N(0, slab · z_i). The prior's ``terms`` pick the moves."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Incidence, Segments
from sparsecore.inference.gibbs import cube_moves, variance_moves
from sparsecore.inference.gibbs.general_moves import blocks_of, move_block
from sparsecore.inference.gibbs.linear_model import Data, compressed, first_gaussian, learned_scales
from sparsecore.inference.gibbs.sampler import Chain, Statistics, run_chains
from sparsecore.inference.gibbs.variance_state import scattered_variances, tabulated
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.variances.terms import Coupling, Terms

_PYTHON_MOVE = 1e6  # compiled operations that take as long


class _VarianceChain(Chain):
    """Watches each coefficient's sign, and whether its prior variance outweighs the noise."""

    def __init__(self, terms: Terms, log_bound: float, incidence: Incidence, data: Data, rng: np.random.Generator):
        n_variables, n_rows = data.columns.shape
        super().__init__(2 * n_variables, n_variables)
        self.prior, self.data, self.rng = tabulated(terms, log_bound, incidence), data, rng
        self.gaussian, self.state = first_gaussian(data, rng), scattered_variances(self.prior, n_rows, rng)
        # Rough counts of operations: moves on variables and groups, a probit's rows, potentials, and factorising K.
        sizes = incidence.members.sizes
        self.sweep_work = (n_variables + sizes.sum()) * (1000 + 10 * n_rows)
        self.sweep_work += 3 * data.basis.size + 300 * len(data.signs)
        if terms.coupling != Coupling.CUBES:
            potentials = 0 if self.prior.groups_have_scales else 20 * sizes @ sizes
            self.sweep_work += potentials + (3 * n_rows + n_variables) * n_rows**2

    def advance(self, n_sweeps: int, totals: Statistics) -> tuple[Floats, dict[str, Floats]]:
        draws, scales = [], []
        for record in zip(*totals, strict=True):
            self.run(n_sweeps, Statistics(*record))
            self.work += n_sweeps * float(self.sweep_work)
            draws.append(self.gaussian.beta.copy())
            scales.append(self.gaussian.scales.copy())
        return np.array(draws), learned_scales(self.data, np.array(scales))

    def run(self, n_sweeps: int, totals: Statistics) -> None:
        variance_moves.advance(self.prior, self.data, self.gaussian, self.state, n_sweeps, totals, self.rng)


class _CubeChain(_VarianceChain):
    def run(self, n_sweeps: int, totals: Statistics) -> None:
        cube_moves.advance(self.prior, self.data, self.gaussian, n_sweeps, totals, self.rng)


class _GeneralChain(_VarianceChain):
    """The compiled sweep is told of no prior, so it moves all but the variances. NumPy then moves those."""

    def __init__(self, terms: Terms, log_bound: float, incidence: Incidence, data: Data, rng: np.random.Generator):
        no_groups = Incidence(Segments.of([]), incidence.n_variables)
        super().__init__(Terms(Coupling.LARGEST_SCALE), log_bound, no_groups, data, rng)
        self.terms, self.blocks = terms, blocks_of(incidence)
        self.state.own[:] = rng.uniform(-2, 2, incidence.n_variables)
        self.sweep_work += _PYTHON_MOVE * len(self.blocks)

    def run(self, n_sweeps: int, totals: Statistics) -> None:
        limits = self.prior.lowest, self.prior.highest
        for _ in range(n_sweeps):
            super().run(1, totals)
            for block in self.blocks:
                move_block(self.terms, limits, self.data, self.gaussian, self.state, block, self.rng)


_CHAINS = dict.fromkeys(Coupling, _VarianceChain) | {Coupling.CUBES: _CubeChain, Coupling.ANY_POTENTIAL: _GeneralChain}


def sample_variances(
    problem: Regression, prior: ContinuousPrior, incidence: Incidence, random_state: Seed, effort: float
) -> Iterator[Coefficients]:
    """Yield the posterior so far."""
    terms, data = prior.terms(), compressed(problem, problem.scale_prior)
    start = partial(_CHAINS[terms.coupling], terms, prior.log_bound, incidence, data)
    for pooled in run_chains(lambda _, rng: start(rng), random_state, effort):
        yield Coefficients(**pooled.of_coefficients(problem))
