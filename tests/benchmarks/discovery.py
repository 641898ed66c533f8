"""The discovery figures in docs/results.md, at a claimed false discovery rate of 10%. Needs SPARSECORE_DATA.

uv run python tests/benchmarks/discovery.py [STUDY ...]
"""

import os
import resource
import sys
import time
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import sparsecore as sc
from sparsecore.experiments.planting import benjamini_hochberg, in_sets, on_graph, power_and_false_share, two_sided
from sparsecore.io import read_graph, read_groups, read_scores

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.discovery.real_noise import Expression, added_by_the_graph, shuffled_by_degree

DATA = Path(os.environ["SPARSECORE_DATA"])
FOLDER, N_RUNS = DATA / "scores", 20
LYMPHOMA = pd.read_csv(FOLDER / "dlbcl_scores.csv", index_col="gene")


def protein_network():
    """Among the genes that have lymphoma scores, in an order that does not depend on hashing."""
    return nx.Graph(sorted(map(sorted, read_graph(FOLDER / "hprd_edges.csv").subgraph(LYMPHOMA.index).edges)))


def pathways():
    files = FOLDER / "c2.cp.kegg.v7.5.1.symbols.gmt", DATA / "tables" / "h.all.v7.0.symbols.gmt"
    return sc.Groups({name: each[name] for each in map(read_groups, files) for name in each.names})


def three_ways(scores, groups, on):
    lists = (
        sc.discover(scores, groups).discoveries(),
        sc.discover(scores).discoveries(),
        benjamini_hochberg(two_sided(np.ravel(scores)), 0.1),
    )
    return [power_and_false_share(each, on) for each in lists]


def report(label, rows, names=("ours", "no groups", "BH")):
    cells = (
        f"{name} {power:.3f} ({false:.2f})" for name, (power, false) in zip(names, np.mean(rows, axis=0), strict=True)
    )
    print(f"{label}: power (false discovery rate): {', '.join(cells)}", flush=True)


def modules():
    graph = protein_network()
    cases = (4, 25, 2, False), (4, 25, 2.5, False), (4, 25, 3, False), (20, 5, 2.5, False), (4, 25, 2.5, True)
    for *sizes, both_ways in cases:
        draws = [on_graph(graph, *sizes, np.random.default_rng(seed), both_ways=both_ways) for seed in range(N_RUNS)]
        label = "{} modules of {} at z = {}".format(*sizes) + (", up and down" if both_ways else "")
        report(label, [three_ways(each.scores, graph, each.on) for each in draws])


def sets():
    groups = pathways()
    for within, strength in (0.6, 2.5), (0.3, 2.5), (1, 1.5):
        of_sets, of_genes = [], []
        for planted in (in_sets(groups, 5, within, strength, np.random.default_rng(seed)) for seed in range(N_RUNS)):
            found, by_hits = (
                sc.discover(planted.scores, groups),
                sc.discover(planted.scores.abs() > 1.96, groups, "hit"),
            )
            tested = benjamini_hochberg(found.summary("groups")["p_value"].to_numpy(), 0.1)
            lists = found.discoveries(of="groups"), by_hits.discoveries(of="groups"), tested
            of_sets.append([power_and_false_share(each, planted.groups_on) for each in lists])
            of_genes.append(three_ways(planted.scores, groups, planted.on))
        report(f"Five sets, {within:.0%} on at z = {strength}", of_sets, ("ours", "from hits", "over-representation"))
        report("    their genes", of_genes)


def grid():
    z, truth = (np.loadtxt(FOLDER / f"grid_{name}.csv", delimiter=",") for name in ("z", "truth"))
    for size in 3, 5, 7:
        report(f"Grid, patches of {size}", [three_ways(z, sc.Groups.patches(z.shape, size, False), truth.ravel() > 0)])


def nulls():
    graph = protein_network()
    for name, groups, names in (
        ("network", graph, list(graph)),
        ("sets", (each := pathways()), sorted({g for s in each for g in s})),
    ):
        fits = (
            sc.discover(pd.Series(np.random.default_rng(seed).normal(size=len(names)), names), groups)
            for seed in range(40)
        )
        n_found = [len(each.discoveries()) + len(each.discoveries(of="groups")) for each in fits]
        print(f"Null scores, {name}: something is found in {np.mean(np.array(n_found) > 0):.0%}")
    rows = []
    for rng in map(np.random.default_rng, range(N_RUNS)):
        planted, order = on_graph(graph, 4, 25, 2.5, rng), rng.permutation(len(graph))
        rows.append(three_ways(planted.scores.iloc[order].set_axis(list(graph)), graph, planted.on[order]))
    report("Shuffled graph", rows)


