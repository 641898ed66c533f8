"""§5.2 of the set cover paper, one measurement at a time."""

import streamlit as st

from pages.components import controls
from pages.components.display import chart, warn_if_stuck
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.sheet import offer, record
from sparsecore.experiments import scripts
from sparsecore.experiments.recovery import PRIORS, implied_values
from sparsecore.experiments.sequential import FIRST, LAST, POOL, Design, pool_problem
from sparsecore.figures import scores
from sparsecore.figures import signal as figures
from sparsecore.figures.sweep import animated
from sparsecore.reproduce.results import read_results


def take_one() -> None:
    st.session_state["measured"] += 1


st.title("Which measurement should you take next?")
with st.sidebar:
    by_title = {f"{card.title} ({card.short})": card for card in PRIORS}
    card = by_title[st.selectbox("Prior", list(by_title), key="designer", **controls.LINKED)]
    play = st.toggle("Play them all", key="play", **controls.LINKED)
    n_rows = st.slider("Measurements so far, n", FIRST, LAST, 60, key="measured", disabled=play, **controls.LINKED)
    st.button(
        "Take one measurement", type="primary", on_click=take_one, disabled=play or n_rows == LAST, width="stretch"
    )
    seed = controls.seed()
st.markdown(
    f"Both designs start from the same {FIRST} measurements and choose more from a pool of {POOL:,}. The sequential "
    "one takes the measurement whose result the posterior can least predict; the other takes any."
)

place, pool = st.empty(), pool_problem(seed)
kept, tick = Kept("designs", 12), ticker(place, "Measuring")
values = kept.get((card, seed), implied_values, card, pool)
sequential, random = (
    Design(pool, card, values, each).extend(kept.get((card, seed, each), list), LAST if play else n_rows, tick)
    for each in (True, False)
)
alt = "Estimates with intervals under sequential and random design, and their errors so far"
if play:
    frames = {FIRST + k: figures.designs(card, sequential[: k + 1], random[: k + 1]) for k in range(len(random))}
    chart(animated(frames, "n", FIRST), alt, "played", place)
else:
    chart(figures.designs(card, sequential, random), alt, "designs", place)
ours, theirs = sequential[-1], random[-1]
errors = {"sequential": ours.fit.error, "random": theirs.fit.error}
record("error", errors)
offer(lambda: scripts.design(pool, card, values, FIRST, len(ours.rows), seed, errors.values()))
st.caption(
    f"At n = {len(ours.rows)}, the intervals of the active variables average {ours.fit.width:.2f} wide under "
    f"sequential design and {theirs.fit.width:.2f} under random. The most doubtful measurement left has "
    f"xᵀVx = {ours.next_doubt:.2f}, against {ours.typical_doubt:.2f} for a typical one."
)
warn_if_stuck({"sequential design": ours.fit, "random design": theirs.fit})

st.subheader("One draw can go either way. What about many?", anchor=False)
shipped = read_results(only="figure11")["figure11"]
chart(scores.curves(shipped.scores, "relative error"), "Mean error against measurements, over many draws", "figure11")
final = shipped.scores.query(f"n == {LAST} and method == 'SCP'").groupby("setting")["score"].mean()
st.caption(
    f"Over {shipped.n_runs} draws, SCP ends at {final['sequential']:.3f} with sequential design and "
    f"{final['random']:.3f} with random. These results were written by `{shipped.command}`."
)
with st.expander("Formula"):
    st.latex(r"x_{\text{next}} = \arg\max_{x \in \text{pool}} x^\top V x, \qquad V = \mathrm{Cov}[\beta \mid y]")
    st.markdown(
        "V is EP's approximation. The choice never looks at a result before it is measured. The signal is §5.1's, "
        "and the prior gets the hyperparameters that it implies."
    )
