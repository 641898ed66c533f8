"""Probit classification under a sparsity prior."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from sparsecore.arrays import Floats, Seed
from sparsecore.estimators.base import SparseEstimator
from sparsecore.estimators.columns import ACCEPTED
from sparsecore.estimators.problem import standardised_problem, with_named_columns
from sparsecore.estimators.state import FitState
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.regression import Regression
from sparsecore.priors.base import Prior, Setting


class SparseClassifier(ClassifierMixin, SparseEstimator):
    """Bayesian probit classification under a sparsity prior, as a scikit-learn estimator.

    The model is P(y = classes_[1]) = Φ(intercept + xᵀβ), for any two labels.

    Parameters
    ----------
    prior : prior, optional
        Any of the priors, such as ``SetCover(groups)``. None is ``SpikeSlab()``. Its hyperparameters that are None are
        learned. Groups of column names need a DataFrame.
    slab_var : float or array_like of shape (n_features,), optional
        The prior variance of a coefficient that is on, for the columns as the model sees them, so after standardising.
        Under a continuous prior it multiplies every variance. None learns it.
    method : {"auto", "ep", "amp", "gibbs"}, default "auto"
        As for ``SparseRegressor``. The probit cannot be enumerated.
    fit_intercept : bool, default True
        Whether to centre the columns and fit an intercept.
    standardize : bool, default True
        Whether to scale each column to a mean square of 1 for the fit. A nearly empty column, such as a rare
        category's, is scaled up less. Results are always in the units of X as given.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
        The sampler's seed. The other methods use no random numbers.
    always_in : sequence of int or str, optional
        Columns, by position or name, that are never switched off. They get a wide prior, and leave their groups.
    max_iter : int, default 1000
        The most iterations of EP or AMP.
    tol : float, default 1e-4
        The distance from a fixed point at which EP or AMP has converged.
    effort : float, default 1.0
        Multiplies the work that the sampler may do, and tightens its target.
    expected_size : float, optional
        About how many variables are on. It centres the prior of the rate that is learned, under spike and slab or set
        cover. None allows anything from a few variables to all of them.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted. A positive coefficient favours the second.
    coef_, coef_std_ : ndarray of shape (n_features,)
        The posterior means and standard deviations of the coefficients.
    intercept_ : float
        The posterior mean of the intercept.
    inclusion_ : ndarray of shape (n_features,)
        The probability that each variable is on. A continuous prior has none, and says so when asked.
    groups_ : Groups
        The given groups by position, with none removed, and then a group of one for each variable that was in none.
        Those variables share a rate of their own, which is always learned.
    group_inclusion_ : ndarray of shape (len(groups_),)
        The probability that each group is on. A group with no matching column has 0, one whose columns are all in
        ``always_in`` has 1, and identical groups are fitted as one.
    group_effect_ : ndarray of shape (len(groups_),)
        The root mean square of each group's standardised coefficients. It ranks the groups under any prior.
    prior_ : prior
        The prior with its learned hyperparameters filled in.
    slab_var_ : float or ndarray
        The slab variance, given or learned.
    method_ : str
        The method that gave the answer.
    converged_ : bool
        Whether it converged. If not, ``fit`` also raises a ``ConvergenceWarning``.
    n_iter_ : int
        Its number of iterations, or of sweeps in each chain.
    residual_ : float
        EP's distance from a fixed point, or the largest Monte Carlo error of a sampled probability.
    r_hat_, ess_ : float or None
        The sampler's worst R-hat and effective sample size. None for the other methods.

    Notes
    -----
    A fitted model keeps its training data in memory, for ``loo`` and ``credible_sets``. A pickle or a copy of it does
    not. That holds the posterior, each row's leave-one-out score, and the correlations among the likely columns.

    Examples
    --------
    >>> import numpy as np
    >>> import sparsecore as sc
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(80, 5))
    >>> y = X[:, 0] - X[:, 1] + 0.5 * rng.normal(size=80)
    >>> prior = sc.SetCover([[0, 1, 2], [2, 3, 4]])
    >>> model = sc.SparseClassifier(prior, method="ep").fit(X, np.where(y > 0, "up", "down"))
    >>> model.predict([[2, -2, 0, 0, 0]]).tolist()
    ['up']
    """

    def __init__(
        self,
        prior: Prior | None = None,
        slab_var: Setting = None,
        method: str = "auto",
        fit_intercept: bool = True,
        standardize: bool = True,
        random_state: Seed = None,
        *,
        always_in: Sequence[int | str] | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        effort: float = 1.0,
        expected_size: float | None = None,
    ) -> None:
        self.prior = prior
        self.slab_var = slab_var
        self.method = method
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state
        self.always_in = always_in
        self.max_iter = max_iter
        self.tol = tol
        self.effort = effort
        self.expected_size = expected_size

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, averaged over the posterior.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
            New rows, with the same columns as in the fit.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each of ``classes_``.
        """
        rows = self._standardised_rows(X)
        if self._draws is None:
            second = ndtr(rows @ self._mean / np.sqrt(1 + Covariance(**self._covariance).along(rows)))
        else:
            parts = np.array_split(rows, 1 + len(rows) // 5000)
            second = np.concatenate([ndtr(part @ self._draws.T).mean(axis=1) for part in parts])
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> Floats:
        """The likelier class of each row.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
            New rows, with the same columns as in the fit.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from ``classes_``.
        """
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        columns, labels = validate_data(self, with_named_columns(self, X), y, **ACCEPTED)
        self.classes_, which = np.unique(labels, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}, so there is nothing to tell apart.")
        if len(self.classes_) > 2:
            check_classification_targets(labels)
            raise ValueError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        return standardised_problem(self, columns, 2.0 * which - 1, 1.0, probit=True)

    def _standardised_rows(self, X: ArrayLike) -> Floats:
        rows = super()._standardised_rows(X)
        return np.column_stack([rows, np.ones((len(rows), len(self._mean) - rows.shape[1]))])

    def _coded_response(self, y: Floats) -> Floats:
        return np.where(y == self.classes_[1], 1.0, -1.0)

    def _report(self, state: FitState) -> None:
        self._mean = state.posterior.mean
        self.intercept_ = float(self._mean[len(self.coef_) :].sum() - self._centre @ self.coef_)
