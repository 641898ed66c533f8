"""Set cover's leak: a stray effect or a wrong group selects no group."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import sparsecore as sc
from sparsecore import shrinkage
from sparsecore.io import read_groups

GROUPS = [range(start, start + 10) for start in range(0, 590, 8)]


def problem(case, seed):
    """Four of 74 overlapping groups are on."""
    rng = np.random.default_rng(seed)
    picked, coef = set(rng.choice(74, 4, replace=False).tolist()), np.zeros(594)
    for group in picked:
        coef[GROUPS[group]] = rng.normal(size=10)
    if case == "stray":
        coef[rng.choice(np.flatnonzero(coef == 0), 5, replace=False)] = 1.5
    if case == "shuffled":
        coef, picked = rng.permutation(coef), set()
    X = rng.normal(size=(300, 594))
    return X, X @ coef + rng.normal(size=300), coef, picked


def fitted(prior, X, y, method="auto", effort=0.3):
    *_, model = sc.SparseRegressor(prior, method=method, random_state=0, effort=effort).iter_fit(X, y)
    return model


@pytest.mark.parametrize("case", ["stray", "shuffled"])
@pytest.mark.parametrize(("method", "n_runs"), [("amp", 10), ("ep", 5), ("gibbs", 1)])
def test_broken_groups_select_no_false_group_and_the_fit_says_which_case_it_is(case, method, n_runs):
    n_false = 0
    for X, y, _, picked in (problem(case, seed) for seed in range(n_runs)):
        model = fitted(sc.SetCover(GROUPS), X, y, method)
        selected = set(model.discoveries(0.1, "groups").tolist())
        n_false += len(selected - picked)
        assert selected >= picked
        assert model.group_verdict().startswith("The groups helped" if picked else "The groups did not help")
        assert (model.group_verdict() in model.caveats()) == (not picked)
    assert n_false / n_runs < 0.5


def test_the_leak_costs_little_when_the_groups_are_right():
    errors = [
        [np.linalg.norm(fitted(sc.SetCover(GROUPS, leak=leak), X, y).coef_ - coef) for leak in (None, 0)]
        for X, y, coef, _ in (problem("right", seed) for seed in range(10))
    ]
    leaky, tight = np.mean(errors, axis=0)
    assert leaky < 1.07 * tight


@pytest.mark.quick
@pytest.mark.parametrize("combine", ["max", "min"])
def test_a_stated_leak_against_a_sum_over_the_groups(combine):
    groups, y = [[0, 1, 2], [2, 3], [4]], np.array([3.0, 0.5, 2.5, -1.0, 2.0])
    holds, states = np.array([np.isin(range(5), each) for each in groups]), np.array(list(product([0, 1], repeat=3)))
    is_open = states @ holds >= (1 if combine == "max" else holds.sum(axis=0))
    chance = 1 - (1 - 0.7 * is_open) * (1 - np.array([0.1, 0.1, 0.1, 0.1, 0]))  # a group of one has no leak
    on, off = chance * norm.pdf(y, scale=5**0.5), (1 - chance) * norm.pdf(y)
    weights = np.where(states, 0.2, 0.8).prod(axis=1) * (on + off).prod(axis=1)
    inclusion = weights @ (on / (on + off)) / weights.sum()

    prior = sc.SetCover(groups, 0.2, 0.7, 0.1, combine=combine)
    np.testing.assert_allclose(shrinkage.posterior_mean(prior, y, slab_var=4), 0.8 * inclusion * y)
    for method in "exact", "ep":
        model = sc.SparseRegressor(prior, 4, 1, method, False, False).fit(np.eye(5), y)
        np.testing.assert_allclose(model.inclusion_, inclusion, atol=1e-3)
        np.testing.assert_allclose(model.group_inclusion_, weights @ states / weights.sum(), atol=1e-3)


@pytest.mark.quick
def test_a_prior_with_a_stated_group_rate_is_the_papers():
    X, y, *_ = problem("stray", 0)
    stated, tight = (fitted(sc.SetCover(GROUPS, 0.05, leak=leak), X, y) for leak in (None, 0))
    assert np.array_equal(stated.coef_, tight.coef_)
    assert stated.prior_.leak is None
    assert fitted(sc.SetCover(GROUPS), X, y).prior_.leak == pytest.approx(5 / 555, rel=0.5)


@pytest.mark.parametrize("method", ["ep", "gibbs"])
def test_groups_of_one_and_a_dense_truth_keep_their_credit(method):
    rng = np.random.default_rng(0)
    X, groups = rng.normal(size=(200, 43)), [*np.arange(40).reshape(8, 5), [40], [41], [42]]
    lone = fitted(sc.SetCover(groups), X, X[:, 41] + X[:, 3] + rng.normal(size=200), method)
    assert lone.group_inclusion_[9] > 0.99
    dense = fitted(sc.SetCover(groups), X, X.sum(axis=1) + rng.normal(size=200), method)
    assert dense.group_inclusion_.min() > 0.9
    assert "little difference" in dense.group_verdict()


def test_the_birth_weights_keep_their_groups(data):
    X = pd.read_csv(data / "tables/birthwt.csv")
    y, prior = X.pop("bwt"), sc.SetCover(read_groups(data / "tables/birthwt_groups.gmt"))
    model = fitted(prior, X, y)
    assert {model.groups_.names[g] for g in model.discoveries(0.1, "groups")} >= {"ui", "smoke", "lwt", "ht", "race"}
