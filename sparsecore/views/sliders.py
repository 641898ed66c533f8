"""What a slider offers, and the one check that a value for it gets, whether it is typed, dragged or in a link."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sparsecore.priors.base import Parameter
from sparsecore.views.wording import title_of


@dataclass(frozen=True)
class Slider:
    """``key`` is its name in a link. With a ``knee``, the track is even in log(value + knee)."""

    key: str
    label: str
    low: float
    high: float
    start: float
    is_whole: bool = False
    knee: float | None = None
    meaning: str = ""

    @classmethod
    def of(cls, parameter: Parameter, key: str, start: float | None = None) -> Self:
        low, high = parameter.low, parameter.high
        knee = 0.1 if parameter.is_rate else 0.0 if high > 50 * low else None
        start = parameter.start if start is None else start
        # A value that a problem implies, or that a belief gives, may lie outside the usual range.
        low, high = min(low, start), max(high, start)
        return cls(key, title_of(parameter), low, high, start, parameter.domain == "{1, 2, …}", knee, parameter.meaning)

    def checked(self, given: object) -> float | None:
        """The value, or None if the slider cannot take it."""
        try:
            value = float(str(given))
        except ValueError:
            return None
        if not self.low <= value <= self.high or (self.is_whole and not value.is_integer()):
            return None
        return int(value) if self.is_whole else value

    def stops(self, count: int, including: float) -> list[float]:
        """Round values that are about evenly spread along the track. The nearest gives way to ``including``."""
        knee, low, high = self.knee, self.low, self.high
        places = np.linspace(low, high, count) if knee is None else np.geomspace(low + knee, high + knee, count) - knee
        rounded = np.clip(
            [round(each) if self.is_whole else float(f"{round(each, 9):.2g}") for each in places], low, high
        ).tolist()
        rounded[np.abs(places - including).argmin()] = including
        return sorted(set(rounded))


@dataclass(frozen=True)
class Grip:
    """A point that can be dragged on a chart. ``x`` and ``y`` are the keys of the sliders that it moves.

    ``uprights`` are points that move only up and down instead, each with its place across and its slider's key.
    A point that moves only across stays at ``height``, as a share of its panel's.
    """

    x: str | None = None
    y: str | None = None
    panels: tuple[int, ...] = (0,)
    uprights: tuple[tuple[float, str], ...] = ()
    height: float = 0.5
