from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_ndtr, ndtr
from sklearn.utils.estimator_checks import parametrize_with_checks

import sparsecore as sc
from sparsecore.io import read_groups


@parametrize_with_checks([sc.SparseClassifier(effort=0.1)])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("method", "n_rows", "tolerance"), [("gibbs", 3, 0.04), ("gibbs", 25, 0.04), ("ep", 25, 0.06)])
def test_against_importance_sampling_from_the_prior(method, n_rows, tolerance):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(n_rows, 3)), rng.normal(size=(4, 3))
    y = np.r_[True, False, X[2:, 0] + rng.normal(size=n_rows - 2) > 0]
    states = np.array(list(product([0, 1], repeat=3)))
    beta = np.repeat(states, 20_000, axis=0) * rng.normal(size=(160_000, 3))
    weights = np.exp(log_ndtr(beta @ X.T * (2 * y - 1)).sum(axis=1))
    weights /= weights.sum()
    model = sc.SparseClassifier(sc.SpikeSlab(0.5), 1, method, False, False, 0).fit(X, y)
    np.testing.assert_allclose(model.inclusion_, weights @ (beta != 0), atol=tolerance)
    np.testing.assert_allclose(model.coef_, weights @ beta, atol=tolerance)
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], weights @ ndtr(beta @ new.T), atol=tolerance)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_coefficients_are_for_the_second_label_in_the_units_given(method):
    rng = np.random.default_rng(1)
    X = rng.normal([10, 0, 0], [0.1, 1, 1], size=(1500, 3))
    y = np.where(8 * (X[:, 0] - 10) + 0.5 + rng.normal(size=1500) > 0, "well", "ill")
    model = sc.SparseClassifier(method=method, random_state=0).fit(X, y)
    assert model.classes_.tolist() == ["ill", "well"]
    np.testing.assert_allclose(model.coef_, [8, 0, 0], rtol=0.15, atol=0.05)
    assert model.intercept_ + 10 * model.coef_[0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_perfect_separation_stays_finite(method):
    X = np.random.default_rng(2).normal(size=(40, 4))
    model = sc.SparseClassifier(method=method, random_state=0).fit(X, X[:, 0] > 0)
    assert model.converged_
    assert 1 < model.coef_[0] < 20


@pytest.mark.parametrize(("labels", "cause"), [(["a"] * 6, "only one class"), (list("abcabc"), "3 classes")])
def test_other_than_two_classes_is_refused(labels, cause):
    with pytest.raises(ValueError, match=cause):
        sc.SparseClassifier().fit(np.eye(6), labels)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.slow
def test_the_p53_pathways_lead(data):
    table = pd.read_csv(data / "tables" / "p53.csv", index_col="sample")
    y, prior = table.pop("mutation"), sc.SetCover(read_groups(data / "tables" / "p53_pathways.gmt"))
    with pytest.warns(UserWarning, match="1,032 of"):
        model = sc.SparseClassifier(prior, random_state=0, effort=0.3).fit(np.log2(table), y)
    leading = {model.groups_.names[g] for g in np.argsort(-model.group_inclusion_)[:5]}
    assert len(leading & {"p53Pathway", "p53hypoxiaPathway", "P53_UP", "radiation_sensitivity"}) >= 2
