"""One card for each prior."""

from dataclasses import replace

import streamlit as st

from pages.components import controls
from pages.components.display import chart
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.sheet import offer, record, sheet, stop
from pages.components.structure_source import fits, structure_control, variable_control
from pages.components.text import plain, stop_on_bad_input
from sparsecore.experiments import scripts
from sparsecore.experiments.gallery import portrait
from sparsecore.experiments.structures import EXAMPLE, first_that_fits
from sparsecore.figures import gallery as figures
from sparsecore.figures.factor_graph import factor_graph
from sparsecore.figures.frame import DASHES, literal
from sparsecore.figures.sweep import animated
from sparsecore.priors.base import Card
from sparsecore.priors.binary import SLAB_VAR
from sparsecore.priors.registry import CARDS, FAMILIES

BY_TITLE = {card.title: card for card in CARDS.values()}
OTHERS = {"nothing": None} | {f"y = {y}": float(y) for y in (0, 1, 2, 3, 5, 10)}
GHOST_DASHES = ("longdashdot", "dot", "dashdot")
kept, ghosts = Kept("gallery", 100), st.session_state.setdefault("ghosts", [])


def sliders(card: Card) -> dict[str, float]:
    slab = {"slab_var": controls.slider(SLAB_VAR, f"{card.key}.slab_var")} if card.prior.is_binary else {}
    return controls.card_sliders(card) | slab


with st.sidebar:
    card = BY_TITLE[
        st.selectbox("Prior", list(BY_TITLE), list(BY_TITLE).index("Horseshoe"), key="prior", **controls.LINKED)
    ]
    values = {card: sliders(card)}
    pins = st.container(horizontal=True)
    for other in controls.cards("Overlay", "overlay", CARDS.values(), most=5):
        if other != card:
            with controls.folded(other.title):
                values[other] = sliders(other)
    structure, variable, others = EXAMPLE, 0, None
    if any(each.takes_groups for each in values):
        structure = structure_control(first_that_fits(values))
        variable = variable_control("Variable shown", "variable", structure, min(1, structure.size - 1))
        others = OTHERS[st.selectbox("The other variables showed", list(OTHERS), key="others", **controls.LINKED)]
    parameters = [*card.parameters, *([SLAB_VAR] if "slab_var" in values[card] else [])]
    sweep = controls.choose_sweep(parameters, "gallery_sweep")
    seed = controls.seed()

family = next(name for name, members in FAMILIES.items() if card in members)
st.title(f"What does this prior believe? {card.title}")
status = st.empty()
tick = ticker(status, "Sampling")


def curve(shown: Card, setting: dict[str, float]) -> figures.Curve:
    prior = shown.build(structure.groups, setting)
    arguments = (prior, structure, variable, others, setting.get("slab_var", 1.0), seed)
    result = kept.get(arguments, portrait, *arguments, tick)
    name = shown.title + (f" (improper: depends on B = {result.bound:g})" if result.bound and not sweep else "")
    return figures.Curve(name, shown.colour, DASHES[list(values).index(shown)], result)


values = {each: setting for each, setting in values.items() if fits(each, structure)}
if card not in values:
    stop()
with stop_on_bad_input():
    curves = [curve(*each) for each in values.items()]
if pins.button("Pin", help="Keep this setting as a ghost curve, then move away from it."):
    setting = ", ".join(f"{each.symbol} = {values[card][each.name]:g}" for each in parameters)
    if card.takes_groups:
        setting += f"<br>variable {literal(structure.labels[variable])}, others showed {st.session_state['others']}"
    number = st.session_state["pins"] = st.session_state.get("pins", 0) + 1
    ghost = replace(curves[0], name=f"pin {number}, {card.short}: {setting}", ghost=True, dash=GHOST_DASHES[number % 3])
    ghosts[:] = [*ghosts, ghost][-len(GHOST_DASHES) :]
pins.button("Clear pins", on_click=ghosts.clear, disabled=not ghosts)

beside = structure.size <= 6
words, diagram = st.columns([3, 2], gap="medium", vertical_alignment="center") if beside else (st.container(), st)
words.markdown(f"**{family}.** {card.story}")
words.latex(card.formula)
chart(
    factor_graph(card, structure, 130 if not card.takes_groups else 220 if beside else 280),
    "The prior's factor graph",
    "factor_graph",
    diagram,
)

alt = "The densities of β and κ, the tails, the shrinkage profile and the risk"
if sweep:
    with stop_on_bad_input():
        moved = {value: curve(card, values[card] | {sweep.name: value}) for value in controls.sweep_values(sweep)}
    frames = {value: figures.card([each, *curves[1:], *ghosts]) for value, each in moved.items()}
    chart(animated(frames, sweep.symbol, values[card][sweep.name]), alt, "card_sweep")
else:
    chart(figures.card([*curves, *ghosts]), alt, "card")
status.empty()
main = curves[0].portrait
subject = f"Variable {plain(structure.labels[variable])} under this prior" if card.takes_groups else "This prior"
st.caption(
    f"{subject} turns y = 1 into {main.posterior_mean(1):.2f} and y = 10 into {main.posterior_mean(10):.2f}, at unit "
    "noise. κ = 1/(1 + z) is the share of y that is removed, and risk below 1 beats not shrinking at all."
    + (" The curves are sampled, with a band of two standard errors." if main.marginal.sampled else "")
)
if main.bound:
    st.warning(
        f"This prior is improper here. Its variances are cut off at B = {main.bound:g}, and each curve depends on it."
    )

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("**Relatives**", width="content")
    for key in card.relatives:
        st.button(CARDS[key].title, on_click=st.session_state.update, args=({"prior": CARDS[key].title},))

heading, control = st.columns(2, vertical_alignment="center")
heading.subheader("What does one observation do to it?", anchor=False)
y = control.slider("Observation, y", 0.0, 9.0, 2.5, 0.25, key="y", **controls.LINKED)
chart(figures.bayes_rule([*curves, *ghosts], y), "Prior times likelihood gives the posterior", "bayes")
zero = f", and β is exactly zero with probability {main.posterior_p_zero(y):.2f}" if main.marginal.p_zero else ""
st.caption(f"After y = {y:g} the posterior mean is {main.posterior_mean(y):.2f}{zero}.")

portraits = {each.key: drawn.portrait for each, drawn in zip(values, curves, strict=True)}
for label, at in ("1", 1), ("10", 10), ("y", y):
    record(f"mean_at_{label}", {key: each.posterior_mean(at) for key, each in portraits.items()})
record("zero_at_y", {key: each.posterior_p_zero(y) for key, each in portraits.items()})
for at in 0, 3, 8:
    record(f"risk_at_{at}", {key: each.risk(at) for key, each in portraits.items()})
sheet().left_behind += ["pinned curves"] * bool(ghosts)
offer(
    lambda: scripts.profiles(
        {each: (each.build(structure.groups, at), at.get("slab_var", 1.0)) for each, at in values.items()},
        *(structure.groups, variable, others, seed),
        {key: [each.posterior_mean(1), each.posterior_mean(10)] for key, each in portraits.items()},
    )
)
