"""§5.3 of the set cover paper, live on any graph."""

from dataclasses import replace

import streamlit as st

from pages.controls import graphs, linked, priors
from pages.shell.showing import PageHost, show
from sparsecore.baselines.paths import BASELINES
from sparsecore.experiments.recovery import PRIORS
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR
from sparsecore.views import network
from sparsecore.views.host import NothingToShow

st.title("Which nodes of the network are active?")
with st.sidebar:
    graph_controls = st.container()
    support = linked.slider("Active nodes, % of all", 5, 80, 25, 5, key="support") / 100
    measurements = linked.slider("Measurements, % of nodes", 10, 150, 50, 5, key="measurements") / 100
    noise_sd = linked.noise_sd()
    cards = priors.methods("Priors", "priors", PRIORS, network.Settings.methods)
    methods = cards + priors.methods("Baselines", "baselines", BASELINES, network.Settings.methods)
    seed = linked.seed()
with graph_controls:
    draw, host = network.Draw(graphs.choose_graph(seed), support, measurements, noise_sd, seed), PageHost()
if not methods:
    raise NothingToShow("Pick a prior or a baseline in the sidebar.")
if draw.is_large:
    host.take_turn()

with st.sidebar, linked.folded("Hyperparameters"):
    st.caption("Each follows the value that this problem implies, until you move it.")
    assumed_noise = replace(NOISE_VAR, label="Assumed noise variance")
    values = {"slab_var": priors.following_slider(SLAB_VAR, "fit.slab_var", draw.problem.slab_var)}
    values["noise_var"] = priors.following_slider(assumed_noise, "fit.noise_var", noise_sd**2)
    for card in cards:
        st.markdown(f"**{card.title} ({card.short})**")
        for each in card.parameters:
            name, implied = f"{card.key}.{each.name}", network.implied(card, draw, host)[each.name]
            values[name] = priors.following_slider(each, f"fit.{name}", implied)
    st.button("Back to the implied values", on_click=priors.follow_again, args=("fit.",))
settings = network.Settings(draw, methods, tuple(values.items()))
show(network.introduction, settings)

run = st.empty()
if network.is_slow(settings, host) and not run.button("Run", type="primary"):
    raise NothingToShow("A graph of this size takes more than a few seconds. Press Run; changing any control stops it.")
run.empty()
by_name = {each.short: each for each in methods}
show(network.recovery, replace(settings, shown=by_name[linked.tabs("Show the recovery by", "show", by_name)]))
