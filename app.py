"""The frame and the navigation."""

from pathlib import Path

import streamlit as st

from pages.shell import frame, room, workers
from pages.shell.components import joined
from pages.shell.replay import script_of
from pages.shell.routes import live_routes
from sparsecore.views.course import TOPICS

ASSETS = Path(__file__).parent / "assets"
room.start()


def main() -> None:
    st.set_page_config(page_title="sparsecore", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "logo.svg"))
    st.html(f"<style>{joined('live.css', '../style.css')}</style>")
    parts: dict[str, list] = {}
    for each in TOPICS:
        page = st.Page(script_of(each), title=each.title, url_path=each.route or None, default=not each.route)
        parts.setdefault(each.part, []).append(page)
    page = st.navigation(parts, position="top")
    frame.around(page.run, next(each for each in TOPICS if each.route == page.url_path))


# With a plain script, a first visit by deep link would run pages/ directly and skip this file.
app = st.App(main, routes=[live_routes()], lifespan=workers.running)
