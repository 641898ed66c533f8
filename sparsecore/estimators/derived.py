"""What an estimator works out after its fit, from the rows that it was fitted on, and how that is pickled.

Each result is kept as plain arrays. A pickle has no rows, so the quick results are worked out before they are dropped.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Callback, Floats, Indices, Mask
from sparsecore.estimators import selection
from sparsecore.estimators.leave_one_out import Pointwise, from_one_fit, held_out_log_density
from sparsecore.estimators.problem import always_in_positions
from sparsecore.estimators.state import FitState

MOST_REFITS = 20
_AGREED = 0.2  # the largest difference in a probability
_REFIT_EFFORT = 0.2  # a prediction needs far fewer draws than a probability does


def fitted_rows(model: Any) -> FitState:
    check_is_fitted(model, "coef_")
    if model._state is None:
        raise ValueError(
            "This needs the training data, which a model that was pickled or copied does not hold; fit it again."
        )
    return model._state


def _once(model: Any, key: str, compute: Callable[[], Any]) -> Any:
    derived = model.__dict__.setdefault("_derived", {})
    if key not in derived:
        derived[key] = compute()
    return derived[key]


def _columns_as_given(model: Any, rows: Indices | slice) -> Floats | pd.DataFrame:
    X = fitted_rows(model).problem.data.X[rows, : model.n_features_in_] * model._scale + model._centre
    return pd.DataFrame(X, columns=model.feature_names_in_) if hasattr(model, "feature_names_in_") else X


def refitted(model: Any, rows: Indices | slice, tick: Callback = lambda: None, **changes: Any) -> Any:
    """It keeps to the noise that the first fit chose."""
    refit = clone(model).set_params(**changes, **({"noise": model.noise_} if hasattr(model, "noise") else {}))
    for _ in refit.iter_fit(_columns_as_given(model, rows), model._y[rows]):
        tick()
    return refit


def joint_draws(model: Any, tick: Callback = lambda: None) -> dict[str, Any]:
    """The sampler's draws. After any other method it is run now, once, and the fit's attributes stay."""

    def of(model: Any) -> dict[str, Any]:
        is_binary = model.prior_.is_binary
        return {
            "variables": model.inclusion_ if is_binary else None,
            "groups": model.group_inclusion_ if is_binary else None,
            "coef": model._draws,
            "groups_on": model._group_draws,
            "traces": model._traces or {},
            "trouble": None if model.converged_ else model.why_not_converged(),
        }

    if model._draws is not None:
        return of(model)
    return _once(model, "joint", lambda: of(refitted(model, slice(None), tick, method="gibbs")))


def _gap_to_sampler(model: Any) -> float:
    return float(np.abs(joint_draws(model)["variables"] - model.inclusion_).max())


def doubt_about_sets(model: Any) -> str | None:
    """Once the sampler has been run for them."""
    if joint_draws(model)["trouble"] or (gap := _gap_to_sampler(model)) <= _AGREED:
        return joint_draws(model)["trouble"]
    return (
        f"The sampler's probabilities differ from those of this fit by up to {gap:.2f}, so this method does not "
        "suit these columns; fit by the sampler."
    )


def optional(model: Any, of: str) -> Mask:
    """Which variables or groups the data could have switched off."""
    always_in = set(always_in_positions(model).tolist())
    members = model.groups_ if of == "groups" else [(each,) for each in range(model.n_features_in_)]
    return np.array([not always_in.issuperset(each) for each in members])


def closest_rival(model: Any) -> float:
    def compute() -> float:
        free = np.flatnonzero(optional(model, "variables"))
        return selection.closest_rival(fitted_rows(model).problem.data.X[:, free], model.inclusion_[free])

    return _once(model, "closest rival", compute)


def candidates(model: Any, of: str, tick: Callback = lambda: None) -> selection.Candidates:
    of = of if model.prior_.structure else "variables"  # each variable is then a group of one

    def compute() -> dict[str, Any]:
        X, joint = fitted_rows(model).problem.data.X, joint_draws(model, tick)
        coef = joint["coef"][:, : model.n_features_in_]
        on = joint["groups_on"] if of == "groups" else coef != 0
        # The probabilities are the fit's own. The draws tell only which members go together.
        inclusion = model.group_inclusion_ if of == "groups" else model.inclusion_
        if model.method != "auto" and _gap_to_sampler(model) > _AGREED:
            inclusion = joint[of]  # the method that was asked for does not suit these columns
        chosen = selection.likeliest(inclusion, (on.any(axis=0) | (inclusion >= 0.5)) & optional(model, of))
        if of == "variables":
            return selection.candidates(chosen, inclusion, on, X[:, chosen])._asdict()
        # A group stands for what it adds to the prediction when it is on.
        added = np.zeros((len(X), len(chosen)))
        for column, group in enumerate(chosen.tolist()):
            members = list(model.groups_[group])
            added[:, column] = X[:, members] @ coef[:, members][on[:, group]].sum(axis=0)
        return selection.candidates(chosen, inclusion, on, added)._asdict()

    return selection.Candidates(**_once(model, f"candidate {of}", compute))


def pointwise(model: Any) -> Pointwise:
    return Pointwise(
        **_once(model, "pointwise", lambda: from_one_fit(fitted_rows(model), model._coded_response(model._y))._asdict())
    )


def refitted_pointwise(model: Any) -> Pointwise:
    """The unreliable rows, scored by real refits. Past ``MOST_REFITS`` of them, a refit leaves out several."""

    def compute() -> dict[str, Any]:
        log_density, pareto_k, unreliable = (each.copy() for each in pointwise(model))
        # Shuffled, so that rows which are alike because they are adjacent are not left out together.
        doubtful = np.random.default_rng(0).permutation(np.flatnonzero(unreliable))
        for fold in np.array_split(doubtful, min(len(doubtful), MOST_REFITS)):
            rest = np.setdiff1d(np.arange(len(log_density)), fold)
            if len(np.unique(model._y[rest])) < 2:
                continue
            refit = refitted(model, rest, effort=_REFIT_EFFORT * model.effort)
            rows = refit._standardised_rows(_columns_as_given(model, fold))
            log_density[fold] = held_out_log_density(fitted_rows(refit), rows, refit._coded_response(model._y[fold]))
            # A short run of the sampler seldom settles every probability, and need not.
            unreliable[fold] = not refit.converged_ and refit.method_ != "gibbs"
        return Pointwise(log_density, pareto_k, unreliable)._asdict()

    return Pointwise(**_once(model, "refitted pointwise", compute))
