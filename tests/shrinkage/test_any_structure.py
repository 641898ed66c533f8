from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

import sparsecore as sc
from sparsecore import shrinkage
from sparsecore.catalogue import CARDS
from sparsecore.experiments.properties import Study
from sparsecore.experiments.structures import PRESETS
from sparsecore.groups.matching import covering
from sparsecore.plots import shrinkage as figures
from sparsecore.shrinkage.sampling import FOR_PICTURES

TRIANGLE = sc.Groups([[0, 1], [1, 2], [0, 2]])
LOG_Z = np.arange(-14, 12, 0.125)


def brute_force(prior, first, second, third):
    """The log density of log z at every combination of three sets of values, for the field priors."""
    logs = np.meshgrid(first, second, third, indexing="ij", sparse=True)
    z, f = [np.exp(each) for each in logs], stats.betaprime(prior.a, prior.b, scale=prior.d)
    if isinstance(prior, sc.ContinuousMarkovField):
        springs = sum((z[i] - z[j]) ** 2 / (len(g) - 1) for g in prior.groups for i, j in combinations(g, 2))
        return sum(logs) + sum(map(f.logpdf, z)) - prior.alpha * springs
    combine = {"max": np.maximum, "sum": np.add, "product": np.multiply}[prior.combine]
    return sum(logs) + sum(f.logpdf(combine.reduce(np.broadcast_arrays(*(z[i] for i in g)))) for g in prior.groups)


FIELDS = [
    sc.ContinuousGroupCounting(TRIANGLE, a=1, b=1),
    sc.ContinuousGroupCounting([[0, 1, 2]], a=1, b=4, d=3, combine="sum"),
    sc.ContinuousGroupCounting([[0, 1], [1, 2], [0], [1], [2]], a=1, b=1, combine="product"),
    sc.ContinuousMarkovField(TRIANGLE, a=0.8, b=1),
    sc.ContinuousMarkovField([[0, 1, 2]], a=1, b=2, alpha=0.1),
]


@pytest.mark.parametrize("prior", [*(pytest.param(each, marks=pytest.mark.slow) for each in FIELDS[:2]), *FIELDS[2:]])
def test_fields_are_within_a_hundredth_of_brute_force(prior):
    y, kappa = np.array([3.0, 1.0, -2.0]), np.array([0.2, 0.8])
    density = np.exp(brute_force(prior, LOG_Z, LOG_Z, LOG_Z))
    seen = stats.norm.pdf(y[:, None], scale=np.sqrt(1 + np.exp(LOG_Z)))
    posterior = np.einsum("ijk,i,j,k->ijk", density, *seen)
    expected = [y[i] * np.moveaxis(posterior, i, 0).sum(axis=(1, 2)) @ expit(LOG_Z) / posterior.sum() for i in range(3)]
    mean, error = shrinkage.posterior_mean(prior, y, random_state=0, return_error=True)
    np.testing.assert_allclose(mean, expected, atol=0.01)
    assert error.max() < 0.004

    pins = np.log(1 / kappa - 1)
    pinned = np.exp(brute_force(prior, pins, pins, LOG_Z))
    found = shrinkage.explain_away(prior, kappa, kappa, random_state=0)
    np.testing.assert_allclose(found, pinned @ expit(-LOG_Z) / pinned.sum(axis=2), atol=0.01)
    joint = pinned.sum(axis=2) / (density.sum() * 0.125**2) / np.outer(kappa * (1 - kappa), kappa * (1 - kappa))
    np.testing.assert_allclose(
        shrinkage.joint_log_density(prior, kappa, kappa, random_state=0), np.log(joint), atol=0.01
    )


@pytest.mark.parametrize("combine", ["max", "min"])
@pytest.mark.slow
def test_set_cover_on_a_ring_of_thirty_against_transfer_matrices(combine):
    prior = sc.ContinuousSetCover([[i, (i + 1) % 30] for i in range(30)], combine=combine)
    y = np.resize([3.0, 0.5, -1.0, 8.0, 1.0], 30)
    rate, z = np.exp(np.arange(-22, 5, 0.08)), np.exp(np.arange(-30, 30, 0.2))
    given_rate = stats.gamma.pdf(z[:, None], 0.5, scale=1 / rate) * z[:, None] * 0.2
    places = np.arange(len(rate))
    shared = {"max": np.maximum, "min": np.minimum}[combine].outer(places, places)
    weights = stats.gamma.pdf(rate, 0.5, scale=2) * rate * 0.08

    def around(pulls):
        return np.trace(np.linalg.multi_dot([weights[:, None] * pull[shared] for pull in pulls]))

    seen = stats.norm.pdf(y[:, None], scale=np.sqrt(1 + z))
    pulls, kept = seen @ given_rate, seen * z / (1 + z) @ given_rate
    expected = [y[i] * around([*pulls[:i], kept[i], *pulls[i + 1 :]]) / around(pulls) for i in range(5)]
    np.testing.assert_allclose(shrinkage.posterior_mean(prior, y, random_state=0)[:5], expected, atol=0.01)

    study = Study(prior, covering(prior.groups).incidence, (0, 1, 2), 0, 9)
    assert study.profiles(tuple(y), 20).at(3).value == pytest.approx(3 - expected[0], abs=0.01)
    first, second = (stats.gamma.pdf(1 / each - 1, 0.5, scale=1 / rate) for each in (0.1, 0.8))
    free = np.ones_like(rate)
    third = around([first, second, (1 / (1 + z)) @ given_rate, free]) / around([first, second, free, free])
    assert study.explain_away().at(0.1, 0.8).value == pytest.approx(third, abs=0.01)
    joint = np.log(around([first, second, free]) / 0.08**2)
    assert shrinkage.joint_log_density(prior, 0.1, 0.8).item() == pytest.approx(joint, abs=0.003)


