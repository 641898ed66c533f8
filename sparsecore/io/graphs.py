"""Read a graph in any of the common formats."""

import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain
from xml.etree import ElementTree

import networkx as nx
import scipy.io
import scipy.sparse

from sparsecore.groups.matching import lookalikes
from sparsecore.io.edge_lists import Parsed, looks_like_sif, parse_edge_list, parse_sif
from sparsecore.io.misplaced import NETWORK, refuse_misplaced
from sparsecore.io.pajek import parse_pajek
from sparsecore.io.reading import Column, Reading
from sparsecore.io.source import Source, brief, read_bytes, suffix_of, to_text

MAX_GRAPH_MEGABYTES = 25
MAX_NODES = 1_000_000


def read_graph(source: Source, *, header: bool | None = None, columns: Sequence[Column] | None = None) -> nx.Graph:
    r"""Read an undirected graph from an edge list, CSV, SIF, Pajek, GML, GraphML or Matrix Market file.

    The format is told from the content, or from the ending ``.sif``. Directions, weights, repeated edges and
    self-loops are dropped, and isolated nodes stay.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 25 MB.
    header : bool, optional
        Whether an edge list's first row names its columns. It is needed only where that row looks like an edge.
    columns : pair of str or int, optional
        The two columns of an edge list that hold the nodes, by name or by position from 0.

    Returns
    -------
    networkx.Graph
        Its nodes are strings: the file's labels, or else its identifiers. ``graph.graph["notes"]`` has a sentence
        about anything that was skipped, and about names that look like one node.

    Raises
    ------
    ValueError
        If the file cannot be read or has no edges. The message names the cause.

    Warns
    -----
    UserWarning
        If the file does not look like a graph, or its first edge may be a header.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_graph
    >>> list(read_graph(BytesIO(b"source,target\nann,bo\nbo,cy")).edges)
    [('ann', 'bo'), ('bo', 'cy')]
    """
    refuse_misplaced(text := graph_text(source), suffix_of(source), NETWORK)
    return parse_graph(text, suffix_of(source), header, columns).warned()


def graph_text(source: Source) -> str:
    """XML names its own encoding."""
    content = read_bytes(source, MAX_GRAPH_MEGABYTES)
    if declared := re.match(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", content, re.IGNORECASE):
        try:
            content = content.decode(declared[1].decode()).encode()
        except (LookupError, UnicodeError):
            raise ValueError(f"The file is not in the encoding that it declares, {declared[1].decode()}.") from None
    return to_text(content)


def graph_parser(text: str, suffix: str) -> Callable[[str], Parsed] | None:
    """The parser for a format that announces itself, or None for what can only be an edge list."""
    opening = "\n".join(line for line in text[:20_000].splitlines() if not line.lstrip().startswith(("%", "#")))
    if text.lstrip().lower().startswith("%%matrixmarket"):
        return _parse_matrix_market
    if re.match(r"\s*<([?!]|graphml|gexf|html)", text):
        return _parse_graphml
    if re.search(r"^\s*\*vertices\b", opening, re.IGNORECASE | re.MULTILINE):
        return partial(parse_pajek, max_nodes=MAX_NODES)
    if re.search(r"(^|\s)graph\s*\[", opening):
        return _parse_gml
    return parse_sif if suffix == ".sif" or looks_like_sif(text) else None


def parse_graph(
    text: str, suffix: str, header: bool | None, columns: Sequence[Column] | None, wanted: Collection[str] = ()
) -> Reading[nx.Graph]:
    parser = graph_parser(text, suffix) if columns is None else None
    parsed = Reading(parser(text.strip())) if parser else parse_edge_list(text, header, columns, wanted)
    (labels, edges), notes = parsed.content, parsed.notes
    uses = Counter(labels.values())
    names = {node: label if uses[label] == 1 else f"{label} ({node})" for node, label in labels.items()}
    if twins := lookalikes(names.values()):
        notes += (f"Some names look alike but are read as different nodes, such as '{twins[0]}' and '{twins[1]}'.",)
    graph = nx.Graph(notes=[*parsed.doubts, *notes])
    graph.add_nodes_from(names.values())
    graph.add_edges_from((names[one], names[other]) for one, other in edges if one != other)
    if not graph.number_of_edges():
        raise ValueError("The graph has no edges between different nodes, so it defines no groups.")
    return Reading(graph, notes, parsed.doubts, parsed.columns)


def _parse_gml(text: str) -> Parsed:
    # Files in the wild repeat edges without declaring it, which networkx refuses.
    declared = re.sub(r"((?:^|\s)graph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    try:
        graph = nx.parse_gml(declared, label=None)
    except (nx.NetworkXError, AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"The GML file is malformed: {brief(error)}.") from None
    return {node: str(data.get("label", data.get("name", node))) for node, data in graph.nodes.items()}, graph.edges()


def _parse_graphml(text: str) -> Parsed:
    """Graphs inside nodes, or side by side, become one. networkx would drop those, and refuses mixed directions."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"The file is XML but not valid GraphML: {brief(error)}.") from None
    nodes = root.findall(".//{*}node")
    edges = [(each.get("source"), each.get("target")) for each in root.findall(".//{*}edge")]
    if not root.tag.endswith("graphml") or None in chain(*edges) or root.find(".//{*}hyperedge") is not None:
        raise ValueError("The file is XML but not GraphML with plain edges, each from a source to a target.")
    named = {key.get("id"): key.get("attr.name", "").lower() for key in root.findall("{*}key")}

    def label(node: ElementTree.Element) -> str:
        values = {named.get(each.get("key")): (each.text or "").strip() for each in node.findall("{*}data")}
        drawn = node.findtext("{*}data//{*}NodeLabel", "").strip()  # yEd's
        return values.get("label") or drawn or values.get("name") or node.get("id", "")

    labels: dict[str | None, str] = {node.get("id"): label(node) for node in nodes}
    if len(labels) < len(nodes):
        raise ValueError("The GraphML file has several nodes with the same identifier.")
    return labels | {end: str(end) for end in chain(*edges) if end not in labels}, edges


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
