"""What the regressor and the classifier share: posing the problem, fitting it, and saying how the fit went."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsecore.arrays import Floats, Indices, spawnable
from sparsecore.estimators.checks import behind_ridge
from sparsecore.estimators.columns import ACCEPTED, dense, standardised
from sparsecore.estimators.continuous import bounded, variance_groups
from sparsecore.estimators.group_verdict import NO_VERDICT, judge_groups
from sparsecore.estimators.settings import EstimatorSettings
from sparsecore.estimators.student import UNSETTLED, Run
from sparsecore.estimators.thin_columns import held_back, widened
from sparsecore.estimators.training import Training
from sparsecore.groups import Matching, match
from sparsecore.inference.fitting import fit_continuous, fit_posterior
from sparsecore.inference.gaussian import LinearData
from sparsecore.inference.posterior import Coefficients, Posterior
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.limits import MAX_COLUMNS, check_limit
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import SLAB_VAR, BinaryPrior
from sparsecore.priors.continuous import ContinuousPrior


class SparseEstimator(EstimatorSettings):
    """A subclass poses the likelihood with ``_regression``, and reads its own attributes off each posterior."""

    prior_: Prior
    _scale: Floats
    _borrowed: Floats  # the part of each scale that a nearly empty column has from others
    # A model that was pickled by an earlier release has none of these.
    _training: Training | None = None
    _traces: dict[str, Floats] | None = None
    _notes: tuple[str, ...] = ()
    _group_verdict = NO_VERDICT.sentence

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        """Validate the data, and pose the problem with ``_posed``."""
        raise NotImplementedError

    def _posed_y(self, y: Floats) -> Floats:
        """Responses as the fit has them: centred, or ±1."""
        raise NotImplementedError

    def _report(self, training: Training) -> None:
        """Set the attributes that only this estimator has."""
        raise NotImplementedError

    def _trained(self, run: Run, problem: Regression) -> Iterator[Training]:
        return Training.of_each(problem, run(problem, 1.0))

    def _outliers(self, problem: Regression, training: Training, row_labels: Sequence[object] | None) -> str | None:
        return None

    def _choices_made(self) -> dict[str, str]:
        """The settings that keep a refit to what this fit chose."""
        return {}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Compute the posterior, and learn each hyperparameter that was not given.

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
        for _ in self.iter_fit(X, y):
            pass
        if not self.converged_:
            warnings.warn(self.why_not_converged(), ConvergenceWarning, stacklevel=2)
        for note in self._notes:
            warnings.warn(note, stacklevel=2)
        return self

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
        prior, problem = self._checked_prior(), self._regression(X, y)
        matching = match(prior.structure, self.n_features_in_, getattr(self, "feature_names_in_", None))
        matching = matching.without(problem.always_on)
        self.groups_, self._y, self._notes = matching.groups, np.asarray(y).flatten(), ()
        improper = None
        if isinstance(prior, ContinuousPrior):
            prior, improper = bounded(prior, matching, problem)
            self.prior_ = prior
        while True:
            for training in self._trained(partial(self._steps, prior, matching), problem):
                self._record(training, matching)
                yield self
            if (freed := held_back(problem, training, self._borrowed)) is None:
                break
            self._scale, self._borrowed = self._scale / freed[: len(self._scale)], self._borrowed / freed
            problem = replace(problem, data=replace(problem.data, X=problem.data.X * freed))

        outliers = self._outliers(problem, training, y.index if isinstance(y, pd.Series | pd.DataFrame) else None)
        # Under Gaussian noise a wild row spoils the comparison with ridge too.
        poor_fit = None if outliers and not training.student_var else behind_ridge(training)
        verdict = judge_groups(training.posterior)
        self._group_verdict = verdict.sentence
        against_groups = verdict.sentence if verdict.is_against else None
        self._notes = tuple(filter(None, [improper, training.posterior.doubt, outliers, poor_fit, against_groups]))

    def _record(self, training: Training, matching: Matching) -> None:
        """Set the attributes from one step's posterior."""
        posterior, n_features = training.posterior, self.n_features_in_
        self._training = training.without_caches()
        self._derived: dict[str, Any] = {}
        self.coef_ = posterior.mean[:n_features] / self._scale
        self.coef_std_ = np.sqrt(posterior.variance[:n_features]) / self._scale
        slab_var = posterior.slab_var
        self.slab_var_ = np.array(slab_var)[:n_features] if np.ndim(slab_var) else slab_var
        self.method_, self.converged_, self.n_iter_ = training.method, posterior.converged, posterior.n_iter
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
        self._report(training)

    def _steps(
        self, prior: Prior, matching: Matching, problem: Regression, effort_share: float
    ) -> Iterator[tuple[str, Coefficients]]:
        rng, effort = spawnable(self.random_state), effort_share * self.effort
        if isinstance(prior, ContinuousPrior):
            return fit_continuous(problem, prior, variance_groups(prior, matching, problem), rng, effort=effort)
        assert isinstance(prior, BinaryPrior)
        fitted = replace(matching, incidence=replace(matching.incidence, n_variables=problem.data.X.shape[1]))
        model = SupportModel.bind(prior, fitted, problem.first_guess_on, problem.always_on)
        model = model if self.expected_size is None else model.expecting(self.expected_size)
        return fit_posterior(problem, model, self.method, rng, max_iter=self.max_iter, tol=self.tol, effort=effort)

    def _posed(self, columns: Floats, y: Floats, noise_var: float | None, *, probit: bool = False) -> Regression:
        """Standardise the columns. A probit cannot be centred, so its intercept is one more column."""
        n_rows, n_features = columns.shape
        if self.method not in ("ep", "amp"):  # only those two take a time that is linear in the columns
            check_limit(n_features, MAX_COLUMNS, "X", "columns")
        given = dense(columns)
        ready = standardised(given, centre=self.fit_intercept, scale=self.standardize)
        columns, self._centre, self._scale = ready.values, ready.centre, ready.scale
        self._borrowed = np.ones(n_features + (probit and self.fit_intercept))
        if self.standardize:
            factors, self._borrowed[:n_features] = widened(given, ready)
            columns /= factors
            self._scale = self._scale * factors
        slab = None if self.slab_var is None else np.array(SLAB_VAR.checked(self.slab_var, n_features))[()]
        always_on = self._always_in_positions()
        if probit and self.fit_intercept:
            columns, always_on = np.column_stack([columns, np.ones(n_rows)]), np.append(always_on, n_features)
            slab = np.append(slab, 1.0) if slab is not None and np.ndim(slab) else slab
        n_free = n_rows - 1 if self.fit_intercept and not probit else n_rows
        return Regression(LinearData(columns, y, n_free), slab, noise_var, always_on, probit)

    def _always_in_positions(self) -> Indices:
        given = [self.always_in] if isinstance(self.always_in, str | Integral) else self.always_in
        columns = list(getattr(self, "feature_names_in_", []))
        positions = set()
        for each in [] if given is None else given:
            is_position = isinstance(each, Integral) and 0 <= each < self.n_features_in_
            if not (is_position or (isinstance(each, str) and each in columns)):
                raise ValueError(f"always_in lists {each!r}, which is not a column of X.")
            positions.add(columns.index(each) if isinstance(each, str) else int(each))
        if len(positions) == self.n_features_in_:
            raise ValueError("always_in lists every column, which leaves nothing to select.")
        return np.array(sorted(positions), dtype=np.intp)

    def _labelled(self, X: Any) -> Any:
        """scikit-learn takes only strings as names, but groups can name columns by labels such as gene numbers."""
        groups = getattr(self.prior, "structure", None)
        return X.rename(columns=str) if isinstance(X, pd.DataFrame) and groups and groups.by_name else X

    def _posed_rows(self, X: ArrayLike) -> Floats:
        """New rows as the fit has them."""
        check_is_fitted(self, "coef_")
        return (dense(validate_data(self, self._labelled(X), reset=False, **ACCEPTED)) - self._centre) / self._scale
