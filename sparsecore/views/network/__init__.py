"""Network recovery: §5.3 of the set cover paper, on any graph."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

import numpy as np
import pandas as pd

from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem, network_problem
from sparsecore.experiments.recovery import Recovery, implied_values, oracle_error, recover
from sparsecore.experiments.tuning import METHODS, Method, fit_from_truth
from sparsecore.io.source import brief
from sparsecore.reports.wording import count, series
from sparsecore.views import scripts
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import Pairs
from sparsecore.views.network import figures
from sparsecore.views.network.graphs import Graph, generated
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.wording import convergence_warning, formulas, in_sentence, plain

LIVE_UP_TO_NODES = 500
_DRAFT_ITERATIONS = 30  # the rest mostly polish
_DIFFERENCES = (
    "This is §5.3 of Liu, Zhang and Caetano (2014). Their eq. 9 is a bare potential, which favours groups that cover "
    "more; the form above is the generative one. Their eq. 8 needs the extra rate p₀, and a π that may pass ½, to work "
    "on a network. Group counting and the Markov field did not generate this problem, so their implied values are "
    "those that best predict each node's true state from its neighbours. Group spike and slab pairs nodes up along "
    "edges."
)


@dataclass(frozen=True)
class Draw:
    """One problem on a graph. ``support`` and ``measurements`` are shares of the number of nodes."""

    graph: Graph = field(default_factory=generated)
    support: float = 0.25
    measurements: float = 0.5
    noise_sd: float = 1
    seed: int = 0

    @property
    def options(self) -> dict[str, float]:
        return {"support": self.support, "measurements": self.measurements, "noise_sd": self.noise_sd}

    @property
    def key(self) -> object:
        """For a cache, which must not keep the problem's arrays alive through its keys."""
        return self.graph.edges_hash, self.seed, *self.options.values()

    @property
    def is_large(self) -> bool:
        return len(self.graph.drawing.points) > LIVE_UP_TO_NODES

    @cached_property
    def problem(self) -> Problem:
        return network_problem(self.graph.drawing.groups, self.seed, **self.options)


@dataclass(frozen=True)
class Settings:
    """The picture is of the method ``shown``, by default the first.

    Each hyperparameter has the value that the problem implies, unless ``moved`` gives another. There the names are
    ``slab_var``, ``noise_var``, and a prior's own as in ``set-cover.p_group``.
    """

    draw: Draw = field(default_factory=Draw)
    methods: tuple[Method, ...] = (METHODS["SCP"], METHODS["SS"], METHODS["Lasso"])
    moved: Pairs = ()
    shown: Method | None = None


def implied(card: Card, draw: Draw, host: Host) -> dict[str, float]:
    return host.cache("network", 32).fetch((draw.key, card), implied_values, card, draw.problem)


def _values(card: Card, settings: Settings, host: Host) -> dict[str, float]:
    moved = {name.removeprefix(f"{card.key}."): value for name, value in settings.moved}
    return {name: moved.get(name, value) for name, value in implied(card, settings.draw, host).items()}


def _key(method: Method, settings: Settings, host: Host) -> object:
    values = _values(method, settings, host) if isinstance(method, Card) else {}
    return "fit", settings.draw.key, method, bool(host.dragged), *values.values()


def is_slow(settings: Settings, host: Host) -> bool:
    """Whether more than a few seconds of fitting are still to do."""
    cache = host.cache("network", 32)
    return settings.draw.is_large and any(_key(each, settings, host) not in cache for each in settings.methods)


def _fit(method: Method, settings: Settings, floor: float, host: Host) -> Recovery:
    def compute() -> Recovery:
        if not isinstance(method, Card):
            return fit_from_truth(method, settings.draw.problem, host.ticker(f"Tuning {in_sentence(method.title)}"))
        fits = recover(settings.draw.problem, method, _values(method, settings, host))
        for fit in islice(fits, _DRAFT_ITERATIONS if host.dragged else None):
            host.preview(partial(figures.iterations, {method: fit}, floor), "Error so far")
        return fit

    return host.cache("network", 32).fetch(_key(method, settings, host), compute)


def _fits(settings: Settings, floor: float, host: Host) -> dict[Method, Recovery]:
    return {method: _fit(method, settings, floor, host) for method in settings.methods}


