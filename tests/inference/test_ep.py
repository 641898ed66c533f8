from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import sparsecore as sc
from sparsecore.catalogue import CARDS
from sparsecore.experiments.problems import CHAIN, signal_problem
from sparsecore.inference.gaussian import LinearData
from sparsecore.priors.binary import BinaryPrior
from sparsecore.shrinkage import posterior_mean


def fit(prior, X, y, method="ep", slab_var=1.0, noise_var=1.0):
    return sc.SparseRegressor(prior, slab_var, noise_var, method, False, False).fit(X, y)


@pytest.mark.parametrize("shape", [(4, 7), (9, 5)])
def test_cavities_are_the_posterior_without_one_site(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.normal(size=shape[0])
    site_mean, site_var = rng.normal(size=shape[1]), 10 ** rng.uniform(-6, 1, shape[1])
    cavities = LinearData(X, y, len(y)).cavities(site_mean, site_var, 0.5)
    for i in range(shape[1]):
        rest = np.arange(shape[1]) != i
        weighted = np.linalg.solve(0.5 * np.eye(len(y)) + X[:, rest] * site_var[rest] @ X[:, rest].T, X[:, i])
        assert cavities.precision[i] == pytest.approx(weighted @ X[:, i])
        assert cavities.shift[i] == pytest.approx(weighted @ (y - X[:, rest] @ site_mean[rest]))
    covariance = np.linalg.inv(X.T @ X / 0.5 + np.diag(1 / site_var))
    np.testing.assert_allclose(cavities.covariance.along(X), np.diag(X @ covariance @ X.T), rtol=1e-6)


def test_enumeration_matches_a_sum_of_gaussian_densities():
    rng = np.random.default_rng(1)
    X, y, slab = rng.normal(size=(4, 5)), 2 * rng.normal(size=4), np.array([1.0, 2, 3, 4, 5])
    total, mean, second, inclusion = 0, 0, 0, 0
    for on in map(np.array, product([0, 1], repeat=5)):
        spread = np.diag(slab * on)
        kernel = 0.3 * np.eye(4) + X @ spread @ X.T
        weight = multivariate_normal(cov=kernel).pdf(y) * np.prod(np.where(on, 0.2, 0.8))
        gain = spread @ X.T @ np.linalg.inv(kernel)
        total, mean, inclusion = total + weight, mean + weight * gain @ y, inclusion + weight * on
        second += weight * (np.diag(spread - gain @ X @ spread) + (gain @ y) ** 2)
    exact = fit(sc.SpikeSlab(0.2), X, y, "exact", slab, 0.3)
    np.testing.assert_allclose(exact.coef_, mean / total)
    np.testing.assert_allclose(exact.inclusion_, inclusion / total)
    np.testing.assert_allclose(exact.coef_std_**2, second / total - (mean / total) ** 2)


TREE = sc.Groups([[0, 1, 2], [2, 3], [3, 4, 5]])


@pytest.mark.parametrize(
    "prior",
    [
        sc.SpikeSlab(0.3),
        sc.SetCover(TREE, 0.3, 0.7),
        sc.GroupCounting(TREE, 0.2, 0.5),
        sc.MarkovField(TREE, 0.3, 1.5),
    ],
)
def test_ep_is_exact_for_an_orthogonal_design_on_a_tree(prior):
    rng = np.random.default_rng(2)
    X = 2 * np.linalg.qr(rng.normal(size=(9, 6)))[0]
    y = X @ [2, 0.5, 1, 0, 0, 0] + rng.normal(size=9)
    ep, exact = fit(prior, X, y), fit(prior, X, y, "exact")
    for name in ("coef_", "coef_std_", "inclusion_", "group_inclusion_"):
        np.testing.assert_allclose(getattr(ep, name), getattr(exact, name), atol=2e-4)


def test_the_orthogonal_route_agrees_with_enumeration_and_goes_further():
    rng = np.random.default_rng(3)
    X, y, new = 2 * np.eye(6), rng.normal(0, 3, 6), rng.normal(size=(4, 6))
    prior = sc.SetCover([[0, 1, 2], [2, 3, 4], [4, 5, 0]], 0.3, 0.7)
    direct, enumerated = (fit(prior, each, y, "exact").predict(new, return_std=True) for each in (X, X + 1e-8))
    np.testing.assert_allclose(direct, enumerated, atol=1e-6)
    y = rng.normal(0, 2, 82)
    found = fit(sc.SetCover(CHAIN, 0.2, 0.5), np.eye(82), y, "exact").coef_
    np.testing.assert_allclose(found, posterior_mean(sc.SetCover(CHAIN, 0.2, 0.5), y))


@pytest.mark.parametrize(
    "card", [each for each in CARDS.values() if issubclass(each.prior, BinaryPrior)], ids=lambda card: card.key
)
def test_every_binary_prior_learns_its_hyperparameters_and_finds_the_support(card):
    rng = np.random.default_rng(4)
    X, truth = rng.normal(size=(80, 24)), np.r_[2.0, -2, np.zeros(22)]
    groups = sc.Groups(np.arange(24).reshape(-1, 2))
    prior = card.build(groups, {each.name: None for each in card.parameters if each.optional})
    model = sc.SparseRegressor(prior).fit(X, X @ truth + rng.normal(size=80))
    assert model.converged_
    assert model.inclusion_[:2].min() > 0.99
    assert model.inclusion_[2:].mean() < 0.1
    np.testing.assert_allclose(model.coef_, truth, atol=0.4)
    assert None not in vars(model.prior_).values()


def test_section_5_1_error_over_500_runs():
    problems = (signal_problem(random_state=seed) for seed in range(500))
    assert np.mean([each.error(fit(sc.SetCover(CHAIN, 0.2, 1), each.X, each.y).coef_) for each in problems]) <= 0.19


def test_section_5_1_ep_is_within_one_percent_of_enumeration():
    gaps = []
    for problem in (signal_problem(random_state=seed) for seed in range(21)):
        ep, exact = (fit(sc.SetCover(CHAIN, 0.2, 1), problem.X, problem.y, method) for method in ("ep", "exact"))
        gaps.append(np.linalg.norm(ep.coef_ - exact.coef_) / np.linalg.norm(exact.coef_))
    assert np.median(gaps) <= 0.01


def test_enumeration_refuses_a_large_problem():
    problem = signal_problem(random_state=0)
    with pytest.raises(ValueError, match="too large to enumerate"):
        fit(sc.SpikeSlab(0.2), problem.X, problem.y, "exact")
