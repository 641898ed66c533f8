from itertools import pairwise, product

import numpy as np
import pytest
from scipy import integrate, stats

import sparsecore as sc
from sparsecore import shrinkage
from sparsecore.experiments.properties import KAPPA, Study
from sparsecore.groups.matching import covering
from sparsecore.shrinkage.quadrature import Quadrature

EXAMPLE = sc.Groups([[0, 1], [1, 2]], 3)
INCIDENCE = covering(EXAMPLE).incidence
INDEPENDENT, SCP, GCP, MRF = PRIORS = [
    sc.GeneralisedBeta(),
    sc.ContinuousSetCover(EXAMPLE),
    sc.ContinuousGroupCounting(EXAMPLE),
    sc.ContinuousMarkovField(EXAMPLE),
]
CORNERS = list(product([0.1, 5], repeat=3))


def study(prior):
    return Study(prior, INCIDENCE, (0, 1, 2), 0, 1)


def shrunk(prior, y):
    return np.asarray(y) - shrinkage.posterior_mean(prior, y)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ((1, 1, 1), [0.6860, 0.6925, 0.4421, 0.7207]),
        ((3, 1, 1), [0.9195, 0.9410, 0.5792, 1.2228]),
        ((1, 3, 1), [0.9195, 1.4970, 0.8197, 1.2957]),
        ((6, 1, 1), [0.3552, 0.3594, 0.3068, 0.8465]),
        ((20, 1, 1), [0.1005, 0.1007, 0.0968, 0.8725]),
        ((1, 20, 1), [0.1005, 0.2099, 0.1432, 0.7547]),
    ],
)
@pytest.mark.quick
def test_reference_shrinkage(y, expected):
    np.testing.assert_allclose([shrunk(prior, y)[np.argmax(y)] for prior in PRIORS], expected, atol=2e-4)


@pytest.mark.quick
def test_reference_surfaces():
    for prior, expected in [(SCP, [0.670, 0.615, 0.597]), (GCP, [0.466] * 3), (MRF, [0.690] * 3)]:
        np.testing.assert_allclose(shrinkage.explain_away(prior, [0.1, 0.5, 0.9], [0.8])[:, 0], expected, atol=1e-3)
    density = shrinkage.joint_log_density(SCP, [0.1, 0.5, 0.9], [0.1, 0.5, 0.9])
    np.testing.assert_allclose([*density.diagonal(), density[2, 0]], [-0.454, -0.891, 1.040, -1.629], atol=1e-3)
    assert study(SCP).explain_away().fall().value == pytest.approx(0.073, abs=1e-3)
    assert study(MRF).profiles((1, 1, 1), 50).at(50).value == pytest.approx(0.2014, abs=2e-4)


def weighted_draws(prior, rng, size=1_500_000):
    """Variances and importance weights, straight from the paper's equations."""
    a, b, d = prior.a, prior.b, prior.d
    if isinstance(prior, sc.ContinuousSetCover):
        u = rng.gamma(b, 1 / d, (2, size))
        return rng.gamma(a, 1 / np.array([u[0], getattr(u, prior.combine)(axis=0), u[1]])), 1.0
    if isinstance(prior, sc.ContinuousMarkovField):
        z = rng.gamma(a, 1 / rng.gamma(b, 1 / d, (3, size)))
        return z, np.exp(-prior.alpha * ((z[0] - z[1]) ** 2 + (z[1] - z[2]) ** 2))
    f, proposal = stats.betaprime(a, b, scale=d), stats.betaprime(0.4, 0.3)
    z = proposal.rvs((3, size), random_state=rng)
    return z, f.pdf(z[:2].max(axis=0)) * f.pdf(z[1:].max(axis=0)) / proposal.pdf(z).prod(axis=0)


@pytest.mark.parametrize(
    "prior",
    [
        *PRIORS[1:],
        sc.ContinuousSetCover(EXAMPLE, 0.1, 2, 5),
        sc.ContinuousSetCover(EXAMPLE, 3, 0.3, 0.1, "min"),
        sc.ContinuousGroupCounting(EXAMPLE, 2, 3, 4),
        sc.ContinuousMarkovField(EXAMPLE, 0.2, 1, 3, 1),
    ],
)
def test_posterior_mean_against_importance_sampling(prior):
    y = np.array([[3.0], [-1.0], [0.5]])
    z, weight = weighted_draws(prior, np.random.default_rng(0))
    weight = weight * stats.norm.pdf(y, scale=np.sqrt(1 + z)).prod(axis=0)
    weight /= weight.sum()
    draws = y / (1 + z)
    mean = draws @ weight
    error = np.sqrt((draws - mean[:, None]) ** 2 @ weight**2)
    assert error.max() < 0.003
    assert (np.abs(shrunk(prior, y.ravel()) - mean) < 4 * error + 2e-4).all()


