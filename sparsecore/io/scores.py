"""A score for each name, from a ranked list, a list of hits, or a table of results."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sparsecore.inference.z_scores import T_NAMES, size_of_p, z_of_t
from sparsecore.io import known_names as known
from sparsecore.io.numbers import is_value
from sparsecore.io.reading import Column, Reading, position_of, some
from sparsecore.io.rows import Row, is_number, keyword
from sparsecore.io.source import Source, brief
from sparsecore.io.tables import cells_of, file_rows, typed_table
from sparsecore.limits import MAX_SCORES
from sparsecore.questions import Question

_USUAL = {"z": known.STATISTICS, "p": known.P_VALUES, "hit": known.HITS}
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MOST_CONTRASTS = 200


def scores_reading(source: Source, header_line: int | None = None, decimal: str | None = None) -> Reading[pd.DataFrame]:
    """A table that need have no header, and may be a list of names alone. Infinite scores are kept."""
    read = file_rows(source, most_rows=MAX_SCORES)
    rows = read.content
    if header_line is None and rows:
        if not any(len(row.filled) > 1 and _has_value(row) for row in rows[:200]) and (names := _names_alone(rows)):
            return Reading(pd.DataFrame({"name": names}), read.notes, columns=("name",))
        top = next((row for row in rows if any(row.cells[1:])), rows[0])
        if top.cells[0]:
            header_line = 0 if all(map(is_value, top.filled[1:] or top.filled)) else None
        elif len(top.cells) == 2:  # R and pandas leave the cell above the row labels empty
            header_line = top.line
    cells = cells_of(read, False, header_line)
    as_written = [k for k, name in enumerate(cells.content.columns) if keyword(name) in known.NAMES]
    return typed_table(cells, decimal, (), as_written, keeps_infinities=True)


def _has_value(row: Row) -> bool:
    return any(is_value(cell) or cell.lower() in _TRUTHS for cell in row.filled[1:])


def _names_alone(rows: list[Row]) -> list[str]:
    names = [" ".join(row.filled) for row in rows]
    return [] if any(map(is_number, names[:200])) else names


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if is_numeric_dtype(table[name]) and table[name].count()]


def _named(columns: list[str], words: tuple[str, ...]) -> str | None:
    by_word = {keyword(name): name for name in reversed(columns)}
    return next((by_word[word] for word in words if word in by_word), None)


def _p_column(table: pd.DataFrame) -> str | None:
    return _named(numeric_columns(table), known.P_VALUES)


def kind_of(column: object) -> str | None:
    """The kind of score that a column's name usually stands for."""
    word = keyword(str(column))
    is_p = word.startswith(known.P_VALUE_STARTS) or re.match(r"p[\W_]", str(column).lower())
    return next((kind for kind, names in _USUAL.items() if word in names), "p" if is_p else None)


def usual_column(table: pd.DataFrame, kind: str | None, names: str | None) -> str | None:
    """The column with a known header for this kind, or for any if none is given; else the only one with numbers."""
    columns = [name for name in table if name != names]
    signed = known.STATISTICS + (known.FOLD_CHANGES if _p_column(table) else ())
    words = {"z": signed, None: signed + known.P_VALUES + known.HITS, "p": known.P_VALUES, "hit": known.HITS}[kind]
    numeric = [name for name in numeric_columns(table) if name != names and not _numbers_the_rows(table, name)]
    return _named(columns, words) or (numeric[0] if len(numeric) == 1 else None)


def _labels_rows(table: pd.DataFrame, name: str) -> bool:
    """Whether the format gives this column to the rows' labels: it is the first of several, and has no real header."""
    return table.shape[1] > 1 and name == table.columns[0] and keyword(name) in (*known.ROW_LABELS, "column1")


def _numbers_the_rows(table: pd.DataFrame, name: str) -> bool:
    """R and pandas count the rows from 1 or 0, and keep those numbers when the rows are sorted."""
    column = table[name]
    if not (_labels_rows(table, name) and keyword(name) != "column1" and is_numeric_dtype(column)):
        return False
    return bool(column.is_unique and column.min() <= 1 and column.max() <= len(column))


