"""Figures 7 to 9 of the set cover paper, live on any structure."""

from dataclasses import replace

import streamlit as st

from pages.controls import linked, priors, structures
from pages.controls.contours import clickable_contours
from pages.shell.showing import show
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import ALPHA, BOUND, A, B, D
from sparsecore.priors.registry import CARDS
from sparsecore.views import section4
from sparsecore.views.host import NothingToShow
from sparsecore.views.wording import symbol

HELD = [0, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
Y_MAX = [2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100]
ROLES = ("Across the contours", "Up the contours", "Whose κ is predicted")
START = section4.Settings()


def variant(label: str, key: str, usual: Card, *others: str) -> Card:
    options = {"max": usual} | {name: CARDS[f"{usual.key}-{name}"] for name in others}
    return linked.choice(label, key, options, control=linked.radio, horizontal=True)


st.title("What does each prior do when groups overlap?")
with st.sidebar:
    structure = structures.structure_control(START.structure)
    if structure.size < 3:
        raise NothingToShow("These panels need at least three variables; choose another structure.")
    values = priors.sliders([A, B, D, ALPHA])
    values["y_max"] = linked.ladder("Largest observation, y", "y_max", Y_MAX, START.y_max)
    with linked.folded("Variables"):
        roles = enumerate(zip(ROLES, structure.overlap_triple, strict=True), 1)
        variables = tuple(structures.variable_control(role, f"variable{n}", structure, at) for n, (role, at) in roles)
    if len(set(variables)) < 3:
        raise NothingToShow("Choose three different variables in the sidebar.")
    with linked.folded("Held observations"):
        st.caption("While one observation moves along a profile, the others stay at these values.")
        labels = {i: f"Observation {symbol('y', structure.labels[i])}" for i in variables}
        y = {i: linked.ladder(labels[i], f"y{n}", HELD, 1) for n, i in enumerate(variables, 1)}
        rest = linked.ladder("All the others", "y_rest", HELD, 1) if structure.size > 3 else 1
    with linked.folded("Point on the contours"):
        for key, i in zip(("kappa1", "kappa2"), variables, strict=False):
            label = f"Shrinkage {symbol('κ', structure.labels[i])}"
            values[key] = linked.slider(label, 0.05, 0.95, getattr(START, key), 0.05, key=key)
    with linked.folded("Variants and sampling"):
        scp = variant("SCP combines rates by", "scp", START.scp, "min")
        gcp = variant("GCP combines variances by", "gcp", START.gcp, "sum", "product")
        values["bound"], seed = priors.slider(BOUND), linked.seed()
    sweep = priors.choose_sweep((A, B, D, ALPHA, BOUND), "sweep")

held = tuple(y.get(i, rest) for i in range(structure.size))
settings = section4.Settings(structure, variables, held, scp, gcp, seed, sweep, difference=False, **values)
show(section4.introduction, settings)
status = st.empty()
with linked.beside_heading(settings.first_question, (2, 1), "bottom"):
    difference = linked.toggle(f"Difference from {symbol('κ', settings.names[0])} = ½", key="difference")
show(section4.panels, replace(settings, difference=difference), status, {"explain_away": clickable_contours})
