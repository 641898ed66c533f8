"""Find what is on in a network or in gene sets, from one score for each node."""

from dataclasses import replace

from pages.controls import linked, scores, sliders
from pages.shell import layout
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.views import discover

NULLS = {
    "Automatic, allowing for correlation": "auto",
    "Theoretical, N(0, 1)": "theoretical",
    "Empirical, from the central scores": "empirical",
}

layout.ask("Which of your nodes, sets and modules are on?")
with layout.controls():
    meaning = "The share of a selected list that may be wrong, on average. A larger one selects more."
    fdr = sliders.number("False discovery rate", "fdr", 0.01, 0.5, discover.Settings.fdr, meaning)
    settings = discover.Settings(scores.choose_scores(), fdr)
if settings.kind != "hit":
    with layout.more():
        settings = replace(settings, null=linked.choice("Null", "null", NULLS, control=linked.radio))
layout.lead_with(discover.main_picture(settings, page_host()))
show(discover.selection, settings)
with st.container(horizontal=True):
    show(discover.downloads, settings)
if names := discover.set_names(settings, page_host()):
    with linked.beside_heading("Which sets explain this one away?"):
        examined = linked.selectbox("Set", names, key="examined", label_visibility="collapsed")
    show(discover.rivals, replace(settings, examined=examined))
show(discover.fit, settings)
