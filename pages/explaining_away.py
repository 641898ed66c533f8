"""The bridge from Section 4's continuous priors to the binary ones that the recovery pages use."""

import numpy as np
import streamlit as st

from pages.components import controls
from pages.components.display import chart, formulas
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.sheet import offer, record, stop
from pages.components.structure_source import fits, structure_control, variable_control
from pages.components.text import plain, stop_on_bad_input, symbol
from sparsecore.experiments import scripts
from sparsecore.experiments.structures import EXAMPLE
from sparsecore.experiments.supports import Beliefs, beliefs, rival_groups, supports_on
from sparsecore.figures import structure as figures
from sparsecore.figures.sweep import animated
from sparsecore.priors.base import Card
from sparsecore.priors.binary import SLAB_VAR
from sparsecore.priors.registry import BINARY

ALONG = np.arange(0, 6.01, 0.25)
kept = Kept("explaining away", 1500)

with st.sidebar:
    structure = structure_control(EXAMPLE)
    labels, three = structure.labels, structure.telling_three
    moved = list(labels)
    if structure.size > 6:
        start = [labels[i] for i in three]
        moved = st.multiselect("Observations to move", labels, start, key=f"moved.{structure.code}", **controls.LINKED)
    sliders = st.container()
    y = np.full(
        structure.size,
        0.0
        if len(moved) == structure.size
        else st.slider("All other observations", 0.0, 6.0, 0.0, 0.25, key="rest", **controls.LINKED),
    )
    for i in sorted(map(labels.index, moved)):
        y[i] = sliders.slider(
            f"Observation {symbol('y', labels[i])}", 0.0, 6.0, 4.0 if three[1:2] == (i,) else 0.0, 0.25,
            key=f"y{i + 1}.{structure.code}", **controls.LINKED,
        )  # fmt: skip
    cards = controls.cards("Priors", "binary", BINARY, ["set-cover", "group-counting", "markov-field"])
    with controls.folded("Hyperparameters"):
        slab_var = controls.slider(SLAB_VAR)
        values = {}
        for card in cards:
            st.markdown(f"**{card.title}**")
            values[card] = controls.card_sliders(card, "direct.") | {"slab_var": slab_var}
        seed = controls.seed()
    sweep = controls.choose_sweep(
        [SLAB_VAR, *{each.name: each for card in cards for each in card.parameters}.values()], "direct_sweep"
    )

st.title("Can one group explain another away?")
st.markdown(
    "Each variable is observed once with unit noise, under the on/off priors that the recovery pages use. "
    "A large observation that two groups share needs only one of them: give one group more evidence, "
    "and watch the other."
)
cards = [card for card in cards if fits(card, structure)]
if not cards:
    stop("Choose at least one prior in the sidebar.")
large = np.flatnonzero(y >= 2).tolist()
chart(figures.picture(structure, large), "The groups, with variables observed at 2 or more filled", "groups_picture")
status = st.empty()
tick = ticker(status, "Summing over every state")


def given(card: Card, observed: np.ndarray, swept: dict[str, float]) -> Beliefs:
    setting = values[card] | swept
    key = (card.build(structure.groups, setting), structure, setting["slab_var"], seed)
    tick()
    return kept.get((key, observed.tobytes()), lambda: beliefs(supports_on(*key), observed))


with stop_on_bad_input():
    now = {card: given(card, y, {}) for card in cards}
    alt = "The posterior probability of each group and each variable, under each prior"
    if sweep:
        frames = {
            value: figures.probabilities(structure, {card: given(card, y, {sweep.name: value}) for card in cards})
            for value in controls.sweep_values(sweep)
        }
        current = next(each[sweep.name] for each in values.values() if sweep.name in each)
        chart(animated(frames, sweep.symbol, current), alt, "probabilities_sweep")
    else:
        chart(figures.probabilities(structure, now), alt, "probabilities")
for kind in "group", "variable":
    for card, each in now.items():
        record(kind, {f"{number}.{card.short}": on for number, on in enumerate(getattr(each, f"{kind}s"), 1)})
if exact := {card: each.variables for card, each in now.items() if each.exact}:
    priors = {card.short: card.build(structure.groups, values[card]) for card in exact}
    offer(
        lambda: scripts.beliefs(
            priors, structure.matching.groups, y, slab_var, dict(zip(priors, exact.values(), strict=True))
        )
    )
sampled = [card.short for card, each in now.items() if not each.exact]
st.caption(
    (
        f"These groups are too densely looped to sum exactly, so {' and '.join(sampled)} use sampling. "
        if sampled
        else "These probabilities are exact. "
    )
    + "Variables observed at 2 or more are filled. Under GCP and the MRF a group is on whenever any member is."
)

if grouped := [card for card in cards if card.takes_groups]:
    heading, control = st.columns([3, 1], vertical_alignment="bottom")
    heading.subheader("As one observation grows", anchor=False)
    with control:
        variable = variable_control("The one that grows", "grows", structure, three[0])
    own, rival = rival_groups(structure, variable, y)
    names = structure.group_names
    panels = {f"{names[own]}, which holds it": own} | (
        {} if rival is None else {f"{names[rival]}, which only overlaps {names[own]}": rival}
    )
    path = [np.where(np.arange(structure.size) == variable, each, y) for each in ALONG]
    with stop_on_bad_input():
        curves = {card: [given(card, each, {}) for each in path] for card in grouped}
    figure = figures.competition(ALONG, y[variable], labels[variable], panels, curves)
    chart(figure, "Two groups' probabilities as one observation grows", "competition")
    if rival is None:
        st.caption(
            "To explain a group away, a variable must be outside it but in a group that overlaps it. This one is not."
        )
    else:
        moves = ", ".join(
            f"from {each[0].groups[rival]:.2f} to {each[-1].groups[rival]:.2f} ({card.short})"
            for card, each in curves.items()
        )
        st.caption(
            f"As {symbol('y', labels[variable])} goes from 0 to 6, "
            f"the probability of {plain(names[rival])} goes {moves}; a fall is explaining away."
        )
status.empty()

with st.expander("Formulas, and the link to Section 4"):
    formulas(cards)
    st.markdown(
        "Here u = 1 switches a group *on*. In Section 4's continuous set cover prior u is a rate, and a large one "
        "switches it *off*, so there it is a shrunken shared variable that one group explains for both."
    )
