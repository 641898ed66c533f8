"""Show text that may come from a user. Streamlit would otherwise read it as Markdown and fetch its images."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pages.components.sheet import stop


def plain(text: object) -> str:
    """Markdown that renders as exactly this text."""
    # Addresses and :codes: are recognised after escapes are removed, so an unseen joiner breaks them up.
    unlinked = re.sub(r"(:(?=\S)|@|www(?=\.))", "\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([\\`*_\[\]<>#|~$&])", r"\\\1", unlinked)


@contextmanager
def stop_on_bad_input(place: Any = st) -> Iterator[None]:
    """Turn a ValueError into its sentence, and end the page there. Controls already drawn stay usable."""
    try:
        yield
    except ValueError as error:
        place.error(plain(error))
        stop("" if place is st else "There is nothing to show yet; the message beside the control says why.")


def kappa(name: str) -> str:
    return symbol("κ", name)


def symbol(letter: str, name: str) -> str:
    """A letter with a variable's number as its subscript, or with its name in brackets."""
    if name.isascii() and name.isdigit():
        return letter + name.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    return f"{letter}({plain(name)})"


def share(fraction: float) -> str:
    return "–" if math.isnan(fraction) else f"{fraction:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
