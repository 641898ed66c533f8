"""Signal recovery: §5.1 of the set cover paper on any structure, as one draw, many draws, or maps of the error."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from sparsecore.arrays import Callback
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import NOISE_VAR, SLAB_VAR
from sparsecore.experiments import recovery
from sparsecore.experiments.own_data import value_of
from sparsecore.experiments.problems import Problem, Signal
from sparsecore.experiments.recovery import Recovery, group_chances
from sparsecore.experiments.structures import TEN_GROUPS, Structure
from sparsecore.experiments.tuning import (
    FROM_DATA,
    FROM_TRUTH,
    LEARNED_SET_COVER,
    METHODS,
    ON_EXTRA_RUNS,
    Method,
    Tuning,
)
from sparsecore.plots import errors
from sparsecore.plots import recovery as figures
from sparsecore.plots.figure import Figure, animated
from sparsecore.priors.base import Parameter
from sparsecore.reports.wording import count
from sparsecore.views import scripts
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.hyperparameters import Pairs, believed
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, SideBySide, Table, Text, view_of
from sparsecore.views.signal import maps
from sparsecore.views.wording import convergence_warning, formulas

RUNS_PER_CELL = 3
SHOWN_ITERATIONS = (*range(1, 16), 20, 25, 30, 40, 50, 75, 100, 200)
_MAP_CELLS, _MOST_ROWS = 9, 200


@dataclass(frozen=True)
class Settings:
    """``mode`` is a key of ``MODES``, and the fields from ``n_rows`` to ``correlation`` are those of ``Signal``.

    The steps of EP and the map of hyperparameters are for one ``prior``, by default the first of the methods. The
    map's axes are by default its first hyperparameter ``across``, and the slab's variance ``up``.
    """

    structure: Structure = TEN_GROUPS
    methods: tuple[Method, ...] = (METHODS["SCP"], METHODS["SS"], METHODS["Lasso"])
    n_rows: int = 50
    n_active: int = 2
    noise_sd: float = 1
    stray: float = 0.0
    mislabelled: float = 0.0
    correlation: float = 0.0
    scheme: str = FROM_TRUTH
    seed: int = 0
    mode: str = "One draw"
    n_runs: int = 20
    prior: Card | None = None
    across: Parameter | None = None
    up: Parameter = SLAB_VAR
    belief: Pairs = ()

    @property
    def signal(self) -> Signal:
        groups, n_active = self.structure.groups, min(self.n_active, len(self.structure.groups))
        return Signal(groups, self.n_rows, n_active, self.noise_sd, self.stray, self.mislabelled, self.correlation)

    @property
    def compared(self) -> list[Method]:
        """Where the groups are broken, set cover with stated rates has the learned one beside it."""
        methods = list(self.methods)
        if (self.stray or self.mislabelled) and self.scheme != FROM_DATA and METHODS["SCP"] in methods:
            methods.insert(methods.index(METHODS["SCP"]) + 1, LEARNED_SET_COVER)
        return methods

    @property
    def priors(self) -> list[Card]:
        return [each for each in self.methods if isinstance(each, Card)]


class _Outcome(NamedTuple):
    score: float
    converged: bool


def _one_prior(settings: Settings) -> Card:
    if not settings.priors:
        raise NothingToShow("This view needs a Bayesian prior, such as SCP. Pick one in the sidebar.")
    return settings.prior or settings.priors[0]


def _tuning(method: Method, settings: Settings, host: Host) -> Tuning:
    if method is LEARNED_SET_COVER:
        return Tuning(method, FROM_DATA)
    scheme, signal, tick = settings.scheme, settings.signal, host.ticker(f"Tuning {method.short}")
    tuning = host.cache("tunings", 30).fetch((method, scheme, signal), Tuning.of, method, scheme, signal.draw, tick)
    return _with_belief(tuning, settings)


def _with_belief(tuning: Tuning, settings: Settings) -> Tuning:
    given = believed(tuning.method, settings.belief) if isinstance(tuning.method, Card) else {}
    return replace(tuning, given=tuple(given.items()))


def _fit(method: Method, problem: Problem, settings: Settings, host: Host) -> Recovery:
    tuning = _tuning(method, settings, host)
    key = method, settings.scheme, tuning.given, settings.signal, settings.seed
    return host.cache("signal", 30).fetch(key, tuning.fit, problem, host.ticker(f"Fitting {method.short}"))


def _outcome(tuning: Tuning, signal: Signal, seed: int, tick: Callback, host: Host) -> _Outcome:
    """Cached run by run, so that a stopped study carries on where it was."""
    cache, key = host.cache("signal errors", 5000), (tuning.method, tuning.scheme, tuning.given, signal, seed)
    if key not in cache:
        fit = tuning.fit(signal.draw(seed), tick)
        cache[key] = _Outcome(fit.error, fit.converged)
    return cache[key]


def _one_draw(settings: Settings, problem: Problem, host: Host) -> Parts:
    fits = {method: _fit(method, problem, settings, host) for method in settings.compared}
    best, floor = min(fits, key=lambda method: fits[method].error), recovery.oracle_error(problem)
    rank = "the lowest error on this draw," if len(fits) > 1 else "an error on this draw of"
    caption = (
        f"{best.short} has {rank} {fits[best].error:.3f}; knowing the true support would "
        f"give {floor:.3f}. Error is ‖estimate − β‖ / ‖β‖."
    )
    yield Chart("estimates", figures.estimates(fits), "The true coefficients and each method's estimates", caption)
    yield Numbers("error", {method.short: fit.error for method, fit in fits.items()} | {"floor": floor})
    yield convergence_warning({method.short: fit for method, fit in fits.items()})
    variables = {"Truth": problem.coef != 0} | {method.short: fit.inclusion for method, fit in fits.items()}
    groups = {"Truth": problem.groups_on} | {each.short: group_chances(problem, fits[each], each) for each in fits}
    left = figures.probabilities(variables, settings.structure.labels, "variable")
    right = Chart("groups_on", figures.probabilities(groups, problem.groups.names, "group"), "Which groups are on")
    yield SideBySide([Chart("variables", left, "Which variables are on")], [right], (3, 2))
    caption = (
        "Only SCP asks whether a group itself was chosen. For the others a group is on when any member is, so one "
        "that merely overlaps the signal lights up too. A baseline keeps a variable or drops it."
    )
    yield Text(caption, "caption")


def _iterations(settings: Settings, problem: Problem, host: Host) -> Parts:
    card = _one_prior(settings)
    fits = list(recovery.recover(problem, card, _tuning(card, settings, host).values_for(problem)))
    frames = {
        step: figures.one_iteration(problem, card, fit, group_chances(problem, fit, card))
        for step, fit in enumerate(fits, 1)
        if step in (*SHOWN_ITERATIONS, len(fits))
    }
    ending = "converges" if fits[-1].converged else "stops without converging"
    caption = (
        f"Press Play, or drag the slider. The error goes from {fits[0].error:.3f} to {fits[-1].error:.3f}, and EP "
        f"{ending} at iteration {len(fits)}. Grey is the truth."
    )
    alt = "The estimate and probabilities after each iteration"
    yield Chart("steps", animated(frames, "iteration"), alt, caption)


def _many_runs(settings: Settings, problem: Problem, host: Host) -> Parts:
    tunings, n_runs = [_tuning(each, settings, host) for each in settings.compared], settings.n_runs
    finished: list[dict[str, object]] = []

    def so_far() -> Figure:
        measure = f"relative error, over the {count(len(finished) // len(tunings), 'finished run')}"
        return errors.distributions(pd.DataFrame(finished), measure)

    alt = "Each method's errors over many draws"
    for seed, tick in host.counted(range(settings.seed, settings.seed + n_runs), "Run"):
        for each in tunings:
            outcome = _outcome(each, settings.signal, seed, tick, host)
            finished.append({"setting": "", "method": each.method.short, "seed": seed, **outcome._asdict()})
        host.preview(so_far, alt)
    table = pd.DataFrame(finished)
    by_method = table.groupby("method", sort=False)
    means = by_method["score"].mean()
    best, worst = means.idxmin(), means.idxmax()
    caption = f"Over {n_runs} draws, {best} has the lowest mean error (dashed) and {worst} the highest."
    if best == worst:
        caption = f"Over {n_runs} draws, the mean error (dashed) is {means[best]:.3f}."
    yield Chart("many", errors.distributions(table, "relative error"), alt, caption)
    yield Numbers("error", means.to_dict())
    rows = {}
    for name, runs in by_method:
        mean, stuck = f"{means[name]:.3f} ± {runs['score'].sem():.3f}", str((~runs["converged"]).sum())
        rows[name] = {"Mean error ± its standard error": mean, "Did not converge": stuck}
    yield Table.of("mean_errors", "Method", rows)


def map_parameters(card: Card) -> tuple[Parameter, ...]:
    return *card.parameters, SLAB_VAR, NOISE_VAR


def _map_axis(parameter: Parameter, learned: float, implied: float) -> maps.MapAxis:
    """Even in the log, or in the log-odds, and wide enough to hold both marks."""
    low, high = sorted([learned, implied])
    if parameter.domain == "(0, 1]":
        values = np.linspace(min(0.2, low), 1, _MAP_CELLS)
    elif parameter.is_rate:
        values = expit(np.linspace(logit(min(0.002, low)), logit(max(0.98, high)), _MAP_CELLS))
    else:
        values = np.geomspace(low / 30, high * 30, _MAP_CELLS)
    return maps.MapAxis(parameter, values, learned, implied)


def _error_map(problem: Problem, card: Card, across: Parameter, up: Parameter, tick: Callback) -> maps.ErrorMap:
    """The other hyperparameters stay as learned."""
    model = recovery.fitted(recovery.model_for(problem, card, {}), problem.X, problem.y, tick)
    learned = {each.name: float(value_of(model, each)) for each in (*map_parameters(card), *card.prior.extensions)}
    implied = recovery.implied_values(card, problem)
    x_axis, y_axis = (_map_axis(each, learned[each.name], implied[each.name]) for each in (across, up))
    cells = [[learned | {across.name: x, up.name: y} for x in x_axis.values] for y in y_axis.values]
    errors = np.array([[recovery.finished(problem, card, values, tick).error for values in row] for row in cells])
    return maps.ErrorMap(errors, x_axis, y_axis, problem.error(model.coef_))


def _hyperparameter_map(settings: Settings, problem: Problem, host: Host) -> Parts:
    card, tick = _one_prior(settings), host.ticker("Fitting each cell")
    across, up = settings.across or card.parameters[0], settings.up
    key = (settings.signal, settings.seed, card, across, up)
    result = host.cache("error maps", 8).fetch(key, _error_map, problem, card, across, up, tick)
    best, worst, learned = result.errors.min(), result.errors.max(), result.learned_error
    caption = (
        f"On this draw the error runs from {best:.3f} to {worst:.3f}, and the learned setting (★) gets {learned:.3f}. "
        "The other hyperparameters stay as learned."
    )
    alt = "The error at each setting of two hyperparameters"
    yield Chart("error_map", maps.over_hyperparameters(result), alt, caption)
    yield Numbers("error", {"best": best, "worst": worst, "learned": learned})


def _phase_map(settings: Settings, problem: Problem, host: Host) -> Parts:
    signal, size = settings.signal, settings.structure.size
    rows = np.unique(np.clip(np.round(np.linspace(0.15, 1.2, 8) * size), 2, _MOST_ROWS).astype(int)).tolist()
    active = np.unique(np.round(np.linspace(1, max(0.6 * len(signal.groups), 1), 6)).astype(int)).tolist()
    scheme = FROM_TRUTH if settings.scheme == ON_EXTRA_RUNS else settings.scheme
    errors = {each.short: np.zeros((len(active), len(rows))) for each in settings.methods}
    seeds = range(settings.seed, settings.seed + RUNS_PER_CELL)
    for (up, across), tick in host.counted(list(np.ndindex(len(active), len(rows))), "Cell"):
        cell = replace(signal, n_rows=rows[across], n_active=active[up])
        for method in settings.methods:
            tuning = _with_belief(Tuning(method, scheme), settings)
            runs = [_outcome(tuning, cell, seed, tick, host).score for seed in seeds]
            errors[method.short][up, across] = np.mean(runs)
    shares = ", ".join(f"{np.mean(each < 0.3):.0%} for {name}" for name, each in errors.items())
    caption = (
        f"Yellow is recovered: the error is under 0.3 in this share of the cells: {shares}. Each cell is the mean "
        f"of {RUNS_PER_CELL} draws, with hyperparameters {scheme.lower()}."
    )
    alt = "Each method's error by measurements and active groups"
    yield Chart("phases", maps.over_problems(rows, active, errors), alt, caption)


STEPS, MANY, HYPERPARAMETERS = "EP step by step", "Run many", "Map: hyperparameters"
MODES = {
    "One draw": _one_draw,
    STEPS: _iterations,
    MANY: _many_runs,
    HYPERPARAMETERS: _hyperparameter_map,
    "Map: measurements × sparsity": _phase_map,
}


def introduction(settings: Settings, host: Host) -> Parts:
    if not settings.methods:
        raise NothingToShow("Pick a method in the sidebar.")
    signal, n_on = settings.signal, np.count_nonzero(settings.signal.draw(settings.seed).coef)
    learned = (
        " SCP is told that the groups are right. SCP learned works out its own rates, with a leak that lets a variable "
        "be on without its groups."
    )
    yield Text(
        f"The signal is drawn on {signal.n_active} of {count(len(signal.groups), 'group')}: {n_on} of "
        f"{settings.structure.size} variables, seen through {signal.n_rows} noisy random mixtures."
        + (learned if LEARNED_SET_COVER in settings.compared else "")
    )


def results(settings: Settings, host: Host) -> Parts:
    problem = settings.signal.draw(settings.seed)
    yield from MODES[settings.mode](settings, problem, host)
    if settings.priors:
        yield Python(lambda: _script(settings, problem, host))


def notes(settings: Settings, host: Host) -> Parts:
    yield Folded("The methods, and their formulas", formulas(settings.methods))


def _script(settings: Settings, problem: Problem, host: Host) -> scripts.Script:
    """For this one draw, whatever the mode."""
    cards = [each for each in settings.compared if isinstance(each, Card)]
    values = {card: _tuning(card, settings, host).values_for(problem) for card in cards}
    fits = {card: _fit(card, problem, settings, host) for card in cards}
    return scripts.recovery(scripts.signal_code(settings.signal, settings.seed), problem, values, fits)


view = view_of(introduction, results, notes)
