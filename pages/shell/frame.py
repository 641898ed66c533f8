"""What surrounds every page: the toolbar, the lesson in progress, notices about the link, and the exports."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages.controls import linked
from pages.shell import exports, lesson, links, memory, room
from pages.shell.state import PageState
from sparsecore.views.course import Topic
from sparsecore.views.host import NothingToShow

_PRESENTING = (Path(__file__).parents[2] / "assets" / "presenting.css").read_text("utf-8")
_HIDDEN = ".st-key-page, .st-key-exports { display: none; }"


def script_of(topic: Topic) -> str:
    return f"pages/{topic.route.replace('-', '_') or 'home'}.py"


def around(run_page: Callable[[], None], topic: Topic) -> None:
    """A page, or its view, ends early by raising ``NothingToShow`` with advice for the user."""
    asked, bookmark = links.take_unchecked(), lesson.bookmark_in(topic.route)
    presenting = _toolbar(topic, bookmark)
    notice, top = st.empty(), st.container()
    with top:
        prediction = lesson.ask(bookmark, presenting) if bookmark else None
    hidden = bookmark is not None and prediction is None
    state = st.session_state["page_state"] = PageState(hidden, large=presenting, unfolded=presenting and bool(bookmark))
    style = (_PRESENTING if presenting else "") + (_HIDDEN if hidden else "")
    style += lesson.style(bookmark, presenting) if bookmark else ""
    st.html(f"<style>:root {{}} {style}</style>")
    with memory.release(), room.visit(), st.container(key="page"):
        try:
            run_page()
        except NothingToShow as advice:
            if str(advice):
                st.info(str(advice))
            links.report_so_far(asked, notice)
            return
        links.report(asked, notice)
        if bookmark and prediction:
            with top:
                lesson.tell(bookmark, prediction, state.view.numbers)
    if state.view.charts and not hidden:
        exports.panel(state)


def _new_draw() -> None:
    st.session_state["seed"] = (st.session_state.get("seed", 0) + 1) % (linked.LARGEST_SEED + 1)


def _toolbar(topic: Topic, bookmark: lesson.Bookmark | None) -> bool:
    with st.sidebar.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        # A new page load is the one way to be sure that nothing of the old settings is left.
        presenting = bool(st.session_state.get("present"))
        fresh = bookmark.link(bookmark.number, presenting) if bookmark else links.address(topic.route, [], presenting)
        st.html(links.button("Reset", fresh), width="content")
        st.button("New draw", key="new_draw", on_click=_new_draw, disabled=not topic.is_live)
        return linked.toggle("Present", key="present")
