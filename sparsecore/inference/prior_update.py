"""The update that EP and AMP share: from what the data say of each coefficient to its posterior under the prior.

Their other update gives each coefficient a Gaussian likelihood, and so a Bayes factor for being on. Belief propagation
on the prior's factor graph turns those into inclusion probabilities π. If a coefficient that is on has the posterior
N(m, v), its overall mean is π m and its variance is π (v + (1 − π) m²).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.learning import learn
from sparsecore.inference.posterior import Posterior, log_bayes_factor
from sparsecore.inference.propagation import Beliefs, propagate
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel

FIRST_STEP, SMALLEST_STEP, PATIENCE = 0.7, 0.1, 12


@dataclass(frozen=True, eq=False)
class PriorUpdate:
    problem: Regression
    model: SupportModel
    beliefs: Beliefs
    slab_var: float | Floats
    next_slab_var: float | Floats
    mean: Floats
    variance: Floats
    in_turn: bool
    change: float = np.inf  # the size of the last update, had it not been damped

    @classmethod
    def before_data(cls, problem: Regression, model: SupportModel, *, in_turn: bool = False) -> PriorUpdate:
        slab_var, zeros = problem.slab_var, np.zeros(len(problem.optional))
        if slab_var is None:
            slab_var = problem.power / (problem.first_guess_on * float(problem.column_power[problem.optional].sum()))
        beliefs = propagate(model.graph, zeros, sweeps=10, step=0.5, in_turn=in_turn)
        on = np.maximum(beliefs.marginals[model.graph.variables], 0.1 * problem.first_guess_on)
        return cls(problem, model, beliefs, slab_var, slab_var, zeros, on * problem.variances(slab_var), in_turn)

    @property
    def slab(self) -> Floats:
        return self.problem.variances(self.slab_var)

    def given(self, precision: Floats, shift: Floats, step: float, sweeps: int) -> PriorUpdate:
        """The posterior given a Gaussian likelihood for each coefficient, in natural parameters."""
        slab, graph, optional = self.slab, self.model.graph, self.problem.optional
        log_bayes = log_bayes_factor(precision, shift, slab)
        beliefs = propagate(graph, log_bayes, self.beliefs, sweeps=sweeps, step=step, in_turn=self.in_turn)
        inclusion, var_if_on = beliefs.marginals[graph.variables], slab / (1 + slab * precision)
        mean_if_on = shift * var_if_on
        mean, variance = inclusion * mean_if_on, inclusion * (var_if_on + (1 - inclusion) * mean_if_on**2)
        wanted = self.slab_var
        if self.problem.slab_var is None:
            wanted = self.problem.likeliest_slab(inclusion[optional].sum(), (variance + mean**2)[optional].sum())
        change = max(
            np.abs(beliefs.marginals - self.beliefs.marginals).max() / step,
            np.max(np.abs(np.log(wanted / self.slab_var))) / 10,
        )
        return replace(self, beliefs=beliefs, next_slab_var=wanted, mean=mean, variance=variance, change=change)

    def learned(self, step: float) -> PriorUpdate:
        slab_var = self.slab_var + step * (self.next_slab_var - self.slab_var)
        return replace(self, model=learn(self.model, self.beliefs, step), slab_var=slab_var)

    def posterior(self, covariance: Covariance, noise: float, n_iter: int, residual: float, tol: float) -> Posterior:
        marginals, graph = self.beliefs.marginals, self.model.graph
        return Posterior(
            mean=self.mean,
            variance=self.variance,
            covariance=covariance,
            inclusion=marginals[graph.variables],
            group_inclusion=marginals[graph.groups],
            model=self.model,
            slab_var=self.slab_var,
            noise_var=noise,
            n_iter=n_iter,
            residual=residual,
            converged=residual < tol,
        )


@dataclass(frozen=True)
class Damping:
    """The share of each update that is taken. It shrinks whenever the residual stops falling."""

    step: float = FIRST_STEP
    patience: int = PATIENCE
    best: float = np.inf
    stalled: int = 0

    def after(self, residual: float) -> Damping:
        if residual < self.best:
            return replace(self, best=residual, stalled=0)
        if self.stalled + 1 < self.patience:
            return replace(self, stalled=self.stalled + 1)
        return Damping(max(0.6 * self.step, SMALLEST_STEP), self.patience)
