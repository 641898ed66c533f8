"""What the regressor and the classifier share: their settings, the fit, and its caveats."""

import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsecore.arrays import Floats
from sparsecore.caveats import collected
from sparsecore.estimators.checks import behind_ridge
from sparsecore.estimators.columns import ACCEPTED, dense
from sparsecore.estimators.group_verdict import NO_VERDICT, judge_groups
from sparsecore.estimators.outliers import fit_either_noise, outlier_note
from sparsecore.estimators.problem import bounded, checked_prior, posterior_steps, with_named_columns
from sparsecore.estimators.state import FitState
from sparsecore.estimators.student import UNSETTLED, fit_gaussian, fit_student
from sparsecore.estimators.thin_columns import held_back
from sparsecore.groups import Matching, match
from sparsecore.inference.posterior import Posterior
from sparsecore.inference.regression import Regression
from sparsecore.pickling import PickledByPublicName
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.spike_slab import SpikeSlab
from sparsecore.progress import progress_bar

_FITS = {"auto": fit_either_noise, "gaussian": fit_gaussian, "student": fit_student}


class Fitter(PickledByPublicName, BaseEstimator):
    """A subclass validates its data in ``_regression``, and reads its own attributes off each fit in ``_report``."""

    prior: Prior | None
    prior_: Prior
    _centre: Floats
    _scale: Floats
    _borrowed: Floats  # the part of each scale that a nearly empty column has from others
    # A model that was pickled by an earlier release has none of these.
    expected_size: float | None = None
    _state: FitState | None = None
    _traces: dict[str, Floats] | None = None
    _notes: tuple[str, ...] = ()
    _group_verdict = NO_VERDICT.sentence

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Compute the posterior, and learn each hyperparameter that was not given.

        A fit that takes more than a few seconds shows its progress on standard error. ``iter_fit`` is silent.

        Parameters
        ----------
        X : array_like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The predictors, with no missing values. A sparse matrix is made dense.
        y : array_like of shape (n_samples,)
            The response: numbers for the regressor, and two labels for the classifier.

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        ValueError
            If the data or the settings cannot be used.

        Warns
        -----
        ConvergenceWarning
            If the method did not converge. The attributes then hold its last state.
        UserWarning
            For each of the other `caveats`.
        """
        self._fit_showing_progress(X, y)
        if not self.converged_:
            warnings.warn(self.why_not_converged(), ConvergenceWarning, stacklevel=2)
        for note in self._notes:
            warnings.warn(note, stacklevel=2)
        return self

    def _fit_showing_progress(self, X: ArrayLike, y: ArrayLike) -> None:
        with progress_bar("Fitting") as bar:
            for _ in self.iter_fit(X, y):
                bar.set_postfix_str(f"{self.method_}, within {self.residual_:.1g}", refresh=False)
                bar.update()

    def iter_fit(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Fit step by step, to show progress or to stop early.

        Unlike ``fit``, this does not warn. At the end, ``caveats`` gives the same sentences.

        Parameters
        ----------
        X : array_like, sparse matrix or DataFrame of shape (n_samples, n_features)
            The predictors, with no missing values. A sparse matrix is made dense.
        y : array_like of shape (n_samples,)
            The response: numbers for the regressor, and two labels for the classifier.

        Yields
        ------
        self
            The estimator, with its attributes as they stand after each step.
        """
        prior, problem = checked_prior(self), self._regression(X, y)
        matching = match(prior.structure, self.n_features_in_, getattr(self, "feature_names_in_", None))
        matching = matching.without(problem.always_on)
        self.groups_, self._y, self._notes = matching.groups, np.asarray(y).flatten(), ()
        with collected() as improper:
            if isinstance(prior, ContinuousPrior):
                self.prior_ = prior = bounded(prior, matching, problem)
        noise, run = getattr(self, "noise", "gaussian"), partial(posterior_steps, self, prior, matching)

        # A nearly empty column starts out held back. If the data show that it matters, it is freed for another fit.
        while True:
            for state in _FITS[noise](run, problem):
                self._record(state, matching)
                yield self
            if (freed := held_back(problem, state, self._borrowed)) is None:
                break
            self._scale, self._borrowed = self._scale / freed[: len(self._scale)], self._borrowed / freed
            problem = replace(problem, data=replace(problem.data, X=problem.data.X * freed))

        row_labels = y.index if isinstance(y, pd.Series | pd.DataFrame) else None
        outliers = None if problem.probit or noise == "student" else outlier_note(problem, state, row_labels)
        # Under Gaussian noise a wild row spoils the comparison with ridge too.
        poor_fit = None if outliers and not state.student_var else behind_ridge(state)
        verdict = judge_groups(state.posterior)
        self._group_verdict = verdict.sentence
        against_groups = verdict.sentence if verdict.is_against else None
        self._notes = tuple(filter(None, [*improper, state.posterior.doubt, outliers, poor_fit, against_groups]))

    def _record(self, state: FitState, matching: Matching) -> None:
        """Set the attributes from one step's posterior."""
        posterior, n_features = state.posterior, self.n_features_in_
        self._state = state.without_caches()
        self._derived: dict[str, Any] = {}
        self.coef_ = posterior.mean[:n_features] / self._scale
        self.coef_std_ = np.sqrt(posterior.variance[:n_features]) / self._scale
        slab_var = posterior.slab_var
        self.slab_var_ = np.array(slab_var)[:n_features] if np.ndim(slab_var) else slab_var
        self.method_, self.converged_, self.n_iter_ = state.method, posterior.converged, posterior.n_iter
        self.residual_, self.r_hat_, self.ess_ = posterior.residual, posterior.r_hat, posterior.ess
        # Plain arrays, so that a pickled model names no private class.
        self._covariance, self._draws = vars(posterior.covariance), posterior.draws
        self._unsettled, self._group_draws = posterior.unsettled, None
        self._traces = dict(posterior.traces or {})
        if isinstance(posterior, Posterior):
            self.prior_, self._inclusion = posterior.model.learned_prior(), posterior.inclusion[:n_features]
            self._group_inclusion = matching.to_reported(posterior.group_inclusion, posterior.inclusion)
            if posterior.group_draws is not None and posterior.draws is not None:
                self._group_draws = matching.to_reported(posterior.group_draws, posterior.draws != 0)
        self._report(state)

    def caveats(self) -> list[str]:
        """Every reason that was found not to trust this fit.

        Returns
        -------
        list of str
            The sentences that ``fit`` gives as warnings: no convergence, an improper prior, a wild outlier, a fit far
            behind ridge regression, or groups that did not help. All but the first come once ``iter_fit`` has run to
            its end.
        """
        check_is_fitted(self, "coef_")
        return [*self._notes] if self.converged_ else [self.why_not_converged(), *self._notes]

    def group_verdict(self) -> str:
        """Say whether the groups helped.

        Returns
        -------
        str
            A sentence. It compares the effects that the groups account for with those that are left to the leak, so it
            takes `SetCover` with a learned leak. If the groups did not help, it is among the `caveats` too.
        """
        check_is_fitted(self, "coef_")
        return self._group_verdict

    def why_not_converged(self) -> str:
        """Explain a fit that did not converge, and what to try.

        Returns
        -------
        str
            The sentence that ``fit`` gives in its warning.
        """
        if UNSETTLED in self._unsettled:
            return "The row weights for Student noise did not converge, so do not trust this fit; raise effort."
        if self._unsettled:
            return (
                f"The learning of {' and '.join(self._unsettled)} did not converge, and the sampler cannot draw "
                "such values under this prior, so do not trust this fit; give them yourself, or use SetCover."
            )
        if self.method_ == "gibbs":
            return (
                f"The sampler did not converge in {self.n_iter_:,} sweeps (R-hat {self.r_hat_:.2f}, probabilities "
                f"uncertain by {self.residual_:.2f}), so do not trust this fit; raise effort."
            )
        return (
            f"{'AMP' if self.method_ == 'amp' else 'EP'} did not converge in {self.n_iter_} iterations (residual "
            f"{self.residual_:.1e}, tolerance {self.tol:g}), so do not trust this fit; try the sampler."
        )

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

    def _standardised_rows(self, X: ArrayLike) -> Floats:
        """New rows as the fit has them."""
        check_is_fitted(self, "coef_")
        return (
            dense(validate_data(self, with_named_columns(self, X), reset=False, **ACCEPTED)) - self._centre
        ) / self._scale

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        """Validate the data, and pose the problem with ``standardised_problem``."""
        raise NotImplementedError

    def _coded_response(self, y: Floats) -> Floats:
        """Responses as the fit has them: centred, or ±1."""
        raise NotImplementedError

    def _report(self, state: FitState) -> None:
        """Set the attributes that only this estimator has."""
        raise NotImplementedError
