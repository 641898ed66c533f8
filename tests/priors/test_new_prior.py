"""A prior defined outside the package reaches every engine, and one that lacks a part is refused by name."""

import pickle
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit, log_ndtr, softmax

import sparsecore as sc
from sparsecore import shrinkage
from sparsecore.priors.binary import P_ON, BinaryPrior, factor_graph, group_nodes
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.coupled import CoupledPrior
from sparsecore.priors.factors import Factors
from tests.priors.unusual import Descending

STEP = 0.25
LOG_Z = np.arange(-7, 7.1, STEP)
KAPPA = np.array([0.2, 0.7])
PINS = np.log(1 / KAPPA - 1)
STRUCTURES = {"chain": [[0, 1], [1, 2]], "loop": [[0, 1], [1, 2], [0, 2]], "triple": [[0, 1, 2], [1, 2]]}
each_structure = pytest.mark.parametrize("groups", STRUCTURES.values(), ids=list(STRUCTURES))


def density(groups, *values):
    """The prior of three log variances on a grid, written out again from its definition."""
    t = np.meshgrid(*values, indexing="ij")
    total = np.exp(-(t[0] ** 2 + t[1] ** 2 + t[2] ** 2) / 4.5)
    for group in groups:
        rise = np.max([t[later] - t[earlier] for earlier, later in pairwise(group)], axis=0)
        total /= (1 + np.exp(rise)) ** 2
    return total


def posterior_by_brute_force(groups, X, y):
    """The mean and the standard deviation of β, from the Gaussian posterior at every point of the grid."""
    z = np.exp(np.stack(np.meshgrid(LOG_Z, LOG_Z, LOG_Z, indexing="ij"), axis=-1)).reshape(-1, 3)
    covariances = np.linalg.inv(X.T @ X + np.eye(3) / z[:, None])
    means = covariances @ (y @ X)
    log_likelihood = 0.5 * (means @ (y @ X) + np.linalg.slogdet(covariances)[1] - np.log(z).sum(axis=1))
    weights = softmax(np.log(density(groups, LOG_Z, LOG_Z, LOG_Z)).ravel() + log_likelihood)
    mean = weights @ means
    return mean, np.sqrt(weights @ (covariances.diagonal(axis1=1, axis2=2) + means**2) - mean**2)


@each_structure
def test_its_posterior_mean(groups):
    y = np.array([0.5, 3.0, -2.0])
    found = shrinkage.posterior_mean(Descending(groups, 2), y, random_state=0)
    np.testing.assert_allclose(found, posterior_by_brute_force(groups, np.eye(3), y)[0], atol=0.01)


@each_structure
def test_its_explaining_away(groups):
    pinned = density(groups, PINS, PINS, LOG_Z)
    found = shrinkage.explain_away(Descending(groups, 2), KAPPA, KAPPA, random_state=0)
    np.testing.assert_allclose(found, pinned @ expit(-LOG_Z) / pinned.sum(axis=2), atol=0.01)


@pytest.mark.parametrize("name", ["chain", "loop"])
def test_its_joint_density(name):
    groups, jacobian = STRUCTURES[name], np.outer(KAPPA * (1 - KAPPA), KAPPA * (1 - KAPPA))
    joint = density(groups, PINS, PINS, LOG_Z).sum(axis=2) / (density(groups, LOG_Z, LOG_Z, LOG_Z).sum() * STEP**2)
    found = shrinkage.joint_log_density(Descending(groups, 2), KAPPA, KAPPA, random_state=0)
    np.testing.assert_allclose(found, np.log(joint / jacobian), atol=0.01)


def correlated_data():
    rng = np.random.default_rng(0)
    X = 0.5 * (rng.normal(size=(6, 3)) + rng.normal(size=(6, 1)))
    return X, X @ [0.5, 1.0, 3.0] + rng.normal(size=6)


