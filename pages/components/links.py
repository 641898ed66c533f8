"""Build links, and say when the one that was opened could not be followed."""

import html
from collections.abc import Iterable, Mapping
from math import isclose
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.components.text import plain
from sparsecore.io.source import brief

# These have no widget of their own, and whatever reads them reports on them.
_READ_ELSEWHERE = {"groups", "variables", "columns", "lesson", "step"}
_FROM_OTHERS = ("utm_", "fbclid", "gclid")

Asked = Mapping[str, list[str]]


def address(route: str, settings: Iterable[tuple[str, object]], presenting: bool = False) -> str:
    query = urlencode([*settings, *[("present", "true")] * presenting])
    return f"./{route}{'?' * bool(query)}{query}"


def button(label: str, to: str, *, primary: bool = False) -> str:
    """Streamlit's own link buttons open a new tab."""
    return f'<a class="step{" primary" * primary}" href="{html.escape(to)}">{html.escape(label)}</a>'


def just_opened() -> Asked:
    """The link's parameters on a visit's first run, before widgets correct them. After that, none."""
    is_first, st.session_state["opened"] = not st.session_state.get("opened"), True
    return {key: st.query_params.get_all(key) for key in st.query_params} if is_first else {}


def rerun_unchanged() -> None:
    st.session_state["opened"] = False
    st.rerun()


def report(asked: Asked, place: Any) -> None:
    lost = [
        brief(f"{key}={','.join(values)}", 40)
        for key, values in asked.items()
        if not (key in _READ_ELSEWHERE or key.startswith(_FROM_OTHERS) or _followed(key, values))
    ]
    if lost:
        place.warning(
            f"Part of this link could not be used, so defaults stand in for it: {plain('; '.join(lost[:5]))}."
        )


def _followed(key: str, asked: list[str]) -> bool:
    if (value := st.session_state.get(f"{key}:widget", st.session_state.get(key))) is None:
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
