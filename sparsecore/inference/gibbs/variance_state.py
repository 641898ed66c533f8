"""A continuous prior as flat arrays and tables of log densities, which is what the compiled kernels take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence
from sparsecore.priors.continuous import ContinuousPrior, ScaleMixture, gamma_log_density, gb2_log_density
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.continuous_set_cover import ContinuousSetCover

# Log variances stay in this range: below it a coefficient is nothing, and above it the data would be rounded away.
LOWEST, HIGHEST, STEP = -80.0, 35.0, 0.02
_NODES = np.arange(LOWEST, HIGHEST + STEP, STEP)

# What a group does. Up to SMALLEST it has a scale, and a variable takes the largest or smallest of its groups'.
# After that it is a potential on its members' variances.
LARGEST, SMALLEST, OF_MAX, OF_SUM, OF_PRODUCT, SPRINGS = range(6)


class Mixture(NamedTuple):
    """log z_i is the variable's own part, if it has one, plus the scale it takes from its groups, if any."""

    role: int
    own_table: Floats  # empty if variables have no part of their own
    group_tables: Floats
    table_of: Indices  # for each group
    stiffness: float
    lowest: float
    highest: float
    member_starts: Indices
    members: Indices
    holder_starts: Indices
    holders: Indices


class Variances(NamedTuple):
    own: Floats
    z: Floats
    groups: Floats  # each group's log scale, or its log potential
    proposed: Floats  # this and the rest are room to work in
    moved_z: Floats
    moved_draw: Floats
    touched: Indices
    residual: Floats


def mixture_of(prior: ContinuousPrior, incidence: Incidence) -> Mixture:
    sizes, table_of = np.unique(incidence.members.sizes, return_inverse=True)
    role, own, tables = LARGEST, np.empty(0), [np.zeros_like(_NODES)]
    if isinstance(prior, ContinuousSetCover):
        # A scale is the reciprocal of a rate, so the max of rates is the smallest scale.
        role = SMALLEST if prior.combine == "max" else LARGEST
        own, tables = gamma_log_density(_NODES, prior.a), [gamma_log_density(np.log(prior.d) - _NODES, prior.b)]
    elif isinstance(prior, ContinuousGroupCounting):
        role = {"max": OF_MAX, "sum": OF_SUM, "product": OF_PRODUCT}[prior.combine]
        own, tables = _NODES, [prior.log_potential(_NODES)]
    elif isinstance(prior, ContinuousMarkovField):
        role, own = SPRINGS, gb2_log_density(_NODES, prior.a, prior.b, prior.d)
    elif isinstance(prior, ScaleMixture) and prior.structure:
        tables = [prior.log_density(_NODES, size) for size in sizes.tolist()]
    elif isinstance(prior, ScaleMixture):
        own = prior.log_density(_NODES)
    return Mixture(
        role=role,
        own_table=own,
        group_tables=np.array(tables),
        table_of=np.minimum(table_of, len(tables) - 1),
        stiffness=float(getattr(prior, "alpha", 0.0)),
        lowest=max(LOWEST, -prior.log_bound),
        highest=min(HIGHEST, prior.log_bound),
        member_starts=np.append(0, np.cumsum(incidence.members.sizes)),
        members=incidence.members.items,
        holder_starts=np.append(0, np.cumsum(incidence.degree)),
        holders=incidence.memberships.items,
    )


def scattered_variances(mixture: Mixture, n_rows: int, rng: np.random.Generator) -> Variances:
    n_variables, n_groups = len(mixture.holder_starts) - 1, len(mixture.table_of)
    z, moved_z, moved_draw = np.zeros((3, n_variables))
    return Variances(
        own=rng.uniform(-2, 2, n_variables) * (len(mixture.own_table) > 0),
        z=z,
        groups=rng.uniform(-2, 2, n_groups),
        proposed=np.full(n_groups, np.nan),
        moved_z=moved_z,
        moved_draw=moved_draw,
        touched=np.zeros(n_groups, dtype=np.intp),
        residual=np.zeros(n_rows),
    )
