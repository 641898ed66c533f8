"""Scores with a known truth: modules planted on a graph, or sets among sets. And the plain tests to set beside them."""

from collections.abc import Hashable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtr
from scipy.stats import false_discovery_control, zscore

from sparsecore.arrays import Floats, Indices, Mask, Seed
from sparsecore.groups import Groups
from sparsecore.inference.z_scores import z_of_t

_CORRELATION = 0.15  # between the genes of a family, in the simulated table


@dataclass(frozen=True, eq=False)
class Planted:
    """Simulated scores, as :func:`planted_scores` returns them.

    Attributes
    ----------
    scores : Series or DataFrame
        A z-score for each node, by name, or a table with a row for each sample.
    groups : Groups
        The edges or the sets, by name.
    on : ndarray of bool
        Which nodes are truly on.
    groups_on : ndarray of bool
        Which sets were planted, or which edges join two nodes that are on.
    condition : ndarray of str, or None
        Each sample's class, if ``scores`` is a table of samples.
    """

    scores: pd.Series | pd.DataFrame
    groups: Groups
    on: Mask
    groups_on: Mask
    condition: np.ndarray | None = None


def grown_module(graph: nx.Graph, size: int, rng: np.random.Generator) -> set[Hashable]:
    """From a random node, by adding random neighbours. The set cover prior does not make modules this way."""
    starts = [node for node in graph if graph.degree(node) > 1]
    module = [starts[rng.integers(len(starts))]]
    while len(module) < size and (
        border := list(dict.fromkeys(n for each in module for n in graph[each] if n not in module))
    ):
        module.append(border[rng.integers(len(border))])
    return set(module)


def on_graph(
    graph: nx.Graph, n_modules: int, size: int, strength: float, rng: np.random.Generator, *, both_ways: bool = False
) -> Planted:
    """Every module is up, or with ``both_ways`` every other one is down."""
    shift = pd.Series(0.0, list(graph))
    for number in range(n_modules):
        shift[shift.index.isin(grown_module(graph, size, rng))] = -strength if both_ways and number % 2 else strength
    groups, on = Groups.from_graph(graph, by_name=True), set(shift.index[shift != 0])
    groups_on = np.array([set(edge) <= on for edge in groups])
    return Planted(shift + rng.standard_normal(len(shift)), groups, shift.to_numpy() != 0, groups_on)


def in_sets(groups: Groups, n_sets: int, within: float, strength: float, rng: np.random.Generator) -> Planted:
    """A share ``within`` of each planted set is on, and one in a hundred of all the rest."""
    names = pd.Index(dict.fromkeys(member for group in groups for member in group))
    groups_on = np.isin(np.arange(len(groups)), rng.choice(len(groups), n_sets, replace=False))
    is_covered = names.isin([member for g in np.flatnonzero(groups_on) for member in groups[int(g)]])
    on = rng.random(len(names)) < np.where(is_covered, within, 0.01)
    shift = np.where(on, strength * rng.choice([-1, 1], len(names)), 0)
    return Planted(pd.Series(shift + rng.standard_normal(len(names)), names), groups, on, groups_on)


def _families(rng: np.random.Generator) -> Groups:
    """Twenty families of five sets. Relatives share about half of their members, as pathways often do."""
    genes, sets = np.array([f"gene {number}" for number in range(1, 1501)]), {}
    for letter, pool in zip("ABCDEFGHIJKLMNOPQRST", genes.reshape(20, -1), strict=True):
        for number in range(1, 6):
            sets[f"Set {letter}{number}"] = [*rng.choice(pool, 40, replace=False), *rng.choice(genes, 5)]
    return Groups(sets)


