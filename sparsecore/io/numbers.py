"""Cells of text to numbers, with either decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from math import nan

from sparsecore.io.rows import INFINITIES, MISSING, Numeral
from sparsecore.questions import Question

_OTHER = {".": ",", ",": "."}
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, other in _OTHER.items()
}


def _tidy(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that the cells prove. Only 1,234 and its like, which is either, is an error."""
    unproven = None
    for cell in (_tidy(each) for each in cells if not isinstance(each, Numeral)):
        if "." in cell or "," in cell:
            readings = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)]
            if len(readings) == 1:
                return readings[0]
            unproven = cell if readings and "," in cell else unproven
    if unproven:
        problem = f"'{unproven}' could have a decimal comma or a thousands separator; say which mark is decimal"
        raise Question(problem, "decimal")
    return "."


def doubt_about_comma(cells: Iterable[str]) -> list[str]:
    """One mistyped comma can prove the wrong mark, and so make every 1.125 a thousand times too large."""
    typed = [cell for cell in cells if not isinstance(cell, Numeral) and _SPELLINGS[","].fullmatch(cell)]
    commas, points = [cell for cell in typed if "," in cell], [cell for cell in typed if "." in cell]
    if len(points) <= len(commas):
        return []
    return [f"'{commas[0]}' has a decimal comma, so the point in '{points[0]}' is read as a thousands separator."]


def number(cell: str, mark: str) -> float | None:
    """NaN for a missing value, and None for text."""
    if cell.lower() in MISSING:
        return nan
    if isinstance(cell, Numeral) or cell.lower() in INFINITIES:
        return float(cell)
    if not _SPELLINGS[mark].fullmatch(cell := _tidy(cell)):
        return None
    return float(cell.replace(_OTHER[mark], "").replace(" ", "").replace("'", "").replace(",", "."))


def is_value(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark, or a gap."""
    return any(number(cell, mark) is not None for mark in ".,")
