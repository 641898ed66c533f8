import pickle
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, signal_problem
from sparsecore.priors.base import Parameter

PROBLEM = signal_problem(random_state=0)
X, y = PROBLEM.X, PROBLEM.y


@parametrize_with_checks([sc.SparseRegressor(), sc.SparseRegressor(sc.GeneralisedBeta(), effort=0.1)])
@pytest.mark.slow
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.slow
def test_with_everything_learned_the_priors_rank_as_in_section_5_1():
    problems = [signal_problem(random_state=seed) for seed in range(30)]
    errors = [
        np.mean(
            [
                each.error(sc.SparseRegressor(prior, method="ep", max_iter=150).fit(each.X, each.y).coef_)
                for each in problems
            ]
        )
        for prior in (sc.SetCover(CHAIN), sc.MarkovField(CHAIN), sc.GroupCounting(CHAIN), None)
    ]
    assert errors == sorted(errors)
    assert errors[0] <= 0.205


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_units_do_not_change_the_probabilities(method):
    scale = np.geomspace(1e-4, 1e4, 82)
    plain = sc.SparseRegressor(sc.SetCover(CHAIN), method=method, random_state=0).fit(X, y)
    scaled = sc.SparseRegressor(sc.SetCover(CHAIN), method=method, random_state=0).fit(X * scale + 7, 1e6 * y - 3)
    np.testing.assert_allclose(scaled.inclusion_, plain.inclusion_, atol=1e-6)
    np.testing.assert_allclose(scaled.coef_ * scale / 1e6, plain.coef_, atol=1e-6)
    assert scaled.noise_var_ == pytest.approx(1e12 * plain.noise_var_)


@pytest.mark.parametrize(("method", "tolerance"), [("ep", 1e-6), ("gibbs", 0.07)])
def test_the_order_of_columns_and_groups_does_not_matter(method, tolerance):
    rng = np.random.default_rng(0)
    columns, order = rng.permutation(82), rng.permutation(len(CHAIN))
    shuffled = sc.Groups([np.argsort(columns)[[*CHAIN[g]]] for g in order])
    plain = sc.SparseRegressor(sc.SetCover(CHAIN), method=method, random_state=0).fit(X, y)
    moved = sc.SparseRegressor(sc.SetCover(shuffled), method=method, random_state=1).fit(X[:, columns], y)
    np.testing.assert_allclose(moved.inclusion_, plain.inclusion_[columns], atol=tolerance)
    np.testing.assert_allclose(moved.group_inclusion_, plain.group_inclusion_[order], atol=tolerance)


@pytest.mark.quick
def test_a_pipeline_keeps_the_names_by_which_groups_are_given():
    table = pd.DataFrame(X).add_prefix("x")
    prior = sc.SetCover({str(g): table.columns[[*group]] for g, group in enumerate(CHAIN)}, 0.2, 1)
    pipeline = make_pipeline(StandardScaler(), sc.SparseRegressor(prior, 1, 1)).set_output(transform="pandas")
    restored = pickle.loads(pickle.dumps(pipeline.fit(table, y)))
    np.testing.assert_allclose(restored.predict(table), sc.SparseRegressor(prior, 1, 1).fit(table, y).predict(table))


def test_each_fold_of_a_cross_validation_warns_for_itself():
    with pytest.warns(ConvergenceWarning) as caught:
        cross_val_score(sc.SparseRegressor(sc.SetCover(CHAIN), method="ep", max_iter=2), X, y, cv=3)
    assert len(caught) == 3


@dataclass(frozen=True)
class Tilted(sc.GroupCounting):
    """Its hyperparameter is one that the sampler does not know."""

    tilt: float | None = None

    parameters = (*sc.GroupCounting.parameters, Parameter("tilt", "t", "Tilt", 0.1, 10, 1, optional=True))

    def graph(self, incidence, values):
        return super().graph(incidence, {**values, "p_on": 1 / (1 + values["tilt"])})

    def starting_values(self, incidence, fraction_on):
        return {"tilt": 0.01}


def test_rates_that_ep_left_unsettled_are_not_passed_off():
    with pytest.warns(ConvergenceWarning, match="learning of tilt.*did not converge"):
        sc.SparseRegressor(Tilted(CHAIN, 0.3, 0.5), random_state=0, max_iter=3, effort=0.1).fit(X, y)


