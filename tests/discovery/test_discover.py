import io
import warnings
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, norm
from sklearn.exceptions import ConvergenceWarning

import sparsecore as sc
from sparsecore import plots
from sparsecore.cli import main
from sparsecore.discovery import fitting, neighbours
from sparsecore.discovery.likelihoods import ScoreMixture, alternative_density
from sparsecore.discovery.nulls import central_gaussian
from sparsecore.experiments import planted_scores
from sparsecore.experiments.planting import benjamini_hochberg, in_sets, on_graph, power_and_false_share, two_sided
from sparsecore.groups import match
from sparsecore.inference.support import SupportModel
from sparsecore.io import read_graph, read_groups, read_scores

pytestmark = pytest.mark.filterwarnings("ignore:The groups do not help")
P_GROUP, P_WITHIN, LEAK = 0.1, 0.7, 0.03


def given_the_rates(z, groups):
    likelihood = ScoreMixture.of(z, is_signed=True)
    start = fitting.ScoreFit(likelihood, np.zeros(len(z)), np.full(len(z), LEAK), 0.0)
    model = SupportModel.bind(prior := sc.SetCover(groups, P_GROUP, P_WITHIN), match(prior.groups, len(z)))
    fit = fitting.fit_with_groups(start, np.ones(len(z), bool), model, lambda _: None, learns=False)
    holds = np.array([np.isin(np.arange(len(z)), group) for group in groups])
    return fit, holds, alternative_density(z, likelihood.weights) / norm.pdf(z)


def node_chances(states, holds):
    return np.where(states @ holds > 0, 1 - (1 - LEAK) * (1 - P_WITHIN), LEAK)


STRUCTURES = {
    "chain": [range(first, first + 8) for first in range(0, 33, 6)],
    "near duplicates": [range(20), range(21), range(1, 20), [*range(2, 20), 30], range(15, 35), range(30, 40)],
    "hub": [[0, leaf] for leaf in range(1, 12)],
    "hub with triangles": [*([0, leaf] for leaf in range(1, 9)), [1, 2], [3, 4], [8, 25], [25, 26]],
}


@pytest.mark.quick
@pytest.mark.parametrize("name", STRUCTURES)
@pytest.mark.parametrize("seed", range(4))
def test_against_enumeration(name, seed):
    rng, groups = np.random.default_rng(seed), STRUCTURES[name]
    z = rng.normal(size=40) + np.where((np.arange(40) < 20) & (rng.random(40) < 0.7), 3, 0)
    fit, holds, bayes = given_the_rates(z, groups)
    states = np.array(list(product([0, 1], repeat=len(groups))))
    chance = node_chances(states, holds)
    weights = np.where(states, P_GROUP, 1 - P_GROUP).prod(axis=1) * (1 - chance + chance * bayes).prod(axis=1)
    weights /= weights.sum()
    tolerance = 0.1 if "triangles" in name else 0.03
    assert fit.converged
    assert fit.group_inclusion == pytest.approx(weights @ states, abs=tolerance)
    assert fit.inclusion == pytest.approx(weights @ (chance * bayes / (1 - chance + chance * bayes)), abs=tolerance)


def test_against_a_sampler_on_families_of_sets():
    planted, rng = planted_scores("sets", 2.0, random_state=0), np.random.default_rng(0)
    groups = [planted.scores.index.get_indexer(each) for each in planted.groups]
    fit, holds, bayes = given_the_rates(planted.scores.to_numpy(), groups)
    covered, bare = (1 - chance + chance * bayes for chance in node_chances(np.array([[1], [0]]), np.ones((1, 1))))
    gain, state, n_covering, draws = np.log(covered / bare), np.zeros(100, int), np.zeros(len(bayes), int), []
    pairs = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    for _ in range(15_000):
        # Gibbs sampling on two relatives at once, so that one can take the other's place.
        pair = 5 * rng.integers(20) + rng.permutation(5)[:2]
        options = n_covering + (pairs - state[pair]) @ holds[pair]
        chosen = np.argmax(
            (options > 0) @ gain + pairs.sum(axis=1) * np.log(P_GROUP / (1 - P_GROUP)) + rng.gumbel(size=4)
        )
        state[pair], n_covering = pairs[chosen], options[chosen]
        draws.append(state.copy())
    assert fit.group_inclusion == pytest.approx(np.mean(draws[1000:], axis=0), abs=0.08)


