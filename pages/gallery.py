"""One card for each prior."""

from dataclasses import replace

import streamlit as st

from pages.controls import linked, priors, structures
from pages.shell.showing import show
from pages.shell.state import page_state
from sparsecore.experiments.structures import first_that_fits
from sparsecore.priors.base import Card
from sparsecore.priors.registry import CARDS
from sparsecore.views import gallery
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, parameters_of


def with_sliders(card: Card) -> ChosenPrior:
    slab_first = sorted(parameters_of(card), key=lambda each: each in card.parameters)
    return ChosenPrior.of(card, priors.sliders(slab_first, f"{card.key}."))


with st.sidebar:
    card = linked.choice("Prior", "prior", {each.title: each for each in CARDS.values()}, gallery.Settings.prior.card)
    settings, pin_buttons, overlay = gallery.Settings(with_sliders(card)), st.container(horizontal=True), {}
    for other in priors.cards("Overlay", "overlay", CARDS.values(), most=5):
        if other != card:
            with linked.folded(other.title):
                overlay[other] = with_sliders(other)
    if any(each.takes_groups for each in (card, *overlay)):
        structure = structures.structure_control(first_that_fits([card, *overlay]))
        variable = structures.variable_control("Variable shown", "variable", structure, min(1, structure.size - 1))
        others = linked.choice("The other variables showed", "others", gallery.OTHERS)
        settings = replace(settings, structure=structure, variable=variable, others=others)
    settings = replace(settings, sweep=priors.choose_sweep(parameters_of(card), "gallery_sweep"), seed=linked.seed())

st.title(f"What does this prior believe? {card.title}")
status, pins = st.empty(), st.session_state.setdefault("pins", [])
fitting = [each for each in (card, *overlay) if structures.fits(each, settings.structure)]
if card not in fitting:
    raise NothingToShow
if pin_buttons.button("Pin", help="Keep this setting as a ghost curve, then move away from it."):
    number = st.session_state["n_pinned"] = st.session_state.get("n_pinned", 0) + 1
    pins[:] = [*pins, gallery.Pin(number, settings)][-len(gallery.PIN_DASHES) :]
pin_buttons.button("Clear pins", on_click=pins.clear, disabled=not pins)
if pins:
    page_state().left_behind.append("pinned curves")
settings = replace(settings, overlay=tuple(overlay[each] for each in fitting[1:]), pins=tuple(pins))
show(gallery.belief, settings, status)

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("**Relatives**", width="content")
    for key in card.relatives:
        st.button(CARDS[key].title, on_click=st.session_state.update, args=({"prior": CARDS[key].title},))
with linked.beside_heading("What does one observation do to it?"):
    y = linked.slider("Observation, y", 0.0, 9.0, settings.y, 0.25, key="y")
show(gallery.one_observation, replace(settings, y=y))
