"""A section's parts as bytes, which can be kept and can pass between processes."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sparsecore.plots.figure import Figure
from sparsecore.views.parts import Chart, Download, Folded, Part, Parts, Python, SideBySide, flattened


def listed(parts: Iterable[Part]) -> Parts:
    """With the parts inside them in lists, which can be read twice."""
    for part in parts:
        if isinstance(part, SideBySide):
            yield replace(part, left=[*listed(part.left)], right=[*listed(part.right)])
        else:
            yield replace(part, parts=[*listed(part.parts)]) if isinstance(part, Folded) else part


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


def packed(parts: Sequence[Part]) -> bytes:
    """A pickle of parts that have been `listed`, or nothing if they offer a download."""
    if any(isinstance(each, Download) for each in flattened(parts)):
        return b""
    return pickle.dumps([*map(_drawn_only, parts)])
