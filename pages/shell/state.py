"""The page being drawn: how the frame wants it shown, and what it has shown so far."""

from dataclasses import dataclass, field
from typing import Any

from pages.shell.surface import st
from sparsecore.views.parts import Section, View
from sparsecore.views.sliders import Grip, Slider


@dataclass
class PageState:
    route: str = ""
    hidden: bool = False  # a lesson's question is still open
    large: bool = False
    unfolded: bool = False
    follows_drag: bool = False
    main: Any = None  # the container of the page's main area, for controls in the sidebar to write to
    alarm: Any = None  # a place above the title, where a file's error is always in view
    earlier_sliders: set[str] = field(default_factory=set)  # those that the last run drew on this page
    sliders: dict[str, tuple[Slider, float]] = field(default_factory=dict)
    grips: dict[str, Grip] = field(default_factory=dict)  # by the key of their chart
    sections: list[tuple[Section, Any]] = field(default_factory=list)  # with their settings, when a link is only read
    view: View = field(default_factory=View)
    left_behind: list[str] = field(default_factory=list)  # what a link cannot carry


def page_state() -> PageState:
    return st.session_state.setdefault("page_state", PageState())
