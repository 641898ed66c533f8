"""The words and symbols that the pages use."""

from pathlib import Path

import streamlit as st

st.title("What does that word mean?")
st.markdown((Path(__file__).parents[1] / "assets" / "glossary.md").read_text("utf-8"))
