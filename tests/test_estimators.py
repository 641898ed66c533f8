import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, chain_problem

PROBLEM = chain_problem(0)
X, y = PROBLEM.X, PROBLEM.y


@parametrize_with_checks([sc.SparseRegressor()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_with_everything_learned_the_priors_rank_as_in_section_5_1():
    problems = [chain_problem(seed) for seed in range(30)]
    errors = [
        np.mean([each.error(sc.SparseRegressor(prior).fit(each.X, each.y).coef_) for each in problems])
        for prior in (sc.SetCover(CHAIN), sc.MarkovField(CHAIN), sc.GroupCounting(CHAIN), None)
    ]
    assert errors == sorted(errors)
    assert errors[0] <= 0.205


def test_units_do_not_change_the_probabilities():
    scale = np.geomspace(1e-4, 1e4, 82)
    plain = sc.SparseRegressor(sc.SetCover(CHAIN)).fit(X, y)
    scaled = sc.SparseRegressor(sc.SetCover(CHAIN)).fit(X * scale + 7, 1e6 * y - 3)
    np.testing.assert_allclose(scaled.inclusion_, plain.inclusion_, atol=1e-6)
    np.testing.assert_allclose(scaled.coef_ * scale / 1e6, plain.coef_, atol=1e-6)
    assert scaled.noise_var_ == pytest.approx(1e12 * plain.noise_var_)


def test_predictive_intervals_cover_new_data():
    inside = []
    for problem in (chain_problem(seed, 250) for seed in range(30)):
        model = sc.SparseRegressor(sc.SetCover(CHAIN, 0.2, 1), 1, 1).fit(problem.X[:50], problem.y[:50])
        mean, sd = model.predict(problem.X[50:], return_std=True)
        inside.append(np.abs(problem.y[50:] - mean) < 1.96 * sd)
    assert 0.93 < np.mean(inside) < 0.97


def test_running_out_of_iterations_is_reported():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2"):
        model = sc.SparseRegressor(sc.SetCover(CHAIN), method="ep", max_iter=2).fit(X, y)
    assert not model.converged_


def test_a_converged_fit_does_not_move_with_a_tighter_tolerance():
    loose, tight = (sc.SparseRegressor(sc.SpikeSlab(0.2), 1, 1, "ep", tol=tol).fit(X, y) for tol in (1e-4, 1e-9))
    assert loose.converged_
    np.testing.assert_allclose(loose.coef_, tight.coef_, atol=2e-3)


def test_grid_search_reaches_the_priors_parameters():
    model = sc.SparseRegressor(sc.SetCover(CHAIN, 0.2, 1), 1, 1)
    search = GridSearchCV(model, {"prior__p_within": [0.05, 1.0]}, cv=5).fit(X, y)
    assert search.best_params_ == {"prior__p_within": 1.0}
    assert np.ptp(search.cv_results_["mean_test_score"]) > 0.01


def test_groups_by_name_with_uncovered_and_constant_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 5)), columns=list("abcde")).assign(flat=0.1)
    response = 2 * table.a - table.b + 3 * table.e + 0.3 * rng.normal(size=60)
    model = sc.SparseRegressor(sc.SetCover({"ab": ["a", "b"], "cd": ["c", "d"]})).fit(table, response)
    assert model.groups_.names == ("ab", "cd", "e", "flat")
    assert (model.group_inclusion_[:3] > 0.5).tolist() == [True, False, True]
    np.testing.assert_allclose(model.coef_, [2, -1, 0, 0, 3, 0], atol=0.15)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "magic"}, "method"),
        ({"slab_var": [1, 2]}, "slab_var"),
        ({"noise_var": 0}, "noise_var"),
        ({"prior": "scp"}, "SetCover"),
    ],
)
def test_bad_settings_name_the_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        sc.SparseRegressor(**settings).fit(X, y)
