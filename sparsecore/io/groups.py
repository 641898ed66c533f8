"""Read groups from GMT, a two-column table, JSON or a graph."""

import json
import re
from collections import Counter, defaultdict
from pathlib import PurePath
from typing import Any

from sparsecore.groups import Groups
from sparsecore.groups.matching import lookalikes
from sparsecore.io.edge_lists import end_columns
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES, graph_parser, parse_graph
from sparsecore.io.rows import Row, split_rows
from sparsecore.io.source import Source, brief, read_bytes, to_text

KINDS = ("gmt", "table", "json", "graph")
_GROUP_COLUMN = re.compile("group(s|name|id)?|pathway|(gene)?set|term|gsname|module|cluster|block")
_MEMBER_COLUMN = re.compile("members?|variable|feature|gene|(gene)?symbol|column|predictor|node")


def read_groups(source: Source, *, kind: str | None = None) -> Groups:
    r"""Read groups from a GMT file, a table of two columns, JSON or a graph.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 25 MB.
    kind : {"gmt", "table", "json", "graph"}, optional
        The layout. A "table" has a row for each group and member, and in a "graph" each edge is a group. It is
        needed only where the file could be read in two ways.

    Returns
    -------
    Groups
        Named groups of column names. Only JSON can hold positions instead, as whole numbers from 0.

    Raises
    ------
    ValueError
        If the file cannot be read, or its layout is ambiguous. The message names the cause.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_groups
    >>> groups = read_groups(BytesIO(b"group,member\nwnt,APC\nwnt,AXIN1\np53,TP53"))
    >>> groups.names, groups.members
    (('wnt', 'p53'), (('APC', 'AXIN1'), ('TP53',)))
    """
    if kind not in (None, *KINDS):
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    text = to_text(read_bytes(source, MAX_GRAPH_MEGABYTES))
    suffix = PurePath(str(getattr(source, "name", source))).suffix.lower()
    if kind == "json" or (kind is None and text.lstrip().startswith(("{", "["))):
        return _from_json(text)
    if kind == "graph" or (kind is None and (suffix in (".edges", ".edgelist") or graph_parser(text))):
        return Groups.from_graph(parse_graph(text), by_name=True)

    if kind == "gmt" or (kind is None and suffix == ".gmt"):
        return _from_gmt(text)
    rows = split_rows(text, "\t;,| ", comments=("#", "%"))
    if kind is None and any(map(end_columns, rows[:10])):
        return Groups.from_graph(parse_graph(text), by_name=True)
    return _from_table(rows, text, kind)


def _from_json(text: str) -> Groups:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        _refuse_repeats([name for name, _ in pairs])
        return dict(pairs)

    try:
        content = json.loads(text, object_pairs_hook=without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"The JSON is malformed: {brief(error)}.") from None
    if not isinstance(content, dict | list):
        raise ValueError('The JSON must be a list of groups, or an object such as {"name": ["a", "b"]}.')
    if isinstance(content, dict):
        # MSigDB nests each set's members under this key.
        content = {name: each.get("geneSymbols") if isinstance(each, dict) else each for name, each in content.items()}
    return Groups(content)


def _from_gmt(text: str) -> Groups:
    rows = split_rows(text, "\t;,", comments=("#",))
    if not any(len(row.cells) > 2 for row in rows):
        raise ValueError("A GMT line holds a name, a description and then the members, separated by tabs.")
    _refuse_repeats([row.cells[0] for row in rows])
    return Groups({row.cells[0]: [cell for cell in row.cells[2:] if cell] for row in rows})


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        raise ValueError(f"Two groups are named '{brief(repeated[0])}'; rename one, or merge them.")


def _from_table(rows: list[Row], text: str, kind: str | None) -> Groups:
    for index, row in enumerate(rows[:10]):
        group, member = (
            next((k for k, word in enumerate(row.keywords) if known.fullmatch(word)), None)
            for known in (_GROUP_COLUMN, _MEMBER_COLUMN)
        )
        filled = [k for k, cell in enumerate(row.cells) if cell]
        if len(filled) == 2 and (group is None) != (member is None):
            # One of two columns is recognised, so the other must hold what is missing.
            [other] = set(filled) - {group, member}
            group, member = (group, other) if member is None else (other, member)
        if group is not None and member is not None:
            return _collect([each for each in rows[index + 1 :] if each.cells != row.cells], group, member)

    if kind is None and "\t" in text and any(len(row.filled) > 2 for row in rows):
        return _from_gmt(text)
    advice = "add a first row that names the columns, either group,member or source,target for a graph"
    pairs = [row for row in rows if len(row.filled) > 1]
    if not pairs or any(len(row.filled) > 2 for row in rows):
        raise ValueError(f"The file is not GMT, JSON, a graph or a table of two columns; {advice}.")
    firsts, seconds = ({row.filled[k] for row in pairs} for k in (0, 1))
    if kind is None and (firsts & seconds or len(firsts) >= len(seconds)):
        raise ValueError(f"It is not clear what the two columns mean; {advice}.")
    return _collect([Row(row.line, row.filled) for row in rows if row.line >= pairs[0].line], 0, 1)


def _collect(rows: list[Row], group: int, member: int) -> Groups:
    members = defaultdict(list)
    for row in rows:
        name, variable = row.cell(group), row.cell(member)
        if not name or not variable:
            raise ValueError(
                f"Line {row.line} should name a group and a member, but reads '{brief(' '.join(row.filled))}'."
            )
        members[name].append(variable)
    if twins := lookalikes(members):
        raise ValueError(
            f"The file has the group '{brief(twins[1])}' after '{brief(twins[0])}'; spell them alike, or apart."
        )
    return Groups(members)
