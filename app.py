"""The frame and the navigation."""

from pathlib import Path

import streamlit as st

from pages.shell import frame, room
from sparsecore.views.course import TOPICS

ASSETS = Path(__file__).parent / "assets"
room.start()


def main() -> None:
    st.set_page_config(page_title="sparsecore", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(ASSETS / "style.css")
    with st.container(key="scripts"):
        st.html(f"<script>{(ASSETS / 'drawing.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
    parts: dict[str, list] = {}
    for each in TOPICS:
        page = st.Page(frame.script_of(each), title=each.title, url_path=each.route or None, default=not each.route)
        parts.setdefault(each.part, []).append(page)
    page = st.navigation(parts, position="top")
    frame.around(page.run, next(each for each in TOPICS if each.route == page.url_path))


# With a plain script, a first visit by deep link would run pages/ directly and skip this file.
app = st.App(main)
