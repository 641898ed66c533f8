"""What a fitted estimator says about its coefficients and groups: probabilities, intervals and draws."""

from numbers import Integral

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Floats, Mask, Seed
from sparsecore.estimators.base import SparseEstimator
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.summaries import approximate_draws, spike_and_slab_quantiles
from sparsecore.priors.binary import BinaryPrior


class NoInclusionError(ValueError, AttributeError):
    """An AttributeError too, so that ``hasattr`` can ask."""


class PosteriorEstimator(SparseEstimator):
    @property
    def inclusion_(self) -> Floats:
        """P(on) for each variable."""
        self._require_binary_prior()
        return self._inclusion

    @property
    def group_inclusion_(self) -> Floats:
        """P(on) for each of ``groups_``."""
        self._require_binary_prior()
        return self._group_inclusion

    @property
    def group_effect_(self) -> Floats:
        """For each of ``groups_``, the root mean square of its coefficients on the columns as the model sees them."""
        squares = (self.coef_ * self._scale) ** 2
        return np.sqrt([squares[[*group]].sum() / max(len(group), 1) for group in self.groups_])

    def _require_binary_prior(self) -> None:
        check_is_fitted(self, "coef_")
        if not isinstance(self.prior_, BinaryPrior):
            raise NoInclusionError(
                f"No coefficient is exactly zero under {type(self.prior_).__name__}, so there are no inclusion "
                "probabilities; use coef_interval() and group_effect_, or a binary prior such as SetCover."
            )

    def coef_interval(self, level: float = 0.95) -> Floats:
        """Central posterior intervals for the coefficients.

        Parameters
        ----------
        level : float, default 0.95
            The probability inside each interval.

        Returns
        -------
        ndarray of shape (n_features, 2)
            The lower and upper ends. They are quantiles, so a coefficient that is very likely off gets exactly [0, 0].
        """
        check_is_fitted(self, "coef_")
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level}.")
        tails = np.array([[1 - level], [1 + level]]) / 2
        if self._draws is None:
            return spike_and_slab_quantiles(self.inclusion_, self.coef_, self.coef_std_, tails).T
        return (np.quantile(self._draws[:, : len(self._scale)], tails.ravel(), axis=0) / self._scale).T

    def sample_coef(self, n_draws: int = 1000, *, random_state: Seed = None) -> Floats:
        """Draw coefficients from the posterior.

        After the sampler these are its own draws, which repeat past the thousand or so that it keeps. After any other
        method they have the right marginals, but only approximate the dependence between coefficients.

        Parameters
        ----------
        n_draws : int, default 1000
            How many to draw.
        random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
            The seed.

        Returns
        -------
        ndarray of shape (n_draws, n_features)
            A draw per row.
        """
        check_is_fitted(self, "coef_")
        if not isinstance(n_draws, Integral) or n_draws < 1:
            raise ValueError(f"n_draws must be a whole number from 1, not {n_draws!r}.")
        rng = np.random.default_rng(random_state)
        if self._draws is None:
            covariance = Covariance(**self._covariance)
            return approximate_draws(self.inclusion_, self.coef_, self.coef_std_, covariance, n_draws, rng)
        return self._draws[np.resize(rng.permutation(len(self._draws)), n_draws), : len(self._scale)] / self._scale

    def sample_groups(self) -> Mask:
        """The sampler's joint draws of which groups are on.

        Returns
        -------
        ndarray of bool, of shape (n_draws, len(groups_))
            A draw per row.

        Raises
        ------
        ValueError
            If the fit was by another method, or under a continuous prior.
        """
        self._require_binary_prior()
        if self._group_draws is None:
            raise ValueError("Only the sampler knows the groups' joint posterior; fit with method='gibbs'.")
        return self._group_draws.copy()