def test_modules_on_a_protein_network_beat_testing_each_node(data):
    scored = pd.read_csv(data / "scores/dlbcl_scores.csv")["gene"]
    graph, rows = nx.Graph(read_graph(data / "scores/hprd_edges.csv").subgraph(scored)), []
    graph = nx.Graph(sorted(map(sorted, graph.edges)))
    for seed in range(8):
        planted = on_graph(graph, 4, 25, 2.5, np.random.default_rng(seed))
        lists = (
            sc.discover(planted.scores, graph).discoveries(),
            benjamini_hochberg(two_sided(planted.scores.to_numpy()), 0.1),
        )
        rows.append([power_and_false_share(each, planted.on) for each in lists])
    (power, false_share), (plain_power, _) = np.mean(rows, axis=0)
    assert power > 1.8 * plain_power
    assert false_share < 0.15


@pytest.mark.parametrize("kind", ["z", "p", "hit"])
def test_planted_pathways_are_found_from_every_kind_of_score(data, kind):
    sets, rows = read_groups(data / "scores/c2.cp.kegg.v7.5.1.symbols.gmt"), []
    for seed in range(4):
        planted = in_sets(sets, 5, 0.6, 2.5, np.random.default_rng(seed))
        scores = {"z": planted.scores, "p": two_sided(planted.scores), "hit": planted.scores.abs() > 2}[kind]
        rows.append(power_and_false_share(sc.discover(scores, sets, kind).discoveries(of="groups"), planted.groups_on))
    power, false_share = np.mean(rows, axis=0)
    assert power > 0.85
    assert false_share < 0.15


@pytest.mark.parametrize("example", ["network", "sets"])
def test_nothing_is_found_in_noise_and_wrong_groups_do_no_harm(example):
    nulls = [
        sc.discover(each.scores, each.groups)
        for each in (planted_scores(example, 0, random_state=k) for k in range(12))
    ]
    assert sum(len(each.discoveries()) + len(each.discoveries(of="groups")) > 0 for each in nulls) <= 1
    planted = planted_scores(example, shuffled=True, random_state=0)
    with pytest.warns(UserWarning, match="groups do not help"):
        found = sc.discover(planted.scores, planted.groups)
    assert found.inclusion == pytest.approx(sc.discover(planted.scores).inclusion)


@pytest.mark.quick
def test_modules_rivals_and_the_usual_test():
    planted = planted_scores(random_state=0)
    found = sc.discover(planted.scores, planted.groups)
    selected = nx.Graph(list(planted.groups))
    selected.add_nodes_from(found.names)
    pieces = nx.connected_components(selected.subgraph(found.names[i] for i in found.discoveries()))
    assert {frozenset(each.names) for each in found.modules()} == {frozenset(each) for each in pieces if len(each) > 1}
    assert found.modules()[0].names[0] in sum((each.text for each in plots.discovery(found).data[1:]), ())

    planted = planted_scores("sets", random_state=0)
    found, hits = sc.discover(planted.scores, planted.groups, null="theoretical"), planted.scores.abs() >= 1.96
    table = found.summary("groups")
    loser = table[table["inclusion"] < 0.1]["p_value"].idxmin()
    counts = pd.crosstab(hits.index.isin(planted.groups[loser]), hits.to_numpy())
    assert table["p_value"][loser] == pytest.approx(fisher_exact(counts, "greater").pvalue)
    assert found.explained_by(loser).index[0] in table.index[planted.groups_on]


@pytest.mark.quick
def test_untidy_scores_get_their_stated_treatment():
    p = pd.Series([0, 1, np.nan, 0.05, 0.05, 1e-9, 0.5], ["a", " b ", "c", "d", "d", "e", "f"])
    found = sc.discover(p, nx.Graph([("a", "ghost"), ("ghost", "E"), ("b", "c")]), "p")
    assert found.names == tuple("abcdef")
    assert found.scores[:4] == pytest.approx([37, 0, np.nan, 1.96], abs=0.01, nan_ok=True)
    assert [found.names[i] for i in found.discoveries(0.001)] == ["a", "e"]
    assert found.summary()["inclusion"]["ghost"] > found.inclusion[1]
    assert all(
        each in " ".join(found.notes)
        for each in ["of 0", "repeat a name: 1", "Missing scores: 1", "1 stay in the graph"]
    )


_Z = np.random.default_rng(0).normal(size=3000)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("scores", "kind", "cause"),
    [
        (0.3 * _Z, "z", "fold changes"),
        (pd.Series(_Z, name="log2FoldChange"), "z", "named as a fold change"),
        (two_sided(_Z), "z", "look like p-values"),
        (np.minimum(5 * two_sided(_Z), 1), "p", "adjusted"),
        (2.5 * _Z, "z", "empirical null"),
        (_Z + np.resize([0, 4, -4], 3000), "z", "selected means little"),
    ],
)
def test_scores_that_are_not_what_they_claim_get_a_warning(scores, kind, cause):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        sc.discover(scores, kind=kind)
    assert any(cause in str(each.message) for each in heard)


