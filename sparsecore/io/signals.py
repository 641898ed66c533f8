"""A signal from a table as instruments write it: with a preamble, a row of units or a footer, and an axis of time."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats, Indices
from sparsecore.io import known_names as known
from sparsecore.io.numbers import decimal_mark, is_value, number
from sparsecore.io.reading import Column, Reading, position_of, some
from sparsecore.io.reports import to_csv
from sparsecore.io.rows import Row, keyword
from sparsecore.io.source import Source, brief
from sparsecore.io.tables import cells_of, file_rows, header_index, typed_table
from sparsecore.questions import Question

_NUMBER, _DATE, _WORDS = range(3)
_SAMPLED_ROWS = 200


@dataclass(frozen=True, eq=False)
class SignalTable:
    """``cells`` are as the file has them. ``axes`` are the columns whose name or unit says that they count time."""

    cells: pd.DataFrame
    mark: str
    axes: tuple[str, ...]

    @property
    def candidates(self) -> list[str]:
        """The columns that may hold the signal. One of them may be empty."""
        sample = self.cells.iloc[:: 1 + len(self.cells) // _SAMPLED_ROWS]
        numeric = [name for name in sample if np.mean([_kind(cell) == _NUMBER for cell in sample[name]]) > 0.5]
        if sample.shape[1] == 1 and not (np.diff(_times(sample.iloc[:, 0], self.mark)) > 0).all():
            return numeric  # a lone column called x or t is the signal, unless it only rises
        return [name for name in numeric if name not in self.axes]

    def signal(self, column: Column | None) -> Reading[Signal]:
        names, candidates = list(self.cells.columns), self.candidates
        if column is None and not candidates:
            raise ValueError(f"The table has no column of numbers to denoise; it has {some(names)}.")
        filled = [name for name in candidates if any(self.cells[name])] or candidates
        if column is None and len(filled) > 1:
            raise Question(f"Choose the column that holds the signal, among {some(filled, 12)}", "column")
        name = filled[0] if column is None else names[position_of(column, names)]
        values = typed_table(Reading(self.cells[[name]]), self.mark, (), ()).content[name]
        if not values.count():
            raise ValueError(f"'{brief(name)}' is empty, so there is nothing to denoise.")
        if values.dtype.kind != "f":
            raise Question(f"'{brief(name)}' holds text; choose a column of numbers", "column")
        starts, doubts = self._breaks(name)
        return Reading(Signal(self, name, values.to_numpy(), starts), doubts=doubts)

    def axis_for(self, signal: str) -> str | None:
        """The column that counts time. With no known axis, a first column that only rises serves."""
        for name in dict.fromkeys([*self.axes, self.cells.columns[0]]):
            steps = np.diff(_times(self.cells[name], self.mark)) if name != signal else np.zeros(0)
            rising = np.mean(steps * np.sign(np.median(steps)) > 0) if len(steps) > 2 else 0
            if rising == 1 or (name in self.axes and rising > 0.9):
                return name
        return None

    def _breaks(self, signal: str) -> tuple[Indices, tuple[str, ...]]:
        """Where the axis jumps or changes its step."""
        if (name := self.axis_for(signal)) is None:
            return np.zeros(0, np.intp), ()
        steps = np.diff(_times(self.cells[name], self.mark))
        sizes, changes = np.abs(steps), np.abs(np.diff(steps))
        jitter = np.quantile(changes, 0.9, method="lower")
        found: list[int] = []
        for at in np.flatnonzero(changes > np.maximum(4 * jitter, 0.1 * np.minimum(sizes[1:], sizes[:-1]))).tolist():
            # The step after a jump changes back, which is no second break.
            found += [] if found[-1:] == [at + 1] else [at + 2]
        doubts = []
        if found:
            doubts.append(
                f"'{brief(name)}' jumps or changes its step at line {some(self.cells.index[found])}. Each even stretch "
                "is denoised by itself."
            )
        if jitter > 0.5 * np.median(sizes):
            doubts.append(f"The steps of '{brief(name)}' are uneven throughout, and are taken as even.")
        return np.array(found, np.intp), tuple(doubts)


@dataclass(frozen=True, eq=False)
class Signal:
    """``breaks`` are the samples at which a new even stretch starts."""

    table: SignalTable
    name: str
    values: Floats
    breaks: Indices

    @property
    def times(self) -> pd.Series | None:
        """The axis, as numbers or dates. A time of day falls on 1 January 1970."""
        if (name := self.table.axis_for(self.name)) is None:
            return None
        cells = self.table.cells[name]
        times = pd.Series(_times(cells, self.table.mark), name=name)
        if _kind(cells.iloc[0]) == _NUMBER:
            return times
        first = 0 if re.match(r"\d\d?:", cells.iloc[0]) else cells.iloc[0]
        return pd.Timestamp(first).tz_localize(None) + pd.to_timedelta(times, "s")

    def file(self, estimate: Floats, std: Floats) -> bytes:
        """The table as CSV, with the signal replaced and its uncertainty added. The other cells are as they were."""
        return to_csv(self.table.cells.assign(**{self.name: estimate, f"{self.name}_std": std}), digits=15)


def _times(cells: pd.Series, mark: str) -> Floats:
    """All 0 unless every cell is a number, a date as in ISO 8601, or a time of day."""
    if _kind(cells.iloc[0]) == _NUMBER:
        times = np.array([number(cell, mark) for cell in cells], dtype=float)
    elif re.match(r"\d\d?:", cells.iloc[0]):
        times = pd.to_timedelta(cells, errors="coerce").dt.total_seconds().to_numpy()
    else:
        dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
        times = (dates - dates.iloc[0]).dt.total_seconds().to_numpy()
    return times if np.isfinite(times).all() else np.zeros(len(cells))


def _kind(cell: str) -> int:
    if is_value(cell):
        return _NUMBER
    return _DATE if cell[:1].isdecimal() else _WORDS


def _block(rows: list[Row]) -> tuple[int, int]:
    """The first row of data and the one past the last. They have the shape that most rows have."""
    shapes = Counter(tuple(map(_kind, row.cells)) for row in rows[:: 1 + len(rows) // _SAMPLED_ROWS])
    shape = max(shapes, key=lambda each: (set(each) != {_WORDS}, shapes[each]))
    if (telling := next((k for k, kind in enumerate(shape) if kind != _WORDS), None)) is None:
        return 1, len(rows)

    def is_data(at: int) -> bool:
        cells = rows[at].cells
        has_words = any(_kind(cell) == _WORDS for cell in cells)
        is_alike = len(cells) == len(shape) and _kind(cells[telling]) == shape[telling]
        return is_alike and bool(cells[telling] or not has_words)

    start = next((at for at in range(len(rows) - 1) if is_data(at) and is_data(at + 1)), 1)
    end = next((at + 1 for at in reversed(range(start, len(rows))) if is_data(at)), len(rows))
    # A last line that was cut short starts as data does. It is no footer, and must be reported.
    return start, end + (
        end < len(rows) and _kind(rows[end].cell(telling)) == shape[telling] and bool(rows[end].cell(telling))
    )


def _are_units(row: Row) -> bool:
    return all(keyword(cell) in known.UNITS or cell[:1] in "([" for cell in row.cells)


def _is_axis(name: str, unit: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return keyword(name) == "unnamed1" or bool({keyword(name), *words[:1], keyword(unit)} & set(known.AXES))


def signal_reading(source: Source, header_line: int | None = None, decimal: str | None = None) -> Reading[SignalTable]:
    read = file_rows(source)
    rows, notes = read.content, list(read.notes)
    if len(rows) < 2:
        raise ValueError("A signal needs at least two rows.")
    start, end = _block(rows)
    above = [row for row in rows[:start] if header_line is None or row.line >= header_line > 0]
    width, units = len(rows[start].cells), None
    fits = [len(row.cells) in (width, width - 1) and len(row.filled) >= max(width - 1, min(width, 2)) for row in above]
    if len(above) > 1 and (header_line or fits[-2]) and _are_units(above[-1]):
        units, fits = above.pop(), fits[:-1]
        notes.append(f"Skipped as units: {some(units.filled)}.")
    if header_line:
        header: Row | None = rows[header_index(rows, header_line)]
    else:
        header = above[-1] if above and fits[-1] else None
    body = [row for row in rows[start:end] if not header or row.line > header.line]
    for label, skipped in ("above the table", rows[:start]), ("below the table", rows[end:]):
        if texts := [" ".join(row.filled) for row in skipped if row not in (header, units)]:
            notes.append(f"Skipped {label}: {some(texts)}.")
    table = cells_of(replace(read, content=[header, *body] if header else body), False, header.line if header else 0)
    cells = table.content
    if not cells.columns.is_unique:
        cells.columns = [f"{name} ({k})" if list(cells).count(name) > 1 else name for k, name in enumerate(cells, 1)]
    mark = decimal or decimal_mark(cells.to_numpy().ravel())
    axes = tuple(name for k, name in enumerate(cells) if _is_axis(name, units.cell(k) if units else ""))
    return Reading(SignalTable(cells, mark, axes), tuple(notes), read.doubts, tuple(cells.columns))
