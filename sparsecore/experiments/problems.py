"""Recovery problems with a known answer: y = Xβ + noise, with Gaussian X (eq. 18)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask, Seed
from sparsecore.groups import Groups, Segments
from sparsecore.groups.cover import disjoint_parts
from sparsecore.groups.matching import covering
from sparsecore.priors.base import Card

# §5.1: ten groups of ten, each sharing two variables with the next.
CHAIN = Groups([range(start, start + 10) for start in range(0, 73, 8)], 82)


@dataclass(frozen=True, eq=False)
class Problem:
    groups: Groups
    picked: Indices  # the groups whose union is the support
    coef: Floats
    X: Floats
    y: Floats
    noise_sd: float
    slab_var: float = 1.0
    neighbours: Groups | None = None  # the MRF's edges, if they are not the groups

    def groups_for(self, card: Card) -> Groups:
        if "tied" in card.prior.wiring:
            return _disjoint(self.groups)
        return self.neighbours if self.neighbours and "field" in card.prior.wiring else self.groups

    @property
    def groups_on(self) -> Mask:
        return np.isin(np.arange(len(self.groups)), self.picked)

    @property
    def blocks(self) -> Segments:
        """The distinct groups, and one for each variable that is in none."""
        return _blocks(self.groups)

    def error(self, estimate: Floats) -> float:
        """The paper's recovery error, ‖estimate − β‖ / ‖β‖."""
        return float(np.linalg.norm(estimate - self.coef) / np.linalg.norm(self.coef))


_disjoint = lru_cache(4)(disjoint_parts)


@lru_cache(4)
def _blocks(groups: Groups) -> Segments:
    return covering(groups).incidence.members


@dataclass(frozen=True)
class Signal:
    """A kind of problem. The defaults are §5.1, and the last three fields each break one of its assumptions."""

    groups: Groups = CHAIN
    n_rows: int = 50
    n_active: int = 2  # consecutive groups, near the middle
    noise_sd: float = 1.0
    stray: float = 0.0  # the share of the support that is moved off its groups
    mislabelled: float = 0.0  # the share of variables that change places in the groups that the methods are given
    correlation: float = 0.0  # between neighbouring columns of X

    def draw(self, random_state: Seed) -> Problem:
        rng, first = np.random.default_rng(random_state), max((len(self.groups) - self.n_active) // 2 - 1, 0)
        plain = _measured(self.groups, np.arange(first, first + self.n_active), self.n_rows, self.noise_sd, rng)
        if not (self.stray or self.mislabelled or self.correlation):
            return plain
        coef, X, labels = plain.coef.copy(), plain.X.copy(), np.arange(len(plain.coef))
        on, off = rng.permutation(np.flatnonzero(coef)), rng.permutation(np.flatnonzero(coef == 0))
        n_moved = min(round(self.stray * len(on)), len(off))
        coef[off[:n_moved]], coef[on[:n_moved]] = coef[on[:n_moved]], 0
        swapped = rng.permutation(labels)[: round(self.mislabelled * len(labels))]
        labels[swapped] = np.roll(swapped, 1)
        named = zip(self.groups.names, (labels[list(group)].tolist() for group in self.groups), strict=True)
        for column in range(1, len(coef)):
            X[:, column] = self.correlation * X[:, column - 1] + np.sqrt(1 - self.correlation**2) * X[:, column]
        y = X @ coef + (plain.y - plain.X @ plain.coef)
        return replace(plain, groups=Groups._named(named, len(coef)), coef=coef, X=X, y=y)


def chain_problem(random_state: Seed, n_rows: int = 50) -> Problem:
    """§5.1: the support is the fourth and fifth groups."""
    return Signal(n_rows=n_rows).draw(random_state)


def network_problem(
    edges: Groups,
    random_state: Seed,
    *,
    support: float = 0.25,
    measurements: float = 0.5,
    noise_sd: float = 1.0,
) -> Problem:
    """§5.3: pick edges at random until they touch a fraction ``support`` of the nodes."""
    if not isinstance(edges, Groups) or not edges.n_features or not 0 < support <= 1:
        raise ValueError("Give the edges as Groups.from_graph(graph), and a support above 0 and up to 1.")
    rng = np.random.default_rng(random_state)
    picked: list[int] = []
    touched: set[int] = set()
    for edge in rng.permutation(len(edges)).tolist():
        picked.append(edge)
        touched.update(edges[edge])
        if len(touched) >= int(support * edges.n_features):
            break
    return _measured(edges, np.array(picked), max(2, int(measurements * edges.n_features)), noise_sd, rng)


def _measured(groups: Groups, picked: Indices, n_rows: int, noise_sd: float, rng: np.random.Generator) -> Problem:
    assert groups.n_features
    # Separate streams, so that changing one control leaves the rest of the draw as it was.
    signal, design, noise = rng.spawn(3)
    on = np.isin(np.arange(groups.n_features), np.concatenate([groups[g] for g in picked.tolist()]))
    coef = np.where(on, signal.standard_normal(len(on)), 0.0)
    X = design.standard_normal((n_rows, len(on)))
    return Problem(groups, picked, coef, X, X @ coef + noise_sd * noise.standard_normal(n_rows), noise_sd)
