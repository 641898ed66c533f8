import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc
from sparsecore.baselines import latent_group_lasso
from sparsecore.experiments.many_tasks import FAMILY, TOYS, draw_tasks, toy
from sparsecore.structure.tasks import Tasks

PAIR = sc.Groups([[0], [1], [0, 1]])
PRIORS = [("student", None), ("generalised-gaussian", 0.6), ("generalised-gaussian", 1.5)]


def singletons(n):
    return sc.Groups([[i] for i in range(n)])


def as_in_the_slides(Y, groups=None, noise_var=1.0, method="variational", X=None, **options):
    return sc.learn_structure(Y, groups, noise_var, method, X, centre=False, **options)


def designed(coef, low, high, seed=0, noise_sd=2.0):
    rng = np.random.default_rng(seed)
    X = [rng.normal(size=(rng.integers(low, high), coef.shape[1])) for _ in coef]
    return [x @ w + noise_sd * rng.normal(size=len(x)) for x, w in zip(X, coef, strict=True)], X


@pytest.mark.quick
def test_the_solver_agrees_with_the_gaussian_written_out():
    rng = np.random.default_rng(0)
    Y, X = designed(rng.normal(size=(12, 4)), 1, 9)
    variances = rng.exponential(size=(4, 12))
    [batch] = Tasks(Y, X).batches(4)
    solved, inverses = batch.solve(variances, 0.7), []
    for k, (x, y) in enumerate(zip(X, Y, strict=True)):
        covariance = 0.7 * np.eye(len(y)) + x * variances[:, k] @ x.T
        inverses.append(inverse := np.linalg.inv(covariance))
        exact = stats.multivariate_normal(cov=covariance).logpdf(y) + len(y) / 2 * np.log(2 * np.pi)
        assert solved.log_likelihoods[k] == pytest.approx(exact)
        assert solved.gradient[:, k] == pytest.approx(x.T @ inverse @ y)
        assert solved.precision[:, k] == pytest.approx(np.diag(x.T @ inverse @ x))
    assert solved.noise_expected == pytest.approx(sum(map(np.trace, inverses)))
    assert solved.noise_observed == pytest.approx(sum(np.sum((a @ y) ** 2) for a, y in zip(inverses, Y, strict=True)))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("prior", "shape"), PRIORS)
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.quick
def test_the_bound_never_falls(prior, shape, seed):
    rng, bounds = np.random.default_rng(seed), []
    groups = [rng.choice(5, rng.integers(1, 5), replace=False) for _ in range(5)]
    coef = rng.standard_t(3, (40, 5)) * rng.choice([0, 1, 5], 5)
    Y, X = designed(coef, 2, 9, seed) if seed % 2 else (coef + rng.normal(size=coef.shape), None)
    options = {"beta": [0, 0.02, 0.2][seed % 3], "beta_by_size": seed > 3, "tied": seed == 2, "max_iter": 120}
    as_in_the_slides(
        Y, groups, None if X else 1.0, X=X, prior=prior, shape=shape, progress=lambda fit: bounds.append(fit.bound),
        **options,
    )  # fmt: skip
    assert np.diff(bounds).min() > -1e-9 * abs(bounds[-1])
    assert bounds[-1] > bounds[0]


@pytest.mark.parametrize("beta", [0, 0.02])
@pytest.mark.parametrize("prior", ["student", "generalised-gaussian"])
@pytest.mark.quick
def test_it_ends_where_the_plain_mean_field_updates_do(prior, beta):
    groups, sizes = [[0, 1], [2]], np.array([2, 1])
    Y = draw_tasks(sc.Groups(groups), np.array([0.1, 0.3]), 200, prior, 0, 1.0).Y
    member, scales, f = np.array([[1, 1, 0], [0, 0, 1]]), np.ones((200, 2)), np.array([0.1, 0.1])
    for _ in range(1500):
        c = scales / f
        total = 1 + c @ member
        energy = c * sizes + c**2 * (((Y / total) ** 2 - 1 / total) @ member.T)
        scales = (1 + f * energy / 2) / (1.5 + sizes / 2) if prior == "student" else np.sqrt(f * energy)
        f = 200 * (sizes + 2 * beta) / (energy / scales).sum(axis=0)
    fit = as_in_the_slides(Y, groups, prior=prior, beta=beta, tol=1e-7)
    assert fit.weights == pytest.approx(f, rel=1e-3)
    assert fit.coef == pytest.approx(Y * (1 - 1 / total), abs=1e-3)


