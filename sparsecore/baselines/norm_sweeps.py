"""The proximal steps of the two group norms, by compiled sweeps over their duals.

Each takes the groups as flat arrays, carries on from the ``state`` that it is given, and returns the point
together with how far its last sweep moved it.
"""

from __future__ import annotations

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry


@entry
def sweep_overlapping(
    target: Floats, items: Indices, ends: Indices, radii: Floats, state: Floats, step: float, sweeps: int, tol: float
) -> tuple[Floats, float]:
    """``state`` is each group's pull on each of its members, held within a ball of the group's radius."""
    point, off, moved = target.copy(), np.zeros(len(radii), np.bool_), 0.0
    for k in range(len(items)):
        point[items[k]] -= step * state[k]
    for _ in range(sweeps):
        moved = 0.0
        for g in range(len(radii)):
            square = 0.0
            for k in range(ends[g], ends[g + 1]):
                square += (point[items[k]] + step * state[k]) ** 2
            off[g] = square <= (step * radii[g]) ** 2
            share = 1 / step if off[g] else radii[g] / np.sqrt(square)
            for k in range(ends[g], ends[g + 1]):
                change = share * (point[items[k]] + step * state[k]) - state[k]
                state[k] += change
                point[items[k]] -= step * change
                moved = max(moved, step * abs(change))
        if moved <= tol:
            break
    for g in range(len(radii)):
        for k in range(ends[g], ends[g + 1] if off[g] else 0):
            point[items[k]] = 0.0
    return point, moved


@entry
def sweep_latent(
    target: Floats, items: Indices, ends: Indices, radii: Floats, state: Floats, step: float, sweeps: int, tol: float
) -> tuple[Floats, float]:
    """``state`` is a variance per group. A variable's variance is the sum over its groups, as in ridge regression."""
    variance, moved = np.zeros(len(target)), 0.0
    for sweep in range(sweeps + 1):
        # Summed afresh, so that a variable whose groups are all off is exactly zero.
        variance[:] = 0.0
        for g in range(len(radii)):
            for k in range(ends[g], ends[g + 1] if state[g] else 0):
                variance[items[k]] += state[g]
        if sweep == sweeps or (sweep and moved <= tol):
            break
        moved = 0.0
        for g in range(len(radii)):
            square, slope = 0.0, 0.0
            for k in range(ends[g], ends[g + 1]):
                inverse = 1 / (step + variance[items[k]])
                square += (target[items[k]] * inverse) ** 2
                slope += (target[items[k]] * inverse) ** 2 * inverse
            # Newton's step on 1/√square, which is nearly linear in the group's variance.
            change = max((np.sqrt(square) / radii[g] - 1) * square / slope, -state[g]) if slope else -state[g]
            if change:
                state[g] += change
                moved = max(moved, step * abs(change) * slope / np.sqrt(square) if slope else 0.0)
                for k in range(ends[g], ends[g + 1]):
                    variance[items[k]] += change
    return target * variance / (step + variance), moved
