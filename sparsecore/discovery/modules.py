"""Cut a selection into connected parts that are small enough to read."""

from collections.abc import Iterable, Iterator

import networkx as nx

MOST_IN_A_MODULE = 30


def connected_parts(groups: Iterable[list[int]]) -> list[list[int]]:
    """Each group joins its members. The parts have two nodes or more, and the largest is first."""
    graph = nx.Graph()
    for number, members in enumerate(groups):
        if len(members) == 2:
            graph.add_edge(*members)
        elif len(members) > 2:
            graph.add_edges_from((-1 - number, each) for each in members)  # a set is a node, with a negative number
    parts = (sorted(each for each in part if each >= 0) for part in _parts(graph))
    return sorted((each for each in parts if len(each) > 1), key=lambda each: (-len(each), each))


def _parts(graph: nx.Graph) -> Iterator[set[int]]:
    """A large piece is split where it has fewest edges (Blondel and others, 2008). A star cannot be split."""
    for piece in nx.connected_components(graph):
        inside = nx.Graph(sorted(map(sorted, graph.subgraph(piece).edges)))
        communities = nx.community.louvain_communities(inside, seed=0) if len(piece) > MOST_IN_A_MODULE else [piece]
        if len(communities) == 1:
            yield piece
        else:
            for each in communities:
                yield from _parts(inside.subgraph(each))
