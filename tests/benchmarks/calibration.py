"""Whether the estimators can be trusted with nothing tuned: the figures in docs/results.md. Needs SPARSECORE_DATA."""

import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import sparsecore as sc
from sparsecore.experiments.problems import CHAIN, chain_problem
from sparsecore.io import read_groups


def fit(X, y):
    return sc.SparseRegressor(sc.SetCover(CHAIN), random_state=0).fit(X, y)


def nothing_given():
    errors = [each.error(fit(each.X, each.y).coef_) for each in map(chain_problem, range(200))]
    print(f"§5.1 with nothing given: error {np.mean(errors):.3f} ± {np.std(errors) / 200**0.5:.3f}")


def pure_noise():
    fits = [fit(rng.normal(size=(50, 82)), rng.normal(size=50)) for rng in map(np.random.default_rng, range(200))]
    quiet = np.mean([each.group_inclusion_.max() <= 0.9 for each in fits])
    print(f"Pure noise: {np.mean([each.converged_ for each in fits]):.1%} converge, {quiet:.1%} have no group over 0.9")


def drawn_from_the_prior():
    covered, claimed, truly = [], [], []
    for rng in map(np.random.default_rng, range(300)):
        on = np.isin(np.arange(82), [i for group in CHAIN if rng.random() < 0.2 for i in group]) & (
            rng.random(82) < 0.8
        )
        X = rng.normal(size=(150, 82))
        y = X @ (on * rng.normal(size=82)) + rng.normal(size=150)
        model = fit(X[:50], y[:50])
        mean, sd = model.predict(X[50:], return_std=True)
        covered.append(np.abs(y[50:] - mean) < 1.96 * sd)
        claimed.extend(model.inclusion_)
        truly.extend(on)
    bins = np.minimum(5 * np.array(claimed), 4).astype(int)
    gaps = np.bincount(bins, np.subtract(claimed, truly)) / np.bincount(bins)
    print(f"From the prior: 95% intervals cover {np.mean(covered):.1%}; claimed less true, by fifth: {gaps.round(3)}")


def p53():
    folder = Path(os.environ["SPARSECORE_DATA"], "tables")
    table = pd.read_csv(folder / "p53.csv", index_col="sample")
    y, prior = table.pop("mutation"), sc.SetCover(read_groups(folder / "p53_pathways.gmt"))
    one, other = fits = [sc.SparseClassifier(prior, random_state=seed).fit(np.log2(table), y) for seed in (0, 1)]
    for each in fits:
        leading = {
            each.groups_.names[g]: f"{each.group_inclusion_[g]:.2f}" for g in np.argsort(-each.group_inclusion_)[:5]
        }
        print(f"p53: converged {each.converged_}, R-hat {each.r_hat_:.2f}, ESS {each.ess_:.0f}, {leading}")
    print(f"p53: the seeds differ by up to {np.abs(one.group_inclusion_ - other.group_inclusion_).max():.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (nothing_given, pure_noise, drawn_from_the_prior, p53):
        study()
