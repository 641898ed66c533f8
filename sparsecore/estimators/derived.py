"""What an estimator works out after its fit, from the rows that it was fitted on, and how that is pickled.

Each result is kept as plain arrays. A pickle has no rows, so the quick results are worked out before they are dropped.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Floats, Indices, Mask, Tick
from sparsecore.estimators import selection
from sparsecore.estimators.leave_one_out import Pointwise, from_one_fit, held_out_log_density
from sparsecore.estimators.training import Training
from sparsecore.estimators.uncertainty import PosteriorEstimator

MOST_REFITS = 20
_AGREED = 0.2  # the largest difference in a probability
_REFIT_EFFORT = 0.2  # a prediction needs far fewer draws than a probability does


class DerivingEstimator(PosteriorEstimator):
    def __getstate__(self) -> dict[str, Any]:
        if self._training is not None:
            self._pointwise()
            if self.prior_.is_binary and self._draws is None:
                self._closest_rival()
            elif self.prior_.is_binary:
                self._candidates("variables")
                self._candidates("groups")
        return {name: value for name, value in super().__getstate__().items() if name not in ("_training", "_y")}

    def _rows(self) -> Training:
        check_is_fitted(self, "coef_")
        if self._training is None:
            raise ValueError(
                "This needs the training data, which a model that was pickled or copied does not hold; fit it again."
            )
        return self._training

    def _once(self, key: str, compute: Callable[[], Any]) -> Any:
        derived = self.__dict__.setdefault("_derived", {})
        if key not in derived:
            derived[key] = compute()
        return derived[key]

    def _columns_as_given(self, rows: Indices | slice) -> Floats | pd.DataFrame:
        X = self._rows().problem.data.X[rows, : self.n_features_in_] * self._scale + self._centre
        return pd.DataFrame(X, columns=self.feature_names_in_) if hasattr(self, "feature_names_in_") else X

    def _refitted(self, rows: Indices | slice, tick: Tick = lambda: None, **changes: Any) -> Self:
        model = clone(self).set_params(**self._choices_made(), **changes)
        for _ in model.iter_fit(self._columns_as_given(rows), self._y[rows]):
            tick()
        return model

    def _joint(self, tick: Tick = lambda: None) -> dict[str, Any]:
        """The sampler's draws. After any other method it is run now, once, and the fit's attributes stay."""

        def of(model: PosteriorEstimator) -> dict[str, Any]:
            is_binary = model.prior_.is_binary
            return {
                "variables": model.inclusion_ if is_binary else None,
                "groups": model.group_inclusion_ if is_binary else None,
                "coef": model._draws,
                "groups_on": model._group_draws,
                "traces": model._traces or {},
                "trouble": None if model.converged_ else model.why_not_converged(),
            }

        if self._draws is not None:
            return of(self)
        return self._once("joint", lambda: of(self._refitted(slice(None), tick, method="gibbs")))

    def _gap_to_sampler(self) -> float:
        return float(np.abs(self._joint()["variables"] - self.inclusion_).max())

    def _doubt_about_sets(self) -> str | None:
        """Once the sampler has been run for them."""
        if self._joint()["trouble"] or (gap := self._gap_to_sampler()) <= _AGREED:
            return self._joint()["trouble"]
        return (
            f"The sampler's probabilities differ from those of this fit by up to {gap:.2f}, so this method does not "
            "suit these columns; fit by the sampler."
        )

    def _optional(self, of: str) -> Mask:
        """Which variables or groups the data could have switched off."""
        always_in = set(self._always_in_positions().tolist())
        members = self.groups_ if of == "groups" else [(each,) for each in range(self.n_features_in_)]
        return np.array([not always_in.issuperset(each) for each in members])

    def _closest_rival(self) -> float:
        def compute() -> float:
            optional = np.flatnonzero(self._optional("variables"))
            return selection.closest_rival(self._rows().problem.data.X[:, optional], self.inclusion_[optional])

        return self._once("closest rival", compute)

    def _candidates(self, of: str, tick: Tick = lambda: None) -> selection.Candidates:
        of = of if self.prior_.structure else "variables"  # each variable is then a group of one

        def compute() -> dict[str, Any]:
            X, joint = self._rows().problem.data.X, self._joint(tick)
            coef = joint["coef"][:, : self.n_features_in_]
            on = joint["groups_on"] if of == "groups" else coef != 0
            # The probabilities are the fit's own. The draws tell only which members go together.
            inclusion = self.group_inclusion_ if of == "groups" else self.inclusion_
            if self.method != "auto" and self._gap_to_sampler() > _AGREED:
                inclusion = joint[of]  # the method that was asked for does not suit these columns
            chosen = selection.likeliest(inclusion, (on.any(axis=0) | (inclusion >= 0.5)) & self._optional(of))
            if of == "variables":
                return selection.candidates(chosen, inclusion, on, X[:, chosen])._asdict()
            # A group stands for what it adds to the prediction when it is on.
            added = np.zeros((len(X), len(chosen)))
            for column, group in enumerate(chosen.tolist()):
                members = list(self.groups_[group])
                added[:, column] = X[:, members] @ coef[:, members][on[:, group]].sum(axis=0)
            return selection.candidates(chosen, inclusion, on, added)._asdict()

        return selection.Candidates(**self._once(f"candidate {of}", compute))

    def _pointwise(self) -> Pointwise:
        return Pointwise(
            **self._once("pointwise", lambda: from_one_fit(self._rows(), self._posed_y(self._y))._asdict())
        )

    def _refitted_pointwise(self) -> Pointwise:
        """The unreliable rows, scored by real refits. Past ``MOST_REFITS`` of them, a refit leaves out several."""

        def compute() -> dict[str, Any]:
            log_density, pareto_k, unreliable = (each.copy() for each in self._pointwise())
            # Shuffled, so that rows which are alike because they are adjacent are not left out together.
            doubtful = np.random.default_rng(0).permutation(np.flatnonzero(unreliable))
            for fold in np.array_split(doubtful, min(len(doubtful), MOST_REFITS)):
                rest = np.setdiff1d(np.arange(len(log_density)), fold)
                if len(np.unique(self._y[rest])) < 2:
                    continue
                model = self._refitted(rest, effort=_REFIT_EFFORT * self.effort)
                rows = model._posed_rows(self._columns_as_given(fold))
                log_density[fold] = held_out_log_density(model._rows(), rows, model._posed_y(self._y[fold]))
                # A short run of the sampler seldom settles every probability, and need not.
                unreliable[fold] = not model.converged_ and model.method_ != "gibbs"
            return Pointwise(log_density, pareto_k, unreliable)._asdict()

        return Pointwise(**self._once("refitted pointwise", compute))
