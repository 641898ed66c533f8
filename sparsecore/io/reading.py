"""What a reader made of a file. Its remarks are values, so that those of two visitors can never meet."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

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

    def warned(self) -> Content:
        """For a public reader, which returns the content alone."""
        if (kept := _kept.get()) is not None:
            kept.append(self)
        for doubt in self.doubts if kept is None else ():
            warnings.warn(doubt, stacklevel=3)
        return self.content


_kept: ContextVar[list[Reading[Any]] | None] = ContextVar("readings", default=None)


def reading_by(reader: Callable[..., Content], *arguments: Any, **options: Any) -> Reading[Content]:
    """Call a public reader, and get its remarks as values in place of its warnings."""
    token = _kept.set(kept := list[Reading[Any]]())
    try:
        reader(*arguments, **options)
    finally:
        _kept.reset(token)
    return kept[-1]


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
