"""Linear regression under a sparsity prior."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sparsecore.arrays import Floats, Seed
from sparsecore.estimators.base import SparseEstimator
from sparsecore.estimators.columns import ACCEPTED, standardised
from sparsecore.estimators.problem import standardised_problem, with_named_columns
from sparsecore.estimators.state import FitState
from sparsecore.estimators.student import DEGREES_OF_FREEDOM
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.regression import Regression
from sparsecore.priors.base import Prior, Setting
from sparsecore.priors.binary import NOISE_VAR

NOISES = ("auto", "gaussian", "student")


class SparseRegressor(RegressorMixin, SparseEstimator):
    """Bayesian linear regression under a sparsity prior, as a scikit-learn estimator.

    The model is y = intercept + Xβ + N(0, noise_var). The prior says which coefficients are on, and those are
    N(0, slab_var). y is never rescaled.

    Parameters
    ----------
    prior : prior, optional
        Any of the priors, such as ``SetCover(groups)``. None is ``SpikeSlab()``. Its hyperparameters that are None are
        learned. Groups of column names need a DataFrame.
    slab_var : float or array_like of shape (n_features,), optional
        The prior variance of a coefficient that is on, for the columns as the model sees them, so after standardising.
        Under a continuous prior it multiplies every variance. None learns it.
    noise_var : float, optional
        The variance of the noise. None learns it.
    method : {"auto", "ep", "amp", "gibbs", "exact"}, default "auto"
        "ep" is expectation propagation. "amp" is approximate message passing, which is much quicker on a large X but
        right only if its entries are independent. "gibbs" runs four sampling chains, and is the only method for a
        continuous prior. "exact" enumerates a small problem, and for about a dozen variables it integrates the
        hyperparameters out too. "auto" takes the quickest that the data make safe.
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
    noise : {"auto", "gaussian", "student"}, default "auto"
        "auto" is Gaussian, unless some response is wild. It then turns to "student", and names the row in a warning.
        "student" is Student's t with 4 degrees of freedom, under which a few wild responses do little harm. It is an
        approximation that refits on reweighted rows, so it takes several times as long. ``noise_var`` and
        ``noise_var_`` are then the square of the t's scale, which is half its variance.
    expected_size : float, optional
        About how many variables are on. It centres the prior of the rate that is learned, under spike and slab or set
        cover. None allows anything from a few variables to all of them.

    Attributes
    ----------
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
    noise_var_ : float
        The noise variance, given or learned.
    noise_ : {"gaussian", "student"}
        The noise that was used.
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
    >>> model = sc.SparseRegressor(prior, method="ep").fit(X, y)
    >>> model.group_inclusion_ > 0.5
    array([ True, False])
    """

    # A model that was pickled before the noise could be chosen has neither of these.
    noise = "gaussian"
    _variance_per_scale = 1.0

    def __init__(
        self,
        prior: Prior | None = None,
        slab_var: Setting = None,
        noise_var: float | None = None,
        method: str = "auto",
        fit_intercept: bool = True,
        standardize: bool = True,
        random_state: Seed = None,
        *,
        always_in: Sequence[int | str] | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        effort: float = 1.0,
        noise: str = "auto",
        expected_size: float | None = None,
    ) -> None:
        self.prior = prior
        self.slab_var = slab_var
        self.noise_var = noise_var
        self.method = method
        self.fit_intercept = fit_intercept
        self.standardize = standardize
        self.random_state = random_state
        self.always_in = always_in
        self.max_iter = max_iter
        self.tol = tol
        self.effort = effort
        self.noise = noise
        self.expected_size = expected_size

    @property
    def noise_(self) -> str:
        """The noise that was used."""
        check_is_fitted(self, "coef_")
        return "gaussian" if self._variance_per_scale == 1 else "student"

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The posterior mean of y.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
            New rows, with the same columns as in the fit.
        return_std : bool, default False
            Whether to return the predictive standard deviation too.

        Returns
        -------
        mean : ndarray of shape (n_samples,)
            The predictions.
        std : ndarray of shape (n_samples,)
            Only if ``return_std``. It includes the noise.
        """
        rows = self._standardised_rows(X)
        mean = rows @ (self.coef_ * self._scale) + self._y_centre
        if not return_std:
            return mean
        spread = Covariance(**self._covariance).along(rows)
        return mean, np.sqrt(spread + self.noise_var_ * self._variance_per_scale * (1 + self._intercept_share))

    def _regression(self, X: ArrayLike, y: ArrayLike) -> Regression:
        if self.noise not in NOISES:
            raise ValueError(f"noise must be one of {', '.join(NOISES)}, not {self.noise!r}.")
        columns, response = validate_data(self, with_named_columns(self, X), y, y_numeric=True, **ACCEPTED)
        centred = standardised(response.astype(np.float64)[:, None], centre=self.fit_intercept, scale=False)
        self._y_mean = float(centred.centre[0])
        self._intercept_share = 1 / len(response) if self.fit_intercept else 0.0
        noise_var = None if self.noise_var is None else float(np.array(NOISE_VAR.checked(self.noise_var)))
        return standardised_problem(self, columns, centred.values[:, 0], noise_var)

    def _coded_response(self, y: Floats) -> Floats:
        return y.astype(np.float64) - self._y_centre

    def _report(self, state: FitState) -> None:
        self._y_centre = self._y_mean + state.shift
        self.intercept_ = float(self._y_centre - self._centre @ self.coef_)
        self.noise_var_ = state.student_var or state.posterior.noise_var
        self._variance_per_scale = DEGREES_OF_FREEDOM / (DEGREES_OF_FREEDOM - 2) if state.student_var else 1.0
