"""What sparsecore is, and the way to each page."""

import streamlit as st

from pages.components import controls
from pages.components.display import chart
from pages.components.frame import script_of
from pages.components.sheet import offer, record
from sparsecore.experiments import scripts
from sparsecore.experiments.course import TOPICS
from sparsecore.experiments.problems import Signal, chain_problem
from sparsecore.experiments.recovery import implied_fit, implied_values
from sparsecore.figures.signal import with_and_without
from sparsecore.priors.registry import CARDS

st.title("What does knowing the groups buy you?")
st.markdown(
    "Many signals are mostly zero, and their non-zero entries come in overlapping groups: genes in pathways, "
    "neighbours in a network, wavelets along an edge. A structured sparsity prior tells a Bayesian model so, "
    "and the model then needs less data. sparsecore shows what such priors do, and runs them live on your "
    "own tables, networks and images."
)

st.page_link("pages/lessons.py", label="**New to this? Start with the lessons →**")
with st.sidebar:
    seed = controls.seed()
problem = chain_problem(seed)
fits = {card: implied_fit(card, problem) for card in (CARDS["spike-slab"], CARDS["set-cover"])}
chart(with_and_without(problem, fits), "A sparse signal and its estimates without and with the groups", "home")
without, with_groups = fits.values()
st.caption(
    f"From the same {len(problem.y)} noisy measurements of {len(problem.coef)} unknowns, the error is "
    f"{without.error:.0%} of the signal without the groups and {with_groups.error:.0%} with them."
)

record("error", {card.short: fit.error for card, fit in fits.items()})
offer(
    lambda: scripts.recovery(
        scripts.signal_source(Signal(), seed),
        problem,
        {card: (implied_values(card, problem), fit) for card, fit in fits.items()},
    )
)

with st.container(horizontal=True, gap="xxsmall"):
    for topic in (each for each in TOPICS if each.about):
        with st.container(border=True, width=176, gap=None):
            st.page_link(script_of(topic), label=f"**{topic.title} →**")
            st.caption(topic.about)
