"""A prior's whole family at once: one property of it over the plane of its two shapes, a and b."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from sparsecore.arrays import Callback, Floats
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import A, B
from sparsecore.groups import Incidence
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import Spec
from sparsecore.plots.planes import Plane, PlaneAxis
from sparsecore.plots.shrinkage import name_of
from sparsecore.plots.traces import line
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.shrinkage.sampling import QUICK
from sparsecore.shrinkage.solvers import kappa_solver
from sparsecore.views import section4
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Numbers, Parts, Text
from sparsecore.views.wording import in_sentence

NOISE, SIGNAL, EXPLAINING, ERROR = "Noise removed", "Signal lost", "Explaining away", "Error on a sparse signal"
# For each property: what is measured, and the names of the regions where it is lowest and highest.
PROPERTIES = {
    NOISE: ("the amount removed from y = 1", "keeps noise", "removes noise"),
    SIGNAL: ("the amount removed from y = 10", "spares a signal", "cuts a signal down"),
    EXPLAINING: ("the fall in κ₃", "least explaining away", "most explaining away"),
    ERROR: ("the mean squared error", "least error", "most error"),
}
_TICKS = [0.1, 0.2, 0.5, 1, 2, 5]
_NODES = np.geomspace(A.low, A.high, 12)
_COARSENESS, _EFFECT, _LEVEL = 2.5, 4.0, 0.005


@dataclass(frozen=True)
class Settings:
    """The map is of ``prior``, with all but a and b as on the ``page``. ``share_on`` is the sparse signal's."""

    page: section4.Settings = field(default_factory=section4.Settings)
    prior: Card = section4.Settings.scp
    shown: str = NOISE
    share_on: float = 0.1


def _prior(settings: Settings) -> tuple[Any, Incidence]:
    prior = settings.page.prior(settings.prior)
    return prior, settings.page.structure.matching_for(prior).incidence


def _cell(prior: Any, incidence: Incidence, settings: Settings, tick: Callback) -> float:
    """The property at one point, on coarser grids than the page's own pictures use."""
    page, is_pinned = settings.page, settings.shown == EXPLAINING
    needs: dict[str, Any] = {"held": page.variables[:2]} if is_pinned else {"observed": True}
    bounded = bounded_if_needed(prior, incidence, **needs)
    solver = kappa_solver(bounded, incidence, page.seed, effort=QUICK, tick=tick, coarseness=_COARSENESS)
    if is_pinned:
        [[low], [high]] = solver.explain_away(np.array([0.1, 0.9]), np.array([0.8]), page.variables)
        return float(low - high)
    marginal = solver.marginal(page.variables[0], np.array(page.held, dtype=float), 10)
    if settings.shown == ERROR:
        return float(marginal.risk(np.array([0, _EFFECT])) @ [1 - settings.share_on, settings.share_on])
    return float(marginal.shrinkage(np.array(1.0 if settings.shown == NOISE else 10.0)).value)


def _mapped(settings: Settings, host: Host) -> tuple[Floats, Floats]:
    """The property, and the b up to which the prior is improper. Each has a row for each a."""
    tick = host.ticker("Filling in the map")
    values, edge = np.full((len(_NODES), len(_NODES)), np.nan), np.zeros(len(_NODES))
    usual, incidence = _prior(settings)
    for row, a in enumerate(_NODES):
        for column, b in enumerate(_NODES):
            tick()
            values[row, column] = _cell(replace(usual, a=a, b=b), incidence, settings, tick)
            host.preview(partial(_figure, values, 0 * edge, settings), "The map so far", after=1.5)
        edge[row] = _last_improper(replace(usual, a=a), incidence)
    return values, edge


def _last_improper(prior: Any, incidence: Incidence) -> float:
    """By bisection, since a lighter tail never makes a prior improper."""
    prior, low, high = replace(prior, bound=None) if hasattr(prior, "bound") else prior, B.low, B.high
    if replace(prior, b=low).is_proper(incidence):
        return 0.0
    if not replace(prior, b=high).is_proper(incidence):
        return high
    while high > 1.03 * low:
        middle = (low * high) ** 0.5
        low, high = (low, middle) if replace(prior, b=middle).is_proper(incidence) else (middle, high)
    return high


