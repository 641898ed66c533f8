"""The words and symbols that the pages use."""

import streamlit as st

from pages.shell import layout
from pages.shell.terms import GLOSSARY

layout.ask("What does that word mean?")
st.markdown("On any page, a word with a dotted line under it gives its entry when you point at it or tap it.")
st.markdown(GLOSSARY)
