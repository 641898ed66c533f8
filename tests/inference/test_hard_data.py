"""Data that breaks the assumptions of the quick methods, fitted with every default."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import BayesianRidge

import sparsecore as sc
from sparsecore.io import read_groups


def fitted(X, y, prior=None, **settings):
    model = sc.SparseRegressor(prior, random_state=0, **settings).fit(X, y)
    assert model.converged_
    return model


@pytest.mark.parametrize("shape", [(120, 100), (400, 300), (1000, 800)])
def test_a_dense_truth_is_recovered_as_well_as_ridge_recovers_it(shape):
    rng = np.random.default_rng(1)
    X, coef = rng.normal(size=shape), rng.normal(size=shape[1])
    y = X @ coef + 0.3 * rng.normal(size=len(X))
    ours, ridge = (np.linalg.norm(each.coef_ - coef) for each in (fitted(X, y), BayesianRidge().fit(X, y)))
    assert ours < 1.15 * ridge


@pytest.mark.parametrize("shape", [(260, 260), (300, 2500)])
def test_twins_share_their_probability_on_a_large_design(shape):
    rng = np.random.default_rng(1)
    X = rng.normal(size=shape)
    X[:, -3] = X[:, 7]
    inclusion = fitted(X, X[:, 7] + X[:, 9] + rng.normal(size=len(X))).inclusion_
    np.testing.assert_allclose(inclusion[[7, -3, 9]], [0.5, 0.5, 1], atol=0.06)


def test_a_column_that_is_the_sum_of_two_shares_as_enumeration_does():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(200, 12))
    X[:, 2] = X[:, 0] + X[:, 1]
    y = X[:, 0] + 0.6 * X[:, 1] + rng.normal(size=200)
    auto, exact = (fitted(X, y, sc.SpikeSlab(0.2), slab_var=1, noise_var=1, method=each) for each in ("auto", "exact"))
    np.testing.assert_allclose(auto.inclusion_, exact.inclusion_, atol=0.04)


@pytest.mark.parametrize(("shape", "method"), [((50, 100), "gibbs"), ((200, 30), "ep"), ((400, 600), "amp")])
def test_a_response_without_noise_converges_to_the_truth(shape, method):
    X = np.random.default_rng(1).normal(size=shape)
    model = fitted(X, X[:, :3] @ [1.0, 2.0, 3.0])
    assert model.method_ == method
    np.testing.assert_allclose(model.coef_, np.append([1, 2, 3], np.zeros(shape[1] - 3)), atol=1e-4)


def test_the_sampled_noise_of_tall_data_is_the_least_squares_one():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(20_000, 10))
    y = X[:, 0] + rng.normal(size=len(X))
    assert fitted(X, y, method="gibbs").noise_var_ == pytest.approx(np.linalg.lstsq(X, y)[1][0] / len(X), rel=0.01)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_one_variable_outside_all_groups_has_odds_like_the_others(method):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(80, 101))
    y = X[:, :5].sum(axis=1) + rng.normal(size=80)
    X[:, 100] = 0  # so that its posterior is its prior
    model = fitted(X, y, sc.SetCover(np.arange(100).reshape(20, 5).tolist()), method=method)
    assert model.inclusion_[100] == pytest.approx(model.inclusion_[:100].mean(), abs=0.03)


@pytest.mark.parametrize("method", ["ep", "gibbs", "exact"])
def test_a_rate_of_zero_or_one_rules_a_group_out_or_in(method):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40, 6))
    y = X[:, 0] + X[:, 4] + rng.normal(size=40)
    model = fitted(X, y, sc.SetCover([[0, 1], [2, 3], [4, 5]], [0, 1, 0.3], 0.7), method=method)
    np.testing.assert_allclose(model.group_inclusion_[:2], [0, 1], atol=1e-9)
    np.testing.assert_allclose(model.coef_[:2], 0, atol=1e-9)


@pytest.mark.parametrize("size", [2, 10])
def test_without_evidence_about_the_expected_size_is_on(size):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(5, 40)), rng.normal(size=5)
    model = fitted(X, y, slab_var=1e-8, noise_var=1, expected_size=size, effort=4)
    assert model.inclusion_.sum() == pytest.approx(size, rel=0.12)


@pytest.mark.parametrize(
    ("prior", "size", "message"),
    [
        (None, 0, "above 0 and below the 4 variables"),
        (None, 4, "above 0 and below the 4 variables"),
        (sc.SpikeSlab(0.3), 2, "has none"),
        (sc.StudentT(), 2, "leave out expected_size"),
    ],
)
def test_an_expected_size_that_cannot_apply_is_refused(prior, size, message):
    with pytest.raises(ValueError, match=message):
        sc.SparseRegressor(prior, expected_size=size).fit(np.eye(4), np.arange(4.0))


@pytest.mark.parametrize(("trait", "least"), [(0, 3), (1, 2)])
def test_fine_mapping_finds_as_many_true_sets_as_susie_and_no_false_one(data, trait, least):
    arrays = np.load(data / "finemapping" / "N3.npz")
    causal = np.flatnonzero(arrays["B"][:, trait])
    sets = fitted(arrays["X"], arrays["Y"][:, trait]).credible_sets()
    assert len(sets) >= least
    assert all(np.isin(causal, each.members).any() for each in sets)


@pytest.mark.slow
def test_seeds_agree_on_tumours_that_a_sparse_and_a_dense_model_both_fit(data):
    X = pd.read_csv(data / "tables" / "vantveer.csv").select_dtypes("number")
    y, prior = X.pop("metastases"), sc.SetCover(read_groups(data / "tables" / "vantveer_pathways.gmt"))
    one, other = (sc.SparseClassifier(prior, random_state=seed).fit(X, y) for seed in range(2))
    assert one.converged_
    assert other.converged_
    np.testing.assert_allclose(one.group_inclusion_, other.group_inclusion_, atol=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_chains_that_start_dense_do_not_water_down_a_certain_effect_among_many_columns(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 10_000))
    model = sc.SparseRegressor(random_state=0).fit(X, X[:, :3] @ [2, 2, 2] + rng.normal(size=100))
    assert model.converged_
    # Each is about 20 standard errors from zero.
    assert model.inclusion_[:3] == pytest.approx(1, abs=0.005)
