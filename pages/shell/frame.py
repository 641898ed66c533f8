"""What surrounds every page: the toolbar, the lesson in progress, notices about the link, and the exports."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import streamlit as st

from pages.controls import linked, sliders, structures
from pages.shell import belief, exports, layout, lesson, links, memory, pins, room
from pages.shell.components import joined, mount
from pages.shell.state import PageState, page_state
from pages.shell.workers import N_WORKERS
from sparsecore.views.course import Topic
from sparsecore.views.host import BadInput, NothingToShow
from sparsecore.views.parts import View

_HIDDEN = ":is(.st-key-page_picture, .st-key-page_reading, .st-key-page_side, .st-key-page_below) { display: none; }"


def around(run_page: Callable[[], None], topic: Topic) -> None:
    """A page, or its view, ends early by raising ``NothingToShow`` with advice for the user."""
    asked, earlier = links.take_unchecked(), page_state()
    state = st.session_state["page_state"] = PageState(topic.route, follows_drag=topic.follows_drag)
    toolbar = st.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="small", width="content")
    with toolbar:
        buttons = st.container(horizontal=True, vertical_alignment="center", gap="small", width="content")
        state.large = st.toggle("Present", key="present", bind="query-params")
    with st.container(key="began"):
        mount("began", "run_began", {"route": topic.route, "is_shared": room.IS_SHARED, "workers": N_WORKERS})
    # A stopped run can draw nothing more, so this is drawn first and taken away last. It shows only between runs.
    unfinished = st.empty()
    unfinished.button("Stopped before the end. What was finished is kept: go on", key="go_on", type="primary")
    layout.lay_out(state, has_controls=topic.has_controls)
    notices = layout.place("notices")
    with notices:
        bookmark, notice = lesson.bookmark_in(topic.route), st.empty()
    with layout.place("question"):
        prediction = lesson.ask(bookmark, state.large) if bookmark else None
    state.step, state.hidden = bookmark.step if bookmark else None, bookmark is not None and prediction is None
    state.earlier_sliders = set(earlier.sliders) if earlier.route == topic.route else set()
    style = (joined("../presenting.css") if state.large else "") + (_HIDDEN if state.hidden else "")
    style += lesson.style(bookmark, state.large) if bookmark else ""
    st.html(f"<style>:root {{}} {style}</style>")
    with buttons:
        _share_and_reset(topic, bookmark, state)
    with memory.release(), room.visit(), layout.place("below"):
        # Every page's link holds the structure. If it has gone from the same page's, that was the Back button.
        with notices:
            structures.chosen_structure(is_carried=earlier.route != topic.route)
        belief.carry(is_new_page=earlier.route != topic.route)
        try:
            run_page()
        except NothingToShow as advice:
            if str(advice):
                (notices.error if isinstance(advice, BadInput) else notices.info)(str(advice))
            links.report_so_far(asked, notice)
        else:
            links.report(asked, notice)
            sliders.drop_undrawn()
            if earlier.route == topic.route:
                linked.drop_undrawn(earlier)
            if bookmark and prediction:
                with layout.place("answer"):
                    lesson.tell(bookmark, prediction, state)
    layout.place("status").empty()
    _pin_controls(buttons, state)
    if state.drawn:
        exports.panel(state)
    if room.IS_SHARED:
        state.view = View()  # a copy of the figures for every visitor would take a quarter of a room's memory
    unfinished.empty()
    with st.container(key="ended"):
        mount("ended", "run_ended", {"run": uuid4().hex, "has_upload": bool(state.left_behind)})


def _share_and_reset(topic: Topic, bookmark: lesson.Bookmark | None, state: PageState) -> None:
    st.html(
        '<button class="tool" data-copy-link title="Copy a link to this very picture">Share</button>', width="content"
    )
    if bookmark:
        st.html(links.button("Reset", bookmark.link(bookmark.number, state.large), "tool"), width="content")
    elif topic.has_controls:
        st.button("Reset", key="reset", type="tertiary", on_click=_reset)


def _reset() -> None:
    """This page's controls and pins. The structure, a belief and any upload stay, and Back undoes the rest."""
    state = page_state()
    sliders.forget(state.sliders.__contains__)
    for key in state.choices.keys() - state.kept:
        linked.put(key, state.choices[key].start)
    pins.clear()


def _pin_controls(place: Any, state: PageState) -> None:
    """A pin is a link, so it cannot hold an upload."""
    if state.sliders and state.drawn and not state.left_behind:
        meaning = "Keep what is on screen for comparison, then move away from it."
        place.button("Pin", key="pin_now", type="tertiary", on_click=pins.pin, help=meaning)
    if "pin" in st.query_params:
        place.button("Clear pins", key="clear_pins", type="tertiary", on_click=pins.clear)
