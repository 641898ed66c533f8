"""Whether the estimators can be trusted with nothing tuned: the figures in docs/results.md. Needs SPARSECORE_DATA."""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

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


def calibration(label, runs, rates, given=False):
    covered, claimed, truly = [], [], []
    for rng in map(np.random.default_rng, range(runs)):
        p_group, p_within = rates(rng)
        on = np.isin(np.arange(82), [i for group in CHAIN if rng.random() < p_group for i in group])
        on &= rng.random(82) < p_within
        X = rng.normal(size=(150, 82))
        y = X @ (on * rng.normal(size=82)) + rng.normal(size=150)
        known = sc.SparseRegressor(sc.SetCover(CHAIN, p_group, p_within), 1, 1, random_state=0)
        model = known.fit(X[:50], y[:50]) if given else fit(X[:50], y[:50])
        mean, sd = model.predict(X[50:], return_std=True)
        covered.append(np.abs(y[50:] - mean) < 1.96 * sd)
        claimed.extend(model.inclusion_)
        truly.extend(on)
    bins = np.minimum(5 * np.array(claimed), 4).astype(int)
    gaps = np.bincount(bins, np.subtract(claimed, truly)) / np.bincount(bins)
    print(f"{label}: 95% intervals cover {np.mean(covered):.1%}; claimed less true, by fifth: {gaps.round(3)}")


def drawn_from_the_prior():
    calibration("Hyperparameters given", 1000, lambda rng: (0.2, 0.8), given=True)
    calibration("Learned, rates drawn from their priors", 600, lambda rng: (rng.beta(1, len(CHAIN)), rng.random()))
    calibration("Learned, rates always 0.2 and 0.8", 300, lambda rng: (0.2, 0.8))


def p53_problem():
    folder = Path(os.environ["SPARSECORE_DATA"], "tables")
    table = pd.read_csv(folder / "p53.csv", index_col="sample")
    y = table.pop("mutation")
    return np.log2(table), y, sc.SetCover(read_groups(folder / "p53_pathways.gmt"))


def p53():
    X, y, prior = p53_problem()
    fits = []
    for seed in range(3):
        started = time.perf_counter()
        fits.append(each := sc.SparseClassifier(prior, random_state=seed).fit(X, y))
        ranked = np.argsort(-each.group_inclusion_)
        leading = [f"{each.groups_.names[g]} {each.group_inclusion_[g]:.2f}" for g in ranked]
        print(f"p53: {time.perf_counter() - started:.0f} s, converged {each.converged_}, {', '.join(leading[:5])}")
    print(f"p53: the seeds differ by up to {np.ptp([each.group_inclusion_ for each in fits], axis=0).max():.3f}")


def p53_held_out():
    X, y, prior = p53_problem()
    model, scores = sc.SparseClassifier(prior, random_state=0), []
    for split in range(4):
        folds = StratifiedKFold(5, shuffle=True, random_state=split)
        scores.append(roc_auc_score(y, cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]))
    print(f"p53: pooled five-fold AUC {np.mean(scores):.3f}, from {np.round(scores, 3)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (nothing_given, pure_noise, drawn_from_the_prior, p53, p53_held_out):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
