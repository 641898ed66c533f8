"""The compiled Metropolis moves behind the chains, for the three built-in coupled priors. Importing this loads numba.

Each function makes one pass over the given variables or groups, in every chain. Arrays have a column per chain, and
lists of lists are laid end to end, with an array of where each starts.
"""

import math
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.compiling import entry, helper
from sparsecore.inference.gibbs.metropolis import accepts
from sparsecore.shrinkage.chains.base import long_step

MAX, SUM, PRODUCT = range(3)
helper(long_step)


class Field(NamedTuple):
    """What the chains on log z share. ``shapes`` is (a, b, d) of the generalised beta density."""

    state: Floats
    squares: Floats  # y², or −1 where there is no observation
    free: Mask
    limit: float
    shapes: tuple[float, float, float]


@helper
def _log_likelihood(square: float, z: float) -> float:
    return -0.5 * (math.log(1 + z) + square / (1 + z)) if square >= 0 else 0.0


@entry
def sweep_rates(
    state: Indices,
    groups: Indices,
    rung: Indices,
    log_prior: Floats,
    tables: Floats,
    table_starts: Indices,
    tables_of: Indices,
    sharer_starts: Indices,
    sharers: Indices,
    sign: int,
    stride: float,
    rng: np.random.Generator,
) -> None:
    """Set cover. A table is (rung, rate), and is read at its sharers' largest rate, or their least if sign is −1."""
    rivals = np.empty(len(tables), np.intp)
    for group in groups:
        mine = tables_of[table_starts[group] : table_starts[group + 1]]
        for chain in range(state.shape[1]):
            for table in mine:
                rivals[table] = -len(log_prior)
                for other in sharers[sharer_starts[table] : sharer_starts[table + 1]]:
                    if other != group:
                        rivals[table] = max(rivals[table], sign * state[other, chain])
            current = -np.inf
            for attempt in range(4):  # the first only scores the present rate
                rate = state[group, chain] + (int(np.rint(long_step(rng.random()) * stride)) if attempt else 0)
                if 0 <= rate < len(log_prior):
                    proposed = log_prior[rate]
                    for table in mine:
                        proposed += tables[table, rung[chain], sign * max(sign * rate, rivals[table])]
                    if not attempt or accepts(proposed - current, rng):
                        state[group, chain], current = rate, proposed


@helper
def _combined(how: int, one: float, other: float) -> float:
    if how == SUM:
        return max(one, other) + math.log(1 + math.exp(-abs(one - other)))
    return max(one, other) if how == MAX else one + other


@helper
def _log_potential(log_u: float, a: float, b: float, log_d: float) -> float:
    scaled = log_u - log_d
    return (a - 1) * log_u - (a + b) * (scaled if scaled > 30 else math.log(1 + math.exp(scaled)))


@entry
def sweep_counting(
    field: Field,
    variables: Indices,
    group_starts: Indices,
    groups: Indices,
    member_starts: Indices,
    members: Indices,
    how: int,
    rng: np.random.Generator,
) -> None:
    """Group counting, by a random walk on each log z."""
    state, (a, b, _), log_d = field.state, field.shapes, math.log(field.shapes[2])
    rest, before, after = np.empty((3, len(member_starts)))
    for i in variables:
        mine = groups[group_starts[i] : group_starts[i + 1]]
        for chain in range(state.shape[1]):
            if not field.free[i, chain]:
                continue
            square, own = field.squares[i, chain], 0.0
            for g in mine:
                rest[g] = 0.0 if how == PRODUCT else -np.inf
                for j in members[member_starts[g] : member_starts[g + 1]]:
                    if j != i:
                        rest[g] = _combined(how, rest[g], state[j, chain])
            for attempt in range(3):  # the first only scores the present value
                old = state[i, chain]
                new = old + (long_step(rng.random()) if attempt else 0.0)
                if attempt and abs(new) >= field.limit:
                    continue
                proposed = new + (_log_likelihood(square, math.exp(new)) if square >= 0 else 0.0)
                log_ratio = proposed - own
                for g in mine:
                    is_unseen = attempt > 0 and how == MAX and max(old, new) <= rest[g]
                    after[g] = before[g] if is_unseen else _log_potential(_combined(how, rest[g], new), a, b, log_d)
                    log_ratio += after[g] - before[g]
                if not attempt or accepts(log_ratio, rng):
                    state[i, chain], own = new, proposed
                    for g in mine:
                        before[g] = after[g]


