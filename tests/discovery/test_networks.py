"""Signs, hubs, modules and their files."""

import io
import re
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import sparsecore as sc
from sparsecore import plots
from sparsecore.experiments import planted_scores
from sparsecore.experiments.planting import on_graph, power_and_false_share
from sparsecore.io import read_graph
from sparsecore.reports.discovery import files, headline
from tests.discovery.real_noise import added_by_the_graph, shuffled_by_degree

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def lymphoma(data):
    scores = pd.read_csv(data / "scores/dlbcl_scores.csv", index_col="gene")["p_subtype"]
    return scores, read_graph(data / "scores/hprd_edges.csv")


@pytest.mark.quick
def test_neighbours_support_a_score_only_if_it_goes_their_way():
    z = np.random.default_rng(0).normal(size=600)
    z[20:40], z[120:140], z[[30, 130]] = 4, -4, 2
    found = sc.discover(z, nx.path_graph(600))
    assert found.inclusion[30] > 0.9
    assert found.inclusion[130] < 0.3


@pytest.mark.parametrize(
    "graph", [nx.grid_2d_graph(30, 30), nx.connected_caveman_graph(150, 6), nx.barabasi_albert_graph(900, 2, 0)]
)
def test_the_false_discovery_rate_holds_whatever_the_loops(graph):
    rows = []
    for planted in (
        on_graph(nx.relabel_nodes(graph, str), 4, 20, 2.5, np.random.default_rng(k), both_ways=True) for k in range(8)
    ):
        rows.append(
            [
                power_and_false_share(sc.discover(planted.scores, each).discoveries(), planted.on)
                for each in (planted.groups, None)
            ]
        )
    (power, false_share), (plain_power, _) = np.mean(rows, axis=0)
    assert power > 1.3 * plain_power
    assert false_share < 0.15


def test_a_hub_is_not_selected_for_its_degree(lymphoma):
    scores, graph = lymphoma
    shuffles = (shuffled_by_degree(scores, graph, np.random.default_rng(seed)) for seed in range(6))
    added = [degree for each in shuffles for degree in added_by_the_graph(each, graph)]
    usual = np.median([graph.degree(name) for name in scores.index if name in graph])
    assert len(added) < 6 * 10
    assert np.median([*added, usual]) <= 3 * usual


def test_large_modules_are_split_and_their_names_do_not_touch(lymphoma):
    found = sc.discover(*lymphoma, kind="p", null="theoretical")
    modules, selected = found.modules(), lymphoma[1].subgraph(found.names[i] for i in found.discoveries())
    pieces = [each for each in nx.connected_components(selected) if len(each) > 1]
    assert max(map(len, pieces)) > 200
    assert all(2 <= len(each) <= 40 and nx.is_connected(selected.subgraph(each.names)) for each in modules)
    assert sorted(name for each in modules for name in each.names) == sorted(set().union(*pieces))
    assert pd.read_csv(io.BytesIO(files(found, 0.1)["modules.csv"]))["module"].max() == len(modules)
    assert f"{len(modules)} modules" in headline(found, 0.1)
    drawn = plots.discovery(found, module=2).data[1]
    assert len(drawn.text) == min(len(modules[1]), 30)
    assert all(
        abs(x - u) > 0.85 or abs(y - v) > 0.7 for (x, y), (u, v) in combinations(zip(drawn.x, drawn.y, strict=True), 2)
    )


@pytest.mark.quick
@pytest.mark.parametrize("example", ["network", "sets"])
def test_graphml_keeps_the_schemas_rules_whatever_the_names(example):
    planted = planted_scores(example, 4, random_state=0)
    odd = {name: f"<é {'&' if at % 2 else '('}\x01{at // 2})" for at, name in enumerate(planted.scores.index)}
    groups = {
        name: [odd[each] for each in group] for name, group in zip(planted.groups.names, planted.groups, strict=True)
    }
    found = sc.discover(planted.scores.rename(odd), groups)
    content = files(found, 0.1)["network.graphml"]
    root = ElementTree.fromstring(content)
    ids = [each.get("id") for each in root.findall(".//{*}node")]
    assert all(re.fullmatch(r"[\w.:-]+", each, re.ASCII) for each in ids)
    assert len(set(ids)) == len(ids) >= len(found.discoveries())
    assert {each.get(end) for each in root.findall(".//{*}edge") for end in ("source", "target")} <= set(ids)
    assert {each.get("key") for each in root.findall(".//{*}data")} == {
        each.get("id") for each in root.findall("{*}key")
    }
    nodes = [each for _, each in nx.read_graphml(io.BytesIO(content)).nodes(data=True) if each["kind"] == "node"]
    assert all(each["direction"] == ("up" if each["effect"] > 0 else "down") for each in nodes)
    assert max(each["module"] for each in nodes) == len(found.modules())


@pytest.mark.quick
def test_one_sided_scores():
    z = np.random.default_rng(0).normal(size=3000) + np.r_[np.full(100, 4), np.full(100, -6), np.zeros(2800)]
    up, down = np.arange(3000) < 100, np.arange(3000) // 100 == 1
    for scores, options, on in [
        (z, {"alternative": "greater"}, up),
        (z, {"alternative": "less"}, down),
        (norm.sf(z), {"kind": "p", "alternative": "greater"}, up),
        (norm.cdf(z), {"kind": "p", "alternative": "less"}, down),
        (np.abs(z), {}, up | down),
    ]:
        assert power_and_false_share(sc.discover(scores, **options).discoveries(), on) == pytest.approx(
            (0.95, 0.07), abs=0.08
        )


@pytest.mark.quick
def test_a_loop_or_a_lone_node_in_a_list_of_edges_changes_nothing():
    planted = planted_scores(random_state=0)
    plain, untidy = (sc.discover(planted.scores, [*planted.groups, *more]) for more in ([], [["n2", "n2"], ["n3"]]))
    assert untidy.inclusion == pytest.approx(plain.inclusion)
    assert untidy.group_inclusion == pytest.approx([*plain.group_inclusion, *plain.inclusion[1:3]])
