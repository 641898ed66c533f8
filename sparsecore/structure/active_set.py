"""Which groups to try when none are given: unions of relevant ones that are large in the same tasks.

The members of a group share one scale in each task, so the sizes of their coefficients are correlated across tasks.
The union of two sets is proposed when the mean rank correlation between them is above 3.5 / √(tasks · m), where m is
the size of the smaller. The talk names this "active set" search but gives no details, so the rule is our own.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from sparsecore.arrays import Floats
from sparsecore.structure.family import Family

Group = tuple[int, ...]

MOST_VARIABLES = 256
_MOST_PAIRED, _MOST_NEW, _STANDARD_ERRORS = 12, 64, 3.5
_RELEVANT_SHARE = 0.05


class Coactivity:
    """Rank correlations between the sizes of the most relevant coefficients. ``coef`` is (variables, tasks)."""

    def __init__(self, coef: Floats) -> None:
        power = np.mean(coef**2, axis=1)
        chosen = np.sort(np.argsort(-power, kind="stable")[:MOST_VARIABLES])
        self.variables = chosen[np.ptp(np.abs(coef[chosen]), axis=1) > 0]
        # A shared scale shows mostly in the largest values, so the top ranks count for most.
        scores = np.log(rankdata(-np.abs(coef[self.variables]), axis=1) / coef.shape[1]) ** 2
        self.correlation = np.corrcoef(scores) if len(scores) > 1 else np.eye(len(scores))
        self.chance = _STANDARD_ERRORS / np.sqrt(coef.shape[1])

    def _between(self, one: set[int], other: set[int]) -> float:
        """The mean correlation across two sets, less what chance gives."""
        rows, columns = (np.isin(self.variables, list(each)) for each in (one, other))
        block = self.correlation[np.ix_(rows, columns)]
        return float(block.mean() - self.chance / np.sqrt(min(block.shape))) if block.size else -1.0

    def unions(self, ranked: Sequence[Group], tried: set[Group]) -> list[Group]:
        """New groups, the most promising first. ``ranked`` are the present ones, the most relevant first."""
        if len(self.variables) < 2:
            return []
        pairs = list(combinations(map(set, ranked[:_MOST_PAIRED]), 2)) if max(map(len, ranked)) > 1 else []
        clusters = [{each} for each in self.variables.tolist()]
        for one, other, *_ in linkage(squareform(1 - self.correlation, checks=False).clip(0), "average").astype(int):
            pairs.append((clusters[one], clusters[other]))
            clusters.append(clusters[one] | clusters[other])
        # Clusters never overlap, but the companions of two variables may.
        for variable, row in zip(self.variables.tolist(), self.correlation, strict=True):
            pairs.append(({variable}, set(self.variables[row > self.chance].tolist()) - {variable}))
        margins = {tuple(sorted(one | other)): self._between(one - other, other - one) for one, other in pairs}
        new = [group for group, margin in margins.items() if margin > 0 and group not in tried]
        return sorted(new, key=lambda group: -margins[group])[:_MOST_NEW]


def relevant(family: Family, group_vars: Floats) -> list[Group]:
    """The singletons, and the groups that give a fair share of some member's variance, the most relevant first."""
    smallest = _RELEVANT_SHARE * family.quietest_member_var(group_vars)
    kept = (family.sizes == 1) | (family.mean_scale * group_vars > smallest)
    order = np.argsort(-family.signal_var(group_vars), kind="stable")
    return [tuple(family.members[index].tolist()) for index in order if kept[index]]
