"""A prior with its hyperparameters set, the values that a slider stops at, and a sweep across them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sparsecore.figures.sweep import animated
from sparsecore.groups import Groups
from sparsecore.priors.base import Card, Parameter
from sparsecore.priors.binary import SLAB_VAR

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


def stops(parameter: Parameter) -> list[float]:
    """Round values across the range: evenly spread in the log, and denser among the larger rates."""
    values = np.outer(10.0 ** np.arange(-6, 9), [1, 1.5, 2, 3, 4, 5, 7] if parameter.high < 1e6 else [1]).ravel()
    if parameter.is_rate:
        values = np.concatenate([values, np.arange(0.1, 1, 0.05), [0.99]])
    ends = [parameter.low, parameter.start, parameter.high]
    return sorted({float(f"{value:.4g}") for value in [*values, *ends] if parameter.low <= value <= parameter.high})


def swept(parameter: Parameter, now: float, draw: Callable[[dict[str, float]], go.Figure]) -> go.Figure:
    """About a dozen frames from end to end, opening near ``now``. ``draw`` takes the changed value, by name."""
    options = [each for each in stops(parameter) if parameter.domain != "{1, 2, …}" or each == int(each)]
    values = [options[each] for each in np.unique(np.linspace(0, len(options) - 1, 13).round().astype(int))]
    return animated({value: draw({parameter.name: value}) for value in values}, parameter.symbol, now)