@pytest.mark.parametrize(("prior", "shape"), PRIORS)
def test_sampling_reaches_the_maximum_likelihood_and_the_posterior_mean(prior, shape):
    density = stats.t(3, scale=1.5**-0.5) if prior == "student" else stats.gennorm(shape)
    rng, w = np.random.default_rng(0), np.linspace(-150, 150, 6001)
    y = (2 * density.rvs(400, random_state=rng) + rng.normal(size=400)).clip(-140, 140)
    likelihood = stats.norm.pdf(y[:, None] - w)

    def joint(log_f):
        return likelihood * density.pdf(w * np.exp(log_f / 2)) * np.exp(log_f / 2)

    best = optimize.minimize_scalar(lambda at: -np.log(joint(at).sum(axis=1)).sum(), bounds=(-5, 2)).x
    fit = as_in_the_slides(y[:, None], [[0]], method="sampling", prior=prior, shape=shape, random_state=0)
    assert fit.weights[0] == pytest.approx(np.exp(best), rel=0.05)
    assert fit.signal_var[0] == pytest.approx(density.var() / fit.weights[0])
    exact = joint(best) @ w / joint(best).sum(axis=1)
    for coef in fit.coef, fit.apply(y[:, None], random_state=0):
        assert np.abs(coef[:, 0] - exact).mean() < 0.03


def test_the_sampler_shares_an_observation_between_overlapping_groups_as_quadrature_does():
    fit = as_in_the_slides(draw_tasks(PAIR, np.ones(3), 50, "student", 0, 1.0).Y, [[0], [0, 1]], max_iter=5000)
    fit = sc.LearnedStructure(**vars(fit) | {"weights": np.array([0.5, 2.0]), "method": "sampling"})
    y, logs = np.array([6.0, 1.5]), np.linspace(-4, 12, 400)
    alone, pair = np.meshgrid(np.exp(logs), np.exp(logs))
    variances = np.stack([alone / 0.5 + pair / 2, pair / 2], axis=-1)
    weight = stats.invgamma.pdf(alone, 1.5) * alone * stats.invgamma.pdf(pair, 1.5) * pair
    weight *= stats.norm.pdf(y, scale=np.sqrt(1 + variances)).prod(axis=-1)
    exact = integrate.trapezoid((weight[..., None] * y * variances / (1 + variances)).sum(0), axis=0) / weight.sum()
    assert fit.apply(np.tile(y, (300, 1)), random_state=0).mean(axis=0) == pytest.approx(exact, abs=0.01)


def test_one_variable_the_bound_is_biased_and_sampling_is_not():
    true = np.array([0.02, 0.2, 1, 5])
    Y = draw_tasks(singletons(4), true, 10_000, "student", 0, 1.0).Y
    assert as_in_the_slides(Y, singletons(4)).weights == pytest.approx([0.020, 0.16, 0.58, 1.6], rel=0.1)
    assert as_in_the_slides(Y, singletons(4), method="sampling", random_state=0).weights == pytest.approx(true, 0.2)


@pytest.mark.parametrize("name", TOYS)
@pytest.mark.slow
def test_sampling_finds_each_toy_structure(name):
    drawn = toy(name, 10_000, 0)
    fit = as_in_the_slides(drawn.Y, FAMILY, drawn.noise_var, "sampling", random_state=0)
    assert fit.converged
    assert drawn.share_found(fit) >= 0.9
    assert (fit.signal_var > 0.4 * drawn.signal_var)[drawn.signal_var > 0].all()


def test_the_slides_regulariser_merges_the_singletons_and_the_scaled_one_does_not():
    drawn = toy("Singletons", 5000, 0)
    merged = as_in_the_slides(drawn.Y, FAMILY, drawn.noise_var, beta=0.05)
    scaled = as_in_the_slides(drawn.Y, FAMILY, drawn.noise_var, beta=0.01, beta_by_size=True)
    assert np.array(FAMILY.names)[np.isfinite(merged.weights)].tolist() == ["1–5"]
    assert np.array(FAMILY.names)[np.isfinite(scaled.weights)].tolist() == ["1", "2", "3", "4", "5"]


