"""Nodes on a graph that are off, up or down, and tend to be as their neighbours are.

A node copies the state of one of its neighbours with some chance, and otherwise takes one by itself. So its prior
follows the share of its neighbours that are up or down. A hub gains nothing from their number, and neighbours that are
joined to each other are not counted as independent witnesses. An edge between nodes of high degree is copied less.

Each node hears what its neighbours would believe without it, as in belief propagation. The strength of the copying is
the one that best predicts each score from the others.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Callback, Floats, Indices, Mask, Progress
from sparsecore.discovery.fitting import MOST_ITERATIONS, TOLERANCE, ScoreFit
from sparsecore.discovery.likelihoods import ScoreMixture
from sparsecore.groups.incidence import Segments
from sparsecore.priors.binary import RatePrior

_IMAGINED = 8  # nodes that are on, which draw the rate of each class of degrees towards the common one
_STRENGTHS = 0, 0.1, 0.2, 0.35, 0.55, 0.8, 1.1, 1.5
_MOST_COPYING, _MOST_IF_CORRELATED = 0.95, 0.5  # over all of a node's neighbours
_STEP = 0.8


class _Graph(NamedTuple):
    edges: Indices
    classes: Indices  # of nodes with like degree
    is_scored: Mask
    most_copying: float = _MOST_COPYING


def fit_neighbours(
    alone: ScoreFit, is_scored: Mask, groups: Segments, may_correlate: bool, progress: Progress
) -> ScoreFit:
    """Each group is an edge, or a single node. The gain is over a fit that knows each node's degree."""
    is_edge = groups.sizes == 2
    edges = groups.items[is_edge[groups.owner]].reshape(-1, 2)
    degrees = np.bincount(edges.ravel(), minlength=len(is_scored))
    graph = _Graph(edges, np.log2(1 + degrees).astype(int), is_scored)
    weights = 1 / np.sqrt(degrees[edges].max(axis=1) * np.sqrt(degrees[edges].min(axis=1)))
    best = _best_strength(alone, graph, weights, progress)
    if may_correlate and _are_correlated(best, graph):
        # A complex whose genes move together by chance would otherwise vouch for itself.
        best = _best_strength(alone, graph._replace(most_copying=_MOST_IF_CORRELATED), weights, progress)
    groups_on = best.inclusion[groups.items[groups.starts]]
    groups_on[is_edge] = best.group_inclusion
    return replace(best, group_inclusion=groups_on)


def _best_strength(alone: ScoreFit, graph: _Graph, weights: Floats, progress: Progress) -> ScoreFit:
    fits: list[ScoreFit] = []
    for number, strength in enumerate(_STRENGTHS):
        fit = _fit(fits[-1] if fits else alone, graph, strength * weights, partial(progress, number / len(_STRENGTHS)))
        if number > 1 and (not fit.converged or fit.log_score < fits[-1].log_score):
            break
        fits.append(fit)
    return replace(fits[-1], log_score=alone.log_score + fits[-1].log_score - fits[0].log_score)


def _are_correlated(fit: ScoreFit, graph: _Graph) -> bool:
    """Whether the scores of neighbours that are off go together, by over three standard errors."""
    assert isinstance(fit.likelihood, ScoreMixture)
    z, off = np.zeros(len(fit.inclusion)), (1 - fit.inclusion) * graph.is_scored
    z[graph.is_scored] = fit.likelihood.z.clip(-1.5, 1.5)
    centre = np.average(z[graph.edges], weights=off[graph.edges] + 1e-12)
    products = ((z - centre) * off)[graph.edges].prod(axis=1)
    return bool(products.sum() > 3 * np.linalg.norm(products))


def _fit(start: ScoreFit, graph: _Graph, copying: Floats, tick: Callback) -> ScoreFit:
    (edges, classes, is_scored, most_copying), likelihood, n_nodes = graph, start.likelihood, len(start.inclusion)
    assert isinstance(likelihood, ScoreMixture)
    sources, targets, on = edges.T, edges.T[::-1], start.inclusion

    def summed(by_message: Floats) -> Floats:
        return np.bincount(targets.ravel(), by_message.ravel(), n_nodes)

    copying = copying / np.maximum(summed(np.tile(copying, (2, 1))) / most_copying, 1)[targets]
    # The messages, their sum and the cavities are all relative to the prior, with a row for each state.
    bayes, messages, beliefs = np.ones((3, n_nodes)), np.zeros((3, *sources.shape)), np.zeros((3, n_nodes))
    for _ in range(MOST_ITERATIONS):
        tick()
        rate = RatePrior.sparse(is_scored.sum()).mode(on[is_scored].sum(), is_scored.sum())
        by_degree = (np.bincount(classes, on * is_scored) + _IMAGINED) / (
            np.bincount(classes, is_scored) + _IMAGINED / rate
        )
        shares, bayes[1:, is_scored] = likelihood.by_sign()
        prior = np.vstack([1 - by_degree, np.outer(shares, by_degree)])[:, classes]
        heard = 1 + np.array([summed(each) for each in messages])
        predicted = (prior * heard * bayes).sum(axis=0)
        before, beliefs = beliefs, prior * heard * bayes / predicted
        predicted /= (prior * heard).sum(axis=0)
        cavities = (heard[:, sources] - messages[:, ::-1]) * bayes[:, sources]
        cavities /= (cavities * prior[:, sources]).sum(axis=0)
        if converged := bool(np.abs(beliefs - before).max() < TOLERANCE):
            break
        messages += _STEP * (copying * (cavities - 1) - messages)
        on = beliefs[1:].sum(axis=0)
        likelihood = likelihood.learned(on[is_scored])
    # The degree says what to expect of a node's neighbours, and has no say in the node's own probability.
    states = np.r_[1 - rate, rate * shares][:, None] * heard * bayes
    states /= states.sum(axis=0)
    inclusion, both_on = states[1:].sum(axis=0), states[1:, edges].prod(axis=2).sum(axis=0)
    return ScoreFit(
        likelihood, inclusion, np.full(n_nodes, rate), float(np.log(predicted).sum()), converged, both_on, inclusion
    )
