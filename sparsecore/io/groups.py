"""Read groups from GMT, GMX, a two-column table, JSON or a graph."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from sparsecore.groups import Groups
from sparsecore.groups.matching import lookalikes
from sparsecore.io.edge_lists import end_columns
from sparsecore.io.gene_sets import looks_like_gmx, parse_gmt, parse_gmx, without_repeats
from sparsecore.io.graphs import MAX_GRAPH_MEGABYTES, graph_parser, parse_graph
from sparsecore.io.reading import Column, Reading, two_positions
from sparsecore.io.rows import Row, column_names, split_rows, without_comments
from sparsecore.io.source import Source, brief, read_bytes, suffix_of, to_text

KINDS = ("gmt", "gmx", "table", "json", "graph")
_KIND_OF_SUFFIX = {".gmt": "gmt", ".gmx": "gmx", ".edges": "graph", ".edgelist": "graph"}
_GROUP_COLUMN = re.compile("group(s|name|id)?|pathway|(gene)?set|term|gsname|module|cluster|block")
_MEMBER_COLUMN = re.compile("members?|variable|feature|gene|(gene)?symbol|column|predictor|node")
_ADVICE = "add a first row that names the columns, either group,member or source,target for a graph"
_NO_LAYOUT = f"The file is not GMT, GMX, JSON, a graph or a table of two columns; {_ADVICE}."


def read_groups(
    source: Source, *, kind: str | None = None, header: bool | None = None, columns: Sequence[Column] | None = None
) -> Groups:
    r"""Read groups from a GMT or GMX file, a table of two columns, JSON or a graph.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 25 MB.
    kind : {"gmt", "gmx", "table", "json", "graph"}, optional
        The layout. A "table" has a row for each group and member, and in a "graph" each edge is a group. It is
        needed only where the file could be read in two ways.
    header : bool, optional
        Whether the first row of a table or an edge list names its columns.
    columns : pair of str or int, optional
        The columns that hold the group and the member, or an edge's two nodes, by name or by position from 0.

    Returns
    -------
    Groups
        Named groups of column names. Only JSON can hold positions instead, as whole numbers from 0.

    Raises
    ------
    ValueError
        If the file cannot be read, or its layout is ambiguous. The message names the cause.

    Warns
    -----
    UserWarning
        If a file that is read as a graph does not look like one.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_groups
    >>> groups = read_groups(BytesIO(b"group,member\nwnt,APC\nwnt,AXIN1\np53,TP53"))
    >>> groups.names, groups.members
    (('wnt', 'p53'), (('APC', 'AXIN1'), ('TP53',)))
    """
    return groups_reading(source, kind, header, columns).warned()


def groups_reading(
    source: Source, kind: str | None = None, header: bool | None = None, columns: Sequence[Column] | None = None
) -> Reading[Groups]:
    if kind not in (None, *KINDS):
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    text, suffix = to_text(read_bytes(source, MAX_GRAPH_MEGABYTES)), suffix_of(source)
    kind = kind or _announced_kind(text, suffix)
    if kind in ("json", "gmt", "gmx"):
        return {"json": _from_json, "gmt": parse_gmt, "gmx": parse_gmx}[kind](text)
    if kind != "graph":
        data, notes = without_comments(text, ("#", "%"))
        rows = split_rows(data, "\t;,| ")
        if kind or not any(map(end_columns, rows[:10])):
            return _from_table(rows, notes, text, kind, header, columns)
    graph = parse_graph(text, suffix, header, columns)
    return Reading(Groups.from_graph(graph.content, by_name=True), graph.notes, graph.doubts, graph.columns)


def _announced_kind(text: str, suffix: str) -> str | None:
    if text.lstrip().startswith(("{", "[")):
        return "json"
    if suffix not in (".gmt", ".gmx") and graph_parser(text, suffix):
        return "graph"
    return _KIND_OF_SUFFIX.get(suffix, "gmx" if looks_like_gmx(text) else None)


def _from_json(text: str) -> Reading[Groups]:
    notes: list[str] = []
    try:
        content = json.loads(text, object_pairs_hook=partial(without_repeats, notes=notes))
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"The JSON is malformed: {brief(error)}.") from None
    if not isinstance(content, dict | list):
        raise ValueError('The JSON must be a list of groups, or an object such as {"name": ["a", "b"]}.')
    if isinstance(content, dict):
        # MSigDB nests each set's members under this key.
        content = {name: each.get("geneSymbols") if isinstance(each, dict) else each for name, each in content.items()}
    return Reading(Groups(content), tuple(notes))


def _known_columns(row: Row) -> tuple[int, ...] | None:
    """Where a header row names the group and the member."""
    group, member = (
        next((k for k, word in enumerate(row.keywords) if known.fullmatch(word)), None)
        for known in (_GROUP_COLUMN, _MEMBER_COLUMN)
    )
    filled = [k for k, cell in enumerate(row.cells) if cell]
    if len(filled) == 2 and (group is None) != (member is None):
        # One of two columns is recognised, so the other must hold what is missing.
        [other] = set(filled) - {group, member}
        group, member = (group, other) if member is None else (other, member)
    return None if group is None or member is None else (group, member)


def _from_table(
    rows: list[Row], notes: list[str], text: str, kind: str | None, header: bool | None, chosen: Sequence[Column] | None
) -> Reading[Groups]:
    known = (row for row in rows[:10] if header is not False and _known_columns(row))
    heading = next(known, None)
    if not (heading or kind or header or chosen) and "\t" in text and any(len(row.filled) > 2 for row in rows):
        return parse_gmt(text)
    top = next((row for row in rows if len(row.filled) > 1), None)
    if top is None:
        raise ValueError(_NO_LAYOUT)
    if not heading and (header or (header is None and any(each in top.cells for each in chosen or ()))):
        heading = top
    body = [row for row in rows if row.line >= (heading or top).line and not (heading and row.cells == heading.cells)]
    names = column_names(heading, body)
    if chosen is not None:
        group, member = two_positions(chosen, names)
    elif heading and (named := _known_columns(heading)):
        group, member = (names.index(heading.cells[each]) for each in named)
    else:
        body, (group, member) = [Row(row.line, row.filled) for row in body], (0, 1)
        if any(len(row.cells) > 2 for row in body):
            raise ValueError(_NO_LAYOUT)
        firsts, seconds = ({row.cell(k) for row in body} for k in (0, 1))
        if kind is None and (firsts & seconds or len(firsts) >= len(seconds)):
            raise ValueError(f"It is not clear what the two columns mean; {_ADVICE}.")
    notes += [f"Skipped as the header: {brief(' '.join(heading.filled))}."] if heading else []
    return Reading(_collect(body, group, member), tuple(notes), columns=names)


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