@pytest.mark.parametrize(("method", "seed"), [("variational", 0), ("variational", 1), ("sampling", 2)])
def test_the_search_finds_the_group_of_five_among_shuffled_columns(method, seed):
    drawn, order = toy("One group", 2000, seed), np.random.default_rng(seed).permutation(10)
    fit = as_in_the_slides(drawn.Y[:, order], None, drawn.noise_var, method, random_state=0)
    assert sorted(order[list(fit.groups[int(fit.signal_var.argmax())])]) == [0, 1, 2, 3, 4]
    assert fit.signal_var.max() > 0.7 * fit.signal_var.sum()


def test_the_search_finds_two_groups_that_overlap():
    groups = sc.Groups([range(5), range(3, 8), [9]])
    drawn = draw_tasks(groups, np.array([0.2, 0.2, np.inf]), 5000, "student", 2)
    assert drawn.share_found(as_in_the_slides(drawn.Y, noise_var=drawn.noise_var)) > 0.9


def test_the_generalised_gaussian_recovers_its_groups():
    groups, options = sc.Groups([[0, 1, 2], [3, 4, 5], [6, 7], [8, 9]]), {"prior": "generalised-gaussian"}
    drawn = draw_tasks(groups, np.array([0.2, np.inf, 0.2, np.inf]), 2000, options["prior"], 0)
    fit = as_in_the_slides(drawn.Y, groups, drawn.noise_var, beta=0.02, **options)
    assert np.isfinite(fit.weights).tolist() == [True, False, True, False]
    drawn = draw_tasks(PAIR, np.array([np.inf, np.inf, 0.2]), 3000, options["prior"], 0, 1.0)
    assert drawn.share_found(as_in_the_slides(drawn.Y, PAIR, method="sampling", random_state=0, **options)) > 0.9


def test_no_design_a_shared_one_and_one_each_agree():
    Y = draw_tasks(PAIR, np.array([0.3, np.inf, 0.3]), 80, "student", 0, 1.0).Y
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 2)))[0]
    plain = as_in_the_slides(Y, PAIR, tol=1e-7)
    for X in basis, [basis] * 80, np.tile(basis, (80, 1, 1)):
        fit = as_in_the_slides(Y @ basis.T, PAIR, X=X, tol=1e-7)
        assert fit.signal_var == pytest.approx(plain.signal_var, abs=0.01)
        assert fit.coef == pytest.approx(plain.coef, abs=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", ["variational", "sampling"])
def test_the_noise_is_learned_from_tasks_of_different_lengths(method):
    drawn = toy("One group", 150, 0)
    Y, X = designed(drawn.coef, 5, 30)
    fit = as_in_the_slides(Y, FAMILY, None, method, X, random_state=0)
    assert fit.noise_var == pytest.approx(4, rel=0.1)
    assert FAMILY.names[fit.signal_var.argmax()] == "1–5"


@pytest.mark.parametrize("unit", [1e-8, 1e6])
def test_units_do_not_matter(unit):
    drawn = toy("One group", 200, 0)
    plain, scaled = (as_in_the_slides(drawn.Y * each, FAMILY, drawn.noise_var * each**2) for each in (1, unit))
    assert scaled.signal_var / unit**2 == pytest.approx(plain.signal_var, rel=1e-3, abs=1e-3)


def test_learned_weights_serve_new_tasks_and_the_latent_group_lasso():
    old, new = toy("One group", 2000, 0), toy("One group", 100, 1)
    fit = pickle.loads(stored := pickle.dumps(as_in_the_slides(old.Y, FAMILY, old.noise_var, beta=0.01)))
    assert b"sparsecore." not in stored
    assert fit.apply(old.Y[:50]) == pytest.approx(fit.coef[:50], abs=0.01)

    def lasso_error(weights):
        return min(
            np.mean(([latent_group_lasso(None, y, FAMILY, penalty, weights=weights) for y in new.Y] - new.coef) ** 2)
            for penalty in (1, 2, 4, 8)
        )

    assert np.mean((fit.apply(new.Y) - new.coef) ** 2) < lasso_error(fit.lasso_weights) < 0.9 * lasso_error(None)
    with pytest.raises(ValueError, match="same 10 variables"):
        fit.apply(new.Y[:, :9])


def test_named_repeated_empty_and_missing_groups():
    Y = pd.DataFrame(toy("Singletons", 100, 0).Y[:, :3], columns=["a", "b", "c"])
    with pytest.warns(UserWarning, match="match no single column"):
        fit = as_in_the_slides(Y, {"ab": ["a", "B"], "ba": ["b", "a"], "none": ["z"]}, 5.0)
    assert fit.groups.names == ("ab", "ba", "none", "c")
    assert np.isfinite(fit.weights).tolist() == [True, False, False, True]
    [shared] = set(as_in_the_slides(Y, tied=True).weights)
    assert np.isfinite(shared)


@pytest.mark.parametrize("method", ["variational", "sampling"])
def test_silence_drops_every_group_and_a_seed_repeats(method):
    fit = as_in_the_slides(np.zeros((20, 3)), method=method)
    assert np.isinf(fit.weights).all()
    assert not fit.apply(np.ones((1, 3))).any()
    Y = toy("One group", 20, 0).Y
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        one, other = (as_in_the_slides(Y, FAMILY, 5, method, max_iter=3, random_state=1) for _ in range(2))
    assert (one.coef == other.coef).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"Y": np.ones((3, 2))}, "at least 10"),
        ({"Y": np.ones(20)}, r"must be \(tasks, variables\)"),
        ({"Y": [[1, 2]] * 19 + [[1]]}, "none left short"),
        ({"Y": [[1, 2]] * 19 + [[1, np.nan]]}, r"missing .* first at \[19, 1\]"),
        ({"Y": pd.DataFrame({"a": pd.array([1, None] * 10)})}, "missing"),
        ({"X": np.ones((3, 2))}, "X has 3 rows"),
        ({"X": [np.eye(2)] * 19}, "19 designs"),
        ({"X": [np.eye(2)] * 19 + [np.ones((3, 2))]}, r"X\[19\] has 3 rows"),
        ({"X": [np.eye(2)] * 19 + [np.ones((2, 3))]}, "same columns"),
        ({"noise_var": 0}, "noise_var must"),
        ({"groups": [[0, 2]]}, "out of range"),
        ({"groups": [0, 1]}, "flat list"),
        ({"method": "gibbs"}, "'variational' or 'sampling'"),
        ({"shape": 1}, "shape must"),
        ({"beta": -1}, "beta must"),
    ],
)
@pytest.mark.quick
def test_bad_input_is_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        sc.learn_structure(**{"Y": np.ones((20, 2))} | changes)


