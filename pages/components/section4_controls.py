"""The sidebar of the Section 4 page."""

from dataclasses import dataclass

import streamlit as st

from pages.components import controls
from pages.components.structure_source import structure_control, variable_control
from pages.components.text import kappa, symbol
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.priors.base import Card, Parameter
from sparsecore.priors.continuous import ALPHA, BOUND, A, B, D
from sparsecore.priors.registry import CARDS

HELD = [0, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
Y_MAX = [2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100]
ROLES = ("Across the contours", "Up the contours", "Whose κ is predicted")


@dataclass(frozen=True)
class Settings:
    structure: Structure
    variables: tuple[int, ...]
    cards: tuple[Card, ...]
    values: dict[str, float]
    held: tuple[float, ...]
    y_max: float
    picked: tuple[float, float]
    sweep: Parameter | None
    seed: int


def _variant(label: str, key: str, base: str, options: list[str]) -> Card:
    choice = st.radio(label, options, key=key, horizontal=True, **controls.LINKED)
    return CARDS[base if choice == "max" else f"{base}-{choice}"]


def read_settings() -> Settings | str:
    """The settings, or a sentence on what to change."""
    structure = structure_control(EXAMPLE)
    if structure.size < 3:
        return "These panels need at least three variables; choose another structure."
    values = {parameter.name: controls.slider(parameter) for parameter in (A, B, D, ALPHA)}
    y_max = controls.ladder("Largest observation, y", "y_max", Y_MAX, 10)
    with controls.folded("Variables"):
        variables = tuple(
            variable_control(role, f"variable{n}", structure, start)
            for n, (role, start) in enumerate(zip(ROLES, structure.telling_three, strict=True), 1)
        )
    if len(set(variables)) < 3:
        return "Choose three different variables in the sidebar."
    names = [structure.labels[i] for i in variables]
    with controls.folded("Held observations"):
        st.caption("While one observation moves along a profile, the others stay at these values.")
        chosen = {
            i: controls.ladder(f"Observation {symbol('y', structure.labels[i])}", f"y{n}", HELD, 1)
            for n, i in enumerate(variables, 1)
        }
        rest = controls.ladder("All the others", "y_rest", HELD, 1) if structure.size > 3 else 1
    with controls.folded("Point on the contours"):
        first, second = (
            st.slider(f"Shrinkage {kappa(name)}", 0.05, 0.95, start, 0.05, key=f"kappa{n}", **controls.LINKED)
            for n, (name, start) in enumerate(zip(names, (0.1, 0.8), strict=False), 1)
        )
    with controls.folded("Variants and sampling"):
        cards = (
            _variant("SCP combines rates by", "scp", "continuous-set-cover", ["max", "min"]),
            _variant("GCP combines variances by", "gcp", "continuous-group-counting", ["max", "sum", "product"]),
            CARDS["continuous-markov-field"],
            CARDS["generalised-beta"],
        )
        values["bound"] = controls.slider(BOUND)
        seed = controls.seed()
    sweep = controls.choose_sweep((A, B, D, ALPHA, BOUND), "sweep")
    held = tuple(chosen.get(i, rest) for i in range(structure.size))
    return Settings(structure, variables, cards, values, held, y_max, (first, second), sweep, seed)


def pick_clicked_point() -> None:
    """Streamlit keeps each past chart's callback, and one written in the page would keep that run's arrays."""
    if points := st.session_state["explain_away"].selection.points:
        st.session_state["kappa1"], st.session_state["kappa2"] = (round(points[0][axis], 2) for axis in "xy")
