"""A continuous prior as flat arrays and tables of log densities, which is what the compiled moves take.

The prior gives its ``Terms`` as Python functions. They are tabulated here on a fine grid and interpolated in the
moves, so a new prior needs no compiling.
"""

from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import helper
from sparsecore.groups import Incidence
from sparsecore.priors.variances.terms import Coupling, Terms

# Log variances stay in this range: below it a coefficient is nothing, and above it the data would be rounded away.
LOWEST, HIGHEST, _STEP = -80.0, 35.0, 0.02
_NODES = np.arange(LOWEST, HIGHEST + _STEP, _STEP)


class TabulatedPrior(NamedTuple):
    """log z_i is the variable's own part, if it has one, plus the log scale it takes from its groups, if any."""

    coupling: int
    groups_have_scales: bool  # or else they are potentials on their members' variances
    own_table: Floats  # empty if variables have no part of their own
    group_tables: Floats  # a row for each size of group
    table_of: Indices  # each group's row
    strength: float
    lowest: float  # the limits on an own part and on a log scale
    highest: float
    member_starts: Indices
    members: Indices
    membership_starts: Indices
    memberships: Indices  # for each variable, its groups


class VarianceState(NamedTuple):
    own: Floats  # each variable's own part of log z
    z: Floats
    groups: Floats  # each group's log scale, or its log potential
    residual: Floats  # y − Xβ
    proposed_potentials: Floats  # NaN for a group that the move has not touched. This and the rest are room to work in
    touched: Indices
    work_z: Floats
    work_beta: Floats


def tabulated(terms: Terms, log_bound: float, incidence: Incidence) -> TabulatedPrior:
    sizes, table_of = np.unique(incidence.members.sizes, return_inverse=True)
    tables = [terms.group(_NODES, size) if terms.group else np.zeros_like(_NODES) for size in sizes.tolist()]
    return TabulatedPrior(
        coupling=int(terms.coupling),
        groups_have_scales=terms.coupling in (Coupling.LARGEST_SCALE, Coupling.SMALLEST_SCALE),
        own_table=terms.own(_NODES) if terms.own else np.empty(0),
        group_tables=np.reshape(tables, (-1, len(_NODES))),
        table_of=table_of,
        strength=float(terms.strength),
        lowest=max(LOWEST, -log_bound),
        highest=min(HIGHEST, log_bound),
        member_starts=incidence.members.bounds,
        members=incidence.members.items,
        membership_starts=incidence.membership_bounds,
        memberships=incidence.memberships.items,
    )


@helper
def interpolated(table: Floats, at: float) -> float:
    """Linear between the nodes, and beyond the ends."""
    place = (at - LOWEST) / _STEP
    node = min(max(int(place), 0), len(table) - 2)
    return table[node] + (place - node) * (table[node + 1] - table[node])


def scattered_variances(prior: TabulatedPrior, n_rows: int, rng: np.random.Generator) -> VarianceState:
    """A random start, so that chains differ."""
    n_variables, n_groups = len(prior.membership_starts) - 1, len(prior.table_of)
    own, (z, work_z, work_beta) = rng.uniform(-2, 2, n_variables), np.zeros((3, n_variables))
    return VarianceState(
        own=own if len(prior.own_table) else np.zeros(n_variables),
        z=z,
        groups=rng.uniform(-2, 2, n_groups),
        residual=np.zeros(n_rows),
        proposed_potentials=np.full(n_groups, np.nan),
        touched=np.zeros(n_groups, dtype=np.intp),
        work_z=work_z,
        work_beta=work_beta,
    )
