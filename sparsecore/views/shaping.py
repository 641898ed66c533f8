"""Shape a prior's posterior mean by hand: three wanted estimates, and the hyperparameters that come closest."""

from dataclasses import dataclass, replace

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.catalogue import CARDS
from sparsecore.experiments.structures import Structure
from sparsecore.plots.frame import GREY, Panels
from sparsecore.plots.labels import label
from sparsecore.plots.traces import line, scatter
from sparsecore.reports.wording import count
from sparsecore.shrinkage.matching import closest, estimates, is_adjustable
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior, parameters_of
from sparsecore.views.parts import Chart, Numbers, Parts
from sparsecore.views.wording import in_sentence

OBSERVED = np.array([1.0, 3.0, 8.0])
_CURVE = np.linspace(0, 9, 46)
_NEAR = 0.1  # an estimate this close to its handle has reached it
_STEPS_IN_A_DRAG, _DRAFT_COARSENESS, _SHORT_MOVE = 2, 2.5, 0.4
# To suggest where a family falls short, from the simplest.
_OTHER_FAMILIES = ("horseshoe", "student-t", "generalised-beta", "spike-slab")


@dataclass(frozen=True)
class Shape:
    """The estimates that are ``wanted`` at ``OBSERVED``. ``others`` has each observation, or None for none."""

    start: ChosenPrior
    structure: Structure
    variable: int
    others: tuple[float | None, ...]
    seed: int = 0
    wanted: tuple[float, ...] = ()

    def estimates(self, chosen: ChosenPrior, y: Floats = OBSERVED, *, is_coarse: bool = False) -> Floats:
        prior, slab_var = chosen.on(self.structure.groups), chosen.values.get("slab_var", 1.0)
        others = np.array(self.others, dtype=float)
        options = {"slab_var": slab_var, "coarseness": _DRAFT_COARSENESS if is_coarse else 1.0}
        return estimates(prior, self.structure.matching_for(prior), self.variable, y, others, self.seed, **options)

    def at_start(self, host: Host) -> list[float]:
        unshaped = replace(self, wanted=())
        return host.cache("shapes", 40).fetch(unshaped, self.estimates, self.start).round(2).tolist()

    def matched(self, host: Host) -> ChosenPrior:
        """During a drag the search takes a few steps on from its last answer. Afterwards it starts afresh."""
        if list(self.wanted) == self.at_start(host):
            return self.start
        tick, cache = host.ticker("Matching the curve"), host.cache("shapes", 40)
        free = [each for each in parameters_of(self.start.card) if is_adjustable(each)]

        def errors(values: dict[str, float]) -> Floats:
            tick()
            return self.estimates(self.start.changed(values), is_coarse=bool(host.dragged)) - self.wanted

        if host.dragged:
            last = "dragged", replace(self, wanted=())
            aimed_at, start = cache.get(last, (self.at_start(host), self.start.values))
            is_near = np.abs(np.subtract(aimed_at, self.wanted)).max() < _SHORT_MOVE
            values = closest(errors, free, start, _STEPS_IN_A_DRAG * (1 if is_near else 5))
            cache[last] = self.wanted, values
        else:
            values = cache.fetch(self, closest, errors, free, self.start.values)
        return self.start.changed({name: float(f"{value:.3g}") for name, value in values.items()})


@dataclass(frozen=True)
class Shaped:
    shape: Shape
    found: ChosenPrior


def _why_not(shape: Shape, reached: Floats) -> str:
    gaps, n_free = reached - shape.wanted, sum(map(is_adjustable, parameters_of(shape.start.card)))
    if (np.diff(shape.wanted) < 0).any():
        return "Under every prior, a larger observation gets a larger estimate."
    if gaps[0] > _NEAR / 2 and gaps[-1] < -_NEAR / 2:
        return "It cannot both remove the small and spare the large."
    if n_free < len(OBSERVED):
        return f"It has {count(n_free, 'setting')} to fit three points with."
    return "No settings within the sliders' ranges bend it that far."


def _who_can(shape: Shape, host: Host) -> str:
    for card in (CARDS[key] for key in _OTHER_FAMILIES if key != shape.start.card.key):
        other = replace(shape, start=ChosenPrior.of(card))
        if np.abs(other.estimates(other.matched(host)) - shape.wanted).max() <= _NEAR:
            return f"{card.title} can take it."
    return "None of the usual families can take it."


def handles(shaped: Shaped, host: Host) -> Parts:
    shape, card = shaped.shape, shaped.found.card
    reached, curve = np.split(
        shape.estimates(shaped.found, np.concatenate([OBSERVED, _CURVE]), is_coarse=bool(host.dragged)), [len(OBSERVED)]
    )
    axis = {"range": [-0.4, 9], "tickvals": [0, *OBSERVED]}
    panels = Panels([""], axis | {"title": "observation y"}, axis | {"title": "estimate"}, height=215)
    panels.reserve_margins(40, 4, 36)
    panels.add(0, line([0, 9], [0, 9], "y as it is", GREY, "dot"), line(_CURVE, curve, card.title, card.colour))
    gaps = np.column_stack([shape.wanted, reached, np.full(len(OBSERVED), np.nan)])
    panels.add(0, line(OBSERVED.repeat(3), gaps.ravel(), "the gap", GREY))
    panels.add(0, scatter(OBSERVED, shape.wanted, {"color": GREY, "size": 7}, name="wanted"))
    free = [each for each in parameters_of(card) if is_adjustable(each)]
    values = [f"{each.symbol} = {shaped.found.values[each.name]:.3g}" for each in free]
    label(panels, 0, 0, 8.9, "<br>".join(values), card.colour, xanchor="left", yanchor="top")
    worst, caption = int(np.abs(reached - shape.wanted).argmax()), "The curve meets all three points."
    if (gap := abs(reached - shape.wanted)[worst]) > _NEAR and not host.dragged:
        caption = (
            f"**Under {in_sentence(card.title)} the curve stops {gap:.2f} short** at y = {OBSERVED[worst]:g}. "
            f"{_why_not(shape, reached)} {_who_can(shape, host)}"
        )
    alt = "The estimate against the observation, with three handles"
    yield Chart("shaped", panels.figure(showlegend=False, dragmode=False), alt, caption)
    yield Numbers("shaped", {"gap": float(gap)})