@pytest.mark.parametrize("name", ["Overlapping chain", "Nested", "Grid patches"])
def test_theorem_1(name):
    structure = PRESETS[name]
    study = Study(sc.ContinuousSetCover(structure.groups), structure.matching.incidence, structure.overlap_triple, 0, 1)
    for marginal in study.profiles((1,) * structure.size, 1000).marginals:
        at_100, at_1000 = marginal.shrinkage(np.array([100.0, 1000.0])).value
        assert at_1000 < 0.02
        assert at_1000 / at_100 == pytest.approx(0.1, rel=0.3)


def test_the_seed_decides_the_sample():
    one, same, other = (
        shrinkage.posterior_mean(sc.ContinuousSetCover(TRIANGLE), [1, 2, 3], random_state=s) for s in (1, 1, 2)
    )
    assert (one == same).all()
    assert (one != other).all()


@pytest.mark.parametrize(
    ("groups", "settings", "proper"),
    [
        ([[0, 1], [1, 2]], {}, True),
        ([[0, 1, 2], [2, 3]], {}, True),
        ([[0, 1, 2, 3], [3, 4]], {}, False),
        ([[0, 1, 2, 3], [3, 4]], {"b": 0.6}, True),
        ([[0, 1, 2]], {"combine": "sum"}, False),
        ([[0], [1], [0, 1]], {"a": 0.3}, False),
        ([[0], [1], [0, 1]], {"a": 0.4}, True),
        ([[0, 1], [1, 2]], {"combine": "product"}, False),
        ([[0], [1], [0, 1]], {"combine": "product", "a": 1}, True),
    ],
)
def test_which_group_counting_posteriors_exist(groups, settings, proper):
    prior = sc.ContinuousGroupCounting(groups, **settings)
    assert prior.is_proper(covering(prior.groups).incidence, observed=True) == proper


def test_a_wider_bound_moves_an_improper_posterior_but_not_a_proper_one():
    def moved(groups, y):
        narrow, wide = (
            shrinkage.posterior_mean(sc.ContinuousGroupCounting(groups, bound=each), y) for each in (1e6, 1e12)
        )
        return np.abs(narrow - wide).max()

    assert moved([[0, 1], [1, 2]], [3, 1, 1]) < 1e-4
    assert moved([[0, 1, 2]], [3, 1, 1]) > 100 * 1e-4


@pytest.mark.parametrize("prior", [sc.ARD(), sc.ContinuousGroupCounting([[0, 1, 2]])])
def test_an_improper_posterior_with_no_bound_warns(prior):
    with pytest.warns(UserWarning, match="improper.*depends on that bound"):
        assert np.isfinite(shrinkage.posterior_mean(prior, [3, 1, 1])).all()


def test_tied_variances():
    prior = sc.GroupHorseshoe([[0, 1], [2], [3]])
    mean = shrinkage.posterior_mean(prior, [4, 1, 1, 1])
    assert mean[0] / 4 == pytest.approx(mean[1])
    assert shrinkage.explain_away(prior, 0.2, 0.7, (0, 2, 3)).item() == pytest.approx(0.5)
    assert shrinkage.joint_log_density(prior, 0.5, 0.5, (0, 2)).item() == pytest.approx(2 * np.log(2 / np.pi))
    with pytest.raises(ValueError, match="share one κ"):
        shrinkage.explain_away(prior, 0.2, 0.7)


@pytest.mark.parametrize("seed", range(2))
def test_what_is_drawn_of_a_stiff_field_on_a_long_chain_is_right(seed, monkeypatch):
    prior, card = sc.ContinuousMarkovField([[i, i + 1] for i in range(29)], alpha=1), CARDS["continuous-markov-field"]

    def drawn():
        study = Study(prior, covering(prior.groups).incidence, (3, 4, 5), seed, FOR_PICTURES)
        return np.clip(figures.joint_density({card: study.joint_density()}, "456").data[0]["z"], -3, 3)

    exact = drawn()
    monkeypatch.setattr(sc.ContinuousMarkovField, "needs_sampling", lambda *_: True)
    sampled = drawn()
    assert np.nanmax(np.abs(sampled - exact)) < 0.5  # one band of colour
    assert np.isfinite(sampled[exact > -1]).all()


def test_a_stiff_field_gives_nan_and_never_a_number_that_is_far_off():
    prior, kappa = sc.ContinuousMarkovField(TRIANGLE, b=2, alpha=1), np.array([0.05, 0.5, 0.9])
    with pytest.warns(UserWarning, match="could not settle"):
        found = shrinkage.joint_log_density(prior, kappa, kappa, random_state=0)
    # Past z = 30 the springs are narrower than any such grid, but little of the prior lies there.
    fine, pins = np.append(np.arange(-14, -2, 0.2), np.arange(-2, 3.4, 0.03)), np.log(1 / kappa - 1)
    log_steps = np.log(np.gradient(fine))
    cells = log_steps[:, None, None] + log_steps[:, None] + log_steps
    total = logsumexp(brute_force(prior, fine, fine, fine) + cells)
    true = logsumexp(brute_force(prior, pins, pins, fine) + log_steps, axis=2) - total
    true -= np.log(np.outer(kappa * (1 - kappa), kappa * (1 - kappa)))
    assert np.isfinite(found[1:, 1:]).all()
    assert np.nanmax(np.abs(found - true)) < 0.03
