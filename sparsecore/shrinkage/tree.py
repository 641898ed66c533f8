"""Sum-product on a tree of nodes that share one grid. Arrays are logs, with the grid on the last axis."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import networkx as nx
import numpy as np

from sparsecore.arrays import Floats
from sparsecore.shrinkage.logspace import log_total


class Link(Protocol):
    """A factor joining some nodes."""

    @property
    def nodes(self) -> tuple[int, ...]: ...

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        """The message to each receiver, from the masses of the other nodes."""


class _Bridge:
    """A constant factor that joins the trees of a forest into one."""

    def __init__(self, one: int, other: int) -> None:
        self.nodes = (one, other)

    def send(self, incoming: Mapping[int, Floats], receivers: Sequence[int]) -> list[Floats]:
        return [log_total(incoming[sum(self.nodes) - receiver])[..., None] for receiver in receivers]


class Tree:
    def __init__(self, n_nodes: int, links: Iterable[Link]) -> None:
        self._graph = nx.empty_graph(n_nodes)
        self._graph.add_edges_from((link, node) for link in links for node in link.nodes)
        parts = [min(each for each in part if isinstance(each, int)) for part in nx.connected_components(self._graph)]
        for node in parts[1:]:
            bridge = _Bridge(parts[0], node)
            self._graph.add_edges_from((bridge, each) for each in bridge.nodes)

    def cavities(self, masses: Sequence[Floats], wanted: Sequence[int]) -> list[Floats]:
        """For each wanted node, the weight that the rest of the tree gives to each of its values."""
        heard: dict[int, dict[Link, Floats]] = {node: {} for node in range(len(masses))}

        def said_to(link: Link, node: int) -> Floats:
            return sum((message for sender, message in heard[node].items() if sender is not link), masses[node])

        downward = [(link, node) for node, link in nx.bfs_edges(self._graph, wanted[0]) if isinstance(node, int)]
        for link, parent in reversed(downward):
            below = {node: said_to(link, node) for node in link.nodes if node != parent}
            [heard[parent][link]] = link.send(below, [parent])
        for link, parent in downward if len(wanted) > 1 else ():
            children = [node for node in link.nodes if node != parent]
            messages = link.send({node: said_to(link, node) for node in link.nodes}, children)
            for node, message in zip(children, messages, strict=True):
                heard[node][link] = message
        return [sum(heard[node].values(), np.zeros(masses[node].shape[-1])) for node in wanted]
