import networkx as nx
import numpy as np
import pytest

from sparsecore import Groups
from sparsecore.groups import match

pytestmark = pytest.mark.quick


def test_groups_are_values():
    assert Groups([[0, 1, 1], range(1, 3)]) == Groups([np.array([0, 1]), {2, 1}])
    assert len({Groups([[0]]), Groups([[0]]), Groups([[1]])}) == 2
    assert Groups({"wnt": ["a", "b"]})["wnt"] == ("a", "b")


def test_from_graph_keeps_node_order_and_isolated_nodes_but_not_repeats():
    graph = nx.MultiDiGraph([("c", "a"), ("a", "c"), ("a", "a"), ("a", "b")])
    graph.add_node("alone")
    groups = Groups.from_graph(graph)
    assert (groups.members, groups.n_features) == (((0, 1), (1, 2)), 4)
    assert Groups.from_graph(graph, by_name=True).members == (("c", "a"), ("a", "b"))


def test_patches_are_row_major():
    assert Groups.patches((2, 3), 2, singletons=False).members == ((0, 1, 3, 4), (1, 2, 4, 5))
    assert len(Groups.patches((80, 80))) == 78 * 78 + 6400


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Groups([0, 0, 1]), "flat list"),
        (lambda: Groups(["ab", "cd"]), "flat list"),
        (lambda: Groups([[0, "a"]]), "mix"),
        (lambda: Groups([[-1]]), "position from 0"),
        (lambda: Groups([[0.5]]), "position from 0"),
        (lambda: Groups([[True, False]]), "position from 0"),
        (lambda: Groups([[3]], 3), "out of range"),
        (lambda: Groups([[]]), "no members"),
        (lambda: Groups.from_graph(nx.empty_graph(3)), "no edges"),
        (lambda: Groups.patches((2, 2)), "does not fit"),
        (lambda: match(Groups([[0]], 2), 3), "for 2 variables"),
        (lambda: match(Groups([["a"]]), 1), "DataFrame"),
        (lambda: match(Groups([["a"]]), 1, ["b"]), "No group member matches"),
    ],
)
def test_bad_groups_name_the_cause(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_matching_keeps_every_group_and_adds_singletons():
    given = Groups({"one": ["tp 53", "A"], "gone": ["zzz"], "twin": ["A", "TP53"], "unclear": ["ab"]})
    with pytest.warns(UserWarning, match="2 of 5"):
        matching = match(given, 5, ["A", "a", "TP53", "AB", "Ab"])
    assert matching.groups.names == ("one", "gone", "twin", "unclear", "a", "AB", "Ab")
    assert matching.groups.members[:4] == ((2, 0), (), (0, 2), ())
    reported = matching.to_reported(np.array([0.7]), np.array([0.0, 0.1, 0.2, 0.3, 0.4]))
    assert reported.tolist() == [0.7, 0, 0.7, 0, 0.1, 0.3, 0.4]
