"""Fit a user's table, and ask how far to trust the answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

from sparsecore.arrays import Floats, Indices, Tick
from sparsecore.baselines.lasso import lasso_scores
from sparsecore.estimators import SparseClassifier, SparseRegressor
from sparsecore.io.datasets import Dataset
from sparsecore.priors.base import Card, Parameter
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR
from sparsecore.priors.continuous import SCALE

Model = SparseClassifier | SparseRegressor

N_FOLDS = 5
# Sweeps and folds need many fits, and only a rough answer from each.
_SIDE_EFFORT = 0.2


@dataclass(frozen=True)
class HeldOut:
    score: float
    n_unconverged: int = 0


def hyperparameters(card: Card, dataset: Dataset) -> list[Parameter]:
    return [
        *card.parameters,
        SLAB_VAR if card.prior.is_binary else SCALE,
        *([] if dataset.has_classes else [NOISE_VAR]),
    ]


def can_be_learned(card: Card, parameter: Parameter) -> bool:
    """A cap, and a continuous prior's shapes and bound, are choices rather than unknowns."""
    return parameter.name.endswith("_var") or (card.prior.is_binary and parameter.optional)


def model_for(
    dataset: Dataset, card: Card, fixed: Mapping[str, float], always_in: Sequence[str], **settings: Any
) -> Model:
    """An estimator that learns whatever is not fixed."""
    if card.takes_groups and dataset.groups is None:
        raise ValueError(f"The prior {card.key} needs groups; give a groups file, or choose spike and slab.")
    prior = card.build(
        dataset.groups, {**{each.name: None for each in card.parameters if can_be_learned(card, each)}, **fixed}
    )
    variances = {name: fixed[name] for name in ("slab_var", "noise_var") if name in fixed}
    covariates = [part for name in always_in for part in dataset.expanded.get(name, [name])]
    kind = SparseClassifier if dataset.has_classes else SparseRegressor
    return kind(prior, always_in=covariates).set_params(**variances, **settings)


def fitted(model: Model, X: pd.DataFrame, y: pd.Series, tick: Tick, **changes: Any) -> Model:
    model = clone(model).set_params(**changes)
    for _ in model.iter_fit(X, y):
        tick()
    return model


def value_of(model: Model, parameter: Parameter) -> float:
    name = parameter.name
    return getattr(model, f"{name}_") if name.endswith("_var") else getattr(model.prior_, name)


def group_scores(model: Model) -> Floats:
    """What groups are ranked by: their probability or, where the prior gives none, the size of their effect."""
    return model.group_inclusion_ if model.prior_.is_binary else model.group_effect_


def leading(scores: Floats, count: int) -> Indices:
    return np.argsort(-scores, kind="stable")[:count]


def competition(model: Model) -> pd.DataFrame:
    """Pairs of leading groups, the strongest rivals first: both on less often than if they were unrelated."""
    draws, names = model.sample_groups(), model.groups_.names
    rows = [
        (
            names[g],
            names[h],
            (draws[:, g] & draws[:, h]).mean(),
            draws[:, g].mean() * draws[:, h].mean(),
            (draws[:, g] | draws[:, h]).mean(),
        )
        for g, h in combinations(leading(model.group_inclusion_, 8), 2)
    ]
    table = pd.DataFrame(rows, columns=["Group", "Other group", "Both on", "Both on, if unrelated", "Either on"])
    return table.iloc[np.argsort(table["Both on"] - table["Both on, if unrelated"], kind="stable")]


def sensitivity(model: Model, dataset: Dataset, parameter: Parameter, tick: Tick) -> tuple[Floats, list[Model]]:
    """Refits with one hyperparameter fixed at values around its own. What was learned is learned again."""
    values = (value_of(model, parameter) or parameter.start) * np.geomspace(1 / 16, 16, 7)
    if parameter.is_rate:
        values = np.minimum(values, parameter.high)
    elif not model.prior_.is_binary and not parameter.name.endswith("_var"):
        values = np.clip(values, parameter.low, parameter.high)
    values = np.unique(np.maximum(values.round(), 1) if parameter.domain == "{1, 2, …}" else values)
    name = parameter.name if parameter.name.endswith("_var") else f"prior__{parameter.name}"
    return values, [fitted(model, dataset.X, dataset.y, tick, effort=_SIDE_EFFORT, **{name: each}) for each in values]


def held_out(model: Model | None, dataset: Dataset, seed: int, tick: Tick) -> HeldOut:
    """AUC for classes and R² otherwise, pooled over the folds. No model means the Lasso."""
    X, y, classes = dataset.X, dataset.y, dataset.has_classes
    if (y.value_counts().min() if classes else len(y)) < 2 * N_FOLDS:
        raise ValueError(f"Cross-validation needs at least {2 * N_FOLDS} samples{' in each class' * classes}.")
    y = y == y.max() if classes else y
    scores, n_unconverged = np.zeros(len(y)), 0
    for train, test in (StratifiedKFold if classes else KFold)(N_FOLDS, shuffle=True, random_state=seed).split(X, y):
        if model is None:
            scores[test] = lasso_scores(X.to_numpy()[train], y.to_numpy()[train], X.to_numpy()[test], tick)
            continue
        fit = fitted(model, X.iloc[train], y.iloc[train], tick, effort=_SIDE_EFFORT)
        scores[test] = (
            fit.predict_proba(X.iloc[test])[:, 1] if isinstance(fit, SparseClassifier) else fit.predict(X.iloc[test])
        )
        n_unconverged += not fit.converged_
    return HeldOut(float((roc_auc_score if classes else r2_score)(y, scores)), n_unconverged)
