"""The frame and the navigation."""

from pathlib import Path

import streamlit as st

ASSETS = Path(__file__).parent / "assets"


def main() -> None:
    st.set_page_config(page_title="sparsecore", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(ASSETS / "style.css")
    pages = {
        "": [st.Page("pages/home.py", title="Home", default=True)],
        "Understand": [
            st.Page("pages/gallery.py", title="Prior gallery", url_path="gallery"),
            st.Page("pages/structure.py", title="Structure", url_path="structure"),
            st.Page("pages/section4.py", title="Section 4", url_path="section4"),
            st.Page("pages/explaining_away.py", title="Explaining away", url_path="explaining-away"),
        ],
        "Experiment": [
            st.Page("pages/signal.py", title="Signal recovery", url_path="signal"),
            st.Page("pages/design.py", title="Sequential design", url_path="design"),
            st.Page("pages/network.py", title="Network recovery", url_path="network"),
            st.Page("pages/background.py", title="Background subtraction", url_path="background"),
            st.Page("pages/denoising.py", title="Denoising", url_path="denoising"),
            st.Page("pages/learning.py", title="Learning the structure", url_path="learning"),
        ],
        "Apply and check": [
            st.Page("pages/your_data.py", title="Your data", url_path="your-data"),
            st.Page("pages/scoreboard.py", title="Scoreboard", url_path="scoreboard"),
        ],
    }
    st.navigation(pages, position="top").run()


# With a plain script, a first visit by deep link would run pages/ directly and skip this file.
app = st.App(main)
