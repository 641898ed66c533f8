"""What the data settled about each hyperparameter, and how far the selections lean on one of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from sparsecore.arrays import Floats, Mask
from sparsecore.estimators import derived, selection, sensitivity
from sparsecore.estimators.sensitivity import Held, Learned
from sparsecore.experiments.own_data import Model, hyperparameters, leading, value_of
from sparsecore.io.source import brief
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import FAINT, GREY, Panels, Spec, labelled, shortened, stacked, tinted
from sparsecore.plots.rankings import score_axis
from sparsecore.plots.traces import bars, compact, line, scatter
from sparsecore.priors.base import Parameter
from sparsecore.reports.wording import series
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Numbers, Parts
from sparsecore.views.sliders import Slider
from sparsecore.views.wording import plain, title_of
from sparsecore.views.your_data.fits import SENSITIVITY, Settings, credible_sets, fitted_model

KINDS = ("groups", "variables")
_SETTLED = 0.4  # of the width of the prior's plausible range
_SHIFTED = 0.7  # of the prior's probability is still where it was
_REFIT_EFFORT, _SHOWN = 0.5, 10


def movable(settings: Settings, host: Host) -> list[Parameter]:
    """The hyperparameters that are in use."""
    model, offered = fitted_model(settings, host), hyperparameters(settings.prior, settings.data.dataset)
    return [each for each in offered if 0 < value_of(model, each) < np.inf]


def learned(settings: Settings, host: Host) -> dict[Parameter, Learned]:
    """Empty where the table is too large for a run of the sampler."""
    if credible_sets(settings, host).by_kind is None:
        return {}
    model, tick = fitted_model(settings, host), host.ticker("Sampling the settings")
    found = host.cache("learned", 4).fetch(settings.fit_key, sensitivity.learned, model, tick)
    return {each: found[each.name] for each in movable(settings, host) if each.name in found}


def _reach(found: Learned) -> tuple[float, float, bool]:
    """The ends of its axis, which leave room to see the prior, and whether that is a log axis."""
    prior, places = found
    low, high = np.quantile(places, [0.005, 0.995])
    if prior.is_rate and np.median(places) > -2.5:
        return 0.001, 0.999, False
    first, last = prior.quantiles([0.01, 0.99])
    ends = np.array([min(low, max(first, 3 * low - 2 * high)), max(high, min(last, 3 * high - 2 * low))])
    low, high = (float(f"{each:.2g}") for each in prior.value(ends))
    return low, min(high, 0.999) if prior.is_rate else high, True


def slider(settings: Settings, host: Host) -> Slider:
    """For the value at which ``swept`` is held."""
    parameter = settings.swept or movable(settings, host)[0]
    key, label = f"held.{parameter.name}", f"Hold the {parameter.label.lower()} at"
    start = float(f"{value_of(fitted_model(settings, host), parameter):.3g}")
    if found := learned(settings, host).get(parameter):
        low, high, is_log = _reach(found)
    else:
        (low, *_, high), is_log = sensitivity.around(parameter, start), not parameter.is_rate
        low, high = float(f"{low:.2g}"), float(f"{high:.2g}")
    is_whole = parameter.domain == "{1, 2, …}"
    knee = 0.0 if is_log and not is_whole else None
    return Slider(key, label, min(low, start), max(high, start), start, is_whole, knee, parameter.meaning)


def _curves(found: Learned) -> tuple[Floats, Floats, Floats]:
    """Values along its axis, with the prior and the posterior there, each scaled to its own peak."""
    (low, high, is_log), prior = _reach(found), found.prior
    on_axis = np.log if is_log else np.asarray
    values = (np.geomspace if is_log else np.linspace)(low, high, 120)
    stretch = (1 if is_log else 1 / values) / (1 - values if prior.is_rate else 1)  # from the prior's line to the axis
    before = softmax(prior.log_density(prior.place(values))) * stretch
    drawn = on_axis(np.maximum(prior.value(found.places), 1e-300))
    counts, _ = np.histogram(drawn, len(values), (float(on_axis(low)), float(on_axis(high))))
    # Smoothing reflects at the ends, where a rate's density need not fall.
    after = gaussian_filter1d(counts.astype(float), max(0.3 * drawn.std() / np.diff(on_axis(values))[0], 0.5))
    return values, before / before.max(), after / (after.max() or 1)


def _densities(found: Mapping[Parameter, Learned], opening: int, colour: str) -> Figure:
    titles = [f"<b>{title_of(each)}</b>" for each in found]
    panels, curves = Panels(titles, {}, {}, height=150, shared=False, gap=0.03, opening=opening), {}
    for index, (parameter, each) in enumerate(found.items()):
        (low, high, is_log), (values, before, after) = _reach(each), _curves(each)
        for name, heights, ink, dash in ("before", before, GREY, "dot"), ("after", after, colour, "solid"):
            look: Spec = {"hoverinfo": "x+name", "fill": "tozeroy", "fillcolor": tinted(ink, 0.2)}
            panels.add(index, line(values, heights, name, ink, dash, **look))
        across: Spec = {"type": "log", "range": np.log10([low, high]).tolist()} if is_log else {"range": [0, 1]}
        places = np.geomspace(low, high, 7)[1::2] if is_log else np.array([0.2, 0.5, 0.8])
        ticks = [float(f"{at:.{1 if high > 20 * low else 2}g}") for at in places]
        across |= {"tickvals": ticks, "ticktext": [f"{at:g}" for at in ticks], "tickangle": 0}
        panels.axes(index, across, {"visible": False, "range": [0, 1.05]})
        curves[parameter.label] = {"value": values, "prior": before, "posterior": after}
    return panels.figure(lambda: stacked("hyperparameter", curves), showlegend=False, dragmode=False)


def settled(settings: Settings, host: Host) -> Parts:
    if settings.check != SENSITIVITY or not host.wants("settled") or not (found := learned(settings, host)):
        return
    by_verdict: dict[str, list[str]] = {"settled": [], "shifted": [], "said little about": []}
    for parameter, each in found.items():
        verdict = (
            "settled" if each.width_left < _SETTLED else "shifted" if each.overlap < _SHIFTED else "said little about"
        )
        by_verdict[verdict].append(f"the {parameter.label.lower()}")
    first, *others = (f"{verdict} {series(names)}." for verdict, names in by_verdict.items() if names)
    answer = " ".join([f"**The data {first}**", *(f"They {each}" for each in others)])
    opening = list(found).index(settings.swept) if settings.swept in found else 0
    figure, alt = _densities(found, opening, settings.prior.colour), "Each learned hyperparameter's prior and posterior"
    yield Chart("settled", figure, alt, answer=f"{answer} Grey is what was believed before the data, and colour after.")
    yield Numbers("width_left", {each.name: found[each].width_left for each in found})


def _selected(model: Model, held: Held, of: str, fdr: float) -> Mask:
    scores, optional = getattr(held, of), np.flatnonzero(derived.optional(model, of))
    chosen = optional[selection.discoveries(scores[optional], fdr)] if model.prior_.is_binary else optional[:0]
    return np.isin(np.arange(len(scores)), chosen)


def _bars(model: Model, now: Held, ranges: Mapping[str, Floats], chosen: Mapping[str, Mask], colour: str) -> Figure:
    own, kinds = sensitivity.as_fitted(model), list(ranges)
    panels = Panels([f"<b>{of.title()}</b>" for of in kinds], {}, {}, height=290, shared=False, gap=0.2)
    tables = {}
    for index, of in enumerate(kinds):
        scores, names, survives = getattr(own, of), model._names(of), np.logical_and.reduce(chosen[of])
        # Where there is no room for all, the selections that do not survive matter more than the sure ones.
        shown = leading(scores + (chosen[of][0] & ~survives), _SHOWN)
        shown = shown[leading(scores[shown], _SHOWN)]
        rank, firm, first = np.arange(len(shown)), survives[shown], dict[str, Any](showlegend=index == 0)
        labels = [shortened(names[at]) + (" ✓" if survives[at] else "") for at in shown]
        panels.axes(index, score_axis(model), labelled(labels) | {"range": [max(len(rank), 5) - 0.5, -0.5]})
        look = {"orientation": "h", "width": 0.7, "hovertemplate": "%{x:.2f}<extra></extra>", "showlegend": False}
        for members, ink in (firm, tinted(colour, 0.75)), (~firm, FAINT):
            panels.add(index, bars(compact(getattr(now, of)[shown][members]), rank[members], ink, **look))
        ends = np.column_stack([*ranges[of][:, shown], np.full(len(shown), np.nan)])
        panels.add(index, line(ends.ravel(), rank.repeat(3), "over the range", GREY, hoverinfo="x", **first))
        dot = {"color": "white", "size": 9, "line": {"color": "#222222", "width": 1.5}}
        panels.add(index, scatter(scores[shown], rank, dot, name="as fitted", hoverinfo="x", **first))
        columns = {"name": names, "as fitted": scores, "held": getattr(now, of), "survives": survives}
        tables[of] = pd.DataFrame(columns | {"lowest": ranges[of][0], "highest": ranges[of][1]}).iloc[shown]
    return panels.figure(lambda: stacked("of", tables), showlegend=True, barmode="overlay")


def moved(settings: Settings, host: Host) -> Parts:
    model, parameter = fitted_model(settings, host), settings.swept or movable(settings, host)[0]
    own, start, found = (
        sensitivity.as_fitted(model),
        slider(settings, host).start,
        learned(settings, host).get(parameter),
    )

    def held_at(value: float) -> Held:
        key, tick = (settings.fit_key, parameter, value), host.ticker("Refitting")
        return host.cache("held", 40).fetch(key, sensitivity.held_at, model, parameter.name, value, _REFIT_EFFORT, tick)

    low, *_, high = found.plausible.tolist() if found else sensitivity.around(parameter, start)
    cases = [own, held_at(low), held_at(high)]
    now = own if settings.held in (None, start) else held_at(float(settings.held or 0))
    kinds = KINDS if model.prior_.structure else KINDS[1:]
    scores = {of: np.array([getattr(each, of) for each in cases]) for of in kinds}
    ranges = {of: np.array([each.min(axis=0), each.max(axis=0)]) for of, each in scores.items()}
    chosen = {of: np.array([_selected(model, each, of, settings.fdr) for each in cases]) for of in kinds}
    survives = {of: np.logical_and.reduce(each) for of, each in chosen.items()}
    lost = [
        plain(brief(model._names(of)[at], 30)) for of in kinds for at in np.flatnonzero(chosen[of][0] & ~survives[of])
    ]
    n_selected, largest = (
        sum(int(each[0].sum()) for each in chosen.values()),
        float(np.ptp(scores[kinds[0]], axis=0).max()),
    )
    over = f"as the {parameter.label.lower()} runs from {low:.2g} to {high:.2g}"
    over += ", which is its plausible range" if found else ""
    if not n_selected:
        answer = f"**None of the {kinds[0]} moves by more than {largest:.2f}** {over}."
    elif lost:
        answer = (
            f"**{n_selected - len(lost)} of {n_selected} selections survive** {over}. These do not: {series(lost, 5)}."
        )
    else:
        answer = f"**Every selection survives** {over}."
    caption = "The bars are as fitted. Hold the setting at another value, and they follow."
    if now is not own:
        how = "reweighting the draws" if now.by == "reweighting" else "fitting again"
        caption = f"The bars hold the {parameter.label.lower()} at {settings.held:g}, by {how}."
    caption += " ✓ marks what is selected at both ends of the range too." if n_selected else ""
    if found:
        caption += (
            f" The plausible range is the central 90% after the data. A setting is settled if that is under "
            f"{_SETTLED:.0%} as wide as before, in logs. Each curve is scaled to its own peak."
        )
    caption += "" if all(each.converged for each in [*cases, now]) else " **A fit here did not converge.**"
    figure = _bars(model, now, ranges, chosen, settings.prior.colour)
    yield Chart("sweep", figure, "The leading groups and variables as one setting moves", caption, answer)
    yield Numbers("sweep", {"selected": n_selected, "lost": len(lost), "largest": largest})
