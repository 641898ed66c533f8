"""The graphs that the network page can run on, each with the Python that gives its groups."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import networkx as nx

from sparsecore.experiments.structures import Structure
from sparsecore.groups import Groups
from sparsecore.io.examples import GENERATORS, GRAPHS
from sparsecore.views.host import NothingToShow
from sparsecore.views.network.figures import Drawing
from sparsecore.views.scripts import call

MAX_NODES, MAX_EDGES = 6_000, 100_000


@dataclass(frozen=True)
class Graph:
    """``edges_hash`` stands for the edges in the keys of caches, where hashing them each time would be slow."""

    code: str
    edges_hash: int
    drawing: Drawing = field(compare=False, repr=False)


def _graph(graph: nx.Graph, code: str) -> Graph:
    drawing = Drawing.of(graph)
    return Graph(code, hash(drawing.groups), drawing)


@cache
def built_in(name: str) -> Graph:
    return _graph(GRAPHS[name](), f"sc.Groups.from_graph(nx.{GRAPHS[name].__name__}())")


def generated(name: str = "Nearby points", n_nodes: int = 200, degree: int = 6, seed: int = 0) -> Graph:
    function, arguments = GENERATORS[name](n_nodes, degree)
    code = f"sc.Groups.from_graph({call(f'nx.{function}', *map(repr, arguments), seed=seed)})"
    return _graph(getattr(nx, function)(*arguments, seed=seed), code)


def from_structure(structure: Structure | None) -> Graph:
    if structure is None or any(len(group) != 2 for group in structure.groups):
        advice = "Choose or draw such a structure on the Structure page."
        raise NothingToShow(f"A network needs groups that are all pairs. {advice}")
    graph = nx.empty_graph(structure.labels)
    graph.add_edges_from([structure.labels[i] for i in group] for group in structure.groups)
    return _graph(graph, call("sc.Groups", str([*map(list, Groups.from_graph(graph))]), n_features=len(graph)))


def from_file(name: str, graph: nx.Graph, options: Mapping[str, object]) -> Graph:
    """``options`` are those that ``read_graph`` took."""
    given = {key: value for key, value in options.items() if value is not None}
    if len(graph) > MAX_NODES or graph.number_of_edges() > MAX_EDGES:
        raise ValueError(
            f"This page takes up to {MAX_NODES:,} nodes and {MAX_EDGES:,} edges, and the graph has "
            f"{len(graph):,} and {graph.number_of_edges():,}."
        )
    return _graph(graph, f"sc.Groups.from_graph({call('io.read_graph', repr(name), **given)})")
