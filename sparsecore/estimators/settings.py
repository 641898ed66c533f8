"""The settings that both estimators take, and how they are read, changed and checked."""

from collections.abc import Sequence
from dataclasses import fields, replace
from numbers import Integral
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from sparsecore.arrays import Seed
from sparsecore.inference.choice import METHODS
from sparsecore.pickling import PickledByPublicName
from sparsecore.priors.base import Prior, Setting
from sparsecore.priors.binary import BinaryPrior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.spike_slab import SpikeSlab


class EstimatorSettings(PickledByPublicName, BaseEstimator):
    prior: Prior | None
    slab_var: Setting
    method: str
    fit_intercept: bool
    standardize: bool
    random_state: Seed
    always_in: Sequence[int | str] | None
    max_iter: int
    tol: float
    effort: float
    expected_size: float | None = None  # a model that was pickled by an earlier release has none

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The estimator's settings, as in scikit-learn.

        Parameters
        ----------
        deep : bool, default True
            Whether to include the prior's own, under names such as ``prior__p_within``.

        Returns
        -------
        dict
            Each setting by name.
        """
        params = super().get_params(deep)
        if deep and isinstance(self.prior, Prior):
            params |= {f"prior__{each.name}": getattr(self.prior, each.name) for each in fields(self.prior)}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings, as in scikit-learn.

        Parameters
        ----------
        **params
            New values by name. Priors are frozen, so ``prior__p_within=0.5`` swaps in a changed copy. A grid search can
            reach the prior's hyperparameters that way.

        Returns
        -------
        self
            The estimator.
        """
        changes = {key.removeprefix("prior__"): params.pop(key) for key in list(params) if key.startswith("prior__")}
        super().set_params(**params)
        if changes:
            prior = SpikeSlab() if self.prior is None else self.prior
            known = [each.name for each in fields(prior)]
            if unknown := [name for name in changes if name not in known]:
                raise ValueError(f"{type(prior).__name__} has no {unknown[0]!r}; it has {', '.join(known)}.")
            self.prior = replace(prior, **changes)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _checked_prior(self) -> Prior:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}.")
        if not isinstance(self.max_iter, Integral) or self.max_iter < 1 or not self.tol > 0 or not self.effort > 0:
            raise ValueError("max_iter must be a whole number from 1, and tol and effort must be positive.")
        prior = SpikeSlab() if self.prior is None else self.prior
        if not isinstance(prior, BinaryPrior | ContinuousPrior):
            raise ValueError(f"Give a prior such as SetCover(groups), not {type(prior).__name__}.")
        if isinstance(prior, ContinuousPrior) and self.method not in ("auto", "gibbs"):
            raise ValueError(
                f"{type(prior).__name__} is continuous, and is fitted by sampling; choose the method gibbs."
            )
        if isinstance(prior, ContinuousPrior) and self.expected_size is not None:
            raise ValueError(f"No variable is ever off under {type(prior).__name__}, so leave out expected_size.")
        return prior
