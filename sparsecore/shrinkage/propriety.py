"""Whether the continuous group counting prior, or its posterior, has a finite integral."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linprog

from sparsecore.groups import Incidence
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting


def is_proper(
    prior: ContinuousPrior, incidence: Incidence, *, observed: bool = False, held: tuple[int, ...] = ()
) -> bool:
    """Whether the density integrates over all but the ``held`` variances; with ``observed``, given y.

    Far out, the log density is piecewise linear in log z, so it is enough that it falls along every
    ray. The worst ray is the solution of a linear programme.
    """
    if not isinstance(prior, ContinuousGroupCounting):
        return True
    members, n_variables, n_groups = incidence.members, incidence.n_variables, incidence.n_groups
    free = np.ones(n_variables)
    free[list(held)] = 0
    if not free.any():
        return True
    # Each row is (speed of a variable) - (speed of a group that holds it).
    gaps = np.hstack([np.eye(n_variables)[members.items], -np.eye(n_groups)[members.owner]])

    def falls(per_variable: float, per_group: float, sign: int) -> bool:
        slopes = np.concatenate([np.full(n_variables, per_variable), np.full(n_groups, per_group)])
        bounds = [(0, each) for each in free] + [(0, 1)] * n_groups
        moving = [np.concatenate([free, np.zeros(n_groups)])]
        return linprog(-slopes, sign * gaps, np.zeros(len(gaps)), moving, [1], bounds).fun > 1e-9

    # Upwards a group follows its fastest member; downwards, its slowest.
    return falls(0.5 if observed else 1.0, -(1 + prior.b), 1) and (prior.a >= 1 or falls(-1.0, 1 - prior.a, -1))
