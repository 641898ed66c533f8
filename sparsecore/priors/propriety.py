"""Whether a continuous prior, or its posterior, has a finite integral."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from sparsecore.arrays import Floats, Mask
from sparsecore.groups import Incidence
from sparsecore.priors.ard import ARD, GroupARD
from sparsecore.priors.base import Prior
from sparsecore.priors.continuous import BOUND
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting

AnyPrior = TypeVar("AnyPrior", bound=Prior)


def is_proper(prior: Prior, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()) -> bool:
    """Whether the density, with no bound, integrates over all but the ``held`` variances, given the observed y.

    Far out, the group counting prior's log density is piecewise linear in log z, so it is enough that it
    falls along every ray. That is a linear programme.
    """
    if not isinstance(prior, ContinuousGroupCounting):
        return not isinstance(prior, ARD | GroupARD)
    free = ~np.isin(np.arange(incidence.n_variables), held)
    # Per unit of log z the measure gains 1, and an observation takes ½ of that back at large z.
    growth = np.where(np.broadcast_to(observed, free.shape), 0.5, 1.0)
    if not free.any():
        return True
    if prior.combine == "product":
        return _product_falls(prior, incidence, growth, free)

    members, n_variables, n_groups = incidence.members, incidence.n_variables, incidence.n_groups
    # Each row is (speed of a variable) - (speed of a group that holds it).
    unit = sparse.eye_array(n_variables + n_groups, format="csr")
    gaps = unit[members.items] - unit[n_variables + members.owner]

    def falls(per_variable: Floats, per_group: float, sign: int) -> bool:
        slopes = np.concatenate([per_variable, np.full(n_groups, per_group)])
        bounds = [(0, int(each)) for each in free] + [(0, 1)] * n_groups
        moving = [np.concatenate([free, np.zeros(n_groups)])]
        return linprog(-slopes, sign * gaps, np.zeros(len(members.items)), moving, [1], bounds).fun > 1e-9

    # Upwards a group follows its fastest member; downwards, its slowest. A sum behaves as a max does.
    return falls(growth, -(1 + prior.b), 1) and (prior.a >= 1 or falls(-np.ones(n_variables), 1 - prior.a, -1))


def _product_falls(prior: ContinuousGroupCounting, incidence: Incidence, growth: Floats, free: Mask) -> bool:
    """The log density is concave, so it falls every way if slopes strictly inside its terms' ranges can cancel."""
    if free.sum() > incidence.n_groups + (growth < 1).sum():
        return False
    holds = np.zeros((incidence.n_variables, incidence.n_groups))
    holds[incidence.members.items, incidence.members.owner] = 1
    terms = np.hstack([holds, np.eye(len(free))[:, growth < 1]])[free]
    if np.linalg.matrix_rank(terms) < len(terms):
        return False
    is_group = np.arange(terms.shape[1]) < incidence.n_groups
    low, high = np.where(is_group, -1 - prior.b, -0.5), np.where(is_group, prior.a - 1, 0.0)
    unit, margin = np.eye(len(low)), np.ones((len(low), 1))
    result = linprog(
        np.append(np.zeros(len(low)), -1),
        np.block([[unit, margin], [-unit, margin]]),
        np.concatenate([high, -low]),
        np.column_stack([terms, np.zeros(len(terms))]),
        -np.ones(len(terms)),
        (None, None),
    )
    return bool(result.success and -result.fun > 1e-9)


def bounded_if_needed(
    prior: AnyPrior, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()
) -> AnyPrior:
    """The prior without its bound, wherever the answer exists without one."""
    if getattr(prior, "bound", None) and is_proper(prior, incidence, observed=observed, held=held):
        return replace(prior, bound=None)  # type: ignore[call-arg]
    return prior


def with_default_bound(
    prior: AnyPrior, incidence: Incidence, *, observed: bool = False, held: tuple[int, ...] = (), stacklevel: int
) -> AnyPrior:
    """The prior as it is if the answer exists; otherwise with a bound, and a warning."""
    if getattr(prior, "bound", None) or is_proper(prior, incidence, observed=observed, held=held):
        return prior
    warnings.warn(
        f"{type(prior).__name__} is improper here, so each variance is kept between 1/{BOUND.start:g} and "
        f"{BOUND.start:g}, and the result depends on that; pass bound= to choose it.",
        stacklevel=stacklevel + 1,
    )
    return replace(prior, bound=BOUND.start)  # type: ignore[call-arg]
