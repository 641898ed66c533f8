"""Figures 7 to 9 of the set cover paper, live on any structure."""

from pages.controls import linked, priors, sliders, structures
from pages.shell.showing import show
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import ALPHA, BOUND, A, B, D
from sparsecore.views import section4
from sparsecore.views.host import NothingToShow
from sparsecore.views.sliders import Grip
from sparsecore.views.wording import symbol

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
    values = priors.sliders([A, B, D, ALPHA], card=START.scp)
    values["y_max"] = sliders.magnitude("Largest observation, y", "y_max", 2, 100, START.y_max)
    with linked.folded("Variables"):
        roles = enumerate(zip(ROLES, structure.overlap_triple, strict=True), 1)
        variables = tuple(structures.variable_control(role, f"variable{n}", structure, at) for n, (role, at) in roles)
    if len(set(variables)) < 3:
        raise NothingToShow("Choose three different variables in the sidebar.")
    with linked.folded("Held observations"):
        st.caption("While one observation moves along a profile, the others stay at these values.")
        labels = {i: f"Observation {symbol('y', structure.labels[i], str)}" for i in variables}
        y = {i: sliders.magnitude(labels[i], f"y{n}", 0, 100, 1) for n, i in enumerate(variables, 1)}
        rest = sliders.magnitude("All the others", "y_rest", 0, 100, 1) if structure.size > 3 else 1
    difference = linked.toggle(
        f"Contours less their value at {symbol('κ', structure.labels[variables[0]])} = ½", key="difference"
    )
    with linked.folded("Point on the contours"):
        for key, i in zip(("kappa1", "kappa2"), variables, strict=False):
            label = f"Shrinkage {symbol('κ', structure.labels[i], str)}"
            values[key] = sliders.number(label, key, 0.05, 0.95, getattr(START, key))
    with linked.folded("Variants and sampling"):
        scp = variant("SCP combines rates by", "scp", START.scp, "min")
        gcp = variant("GCP combines variances by", "gcp", START.gcp, "sum", "product")
        values["bound"], seed = priors.slider(BOUND), linked.seed()

held = tuple(y.get(i, rest) for i in range(structure.size))
settings = section4.Settings(structure, variables, held, scp, gcp, seed, difference=difference, **values)
page_state().grips["explain_away"] = Grip("kappa1", "kappa2", panels=(0, 1, 2, 3))
show(section4.introduction, settings)
show(section4.panels, settings)
