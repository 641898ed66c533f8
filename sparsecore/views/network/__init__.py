"""Network recovery: §5.3 of the set cover paper, on any graph."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

import pandas as pd

from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem, network_problem
from sparsecore.experiments.recovery import Recovery, implied_values, oracle_error, recover
from sparsecore.experiments.tuning import METHODS, Method, fit_from_truth
from sparsecore.reports.wording import count
from sparsecore.views import scripts
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import Pairs
from sparsecore.views.network import figures
from sparsecore.views.network.graphs import Graph, generated
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, SideBySide, Table, Text, view_of
from sparsecore.views.wording import convergence_warning, formulas

LIVE_UP_TO_NODES = 500
_DRAFT_ITERATIONS = 30  # the rest mostly polish
_DIFFERENCES = (
    "The paper's eq. 9 is a bare potential, which favours groups that cover more; the form above is the "
    "generative one. Its eq. 8 needs the extra rate p₀, and a π that may pass ½, to work on a network. "
    "GCP and the MRF did not generate this problem, so their implied values are those that best "
    "predict each node's true state from its neighbours. GSS pairs up as many nodes as it can along edges."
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
            return fit_from_truth(method, settings.draw.problem, host.ticker(f"Tuning {method.short}"))
        fits = recover(settings.draw.problem, method, _values(method, settings, host))
        for fit in islice(fits, _DRAFT_ITERATIONS if host.dragged else None):
            host.preview(partial(figures.iterations, {method: fit}, floor), "Error so far")
        return fit

    return host.cache("network", 32).fetch(_key(method, settings, host), compute)


def _fits(settings: Settings, floor: float, host: Host) -> dict[Method, Recovery]:
    return {method: _fit(method, settings, floor, host) for method in settings.methods}


def introduction(settings: Settings, host: Host) -> Parts:
    problem = settings.draw.problem
    yield Text(
        f"Picking {count(len(problem.picked), 'edge')} of {len(problem.groups):,} at random switches on "
        f"{(problem.coef != 0).sum():,} of the {len(problem.coef):,} nodes. Each method sees only "
        f"{len(problem.y):,} noisy random mixtures of all the nodes' values."
    )


def recovery(settings: Settings, host: Host) -> Parts:
    draw, problem, shown = settings.draw, settings.draw.problem, settings.shown or settings.methods[0]
    floor = oracle_error(problem)
    fit = _fit(shown, settings, floor, host)
    figure = figures.truth_and_recovery(draw.graph.drawing, problem.picked, fit, shown.short, shown.colour)
    caption = (
        f"{shown.short} misses {count(fit.missed.sum(), 'active node')} and raises "
        f"{count(fit.false_alarms.sum(), 'false alarm')}, with a relative error of {fit.error:.3f}; "
        "larger markers are larger coefficients."
    )
    yield Chart("graph_picture", figure, f"The true active nodes beside those that {shown.short} recovers", caption)

    yield SideBySide(_progress(settings, floor, host), _scores(settings, floor, host))
    fits = _fits(settings, floor, host)
    if values := {each: _values(each, settings, host) for each in fits if isinstance(each, Card)}:
        source = scripts.call("experiments.network_problem", draw.graph.code, random_state=draw.seed, **draw.options)
        yield Python(lambda: scripts.recovery(source, problem, values, fits))
    if by_edge := {each.short: fit.group_inclusion for each, fit in fits.items() if fit.group_inclusion is not None}:
        note = (
            "For SCP, the probability that the edge itself was picked. GCP and the MRF select no edges, so "
            "theirs is the probability that either end is on."
        )
        edges = pd.DataFrame({"Edge": problem.groups.names, "Truly picked": problem.groups_on, **by_edge})
        likeliest_first = edges.sort_values(next(iter(by_edge)), ascending=False)
        table = Table("edges", likeliest_first, is_data=True, probabilities=list(by_edge))
        yield Folded("Edge probabilities", [Text(note, "caption"), table])
    yield Folded("Formulas, and where they differ from the paper", [*formulas(fits), Text(_DIFFERENCES)])


def _progress(settings: Settings, floor: float, host: Host) -> Parts:
    yield Text("How message passing gets there", "subheader")
    figure = figures.iterations(_fits(settings, floor, host), floor)
    caption = f"Even knowing the true support leaves an error of {floor:.3f} on this draw."
    yield Chart("iterations", figure, "Each prior's error after each iteration", caption)


def _scores(settings: Settings, floor: float, host: Host) -> Parts:
    results, rows = {method.short: fit for method, fit in _fits(settings, floor, host).items()}, {}
    for name, fit in results.items():
        misses, false_alarms = fit.missed.sum(), fit.false_alarms.sum()
        for kind, value in {"error": fit.error, "misses": misses, "false_alarms": false_alarms}.items():
            yield Numbers(kind, {name: value})
        steps = f"{len(fit.errors)}{'' if fit.converged else ', not converged'}"
        rows[name] = {"Error": f"{fit.error:.3f}", "Misses": f"{misses:,}", "False alarms": f"{false_alarms:,}"}
        rows[name]["Iterations"] = "–" if fit.coef_std is None else steps
    yield Numbers("error", {"floor": floor})
    yield Text("This draw", "subheader")
    caption = (
        "Error is ‖estimate − β‖ / ‖β‖. A node is found when P(on) > ½, or when a baseline keeps it. Each baseline "
        "gets the strength that comes closest to the truth. One draw can favour any method, so try other seeds."
    )
    yield Table.of("table", "Method", rows, caption)
    yield convergence_warning(results)


view = view_of(introduction, recovery)
