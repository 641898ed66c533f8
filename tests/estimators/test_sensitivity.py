"""Probabilities at a held hyperparameter, against refits that are exact."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone

import sparsecore as sc
from sparsecore import experiments
from sparsecore.estimators import sensitivity

X, Y, GROUPS = experiments.example_table("Diabetes")


@pytest.fixture(scope="module")
def sampled():
    return sc.SparseRegressor(sc.SetCover(GROUPS), method="gibbs", effort=3, random_state=0).fit(X, Y)


@pytest.mark.parametrize("name", ["p_group", "p_within", "leak", "slab_var", "noise_var"])
def test_it_agrees_with_exact_refits(sampled, name):
    table = sampled.sensitivity(name)
    for value in table:
        changes = {name if name.endswith("_var") else f"prior__{name}": value}
        changes |= {"prior__leak": sampled.prior_.leak} if name == "p_group" else {}
        refit = clone(sampled).set_params(method="exact", **changes).fit(X, Y)
        assert table.loc["variables", value].to_numpy() == pytest.approx(refit.inclusion_, abs=0.05)
        assert table.loc["groups", value].to_numpy() == pytest.approx(refit.group_inclusion_, abs=0.05)
    assert list(table.loc["groups"].index) == list(GROUPS.names)


def test_near_values_are_reweighted_and_far_ones_are_refitted():
    model = sc.SparseRegressor(method="gibbs", effort=3, random_state=0).fit(X, Y)
    table = model.sensitivity("p_on", [0.5, 0.65, 0.001])
    assert table.attrs["by"] == ["reweighting", "reweighting", "refit"]
    exact = np.transpose([sc.SparseRegressor(sc.SpikeSlab(each)).fit(X, Y).inclusion_ for each in table])
    assert np.ptp(exact[:, :2], axis=1).max() > 0.06
    assert table.loc["variables"].to_numpy() == pytest.approx(exact, abs=0.04)


def test_a_setting_that_was_given_is_moved_around_its_value():
    model = sc.SparseRegressor(sc.SetCover(GROUPS, 0.2), method="ep").fit(X, Y)
    table = model.sensitivity("p_group")
    assert list(table) == pytest.approx([1 / 17, 1 / 9, 0.2, 1 / 3, 0.5])
    assert table.loc["groups"].iloc[:, 2].to_numpy() == pytest.approx(model.group_inclusion_)


def test_the_data_settle_the_noise_but_not_the_rate_of_four_groups():
    found = sensitivity.learned(sc.SparseRegressor(sc.SetCover(GROUPS), random_state=0).fit(X, Y))
    # The log of a variance that is estimated from n rows has the standard deviation √(2 / n), and its prior has 3.
    assert found["noise_var"].width_left == pytest.approx((2 / len(Y)) ** 0.5 / 3, rel=0.15)
    assert found["p_group"].width_left > 0.6


def test_bad_requests_are_named(sampled):
    for arguments, message in [
        (("rate",), "no hyperparameter 'rate'"),
        (("p_group", [0.1, 2]), r"must be in \(0, 1\)"),
        (("p_group", []), "at least one value"),
        (("p_group", ["many"]), "must be a number"),
    ]:
        with pytest.raises(ValueError, match=message):
            sampled.sensitivity(*arguments)
    with pytest.raises(ValueError, match="training data"):
        pickle.loads(pickle.dumps(sampled)).sensitivity("p_group")
