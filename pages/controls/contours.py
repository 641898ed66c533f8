"""Move the dot on Section 4's contours by clicking them.

Streamlit keeps each past chart's callback, so one written in the page would keep that run's arrays alive.
"""

from functools import partial

import streamlit as st

from pages.shell.showing import draw_chart


def _move_dot() -> None:
    if points := st.session_state["explain_away"].selection.points:
        st.session_state["kappa1"], st.session_state["kappa2"] = (round(points[0][axis], 2) for axis in "xy")


clickable_contours = partial(draw_chart, on_select=_move_dot, selection_mode="points")
