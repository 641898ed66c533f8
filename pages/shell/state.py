"""The page being drawn: how the frame wants it shown, and what it has shown so far."""

from dataclasses import dataclass, field
from typing import Any

from pages.shell.surface import st
from sparsecore.io.lessons import Step
from sparsecore.views.parts import Section, View
from sparsecore.views.sliders import Grip, Slider


@dataclass(frozen=True)
class Choice:
    """A control that is no slider. ``offered`` has each of its values under its spelling in a link."""

    label: str
    value: Any
    start: Any
    offered: dict[str, Any]
    is_bound: bool = True  # Streamlit itself keeps it in the link


@dataclass
class PageState:
    route: str = ""
    hidden: bool = False  # a lesson's question is still open
    large: bool = False
    follows_drag: bool = False
    is_slow: bool = False  # a worker has given up on one of its sections
    step: Step | None = None  # of the lesson in progress
    places: dict[str, Any] = field(default_factory=dict)  # the parts of the page's layout, by name
    homes: dict[str, Any] = field(default_factory=dict)  # where a chart or a table goes on the first screen, by key
    main: tuple[str, ...] = ()  # the keys of the main pictures
    is_abreast: bool = False  # they stand side by side
    drawn: list[str] = field(default_factory=list)  # the keys of the charts so far
    answer: str = ""
    terms: set[str] = field(default_factory=set)  # those of the glossary that have been marked
    choices: dict[str, Choice] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)  # the choices that lead to an upload, which Reset leaves
    earlier_sliders: set[str] = field(default_factory=set)  # those that the last run drew on this page
    sliders: dict[str, tuple[Slider, float]] = field(default_factory=dict)
    grips: dict[str, Grip] = field(default_factory=dict)  # by the key of their chart
    sections: list[tuple[Section, Any]] = field(default_factory=list)  # with their settings, when a link is only read
    view: View = field(default_factory=View)
    left_behind: list[str] = field(default_factory=list)  # what a link cannot carry


def page_state() -> PageState:
    # Every control asks for it several times, so a new one is made only if there is none.
    return st.session_state.get("page_state") or st.session_state.setdefault("page_state", PageState())
