"""Edge lists: one edge per row, in two columns, with or without a header."""

import re
from collections import Counter
from decimal import Decimal

from sparsecore.io.rows import MISSING, Row, is_number, split_rows
from sparsecore.io.source import brief

_NUMBERS = re.compile(r"\d+ +\d+[ \d.eE+-]*")
_WHOLE = re.compile(r"(?!0\d)\d{1,18}(\.\d+)?([eE]\+?0?\d)?")
_END_NAMES = (
    "source/target src/dst src/dest source/destination from/to fromnodeid/tonodeid sourceid/targetid "
    "sourcenode/targetnode fromnode/tonode start/end head/tail parent/child"
)
_END_PAIRS = [pair.split("/") for pair in _END_NAMES.split()]


def parse_edge_list(text: str, header: bool | None) -> tuple[dict[str, str], list[tuple[str, str]], list[str]]:
    """The nodes, the edges, and the rows above them that were skipped as a title or a header."""
    if text.lstrip().startswith(("{", "[")):
        raise ValueError("The file looks like JSON; save the graph as an edge list, Pajek, GML or GraphML.")
    rows = split_rows(text, "\t;,| ", comments=("#", "%", "//"))
    # Lists of numbers that were edited by hand mix tabs and spaces.
    rows = [_split_numbers(row) for row in rows]
    if not any(len(row.filled) > 1 for row in rows):
        raise ValueError("The file has no edges: an edge list needs two nodes on each line.")
    first, columns = _first_edge(rows, header)
    skipped, rows = rows[:first], rows[first:]
    if _is_matrix(rows):
        raise ValueError("The file looks like an adjacency matrix; save one edge per row, or use Matrix Market.")

    edges = []
    heading = skipped[-1].cells if skipped else None
    for row in rows:
        if row.cells == heading:
            continue
        one, other = ends = [row.cell(column) for column in columns]
        if not all(ends) or any("\n" in end for end in ends):
            raise ValueError(f"Line {row.line} should name two nodes, but reads '{brief(' '.join(row.filled))}'.")
        edges.append((one, other))

    nodes = list(dict.fromkeys(node for edge in edges for node in edge))
    numbers = {node: int(Decimal(node)) for node in nodes if _WHOLE.fullmatch(node) and Decimal(node) % 1 == 0}
    others = [node for node in nodes if node not in numbers]
    if numbers and others and all(node.lower() in MISSING for node in others):
        line = next(row.line for row in rows if others[0] in row.cells)
        raise ValueError(f"Line {line} has the missing value '{others[0]}' where a node's number should be.")
    if not others:
        # Spreadsheets and pandas write the same node as 1, 1.0 or 1E+00.
        edges = [(str(numbers[one]), str(numbers[other])) for one, other in edges]
        nodes = [str(number) for number in sorted(set(numbers.values()))]
    return {node: node for node in nodes}, edges, [brief(" ".join(row.filled)) for row in skipped]


def _split_numbers(row: Row) -> Row:
    joined = " ".join(row.cells)
    return Row(row.line, joined.split()) if all(row.cells) and _NUMBERS.fullmatch(joined) else row


def end_columns(row: Row) -> tuple[int, ...] | None:
    """Where a header row names the two ends of an edge."""
    names = row.keywords
    return next((tuple(map(names.index, pair)) for pair in _END_PAIRS if set(pair) <= set(names)), None)


def _first_edge(rows: list[Row], header: bool | None) -> tuple[int, tuple[int, ...]]:
    """The index of the first row of data, and the two columns that hold the nodes."""
    for index, row in enumerate(rows[:10] if header is not False else ()):
        if named := end_columns(row):
            return index + 1, named

    first = next(index for index, row in enumerate(rows) if len(row.filled) > 1)
    used = sorted({column for row in rows[first + 1 :][-50:] or rows for column, cell in enumerate(row.cells) if cell})
    columns = tuple(used[:2]) if len(used) > 1 else (0, 1)
    if header is not None:
        return (first + 1 if header else first), columns
    if any(is_number(row.filled[0]) for row in rows[:first]):
        return 0, columns  # not a title but a broken edge, which is reported as such
    headings = [k for k in range(first, min(first + 5, len(rows) - 1)) if _is_heading(rows[k:], columns)]
    return (headings[-1] + 1 if headings else first), columns


def _is_heading(rows: list[Row], columns: tuple[int, ...]) -> bool:
    """Whether the first of these rows is unlike the edges under it."""
    top, below = rows[0], rows[1:]
    for column, cell in enumerate(top.cells):
        under = [row.cell(column) for row in below[:200] if row.cell(column)]
        if cell and under and not is_number(cell) and all(map(is_number, under)):
            return not any(map(is_number, top.cells)) or len(top.filled) != len(below[-1].filled)
    ends = [top.cells[column] for column in columns if column < len(top.cells)]
    # Names such as gene1 and gene2, unless the nodes below are named that way too.
    stem = re.fullmatch(r"(\w{3,}?)[ _.]?(?:1\n\1[ _.]?2|a\n\1[ _.]?b)", "\n".join(ends), re.IGNORECASE)
    return bool(stem and not any(cell.startswith(stem[1]) for row in below for cell in row.cells))


def _is_matrix(rows: list[Row]) -> bool:
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0
    if width < 3 or abs(width - len(rows)) > 1:
        return False
    cells = [cell for row in rows[1:] for cell in row.cells[1:]]
    return all(map(is_number, cells)) and sum(cell.strip("0.,") == "" for cell in cells) >= len(rows) - 1