def _found(settings: Settings, fit: Recovery) -> Parts:
    names = np.array(settings.draw.graph.drawing.names)
    nodes = {
        "Node": names,
        "Probability": fit.inclusion.round(3),
        "Estimate": fit.coef.round(2),
        "Truth": fit.truth.round(2),
    }
    order = np.lexsort((-np.abs(fit.coef), -nodes["Probability"]))
    table = pd.DataFrame(nodes).iloc[order[fit.found[order]]]
    yield Text("Which nodes are found?", "subheader")
    leaders = series(plain(brief(each, 30)) for each in table["Node"].head(8))
    yield Text(f"{count(len(table), 'node')}, led by {leaders}." if len(table) else "None.")
    yield Table("found", table, is_data=True, probabilities=["Probability"])


def recovery(settings: Settings, host: Host) -> Parts:
    draw, problem, shown = settings.draw, settings.draw.problem, settings.shown or settings.methods[0]
    floor = oracle_error(problem)
    fit = _fit(shown, settings, floor, host)
    figure = figures.truth_and_recovery(draw.graph.drawing, problem.picked, fit, in_sentence(shown.title), shown.colour)
    n_active = int((problem.coef != 0).sum())
    answer = (
        f"**{shown.title} finds {n_active - fit.missed.sum():,} of the {n_active:,} active nodes,** with "
        f"{count(fit.false_alarms.sum(), 'false alarm')} and a relative error of {fit.error:.3f}."
    )
    caption = (
        f"The active nodes are the ends of {count(len(problem.picked), 'random edge')}. A method sees only "
        f"{len(problem.y):,} noisy mixtures of all {len(problem.coef):,} nodes. Larger markers are larger values."
    )
    yield Chart("graph_picture", figure, "The true active nodes beside those that are recovered", caption, answer)
    for rival in [each for each in settings.methods if each != shown][:1]:
        other = _fit(rival, settings, floor, host)
        yield Text(f"{rival.title} finds {n_active - other.missed.sum():,}, with {other.error:.3f}.", "answer")
    yield from _found(settings, fit)
    yield from _scores(settings, floor, host)
    yield from _progress(settings, floor, host)
    fits = _fits(settings, floor, host)
    if values := {each: _values(each, settings, host) for each in fits if isinstance(each, Card)}:
        source = scripts.call("experiments.network_problem", draw.graph.code, random_state=draw.seed, **draw.options)
        yield Python(lambda: scripts.recovery(source, problem, values, fits))
    if by_edge := {each.title: fit.group_inclusion for each, fit in fits.items() if fit.group_inclusion is not None}:
        note = (
            "For set cover, the probability that the edge itself was picked. The other priors select no edges, so "
            "theirs is the probability that either end is on."
        )
        edges = pd.DataFrame({"Edge": problem.groups.names, "Truly picked": problem.groups_on, **by_edge})
        likeliest_first = edges.sort_values(next(iter(by_edge)), ascending=False)
        table = Table("edges", likeliest_first, is_data=True, probabilities=list(by_edge))
        yield Folded("Edge probabilities", [Text(note, "caption"), table])
    yield Folded("Formulas, and where they differ from the source", [*formulas(fits), Text(_DIFFERENCES)])


def _progress(settings: Settings, floor: float, host: Host) -> Parts:
    yield Text("How does each fit get there?", "subheader")
    figure = figures.iterations(_fits(settings, floor, host), floor)
    caption = f"Even knowing the true support leaves an error of {floor:.3f} on this draw."
    yield Chart("iterations", figure, "Each prior's error after each iteration", caption)


def _scores(settings: Settings, floor: float, host: Host) -> Parts:
    results, rows = _fits(settings, floor, host), {}
    for method, fit in results.items():
        name = method.title
        misses, false_alarms = fit.missed.sum(), fit.false_alarms.sum()
        for kind, value in {"error": fit.error, "misses": misses, "false_alarms": false_alarms}.items():
            yield Numbers(kind, {method.short: value})
        steps = f"{len(fit.errors)}{'' if fit.converged else ', not converged'}"
        rows[name] = {"Error": f"{fit.error:.3f}", "Misses": f"{misses:,}", "False alarms": f"{false_alarms:,}"}
        rows[name]["Iterations"] = "–" if fit.coef_std is None else steps
    yield Numbers("error", {"floor": floor})
    yield Text("How do the methods compare on this draw?", "subheader")
    caption = (
        "A node is found when it is more likely on than off, or when a penalised fit keeps it. Each such fit "
        "gets the strength that comes closest to the truth. One draw can favour any method, so try other seeds."
    )
    yield Table.of("table", "Method", rows, caption)
    yield convergence_warning({method.title: fit for method, fit in results.items()})


view = view_of(recovery)
