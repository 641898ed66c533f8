"""Recovery problems with a known answer: y = Xβ + noise, with Gaussian X (eq. 18)."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask, Seed, spawnable
from sparsecore.catalogue.card import Card
from sparsecore.groups import Groups, Segments
from sparsecore.groups.cover import disjoint_parts
from sparsecore.groups.matching import covering

# §5.1: ten groups of ten, each sharing two variables with the next.
CHAIN = Groups([range(start, start + 10) for start in range(0, 73, 8)], 82)


@dataclass(frozen=True, eq=False)
class Problem:
    """A recovery problem with a known answer: y = X coef + noise.

    Attributes
    ----------
    groups : Groups
        The groups that a method is given.
    picked : ndarray of int
        The positions of the groups on which the signal was drawn.
    coef : ndarray of shape (n_variables,)
        The true coefficients.
    X : ndarray of shape (n_rows, n_variables)
        The design, with Gaussian entries.
    y : ndarray of shape (n_rows,)
        The measurements.
    noise_sd : float
        The standard deviation of the noise.
    slab_var : float
        The variance of a coefficient that is on.
    neighbours : Groups or None
        The edges for a Markov random field, where they are not the groups. Only a foreground problem has them.
    """

    groups: Groups
    picked: Indices
    coef: Floats
    X: Floats
    y: Floats
    noise_sd: float
    slab_var: float = 1.0
    neighbours: Groups | None = None

    def groups_for(self, card: Card) -> Groups:
        """The groups as this prior needs them: made disjoint, or the MRF's edges, or as they are."""
        if "tied" in card.prior.wiring:
            return _disjoint(self.groups)
        return self.neighbours if self.neighbours and "field" in card.prior.wiring else self.groups

    @property
    def groups_on(self) -> Mask:
        """For each group, whether it was picked."""
        return np.isin(np.arange(len(self.groups)), self.picked)

    @property
    def blocks(self) -> Segments:
        """The distinct groups, and one for each variable that is in none."""
        return _covering(self.groups).incidence.members

    def error(self, estimate: Floats) -> float:
        """The paper's recovery error.

        Parameters
        ----------
        estimate : ndarray of shape (n_variables,)
            An estimate of ``coef``.

        Returns
        -------
        float
            ‖estimate − coef‖ / ‖coef‖. It is 0 for a perfect estimate, and 1 for guessing zero.
        """
        return float(np.linalg.norm(estimate - self.coef) / np.linalg.norm(self.coef))


# Every fit to a problem asks for these, and on a large graph they are slow.
_disjoint, _covering = lru_cache(4)(disjoint_parts), lru_cache(4)(covering)


@dataclass(frozen=True)
class Signal:
    """The arguments of `signal_problem`, as a key for a cache."""

    groups: Groups = CHAIN
    n_rows: int = 50
    n_active: int = 2
    noise_sd: float = 1.0
    stray: float = 0.0
    mislabelled: float = 0.0
    correlation: float = 0.0

    def draw(self, random_state: Seed) -> Problem:
        return signal_problem(random_state=random_state, **vars(self))


def network_problem(
    edges: Groups, random_state: Seed, *, support: float = 0.25, measurements: float = 0.5, noise_sd: float = 1.0
) -> Problem:
    """Draw the problem of §5.3 of the set cover paper: a signal on the nodes of a graph.

    Edges are picked at random until they touch enough nodes, and those nodes get standard normal coefficients.

    Parameters
    ----------
    edges : Groups
        The graph, as ``Groups.from_graph`` gives it.
    random_state : int, Generator, RandomState or None
        The seed.
    support : float, default=0.25
        The share of the nodes that are on, above 0 and up to 1.
    measurements : float, default=0.5
        The number of measurements, as a share of the number of nodes.
    noise_sd : float, default=1.0
        The standard deviation of the noise.

    Returns
    -------
    Problem
        With ``X``, ``y``, ``coef``, ``groups`` and ``error(estimate)``.

    Examples
    --------
    >>> import networkx as nx
    >>> from sparsecore import Groups, experiments
    >>> experiments.network_problem(Groups.from_graph(nx.karate_club_graph()), random_state=0).X.shape
    (17, 34)
    """
    if not isinstance(edges, Groups) or not edges.n_features or not 0 < support <= 1:
        raise ValueError("Give the edges as Groups.from_graph(graph), and a support above 0 and up to 1.")
    rng = spawnable(random_state)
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


def signal_problem(
    groups: Groups | None = None,
    random_state: Seed = None,
    *,
    n_rows: int = 50,
    n_active: int = 2,
    noise_sd: float = 1.0,
    stray: float = 0.0,
    mislabelled: float = 0.0,
    correlation: float = 0.0,
) -> Problem:
    """Draw the problem of §5.1 of the set cover paper: a signal that fills a few groups.

    The last three arguments each break one assumption of the structured priors.

    Parameters
    ----------
    groups : Groups, list of lists or None, default=None
        Groups of positions. By default, the paper's chain of ten groups of ten, on 82 variables.
    random_state : int, Generator, RandomState or None, default=None
        The seed.
    n_rows : int, default=50
        The number of measurements.
    n_active : int, default=2
        How many groups are on. They are consecutive, and near the middle.
    noise_sd : float, default=1.0
        The standard deviation of the noise.
    stray : float, default=0.0
        The share of the active variables that move to random places outside their groups.
    mislabelled : float, default=0.0
        The share of the variables that swap places in the groups that the problem reports.
    correlation : float, default=0.0
        The correlation between neighbouring columns of X.

    Returns
    -------
    Problem
        With ``X``, ``y``, ``coef``, ``groups`` and ``error(estimate)``.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> problem = experiments.signal_problem(random_state=0)
    >>> model = sc.SparseRegressor(sc.SetCover(problem.groups), method="ep").fit(problem.X, problem.y)
    >>> problem.error(model.coef_) < 0.3
    True
    """
    groups = CHAIN if groups is None else groups
    if not (isinstance(groups, Groups) and groups.n_features):
        groups = Groups(groups, covering(Groups(groups)).incidence.n_variables)
    if not 1 <= n_active <= len(groups) or n_rows < 1:
        raise ValueError(f"n_active must be from 1 to {len(groups)}, and n_rows at least 1.")
    if not all(0 <= share <= 1 for share in (stray, mislabelled, correlation)):
        raise ValueError("stray, mislabelled and correlation must each be from 0 to 1.")
    rng, first = spawnable(random_state), max((len(groups) - n_active) // 2 - 1, 0)
    plain = _measured(groups, np.arange(first, first + n_active), n_rows, noise_sd, rng)
    if not (stray or mislabelled or correlation):
        return plain
    coef, X, labels = plain.coef.copy(), plain.X.copy(), np.arange(len(plain.coef))
    on, off = rng.permutation(np.flatnonzero(coef)), rng.permutation(np.flatnonzero(coef == 0))
    n_moved = min(round(stray * len(on)), len(off))
    coef[off[:n_moved]], coef[on[:n_moved]] = coef[on[:n_moved]], 0
    swapped = rng.permutation(labels)[: round(mislabelled * len(labels))]
    labels[swapped] = np.roll(swapped, 1)
    named = zip(groups.names, (labels[list(group)].tolist() for group in groups), strict=True)
    for column in range(1, len(coef)):
        X[:, column] = correlation * X[:, column - 1] + np.sqrt(1 - correlation**2) * X[:, column]
    y = X @ coef + (plain.y - plain.X @ plain.coef)
    return replace(plain, groups=Groups._named(named, len(coef)), coef=coef, X=X, y=y)