@helper
def _log_own(shapes: tuple[float, float, float], square: float, z: float, log_z: float) -> float:
    """A variable's own density per unit of z, with its likelihood."""
    a, b, d = shapes
    return (a - 1) * log_z - (a + b) * math.log(1 + z / d) + _log_likelihood(square, z)


@entry
def sweep_springs(
    field: Field,
    variables: Indices,
    springs: Floats,
    component_starts: Indices,
    components: Indices,
    n_sweeps: int,
    rng: np.random.Generator,
) -> None:
    """The Markov field. A walk in log z would hardly move once z is many spring widths, so there are moves in z too."""
    state, squares, free, shapes, limit = field.state, field.squares, field.free, field.shapes, field.limit
    z, own, moved, moved_log, moved_own = np.empty((5, len(state)))
    strengths = springs.sum(axis=1)
    for chain in range(state.shape[1]):
        for i in range(len(z)):
            z[i] = math.exp(state[i, chain])
        for i in variables:
            own[i] = _log_own(shapes, squares[i, chain], z[i], state[i, chain])
        for _ in range(n_sweeps):
            for i in variables:
                if not free[i, chain]:
                    continue
                # Given the rest, the springs on a variable amount to exp(−strength (z − centre)²).
                strength, centre = strengths[i], 0.0
                for j in range(len(z)):
                    centre += springs[i, j] * z[j]
                centre /= max(strength, 1e-300)
                for is_walk in (True, False):
                    if is_walk:
                        log_new = state[i, chain] + long_step(rng.random())
                        new = math.exp(log_new)
                        log_ratio = log_new - state[i, chain] + strength * (z[i] - new) * (z[i] + new - 2 * centre)
                    else:
                        # A draw from that Gaussian. Overshooting its centre carries a change along the groups much
                        # faster than diffusion does.
                        overshoot = 0.9 if rng.random() < 0.7 else 0.0
                        spread = math.sqrt((1 - overshoot**2) / (2 * strength))
                        new = centre + overshoot * (centre - z[i]) + spread * rng.standard_normal()
                        log_new, log_ratio = math.log(new) if new > 0 else np.inf, 0.0
                    if abs(log_new) < limit:
                        proposed = _log_own(shapes, squares[i, chain], new, log_new)
                        if accepts(log_ratio + proposed - own[i], rng):
                            z[i], state[i, chain], own[i] = new, log_new, proposed

            # Springs do not resist a common shift, which one variable at a time would take for ever to make. Nor can
            # single steps quickly raise or flatten a hill, so all that is free is also stretched together.
            for move in range(2 * (len(component_starts) - 1)):
                joined = components[component_starts[move // 2] : component_starts[move // 2 + 1]]
                is_shift, lowest, is_pinned = move % 2 == 0, np.inf, False
                for i in joined:
                    lowest, is_pinned = min(lowest, z[i]), is_pinned or not free[i, chain]
                if is_shift and is_pinned:
                    continue
                stretch = (0.3 if is_shift else 0.05) * long_step(rng.random())
                growth, log_ratio = math.expm1(stretch), stretch if is_shift else 0.0
                for i in joined:
                    moved[i], moved_log[i], moved_own[i] = z[i], state[i, chain], own[i]
                    if free[i, chain]:
                        moved[i] += growth * (lowest if is_shift else z[i])
                        moved_log[i] = math.log(moved[i]) if is_shift else moved_log[i] + stretch
                        moved_own[i] = _log_own(shapes, squares[i, chain], moved[i], moved_log[i])
                        log_ratio += moved_own[i] - own[i] + (0.0 if is_shift else stretch)
                        log_ratio -= 0.0 if abs(moved_log[i]) < limit else np.inf
                for i in joined[: 0 if is_shift else len(joined)]:
                    for j in joined:
                        log_ratio += 0.5 * springs[i, j] * ((z[i] - z[j]) ** 2 - (moved[i] - moved[j]) ** 2)
                if accepts(log_ratio, rng):
                    for i in joined:
                        z[i], state[i, chain], own[i] = moved[i], moved_log[i], moved_own[i]
