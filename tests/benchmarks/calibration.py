"""Whether the estimators can be trusted with nothing tuned: the figures in docs/results.md."""

import sys
import warnings

import numpy as np
from joblib import Parallel, delayed

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, signal_problem


def fit(X, y):
    return sc.SparseRegressor(sc.SetCover(CHAIN), random_state=0).fit(X, y)


def nothing_given():
    errors = [
        each.error(fit(each.X, each.y).coef_) for each in (signal_problem(random_state=seed) for seed in range(200))
    ]
    print(f"§5.1 with nothing given: error {np.mean(errors):.3f} ± {np.std(errors) / 200**0.5:.3f}")


def pure_noise():
    fits = [fit(rng.normal(size=(50, 82)), rng.normal(size=50)) for rng in map(np.random.default_rng, range(200))]
    quiet = np.mean([each.group_inclusion_.max() <= 0.9 for each in fits])
    print(f"Pure noise: {np.mean([each.converged_ for each in fits]):.1%} converge, {quiet:.1%} have no group over 0.9")


def one_draw(seed, rates, given):
    """The intervals' coverage, and for each fifth of the probabilities, their excess over the truth and their count."""
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    p_group, p_within, leak = rates(rng)
    on = np.isin(np.arange(82), [i for group in CHAIN if rng.random() < p_group for i in group])
    on &= rng.random(82) < p_within
    on |= rng.random(82) < leak
    X = rng.normal(size=(150, 82))
    y = X @ (on * rng.normal(size=82)) + rng.normal(size=150)
    known = sc.SparseRegressor(sc.SetCover(CHAIN, p_group, p_within), 1, 1, random_state=0)
    model = known.fit(X[:50], y[:50]) if given else fit(X[:50], y[:50])
    mean, sd = model.predict(X[50:], return_std=True)
    bins = np.minimum(5 * model.inclusion_, 4).astype(int)
    excess, count = np.bincount(bins, model.inclusion_ - on, 5), np.bincount(bins, minlength=5)
    return np.mean(np.abs(y[50:] - mean) < 1.96 * sd), excess, count


def calibration(label, runs, rates, given=False):
    draws = Parallel(-1)(delayed(one_draw)(seed, rates, given) for seed in range(runs))
    covered, excess, counts = map(np.array, zip(*draws, strict=True))
    gaps = excess.sum(axis=0) / counts.sum(axis=0)
    errors = np.linalg.norm(excess - gaps * counts, axis=0) / counts.sum(axis=0)  # a run's variables err together
    print(f"{label}: 95% intervals cover {np.mean(covered):.1%}; claimed less true, by fifth: {gaps.round(3)}")
    print(f"    standard errors: {errors.round(3)}", flush=True)


def sparse_rate(rng, knee):
    """A draw from the density ∝ (rate + knee)^−1.5, by inverting its distribution function."""
    return rng.uniform((1 + knee) ** -0.5, knee**-0.5) ** -2 - knee


def typical_rates(rng):
    return sparse_rate(rng, 1 / len(CHAIN)), rng.beta(3, 1), sparse_rate(rng, (82 / 3000) ** 2)


def drawn_from_the_prior():
    calibration("Hyperparameters given", 1000, lambda rng: (0.2, 0.8, 0), given=True)
    calibration("Learned, rates drawn from their priors", 500, typical_rates)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (nothing_given, pure_noise, drawn_from_the_prior):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
