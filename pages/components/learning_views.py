"""The studies on the page about learning the structure."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.components import controls, room
from pages.components.display import chart
from pages.components.memory import Kept
from pages.components.progress import every, ticker
from pages.components.sheet import offer, record
from pages.components.table_source import choose_tasks
from pages.components.text import count, plain, stop_on_bad_input
from sparsecore import LearnedStructure
from sparsecore.experiments import many_tasks, patch_tasks, scripts
from sparsecore.experiments.many_tasks import ACTIVE_SET, FAMILY, MODELS, STRUCTURED, TOYS, Learner
from sparsecore.figures import learning as figures
from sparsecore.figures.sweep import animated
from sparsecore.io.examples import PHOTOS, small_photo
from sparsecore.io.reports import to_csv


def _n_tasks(key: str = "signals", start: int = 2000) -> int:
    options = [30, 100, 300, 500, 1000, 2000, 5000, 10_000]
    return int(controls.ladder("Tasks, K", key, options, start, "Each task is one noisy signal."))


def _drawing(place: Any, draw: Callable[[LearnedStructure], go.Figure]) -> many_tasks.Watch:
    """Redraws a slow fit as it goes, which is also when a new control value can stop it."""
    is_due = every(0.7)

    def watch(fit: LearnedStructure) -> None:
        if is_due():
            figure = draw(fit).update_layout(meta=fit.n_iter)
            chart(figure, f"The weights after {fit.n_iter} iterations", None, place)

    return watch


def _warn_if_moving(*fits: LearnedStructure) -> None:
    place = st.empty()
    if not all(fit.converged for fit in fits):
        place.warning("Some weights were still moving when the fit stopped, so take them as rough.")


def _offer_drawn(drawn: many_tasks.Drawn, learner: Learner, seed: int, fit: LearnedStructure) -> None:
    offer(lambda: scripts.learning(scripts.tasks_source(drawn, learner.prior, seed), learner, seed, fit.signal_var))


def _toys(learner: Learner, seed: int, sidebar: Any) -> None:
    with sidebar:
        name = st.radio("True structure", list(TOYS), 1, key="truth", **controls.LINKED)
        n_tasks, replay = _n_tasks("tasks", 500), st.toggle("Replay the learning", key="replay", **controls.LINKED)
    drawn, place, kept = many_tasks.toy(name, n_tasks, seed, learner.prior), st.empty(), Kept("toys", 8)

    def learn() -> tuple[LearnedStructure, Any]:
        steps: list[Any] = []
        show = _drawing(place, lambda _: figures.variances(FAMILY.names, np.array(steps), drawn.signal_var))

        def watch(fit: LearnedStructure) -> None:
            steps.append(fit.signal_var)
            show(fit)

        return learner.fit(STRUCTURED, drawn.Y, FAMILY, drawn.noise_var, seed, watch), np.array(steps)

    key = (learner, name, n_tasks, seed)
    fit, history = kept.get(key, learn)
    stops = np.unique(np.geomspace(1, len(history), 16).round().astype(int)).tolist() if replay else [len(history)]
    frames = {each: figures.variances(FAMILY.names, history[:each], drawn.signal_var) for each in stops}
    alt = "The true and the learned signal variance of each group, and its path over the iterations"
    chart(
        animated(frames, "iteration", 1) if replay else frames[stops[0]],
        alt,
        "replayed" if replay else "learned",
        place,
    )
    st.caption(
        f"Given {n_tasks:,} noisy signals of ten variables and {len(FAMILY)} candidate groups, the fit puts "
        f"{drawn.share_found(fit):.0%} of its signal variance on the true ones: {', '.join(TOYS[name])}. "
        f"It learns a total of {fit.signal_var.sum():.0f}, where the truth is {drawn.signal_var.sum():.0f}."
    )

    record("signal", {"learned": fit.signal_var.sum(), "true": drawn.signal_var.sum()})
    record("share_found", drawn.share_found(fit))
    record("largest_group", len(FAMILY[int(fit.signal_var.argmax())]))
    _offer_drawn(drawn, learner, seed, fit)

    st.subheader("Does knowing the groups lower the error?", anchor=False)
    place = st.empty()
    tick = ticker(place, "Fitting the other models")
    arguments = drawn.Y, FAMILY, drawn.noise_var, seed, lambda _: tick()
    fits = {
        each: fit if each == STRUCTURED else kept.get((*key, each), learner.fit, each, *arguments) for each in MODELS
    }
    errors = {model: drawn.error(each) for model, each in fits.items()}
    alt = "The squared error of the four models, with 95% intervals"
    chart(figures.errors(errors, "squared error per task, with its 95% interval"), alt, "errors", place)
    searched = fits[ACTIVE_SET]
    record("error", {model: error for model, (error, _) in errors.items()})
    record("share_found_by_search", drawn.share_found(searched))
    top = ", ".join(str(each + 1) for each in searched.groups[int(searched.signal_var.argmax())])
    st.caption(
        f"{min(errors, key=lambda model: errors[model])} has the lowest error. With no groups given, the active-set "
        + (f"search ranks {{{top}}} first." if searched.signal_var.any() else "search drops every group.")
    )
    _warn_if_moving(*fits.values())


def _one_variable(learner: Learner, seed: int, sidebar: Any) -> None:
    with sidebar:
        n_tasks = _n_tasks()
    place, kept = st.empty(), Kept("single weights", 6)
    watch = _drawing(place, lambda fit: figures.single_weights(fit.weights, None))
    drawn = many_tasks.single_variables(n_tasks, seed, learner.prior)
    plain_fit, fit = (
        kept.get((each, n_tasks, seed), each.fit, STRUCTURED, drawn.Y, drawn.groups, drawn.noise_var, seed, watch)
        for each in (replace(learner, beta=0.0), learner)
    )
    figure = figures.single_weights(fit.weights, plain_fit.weights if learner.beta else None)
    chart(figure, "The learned weight against the true weight", "single", place)
    ratios = fit.weights / drawn.weights
    record("weights", {"close": (abs(ratios - 1) <= 0.2).sum(), "too_small": (ratios < 0.8).sum()})
    _offer_drawn(drawn, learner, seed, fit)
    st.caption(
        f"Each point is a separate problem with one variable. Of {len(ratios)} weights, "
        f"{(abs(ratios - 1) <= 0.2).sum()} come back within 20%, and {(ratios < 0.8).sum()} too small, which "
        "overstates the signal. "
        f"The fit drops {count(int(np.isinf(ratios).sum()), 'variable')} altogether."
    )
    _warn_if_moving(fit)


def _two_variables(learner: Learner, seed: int, sidebar: Any) -> None:
    with sidebar:
        key = (learner, _n_tasks(), seed)
    place, status, kept, is_due = st.empty(), st.empty(), Kept("pair shares", 6), every(0.7)
    alt = "The pair's share of the signal variance, true and learned"
    if key not in kept:
        for cell, shares in enumerate(many_tasks.pair_shares(*key, ticker(status, "Learning each cell"))):
            if is_due():
                chart(figures.pair_shares(shares).update_layout(meta=cell), alt, None, place)
        kept[key] = shares
    chart(figures.pair_shares(kept[key]), alt, "pairs", place)
    truth, learned = kept[key].values()
    clear = truth != 0.5

    def top_left_cell() -> scripts.Script:
        least, *_, most = many_tasks.PAIR_VARIANCES
        drawn = many_tasks.two_variables(most, least, key[1], seed, learner.prior)
        source = ["# The top left cell.", *scripts.tasks_source(drawn, learner.prior, seed)]
        return scripts.learning(
            source, learner, seed, learner.fit(STRUCTURED, drawn.Y, drawn.groups, 1.0, seed).signal_var
        )

    offer(top_left_cell)
    status.caption(
        f"Red is where the singletons {{1}} and {{2}} dominate, and blue the pair {{1, 2}}. The fit takes the right "
        f"side in {((truth - 0.5) * (learned - 0.5) > 0).sum()} of the {clear.sum()} cells that have one. "
        "In a blank cell it dropped every group."
    )


def _patches(learner: Learner, seed: int, sidebar: Any) -> None:
    with sidebar:
        name = st.selectbox("Image", list(PHOTOS), key="patched", **controls.LINKED)
        model = st.selectbox("Model drawn", MODELS, 2, key="model", **controls.LINKED)
    room.take_turn()
    patches, kept, place = patch_tasks.Patches.of(small_photo(name), seed), Kept("patches", 8), st.empty()

    def trees(fit: LearnedStructure) -> go.Figure:
        alone, shared = patch_tasks.relevance(fit)
        truth = np.mean(patches.clean**2, axis=0)
        return figures.wavelet_tree({"Clean patches": truth, "Learned: alone": alone, "Learned: in groups": shared})

    key = (learner, name, seed)
    fit = kept.get((*key, model), patches.learn, learner, model, seed, _drawing(place, trees))
    chart(trees(fit), "The variance of each wavelet coefficient, true and learned", "trees", place)
    st.caption(
        f"Each of {len(fit.coef)} noisy 32 × 32 patches is a task, and a group is a path from the root of the Haar "
        f"tree. The fit keeps {np.isfinite(fit.weights).sum():,} of its {len(fit.groups):,} groups."
    )
    place = st.empty()
    tick = ticker(place, "Fitting the other models")
    fits = {each: kept.get((*key, each), patches.learn, learner, each, seed, lambda _: tick()) for each in MODELS}
    errors = {each: patches.error(fit) for each, fit in fits.items()}
    errors |= {each: patches.rival_error(each, patches.tuned_rival(each, tick)) for each in patch_tasks.RIVALS}
    record("error", errors)
    offer(lambda: scripts.patches(name, learner, seed, fits[STRUCTURED].signal_var))
    figure = figures.errors({each: (error, 0) for each, error in errors.items()}, "mean squared error per pixel")
    chart(figure, "The error of the four models, tree-ℓ2 and the Lasso", "errors", place)
    st.caption(
        f"{min(errors, key=lambda each: errors[each])} has the lowest error; the noise alone has "
        f"{patch_tasks.SIGMA**2:.0f}. Tree-ℓ2 and the Lasso are tuned on the clean image, and the others never see it."
    )
    _warn_if_moving(*fits.values())


def _own_table(learner: Learner, seed: int, sidebar: Any) -> None:
    with sidebar, stop_on_bad_input(st.sidebar):
        chosen = choose_tasks()
    if chosen is None:
        st.info("Upload a table with a row per task, such as a patient or a patch, and a column per variable.")
        return
    key, tasks, noise_var = chosen
    st.markdown(plain(f"{' '.join(tasks.notes)} The noise variance is taken as {noise_var:.3g}."))
    place = st.empty()
    watch = _drawing(place, lambda fit: figures.ranked(fit.groups.names, fit.signal_var))
    arguments = STRUCTURED, tasks.table, tasks.groups, noise_var, seed, watch
    with stop_on_bad_input():
        fit = Kept("own tasks", 2).get((key, learner, seed), learner.fit, *arguments)
    if not fit.signal_var.any():
        place.info("Every group was dropped: at this noise level and β, the table looks like noise alone.")
        return
    chart(figures.ranked(fit.groups.names, fit.signal_var), "The groups with the most signal variance", "ranked", place)
    source, files = scripts.prepared_files(tasks.table, tasks.groups)
    offer(
        lambda: scripts.learning(
            [*source, f"Y, noise_var = table, {noise_var!r}"], learner, seed, fit.signal_var, files
        )
    )
    top = int(fit.signal_var.argmax())
    st.caption(
        f"{plain(fit.groups.names[top])} leads, with {fit.signal_var[top] / fit.signal_var.sum():.0%} of the signal."
    )
    columns = {"group": fit.groups.names, "size": list(map(len, fit.groups)), "signal_var": fit.signal_var}
    table = pd.DataFrame(columns | {"weight": fit.weights}).sort_values("signal_var", ascending=False)
    st.dataframe(table, hide_index=True)
    st.download_button("Download the groups", to_csv(table), "groups.csv", "text/csv", on_click="ignore")
    _warn_if_moving(fit)


VIEWS = {
    "Three structures": _toys,
    "One variable": _one_variable,
    "Two variables": _two_variables,
    "Image patches": _patches,
    "Your table": _own_table,
}
