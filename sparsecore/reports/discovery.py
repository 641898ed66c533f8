"""A discovery's answer: what is selected, as a sentence, as tables and as a graph."""

import networkx as nx
import numpy as np
import pandas as pd

from sparsecore.discovery.result import Discovery
from sparsecore.io.reading import some
from sparsecore.io.reports import to_csv
from sparsecore.io.source import brief
from sparsecore.plots.modules import is_graph
from sparsecore.reports.wording import count

FILES = ("nodes.csv", "groups.csv", "modules.csv", "network.graphml")


def headline(found: Discovery, fdr: float) -> str:
    nodes, share = found.discoveries(fdr), f"At a false discovery rate of {100 * fdr:g}%"
    sets = (
        []
        if found.groups is None or is_graph(found)
        else [found.groups.names[g] for g in found.discoveries(fdr, "groups")]
    )
    if not len(nodes) and not sets:
        return f"{share}, nothing is selected."
    selected = f"{share}, the selection has {count(len(nodes), 'node')} of {len(found.names):,}"
    if sets:
        more = f" and {len(sets) - 4:,} more" if len(sets) > 4 else ""
        return f"{selected}, and {count(len(sets), 'set')}: {', '.join(brief(each, 50) for each in sets[:4])}{more}."
    sizes = [len(each) for each in found.modules(fdr) if len(each) > 1] if is_graph(found) else []
    return (
        f"{selected}, with {count(len(sizes), 'connected module')} of {some(sizes)} nodes." if sizes else f"{selected}."
    )


def files(found: Discovery, fdr: float) -> dict[str, bytes]:
    """Each file's content, by its name. The tables have the likeliest first."""
    modules = [(number, name) for number, each in enumerate(found.modules(fdr), 1) for name in each.names]
    tables = []
    for of in "variables", "groups":
        table = found.summary(of)
        table["selected"] = np.isin(np.arange(len(table)), found.discoveries(fdr, of))
        tables.append(table.sort_values("inclusion", ascending=False, kind="stable").reset_index())
    tables.append(pd.DataFrame(modules, columns=["module", "variable"]))
    graphml = "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *nx.generate_graphml(_selected_graph(found, fdr))])
    return dict(zip(FILES, [*map(to_csv, tables), graphml.encode()], strict=True))


def _selected_graph(found: Discovery, fdr: float) -> nx.Graph:
    """The selected nodes, with the edges among them. A selected set is a node too, joined to its selected members."""
    graph = nx.Graph()
    for number, module in enumerate(found.modules(fdr), 1):
        for i in module:
            values = {
                "inclusion": found.inclusion.item(i),
                "effect": found.effect.item(i),
                "score": found.scores.item(i),
            }
            graph.add_node(found.names[i], name=found.names[i], kind="node", module=number, **values)
    selected, sets, has_edges = (
        set(found.discoveries(fdr).tolist()),
        set(found.discoveries(fdr, "groups").tolist()),
        is_graph(found),
    )
    for g, group in enumerate(found.groups or ()):
        members, inclusion = [found.names[i] for i in group if i in selected], found.group_inclusion.item(g)
        if has_edges and len(members) == 2:
            graph.add_edge(*members, inclusion=inclusion)
        elif not has_edges and g in sets and found.groups:
            name = found.groups.names[g]
            graph.add_node(f"set: {name}", name=name, kind="set", inclusion=inclusion)
            graph.add_edges_from((f"set: {name}", member) for member in members)
    return graph
