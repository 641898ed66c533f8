"""From posterior probabilities and draws to decisions: a list of discoveries, and credible sets.

The expected false discovery rate of a list is the mean of 1 − P(on) over it (Newton and others, 2004).

A credible set holds at least one member that is on, with a stated probability, and its members all correlate (Wang,
Sarkar, Carbonetto and Stephens, 2020). Finding the smallest is a set cover problem over the draws, so the search is
greedy: grow a set from the likeliest free member, drop whoever is not needed, and remove the set from the pool.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.pickling import PickledByPublicName

MOST_CANDIDATES = 2000
_WORTH_A_RIVAL = 0.02  # a probability
_ROUNDING = 1e-6
_OFTEN = 20  # draws


@dataclass(frozen=True)
class CredibleSet(PickledByPublicName):
    """Variables, or groups, of which at least one is on. The data cannot say which.

    Attributes
    ----------
    members : tuple of int
        Their positions, in increasing order.
    names : tuple of str
        Their names, in the same order.
    probability : float
        The posterior probability that at least one is on.
    """

    members: tuple[int, ...]
    names: tuple[str, ...]
    probability: float


class Candidates(NamedTuple):
    """The variables or groups that some draw has on, likeliest first. It holds no row of the data."""

    positions: Indices
    inclusion: Floats
    on: Mask  # a row per draw
    correlation: Floats  # absolute


class Found(NamedTuple):
    members: list[int]
    probability: float


def is_of_groups(of: str) -> bool:
    if of not in ("variables", "groups"):
        raise ValueError(f"of must be 'variables' or 'groups', not {of!r}.")
    return of == "groups"


def discoveries(inclusion: Floats, fdr: float) -> Indices:
    """The longest list, likeliest first, whose expected false discovery rate is at most ``fdr``.

    Sure entries would leave room for ones that are surely false, so none is listed that is more likely off than on.
    """
    if not 0 <= fdr < 1:
        raise ValueError(f"fdr must be at least 0 and under 1, not {fdr}.")
    order = np.argsort(-inclusion, kind="stable")[: np.count_nonzero(inclusion >= 0.5)]
    false_share = np.cumsum(1 - inclusion[order]) / np.arange(1, len(order) + 1)
    return order[: np.count_nonzero(false_share <= fdr + 1e-12)]


def likeliest(inclusion: Floats, eligible: Mask) -> Indices:
    order = np.argsort(-inclusion.round(10), kind="stable")  # exact twins keep their order
    return order[eligible[order]][:MOST_CANDIDATES]


def unit_length(columns: Floats) -> Floats:
    """Columns whose products are their correlations. A constant one correlates with nothing."""
    centred = columns - columns.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1.0)
    return centred.astype(np.float32)


def candidates(positions: Indices, inclusion: Floats, on: Mask, columns: Floats) -> Candidates:
    """``columns`` has one for each of ``positions``, by which their correlation is judged."""
    unit = unit_length(columns)
    return Candidates(positions, inclusion[positions], on[:, positions], np.abs(unit.T @ unit))


def closest_rival(X: Floats, inclusion: Floats) -> float:
    """The largest absolute correlation between a variable that may well be on and any other."""
    unit, chosen = unit_length(X), likeliest(inclusion, inclusion > _WORTH_A_RIVAL)
    correlation = unit[:, chosen].T @ unit
    correlation[np.arange(len(chosen)), chosen] = 0
    return float(np.abs(correlation).max(initial=0))


def credible_sets(pool: Candidates, coverage: float, min_correlation: float) -> list[Found]:
    """Disjoint sets, with members as positions among all the variables or groups."""
    alike = pool.correlation >= min_correlation - _ROUNDING
    free = pool.inclusion < coverage
    found = [Found([each], float(pool.inclusion[each])) for each in np.flatnonzero(~free).tolist()]
    untried = free.copy()
    while untried.any():
        first = int(untried.argmax())
        grown = [_grow(pool, first, free, alike, coverage, by_rivalry=each) for each in (True, False)]
        if reached := [_prune(pool, each, coverage) for each in grown if _probability(pool, each) >= coverage]:
            best = min(reached, key=len)
            found.append(Found(best, _probability(pool, best)))
            free[best] = untried[best] = False
        else:
            untried[grown[0]] = False
    return [Found(sorted(pool.positions[each.members].tolist()), each.probability) for each in found]


def _probability(pool: Candidates, members: list[int]) -> float:
    """P(any is on), as the lower of two estimates, because a search flatters the one that it climbs.

    One counts the draws. The other is Σ P(i on) E[1 / number on | i on], which uses the more precise marginals.
    No search is needed to cover every draw with members that are each often on, so then the count stands.
    """
    on = pool.on[:, members]
    n_on = on.sum(axis=1)
    if n_on.all() and on.sum(axis=0).min() >= _OFTEN:
        return 1.0
    credit = (1 / np.maximum(n_on, 1)) @ on / np.maximum(on.sum(axis=0), 1)
    return float(min(np.mean(n_on > 0), pool.inclusion[members] @ credit))


def _grow(pool: Candidates, first: int, free: Mask, alike: Mask, coverage: float, *, by_rivalry: bool) -> list[int]:
    """Add whoever covers the most draws, until the set is likely enough or nobody is left.

    ``by_rivalry`` counts only what a newcomer covers beyond chance. That favours another reading of the same effect
    over a second effect nearby, and so keeps two effects in one correlated block apart.
    """
    members, missed = [first], ~pool.on[:, first]
    others = np.flatnonzero(free & alike[first] & (np.arange(len(free)) != first))
    if pool.inclusion[first] + pool.inclusion[others].sum() < coverage:
        return members
    counts = np.maximum(pool.on[:, others].sum(axis=0), 1)
    while len(others) and (missed.mean() > 1 - coverage + _ROUNDING or _probability(pool, members) < coverage):
        new_share = pool.on[missed][:, others].sum(axis=0) / counts
        if not new_share.any():
            break
        gain = pool.inclusion[others] * (new_share - (missed.mean() if by_rivalry else 0))
        best = int(others[np.where(new_share > 0, gain, -np.inf).argmax()])
        members.append(best)
        missed &= ~pool.on[:, best]
        kept = alike[best, others] & (others != best)
        others, counts = others[kept], counts[kept]
    return members


def _prune(pool: Candidates, members: list[int], coverage: float) -> list[int]:
    """Drop the members that are not needed, the least likely first."""
    for each in sorted(members, reverse=True):
        rest = [other for other in members if other != each]
        if rest and _probability(pool, rest) >= coverage:
            members = rest
    return members
