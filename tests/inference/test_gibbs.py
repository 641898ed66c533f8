from itertools import product

import numpy as np
import pytest
from scipy import signal, special, stats
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, signal_problem
from sparsecore.inference.gibbs.diagnostics import bulk_ess, mixing, n_burnt, rank_r_hat
from sparsecore.inference.gibbs.quantiles import find_quantiles, follow_quantiles, normal_quantile
from sparsecore.priors.binary import RatePrior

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
        sc.SetCover(LOOPS, 0.3, 1, 0.2),
        sc.SetCover([*LOOPS, [5]], 0.2, 0.6, 0.1),
        sc.SetCover(LOOPS, 0.6, 0.8, 0.15, combine="min"),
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
    slabs, noises = 0.1 * np.mean(y**2) / np.mean(X**2) * np.exp(1.5 * unit), 0.1 * np.mean(y**2) * np.exp(3 * unit)
    weights = []
    rates = (np.arange(200) + 0.5) / 200
    for on in [0, 0], [1, 0], [0, 1], [1, 1]:
        prior = np.mean(rates ** sum(on) * (1 - rates) ** (2 - sum(on)) * (rates + 1 / 2) ** -1.5)
        spectrum, axes = np.linalg.eigh(X * on @ X.T)
        variances = slabs[:, None, None] * np.maximum(spectrum, 0) + noises[:, None]
        weights.append(prior * stats.norm.pdf(y @ axes, scale=np.sqrt(variances)).prod(axis=2).mean())
    np.testing.assert_allclose(
        model.inclusion_, np.dot(weights, [[0, 0], [1, 0], [0, 1], [1, 1]]) / sum(weights), atol=0.02
    )


@pytest.mark.parametrize("n_rows", [4, 7, 20])
def test_scales_that_follow_whole_groups_against_a_grid_over_their_priors(n_rows):
    """Full groups switch only by the moves that the scales follow. Four rows are too few for the active set."""
    X = correlated(n_rows)[0]
    y = X[:, 3] - X[:, 4] + 0.7 * np.random.default_rng(1).normal(size=n_rows)
    settings = {"method": "gibbs", "fit_intercept": False, "standardize": False, "noise": "gaussian", "effort": 9}
    # A fit stops once its probabilities are precise, so the scales need several.
    fits = [sc.SparseRegressor(sc.SetCover(LOOPS, 0.3, 1), random_state=s, **settings).fit(X, y) for s in range(20)]
    found = np.mean([[*each.group_inclusion_, *np.log([each.slab_var_, each.noise_var_])] for each in fits], axis=0)
    unit, groups = np.linspace(-6, 6, 150), np.array([*product([0, 1], repeat=4)])
    slabs, noises = 0.1 * np.mean(y**2) / np.mean(X**2) * np.exp(1.5 * unit), 0.1 * np.mean(y**2) * np.exp(3 * unit)
    weights = np.empty((len(groups), len(slabs), len(noises)))
    for row, on in enumerate(groups):
        spectrum, axes = np.linalg.eigh(X * (on @ [np.isin(range(6), each) for each in LOOPS] > 0) @ X.T)
        variances = slabs[:, None, None] * np.maximum(spectrum, 0) + noises[:, None]
        weights[row] = (3 / 7) ** on.sum() * stats.norm.pdf(y @ axes, scale=np.sqrt(variances)).prod(axis=2)
    weights *= np.outer(stats.norm.pdf(unit), stats.norm.pdf(unit))
    weights /= weights.sum()
    np.testing.assert_allclose(found[:4], weights.sum(axis=(1, 2)) @ groups, atol=0.005)
    log_scales = weights.sum(axis=(0, 2)) @ np.log(slabs), weights.sum(axis=(0, 1)) @ np.log(noises)
    np.testing.assert_allclose(found[4:], log_scales, atol=0.04)


def test_with_data_that_say_nothing_the_size_follows_its_prior():
    """Among so many columns, the limit on how far one move may change the size often applies."""
    rng = np.random.default_rng(0)
    model = sc.SparseRegressor(None, 1e-12, 1, "gibbs", noise="gaussian", random_state=0, effort=25)
    sizes = np.count_nonzero(model.fit(rng.normal(size=(5, 250)), rng.normal(size=5)).sample_coef(), axis=1)
    rates, limits = (np.arange(20_000) + 0.5) / 20_000, np.array([0, 5, 40, 120])
    below = np.average(stats.binom.cdf(limits[:, None], 250, rates), axis=1, weights=(rates + 1 / 250) ** -1.5)
    np.testing.assert_allclose((sizes <= limits[:, None]).mean(axis=1), below, atol=0.045)


def test_with_everything_sampled_it_finds_the_groups_of_section_5_1():
    problem = signal_problem(random_state=0)
    one, again = (
        sc.SparseRegressor(sc.SetCover(CHAIN), method="gibbs", random_state=3).fit(problem.X, problem.y)
        for _ in range(2)
    )
    assert np.flatnonzero(one.group_inclusion_ > 0.5).tolist() == [3, 4]
    np.testing.assert_array_equal(one.coef_, again.coef_)


def test_too_little_effort_is_reported():
    problem = signal_problem(random_state=0)
    with pytest.warns(ConvergenceWarning, match="sampler did not converge.*raise effort"):
        sc.SparseRegressor(method="gibbs", random_state=0, effort=1e-6).fit(problem.X, problem.y)


