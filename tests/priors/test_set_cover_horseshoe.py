"""Against importance sampling from the prior's definition."""

import numpy as np
import pytest

import sparsecore as sc
from sparsecore import shrinkage

CHAIN, LOOP = [[0, 1], [1, 2]], [[0, 1], [1, 2], [2, 0]]


def variances(groups, scale, combine):
    rng = np.random.default_rng(0)
    u = (scale * rng.standard_cauchy((2_000_000, len(groups)))) ** 2
    of_groups = [getattr(u[:, [i in each for each in groups]], combine)(axis=1) for i in range(3)]
    return rng.standard_cauchy((len(u), 3)) ** 2 * np.column_stack(of_groups)


def posterior_mean(z, y):
    weights = np.prod(np.exp(-(y**2) / 2 / (1 + z)) / np.sqrt(1 + z), axis=1)
    return y * (weights @ (z / (1 + z))) / weights.sum()


@pytest.mark.parametrize("groups", [CHAIN, LOOP], ids=["quadrature", "sampling"])
@pytest.mark.parametrize(("scale", "combine"), [(1, "max"), (0.5, "min")])
def test_the_posterior_mean(groups, scale, combine):
    y = np.array([2, 5, 0.5])
    found = shrinkage.posterior_mean(sc.SetCoverHorseshoe(groups, scale, combine), y, random_state=0)
    np.testing.assert_allclose(found, posterior_mean(variances(groups, scale, combine), y), atol=0.01)


def test_draws_have_the_priors_tails():
    z = variances(CHAIN, 0.5, "max")
    beta = np.sqrt(z) * np.random.default_rng(1).normal(size=z.shape)
    drawn = sc.SetCoverHorseshoe(CHAIN, 0.5).sample(3, 20_000, 0)
    np.testing.assert_allclose((np.abs(drawn) > 1).mean(axis=0), (np.abs(beta) > 1).mean(axis=0), atol=0.015)


@pytest.mark.slow
def test_a_fit_on_orthogonal_columns():
    y, given = np.array([2, 5, 0.5]), {"slab_var": 1, "noise_var": 1, "fit_intercept": False, "standardize": False}
    model = sc.SparseRegressor(sc.SetCoverHorseshoe(CHAIN), effort=10, random_state=0, **given).fit(np.eye(3), y)
    np.testing.assert_allclose(model.coef_, posterior_mean(variances(CHAIN, 1, "max"), y), atol=0.05)
