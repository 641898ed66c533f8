"""Background subtraction: §5.4 of the set cover paper, on any scene."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.background import (
    NOISE_SD,
    STILL_WITHIN,
    Sensor,
    StoppedFit,
    synthetic_scene,
    until_still,
)
from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import Recovery, implied_values
from sparsecore.experiments.tuning import METHODS, Method
from sparsecore.imaging.foreground import THRESHOLD, foreground, small_pair
from sparsecore.plots.figure import Figure
from sparsecore.plots.images import foregrounds
from sparsecore.reports.wording import series
from sparsecore.views import scripts
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.hyperparameters import Pairs, believed
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, view_of
from sparsecore.views.wording import convergence_warning, formulas, in_sentence
from sparsecore.views.workers import Workers

_ALT = "The frame, what moved, and each recovery of it"
_FITS_AT_ONCE = 2  # each has its own copy of the measurements
_STRUCTURES = {"MRF": "four neighbours", "GSS": "disjoint 3×3 patches", "SS": "no groups", "Lasso": "no groups"}
_sensor = lru_cache(1)(Sensor)  # one for all visitors, as it holds up to 120 MB


@dataclass(frozen=True)
class Scene:
    """A frame and its background, each 80 × 80. ``identity`` tells it from any other scene."""

    identity: object
    frame: Floats = field(compare=False, repr=False)
    background: Floats = field(compare=False, repr=False)
    built_in_frame: int | None = None


def built_in_scene(frame: int = 15) -> Scene:
    frames, background = synthetic_scene()
    return Scene(frame, *small_pair(frames[frame], background), frame)


@dataclass(frozen=True)
class Settings:
    scene: Scene = field(default_factory=built_in_scene)
    n_rows: int = 900
    methods: tuple[Method, ...] = (METHODS["SCP"], METHODS["SS"])
    threshold: float = THRESHOLD
    noise_sd: float = NOISE_SD
    seed: int = 0
    belief: Pairs = ()


def _figure(settings: Settings, truth: Floats, stopped: dict[Method, StoppedFit]) -> Figure:
    fits = {each.title: stopped[each].fit for each in settings.methods if each in stopped}
    pictures = {f"<b>{name}</b>, error {fit.error:.3f}": fit.coef.reshape(truth.shape) for name, fit in fits.items()}
    return foregrounds(settings.scene.frame, truth, pictures)


def _fitted(settings: Settings, truth: Floats, problem: Problem, host: Host) -> dict[Method, StoppedFit]:
    """A method near its threshold takes hundreds of iterations, so the finished ones are kept and shown meanwhile."""
    cache, tick = host.cache("background", 24), host.ticker("Fitting")
    drawn = (
        settings.scene.identity,
        settings.threshold,
        settings.n_rows,
        settings.noise_sd,
        settings.seed,
        settings.belief,
    )
    stopped = {method: cache[drawn, method] for method in settings.methods if (drawn, method) in cache}
    n_previewed = 0

    def preview() -> Figure:
        nonlocal n_previewed
        n_previewed = len(stopped)
        return _figure(settings, truth, stopped)

    def report() -> None:
        if n_previewed < len(stopped):
            host.preview(preview, _ALT)
        tick()

    def fit(method: Method) -> None:
        given = believed(method, settings.belief) if isinstance(method, Card) else {}
        stopped[method] = until_still(method, problem, workers.tick, given)

    workers = Workers(report)
    try:
        workers.run({each: partial(fit, each) for each in settings.methods if each not in stopped}, _FITS_AT_ONCE)
    finally:
        cache.update({(drawn, method): each for method, each in stopped.items()})
    return {method: stopped[method] for method in settings.methods}


def recovery(settings: Settings, host: Host) -> Parts:
    if not settings.methods:
        raise NothingToShow("Pick a method.")
    scene, n_rows = settings.scene, settings.n_rows
    truth = foreground(scene.frame, scene.background, settings.threshold)
    host.take_turn()
    problem, n_changed = _sensor(settings.seed).problem(truth, n_rows, settings.noise_sd), (truth != 0).sum()
    stopped = _fitted(settings, truth, problem, host)
    fits = {method: each.fit for method, each in stopped.items()}
    found = series(in_sentence(each.title) for each, fit in fits.items() if fit.error < 0.1)
    failed = series(in_sentence(each.title) for each, fit in fits.items() if fit.error >= 0.1)
    answer = (
        f"**{n_rows:,} are enough for {found}{f', but not for {failed}' if failed else ''}.**"
        if found
        else f"**{n_rows:,} are too few for {failed}.** Try more, or less noise."
    )
    answer += f" That is {n_rows / n_changed:.1f} for each pixel that changed."
    caption = (
        f"Only {n_changed:,} of the {truth.size:,} pixels differ from the background, and they lie together. A method "
        "sees no picture, just random weighted sums of the differences. An error under 0.1 counts as found."
    )
    yield Chart("scenes", _figure(settings, truth, stopped), _ALT, caption, answer)
    yield convergence_warning({method.title: each.fit for method, each in stopped.items() if not each.is_still})
    yield from _scores(fits)
    if any(isinstance(each, Card) for each in fits):
        yield Python(lambda: _script(settings, truth, problem, fits))
    yield Folded("The methods, and their formulas", formulas(fits))


def _scores(fits: dict[Method, Recovery]) -> Parts:
    rows = {
        method.title: {
            "Structure": _STRUCTURES.get(method.short, "overlapping 3×3 patches, and single pixels"),
            "Error": f"{fit.error:.3f}",
            "Pixels missed": f"{fit.missed.sum():,}",
            "False alarms": f"{fit.false_alarms.sum():,}",
        }
        for method, fit in fits.items()
    }
    caption = (
        "Priors get the hyperparameters that the true picture implies, unless you have stated a belief. Penalised "
        f"fits get their best strength on it. A fit ends when its picture is still to {STILL_WITHIN:.1%}; the P(on) "
        "of a few faint pixels may be swinging yet."
    )
    yield Table.of("scores", "Method", rows, caption)
    yield Numbers("error", {method.short: fit.error for method, fit in fits.items()})


def _script(settings: Settings, truth: Floats, problem: Problem, fits: dict[Method, Recovery]) -> scripts.Script:
    """Any foreground but the built-in one comes as a file."""
    frame, files = settings.scene.built_in_frame, {}
    picture = scripts.call("experiments.synthetic_foreground", frame=frame, threshold=settings.threshold)
    if frame is None:
        picture = "np.loadtxt('foreground.csv', delimiter=',', encoding='utf-8')"
        files = {"foreground.csv": lambda: pd.DataFrame(truth).to_csv(header=False, index=False).encode()}
    options = {"n_rows": settings.n_rows, "random_state": settings.seed, "noise_sd": settings.noise_sd}
    source = scripts.call("experiments.foreground_problem", picture, **options)
    values = {
        each: implied_values(each, problem) | believed(each, settings.belief) for each in fits if isinstance(each, Card)
    }
    return replace(scripts.recovery(source, problem, values, fits, stop_early=True), files=files)


view = view_of(recovery)
