"""§5.4 of the set cover paper, live on any scene."""

import streamlit as st

from pages.controls import images, linked, priors
from pages.shell.showing import show
from sparsecore.experiments.background import FEWEST_ROWS, MOST_ROWS
from sparsecore.experiments.tuning import METHODS
from sparsecore.views.background import Settings, recovery

st.title("How few measurements can find what moved?")
with st.sidebar:
    scene_controls = st.container()
    n_rows = linked.slider("Measurements, n", FEWEST_ROWS, MOST_ROWS, Settings.n_rows, 50, key="sums")
    methods = priors.methods("Methods", "finders", METHODS.values(), Settings.methods)
    with linked.folded("Threshold and noise"):
        label = "Smallest change that counts"
        threshold = linked.slider(label, 0.02, 0.5, Settings.threshold, 0.01, key="change", help="White is 1.")
        noise_sd = linked.ladder("Noise, σ", "sensor", [0.001, 0.003, 0.01, 0.03, 0.1], Settings.noise_sd)
    seed = linked.seed()
with scene_controls:
    settings = Settings(images.choose_scene(), n_rows, methods, threshold, noise_sd, seed)
show(recovery, settings)
