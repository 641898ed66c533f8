"""Streamlit's controls, kept in the link. Each needs a key, which is its name there.

Streamlit writes an option into the link just as it is shown. Where a link spells it otherwise, as SCP for set cover,
``in_link`` gives those spellings, and the control is then read from the link and written to it here.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import isinf
from typing import Any, TypeVar

from pages.shell import layout
from pages.shell.state import Choice, PageState, page_state
from pages.shell.surface import link_reader, st

LARGEST_SEED = 999_999
Option = TypeVar("Option")


def _bound(name: str, label: str, key: str, start: Any, offered: dict[str, Any], *arguments: Any, **look: Any) -> Any:
    with layout.of_control(key):
        value = getattr(st, name)(label, *arguments, key=key, **({"bind": "query-params"} | look))
    page_state().choices[key] = Choice(label, value, start, offered)
    return value


def _respelled(name: str, label: str, key: str, start: Any, offered: dict[str, str], **look: Any) -> Any:
    """A value that is not on offer stays in the link, and comes back into force when it is."""
    reader = link_reader()
    asked = reader.asked.get(key, []) if reader else st.query_params.get_all(key)
    known = [offered[each] for each in dict.fromkeys(asked) if each in offered]
    value = known[-1] if known else start
    if isinstance(start, list):
        value = known[: look.get("max_selections")] if known or asked == [""] else start
    page_state().choices[key] = Choice(label, value, start, offered, is_bound=False)
    if not reader:
        st.session_state[key] = value
        with layout.of_control(key):
            getattr(st, name)(label, list(offered.values()), key=key, on_change=partial(_take_change, key), **look)
    return value


def _take_change(key: str) -> None:
    """After an interrupted run, the browser may still send an option that the run withdrew. Nobody chose that."""
    control, value = page_state().choices.get(key), st.session_state[key]
    if control and set(value if isinstance(value, list) else [value]) <= set(control.offered.values()):
        _write(key, value)


def _write(key: str, value: Any) -> None:
    spellings = {shown: spelling for spelling, shown in page_state().choices[key].offered.items()}
    st.query_params[key] = [spellings[each] for each in value] or "" if isinstance(value, list) else spellings[value]


def put(key: str, value: Any) -> None:
    """From a callback, set a control that the last run drew."""
    if (control := page_state().choices[key]).is_bound:
        st.session_state[key] = value
    elif value == control.start:
        st.query_params.pop(key, None)
    else:
        _write(key, value)


def drop_undrawn(earlier: PageState) -> None:
    """After a run, take out of the link the controls that it no longer drew, as Streamlit does with its own."""
    for key in earlier.choices.keys() - page_state().choices.keys():
        if not earlier.choices[key].is_bound:
            st.query_params.pop(key, None)


def _picked(
    name: str,
    label: str,
    options: Iterable[str],
    start: Any = None,
    *,
    key: str,
    in_link: Mapping[str, str] | None = None,
    **look: Any,
) -> Any:
    """``start`` is an option, by default the first, or a list of them for a control that takes several."""
    shown = list(options)
    if name == "multiselect" or look.get("selection_mode") == "multi":
        start = list(start or ())
    elif start is None and look.get("required", name != "pills"):
        start = shown[0]
    offered = {(in_link or {}).get(each) or each: each for each in shown}
    if in_link is not None:
        return _respelled(name, label, key, start, offered, **look)
    opening = {"index": shown.index(start)} if name in ("selectbox", "radio") else {"default": start}
    return _bound(name, label, key, start, offered, shown, **opening, **look)


selectbox, radio, multiselect, pills = (
    partial(_picked, each) for each in ("selectbox", "radio", "multiselect", "pills")
)
segmented = partial(_picked, "segmented_control")


def toggle(label: str, *, key: str, **look: Any) -> bool:
    return _bound("toggle", label, key, False, {"false": False, "true": True}, **look)


def choice(label: str, key: str, options: Mapping[str, Option], start: Any = None, **more: Any) -> Option:
    """One of the options, by its label. It opens on the one that equals ``start``, or else on the first."""
    opening = next((name for name, each in options.items() if each == start), None)
    return options[more.pop("control", selectbox)(label, options, opening, key=key, **more)]


def tabs(label: str, key: str, options: Iterable[str], start: str | None = None, **more: Any) -> str:
    """A row of buttons, of which one is always down."""
    return segmented(label, options, start, required=True, key=key, label_visibility="collapsed", **more)


def _new_draw() -> None:
    st.session_state["seed"] = (st.session_state.get("seed", 0) + 1) % (LARGEST_SEED + 1)


def seed() -> int:
    look: dict[str, Any] = {"bind": "query-params", "width": 130, "help": "Another seed is another random draw."}
    # Streamlit gives way to the default for any other bad number, but fails to make an integer of an infinite one.
    with suppress(ValueError):
        if isinf(float(st.query_params.get("seed", 0))):
            del st.query_params["seed"]
            look["bind"] = None
    with layout.of_control("seed"), st.container(key="draw", horizontal=True, vertical_alignment="bottom"):
        st.button("New draw", key="new_draw", on_click=_new_draw)
        value = st.number_input("Seed", 0, LARGEST_SEED, 0, key="seed", **look)
    page_state().choices["seed"] = Choice("Seed", value, 0, {})
    return value


def heading(text: str) -> None:
    """Over some of the controls."""
    st.markdown(f"**{text}**")


def beside_heading(text: str, widths: Sequence[int] = (1, 1), alignment: Any = "bottom") -> Any:
    """Draw a heading, and return the place beside it for its control."""
    left, right = st.columns(widths, vertical_alignment=alignment)
    left.header(text, anchor=False)
    return right