def permuted_labels():
    for name in "leukemia", "p53":
        study = Expression.read(DATA, name)
        for label, groups in ("sets", study.sets), ("network", study.network):
            for null in "auto", "theoretical":
                anything = np.mean([study.finds_anything(groups, seed, null) for seed in range(100, 140)])
                planted = np.mean([study.power(groups, seed, null) for seed in range(200, 240)], axis=0)
                cells = "genes {:.2f} ({:.2f}), sets {:.2f} ({:.2f})".format(*planted)
                print(f"{name}, {label}, {null}: {anything:.0%} of runs find anything; planted {cells}", flush=True)
        z = study.scores(study.labels)
        counts = len(sc.discover(z, study.sets).discoveries()), len(benjamini_hochberg(two_sided(z.to_numpy()), 0.1))
        print("{}, real labels: {:,} genes, and {:,} by BH".format(name, *counts))


def other_graphs():
    """Beside set cover of the edges."""
    graphs = {"Lattice": nx.grid_2d_graph(40, 40), "Random graph": nx.gnm_random_graph(2000, 10_000, seed=0)}
    for name, graph in graphs.items():
        rows = []
        for rng in map(np.random.default_rng, range(N_RUNS)):
            each = on_graph(nx.relabel_nodes(graph, str), 4, 25, 2.5, rng, both_ways=True)
            by_edges = sc.discover(each.scores, prior=sc.SetCover(each.groups)).discoveries()
            rows.append([*three_ways(each.scores, each.groups, each.on), power_and_false_share(by_edges, each.on)])
        report(name, rows, ("ours", "no groups", "BH", "set cover"))


def hubs():
    graph, scores = read_graph(FOLDER / "hprd_edges.csv"), LYMPHOMA["p_subtype"]
    print("Median degree:", np.median([graph.degree(name) for name in scores.index if name in graph]))
    shuffles = [shuffled_by_degree(scores, graph, np.random.default_rng(seed)) for seed in range(N_RUNS)]
    for label, cases in ("Real", [scores]), ("Shuffled among like degrees", shuffles):
        added = [added_by_the_graph(each, graph) for each in cases]
        degrees = np.concatenate(added)
        print(f"{label}: {sum(map(bool, added))} runs add {len(degrees)} nodes, of median degree {np.median(degrees)}")


def scale():
    rng = np.random.default_rng(0)
    sc.discover(rng.normal(size=9), [[0, 1]])  # loads the compiled loop
    for n_nodes in 5_000, 20_000:
        graph = nx.gnm_random_graph(n_nodes, n_nodes * 25 // 2, seed=0)
        names = np.array([f"g{i}" for i in range(n_nodes)])
        gene_sets = sc.Groups(
            [rng.choice(names, rng.integers(15, 200), replace=False).tolist() for _ in range(n_nodes // 4)]
        )
        for label, planted in (
            ("edges", on_graph(nx.relabel_nodes(graph, str), 4, 50, 2.5, rng)),
            ("sets", in_sets(gene_sets, 5, 0.6, 2.5, rng)),
        ):
            started = time.perf_counter()
            assert sc.discover(planted.scores, planted.groups).converged
            seconds, megabytes = (
                time.perf_counter() - started,
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            )
            print(f"{n_nodes:,} nodes, {len(planted.groups):,} {label}: {seconds:.1f} s, {megabytes:.0f} MB")


def real_scores():
    graph = read_graph(FOLDER / "hprd_edges.csv")
    cases = [(name, LYMPHOMA[name], graph, "p") for name in ("p_subtype", "p_survival")]
    for name, scores, groups, kind in [*cases, ("mds.2k.rnk", read_scores(FOLDER / "mds.2k.rnk"), pathways(), "z")]:
        for null in "auto", "empirical":
            found = sc.discover(scores, groups, kind, null=null)
            effects, largest = (
                found.summary()["effect"].abs(),
                found.modules()[0] if found.modules() else sc.Module((), ()),
            )
            print(f"{name}, null {np.round(found.null, 2)}: {len(found.discoveries())} nodes, gain {found.gain:.1f}")
            print(f"    a module of {len(largest)}:", *effects[list(largest.names)].nlargest(6).index)
            print("   ", *found.notes, *found.caveats)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (scale, modules, other_graphs, hubs, sets, grid, nulls, permuted_labels, real_scores):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
