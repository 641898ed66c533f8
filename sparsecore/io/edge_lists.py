"""Edge lists: one edge per row, in two columns, with or without a header. Also KONECT's lists and Cytoscape's SIF."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any

from sparsecore.io.known_names import EDGE_ENDS, END_MARKS, NODES
from sparsecore.io.reading import Column, Reading, some, two_positions
from sparsecore.io.rows import MISSING, Row, column_names, is_measurements, is_number, split_rows, without_comments
from sparsecore.io.source import brief
from sparsecore.questions import Question

# The label of each node, and the edges.
Parsed = tuple[dict[Any, str], Iterable[tuple[Any, Any]]]
Edge = tuple[str, str]
FIRST_ROW_DOUBT = "The first row may be a header"

_NUMBERS = re.compile(r"\d+ +\d+[ \d.eE+-]*")
_WHOLE = re.compile(r"(?!0\d)\d{1,18}(\.\d+)?([eE]\+?0?\d)?")
_ATTRIBUTES = re.compile(r"[ \t,;|]\{['}]")
# The types of interaction that Cytoscape's manual lists, and the one that it writes by default.
_SIF_LINE = re.compile(r"\S[^\t]*?([ \t]+(pp|pd|pr|rc|cr|gl|pm|mp|interacts with)[ \t]+\S.*)|[^\t]+")


def looks_like_sif(text: str) -> bool:
    lines = [_SIF_LINE.fullmatch(line.strip()[:200]) for line in text[:20_000].splitlines()[:-1] if line.strip()]
    return all(lines) and 2 * sum(bool(each and each[1]) for each in lines) > len(lines)


def parse_sif(text: str) -> Parsed:
    """A line is a node alone, or a node, a relation and any number of targets. Names have spaces only among tabs."""
    nodes, edges, delimiter = [], [], "\t" if "\t" in text else None
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.split(delimiter) if cell.strip()]
        if len(cells) == 2:
            raise ValueError(f"Line {number} of the SIF file has a node and a relation, but no target.")
        nodes += cells[:1] + cells[2:]
        edges += [(cells[0], target) for target in cells[2:]]
    return {node: node for node in nodes}, edges


def with_header_uncommented(text: str) -> str:
    """STRING and BioGRID start their header with #, as if it were a comment."""
    for found in re.finditer(r"^#+[ \t]*(.*)", text[:20_000], re.MULTILINE):
        if end_columns(Row(0, re.split("[\t;,]" if re.search("[\t;,]", found[1]) else " ", found[1]))):
            return text[: found.start()] + text[found.start(1) :]
    return text


def parse_edge_list(
    text: str, header: bool | None, columns: Sequence[Column] | None, wanted: Collection[str] = ()
) -> Reading[Parsed]:
    """Where the header names the nodes in several ways, the one with most of the ``wanted`` names is taken."""
    if text.lstrip().startswith(("{", "[")):
        raise ValueError("The file looks like JSON; save the graph as an edge list, Pajek, GML or GraphML.")
    data, notes = without_comments(text if header is False else with_header_uncommented(text), ("#", "%", "//"))
    # Lists of numbers that were edited by hand mix tabs and spaces.
    rows = [_split_numbers(row) for row in split_rows(_without_attributes(data), "\t;,| ")]
    if not any(len(row.filled) > 1 for row in rows):
        raise ValueError("The file has no edges: an edge list needs two nodes on each line.")
    is_named = columns is not None and any(isinstance(each, str) and each in rows[0].cells for each in columns)
    first, ends = _first_edge(rows, True if is_named and header is None else header)
    heading = rows[first - 1] if first else None
    if first:
        notes.append(f"Skipped as a title or header: {'; '.join(brief(' '.join(row.filled)) for row in rows[:first])}.")
    rows = [row for row in rows[first:] if not heading or row.cells != heading.cells]
    if _is_matrix(rows):
        raise ValueError("The file looks like an adjacency matrix; save one edge per row, or use Matrix Market.")
    names = column_names(heading, rows)
    if columns is not None:
        ends = two_positions(columns, names)
    elif heading and end_columns(heading) and header is not False:
        pairs = [tuple(names.index(heading.cells[each]) for each in pair) for pair in _known_ends(heading)]
        ends = max(pairs, key=lambda pair: sum(row.cell(pair[0]) in wanted for row in rows))
    elif is_measurements(rows):
        raise Question("This looks like a table of measurements. If it is a network, choose its two columns", "columns")
    elif max(ends) < len(names) <= 30:
        _require_ends(rows, ends, names)
    if len(names) > 2:
        notes.append(f"The nodes are read from '{brief(names[ends[0]])}' and '{brief(names[ends[1]])}'.")

    if heading and (n_unnamed := sum("-" in map(row.cell, ends) for row in rows)):  # as BioGRID writes no identifier
        rows = [row for row in rows if "-" not in map(row.cell, ends)]
        notes.append(f"Edges left out, as a node has no name in those columns: {n_unnamed:,}.")
    edges = [_edge(row, ends) for row in rows]
    is_declared = columns is not None or bool(heading and end_columns(heading))
    doubts = [] if is_declared else _doubts(rows, edges, may_have_header=header is None and not heading)
    nodes, edges = _numbered_alike(edges, rows)
    if re.match(r"\s*%\s*bip\b", text):
        edges = [(f"left {one}", f"right {other}") for one, other in edges]
        nodes = list(dict.fromkeys(node for side in zip(*edges, strict=True) for node in side))
        notes.append("Each side of this bipartite graph is numbered from 1, so the nodes are named left and right.")
    return Reading(({node: node for node in nodes}, edges), tuple(notes), tuple(doubts), names)


