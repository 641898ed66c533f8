"""From a belief, that about k variables are on with effects of about some size, to each prior's settings.

A binary prior's slab gets that size as its standard deviation, and its rate is set so that it expects k variables on.
Half of those effects then exceed 0.674 times the size. A continuous prior has nothing that is off, so its scale is
set to expect as many coefficients beyond that threshold. Both depend on the groups, so each structure is solved anew.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from sparsecore.arrays import Callback
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import SLAB_VAR
from sparsecore.experiments.marginals import REACH, supports_on
from sparsecore.experiments.structures import Structure
from sparsecore.io.typed import MAX_VARIABLES
from sparsecore.priors.base import Parameter
from sparsecore.priors.binary import rate_parameter
from sparsecore.shrinkage.solvers import solver_for
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior, Pairs, believed
from sparsecore.views.parts import Table

SIZE = Parameter("size", "s", "Their size, in units of the noise", 0.1, 10, 2)
_SCALES = ("d", "rate", "scale")
_PARAMETERS = {"k": Parameter("k", "k", "Variables on", 1, MAX_VARIABLES), "size": SIZE, "slab_var": SLAB_VAR}
_PARAMETERS |= {f"{key}.{each.name}": each for key in CARDS for each in CARDS[key].parameters}


class Solved(NamedTuple):
    chosen: ChosenPrior
    n_large: float  # how many coefficients it expects beyond the threshold


@dataclass(frozen=True)
class Belief:
    """``held`` has settings that are stated outright, named as in ``set-cover.p_within``. ``k`` may be left out."""

    k: float | None = None
    size: float = SIZE.start
    held: Pairs = ()

    @classmethod
    def about(cls, k: float, size: float, priors: Iterable[ChosenPrior]) -> Self:
        """These priors keep whatever values they have that are not their usual ones."""
        held = (
            (f"{each.card.key}.{usual.name}", each.values[usual.name])
            for each in priors
            for usual in CARDS[each.card.key].parameters
            if each.values[usual.name] != usual.start
        )
        return cls(k, size, tuple(held))

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Whatever is not a value that its control allows is left out."""
        found = {}
        for key, _, written in (each.partition(":") for each in text.split(",")):
            with suppress(KeyError, ValueError):
                parameter = _PARAMETERS[key]
                value = float(np.array(parameter.checked(written)))
                if parameter.is_rate or parameter.low <= value <= parameter.high:
                    found[key] = value
        return cls(found.pop("k", None), found.pop("size", SIZE.start), tuple(found.items()))

    @property
    def text(self) -> str:
        stated = [("k", self.k), ("size", self.size)] if self.k else []
        return ",".join(f"{key}:{value:.6g}" for key, value in [*stated, *self.held])

    @property
    def threshold(self) -> float:
        return float(ndtri(0.75) * self.size)

    def count_on(self, structure: Structure) -> float:
        """In a structure that is too small for k, all but one of the variables."""
        return min(self.k or 0, max(structure.size - 1, 0.5))

    def solved(self, card: Card, structure: Structure, host: Host) -> Solved | None:
        """None if the prior does not take these groups, has no scale, is improper on them or would need sampling."""
        chosen, tick = ChosenPrior.of(card, believed(card, self.held)), host.ticker("Setting each prior to your belief")
        key = chosen, structure, self.k, self.size
        return host.cache("beliefs", 120).fetch(key, _solved, self, chosen, structure, tick)

    def settings(self, cards: Iterable[Card], structure: Structure | None, host: Host) -> Pairs:
        """What it sets in these priors. With no structure, a count cannot be solved for, and so it sets nothing."""
        found: dict[str, float] = {}
        for card in cards:
            values = {} if self.k else believed(card, self.held)
            if self.k and structure and (solved := self.solved(card, structure, host)):
                values = solved.chosen.values
            found |= {name if name == "slab_var" else f"{card.key}.{name}": value for name, value in values.items()}
        return tuple(found.items())


def _solved(belief: Belief, chosen: ChosenPrior, structure: Structure, tick: Callback) -> Solved | None:
    try:
        prior = chosen.on(structure.groups)
    except ValueError:
        return None
    if prior.is_binary:
        supports, name = (
            supports_on(prior, structure, tick=tick).expecting(belief.count_on(structure)),
            rate_parameter(type(prior)).name,
        )
        values = {name: float(f"{getattr(supports.prior, name):.6g}"), "slab_var": belief.size**2}
        return Solved(chosen.changed(values), supports.expected_size / 2)
    incidence = structure.matching_for(prior).incidence
    scale = next((each for each in chosen.card.parameters if each.name in _SCALES), None)
    if scale is None or not prior.is_proper(incidence) or prior.needs_sampling(incidence):
        return None

    def excess(log_scale: float) -> float:
        tick()
        moved = chosen.changed({scale.name: np.exp(log_scale)})
        return _n_beyond(moved, structure, belief.threshold) - belief.count_on(structure) / 2

    ends = np.log([scale.low, scale.high])
    at_ends = [excess(each) for each in ends]
    best = brentq(excess, *ends, xtol=1e-3) if at_ends[0] * at_ends[1] < 0 else ends[np.argmin(np.abs(at_ends))]
    found = chosen.changed({scale.name: float(f"{np.exp(best):.3g}")})
    return Solved(found, _n_beyond(found, structure, belief.threshold))


def _n_beyond(chosen: ChosenPrior, structure: Structure, threshold: float) -> float:
    """Variables that are in the same groups have the same prior, so one of them is worked out."""
    prior, alike = chosen.on(structure.groups), defaultdict(list)
    matching, unobserved = structure.matching_for(prior), np.full(structure.size, np.nan)
    for variable, groups in enumerate(matching.incidence.memberships):
        alike[tuple(groups) if prior.structure else ()].append(variable)
    solver = solver_for(prior, matching, 0)
    return sum(
        len(each) * solver.marginal(each[0], unobserved, REACH).share_beyond(threshold) for each in alike.values()
    )


def table(belief: Belief, structure: Structure, host: Host) -> Table:
    """The settings of every prior that can hold the belief on this structure."""
    rows, wanted = {}, belief.count_on(structure) / 2
    for card in CARDS.values():
        if solved := belief.solved(card, structure, host):
            written = [f"{each.symbol} = {solved.chosen.values[each.name]:.3g}" for each in card.parameters]
            rows[card.title] = {
                "Settings": ", ".join([*written, f"s² = {belief.size**2:.3g}"] if card.prior.is_binary else written),
                f"Expected beyond ±{belief.threshold:.2g}": f"{solved.n_large:.1f}"
                + (", its nearest" if abs(solved.n_large - wanted) > 0.1 * wanted else ""),
            }
    caption = (
        f"Your belief expects {wanted:g} coefficients beyond ±{belief.threshold:.2g}. A prior is left out if it does "
        "not take these groups, has no scale, is improper on them, or would need sampling."
    )
    return Table.of("belief", "Prior", rows, caption)
