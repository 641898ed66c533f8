"""Nearly empty columns, beside ridge and the Lasso with and without standardising."""

import numpy as np
import pytest
from scipy.interpolate import BSpline
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sparsecore as sc

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def splines(rng):
    """Five cubic B-splines for each of twenty skewed measurements, with knots at their thirds."""
    normal, bases = rng.normal(size=(120, 20)), []
    for x in np.exp(normal.T):
        bases.append(BSpline.design_matrix(x, np.quantile(x, [0] * 4 + [1 / 3, 2 / 3] + [1] * 4), 3).toarray()[:, 1:])
    return np.hstack(bases), normal[:, 0] + 0.5 * normal[:, 1] + 0.7 * rng.normal(size=120)


def variants(rng):
    X = rng.binomial(2, np.exp(rng.uniform(np.log(0.003), np.log(0.3), 100)), (150, 100))
    return X, X[:, :15] @ rng.normal(size=15) + rng.normal(size=150)


def dosages(rng):
    X, y = variants(rng)
    return np.minimum(X + rng.exponential(0.003, X.shape), 2), y


def categories(rng):
    shares = np.arange(1, 7) ** -2.5
    X = np.hstack([np.eye(6)[rng.choice(6, 150, p=shares / shares.sum())][:, 1:] for _ in range(20)])
    return X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=150)


def held_out_ratios(X, y):
    """Our RMSE over that of the best peer: on average, and on the worst of five folds."""
    peers = RidgeCV(np.logspace(-3, 4, 30)), LassoCV(alphas=30, tol=1e-3)
    ours = sc.SparseRegressor(sc.SetCover(np.arange(100).reshape(20, 5)), random_state=0, effort=0.1)
    models = ours, *peers, *(make_pipeline(StandardScaler(), each) for each in peers)
    errors = np.array(
        [
            [np.mean((model.fit(X[seen], y[seen]).predict(X[new]) - y[new]) ** 2) ** 0.5 for model in models]
            for seen, new in KFold(5, shuffle=True, random_state=1).split(X)
        ]
    )
    best = errors[:, 1 + errors[:, 1:].mean(axis=0).argmin()]
    return errors[:, 0].mean() / best.mean(), np.max(errors[:, 0] / best)


@pytest.mark.parametrize("table", [splines, variants, dosages, categories])
def test_predictions_keep_up_with_the_best_plain_peer(table):
    on_average, at_worst = held_out_ratios(*table(np.random.default_rng(1)))
    assert on_average < 1.1
    assert at_worst < 1.3


@pytest.mark.quick
def test_a_sparse_column_in_small_units_keeps_its_effect():
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(200, 8)) * (rng.random((200, 8)) < 0.1)
    y, units = 3 * X[:, 0] + 3 * X[:, 1] + rng.normal(size=200), np.array([1e-6, 1, 1, 1, 1, 1, 1e5, 1])
    model = sc.SparseRegressor(method="ep").fit(X * units, y)
    np.testing.assert_allclose(model.coef_ * units, [3, 3, 0, 0, 0, 0, 0, 0], atol=0.4)
    assert model.caveats() == []