def _without_attributes(text: str) -> str:
    """networkx ends each line with the edge's attributes as a Python dict, which holds every delimiter."""
    if not _ATTRIBUTES.search(text):
        return text
    lines = text.split("\n")
    return "\n".join(_ATTRIBUTES.split(line, 1)[0] if line.rstrip().endswith("}") else line for line in lines)


def _edge(row: Row, ends: Sequence[int]) -> Edge:
    one, other = map(row.cell, ends)
    if not (one and other) or "\n" in one + other:
        raise ValueError(f"Line {row.line} should name two nodes, but reads '{brief(' '.join(row.filled))}'.")
    return one, other


def _numbered_alike(edges: list[Edge], rows: list[Row]) -> tuple[list[str], list[Edge]]:
    """Spreadsheets and pandas write the same node as 1, 1.0 or 1E+00."""
    nodes = list(dict.fromkeys(node for edge in edges for node in edge))
    numbers = {node: int(Decimal(node)) for node in nodes if _WHOLE.fullmatch(node) and Decimal(node) % 1 == 0}
    others = [node for node in nodes if node not in numbers]
    if numbers and others and all(node.lower() in MISSING for node in others):
        line = next(row.line for row in rows if others[0] in row.cells)
        raise ValueError(f"Line {line} has the missing value '{others[0]}' where a node's number should be.")
    if others:
        return nodes, edges
    renamed = [(str(numbers[one]), str(numbers[other])) for one, other in edges]
    return [str(number) for number in sorted(set(numbers.values()))], renamed


def _doubts(rows: list[Row], edges: list[Edge], *, may_have_header: bool) -> list[str]:
    """Any text with two words on a line can be read as a graph, so say when the result is not like one."""
    uses, widths = Counter(node for edge in edges for node in edge), {len(row.filled) for row in rows}
    signs = {
        "no node is in more than one edge": len(edges) > 2 and max(uses.values()) == 1,
        "its lines have many different lengths": len(widths) > 3,
    }
    if reasons := [reason for reason, holds in signs.items() if holds]:
        return [f"This does not look like a graph: {reasons[0]}. Check the file, and which columns hold the nodes."]
    if may_have_header and len(edges) > 1 and all(uses[node] == 1 and not is_number(node) for node in edges[0]):
        one, other = map(brief, edges[0])
        return [f"{FIRST_ROW_DOUBT}: '{one}' and '{other}' are on no other row. It is read as an edge."]
    return []


def _split_numbers(row: Row) -> Row:
    joined = " ".join(row.cells)
    return Row(row.line, joined.split()) if all(row.cells) and _NUMBERS.fullmatch(joined) else row


def _known_ends(row: Row) -> list[tuple[int, ...]]:
    names = row.keywords
    listed = [tuple(map(names.index, pair)) for pair in EDGE_ENDS if set(pair) <= set(names)]
    return listed or [
        (k, names.index(name[:-1] + second))
        for k, name in enumerate(names)
        for stem, first, second in ((name[:-1], *marks) for marks in END_MARKS)
        if stem in NODES and name == stem + first and stem + second in names
    ]


def end_columns(row: Row) -> tuple[int, ...] | None:
    """Where a header row names the two ends of an edge."""
    return next(iter(_known_ends(row)), None)