@pytest.mark.parametrize("shape", [(200, 50_000), (100_000, 200)])
def test_memory_is_a_few_copies_of_the_data(shape):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=shape)
    model = sc.SparseRegressor(sc.SetCover(np.arange(shape[1]).reshape(-1, 10)), method="ep", max_iter=2)
    tracemalloc.start()
    list(model.iter_fit(columns, columns[:, 0] + rng.normal(size=shape[0])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * columns.nbytes


@pytest.mark.slow
def test_learned_hyperparameters_leave_the_probabilities_calibrated():
    claimed, truly = [], []
    for rng in map(np.random.default_rng, range(150)):
        p_group, leak = (rng.uniform((1 + knee) ** -0.5, knee**-0.5) ** -2 - knee for knee in (1 / 3, (24 / 3000) ** 2))
        p_within = rng.beta(3, 1)
        on = np.repeat(rng.random(3) < p_group, 8) & (rng.random(24) < p_within) | (rng.random(24) < leak)
        columns = rng.normal(size=(20, 24))
        model = sc.SparseRegressor(sc.SetCover(np.arange(24).reshape(3, 8)), 1, 1, standardize=False, random_state=0)
        model.set_params(effort=0.2).fit(columns, columns @ (on * rng.normal(size=24)) + rng.normal(size=20))
        claimed.extend(model.inclusion_)
        truly.extend(on)
    bins = np.minimum(5 * np.array(claimed), 4).astype(int)
    counts = np.bincount(bins)
    assert (np.abs(np.bincount(bins, np.subtract(claimed, truly)) / counts) < 1.5 / np.sqrt(counts)).all()


@pytest.mark.quick
def test_predictive_intervals_cover_new_data():
    inside = []
    for problem in (signal_problem(random_state=seed, n_rows=250) for seed in range(30)):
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
    model = sc.SparseRegressor(sc.SetCover({"ab": ["a", "b"], "cd": ["c", "d"]}), random_state=0).fit(table, response)
    assert model.groups_.names == ("ab", "cd", "e", "flat")
    assert (model.group_inclusion_[:3] > 0.5).tolist() == [True, False, True]
    np.testing.assert_allclose(model.coef_, [2, -1, 0, 0, 3, 0], atol=0.15)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "magic"}, "method"),
        ({"slab_var": [1, 2]}, "slab_var"),
        ({"noise_var": 0}, "noise_var"),
        ({"noise": "cauchy"}, "noise must be"),
        ({"prior": "scp"}, "SetCover"),
        ({"always_in": ["age"]}, "not a column"),
    ],
)
@pytest.mark.quick
def test_bad_settings_name_the_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        sc.SparseRegressor(**settings).fit(X, y)


@pytest.mark.parametrize("method", ["ep", "gibbs", "exact"])
def test_always_in_keeps_a_covariate_without_switching_its_group_on(method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 5)), columns=["a", "b", "c", "age", "batch"])
    response = table.a - table.b + 5 * table.age + rng.normal(size=200)
    prior = sc.SetCover({"ab": ["a", "b"], "rest": ["c", "age"]}, 0.3, 1)
    model = sc.SparseRegressor(prior, method=method, random_state=0, always_in=["age", "batch"]).fit(table, response)
    assert model.inclusion_[3:].tolist() == pytest.approx([1, 1])
    assert model.group_inclusion_[1] < 0.3
    least_squares = LinearRegression().fit(table.drop(columns="c"), response).coef_
    np.testing.assert_allclose(model.coef_[3:], least_squares[2:], atol=0.02)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_intervals_and_draws_are_those_of_a_spike_and_a_slab(method):
    observed = np.array([0.0, 2.5, -6.0])
    model = sc.SparseRegressor(sc.SpikeSlab(0.02), 4, 1, method, False, False, 0).fit(np.eye(3), observed)
    rng = np.random.default_rng(0)
    on = expit(logit(0.02) + 0.4 * observed**2 - 0.5 * np.log(5))
    reference = (rng.random((200_000, 3)) < on) * rng.normal(0.8 * observed, 0.8**0.5, (200_000, 3))
    # Three standard errors of a 2.5% tail, from the reference's draws or from the sampler's 500.
    slack = 0.001 if method == "ep" else 0.021
    for level, ends in zip([0.025, 0.975], model.coef_interval().T, strict=True):
        assert ((reference < ends).mean(axis=0) < level + slack).all()
        assert ((reference <= ends).mean(axis=0) > level - slack).all()
    assert model.coef_interval()[:2, 0].tolist() == [0, 0]
    np.testing.assert_allclose((model.sample_coef(4000, random_state=0) != 0).mean(axis=0), on, atol=0.04)


@pytest.mark.quick
def test_ep_draws_carry_the_correlations():
    model = sc.SparseRegressor(sc.SetCover(CHAIN, 0.2, 1), 1, 1, "ep", False, False).fit(X, y)
    on = PROBLEM.coef != 0
    expected = np.linalg.inv(X[:, on].T @ X[:, on] + np.eye(18))
    np.testing.assert_allclose(np.cov(model.sample_coef(20_000, random_state=0)[:, on].T), expected, atol=0.005)


def test_auto_samples_duplicate_columns_and_shares_the_credit():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(40, 14))
    columns[:, 1] = columns[:, 0]
    response = 3 * columns[:, 0] + rng.normal(size=40)
    auto, exact = (
        sc.SparseRegressor(sc.SpikeSlab(0.1), 9, 1, each, random_state=0).fit(columns, response)
        for each in ("auto", "exact")
    )
    assert (auto.method_, auto.converged_) == ("gibbs", True)
    np.testing.assert_allclose(auto.inclusion_, exact.inclusion_, atol=0.04)


def test_group_draws_show_that_twin_groups_compete():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(40, 3))[:, [0, 0, 1, 2]]
    prior = sc.SetCover([[0], [1], [], [2]], 0.05, 1)
    model = sc.SparseRegressor(prior, 9, 1, random_state=0).fit(columns, 3 * columns[:, 0] + rng.normal(size=40))
    draws = model.sample_groups()
    np.testing.assert_allclose(draws.mean(axis=0), model.group_inclusion_, atol=0.07)
    assert (draws[:, 0] ^ draws[:, 1]).mean() > 0.9


def test_auto_samples_when_ep_does_not_converge():
    model = sc.SparseRegressor(sc.SetCover(CHAIN, 0.2, 1), 1, 1, random_state=0, max_iter=2).fit(X, y)
    assert (model.method_, model.converged_) == ("gibbs", True)


@pytest.mark.parametrize("noise", ["gaussian", "student"])
@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_a_constant_response_is_predicted_as_it_is(method, noise):
    model = sc.SparseRegressor(method=method, random_state=0, noise=noise).fit(X[:, :5], np.full(50, 0.7))
    np.testing.assert_allclose(model.predict(X[:3, :5]), 0.7)
