"""One card for each prior."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, structures
from pages.shell import layout
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import EXAMPLE, first_that_fits
from sparsecore.views import gallery
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, parameters_of
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import in_sentence


def with_sliders(card: Card) -> ChosenPrior:
    slab_first = sorted(parameters_of(card), key=lambda each: each in card.parameters)
    return ChosenPrior.of(card, priors.sliders(slab_first, f"{card.key}.", card))


with layout.controls():
    card = priors.card("Prior", "prior", list(CARDS.values()), gallery.Settings.prior.card)
    settings, overlay = gallery.Settings(with_sliders(card)), {}
    for other in priors.cards("Compare with", "overlay", CARDS.values(), most=5):
        if other != card:
            with st.container():
                linked.heading(other.title)
                overlay[other] = with_sliders(other)
    if has_groups := any(each.takes_groups for each in (card, *overlay)):
        structure = structures.structure_control(first_that_fits([card, *overlay]))
        variable = structures.variable_control("Variable shown", "variable", structure, min(1, structure.size - 1))
        others = linked.choice("The other variables showed", "others", gallery.OTHERS)
        settings = replace(settings, structure=structure, variable=variable, others=others)
    with layout.idle_unless(has_groups and settings.structure != EXAMPLE):
        settings = replace(settings, seed=linked.seed())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Its relatives:", width="content")
        for key in card.relatives:
            st.button(CARDS[key].title, on_click=linked.put, args=("prior", CARDS[key].title))

layout.ask(f"What does {in_sentence(card.title)} do to an observation?")
fitting = [each for each in (card, *overlay) if structures.fits(each, settings.structure)]
if card not in fitting:
    raise NothingToShow
settings = replace(settings, overlay=tuple(overlay[each] for each in fitting[1:]))
layout.lead_with("card")
show(gallery.belief, settings)
with linked.beside_heading("How does Bayes' rule get there?"):
    settings = replace(settings, y=sliders.number("Observation, y", "y", 0, 9, settings.y))
page_state().grips["bayes"] = Grip("y", panels=(1,))
show(gallery.one_observation, settings)
show(gallery.definition, settings)