def name_candidates(table: pd.DataFrame) -> list[str]:
    """The columns that may hold the names. If there is one, it does."""
    first, texts = table.columns[0], [name for name in table if not is_numeric_dtype(table[name])]
    texts = [name for name in texts if keyword(name) not in (*known.CONTRASTS, *known.HITS)]
    headed = next((name for name in table if keyword(name) in known.NAMES), None)
    if _labels_rows(table, first) and first in texts:
        # Seurat's labels are its genes, with .1 added to those that repeat.
        copies = [name for name in texts[1:] if keyword(name) in known.NAMES and _begin_with(table[first], table[name])]
        return copies[:1] or [first]
    if headed or texts:
        return [headed] if headed else texts
    is_whole = table.shape[1] > 1 and (table[first].dropna() % 1 == 0).all()
    is_label = _labels_rows(table, first) or (table.shape[1] == 2 and kind_of(first) is None)
    return [first] if is_whole and is_label and not _numbers_the_rows(table, first) else []


def _begin_with(labels: pd.Series, names: pd.Series) -> bool:
    return all(str(label).startswith(str(name)) for label, name in zip(labels[:200], names, strict=False))


def _labels(table: pd.DataFrame, names: str) -> list[str]:
    column = table[names]
    labels = column.astype("Int64") if is_numeric_dtype(column) and (column.dropna() % 1 == 0).all() else column
    texts = [f"row {row}" if pd.isna(name) or name == "NA" else str(name).strip() for row, name in enumerate(labels, 1)]
    if not _labels_rows(table, names) or keyword(names) == "column1":
        return texts
    # R adds .1 to a row label that it has used before.
    used = set(texts)
    return [
        stem if stem in used and end.isdecimal() else text for text in texts for stem, _, end in [text.rpartition(".")]
    ]


def contrasts_in(table: pd.DataFrame, names: str | None) -> pd.Series | None:
    """Each row's cluster or contrast, as text, if the table holds the results of several."""
    labels = pd.Series(_labels(table, names) if names else range(len(table)), table.index)
    several = [name for name in table if name != names and 1 < table[name].nunique() <= _MOST_CONTRASTS]
    # A column called group may only annotate the genes, but then no gene is on two rows.
    headed = [name for name in several if keyword(name) in known.CONTRASTS]
    found = [name for name in headed if keyword(name) != "group" or not labels.is_unique]
    if not found and 2 * labels.nunique() <= len(labels):
        few = (name for name in several if 5 * table[name].nunique() <= len(table))
        found = [name for name in few if not pd.concat([labels, table[name]], axis=1).duplicated().any()]
    return pd.Series(_labels(table, found[0]), table.index, name=found[0]) if found else None


def needs_df(table: pd.DataFrame, column: str) -> bool:
    return keyword(column) in T_NAMES and not _p_column(table)


def _as_z(table: pd.DataFrame, column: str, df: float | None) -> pd.Series:
    """A statistic may be a t or a chi-square, so where there are p-values, they give the size."""
    values, word, p_column = table[column], keyword(column), _p_column(table)
    if df is not None or needs_df(table, column):
        z, note = z_of_t(values, df, column), f"The t statistics in '{column}' became z-scores with the same p-values."
    elif p_column and word in (*known.STATISTICS, *known.FOLD_CHANGES) and word not in known.Z_SCORES:
        p, signs = table[p_column], column
        if not p.dropna().between(0, 1).all():
            raise ValueError(f"'{p_column}' is named as p-values, but not all of it lies from 0 to 1.")
        if values.min() >= 0:  # a likelihood ratio has no sign
            signs = _named(numeric_columns(table), known.FOLD_CHANGES) or column
        # A p-value that was rounded to 0 says less than its statistic does.
        sizes = np.where((p == 0) & (word not in known.FOLD_CHANGES) & (signs == column), values.abs(), size_of_p(p))
        z = np.where(table[signs].isna(), np.nan, np.copysign(sizes, table[signs]))
        note = f"The z-scores have their sizes from the p-values in '{p_column}', and their signs from '{signs}'."
    else:
        return values
    scores = pd.Series(z, table.index, name="z")
    scores.attrs["source"] = note
    return scores


def _names_of(table: pd.DataFrame, names: Column | None) -> str | None:
    if names is not None:
        return table.columns[position_of(names, list(table.columns))]
    if len(candidates := name_candidates(table)) > 1:
        raise Question(f"Choose the column that holds the names, among {some(candidates)}", "names")
    return next(iter(candidates), None)


