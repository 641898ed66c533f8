"""Exact inference on a binary prior's factor graph, loops included, by bucket elimination (Dechter, 1999).

The nodes are summed out one at a time. Each step adds up the log tables that hold its node, and sums the node out
of the result. That leaves a table for a later step, and the node's conditional given the nodes still to come. The
conditionals multiply to the whole distribution, so they give the marginals and exact draws.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from heapq import heappop, heappush
from itertools import count
from math import prod
from operator import add
from typing import NamedTuple

import numpy as np

from sparsecore.arrays import Floats, Indices, Mask
from sparsecore.priors.factors import FactorGraph

MAX_CELLS = 2**21
# Factors with more inputs than this are split into a chain. Which limit is cheapest depends on the graph.
_WHOLE_UP_TO = (12, 3)

Scope = tuple[int, ...]
Table = tuple[Scope, Floats]
Shapes = tuple[tuple[Scope, tuple[int, ...]], ...]


class _Term(NamedTuple):
    """Which table to add, and how to line its axes up with the step's."""

    number: int
    axes: tuple[int, ...]
    spread: tuple[slice | None, ...]


@dataclass(frozen=True, eq=False)
class Eliminated:
    """The distribution as a product of conditionals: each scope's first node given the rest of the scope."""

    conditionals: list[Table]
    log_normaliser: float
    n_nodes: int
    exact = True

    @property
    def marginals(self) -> Floats:
        joints: dict[int, Table] = {}
        for scope, conditional in reversed(self.conditionals):
            given = np.ones(())
            if len(scope) > 1:
                above, joint = joints[scope[1]]
                given = joint.sum(axis=tuple(axis for axis, node in enumerate(above) if node not in scope))
            joints[scope[0]] = scope, conditional * given
        return np.minimum([joints[node][1][1].sum() for node in range(self.n_nodes)], 1.0)

    def draw(self, size: int, rng: np.random.Generator) -> Mask:
        states: dict[int, Floats] = {}
        for scope, conditional in reversed(self.conditionals):
            cell = np.zeros(1, dtype=np.int32)
            for node, n_states in zip(scope[1:], conditional.shape[1:], strict=True):
                cell = cell * n_states + states[node]
            below, uniform = conditional.cumsum(axis=0).reshape(len(conditional), -1), rng.random(size)
            shares = below[:-1] / np.maximum(below[-1], 1e-300)
            states[scope[0]] = sum((each.take(cell) <= uniform for each in shares), np.zeros(size, np.int16))
        return np.array([states[node] > 0 for node in range(self.n_nodes)]).T


def eliminate(graph: FactorGraph, log_bayes: Floats) -> Eliminated | None:
    """None if the graph is so densely looped that the tables would pass MAX_CELLS."""
    best: tuple[int, Scope, list[Table]] | None = None
    for limit in _WHOLE_UP_TO:
        tables = list(_tables(graph, log_bayes, limit))
        cost, order = _plan(_shapes(tables))
        if best is None or cost < best[0]:
            best = cost, order, tables
        if cost < MAX_CELLS // 100:
            break
    assert best
    cost, order, tables = best
    if cost > MAX_CELLS:
        return None

    logs, conditionals, log_normaliser = [table for _, table in tables], [], 0.0
    for scope, terms in _buckets(_shapes(tables), order):
        joint = reduce(add, (logs[number].transpose(axes)[spread] for number, axes, spread in terms))
        logs.append(message := np.logaddexp.reduce(joint, axis=0))
        # An impossible state has the message −∞, and its conditional is left at zero.
        conditionals.append((scope, np.exp(joint - np.maximum(message, -1e300))))
        if len(scope) == 1:
            log_normaliser += float(message)
    return Eliminated(conditionals, log_normaliser, len(graph.bias))


def _shapes(tables: list[Table]) -> Shapes:
    return tuple((scope, table.shape) for scope, table in tables)