@pytest.mark.filterwarnings("error")
def test_an_empirical_null_undoes_an_inflated_one():
    z = np.append(0.4 + 1.5 * _Z, np.full(40, 9.0))
    assert central_gaussian(z, is_signed=True) == pytest.approx((0.4, 1.5), abs=0.12)
    assert power_and_false_share(
        sc.discover(z, null="empirical").discoveries(0.05), np.arange(3040) >= 3000
    ) == pytest.approx((1, 0), abs=0.15)


@pytest.mark.parametrize("prior", [sc.MarkovField, sc.GroupCounting, sc.SetCover])
def test_any_binary_prior_can_be_given(prior):
    z = _Z[:120] + np.where(np.arange(120) < 12, 4, 0)
    found = sc.discover(z, prior=prior([range(first, first + 4) for first in range(0, 120, 4)]))
    assert set(found.discoveries(0.03)) >= set(range(10))


def test_a_fit_that_does_not_converge_says_so_and_falls_back(monkeypatch):
    planted = planted_scores(random_state=0)
    monkeypatch.setattr(neighbours, "MOST_ITERATIONS", 2)
    with pytest.warns(ConvergenceWarning, match="without groups"):
        assert not sc.discover(planted.scores, planted.groups).converged


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0.5, 2], None, "p"), "from 0 to 1"),
        (([0, 1, 1], None, "hit"), "give groups"),
        ((["TP53", "APC"], None, "hit"), "every name"),
        (([1.0, 2], [["a", "b"]]), "No group member matches"),
        (([1.0, 2], nx.path_graph(3)), "for 3 nodes"),
        (([1.0, 2], None, "z", sc.StudentT()), "on or off"),
    ],
)
def test_bad_input_names_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        sc.discover(*arguments)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("My ranks\n\nC\tNA\t\nA\t2.5\t\nB\t-1\t\n", {}),
        ("# made today\nA\t2.5\nB\t-1\nC\tNA\n", {}),
        (
            '"","baseMean","log2FoldChange","stat","pvalue"\n"A",9,1,2.5,0.01241933\n"B",9,1,-1,0.3173105\n"C",0,NA,NA,NA\n',
            {},
        ),
        ("logFC\tt\tP.Value\nA\t1\t4.3\t0.01241933\nB\t1\t-1.1\t0.3173105\nC\t1\tNA\tNA\n", {}),
        ("id,logFC,logCPM,F,PValue\nA,3,5,18,0.01241933\nB,-2,5,1.3,0.3173105\nC,1,5,,\n", {}),
        ("id,log2FoldChange,stat,pvalue\nA,3,6.25,0.01241933\nB,-2,1,0.3173105\nC,1,,\n", {}),
        ("gene,t\nA,4.322864\nB,-1.141627\nC,\n", {"df": 4}),
        ("gene;mine;other\n A ;2,5;1\nB;-1;2\nC;;3\n", {"column": "mine"}),
    ],
)
def test_each_way_of_saving_scores(text, options):
    assert read_scores(io.BytesIO(text.encode()), **options).to_dict() == pytest.approx(
        {"A": 2.5, "B": -1, "C": np.nan}, nan_ok=True
    )


def test_the_command_on_a_hit_list_with_its_universe(tmp_path, capsys, monkeypatch):
    planted = planted_scores("sets", 4, random_state=0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hits.txt").write_text(
        "\n   ".join(planted.scores.index[planted.scores.abs() > 2.5]).replace("gene ", "g"), "utf-8"
    )
    (tmp_path / "all.txt").write_text("\n".join(planted.scores.index).replace("gene ", "g"), "utf-8")
    sets = ("\t".join([name, "na", *each]) for name, each in zip(planted.groups.names, planted.groups, strict=True))
    (tmp_path / "sets.gmt").write_text("\n".join(sets).replace("gene ", "g"), "utf-8")
    command = ["discover", "hits.txt", "--groups", "sets.gmt", "--out", "out", "--fdr", "0.05"]
    assert main(command) == 2
    assert "hits.txt: This is a list of names" in capsys.readouterr().err
    assert main([*command, "--universe", "all.txt"]) == main([*command, "--universe", "all.txt"]) == 0
    assert capsys.readouterr().out.count("Replaced the earlier nodes.csv") == 1
    selected = pd.read_csv("out/groups.csv").query("selected")["group"]
    assert set(selected) == set(np.array(planted.groups.names)[planted.groups_on])
    assert f"set:{selected[0].replace(' ', '_')}" in nx.read_graphml("out/network.graphml")
