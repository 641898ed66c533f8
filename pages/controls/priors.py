"""Controls that choose priors and baselines, and sliders built from the ranges of their hyperparameters."""

from collections.abc import Iterable, Sequence
from typing import Any

from pages.controls import linked
from pages.controls import sliders as controls
from pages.shell import belief
from sparsecore.catalogue.card import Card
from sparsecore.experiments.tuning import Method
from sparsecore.priors.base import Parameter
from sparsecore.views.hyperparameters import believed
from sparsecore.views.sliders import Slider


def slider(parameter: Parameter, key: str | None = None, start: float | None = None) -> float:
    return controls.draw(Slider.of(parameter, key or parameter.name, start))


def sliders(parameters: Iterable[Parameter], prefix: str = "", card: Card | None = None) -> dict[str, float]:
    """They start from the visitor's belief, if it set this prior."""
    starts = believed(card, belief.in_force()) if card else {}
    return {each.name: slider(each, prefix + each.name, starts.get(each.name)) for each in parameters}


def cards(label: str, key: str, options: Iterable[Card], start: Sequence[Card] = (), most: int = 8) -> list[Card]:
    """Several priors, in the order of the options."""
    by_title, default = {card.title: card for card in options}, [card.title for card in start]
    chosen = linked.multiselect(label, list(by_title), default, key=key, max_selections=most, select_all=False)
    return [card for title, card in by_title.items() if title in chosen]


def methods(label: str, key: str, options: Iterable[Method], start: Sequence[Method]) -> tuple[Any, ...]:
    """Several priors or baselines by their short names, in the order of the options."""
    by_name = {each.short: each for each in options}
    meaning = ", ".join(f"{name}: {each.title.lower()}" for name, each in by_name.items() if name != each.title)
    default = [each.short for each in start if each.short in by_name]
    chosen = linked.pills(label, list(by_name), selection_mode="multi", default=default, key=key, help=meaning)
    return tuple(each for name, each in by_name.items() if name in chosen)
