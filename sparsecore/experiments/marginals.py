"""One coefficient's marginal prior under any of the priors.

With one observation y ~ N(β, 1), Bayes' rule gives p(β | y) = p(β) N(y; β, 1) / p(y). This is the setting of
Section 4 of the set cover paper.
"""

from dataclasses import dataclass

import numpy as np

from sparsecore.arrays import Floats, Seed, Tick
from sparsecore.experiments.structures import Structure
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.shrinkage.marginal import Marginal
from sparsecore.shrinkage.solvers import solver_for
from sparsecore.shrinkage.supports import Supports

REACH = 30.0
_EFFORT = 4


@dataclass(frozen=True, eq=False)
class MarginalPrior:
    """The prior of one coefficient, and what one observation of it at unit noise makes of that."""

    marginal: Marginal
    bound: float | None  # the prior is improper without it

    def posterior_p_zero(self, y: float) -> float:
        return float(self.marginal.p_zero * likelihood(y, np.zeros(1))[0] / self.marginal.marginal_likelihood(y))

    def posterior_density(self, y: float, beta: Floats) -> Floats:
        return self.marginal.density(beta) * likelihood(y, beta) / self.marginal.marginal_likelihood(y)

    def risk(self, beta: float) -> float:
        """The mean squared error of the posterior mean, when the true coefficient is ``beta``."""
        return float(self.marginal.risk(np.array([beta], dtype=float))[0])

    def posterior_mean(self, y: float) -> float:
        return y - float(self.marginal.shrinkage(np.array(y)).value)


def likelihood(y: float, beta: Floats) -> Floats:
    return np.exp(-0.5 * (y - beta) ** 2) / np.sqrt(2 * np.pi)


def marginal_prior(
    prior: Prior,
    structure: Structure,
    variable: int,
    others: float | None,
    slab_var: float,
    seed: Seed,
    tick: Tick = lambda: None,
) -> MarginalPrior:
    """The prior of one coefficient when every other is observed at ``others``, or not at all."""
    matching = structure.matching_for(prior)
    held = np.full(structure.size, np.nan if others is None else others, dtype=float)
    held[variable] = np.nan
    prior = bounded_if_needed(prior, matching.incidence, observed=~np.isnan(held))
    solver = solver_for(prior, matching, seed, slab_var=slab_var, effort=_EFFORT, tick=tick)
    return MarginalPrior(solver.marginal(variable, held, REACH, alone=True), getattr(prior, "bound", None))


def supports_on(prior: BinaryPrior, structure: Structure, slab_var: float = 1.0, seed: Seed = 0) -> Supports:
    """A binary prior's distribution over which variables of the structure are on."""
    return Supports(prior, structure.matching_for(prior), slab_var, np.random.default_rng(seed))
