"""The proximal points of the two group norms, by compiled block coordinate ascent on their duals.

With t the target, r_g = penalty · w_g the radius of group g, and s the step:

- For the sum of the groups' norms, β = t − s Σ ξ_g, where each dual vector ξ_g lies on its group and has ‖ξ_g‖ ≤ r_g.
  A sweep projects each ξ_g in turn onto its ball. On a tree, one sweep from the smallest group up is exact (Jenatton
  and others, 2011).
- For the latent norm, β_i = t_i z_i / (s + z_i), where z_i sums a multiplier λ_g ≥ 0 over the groups of i. A sweep
  takes a Newton step on each λ_g in turn, towards Σ_{i in g} (t_i / (s + z_i))² = r_g².

Group g is ``items[ends[g]:ends[g + 1]]``. Each function carries on from the dual variables in ``state``, and returns
the point together with how far its last sweep moved it.
"""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry


@entry
def sweep_overlapping(
    target: Floats, items: Indices, ends: Indices, radii: Floats, state: Floats, step: float, sweeps: int, tol: float
) -> tuple[Floats, float]:
    """``state`` holds the dual vectors ξ_g, laid end to end like ``items``."""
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
        if off[g]:
            for k in range(ends[g], ends[g + 1]):
                point[items[k]] = 0.0
    return point, moved


@entry
def sweep_latent(
    target: Floats, items: Indices, ends: Indices, radii: Floats, state: Floats, step: float, sweeps: int, tol: float
) -> tuple[Floats, float]:
    """``state`` holds the multipliers λ_g. They act as variances: β is a ridge estimate with prior variances z."""
    variance, moved = np.zeros(len(target)), 0.0
    for sweep in range(sweeps + 1):
        # Summed afresh, so that a variable whose groups are all off is exactly zero.
        variance[:] = 0.0
        for g in range(len(radii)):
            if state[g]:
                for k in range(ends[g], ends[g + 1]):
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
