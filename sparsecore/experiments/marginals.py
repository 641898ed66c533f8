"""One coefficient's marginal prior under any of the priors.

With one observation y ~ N(β, 1), Bayes' rule gives p(β | y) = p(β) N(y; β, 1) / p(y). This is the setting of
Section 4 of the set cover paper.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.experiments.structures import Structure
from sparsecore.groups import Groups, match
from sparsecore.groups.matching import covering
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import BinaryPrior
from sparsecore.shrinkage.marginal import Marginal
from sparsecore.shrinkage.solvers import marginal_given_others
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
    tick: Callback = lambda: None,
) -> MarginalPrior:
    """The prior of one coefficient when every other is observed at ``others``, or not at all."""
    matching, rest = structure.matching_for(prior), np.nan if others is None else others
    options = {"slab_var": slab_var, "effort": _EFFORT, "tick": tick}
    return MarginalPrior(*marginal_given_others(prior, matching, variable, rest, REACH, seed, **options))


def supports_on(
    prior: BinaryPrior, structure: Structure, slab_var: float = 1.0, seed: Seed = 0, tick: Callback = lambda: None
) -> Supports:
    """A binary prior's distribution over which variables of the structure are on."""
    return Supports(prior, structure.matching_for(prior), slab_var, np.random.default_rng(seed), tick)


def shrinkage_profile(
    prior: Prior,
    y: ArrayLike,
    variable: int = 0,
    *,
    others: float | None = None,
    slab_var: float = 1.0,
    random_state: Seed = None,
) -> Floats:
    """One variable's posterior mean as its own observation moves, at unit noise.

    Parameters
    ----------
    prior : prior
        Any prior. A binary one needs values for its hyperparameters.
    y : array-like
        Observations of the variable, each within ±30.
    variable : int, default=0
        The variable's position.
    others : float or None, default=None
        The value at which every other variable is observed. None leaves them unobserved.
    slab_var : float, default=1.0
        Under a binary prior, the variance of a coefficient that is on.
    random_state : int, Generator, RandomState or None, default=None
        The seed, where sampling is needed.

    Returns
    -------
    ndarray, shaped like y
        E[β | y] at each observation.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> experiments.shrinkage_profile(sc.SpikeSlab(0.2), [1, 10], slab_var=4).round(2).tolist()
    [0.11, 8.0]
    """
    size, observed = covering(prior.structure, variable + 1).incidence.n_variables, np.asarray(y, dtype=float)
    if variable < 0 or not (np.abs(observed) <= REACH).all():
        raise ValueError(f"variable counts from 0, and y must be within ±{REACH:g}.")
    groups = Groups(prior.structure, size) if prior.structure else match(None, size).groups
    structure = Structure(groups, tuple(map(str, range(size))))
    marginal = marginal_prior(prior, structure, variable, others, slab_var, random_state).marginal
    return observed - marginal.shrinkage(observed).value
