"""From an estimator's settings and its data to the problem that a method solves. Each ``model`` is an estimator."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats, Indices, spawnable
from sparsecore.estimators.columns import dense, standardised
from sparsecore.estimators.thin_columns import widened
from sparsecore.groups import Incidence, Matching, Segments
from sparsecore.inference.choice import METHODS
from sparsecore.inference.fitting import fit_continuous, fit_posterior
from sparsecore.inference.gaussian import LinearData
from sparsecore.inference.posterior import Coefficients
from sparsecore.inference.regression import Regression
from sparsecore.inference.support import SupportModel
from sparsecore.limits import MAX_COLUMNS, check_limit
from sparsecore.priors.base import Prior
from sparsecore.priors.binary import SLAB_VAR, BinaryPrior
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.propriety import with_default_bound
from sparsecore.priors.spike_slab import SpikeSlab


def checked_prior(model: Any) -> Prior:
    if model.method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {model.method!r}.")
    if not isinstance(model.max_iter, Integral) or model.max_iter < 1 or not model.tol > 0 or not model.effort > 0:
        raise ValueError("max_iter must be a whole number from 1, and tol and effort must be positive.")
    prior = SpikeSlab() if model.prior is None else model.prior
    if not isinstance(prior, BinaryPrior | ContinuousPrior):
        raise ValueError(f"Give a prior such as SetCover(groups), not {type(prior).__name__}.")
    if isinstance(prior, ContinuousPrior) and model.method not in ("auto", "gibbs"):
        raise ValueError(f"{type(prior).__name__} is continuous, and is fitted by sampling; choose the method gibbs.")
    if isinstance(prior, ContinuousPrior) and model.expected_size is not None:
        raise ValueError(f"No variable is ever off under {type(prior).__name__}, so leave out expected_size.")
    return prior


def with_named_columns(model: Any, X: Any) -> Any:
    """scikit-learn takes only strings as names, but groups can name columns by labels such as gene numbers."""
    groups = getattr(model.prior, "structure", None)
    return X.rename(columns=str) if isinstance(X, pd.DataFrame) and groups and groups.by_name else X


def always_in_positions(model: Any) -> Indices:
    given = [model.always_in] if isinstance(model.always_in, str | Integral) else model.always_in
    columns = list(getattr(model, "feature_names_in_", []))
    positions = set()
    for each in [] if given is None else given:
        is_position = isinstance(each, Integral) and 0 <= int(each) < model.n_features_in_
        if not (is_position or (isinstance(each, str) and each in columns)):
            raise ValueError(f"always_in lists {each!r}, which is not a column of X.")
        positions.add(columns.index(each) if isinstance(each, str) else int(each))
    if len(positions) == model.n_features_in_:
        raise ValueError("always_in lists every column, which leaves nothing to select.")
    return np.array(sorted(positions), dtype=np.intp)


def standardised_problem(
    model: Any, columns: Floats, y: Floats, noise_var: float | None, *, probit: bool = False
) -> Regression:
    """Standardise the columns. A probit cannot be centred, so its intercept is one more column."""
    n_rows, n_features = columns.shape
    if model.method not in ("ep", "amp"):  # only those two take a time that is linear in the columns
        check_limit(n_features, MAX_COLUMNS, "X", "columns")
    given = dense(columns)
    ready = standardised(given, centre=model.fit_intercept, scale=model.standardize)
    columns, model._centre, model._scale = ready.values, ready.centre, ready.scale
    model._borrowed = np.ones(n_features + (probit and model.fit_intercept))
    if model.standardize:
        factors, model._borrowed[:n_features] = widened(given, ready)
        columns /= factors
        model._scale = model._scale * factors
    slab = None if model.slab_var is None else np.array(SLAB_VAR.checked(model.slab_var, n_features))[()]
    always_on = always_in_positions(model)
    if probit and model.fit_intercept:
        columns, always_on = np.column_stack([columns, np.ones(n_rows)]), np.append(always_on, n_features)
        slab = np.append(slab, 1.0) if slab is not None and np.ndim(slab) else slab
    n_free = n_rows - 1 if model.fit_intercept and not probit else n_rows
    return Regression(LinearData(columns, y, n_free), slab, noise_var, always_on, probit)


def variance_groups(prior: ContinuousPrior, matching: Matching, problem: Regression) -> Incidence:
    """Under a continuous prior with groups, a variable that is in none is a group of one."""
    incidence = replace(matching.incidence, n_variables=problem.data.X.shape[1])
    if not prior.structure:
        return incidence
    alone = np.setdiff1d(incidence.uncovered, problem.always_on)[:, None]
    return replace(incidence, members=Segments.of([*incidence.members, *alone]))


def bounded(prior: ContinuousPrior, matching: Matching, problem: Regression) -> ContinuousPrior:
    n_rows, n_columns = problem.data.X.shape
    # Only independent columns and a continuous response are sure to rule out huge variances.
    observed = hasattr(prior, "bound") and not problem.probit and n_rows >= n_columns
    observed = observed and np.linalg.matrix_rank(problem.data.X) == n_columns
    incidence, held = variance_groups(prior, matching, problem), tuple(problem.always_on.tolist())
    return with_default_bound(prior, incidence, observed=observed, held=held)


def posterior_steps(
    model: Any, prior: Prior, matching: Matching, problem: Regression, effort_share: float
) -> Iterator[tuple[str, Coefficients]]:
    rng, effort = spawnable(model.random_state), effort_share * model.effort
    if isinstance(prior, ContinuousPrior):
        return fit_continuous(problem, prior, variance_groups(prior, matching, problem), rng, effort=effort)
    assert isinstance(prior, BinaryPrior)
    fitted = replace(matching, incidence=replace(matching.incidence, n_variables=problem.data.X.shape[1]))
    support = SupportModel.bind(prior, fitted, problem.first_guess_on, problem.always_on)
    support = support if model.expected_size is None else support.expecting(model.expected_size)
    return fit_posterior(problem, support, model.method, rng, max_iter=model.max_iter, tol=model.tol, effort=effort)
