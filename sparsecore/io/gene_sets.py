"""GSEA's two layouts of gene sets: GMT has a line for each set, and GMX a column."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from sparsecore.groups import Groups
from sparsecore.io.reading import Reading, some
from sparsecore.io.rows import is_number, split_rows, without_comments
from sparsecore.io.source import brief


def looks_like_gmx(text: str) -> bool:
    """Its second line holds descriptions alone, where a GMT line would start with a name."""
    second = [cell for line in text[:2_000_000].splitlines()[1:2] for cell in line.split("\t") if cell]
    return bool(second) and all(cell.lower() == "na" or cell.startswith(("http://", "https://")) for cell in second)


def parse_gmt(text: str) -> Reading[Groups]:
    data, notes = without_comments(text, ("#",))
    lines = [cells for cells in _cells(data) if any(cells)]
    if not any(len(cells) > 2 for cells in lines):
        raise ValueError("A GMT line holds a name, a description and then the members, separated by tabs.")
    return _sets(lines, notes)


def parse_gmx(text: str) -> Reading[Groups]:
    lines = _cells(text.lstrip("\r\n"))
    if len(lines) < 3:
        raise ValueError("A GMX column holds a name, a description and then the members, one on each line.")
    return _sets([list(column) for column in zip_longest(*lines, fillvalue="") if any(column)], [])


def _cells(text: str) -> list[list[str]]:
    """The formats have tabs and no quoting. A spreadsheet may quote a whole cell, or save them with commas."""
    if "\t" not in text:
        rows = {row.line: row.cells for row in split_rows(text, ";,")}
        return [rows.get(line, []) for line in range(1, max(rows, default=0) + 1)]

    def unquoted(cell: str) -> str:
        return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell

    return [[unquoted(cell.strip()) for cell in line.split("\t")] for line in re.split(r"\r\n?|\n", text)]


def _sets(lines: list[list[str]], notes: list[str]) -> Reading[Groups]:
    named = [(cells[0], [cell for cell in cells[2:] if cell]) for cells in lines]
    if all("," in member and is_number(member.rpartition(",")[2]) for _, members in named for member in members):
        named = [(name, [member.rpartition(",")[0] for member in members]) for name, members in named]
        notes.append("The weight after each member, as Enrichr writes it, is not used.")
    return Reading(Groups(without_repeats(named, notes)), tuple(notes))


def without_repeats(named: Iterable[tuple[str, Any]], notes: list[str]) -> dict[str, Any]:
    """A set that is listed again with the same members is read once, with a note."""

    def unordered(members: Any) -> object:
        return sorted(map(repr, members)) if isinstance(members, list) else members

    sets: dict[str, Any] = {}
    repeated = []
    for name, members in named:
        if name in sets and unordered(sets[name]) != unordered(members):
            raise ValueError(f"Two different groups are named '{brief(name)}'; rename one, or merge them.")
        repeated += [name] if name in sets else []
        sets.setdefault(name, members)
    notes += [f"Repeated exactly, and read once: {some(repeated)}."] if repeated else []
    return sets