def _hits(table: pd.DataFrame, names: str | None, universe: pd.DataFrame) -> pd.Series:
    hits = dict.fromkeys(_labels(table, names or table.columns[0]))
    tested = dict.fromkeys(_labels(universe, next(iter(name_candidates(universe)), universe.columns[0])))
    if not hits.keys() & tested.keys():
        raise ValueError(f"No hit is in the universe, which has names such as {some(list(tested)[:3])}.")
    return pd.Series({name: float(name in hits) for name in tested | hits}, name="hit")


def scores_of(
    table: pd.DataFrame,
    kind: str | None,
    column: Column | None,
    names: Column | None,
    universe: pd.DataFrame | None,
    df: float | None = None,
    contrast: object = None,
) -> pd.Series:
    """With no ``kind``, the column's name says what the scores are."""
    label = _names_of(table, names)
    labels, contrasts = _labels(table, label) if label else None, contrasts_in(table, label)
    if contrasts is None and contrast is not None:
        raise ValueError("The table holds the results of only one contrast, so there is none to choose.")
    if contrasts is not None:
        if not (is_kept := (contrasts == str(contrast)).to_numpy()).any():
            problem = f"The table holds several results; choose one by its '{contrasts.name}', among"
            raise Question(f"{problem} {some(contrasts.unique(), 20)}", "contrast")
        table, labels = table[is_kept].reset_index(drop=True), labels and np.array(labels)[is_kept].tolist()
    if universe is not None:
        return _hits(table, label, universe)
    if table.shape[1] == 1 and not numeric_columns(table):
        problem = "This is a list of names with no scores. To use it as hits, give all the names that were tested"
        raise Question(problem, "universe")
    chosen = usual_column(table, kind, label) if column is None else table.columns[position_of(column, list(table))]
    if chosen is None:
        if not numeric_columns(table):
            raise ValueError("The table has no column of numbers to take as scores.")
        raise Question(f"Choose the column that holds the scores, among {some(numeric_columns(table), 12)}", "column")
    values = table[chosen]
    if not is_numeric_dtype(values):
        if not values.dropna().str.lower().isin(_TRUTHS).all():
            raise Question(f"'{brief(chosen)}' holds text; choose a column of numbers", "column")
        values = values.str.lower().map(_TRUTHS)
    elif (kind or kind_of(chosen) or "z") == "z":
        values = _as_z(table, chosen, df)
    return values.set_axis(labels) if labels else values


def read_scores(
    source: Source,
    *,
    column: Column | None = None,
    kind: str = "z",
    names: Column | None = None,
    universe: Source | None = None,
    df: float | None = None,
    contrast: str | int | None = None,
    header_line: int | None = None,
    decimal: str | None = None,
) -> pd.Series:
    r"""Read a score for each name, from a ranked list, a table of results or a list of hits.

    Parameters
    ----------
    source : path or binary file
        A ``.rnk`` file, a table of results from DESeq2, edgeR, limma, Seurat or scanpy, or a name on each line.
    column : str or int, optional
        The scores' column, by name or by position from 0. By default it is the usual one for ``kind``, or the only one.
    kind : {"z", "p", "hit"}, default "z"
        What the scores should be. For "z", a table that has p-values gives their sizes, and its statistic or its fold
        change gives the signs.
    names : str or int, optional
        The names' column. By default it is the rows' labels, a column with a header such as ``gene``, or the only one
        with text.
    universe : path or binary file, optional
        Every name that was tested. The names in ``source`` are then the hits, and any that it lacks are added to it.
    df : float, optional
        The degrees of freedom, if the column holds t statistics. A table with t and no p-values needs it.
    contrast : str or int, optional
        The cluster or contrast to take, from a table that holds several.
    header_line : int, optional
        The line that names the columns, from 1, or 0 if none does.
    decimal : {".", ","}, optional
        The decimal mark, where the cells could mean either.

    Returns
    -------
    Series
        The scores by name, ready for `sparsecore.discover`. Hits are 1 and the rest 0. Missing scores are NaN.

    Raises
    ------
    ValueError
        If the file cannot be read, or it is not clear which column to take.

    Examples
    --------
    >>> from io import BytesIO
    >>> from sparsecore.io import read_scores
    >>> read_scores(BytesIO(b"TP53\t3.5\nAPC\t-1\n")).to_dict()
    {'TP53': 3.5, 'APC': -1.0}
    """
    if kind not in _USUAL:
        raise ValueError(f"kind must be 'z', 'p' or 'hit', not {kind!r}.")
    tested = None if universe is None else scores_reading(universe).warned()
    return scores_of(scores_reading(source, header_line, decimal).warned(), kind, column, names, tested, df, contrast)
