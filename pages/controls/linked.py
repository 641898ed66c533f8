"""Streamlit's controls, bound to the link. Each needs a key, which is its name there."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import isinf
from typing import Any, TypeVar

from pages.shell.state import page_state
from pages.shell.surface import st

LARGEST_SEED = 999_999
Option = TypeVar("Option")


def _bound(name: str) -> Any:
    return lambda *arguments, **options: getattr(st, name)(*arguments, bind="query-params", **options)


toggle, selectbox, radio, multiselect = map(_bound, ("toggle", "selectbox", "radio", "multiselect"))
pills, segmented = map(_bound, ("pills", "segmented_control"))


def choice(label: str, key: str, options: Mapping[str, Option], start: Any = None, **more: Any) -> Option:
    """One of the options, by its label. It opens on the one that equals ``start``, or else on the first."""
    index = list(options.values()).index(start) if start in options.values() else 0
    return options[more.pop("control", selectbox)(label, list(options), index, key=key, **more)]


def tabs(label: str, key: str, options: Iterable[str], start: str | None = None, control: Any = segmented) -> str:
    """A row of buttons, of which one is always down."""
    names = list(options)
    return control(label, names, default=start or names[0], required=True, key=key, label_visibility="collapsed")


def seed() -> int:
    control = _bound("number_input")
    # Streamlit gives way to the default for any other bad number, but fails to make an integer of an infinite one.
    with suppress(ValueError):
        if isinf(float(st.query_params.get("seed", 0))):
            del st.query_params["seed"]
            control = st.number_input
    return control("Seed", 0, LARGEST_SEED, 0, key="seed", help="Another seed is another random draw.")


def folded(label: str) -> Any:
    """An expander for controls. It is open when a presenter needs one of them."""
    return st.expander(label, expanded=page_state().unfolded)


def beside_heading(heading: str, widths: Sequence[int] = (1, 1), alignment: Any = "center") -> Any:
    """Draw a heading, and return the place beside it for its control."""
    left, right = st.columns(widths, vertical_alignment=alignment)
    left.subheader(heading, anchor=False)
    return right
