"""Read a table of samples from CSV, TSV, xlsx, or GCT with CLS."""

import io
import re
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd

from sparsecore.io.numbers import decimal_mark, number
from sparsecore.io.rows import Row, is_number, split_rows
from sparsecore.io.source import Source, brief, read_bytes, to_text

MAX_TABLE_MEGABYTES = 100
CLASS_COLUMN = "class"


def read_table(
    source: Source, *, transpose: bool = False, classes: Source | None = None, decimal: str | None = None
) -> pd.DataFrame:
    r"""Read a table of samples from a CSV, TSV, xlsx or GCT file.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 100 MB. Its delimiter and encoding are worked out from its content.
    transpose : bool, default False
        Whether the samples are in columns. In a GCT file they always are.
    classes : path or binary file, optional
        A CLS file, whose labels are added as the column "class".
    decimal : {".", ","}, optional
        The decimal mark. It is needed only where the cells could mean either, as 1,234 could.

    Returns
    -------
    DataFrame
        One row per sample. Numeric columns are floats, the others are text, and missing cells are NaN.

    Raises
    ------
    ValueError
        If the file cannot be read, or could be read in two ways. The message names the line or the cell.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_table
    >>> read_table(BytesIO(b"dose;arm\n1,5;a\n2,0;b")).to_dict("list")
    {'dose': [1.5, 2.0], 'arm': ['a', 'b']}
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    content = read_bytes(source, MAX_TABLE_MEGABYTES)
    if content.startswith(b"PK\x03\x04"):
        rows = _sheet_rows(content)
    elif re.match(r"\s*#1\.[23]\b", text := to_text(content)):
        rows, transpose = _gct_rows(text), True
    else:
        rows = split_rows(text, "\t;,| ", comments=("# ",))
    names, body = _header_and_body(rows)
    cells, places = np.array([row.cells for row in body], dtype=object), [f"line {row.line}" for row in body]
    if transpose:
        samples, cells = names[1:], cells.T
        names, places = [names[0] or "sample", *cells[0]], [f"sample '{brief(each)}'" for each in samples]
        cells = np.column_stack([np.array(samples, dtype=object), cells[1:]])
    table = _typed(names, cells, places, decimal or decimal_mark(cells.flat))
    if classes is not None:
        table = pd.concat([table, pd.Series(_read_classes(classes, len(table)), name=CLASS_COLUMN)], axis=1)
    if repeated := [name for name, uses in Counter(table.columns).items() if uses > 1]:
        raise ValueError(f"More than one variable is named '{brief(repeated[0])}'; rename or merge them.")
    return table


def _sheet_rows(content: bytes) -> list[Row]:
    try:
        unpacked = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > 5 * MAX_TABLE_MEGABYTES * 2**20:
            raise ValueError(f"it unpacks to more than {5 * MAX_TABLE_MEGABYTES} MB")
        sheets = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            lines = (
                Row(line, ["" if cell is None else str(cell).strip() for cell in cells])
                for line, cells in enumerate(sheet.values, 1)
            )
            sheets[sheet.title] = [row for row in lines if row.filled]
    except Exception as error:  # a damaged workbook raises whatever its parts trip over
        raise ValueError(f"The file is not a readable xlsx workbook: {brief(error)}.") from None
    tables = {title: rows for title, rows in sheets.items() if sum(len(row.filled) > 1 for row in rows) > 1}
    if len(tables) > 1:
        raise ValueError(
            f"The workbook has several tables, on {brief(', '.join(tables))}; save the one you want on its own."
        )
    rows = next(iter(tables.values()), [])
    width = max((len(row.cells) for row in rows), default=0)
    return [Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in rows]


def _gct_rows(text: str) -> list[Row]:
    """The header and the genes, without the descriptions and other annotations."""
    rows = split_rows(text, "\t;,")
    sizes = " ".join(rows[1].filled).split() if len(rows) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise ValueError("The second line of a GCT file should give its numbers of genes and samples.")
    n_genes, _, n_notes, n_note_rows = [*map(int, sizes), 1, 0][:4]
    if len(genes := rows[3 + n_note_rows :]) != n_genes:
        raise ValueError(f"The GCT file declares {n_genes:,} genes but has {len(genes):,}; it may be cut short.")
    return [Row(row.line, [row.cells[0], *row.cells[1 + n_notes :]]) for row in [rows[2], *genes]]


def _header_and_body(rows: list[Row]) -> tuple[list[str], list[Row]]:
    rows = [row for row in rows if any(cell.strip("-–") for cell in row.cells)]
    widest = max((len(row.filled) for row in rows), default=0)
    # A title fills few cells. The header may leave blank only the one above the row names.
    first = next((k for k, row in enumerate(rows) if len(row.filled) >= max(2, widest - 1)), len(rows))
    if len(rows) - first < 2:
        raise ValueError("The table needs a header row and at least one row of data, in two or more columns.")
    data_above = any(is_number(cell) for row in rows[:first] for cell in row.filled[1:])
    if data_above or all(map(is_number, rows[first].filled)):
        raise ValueError("The table should start with a row that names every column; add or complete it.")
    header, body = rows[first].cells, [row for row in rows[first + 1 :] if row.cells != rows[first].cells]
    if all(len(row.cells) == len(header) + 1 and row.cells[-1] for row in body):
        header = ["", *header]  # R writes no name above its row names
    width = 1 + max(k for row in [Row(0, header), *body] for k, cell in enumerate(row.cells[: len(header)]) if cell)
    for row in body:
        if len(row.cells) < width or any(row.cells[width:]):
            raise ValueError(f"Line {row.line} has {len(row.cells)} cells, but the header has {width}.")
    has_own_label = len(body) > 2 and body[-2].filled[0] != body[-1].filled[0]
    if not body or (has_own_label and body[-1].filled[0].lower() in ("total", "sum", "mean", "average")):
        raise ValueError("The table has no data, or ends in a summary row; it should hold only the samples.")
    kept = [k for k in range(width) if header[k] or any(row.cells[k] for row in body)]
    return [header[k] for k in kept], [Row(row.line, [row.cells[k] for k in kept]) for row in body]


def _typed(names: list[str], cells: np.ndarray, places: list[str], mark: str) -> pd.DataFrame:
    columns = []
    for position, (name, texts) in enumerate(zip(names, cells.T, strict=True)):
        values = [number(text, mark) for text in texts]
        words = [k for k, value in enumerate(values) if value is None]
        # The first column may hold sample names, some of which can look like numbers.
        names_samples = position == 0 and len(set(texts)) == len(texts) and len(words) > 1
        if words and np.isfinite(np.array(values, dtype=float)).sum() > len(words) and not names_samples:
            raise ValueError(
                f"'{brief(name)}' holds numbers, but {places[words[0]]} has '{brief(texts[words[0]])}'; "
                "correct it or leave it empty."
            )
        # "None" is a category as often as it is a gap.
        gaps = [
            value is not None and np.isnan(value) and text.lower() != "none"
            for value, text in zip(values, texts, strict=True)
        ]
        columns.append(np.where(gaps, np.nan, texts) if words else np.array(values))
    labels = [name or f"unnamed {k}" for k, name in enumerate(names, 1)]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(labels, axis=1)


def _read_classes(source: Source, n_samples: int) -> list[str]:
    lines = [line.split() for line in to_text(read_bytes(source)).splitlines() if line.strip()]
    if len(lines) < 3 or not lines[1][0].startswith("#"):
        raise ValueError("A CLS file has three lines: the counts, # and the class names, and a label per sample.")
    names, labels = " ".join(lines[1]).lstrip("#").split(), [label for line in lines[2:] for label in line]
    if len(labels) != n_samples:
        raise ValueError(f"The CLS file has {len(labels)} labels, but the table has {n_samples} samples.")
    # Labels may be the names, or their numbers from 0.
    numbered = {str(k): name for k, name in enumerate(names)}
    return [numbered[label] for label in labels] if not {*labels} <= {*names} and {*labels} <= {*numbered} else labels
