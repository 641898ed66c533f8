"""One column of a table: a signal, or a score for each name, as in a ranked list or DESeq2's and limma's results."""

import io
import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sparsecore.inference.z_scores import T_NAMES, size_of_p, z_of_t
from sparsecore.io.numbers import number
from sparsecore.io.reading import Column, Reading, position_of, some
from sparsecore.io.rows import is_number, keyword, split_rows, without_comments
from sparsecore.io.source import Source, brief, read_bytes, to_text
from sparsecore.io.tables import MAX_TABLE_MEGABYTES, one_column, table_reading

# The columns that DESeq2, limma, edgeR and plain scripts write, without their case and punctuation.
_USUAL = {
    "z": ("stat", *T_NAMES, "z", "zscore", "statistic", "score", "scores"),
    "p": ("pvalue", "pval", "p", "pvals", "prt"),
    "hit": ("hit", "significant"),
}
_FOLD_CHANGES = ("logfc", "log2fc", "log2foldchange", "logfoldchange", "logfoldchanges", "avglog2fc", "avglogfc")
_TIMES = re.compile(r"(t|time|index|sample|x|unnamed 1)\b.*", re.IGNORECASE)
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def columns_reading(
    source: Source, header_line: int | None = None, decimal: str | None = None
) -> Reading[pd.DataFrame]:
    """A table that need have no header, and may be a list of names alone."""
    content = read_bytes(source, MAX_TABLE_MEGABYTES)
    if header_line is None and not content.startswith(b"PK\x03\x04"):
        text, notes = without_comments(to_text(content), ("# ",))
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        names = [line.strip('"') for line in lines]
        if not any(re.search(r"[\t;,|]|\s[-+.]?\d", name) or is_number(name) for name in names[:200]):
            return Reading(pd.DataFrame({"name": names}), tuple(notes), columns=("name",))
        rows = one_column(text) or split_rows("\n".join(text.splitlines()[:50]), "\t;,| ")
        top = next((row for row in rows if len(row.filled) > 1), rows[0])
        header_line = 0 if all(map(_is_value, top.filled[1:] or top.filled)) else None
    return table_reading(io.BytesIO(content), header_line=header_line, decimal=decimal)


def _is_value(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if is_numeric_dtype(table[name]) and table[name].count()]


def _chosen(table: pd.DataFrame, column: Column) -> str:
    return table.columns[position_of(column, list(table.columns))]


def signal_columns(table: pd.DataFrame) -> list[str]:
    """The columns that may be the signal. One that counts time is not, unless there is no other."""
    numeric = numeric_columns(table)
    return [name for name in numeric if not (_TIMES.fullmatch(name) and table[name].is_monotonic_increasing)] or numeric


def signal_of(table: pd.DataFrame, column: Column | None) -> pd.Series:
    candidates = signal_columns(table)
    if column is None and len(candidates) != 1:
        raise ValueError(
            f"Choose the column that holds the signal; those with numbers are: {some(candidates) or 'none'}."
        )
    if not is_numeric_dtype(signal := table[candidates[0] if column is None else _chosen(table, column)]):
        raise ValueError(f"'{brief(signal.name)}' holds text; choose a column of numbers.")
    return signal


def kind_of(column: object) -> str | None:
    """The kind of score that a column's name usually stands for."""
    word = keyword(str(column))
    is_p = word.startswith(("pval", "padj", "adjp", "fdr", "qval")) or re.match(r"p[\W_]", str(column).lower())
    return next((kind for kind, names in _USUAL.items() if word in names), "p" if is_p else None)


def usual_column(table: pd.DataFrame, kind: str, names: str | None) -> str | None:
    """The only column that could hold the scores, or else the one that is named as such scores usually are."""
    numeric = [name for name in numeric_columns(table) if name != names]
    by_word = {keyword(name): name for name in table if name != names}
    words = _USUAL[kind] + (_FOLD_CHANGES if kind == "z" and _named(table, _USUAL["p"]) else ())
    return next((by_word[word] for word in words if word in by_word), numeric[0] if len(numeric) == 1 else None)


def _named(table: pd.DataFrame, words: tuple[str, ...]) -> str | None:
    by_word = {keyword(name): name for name in numeric_columns(table)}
    return next((by_word[word] for word in words if word in by_word), None)


def needs_df(table: pd.DataFrame, column: str) -> bool:
    return keyword(column) in T_NAMES and not _named(table, _USUAL["p"])


