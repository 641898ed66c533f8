"""One card for each prior."""

from dataclasses import replace

from pages.controls import linked, priors, shaping, sliders, structures
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import EXAMPLE, first_that_fits
from sparsecore.shrinkage.matching import is_adjustable
from sparsecore.views import gallery
from sparsecore.views import structure as structure_view
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, believed, parameters_of
from sparsecore.views.shaping import Shape, handles
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import in_sentence


def with_sliders(card: Card) -> ChosenPrior:
    slab_first = sorted(parameters_of(card), key=lambda each: each in card.parameters)
    return ChosenPrior.of(card, priors.sliders(slab_first, f"{card.key}.", believed(card, stated)))


with layout.controls():
    card = priors.card("Prior", "prior", list(CARDS.values()), gallery.Settings.prior.card)
    own_controls, settings = st.container(), gallery.Settings()
    compared = [each for each in priors.cards("Compare with", "overlay", CARDS.values(), most=5) if each != card]
    their_controls = st.container()
    if has_groups := any(each.takes_groups for each in (card, *compared)):
        structure = structures.structure_control(first_that_fits([card, *compared]))
        variable = structures.variable_control("Variable shown", "variable", structure, min(1, structure.size - 1))
        others = linked.choice("The other variables showed", "others", gallery.OTHERS)
        settings = replace(settings, structure=structure, variable=variable, others=others)
    with layout.idle_unless(has_groups and settings.structure != EXAMPLE):
        settings = replace(settings, seed=linked.seed())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Its relatives:", width="content")
        for key in card.relatives:
            st.button(CARDS[key].title, on_click=linked.put, args=("prior", CARDS[key].title))
# A prior with no groups is shown through one variable, but a belief counts those of the structure that it was about.
counted = settings.structure if has_groups else structures.chosen_structure() or structure_view.Settings.structure
stated, overlay = belief.in_force([card, *compared], counted), {}
with own_controls:
    by_hand = any(map(is_adjustable, parameters_of(card))) and shaping.is_wanted()
    with layout.idle_unless(not by_hand):
        settings = replace(settings, prior=with_sliders(card))
with their_controls:
    for other in compared:
        linked.heading(other.title)
        overlay[other] = with_sliders(other)

layout.ask(f"What does {in_sentence(card.title)} do to an observation?")
fitting = [each for each in (card, *overlay) if structures.fits(each, settings.structure)]
if card not in fitting:
    raise NothingToShow
settings = replace(settings, overlay=tuple(overlay[each] for each in fitting[1:]))
layout.lead_with("card", beside=("shaped",))
if by_hand:
    observed = (settings.others,) * settings.structure.size
    with own_controls:
        shape = Shape(settings.prior, settings.structure, settings.variable, observed, settings.seed)
        shaped = shaping.shaped(shape, f"{card.key}.")
    settings = replace(settings, prior=shaped.found)
    show(handles, shaped)
show(gallery.belief, settings)
with linked.beside_heading("How does Bayes' rule get there?"):
    settings = replace(settings, y=sliders.number("Observation, y", "y", 0, 9, settings.y))
page_state().grips["bayes"] = Grip("y", panels=(1,))
show(gallery.one_observation, settings)
show(gallery.definition, settings)
