"""§5.4 of the set cover paper, live on any scene."""

from pages.controls import images, linked, priors, sliders
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.background import FEWEST_ROWS, MOST_ROWS
from sparsecore.experiments.tuning import METHODS
from sparsecore.views.background import Settings, recovery

layout.ask("How few measurements can find what moved?")
with layout.controls():
    n_rows = sliders.whole("Measurements, n", "sums", FEWEST_ROWS, MOST_ROWS, Settings.n_rows)
    scene_controls = st.container()
    methods = priors.methods("Methods", "finders", METHODS.values(), Settings.methods)
    seed = linked.seed()
with layout.more():
    threshold = sliders.number("Smallest change that counts", "change", 0.02, 0.5, Settings.threshold, "White is 1.")
    noise_sd = sliders.magnitude("Noise, σ", "sensor", 0.001, 0.1, Settings.noise_sd)
with scene_controls:
    settings = Settings(images.choose_scene(), n_rows, methods, threshold, noise_sd, seed, belief.in_force(methods))
layout.lead_with("scenes")
show(recovery, settings)
