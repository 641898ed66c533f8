import pickle
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc


def two_effects_in_a_block():
    """Columns 0 to 5 all correlate at about 0.7. Within 0 to 2, and within 3 to 5, they are nearly the same."""
    rng = np.random.default_rng(0)
    halves = 0.7**0.5 * rng.normal(size=(80, 1)) + 0.3**0.5 * rng.normal(size=(80, 2))
    X = np.column_stack([halves.repeat(3, axis=1) + 0.03 * rng.normal(size=(80, 6)), rng.normal(size=(80, 2))])
    return pd.DataFrame(X, columns=list("abcdefgh")), 2 * X[:, [0, 3, 6]].sum(axis=1) + rng.normal(size=80)


X, y = two_effects_in_a_block()


def regressor(method="gibbs", prior=None, **settings):
    return sc.SparseRegressor(prior or sc.SpikeSlab(0.05), 4, 1, method, False, False, 0, **settings)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", ["gibbs", "ep", "exact"])
def test_credible_sets_are_the_smallest_that_enumeration_allows(method):
    supports = np.array(list(product([False, True], repeat=8)))
    kernels = (np.eye(80) + 4 * X.to_numpy()[:, on] @ X.to_numpy()[:, on].T for on in supports)
    weights = softmax([multivariate_normal(cov=each).logpdf(y) for each in kernels] + supports.sum(1) * np.log(1 / 19))

    model = regressor(method).fit(X, y)
    sets = model.credible_sets(0.99)
    assert sorted(each.names for each in sets) == [("a", "b", "c"), ("d", "e", "f"), ("g",)]
    assert model.method_ == method
    for each in sets:
        assert each.probability == pytest.approx(weights @ supports[:, each.members].any(axis=1), abs=0.015)
        assert all(weights @ supports[:, fewer].any(axis=1) < 0.99 for fewer in combinations(each.members, 2)) or (
            len(each.members) == 1
        )


def test_a_set_that_is_certain_is_found_with_every_seed():
    found = [regressor("gibbs").set_params(random_state=seed).fit(X, y).credible_sets(0.99) for seed in range(12)]
    assert {len(each) for each in found} == {3}


def test_a_set_whose_members_correlate_too_little_is_dropped():
    assert [each.members for each in regressor().fit(X, y).credible_sets(0.99, min_correlation=1)] == [(6,)]


def test_credible_sets_cover_the_truth_on_data_from_the_model():
    covered = []
    for rng in map(np.random.default_rng, range(20)):
        columns = rng.normal(size=(40, 6)).repeat(4, axis=1) + 0.15 * rng.normal(size=(40, 24))
        on = rng.random(24) < 0.15
        model = regressor(prior=sc.SpikeSlab(0.15), effort=0.1)
        model.fit(columns, columns @ np.where(on, 2 * rng.normal(size=24), 0) + rng.normal(size=40))
        covered += [(on[[*each.members]].any(), each.probability) for each in model.credible_sets(0.8)]
    truly, claimed = np.mean(covered, axis=0)
    assert len(covered) > 30
    assert truly == pytest.approx(claimed, abs=0.1)


