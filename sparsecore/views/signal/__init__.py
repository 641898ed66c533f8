"""Signal recovery: §5.1 of the set cover paper on any structure, as one draw, many draws, or maps of the error."""

from collections.abc import Mapping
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
from sparsecore.reports.wording import count, series
from sparsecore.views import scripts
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.hyperparameters import Pairs, believed
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.signal import maps
from sparsecore.views.wording import convergence_warning, formulas, in_sentence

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
        raise NothingToShow("This view needs a Bayesian prior, such as set cover. Pick one.")
    return settings.prior or settings.priors[0]


def _tuning(method: Method, settings: Settings, host: Host) -> Tuning:
    if method is LEARNED_SET_COVER:
        return Tuning(method, FROM_DATA)
    scheme, signal, tick = settings.scheme, settings.signal, host.ticker(f"Tuning {in_sentence(method.title)}")
    tuning = host.cache("tunings", 30).fetch((method, scheme, signal), Tuning.of, method, scheme, signal.draw, tick)
    return _with_belief(tuning, settings)


def _with_belief(tuning: Tuning, settings: Settings) -> Tuning:
    given = believed(tuning.method, settings.belief) if isinstance(tuning.method, Card) else {}
    return replace(tuning, given=tuple(given.items()))


def _fit(method: Method, problem: Problem, settings: Settings, host: Host) -> Recovery:
    tuning = _tuning(method, settings, host)
    key = method, settings.scheme, tuning.given, settings.signal, settings.seed
    return host.cache("signal", 30).fetch(key, tuning.fit, problem, host.ticker(f"Fitting {in_sentence(method.title)}"))


def _outcome(tuning: Tuning, signal: Signal, seed: int, tick: Callback, host: Host) -> _Outcome:
    """Cached run by run, so that a stopped study carries on where it was."""
    cache, key = host.cache("signal errors", 5000), (tuning.method, tuning.scheme, tuning.given, signal, seed)
    if key not in cache:
        fit = tuning.fit(signal.draw(seed), tick)
        cache[key] = _Outcome(fit.error, fit.converged)
    return cache[key]


def _verdict(errors: Mapping[Method, float], where: str, measure: str) -> str:
    """The first method that uses the groups, against the best that does not."""
    ranked = sorted(errors, key=errors.__getitem__)
    plain_ones = [each for each in ranked if each in (METHODS["SS"], METHODS["Lasso"])]
    ours = next((each for each in errors if each not in plain_ones), None)
    if ours is None or not plain_ones:
        return (
            f"**{ranked[0].title} has a {measure} of {errors[ranked[0]]:.3f}** {where}. Add a method "
            f"{'with' if ours is None else 'without'} groups to compare."
        )
    peer = plain_ones[0]
    ratio = errors[ours] / errors[peer]
    verdict = "help" if ratio < 0.9 else "hurt" if ratio > 1.1 else "make little difference"
    answer = (
        f"**The groups {verdict} {where}.** {ours.title} has a {measure} of {errors[ours]:.3f}, against "
        f"{errors[peer]:.3f} for {in_sentence(peer.title)}, which ignores them."
    )
    return answer + (
        f" With its rates learned, it has {errors[LEARNED_SET_COVER]:.3f}." if LEARNED_SET_COVER in errors else ""
    )


def _setting(settings: Settings) -> str:
    signal = settings.signal
    return (
        f"The signal is drawn on {signal.n_active} of {count(len(signal.groups), 'group')} of "
        f"{settings.structure.size} variables, and seen through {signal.n_rows} noisy random mixtures."
    )


def _one_draw(settings: Settings, problem: Problem, host: Host) -> Parts:
    fits = {method: _fit(method, problem, settings, host) for method in settings.compared}
    floor = recovery.oracle_error(problem)
    answer = _verdict({method: fit.error for method, fit in fits.items()}, "on this draw", "relative error")
    caption = f"{_setting(settings)} Knowing the true support would give an error of {floor:.3f}."
    yield Chart(
        "estimates", figures.estimates(fits), "The true coefficients and each method's estimates", caption, answer
    )
    yield Numbers("error", {method.short: fit.error for method, fit in fits.items()} | {"floor": floor})
    yield convergence_warning({method.title: fit for method, fit in fits.items()})
    variables = {"Truth": problem.coef != 0} | {method.title: fit.inclusion for method, fit in fits.items()}
    groups = {"Truth": problem.groups_on} | {each.title: group_chances(problem, fits[each], each) for each in fits}
    left = figures.probabilities(variables, settings.structure.labels, "variable")
    yield Chart("variables", left, "Which variables are on", question="Which variables and groups does each find?")
    caption = (
        "Only set cover asks whether a group itself was chosen. For the others a group is on when any member is, so "
        "one that merely overlaps the signal lights up too. A penalised fit keeps a variable or drops it."
    )
    yield Chart(
        "groups_on", figures.probabilities(groups, problem.groups.names, "group"), "Which groups are on", caption
    )


