"""What surrounds every page: the toolbar, the lesson in progress, notices about the link, and the exports."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import streamlit as st

from pages.controls import linked, sliders, structures
from pages.shell import belief, exports, lesson, links, memory, pins, room
from pages.shell.components import joined, mount
from pages.shell.state import PageState, page_state
from sparsecore.views.course import Topic
from sparsecore.views.host import BadInput, NothingToShow

_HIDDEN = ".st-key-page, .st-key-exports { display: none; }"


def around(run_page: Callable[[], None], topic: Topic) -> None:
    """A page, or its view, ends early by raising ``NothingToShow`` with advice for the user."""
    asked, bookmark = links.take_unchecked(), lesson.bookmark_in(topic.route)
    earlier = page_state()
    presenting, pin_buttons = _toolbar(topic, bookmark)
    with st.container(key="began"):
        mount("began", "run_began", {"route": topic.route})
    # A stopped run can draw nothing more, so this is drawn first and taken away last. It shows only between runs.
    unfinished = st.empty()
    unfinished.button("Stopped before the end. What was finished is kept: go on", key="go_on", type="primary")
    notice, top = st.empty(), st.container()
    with top:
        prediction = lesson.ask(bookmark, presenting) if bookmark else None
    hidden = bookmark is not None and prediction is None
    state = PageState(topic.route, hidden, presenting, presenting and bool(bookmark), topic.follows_drag)
    state.earlier_sliders = set(earlier.sliders) if earlier.route == topic.route else set()
    st.session_state["page_state"] = state
    if topic.is_live:
        belief.notice()
    style = (joined("../presenting.css") if presenting else "") + (_HIDDEN if hidden else "")
    style += lesson.style(bookmark, presenting) if bookmark else ""
    st.html(f"<style>:root {{}} {style}</style>")
    state.alarm, state.main = st.empty(), st.container(key="page")
    with memory.release(), room.visit(), state.main:
        # Every page's link holds the structure. If it has gone from the same page's, that was the Back button.
        structures.chosen_structure(is_carried=earlier.route != topic.route)
        try:
            run_page()
        except NothingToShow as advice:
            if str(advice):
                (state.alarm.error if isinstance(advice, BadInput) else st.info)(str(advice))
            links.report_so_far(asked, notice)
        else:
            links.report(asked, notice)
            sliders.drop_undrawn()
            if bookmark and prediction:
                with top:
                    lesson.tell(bookmark, prediction, state)
    _pin_controls(pin_buttons, state)
    if state.view.charts and not hidden:
        exports.panel(state)
    unfinished.empty()
    with st.container(key="ended"):
        mount("ended", "run_ended", uuid4().hex)


def _pin_controls(place: Any, state: PageState) -> None:
    """A pin is a link, so it cannot hold an upload."""
    if state.sliders and state.view.charts and not state.left_behind:
        meaning = "Keep what is on screen for comparison, then move away from it."
        place.button("Pin", key="pin_now", on_click=pins.pin, help=meaning)
    if "pin" in st.query_params:
        place.button("Clear pins", key="clear_pins", on_click=pins.clear)


def _new_draw() -> None:
    st.session_state["seed"] = (st.session_state.get("seed", 0) + 1) % (linked.LARGEST_SEED + 1)


def _toolbar(topic: Topic, bookmark: lesson.Bookmark | None) -> tuple[bool, Any]:
    """Whether the presenter view is on, and the place for further buttons."""
    row = st.sidebar.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall")
    with row:
        # A new page load is the one way to be sure that nothing of the old settings is left.
        presenting = bool(st.session_state.get("present"))
        fresh = bookmark.link(bookmark.number, presenting) if bookmark else links.address(topic.route, [], presenting)
        st.html(links.button("Reset", fresh), width="content")
        st.button("New draw", key="new_draw", on_click=_new_draw, disabled=not topic.is_live)
        return linked.toggle("Present", key="present"), row
