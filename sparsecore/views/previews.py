"""What was read from a file, at a glance: its counts, and its first rows as they were understood."""

from itertools import islice

import networkx as nx
import pandas as pd

from sparsecore.groups import Groups
from sparsecore.io.reading import some
from sparsecore.io.signals import SignalTable
from sparsecore.reports.wording import count

_ROWS, _COLUMNS = 4, 30


def preview(content: nx.Graph | Groups | pd.DataFrame | SignalTable) -> tuple[str, pd.DataFrame]:
    if isinstance(content, SignalTable):
        return preview(content.cells)
    if isinstance(content, nx.Graph):
        counts = f"{count(len(content), 'node')} and {count(content.number_of_edges(), 'edge')}"
        return counts, pd.DataFrame(islice(content.edges, _ROWS), columns=["one end", "the other"])
    if isinstance(content, Groups):
        n_members = len({member for group in content for member in group})
        first = islice(zip(content.names, content, strict=True), _ROWS)
        rows = [(name, len(group), some(group)) for name, group in first]
        counts = f"{count(len(content), 'group')} over {count(n_members, 'member')}"
        return counts, pd.DataFrame(rows, columns=["group", "size", "members"])
    return f"{count(len(content), 'row')} and {count(content.shape[1], 'column')}", content.iloc[:_ROWS, :_COLUMNS]
