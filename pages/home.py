"""What sparsecore is, and the way to each page."""

import streamlit as st

from pages.components import controls
from pages.components.display import chart
from sparsecore.experiments.problems import chain_problem
from sparsecore.experiments.recovery import implied_fit
from sparsecore.figures.signal import with_and_without
from sparsecore.priors.registry import CARDS

st.title("What does knowing the groups buy you?")
st.markdown(
    "Many signals are mostly zero, and their non-zero entries come in overlapping groups: genes in pathways, "
    "neighbours in a network, wavelets along an edge. A structured sparsity prior tells a Bayesian model so, "
    "and the model then needs less data. sparsecore shows what such priors do, and runs them live on your "
    "own tables, networks and images."
)

picture = st.container()
caption, control = st.columns([5, 1], vertical_alignment="center")
with control:
    problem = chain_problem(controls.seed())
fits = {card: implied_fit(card, problem) for card in (CARDS["spike-slab"], CARDS["set-cover"])}
chart(with_and_without(problem, fits), "A sparse signal and its estimates without and with the groups", "home", picture)
without, with_groups = fits.values()
caption.caption(
    f"From the same {len(problem.y)} noisy measurements of {len(problem.coef)} unknowns, the error is "
    f"{without.error:.0%} of the signal without the groups and {with_groups.error:.0%} with them."
)

LINKS = {
    "pages/gallery.py": ("Prior gallery", "Each prior's density, shrinkage and risk."),
    "pages/structure.py": ("Structure", "Draw groups, and see what priors expect."),
    "pages/section4.py": ("Section 4", "The paper's analysis, live on any structure."),
    "pages/explaining_away.py": ("Explaining away", "Watch two groups compete for a signal."),
    "pages/signal.py": ("Signal recovery", "See when groups help, and when they hurt."),
    "pages/design.py": ("Sequential design", "Let the posterior pick each measurement."),
    "pages/network.py": ("Network recovery", "Find which nodes of a graph are active."),
    "pages/background.py": ("Background", "Find what moved, from few measurements."),
    "pages/denoising.py": ("Denoising", "Clean a photo with its wavelet tree."),
    "pages/learning.py": ("Learning", "Find the groups in many signals."),
    "pages/your_data.py": ("Your data", "Fit your own table, with nothing to tune."),
    "pages/scoreboard.py": ("Scoreboard", "The papers' claims beside our results."),
}
with st.container(horizontal=True, gap="xxsmall"):
    for page, (label, about) in LINKS.items():
        with st.container(border=True, width=168, gap=None):
            st.page_link(page, label=f"**{label} →**")
            st.caption(about)
