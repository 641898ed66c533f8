"""What a reader made of a file. Its remarks are values, so that those of two visitors can never meet."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sparsecore.io.source import brief

Content = TypeVar("Content")
Column = int | str  # a position from 0, or a name in the header


@dataclass(frozen=True, eq=False)
class Reading(Generic[Content]):
    """``notes`` say what was skipped or changed, and ``doubts`` where the file may have been meant otherwise.

    ``columns`` names the columns of a delimited file, for the user to choose among.
    """

    content: Content
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    @property
    def remarks(self) -> tuple[str, ...]:
        return *self.doubts, *self.notes

    def warned(self) -> Content:
        """For a public reader, which returns the content alone."""
        for doubt in self.doubts:
            warnings.warn(doubt, stacklevel=3)
        return self.content


def some(items: Iterable[object], most: int = 5) -> str:
    """The first few, for a sentence."""
    names = list(items)
    shown = ", ".join(brief(each, 30) for each in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def position_of(column: Column, names: Sequence[str]) -> int:
    if isinstance(column, str) and column in names:
        return names.index(column)
    if not isinstance(column, str) and column in range(len(names)):
        return int(column)
    raise ValueError(f"The file has no column '{brief(column)}'; it has {some(names)}.")


def two_positions(columns: Sequence[Column], names: Sequence[str]) -> tuple[int, ...]:
    positions = () if isinstance(columns, str) else tuple(position_of(each, names) for each in columns)
    if len(positions) != 2 or positions[0] == positions[1]:
        raise ValueError("Choose exactly two different columns.")
    return positions