def _first_edge(rows: list[Row], header: bool | None) -> tuple[int, tuple[int, ...]]:
    """The index of the first row of data, and the two columns that hold the nodes."""
    for index, row in enumerate(rows[:10] if header is not False else ()):
        if (named := end_columns(row)) and not _is_edge(row, named, rows[index + 1 : index + 200]):
            return index + 1, named

    first = next(index for index, row in enumerate(rows) if len(row.filled) > 1)
    used = sorted({column for row in rows[first + 1 :][-50:] or rows for column, cell in enumerate(row.cells) if cell})
    if len(used) > 2 and (has_names := _has_row_labels(rows[first:], used)) is not None:
        return first + (has_names if header is None else header), tuple(used[1:3])
    columns = tuple(used[:2]) if len(used) > 1 else (0, 1)
    if header is not None:
        return (first + 1 if header else first), columns
    if any(is_number(row.filled[0]) for row in rows[:first]):
        return 0, columns  # not a title but a broken edge, which is reported as such
    headings = [k for k in range(first, min(first + 5, len(rows) - 1)) if _is_heading(rows[k:], columns)]
    return (headings[-1] + 1 if headings else first), columns


def _is_edge(row: Row, ends: tuple[int, ...], below: list[Row]) -> bool:
    """gene1 and gene2 are a known header, unless the nodes below are named that way too."""
    name = row.cells[ends[0]]
    numbered = re.compile(
        re.escape(name[:-1]) + "[A-Za-z]" if name[-1] == "A" else re.escape(name.rstrip("1")) + r"\d+"
    )
    return any(numbered.fullmatch(cell) for other in below if other.cells != row.cells for cell in other.cells)


def _has_row_labels(rows: list[Row], used: list[int]) -> bool | None:
    """None unless the first column in use labels the rows. Otherwise, whether there is a header.

    pandas and R's write.csv leave the cell above the labels empty, and R's write.table leaves it out.
    """
    top, labels = rows[0], [row.cell(used[0]) for row in rows[1:] if row.cells != rows[0].cells]
    are_numbers = all(map(str.isdecimal, labels))
    if len(set(labels)) < len(labels):
        return None
    if not top.cell(used[0]) or top.cell(used[0]) == "Unnamed: 0":
        return True
    if are_numbers and not any(map(is_number, top.cells)) and len(top.cells) + 1 == len(rows[-1].cells):
        return True
    if are_numbers and not any(is_number(row.cell(column)) for row in rows for column in used[1:3]):
        counted = [int(label[:18]) for label in labels]
        if len(counted) > 1 and counted == list(range(counted[0], counted[0] + len(counted))):
            return not top.cell(used[0]).isdecimal()
    return None


def _is_heading(rows: list[Row], ends: tuple[int, ...]) -> bool:
    """A word above a column of numbers is a header, unless the row names a node."""
    top, below = rows[0], rows[1:200]
    nodes = {row.cell(column) for row in rows[1:] if row.cells != top.cells for column in ends}
    if any(top.cell(column) in nodes and not is_number(top.cell(column)) for column in ends):
        return False
    for column, cell in enumerate(top.cells):
        under = [row.cell(column) for row in below if row.cell(column) and row.cells != top.cells]
        if cell and under and cell.lower() not in MISSING and not is_number(cell) and all(map(is_number, under)):
            return not any(map(is_number, top.cells)) or len(top.filled) != len(below[-1].filled)
    return False


def _require_ends(rows: list[Row], ends: tuple[int, ...], names: tuple[str, ...]) -> None:
    """The format puts the nodes first. Where the cells say otherwise, only the user knows."""
    columns = [{row.cell(k) for row in rows} - {""} for k in range(len(names))]
    words = [{cell for cell in cells if not is_number(cell) and cell.lower() not in MISSING} for cells in columns]
    one, other = ends
    has_rivals = any(first & second for first, second in combinations(words, 2))
    is_mixed = bool(words[one]) != bool(words[other]) and sum(map(bool, words)) > 1
    if is_mixed or (has_rivals and not words[one] & words[other]):
        raise Question(f"Choose the two columns that hold the nodes, among {some(names, 12)}", "columns")


def _is_matrix(rows: list[Row]) -> bool:
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
    if width < 3 or abs(width - len(rows)) > 1:
        return False
    cells = [cell for row in rows[1:] for cell in row.cells[1:]]
    return all(map(is_number, cells)) and sum(cell.strip("0.,") == "" for cell in cells) >= len(rows) - 1
