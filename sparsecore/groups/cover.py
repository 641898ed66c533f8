"""Covering variables with groups: by the fewest, or by parts that do not overlap.

The paper's eq. 10 is the set cover problem: minimise Σ u_g, where each variable of the support must have a group
with u_g = 1. It is solved here greedily, and exactly as an integer programme.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from sparsecore.groups.groups import Groups


@dataclass(frozen=True)
class Cover:
    groups: tuple[int, ...]
    proven: bool  # whether no smaller cover exists


def greedy_cover(groups: Groups, support: Collection[int]) -> Cover:
    """Keep taking the group that covers most of what is left."""
    left, chosen = set(support), []
    while left:
        n_covered = [len(left.intersection(group)) for group in groups]
        if not max(n_covered):
            raise ValueError("Part of the support is in no group, so it has no cover.")
        chosen.append(int(np.argmax(n_covered)))
        left -= set(groups[chosen[-1]])
    return Cover(tuple(sorted(chosen)), len(chosen) <= 1)


def smallest_cover(groups: Groups, support: Collection[int], seconds: float = 2.0) -> Cover:
    """An integer programme. The problem is NP-hard, so past the time limit this is the best found."""
    greedy = greedy_cover(groups, support)
    if greedy.proven:
        return greedy
    holds = np.array([[i in group for group in groups] for i in support], dtype=float)
    ones = np.ones(len(groups))
    result = milp(
        ones,
        constraints=LinearConstraint(holds, lb=1),
        integrality=ones,
        bounds=Bounds(0, 1),
        options={"time_limit": seconds},
    )
    if result.x is None or round(result.fun) > len(greedy.groups):
        return greedy
    return Cover(tuple(np.flatnonzero(result.x > 0.5).tolist()), result.status == 0)


def disjoint_parts(groups: Groups) -> Groups:
    """Each group keeps the members that no earlier one took, large remainders first. Patches become tiles."""
    ordered = sorted(zip(groups.names, groups.members, strict=True), key=lambda each: -len(each[1]))
    taken: set[int] = set()
    parts = []
    for smallest_share in (1.0, 0.6, 0.4, 0.2, 0.0):
        for name, members in ordered:
            left = [i for i in members if i not in taken]
            if left and len(left) >= smallest_share * len(ordered[0][1]):
                parts.append((name, left))
                taken.update(left)
    return Groups._named(parts, groups.n_features)
