"""This prior with these settings is that one."""

import numpy as np
import pytest
from scipy import integrate, stats

import sparsecore as sc
from sparsecore.catalogue import CARDS, FAMILIES
from sparsecore.experiments.marginals import marginal_prior
from sparsecore.experiments.structures import EXAMPLE, PRESETS, Structure
from sparsecore.groups.matching import covering
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.shrinkage import posterior_mean

Y = np.array([0.5, -3.0, 1.5, 6.0])
BLOCKS, SINGLETONS, LOOP = [[0, 1, 2], [3]], [[0], [1], [2], [3]], [[0, 1, 2], [2, 3], [3, 0]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (sc.SetCover(BLOCKS, 0.3, 1), sc.GroupSpikeSlab(BLOCKS, 0.3)),
        (sc.SetCover(BLOCKS, 0.3, 0.6), sc.NestedSpikeSlab(BLOCKS, 0.3, 0.6)),
        (sc.SetCover(BLOCKS, 0.3, 0.6, combine="min"), sc.TreeSetCover(BLOCKS, 0.3, 0.6)),
        (sc.SetCover(SINGLETONS, 0.5, 0.6), sc.SpikeSlab(0.3)),
        (sc.MarkovField(LOOP, 0.3, 0), sc.SpikeSlab(0.3)),
        (sc.GroupCounting(LOOP, 0.5, 0.3), sc.SpikeSlab(0.3)),
        (sc.SmoothSetCover(LOOP, 0.3, 0.6, 0), sc.SetCover(LOOP, 0.3, 0.6)),
        (sc.CappedSetCover(LOOP, 0.3, 0.6, 3), sc.SetCover(LOOP, 0.3, 0.6)),
        (sc.ContinuousSetCover(SINGLETONS, 0.7, 2, 3), sc.GeneralisedBeta(0.7, 2, 3)),
        (sc.ContinuousMarkovField(LOOP, 0.7, 2, 3, 0), sc.GeneralisedBeta(0.7, 2, 3)),
        *(
            (sc.ContinuousGroupCounting(SINGLETONS, combine=each), sc.GeneralisedBeta())
            for each in ("max", "sum", "product")
        ),
        (sc.GeneralisedBeta(0.7, 1e6, 5e5), sc.NormalGamma(0.7, 2)),
        (sc.GeneralisedBeta(1e6, 1.5, 1.5e-6), sc.StudentT(3)),
        (sc.GroupHorseshoe(SINGLETONS, 2), sc.GeneralisedBeta(0.5, 0.5, 2)),
        (sc.GroupARD(SINGLETONS, 1e3), sc.ARD(1e3)),
        (sc.BayesianGroupLasso(SINGLETONS, 2), sc.NormalGamma(1, 2)),
        (sc.BayesianGroupLassoMax(SINGLETONS, 2), sc.NormalGamma(1, 2)),
    ],
)
def test_the_same_posterior_mean(one, other):
    np.testing.assert_allclose(posterior_mean(one, Y), posterior_mean(other, Y), atol=3e-4)


@pytest.mark.parametrize("p_within", [1.0, 0.6])
def test_disjoint_spike_and_slab_in_closed_form(p_within):
    ratio = stats.norm.pdf(Y[:3], scale=2) / stats.norm.pdf(Y[:3])
    each = p_within * ratio + 1 - p_within
    group_on = 0.3 * each.prod() / (0.3 * each.prod() + 0.7)
    found = posterior_mean(sc.NestedSpikeSlab(BLOCKS, 0.3, p_within), Y, slab_var=3)
    np.testing.assert_allclose(found[:3], group_on * p_within * ratio / each * 0.75 * Y[:3])


def marginal(key, structure=EXAMPLE, **values):
    return marginal_prior(CARDS[key].build(structure.groups, values), structure, 0, None, 1.0, 0).marginal


