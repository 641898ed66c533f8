"""Small regressions with their hyperparameters integrated out, against plain Monte Carlo and the sampler."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.special import softmax

import sparsecore as sc

GROUPS = [[0, 1, 2], [2, 3, 4], [4, 5, 6]]
RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 7))
Y = X[:, [0, 3, 6]] @ [0.5, 0.4, 0.5] + RNG.normal(size=30)


def test_it_agrees_with_draws_from_the_prior_that_are_weighed_by_the_likelihood():
    rng, x, y, size = np.random.default_rng(1), X[:6, :3], Y[:6], 300_000
    rate = rng.random(8 * size)
    rate = rate[rng.random(8 * size) < (1 + 3 * rate) ** -1.5][:size]
    power = np.mean(y**2)
    slab = 0.1 * power / np.mean(x**2) * np.exp(1.5 * rng.normal(size=size))
    noise = 0.1 * power * np.exp(3 * rng.normal(size=size))
    variances = slab[:, None] * (rng.random((size, 3)) < rate[:, None])
    kernel = (x * variances[:, None]) @ x.T + noise[:, None, None] * np.eye(6)
    solved = np.linalg.solve(kernel, y)
    weights = softmax(-0.5 * (np.linalg.slogdet(kernel)[1] + solved @ y))
    model = sc.SparseRegressor(fit_intercept=False, standardize=False).fit(x, y)
    assert model.method_ == "exact"
    assert model.inclusion_ == pytest.approx(weights @ (variances > 0), abs=0.005)
    assert model.coef_ == pytest.approx(weights @ (variances * (solved @ x)), abs=0.005)
    assert model.prior_.p_on == pytest.approx(weights @ rate, abs=0.005)
    assert np.log(model.noise_var_) == pytest.approx(weights @ np.log(noise), abs=0.02)


@pytest.mark.parametrize(
    ("prior", "settings", "data"),
    [
        (sc.SetCover(GROUPS), {}, (X, Y)),
        (sc.SetCover(GROUPS[:2]), {}, (X, Y)),
        (sc.SetCover(GROUPS), {"always_in": [0, 4]}, (X, Y)),
        (sc.SetCover(GROUPS), {"slab_var": np.arange(1, 8) / 9}, (X, Y)),
        (sc.SetCover(GROUPS), {"noise_var": 0.7, "expected_size": 2}, (X, Y)),
        (sc.SetCover(GROUPS), {}, (X[:5], Y[:5])),
        (sc.SetCover(GROUPS), {}, (X, X[:, 2] - X[:, 3])),
        (sc.SetCover(GROUPS), {}, (X[:, [0, 1, 2, 3, 4, 3, 6]], Y)),
        (sc.TreeSetCover([range(7), range(3), [0, 1], [4, 5]]), {}, (X, Y)),
        (sc.MarkovField(GROUPS), {}, (X, Y)),
        (sc.CappedSetCover(GROUPS), {}, (X, Y)),
    ],
    ids=["plain", "lone", "always in", "slab", "noise", "wide", "no noise", "copies", "tree", "field", "cap"],
)
def test_it_agrees_with_a_long_run_of_the_sampler(prior, settings, data):
    exact = sc.SparseRegressor(prior, random_state=0, **settings).fit(*data)
    sampled = sc.SparseRegressor(prior, method="gibbs", effort=6, random_state=0, **settings).fit(*data)
    assert exact.method_ == "exact"
    assert exact.inclusion_ == pytest.approx(sampled.inclusion_, abs=0.04)
    assert exact.group_inclusion_ == pytest.approx(sampled.group_inclusion_, abs=0.04)
    spread = sampled.coef_std_.max()
    assert exact.coef_ == pytest.approx(sampled.coef_, abs=0.1 * spread)
    assert exact.noise_var_ == pytest.approx(sampled.noise_var_, rel=0.1)
    draws = exact.sample_coef(2000, random_state=0)
    assert draws.mean(axis=0) == pytest.approx(exact.coef_, abs=0.1 * spread)
    assert draws.std(axis=0) == pytest.approx(exact.coef_std_, abs=0.15 * spread)


def test_many_rows_pin_the_noise_down_as_least_squares_does():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(200_000, 4))
    y = 1e6 * (x[:, 0] + 0.01 * rng.normal(size=len(x)))
    model, (coef, [squares], *_) = sc.SparseRegressor().fit(x, y), np.linalg.lstsq(x[:, :1], y)
    assert model.noise_var_ == pytest.approx(squares / len(x), rel=1e-3)
    assert model.coef_[0] == pytest.approx(coef[0], rel=1e-6)
    assert model.coef_std_[0] == pytest.approx(squares**0.5 / len(x), rel=0.01)


def test_a_small_fit_and_the_first_view_of_your_data_load_no_compiler():
    code = (
        "import sys; from sparsecore.views import your_data as page;"
        "page.view(page.Settings(check=page.SENSITIVITY)); print('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
