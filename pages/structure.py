"""Choose or draw a group structure, and see what each prior makes of it."""

from dataclasses import replace

import numpy as np
import streamlit as st

from pages.components import controls
from pages.components import structure_editor as editor
from pages.components.display import chart, numbers
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.sheet import offer, record, stop
from pages.components.structure_source import fits, link_parameters, structure_control
from pages.components.text import count, plain, share, stop_on_bad_input
from sparsecore.experiments import scripts
from sparsecore.experiments.gallery import draw_shades
from sparsecore.experiments.structures import PRESETS
from sparsecore.experiments.supports import N_SIZE_DRAWS, Expectation, expectation
from sparsecore.figures import structure as figures
from sparsecore.figures.factor_graph import factor_graph
from sparsecore.groups.cover import greedy_cover, smallest_cover
from sparsecore.priors.base import Card, Prior
from sparsecore.priors.binary import BinaryPrior, rate_parameter
from sparsecore.priors.registry import CARDS

N_DRAWS = 12
# With most variables on by default, what the group counting prior removes is plain to see.
SHOWN = [replace(card, starts={"p_on": 0.95}) if key == "group-counting" else card for key, card in CARDS.items()]
kept = Kept("structure", 60)

with st.sidebar:
    structure = structure_control(PRESETS["Overlapping chain"], editable_here=True)
    editor.typing_controls(structure)
    cards = controls.cards("Priors", "compared", SHOWN, ["spike-slab", "set-cover", "group-counting", "markov-field"])
    priors: dict[Card, Prior] = {}
    for card in cards:
        solved = [rate_parameter(card.prior).name] if card.prior.is_binary else []
        values: dict[str, float] = {}
        if len(card.parameters) > len(solved):
            with controls.folded(card.title):
                values = controls.card_sliders(card, "structure.", skip=solved)
        if fits(card, structure):
            priors[card] = card.build(structure.groups, values)
    seed = controls.seed()

st.title("What does each prior expect on your groups?")
st.markdown("Click variables to select them, then edit the groups with the selection or price it as a support.")
picture = st.container()
selected = editor.selection_control(structure)
editor.editing_controls(structure, selected)
best, greedy = (method(structure.matching.groups, selected) for method in (smallest_cover, greedy_cover))
with picture:
    editor.clickable_picture(structure, figures.picture(structure, selected, best.groups, CARDS["set-cover"].colour))
    listed = [plain(", ".join(structure.group_names[g] for g in each.groups)) for each in (best, greedy)]
    alone = len(structure.group_names) - len(structure.groups)
    st.caption(
        (
            f"The {'smallest' if best.proven else 'best found'} set cover of the selection, in blue, has "
            f"{count(len(best.groups), 'group')} ({listed[0]}); the greedy one has {len(greedy.groups)} ({listed[1]})."
            if selected
            else "Nothing is selected, and the empty support needs no group to cover it."
        )
        + (f" Each variable in no group ({alone} here) counts as a group of its own." if alone else "")
    )
record("cover", {"smallest": len(best.groups), "greedy": len(greedy.groups)})
if not priors:
    stop("Choose at least one prior that fits this structure in the sidebar.")

heading, control = st.columns(2, vertical_alignment="center")
heading.subheader("Draws from each prior", anchor=False)
most, start = max(structure.size - 1, 2), -(-structure.size // 3)
label = "I expect about this many relevant variables, k"
k = control.slider(label, 1, most, start, key=f"k.{structure.variables_code}", **controls.LINKED)
status = st.empty()
tick = ticker(status, "Working out each prior")
expected: dict[Card, Expectation] = {}
with stop_on_bad_input():
    for card, prior in priors.items():
        if isinstance(prior, BinaryPrior):
            expected[card] = kept.get((prior, structure, k, seed), expectation, prior, structure, k, seed, tick)
    tuned = priors | {card: each.supports.prior for card, each in expected.items()}
    drawn = {
        card: kept.get((prior, structure, seed), draw_shades, prior, structure, N_DRAWS, seed, tick)
        for card, prior in tuned.items()
    }
notes = {
    card: ("" if card in expected else ", continuous") + (f"<br>depends on bound {bound:g}" if bound else "")
    for card, (_, bound) in drawn.items()
}
figure = figures.draws(structure, {card: shades for card, (shades, _) in drawn.items()}, notes)
chart(figure, "Supports drawn from each prior, side by side", "draws", status)
shares = ", ".join(f"{share(each.unions)} ({card.short})" for card, each in expected.items())
st.caption(
    "Each row or tile is one draw, coloured where a variable is on, or by β²/(1 + β²) for a continuous prior. "
    + (f"Of draws neither empty nor full, these are unions of groups: {shares}." if shares else "")
)

if expected:
    support = np.isin(np.arange(structure.size), selected)
    rows = {}
    for card, each in expected.items():
        with stop_on_bad_input():
            cost, size = each.supports.cost_in_bits(support), each.supports.expected_size
        for name, value in ("cost", cost), ("size", size), ("unions", each.unions), ("complements", each.complements):
            record(name, {card.short: value})
        about = "" if each.supports.before_data.exact else "about "
        rows[card.short] = {
            f"Rate that gives k = {k:g}": f"{rate_parameter(card.prior).symbol} = {each.rate:.3g}",
            "Expected size": f"{about}{size:.1f}" + (", its nearest" if abs(size - k) > 0.1 * k else ""),
            "Union of groups": share(each.unions),
            "Complement of a union": share(each.complements),
            "Cost of the selection": "impossible" if np.isinf(cost) else f"{about}{cost:.1f} bits",
        }
    exact = {card.short: each.supports for card, each in expected.items() if each.supports.before_data.exact}
    sizes = {name: each.expected_size for name, each in exact.items()}
    if exact:
        offer(
            lambda: scripts.expected_sizes(
                {name: each.prior for name, each in exact.items()}, structure.matching.groups, sizes
            )
        )
    record("empty", {card.short: each.size_distribution[0] for card, each in expected.items()})
    st.subheader("Rates and costs", anchor=False)
    numbers(rows, "Prior", "table")
    st.caption(
        "The cost is −log₂ of the selection's prior probability, so lower is likelier. At ρ = 1 the set cover "
        "prior rules out all but unions of groups. The smallest cover (eq. 10) is the mode under the paper's "
        "bare potential."
    )

    st.subheader("How large is the support?", anchor=False)
    distributions = {card: each.size_distribution for card, each in expected.items()}
    chart(figures.support_sizes(distributions, k), "The prior distribution of the support's size", "sizes")
    empty = ", ".join(f"{each[0]:.0%} ({card.short})" for card, each in distributions.items())
    st.caption(f"From {N_SIZE_DRAWS:,} draws each; the chance that nothing is on is {empty}.")

heading, control = st.columns(2, vertical_alignment="center")
heading.subheader("Factor graph", anchor=False)
by_title = {card.title: card for card in sorted(priors, key=lambda card: not card.takes_groups)}
graphed = by_title[
    control.selectbox("Factor graph of", list(by_title), label_visibility="collapsed", key="graphed", **controls.LINKED)
]
chart(factor_graph(graphed, structure, 320), "The factor graph of the chosen prior", "factor_graph")
st.caption("Circles are unknowns and squares are the factors that join them; hover for what each is.")
with st.container(horizontal=True):
    st.page_link(
        "pages/section4.py", label="**Section 4 on this structure →**", query_params=link_parameters(structure)
    )
    st.page_link(
        "pages/explaining_away.py", label="**Explaining away on it →**", query_params=link_parameters(structure)
    )
