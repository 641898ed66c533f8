"""How far to trust a fit to a user's table: which groups compete, and held-out scores."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

from sparsecore.arrays import Callback, Floats
from sparsecore.baselines.lasso import lasso_scores
from sparsecore.baselines.ridge import ridge_scores
from sparsecore.estimators import SparseClassifier
from sparsecore.experiments.own_data import Model, leading
from sparsecore.experiments.recovery import fitted
from sparsecore.io.datasets import Dataset

N_FOLDS = 5
# Folds need many fits, and only a rough answer from each.
_SIDE_EFFORT = 0.2

# From training rows, their responses and new rows to a score for each new row.
Baseline = Callable[[Floats, Floats, Floats, Callback], Floats]
BASELINES: dict[str, Baseline] = {"Lasso": lasso_scores, "Ridge": ridge_scores}


@dataclass(frozen=True)
class HeldOut:
    score: float
    n_unconverged: int = 0


def competition(model: Model) -> pd.DataFrame:
    """Pairs of leading groups, the strongest rivals first: both on less often than if they were unrelated."""
    draws, names, rows = model.sample_groups(), model.groups_.names, []
    for g, h in combinations(leading(model.group_inclusion_, 8), 2):
        one, other = draws[:, g], draws[:, h]
        rows.append((names[g], names[h], (one & other).mean(), one.mean() * other.mean(), (one | other).mean()))
    table = pd.DataFrame(rows, columns=["Group", "Other group", "Both on", "Both on, if unrelated", "Either on"])
    return table.iloc[np.argsort(table["Both on"] - table["Both on, if unrelated"], kind="stable")]


def held_out(model: Model | Baseline, dataset: Dataset, seed: int, tick: Callback) -> HeldOut:
    """AUC for classes and R² otherwise, pooled over the folds."""
    X, y, classes = dataset.X, dataset.y, dataset.has_classes
    if (y.value_counts().min() if classes else len(y)) < 2 * N_FOLDS:
        where = " in each class" if classes else ""
        raise ValueError(f"Cross-validation needs at least {2 * N_FOLDS} samples{where}.")
    y = y == y.max() if classes else y
    scores, n_unconverged = np.zeros(len(y)), 0
    for train, test in (StratifiedKFold if classes else KFold)(N_FOLDS, shuffle=True, random_state=seed).split(X, y):
        if not isinstance(model, Model):
            scores[test] = model(X.to_numpy()[train], y.to_numpy()[train], X.to_numpy()[test], tick)
            continue
        fit = fitted(clone(model).set_params(effort=_SIDE_EFFORT), X.iloc[train], y.iloc[train], tick)
        unseen = X.iloc[test]
        scores[test] = fit.predict_proba(unseen)[:, 1] if isinstance(fit, SparseClassifier) else fit.predict(unseen)
        n_unconverged += int(not fit.converged_)
    return HeldOut(float((roc_auc_score if classes else r2_score)(y, scores)), n_unconverged)
