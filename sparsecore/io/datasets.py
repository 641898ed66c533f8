"""From a table as it was saved to predictors, a response and groups, with a note of all that was changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sparsecore.groups import Groups, match
from sparsecore.groups.matching import located, lookalikes, loosely
from sparsecore.io.known_names import PLINK_IDS
from sparsecore.io.reading import some
from sparsecore.io.rows import keyword
from sparsecore.io.source import brief
from sparsecore.questions import Question

MAX_CATEGORIES = 50
_THING = "sample|subject|subj|patient|participant|person|record|row|case|obs|observation"
# Matched against a name's words, in lower case and with one space between them.
_ID_NAME = re.compile(
    rf"(.* )?(id|uid|identifier|mrn)|id [a-z]+|index|unnamed ?\d+|no|nr|({_THING}) ?(id|no|nr|num|number|index|code)?"
)


@dataclass(frozen=True, eq=False)
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    groups: Groups | None
    expanded: dict[str, list[str]]  # each categorical column's indicators
    notes: tuple[str, ...]

    @property
    def has_classes(self) -> bool:
        return self.y.nunique() == 2

    @property
    def numbered_y(self) -> pd.Series:
        """y with its rows labelled as the notes count them, from 1, for a warning to name."""
        return self.y.set_axis(self.y.index + 1)


def prepare(
    table: pd.DataFrame, target: str, groups: Groups | None, *, log2: bool = False, missing: str | None = None
) -> Dataset:
    """``missing`` is "drop" for rows with gaps, or "fill" for the column's median or commonest value."""
    _check_has(table, target)
    notes = []
    of_plink = PLINK_IDS if PLINK_IDS[0] in map(keyword, table) else ()
    others = table.columns.drop(target)
    if identifiers := [name for name in others if keyword(name) in of_plink or _identifies(name, table[name])]:
        notes.append(f"Left out as identifiers: {some(identifiers)}.")
    table = _without_gaps(table.drop(columns=identifiers), target, missing, notes)
    X, y = table.drop(columns=target), table[target]
    if y.nunique() < 2:
        raise ValueError(f"'{brief(target)}' has the same value throughout, so there is nothing to predict.")
    if not is_numeric_dtype(y) and y.nunique() > 2:
        raise ValueError(f"'{brief(target)}' has {y.nunique()} classes ({some(y.unique())}); it needs two, or numbers.")

    numeric, categorical = X.select_dtypes("number"), X.select_dtypes(exclude="number")
    if doubtful := _may_be_labels(numeric):
        notes.append(f"Used as numbers, but may be identifiers, which you can leave out: {some(doubtful)}.")
    if log2 and len(unloggable := numeric.columns[(numeric <= 0).any()]):
        raise ValueError(f"log2 needs positive values, but there are others in {some(unloggable)}.")
    indicators = {name: _indicators(categorical[name]) for name in categorical}
    expanded = {name: list(each.columns) for name, each in indicators.items()}
    if expanded:
        notes.append(f"Expanded into a group of indicators, against the first category: {some(list(expanded))}.")
    X = pd.concat([np.log2(numeric) if log2 else numeric, *indicators.values()], axis=1)
    if X.empty:
        raise ValueError("The table has no column to predict from.")
    if len(constant := X.columns[X.min() == X.max()]):
        notes.append(f"Constant, so the data say nothing about them: {some(constant)}.")
    return Dataset(X, y, _matched(groups, expanded, list(X.columns), notes), expanded, tuple(notes))


def _check_has(table: pd.DataFrame, name: str) -> None:
    if name not in table:
        close = get_close_matches(name, list(table.columns), 1)
        hint = f"did you mean '{brief(close[0])}'" if close else f"did you mean one of {some(table.columns)}"
        raise ValueError(f"The table has no column '{brief(name)}'; {hint}?")


