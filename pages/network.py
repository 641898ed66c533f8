"""§5.3 of the set cover paper, live on any graph."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.components import controls
from pages.components.display import chart, formulas, numbers
from pages.components.graph_source import choose_graph
from pages.components.progress import Kept, now_and_then, ticker
from pages.components.text import count
from sparsecore.experiments.problems import network_problem
from sparsecore.experiments.recovery import Recovery, implied_values, oracle_error, recover, recover_by_lasso
from sparsecore.figures import network as figures
from sparsecore.figures.frame import LASSO
from sparsecore.priors.base import Card
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR
from sparsecore.priors.registry import CARDS

PRIORS = {CARDS[key].short: CARDS[key] for key in ("set-cover", "group-counting", "markov-field", "spike-slab")}
LIVE_UP_TO_NODES = 500
kept = Kept("network", 32)

st.title("Which nodes of the network are active?")
with st.sidebar:
    graph_controls = st.container()
    support = st.slider("Active nodes, % of all", 5, 80, 25, 5, key="support", **controls.LINKED)
    rows = st.slider("Measurements, % of nodes", 10, 150, 50, 5, key="measurements", **controls.LINKED)
    noise_sd = controls.ladder("Noise, σ", "noise", [0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10], 1)
    chosen = st.pills(
        "Priors",
        list(PRIORS),
        selection_mode="multi",
        default=["SCP", "SS"],
        key="priors",
        help=", ".join(f"{short}: {card.title.lower()}" for short, card in PRIORS.items()),
        **controls.LINKED,
    )
    seed = controls.seed()
with graph_controls:
    drawing = choose_graph(seed)
if isinstance(drawing, str):
    st.info(drawing)
    st.stop()

problem = network_problem(drawing.groups, seed, support=support / 100, measurements=rows / 100, noise_sd=noise_sd)
setting = (hash(drawing.groups), seed, support, rows, noise_sd)
cards = [card for short, card in PRIORS.items() if short in chosen]
values: dict[Card, dict[str, float]] = {}
with st.sidebar.expander("Hyperparameters"):
    st.caption("Each follows the value that this problem implies, until you move it.")
    variances = (
        controls.following_slider(SLAB_VAR, "fit.slab_var", 1.0),
        controls.following_slider(replace(NOISE_VAR, label="Assumed noise variance"), "fit.noise_var", noise_sd**2),
    )
    for card in cards:
        st.markdown(f"**{card.title} ({card.short})**")
        implied = kept.get((setting, card), implied_values, card, problem)
        values[card] = {
            each.name: controls.following_slider(each, f"fit.{card.key}.{each.name}", implied[each.name])
            for each in card.parameters
        }
    st.button("Back to the implied values", on_click=controls.follow_again, args=("fit.",))

n_rows, n_nodes = problem.X.shape
st.markdown(
    f"Picking {count(len(problem.picked), 'edge')} of {len(drawing.edges):,} at random switches on "
    f"{(problem.coef != 0).sum():,} of the {n_nodes:,} nodes. Each method sees only {n_rows:,} noisy random "
    "mixtures of all the nodes' values."
)

jobs = {card: (setting, card, *values[card].values(), *variances) for card in cards}
unfinished = any(job not in kept for job in [*jobs.values(), (setting, "lasso")])
run = st.empty()
if unfinished and n_nodes > LIVE_UP_TO_NODES and not run.button("Run", type="primary"):
    st.info("A graph of this size takes more than a few seconds. Press Run; changing any control stops it.")
    st.stop()
run.empty()

shown = st.segmented_control(
    "Show the recovery by", [*(card.short for card in cards), "Lasso"], key="show", label_visibility="collapsed",
    default=cards[0].short if cards else "Lasso", required=True, **controls.LINKED,
)  # fmt: skip
picture, picture_caption = st.empty(), st.empty()
progress_side, table_side = st.columns(2, gap="medium")
progress_side.subheader("How message passing gets there", anchor=False)
progress = progress_side.empty()

floor = oracle_error(problem)
fits: dict[Card, Recovery] = {}
for card, job in jobs.items():
    if job not in kept:
        for fit in now_and_then(recover(problem, card, values[card], *variances)):
            fits[card] = fit
            step = len(fits[card].errors)
            # With no finished picture yet, the live curve takes its place at the top of the page.
            if n_nodes > LIVE_UP_TO_NODES or not fits[card].converged:
                place = picture if n_nodes > LIVE_UP_TO_NODES else progress
                chart(figures.iterations(fits, None, floor), "Error so far", f"live:{card.key}:{step}", place)
                picture_caption.caption(f"Fitting {card.short}: iteration {step}, error {fits[card].error:.3f}.")
        kept[job] = fits[card]
    fits[card] = kept[job]
lasso = kept.get((setting, "lasso"), recover_by_lasso, problem, ticker(picture_caption, "Cross-validating the Lasso"))

results = {card.short: fit for card, fit in fits.items()} | {"Lasso": lasso}
result = results[shown]
figure = figures.truth_and_recovery(
    drawing, problem.picked, result, shown, PRIORS[shown].colour if shown in PRIORS else LASSO
)
chart(figure, f"The true active nodes beside those that {shown} recovers", "graph_picture", picture)
picture_caption.caption(
    f"{shown} misses {count(result.missed.sum(), 'active node')} and raises "
    f"{count(result.false_alarms.sum(), 'false alarm')}, with a relative error of {result.error:.3f}"
    f"{'' if result is lasso else f' against {lasso.error:.3f} for the Lasso'}; larger markers are larger coefficients."
)

chart(
    figures.iterations(fits, lasso, floor),
    "Each prior's error after each iteration",
    "iterations",
    progress,
)
progress_side.caption(f"Even knowing the true support leaves an error of {floor:.3f} on this draw.")
with table_side:
    st.subheader("This draw", anchor=False)
    numbers(
        {
            name: {
                "Error": f"{fit.error:.3f}",
                "Misses": f"{fit.missed.sum():,}",
                "False alarms": f"{fit.false_alarms.sum():,}",
                "Iterations": "–" if fit is lasso else f"{len(fit.errors)}{'' if fit.converged else ', not converged'}",
            }
            for name, fit in results.items()
        },
        "Method",
    )
    st.caption(
        "Error is ‖estimate − β‖ / ‖β‖. A node is found when P(on) > ½, or when the Lasso keeps it. "
        "One draw can favour any method, so try other seeds."
    )
    if stuck := [name for name, fit in results.items() if not fit.converged]:
        st.warning(f"The fit did not converge for {' and '.join(stuck)}, so that answer is only its last iterate.")

if by_edge := {name: fit.group_inclusion for name, fit in results.items() if fit.group_inclusion is not None}:
    with st.expander("Edge probabilities"):
        st.caption(
            "For SCP, the probability that the edge itself was picked. GCP and the MRF select no edges, so "
            "theirs is the probability that either end is on."
        )
        table = pd.DataFrame({"Edge": drawing.groups.names, "Truly picked": False, **by_edge})
        table.loc[problem.picked, "Truly picked"] = True
        bars = {name: st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f") for name in by_edge}
        st.dataframe(table.sort_values(next(iter(by_edge)), ascending=False), hide_index=True, column_config=bars)
with st.expander("Formulas, and where they differ from the paper"):
    formulas(PRIORS.values())
    st.markdown(
        "The paper's eq. 9 is a bare potential, which favours groups that cover more; the form above is the "
        "generative one. Its eq. 8 needs the extra rate p₀, and a π that may pass ½, to work on a network. "
        "GCP and the MRF did not generate this problem, so their implied values are those that best "
        "predict each node's true state from its neighbours."
    )