@pytest.mark.slow
def test_its_fit_on_correlated_columns():
    groups, (X, y) = STRUCTURES["triple"], correlated_data()
    options = {"fit_intercept": False, "standardize": False, "random_state": 0}
    model = pickle.loads(pickle.dumps(sc.SparseRegressor(Descending(groups, 2), 1, 1, **options).fit(X, y)))
    mean, sd = posterior_by_brute_force(groups, X, y)
    assert model.converged_
    # The chains stop at about a thousand effective draws, so this is three standard errors.
    np.testing.assert_array_less(np.abs(model.coef_ - mean), 0.1 * sd)
    np.testing.assert_allclose(model.coef_std_, sd, rtol=0.1)
    # Without its potential the prior gives another answer, so a fit that ignored it could not pass.
    assert np.abs(posterior_by_brute_force([], X, y)[0] - mean).max() > 0.6


@pytest.mark.slow
def test_its_probit_against_importance_sampling():
    groups, (X, y), rng = STRUCTURES["chain"], correlated_data(), np.random.default_rng(1)
    signs, log_z = np.where(y > np.median(y), 1, -1), rng.normal(0, 1.5, (400_000, 3))
    beta = np.exp(log_z / 2) * rng.normal(size=log_z.shape)
    weights = np.exp(log_ndtr(beta @ X.T * signs).sum(axis=1)) * expit(-np.diff(log_z)).prod(axis=1) ** 2
    model = sc.SparseClassifier(Descending(groups, 2), 1, fit_intercept=False, standardize=False, random_state=0)
    below = np.average(beta[:, :, None] < model.fit(X, signs).coef_interval(0.6), axis=0, weights=weights)
    np.testing.assert_allclose(below, [[0.2, 0.8]] * 3, atol=0.055)


@pytest.mark.parametrize(
    "prior",
    [
        sc.ContinuousMarkovField(STRUCTURES["triple"], b=2, alpha=0.1),
        sc.ContinuousGroupCounting(STRUCTURES["loop"], a=1, b=2, combine="sum"),
    ],
    ids=["MRF", "GCP"],
)
def test_a_built_in_priors_quick_path_agrees_with_the_general_one(prior):
    @dataclass(frozen=True)
    class General(CoupledPrior):
        groups: sc.Groups
        log_density, log_group_potential = prior.log_density, prior.log_group_potential

    quick, general = (
        shrinkage.posterior_mean(each, [3, 1, -2], random_state=0) for each in (prior, General(prior.groups))
    )
    np.testing.assert_allclose(general, quick, atol=0.015)


@dataclass(frozen=True)
class Bare(ContinuousPrior):
    groups: sc.Groups


@dataclass(frozen=True)
class NoPotential(CoupledPrior):
    groups: sc.Groups
    log_density = Descending.log_density


@pytest.mark.parametrize("kind", [Bare, NoPotential])
@pytest.mark.parametrize(
    "use",
    [
        lambda prior: shrinkage.posterior_mean(prior, [1, 2, 3]),
        lambda prior: shrinkage.explain_away(prior, KAPPA, KAPPA),
        lambda prior: shrinkage.joint_log_density(prior, KAPPA, KAPPA),
        lambda prior: sc.SparseRegressor(prior).fit(*correlated_data()),
    ],
    ids=["mean", "explain away", "density", "fit"],
)
def test_a_prior_that_lacks_a_part_is_refused_by_name(kind, use):
    with pytest.raises(ValueError, match=rf"{kind.__name__} does not define \w+\(\)"):
        use(kind(STRUCTURES["chain"]))


def test_the_sampler_refuses_a_kind_of_factor_that_it_cannot_move():
    @dataclass(frozen=True)
    class Strange(BinaryPrior):
        groups: sc.Groups
        p_on: float = 0.2
        parameters = (P_ON,)

        def starting_values(self, incidence, fraction_on):
            return {}

        def graph(self, incidence, values):
            return factor_graph(incidence, Factors(incidence.members, group_nodes(incidence)))

    with pytest.raises(ValueError, match="Strange has factors that the sampler cannot move"):
        sc.SparseRegressor(Strange(STRUCTURES["chain"]), method="gibbs").fit(*correlated_data())
