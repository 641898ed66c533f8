"""§5.2 of the set cover paper, one measurement at a time."""

import streamlit as st

from pages.controls import linked
from pages.shell.showing import show
from sparsecore.experiments.recovery import PRIORS
from sparsecore.experiments.sequential import FIRST, LAST
from sparsecore.views import design


def take_one() -> None:
    st.session_state["measured"] += 1


st.title("Which measurement should you take next?")
with st.sidebar:
    card = linked.choice("Prior", "designer", {f"{card.title} ({card.short})": card for card in PRIORS})
    play = linked.toggle("Play them all", key="play")
    n_rows = linked.slider("Measurements so far, n", FIRST, LAST, design.Settings.n_rows, key="measured", disabled=play)
    is_done = play or n_rows == LAST
    st.button("Take one measurement", type="primary", on_click=take_one, disabled=is_done, width="stretch")
    settings = design.Settings(card, n_rows, play, linked.seed())
show(design.one_draw, settings)
show(design.many_draws, settings)
