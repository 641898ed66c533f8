"""The protocol for a table with no known answer, which the app and ``sparsecore fit`` share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import BOUND, NOISE_VAR, SCALE, SLAB_VAR, with_range
from sparsecore.estimators import SparseClassifier, SparseRegressor
from sparsecore.io.datasets import Dataset
from sparsecore.priors.base import Parameter

Model = SparseClassifier | SparseRegressor


def hyperparameters(card: Card, dataset: Dataset) -> list[Parameter]:
    scale = SLAB_VAR if card.prior.is_binary else SCALE
    return [
        *card.parameters,
        *map(with_range, card.prior.extensions),
        scale,
        *([] if dataset.has_classes else [NOISE_VAR]),
    ]


def can_be_learned(card: Card, parameter: Parameter) -> bool:
    """A cap, and a continuous prior's shapes and bound, are choices rather than unknowns."""
    return parameter.name.endswith("_var") or (card.prior.is_binary and parameter.optional)


def model_for(
    dataset: Dataset,
    card: Card,
    fixed: Mapping[str, float],
    always_in: Sequence[str],
    noise: str = "auto",
    **settings: Any,
) -> Model:
    """An estimator that learns whatever is not fixed."""
    if card.takes_groups and dataset.groups is None:
        raise ValueError(f"The prior {card.key} needs groups; give a groups file, or choose spike and slab.")
    learned = {each.name: None for each in card.parameters if can_be_learned(card, each)}
    # A bound that nobody chose is left to the fit, which says so if the answer depends on it.
    default_bound = {BOUND.name: None} if fixed.get(BOUND.name, BOUND.start) == BOUND.start else {}
    prior = card.build(dataset.groups, {**learned, **fixed, **default_bound})
    variances = {name: fixed[name] for name in ("slab_var", "noise_var") if name in fixed}
    covariates = [part for name in always_in for part in dataset.expanded.get(name, [name])]
    if dataset.has_classes and noise == "student":
        raise ValueError("Student noise is for a numeric target, and this one has two classes.")
    model = SparseClassifier(prior) if dataset.has_classes else SparseRegressor(prior, noise=noise)
    return model.set_params(always_in=covariates, **variances, **settings)


def value_of(model: Model, parameter: Parameter) -> float:
    """A leak that is not in use is 0, and a bound that is not needed is infinite."""
    name = parameter.name
    value = getattr(model, f"{name}_") if name.endswith("_var") else getattr(model.prior_, name)
    return (np.inf if name == BOUND.name else 0.0) if value is None else value


def group_scores(model: Model) -> Floats:
    """What groups are ranked by: their probability or, where the prior gives none, the size of their effect."""
    return model.group_inclusion_ if model.prior_.is_binary else model.group_effect_


def leading(scores: Floats, count: int) -> Indices:
    return np.argsort(-scores, kind="stable")[:count]
