"""The five views of the signal recovery page."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from pages.components import controls
from pages.components.display import chart, numbers, warn_if_stuck
from pages.components.memory import Kept
from pages.components.progress import counted, ticker
from pages.components.sheet import record, stop
from sparsecore.arrays import Tick
from sparsecore.experiments import scripts
from sparsecore.experiments.maps import error_map, phase_grid
from sparsecore.experiments.problems import Problem, Signal
from sparsecore.experiments.recovery import Recovery, group_chances, oracle_error, recover
from sparsecore.experiments.structures import Structure
from sparsecore.experiments.tuning import FROM_TRUTH, ON_EXTRA_RUNS, Method, Tuning
from sparsecore.figures import maps, scores
from sparsecore.figures import signal as figures
from sparsecore.figures.sweep import animated
from sparsecore.priors.base import Card
from sparsecore.priors.binary import NOISE_VAR, SLAB_VAR

RUNS_PER_CELL = 3
SHOWN_ITERATIONS = (*range(1, 16), 20, 25, 30, 40, 50, 75, 100, 200)


@dataclass(frozen=True)
class Bench:
    structure: Structure
    signal: Signal
    methods: list[Method]
    scheme: str
    seed: int

    @cached_property
    def problem(self) -> Problem:
        return self.signal.draw(self.seed)

    def tuning(self, method: Method, tick: Tick) -> Tuning:
        job = (method, self.scheme, self.signal)
        return Kept("tunings", 30).get(job, Tuning.of, method, self.scheme, self.signal.draw, tick)

    def fit(self, method: Method, tick: Tick) -> Recovery:
        job = (method, self.scheme, self.signal, self.seed)
        return Kept("signal", 30).get(job, self.tuning(method, tick).fit, self.problem, tick)

    def script(self) -> scripts.Script:
        """For this one draw, whatever the view."""
        tick, priors = ticker(st.empty(), "Fitting"), [each for each in self.methods if isinstance(each, Card)]
        fits = {card: (self.tuning(card, tick).values_for(self.problem), self.fit(card, tick)) for card in priors}
        return scripts.recovery(scripts.signal_source(self.signal, self.seed), self.problem, fits)

    def one_prior(self) -> Card:
        priors = {each.short: each for each in self.methods if isinstance(each, Card)}
        if not priors:
            stop("This view needs a Bayesian prior, such as SCP. Pick one in the sidebar.")
        return priors[st.selectbox("Prior", list(priors), key="prior", width=160, **controls.LINKED)]


def _outcome(tuning: Tuning, signal: Signal, seed: int, tick: Tick) -> tuple[float, bool]:
    """Kept run by run, so that a stopped study carries on where it was."""

    def compute() -> tuple[float, bool]:
        fit = tuning.fit(signal.draw(seed), tick)
        return fit.error, fit.converged

    return Kept("signal errors", 5000).get((tuning.method, tuning.scheme, signal, seed), compute)


def one_draw(bench: Bench) -> None:
    place, problem = st.empty(), bench.problem
    fits = {method: bench.fit(method, ticker(place, f"Fitting {method.short}")) for method in bench.methods}
    chart(figures.estimates(fits), "The true coefficients and each method's estimates", "estimates", place)
    record("error", {method.short: fit.error for method, fit in fits.items()} | {"floor": oracle_error(problem)})
    best = min(fits, key=lambda method: fits[method].error)
    st.caption(
        f"{best.short} has the lowest error on this draw, {fits[best].error:.3f}; knowing the true support would "
        f"give {oracle_error(problem):.3f}. Error is ‖estimate − β‖ / ‖β‖."
    )
    warn_if_stuck({method.short: fit for method, fit in fits.items()})
    left, right = st.columns([3, 2])
    variables = {"Truth": problem.coef != 0} | {method.short: fit.inclusion for method, fit in fits.items()}
    groups = {"Truth": problem.groups_on} | {
        each.short: group_chances(problem, fit, each) for each, fit in fits.items()
    }
    chart(
        figures.probabilities(variables, bench.structure.labels, "variable"),
        "Which variables are on",
        "variables",
        left,
    )
    chart(figures.probabilities(groups, problem.groups.names, "group"), "Which groups are on", "groups_on", right)
    st.caption(
        "Only SCP asks whether a group itself was chosen. For the others a group is on when any member is, so one "
        "that merely overlaps the signal lights up too. A baseline keeps a variable or drops it."
    )


def iterations(bench: Bench) -> None:
    card, place, problem = bench.one_prior(), st.empty(), bench.problem
    values = bench.tuning(card, ticker(place, "Tuning")).values_for(problem)
    fits = list(recover(problem, card, values))
    frames = {
        step: figures.one_iteration(problem, card, fit, group_chances(problem, fit, card))
        for step, fit in enumerate(fits, 1)
        if step in (*SHOWN_ITERATIONS, len(fits))
    }
    chart(animated(frames, "iteration", 1), "The estimate and probabilities after each iteration", "steps", place)
    ending = "converges" if fits[-1].converged else "stops without converging"
    st.caption(
        f"Press Play, or drag the slider. The error goes from {fits[0].error:.3f} to {fits[-1].error:.3f}, and EP "
        f"{ending} at iteration {len(fits)}. Grey is the truth."
    )


def many_runs(bench: Bench) -> None:
    n_runs, place = int(controls.ladder("Runs", "runs", [10, 20, 50, 100, 200], 20)), st.empty()
    tunings = [bench.tuning(each, ticker(place, f"Tuning {each.short}")) for each in bench.methods]
    rows = [
        ("", each.method.short, *_outcome(each, bench.signal, seed, tick))
        for seed, tick in counted(range(bench.seed, bench.seed + n_runs), place, "Run")
        for each in tunings
    ]
    table = pd.DataFrame(rows, columns=["setting", "method", "score", "converged"])
    chart(scores.distributions(table, "relative error"), "Each method's errors over many draws", "many", place)
    by_method = table.groupby("method", sort=False)
    means = by_method["score"].mean()
    record("error", means.to_dict())
    st.caption(
        f"Over {n_runs} draws, {means.idxmin()} has the lowest mean error (dashed) and {means.idxmax()} the highest."
    )
    summary = {
        name: {
            "Mean error ± its standard error": f"{runs['score'].mean():.3f} ± {runs['score'].sem():.3f}",
            "Did not converge": str((~runs["converged"]).sum()),
        }
        for name, runs in by_method
    }
    numbers(summary, "Method")


def hyperparameter_map(bench: Bench) -> None:
    with st.container(horizontal=True):
        card = bench.one_prior()
        options = {each.label: each for each in (*card.parameters, SLAB_VAR, NOISE_VAR)}
        across = options.pop(st.selectbox("Across", list(options), key="across", **controls.LINKED))
        up = options[st.selectbox("Up", list(options), len(options) - 2, key="up", **controls.LINKED)]
    place, job = st.empty(), (bench.signal, bench.seed, card, across, up)
    result = Kept("error maps", 8).get(
        job, error_map, bench.problem, card, across, up, ticker(place, "Fitting each cell")
    )
    record("error", {"best": result.errors.min(), "worst": result.errors.max(), "learned": result.learned_error})
    chart(maps.over_hyperparameters(result), "The error at each setting of two hyperparameters", "error_map", place)
    st.caption(
        f"On this draw the error runs from {result.errors.min():.3f} to {result.errors.max():.3f}, and the learned "
        f"setting (★) gets {result.learned_error:.3f}. The other hyperparameters stay as learned."
    )


def phase_map(bench: Bench) -> None:
    grid, place = phase_grid(bench.signal), st.empty()
    scheme = FROM_TRUTH if bench.scheme == ON_EXTRA_RUNS else bench.scheme
    errors = {each.short: np.zeros((len(grid), len(grid[0]))) for each in bench.methods}
    for (row, column), tick in counted(list(np.ndindex(len(grid), len(grid[0]))), place, "Cell"):
        for method in bench.methods:
            seeds = range(bench.seed, bench.seed + RUNS_PER_CELL)
            runs = [_outcome(Tuning(method, scheme), grid[row][column], seed, tick)[0] for seed in seeds]
            errors[method.short][row, column] = np.mean(runs)
    chart(maps.over_problems(grid, errors), "Each method's error by measurements and active groups", "phases", place)
    shares = ", ".join(f"{np.mean(each < 0.3):.0%} for {name}" for name, each in errors.items())
    st.caption(
        f"Yellow is recovered: the error is under 0.3 in this share of the cells: {shares}. Each cell is the mean "
        f"of {RUNS_PER_CELL} draws, with hyperparameters {scheme.lower()}."
    )


VIEWS = {
    "One draw": one_draw,
    "EP step by step": iterations,
    "Run many": many_runs,
    "Map: hyperparameters": hyperparameter_map,
    "Map: measurements × sparsity": phase_map,
}