@pytest.mark.parametrize(("unit", "level"), [(0.1, 0), (1, 5), (1e6, -3e7)])
@pytest.mark.parametrize("design", ["none", "shared", "one each"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_default_depends_on_neither_units_nor_a_mean(unit, level, design):
    rng = np.random.default_rng(0)
    coef = np.pad(2 * rng.standard_t(3, size=(300, 1)) * rng.normal(size=(300, 3)), ((0, 0), (0, 3)))
    X = {"none": None, "shared": rng.normal(size=(9, 6)), "one each": rng.normal(size=(300, 5, 6))}[design]
    clean = coef if X is None else np.matvec(X, coef)
    Y = clean + rng.normal(size=clean.shape)
    plain, moved = (sc.learn_structure(each, X=X, max_iter=60, random_state=0) for each in (Y, unit * Y + level))
    assert moved.groups[int(moved.signal_var.argmax())] == (0, 1, 2)
    assert moved.signal_var / unit**2 == pytest.approx(plain.signal_var, rel=0.01, abs=0.01)
    assert moved.noise_var / unit**2 == pytest.approx(1, rel=0.3)
    expected = unit * plain.coef + (level if X is None else 0)
    assert moved.coef == pytest.approx(expected, abs=0.02 * unit)
    assert np.abs(moved.apply(unit * Y + level, X, random_state=0) - expected).mean() < 0.1 * unit


def test_the_default_gives_weak_weights_and_nested_groups_back():
    true = np.array([0.02, 0.2, 1, 5])
    fit = sc.learn_structure(
        draw_tasks(singletons(4), true, 10_000, "student", 1, 1.0).Y, singletons(4), random_state=0
    )
    assert fit.weights == pytest.approx(true, rel=0.2)
    nested = toy("Overlapping", 3000, 0)
    assert nested.share_found(sc.learn_structure(nested.Y, random_state=0)) > 0.9


def test_the_variational_method_takes_its_noise_from_sampling():
    drawn = toy("One group", 1000, 0)
    fit = sc.learn_structure(drawn.Y, FAMILY, method="variational", random_state=0)
    assert fit.noise_var == pytest.approx(drawn.noise_var, rel=0.15)
