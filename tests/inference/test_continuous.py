import numpy as np
import pytest
from scipy.special import log_ndtr

import sparsecore as sc
from sparsecore import shrinkage
from sparsecore.catalogue import CARDS


@pytest.mark.parametrize(
    "card", [each for each in CARDS.values() if not each.prior.is_binary], ids=lambda card: card.key
)
@pytest.mark.slow
def test_an_orthonormal_design_gives_the_posterior_mean_of_section_4(card):
    prior = card.build(sc.Groups([[0, 1], [2]] if "tied" in card.prior.wiring else [[0, 1], [1, 2]]))
    observed = np.array([4.0, -1.0, 2.0, 2.5])
    X, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 4)))
    model = sc.SparseRegressor(prior, 1, 1, "auto", False, False, 0, effort=20).fit(X, X @ observed)
    assert (model.method_, model.converged_) == ("gibbs", True)
    np.testing.assert_allclose(model.coef_, shrinkage.posterior_mean(prior, observed), atol=0.04)


def set_cover_draws(rng, size):
    rates = rng.gamma(2, 1 / 2, (size, 2))
    return rng.normal(size=(size, 3)) * np.sqrt(rng.gamma(1, 1 / np.c_[rates[:, 0], rates.max(axis=1), rates[:, 1]]))


def cube_draws(rng, size):
    return rng.uniform(-1, 1, (size, 3)) * rng.gamma([3, 2], 1 / 1.5, (size, 2))[:, [0, 0, 1]]


@pytest.mark.parametrize("n_rows", [3, 7])
@pytest.mark.parametrize("probit", [False, True])
@pytest.mark.parametrize(
    ("prior", "draw"),
    [
        (sc.ContinuousSetCover([[0, 1], [1, 2]], 1, 2, 2), set_cover_draws),
        (sc.BayesianGroupLassoMax([[0, 1], [2]], 1.5), cube_draws),
    ],
)
@pytest.mark.slow
def test_learned_scales_and_correlated_columns_against_importance_sampling(prior, draw, probit, n_rows):
    rng, size = np.random.default_rng(1), 400_000
    X = rng.normal(size=(n_rows, 3)) + rng.normal(size=(n_rows, 1))
    y = X[:, 0] - X[:, 2] + rng.normal(size=n_rows)
    y = np.where(y > np.median(y), 1.0, -1.0) if probit else y
    slab = 0.1 * np.mean(y**2) / np.mean(X**2) / 3 * np.exp(3 * rng.normal(size=(size, 1)))
    beta, noise = draw(rng, size) * np.sqrt(slab), 0.1 * np.mean(y**2) * np.exp(3 * rng.normal(size=(size, 1)))
    logs = log_ndtr(beta @ X.T * y) if probit else -0.5 * ((y - beta @ X.T) ** 2 / noise + np.log(noise))
    weights = np.exp(logs.sum(axis=1))
    kind = sc.SparseClassifier if probit else sc.SparseRegressor
    model = kind(prior, fit_intercept=False, standardize=False, random_state=0, effort=9).fit(X, y)
    below = np.average(beta[:, :, None] < model.coef_interval(0.6), axis=0, weights=weights)
    np.testing.assert_allclose(below, [[0.2, 0.8]] * 3, atol=0.055)
    assert np.log(model.slab_var_) == pytest.approx(np.average(np.log(slab[:, 0]), weights=weights), abs=0.25)


@pytest.mark.parametrize("prior", [sc.ContinuousSetCover([[0, 1, 3], []]), sc.BayesianGroupLassoMax([[0, 1, 3], []])])
def test_a_covariate_is_not_shrunk_and_there_are_no_inclusion_probabilities(prior):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4))
    model = sc.SparseRegressor(prior, random_state=0, always_in=[3]).fit(X, X @ [1, -1, 0, 9] + rng.normal(size=200))
    np.testing.assert_allclose(model.coef_, [1, -1, 0, 9], atol=0.2)
    np.testing.assert_allclose(model.group_effect_, [1, 0, 0, 9], atol=0.6)
    assert not hasattr(model, "inclusion_")
    with pytest.raises(ValueError, match="no inclusion probabilities"):
        _ = model.group_inclusion_


def test_a_posterior_that_does_not_exist_is_bounded_with_a_warning():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 3)), rng.normal(size=20)
    with pytest.warns(UserWarning, match="improper"):
        model = sc.SparseRegressor(sc.ContinuousGroupCounting([[0, 1, 2]]), random_state=0).fit(X, y)
    assert model.prior_.bound == 1e4
    assert sc.SparseRegressor(sc.ContinuousGroupCounting([[0, 1], [1, 2]])).fit(X, y).prior_.bound is None


def test_methods_for_binary_priors_are_refused():
    with pytest.raises(ValueError, match="fitted by sampling"):
        sc.SparseRegressor(sc.StudentT(), method="ep").fit(np.eye(3), np.arange(3))
