"""The controls that choose a graph."""

import io
from functools import cache

import networkx as nx
import streamlit as st

from pages.components.controls import LINKED, ladder
from pages.components.memory import Kept
from pages.components.structure_source import chosen_structure
from pages.components.text import plain
from pages.components.uploads import kept_upload
from sparsecore.experiments.scripts import call
from sparsecore.figures.network import Drawing
from sparsecore.io import read_graph
from sparsecore.io.examples import GENERATORS, GRAPHS
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.networks import NETWORKS

STRUCTURE, UPLOAD = "Your structure", "Upload your own"
MAX_NODES, MAX_EDGES = 6_000, 100_000
HEADERS = {"Work it out": None, "Column names": True, "An edge": False}

# A graph, and the Python that gives its groups.
Chosen = tuple[Drawing, str]


def choose_graph(seed: int) -> Chosen | str:
    """The chosen graph, or a sentence on what is still needed."""
    name = st.selectbox("Graph", [*GENERATORS, *GRAPHS, *NETWORKS, STRUCTURE, UPLOAD], key="graph", **LINKED)
    if name in GRAPHS:
        return _built_in(name), f"sc.Groups.from_graph(nx.{GRAPHS[name].__name__}())"
    if name in GENERATORS:
        n_nodes = ladder("Nodes", "nodes", [30, 50, 100, 150, 200, 300, 500, 1000, 2000], 200)
        degree = st.slider("Neighbours per node", 2, 20, 6, 2, key="degree", **LINKED)
        function, arguments = GENERATORS[name](int(n_nodes), degree)
        code = f"sc.Groups.from_graph({call(f'nx.{function}', *map(repr, arguments), seed=seed)})"
        return Kept("graphs", 3).get(code, lambda: Drawing.of(getattr(nx, function)(*arguments, seed=seed))), code
    if name == STRUCTURE:
        return _from_structure()
    if name in NETWORKS:
        return _from_paper(name)

    upload = kept_upload("Edge list, CSV, Pajek, GML, GraphML or Matrix Market", "graph_file", MAX_GRAPH_MEGABYTES)
    if upload is None:
        return "Upload a graph in the sidebar. Each edge becomes a group of its two nodes."
    header = HEADERS[st.selectbox("An edge list's first row is", list(HEADERS))]
    return _from_file(upload.identity, upload.name, upload.content, header)


def _from_structure() -> Chosen | str:
    structure = chosen_structure()
    if structure is None or any(len(group) != 2 for group in structure.groups):
        return "A network needs groups that are all pairs. Choose or draw such a structure on the Structure page."
    graph = nx.empty_graph(structure.labels)
    graph.add_edges_from([structure.labels[i] for i in group] for group in structure.groups)
    drawing = Drawing.of(graph)
    return drawing, call("sc.Groups", str([*map(list, drawing.groups)]), n_features=len(graph))


def _from_paper(name: str) -> Chosen | str:
    network = NETWORKS[name]
    st.caption(f"From the paper's Table 1. Data: {network.credit}.")
    path = network.find()
    if path is None and st.button("Download it", type="primary"):
        try:
            with st.spinner("Downloading…"):
                path = network.download()
        except ValueError as error:
            st.error(plain(error))
    if path is None:
        return f"{name} is not on this machine yet. Download it from the sidebar; or, {plain(network.by_hand)}."
    return _from_file(name, network.file, path.read_bytes(), None)


def _from_file(identity: str, name: str, content: bytes, header: bool | None) -> Chosen | str:
    try:
        drawing, notes = Kept("graphs", 3).get((identity, header), _read, content, header)
    except ValueError as error:
        st.error(plain(error))
        return "That file could not be used; the message under it says why. Try another, or pick a built-in graph."
    for note in notes:
        st.caption(plain(note))
    return drawing, f"sc.Groups.from_graph({call('io.read_graph', repr(name), header=header)})"


@cache
def _built_in(name: str) -> Drawing:
    return Drawing.of(GRAPHS[name]())


def _read(content: bytes, header: bool | None) -> tuple[Drawing, list[str]]:
    graph: nx.Graph = read_graph(io.BytesIO(content), header=header)
    if len(graph) > MAX_NODES or graph.number_of_edges() > MAX_EDGES:
        raise ValueError(
            f"This page takes up to {MAX_NODES:,} nodes and {MAX_EDGES:,} edges, and the graph has "
            f"{len(graph):,} and {graph.number_of_edges():,}."
        )
    return Drawing.of(graph), graph.graph["notes"]