def _extremes(values: Floats) -> Floats:
    """Where the lowest tenth of the map lies, and the highest, as the logs of a and b. They are kept apart."""
    places = np.stack(np.meshgrid(np.log10(_NODES), np.log10(_NODES), indexing="ij"), axis=-1)
    low, high = np.nanquantile(values, [0.1, 0.9])
    middles = np.array([np.median(places[values <= low], axis=0), np.median(places[values >= high], axis=0)])
    if (np.abs(middles[0] - middles[1]) < [0.2, 0.8]).all():
        middles[:, 0] = middles[:, 0].mean().clip(-0.75, 0.45) + np.array([0.12, -0.12])
    return middles.clip([-0.9, -0.97], [0.6, 0.67])


def _figure(values: Floats, edge: Floats, settings: Settings) -> Figure:
    measure, *regions = PROPERTIES[settings.shown]
    across = PlaneAxis("b", "shape of the tail, b: heavy to light", _NODES, _TICKS)
    up = PlaneAxis("a", "near zero, a: peaked to flat", _NODES, _TICKS)
    drawn = Plane(f"<b>{name_of(settings.prior)}</b>: {settings.shown.lower()}", measure, values, across, up)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    # Rounding alone must not fill the scale and pass for an effect.
    drawn.colour_bar(measure.removeprefix("the "), "Viridis", low, max(high, low + 10 * _LEVEL))
    if edge.any():
        outline = [B.low, *np.maximum(edge, B.low), B.low], [A.low, *_NODES, A.high]
        veil: Spec = {"fill": "toself", "fillcolor": "rgba(255, 255, 255, 0.4)"}
        drawn.panels.add(0, line(*outline, "improper", "#FFFFFF", "dash", **veil))
        drawn.name((B.low * np.median(edge[edge > 0])) ** 0.5, 2, "improper")
    for card in (each for each in CARDS.values() if each.prior is section4.INDEPENDENT.prior):
        if {"a", "b"} <= card.fixed.keys():
            drawn.landmark(
                card.fixed["b"], card.fixed["a"], card.title, "diamond", up=10 if card.fixed["a"] < 1 else 18
            )
    drawn.landmark(np.inf, 1, "Lasso", "triangle-right", -4, -18)
    drawn.landmark(4.5, np.inf, CARDS["student-t"].title, "triangle-up", -4, -28)
    if high - low > _LEVEL:
        for name, (y, x) in zip(regions, _extremes(values), strict=True):
            drawn.name(10**x, 10**y, f"<b>{name}</b>", right=-18 if x > 0.3 else 18 if x < -0.6 else 0)
    drawn.columns["improper"] = (edge[:, None] >= _NODES).ravel()
    return drawn.figure()


def plane(settings: Settings, host: Host) -> Parts:
    if not host.wants("plane"):
        return
    page, (measure, *_) = settings.page, PROPERTIES[settings.shown]
    # Moving the ring must not compute the map again.
    prior = replace(page, a=A.start, b=B.start).prior(settings.prior)
    key = prior, page.structure, page.variables, page.held, page.seed, settings.shown, settings.share_on
    values, edge = host.cache("planes", 12).fetch(key, _mapped, settings, host)
    caption = (
        "The diamonds are named priors with those shapes, and the triangles point to limits beyond the map. The "
        "normal-exponential-gamma is the whole line a = 1, and the normal-gamma the far right."
    )
    if settings.shown == ERROR:
        caption += f" The signal is {_EFFECT:g} for {settings.share_on:.0%} of the time, and otherwise 0."
    caption += " Where the prior is improper and has to be, its variances are bounded." if edge.any() else ""
    if not host.dragged:
        value = _cell(*_prior(settings), settings, host.ticker("Working"))
        by_a, by_b = (np.ptp(values, axis=each).mean() for each in (0, 1))
        verdict = "The shape near zero, a, matters more" if by_a > by_b else "The tail, b, matters more"
        verdict = "Both shapes matter" if 0.5 < (by_a + 1e-9) / (by_b + 1e-9) < 2 else verdict
        answer = (
            f"**{verdict if np.ptp(values) > _LEVEL else 'Neither shape matters'}.** Under "
            f"{in_sentence(name_of(settings.prior))}, {measure} runs from {values.min():z.2f} to {values.max():z.2f}, "
            f"and at a = {page.a:g} and b = {page.b:g} it is {value:z.2f}."
        )
        yield Numbers(
            "plane", {"lowest": values.min(), "highest": values.max(), "here": value, "by_a": by_a, "by_b": by_b}
        )
        yield Text(answer, "answer")
    yield Chart(
        "plane",
        _figure(values, edge, settings),
        "One property over the plane of a and b",
        caption,
        question="Each point is a prior",
    )
