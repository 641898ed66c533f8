"""What sparsecore is, and the way to each page."""

import streamlit as st

from pages.controls import linked
from pages.shell.frame import script_of
from pages.shell.showing import show
from sparsecore.views import home
from sparsecore.views.course import TOPICS

st.title("What does knowing the groups buy you?")
st.markdown(
    "Many signals are mostly zero, and their non-zero entries come in overlapping groups: genes in pathways, "
    "neighbours in a network, wavelets along an edge. A structured sparsity prior tells a Bayesian model so, "
    "and the model then needs less data. sparsecore shows what such priors do, and runs them live on your "
    "own tables, networks and images."
)

st.page_link("pages/lessons.py", label="**New to this? Start with the lessons →**")
with st.sidebar:
    settings = home.Settings(linked.seed())
show(home.comparison, settings)

with st.container(horizontal=True, gap="xxsmall"):
    for topic in (each for each in TOPICS if each.about):
        with st.container(border=True, width=176, gap=None):
            st.page_link(script_of(topic), label=f"**{topic.title} →**")
            st.caption(topic.about)
