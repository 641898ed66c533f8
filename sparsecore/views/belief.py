"""From a belief, that about k variables are on with effects of about some size, to each prior's settings.

A binary prior's slab gets that size as its standard deviation, and its rate is set so that it expects k variables on.
Half of those effects then exceed 0.674 times the size. A continuous prior has nothing that is off, so its scale is
set to expect as many coefficients beyond that threshold.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.ranges import SLAB_VAR
from sparsecore.experiments.marginals import marginal_prior, supports_on
from sparsecore.experiments.structures import Structure
from sparsecore.priors.base import Parameter
from sparsecore.priors.binary import rate_parameter
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior, Pairs
from sparsecore.views.parts import Table

_SCALES = ("d", "rate", "scale")
_PARAMETERS = {"slab_var": SLAB_VAR} | {f"{key}.{each.name}": each for key in CARDS for each in CARDS[key].parameters}


def threshold(size: float) -> float:
    return float(ndtri(0.75) * size)


def _with_rate(
    chosen: ChosenPrior, structure: Structure, k: float, size: float, host: Host
) -> tuple[ChosenPrior, float]:
    supports = supports_on(chosen.on(structure.groups), structure).expecting(k, host.ticker("Setting each prior"))
    name = rate_parameter(chosen.card.prior).name
    return chosen.changed({name: getattr(supports.prior, name), "slab_var": size**2}), supports.expected_size / 2


def _with_scale(
    chosen: ChosenPrior, scale: Parameter, structure: Structure, k: float, size: float, host: Host
) -> tuple[ChosenPrior, float]:
    """The count is that of a middle variable, as if all were like it."""

    def n_beyond(log_scale: float) -> float:
        host.ticker("Setting each prior")()
        prior = chosen.changed({scale.name: np.exp(log_scale)}).on(structure.groups)
        marginal = marginal_prior(prior, structure, structure.size // 2, None, 1.0, 0).marginal
        return structure.size * marginal.share_beyond(threshold(size))

    ends = np.log([scale.low, scale.high])
    excess = [n_beyond(each) - k / 2 for each in ends]
    is_within_reach = excess[0] * excess[1] < 0
    best = (
        brentq(lambda at: n_beyond(at) - k / 2, *ends, xtol=1e-3)
        if is_within_reach
        else ends[np.argmin(np.abs(excess))]
    )
    return chosen.changed({scale.name: float(f"{np.exp(best):.3g}")}), n_beyond(best)


def _matched(
    priors: tuple[ChosenPrior, ...], structure: Structure, k: float, size: float, host: Host
) -> Iterator[tuple[ChosenPrior, str, float]]:
    """Each prior that can be set, with the name of what was set, and its expected count of large coefficients."""
    for chosen in (
        {card.key: ChosenPrior.of(card) for card in CARDS.values()} | {each.card.key: each for each in priors}
    ).values():
        try:
            prior = chosen.on(structure.groups)
        except ValueError:  # it does not take these groups
            continue
        incidence = structure.matching_for(prior).incidence
        if prior.is_binary:
            found, count = _with_rate(chosen, structure, k, size, host)
            yield found, rate_parameter(type(prior)).name, count
        elif prior.is_proper(incidence) and not prior.needs_sampling(incidence):
            for scale in (each for each in chosen.card.parameters if each.name in _SCALES):
                found, count = _with_scale(chosen, scale, structure, k, size, host)
                yield found, scale.name, count


def settings_for(
    priors: tuple[ChosenPrior, ...], structure: Structure, k: float, size: float, host: Host
) -> tuple[Pairs, Table]:
    """The settings, and a table of them. ``priors`` keep their other values; the rest have their usual ones."""
    key = priors, structure, k, size
    matched = host.cache("beliefs", 4).fetch(key, lambda: list(_matched(priors, structure, k, size, host)))
    settings, rows = {"slab_var": size**2}, {}
    for chosen, name, count in matched:
        card, values = chosen.card, chosen.values
        usual = {each.name: each.start for each in CARDS[card.key].parameters}
        settings |= {
            f"{card.key}.{each}": values[each] for each in usual if values[each] != usual[each] or each == name
        }
        written = [f"{each.symbol} = {values[each.name]:.3g}" for each in card.parameters]
        rows[card.title] = {
            "Settings": ", ".join([*written, f"s² = {size**2:.3g}"] if card.prior.is_binary else written),
            f"Expected beyond ±{threshold(size):.2g}": f"{count:.1f}"
            + (", its nearest" if abs(2 * count - k) > 0.1 * k else ""),
        }
    caption = (
        f"Your belief expects {k / 2:g} coefficients beyond ±{threshold(size):.2g}. A prior is left out if it does not "
        "take these groups, has no scale, is improper on them, or would need sampling."
    )
    return read_settings(write_settings(tuple(settings.items()))), Table.of("belief", "Prior", rows, caption)


def write_settings(settings: Pairs) -> str:
    return ",".join(f"{key}:{value:.4g}" for key, value in settings)


def read_settings(text: str) -> Pairs:
    """Whatever is not a value that its prior's controls allow is left out."""
    found = {}
    for key, _, written in (each.partition(":") for each in text.split(",")):
        with suppress(KeyError, ValueError):
            parameter = _PARAMETERS[key]
            value = float(np.array(parameter.checked(written)))
            if parameter.is_rate or parameter.low <= value <= parameter.high:
                found[key] = value
    return tuple(found.items())
