"""A prior with its hyperparameters set."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import SLAB_VAR
from sparsecore.groups import Groups
from sparsecore.priors.base import Parameter

# Hyperparameters by name, in a form that can be hashed.
Pairs = tuple[tuple[str, float], ...]


def parameters_of(card: Card) -> tuple[Parameter, ...]:
    """The prior's own, and the slab's variance if it has a slab."""
    return (*card.parameters, SLAB_VAR) if card.prior.is_binary else card.parameters


@dataclass(frozen=True)
class ChosenPrior:
    """A prior's card with a value for each of its hyperparameters, but no groups yet. Make one with ``of``."""

    card: Card
    pairs: Pairs

    @classmethod
    def of(cls, card: Card, values: Mapping[str, float] | None = None) -> ChosenPrior:
        """A value that is left out is where its slider starts, and one that the prior has no use for is ignored."""
        return cls(card, tuple((each.name, (values or {}).get(each.name, each.start)) for each in parameters_of(card)))

    @property
    def values(self) -> dict[str, float]:
        return dict(self.pairs)

    def changed(self, values: Mapping[str, float]) -> ChosenPrior:
        return self.of(self.card, {**self.values, **values})

    def on(self, groups: Groups) -> Any:
        return self.card.build(groups, self.values)


def believed(card: Card, belief: Pairs) -> dict[str, float]:
    """A prior's share of the settings that a belief gave. There they are named as in ``set-cover.p_group``."""
    named = dict(belief)
    names = {each.name: "slab_var" if each is SLAB_VAR else f"{card.key}.{each.name}" for each in parameters_of(card)}
    return {name: named[key] for name, key in names.items() if key in named}
