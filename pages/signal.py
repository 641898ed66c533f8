"""§5.1 of the set cover paper, live on any structure."""

import streamlit as st

from pages.components import controls, signal_views
from pages.components.display import methods_explained
from pages.components.sheet import offer, stop
from pages.components.structure_source import structure_control
from pages.components.text import count
from sparsecore.experiments.problems import Signal
from sparsecore.experiments.structures import TEN_GROUPS
from sparsecore.experiments.tuning import METHODS, SCHEMES
from sparsecore.priors.base import Card

SCHEME_NOTES = (
    "Priors assume whole groups; baselines take their best strength.",
    "EM, or cross-validation.",
    "The paper's scheme; slower.",
)


def percent(label: str, key: str, meaning: str) -> float:
    return st.slider(f"{label}, %", 0, 100, 0, 5, key=key, help=meaning, **controls.LINKED) / 100


st.title("When do the groups help, and when do they hurt?")
with st.sidebar:
    structure = structure_control(TEN_GROUPS)
    methods = controls.methods("Methods", "methods", METHODS.values(), ["SCP", "SS", "Lasso"])
    n_rows = st.slider("Measurements, n", 5, 200, 50, 5, key="rows", **controls.LINKED)
    st.markdown("**Break the prior's assumption**")
    broken = (
        percent("Support off its groups", "stray", "This share of the active variables moves to random places."),
        percent("Wrong groups", "mislabelled", "This share of the variables swap places in the groups given."),
        st.slider("Correlation of neighbouring columns", 0.0, 0.99, 0.0, 0.01, key="correlation", **controls.LINKED),
    )
    with controls.folded("Signal and tuning"):
        n_active = st.slider("Active groups", 1, 10, 2, key="active", **controls.LINKED)
        noise_sd = controls.noise_sd()
        scheme = st.radio("Hyperparameters", SCHEMES, key="scheme", captions=SCHEME_NOTES, **controls.LINKED)
    seed = controls.seed()
if not methods:
    stop("Pick a method in the sidebar.")

signal = Signal(structure.groups, n_rows, min(n_active, len(structure.groups)), noise_sd, *broken)
bench = signal_views.Bench(structure, signal, methods, scheme, seed)
st.markdown(
    f"The signal is drawn on {signal.n_active} of {count(len(structure.groups), 'group')}: "
    f"{(bench.problem.coef != 0).sum()} of {structure.size} variables, seen through {n_rows} noisy random mixtures."
)
view = controls.view(signal_views.VIEWS, "view")
with st.container():
    signal_views.VIEWS[view](bench)
methods_explained(methods)
if any(isinstance(each, Card) for each in methods):
    offer(bench.script)
