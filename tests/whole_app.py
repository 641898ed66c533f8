"""The frame around one page. AppTest can neither run an st.App nor follow a route."""

import runpy
from pathlib import Path
from unittest.mock import patch

import streamlit as st

from pages.shell import frame
from pages.shell.replay import script_of
from sparsecore.views.course import TOPICS

[topic] = [each for each in TOPICS if each.route == st.session_state["route"]]
with patch("streamlit.page_link"):
    frame.around(lambda: runpy.run_path(Path(__file__).parents[1] / script_of(topic)), topic)
