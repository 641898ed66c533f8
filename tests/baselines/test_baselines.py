import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso

from sparsecore import Groups
from sparsecore.baselines import ccr, latent_group_lasso, overlapping_group_lasso, tree_l2
from sparsecore.baselines.lasso import lasso_scores
from sparsecore.baselines.paths import BASELINES, Case
from sparsecore.groups import Segments

pytestmark = pytest.mark.quick

TREE = [range(9), range(1, 5), range(5, 9), [2, 3], [4], [6], [7, 8], [8]]


def random_case(seed, n_rows=12, n_variables=9):
    rng = np.random.default_rng(seed)
    groups = [rng.choice(n_variables, rng.integers(1, 5), replace=False).tolist() for _ in range(6)]
    groups += [[i] for i in range(n_variables) if not any(i in group for group in groups)]
    X = rng.normal(size=(n_rows, n_variables)) + rng.normal(size=(n_rows, 1))
    y = X[:, groups[0]].sum(axis=1) + rng.normal(size=n_rows)
    return X, y, groups, rng.uniform(0.5, 2, len(groups))


def by_cone_programme(X, y, groups, penalties, latent):
    parts = [cp.Variable(len(group)) for group in groups]
    coef = sum(np.eye(X.shape[1])[:, group] @ part for group, part in zip(groups, parts, strict=True))
    if not latent:
        coef = cp.Variable(X.shape[1])
        parts = [coef[list(group)] for group in groups]
    cost = cp.sum_squares(y - X @ coef) / 2 + sum(w * cp.norm(part) for w, part in zip(penalties, parts, strict=True))
    cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL)
    return coef.value


@pytest.mark.parametrize("latent", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_group_lassos_match_an_outside_solver(seed, latent):
    X, y, groups, weights = random_case(seed, n_rows=[6, 12][seed % 2])
    solve = latent_group_lasso if latent else overlapping_group_lasso
    expected = by_cone_programme(X, y, groups, (1 + seed) * weights, latent)
    found = solve(X, y, groups, 1 + seed, weights=weights)
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert (np.abs(expected[found == 0]) < 1e-4).all()
    expected = by_cone_programme(np.eye(9), X[0], groups, 0.5 * weights, latent)
    np.testing.assert_allclose(solve(None, X[0], groups, 0.5, weights=weights), expected, atol=1e-3)


def test_tree_l2_matches_an_outside_solver_and_keeps_ancestors():
    y = np.random.default_rng(0).normal(size=9) * 2
    found = tree_l2(None, y, TREE, 0.85, weights=np.ones(len(TREE)))
    np.testing.assert_allclose(found, by_cone_programme(np.eye(9), y, TREE, [0.85] * len(TREE), False), atol=1e-3)
    assert 0 < (found == 0).sum() < 9
    with pytest.raises(ValueError, match="partly overlap"):
        tree_l2(None, y, [[0, 1], [1, 2]], 1)


@pytest.mark.parametrize("solve", [overlapping_group_lasso, latent_group_lasso])
def test_uncovered_variables_get_the_lasso(solve):
    X, y, *_ = random_case(0)
    expected = Lasso(3 / len(y), fit_intercept=False, tol=1e-12, max_iter=100_000).fit(X, y).coef_
    np.testing.assert_allclose(solve(X, y, [[0]], 3), expected, atol=1e-5)


def test_the_lasso_for_two_classes_ignores_most_columns_of_noise():
    X = np.random.default_rng(0).normal(size=(60, 40))
    # The first new row is the origin, and each other moves one column.
    origin, *moved = lasso_scores(X, X[:, 0] > 0, np.vstack([np.zeros(40), np.eye(40)]), lambda: None)
    assert moved[0] > origin
    assert moved.count(origin) > 20


def test_one_norm_leaves_a_union_of_groups_on_and_the_other_off():
    y, groups = np.array([3.0, 3.0, 0.3]), [[0, 1], [1, 2]]
    assert (latent_group_lasso(None, y, groups, 1) != 0).tolist() == [True, True, False]
    assert (overlapping_group_lasso(None, [9, 1, 0.3], groups, 1) != 0).tolist() == [True, False, False]
    assert latent_group_lasso(None, y, groups, 1, weights=[np.inf, 1])[0] == 0


@pytest.mark.parametrize("seed", range(10))
def test_ccr_is_the_plain_greedy_search(seed):
    X, y, groups, _ = random_case(seed, n_rows=20)
    X[:, 0] *= 30

    def fit(support):
        coef = np.zeros(9)
        coef[support] = np.linalg.lstsq(X[:, support], y)[0]
        return coef, np.sum((y - X @ coef) ** 2)

    support, spent, budget = [], 0, 8 + seed
    while options := [new for group in groups if (new := [i for i in group if i not in support])]:
        best = max(
            options, key=lambda new: (fit(support)[1] - fit(support + new)[1]) / (len(new) + np.log2(len(groups)))
        )
        if (spent := spent + len(best) + np.log2(len(groups))) > budget:
            break
        support += best
    np.testing.assert_allclose(ccr(X, y, groups, budget), fit(support)[0], atol=1e-7)


def test_ccr_survives_duplicate_columns_and_more_budget_than_rows():
    X, y, groups, _ = random_case(1, n_rows=5)
    X[:, 1], X[:, 2] = X[:, 0], 0
    np.testing.assert_allclose(X @ ccr(X, y, groups, 1e6), y, atol=1e-6)


def test_groups_may_name_columns():
    X, y, *_ = random_case(2)
    named = latent_group_lasso(pd.DataFrame(X, columns=list("abcdefghi")), y, Groups({"one": ["b", "c"]}), 2)
    np.testing.assert_allclose(named, latent_group_lasso(X, y, [[1, 2]], 2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"penalty": 0}, "positive number"),
        ({"weights": [1, 2]}, "one per group"),
        ({"y": [1, 2]}, "inconsistent numbers"),
        ({"y": [1, np.nan, 3]}, "NaN"),
        ({"groups": [0, 0, 1]}, "flat list"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        latent_group_lasso(**{"X": np.eye(3), "y": [1, 2, 3], "groups": [[0, 1]], "penalty": 1} | change)


@pytest.mark.parametrize("baseline", BASELINES, ids=lambda each: each.short)
def test_tuning_finds_the_best_of_the_whole_path(baseline):
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(30, 40)), np.r_[rng.normal(size=8), np.zeros(32)]
    blocks = Segments.of([range(start, start + 8) for start in range(0, 33, 4)])
    case = Case(X, X @ truth + rng.normal(size=30), blocks, lambda coef: np.linalg.norm(coef - truth))
    values, coef = baseline.tuned([case])
    whole = [each for way in baseline.weightings for each in baseline.path(case, baseline.strengths, way, lambda: None)]
    assert case.loss(coef) == pytest.approx(min(map(case.loss, whole)))
    np.testing.assert_allclose(baseline.fit(case, values), coef, atol=0.01)
