"""Build links, and say when the one that was opened could not be followed."""

import html
from collections.abc import Iterable, Mapping
from math import isclose
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.controls.uploads import UPLOAD
from pages.shell.state import page_state
from sparsecore.io.source import brief
from sparsecore.views.wording import plain

# These have no widget of their own, and whatever reads them reports on them.
_READ_ELSEWHERE = {"groups", "variables", "columns", "lesson", "step", "answers", "pin", "belief"}
_FROM_OTHERS = ("utm_", "fbclid", "gclid")

Asked = Mapping[str, list[str]]


def address(route: str, settings: Iterable[tuple[str, object]], presenting: bool = False) -> str:
    query = urlencode([*settings, ("present", "true")] if presenting else list(settings))
    return f"./{route}?{query}" if query else f"./{route}"


def button(label: str, to: str, classes: str = "step") -> str:
    """Streamlit's own link buttons open a new tab."""
    return f'<a class="{classes}" href="{html.escape(to)}">{html.escape(label)}</a>'


def take_unchecked() -> Asked:
    """The link's parameters that no run has checked yet, before widgets correct them."""
    unchecked, st.session_state["unchecked"] = st.session_state.get("unchecked", st.query_params), set()
    return {key: st.query_params.get_all(key) for key in st.query_params if key in unchecked}


def report(asked: Asked, place: Any) -> None:
    lost = [
        brief(f"{key}={','.join(values)}", 40)
        for key, values in asked.items()
        if not (key in _READ_ELSEWHERE or key.startswith(_FROM_OTHERS) or _followed(key, values))
    ]
    if named := plain("; ".join(lost[:5])):
        place.warning(f"Part of this link could not be used, so defaults stand in for it: {named}.")


def report_so_far(asked: Asked, place: Any) -> None:
    """For a page that stops early. A parameter whose control it did not reach waits for a later run."""
    reached = {key: values for key, values in asked.items() if key in st.session_state}
    st.session_state["unchecked"] = asked.keys() - reached.keys()
    if any(each.startswith(UPLOAD) for values in reached.values() for each in values):
        place.caption("A link cannot bring a file, so upload it here.")
    report(reached, place)


def _followed(key: str, asked: list[str]) -> bool:
    sliders, choice = page_state().sliders, page_state().choices.get(key)
    if choice and not choice.is_bound:
        chosen = choice.value if isinstance(choice.value, list) else [choice.value]
        return [choice.offered.get(each) for each in asked if each] == chosen
    if (value := sliders[key][1] if key in sliders else st.session_state.get(key)) is None:
        return False
    values, asked = list(value) if isinstance(value, list | tuple) else [value], [each for each in asked if each]
    return len(values) == len(asked) and all(map(_same, asked, values))


def _same(text: str, value: Any) -> bool:
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    try:
        return text == value or isclose(float(text), value, rel_tol=1e-5)
    except (TypeError, ValueError):
        return False
