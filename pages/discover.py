"""Find what is on in a network or in gene sets, from each node's score or from the samples."""

from dataclasses import replace

from pages.controls import linked, scores, sliders
from pages.shell import layout
from pages.shell.showing import page_host, show
from pages.shell.surface import st
from sparsecore.views import discover
from sparsecore.views.discover.chosen_set import one_set, set_names

NULLS = {
    "Automatic, allowing for correlation": "auto",
    "Theoretical, N(0, 1)": "theoretical",
    "Empirical, from the central scores": "empirical",
}
SIDES = {"Up or down": "two-sided", "Only up": "greater", "Only down": "less"}

layout.ask("Which of your nodes, sets and modules are on?")
with layout.controls():
    meaning = "The share of a selected list that may be wrong, on average. A larger one selects more."
    fdr = sliders.number("False discovery rate", "fdr", 0.01, 0.5, discover.Settings.fdr, meaning)
    settings = discover.Settings(scores.choose_scores(), fdr)
    about_module = st.container()
if settings.kind != "hit":
    with layout.more():
        settings = replace(settings, null=linked.choice("Null", "null", NULLS, control=linked.radio))
        meaning = "With one side, p-values are taken as one-sided, for that side."
        settings = replace(settings, alternative=linked.choice("What counts as on", "sides", SIDES, help=meaning))
if len(modules := discover.module_names(settings, page_host())) > 1:
    with about_module:
        numbers = {name: number for number, name in enumerate(modules, 1)}
        spellings = {name: str(number) for name, number in numbers.items()}
        settings = replace(settings, module=linked.choice("Module to draw", "module", numbers, in_link=spellings))
layout.lead_with(discover.main_picture(settings, page_host()))
show(discover.selection, settings)
show(
    discover.listing,
    settings,
    clicks={"modules": lambda row: linked.put("module", modules[row])} if len(modules) > 1 else None,
)
with st.container(horizontal=True):
    show(discover.downloads, settings)
if names := set_names(settings, page_host()):
    with linked.beside_heading("What is behind one set?"):
        examined = linked.selectbox("Set", names, key="examined", label_visibility="collapsed")
    show(one_set, replace(settings, examined=examined))
show(discover.fit, settings)
