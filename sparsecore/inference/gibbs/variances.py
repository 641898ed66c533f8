"""Sample a regression under a continuous prior: β_i ~ N(0, slab · z_i)."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Incidence
from sparsecore.inference.gibbs import cube_moves, variance_moves
from sparsecore.inference.gibbs.evidence import Evidence, empty_fit, evidence_of
from sparsecore.inference.gibbs.sampler import Walk, run_chains
from sparsecore.inference.gibbs.variance_state import SMALLEST, Mixture, mixture_of, scattered_variances
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.group_lasso import BayesianGroupLassoMax


class _VarianceWalk(Walk):
    """Watches each coefficient's sign, and whether its prior variance outweighs the noise."""

    def __init__(self, prior: ContinuousPrior, mixture: Mixture, evidence: Evidence, rng: np.random.Generator) -> None:
        super().__init__()
        self.prior, self.mixture, self.evidence, self.rng = prior, mixture, evidence, rng
        n_variables, n_rows = evidence.columns.shape
        self.fit, self.state = empty_fit(evidence, rng), scattered_variances(mixture, n_rows, rng)
        self.n_watched = 2 * n_variables
        sizes = np.diff(mixture.member_starts)
        self._sweep_work = (n_variables + sizes.sum()) * (1000 + 10 * n_rows) + 3 * evidence.basis.size
        self._sweep_work += 300 * len(evidence.signs) + 20 * (mixture.role > SMALLEST) * sizes @ sizes
        if not isinstance(prior, BayesianGroupLassoMax):
            self._sweep_work += (3 * n_rows + n_variables) * n_rows**2

    def advance(self, n_sweeps: int) -> tuple[Floats, Floats]:
        totals = np.zeros(3 * len(self.fit.draw) + 2)
        if isinstance(self.prior, BayesianGroupLassoMax):
            cube_moves.advance(self.mixture, self.evidence, self.fit, self.prior.rate, n_sweeps, totals, self.rng)
        else:
            variance_moves.advance(self.mixture, self.evidence, self.fit, self.state, n_sweeps, totals, self.rng)
        self.work += n_sweeps * float(self._sweep_work)
        return totals, self.fit.draw


def sample_variances(
    problem: Regression, prior: ContinuousPrior, incidence: Incidence, random_state: Seed, effort: float
) -> Iterator[Coefficients]:
    """Yield the posterior so far."""
    start = partial(_VarianceWalk, prior, mixture_of(prior, incidence), evidence_of(problem, problem.scale_prior))
    for pooled in run_chains(start, random_state, effort):
        yield Coefficients(**pooled.of_coefficients(problem))
