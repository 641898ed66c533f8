"""Split delimited text into rows of cells, as spreadsheets and scripts save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sparsecore.io.source import brief

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
MISSING = {"", "-", "–", ".", "?", "na", "n/a", "nan", "null", "none"} | _SPREADSHEET_ERRORS
INFINITIES = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity")}
_HASHTAG = re.compile(r'^[^\t;,| \n]+(?:[\t;,|] ?| )"?#(?![A-Z/0]+[!?]|N/A)[^\W\d]', re.MULTILINE)
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        """Empty beyond the end of a short row."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def keywords(self) -> list[str]:
        return list(map(keyword, self.cells))


def keyword(name: str) -> str:
    """A column's name as it is compared with known ones."""
    return re.sub(r"[\W_]", "", name.lower())


class Numeral(str):
    """A cell that the file itself stores as a number, so that no decimal mark applies to it."""


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_fraction(cell: str) -> bool:
    """A number that is not whole, and so names nothing."""
    return is_number(cell) and bool(float(cell.replace(",", ".").replace("−", "-")) % 1)


def is_measurements(rows: list[Row]) -> bool:
    """Whether these are even rows of numbers: many columns of them, or fractions where a second name should be."""
    body = [row.filled for row in rows[-200:] if len(row.filled) > 1][1:]
    if not body or len(set(map(len, body))) > 2:
        return False
    is_wide = min(map(len, body)) > 5 and all(map(is_number, body[-1][1:]))
    return is_wide or 2 * sum(any(map(is_fraction, cells[:2])) for cells in body) > len(body)


def column_names(header: Row | None, rows: Sequence[Row]) -> tuple[str, ...]:
    """A name for every column, no two alike. R writes no name above its row names, so its header is one short."""
    width, given = max((len(row.cells) for row in rows), default=0), header.cells if header else []
    if given and all(len(row.cells) == len(given) + 1 and row.cells[-1] for row in rows):
        given = ["", *given]
    names = [*given, *[""] * (width - len(given))]
    return tuple(name if name and names.index(name) == k else f"column {k + 1}" for k, name in enumerate(names))


def without_comments(text: str, marks: Sequence[str]) -> tuple[str, list[str]]:
    """The text with its comment lines emptied, and a note of any that may have been data.

    Delimited text has no rule for comments. Where the second cell of some line is a hashtag, names may start with #,
    and only # followed by a space is a comment.
    """
    lines = io.StringIO(text, newline=None).readlines()
    data = "".join(line for line in lines if not line.lstrip().startswith(tuple(f"{mark} " for mark in marks)))
    starts = tuple("# " if mark == "#" and _HASHTAG.search(data) else mark for mark in marks)
    is_comment = [line.lstrip().startswith(starts) for line in lines]
    first = next((k for k, line in enumerate(lines) if line.strip() and not is_comment[k]), 0)
    unsure = [k for k, line in enumerate(lines) if is_comment[k] and (k > first or re.match(r"\s*#\w", line))]
    notes = [
        f"Lines skipped as comments: {len(unsure):,}, starting with line {k + 1}, '{brief(lines[k], 40)}'. "
        "To keep such a line, put its first name in double quotes."
        for k in unsure[:1]
    ]
    return "".join("\n" if skip else line for line, skip in zip(lines, is_comment, strict=True)), notes


def split_rows(text: str, delimiters: str) -> list[Row]:
    """The non-empty rows, split by the first of ``delimiters`` that divides most of those in the middle."""
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        text, delimiters = text[declared.end() :], declared[1]

    # A preamble or a footer may be divided in some other way.
    lines = text[:4_000_000].splitlines()
    with_numbers = [line for line in lines if line.rstrip('" ')[-1:].isdecimal()]
    lines = with_numbers if 4 * len(with_numbers) > len(lines) > 50 else lines
    middle = "\n".join(lines[max(len(lines) // 2 - 25, 0) :][:50])

    def share_divided(delimiter: str) -> float:
        try:
            # A row whose other cells are empty counts for little.
            scores = [1 if len(row.filled) > 1 else 0.1 * (len(row.cells) > 1) for row in _rows(middle, delimiter)]
        except ValueError:
            return 0.0
        return sum(scores) / max(len(scores), 1)

    shares = {delimiter: share_divided(delimiter) for delimiter in delimiters}
    # A title line can contain any delimiter, so the best share need not be the right one.
    best = next((each for each in delimiters if shares[each] >= 0.5), max(delimiters, key=shares.__getitem__))
    return list(_rows(text, best))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            row = Row(start, [cell.strip() for cell in cells])
            start = reader.line_num + 1
            if any(row.cells):
                yield row
    except csv.Error as error:
        raise ValueError(f"Line {start} cannot be split into cells: {brief(error)}; check its quotes.") from None
