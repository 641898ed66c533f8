"""A discovery's answer: what is selected, as a sentence, as tables and as a graph."""

import re
from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

from sparsecore.discovery.result import Discovery
from sparsecore.io.reports import to_csv
from sparsecore.io.source import brief
from sparsecore.reports.wording import count

FILES = ("nodes.csv", "groups.csv", "modules.csv", "network.graphml")


def headline(found: Discovery, fdr: float) -> str:
    nodes, share = found.discoveries(fdr), f"At a false discovery rate of {100 * fdr:g}%"
    sets = selected_sets(found, fdr)
    if not len(nodes) and sets.empty:
        return f"{share}, nothing is selected."
    selected = f"{share}, the selection has {count(len(nodes), 'node')} of {len(found.names):,}"
    if not sets.empty:
        named = [brief(name, 50) + (f" ({way})" if way else "") for name, way in sets["direction"].head(4).items()]
        more = f" and {len(sets) - 4:,} more" if len(sets) > 4 else ""
        return f"{selected}, and {count(len(sets), 'set')}: {', '.join(named)}{more}."
    modules = [] if found._has_sets else found.modules(fdr)
    joined = f", and {sum(map(len, modules)):,} of them form {count(len(modules), 'module')}" if modules else ""
    return f"{selected}{joined}."


def selected_sets(found: Discovery, fdr: float) -> pd.DataFrame:
    return found.summary("groups").iloc[found.discoveries(fdr, "groups")] if found._has_sets else pd.DataFrame()


def module_table(found: Discovery, fdr: float) -> pd.DataFrame:
    """A row for each module, by its number, with its members in the order of their effects."""
    ranked = [np.array(each.members)[np.argsort(-np.abs(found.effect[list(each)]))] for each in found.modules(fdr)]
    rows = [(found._direction(each), [found.names[i] for i in each]) for each in ranked]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="module"), ["direction", "variable"])


def files(found: Discovery, fdr: float) -> dict[str, bytes]:
    """Each file's content, by its name. The tables have the likeliest first."""
    tables = []
    for of in "variables", "groups":
        table = found.summary(of)
        table["selected"] = np.isin(np.arange(len(table)), found.discoveries(fdr, of))
        tables.append(table.sort_values("inclusion", ascending=False, kind="stable").reset_index())
    modules = module_table(found, fdr).explode("variable").reset_index()[["module", "variable", "direction"]]
    graph = _selected_graph(found, fdr, dict(zip(modules["variable"], modules["module"].tolist(), strict=True)))
    graphml = "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *nx.generate_graphml(graph)])
    return dict(zip(FILES, [*map(to_csv, [*tables, modules]), graphml.encode()], strict=True))


def _selected_graph(found: Discovery, fdr: float, module_of: Mapping[str, int]) -> nx.Graph:
    """The selected nodes, with the edges among them. A selected set is a node too, joined to its selected members."""
    graph, ids = nx.Graph(), dict[int, str]()

    def add(kind: str, name: str, **values: object) -> str:
        # The schema wants an id to be an XML name token, and XML itself has no control characters.
        token = re.sub(r"[^A-Za-z0-9._:-]", "_", f"set:{name}" if kind == "set" else name) or "_"
        while token in graph:
            token += f"_{len(graph)}"
        graph.add_node(token, name=re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", name), kind=kind, **values)
        return token

    for i in found.discoveries(fdr).tolist():
        numbers = {"inclusion": found.inclusion.item(i), "effect": found.effect.item(i), "score": found.scores.item(i)}
        direction = ("up" if found.effect[i] > 0 else "down") if found._has_signs else "unknown"
        ids[i] = add("node", found.names[i], direction=direction, module=module_of.get(found.names[i], 0), **numbers)
    members = found.groups.members if found.groups else ()
    if not found._has_sets:
        for g, (one, other) in ((g, each) for g, each in enumerate(members) if len(each) == 2):
            if one in ids and other in ids:
                graph.add_edge(ids[one], ids[other], inclusion=found.group_inclusion.item(g))
        return graph
    for g, row in zip(found.discoveries(fdr, "groups"), selected_sets(found, fdr).itertuples(), strict=True):
        token = add("set", row.Index, direction=row.direction or "unknown", module=0, inclusion=float(row.inclusion))
        graph.add_edges_from((token, ids[i]) for i in members[g] if i in ids)
    return graph
