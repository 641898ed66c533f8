"""Make a continuous prior ready for the columns of one problem."""

from dataclasses import replace

import numpy as np

from sparsecore.groups import Incidence, Matching, Segments
from sparsecore.inference.regression import Regression
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.propriety import default_bound


def variance_groups(prior: ContinuousPrior, matching: Matching, problem: Regression) -> Incidence:
    """Under a continuous prior with groups, a variable that is in none is a group of one."""
    incidence = replace(matching.incidence, n_variables=problem.data.X.shape[1])
    if not prior.structure:
        return incidence
    alone = np.setdiff1d(incidence.uncovered, problem.always_on)[:, None]
    return replace(incidence, members=Segments.of([*incidence.members, *alone]))


def bounded(prior: ContinuousPrior, matching: Matching, problem: Regression) -> tuple[ContinuousPrior, str | None]:
    n_rows, n_columns = problem.data.X.shape
    # Only independent columns and a continuous response are sure to rule out huge variances.
    observed = hasattr(prior, "bound") and not problem.probit and n_rows >= n_columns
    observed = observed and np.linalg.matrix_rank(problem.data.X) == n_columns
    incidence, held = variance_groups(prior, matching, problem), tuple(problem.always_on.tolist())
    return default_bound(prior, incidence, observed=observed, held=held)