@pytest.mark.quick
def test_diagnostics_on_independent_and_on_stuck_chains():
    independent = mixing((np.random.default_rng(0).random((4, 600, 1)) < 0.3).astype(float), 600)
    assert independent.r_hat == pytest.approx(1, abs=0.01)
    assert independent.error == pytest.approx((0.21 / 2400) ** 0.5, rel=0.4)
    stuck = mixing(np.array([0.05, 0.05, 0.95, 0.95])[:, None, None] * np.ones((4, 600, 1)), 600)
    assert stuck.r_hat > 2
    assert stuck.ess < 20


@pytest.mark.parametrize("kind", ["independent", "slow", "shifted", "wider", "counts"])
def test_rank_diagnostics_against_arviz(kind):
    import arviz

    draws = np.random.default_rng(0).standard_t(2, (4, 400))
    draws = {
        "independent": draws,
        "slow": signal.lfilter([1], [1, -0.9], draws),
        "shifted": draws + np.array([[0], [0], [0], [1]]),
        "wider": draws * np.array([[1], [1], [1], [4]]),
        "counts": np.round(signal.lfilter([1], [1, -0.5], draws)),
    }[kind]
    assert rank_r_hat(draws) == pytest.approx(arviz.rhat(draws), rel=1e-6)
    assert bulk_ess(draws) == pytest.approx(arviz.ess(draws), rel=0.05)


@pytest.mark.quick
def test_chains_that_never_move_and_disagree_are_not_trusted():
    assert rank_r_hat(np.repeat([[3.0], [3.0], [90.0], [90.0]], 100, axis=1)) > 100
    assert rank_r_hat(np.full((4, 100), 3.0)) == 1


@pytest.mark.parametrize("n_rows", [3, 6, 12])
@pytest.mark.parametrize(("is_probit", "has_leak"), [(False, False), (False, True), (True, True)])
def test_set_cover_with_every_rate_and_the_slab_learned_against_simulation(n_rows, is_probit, has_leak, monkeypatch):
    """The posterior is the prior's draws weighted by their likelihood. With three rows the model is often dense."""
    X, y = correlated(n_rows)
    y = np.where(y > np.median(y), 1.0, -1.0) if is_probit else y
    rng, size = np.random.default_rng(0), 2_000_000
    p_group, p_within = rng.random((2, size, 1))
    groups = rng.random((size, 4)) < p_group
    monkeypatch.setattr(RatePrior, "rare", lambda n: RatePrior.sparse(10))  # or the leak would hardly show
    leak = has_leak * (rng.uniform(1.1**-0.5, 0.1**-0.5, (size, 1)) ** -2 - 0.1)
    p_within = p_within ** (1 / 3) if has_leak else p_within
    on = (groups @ [np.isin(range(6), group) for group in LOOPS]) & (rng.random((size, 6)) < p_within)
    on |= rng.random((size, 6)) < leak
    slab = 0.1 * np.mean(y**2) / np.mean(X**2) * np.exp((1.0 if is_probit else 1.5) * rng.normal(size=(size, 1)))
    fitted = (on * np.sqrt(slab) * rng.normal(size=(size, 6))) @ X.T
    likelihood = special.ndtr(y * fitted) if is_probit else np.exp(-((y - fitted) ** 2) / 4)
    weights = likelihood.prod(axis=1) * (p_group[:, 0] + 1 / 4) ** -1.5

    settings = {"method": "gibbs", "fit_intercept": False, "standardize": False, "random_state": 0, "effort": 9}
    model = sc.SparseClassifier(**settings) if is_probit else sc.SparseRegressor(noise_var=2, **settings)
    model.set_params(prior=sc.SetCover(LOOPS, leak=None if has_leak else 0)).fit(X, y)
    np.testing.assert_allclose(model.inclusion_, weights @ on / weights.sum(), atol=0.025)
    np.testing.assert_allclose(model.group_inclusion_, weights @ groups / weights.sum(), atol=0.025)


@pytest.mark.quick
def test_the_normal_quantile_against_scipy():
    probabilities = np.concatenate([np.logspace(-290, -1, 40), np.linspace(0.1, 0.999999, 40)])
    np.testing.assert_allclose([*map(normal_quantile, probabilities)], special.ndtri(probabilities), atol=1e-8)


@pytest.mark.quick
def test_held_quantiles_keep_the_signs_and_their_mass_averages_to_the_orthant_probability():
    rng = np.random.default_rng(0)
    covariance, signs = np.cov(rng.normal(size=(3, 5))), np.array([1.0, -1.0, 1.0])
    lower, masses = np.linalg.cholesky(covariance), []
    hidden, whitened, found = np.zeros((3, 3))
    for quantiles in stats.qmc.Sobol(3, rng=0).random(2048):
        masses.append(np.exp(follow_quantiles(lower, signs, hidden, whitened, quantiles)))
        find_quantiles(lower, signs, hidden, whitened, found)
        assert (np.sign(hidden) == signs).all()
        np.testing.assert_allclose(found, quantiles, atol=1e-8)
    signed = covariance * np.outer(signs, signs) / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    assert np.mean(masses) == pytest.approx(
        1 / 8 + np.arcsin(signed[np.triu_indices(3, 1)]).sum() / 4 / np.pi, rel=0.01
    )


@pytest.mark.quick
@pytest.mark.parametrize(("away", "dropped"), [(slice(0), 40), (slice(70), 70), (slice(150), 100), (slice(30, 70), 40)])
def test_burn_in_covers_a_slow_start_but_neither_a_later_excursion_nor_most_of_the_run(away, dropped):
    sizes = np.random.default_rng(0).poisson(3, (4, 200)).astype(float)
    sizes[1, away] = 300
    assert dropped <= n_burnt([sizes], 200) < dropped + 8
