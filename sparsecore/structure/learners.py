"""Run one of the two learners on a family of groups, or on each family of a search."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sparsecore.groups import Groups, Matching, Segments, match
from sparsecore.structure import active_set, sampling, variational
from sparsecore.structure.family import Estimate, Family
from sparsecore.structure.tasks import Tasks

ITERATIONS = {"variational": 2000, "sampling": 300}
MOST_CELLS = 50_000_000
_ROUNDS, _SEARCH_ITERATIONS = 3, 100

Learner = Callable[[Family, int], Iterator[Estimate]]


def sized_family(tasks: Tasks, members: Segments, tails: Any, noise: float | None, **regulariser: Any) -> Family:
    if len(tasks) * len(members) > MOST_CELLS:
        raise ValueError(f"{len(tasks):,} tasks times {len(members):,} groups passes the limit of {MOST_CELLS:,}.")
    return Family(tasks, members, tails, noise, **regulariser)


def run_learner(method: str, tol: float, rng: np.random.Generator, family: Family, budget: int) -> Iterator[Estimate]:
    group_vars, noise = family.first_group_vars(), family.first_noise()
    if method == "sampling":
        return sampling.stochastic_em(family, group_vars, noise, rng, n_sweeps=budget)
    return variational.ascend(family, group_vars, noise, max_iter=budget, tol=tol)


def search_groups(
    family_of: Callable[[Segments], Family], labels: Sequence[str], learn: Learner, budget: int
) -> Iterator[tuple[Matching, Family, Estimate]]:
    """Fit, drop the irrelevant groups, add unions of the rest, and fit again."""
    present: list[active_set.Group] = [(i,) for i in range(len(labels))]
    tried, coactivity, is_last = set(present), None, False
    for number in range(_ROUNDS + 2):
        present.sort(key=lambda group: (len(group), group))
        names = (" + ".join(labels[i] for i in group) for group in present)
        matched = match(Groups._named(zip(names, present, strict=True), len(labels)), len(labels))
        family = family_of(matched.incidence.members)
        for estimate in learn(family, budget if is_last else min(budget, _SEARCH_ITERATIONS)):
            yield matched, family, estimate
        if is_last:
            return
        # Only singletons leave the coefficients' sizes untied by the model itself.
        coactivity = coactivity or active_set.Coactivity(np.hstack(estimate.coef))
        present = active_set.relevant(family, estimate.group_vars)
        new = coactivity.unions(present, tried) if number < _ROUNDS else []
        present, tried, is_last = present + new, tried | set(new), not new
