"""§5.4 of the set cover paper, live on any scene."""

from collections.abc import Callable

import streamlit as st

from pages.components import controls, room
from pages.components.display import chart, methods_explained, numbers, warn_if_stuck
from pages.components.memory import Kept
from pages.components.progress import every, ticker
from pages.components.scene_source import choose_scene
from pages.components.sheet import offer, record, stop
from pages.components.text import stop_on_bad_input
from sparsecore.experiments import scripts
from sparsecore.experiments.background import (
    FEWEST_ROWS,
    MOST_ROWS,
    NOISE_SD,
    STILL_WITHIN,
    foreground_problem,
    until_still,
)
from sparsecore.experiments.recovery import Recovery, implied_values
from sparsecore.experiments.tuning import METHODS
from sparsecore.figures import images as figures
from sparsecore.imaging.foreground import THRESHOLD, foreground
from sparsecore.priors.base import Card

STRUCTURES = {"MRF": "four neighbours", "GSS": "disjoint 3×3 patches", "SS": "no groups", "Lasso": "no groups"}

st.title("How few measurements can find what moved?")
with st.sidebar:
    scene_controls = st.container()
    n_rows = st.slider("Measurements, n", FEWEST_ROWS, MOST_ROWS, 900, 50, key="sums", **controls.LINKED)
    methods = controls.methods("Methods", "finders", METHODS.values(), ["SCP", "SS"])
    with controls.folded("Threshold and noise"):
        threshold = st.slider(
            "Smallest change that counts",
            0.02,
            0.5,
            THRESHOLD,
            0.01,
            key="change",
            help="White is 1.",
            **controls.LINKED,
        )
        noise_sd = controls.ladder("Noise, σ", "sensor", [0.001, NOISE_SD, 0.01, 0.03, 0.1], NOISE_SD)
    seed = controls.seed()
with scene_controls:
    scene = choose_scene()
if isinstance(scene, str) or not methods:
    stop(scene if isinstance(scene, str) else "Pick a method in the sidebar.")

frame, picture = scene.built_in_frame, scene.frame
truth = foreground(scene.frame, scene.background, threshold)
room.take_turn()
with stop_on_bad_input():
    problem = foreground_problem(truth, n_rows, seed, noise_sd)
st.markdown(
    f"Only {(truth != 0).sum():,} of the {truth.size:,} pixels differ from the background, and they lie together. "
    f"Each method sees no picture, just {n_rows:,} random weighted sums of the differences."
)
place, status, kept = st.empty(), st.empty(), Kept("background", 24)
setting = (scene.identity, threshold, n_rows, noise_sd, seed)
results: dict[str, tuple[Recovery, bool]] = {}
n_drawn = 0


def draw(key: str | None) -> None:
    recovered = {
        f"<b>{name}</b> error {fit.error:.3f}": fit.coef.reshape(truth.shape) for name, (fit, _) in results.items()
    }
    alt = "The frame, what moved, and each recovery of it"
    chart(figures.foregrounds(picture, truth, recovered), alt, key, place)


def while_fitting(name: str) -> Callable[[], None]:
    """A method near its threshold takes hundreds of iterations, so the finished ones go up meanwhile."""
    tick, is_slow = ticker(status, f"Fitting {name}"), every(0.15)

    def report() -> None:
        global n_drawn
        if n_drawn < len(results) and is_slow():
            n_drawn = len(results)
            draw(None)
        tick()

    return report


for method in methods:
    results[method.short] = kept.get((setting, method), until_still, method, problem, while_fitting(method.short))
status.empty()
draw("scenes")
fits = {name: fit for name, (fit, _) in results.items()}
record("error", {name: fit.error for name, fit in fits.items()})
if priors := [each for each in methods if isinstance(each, Card)]:
    offer(
        lambda: scripts.foreground(
            *(frame, threshold, truth, seed, problem),
            {card: (implied_values(card, problem), fits[card.short]) for card in priors},
        )
    )
found = [name for name, fit in fits.items() if fit.error < 0.1]
st.caption(
    f"With {n_rows / (truth != 0).sum():.1f} measurements per changed pixel, the error is under 0.1 for "
    f"{', '.join(found) or 'no method shown; try more measurements, less noise, or fewer changed pixels'}."
)
warn_if_stuck({name: fit for name, (fit, is_still) in results.items() if not is_still})
numbers(
    {
        name: {
            "Structure": STRUCTURES.get(name, "overlapping 3×3 patches, and single pixels"),
            "Error": f"{fit.error:.3f}",
            "Pixels missed": f"{fit.missed.sum():,}",
            "False alarms": f"{fit.false_alarms.sum():,}",
        }
        for name, fit in fits.items()
    },
    "Method",
)
st.caption(
    "Priors get the hyperparameters that the true picture implies, and baselines their best strength on it. A fit ends "
    f"when its picture is still to {STILL_WITHIN:.1%}; the P(on) of a few faint pixels may be swinging yet."
)
methods_explained(methods)
