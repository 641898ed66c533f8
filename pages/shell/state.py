"""The page being drawn: how the frame wants it shown, and what it has shown so far."""

from dataclasses import dataclass, field

import streamlit as st

from sparsecore.views.parts import View


@dataclass
class PageState:
    hidden: bool = False  # a lesson's question is still open
    large: bool = False
    unfolded: bool = False
    view: View = field(default_factory=View)
    left_behind: list[str] = field(default_factory=list)  # what a link cannot carry


def page_state() -> PageState:
    return st.session_state.setdefault("page_state", PageState())
