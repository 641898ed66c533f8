import gzip
import io

import networkx as nx
import pytest

from sparsecore.io import read_graph

pytestmark = pytest.mark.quick

COUNTS = {
    "networks/jazz.net": (198, 2742),
    "networks/netscience.gml": (1589, 2742),
    "networks/out.arenas-email": (1133, 5451),
    "networks/out.dimacs10-celegans_metabolic": (453, 2025),
    "graph_formats/dolphins.net": (62, 159),
    "graph_formats/polbooks.gml": (105, 441),
    "graph_formats/chesapeake.mtx": (39, 170),
    "graph_formats/CA-GrQc.txt": (5242, 14484),
}


def read(content, **options):
    return read_graph(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def edges(graph):
    return sorted(tuple(sorted(edge)) for edge in graph.edges)


@pytest.mark.parametrize("name", COUNTS)
def test_real_files(data, name):
    graph = read_graph(data / name)
    assert (len(graph), graph.number_of_edges()) == COUNTS[name]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 2\n3 3\n",
        "# note\n% note\n 1\t 2  0.5\n\n2   3 1e-3\r\n",
        "1\t2\r2 3\r",
        "u,v\n1,2\n2,3",
        "u,v\n1.0,2.0\n2.0,3.0",
        "My network, 2024\n;;\nvon;nach;Gewicht\n1;2;0,5\n;;\n2;3;1,5\n",
        "1,2E+00\n2,3",
        "sep=;\n1;2\n2;3",
        "Id,Weight,Source,Target\n0,9,1,2\n1,9,2,3",
        ",source,target\n0,1,2\n,source,target\n1,2,3",
        "*Vertices 3\r\n*Arcs\r\n*Edges\r\n1 2 1\r\n2 1 1\r\n2 3 1\r\n",
        "*Network x\n*vertices 3\n*edgeslist\n2 1 3\n",
        "*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n0 1 0\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 1\n3 2 4\n1 3 0\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 ] "
        "edge [ source 2 target 1 ] edge [ source 2 target 3 ] ]",
        "\n".join(nx.generate_graphml(nx.path_graph([1, 2, 3]))),
    ],
)
def test_every_way_of_writing_a_path(text):
    graph = read(text)
    assert (list(graph), edges(graph)) == (["1", "2", "3"], [("1", "2"), ("2", "3")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", ["", "Source,Target\n", "person 1,person 2\n"])
def test_names_survive_encodings_and_headers(encoding, header):
    graph = read(f'{header}Zoë,"Smith, J"\nZoë,NA\n'.encode(encoding))
    assert edges(graph) == [("NA", "Zoë"), ("Smith, J", "Zoë")]


def test_an_unrecognisable_header_can_be_declared():
    assert edges(read("mentor,pupil\nann,bo\n", header=True)) == [("ann", "bo")]
    assert len(read("from,to\nto,fro\n", header=False).edges) == 2


def test_lookalike_names_are_joined_if_identical_and_otherwise_noted():
    graph = read("Zoe\u0308,Bob\nZo\u00eb,BOB")
    assert list(graph) == ["Zoë", "Bob", "BOB"]
    assert "'Bob' and 'BOB'" in graph.graph["notes"][0]


def test_nodes_that_share_a_label_stay_apart():
    assert list(read('*Vertices 2\n1 "A b"\n2 "A b"\n*Edges\n1 2')) == ["A b (1)", "A b (2)"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "empty"),
        ("# only a comment", "no edges"),
        ("source,target\n", "no edges"),
        ("1 1\n2 2", "no edges"),
        ("*Vertices 3\n*Edges\n", "no edges"),
        ("1,2\n3,\n4,5", "Line 2"),
        ("1,2\n3,NaN", "Line 2 has the missing value"),
        ("*Vertices 2\n*Edges\n1 5", "Line 3"),
        ("*Vertices 99999999999\n", "limit"),
        ("graph [ node [ id", "GML"),
        ("<?xml version='1.0'?><graphml", "GraphML"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 99999999999\n1 2", "more entries"),
        ("0,1,1\n1,0,0\n1,0,0", "adjacency matrix"),
        ('{"nodes": [], "links": []}', "JSON"),
        ("height,weight\n1.71,65.2\n1.71,80.5\n1.9,80.5", "table of measurements"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        ("a\tna\tx\nb\tna\tx\ty\nc\tna\tx\ty\tz", "gene sets"),
        (gzip.compress(b"1 2", mtime=0), "not plain text"),
    ],
)
def test_bad_files_name_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        ",tree,neighbour,metres\n0,a,b,1\n1,b,c,2\n2,b,d,2\n",
        "0,a,b\n1,b,c\n2,b,d\n",
        '"","V1","V2"\n"1","a","b"\n"2","b","c"\n"5","b","d"\n',
        '"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n"3" "b" "d"\n',
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "b" "d"\n',
        "a pp b\nb pd c d\n\n",
        "a\tinteracts with\tb\nb\tpp\tc\td\n\n",
        "a b {'weight': 1, 'kind': 'x'}\nb c {}\nb d {'weight': 2, 'kind': 'y'}\n",
        '<graphml><graph><node id="a"/><node id="b"><graph><node id="c"/><node id="d"/><edge source="b" target="d"/>'
        '</graph></node><edge source="a" target="b"/><edge source="c" target="b"/></graph></graphml>',
    ],
)
def test_files_as_other_programs_write_them(text):
    graph = read(text)
    assert (len(graph), edges(graph)) == (4, [("a", "b"), ("b", "c"), ("b", "d")])