@pytest.mark.parametrize("prior", [SCP, MRF, sc.ContinuousGroupCounting(EXAMPLE, 1, 3, 2)])
def test_surfaces_against_sampled_cells(prior):
    z, weight = weighted_draws(prior, np.random.default_rng(1))
    kappa, weight = 1 / (1 + z), np.broadcast_to(weight, z.shape[1]) / np.mean(weight)
    for first, second in [(0.1, 0.7), (0.6, 0.3)]:
        inside = weight * ((np.abs(kappa[0] - first - 0.1) < 0.1) & (np.abs(kappa[1] - second - 0.1) < 0.1))
        cells = [start + (np.arange(30) + 0.5) / 150 for start in (first, second)]
        density = np.exp(shrinkage.joint_log_density(prior, *cells))
        assert density.mean() * 0.04 == pytest.approx(inside.mean(), rel=0.02)
        expected = np.average(shrinkage.explain_away(prior, *cells), weights=density)
        assert expected == pytest.approx(np.average(kappa[2], weights=inside), abs=0.005)


def adaptive(function, low, high, *breaks):
    points = sorted([low, high, *(each for each in breaks if low < each < high)])
    return sum(integrate.quad(function, *ends, limit=200, epsabs=0, epsrel=1e-7)[0] for ends in pairwise(points))


@pytest.mark.parametrize(("a", "b", "d"), CORNERS)
def test_set_cover_density_at_the_corners_against_adaptive_quadrature(a, b, d):
    rate = stats.gamma(b, scale=1 / d)
    for kappa in [(0.01, 0.99), (0.3, 0.01)]:
        z = 1 / np.array(kappa) - 1
        # With u1 fixed, the larger rate is u1 itself, or is u2, which integrates to a gamma tail.
        constant = stats.betaprime(a, b, scale=d).pdf(z[1])

        def integrand(t, z=z, constant=constant):
            u = np.exp(t)
            first, second = stats.gamma.pdf(z, a, scale=1 / u)
            beyond = constant * stats.gamma.sf(u, a + b, scale=1 / (d + z[1]))
            return u * rate.pdf(u) * first * (rate.cdf(u) * second + beyond)

        expected = np.log(adaptive(integrand, -120, 7, -8, -3, 0) / np.prod(kappa) ** 2)
        found = shrinkage.joint_log_density(sc.ContinuousSetCover(EXAMPLE, a, b, d), *kappa)
        assert found.item() == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("a", "b", "d"), CORNERS)
@pytest.mark.parametrize("alpha", [0.001, 1])
def test_markov_field_at_the_corners_against_adaptive_quadrature(a, b, d, alpha):
    for z2 in (0.05, 99):

        def integrand(t, power, z2=z2):
            z = np.exp(t)
            return z**a * (1 + z / d) ** (-a - b) * np.exp(-alpha * (z - z2) ** 2) / (1 + z) ** power

        breaks = [-20, -5, 0, *np.log(z2 * np.array([0.9, 1, 1.1]))]
        total, weighted = (adaptive(lambda t, k=k: integrand(t, k), -250, 7, *breaks) for k in (0, 1))
        found = shrinkage.explain_away(sc.ContinuousMarkovField(EXAMPLE, a, b, d, alpha), [0.5], [1 / (1 + z2)])
        assert found.item() == pytest.approx(weighted / total, abs=1e-5)