def _as_z(table: pd.DataFrame, column: str, df: float | None) -> pd.Series:
    """A statistic may be a t or a chi-square, so where there are p-values, they give the size."""
    values, word, p_column = table[column], keyword(column), _named(table, _USUAL["p"])
    if df is not None or needs_df(table, column):
        z, note = z_of_t(values, df, column), f"The t statistics in '{column}' became z-scores with the same p-values."
    elif p_column and word in (*_USUAL["z"], *_FOLD_CHANGES) and word not in ("z", "zscore"):
        p, signs = table[p_column], column
        if not p.dropna().between(0, 1).all():
            raise ValueError(f"'{p_column}' is named as p-values, but not all of it lies from 0 to 1.")
        if values.min() >= 0:  # a likelihood ratio has no sign
            signs = _named(table, _FOLD_CHANGES) or column
        # A p-value that was rounded to 0 says less than its statistic does.
        sizes = np.where((p == 0) & (word not in _FOLD_CHANGES), values.abs(), size_of_p(p))
        z = np.where(table[signs].isna(), np.nan, np.copysign(sizes, table[signs]))
        note = f"The z-scores have their sizes from the p-values in '{p_column}', and their signs from '{signs}'."
    else:
        return values
    scores = pd.Series(z, table.index, name="z")
    scores.attrs["source"] = note
    return scores


def names_column(table: pd.DataFrame) -> str | None:
    """The first column of text that is not mostly repeats, or else a first column of whole numbers."""
    texts = [name for name in table if not is_numeric_dtype(table[name]) and 2 * table[name].nunique() > len(table)]
    first = table.iloc[:, 0]
    is_numbered = table.shape[1] > 1 and is_numeric_dtype(first) and (first % 1 == 0).all() and first.nunique() > 2
    return next(iter(texts), first.name if is_numbered else None)


def _labels(table: pd.DataFrame, names: str) -> list[str]:
    labels = table[names].astype("Int64") if is_numeric_dtype(table[names]) else table[names]
    return [f"row {row}" if pd.isna(name) else str(name).strip() for row, name in enumerate(labels, 1)]


def scores_of(
    table: pd.DataFrame,
    kind: str,
    column: Column | None,
    names: Column | None,
    universe: pd.DataFrame | None,
    df: float | None = None,
) -> pd.Series:
    label = names_column(table) if names is None else _chosen(table, names)
    if universe is not None:
        hits = dict.fromkeys(_labels(table, label or table.columns[0]))
        tested = dict.fromkeys(_labels(universe, names_column(universe) or universe.columns[0]))
        if not hits.keys() & tested.keys():
            raise ValueError(f"No hit is in the universe, which has names such as {some(list(tested)[:3])}.")
        return pd.Series({name: float(name in hits) for name in tested | hits}, name="hit")
    if table.shape[1] == 1 and not numeric_columns(table):
        raise ValueError(
            "This is a list of names with no scores. To use it as hits, give the universe of all that were tested."
        )
    if (chosen := usual_column(table, kind, label) if column is None else _chosen(table, column)) is None:
        raise ValueError(f"Choose the column that holds the scores, among: {some(numeric_columns(table)) or 'none'}.")
    values = table[chosen]
    if not is_numeric_dtype(values):
        if not values.dropna().str.lower().isin(_TRUTHS).all():
            raise ValueError(f"'{brief(chosen)}' holds text; choose a column of numbers.")
        values = values.str.lower().map(_TRUTHS)
    elif kind == "z":
        values = _as_z(table, chosen, df)
    return values.set_axis(_labels(table, label)) if label else values


def read_scores(
    source: Source,
    *,
    column: Column | None = None,
    kind: str = "z",
    names: Column | None = None,
    universe: Source | None = None,
    df: float | None = None,
) -> pd.Series:
    r"""Read a score for each name, from a ranked list, a table of results or a list of hits.

    Parameters
    ----------
    source : path or binary file
        A ``.rnk`` file, a table such as DESeq2 and limma write, or a name on each line.
    column : str or int, optional
        The scores' column, by name or by position from 0. By default it is the usual one for ``kind``, or the only one.
    kind : {"z", "p", "hit"}, default "z"
        What the scores should be. For "z", a table that has p-values gives their sizes, and its statistic or its fold
        change gives the signs.
    names : str or int, optional
        The names' column. By default it is the first that holds text.
    universe : path or binary file, optional
        Every name that was tested. The names in ``source`` are then the hits, and any that it lacks are added to it.
    df : float, optional
        The degrees of freedom, if the column holds t statistics. A table with t and no p-values needs it.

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
    tested = None if universe is None else columns_reading(universe).warned()
    return scores_of(columns_reading(source).warned(), kind, column, names, tested, df)
