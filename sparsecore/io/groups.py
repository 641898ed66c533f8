"""Read groups from GMT, GMX, a two-column table, JSON or a graph."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from sparsecore.groups import Groups
from sparsecore.groups.matching import lookalikes
from sparsecore.io.edge_lists import end_columns, with_header_uncommented
from sparsecore.io.gene_sets import looks_like_gmx, parse_gmt, parse_gmx, without_repeats
from sparsecore.io.graphs import graph_parser, graph_text, parse_graph
from sparsecore.io.known_names import GROUPS, MEMBERS
from sparsecore.io.misplaced import GENE_SETS, NETWORK, refuse_misplaced
from sparsecore.io.reading import Column, Reading, some, two_positions
from sparsecore.io.rows import Row, column_names, is_fraction, is_measurements, split_rows, without_comments
from sparsecore.io.source import Source, brief, suffix_of
from sparsecore.questions import Question

KINDS = ("gmt", "gmx", "table", "json", "graph")
_KIND_OF_SUFFIX = {".gmt": "gmt", ".gmx": "gmx", ".edges": "graph", ".edgelist": "graph"}
_UNCLEAR = "It is not clear whether this is gene sets, a table of groups and members, or a network; choose its layout"
_NO_HEADER = "With no header, the first column is taken as the group and the second as its member."


def read_groups(
    source: Source,
    *,
    kind: str | None = None,
    header: bool | None = None,
    columns: Sequence[Column] | None = None,
    variables: Iterable[object] = (),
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
    variables : iterable of str, optional
        The names that the groups are for. Where a network names its nodes in several ways, as BioGRID does, the way
        that matches these is taken.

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
    if kind not in (None, *KINDS):
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    refuse_misplaced(text := graph_text(source), suffix := suffix_of(source), GENE_SETS, NETWORK)
    wanted = set(map(str, variables))
    if (kind := kind or _announced_kind(text, suffix)) in (None, "table"):
        data, notes = without_comments(with_header_uncommented(text), ("#", "%"))
        rows = split_rows(data, "\t;,| ")
        if (kind := kind or _layout(rows, "\t" in text, header, columns, wanted)) == "table":
            return _from_table(rows, notes, header, columns).warned()
    if kind != "graph":
        return {"json": _from_json, "gmt": parse_gmt, "gmx": parse_gmx}[str(kind)](text).warned()
    graph = parse_graph(text, suffix, header, columns, wanted)
    return Reading(Groups.from_graph(graph.content, by_name=True), graph.notes, graph.doubts, graph.columns).warned()


def _layout(
    rows: list[Row], has_tabs: bool, header: bool | None, chosen: Sequence[Column] | None, wanted: Collection[str]
) -> str:
    """For delimited text. A known header settles it. Otherwise each layout has a rule, and the file must keep one."""
    if header is not False and any(map(end_columns, rows[:10])):
        return "graph"
    if header is not False and any(map(_known_columns, rows[:10])):
        return "table"
    if not (rows := [row for row in rows if len(row.filled) > 1]):
        raise ValueError("The file has one name on each line, so it does not say which belong together.")
    widths = {len(row.filled) + (not row.cell(1)) for row in rows}  # a GMT line may have no description
    if not chosen and is_measurements(rows):
        look = "scores" if max(widths) == 2 else "a table of measurements"
        raise Question(f"This looks like {look}, not groups. If it is groups, choose its layout", "kind")
    ends = two_positions(chosen, column_names(rows[0], rows[1:])) if chosen else None
    pairs = [tuple(map(row.cell, ends)) if ends else tuple(row.filled[:2]) for row in rows]
    firsts, seconds = ({pair[k] for pair in pairs if pair[0] != pair[1]} for k in (0, 1))

    # Only in a network do both columns name variables.
    are_variables = firsts & seconds or all(
        2 * sum(map(wanted.__contains__, side)) > len(side) for side in (firsts, seconds)
    )
    if are_variables and len(widths) < 4 and (chosen or any(row.cell(1) for row in rows)):
        return "graph"
    if chosen or header:
        return "table"
    # GMT has no weights, and its rows are uneven or have the same description.
    has_weights = any(is_fraction(cell) and "," not in cell for row in rows[:200] for cell in row.cells[2:])
    has_descriptions = len({row.cell(1) for row in rows if row.cell(1) != row.cell(0)}) < 2
    if has_tabs and max(widths) > 2 and not has_weights and (len(widths) > 1 or max(widths) > 3 or has_descriptions):
        return "gmt"
    if max(widths) == 2 and len(firsts) < len(seconds):
        return "table"
    raise Question(_UNCLEAR, "kind")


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
        next((k for k, word in enumerate(row.keywords) if word in known), None) for known in (GROUPS, MEMBERS)
    )
    filled = [k for k, cell in enumerate(row.cells) if cell]
    if len(filled) == 2 and (group is None) != (member is None):
        # One of two columns is recognised, so the other must hold what is missing.
        [other] = set(filled) - {group, member}
        group, member = (group, other) if member is None else (other, member)
    return None if group is None or member is None else (group, member)


def _from_table(
    rows: list[Row], notes: list[str], header: bool | None, chosen: Sequence[Column] | None
) -> Reading[Groups]:
    known = (row for row in rows[:10] if header is not False and _known_columns(row))
    heading = next(known, None)
    top = next((row for row in rows if len(row.filled) > 1), None)
    if top is None:
        raise ValueError("A table of groups needs a group and a member on each line.")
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
            raise Question(f"Choose the columns of the group and the member, among {some(names, 12)}", "columns")
    notes += (
        [f"Skipped as the header: {brief(' '.join(heading.filled))}."] if heading else [_NO_HEADER] * (chosen is None)
    )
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