def prepare_samples(
    table: pd.DataFrame, condition: str, covariates: Sequence[str] = (), *, missing: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The table without its identifiers and its gaps, for two classes to be compared, and notes on that."""
    for name in (named := [condition, *covariates]):
        _check_has(table, name)
    left_out = [
        name
        for name in table.columns.drop(named)
        if not is_numeric_dtype(table[name]) or _identifies(name, table[name])
    ]
    notes = [f"Columns left out as text or identifiers: {some(left_out)}."] if left_out else []
    return _without_gaps(table.drop(columns=left_out), condition, missing, notes), notes


def _identifies(name: str, column: pd.Series) -> bool:
    if is_numeric_dtype(column):
        return _is_named_as_id(name, column) and column.is_unique
    return column.dropna().is_unique and column.count() > 2


def _is_named_as_id(name: str, column: pd.Series) -> bool:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return bool(_ID_NAME.fullmatch(" ".join(words)) and (column % 1 == 0).all())


def _may_be_labels(numeric: pd.DataFrame) -> list[str]:
    """Columns that may number the rows or their subjects, though that cannot be known."""
    counts_up = (np.diff(numeric.to_numpy(), axis=0) == 1).all(axis=0) & (len(numeric) > 5)
    return [name for name, up in zip(numeric, counts_up, strict=True) if up or _is_named_as_id(name, numeric[name])]


def _indicators(column: pd.Series) -> pd.DataFrame:
    if column.nunique() > MAX_CATEGORIES:
        raise ValueError(
            f"'{brief(column.name)}' has {column.nunique()} categories, past the limit of {MAX_CATEGORIES}; remove it."
        )
    if twins := lookalikes(column.unique()):
        raise ValueError(f"'{brief(column.name)}' has both {twins[0][:80]!r} and {twins[1][:80]!r}; spell them alike.")
    return pd.get_dummies(column, prefix=column.name, prefix_sep=" = ", drop_first=column.nunique() > 1, dtype=float)


def _without_gaps(table: pd.DataFrame, target: str | None, missing: str | None, notes: list[str]) -> pd.DataFrame:
    gaps = table.isna()
    if not gaps.any(axis=None):
        return table
    where = f"in {some(table.columns[gaps.any()])}, at data rows {some(np.flatnonzero(gaps.any(axis=1)) + 1)}"
    if target and gaps[target].all():
        raise ValueError(f"'{brief(target)}' is empty, so there is nothing to predict.")
    if len(empty := table.columns[gaps.all()]):
        raise Question(f"There are no values at all in {some(empty)}; leave that out", "leave_out")
    if missing is None and (gaps[~gaps[target]] if target else gaps).any(axis=None):
        problem = f"There are missing cells {where}; choose whether to drop those rows or to fill the cells"
        raise Question(problem, "missing")
    # A made-up response would be learned from, so those rows are always dropped.
    kept = table.dropna(subset=None if missing == "drop" else [target] if target else [])
    notes.append(
        f"Missing cells {where}: {len(table) - len(kept)} rows dropped, {kept.isna().sum().sum()} cells filled."
    )
    if len(kept) < 2:
        raise ValueError("Dropping the rows with missing cells leaves too few; fill them instead.")
    partial = table.columns[gaps.any()]
    return kept.fillna(
        {name: table[name].median() if is_numeric_dtype(table[name]) else table[name].mode()[0] for name in partial}
    )


def _matched(
    groups: Groups | None, expanded: dict[str, list[str]], columns: list[str], notes: list[str]
) -> Groups | None:
    """The groups with exact column names. A categorical column stands for all its indicators."""
    if groups is not None and not groups.by_name:
        raise ValueError("The groups list positions; in a file they must list column names.")
    parts = {loosely(name): each for name, each in expanded.items()}
    given = list(zip(groups.names, groups, strict=True)) if groups else []
    listed = {loosely(member) for _, group in given for member in group}
    named = [
        (name, [part for member in group for part in parts.get(loosely(member), [member])]) for name, group in given
    ]
    if named:
        positions, unmatched = located(Groups._named(named, None), columns)
        named = [(name, [columns[i] for i in group]) for (name, _), group in zip(named, positions, strict=True)]
        notes += unmatched
    named += [(name, each) for name, each in expanded.items() if loosely(name) not in listed]
    if not named:
        return None
    matching = match(Groups._named(named, None), len(columns), columns)
    incidence, n_empty = matching.incidence, int((matching.slot < 0).sum())
    unused = {"empty": n_empty, "repeated": len(named) - n_empty - incidence.n_groups}
    of_which = " and ".join(f"{number:,} {kind}" for kind, number in unused.items() if number)
    notes.append(f"Groups: {len(named):,}{f', of which {of_which}' if of_which else ''}.")
    if n_alone := len(incidence.uncovered):
        notes.append(f"Of the variables, {n_alone:,} in no group {'is' if n_alone == 1 else 'are'} fitted alone.")
    found = zip(matching.groups.names[: len(named)], matching.groups, strict=False)
    return Groups._named([(name, [columns[i] for i in group]) for name, group in found], None)


@dataclass(frozen=True, eq=False)
class TaskTable:
    """A row per task and a column per variable."""

    table: pd.DataFrame
    groups: Groups | None
    notes: tuple[str, ...]


def prepare_tasks(table: pd.DataFrame, groups: Groups | None, *, missing: str | None = None) -> TaskTable:
    left_out = [name for name in table if not is_numeric_dtype(table[name]) or _identifies(name, table[name])]
    notes = [f"Left out as text or identifiers: {some(left_out)}."] if left_out else []
    numbers = _without_gaps(table.drop(columns=left_out), None, missing, notes)
    if not (numbers.nunique() > 1).any():
        raise ValueError("The table needs columns of numbers that vary from row to row.")
    notes.append(f"{len(numbers):,} tasks of {numbers.shape[1]:,} variables.")
    matched = _matched(groups, {}, list(numbers.columns), notes)
    return TaskTable(numbers, matched, tuple(notes))
