import numpy as np
import pytest
from scipy import stats
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, chain_problem
from sparsecore.inference.gibbs.diagnostics import mixing

LOOPS, NESTED = [[0, 1, 2], [1, 2, 3], [3, 4], [0, 4, 5]], [range(6), [0, 1, 2], [3, 4], [1]]


def correlated(n_rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 6)) + rng.normal(size=(n_rows, 1))
    return X, X[:, 0] - X[:, 3] + rng.normal(size=n_rows)


@pytest.mark.parametrize("n_rows", [3, 20])
@pytest.mark.parametrize(
    "prior",
    [
        sc.SpikeSlab(0.3),
        sc.SetCover(LOOPS, 0.3, 1),
        sc.SetCover(LOOPS, [0.1, 0.3, 0.5, 0.7], 0.6),
        sc.SetCover(LOOPS, 0.6, 0.8, combine="min"),
        sc.TreeSetCover(NESTED, 0.6, 0.8),
        sc.SmoothSetCover(LOOPS, 0.3, 0.7, 1.5),
        sc.CappedSetCover(LOOPS, 0.4, 0.6, 2),
        sc.GroupCounting(LOOPS, 0.2, 0.5),
        sc.MarkovField(LOOPS, 0.3, 2),
    ],
)
def test_the_sampler_against_enumeration(prior, n_rows):
    sampled, exact = (
        sc.SparseRegressor(prior, 1, 1, each, random_state=0, effort=9).fit(*correlated(n_rows))
        for each in ("gibbs", "exact")
    )
    assert sampled.converged_
    assert sampled.r_hat_ < 1.01
    for name in ("inclusion_", "group_inclusion_", "coef_"):
        np.testing.assert_allclose(getattr(sampled, name), getattr(exact, name), atol=0.025)
    np.testing.assert_allclose(sampled.coef_std_, exact.coef_std_, rtol=0.25, atol=0.02)


def test_sampled_hyperparameters_against_a_grid_over_their_priors():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(8, 2))
    y = 0.7 * X[:, 0] + rng.normal(size=8)
    model = sc.SparseRegressor(method="gibbs", fit_intercept=False, standardize=False, random_state=0, effort=9).fit(
        X, y
    )
    unit = stats.norm.ppf((np.arange(60) + 0.5) / 60)
    slabs, noises = 0.1 * np.mean(y**2) / np.mean(X**2) * np.exp(1.5 * unit), 0.2 * np.mean(y**2) * np.exp(2.5 * unit)
    weights = []
    # Under Beta(1, 2) on the rate, the four supports have these prior probabilities.
    for on, prior in [([0, 0], 1 / 2), ([1, 0], 1 / 6), ([0, 1], 1 / 6), ([1, 1], 1 / 6)]:
        spectrum, axes = np.linalg.eigh(X * on @ X.T)
        variances = slabs[:, None, None] * np.maximum(spectrum, 0) + noises[:, None]
        weights.append(prior * stats.norm.pdf(y @ axes, scale=np.sqrt(variances)).prod(axis=2).mean())
    np.testing.assert_allclose(
        model.inclusion_, np.dot(weights, [[0, 0], [1, 0], [0, 1], [1, 1]]) / sum(weights), atol=0.02
    )


def test_with_everything_sampled_it_finds_the_groups_of_section_5_1():
    problem = chain_problem(0)
    one, again = (
        sc.SparseRegressor(sc.SetCover(CHAIN), method="gibbs", random_state=3).fit(problem.X, problem.y)
        for _ in range(2)
    )
    assert np.flatnonzero(one.group_inclusion_ > 0.5).tolist() == [3, 4]
    np.testing.assert_array_equal(one.coef_, again.coef_)


def test_too_little_effort_is_reported():
    problem = chain_problem(0)
    with pytest.warns(ConvergenceWarning, match="sampler did not converge.*raise effort"):
        sc.SparseRegressor(method="gibbs", random_state=0, effort=1e-4).fit(problem.X, problem.y)


def test_diagnostics_on_independent_and_on_stuck_chains():
    independent = mixing((np.random.default_rng(0).random((4, 600, 1)) < 0.3).astype(float), 600)
    assert independent.r_hat == pytest.approx(1, abs=0.01)
    assert independent.error == pytest.approx((0.21 / 2400) ** 0.5, rel=0.4)
    stuck = mixing(np.array([0.05, 0.05, 0.95, 0.95])[:, None, None] * np.ones((4, 600, 1)), 600)
    assert stuck.r_hat > 2
    assert stuck.ess < 20
