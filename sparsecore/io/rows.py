"""Split delimited text into rows of cells, as spreadsheets and scripts save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sparsecore.io.source import brief

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
MISSING = {"", "-", "–", ".", "?", "na", "n/a", "nan", "null", "none", "inf", "-inf"} | _SPREADSHEET_ERRORS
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
        """The cells as they are compared with known column names."""
        return [re.sub(r"[\W_]", "", cell.lower()) for cell in self.cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def split_rows(text: str, delimiters: str, comments: tuple[str, ...] = ()) -> list[Row]:
    """The non-empty rows, split by the first of ``delimiters`` that divides most of the opening ones."""
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        text, delimiters = text[declared.end() :], declared[1]

    def share_divided(delimiter: str) -> float:
        try:
            divided = Counter(len(row.filled) > 1 for row in islice(_rows(text[:2_000_000], delimiter, comments), 50))
        except ValueError:
            return 0.0
        return divided[True] / max(divided.total(), 1)

    shares = {delimiter: share_divided(delimiter) for delimiter in delimiters}
    # A title line can contain any delimiter, so the best share need not be the right one.
    best = next((each for each in delimiters if shares[each] >= 0.5), max(delimiters, key=shares.__getitem__))
    return list(_rows(text, best, comments))


def _rows(text: str, delimiter: str, comments: tuple[str, ...]) -> Iterator[Row]:
    lines = ("\n" if line.lstrip().startswith(comments) else line for line in io.StringIO(text, newline=None))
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
