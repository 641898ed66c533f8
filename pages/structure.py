"""Choose or draw a group structure, and see what each prior makes of it."""

from dataclasses import replace
from functools import partial

from pages.controls import linked, priors, sliders, structure_editor, structures
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.priors.binary import rate_parameter
from sparsecore.views import structure as view
from sparsecore.views.belief import SIZE, Belief
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, believed

layout.ask("What does each prior expect on your groups?")
with layout.controls():
    structure, chosen = structure_editor.choosing_controls(view.Settings.structure), []
    settings, most = view.Settings(structure), max(structure.size - 1, 2)
    stated = belief.stated()
    k = sliders.number(
        "Variables expected on, k",
        f"k.{structure.variables_code}",
        1,
        most,
        max(stated.count_on(structure), 1) if stated.k else settings.k,
    )
    size = sliders.magnitude(SIZE.label, "effect", SIZE.low, SIZE.high, stated.size)
    adopting = st.container()
    cards = priors.cards("Priors", "compared", view.OFFERED.values(), [each.card for each in view.Settings.priors])
    seed = linked.seed()
with layout.more():
    for card in cards:
        # A binary prior's rate has no slider, as it is set from k.
        rate, values = rate_parameter(card.prior).name if card.prior.is_binary else None, {}
        if free := [each for each in card.parameters if each.name != rate]:
            linked.heading(card.title)
            values = priors.sliders(free, f"structure.{card.key}.", believed(card, stated.held))
        if structures.fits(card, structure):
            chosen.append(ChosenPrior.of(card, values))
settings = replace(settings, priors=tuple(chosen), seed=seed, expected_size=k, effect=size)
if stated.k and stated == Belief.from_text(settings.belief.text):
    adopting.button("Forget this belief", on_click=belief.forget, width="stretch")
else:
    meaning = "The gallery, explaining away, shrinkage, signal recovery and design then solve it for their own groups."
    adopting.button(
        "Use this belief on other pages", on_click=belief.adopt, args=(settings.belief,), help=meaning, width="stretch"
    )
layout.lead_with("draws")

st.header("How few groups cover a selection?", anchor=False)
st.markdown("Click variables to select them. You can then edit the groups with the selection.")
picture = st.container()
settings = replace(settings, selected=structure_editor.selection_control(structure, settings.support))
structure_editor.editing_controls(structure, settings.support)
with picture:
    show(view.selection, settings, clicks={"picker": partial(structure_editor.toggle_variable, structure)})
if not chosen:
    raise NothingToShow("Choose at least one prior that fits this structure.")
show(view.draws, settings)

st.header("Which settings hold your belief?", anchor=False)
if (found := st.expander("Each prior's settings for this k and size", key="believed", on_change="rerun")).open:
    with found:
        show(view.belief_table, settings)

with linked.beside_heading("Factor graph"):
    graphed = priors.card("Factor graph of", "graphed", settings.structured_first, label_visibility="collapsed")
show(view.factors, replace(settings, graphed=graphed))
with st.container(horizontal=True):
    same_structure = structures.link_parameters(structure)
    st.page_link("pages/section4.py", label="**Shrinkage on these groups →**", query_params=same_structure)
    st.page_link("pages/explaining_away.py", label="**Explaining away on them →**", query_params=same_structure)
