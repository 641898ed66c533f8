"""Cells of text to numbers, with either decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from math import inf, nan

from sparsecore.io.rows import MISSING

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
    for cell in map(_tidy, cells):
        if "." in cell or "," in cell:
            readings = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)]
            if len(readings) == 1:
                return readings[0]
            unproven = cell if readings and "," in cell else unproven
    if unproven:
        raise ValueError(
            f"'{unproven}' could have a decimal comma or a thousands separator; say which mark is decimal."
        )
    return "."


def number(cell: str, mark: str) -> float | None:
    """NaN for a missing value, and None for text."""
    if cell.lower() in MISSING:
        return nan
    if not _SPELLINGS[mark].fullmatch(cell := _tidy(cell)):
        return None
    value = float(cell.replace(_OTHER[mark], "").replace(" ", "").replace("'", "").replace(",", "."))
    return value if abs(value) < inf else nan
