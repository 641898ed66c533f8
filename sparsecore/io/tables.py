"""Read a table of samples from CSV, TSV, xlsx, or GCT with CLS."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sparsecore.io.expression import CLASS_ORDERS, GctRows, gct_rows, read_classes
from sparsecore.io.known_names import PLINK_IDS, PLINK_PHENOTYPES
from sparsecore.io.misplaced import EXPRESSION, binary_kind, refuse_misplaced
from sparsecore.io.numbers import decimal_mark, doubt_about_comma, number
from sparsecore.io.reading import Column, Reading, position_of, some
from sparsecore.io.rows import INFINITIES, MISSING, Row, is_number, keyword, split_rows, without_comments
from sparsecore.io.source import Source, brief, read_bytes, suffix_of, to_text
from sparsecore.io.workbooks import workbook_rows
from sparsecore.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit
from sparsecore.questions import Question

MAX_TABLE_MEGABYTES = 100
CLASS_COLUMN = "class"


def read_table(
    source: Source,
    *,
    transpose: bool = False,
    classes: Source | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    leave_out: Sequence[Column] = (),
    categorical: Sequence[Column] = (),
    class_order: str | None = None,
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
    header_line : int, optional
        The line that names the columns, from 1, or 0 if none does. By default it is the first that is full.
    leave_out : list of str or int
        Columns not to read, by name or by position from 0.
    categorical : list of str or int
        Columns to keep as they are written, so that numbers and NA are categories there.
    class_order : {"appearance", "number"}, optional
        How a CLS file's labels get their names: in order of appearance, as in GSEA and by default, or by their
        numbers from 0, as in GenePattern.

    Returns
    -------
    DataFrame
        One row per sample. Numeric columns are floats, the others are text, and missing cells are NaN.
        ``table.attrs["notes"]`` has a sentence about anything that was skipped or merged.

    Raises
    ------
    ValueError
        If the file cannot be read, or could be read in two ways. The message names the line or the cell.

    Warns
    -----
    UserWarning
        If the reading rests on a choice that the file does not settle.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_table
    >>> read_table(BytesIO(b"dose;arm\n1,5;a\n2,0;b")).to_dict("list")
    {'dose': [1.5, 2.0], 'arm': ['a', 'b']}
    """
    if class_order not in (None, *CLASS_ORDERS):
        raise ValueError(f"class_order must be 'appearance' or 'number', not {class_order!r}.")
    read = typed_table(table_cells(source, transpose, header_line), decimal, leave_out, categorical)
    table, doubts = read.content, list(read.doubts)
    if classes is not None:
        if CLASS_COLUMN in table:
            raise ValueError(f"More than one variable is named '{CLASS_COLUMN}'; rename or merge them.")
        labels, unsettled = read_classes(classes, len(table), class_order)
        table, doubts = pd.concat([table, pd.Series(labels, name=CLASS_COLUMN)], axis=1), doubts + unsettled
    doubts += _without_plinks_codes(table)
    table.attrs["notes"] = [*doubts, *read.notes]
    return Reading(table, read.notes, tuple(doubts), read.columns).warned()