def test_presets_have_their_textbook_densities():
    kappa, beta = np.linspace(0.05, 0.95, 7), np.array([0.3, 1, 4, 9])
    np.testing.assert_allclose(marginal("horseshoe").kappa_density(kappa), stats.beta.pdf(kappa, 0.5, 0.5), rtol=1e-3)
    np.testing.assert_allclose(
        marginal("strawderman-berger").kappa_density(kappa), stats.beta.pdf(kappa, 0.5, 1), rtol=1e-3
    )
    np.testing.assert_allclose(
        marginal("neg").kappa_density(kappa), stats.lomax.pdf(1 / kappa - 1, 2, scale=2) / kappa**2, rtol=1e-3
    )
    np.testing.assert_allclose(marginal("bayesian-lasso").density(beta), stats.laplace.pdf(beta), rtol=1e-4)
    np.testing.assert_allclose(marginal("student-t", scale=2).density(beta), stats.t.pdf(beta, 3, scale=2), rtol=1e-4)


@pytest.mark.parametrize(("kind", "order"), [(sc.BayesianGroupLasso, 2), (sc.BayesianGroupLassoMax, np.inf)])
def test_group_lassos_against_a_grid_over_both_coefficients(kind, order):
    y, axis = np.array([3.0, -1.0]), np.arange(-9, 9, 0.02) + 0.007
    beta = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    weights = np.exp(-1.5 * np.linalg.norm(beta, order, axis=1) - 0.5 * ((beta - y) ** 2).sum(axis=1))
    np.testing.assert_allclose(posterior_mean(kind([[0, 1]], 1.5), y), weights @ beta / weights.sum(), atol=5e-4)


def test_risk_and_bayes_rule_against_direct_integration():
    seen = marginal_prior(sc.SpikeSlab(0.2), EXAMPLE, 0, None, 4.0, 0)

    def estimate(y):
        on = 0.2 * stats.norm.pdf(y, scale=5**0.5)
        return 0.8 * y * on / (on + 0.8 * stats.norm.pdf(y))

    risk = integrate.quad(lambda y: (estimate(y) - 2) ** 2 * stats.norm.pdf(y - 2), -8, 12)[0]
    assert seen.marginal.risk(np.array([2.0])).item() == pytest.approx(risk, rel=2e-3)
    beta = np.linspace(-10, 12, 2000)
    assert np.trapezoid(seen.posterior_density(2.5, beta), beta) + seen.posterior_p_zero(2.5) == pytest.approx(1)
    assert np.trapezoid(beta * seen.posterior_density(2.5, beta), beta) == pytest.approx(estimate(2.5))


@pytest.mark.parametrize("card", CARDS.values(), ids=list(CARDS))
def test_draws_follow_the_marginal(card):
    structure = Structure.typed("1-2; 3-4")
    prior = card.build(structure.groups)
    small = np.abs(bounded_if_needed(prior, structure.matching_for(prior).incidence).sample(4, 4000, 0)[:, 0]) < 1
    shown, beta = marginal_prior(prior, structure, 0, None, 1.0, 0).marginal, np.geomspace(1e-7, 1, 1500)
    assert small.mean() == pytest.approx(shown.p_zero + 2 * np.trapezoid(shown.density(beta), beta), abs=0.035)


@pytest.mark.parametrize("structure", PRESETS.values(), ids=list(PRESETS))
def test_only_disjoint_priors_and_the_hierarchy_refuse_a_structure(structure):
    overlapping = covering(structure.groups).incidence.degree.max() > 1
    for card in CARDS.values():
        if card in FAMILIES["Disjoint groups"] and overlapping:
            with pytest.raises(ValueError, match=r"disjoint groups, but .* overlap"):
                card.build(structure.groups)
        elif card.key == "tree-set-cover" and structure not in [
            PRESETS[each] for each in ("Disjoint blocks", "Nested", "Tree")
        ]:
            with pytest.raises(ValueError, match="partly overlap"):
                card.build(structure.groups)
        else:
            draws = card.build(structure.groups).sample(structure.size, 3, 0)
            assert draws.shape == (3, structure.size)
            assert np.isfinite(draws).all()
