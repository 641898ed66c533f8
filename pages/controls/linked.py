"""Streamlit's controls, bound to the link. Each needs a key, which is its name there."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from pages.shell.state import page_state

LARGEST_SEED = 999_999
Option = TypeVar("Option")


def _bound(control: Any) -> Any:
    return partial(control, bind="query-params")


slider, toggle, selectbox, radio = map(_bound, (st.slider, st.toggle, st.selectbox, st.radio))
multiselect, pills, segmented = map(_bound, (st.multiselect, st.pills, st.segmented_control))


def choice(label: str, key: str, options: Mapping[str, Option], start: Any = None, **more: Any) -> Option:
    """One of the options, by its label. It opens on the one that equals ``start``, or else on the first."""
    index = list(options.values()).index(start) if start in options.values() else 0
    return options[more.pop("control", selectbox)(label, list(options), index, key=key, **more)]


def tabs(label: str, key: str, options: Iterable[str], start: str | None = None, control: Any = segmented) -> str:
    """A row of buttons, of which one is always down."""
    names = list(options)
    return control(label, names, default=start or names[0], required=True, key=key, label_visibility="collapsed")


def ladder(label: str, key: str, options: Sequence[float], start: float, meaning: str | None = None) -> float:
    """A slider that stops at the options only."""
    return _bound(st.select_slider)(label, options, start, format_func="{:g}".format, key=key, help=meaning)


def noise_sd() -> float:
    return ladder("Noise, σ", "noise", [0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10], 1)


def seed() -> int:
    return _bound(st.number_input)("Seed", 0, LARGEST_SEED, 0, key="seed", help="Another seed is another random draw.")


def folded(label: str) -> Any:
    """An expander for controls. It is open when a presenter needs one of them."""
    return st.expander(label, expanded=page_state().unfolded)


def beside_heading(heading: str, widths: Sequence[int] = (1, 1), alignment: Any = "center") -> Any:
    """Draw a heading, and return the place beside it for its control."""
    left, right = st.columns(widths, vertical_alignment=alignment)
    left.subheader(heading, anchor=False)
    return right
