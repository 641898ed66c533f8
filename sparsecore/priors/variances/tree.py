"""The sum-product algorithm on a tree whose nodes take values on one grid (Kschischang, Frey and Loeliger, 2001).

A node sends a link its own mass times the messages from its other links. A link sends a node its factor, summed
over the other nodes with their messages as weights. One pass towards a root and one away from it give every
node's marginal exactly. Arrays are logs, with the grid on the last axis; leading axes broadcast.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import networkx as nx
import numpy as np

from sparsecore.arrays import Floats
from sparsecore.priors.variances.logspace import log_sum_exp


@dataclass(frozen=True, eq=False)
class MaxLink:
    """The constraint that ``output`` is the largest of the inputs or, with ``smallest``, the smallest.

    Let F_j be the cumulative mass of input j, and F their product. The maximum has the mass m(t) = F(t) − F(t − 1).
    With F and m taken over the other inputs, and ψ the mass of the output, an input at t is sent
    F(t) ψ(t) + Σ_{s > t} m(s) ψ(s): either it is the maximum, or another input is. Cumulative sums make both
    messages linear in the size of the grid. A minimum is a maximum on the reversed grid.
    """

    inputs: tuple[int, ...]
    output: int
    smallest: bool = False

    @property
    def nodes(self) -> tuple[int, ...]:
        return (*self.inputs, self.output)

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        order = np.s_[..., :: -1 if self.smallest else 1]
        with np.errstate(divide="ignore", invalid="ignore"):
            mass = {node: incoming[node][order] for node in incoming.keys() - {self.output}}
            below = {node: np.logaddexp.accumulate(each, axis=-1) for node, each in mass.items()}
            # log F_j(t) − log F_j(t − 1)
            hazard = cache(lambda node: -np.log1p(-np.fmin(np.exp(mass[node] - below[node]), 1)))
            messages = []
            for receiver in receivers:
                others = [node for node in self.inputs if node != receiver]
                if not others:
                    messages.append(incoming[self.output])
                    continue
                all_below = sum(below[node] for node in others)
                message = mass[others[0]]
                if len(others) > 1:
                    # Differencing all_below would lose the far tail, which a large observation can revive.
                    message = all_below + np.log(-np.expm1(-sum(map(hazard, others))))
                if receiver != self.output:
                    potential = incoming[self.output][order]
                    above = np.logaddexp.accumulate((message + potential)[..., :0:-1], axis=-1)[..., ::-1]
                    message = all_below + potential
                    message[..., :-1] = np.logaddexp(message[..., :-1], above)
                messages.append(message[order])
        return messages


@dataclass(frozen=True, eq=False)
class PairLink:
    """A symmetric kernel between two nodes. ``apply`` sums it against the mass of one, giving the other's message."""

    nodes: tuple[int, ...]
    apply: Callable[[Floats], Floats]

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        one, other = self.nodes
        return [self.apply(incoming[other if receiver == one else one]) for receiver in receivers]


Link = MaxLink | PairLink


def has_loop(scopes: Iterable[Iterable[int]]) -> bool:
    """Whether links on these sets of nodes would form a loop."""
    joined = nx.utils.UnionFind()
    for scope in {tuple(map(int, each)) for each in scopes}:
        if len({joined[node] for node in scope}) < len(set(scope)):
            return True
        joined.union(*scope)
    return False


class Tree:
    """Nodes numbered from 0, and links that form no loop."""

    def __init__(self, n_nodes: int, links: Iterable[Link]) -> None:
        self._graph = nx.empty_graph(n_nodes)
        self._graph.add_edges_from((link, node) for link in links for node in link.nodes)
        parts = [min(each for each in part if isinstance(each, int)) for part in nx.connected_components(self._graph)]
        # Constant factors join a forest into one tree, so that each message carries the whole normaliser.
        for node in parts[1:]:
            constant = PairLink((parts[0], node), lambda log_mass: log_sum_exp(log_mass)[..., None])
            self._graph.add_edges_from((constant, each) for each in constant.nodes)

    def cavities(self, masses: Sequence[Floats], wanted: Sequence[int]) -> list[Floats]:
        """For each wanted node, the weight that the rest of the tree gives to each of its values."""
        received: dict[int, dict[Link, Floats]] = {node: {} for node in range(len(masses))}

        def message_to(link: Link, node: int) -> Floats:
            return sum((message for sender, message in received[node].items() if sender is not link), masses[node])

        downward = [(link, node) for node, link in nx.bfs_edges(self._graph, wanted[0]) if isinstance(node, int)]
        for link, parent in reversed(downward):
            below = {node: message_to(link, node) for node in link.nodes if node != parent}
            [received[parent][link]] = link.send(below, [parent])
        # The root has heard from everything by now. Only other nodes need the pass back down.
        for link, parent in downward if len(wanted) > 1 else ():
            children = [node for node in link.nodes if node != parent]
            messages = link.send({node: message_to(link, node) for node in link.nodes}, children)
            for node, message in zip(children, messages, strict=True):
                received[node][link] = message
        return [sum(received[node].values(), np.zeros(masses[node].shape[-1])) for node in wanted]
