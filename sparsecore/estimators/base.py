"""What the regressor and the classifier share: every question that can be put to a fit."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Callback, Floats, Indices, Mask, Seed
from sparsecore.caveats import warn
from sparsecore.estimators import derived, selection, sensitivity
from sparsecore.estimators.fitting import Fitter
from sparsecore.estimators.leave_one_out import LeaveOneOut
from sparsecore.estimators.selection import CredibleSet
from sparsecore.inference.gaussian import Covariance
from sparsecore.inference.posterior import N_CHAINS, approximate_draws, spike_and_slab_quantiles
from sparsecore.priors.binary import BinaryPrior


class NoInclusionError(ValueError, AttributeError):
    """An AttributeError too, so that ``hasattr`` can ask."""


class SparseEstimator(Fitter):
    """A fit's probabilities, intervals, draws, lists and checks."""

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

    def discoveries(self, fdr: float = 0.1, of: str = "variables") -> Indices:
        """The longest list whose expected share of false entries is at most ``fdr``.

        That share is the mean of 1 − P(on) over the list, so a list of sure entries has room for a doubtful one at
        its end, but never for one that is more likely off than on. Columns in ``always_in`` are not discoveries,
        and are left out.

        Parameters
        ----------
        fdr : float, default 0.1
            The false discovery rate to allow.
        of : {"variables", "groups"}, default "variables"
            Whether to list columns of X or entries of ``groups_``.

        Returns
        -------
        ndarray of int
            Positions, likeliest first. It may be empty.

        Raises
        ------
        ValueError
            Under a continuous prior, which has no inclusion probabilities.
        """
        inclusion, optional = self._inclusion_of(of), np.flatnonzero(derived.optional(self, of))
        return optional[selection.discoveries(inclusion[optional], fdr)]

    def credible_sets(
        self,
        coverage: float = 0.95,
        min_correlation: float = 0.5,
        of: str = "variables",
        *,
        progress: Callback | None = None,
    ) -> list[CredibleSet]:
        """Small sets that each hold something that is on, although the data may not say which member it is.

        The sets are disjoint, and a greedy search over the sampler's joint draws makes each as small as it can.
        The probabilities are this fit's own. After another method the sampler is run now, once, to learn
        which members go together, and that can take as long as a fit by it. It is skipped where every set must have
        one member. If you chose the method and the sampler contradicts it, you get the sampler's sets and a warning.

        Parameters
        ----------
        coverage : float, default 0.95
            The least probability that some member of a set is on.
        min_correlation : float, default 0.5
            The least absolute correlation between any two members. Two groups are compared by what each adds to
            the prediction when it is on.
        of : {"variables", "groups"}, default "variables"
            Whether the members are columns of X or entries of ``groups_``.
        progress : callable, optional
            Called with no arguments as the sampler runs. Raise an exception from it to stop.

        Returns
        -------
        list of CredibleSet
            The smallest first. Each has ``members``, ``names`` and ``probability``.

        Raises
        ------
        ValueError
            Under a continuous prior, or if the sampler must be run and the model has since been pickled.

        Warns
        -----
        ConvergenceWarning
            If the fit behind the sets did not converge, or the sampler contradicts it.
        """
        inclusion, names, optional = self._inclusion_of(of), self._names(of), derived.optional(self, of)
        if not 0 < coverage < 1 or not 0 <= min_correlation <= 1:
            raise ValueError("coverage must be between 0 and 1, and min_correlation from 0 to 1.")
        are_variables = of == "variables" or not self.prior_.structure
        too_little_left = inclusion[optional & (inclusion < coverage)].sum() < coverage
        if self._draws is None and (
            too_little_left or (are_variables and derived.closest_rival(self) < min_correlation)
        ):
            sure = np.flatnonzero((inclusion >= coverage) & optional).tolist()
            found = [selection.Found([each], float(inclusion[each])) for each in sure]
            trouble = None if self.converged_ else self.why_not_converged()
        else:
            possible = derived.candidates(self, of, progress or (lambda: None))
            found, trouble = (
                selection.credible_sets(possible, coverage, min_correlation),
                derived.doubt_about_sets(self),
            )
        if trouble:
            warn(trouble, ConvergenceWarning)
        found.sort(key=lambda each: (len(each.members), -each.probability))
        return [CredibleSet(tuple(members), tuple(names[i] for i in members), chance) for members, chance in found]

    def summary(self, of: str = "variables") -> pd.DataFrame:
        """The posterior as a table, with a row for each name.

        Parameters
        ----------
        of : {"variables", "groups"}, default "variables"
            Whether the rows are the columns of X or the entries of ``groups_``, in their own order. Columns without
            names are called x0, x1 and so on.

        Returns
        -------
        DataFrame
            For variables: ``mean``, ``std``, ``inclusion``, and the 95% interval as ``lower`` and ``upper``. For
            groups: ``size``, ``inclusion`` and ``effect``. Under a continuous prior, ``inclusion`` is NaN.
        """
        names = self._names(of)
        inclusion = self._inclusion_of(of) if self.prior_.is_binary else np.nan
        if of == "groups":
            columns = {"size": list(map(len, self.groups_)), "inclusion": inclusion, "effect": self.group_effect_}
            return pd.DataFrame(columns, pd.Index(names, name="group"))
        lower, upper = self.coef_interval().T
        columns = {"mean": self.coef_, "std": self.coef_std_, "inclusion": inclusion, "lower": lower, "upper": upper}
        return pd.DataFrame(columns, pd.Index(names, name="feature"))

    def loo(self, *, refit: bool = True) -> LeaveOneOut:
        """Leave-one-out cross-validation: how well each row is predicted from the others.

        Most rows are scored from this fit alone, by importance sampling or by EP's cavities. That fails for a row
        that sways the fit, as many do when there are far more columns than rows. Those rows are detected, and scored
        by at most 20 refits. If there are more than 20 of them a refit leaves out several, up to a twentieth of the
        data, which errs on the low side.

        Parameters
        ----------
        refit : bool, default True
            Whether to refit. A model that has been pickled cannot, though it keeps a result that it already had.

        Returns
        -------
        LeaveOneOut
            With ``elpd``, its standard error ``se``, and each row's part in ``pointwise``.

        Warns
        -----
        UserWarning
            If some rows remain unreliable. The result marks them.
        """
        check_is_fitted(self, "coef_")
        quick = rows = derived.pointwise(self)
        can_refit = self._state is not None or "refitted pointwise" in self._derived
        if refit and can_refit and quick.unreliable.any():
            rows = derived.refitted_pointwise(self)
        n_rows = len(rows.log_density)
        if rows.unreliable.any():
            remedy = "use method='gibbs'" if rows is not quick else "call loo() with refits, before pickling"
            warnings.warn(
                f"The leave-one-out estimate is unreliable for {rows.unreliable.sum()} of {n_rows} rows, and may be "
                f"too high; {remedy}.",
                stacklevel=2,
            )
        return LeaveOneOut(
            elpd=float(rows.log_density.sum()),
            se=float(np.sqrt(n_rows) * rows.log_density.std()),
            pointwise=rows.log_density.copy(),
            pareto_k=rows.pareto_k.copy(),
            refitted=rows.log_density != quick.log_density,
            unreliable=rows.unreliable.copy(),
        )

    def sensitivity(
        self, name: str, values: ArrayLike | None = None, *, progress: Callback | None = None
    ) -> pd.DataFrame:
        """Each variable's and group's probability, with one hyperparameter held at each of several values.

        The other hyperparameters that were learned are learned again. The exception is that a learned leak stays at
        ``prior_.leak`` while ``p_group`` moves, since stating that rate would otherwise remove it. The sampler's draws
        are reweighted where that is reliable, and elsewhere the model is fitted again.

        Parameters
        ----------
        name : str
            One of the prior's hyperparameters, such as "p_group", or "slab_var" or "noise_var".
        values : array_like of float, optional
            None takes five values. For a hyperparameter that was learned they span the central 90% of its posterior,
            which after EP or AMP takes one run of the sampler. For one that was given, they lie around it.
        progress : callable, optional
            Called with no arguments as refits run. Raise an exception from it to stop.

        Returns
        -------
        DataFrame
            A column for each value. The index has the levels ``of`` and ``name``, so ``.loc["groups"]`` gives the
            groups and ``.loc["variables"]`` the variables. ``attrs["by"]`` says "reweighting" or "refit" for each
            column.

        Raises
        ------
        ValueError
            Under a continuous prior, for an unknown name or a value outside its range, or if the model has since been
            pickled.

        Warns
        -----
        UserWarning
            If a refit did not converge.
        """
        self._require_binary_prior()
        return sensitivity.table(self, name, values, progress or (lambda: None))

    def to_arviz(self) -> Any:
        """The sampler's draws by chain, for ArviZ's plots and diagnostics. It needs the ``arviz`` extra.

        After another method the sampler is run now, once, as for ``credible_sets``.

        Returns
        -------
        arviz.InferenceData
            Its posterior has ``coef`` in the units of X, ``group_on`` under a binary prior with groups, and the
            model's size and the hyperparameters that were sampled.

        Raises
        ------
        ImportError
            If ArviZ is not installed.
        ValueError
            If the sampler must be run and the model has since been pickled.

        Warns
        -----
        ConvergenceWarning
            If the sampler did not converge.
        """
        try:
            import arviz
        except ImportError as error:
            raise ImportError("to_arviz needs ArviZ; install sparsecore with its 'arviz' extra.") from error

        names, joint = self._names("variables"), derived.joint_draws(self)
        if joint["trouble"]:
            warnings.warn(joint["trouble"], ConvergenceWarning, stacklevel=2)
        draws = {"coef": joint["coef"][:, : len(names)] / self._scale}
        if joint["groups_on"] is not None and self.prior_.structure:
            draws["group_on"] = joint["groups_on"].astype(int)
        return arviz.from_dict(
            posterior={name: np.stack(np.split(each, N_CHAINS)) for name, each in draws.items()} | joint["traces"],
            coords={"feature": names, "group": self._names("groups")},
            dims={"coef": ["feature"], "group_on": ["group"]},
        )

    def _names(self, of: str) -> list[str]:
        check_is_fitted(self, "coef_")
        if selection.is_of_groups(of):
            return list(self.groups_.names)
        return list(getattr(self, "feature_names_in_", (f"x{i}" for i in range(self.n_features_in_))))

    def _inclusion_of(self, of: str) -> Floats:
        self._names(of)
        return self.group_inclusion_ if of == "groups" else self.inclusion_

    def __getstate__(self) -> dict[str, Any]:
        if self._state is not None:
            derived.pointwise(self)
            if self.prior_.is_binary and self._draws is None:
                derived.closest_rival(self)
            elif self.prior_.is_binary:
                derived.candidates(self, "variables")
                derived.candidates(self, "groups")
        return {name: value for name, value in super().__getstate__().items() if name not in ("_state", "_y")}
