"""The figures in docs/results.md for expression tables, at a claimed 10%. Needs SPARSECORE_DATA.

uv run --with gseapy python tests/benchmarks/expression.py [STUDY ...]
"""

import os
import resource
import sys
import time
import warnings
from pathlib import Path

import gseapy
import numpy as np
import pandas as pd
from scipy import stats

import sparsecore as sc
from sparsecore.experiments.planting import benjamini_hochberg, power_and_false_share, t_test_scores, two_sided
from sparsecore.io import read_groups

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.discovery.real_noise import Expression, power_from_table

DATA = Path(os.environ["SPARSECORE_DATA"])
STUDIES = {name: Expression.read(DATA, name) for name in ("leukemia", "p53")}
KEGG = read_groups(DATA / "scores/c2.cp.kegg.v7.5.1.symbols.gmt")


def competitive_test(groups, table, labels):
    """As in CAMERA (Wu and Smyth, 2012), with each set's correlation estimated from the residuals."""
    z, residuals = (
        t_test_scores(table.to_numpy(), labels),
        stats.zscore(table - table.groupby(labels).transform("mean")),
    )
    p_values = np.full(len(groups), np.nan)
    for g, inside in enumerate(table.columns.isin(each) for each in groups):
        if (size := inside.sum()) > 1:
            inflation = max(size * np.asarray(residuals)[:, inside].mean(axis=1).var(), 1)
            t = (z[inside].mean() - z[~inside].mean()) / z.std() / np.sqrt(inflation / size + 1 / (~inside).sum())
            p_values[g] = 2 * stats.t.sf(abs(t), len(table) - 2)
    return benjamini_hochberg(p_values, 0.1)


def gsea(groups, table, labels):
    sets = {str(g): list(each) for g, each in enumerate(groups)}
    options = {"permutation_type": "phenotype", "method": "t_test", "min_size": 5, "permutation_num": 500, "threads": 1}
    found = gseapy.gsea(table.T, sets, np.where(labels, "a", "b").tolist(), **options).res2d
    return found["Term"][found["FDR q-val"] <= 0.1].to_numpy(int)


def cells(rows):
    return ", ".join(f"{power:.2f} ({false:.2f})" for power, false in np.mean(rows, axis=0).reshape(-1, 2))


def permuted_labels():
    for name, study in STUDIES.items():
        for label, groups in ("sets", study.sets), ("network", study.network):
            shares = [
                np.mean([study.table_finds_anything(groups, n, seed) for seed in range(100, 140)]) for n in (3, 6, 24)
            ]
            print(
                f"{name}, {label}: runs that find anything, with 3, 6 and 24 a class:", np.round(shares, 2), flush=True
            )


def planted():
    for name, study in STUDIES.items():
        for label, groups in ("sets", study.sets), ("KEGG", KEGG), ("network", study.network):
            for z, per_class in [(2.5, 24), (1.5, 24), (2.5, 6), (2.5, 3)][: 4 if label == "sets" else 1]:
                draws = (study.planted_table(groups, seed, z, per_class) for seed in range(200, 220))
                rows = [power_from_table(groups, *each)[: 2 if label == "network" else 4] for each in draws]
                print(f"{name}, {label}, z = {z}, {per_class} a class: genes, sets: {cells(rows)}", flush=True)


def peers():
    """On the same draws as ``planted``."""
    for name, study in STUDIES.items():
        for z in 2.5, 1.5:
            rows = []
            for table, labels, on, groups_on in (study.planted_table(study.sets, seed, z) for seed in range(200, 220)):
                genes = benjamini_hochberg(two_sided(t_test_scores(table.to_numpy(), labels)), 0.1)
                lists = (test(study.sets, table, labels) for test in (competitive_test, gsea))
                rows.append(
                    [power_and_false_share(genes, on), *(power_and_false_share(each, groups_on) for each in lists)]
                )
            print(f"{name}, z = {z}: genes by BH, sets by the competitive test, by GSEApy: {cells(rows)}", flush=True)


def real_labels():
    for name, study in STUDIES.items():
        plain = len(benjamini_hochberg(two_sided(study.scores(study.labels).to_numpy()), 0.1))
        for groups in STUDIES["p53"].sets, STUDIES["leukemia"].sets, KEGG:
            found = sc.discover(study.table, groups, condition=study.labels)
            print(f"{name}: {len(found.discoveries()):,} genes, and {plain:,} by BH")
            for row in found.summary("groups").iloc[found.discoveries(of="groups")].itertuples():
                print(f"    {row.Index} {row.inclusion:.2f} {row.direction}: {row.leading[:50]} [{row.stands_in_for}]")


def scale():
    rng, genes, labels = np.random.default_rng(0), np.array([f"g{i}" for i in range(20_000)]), np.arange(200) < 100
    sets = [rng.choice(genes, rng.integers(15, 200), replace=False).tolist() for _ in range(5000)]
    table = pd.DataFrame(
        rng.normal(size=(200, 8)) @ rng.normal(0, 0.3, (8, 20_000)) + rng.normal(size=(200, 20_000)), columns=genes
    )
    table.loc[labels, list({*sets[0], *sets[1], *sets[2]})] += 0.35
    started = time.perf_counter()
    found = sc.discover(table, sets, condition=labels).discoveries(of="groups")
    seconds, megabytes = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    started = time.perf_counter()
    competitive_test(sets, table, labels)
    print(f"Sets {found} in {seconds:.1f} s and {megabytes:.0f} MB; by the peer, {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for each in scale, real_labels, permuted_labels, planted, peers:
        if each.__name__ in sys.argv or len(sys.argv) == 1:
            each()
