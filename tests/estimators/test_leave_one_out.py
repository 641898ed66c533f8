import pickle
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm, t
from sklearn.base import clone

import sparsecore as sc
from sparsecore.estimators.importance import smoothed


def problem(n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, 2 * X[:, 0] - X[:, 1] + rng.normal(size=n_rows)


def by_refits(model, X, y, log_density):
    fits = (clone(model).fit(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(len(y)))
    return np.array([log_density(fit, X[[i]], y[i]) for i, fit in enumerate(fits)])


@pytest.mark.parametrize(
    ("method", "tolerance", "seed"), [*(("gibbs", 0.15, seed) for seed in range(6)), ("exact", 0.3, 0), ("ep", 0.3, 0)]
)
def test_against_a_ratio_of_enumerated_marginal_likelihoods(method, tolerance, seed):
    X, y = problem(20, 5)

    def log_marginal(rows):
        supports = (X[rows][:, list(on)] for on in product([False, True], repeat=5))
        return logsumexp([multivariate_normal(cov=np.eye(len(on)) + 2 * on @ on.T).logpdf(y[rows]) for on in supports])

    exact = log_marginal(np.arange(20)) - np.array([log_marginal(np.arange(20) != i) for i in range(20)])
    found = sc.SparseRegressor(sc.SpikeSlab(0.5), 2, 1, method, False, False, seed).fit(X, y).loo()
    np.testing.assert_allclose(found.pointwise, exact, atol=tolerance)
    assert found.elpd == pytest.approx(exact.sum(), abs=3 * tolerance)
    assert found.se == pytest.approx(np.sqrt(20) * exact.std(), rel=0.15)


def test_with_many_more_columns_than_rows_it_agrees_with_the_closed_form_for_ridge():
    X, y = problem(15, 60)
    precision = np.linalg.inv(0.1 * np.eye(15) + 0.1 * X @ X.T)
    exact = norm.logpdf(precision @ y / precision.diagonal(), scale=precision.diagonal() ** -0.5)
    # This continuous prior is all but Gaussian, and its draws interpolate the data, so importance sampling fails.
    model = sc.SparseRegressor(sc.StudentT(df=1000), 0.1, 0.1, "gibbs", False, False, 0).fit(X, y)
    with pytest.warns(UserWarning, match="unreliable for"):
        quick = pickle.loads(pickle.dumps(model)).loo()
    assert quick.elpd > exact.sum() + 10
    found = model.loo()
    assert found.refitted.sum() > 10
    assert not found.unreliable.any()
    assert found.elpd == pytest.approx(exact.sum(), abs=2)


@pytest.mark.parametrize("method", ["ep", "amp"])
def test_with_everything_learned_it_agrees_with_refits(method):
    X, y = problem(40, 50)
    model = sc.SparseRegressor(method=method).fit(X, y + 5)
    real = by_refits(model, X, y + 5, lambda fit, row, seen: norm.logpdf(seen, *fit.predict(row, return_std=True))[0])
    assert model.loo().elpd == pytest.approx(real.sum(), abs=3)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_a_classifier_agrees_with_refits(method):
    X, y = problem(30, 4)
    labels, model = np.where(y > 0, "up", "down"), sc.SparseClassifier(sc.SpikeSlab(0.5), 1, "ep", random_state=0)
    real = by_refits(model, X, labels, lambda fit, row, seen: np.log(fit.predict_proba(row)[0, int(seen == "up")]))
    assert model.set_params(method=method).fit(X, labels).loo().elpd == pytest.approx(real.sum(), abs=0.8)


def test_student_noise_is_scored_by_its_own_density():
    X = np.random.default_rng(0).normal(size=(600, 3))
    noise = np.random.default_rng(1).standard_t(4, 600)
    found = sc.SparseRegressor(method="ep", noise="student").fit(X, 7 + X[:, 0] + noise).loo()
    assert found.elpd == pytest.approx(t.logpdf(noise, 4).sum(), abs=6)


def test_smoothing_agrees_with_arviz():
    import arviz

    log_weights = np.random.default_rng(0).normal(size=(3, 800)) * [[0.5], [1.5], [4]]
    for row, theirs, k in zip(log_weights, *arviz.psislw(log_weights), strict=True):
        assert smoothed(row).pareto_k == pytest.approx(k)
        np.testing.assert_allclose(smoothed(row).weights, np.exp(theirs), rtol=1e-6)