@pytest.mark.parametrize("method", ["gibbs", "ep"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_groups_that_explain_the_same_thing_form_a_set(method):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(60, 6))
    prior = sc.SetCover([[0, 1, 2], [0, 1, 3], [4], [5]], 0.05, 0.7)
    model = regressor(method, prior).fit(columns, 2 * columns[:, [0, 1, 4]].sum(axis=1) + rng.normal(size=60))
    assert [each.members for each in model.credible_sets(of="groups")] == [(2,), (0, 1)]


def test_a_classifier_cannot_tell_twins_apart():
    columns = np.random.default_rng(0).normal(size=(80, 3))[:, [0, 0, 1, 2]]
    model = sc.SparseClassifier(sc.SpikeSlab(0.02), 4, "gibbs", random_state=0).fit(columns, columns[:, 0] > 0)
    assert [each.names for each in model.credible_sets()] == [("x0", "x1")]


def test_uncorrelated_columns_need_no_sampler(monkeypatch):
    model = regressor("ep").fit(X[["a", "g", "h"]], y)
    monkeypatch.setattr(sc.SparseRegressor, "iter_fit", None)
    assert [(each.members, each.probability) for each in model.credible_sets()] == [((0,), 1), ((1,), 1)]


def test_sets_from_a_sampler_that_did_not_converge_say_so():
    with pytest.warns(ConvergenceWarning):
        model = regressor(effort=1e-7).fit(X, y)
    with pytest.warns(ConvergenceWarning, match="sampler did not converge"):
        model.credible_sets()


def test_discoveries_are_the_longest_list_within_the_false_share():
    observed = np.random.default_rng(0).normal(scale=3, size=12)
    model = regressor("exact", sc.SpikeSlab(0.4)).fit(np.eye(12), observed)
    subsets = [list(each) for size in range(1, 13) for each in combinations(range(12), size)]
    for fdr in 0.0, 0.05, 0.2, 0.4:
        longest = max((len(each) for each in subsets if np.mean(1 - model.inclusion_[each]) <= fdr), default=0)
        longest = min(longest, np.sum(model.inclusion_ >= 0.5))
        assert model.discoveries(fdr).tolist() == np.argsort(-np.abs(observed))[:longest].tolist()


def test_a_covariate_that_is_always_in_is_no_discovery():
    model = regressor(always_in=["h"]).fit(X, y)
    assert model.discoveries(0.01).tolist() == [6]
    assert "h" not in [name for each in model.credible_sets() for name in each.names]


def test_the_summary_is_by_name_and_a_continuous_prior_selects_nothing():
    model = regressor(prior=sc.ContinuousSetCover({"block": list("abcdef"), "rest": ["g", "h"]})).fit(X, y)
    assert model.summary().loc["g", "lower"] < 2 < model.summary().loc["g", "upper"]
    assert model.summary("groups")["size"].to_dict() == {"block": 6, "rest": 2}
    assert model.summary()["inclusion"].isna().all()
    for question in model.discoveries, model.credible_sets:
        with pytest.raises(ValueError, match="no inclusion probabilities"):
            question()


@pytest.mark.parametrize(
    ("method", "argument"),
    [("discoveries", {"fdr": 10}), ("summary", {"of": "genes"}), ("credible_sets", {"coverage": 95})],
)
def test_bad_arguments_are_named(method, argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        getattr(regressor("exact").fit(X, y), method)(**argument)


def test_a_pickle_holds_no_rows_and_gives_the_same_answers():
    model = regressor().fit(X, y)
    stored = pickle.dumps((model, model.credible_sets(), model.loo()))
    assert b"sparsecore." not in stored
    assert not any(np.float64(value).tobytes() in stored for value in (y[3], X.iloc[3, 2]))
    restored = pickle.loads(pickle.dumps(regressor().fit(X, y)))
    assert restored.credible_sets(0.9, 0.6) == model.credible_sets(0.9, 0.6)
    assert restored.loo().elpd == model.loo().elpd
    with pytest.raises(ValueError, match="fit it again"):
        pickle.loads(pickle.dumps(regressor("exact").fit(X, y))).credible_sets()


@pytest.mark.parametrize("method", ["gibbs", "exact"])
def test_arviz_gets_joint_draws_by_chain_in_the_units_given(method):
    model = sc.SparseRegressor(sc.SpikeSlab(0.05), 4, 1, method, random_state=0).fit(10 * X, y)
    coef = model.to_arviz().posterior["coef"]
    assert (coef.dims, coef.sizes["chain"]) == (("chain", "draw", "feature"), 4)
    assert float(coef.sel(feature="g").mean()) == pytest.approx(model.coef_[6], abs=0.005)
    assert (coef.sel(feature=["a", "b", "c"]) != 0).any("feature").mean() > 0.99


@pytest.mark.quick
def test_sure_entries_do_not_carry_an_unlikely_one():
    model = regressor("exact").fit(np.eye(13), np.append(np.full(12, 9.0), 0))
    assert sorted(model.discoveries(0.1)) == list(range(12))


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_a_group_that_is_always_in_is_reported_whole(method):
    prior = sc.SetCover({"block": list("abcdef"), "covariates": ["g", "h"]})
    model = regressor(method, prior, always_in=["g", "h"]).fit(X, y)
    table = model.summary("groups")
    assert table.index.tolist() == ["block", "covariates"]
    assert table.loc["covariates"].tolist() == pytest.approx([2, 1, np.sqrt(np.mean(model.coef_[6:] ** 2))])
    assert 1 not in model.discoveries(0.1, "groups")


def test_an_improper_prior_is_among_the_caveats():
    with pytest.warns(UserWarning, match="improper") as heard:
        model = regressor(prior=sc.ARD()).fit(X, y)
    assert [str(each.message) for each in heard] == model.caveats()


def test_by_default_the_credible_sets_have_the_fits_own_probabilities():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(150, 24))
    response = columns[:, :12] @ np.repeat([1, 0.2, 0.17, 0.15], 3) + rng.normal(size=150)
    model = sc.SparseRegressor(sc.SetCover(np.arange(24).reshape(8, 3)), random_state=0).fit(columns, response)
    assert model.method_ == "ep"
    for of, inclusion in ("groups", model.group_inclusion_), ("variables", model.inclusion_):
        expected = {(each,): inclusion[each] for each in np.flatnonzero(inclusion >= 0.95)}
        assert {each.members: each.probability for each in model.credible_sets(of=of)} == expected
