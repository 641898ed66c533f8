"""Figures 7 to 9 of the set cover paper, one panel per prior. ``names`` labels the three variables."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.catalogue.card import Card
from sparsecore.experiments.properties import KAPPA, TAIL, ExplainAway, JointDensity, Profiles
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import GREY, Panels, Spec, literal
from sparsecore.plots.labels import label_curves, note
from sparsecore.plots.traces import band, compact, heatmap, line
from sparsecore.shrinkage.marginal import Estimate

Point = tuple[float, float]  # (κ1, κ2)
# A cell whose standard error passes this share of the colour scale is left blank.
_UNSURE = 0.05
# The least change in E[κ3], and the least correlation, that a verdict counts.
_LEVEL, _UNRELATED = 0.01, 0.15
_UNIT = {"range": [0, 1], "tickvals": [0, 0.5, 1], "showgrid": False, "fixedrange": True}
_LOG_DENSITY_RANGE = (-3.0, 3.0)


def _kappas(names: Sequence[str]) -> list[str]:
    return [f"κ<sub>{literal(name)}</sub>" for name in names]


def name_of(card: Card) -> str:
    """All these priors are continuous, and the one that ignores the groups is there for comparison."""
    name = "no groups" if card.key == "generalised-beta" and card.title == "Generalised beta" else card.title
    name = name.removeprefix("Continuous ")
    return name[0].upper() + name[1:]


def _title(card: Card, bound: float | None, *, improper: bool = False) -> str:
    remark = f", bounded at {bound:g}" if bound else ", improper" if improper else ""
    return f"<b>{name_of(card)}</b>{remark}"


def bending(fall: Estimate) -> int:
    """1 if E[κ3] falls as κ1 rises, which is explaining away, −1 if it rises, and 0 if it is level within its error."""
    return int(np.sign(fall.value)) if abs(fall.value) > max(_LEVEL, 2 * float(fall.error)) else 0


def togetherness(joint: JointDensity) -> int:
    """1 if the two κ are clearly correlated, −1 if clearly opposed, and otherwise 0."""
    return int(np.sign(joint.correlation)) if abs(joint.correlation) > _UNRELATED else 0


def _square_panels(titles: list[str], names: Sequence[str]) -> Panels:
    across, up = (f"share removed, {each}" for each in _kappas(names)[:2])
    panels = Panels(titles, {**_UNIT, "title": across}, {**_UNIT, "title": up}, height=400, aspect=1.5)
    panels.fix_margins(52, 84, 46)
    return panels


def _contour(kappa: Floats, values: Floats, low: float, high: float, step: float, name: str) -> Spec:
    """A contour is described as a heatmap is, with levels and their lines."""
    lines = {"width": 0.5, "color": "rgba(0, 0, 0, 0.35)", "smoothing": 0}
    hover = f"(%{{x:.2f}}, %{{y:.2f}})<br>{name} %{{z:.3f}}<extra></extra>"
    cells = heatmap(values.T, x=compact(kappa), y=compact(kappa), hovertemplate=hover)
    return cells | {"type": "contour", "contours": {"start": low, "end": high, "size": step}, "line": lines}


def _round_step(span: float, levels: int) -> float:
    """The smallest of 1, 2 or 5 × 10^k that divides the span into no more than ``levels``."""
    steps = np.outer(10.0 ** np.arange(-4, 6), [1, 2, 5]).ravel()
    return float(steps[np.searchsorted(steps, span / levels)])


def explain_away(
    results: Mapping[Card, ExplainAway],
    names: Sequence[str],
    picked: Point | None,
    *,
    difference: bool = False,
    is_draft: bool = False,
) -> Figure:
    """In a draft, or with nothing picked, the colours span every value that is possible."""
    is_fitted = picked is not None and not is_draft
    kappa = next(iter(results.values())).kappa
    estimates = [each.difference if difference else each.mean for each in results.values()]
    shown = np.array([np.where(each.error > _UNSURE, np.nan, each.value) for each in estimates])
    panels = _square_panels([_title(card, each.bound) for card, each in results.items()], names)
    first, _, third = _kappas(names)
    if difference:
        # Monte Carlo noise alone must not fill the scale and pass for an effect.
        noise = 16 * max(np.median(each.error) for each in estimates)
        reach = max(np.nanmax(np.abs(shown)), noise, 0.005) if is_fitted else 0.2
        step = _round_step(reach, 8)
        # Zero lies mid-band, so a panel with no effect is one flat colour.
        high = (np.ceil(reach / step - 0.5) + 0.5) * step
        low, name, ticks = -high, f"change from {first} = ½", np.array([-1, 0, 1]) * (high - step / 2)
    else:
        least, most = (np.nanmin(shown), np.nanmax(shown)) if is_fitted else (0, 1)
        step = _round_step(max(most - least, 0.01), 20)
        low, high = np.floor(least / step) * step, np.ceil(most / step) * step
        name, ticks = (
            f"expected share removed, {third}",
            np.arange(low, high + step / 2, step * np.ceil((high - low) / step / 5)),
        )
    panels.colour_bar(name, "RdBu_r" if difference else "Viridis", low, high, tickvals=ticks.round(4))

    verdicts = {
        1: f"Bent: as {first} rises, {third} falls.<br>That is explaining away",
        -1: f"Bent the other way:<br>{first} and {third} rise together",
        0: f"Level: {first} says<br>nothing about {third}",
    }
    for index, (values, result) in enumerate(zip(shown, results.values(), strict=True)):
        panels.add(index, _contour(kappa, values, low, high, step, name))
        line_at = picked[1] if picked else 0.8
        note(panels, index, 0.6, line_at, verdicts[bending(result.fall(line_at))], up=-52 if line_at > 0.5 else 52)
        if picked:
            panels.add(index, _dot(picked, "#222222" if difference else "#FFFFFF"))
    return panels.figure(showlegend=False, dragmode=False)


def _dot(picked: Point, ink: str) -> Spec:
    """The picked point, and the line along which the slices are taken."""
    return line([0, 1, np.nan, picked[0]], [picked[1]] * 4, "", ink, hoverinfo="skip") | {
        "mode": "lines+markers",
        "line": {"color": ink, "dash": "dot", "width": 1.5},
        "marker": {"size": [0, 0, 0, 11], "opacity": 1, "line": {"width": 1.5, "color": "#222222"}},
    }


def standard_errors(estimates: Mapping[Card, Estimate], names: Sequence[str]) -> Figure:
    notes = {card: "" if each.error.max() > 1e-9 else ", not sampled" for card, each in estimates.items()}
    panels = _square_panels([f"<b>{name_of(card)}</b>{remark}" for card, remark in notes.items()], names)
    step = _round_step(max(1e-3, *(float(np.quantile(each.error, 0.9)) for each in estimates.values())), 8)
    panels.colour_bar("standard error", "Blues", 0, 8 * step)
    for index, each in enumerate(estimates.values()):
        panels.add(index, _contour(KAPPA, each.error, step, 8 * step, step, "standard error"))
    return panels.figure()


def slices(
    results: Mapping[Card, ExplainAway], densities: Mapping[Card, Floats], names: Sequence[str], picked: Point
) -> Figure:
    first, second, third = _kappas(names)
    titles = [f"<b>Along the line</b> {second} = {picked[1]:g}", f"<b>At its point</b> {first} = {picked[0]:g}"]
    panels = Panels(titles, {"range": [0, 1]}, {}, height=290, shared=False, gap=0.1)
    panels.reserve_margins(72, 20, 50)
    kappa, along = next(iter(results.values())).kappa, {card: each.along(picked[1]) for card, each in results.items()}
    means = np.array([each.value for each in along.values()])
    mean_axis = {"title": f"expected {third}", "range": [means.min() - 0.02, means.max() + 0.02]}
    panels.axes(0, {"title": first}, mean_axis)
    # The density may have poles at both ends, which would flatten everything between.
    tallest = max(density[np.abs(kappa - 0.5) < 0.451].max() for density in densities.values())
    panels.axes(1, {"title": third}, {"title": f"density of {third}", "range": [0, 1.25 * tallest]})
    for card, estimate in along.items():
        dash = "solid" if card.takes_groups else "dash"
        panels.add(0, *_with_error(kappa, estimate, name_of(card), card.colour, dash))
        density = line(kappa, densities[card], name_of(card), card.colour, dash)
        panels.add(1, density)
    label_curves(panels, 0)
    label_curves(panels, 1)
    return panels.figure()


def _with_error(x: Floats, estimate: Estimate, name: str, colour: str, dash: str, **more: object) -> list[Spec]:
    """Where the chains disagree widely, their spread understates the error, so nothing is drawn."""
    is_sure = estimate.error <= _UNSURE * np.maximum(np.abs(estimate.value), 2)
    curve = line(x, np.where(is_sure, estimate.value, np.nan), name, colour, dash, **more)
    if not estimate.error.any():
        return [curve]
    return [band(x, estimate.value, np.where(is_sure, 2 * estimate.error, 0), colour), curve]


def joint_density(results: Mapping[Card, JointDensity], names: Sequence[str]) -> Figure:
    panels = _square_panels([_title(card, each.bound, improper=each.windowed) for card, each in results.items()], names)
    low, high = _LOG_DENSITY_RANGE
    ticks = {"tickvals": [low, 0, high], "ticktext": [f"≤ {low:g}", "0", f"≥ {high:g}"]}
    panels.colour_bar("log density: bright is likely", "Magma", low, high, **ticks)
    for index, each in enumerate(results.values()):
        value, error = each.log_density
        unsure = (error > _UNSURE * (high - low)) & (value + 2 * error > low)
        panels.add(index, _contour(each.kappa, np.where(unsure, np.nan, value), low, high, 0.5, "log density"))
        verdict = {1: "They shrink together", -1: "One shrinks as the other does not", 0: "Little or no link"}
        note(panels, index, 0.5, 0.82, f"{verdict[togetherness(each)]}<br>correlation {each.correlation:z.2f}")
    return panels.figure()


def profiles(results: Mapping[Card, Profiles], names: Sequence[str], y_max: float) -> Figure:
    """A panel for each variable. A prior that takes no groups is the same in both."""
    y = y_max * np.linspace(0, 1, 90) ** 1.5
    curves = {card: [each.shrinkage(y) for each in result.marginals] for card, result in results.items()}
    n_panels = max(map(len, curves.values()))
    top = 1.18 * max(
        float(each.value[each.error < 0.1].max(initial=0.01)) for found in curves.values() for each in found
    )
    x_axis, y_axis = (
        {"title": "observation y", "range": [0, y_max]},
        {"title": "amount removed", "range": [0, top]},
    )
    titles = [f"<b>Variable {literal(name)}</b>" for name in names[:n_panels]]
    panels = Panels(titles, x_axis, y_axis, height=380, gap=0.04, aspect=1.1)
    panels.reserve_margins(60, 12, 46)
    for index, (card, found) in product(range(n_panels), curves.items()):
        name = name_of(card) + (f", bounded at {results[card].bound:g}" if results[card].bound else "")
        dash = "solid" if card.takes_groups or len(curves) == 1 else "dot"
        if found:
            panels.add(index, *_with_error(y, found[min(index, len(found) - 1)], name, card.colour, dash))
    for index in range(n_panels):
        label_curves(panels, index)
    first = next(found[0].value for found in curves.values() if found)
    if first[-1] < 0.5 * first.max():
        peak = int(first.argmax())
        note(panels, 0, y[peak], first[peak], "Past this peak, less and less<br>is removed: a signal is spared", 46, 44)
    return panels.figure(showlegend=False)


def theorem(card: Card, result: Profiles, names: Sequence[str]) -> Figure:
    """On log axes, an amount that vanishes like 1/y runs parallel to the guide."""
    decades = {"type": "log", "dtick": 1}
    panels = Panels([""], {"title": "observation y", **decades}, {"title": "amount removed", **decades}, height=280)
    panels.reserve_margins(76, 28, 50)
    panels.add(0, line(TAIL, 1 / TAIL, "1 / y", GREY, "dot"))
    for marginal, name, dash in zip(result.marginals, names, ("solid", "dash"), strict=False):
        panels.add(0, *_with_error(TAIL, marginal.shrinkage(TAIL), f"variable {literal(name)}", card.colour, dash))
    label_curves(panels, 0)
    return panels.figure()
