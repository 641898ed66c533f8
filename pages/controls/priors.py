"""Controls that choose priors and baselines, and sliders built from the ranges of their hyperparameters."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from pages.controls import linked
from pages.controls import sliders as controls
from sparsecore.catalogue.card import Card
from sparsecore.experiments.tuning import Method
from sparsecore.priors.base import Parameter
from sparsecore.views.sliders import Slider


def slider(parameter: Parameter, key: str | None = None, start: float | None = None) -> float:
    return controls.draw(Slider.of(parameter, key or parameter.name, start))


def sliders(
    parameters: Iterable[Parameter], prefix: str = "", starts: Mapping[str, float] | None = None
) -> dict[str, float]:
    return {each.name: slider(each, prefix + each.name, (starts or {}).get(each.name)) for each in parameters}


def _spellings(options: Iterable[Card]) -> dict[str, str]:
    return {card.title: card.in_links for card in options}


def card(label: str, key: str, options: Sequence[Card], start: Card | None = None, **look: Any) -> Card:
    return linked.choice(label, key, {each.title: each for each in options}, start, in_link=_spellings(options), **look)


def cards(label: str, key: str, options: Collection[Card], start: Sequence[Card] = (), most: int = 8) -> list[Card]:
    """Several priors, in the order of the options."""
    spellings = _spellings(options)
    look: dict[str, Any] = {"max_selections": most, "select_all": False}
    chosen = linked.multiselect(label, spellings, [each.title for each in start], key=key, in_link=spellings, **look)
    return [each for each in options if each.title in chosen]


def methods(label: str, key: str, options: Collection[Method], start: Sequence[Method]) -> tuple[Any, ...]:
    """Several priors or baselines, in the order of the options. A link has their short names."""
    shorts, opening = {each.title: each.short for each in options}, [each.title for each in start if each in options]
    chosen = linked.multiselect(label, shorts, opening, key=key, in_link=shorts, select_all=False, placeholder="None")
    return tuple(each for each in options if each.title in chosen)


def method(label: str, key: str, options: Collection[Any], **look: Any) -> Any:
    """One of them."""
    shorts = {each.title: each.short for each in options}
    return linked.choice(label, key, {each.title: each for each in options}, in_link=shorts, **look)
