"""The controls that choose a graph."""

from pages.controls import linked, sliders
from pages.controls.structures import chosen_structure
from pages.controls.uploads import UPLOAD, Upload, reading, uploader
from pages.shell.memory import cache
from pages.shell.surface import st
from sparsecore.io.examples import GENERATORS, GRAPHS
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES
from sparsecore.io.networks import NETWORKS
from sparsecore.views import graphs
from sparsecore.views.host import NothingToShow
from sparsecore.views.wording import plain

STRUCTURE = "Your structure"
HEADERS = {"Work it out": None, "Column names": True, "An edge": False}


def choose_graph(seed: int) -> graphs.Graph:
    name = linked.selectbox("Graph", [*GENERATORS, *GRAPHS, *NETWORKS, STRUCTURE, UPLOAD], key="graph")
    if name in GRAPHS:
        return graphs.built_in(name)
    if name in GENERATORS:
        n_nodes = sliders.whole("Nodes", "nodes", 30, 2000, 200)
        degree = sliders.whole("Neighbours per node", "degree", 2, 20, 6)
        return cache("graphs", 3).fetch((name, n_nodes, degree, seed), graphs.generated, name, n_nodes, degree, seed)
    if name == STRUCTURE:
        return graphs.from_structure(chosen_structure())
    if name in NETWORKS:
        return _read(_papers_network(name), None)
    upload = uploader("Edge list, CSV, Pajek, GML, GraphML or Matrix Market", "graph_file", MAX_GRAPH_MEGABYTES)
    if upload is None:
        raise NothingToShow("Upload a graph in the sidebar. Each edge becomes a group of its two nodes.")
    return _read(upload, HEADERS[st.selectbox("An edge list's first row is", list(HEADERS))])


def _papers_network(name: str) -> Upload:
    network = NETWORKS[name]
    st.caption(f"From the paper's Table 1. Data: {network.credit}.")
    advice = f"{name} is not on this machine yet. Download it from the sidebar; or, {plain(network.by_hand)}."
    if (path := network.find()) is None:
        if not st.button("Download it", type="primary"):
            raise NothingToShow(advice)
        with reading(advice), st.spinner("Downloading…"):
            path = network.download()
    return Upload(name, network.file, path.read_bytes())


def _read(file: Upload, header: bool | None) -> graphs.Graph:
    with reading("That file could not be used; the message under it says why. Try another, or pick a built-in graph."):
        graph = cache("graphs", 3).fetch((file.identity, header), graphs.from_file, file.name, file.content, header)
    for note in graph.notes:
        st.caption(plain(note))
    return graph
