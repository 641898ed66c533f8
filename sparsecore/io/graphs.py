"""Read a graph in any of the common formats."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import scipy.io
import scipy.sparse

from sparsecore.groups.matching import lookalikes
from sparsecore.io.edge_lists import parse_edge_list
from sparsecore.io.pajek import parse_pajek
from sparsecore.io.source import Source, brief, read_bytes, to_text

MAX_GRAPH_MEGABYTES = 25
MAX_NODES = 1_000_000

Parsed = tuple[dict[Any, str], Iterable[tuple[Any, Any]]]


def read_graph(source: Source, *, header: bool | None = None) -> nx.Graph:
    r"""Read an undirected graph from an edge list, CSV, Pajek, GML, GraphML or Matrix Market file.

    The format is told from the content. Directions, weights, repeated edges and self-loops are dropped, and
    isolated nodes stay.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 25 MB.
    header : bool, optional
        Whether an edge list's first row names its columns. It is needed only where that row looks like an edge.

    Returns
    -------
    networkx.Graph
        Its nodes are strings: the file's labels, or else its identifiers. ``graph.graph["notes"]`` has a sentence
        about any rows that were taken as a title or a header, and about names that look like one node.

    Raises
    ------
    ValueError
        If the file cannot be read or has no edges. The message names the cause.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_graph
    >>> list(read_graph(BytesIO(b"source,target\nann,bo\nbo,cy")).edges)
    [('ann', 'bo'), ('bo', 'cy')]
    """
    return parse_graph(to_text(read_bytes(source, MAX_GRAPH_MEGABYTES)), header)


def graph_parser(text: str) -> Callable[[str], Parsed] | None:
    """The parser for a format that announces itself, or None for what can only be an edge list."""
    opening = "\n".join(line for line in text[:20_000].splitlines() if not line.lstrip().startswith(("%", "#")))
    if text.lstrip().lower().startswith("%%matrixmarket"):
        return _parse_matrix_market
    if re.match(r"\s*<([?!]|graphml|gexf|html)", text):
        return _parse_graphml
    if re.search(r"^\s*\*vertices\b", opening, re.IGNORECASE | re.MULTILINE):
        return partial(parse_pajek, max_nodes=MAX_NODES)
    return _parse_gml if re.search(r"(^|\s)graph\s*\[", opening) else None


def parse_graph(text: str, header: bool | None = None) -> nx.Graph:
    skipped: list[str] = []
    if parser := graph_parser(text):
        labels, edges = parser(text.strip())
    else:
        labels, edges, skipped = parse_edge_list(text, header)

    uses = Counter(labels.values())
    names = {node: label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()}
    graph = nx.Graph(notes=_notes(skipped, names.values()))
    graph.add_nodes_from(names.values())
    graph.add_edges_from((names[one], names[other]) for one, other in edges if one != other)
    if not graph.number_of_edges():
        raise ValueError("The graph has no edges between different nodes, so it defines no groups.")
    return graph


def _notes(skipped: list[str], names: Iterable[str]) -> list[str]:
    notes = [f"Skipped as a title or header: {'; '.join(skipped)}."] if skipped else []
    if twins := lookalikes(names):
        notes.append(f"Some names look alike but are read as different nodes, such as '{twins[0]}' and '{twins[1]}'.")
    return notes


def _labelled(graph: nx.Graph) -> Parsed:
    return {node: str(data.get("label", data.get("name", node))) for node, data in graph.nodes.items()}, graph.edges()


def _parse_gml(text: str) -> Parsed:
    # Files in the wild repeat edges without declaring it, which networkx refuses.
    declared = re.sub(r"((?:^|\s)graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    try:
        return _labelled(nx.parse_gml(declared, label=None))
    except (nx.NetworkXError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"The GML file is malformed: {brief(error)}.") from None


def _parse_graphml(text: str) -> Parsed:
    try:
        return _labelled(nx.parse_graphml(text))
    except (nx.NetworkXError, ParseError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"The file is XML but not valid GraphML: {brief(error)}.") from None


def _parse_matrix_market(text: str) -> Parsed:
    content = ("\n".join(line.strip() for line in text.splitlines() if line.strip()) + "\n").encode()
    try:
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        if rows != columns:
            raise ValueError(f"its matrix is {rows} × {columns}, and an adjacency matrix is square")
        if rows > MAX_NODES or entries > len(content):
            raise ValueError(f"it declares more than {MAX_NODES:,} nodes, or more entries than it holds")
        ones, others = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(content), spmatrix=False)).nonzero()
    except (OverflowError, ValueError) as error:
        raise ValueError(f"The Matrix Market file cannot be read: {brief(error)}.") from None
    return {node: str(node + 1) for node in range(rows)}, zip(ones.tolist(), others.tolist(), strict=True)
