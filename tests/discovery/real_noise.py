"""Scores with real noise: expression tables whose labels are permuted, so that only what is planted is real."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

import sparsecore as sc
from sparsecore.experiments.planting import grown_module, power_and_false_share
from sparsecore.io import read_graph, read_groups, read_table


@dataclass
class Expression:
    table: pd.DataFrame
    labels: np.ndarray
    sets: sc.Groups
    network: nx.Graph

    @classmethod
    def read(cls, data, name):
        if name == "leukemia":
            table = read_table(data / "tables/Leukemia_hgu95av2.trim.gct", classes=data / "tables/Leukemia.cls")
            labels, table, sets = table.pop("class") == "ALL", table.select_dtypes("number"), "h.all.v7.0.symbols"
        else:
            table = pd.read_csv(data / "tables/p53.csv").select_dtypes("number")
            labels, table, sets = table.pop("mutation") == 1, np.log2(table), "p53_pathways"
        proteins = nx.relabel_nodes(read_graph(data / "scores/hprd_edges.csv"), lambda node: node.split("(")[0])
        edges = sorted(edge for edge in map(sorted, proteins.subgraph(table.columns).edges) if edge[0] != edge[1])
        return cls(table, labels.to_numpy(), read_groups(data / f"tables/{sets}.gmt"), nx.Graph(edges))

    def shifted(self, labels, shift):
        """``shift`` is what is added to each gene's t statistic, on average."""
        standard_error = self.table.std() * np.sqrt(1 / labels.sum() + 1 / (~labels).sum())
        return self.table + np.outer(labels, shift * standard_error)

    def permuted(self, per_class, rng):
        """Some of the samples, in two classes at random."""
        table = self.table.iloc[rng.permutation(len(self.table))[: 2 * per_class]]
        return replace(self, table=table, labels=np.arange(2 * per_class) < per_class)

    def scores(self, labels, shift=0):
        table = self.shifted(labels, shift).to_numpy()
        test = stats.ttest_ind(table[labels], table[~labels])
        return pd.Series(np.sign(test.statistic) * stats.norm.isf(test.pvalue / 2), self.table.columns)

    def shifts(self, groups, rng, z=2.5):
        """60% of the members of three sets move by z, one way in each set. On a network, four modules of 25 do."""
        genes, shift, picked = self.table.columns, pd.Series(0.0, self.table.columns), []
        if groups is self.network:
            for _ in range(4):
                shift[sorted(grown_module(groups, 25, rng))] = z
        else:
            members = [genes[genes.isin(each)] for each in groups]
            picked = rng.choice([g for g, each in enumerate(members) if len(each) >= 15], 3, replace=False)
            for each in (members[g] for g in picked):
                shift[each[rng.random(len(each)) < 0.6]] = rng.choice([-z, z])
        return shift, picked

    def planted(self, groups, rng):
        shift, picked = self.shifts(groups, rng)
        return self.scores(rng.permutation(self.labels), shift), shift.to_numpy() != 0, picked

    def finds_anything(self, groups, seed, null="auto"):
        found = sc.discover(self.scores(np.random.default_rng(seed).permutation(self.labels)), groups, null=null)
        return len(found.discoveries()) + len(found.discoveries(of="groups")) > 0

    def power(self, groups, seed, null="auto"):
        """The power and the false discovery rate for the genes, and then for the sets."""
        scores, on, picked = self.planted(groups, np.random.default_rng(seed))
        found = sc.discover(scores, groups, null=null)
        groups_on = np.isin(np.arange(len(found.group_inclusion)), picked)
        of_sets = power_and_false_share(found.discoveries(of="groups"), groups_on)
        return *power_and_false_share(found.discoveries(), on), *of_sets

    def table_finds_anything(self, groups, per_class, seed):
        study = self.permuted(per_class, np.random.default_rng(seed))
        found = sc.discover(study.table, groups, condition=study.labels)
        return len(found.discoveries()) + len(found.discoveries(of="groups")) > 0

    def planted_table(self, groups, seed, z=2.5, per_class=24):
        """The table and its labels, with which genes and which groups are on."""
        study = self.permuted(per_class, rng := np.random.default_rng(seed))
        shift, picked = study.shifts(groups, rng, z)
        n_groups = groups.number_of_edges() if groups is self.network else len(groups)
        return study.shifted(study.labels, shift), study.labels, shift.to_numpy() != 0, np.isin(range(n_groups), picked)


def power_from_table(groups, table, labels, on, groups_on):
    """The power and the false discovery rate for the genes, and then for the sets."""
    found = sc.discover(table, groups, condition=labels)
    of_sets = power_and_false_share(found.discoveries(of="groups"), groups_on)
    return *power_and_false_share(found.discoveries(), on), *of_sets


def added_by_the_graph(p_values, graph):
    """The degrees of the nodes that are selected only with the graph."""
    added = np.setdiff1d(sc.discover(p_values, graph, "p").discoveries(), sc.discover(p_values, kind="p").discoveries())
    return [graph.degree(name) for name in p_values.index[added] if name in graph]


def shuffled_by_degree(scores, graph, rng):
    degrees = pd.Series(dict(graph.degree())).reindex(scores.index).fillna(0)
    return scores.groupby(np.floor(2 * np.log2(1 + degrees))).transform(rng.permutation)