def _in_samples(groups: Groups, strength: float, rng: np.random.Generator) -> Planted:
    """Each family of genes shares a part of its noise. In three sets, 70% of the genes differ, all one way."""
    genes, treated = pd.Index([f"gene {number}" for number in range(1, 1501)]), np.arange(24) >= 12
    shared = rng.standard_normal((len(treated), 20)).repeat(len(genes) // 20, axis=1)
    noise = np.sqrt(_CORRELATION) * shared + np.sqrt(1 - _CORRELATION) * rng.standard_normal(shared.shape)
    shift, picked = np.zeros(len(genes)), 5 * rng.choice(20, 3, replace=False) + rng.integers(5, size=3)
    for group, sign in zip(picked.tolist(), (1, -1, 1), strict=True):
        shift[genes.isin(groups[group]) & (rng.random(len(genes)) < 0.7)] = sign
    table = pd.DataFrame(noise + np.outer(treated, shift * strength * np.sqrt(4 / len(treated))), columns=genes)
    return Planted(
        table, groups, shift != 0, np.isin(np.arange(len(groups)), picked), np.where(treated, "treated", "control")
    )


def planted_scores(
    example: str = "network", strength: float = 2.5, *, shuffled: bool = False, random_state: Seed = None
) -> Planted:
    """Simulate z-scores whose truth is known, to try `sparsecore.discover` on.

    Parameters
    ----------
    example : {"network", "sets", "table"}, default="network"
        Three connected modules of 16 on a graph of 600 nearby points, or three among 100 overlapping sets. The
        table has 24 samples of those sets' genes, and related genes rise and fall together from sample to sample.
    strength : float, default=2.5
        How far the z-score of a node that is on lies from zero, on average. At 0 nothing is on.
    shuffled : bool, default=False
        Whether to deal the scores out to the nodes afresh, so that the groups say nothing about them.
    random_state : int, Generator or None, default=None
        The seed.

    Returns
    -------
    Planted
        The ``scores`` and ``groups``, with the truth as ``on`` and ``groups_on``.
    """
    if example not in ("network", "sets", "table"):
        raise ValueError(f"example must be 'network', 'sets' or 'table', not {example!r}.")
    rng = np.random.default_rng(random_state)
    if example == "table":
        planted = _in_samples(_families(rng), strength, rng)
    elif example == "sets":
        planted = in_sets(_families(rng), 3, 0.7, strength, rng)
    else:
        graph = nx.random_geometric_graph(600, 0.055, pos=dict(enumerate(rng.random((600, 2)))))
        planted = on_graph(nx.relabel_nodes(graph, lambda node: f"n{node + 1}"), 3, 16, strength, rng, both_ways=True)
    order = rng.permutation(len(planted.on)) if shuffled else np.arange(len(planted.on))
    scores, is_real = planted.scores.T.iloc[order].set_axis(planted.scores.T.index).T, bool(strength)
    return Planted(
        scores,
        planted.groups,
        planted.on[order] & is_real,
        planted.groups_on & (is_real and not shuffled),
        planted.condition,
    )


def benjamini_hochberg(p_values: Floats, fdr: float) -> Indices:
    """The positions that are selected. A missing p-value is not a test."""
    tested = np.flatnonzero(~np.isnan(p_values))
    return tested[false_discovery_control(p_values[tested]) <= fdr]


def t_test_scores(values: Floats, in_second: Mask) -> Floats:
    """Each column's z-score by the plain t test."""
    varies, z = np.ptp(values, axis=0) > 0, np.full(values.shape[1], np.nan)
    first, second = values[~in_second][:, varies], values[in_second][:, varies]
    variance = (len(first) * first.var(axis=0) + len(second) * second.var(axis=0)) / (len(values) - 2)
    t = (second.mean(axis=0) - first.mean(axis=0)) / np.sqrt(variance * (1 / len(first) + 1 / len(second)) + 1e-300)
    z[varies] = z_of_t(t, len(values) - 2, "t").clip(-37, 37)
    return z


def as_if_independent(z: Floats, holds: csr_array) -> Floats:
    """The p-value of each set's mean score, taking its genes as independent (Kim and Volsky, 2005)."""
    standard, sizes = np.nan_to_num(zscore(z, nan_policy="omit")), holds @ ~np.isnan(z)
    return two_sided(holds @ standard / np.sqrt(np.maximum(sizes, 1)))


def two_sided(z: Floats) -> Floats:
    return 2 * ndtr(-np.abs(z))


def power_and_false_share(selected: Indices, on: Mask) -> tuple[float, float]:
    return float(on[selected].sum() / max(on.sum(), 1)), float((~on[selected]).sum() / max(len(selected), 1))
