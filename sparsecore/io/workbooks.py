"""The one table in an xlsx workbook, as rows of cells."""

import io
import zipfile
from collections import Counter
from itertools import pairwise
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from sparsecore.io.reading import some
from sparsecore.io.rows import Numeral, Row
from sparsecore.io.source import brief
from sparsecore.limits import MAX_WORKBOOK_CELLS, MAX_WORKBOOK_ROWS, PastLimit, check_limit

_APART = 10  # rows or columns, between a table and a lone cell that is no part of it
_MOST_UNPACKED, _TAGS_PER_CELL, _LAST_ROW = 200, 5, 2**20

Sheet = dict[int, dict[int, str]]  # the filled cells, by row and column, both from 1


def workbook_rows(content: bytes) -> tuple[list[Row], list[str]]:
    """The rows, and a sentence about any stray cells that were left out."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        walked = [0]
        sheets = {sheet.title: _filled(sheet, walked) for sheet in book.worksheets}
    except PastLimit:
        raise
    except Exception as error:  # a damaged workbook raises whatever its parts trip over
        raise ValueError(f"The file is not a readable xlsx workbook: {brief(error)}.") from None
    tables = {title: sheet for title, sheet in sheets.items() if sum(len(row) > 1 for row in sheet.values()) > 1}
    tables = tables or {title: sheet for title, sheet in sheets.items() if len(sheet) > 1}
    if len(tables) > 1:
        raise ValueError(
            f"The workbook has several tables, on {brief(', '.join(tables))}; save the one you want on its own."
        )
    sheet = next(iter(tables.values()), {})
    strays = _strays(sheet)
    for line, column in strays:
        del sheet[line][column]
    columns = sorted({column for row in sheet.values() for column in row})
    check_limit(
        len(sheet) * len(columns), MAX_WORKBOOK_CELLS, "The workbook", "cells, counting the empty ones among them"
    )
    rows = [Row(line, [row.get(column, "") for column in columns]) for line, row in sheet.items() if row]
    named = some(f"{get_column_letter(column)}{line}" for line, column in strays)
    return rows, [f"Left out, as cells that lie alone and far from the table: {named}."] if strays else []


def _check_size(archive: zipfile.ZipFile) -> None:
    """Counting tags is a hundred times quicker than parsing them."""
    check_limit(sum(each.file_size for each in archive.infolist()) >> 20, _MOST_UNPACKED, "The workbook", "MB unpacked")
    n_tags = n_rows = 0
    for name in archive.namelist():
        with archive.open(name) as part:
            while chunk := part.read(2**22):
                n_tags, n_rows = n_tags + chunk.count(b"<"), n_rows + chunk.count(b"row>") + chunk.count(b"<row/>")
                check_limit(n_tags // _TAGS_PER_CELL, MAX_WORKBOOK_CELLS, "The workbook", "cells")
                check_limit(n_rows, MAX_WORKBOOK_ROWS, "The workbook", "rows")


def _filled(sheet: Any, walked: list[int]) -> Sheet:
    """``walked`` counts the cells so far, with the empty ones that lie before them."""
    sheet.reset_dimensions()
    rows = {}
    for line, cells in enumerate(sheet.values, 1):
        if not cells and line <= _LAST_ROW:
            continue
        check_limit(line, _LAST_ROW, "The workbook", "rows, counting the empty ones")
        walked[0] += len(cells)
        check_limit(walked[0] // 2, MAX_WORKBOOK_CELLS, "The workbook", "cells, counting the empty ones among them")
        if row := {column: text for column, cell in enumerate(cells, 1) if cell is not None and (text := _text(cell))}:
            rows[line] = row
    return rows


def _text(cell: Any) -> str:
    return Numeral(cell) if type(cell) in (int, float) else str(cell).strip()


def _strays(sheet: Sheet) -> list[tuple[int, int]]:
    in_row = {line: len(row) for line, row in sheet.items()}
    in_column = Counter(column for row in sheet.values() for column in row)

    def far(counts: dict[int, int]) -> set[int]:
        """The rows or columns with one cell each that come after the last fuller one, and after a gap."""
        last = max((at for at, n_cells in counts.items() if n_cells > 1), default=0)
        beyond = sorted(at for at in counts if at > last)
        start = next((at for before, at in pairwise([last, *beyond]) if at - before > _APART), None)
        return {at for at in beyond if start and at >= start}

    lines, columns = far(in_row), far(in_column)
    return [(line, column) for line, row in sheet.items() for column in row if line in lines or column in columns]
