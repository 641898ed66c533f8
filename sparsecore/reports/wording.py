"""Counts, shares and lists as a sentence writes them."""

import math
from collections.abc import Iterable


def share(fraction: float) -> str:
    return "–" if math.isnan(fraction) else f"{fraction:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(names: Iterable[str], most: int | None = None) -> str:
    """Such as "a, b and c", or "a, b and 7 more". It is empty if there are none."""
    listed = list(names)
    if most and len(listed) > most:
        listed[most:] = [f"{len(listed) - most:,} more"]
    return " and ".join(listed if len(listed) < 3 else [", ".join(listed[:-1]), listed[-1]])
