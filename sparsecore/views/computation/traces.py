"""One problem that is small enough to enumerate, with EP's iterations and the sampler's sweeps kept step by step."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import logit, softmax

from sparsecore.arrays import Callback, Floats, Mask
from sparsecore.groups import match
from sparsecore.inference.enumeration import exact_posterior
from sparsecore.inference.ep import expectation_propagation
from sparsecore.inference.gaussian import LinearData
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.priors.spike_slab import SpikeSlab

N_ROWS, N_STEPS, TOLERANCE = 16, 60, 1e-4
COEF = np.array([0, 2.0, 0, 0, 0, -2.0, 0, 0])
P_ON, SLAB_VAR = 0.2, 4.0
PRIOR = SpikeSlab(P_ON)


def correlated_data(correlation: float, seed: int) -> LinearData:
    """The columns come in pairs with this correlation. The random numbers do not depend on it."""
    rng = np.random.default_rng(seed)
    X = (1 - correlation) ** 0.5 * rng.normal(size=(N_ROWS, len(COEF)))
    X += correlation**0.5 * rng.normal(size=(N_ROWS, len(COEF) // 2)).repeat(2, axis=1)
    return LinearData(X, X @ COEF + rng.normal(size=N_ROWS), N_ROWS)


@dataclass(frozen=True, eq=False)
class Computation:
    data: LinearData
    exact: Floats  # P(on)
    iterates: Floats  # EP's P(on), as (iteration, variable)
    residuals: Floats  # what EP's own check sees
    states: Mask  # the sampler's, as (chain, sweep, variable)
    fits: list[Posterior]  # EP's

    @classmethod
    def of(cls, correlation: float, seed: int, tick: Callback = lambda: None) -> "Computation":
        from sparsecore.inference.gibbs.supports import sweep_by_sweep  # numba takes a second to load

        data, model = correlated_data(correlation, seed), SupportModel.bind(PRIOR, match(None, len(COEF)))
        problem = Regression(data, SLAB_VAR, 1.0)
        fits = list(expectation_propagation(problem, model, max_iter=N_STEPS, tol=TOLERANCE))
        tick()
        states = sweep_by_sweep(problem, model, N_STEPS, seed)
        iterates, residuals = np.array([each.inclusion for each in fits]), np.array([each.residual for each in fits])
        return cls(data, exact_posterior(data, model, SLAB_VAR, 1.0).inclusion, iterates, residuals, states, fits)

    @property
    def hardest_pair(self) -> list[int]:
        """The two look-alikes on which EP ends furthest from the truth."""
        first = 2 * (int(np.abs(self.iterates[-1] - self.exact).argmax()) // 2) if self.ep_gaps[-1] > 0.05 else 0
        return [first, first + 1]

    def exact_draws(self, n_draws: int = 300) -> Floats:
        """Of β, a row each: a support by its exact probability, and then the coefficients that are on."""
        X, y, rng = self.data.X, self.data.y, np.random.default_rng(0)
        supports = np.array(list(product([False, True], repeat=len(COEF))))
        covariances = np.linalg.inv(X.T @ X * supports[:, None] * supports[..., None] + np.eye(len(COEF)) / SLAB_VAR)
        means = np.einsum("sij,sj->si", covariances, supports * (y @ X))
        log_evidence = (means @ (y @ X) + np.linalg.slogdet(covariances)[1]) / 2
        chosen = rng.choice(len(supports), n_draws, p=softmax(log_evidence + logit(P_ON) * supports.sum(axis=1)))
        noise = np.einsum("sij,sj->si", np.linalg.cholesky(covariances[chosen]), rng.normal(size=(n_draws, len(COEF))))
        return (means[chosen] + noise) * supports[chosen]

    def ep_ellipse(self, iteration: int) -> Floats:
        """Two standard deviations of EP's Gaussian over the hardest pair, as (point, coefficient)."""
        fit, rows = self.fits[iteration - 1], np.eye(len(COEF))[self.hardest_pair]
        one, other, both = fit.covariance.along(np.vstack([rows, rows.sum(axis=0)]))
        shared, turn = (both - one - other) / 2, np.linspace(0, 2 * np.pi, 61)
        variances, axes = np.linalg.eigh([[one, shared], [shared, other]])
        circle = np.column_stack([np.cos(turn), np.sin(turn)])
        return fit.mean[self.hardest_pair] + 2 * (circle * np.sqrt(variances.clip(0))) @ axes.T

    @property
    def ep_converged(self) -> bool:
        return bool(self.residuals[-1] < TOLERANCE)

    @property
    def ep_gaps(self) -> Floats:
        """The largest error in a probability, after each iteration."""
        return np.abs(self.iterates - self.exact).max(axis=1)

    @property
    def running_means(self) -> Floats:
        return np.cumsum(self.states, axis=1) / np.arange(1, N_STEPS + 1)[:, None]

    @property
    def sampler_gap(self) -> float:
        return float(np.abs(self.states.mean(axis=(0, 1)) - self.exact).max())