def typed_table(
    read: Reading[pd.DataFrame],
    decimal: str | None,
    leave_out: Sequence[Column],
    categorical: Sequence[Column],
    *,
    keeps_infinities: bool = False,
) -> Reading[pd.DataFrame]:
    """From cells of text to columns of numbers or of categories."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    cells, notes, doubts = read.content, list(read.notes), list(read.doubts)
    names, is_transposed = list(cells.columns), cells.index.name == "sample"
    dropped = {position_of(each, names) for each in leave_out}
    kept = [k for k in range(len(names)) if k not in dropped]
    as_written = {position_of(each, names) for each in categorical} | ({0} if is_transposed else set())
    numeric = cells.to_numpy()[:, [k for k in kept if k not in as_written]].ravel()
    mark = decimal or decimal_mark(numeric)
    doubts += doubt_about_comma(numeric) if mark == "," and not decimal else []
    table = _typed(cells, kept, as_written, mark, notes, keeps_infinities)
    if is_transposed:
        table = _merged(table, doubts)
    if repeated := [name for name, uses in Counter(table.columns).items() if uses > 1]:
        raise ValueError(f"More than one variable is named '{brief(repeated[0])}'; rename or merge them.")
    return Reading(table, tuple(notes), tuple(doubts), read.columns)


def _without_plinks_codes(table: pd.DataFrame) -> list[str]:
    """PLINK writes −9 for a missing phenotype, and also 0 where the others are 1 for a control and 2 for a case."""
    words, doubts = [keyword(name) for name in table], []
    for name, word in zip(table.columns, words, strict=True):
        if PLINK_IDS[0] in words and word in PLINK_PHENOTYPES and is_numeric_dtype(values := table[name]):
            is_case_control = set(values.dropna()) - {-9, 0} == {1, 2}
            if (is_coded := values.isin([-9, 0] if is_case_control else [-9])).any():
                table[name] = values.mask(is_coded)
                doubts.append(
                    f"Rows with PLINK's code for a missing '{name}', which is read as missing: {is_coded.sum():,}."
                )
    return doubts


def table_cells(source: Source, transpose: bool, header_line: int | None) -> Reading[pd.DataFrame]:
    read = file_rows(source, EXPRESSION)
    return cells_of(read, transpose or isinstance(read.content, GctRows), header_line)


def file_rows(source: Source, *allowed: str, most_rows: int = MAX_ROWS) -> Reading[list[Row]]:
    """The rows of a workbook or of delimited text. ``allowed`` are the formats that are not out of place here."""
    content = read_bytes(source, MAX_TABLE_MEGABYTES)
    if content.startswith(b"PK\x03\x04"):
        rows, doubts = workbook_rows(content)
        return Reading(rows, doubts=tuple(doubts))
    if not binary_kind(content):
        _check_size(content, most_rows)
    refuse_misplaced(text := to_text(content), suffix_of(source), *allowed)
    if re.match(r"\s*#1\.[23]\b", text):
        return Reading(gct_rows(text))
    text, notes = without_comments(text, ("# ",))
    rows = one_column(text) or split_rows(text, "\t;,| ")
    if n_gaps := sum(row.cells == ["NaN"] for row in rows):
        notes.append(f"Lines with no value, which are read as gaps: {n_gaps:,}.")
    return Reading(rows, tuple(notes))


def _check_size(content: bytes, most_rows: int) -> None:
    """From the bytes, since a cell takes some forty times their memory."""
    n_lines = max(content.count(b"\n"), content.count(b"\r"), 1)
    check_limit(n_lines - 1, most_rows, "The file", "rows")
    sample = content[:100_000]
    n_cells = max(content.count(each) for each in (b"\t", b";", b",", b"|"))
    if n_cells < n_lines:
        n_cells = len(sample.split()) * len(content) // len(sample)
    check_limit(n_cells // (n_lines + 1), MAX_COLUMNS, "The table", "columns")
    check_limit(n_cells, MAX_CELLS, "The table", "cells")


def cells_of(read: Reading[list[Row]], transpose: bool, header_line: int | None) -> Reading[pd.DataFrame]:
    """The cells as text, a row per sample. The index says where in the file each row is."""
    rows, notes, doubts = read.content, list(read.notes), read.doubts
    names, body = _header_and_body([row for row in rows if any(cell.strip("-–") for cell in row.cells)], header_line)
    if above := [row for row in rows if row.line < body[0].line][: -1 if header_line != 0 else None]:
        notes.append(f"Skipped above the table: {some(' '.join(row.filled) for row in above)}.")
    check_limit((len(body) if transpose else len(names)) - 2, MAX_COLUMNS, "The table", "columns")
    cells, places = (
        np.array([row.cells for row in body], dtype=object),
        pd.Index([row.line for row in body], name="line"),
    )
    if transpose:
        places, cells = pd.Index(names[1:], name="sample"), cells.T
        names, cells = [names[0] or "sample", *cells[0]], np.column_stack([places.to_numpy(object), cells[1:]])
    labels = [str(name) or f"unnamed {k}" for k, name in enumerate(names, 1)]
    frame = pd.DataFrame(cells, places, labels, dtype=object)
    return Reading(frame, tuple(notes), tuple(doubts), tuple(dict.fromkeys(labels)))


def one_column(text: str) -> list[Row]:
    """A name over one number on each line. Its spaces and decimal commas are not delimiters, and a gap is a value."""
    cells = [line.strip().rstrip(";,").strip('"') for line in text.rstrip().splitlines()]
    if (
        len(cells) < 2
        or re.search("[\t;,|]", cells[0])
        or not all(is_number(cell) or cell.lower() in MISSING or cell.lower() in INFINITIES for cell in cells[1:])
    ):
        return []
    first = next(k for k, cell in enumerate([*cells, "-"]) if cell)
    return [Row(line, [cell if cell.strip("-–") else "NaN"]) for line, cell in enumerate(cells, 1)][first:]


def header_index(rows: list[Row], header_line: int | None) -> int:
    if header_line is not None:
        if header_line not in (lines := [row.line for row in rows]):
            raise ValueError(f"Line {header_line} is empty or past the end, so it cannot be the header.")
        return lines.index(header_line)
    widest = max((len(row.filled) for row in rows), default=0)
    # A title fills few cells. The header may leave blank only the one above the row names.
    first = next((k for k, row in enumerate(rows) if len(row.filled) >= max(min(2, widest), widest - 1)), len(rows))
    data_above = any(is_number(cell) for row in rows[:first] for cell in row.filled[1:])
    if len(rows) - first > 1 and (data_above or all(map(is_number, rows[first].filled))):
        problem = "The table should start with a row that names every column; add it, or give the header's line"
        raise Question(problem, "header_line")
    return first


def _header_and_body(rows: list[Row], header_line: int | None) -> tuple[list[str], list[Row]]:
    if header_line == 0 and rows:
        widest = max(len(row.filled) for row in rows)
        rows = list(
            dropwhile(lambda row: len(row.filled) < min(widest, 2) and not is_number(row.cells[0]), rows)
        )  # a title
        rows = [Row(0, [f"column {k + 1}" for k in range(len(rows[0].cells))]), *rows]
    first = header_index(rows, header_line)
    if len(rows) - first < 2:
        raise ValueError("The table needs a header row and at least one row of data.")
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


def _typed(
    cells: pd.DataFrame,
    kept: list[int],
    as_written: Collection[int],
    mark: str,
    notes: list[str],
    keeps_infinities: bool,
) -> pd.DataFrame:
    columns, texts, with_words_for_gaps = {}, cells.to_numpy(), []
    for position in kept:
        name, written = cells.columns[position], texts[:, position]
        values = [None if text else np.nan for text in written]
        if position not in as_written:
            values = [number(text, mark) for text in written]
        words = [k for k, value in enumerate(values) if value is None]
        if not words:
            numbers = np.array(values)
            columns[position] = numbers if keeps_infinities else np.where(np.isinf(numbers), np.nan, numbers)
            continue
        # The first column may hold sample names, some of which can look like numbers.
        names_samples = position == 0 and len(set(written)) == len(written) and len(words) > 1
        if np.isfinite(np.array(values, dtype=float)).sum() > len(words) and not names_samples:
            raise ValueError(
                f"'{brief(name)}' holds numbers, but {cells.index.name} {brief(cells.index[words[0]])} has "
                f"'{brief(written[words[0]])}'; correct it, or empty it."
            )
        # "None" is a category as often as it is a gap.
        gaps = [value is not None and np.isnan(value) for value in values] & np.not_equal(
            [text.lower() for text in written], "none"
        )
        with_words_for_gaps += [f"{text} in {name}" for text in set(written[gaps]) if text.isalpha()]
        columns[position] = np.where(gaps, np.nan, np.array([str(text) for text in written], dtype=object))
    if with_words_for_gaps:
        notes.append(f"Read as missing: {some(with_words_for_gaps)}.")
    return pd.DataFrame(columns, range(len(cells))).set_axis(cells.columns[kept], axis=1)


def _merged(table: pd.DataFrame, doubts: list[str]) -> pd.DataFrame:
    """Several probes of an array can measure one gene. Their mean keeps the name that gene sets know it by."""
    is_repeated = table.columns.duplicated(keep=False)
    repeats = table.loc[:, is_repeated]
    if repeats.empty or not all(map(is_numeric_dtype, repeats.dtypes)):
        return table
    means = repeats.T.groupby(level=0, sort=False).mean().T
    doubts.append(f"On several rows each, which are averaged: {some(means.columns)}.")
    return pd.concat([table.loc[:, ~is_repeated], means], axis=1)[table.columns.unique()]
