"""What has been computed for one visitor and can serve another, as bytes, within a bound on their size.

It holds only what a link gives: drafts, and in a shared app the sections of pages that have no upload.
"""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

from sparsecore.plots.figure import Figure
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Download, Folded, Part, Parts, Python, Section, SideBySide, flattened

MOST_BYTES = 200 * 2**20
_KEY_BYTES = 20_000  # about the most that a link or a page's settings take


class Store:
    """The least recently used goes first."""

    def __init__(self, most_bytes: int) -> None:
        self._room, self._kept, self._lock = most_bytes, OrderedDict[Hashable, bytes](), threading.Lock()

    def get(self, key: Hashable) -> bytes | None:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def put(self, key: Hashable, content: bytes) -> None:
        with self._lock:
            if key not in self._kept:
                self._kept[key], self._room = content, self._room - len(content) - _KEY_BYTES
            while self._room < 0:
                self._room += len(self._kept.popitem(last=False)[1]) + _KEY_BYTES


store = Store(MOST_BYTES)


def _listed(parts: Iterable[Part]) -> Parts:
    """With the parts inside them in lists, which can be read twice."""
    for part in parts:
        if isinstance(part, SideBySide):
            yield replace(part, left=[*_listed(part.left)], right=[*_listed(part.right)])
        else:
            yield replace(part, parts=[*_listed(part.parts)]) if isinstance(part, Folded) else part


def _without_table(figure: Figure) -> Figure:
    return replace(figure, tabulate=None, frames={label: _without_table(each) for label, each in figure.frames.items()})


def _not_written() -> Any:
    raise RuntimeError("A section that is shared has no script.")


def _drawn_only(part: Part) -> Part:
    """Less the functions that write its files, which hold on to one visitor's results."""
    match part:
        case Chart():
            return replace(part, figure=_without_table(part.figure))
        case Python():
            return Python(_not_written)
        case Folded():
            return replace(part, parts=[*map(_drawn_only, part.parts)])
        case SideBySide():
            return replace(part, left=[*map(_drawn_only, part.left)], right=[*map(_drawn_only, part.right)])
    return part


def computed_once(section: Section, settings: Hashable, host: Host) -> Parts:
    """The section's parts, for drawing but not for export. One that offers a download is computed each time."""
    if (kept := store.get((section, settings))) is not None:
        yield from pickle.loads(kept)
        return
    parts = []
    for part in _listed(section(settings, host)):
        parts.append(part)
        yield part
    if not any(isinstance(each, Download) for each in flattened(parts)):
        store.put((section, settings), pickle.dumps([*map(_drawn_only, parts)]))
