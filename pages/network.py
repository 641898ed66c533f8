"""§5.3 of the set cover paper, live on any graph."""

from dataclasses import replace
from operator import methodcaller

from pages.controls import graphs, linked, priors, sliders
from pages.shell import belief, layout
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.baselines.paths import BASELINES
from sparsecore.catalogue.ranges import NOISE_VAR, SLAB_VAR
from sparsecore.experiments.recovery import PRIORS
from sparsecore.views import network
from sparsecore.views.host import NothingToShow

layout.ask("Which nodes of the network are active?")
with layout.controls():
    graph_controls = st.container()
    support = sliders.number("Active nodes, % of all", "support", 5, 80, 25) / 100
    measurements = sliders.number("Measurements, % of nodes", "measurements", 10, 150, 50) / 100
    noise_sd = sliders.noise_sd()
    cards = priors.methods("Priors", "priors", PRIORS, network.Settings.methods)
    seed = linked.seed()
    st.page_link("pages/discover.py", label="**Use your own scores →**")
with layout.more():
    methods = cards + priors.methods("Penalised fits", "baselines", BASELINES, network.Settings.methods)
with graph_controls:
    draw, host = network.Draw(graphs.choose_graph(seed), support, measurements, noise_sd, seed), page_host()
if not methods:
    raise NothingToShow("Pick a prior or a penalised fit.")
if draw.is_large:
    host.take_turn()

with layout.more():
    st.caption("Each hyperparameter follows the value that this problem implies, until you move it.")
    assumed_noise, stated = replace(NOISE_VAR, label="Assumed noise variance"), dict(belief.in_force(cards))
    values = {"slab_var": priors.slider(SLAB_VAR, "fit.slab_var", stated.get("slab_var", draw.problem.slab_var))}
    values["noise_var"] = priors.slider(assumed_noise, "fit.noise_var", noise_sd**2)
    for card in cards:
        linked.heading(card.title)
        for each in card.parameters:
            name, implied = f"{card.key}.{each.name}", network.implied(card, draw, host)[each.name]
            values[name] = priors.slider(each, f"fit.{name}", stated.get(name, implied))
    st.button("Back to the implied values", on_click=sliders.forget, args=(methodcaller("startswith", "fit."),))
settings = network.Settings(draw, methods, tuple(values.items()))

run = layout.place("notices").empty()
if network.is_slow(settings, host) and not run.button("Run", type="primary"):
    raise NothingToShow("A graph of this size takes more than a few seconds. Press Run; changing any control stops it.")
run.empty()
with layout.place("switch"):
    look = {"control": linked.segmented, "required": True, "label_visibility": "collapsed"}
    shown = priors.method("Show the recovery by", "show", methods, **look)
layout.lead_with("graph_picture")
show(network.recovery, replace(settings, shown=shown))
