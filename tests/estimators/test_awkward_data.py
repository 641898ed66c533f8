import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sparsecore as sc
from sparsecore import experiments


def problem(n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, 10 + X[:, :3] @ [2, -2, 1.5] + rng.normal(size=n_rows)


def mistyped(y):
    return np.where(np.arange(len(y)) == 7, 1000 * y, y)


def caveats(X, y, model=None):
    *_, fitted = (model or sc.SparseRegressor(method="ep", max_iter=100)).iter_fit(X, y)
    return [each for each in fitted.caveats() if "converge" not in each]


@pytest.mark.parametrize(("method", "shape"), [("ep", (60, 8)), ("gibbs", (40, 50)), ("amp", (300, 400))])
def test_student_noise_shrugs_off_a_mistyped_response(method, shape):
    X, y = problem(*shape)
    clean = sc.SparseRegressor(method=method, random_state=0).fit(np.delete(X, 7, axis=0), np.delete(y, 7))
    robust = sc.SparseRegressor(method=method, random_state=0, noise="student").fit(X, mistyped(y))
    assert robust.caveats() == []
    assert sorted(robust.discoveries(0.05)) == [0, 1, 2]
    np.testing.assert_allclose(robust.coef_, clean.coef_, atol=clean.coef_std_.max())
    assert robust.intercept_ == pytest.approx(clean.intercept_, abs=0.15)
    assert 0.8 < robust.predict(X[:1], return_std=True)[1][0] < 1.6


def test_student_intervals_cover_and_its_scale_is_recovered():
    errors, scales = [], []
    for rng in map(np.random.default_rng, range(40)):
        X = rng.normal(size=(150, 5))
        model = sc.SparseRegressor(method="ep", noise="student").fit(X, 3 * X.sum(axis=1) + 2 * rng.standard_t(4, 150))
        errors.extend((model.coef_ - 3) / model.coef_std_)
        scales.append(model.noise_var_**0.5)
    assert np.std(errors) == pytest.approx(1, abs=0.12)
    assert np.mean(scales) == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("effect", [30, 1000])
def test_student_noise_keeps_a_large_effect_that_few_rows_have(effect):
    X, y = problem(150, 6)
    X[:, 5] = np.arange(150) < 4
    model = sc.SparseRegressor(method="ep", noise="student").fit(X, y + effect * X[:, 5])
    assert model.coef_[5] == pytest.approx(effect, abs=2)


def test_student_noise_refuses_a_response_that_is_nearly_all_one_value():
    X, y = problem(60, 4)
    with pytest.raises(ValueError, match="responses are the same"):
        sc.SparseRegressor(noise="student").fit(X, np.maximum(y, 14))


@pytest.mark.parametrize("shape", [(60, 8), (40, 300), (600, 20)])
def test_a_mistyped_response_is_named(shape):
    X, y = problem(*shape)
    gaussian = sc.SparseRegressor(method="ep", max_iter=100, noise="gaussian")
    assert "row 7 (counting from 0)" in caveats(np.exp(X), mistyped(y), gaussian)[0]
    with pytest.warns(UserWarning, match="row mouse 7 is an outlier"):
        sc.SparseRegressor(method="ep").fit(X, pd.Series(mistyped(y), [f"mouse {i}" for i in range(len(y))]))


@pytest.mark.parametrize("shape", [(15, 4), (30, 60), (260, 10)])
def test_sound_data_raise_no_alarm(shape):
    for seed in range(2):
        rng, (X, y) = np.random.default_rng(100 + seed), problem(*shape, seed)
        noise, skewed, rare = rng.normal(size=len(y)), np.exp(2 * X), (rng.random(shape) < 0.03).astype(float)
        assert caveats(X, y) == caveats(X, noise) == caveats(X, X[:, 0]) == []
        assert caveats(skewed, skewed[:, 0] + noise) == []
        assert caveats(rare, 100 * rare[:, 0] + noise) == caveats(rare, rare[:, 0]) == []
        assert caveats(X, y > 10, sc.SparseClassifier(method="ep")) == []


@pytest.mark.parametrize("shape", [(120, 60), (400, 300)])
def test_a_fit_far_behind_ridge_says_so(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = X @ rng.normal(size=shape[1]) + 0.3 * rng.normal(size=shape[0])
    with pytest.warns(UserWarning, match="far less than ridge"):
        sc.SparseRegressor(sc.SpikeSlab(1e-4), noise_var=shape[1] / 10, method="ep").fit(X, y)
    assert caveats(X, y, sc.SparseRegressor(sc.SpikeSlab(0.99), method="ep")) == []


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_column_that_is_constant_up_to_rounding_is_constant(kind):
    X, y = problem(60, 5)
    X = X.astype(kind)
    X[:, 3] = np.where(y > 10, kind(0.3), np.nextafter(kind(0.3), kind(1)))
    X[:, 4] *= 1e-20  # small, but not constant
    model = sc.SparseRegressor(method="ep").fit(X, y + 3e20 * X[:, 4])
    assert model.coef_[3] == 0
    assert model.coef_[4] == pytest.approx(3e20, rel=0.2)


@pytest.mark.parametrize("kind", [sc.SparseRegressor, sc.SparseClassifier])
def test_a_sparse_matrix_gives_what_its_array_does(kind):
    X, y = problem(60, 6)
    X[X < 0], y = 0, (y > 10).astype(float)
    ours, dense = kind(method="ep").fit(sparse.csc_matrix(X), y), kind(method="ep").fit(X, y)
    np.testing.assert_allclose(ours.coef_, dense.coef_)
    np.testing.assert_allclose(ours.predict(sparse.coo_array(X)), dense.predict(X))


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: sc.SparseRegressor(method="gibbs", random_state=seed).fit(*problem(30, 4)).coef_,
        lambda seed: sc.SparseRegressor(method="ep").fit(*problem(30, 4)).sample_coef(3, random_state=seed),
        lambda seed: sc.GeneralisedBeta().sample(3, 2, seed),
        lambda seed: experiments.signal_problem(random_state=seed).y,
        lambda seed: experiments.network_problem(sc.Groups([[i, i + 1] for i in range(9)], 10), seed).y,
        lambda seed: experiments.foreground_problem(np.eye(80), 6, seed).y,
    ],
)
def test_a_random_state_is_a_seed(draw):
    first, again, other = (draw(np.random.RandomState(seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("shape", "skewed"), [((20, 5), False), ((60, 30), True), ((40, 200), False), ((300, 400), False)]
)
@pytest.mark.parametrize("excess", [25, 1e4])
def test_by_default_a_wild_response_is_withstood_and_named(shape, skewed, excess):
    X, y = problem(*shape)
    if skewed:
        X, y = np.exp(X), y + (np.exp(X) - X)[:, :3] @ [2, -2, 1.5]
    with pytest.warns(UserWarning, match=r"row 7 \(counting from 0\).*uses Student noise"):
        model = sc.SparseRegressor(random_state=0).fit(X, y + excess * (np.arange(len(y)) == 7))
    assert model.noise_ == "student"
    assert sorted(model.discoveries(0.05)) == [0, 1, 2]


def test_a_wild_response_that_a_column_of_its_own_absorbs_is_found_with_every_seed():
    X, y = problem(60, 30)
    X, y = np.exp(X), y + (np.exp(X) - X)[:, :3] @ [2, -2, 1.5] + 25 * (np.arange(60) == 7)
    with pytest.warns(UserWarning, match="row 7"):
        assert {sc.SparseRegressor(random_state=seed).fit(X, y).noise_ for seed in range(8)} == {"student"}


def test_many_moderate_outliers_count_together():
    X, y = problem(1000, 10)
    y[:50] += 12
    assert "45 more" in caveats(X, y)[0]


@pytest.mark.parametrize("shape", [(15, 4), (30, 60), (300, 400)])
def test_clean_data_get_the_gaussian_fit_itself(shape):
    auto, plain = (
        sc.SparseRegressor(random_state=0, noise=each).fit(*problem(*shape)) for each in ("auto", "gaussian")
    )
    assert auto.noise_ == "gaussian"
    assert np.array_equal(auto.coef_, plain.coef_)


def test_a_response_that_is_nearly_all_one_value_is_fitted_with_a_warning():
    X, _ = problem(60, 4)
    assert "Nearly all the responses are the same" in caveats(X, np.where(np.arange(60) == 7, 100.0, 0))[0]
