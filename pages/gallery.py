"""One card for each prior."""

from dataclasses import replace

from pages.controls import linked, priors, sliders, structures
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.structures import first_that_fits
from sparsecore.views import gallery
from sparsecore.views.host import NothingToShow
from sparsecore.views.hyperparameters import ChosenPrior, parameters_of
from sparsecore.views.sliders import Grip


def with_sliders(card: Card) -> ChosenPrior:
    slab_first = sorted(parameters_of(card), key=lambda each: each in card.parameters)
    return ChosenPrior.of(card, priors.sliders(slab_first, f"{card.key}.", card))


with st.sidebar:
    card = linked.choice("Prior", "prior", {each.title: each for each in CARDS.values()}, gallery.Settings.prior.card)
    settings, overlay = gallery.Settings(with_sliders(card)), {}
    for other in priors.cards("Overlay", "overlay", CARDS.values(), most=5):
        if other != card:
            with linked.folded(other.title):
                overlay[other] = with_sliders(other)
    if any(each.takes_groups for each in (card, *overlay)):
        structure = structures.structure_control(first_that_fits([card, *overlay]))
        variable = structures.variable_control("Variable shown", "variable", structure, min(1, structure.size - 1))
        others = linked.choice("The other variables showed", "others", gallery.OTHERS)
        settings = replace(settings, structure=structure, variable=variable, others=others)
    settings = replace(settings, seed=linked.seed())

st.title(f"What does this prior believe? {card.title}")
status = st.empty()
fitting = [each for each in (card, *overlay) if structures.fits(each, settings.structure)]
if card not in fitting:
    raise NothingToShow
settings = replace(settings, overlay=tuple(overlay[each] for each in fitting[1:]))
show(gallery.belief, settings, status)

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("**Relatives**", width="content")
    for key in card.relatives:
        st.button(CARDS[key].title, on_click=st.session_state.update, args=({"prior": CARDS[key].title},))
with linked.beside_heading("What does one observation do to it?"):
    y = sliders.number("Observation, y", "y", 0, 9, settings.y)
page_state().grips["bayes"] = Grip("y", panels=(1,))
show(gallery.one_observation, replace(settings, y=y))