def _iterations(settings: Settings, problem: Problem, host: Host) -> Parts:
    card = _one_prior(settings)
    fits = list(recovery.recover(problem, card, _tuning(card, settings, host).values_for(problem)))
    frames = {
        step: figures.one_iteration(problem, card, fit, group_chances(problem, fit, card))
        for step, fit in enumerate(fits, 1)
        if step in (*SHOWN_ITERATIONS, len(fits))
    }
    ending = "converges" if fits[-1].converged else "stops without converging"
    answer = (
        f"**Expectation propagation {ending} at iteration {len(fits)}.** On the way, the error goes from "
        f"{fits[0].error:.3f} to {fits[-1].error:.3f}."
    )
    alt = "The estimate and probabilities after each iteration"
    caption = f"{_setting(settings)} Press Play to watch it. Grey is the truth."
    yield Chart("steps", animated(frames, "iteration"), alt, caption, answer)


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
            finished.append({"setting": "", "method": each.method.title, "seed": seed, **outcome._asdict()})
        host.preview(so_far, alt)
    table = pd.DataFrame(finished)
    by_method = table.groupby("method", sort=False)
    means = by_method["score"].mean()
    scores = {each.method: means[each.method.title] for each in tunings}
    caption = f"{_setting(settings)} A box holds the middle half of the runs, and its dashed line is their mean."
    answer = _verdict(scores, f"over {n_runs} draws", "mean relative error")
    yield Chart("many", errors.distributions(table, "relative error"), alt, caption, answer)
    yield Numbers("error", {method.short: mean for method, mean in scores.items()})
    stuck = table[~table["converged"]]["method"].value_counts()
    counts = series(f"{count(n, 'run')} of {in_sentence(name)}" for name, n in stuck.items())
    yield Text(f"The fit did not converge in {counts}. Those count as they ended." if counts else "", "warning")
    rows = {}
    for name, runs in by_method:
        mean = f"{means[name]:.3f} ± {runs['score'].sem():.3f}"
        rows[name] = {"Mean error ± its standard error": mean, "Did not converge": str(stuck.get(name, 0))}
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
    near = np.mean(result.errors < 1.25 * best)
    answer = (
        f"**The error runs from {best:.3f} to {worst:.3f},** and {near:.0%} of the settings come within a quarter of "
        f"the best. The setting that is learned from the data (★) gets {learned:.3f}."
    )
    alt = "The error at each setting of two hyperparameters"
    caption = f"{_setting(settings)} The other hyperparameters stay as learned."
    yield Chart("error_map", maps.over_hyperparameters(result), alt, caption, answer)
    yield Numbers("error", {"best": best, "worst": worst, "learned": learned})


def _phase_map(settings: Settings, problem: Problem, host: Host) -> Parts:
    signal, size = settings.signal, settings.structure.size
    rows = np.unique(np.clip(np.round(np.linspace(0.15, 1.2, 8) * size), 2, _MOST_ROWS).astype(int)).tolist()
    active = np.unique(np.round(np.linspace(1, max(0.6 * len(signal.groups), 1), 6)).astype(int)).tolist()
    scheme = FROM_TRUTH if settings.scheme == ON_EXTRA_RUNS else settings.scheme
    errors = {each.title: np.zeros((len(active), len(rows))) for each in settings.methods}
    seeds = range(settings.seed, settings.seed + RUNS_PER_CELL)
    for (up, across), tick in host.counted(list(np.ndindex(len(active), len(rows))), "Cell"):
        cell = replace(signal, n_rows=rows[across], n_active=active[up])
        for method in settings.methods:
            tuning = _with_belief(Tuning(method, scheme), settings)
            runs = [_outcome(tuning, cell, seed, tick, host).score for seed in seeds]
            errors[method.title][up, across] = np.mean(runs)
    shares = {name: np.mean(each < 0.3) for name, each in errors.items()}
    listed = series(f"{share:.0%} for {in_sentence(name)}" for name, share in shares.items())
    answer = f"**The share of the cells that are recovered,** with an error under 0.3, is {listed}."
    caption = (
        f"Yellow is recovered. Each cell is the mean of {RUNS_PER_CELL} draws of {size} variables, with "
        f"hyperparameters {scheme.lower()}."
    )
    alt = "Each method's error by measurements and active groups"
    yield Chart("phases", maps.over_problems(rows, active, errors), alt, caption, answer)


STEPS, MANY, HYPERPARAMETERS = "EP step by step", "Run many", "Map: hyperparameters"
MODES = {
    "One draw": _one_draw,
    STEPS: _iterations,
    MANY: _many_runs,
    HYPERPARAMETERS: _hyperparameter_map,
    "Map: measurements × sparsity": _phase_map,
}


def results(settings: Settings, host: Host) -> Parts:
    if not settings.methods:
        raise NothingToShow("Pick a method.")
    problem = settings.signal.draw(settings.seed)
    yield from MODES[settings.mode](settings, problem, host)
    if settings.priors:
        yield Python(lambda: _script(settings, problem, host))


def notes(settings: Settings, host: Host) -> Parts:
    if LEARNED_SET_COVER in settings.compared:
        yield Text(
            "Set cover is told that the groups are right. Learned set cover works out its own rates, with a leak that "
            "lets a variable be on without its groups."
        )
    yield Folded("The methods, and their formulas", formulas(settings.methods))


def _script(settings: Settings, problem: Problem, host: Host) -> scripts.Script:
    """For this one draw, whatever the mode."""
    cards = [each for each in settings.compared if isinstance(each, Card)]
    values = {card: _tuning(card, settings, host).values_for(problem) for card in cards}
    fits = {card: _fit(card, problem, settings, host) for card in cards}
    script = scripts.recovery(scripts.signal_code(settings.signal, settings.seed), problem, values, fits)
    if settings.mode in ("One draw", STEPS):
        return script
    why = f"# This is the one draw with seed {settings.seed}. The page shows many fits, so its numbers are not these."
    return replace(script, lines=[why, *script.lines])


view = view_of(results, notes)
