"""What surrounds every page: the toolbar, the lesson in progress, notices about the link, and the exports."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.components import exports, lesson, links, room
from pages.components.controls import LARGEST_SEED, LINKED
from pages.components.memory import release
from pages.components.sheet import Sheet
from sparsecore.experiments.course import Topic

_PRESENTING = """
html { font-size: 112.5% !important; }
.st-key-exports, .st-key-page [data-testid=stExpander] { display: none; }
"""


def script_of(topic: Topic) -> str:
    return f"pages/{topic.route.replace('-', '_') or 'home'}.py"


def around(run_page: Callable[[], None], topic: Topic) -> None:
    asked, place = links.take_unchecked(), lesson.place_in(topic.route)
    presenting = _toolbar(topic, place)
    notice, top = st.empty(), st.container()
    with top:
        prediction = lesson.ask(place, presenting) if place else None
    hidden = place is not None and prediction is None
    sheet = st.session_state["sheet"] = Sheet(hidden=hidden, large=presenting, unfolded=presenting and bool(place))
    sheet.before_stop = partial(links.report_so_far, asked, notice)
    style = _PRESENTING * presenting + ".st-key-page, .st-key-exports { display: none; }" * hidden
    style += lesson.style(place, presenting) if place else ""
    st.html(f"<style>:root {{}} {style}</style>")
    with release(), room.visit(), st.container(key="page"):
        run_page()
        links.report(asked, notice)
        if place and prediction:
            with top:
                lesson.tell(place, prediction, sheet.facts)
    if sheet.figures:
        exports.panel(sheet)


def _new_draw() -> None:
    st.session_state["seed"] = (st.session_state.get("seed", 0) + 1) % (LARGEST_SEED + 1)


def _toolbar(topic: Topic, place: lesson.Place | None) -> bool:
    with st.sidebar.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        # A new page load is the one way to be sure that nothing of the old settings is left.
        presenting = bool(st.session_state.get("present"))
        fresh = place.link(place.number, presenting) if place else links.address(topic.route, [], presenting)
        st.html(links.button("Reset", fresh), width="content")
        st.button("New draw", key="new_draw", on_click=_new_draw, disabled=not topic.is_live)
        return st.toggle("Present", key="present", **LINKED)
