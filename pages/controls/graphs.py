"""The controls that choose a graph."""

from pages.controls import linked, readings, sliders
from pages.controls.structures import chosen_structure
from pages.controls.uploads import UPLOAD, reading, uploader
from pages.shell import layout
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.io import read_graph
from sparsecore.io.examples import GENERATORS, GRAPHS
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.networks import NETWORKS
from sparsecore.views.host import BadInput, NothingToShow
from sparsecore.views.network import graphs
from sparsecore.views.wording import plain

STRUCTURE = "Your structure"


def choose_graph(seed: int) -> graphs.Graph:
    name = linked.selectbox("Graph", [*GENERATORS, *GRAPHS, *NETWORKS, STRUCTURE, UPLOAD], key="graph")
    if name in GRAPHS:
        return graphs.built_in(name)
    if name in GENERATORS:
        with layout.more():
            n_nodes = sliders.whole("Nodes", "nodes", 30, 2000, 200)
            degree = sliders.whole("Neighbours per node", "degree", 2, 20, 6)
        return cache("graphs", 3).fetch((name, n_nodes, degree, seed), graphs.generated, name, n_nodes, degree, seed)
    if name == STRUCTURE:
        return graphs.from_structure(chosen_structure())
    if name in NETWORKS:
        return _papers_network(name)
    upload = uploader("Edge list, CSV, SIF, Pajek, GML, GraphML or Matrix Market", "graph_file", MAX_GRAPH_MEGABYTES)
    if upload is None:
        raise NothingToShow("Upload a graph. Each edge becomes a group of its two nodes.")
    graph, options = readings.graph(upload)
    with reading(upload):
        key = upload.identity, *options.values()
        return cache("graphs", 3).fetch(key, graphs.from_file, upload.name, graph, options)


def _papers_network(name: str) -> graphs.Graph:
    network = NETWORKS[name]
    st.caption(f"Data: {network.credit}.")
    if (path := network.find()) is None and not st.button("Download it", type="primary"):
        advice = f"{name} is not on this machine yet. Press “Download it”; or, {plain(network.by_hand)}."
        raise NothingToShow(advice)
    try:
        if path is None:
            with st.spinner("Downloading…"):
                path = network.download()
        return cache("graphs", 3).fetch(name, lambda: graphs.from_file(network.file, read_graph(path), {}))
    except ValueError as error:
        raise BadInput(f"**{network.file}** cannot be used. {plain(error)}") from None