@pytest.mark.parametrize(("a", "b", "d"), [*CORNERS, (0.5, 0.55, 0.5)])
def test_refining_the_grid_moves_nothing_over_the_range_of_the_controls(a, b, d):
    kappa, y = np.array([0.01, 0.3, 0.8, 0.99]), np.geomspace(0.5, 100, 60)

    def everything(solver):
        window = (0.01, 0.99) if b <= 0.5 and isinstance(solver.prior, sc.ContinuousGroupCounting) else None
        curves = [
            solver.marginal(i, np.full(3, held), 100).shrinkage(y).value for i in (0, 1) for held in (0.0, 5.0, 100.0)
        ]
        maps = [
            solver.explain_away(kappa, kappa, (0, 1, 2)),
            solver.joint_log_density(kappa, kappa, (0, 1), window),
        ]
        return np.concatenate([*curves, *maps], axis=None)

    couplings = [sc.ContinuousMarkovField(EXAMPLE, a, b, d, alpha) for alpha in (0.001, 1)]
    for prior in [
        sc.ContinuousSetCover(EXAMPLE, a, b, d),
        sc.ContinuousGroupCounting(EXAMPLE, a, b, d),
        *couplings,
    ]:
        solver = Quadrature(prior, INCIDENCE)
        finer = Quadrature(prior, solver.incidence, 0.5)
        # The error falls at least as the step squared, so this bounds it by 0.002.
        np.testing.assert_allclose(everything(solver), everything(finer), atol=0.0015, rtol=0)


def test_the_middle_of_a_stiff_chain_lies_between_its_pinned_ends():
    ends = np.array([0.01, 0.02])
    found = shrinkage.explain_away(sc.ContinuousMarkovField(EXAMPLE, alpha=1), ends, ends, (0, 2, 1))
    np.testing.assert_allclose(found, 2 / np.add.outer(1 / ends, 1 / ends), rtol=1e-3)


@pytest.mark.parametrize("b", [0.1, 0.5, 5])
@pytest.mark.quick
def test_tails_follow_their_power_laws(b):
    y = [2000.0, 1, 1]
    for kind, slope in [(sc.ContinuousSetCover, 2 * b + 1), (sc.ContinuousMarkovField, 6 * b + 7)]:
        assert y[0] * shrunk(kind(EXAMPLE, b=b), y)[0] == pytest.approx(slope, rel=0.01)


def test_an_improper_density_totals_one_on_its_window():
    cells = 0.2 + (np.arange(300) + 0.5) * 0.002
    density = np.exp(shrinkage.joint_log_density(GCP, cells, cells, window=(0.2, 0.8)))
    assert density.mean() * 0.36 == pytest.approx(1, abs=1e-3)
    assert [study(sc.ContinuousGroupCounting(EXAMPLE, b=b)).joint_density().windowed for b in (0.5, 0.55)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("kind", [sc.ContinuousSetCover, sc.ContinuousGroupCounting, sc.ContinuousMarkovField])
@pytest.mark.quick
def test_the_conditional_density_has_the_contours_mean(kind):
    prior = kind(EXAMPLE, 3, 3, 1)
    density = study(prior).conditional_density(0.2, 0.6)
    assert np.trapezoid(density, KAPPA) == pytest.approx(1, abs=0.02)
    assert np.trapezoid(density * KAPPA, KAPPA) == pytest.approx(
        study(prior).explain_away().at(0.2, 0.6).value, abs=0.02
    )


@pytest.mark.parametrize("prior", PRIORS)
def test_posterior_mean_is_odd_shrinks_and_keeps_its_shape(prior):
    y = np.random.default_rng(0).normal(0, 5, (2, 4, 3))
    mean, error = shrinkage.posterior_mean(prior, y, return_error=True)
    assert ((mean / y > 0) & (mean / y < 1)).all()
    assert error.max() < 0.002
    np.testing.assert_allclose(shrinkage.posterior_mean(prior, -y[..., ::-1]), -mean[..., ::-1], atol=1e-9)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: shrinkage.posterior_mean(SCP, [1, 2]), "over 3 variables"),
        (lambda: shrinkage.posterior_mean(SCP, [1, 2, np.nan]), "finite"),
        (lambda: shrinkage.explain_away(SCP, [0], [0.5]), "between 0 and 1"),
        (lambda: shrinkage.explain_away(SCP, [0.5], [0.5], (0, 0, 1)), "different positions"),
        (lambda: shrinkage.explain_away(SCP, [0.5], [0.5], (0, 1, 3)), "over 3 variables"),
        (lambda: shrinkage.explain_away(MRF, [1e-6], [0.5], (0, 2, 1)), "at least"),
        (lambda: shrinkage.explain_away(sc.SpikeSlab(0.5), [0.5], [0.5]), "continuous prior"),
    ],
)
def test_bad_input_names_the_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
