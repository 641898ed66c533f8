"""The parts that a page is made of, and the ``View`` that collects them.

A page is computed by a few *sections*. Each is a generator from the page's settings to parts, so the app can draw
one part while the next is being computed. Every caption and text is Markdown, with users' names already escaped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, Literal

import pandas as pd

from sparsecore.plots.figure import Figure
from sparsecore.plots.numbers import table_of
from sparsecore.views.host import Host
from sparsecore.views.scripts import Script


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure and its text alternative. Lessons and downloads name it by its key.

    ``question`` and ``answer`` stand above it, and ``caption`` under it says how to read it. The answer of a page's
    main picture is the page's own.
    """

    key: str
    figure: Figure
    alt: str
    caption: str = ""
    answer: str = ""
    question: str = ""

    @property
    def table(self) -> pd.DataFrame:
        """The numbers that the figure draws, as its CSV download has them."""
        return table_of(self.figure)


@dataclass(frozen=True, eq=False)
class Table:
    """Its cells are Markdown, unless it ``is_data``. The ``probabilities`` are columns to draw as bars."""

    key: str
    frame: pd.DataFrame
    caption: str = ""
    is_data: bool = False
    probabilities: Sequence[str] = ()

    @classmethod
    def of(cls, key: str, heading: str, rows: Mapping[str, Mapping[str, str]], caption: str = "") -> Table:
        """A small table of our own text. ``heading`` stands over the names of the rows."""
        return cls(key, pd.DataFrame.from_dict(dict(rows), orient="index").rename_axis(heading), caption)


@dataclass(frozen=True)
class Text:
    """An empty text is not shown, but holds the place of one that comes and goes.

    An "answer" is that of a page whose picture has none. It goes under the title, and so does a "warning".
    """

    body: str
    style: Literal["markdown", "answer", "subheader", "caption", "latex", "code", "info", "warning"] = "markdown"


@dataclass(frozen=True, eq=False)
class Numbers:
    """What a lesson may test or quote, as ``name`` or ``name.key``. Lesson files make these names public."""

    name: str
    values: float | Mapping[str, float]


@dataclass(frozen=True)
class Python:
    """The script that repeats the page. It is written only when someone asks for it."""

    write: Callable[[], Script]


@dataclass(frozen=True)
class Download:
    """A file, which is written only when someone asks for it."""

    label: str
    file_name: str
    write: Callable[[], bytes]

    @classmethod
    def each_of(cls, names: Iterable[str], write_all: Callable[[], Mapping[str, bytes]]) -> list[Download]:
        return [cls(f"Download {name}", name, partial(lambda each: write_all()[each], name)) for name in names]


@dataclass(frozen=True)
class Folded:
    """Parts that stay shut under a title until the reader opens them."""

    title: str
    parts: Iterable[Part]


@dataclass(frozen=True)
class SideBySide:
    left: Iterable[Part]
    right: Iterable[Part]
    widths: tuple[int, int] = (1, 1)
    alignment: Literal["top", "center"] = "top"


Part = Chart | Table | Text | Numbers | Python | Download | Folded | SideBySide
Parts = Iterator[Part]
Section = Callable[[Any, Host], Parts]


@dataclass
class View:
    """Everything that a page shows, by name. ``texts`` are those that belong to no chart or table, in order."""

    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    numbers: dict[str, float] = field(default_factory=dict)
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    write_script: Callable[[], Script] | None = None

    def add(self, part: Part) -> None:
        match part:
            case Chart():
                self.charts[part.key] = part
            case Table():
                self.tables[part.key] = part
            case Text() if part.body:
                self.texts.append(part)
            case Numbers(name, values):
                named = values.items() if isinstance(values, Mapping) else [("", values)]
                self.numbers |= {f"{name}.{key}".rstrip(".").replace(" ", "_"): float(each) for key, each in named}
            case Download():
                self.files[part.file_name] = part.write
            case Python():
                self.write_script = part.write


def flattened(parts: Iterable[Part]) -> Parts:
    for part in parts:
        if isinstance(part, SideBySide):
            yield from flattened(chain(part.left, part.right))
        else:
            yield from flattened(part.parts) if isinstance(part, Folded) else [part]


def view_of(*sections: Section) -> Callable[..., View]:
    """The view of a page that has these sections."""

    def view(settings: Any, host: Host | None = None, *, until: str | None = None) -> View:
        """Compute what the page shows.

        Parameters
        ----------
        settings : Settings
            The ``Settings`` of the page's module.
        host : Host or None, default=None
            Keeps results between calls, and hears of progress.
        until : str or None, default=None
            The key of a chart. Nothing that comes after it on the page is computed.

        Returns
        -------
        View
        """
        host, collected = host or Host(), View()
        for part in flattened(part for section in sections for part in section(settings, host)):
            collected.add(part)
            if until in collected.charts:
                break
        return collected

    return view
