"""§5.3 of the set cover paper, live on any graph."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from pages.components import controls, room
from pages.components.display import chart, formulas, numbers, warn_if_stuck
from pages.components.graph_source import choose_graph
from pages.components.memory import Kept
from pages.components.progress import now_and_then, ticker
from pages.components.sheet import offer, record, stop
from pages.components.text import count
from sparsecore.baselines.paths import BASELINES
from sparsecore.experiments import scripts
from sparsecore.experiments.problems import network_problem
from sparsecore.experiments.recovery import PRIORS, Recovery, implied_values, oracle_error, recover
from sparsecore.experiments.tuning import Method, fit_from_truth
from sparsecore.figures import network as figures
from sparsecore.priors.base import Card
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR

LIVE_UP_TO_NODES = 500
kept = Kept("network", 32)

st.title("Which nodes of the network are active?")
with st.sidebar:
    graph_controls = st.container()
    support = st.slider("Active nodes, % of all", 5, 80, 25, 5, key="support", **controls.LINKED)
    rows = st.slider("Measurements, % of nodes", 10, 150, 50, 5, key="measurements", **controls.LINKED)
    noise_sd = controls.noise_sd()
    cards = controls.methods("Priors", "priors", PRIORS, ["SCP", "SS"])
    baselines = controls.methods("Baselines", "baselines", BASELINES, ["Lasso"])
    seed = controls.seed()
with graph_controls:
    graph = choose_graph(seed)
if isinstance(graph, str) or not (cards or baselines):
    stop(graph if isinstance(graph, str) else "Pick a prior or a baseline in the sidebar.")
drawing, graph_code = graph
if len(drawing.points) > LIVE_UP_TO_NODES:
    room.take_turn()

problem = network_problem(drawing.groups, seed, support=support / 100, measurements=rows / 100, noise_sd=noise_sd)
setting = (hash(drawing.groups), seed, support, rows, noise_sd)
values: dict[Card, dict[str, float]] = {}
with st.sidebar, controls.folded("Hyperparameters"):
    st.caption("Each follows the value that this problem implies, until you move it.")
    assumed_noise = replace(NOISE_VAR, label="Assumed noise variance")
    variances = {
        "slab_var": controls.following_slider(SLAB_VAR, "fit.slab_var", problem.slab_var),
        "noise_var": controls.following_slider(assumed_noise, "fit.noise_var", noise_sd**2),
    }
    for card in cards:
        st.markdown(f"**{card.title} ({card.short})**")
        implied = kept.get((setting, card), implied_values, card, problem)
        values[card] = variances | {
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

jobs: dict[Method, object] = {card: (setting, card, *values[card].values()) for card in cards}
jobs |= {each: (setting, each) for each in baselines}
run = st.empty()
if (
    n_nodes > LIVE_UP_TO_NODES
    and any(job not in kept for job in jobs.values())
    and not run.button("Run", type="primary")
):
    stop("A graph of this size takes more than a few seconds. Press Run; changing any control stops it.")
run.empty()

by_name = {each.short: each for each in jobs}
shown = by_name[
    st.segmented_control(
        "Show the recovery by", list(by_name), key="show", label_visibility="collapsed",
        default=next(iter(by_name)), required=True, **controls.LINKED,
    )
]  # fmt: skip
picture, picture_caption = st.empty(), st.empty()
progress_side, table_side = st.columns(2, gap="medium")
progress_side.subheader("How message passing gets there", anchor=False)
progress = progress_side.empty()
floor = oracle_error(problem)


def fitted(method: Method, place: Any) -> Recovery:
    """A slow fit shows its error so far in the place where its result will go."""
    if not isinstance(method, Card):
        return fit_from_truth(method, problem, ticker(place, f"Tuning {method.short}"))
    for fit in now_and_then(recover(problem, method, values[method])):
        if not fit.converged:
            chart(figures.iterations({method: fit}, floor), "Error so far", None, place)
    return fit


result = kept.get(jobs[shown], fitted, shown, picture)
figure = figures.truth_and_recovery(drawing, problem.picked, result, shown.short, shown.colour)
chart(figure, f"The true active nodes beside those that {shown.short} recovers", "graph_picture", picture)
picture_caption.caption(
    f"{shown.short} misses {count(result.missed.sum(), 'active node')} and raises "
    f"{count(result.false_alarms.sum(), 'false alarm')}, with a relative error of {result.error:.3f}; "
    "larger markers are larger coefficients."
)

fits = {method: kept.get(job, fitted, method, progress) for method, job in jobs.items()}
results = {method.short: fit for method, fit in fits.items()}
record("error", {name: fit.error for name, fit in results.items()} | {"floor": floor})
record("misses", {name: fit.missed.sum() for name, fit in results.items()})
record("false_alarms", {name: fit.false_alarms.sum() for name, fit in results.items()})
if cards:
    options = {"support": support / 100, "measurements": rows / 100, "noise_sd": noise_sd}
    source = scripts.call("experiments.network_problem", graph_code, random_state=seed, **options)
    offer(lambda: scripts.recovery(source, problem, {card: (values[card], fits[card]) for card in cards}))
chart(figures.iterations(fits, floor), "Each prior's error after each iteration", "iterations", progress)
progress_side.caption(f"Even knowing the true support leaves an error of {floor:.3f} on this draw.")
with table_side:
    st.subheader("This draw", anchor=False)
    numbers(
        {
            name: {
                "Error": f"{fit.error:.3f}",
                "Misses": f"{fit.missed.sum():,}",
                "False alarms": f"{fit.false_alarms.sum():,}",
                "Iterations": "–"
                if fit.coef_std is None
                else f"{len(fit.errors)}{'' if fit.converged else ', not converged'}",
            }
            for name, fit in results.items()
        },
        "Method",
        "table",
    )
    st.caption(
        "Error is ‖estimate − β‖ / ‖β‖. A node is found when P(on) > ½, or when a baseline keeps it. "
        "Each baseline gets the strength that comes closest to the truth. "
        "One draw can favour any method, so try other seeds."
    )
    warn_if_stuck(results)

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
    formulas(jobs)
    st.markdown(
        "The paper's eq. 9 is a bare potential, which favours groups that cover more; the form above is the "
        "generative one. Its eq. 8 needs the extra rate p₀, and a π that may pass ½, to work on a network. "
        "GCP and the MRF did not generate this problem, so their implied values are those that best "
        "predict each node's true state from its neighbours. GSS pairs up as many nodes as it can along edges."
    )
