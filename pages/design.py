"""§5.2 of the set cover paper, one measurement at a time."""

from pages.controls import linked, sliders
from pages.shell import belief, layout
from pages.shell.showing import show
from pages.shell.surface import st
from sparsecore.experiments.recovery import PRIORS
from sparsecore.experiments.sequential import FIRST, LAST
from sparsecore.experiments.structures import TEN_GROUPS
from sparsecore.views import design
from sparsecore.views.sliders import Slider

MEASURED = Slider("measured", "Measurements so far, n", FIRST, LAST, design.Settings.n_rows, is_whole=True)


def take_one() -> None:
    """It reads the link, since a second click can come before the page has disabled the button."""
    sliders.put(MEASURED, min((MEASURED.checked(st.query_params.get(MEASURED.key)) or MEASURED.start) + 1, LAST))


layout.ask("Which measurement should you take next?")
with layout.controls():
    by_hand = st.container()
    play = linked.toggle("Play them all", key="play")
    with by_hand, layout.idle_unless(not play):
        n_rows = sliders.draw(MEASURED)
        st.button("Take one measurement", type="primary", on_click=take_one, disabled=n_rows == LAST, width="stretch")
    spellings = {card.title: f"{card.title} ({card.short})" for card in PRIORS}
    card = linked.choice("Prior", "designer", {card.title: card for card in PRIORS}, in_link=spellings)
    settings = design.Settings(card, n_rows, play, linked.seed(), belief.in_force([card], TEN_GROUPS))
layout.lead_with("played" if play else "designs")
show(design.one_draw, settings)
show(design.many_draws, settings)