def test_a_sif_file_is_known_by_its_name_whatever_its_relations(tmp_path):
    (tmp_path / "a.SIF").write_text("a binds b c\nalone\n", "utf-8")
    assert (list(graph := read_graph(tmp_path / "a.SIF")), len(graph.edges)) == (["a", "b", "c", "alone"], 2)


def test_the_two_sides_of_a_bipartite_graph_stay_apart():
    assert edges(read("*Vertices 5 2\n*Matrix\n1 1 0\n0 0 1")) == [("1", "3"), ("1", "4"), ("2", "5")]
    assert edges(read("% bip unweighted\n1 1\n2 1")) == [("left 1", "right 1"), ("left 2", "right 1")]


def test_a_hashtag_is_a_name_and_a_skipped_row_is_reported():
    assert edges(read("# tags\na,b\n#a,#b\n#b,a")) == [("#a", "#b"), ("#b", "a"), ("a", "b")]
    assert "line 2, '#c,a'" in read("a,b\n#c,a\nb,d").graph["notes"][0]


def test_the_user_chooses_the_columns():
    text = "weight,pupil,mentor\n1,a,b\n1,c,b"
    assert (
        edges(read(text, columns=("pupil", "mentor"))) == edges(read(text, columns=(1, 2))) == [("a", "b"), ("b", "c")]
    )
    with pytest.raises(ValueError, match="two different columns"):
        read(text, columns=(1, 1))


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Buy some milk\nCall the plumber\nFeed all cats", "not look like a graph"),
        ("tree,neighbour\nash,elm\nelm,oak", "may be a header"),
    ],
)
def test_a_doubtful_reading_warns(text, doubt):
    with pytest.warns(UserWarning, match=doubt):
        assert doubt in read(text).graph["notes"][0]


@pytest.mark.parametrize(
    "text",
    ["weight,pupil,mentor\n1,a,b\n2,c,b\n1,b,d", "binds\ta\tb\nblocks\tb\tc", "a\tbinds\tb\nb\tblocks\tc"],
)
def test_nodes_that_are_not_in_the_first_two_columns_are_asked_for(text):
    with pytest.raises(ValueError, match="Choose the two columns that hold the nodes, among"):
        read(text)


@pytest.mark.parametrize(
    "text", ["a\tb\tNA\nb\tc\t0.5", "a,b,up\nb,c,down", "a,b,inf\nb,c,1", "w,vertex_i,vertex_j\n1,a,b\n2,b,c"]
)
def test_further_columns_do_not_disturb_the_edges(text):
    assert edges(read(text)) == [("a", "b"), ("b", "c")]


def test_nodes_named_like_a_known_header_stay():
    assert len(read("geneA,geneB\ngeneB,geneC").edges) == len(read("user1,user2\nuser2,user3").edges) == 2
