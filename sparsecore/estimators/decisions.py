"""The methods that turn a fit into an answer: what is selected, what cannot be told apart, and how well it predicts."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sparsecore.arrays import Floats, Indices, Tick
from sparsecore.estimators import selection
from sparsecore.estimators.derived import DerivingEstimator
from sparsecore.estimators.leave_one_out import LeaveOneOut
from sparsecore.estimators.selection import CredibleSet

_N_CHAINS = 4


class SetsFound(NamedTuple):
    sets: list[CredibleSet]
    trouble: str | None  # why the fit behind them did not converge


class DecidingEstimator(DerivingEstimator):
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
        inclusion, optional = self._inclusion_of(of), np.flatnonzero(self._optional(of))
        return optional[selection.discoveries(inclusion[optional], fdr)]

    def credible_sets(
        self, coverage: float = 0.95, min_correlation: float = 0.5, of: str = "variables"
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
        found = find_sets(self, coverage, min_correlation, of, lambda: None)
        if found.trouble:
            warnings.warn(found.trouble, ConvergenceWarning, stacklevel=2)
        return found.sets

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
        quick = rows = self._pointwise()
        can_refit = self._training is not None or "refitted pointwise" in self._derived
        if refit and can_refit and quick.unreliable.any():
            rows = self._refitted_pointwise()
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

        names, joint = self._names("variables"), self._joint()
        if joint["trouble"]:
            warnings.warn(joint["trouble"], ConvergenceWarning, stacklevel=2)
        draws = {"coef": joint["coef"][:, : len(names)] / self._scale}
        if joint["groups_on"] is not None and self.prior_.structure:
            draws["group_on"] = joint["groups_on"].astype(int)
        return arviz.from_dict(
            posterior={name: np.stack(np.split(each, _N_CHAINS)) for name, each in draws.items()} | joint["traces"],
            coords={"feature": names, "group": self._names("groups")},
            dims={"coef": ["feature"], "group_on": ["group"]},
        )

    def _names(self, of: str) -> list[str]:
        check_is_fitted(self, "coef_")
        if of not in ("variables", "groups"):
            raise ValueError(f"of must be 'variables' or 'groups', not {of!r}.")
        if of == "groups":
            return list(self.groups_.names)
        return list(getattr(self, "feature_names_in_", (f"x{i}" for i in range(self.n_features_in_))))

    def _inclusion_of(self, of: str) -> Floats:
        self._names(of)
        return self.group_inclusion_ if of == "groups" else self.inclusion_


def find_sets(model: DecidingEstimator, coverage: float, min_correlation: float, of: str, tick: Tick) -> SetsFound:
    """``credible_sets`` with its warning as a value, and a tick for any run of the sampler."""
    inclusion, names = model._inclusion_of(of), model._names(of)
    if not 0 < coverage < 1 or not 0 <= min_correlation <= 1:
        raise ValueError("coverage must be between 0 and 1, and min_correlation from 0 to 1.")
    are_variables = of == "variables" or not model.prior_.structure
    optional = model._optional(of)
    too_little_left = inclusion[optional & (inclusion < coverage)].sum() < coverage
    if model._draws is None and (too_little_left or (are_variables and model._closest_rival() < min_correlation)):
        sure = np.flatnonzero((inclusion >= coverage) & optional).tolist()
        found = [selection.Found([each], float(inclusion[each])) for each in sure]
        trouble = None if model.converged_ else model.why_not_converged()
    else:
        found = selection.credible_sets(model._candidates(of, tick), coverage, min_correlation)
        trouble = model._doubt_about_sets()
    found.sort(key=lambda each: (len(each.members), -each.probability))
    return SetsFound(
        [CredibleSet(tuple(each.members), tuple(names[i] for i in each.members), each.probability) for each in found],
        trouble,
    )
