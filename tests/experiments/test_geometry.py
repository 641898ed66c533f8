import cvxpy
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from sparsecore.views.geometry import Settings
from sparsecore.views.geometry.posteriors import BETA, NORMS, PairPosterior

pytestmark = pytest.mark.quick
POINT, CORRELATION, SD = np.array([1.6, 0.3]), 0.6, 0.7
# The midpoints avoid the horseshoe's poles, and crowd towards them.
EDGES = 8 * np.linspace(-1, 1, 1201) ** 3
NODES, WIDTHS = (EDGES[1:] + EDGES[:-1]) / 2, np.diff(EDGES)
DENSITIES = {
    "Ridge": lambda one, two: np.exp(-(one**2 + two**2) / 2),
    "Lasso": lambda one, two: np.exp(-abs(one) - abs(two)),
    "Group Lasso": lambda one, two: np.exp(-np.hypot(one, two)),
    "Horseshoe": lambda one, two: np.exp((one**2 + two**2) / 2) * special.exp1(one**2 / 2) * special.exp1(two**2 / 2),
}


def likelihood(one, two):
    first, second = one - POINT[0], two - POINT[1]
    return np.exp(-(first**2 + 2 * CORRELATION * first * second + second**2) / (2 * SD**2))


def posterior(name, **settings):
    return PairPosterior(Settings(**settings).pair_prior(name), tuple(POINT), CORRELATION, SD)


@pytest.mark.parametrize("name", DENSITIES)
def test_the_mean_and_the_picture_against_quadrature_of_the_textbook_density(name):
    mass = DENSITIES[name](NODES[:, None], NODES) * likelihood(NODES[:, None], NODES) * np.outer(WIDTHS, WIDTHS)
    mean, found = np.array([mass.sum(axis=1), mass.sum(axis=0)]) @ NODES / mass.sum(), posterior(name)
    assert found.mean == pytest.approx(mean, abs=1e-3)
    assert [found.masses.plane.sum(axis=axis) @ BETA for axis in (1, 0)] == pytest.approx(mean, abs=5e-3)


@pytest.mark.parametrize(
    ("name", "penalty"),
    [("Ridge", lambda beta: cvxpy.sum_squares(beta) / 2), ("Lasso", cvxpy.norm1), ("Group Lasso", cvxpy.norm)],
)
def test_the_mode_is_the_penalised_fit_and_has_its_zeros(name, penalty):
    rng, prior, beta = np.random.default_rng(0), Settings().pair_prior(name), cvxpy.Variable(2)
    drawn = [(rng.uniform(-3, 3, 2), rng.uniform(-0.95, 0.95), rng.uniform(0.2, 1.5)) for _ in range(25)]
    for point, rho, sd in [*drawn, ((2.5, 0.02), 0, 0.7), ((2.5, 0.5), 0, 0.7)]:
        misfit = cvxpy.quad_form(beta - np.array(point), np.array([[1, rho], [rho, 1]])) / (2 * sd**2)
        cvxpy.Problem(cvxpy.Minimize(misfit + penalty(beta))).solve(cvxpy.CLARABEL)
        mode = PairPosterior(prior, tuple(point), rho, sd).mode
        assert mode == pytest.approx(beta.value, abs=1e-3)
        assert (mode == 0).tolist() == (abs(beta.value) < 1e-5).tolist()


def test_the_horseshoes_mode_is_a_peak_along_the_axis_where_it_has_a_pole():
    def height(at):
        return np.exp(at**2 / 2) * special.exp1(at**2 / 2) * likelihood(at, 0)

    first, second = posterior("Horseshoe").mode
    best = optimize.minimize_scalar(lambda at: -height(at), bounds=(0.7, 3)).x
    assert (first, second) == (pytest.approx(best, abs=1e-3), 0)


@pytest.mark.parametrize(
    ("name", "weights"), [("Spike and slab", [0.49, 0.21, 0.21, 0.09]), ("Set cover", [0.7, 0, 0, 0.3])]
)
def test_the_mass_on_the_axes_against_quadrature(name, weights):
    slab = stats.norm.pdf
    first = integrate.quad(lambda at: slab(at) * likelihood(at, 0), -8, 8)[0]
    second = integrate.quad(lambda at: slab(at) * likelihood(0, at), -8, 8)[0]
    both = slab(NODES) * WIDTHS @ likelihood(NODES[:, None], NODES) @ (slab(NODES) * WIDTHS)
    shares = np.multiply(weights, [likelihood(0, 0), first, second, both])
    shares, found = shares / shares.sum(), posterior(name, rate=0.3)
    assert found.p_zero == pytest.approx(shares[0] + shares[[2, 1]], abs=1e-4)
    drawn = found.masses
    assert [drawn.origin, drawn.first_only.sum(), drawn.second_only.sum(), drawn.plane.sum()] == pytest.approx(
        shares, abs=1e-3
    )


def test_the_latent_norm_against_its_definition():
    for beta in np.random.default_rng(0).normal(size=(3, 3)):
        share = cvxpy.Variable()
        parts = cvxpy.hstack([beta[0], share]), cvxpy.hstack([beta[1] - share, beta[2]])
        least = cvxpy.Problem(cvxpy.Minimize(sum(map(cvxpy.norm, parts)))).solve()
        assert NORMS["Latent {1, 2}, {2, 3}"](beta) == pytest.approx(least, abs=1e-5)