@lru_cache(maxsize=64)
def _buckets(shapes: Shapes, order: Scope) -> list[tuple[Scope, list[_Term]]]:
    """Each step's scope and the tables that it adds, the smallest first. A step's message is the next table."""
    rank, scopes = {node: place for place, node in enumerate(order)}, [scope for scope, _ in shapes]
    waiting: dict[int, list[int]] = {node: [] for node in order}
    for number, scope in enumerate(scopes):
        waiting[min(scope, key=rank.__getitem__)].append(number)
    steps = []
    for node in order:
        scope = tuple(sorted({each for number in waiting[node] for each in scopes[number]}, key=rank.__getitem__))
        terms = []
        for number in sorted(waiting[node], key=lambda each: len(scopes[each])):
            own = scopes[number]
            axes = tuple(own.index(each) for each in scope if each in own)
            terms.append(_Term(number, axes, tuple(slice(None) if each in own else None for each in scope)))
        steps.append((scope, terms))
        if len(scope) > 1:
            waiting[scope[1]].append(len(scopes))
        scopes.append(scope[1:])
    return steps


@cache
def _n_on(n_inputs: int) -> Indices:
    return np.indices((2,) * n_inputs).sum(axis=0)


def _tables(graph: FactorGraph, log_bayes: Floats, whole_up_to: int) -> Iterator[Table]:
    log_odds = graph.bias.copy()
    log_odds[graph.variables] += log_bayes
    yield from (((node,), each) for node, each in enumerate(np.column_stack([np.zeros(len(log_odds)), log_odds])))
    fresh = count(len(log_odds))
    either = np.array([False, True])
    for family in graph.families:
        for index, (inputs, target) in enumerate(zip(family.inputs, family.targets.tolist(), strict=True)):
            nodes = inputs.tolist()
            if len(nodes) <= whole_up_to:
                by_count = family.log_potential(index, np.arange(len(nodes) + 1)[:, None], either)
                yield (*nodes, target), by_count.take(_n_on(len(nodes)), axis=0)
                continue
            # A running summary of the inputs so far.
            summary, counts = nodes[0], np.arange(2)
            for seen, node in enumerate(nodes[1:], 2):
                raised = family.summarised(counts[:, None] + either, seen)
                counts, after = np.unique(raised), next(fresh)
                yield (summary, node, after), np.where(raised[..., None] == counts, 0.0, -np.inf)
                summary = after
            yield (summary, target), family.log_potential(index, counts[:, None], either)


@lru_cache(maxsize=64)
def _plan(shapes: Shapes) -> tuple[int, Scope]:
    """A greedy order that adds the fewest new links at each step, and the cells it takes."""
    size = {node: n for scope, shape in shapes for node, n in zip(scope, shape, strict=True)}
    near: dict[int, set[int]] = {node: set() for node in size}
    for scope, _ in shapes:
        for node in scope:
            near[node] |= set(scope) - {node}

    def burden(node: int) -> tuple[float, int]:
        # Counting the new links of a node that is too large to take would be most of the work.
        if (cells := size[node] * prod(size[other] for other in near[node])) > MAX_CELLS:
            return np.inf, cells
        return sum(len(near[node] - near[other]) - 1 for other in near[node]), cells

    burdens = {node: burden(node) for node in near}
    waiting, order, cost = sorted((each, place, node) for place, (node, each) in enumerate(burdens.items())), [], 0
    places = {node: place for _, place, node in waiting}
    while burdens and cost <= MAX_CELLS:
        listed, _, node = heappop(waiting)
        if burdens.get(node) != listed:  # it has changed since, and is listed again
            continue
        cost += burdens.pop(node)[1]
        order.append(node)
        for other in near[node]:
            near[other] = (near[other] | near[node]) - {node, other}
        for other in near[node]:
            burdens[other] = burden(other)
            heappush(waiting, (burdens[other], places[other], other))
    return cost, tuple(order)
