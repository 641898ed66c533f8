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

_APART = 10  # rows or columns, between a table and a lone cell that is no part of it

Sheet = dict[int, dict[int, str]]  # the filled cells, by row and column, both from 1


def workbook_rows(content: bytes, most_megabytes: int) -> tuple[list[Row], list[str]]:
    """The rows, and a sentence about any stray cells that were left out."""
    try:
        unpacked = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > most_megabytes * 2**20:
            raise ValueError(f"it unpacks to more than {most_megabytes} MB")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {sheet.title: _filled(sheet) for sheet in book.worksheets}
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
    rows = [Row(line, [row.get(column, "") for column in columns]) for line, row in sheet.items() if row]
    named = some(f"{get_column_letter(column)}{line}" for line, column in strays)
    return rows, [f"Left out, as cells that lie alone and far from the table: {named}."] if strays else []


def _filled(sheet: Any) -> Sheet:
    sheet.reset_dimensions()
    rows = (
        (line, {column: text for column, cell in enumerate(cells, 1) if cell is not None and (text := _text(cell))})
        for line, cells in enumerate(sheet.values, 1)
        if cells
    )
    return {line: row for line, row in rows if row}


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
