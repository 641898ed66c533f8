"""The estimators beside plain peers, with nothing tuned: the figures in docs/results.md. Needs SPARSECORE_DATA.

The fine-mapping study also needs an Rscript with susieR on the PATH, such as that of conda-forge's r-susier.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.linear_model import BayesianRidge, LassoCV, LogisticRegressionCV, RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sparsecore as sc
from sparsecore.io import read_groups

DATA = Path(os.environ["SPARSECORE_DATA"])
TABLES = {
    "gasoline": ("octane", "windows"),
    "birthwt": ("bwt", "groups"),
    "vantveer": ("metastases", "pathways"),
    "p53": ("mutation", "pathways"),
}
SUSIE = """
data <- as.matrix(read.table(commandArgs(TRUE))); library(susieR)
times <- replicate(5, system.time(fit <<- susie(data[, -1], data[, 1]))[["elapsed"]])
cat(median(times), length(fit$sets$cs))
"""


def table(name):
    response, groups = TABLES[name]
    X = pd.read_csv(DATA / "tables" / f"{name}.csv").select_dtypes("number")
    y, prior = X.pop(response), sc.SetCover(read_groups(DATA / "tables" / f"{name}_{groups}.gmt"))
    return np.log2(X) if name == "p53" else X, y, prior


def timed(model, X, y):
    started = time.perf_counter()
    return model.fit(X, y), time.perf_counter() - started


def cell(n_rows, n_columns, share_on, correlation, seed):
    """Neighbouring columns are correlated, and the signal has four times the variance of the noise."""
    rng = np.random.default_rng(seed)
    X = lfilter([(1 - correlation**2) ** 0.5], [1, -correlation], rng.normal(size=(n_rows + 2000, n_columns + 50)))
    X, on = X[:, 50:], rng.permutation(n_columns) < share_on * n_columns
    signal = X @ (on * rng.normal(size=n_columns))
    y = 2 * signal / (signal.std() or 1) + rng.normal(size=len(X))
    models = sc.SparseRegressor(random_state=seed), LassoCV(), BayesianRidge()
    errors = [np.mean((each.fit(X[:n_rows], y[:n_rows]).predict(X[n_rows:]) - y[n_rows:]) ** 2) for each in models]
    found = models[0].discoveries(0.1)
    return *errors, np.sum(~on[found]) / max(len(found), 1), models[0].converged_


def grid(runs=4):
    print("Rows × columns, correlation, share on: RMSE over the better peer's, false discovery rate, share converged")
    for shape in (60, 120), (300, 100), (300, 400):
        for correlation in 0, 0.9:
            for share_on in 0, 0.03, 0.2, 1:
                cells = [cell(*shape, share_on, correlation, seed) for seed in range(runs)]
                ours, lasso, ridge, false, converged = np.mean(cells, axis=0)
                ratio = (ours / min(lasso, ridge)) ** 0.5
                print(f"{shape} {correlation} {share_on}: {ratio:.2f} {false:.2f} {converged:.2f}", flush=True)


def five_fold_errors(name, split):
    """The RMSE of ours, ridge and the Lasso. For two classes it is that of the predicted probability."""
    X, y, prior = table(name)
    if y.nunique() == 2:
        folds, method = StratifiedKFold(5, shuffle=True, random_state=split), "predict_proba"
        ours, ridge = sc.SparseClassifier(prior, random_state=0), LogisticRegressionCV(scoring="neg_log_loss")
        lasso = clone(ridge).set_params(l1_ratios=[1], solver="liblinear", random_state=0)
    else:
        folds, method = KFold(5, shuffle=True, random_state=split), "predict"
        ours, ridge, lasso = sc.SparseRegressor(prior, random_state=0), RidgeCV(np.logspace(-4, 4, 50)), LassoCV()
    errors = []
    for model in ours, make_pipeline(StandardScaler(), ridge), make_pipeline(StandardScaler(), lasso):
        predicted = cross_val_predict(model, X, y, cv=folds, method=method).reshape(len(y), -1)[:, -1]
        errors.append(np.mean((predicted - y) ** 2) ** 0.5)
    return errors


def held_out():
    """On 60 rows the ratio swings by a tenth with the split into folds, so the quick tables are split many times."""
    for name, n_splits in zip(TABLES, (8, 8, 1, 1), strict=True):
        errors = np.array([five_fold_errors(name, split) for split in range(n_splits)])
        ours, *peers = means = errors.mean(axis=0)
        by_split = (errors[:, 0] / errors[:, 1 + np.argmin(peers)]).round(2)
        print(f"{name}: ours, ridge, Lasso {means.round(3)}; ratio {ours / min(peers):.2f}, {by_split}", flush=True)


def fine_mapping():
    """Each takes a third of a second, so they are timed by turns, five times over."""
    arrays = dict(np.load(DATA / "finemapping" / "N3.npz"))
    for y, effects in zip(arrays["Y"].T, arrays["B"].T, strict=True):
        ratios = []
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(path := Path(folder, "data"), np.column_stack([y, arrays["X"]]))
            for _ in range(5):
                peer, n_sets = subprocess.check_output(
                    ["Rscript", "-e", SUSIE.strip().replace("\n", ";"), path]
                ).split()
                fits = [timed(sc.SparseRegressor(random_state=seed), arrays["X"], y) for seed in range(5)]
                ratios.append(np.median([seconds for _, seconds in fits]) / float(peer))
        sets = [[bool(effects[list(each.members)].any()) for each in model.credible_sets()] for model, _ in fits]
        print(
            f"N3: {np.median(ratios):.2f}× susieR's time, by round {np.round(ratios, 2)}; it finds {int(n_sets)} sets; "
            f"{sum(model.converged_ for model, _ in fits)} of 5 converge; sets that hold a true variable: {sets}"
        )


def pathways():
    for name in "vantveer", "p53":
        X, y, prior = table(name)
        fits = [timed(sc.SparseClassifier(prior, random_state=seed), X, y) for seed in range(6)]
        gap = np.ptp([model.group_inclusion_ for model, _ in fits], axis=0).max()
        runs = [f"{seconds:.1f} s, converged {model.converged_}, R-hat {model.r_hat_:.2f}" for model, seconds in fits]
        print(f"{name}: {'; '.join(runs)}. The seeds differ by up to {gap:.2f}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sc.SparseRegressor(method="gibbs").fit(np.eye(4), np.arange(4.0))  # compiles the sampler
    for study in (grid, held_out, fine_mapping, pathways):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
