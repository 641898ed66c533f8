"""The sampler on priors with no normaliser, against a sum over their supports and a grid of their hyperparameters."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import special, stats

import sparsecore as sc

GROUPS = [[0, 1, 2], [2, 3, 4], [4, 5, 6], [6, 7, 0]]
SUPPORTS = np.array(list(product([0, 1], repeat=8)))
LOG_ODDS = np.arange(-30, 9, 0.3)
RATES = special.expit(LOG_ODDS)


@pytest.mark.parametrize("kind", [sc.GroupCounting, sc.MarkovField])
@pytest.mark.parametrize("effect", [0, 1.5])
def test_learned_rates_against_a_grid(kind, effect):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8, 8))
    y = effect * X[:, :3].sum(axis=1) + rng.normal(size=8)
    likelihood = [stats.multivariate_normal(cov=np.eye(8) + X * on @ X.T).pdf(y) for on in SUPPORTS]
    if kind is sc.GroupCounting:
        pull = LOG_ODDS[:, None] * sum(SUPPORTS[:, group].max(axis=1) for group in GROUPS)
        second = RATES ** (1 / 3) * (1 - RATES)
    else:
        unlike = sum(SUPPORTS[:, i] != SUPPORTS[:, j] for group in GROUPS for i, j in combinations(group, 2))
        pull, second = -np.exp(LOG_ODDS)[:, None] * unlike / 2, RATES * (1 - RATES) ** 2
    given_both = special.softmax(LOG_ODDS[:, None, None] * SUPPORTS.sum(axis=1) + pull, axis=2)
    first = RATES * (1 - RATES) * (RATES + 1 / 8) ** -1.5
    weights = np.einsum("a,b,abs->s", first, second, given_both) * likelihood

    model = sc.SparseRegressor(kind(GROUPS), 1, 1, "gibbs", False, False, 0, effort=4).fit(X, y)
    np.testing.assert_allclose(model.inclusion_, weights @ SUPPORTS / weights.sum(), atol=0.04)


@pytest.mark.parametrize("kind", [sc.GroupCounting, sc.MarkovField, sc.SmoothSetCover])
def test_few_rows_of_noise_select_nothing(kind):
    for rng in map(np.random.default_rng, range(4)):
        model = sc.SparseRegressor(kind([range(s, s + 6) for s in range(0, 56, 5)]), random_state=0, effort=0.2)
        *_, model = model.iter_fit(rng.normal(size=(40, 61)), rng.normal(size=40))
        assert not len(model.discoveries())
